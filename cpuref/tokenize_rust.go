package cpuref

import (
	"strings"

	"vyred/ops"
)

var rustWideSpaces = []string{"\u0085", "\u200E", "\u200F", "\u2028", "\u2029"}

const rustSpaces = " \t\n\v\f\r"

type rustPen struct{ *pen }

func tokenizeRust(text []byte) []ops.Class {
	p := rustPen{newPen(text)}
	if p.sees("#!") && !p.attributeStarts() {
		p.until(ops.Comment, "\n", "\r\n")
	}
	for p.more() {
		switch {
		case p.takeOne(ops.Whitespace, rustSpaces), p.take(ops.Whitespace, rustWideSpaces...):
		case p.sees("//"):
			p.until(ops.Comment, "\n", "\r\n")
		case p.sees("/*"):
			p.blockComment()
		case p.take(ops.String, `"`, `b"`, `c"`):
			p.escaped(`"`)
			p.name()
		case p.rawStarts():
			p.raw()
		case p.sees("r#") && p.nameStarts(2):
			p.paint(ops.Identifier, 2)
			p.name()
		case p.lifetimeStarts():
			p.paint(ops.Identifier, 1)
			p.name()
		case p.take(ops.String, "'", "b'"):
			p.escaped("'", "\n", "\r\n")
			p.name()
		case p.nameStarts(0):
			p.name()
		case p.has(0, penDigits):
			p.numeral(func() bool { return !p.has(1, ".") && !p.nameStarts(1) })
			p.takeAll(ops.Number, penLetters+penDigits)
		default:
			p.punctuation("+-*/%&|^~!<>=:;,.(){}[]#$?@")
		}
	}
	return p.classes
}

// attributeStarts reports whether only spaces and comments lie between the `#!` and a `[` in sight.
func (p rustPen) attributeStarts() bool {
	ahead := &pen{rest: p.rest[2:min(len(p.rest), penSight)]}
	for {
		switch {
		case ahead.takeOne(ops.Whitespace, rustSpaces):
		case ahead.take(ops.Comment, "//"):
			ahead.through(ops.Comment, "\n")
		case ahead.take(ops.Comment, "/*"):
			ahead.through(ops.Comment, "*/")
		default:
			return ahead.sees("[")
		}
	}
}

// name passes a name or a literal's suffix, which may be empty.
func (p rustPen) name() {
	for (p.nameStarts(0) || p.has(0, penDigits)) && !p.sees(rustWideSpaces...) {
		p.paint(ops.Identifier, 1)
	}
}

func (p rustPen) blockComment() {
	for depth := 0; p.more(); {
		switch {
		case p.take(ops.Comment, "/*"):
			depth++
		case p.take(ops.Comment, "*/"):
			if depth--; depth == 0 {
				return
			}
		default:
			p.paint(ops.Comment, 1)
		}
	}
}

// lifetimeStarts reports whether a quote and a name come next, with no quote after its first character.
func (p rustPen) lifetimeStarts() bool {
	if !p.sees("'") || !p.nameStarts(1) {
		return false
	}
	if p.rest[1] < 0x80 {
		return !p.has(2, "'")
	}
	end := 2
	for end < min(5, len(p.rest)) && p.rest[end]&0xC0 == 0x80 {
		end++
	}
	return p.rest[1] < 0xC0 || end == 2 || !p.has(end, "'")
}

func (p rustPen) rawStarts() bool {
	ahead := &pen{rest: p.rest}
	return ahead.take(ops.String, "r", "br", "cr") && ahead.sees(`"`, `#"`, `##"`, `###"`, "####")
}

func (p rustPen) hashes() int { return len(p.rest) - len(strings.TrimLeft(p.rest, "#")) }

func (p rustPen) raw() {
	p.take(ops.String, "r", "br", "cr")
	opening := p.hashes()
	p.paint(ops.String, opening)
	if !p.take(ops.String, `"`) {
		return
	}
	if opening <= 3 {
		p.through(ops.String, `"`+strings.Repeat("#", opening))
		p.name()
		return
	}
	// With a longer delimiter, surplus hashes count as part of the string.
	for p.more() {
		p.through(ops.String, `"`)
		closing := p.hashes()
		p.paint(ops.String, closing)
		if closing == opening {
			p.name()
			return
		}
		if closing > opening && opening <= 255 {
			return
		}
	}
}
