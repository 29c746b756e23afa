package engine

import (
	"fmt"
	"unicode"
	"unicode/utf8"

	"vyred/internal/blob"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// Direction controls.
const (
	leftEmbedding, rightEmbedding, popEmbedding, leftOverride, rightOverride = 0x202A, 0x202B, 0x202C, 0x202D, 0x202E
	leftIsolate, firstStrongIsolate, popIsolate                              = 0x2066, 0x2068, 0x2069
)

// firstHebrew comes before every letter that is written from right to left.
const firstHebrew = 0x590

func (c *common) unicode(at int) {
	r, _ := utf8.DecodeRuneInString(c.Text[at:])
	c.Note(at-lex.Reach/2, at+lex.Reach/2)
	switch {
	case r >= leftEmbedding && r <= rightOverride || r >= leftIsolate && r <= popIsolate:
		if at >= c.bidiEnd && !c.Hidden() && !c.amongBinary(at) {
			c.bidi(at)
		}
	case at < c.invisibleEnd || !blob.IsInvisible(r):
	default:
		if c.invisibleEnd = at + blob.EmojiTail(c.Bytes, at); c.invisibleEnd == at {
			c.invisible(at)
		}
	}
}

// amongBinary reports whether an offset lies in an image or the like, whose bytes spell anything by chance.
func (c *common) amongBinary(at int) bool {
	// Chance makes no text of so many bytes.
	const before, after = 200, 400
	c.Work += (before + after) / searchedPerStep
	c.Trail.Keep(Span{End: before})
	c.Trail.Keep(Span{Start: at - before, End: at + after})
	// No language takes a control character outside its strings and comments.
	isData := blob.HasSignature(c.Bytes) || c.Hidden()
	for i := max(0, at-before); !isData && i < min(len(c.Bytes), at+after); i++ {
		isData = c.Bytes[i] < '\t' && c.Map.At(i) == ops.Unknown
	}
	if !isData {
		return false
	}
	return !utf8.Valid(c.Bytes[max(0, at-1):at]) && !blob.IsText(c.Bytes[max(0, at-before):at]) || !blob.IsText(c.Bytes[at:min(len(c.Bytes), at+after)])
}

func (c *common) invisible(at int) {
	length, carried := blob.Invisible(c.Bytes[at:])
	c.invisibleEnd = at + length
	span := Span{Start: at, End: at + length}
	if c.Trail.Keep(span); len(carried) > 0 {
		d := value.New(nil, &value.Trail{At: span}).Step(value.StepInvisible, carried)
		c.Report(rules.Fact{Row: rules.Seen(rules.RuleInvisibleUnicode), Span: span, Concealed: d,
			Name: fmt.Sprintf("invisible characters carry %d bytes of data", len(carried))})
		c.Inspect(d)
		return
	}
	// The characters that were passed over may lie in several tokens.
	for next := at; next < span.End && !c.Stored(); {
		pos := next
		r, size := utf8.DecodeRuneInString(c.Text[pos:])
		if tail := blob.EmojiTail(c.Bytes, pos); tail > 0 {
			next += tail
			continue
		}
		next += size
		if c.Map.At(pos) != ops.Identifier || !blob.IsInvisible(r) || c.amongBinary(pos) {
			continue
		}
		// Joiners belong in Persian and Indic names, next to their letters.
		if before, _ := utf8.DecodeLastRuneInString(c.Text[:pos]); pos > 0 && before >= utf8.RuneSelf && !blob.IsInvisible(before) && !blob.IsFiller(r) && c.Map.At(pos-1) == ops.Identifier {
			continue
		}
		name := Span{Start: c.Map.RunStart(pos), End: c.Map.RunEnd(pos)}
		c.Report(rules.Fact{Row: rules.Seen(rules.RuleInvisibleUnicode), Span: name, Name: fmt.Sprintf("this name contains the invisible character %U", r)})
		c.invisibleEnd, next = max(c.invisibleEnd, name.End), max(next, name.End)
	}
}

// bidi follows the controls from one at an offset to the end of its token or line. A control that is still
// open there goes on to reorder what comes next.
func (c *common) bidi(at int) {
	type control struct {
		r  rune
		at int32
	}
	var open []control
	class, isolates, rightToLeft := c.Map.At(at), 0, false
	pos := at
	defer func() { c.Trail.Keep(Span{Start: at, End: pos}) }()
	for pos < len(c.Text) && c.Map.At(pos) == class && c.Text[pos] != '\n' && c.Text[pos] != '\r' {
		r, size := utf8.DecodeRuneInString(c.Text[pos:])
		switch top := len(open) - 1; {
		case r == popEmbedding:
			if top >= 0 && open[top].r < leftIsolate {
				open = open[:top]
			}
		case r == popIsolate && isolates > 0:
			for open[top].r < leftIsolate {
				top--
			}
			open, isolates = open[:top], isolates-1
		case r >= leftEmbedding && r <= rightOverride:
			open = append(open, control{r, int32(pos)})
		case r >= leftIsolate && r <= firstStrongIsolate:
			open, isolates = append(open, control{r, int32(pos)}), isolates+1
		case r >= firstHebrew && unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana, unicode.Nko):
			rightToLeft = true
		}
		pos += size
	}
	if c.bidiEnd = pos; len(open) == 0 {
		return
	}
	// Right-to-left text often leaves its embedding for the end of the line to close. That moves no code
	// if only punctuation follows.
	harmless := rightToLeft
	for _, o := range open {
		harmless = harmless && o.r != leftOverride && o.r != rightOverride
	}
	for ; harmless && pos < len(c.Text) && c.Text[pos] != '\n' && c.Text[pos] != '\r'; pos++ {
		harmless = !blob.IsWord(c.Text[pos]) && c.Text[pos] < utf8.RuneSelf
	}
	if first := int(open[0].at); !harmless {
		c.Report(rules.Fact{Row: rules.Seen(rules.RuleBidiControl), Span: Span{Start: first, End: first + utf8.RuneLen(open[0].r)}, Evidence: Span{Start: at, End: c.bidiEnd},
			Name: fmt.Sprintf("the direction control %U is never closed, so this line may not read as it runs", open[0].r)})
	}
}
