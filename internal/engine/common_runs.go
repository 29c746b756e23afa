package engine

import (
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
	if c.Note(start, end); c.mayWrap(end) {
		// Only in the further lines can another run start.
		if joined, last := c.unwrapLines(run, end); last > end {
			run, end, c.runEnd = joined, last, last
		}
	}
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
		c.Note(end, next)
		slash := next == end+1 && strings.HasPrefix(c.Text[end:], `\/`)
		if !slash && (!broken || width < blob.MinRun) || next >= len(c.Text) || c.Map.At(next) != class && !c.Stored() {
			return run, end
		}
		line := c.Read(next, next+blob.RunLen(c.Bytes[next:]))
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
