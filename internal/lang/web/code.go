package web

import (
	"bytes"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lang/splice"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// code is text for the JavaScript rules, and where it stands in the page.
type code struct {
	splice.Text
	// outer, unless nil, is the code that a step made this of. Else it is taken from the page.
	outer *code
	step  ops.ID
	// hides says that some step kept a name or a call out of sight.
	hides bool
}

func codeOf(text []byte, at lex.Span) code { return code{Text: splice.Of(text, at)} }

// written returns code that has no escapes.
func (p *page) written(at lex.Span) code { return codeOf(p.Bytes, at) }

func (c code) place(s lex.Span) lex.Span {
	if s = c.Place(s); c.outer != nil {
		return c.outer.place(s)
	}
	return s
}

// add adds a span of the outer code, in which it decodes some escapes unless they are nil.
func (c *code) add(at lex.Span, e *escaping) {
	source, copied := c.outer.Bytes, at.Start
	// ev<!---->al
	copyTo := func(end int, afterGap bool) {
		if n := len(c.Bytes); afterGap && n > 0 && copied < at.End && blob.IsWord(c.Bytes[n-1]) && blob.IsWord(source[copied]) {
			c.hides = true
		}
		c.Copy(source, lex.Span{Start: copied, End: end})
	}
	var plain []byte
	afterGap := true
	for pos := at.Start; e != nil; {
		next := bytes.IndexAny(source[pos:at.End], e.starts)
		if next < 0 {
			break
		}
		pos += next
		var length int
		if length, plain = e.read(plain[:0], lex.View(source[pos:at.End])); length == 0 {
			pos++
			continue
		}
		escape := lex.Span{Start: pos, End: pos + length}
		copyTo(pos, afterGap)
		c.Put(plain, escape)
		c.hides, c.step = c.hides || e.hides(source[pos:escape.End], plain), e.step
		pos, copied, afterGap = escape.End, escape.End, len(plain) == 0
	}
	copyTo(at.End, afterGap)
}

// then returns the code with some escapes decoded.
func (c code) then(e *escaping) code {
	if !bytes.ContainsAny(c.Bytes, e.starts) {
		return c
	}
	outer := c
	decoded := code{outer: &outer, hides: c.hides}
	if decoded.add(lex.Span{End: len(c.Bytes)}, e); decoded.step == "" {
		return c
	}
	return decoded
}

// slice returns a part of the code.
func (c code) slice(start, end int) code {
	return code{Text: splice.Of(c.Bytes, lex.Span{Start: start, End: end}), outer: &c, hides: c.hides}
}

// references returns the character references of the text that is being read.
func (p *page) references(inHTML *escaping) *escaping {
	switch d := p.reader.document; {
	case d == nil:
		return inHTML
	case d.hasNames:
		return xhtmlReferences
	}
	return xmlReferences
}

// valueOf returns the value of an attribute.
func (p *page) valueOf(at part) code {
	c := p.written(at.span())
	if at.form == pugString {
		c = c.then(backslashes)
	} else if p.reader.document != nil {
		c = c.then(valueBreaks)
	}
	return c.then(p.references(valueReferences))
}

// joined returns the text of a script in SVG or XML.
func (p *page) joined(script part) code {
	c := code{outer: new(p.written(lex.Span{End: len(p.Text)})), step: value.StepReplace}
	for _, piece := range script.pieces {
		if piece.escaped {
			c.add(piece.span(), p.references(textReferences))
		} else {
			c.add(piece.span(), nil)
		}
	}
	return c
}

// withoutMarkup returns an expression with an unknown value for each element in it.
func (p *page) withoutMarkup(at part) code {
	if at.pieces == nil {
		return p.written(at.span())
	}
	var c code
	for i, piece := range at.pieces {
		if i > 0 {
			c.PutString(" "+value.Hole+" ", lex.Span{Start: int(at.pieces[i-1].end), End: int(piece.start)})
		}
		c.Copy(p.Bytes, piece.span())
	}
	return c
}

// embed has code checked, so that findings keep their own positions. Code that hides something is a layer instead.
func (p *page) embed(language *engine.Language, c code, tag lex.Span) {
	switch {
	case len(c.Bytes) == 0:
	case c.hides:
		p.run(language, c)
	default:
		if p.Language == renderedHTML && strings.Contains(lex.View(c.Bytes), holeName) {
			c = withUnknowns(language, c)
		}
		p.Embed(language, c.Bytes, tag, c.place)
	}
}

// run has code checked as a layer.
func (p *page) run(language *engine.Language, c code) {
	if len(c.Bytes) > 0 {
		p.tag()
		d := p.datum(c)
		p.Run(d, language, d.Trail.At)
	}
}

// datum returns the value of code that is not empty, with the steps that made it of the page.
func (p *page) datum(c code) *value.Datum {
	var steps []*code
	for at := &c; at != nil; at = at.outer {
		if at.step != "" {
			steps = append(steps, at)
		}
	}
	at := c.extent()
	d := value.New(p.Bytes[at.Start:at.End], &value.Trail{At: at})
	for i := len(steps) - 1; i >= 0; i-- {
		d = d.Step(steps[i].step, steps[i].Bytes)
	}
	return d.With(c.Bytes)
}

// extent returns the span of the page that all the code stands for.
func (c code) extent() lex.Span {
	at := lex.Span{End: len(c.Bytes)}
	for stage := &c; stage != nil; stage = stage.outer {
		whole := at.End == len(stage.Bytes)
		if at = stage.Place(at); whole {
			at.End = stage.End()
		}
	}
	return at
}
