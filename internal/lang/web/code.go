package web

import (
	"bytes"
	"iter"
	"slices"
	"sort"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// code is text for the JavaScript rules, and where it stands in the page.
type code struct {
	text []byte
	at   lex.Span
	// From each mark on, offsets into the text and into the page advance together.
	marks []mark
}

type mark struct{ text, page int32 }

func (c code) place(s lex.Span) lex.Span {
	inPage := func(offset int) int {
		i := sort.Search(len(c.marks), func(i int) bool { return int(c.marks[i].text) > offset })
		if i == 0 {
			return min(c.at.Start+offset, c.at.End)
		}
		return min(int(c.marks[i-1].page)+offset-int(c.marks[i-1].text), c.at.End)
	}
	return lex.Span{Start: inPage(s.Start), End: inPage(max(s.Start, s.End-1)) + 1}
}

// written returns code that has no escapes.
func (p *page) written(at lex.Span) code { return code{text: p.Bytes[at.Start:at.End:at.End], at: at} }

func (p *page) embed(language *engine.Language, c code, tag lex.Span) {
	if len(c.text) > 0 {
		p.Embed(language, c.text, tag, c.place)
	}
}

func (p *page) embedEscaped(language *engine.Language, at lex.Span, written escapes) {
	tag := p.tag()
	p.embed(language, p.unescape(language, at, written), tag)
}

// escapes says which kinds some code may have beside character references.
type escapes struct {
	// percents are those of a URL, which also loses its tabs and line breaks.
	percents bool
	// sections are the marks of CDATA.
	sections bool
	// backslashes are those of a string in Pug.
	backslashes bool
}

// read returns the length of the escape that text starts with, or 0, and the op that decodes it, which is empty if it
// stands for nothing.
func (e escapes) read(text string) (length int, op ops.ID) {
	switch c := text[0]; {
	case c == '&':
		name := strings.TrimPrefix(text[1:], "#")
		rest := strings.TrimLeftFunc(name, func(r rune) bool { return r < 0x80 && r != '$' && blob.IsWord(byte(r)) })
		if len(rest) < len(name) {
			return len(text) - len(strings.TrimPrefix(rest, ";")), ops.DecodeHTMLEntity
		}
	case c == '%' && e.percents:
		for length+len("%00") <= len(text) && text[length] == '%' && strings.Trim(text[length+1:length+len("%00")], "0123456789abcdefABCDEF") == "" {
			length += len("%00")
		}
		return length, ops.DecodeURL
	case e.percents && (c == '\t' || c == '\r' || c == '\n'):
		return 1, ""
	case c == '\\' && e.backslashes && len(text) > 1:
		// Digits that are no part of the escape come out as they are.
		return len(text) - len(strings.TrimLeft(text[len(`\x`):], digitsAfter[text[1]])), ops.DecodeJSString
	case e.sections && strings.HasPrefix(text, "<![CDATA["):
		return len("<![CDATA["), ""
	case e.sections && strings.HasPrefix(text, "]]>"):
		return len("]]>"), ""
	}
	return 0, ""
}

// in yields the escapes in a span of a text, each with its op.
func (e escapes) in(text string, at lex.Span) iter.Seq2[lex.Span, ops.ID] {
	return func(yield func(lex.Span, ops.ID) bool) {
		for pos := at.Start; pos < at.End; {
			length, op := e.read(text[pos:at.End])
			if length > 0 && !yield(lex.Span{Start: pos, End: pos + length}, op) {
				return
			}
			pos += max(1, length)
		}
	}
}

// digitsAfter holds what may go on with a backslash escape, by its second character.
var digitsAfter = map[byte]string{'x': "0123456789abcdefABCDEF", 'u': "{}0123456789abcdefABCDEF", '0': "01234567", '1': "01234567"}

// hides reports whether an escape is needless and keeps a name or a call out of sight.
func hides(op ops.ID, escape, plain []byte) bool {
	switch op {
	case ops.DecodeHTMLEntity:
		return len(plain) < len(escape) && (blob.IsWord(plain[0]) || bytes.ContainsAny(plain[:1], ".(%"))
	case ops.DecodeURL:
		return slices.ContainsFunc(plain, blob.IsWord)
	}
	return blob.EscapeConceals(escape)
}

// unescape returns code with its escapes decoded, so that findings keep their own positions. If an escape hides
// something, it has the code checked as a hidden layer instead, and returns none.
func (p *page) unescape(language *engine.Language, at lex.Span, written escapes) code {
	count := 0
	for range written.in(p.Text, at) {
		count++
	}
	if count == 0 {
		return p.written(at)
	}
	c, copied := code{text: make([]byte, 0, at.End-at.Start), at: at, marks: make([]mark, 0, count)}, at.Start
	for found, op := range written.in(p.Text, at) {
		c.text = append(c.text, p.Bytes[copied:found.Start]...)
		if before := len(c.text); op != "" {
			escape := p.Bytes[found.Start:found.End]
			c.text, _ = cpu.Transform(op, c.text, escape)
			if plain := c.text[before:]; hides(op, escape, plain) {
				p.runHidden(language, at, written)
				return code{}
			} else if written.percents && op == ops.DecodeHTMLEntity && len(plain) == 1 && plain[0] < ' ' {
				c.text = c.text[:before]
			}
		}
		copied = found.End
		c.marks = append(c.marks, mark{int32(len(c.text)), int32(copied)})
	}
	c.text = append(c.text, p.Bytes[copied:at.End]...)
	return c
}

// datum returns a value as it is in the HTML.
func (p *page) datum(at lex.Span, written escapes) *value.Datum {
	d := value.New(p.Bytes[at.Start:at.End], &value.Trail{At: at})
	if written.backslashes && strings.Contains(p.Text[at.Start:at.End], `\`) {
		return p.Decode(d, ops.DecodeJSString)
	}
	return d
}

func (p *page) runHidden(language *engine.Language, at lex.Span, written escapes) {
	p.tag()
	d := p.datum(at, written)
	if bytes.Contains(p.Value(d), []byte("&")) {
		d = p.Decode(d, ops.DecodeHTMLEntity)
	}
	if written.percents && bytes.Contains(p.Value(d), []byte("%")) {
		d = p.Decode(d, ops.DecodeURL)
	}
	p.Run(d, language, at)
}
