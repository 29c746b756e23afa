// Package splice puts a text together from pieces of another, and maps its spans back. That is how code which is escaped,
// or lies scattered in a file, keeps its own positions.
package splice

import (
	"sort"

	"vyred/internal/lex"
)

// Text is made of stretches that stand for those of a source.
type Text struct {
	Bytes []byte
	// From each mark on, offsets into Bytes and into the source advance together. A mark with a negative source, ^offset,
	// pins all up to the next one to that offset. Before any mark the source starts at first.
	marks []mark
	first int
	// next is where the source goes on if no mark is set.
	next int
	// end is that of the last span.
	end int
}

type mark struct{ text, source int32 }

// Of returns a span of a source as it is.
func Of(source []byte, at lex.Span) Text {
	return Text{Bytes: source[at.Start:at.End:at.End], first: at.Start, next: at.End, end: at.End}
}

// Copy adds a span of the source.
func (t *Text) Copy(source []byte, at lex.Span) { t.Put(source[at.Start:at.End], at) }

// Put adds bytes that stand for a span of the source.
func (t *Text) Put(bytes []byte, at lex.Span) {
	if len(bytes) == 0 {
		return
	}
	source, next := at.Start, at.Start+len(bytes)
	if next > at.End {
		source, next = ^at.Start, -1
	}
	switch {
	case len(t.Bytes) == 0 && source >= 0:
		t.first = source
	case source != t.next || source < 0:
		t.marks = append(t.marks, mark{int32(len(t.Bytes)), int32(source)})
	}
	t.Bytes, t.next, t.end = append(t.Bytes, bytes...), next, at.End
}

// PutString is Put for a string.
func (t *Text) PutString(text string, at lex.Span) { t.Put(lex.Bytes(text), at) }

// Place returns the span of the source that a span stands for. It is never empty.
func (t *Text) Place(s lex.Span) lex.Span {
	start := t.inSource(s.Start)
	return lex.Span{Start: start, End: max(start, t.inSource(max(s.Start, s.End-1))) + 1}
}

func (t *Text) inSource(offset int) int {
	offset = max(0, min(offset, len(t.Bytes)-1))
	i := sort.Search(len(t.marks), func(i int) bool { return int(t.marks[i].text) > offset })
	if i == 0 {
		return t.first + offset
	}
	m := t.marks[i-1]
	if m.source < 0 {
		return int(^m.source)
	}
	return int(m.source) + offset - int(m.text)
}

// End returns where the last stretch ends in the source.
func (t *Text) End() int { return t.end }

// Footprint returns about how many bytes of memory the text takes.
func (t *Text) Footprint() int { return cap(t.Bytes) + 8*cap(t.marks) }
