package position

import (
	"bytes"
	"slices"
)

// markStride is the usual distance between the marks of a buffer.
const markStride = 1024

// ForBuffer returns a mapper that owns the text of an editor's buffer, in which a byte order mark is a character
// like any other. It keeps a mark every kilobyte or so. A conversion then reads a bounded stretch even in a
// minified file of one line, and an edit reads only what it touched.
func ForBuffer(text []byte) *Mapper { return forBuffer(text, false) }

// ForBufferWithCRs is ForBuffer for an editor in which only LF ends a line, and CR is a character like any other.
func ForBufferWithCRs(text []byte) *Mapper { return forBuffer(text, true) }

// KeepsCRs reports whether CR is a character of its line.
func (m *Mapper) KeepsCRs() bool { return m.keepsCRs }

func forBuffer(text []byte, keepsCRs bool) *Mapper {
	m := &Mapper{text: text, keepsCRs: keepsCRs, marks: append(make([]Place, 0, len(text)/markStride+1), lineStart(0, 1))}
	m.marks = m.appendMarks(m.marks, len(text))
	return m
}

// appendMarks continues marks for as long as they stay well before end.
func (m *Mapper) appendMarks(marks []Place, end int) []Place {
	for at := marks[len(marks)-1]; at.Offset+markStride*3/2 < end; {
		at = m.advance(at, at.Offset+markStride)
		marks = append(marks, at)
	}
	return marks
}

// Replace puts insert in the place of a buffer's bytes from start to end. The text must be valid UTF-8 around both.
func (m *Mapper) Replace(start, end int, insert []byte) {
	// Marks on the edges are dropped too, since the edit may join a CR and an LF there.
	first, rest := max(1, m.markAfter(start-1)), m.markAfter(end)
	if m.shared {
		m.text = bytes.Join([][]byte{m.text[:start], insert, m.text[end:]}, nil)
		m.marks = slices.Clone(m.marks)
		m.shared = false
	} else {
		m.text = slices.Replace(m.text, start, end, insert...)
	}
	later, unmarkedEnd := m.marks[rest:], len(m.text)
	if len(later) > 0 {
		unmarkedEnd = later[0].Offset + len(insert) - (end - start)
	}
	fresh := m.appendMarks([]Place{m.marks[first-1]}, unmarkedEnd)
	if len(later) > 0 {
		shift(later, m.advance(fresh[len(fresh)-1], unmarkedEnd))
	}
	m.marks = slices.Replace(m.marks, first, rest, fresh[1:]...)
}

// shift moves the marks that follow an edit, so that the first comes to a place.
func shift(marks []Place, now Place) {
	was := marks[0]
	for i := range marks {
		mark := &marks[i]
		if mark.Line == was.Line {
			mark.Column += now.Column - was.Column
			mark.Units += now.Units - was.Units
		}
		mark.Line += now.Line - was.Line
		mark.Offset += now.Offset - was.Offset
	}
}

// Unshare makes now the copy that the next edit would.
func (m *Mapper) Unshare() {
	const growth = 1 << 10
	if m.shared {
		m.text, m.marks, m.shared = append(make([]byte, 0, len(m.text)+growth), m.text...), slices.Clone(m.marks), false
	}
}

// Freeze returns a copy that later edits do not change. It copies nothing: the next edit does, once.
func (m *Mapper) Freeze() *Mapper {
	m.shared = true
	frozen := *m
	return &frozen
}
