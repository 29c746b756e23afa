package php

import (
	"bytes"
	"iter"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/web"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// pageRules adds to the rules for code those for what lies around it.
type pageRules struct{ engine.Checker }

func (p pageRules) Check(u *engine.Unit, matches []ops.Match) {
	if u.Settled() == 0 {
		readWithoutShortTags(u)
		embedMarkup(u)
	}
	p.Checker.Check(u, matches)
}

// embedMarkup has the text outside the tags checked as HTML, with an unknown name for what each piece of code prints.
func embedMarkup(u *engine.Unit) {
	tagged := false
	for start, end := range lex.RunsOf(u.Map, ops.Text, 0, len(u.Text)) {
		tagged = tagged || strings.Contains(u.Text[start:end], "<")
	}
	if !tagged {
		return
	}
	page := bytes.Repeat([]byte(" "), len(u.Text))
	for start, end := range lex.RunsOf(u.Map, ops.Text, 0, len(u.Text)) {
		copy(page[start:], u.Text[start:end])
		copy(page[end:], value.Hole)
	}
	u.Embed(web.HTML, page, lex.Span{}, func(s lex.Span) lex.Span { return s })
}

// tags yields the offset of each `<?` in a text, and whether it opens code only with short_open_tag on.
func tags(text string) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		for pos := 0; ; pos += 2 {
			i := strings.Index(text[pos:], "<?")
			if i < 0 {
				return
			}
			pos += i
			rest := text[pos+2:]
			long := len(rest) > 3 && strings.EqualFold(rest[:3], "php") && strings.Contains(" \t\r\n", rest[3:4])
			if !yield(pos, !long && !strings.HasPrefix(rest, "=")) {
				return
			}
		}
	}
}

// readWithoutShortTags follows the other reading of a file in which a short tag turns a later tag into text.
func readWithoutShortTags(u *engine.Unit) {
	opened := false
	for at, short := range tags(u.Text) {
		inCode := u.Map.At(at) == ops.Operator
		if opened && !short && !inCode {
			u.Reread(lex.Span{Start: at, End: at + 2}, func(text []byte) {
				for at, short := range tags(u.Text) {
					if short {
						text[at] = ' '
					}
				}
			})
			return
		}
		opened = opened || short && inCode
	}
}
