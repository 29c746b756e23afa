package cpuref

import (
	"strconv"
	"strings"

	"vyred/ops"
)

// javaIgnorable are the control characters that a name may hold.
const javaIgnorable = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x0E\x0F\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1A\x1B\x7F"

// javaSpan is where a character was written.
type javaSpan struct{ start, end int }

// tokenizeJava translates Unicode escapes, tokenizes the result, and gives each escape its character's class.
func tokenizeJava(text []byte) []ops.Class {
	source := newPen(text)
	characters, spans := translateJava(source.rest)
	p := &pen{rest: characters}
	for p.more() {
		// The class of `/` and `.` rests on the next character, which must be in sight.
		i := len(p.classes)
		blind := p.has(0, "/.") && i+1 < len(spans) &&
			(spans[i+1].start != spans[i].end || spans[i+1].end-spans[i].start > penSight)
		javaToken(p)
		if blind {
			p.classes[i] = ops.Operator
		}
	}

	passed := 0
	for i, span := range spans {
		source.paint(ops.Unknown, span.start-passed)
		if span.end-span.start > penSight {
			p.classes[i] = ops.Unknown
		}
		source.paint(p.classes[i], span.end-span.start)
		passed = span.end
	}
	source.paint(ops.Unknown, len(source.rest))
	return source.classes
}

// translateJava returns a byte for each character, with 0x80 for an escape past ASCII. It drops the
// backslash and u's of a malformed escape.
func translateJava(text string) (string, []javaSpan) {
	var characters []byte
	var spans []javaSpan
	oddBackslashes, afterEscape := false, false
	for at := 0; at < len(text); {
		character, end := text[at], at+1
		afterEscape = strings.HasPrefix(text[at:], `\u`) && (!oddBackslashes || afterEscape)
		if afterEscape {
			digits := strings.TrimLeft(text[end:], "u")
			end = len(text) - len(digits)
			value, err := strconv.ParseUint(digits[:min(4, len(digits))], 16, 16)
			if err != nil || len(digits) < 4 {
				at = end
				continue
			}
			character, end = byte(min(value, 0x80)), end+4
		}
		oddBackslashes = character == '\\' && !oddBackslashes
		characters, spans = append(characters, character), append(spans, javaSpan{at, end})
		at = end
	}
	return string(characters), spans
}

func javaToken(p *pen) {
	switch {
	case p.takeOne(ops.Whitespace, " \t\f\r\n"):
	case p.nameStarts(0) || p.sees("$"):
		for p.nameStarts(0) || p.has(0, penDigits+"$"+javaIgnorable) {
			p.paint(ops.Identifier, 1)
		}
	case p.numberStarts():
		p.take(ops.Number, ".")
		p.greedyNumeral()
	case p.sees("//"):
		p.until(ops.Comment, "\n", "\r")
	case p.take(ops.Comment, "/*"):
		p.through(ops.Comment, "*/")
	case p.take(ops.String, `"""`):
		p.escaped(`"""`)
	case p.take(ops.String, `"`):
		p.escaped(`"`, "\n", "\r")
	case p.take(ops.String, "'"):
		p.escaped("'", "\n", "\r")
	default:
		p.punctuation("+-*/%&|^~!<>=:;,.(){}[]?@")
	}
}
