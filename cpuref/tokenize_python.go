package cpuref

import (
	"slices"
	"strings"

	"vyred/ops"
)

var pythonPrefixes = []string{"", "r", "b", "u", "br", "rb", "ur", "f", "fr", "rf", "t", "tr", "rt"}

type pythonPen struct{ *pen }

// pythonString is the string that is being read.
type pythonString struct {
	pythonPen
	quote string
	raw   bool
}

func tokenizePython(text []byte) []ops.Class {
	p := pythonPen{newPen(text)}
	for p.more() {
		p.token()
	}
	return p.classes
}

func (p pythonPen) token() {
	switch {
	case p.takeOne(ops.Whitespace, " \t\f\r\n"):
	case p.take(ops.Whitespace, "\\\n", "\\\r"):
	case p.sees("#"):
		p.until(ops.Comment, "\n", "\r")
	case p.numberStarts():
		p.numeral(func() bool { return true })
		p.takeOne(ops.Number, "jJ")
	case p.nameStarts(0) || p.has(0, `"'`):
		word := p.word()
		if prefix := strings.ToLower(word); p.has(len(word), `"'`) && slices.Contains(pythonPrefixes, prefix) {
			p.paint(ops.String, len(word))
			p.literal(prefix)
		} else {
			p.name()
		}
	default:
		p.punctuation("+-*/%&|^~!<>=:;,.(){}[]@")
	}
}

func (p pythonPen) literal(prefix string) {
	s := pythonString{p, p.rest[:1], strings.Contains(prefix, "r")}
	if triple := strings.Repeat(s.quote, 3); p.sees(triple) {
		s.quote = triple
	}
	p.paint(ops.String, len(s.quote))
	formatted := strings.ContainsAny(prefix, "ft")
	for p.more() && !s.cut() && !p.take(ops.String, s.quote) {
		switch {
		case !formatted:
			s.character()
		case p.take(ops.String, "{{"):
		default:
			s.formatPiece()
		}
	}
}

// cut reports whether a line break comes next in a string that cannot hold one.
func (s pythonString) cut() bool { return len(s.quote) == 1 && s.has(0, "\r\n") }

// character passes one byte, with the backslash that protects it.
func (s pythonString) character() {
	if !s.take(ops.String, "\\\r\n") {
		s.take(ops.String, `\`)
		s.paint(ops.String, 1)
	}
}

// formatPiece passes a replacement field, an escape or a byte.
func (s pythonString) formatPiece() {
	switch {
	case s.take(ops.String, "{"):
		s.field()
	case !s.raw && s.take(ops.String, `\N{`):
		s.takeAll(ops.String, penLetters+penDigits+" -")
		s.take(ops.String, "}")
	case s.sees(`\{`, `\}`):
		s.paint(ops.String, 1)
	default:
		s.character()
	}
}

// field passes the rest of a replacement field.
func (s pythonString) field() {
	for depth := 0; s.more(); {
		switch {
		case s.takeOne(ops.Operator, "([{"):
			depth++
		case depth > 0 && s.takeOne(ops.Operator, ")]}"):
			depth--
		case s.take(ops.String, "}"):
			return
		case depth == 0 && s.take(ops.Operator, ":"):
			for s.more() && !s.cut() {
				if s.sees(s.quote) || s.take(ops.String, "}") {
					return
				}
				s.formatPiece()
			}
		default:
			s.token()
		}
	}
}
