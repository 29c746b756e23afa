package cpu

import (
	"bytes"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"vyred/internal/entity"
)

// copyUntil appends the bytes of src before the first mark, and returns src from that mark on.
func copyUntil(dst, src []byte, mark byte) (out, rest []byte) {
	if len(src) == 0 || src[0] == mark { // Escapes come in runs.
		return dst, src
	}
	i := bytes.IndexByte(src, mark)
	if i < 0 {
		i = len(src)
	}
	return append(dst, src[:i]...), src[i:]
}

// fixedHex returns the value of the n hex digits at src[at:], or -1 if they are not all there.
// Eight digits can overflow to another negative number.
func fixedHex(src []byte, at, n int) rune {
	if len(src) < at+n {
		return -1
	}
	var value rune
	var seen byte
	for _, c := range src[at : at+n] {
		value = value<<4 | rune(hexValues.of[c])
		seen |= hexValues.of[c]
	}
	if seen&foreignDigit != 0 {
		return -1
	}
	return value
}

// leadingNumber reads the digits that src starts with, however many. Past utf8.MaxRune the value stops growing.
func leadingNumber(src []byte, base byte) (value rune, digits int) {
	for ; digits < len(src) && hexValues.of[src[digits]] < base; digits++ {
		if value <= utf8.MaxRune {
			value = value*rune(base) + rune(hexValues.of[src[digits]])
		}
	}
	return value, digits
}

func appendURL(dst, src []byte, form bool) []byte {
	dst = slices.Grow(dst, len(src))
	for {
		copied := len(dst)
		dst, src = copyUntil(dst, src, '%')
		for i := copied; form && i < len(dst); i++ {
			if dst[i] == '+' {
				dst[i] = ' '
			}
		}
		if len(src) == 0 {
			return dst
		}
		if value := fixedHex(src, 1, 2); value >= 0 {
			dst, src = append(dst, byte(value)), src[3:]
		} else {
			dst, src = append(dst, '%'), src[1:]
		}
	}
}

func appendUnicode(dst, src []byte) []byte {
	dst = slices.Grow(dst, len(src))
	for {
		if dst, src = copyUntil(dst, src, '\\'); len(src) < 2 {
			return append(dst, src...)
		}
		r, length := rune(-1), 0
		switch src[1] {
		case 'x':
			if value := fixedHex(src, 2, 2); value >= 0 {
				dst, src = append(dst, byte(value)), src[4:]
				continue
			}
		case 'u':
			r, length = fixedHex(src, 2, 4), 6
			if utf16.IsSurrogate(r) && len(src) >= 12 && src[6] == '\\' && src[7] == 'u' {
				if pair := utf16.DecodeRune(r, fixedHex(src, 8, 4)); pair != utf8.RuneError {
					r, length = pair, 12
				}
			}
		case 'U':
			r, length = fixedHex(src, 2, 8), 10
		}
		if utf8.ValidRune(r) {
			dst, src = utf8.AppendRune(dst, r), src[length:]
		} else {
			dst, src = append(dst, src[0], src[1]), src[2:]
		}
	}
}

func appendJSString(dst, src []byte) []byte {
	dst = slices.Grow(dst, len(src))
	// A surrogate is written as U+FFFD, and taken back if its other half is the next thing written.
	last, lastEnd := rune(0), -1
	for {
		if dst, src = copyUntil(dst, src, '\\'); len(src) < 2 {
			return append(dst, src...)
		}
		if c := jsShortEscapes[src[1]]; c != 0 {
			dst, src = append(dst, c), src[2:]
			continue
		}
		r, length := jsEscape(src)
		if r < 0 {
			dst, src = appendOtherJSEscape(dst, src)
			continue
		}
		if utf16.IsSurrogate(r) && lastEnd == len(dst) {
			if pair := utf16.DecodeRune(last, r); pair != utf8.RuneError {
				dst, r = dst[:len(dst)-utf8.RuneLen(utf8.RuneError)], pair
			}
		}
		dst, src = utf8.AppendRune(dst, r), src[length:]
		last, lastEnd = r, len(dst)
	}
}

// jsShortEscapes holds the control escapes, and the commonest of those that stand for themselves.
var jsShortEscapes = [256]byte{
	'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	'\\': '\\', '"': '"', '\'': '\'', '`': '`', '/': '/',
}

// jsEscape returns the code point that the escape at the start of src gives by number, or -1.
func jsEscape(src []byte) (r rune, length int) {
	switch c := src[1]; {
	case c == 'x':
		return fixedHex(src, 2, 2), 4
	case c == 'u' && len(src) > 2 && src[2] == '{':
		r, digits := leadingNumber(src[3:], 16)
		if end := 3 + digits; digits > 0 && r <= utf8.MaxRune && end < len(src) && src[end] == '}' {
			return r, end + 1
		}
	case c == 'u':
		return fixedHex(src, 2, 4), 6
	case c >= '0' && c <= '7':
		longest := 4
		if c > '3' {
			longest = 3
		}
		r, digits := leadingNumber(src[1:min(longest, len(src))], 8)
		return r, 1 + digits
	}
	return -1, 0
}

// appendOtherJSEscape handles a line continuation, a malformed escape, or a byte that stands for itself.
func appendOtherJSEscape(dst, src []byte) (out, rest []byte) {
	switch body := src[1:]; {
	case bytes.HasPrefix(body, []byte("\r\n")):
		return dst, body[2:]
	case body[0] == '\n' || body[0] == '\r':
		return dst, body[1:]
	case bytes.HasPrefix(body, []byte("\u2028")) || bytes.HasPrefix(body, []byte("\u2029")):
		return dst, body[3:]
	case bytes.HasPrefix(body, []byte("u{00000000")):
		return append(dst, `\u{00000000`...), bytes.TrimLeft(body[2:], "0")
	case body[0] == 'x' || body[0] == 'u':
		return append(dst, '\\', body[0]), body[1:]
	default:
		return append(dst, body[0]), body[1:]
	}
}

func appendHTML(dst, src []byte) []byte {
	dst = slices.Grow(dst, len(src))
	for {
		if dst, src = copyUntil(dst, src, '&'); len(src) == 0 {
			return dst
		}
		src = src[1:]
		if r, length := numericReference(src); length > 0 {
			dst, src = utf8.AppendRune(dst, r), src[length:]
		} else if name, length := entity.Longest(src); length > 0 {
			dst, src = utf8.AppendRune(dst, name.First), src[length:]
			if name.Second != 0 {
				dst = utf8.AppendRune(dst, name.Second)
			}
		} else {
			dst = append(dst, '&')
		}
	}
}

// numericReference reads the text after an ampersand. The length is 0 if it is no numeric reference.
// A value that is no character is left for utf8.AppendRune to replace.
func numericReference(src []byte) (r rune, length int) {
	if len(src) < 2 || src[0] != '#' {
		return 0, 0
	}
	start, base := 1, byte(10)
	if src[1]|0x20 == 'x' {
		start, base = 2, 16
	}
	r, digits := leadingNumber(src[start:], base)
	if digits == 0 {
		return 0, 0
	}
	if length = start + digits; length < len(src) && src[length] == ';' {
		length++
	}
	switch {
	case r == 0:
		r = utf8.RuneError
	case r >= 0x80 && r <= 0x9F:
		r = entity.C1[r-0x80]
	}
	return r, length
}
