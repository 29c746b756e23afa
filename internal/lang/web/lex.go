package web

import (
	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/ops"
)

// painter makes the token map of a page.
type painter struct {
	text          []byte
	packed, spare []byte
}

func newPainter(text []byte) *painter {
	p := &painter{text: text, packed: make([]byte, ops.PackedLen(len(text)))}
	p.fill(0, len(text), ops.Text)
	return p
}

func (p *painter) tokens() ops.TokenMap { return ops.NewTokenMap(p.packed, len(p.text)) }

func (p *painter) fill(start, end int, class ops.Class) {
	if start < end && start%2 == 1 {
		p.packed[start/2] = p.packed[start/2]&0x0F | byte(class)<<4
		start++
	}
	for ; start+1 < end; start += 2 {
		p.packed[start/2] = byte(class) * 0x11
	}
	if start < end {
		p.packed[start/2] = p.packed[start/2]&0xF0 | byte(class)
	}
}

// code paints a span as a language, unless that is nil.
func (p *painter) code(language *engine.Language, at lex.Span) {
	if language == nil {
		return
	}
	if lexer, err := cpu.LexerFor(language.Op); err == nil {
		tokens := lexer.Tokenize(p.spare, p.text[at.Start:at.End])
		for run := range tokens.Runs() {
			p.fill(at.Start+run.Start, at.Start+run.End, run.Class)
		}
		p.spare = tokens.Packed()
	}
}

func (p *painter) paint(at part) {
	switch at.kind {
	case comment:
		p.fill(at.start, at.end, ops.Comment)
	case punctuation:
		p.fill(at.start, at.end, ops.Operator)
	case name:
		p.fill(at.start, at.end, ops.Identifier)
	case attributeValue, declaration:
		switch at.form {
		case bare:
			p.fill(at.start, at.end, ops.String)
		case quoted, pugString:
			p.fill(at.start-1, min(at.end+1, len(p.text)), ops.String)
		}
	case noscript:
		r := newReader(lex.View(p.text[:at.end]), html, p.paint)
		r.pos, r.reading = at.start, noScripting
		r.read()
	case script, expression, unescaped:
		language := scriptLanguage(at.language)
		if at.pieces == nil {
			p.code(language, at.span())
		}
		for _, piece := range at.pieces {
			p.code(language, piece.span())
		}
	}
}

func (d dialect) lex(text []byte) ops.TokenMap {
	p := newPainter(text)
	newReader(lex.View(text), d, p.paint).read()
	return p.tokens()
}
