package position

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\uFEFF"

// The byte order marks of UTF-16, each one unit long.
const (
	littleEndian, bigEndian = "\xFF\xFE", "\xFE\xFF"
	unitSize                = 2
)

// HasUTF16Mark reports whether data starts with a byte order mark of UTF-16.
func HasUTF16Mark(data []byte) bool {
	return bytes.HasPrefix(data, []byte(littleEndian)) || bytes.HasPrefix(data, []byte(bigEndian))
}

// IsUTF16 reports whether a file is to be read as its mark says. Without a NUL it would then hold no ASCII, and so no code.
// PHP believes no mark, and runs what follows its tag.
func IsUTF16(data []byte) bool {
	return HasUTF16Mark(data) && bytes.IndexByte(data, 0) >= 0 && !bytes.Contains(data, []byte("<?"))
}

// ForFile returns a mapper for the text of a file that is stored as data: data itself, or its UTF-8 form less the
// mark if it is UTF-16. A byte order mark has no column.
//
// The mapper reads nothing in advance and has a fixed size, so ask for all places at once. If the caller keeps a
// list of breaks, as AppendBreaks makes it, only the lines that are asked about are read. The list may be nil.
func ForFile(text, data []byte, breaks []int32) *Mapper {
	m := &Mapper{text: text, marks: []Place{lineStart(0, 1)}, breaks: breaks}
	if HasUTF16Mark(data) && !HasUTF16Mark(text) {
		m.utf16 = data
	} else if bytes.HasPrefix(text, []byte(BOM)) {
		m.marks[0].Offset = len(BOM)
	}
	return m
}

// AppendBreaks appends the offset of the last byte of each line break that ends in text[from:to].
func AppendBreaks(dst []int32, text string, from, to int) []int32 {
	for i := from; i < to; i++ {
		if c := text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			dst = append(dst, int32(i))
		}
	}
	return dst
}

// IsUTF16 reports whether the file is stored as UTF-16. If not, its offsets are those of the text.
func (m *Mapper) IsUTF16() bool { return m.utf16 != nil }

// ToStored turns offsets into the text, in any order, into offsets into the file as it is stored.
func (m *Mapper) ToStored(offsets []int) []int { return m.convert(offsets, inText, inStored) }

// FromStored is the inverse of ToStored.
func (m *Mapper) FromStored(offsets []int) []int { return m.convert(offsets, inStored, inText) }

// The two ways to count the offset of one character.
const (
	inText = iota
	inStored
)

func (m *Mapper) convert(offsets []int, from, to int) []int {
	converted := slices.Clone(offsets)
	if !m.IsUTF16() {
		return converted
	}
	at := [...]int{inText: 0, inStored: unitSize}
	for _, i := range rising(offsets) {
		for at[from] < offsets[i] && at[inText] < len(m.text) {
			_, size := utf8.DecodeRune(m.text[at[inText]:])
			at[inText] += size
			at[inStored] += m.storedSize(at[inStored])
		}
		converted[i] = at[to]
	}
	return converted
}

// storedSize returns how many bytes at an offset of the UTF-16 file make one character of the text. The decoder
// takes any surrogate together with a low one after it, and makes a character of an odd byte at the end.
func (m *Mapper) storedSize(offset int) int {
	rest := m.utf16[offset:]
	if len(rest) < 2*unitSize {
		return min(len(rest), unitSize)
	}
	first, second := rest[0], rest[unitSize] // The high byte of each unit.
	if m.utf16[0] == littleEndian[0] {
		first, second = rest[1], rest[unitSize+1]
	}
	if first >= 0xD8 && first <= 0xDF && second >= 0xDC && second <= 0xDF {
		return 2 * unitSize
	}
	return unitSize
}
