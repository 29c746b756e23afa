// Package position turns byte offsets into lines and columns, and back. LF, CRLF and a lone CR each end a line,
// and a byte that is not part of valid UTF-8 is a character of its own.
package position

import (
	"cmp"
	"slices"
	"sort"
	"unicode/utf8"
)

// Point is a line and a column of code points. Both start at 1.
type Point struct{ Line, Column int }

// Place is an offset between two characters, with its point.
type Place struct {
	Offset int
	Point
	// Units is the column in UTF-16 units, and starts at 0.
	Units int
}

func lineStart(offset, line int) Place { return Place{Offset: offset, Point: Point{line, 1}} }

// Mapper holds a text, and makes every conversion between its offsets and its places. It has no table of lines:
// it counts on from the nearest place that it knows. Only Replace and Freeze are unsafe for concurrent use.
type Mapper struct {
	text []byte
	// marks are known places, in order. The first is the start of the first line.
	marks []Place
	// breaks, if not nil, is the caller's list of line breaks.
	breaks []int32
	// utf16 is the file that the text was decoded from, if it was.
	utf16 []byte
	// shared is set once a frozen copy holds text and marks, which the next edit must then leave alone.
	shared   bool
	keepsCRs bool
}

// Text returns the text, which the caller must not change.
func (m *Mapper) Text() []byte { return m.text }

// At returns the place of an offset, which is clamped to the text. One inside a character or a CRLF moves to its end.
func (m *Mapper) At(offset int) Place { return m.Seek(m.marks[0], offset) }

// Seek is At for a caller that knows a place near the offset. It is quickest if that is a little before it.
func (m *Mapper) Seek(near Place, offset int) Place {
	// Most tokens are a few plain bytes.
	if n := offset - near.Offset; n >= 0 && n <= shortStretch && offset <= len(m.text) && allPlain(m.text[near.Offset:offset]) {
		return near.pastASCII(n)
	}
	offset = m.clamp(offset)
	if offset < near.Offset || offset-near.Offset > markStride/2 {
		near = m.knownBefore(near, offset)
	}
	return m.advance(near, offset)
}

// Places returns the places of offsets that may come in any order. It reads the text once at most.
func (m *Mapper) Places(offsets []int) []Place {
	places, at := make([]Place, len(offsets)), m.marks[0]
	for _, i := range rising(offsets) {
		if offsets[i] > at.Offset {
			at = m.Seek(at, offsets[i])
		}
		places[i] = at
	}
	return places
}

// rising returns the indexes of offsets, in the order of their values.
func rising(offsets []int) []int {
	order := make([]int, len(offsets))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(offsets[a], offsets[b]) })
	return order
}

// Floor clamps an offset to the text, and moves one inside a character or a CRLF to its start.
func (m *Mapper) Floor(offset int) int {
	if uint(offset) < uint(len(m.text)) && isPlain(m.text[offset]) {
		return offset
	}
	offset = m.clamp(offset)
	if offset == 0 || offset == len(m.text) {
		return offset
	}
	if m.text[offset] == '\n' && m.text[offset-1] == '\r' && !m.keepsCRs {
		return offset - 1
	}
	start := offset
	for start > max(offset-(utf8.UTFMax-1), 0) && !utf8.RuneStart(m.text[start]) {
		start--
	}
	if start < offset {
		if _, size := utf8.DecodeRune(m.text[start:]); start+size > offset {
			return start
		}
	}
	return offset
}

// Offset returns the offset of a line and a column in UTF-16 units. A column past the end of its line means that
// end, a line past the last the end of the text, and half a surrogate pair its start.
func (m *Mapper) Offset(line, units int) int {
	past := func(p Place) bool { return p.Line > line || p.Line == line && p.Units > units }
	at := m.marks[max(sort.Search(len(m.marks), func(i int) bool { return past(m.marks[i]) })-1, 0)]
	for at.Offset < len(m.text) {
		next := m.step(at)
		if past(next) {
			break
		}
		at = next
	}
	return at.Offset
}

func (m *Mapper) clamp(offset int) int { return min(max(offset, m.marks[0].Offset), len(m.text)) }

// markAfter returns the index of the first mark past an offset.
func (m *Mapper) markAfter(offset int) int {
	return sort.Search(len(m.marks), func(i int) bool { return m.marks[i].Offset > offset })
}

// knownBefore returns the last place at or before an offset that takes no counting.
func (m *Mapper) knownBefore(near Place, offset int) Place {
	known := m.marks[m.markAfter(offset)-1]
	if near.Offset > known.Offset && near.Offset <= offset {
		known = near
	}
	if n, _ := slices.BinarySearch(m.breaks, int32(offset)); n > 0 && int(m.breaks[n-1]) >= known.Offset {
		known = lineStart(int(m.breaks[n-1])+1, n+1)
	}
	return known
}
