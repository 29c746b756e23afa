package cpu

import (
	"math/bits"

	"vyred/ops"
)

// BracketGroup has a bit for each byte of a group that is an opener or a closer of one kind.
type BracketGroup struct {
	Openers, Closers uint64
	// Depth is the number of openers before the group less that of closers, and Lowest the least that it falls to in the group.
	Depth, Lowest int32
}

// DepthAt returns the depth just before a byte of the group, or at its end.
func (g *BracketGroup) DepthAt(offset int) int32 {
	before := uint64(1)<<offset - 1
	return g.Depth + int32(bits.OnesCount64(g.Openers&before)-bits.OnesCount64(g.Closers&before))
}

// MarkBrackets fills in the groups of a text, and any past its end, for an opener and a closer that count as operators.
func MarkBrackets(groups []BracketGroup, text []byte, tokens ops.TokenMap, pair [2]byte) {
	markBrackets(groups, text, tokens, pair, canVector)
}

func markBrackets(groups []BracketGroup, text []byte, tokens ops.TokenMap, pair [2]byte, vector bool) {
	var depth int32
	done := 0
	if whole := min(len(groups), len(text)/GroupLen); vector && whole > 0 {
		markBracketsVector(groups[:whole], &text[0], &tokens.Packed()[0], pair[0], pair[1], ops.Operator)
		done, depth = whole, groups[whole-1].DepthAt(GroupLen)
	}
	for ; done < len(groups); done++ {
		g, from := BracketGroup{Depth: depth, Lowest: depth}, min(done*GroupLen, len(text))
		for i, c := range text[from:min(from+GroupLen, len(text))] {
			switch {
			case c != pair[0] && c != pair[1] || tokens.At(from+i) != ops.Operator:
			case c == pair[0]:
				g.Openers, depth = g.Openers|1<<i, depth+1
			default:
				g.Closers, g.Lowest, depth = g.Closers|1<<i, min(g.Lowest, depth-1), depth-1
			}
		}
		groups[done] = g
	}
}
