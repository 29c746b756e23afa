package cpu

import (
	"vyred/cpuref"
	"vyred/ops"
)

// Match appends the matches of patterns, which may be nil, in a text with the given token map.
func Match(dst []ops.Match, text []byte, tokens ops.TokenMap, patterns *ops.Patterns) []ops.Match {
	return append(dst, cpuref.Match(text, tokens, patterns)...)
}
