package cpuref

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding/charmap"
)

const (
	octalDigitSet   = "01234567"
	decimalDigitSet = "0123456789"
	hexDigitSet     = "0123456789abcdefABCDEF"
)

// leadingOf returns the longest prefix of s that has only bytes of set.
func leadingOf(set, s string) string { return s[:len(s)-len(strings.TrimLeft(s, set))] }

// codePointOf reads digits as a number. Every number too large for Unicode gives unicode.MaxRune+1.
func codePointOf(digits string, base int) rune {
	value, err := strconv.ParseUint(digits, base, 32)
	if err != nil || value > unicode.MaxRune {
		return unicode.MaxRune + 1
	}
	return rune(value)
}

// hexEscape returns the value of the prefix and n hex digits that s starts with, or -1.
func hexEscape(s, prefix string, n int) rune {
	digits, ok := strings.CutPrefix(s, prefix)
	if !ok || len(digits) < n || len(leadingOf(hexDigitSet, digits[:n])) < n {
		return -1
	}
	return codePointOf(digits[:n], 16)
}

func decodeURL(in []byte) []byte {
	var out []byte
	for s := string(in); s != ""; {
		if value := hexEscape(s, "%", 2); value >= 0 {
			out, s = append(out, byte(value)), s[3:]
		} else {
			out, s = append(out, s[0]), s[1:]
		}
	}
	return out
}

func decodeURLForm(in []byte) []byte {
	return decodeURL(bytes.ReplaceAll(in, []byte("+"), []byte(" ")))
}

func decodeUnicode(in []byte) []byte {
	var out []byte
	for s := string(in); s != ""; {
		raw, short, long := hexEscape(s, `\x`, 2), hexEscape(s, `\u`, 4), hexEscape(s, `\U`, 8)
		pair := utf16.DecodeRune(short, hexEscape(s[min(6, len(s)):], `\u`, 4))
		switch {
		case strings.HasPrefix(s, `\\`):
			out, s = append(out, `\\`...), s[2:]
		case raw >= 0:
			out, s = append(out, byte(raw)), s[4:]
		case pair != unicode.ReplacementChar:
			out, s = utf8.AppendRune(out, pair), s[12:]
		case utf8.ValidRune(short):
			out, s = utf8.AppendRune(out, short), s[6:]
		case utf8.ValidRune(long):
			out, s = utf8.AppendRune(out, long), s[10:]
		default:
			out, s = append(out, s[0]), s[1:]
		}
	}
	return out
}

// stringUnit is a piece of a JavaScript string: an escaped code point, or bytes of the source.
type stringUnit struct {
	escaped rune
	copied  string
}

func decodeJSString(in []byte) []byte {
	var units []stringUnit
	for s := string(in); s != ""; {
		if rest, ok := cutLineContinuation(s); ok {
			s = rest
			continue
		}
		unit, length := nextStringUnit(s)
		units, s = append(units, unit), s[length:]
	}
	var out []byte
	for i := 0; i < len(units); i++ {
		r := units[i].escaped
		if i+1 < len(units) {
			if pair := utf16.DecodeRune(r, units[i+1].escaped); pair != unicode.ReplacementChar {
				r = pair
				i++
			}
		}
		if units[i].copied != "" {
			out = append(out, units[i].copied...)
		} else {
			out = utf8.AppendRune(out, r) // A lone surrogate becomes U+FFFD.
		}
	}
	return out
}

func cutLineContinuation(s string) (rest string, ok bool) {
	for _, continuation := range []string{"\\\r\n", "\\\r", "\\\n", "\\\u2028", "\\\u2029"} {
		if rest, ok := strings.CutPrefix(s, continuation); ok {
			return rest, true
		}
	}
	return s, false
}

func nextStringUnit(s string) (unit stringUnit, length int) {
	if s[0] != '\\' || len(s) == 1 {
		return stringUnit{copied: s[:1]}, 1
	}
	if i := strings.IndexByte("bfnrtv", s[1]); i >= 0 {
		return stringUnit{escaped: rune("\b\f\n\r\t\v"[i])}, 2
	}
	if octal := leadingOf(octalDigitSet, s[1:min(4, len(s))]); octal != "" {
		if codePointOf(octal, 8) > 0o377 {
			octal = octal[:2]
		}
		return stringUnit{escaped: codePointOf(octal, 8)}, 1 + len(octal)
	}
	if r := hexEscape(s, `\x`, 2); r >= 0 {
		return stringUnit{escaped: r}, 4
	}
	if r := hexEscape(s, `\u`, 4); r >= 0 {
		return stringUnit{escaped: r}, 6
	}
	if body, ok := strings.CutPrefix(s, `\u{`); ok {
		digits := leadingOf(hexDigitSet, body)
		if r := codePointOf(digits, 16); r <= unicode.MaxRune && strings.HasPrefix(body[len(digits):], "}") {
			return stringUnit{escaped: r}, len(`\u{}`) + len(digits)
		}
		// Malformed, so it is copied, with no more than eight of its leading zeros.
		zeros := leadingOf("0", body)
		return stringUnit{copied: `\u{` + zeros[:min(8, len(zeros))]}, len(`\u{`) + len(zeros)
	}
	if s[1] == 'x' || s[1] == 'u' {
		return stringUnit{copied: s[:2]}, 2
	}
	return stringUnit{copied: s[1:2]}, 2
}

func decodeHTMLEntity(in []byte) []byte {
	pieces := strings.Split(string(in), "&")
	out := []byte(pieces[0])
	for _, piece := range pieces[1:] {
		if r, rest, ok := cutNumericReference(piece); ok {
			out = append(utf8.AppendRune(out, r), rest...) // A surrogate or too large a number becomes U+FFFD.
		} else {
			out = append(out, html.UnescapeString("&"+piece)...) // The library brings its own list of names.
		}
	}
	return out
}

// cutNumericReference reads the numeric reference that s, the text after an ampersand, starts with.
func cutNumericReference(s string) (r rune, rest string, ok bool) {
	s, ok = strings.CutPrefix(s, "#")
	set, base := decimalDigitSet, 10
	if strings.HasPrefix(s, "x") || strings.HasPrefix(s, "X") {
		s, set, base = s[1:], hexDigitSet, 16
	}
	digits := leadingOf(set, s)
	if !ok || digits == "" {
		return 0, "", false
	}
	r = codePointOf(digits, base)
	if r == 0 {
		r = unicode.ReplacementChar
	} else if r >= 0x80 && r <= 0x9F && charmap.Windows1252.DecodeByte(byte(r)) != unicode.ReplacementChar {
		r = charmap.Windows1252.DecodeByte(byte(r))
	}
	return r, strings.TrimPrefix(s[len(digits):], ";"), true
}
