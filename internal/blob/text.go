package blob

import (
	"iter"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var printable = func() (set [256]byte) {
	for c := range set {
		if c >= ' ' && c < 0x7F || c >= '\t' && c <= '\r' {
			set[c] = 1
		}
	}
	return set
}()

func printableLen(data []byte) int {
	for i, c := range data {
		if printable[c] == 0 {
			return i
		}
	}
	return len(data)
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// IsWord reports whether c is an ASCII letter, a digit, '_' or '$'.
func IsWord(c byte) bool { return IsLetter(c) || c-'0' < 10 || c == '_' || c == '$' }

// IsText reports whether data is UTF-8 text, give or take a stray byte in a hundred.
func IsText(data []byte) bool {
	stray, allowed := 0, len(data)/100
	for {
		if data = data[printableLen(data):]; len(data) == 0 {
			return true
		}
		_, size := utf8.DecodeRune(data)
		if size == 1 && data[0] != 0x1B {
			if stray++; stray > allowed {
				return false
			}
		}
		data = data[size:]
	}
}

// Lengths at which printable bytes among binary data stop being chance: with a call in them, and without.
const minCode, minText = 7, 24

// Stretches yields the bounds of the printable parts of binary data that may be code or encoded text.
func Stretches(data []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := 0; i+minCode <= len(data); i++ {
			// Looking at the far end first passes over most binary data in strides.
			if far := data[i+minCode-4 : i+minCode]; printable[far[0]]&printable[far[1]]&printable[far[2]]&printable[far[3]] == 0 {
				i += minCode - 4
				continue
			}
			n := printableLen(data[i:])
			if (n >= minText || n >= minCode && hasCall(data[i:i+n])) && !yield(i, i+n) {
				return
			}
			i += n
		}
	}
}

func hasStretch(data []byte, lenient bool) bool {
	for start, end := range Stretches(data) {
		if lenient || end-start >= 2*minText || hasCall(data[start:end]) {
			return true
		}
	}
	return false
}

// hasCall looks for four letters of one case before what opens a call, a key or an assignment.
func hasCall(text []byte) bool {
	letters := 0
	for i, c := range text {
		switch {
		case letters >= 4 && (c == '(' || c == '[' || c == '='):
			return true
		case !IsLetter(c):
			letters = 0
		case letters > 0 && (c^text[i-1])&0x20 != 0:
			letters = 1
		default:
			letters++
		}
	}
	return false
}

// IsUTF16 reports whether data starts like ASCII text in UTF-16, with or without a BOM.
func IsUTF16(data []byte) bool {
	if len(data) < 8 {
		return false
	}
	low := 0
	if data[0] == 0 || data[0] == 0xFE {
		low = 1
	}
	if data[low] == 0xFF && data[1-low] == 0xFE {
		data = data[2:]
	}
	for i := 0; i+2 <= min(len(data), headLen); i += 2 {
		if printable[data[i+low]] == 0 || data[i+1-low] != 0 {
			return false
		}
	}
	return true
}

// FromUTF16 converts what IsUTF16 accepts to UTF-8.
func FromUTF16(data []byte) []byte {
	order := unicode.LittleEndian
	if len(data) > 0 && data[0] == 0 {
		order = unicode.BigEndian
	}
	// The decoder replaces what is malformed, so it cannot fail.
	text, _ := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
	return text
}

// Narrow returns the bytes that UTF-8 text stands for when each of its characters is one byte, as in the
// strings that JavaScript keeps binary data in. Any other text is returned as it is.
func Narrow(text []byte) []byte {
	wide := false
	for i := 0; i < len(text); i++ {
		if text[i] < utf8.RuneSelf {
			continue
		}
		if text[i]&^1 != 0xC2 || i+1 == len(text) || text[i+1]&0xC0 != 0x80 {
			return text
		}
		wide = true
		i++
	}
	if !wide {
		return text
	}
	narrow := make([]byte, 0, len(text))
	for _, r := range string(text) {
		narrow = append(narrow, byte(r))
	}
	return narrow
}
