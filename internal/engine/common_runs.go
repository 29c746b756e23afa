package engine

import (
	"sort"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/value"
	"vyred/ops"
)

func (c *common) encodedRun(start int) {
	if start < c.runEnd {
		return
	}
	start, end := c.runAt(start)
	run := c.Bytes[start:end:end]
	if c.mayWrap(end) {
		run, end = c.unwrapLines(run, end)
	}
	c.runEnd = end
	if c.readings = blob.Probe(c.readings[:0], run); len(c.readings) == 0 {
		return
	}
	for end < len(c.Text) && c.Text[end] == '=' {
		end++
	}
	for _, r := range c.readings {
		c.Inspect(value.New(run[r.Start:r.End], &value.Trail{At: Span{Start: start, End: end}}).Defer(r.Op))
	}
}

// unwrapLines joins to a run that ends at end the lines that continue it, and what follows a JSON \/.
func (c *common) unwrapLines(run []byte, end int) ([]byte, int) {
	class := c.Map.At(end - 1)
	for width := len(run); ; {
		next, broken := end, false
	gap:
		for ; next < len(c.Text); next++ {
			switch rest := c.Text[next:]; {
			case rest[0] == '\n' || rest[0] == '\r':
				broken = true
			case strings.HasPrefix(rest, `\n`) || strings.HasPrefix(rest, `\r`):
				broken = true
				next++
			case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\\':
			case broken && class == ops.Comment && (rest[0] == '*' || rest[0] == '#'):
			case broken && class == ops.Comment && strings.HasPrefix(rest, "//") && c.Map.At(next-1) != ops.Comment:
				next++
			default:
				break gap
			}
		}
		slash := next == end+1 && strings.HasPrefix(c.Text[end:], `\/`)
		if !slash && (!broken || width < blob.MinRun) || next >= len(c.Text) || c.Map.At(next) != class && !c.Stored() {
			return run, end
		}
		line := c.Bytes[next : next+blob.RunLen(c.Bytes[next:])]
		// A word of prose is followed by another.
		if after := c.Bytes[next+len(line):]; len(line) == 0 || len(after) > 1 && after[0] == ' ' && blob.IsLetter(after[1]) {
			return run, end
		}
		if run, end = append(run, line...), next+len(line); !slash {
			width = len(line)
		}
	}
}

// runAt returns the part of a matched run that may be data.
func (c *common) runAt(start int) (int, int) {
	// The letter of an escape such as \n is not part of what follows it.
	if start > 0 && c.Text[start-1] == '\\' && strings.IndexByte("nrt", c.Text[start]) >= 0 {
		start++
	}
	end := start + blob.RunLen(c.Bytes[start:])
	for start < end && c.Text[start] == '/' && c.Map.At(start) == ops.Comment {
		start++
	}
	return start, end
}

func (c *common) mayWrap(end int) bool {
	rest := c.Text[end:]
	return len(rest) > 1 && (rest[0] == '\\' || rest[0] < ' ' || rest[0] == ' ' && (rest[1] <= ' ' || rest[1] == '\\'))
}

// withoutQuietRuns spares an open buffer from probing every long word of its strings at each keystroke.
func (c *common) withoutQuietRuns(matches []ops.Match) []ops.Match {
	quiet := c.List("quiet runs", func(dst []int32, from, to int) []int32 {
		first := sort.Search(len(matches), func(i int) bool { return int(matches[i].Start) >= from })
		for _, m := range matches[first:] {
			if int(m.Start) >= to {
				break
			} else if m.Pattern == ops.EncodedRun && c.isQuiet(int(m.Start)) {
				dst = append(dst, m.Start)
			}
		}
		return dst
	})
	rest := c.batch.own[:0]
	for _, m := range matches {
		if m.Pattern == ops.EncodedRun && len(quiet) > 0 && quiet[0] == m.Start {
			quiet = quiet[1:]
		} else {
			rest = append(rest, m)
		}
	}
	c.batch.own = rest
	return rest
}

// isQuiet reports whether a run hides nothing, judging by its literal or comment alone.
func (c *common) isQuiet(at int) bool {
	start, end := c.runAt(at)
	for i := at; i <= end; i++ {
		if i == len(c.Text) || c.Map.At(i) != c.Map.At(at) {
			return false
		}
	}
	return !c.mayWrap(end) && len(blob.Probe(c.readings[:0], c.Bytes[start:end])) == 0
}
