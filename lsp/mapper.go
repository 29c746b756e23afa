package lsp

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"vyred/scan"
)

// markStride is the usual distance between marks.
const markStride = 1024

// place is a byte offset with its LSP position: a line from 0 and a column in UTF-16 units.
// LF, CRLF and a lone CR each end a line.
type place struct {
	offset       int
	line, column uint32
}

func (p place) position() protocol.Position {
	return protocol.Position{Line: p.line, Character: p.column}
}

// mapper holds a text, and owns every conversion between its byte offsets and LSP positions.
//
// It keeps a mark every kilobyte or so in place of a line table. A conversion then reads a bounded stretch
// even in a minified file of one line, and an edit reads only what it touched.
type mapper struct {
	text []byte
	// marks are in order and start at offset 0. None lies inside a character or a CRLF.
	marks []place
	// shared is set once a frozen copy holds text and marks, which the next edit must then leave alone.
	shared bool
}

func newMapper(text []byte) *mapper {
	m := &mapper{text: text, marks: make([]place, 1, len(text)/markStride+1)}
	m.marks = m.appendMarks(m.marks, len(text))
	return m
}

// appendMarks continues marks for as long as they stay well before end.
func (m *mapper) appendMarks(marks []place, end int) []place {
	for at := marks[len(marks)-1]; at.offset+markStride*3/2 < end; {
		at = m.advance(at, at.offset+markStride)
		marks = append(marks, at)
	}
	return marks
}

// step moves over one character or line break.
func (m *mapper) step(p place) place {
	switch c := m.text[p.offset]; {
	case c == '\r' && p.offset+1 < len(m.text) && m.text[p.offset+1] == '\n':
		return place{p.offset + 2, p.line + 1, 0}
	case c == '\n' || c == '\r':
		return place{p.offset + 1, p.line + 1, 0}
	case c < utf8.RuneSelf:
		return place{p.offset + 1, p.line, p.column + 1}
	}
	_, size := utf8.DecodeRune(m.text[p.offset:])
	return place{p.offset + size, p.line, p.column + 1 + uint32(size/4)}
}

// advance moves forward to offset, or to the start of the character or CRLF that holds it.
func (m *mapper) advance(p place, offset int) place {
	const ones = 0x0101010101010101
	for p.offset < offset {
		if p.offset+8 <= offset {
			// Eight ASCII bytes above CR are eight columns.
			if w := binary.LittleEndian.Uint64(m.text[p.offset:]); (w|(w-ones*('\r'+1)))&(ones*0x80) == 0 {
				p.offset += 8
				p.column += 8
				continue
			}
		}
		next := m.step(p)
		if next.offset > offset {
			break
		}
		p = next
	}
	return p
}

// markAfter returns the index of the first mark past offset.
func (m *mapper) markAfter(offset int) int {
	return sort.Search(len(m.marks), func(i int) bool { return m.marks[i].offset > offset })
}

// seek returns the place of an offset. It is quickest when near is a little before it.
func (m *mapper) seek(near place, offset int) place {
	offset = min(max(offset, 0), len(m.text))
	if offset < near.offset || offset-near.offset > markStride/2 {
		near = m.marks[m.markAfter(offset)-1]
	}
	return m.advance(near, offset)
}

func (m *mapper) position(offset int) protocol.Position { return m.seek(place{}, offset).position() }

func (m *mapper) rangeOf(span scan.Span) protocol.Range {
	start := m.seek(place{}, span.Start)
	return protocol.Range{Start: start.position(), End: m.seek(start, span.End).position()}
}

// offset returns the offset of a position. As the protocol asks, a column past the end of its line means
// that end. A line past the last means the end of the text, and half a surrogate pair its start.
func (m *mapper) offset(pos protocol.Position) int {
	past := func(p place) bool { return p.line > pos.Line || p.line == pos.Line && p.column > pos.Character }
	at := m.marks[sort.Search(len(m.marks), func(i int) bool { return past(m.marks[i]) })-1]
	for at.offset < len(m.text) {
		next := m.step(at)
		if past(next) {
			break
		}
		at = next
	}
	return at.offset
}

func checkRange(r protocol.Range) error {
	if r.End.Line < r.Start.Line || r.End.Line == r.Start.Line && r.End.Character < r.Start.Character {
		return invalidParams("the range ends before it starts")
	}
	return nil
}

func (m *mapper) span(r protocol.Range) (scan.Span, error) {
	if err := checkRange(r); err != nil {
		return scan.Span{}, err
	}
	return scan.Span{Start: m.offset(r.Start), End: m.offset(r.End)}, nil
}

// replace puts insert in the place of a span that starts and ends between characters.
func (m *mapper) replace(span scan.Span, insert []byte) {
	// Marks on the span's edges are dropped too, since the edit may join a CR and an LF there.
	first, rest := max(1, m.markAfter(span.Start-1)), m.markAfter(span.End)
	if m.shared {
		m.text = bytes.Join([][]byte{m.text[:span.Start], insert, m.text[span.End:]}, nil)
		m.marks = slices.Clone(m.marks)
		m.shared = false
	} else {
		m.text = slices.Replace(m.text, span.Start, span.End, insert...)
	}
	growth := len(insert) - (span.End - span.Start)
	end := len(m.text)
	if rest < len(m.marks) {
		end = m.marks[rest].offset + growth
	}
	fresh := m.appendMarks([]place{m.marks[first-1]}, end)
	if rest < len(m.marks) {
		was, now := m.marks[rest], m.advance(fresh[len(fresh)-1], end)
		for i := range m.marks[rest:] {
			mark := &m.marks[rest+i]
			if mark.line == was.line {
				mark.column += now.column - was.column
			}
			mark.line += now.line - was.line
			mark.offset += growth
		}
	}
	m.marks = slices.Replace(m.marks, first, rest, fresh[1:]...)
}

// freeze returns a copy that later edits do not change. It copies nothing: the next edit does, once.
func (m *mapper) freeze() *mapper {
	m.shared = true
	frozen := *m
	return &frozen
}
