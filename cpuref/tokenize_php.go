package cpuref

import (
	"strings"

	"vyred/ops"
)

const phpSpaces = " \t\r\n"

type phpPen struct{ *pen }

func tokenizePHP(text []byte) []ops.Class {
	p := phpPen{newPen(text)}
	p.page()
	for p.more() {
		if p.seesFolded("__halt_compiler") && strings.EqualFold(p.word(), "__halt_compiler") {
			p.halt()
		} else {
			p.token()
		}
	}
	return p.classes
}

// page passes the text outside the tags, and the tag that ends it.
func (p phpPen) page() {
	p.until(ops.Text, "<?")
	if p.seesFolded("<?php") && (len(p.rest) == 5 || p.has(5, phpSpaces)) {
		p.paint(ops.Operator, 5)
	} else {
		p.take(ops.Operator, "<?=", "<?")
	}
}

func (p phpPen) halt() {
	p.name()
	for p.takeOne(ops.Whitespace, phpSpaces) || p.takeOne(ops.Operator, "()") {
	}
	if p.take(ops.Operator, ";", "?>") {
		p.paint(ops.Text, len(p.rest))
	}
}

func (p phpPen) token() {
	switch {
	case p.take(ops.Operator, "?>"):
		p.page()
	case p.take(ops.Operator, "#[", "--"), p.trivia():
	case p.take(ops.Operator, "->", "::", `\`):
		for p.trivia() {
		}
		if p.nameStarts(0) {
			p.name()
		}
	case p.take(ops.String, "'", "b'", "B'"):
		p.escaped("'")
	case p.take(ops.String, `"`, `b"`, `B"`):
		p.interpolated(`"`)
	case p.take(ops.String, "`"):
		p.interpolated("`")
	case p.take(ops.String, "<<<", "b<<<", "B<<<"):
		p.heredoc()
	case p.nameStarts(0), p.sees("$") && p.nameStarts(1):
		p.take(ops.Identifier, "$")
		p.name()
	case p.numberStarts():
		p.numeral(func() bool { return true })
	default:
		p.punctuation("+-*/%&|^~!<>=:;,.(){}[]?@$")
	}
}

// trivia passes a space or a comment, and reports whether one came next.
func (p phpPen) trivia() bool {
	switch {
	case p.sees("#", "//"):
		p.until(ops.Comment, "\n", "\r", "?>")
	case p.take(ops.Comment, "/*"):
		p.through(ops.Comment, "*/")
	default:
		return p.takeOne(ops.Whitespace, phpSpaces)
	}
	return true
}

func (p phpPen) interpolated(quote string) {
	for p.more() && !p.take(ops.String, quote) {
		p.piece()
	}
}

// piece passes an interpolation, an escape or a byte.
func (p phpPen) piece() {
	switch {
	case p.take(ops.String, `\`):
		if !p.has(0, "\r\n") {
			p.paint(ops.String, 1)
		}
	case p.sees("{$", "${"):
		p.take(ops.String, "{", "${")
		p.braced()
	case p.sees("$") && p.nameStarts(1):
		p.variable()
	default:
		p.paint(ops.String, 1)
	}
}

func (p phpPen) braced() {
	for depth := 0; p.more(); {
		switch {
		case p.take(ops.Operator, "{"):
			depth++
		case depth > 0 && p.take(ops.Operator, "}"):
			depth--
		case p.take(ops.String, "}"):
			return
		default:
			p.token()
		}
	}
}

// variable passes `$name` in a string, with one property or offset.
func (p phpPen) variable() {
	p.paint(ops.Identifier, 1)
	p.name()
	if p.sees("->") && p.nameStarts(2) || p.sees("?->") && p.nameStarts(3) {
		p.take(ops.Operator, "->", "?->")
		p.name()
		return
	}
	if !p.take(ops.Operator, "[") {
		return
	}
	for {
		switch {
		case p.take(ops.Operator, "-"):
		case p.has(0, penDigits):
			p.takeAll(ops.Number, penLetters+penDigits)
		case p.take(ops.Identifier, "$"), p.nameStarts(0):
			p.name()
		default:
			p.take(ops.Operator, "]")
			return
		}
	}
}

func (p phpPen) heredoc() {
	p.takeAll(ops.String, " \t")
	nowdoc := p.sees("'")
	p.takeOne(ops.String, `'"`)
	if !p.nameStarts(0) {
		return
	}
	label := p.word()
	for p.more() {
		switch {
		case p.takeOne(ops.String, "\r\n"):
			if p.takeAll(ops.String, " \t"); p.word() == label {
				p.paint(ops.String, len(label))
				return
			}
		case nowdoc:
			p.paint(ops.String, 1)
		default:
			p.piece()
		}
	}
}
