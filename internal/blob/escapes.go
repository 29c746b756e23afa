package blob

import (
	"bytes"
	"strings"

	"vyred/ops"
)

// conceals reports whether escaping a character can hide a name, a call or a piece of base64. No
// language or URL requires any of these to be escaped.
func conceals(c int) bool { return c < 0x80 && (IsWord(byte(c)) || c == '.' || c == '(') }

// HexNumber returns the number that some hexadecimal digits spell. It gives up on one that is far too large for a character.
func HexNumber(digits []byte) (value int, ok bool) {
	for _, c := range digits {
		if hexValue[c] == foreign || value > 0x10FFFF {
			return 0, false
		}
		value = value<<4 | int(hexValue[c])
	}
	return value, len(digits) > 0
}

// PercentConceals reports whether text starts with a percent escape that can hide something: a needless one,
// or one that covers a further escape or breaks a run of base64.
func PercentConceals(text []byte) bool {
	if len(text) < 3 || text[0] != '%' {
		return false
	}
	c, ok := HexNumber(text[1:3])
	return ok && (conceals(c) || strings.IndexByte(`%\+/=[&`, byte(c)) >= 0)
}

// EscapeConceals reports whether text starts with a backslash escape of a character that needs none.
func EscapeConceals(text []byte) bool {
	if len(text) < 3 || text[0] != '\\' {
		return false
	}
	var digits []byte
	switch rest := text[2:]; {
	case text[1] == 'x' && len(rest) >= 2:
		digits = rest[:2]
	case text[1] == 'u' && rest[0] == '{':
		if end := bytes.IndexFunc(rest[1:], func(r rune) bool { return r > 0x7F || hexValue[r] == foreign }); end >= 0 {
			digits = rest[1 : 1+end]
		}
	case text[1] == 'u' && len(rest) >= 4:
		digits = rest[:4]
	case text[1] == 'U' && len(rest) >= 8:
		digits = rest[:8]
	default:
		value := 0
		for _, c := range text[1:min(4, len(text))] {
			if c-'0' > 7 {
				break
			}
			value = value*8 + int(c-'0')
		}
		return conceals(value)
	}
	c, ok := HexNumber(digits)
	return ok && conceals(c)
}

// EntityConceals reports whether text starts with a numeric character reference that is not needed.
func EntityConceals(text []byte) bool {
	digits, ok := bytes.CutPrefix(text, []byte("&#"))
	if !ok || len(digits) < 2 {
		return false
	}
	base, value := 10, 0
	if digits[0]|0x20 == 'x' {
		base, digits = 16, digits[1:]
	}
	for _, c := range digits {
		if int(hexValue[c]) >= base || value > 0x7F {
			break
		}
		value = value*base + int(hexValue[c])
	}
	return conceals(value)
}

// HasConcealingEscape reports whether EscapeConceals holds for any escape in text.
func HasConcealingEscape(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return false
		}
		if EscapeConceals(text[i:]) {
			return true
		}
		text = text[min(i+2, len(text)):]
	}
}

// HasNeedlessEscape reports whether text has an escape of the kind that an op takes off, and that nothing requires.
func HasNeedlessEscape(op ops.ID, text []byte) bool {
	if op == ops.DecodeJSString || op == ops.DecodeUnicode {
		return HasConcealingEscape(text)
	}
	for i := range text {
		if c, ok := HexNumber(text[min(i+1, len(text)):min(i+3, len(text))]); text[i] == '%' && ok && conceals(c) || text[i] == '&' && EntityConceals(text[i:]) {
			return true
		}
	}
	return false
}

// Escaping returns the op that takes the outermost escapes off bare text, or "". Text counts as escaped
// when escapes make up a fifth of it, or when it has one and none of the characters that they stand in for.
func Escaping(text []byte) ops.ID {
	var percents, slashes, entities int
	raw := false
	for i := 0; i < len(text); i++ {
		switch rest := text[i+1:]; text[i] {
		case '%':
			if len(rest) >= 2 && hexValue[rest[0]]|hexValue[rest[1]] != foreign {
				percents++
			}
		case '\\':
			if len(rest) >= 3 && (rest[0] == 'x' && hexValue[rest[1]] != foreign || rest[0] == 'u' || rest[0]-'0' < 4) {
				slashes++
			}
			i++
		case '&':
			if len(rest) >= 3 && rest[0] == '#' {
				entities++
			}
		case ' ', '"', '{', '<', '\n':
			raw = raw || len(rest) > 0 && (text[i] != '{' || i == 0 || text[i-1] != 'u')
		}
	}
	counts := func(escapes, width int) bool { return escapes > 0 && (!raw || escapes*width*5 >= len(text)) }
	switch most := max(percents, slashes, entities); {
	case most == slashes && counts(slashes, 4):
		return ops.DecodeJSString
	case most == percents && counts(percents, 3):
		return ops.DecodeURL
	case most == entities && counts(entities, 5):
		return ops.DecodeHTMLEntity
	}
	return ""
}
