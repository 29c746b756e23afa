package lex

// Trail notes which bytes of a text a traversal has read, so that an edit can be seen to miss them. A nil Trail notes nothing.
//
// Tokens and brackets are noted as they are read. Beside them rules may peek at what is Near, and at all within Reach of a candidate
// in a string or a comment. To look at other bytes they call Source.Note.
//
// Most candidates are dismissed by their neighbours, and change nothing. Each is therefore on trial: if it stays within its Reach
// and proves not to matter, it leaves no trace, and is tried again after an edit there.
type Trail struct {
	bits   []uint64
	length int
	// room is what the candidate on trial may read, and read what it has. Room is empty between candidates.
	room, read Span
	matters    bool
}

// Reach is how far from a candidate an edit can change its trial.
const Reach = 72

// maxPeek is how far Near goes.
const maxPeek = 8

// Near returns a span with the bytes on either side from which a rule may have peeked into it. None looks past a line break, a tab or two spaces.
func Near(text string, at Span) Span {
	passes := func(i, next int) bool {
		return text[i] > ' ' || text[i] == ' ' && next >= 0 && next < len(text) && text[next] > ' '
	}
	near := Span{at.Start - 1, at.End + 1}
	for near.Start > max(0, at.Start-maxPeek) && passes(near.Start, near.Start-1) {
		near.Start--
	}
	for near.End < min(len(text), at.End+maxPeek) && passes(near.End-1, near.End) {
		near.End++
	}
	return near
}

// NewTrail returns an empty trail for a text of some length.
func NewTrail(length int) *Trail { return &Trail{bits: make([]uint64, length/64+1), length: length} }

// Try puts the candidate at a span on trial.
func (s *Source) Try(at Span) {
	if t := s.Trail; t != nil {
		t.room, t.read, t.matters = Span{at.Start - Reach + maxPeek, at.Start + Reach - maxPeek}, at, false
		if !code.Has(s.Map.At(at.Start)) {
			t.read = Span{at.Start - Reach, at.Start + Reach}
		}
	}
}

// Decide ends a trial. A candidate that has changed anything matters.
func (t *Trail) Decide(matters bool) {
	if t == nil {
		return
	}
	if matters || t.matters {
		t.Keep(t.read)
	}
	t.room = Span{}
}

// Keep notes a span as read, by a candidate that matters. An empty one stands for the byte that it lies before.
func (t *Trail) Keep(at Span) {
	if t == nil {
		return
	}
	t.matters = true
	for i, last := t.bounds(at); i <= last; i = i | 63 + 1 {
		t.bits[i/64] |= wordMask(i, last)
	}
}

// KeepAll notes the whole text as read.
func (t *Trail) KeepAll() {
	if t != nil {
		t.Keep(Span{0, t.length + 1})
	}
}

// Misses reports whether nothing of a span has been read.
func (t *Trail) Misses(at Span) bool {
	for i, last := t.bounds(at); i <= last; i = i | 63 + 1 {
		if t.bits[i/64]&wordMask(i, last) != 0 {
			return false
		}
	}
	return true
}

func (t *Trail) bounds(at Span) (first, last int) {
	return min(max(at.Start, 0), t.length), min(max(at.End-1, at.Start, 0), t.length)
}

// wordMask returns the bits from one up to another, as far as they lie in the word of the first.
func wordMask(first, last int) uint64 { return (2<<min(last-first, 63) - 1) << (first % 64) }

// Note tells the source's trail that a part of the text has been read.
func (s *Source) Note(from, to int) {
	if s.Trail != nil {
		s.Trail.note(Span{from, max(to, from+1)})
	}
}

func (t *Trail) note(at Span) {
	if t.room.Holds(at) {
		t.read = t.read.Union(at)
	} else {
		t.Keep(at)
	}
}

// Read returns a part of the text, and notes it.
func (s *Source) Read(from, to int) string {
	s.Note(from, to)
	return s.Text[from:to]
}

// notedToken is Next or Prev on a source with a trail.
func (s *Source) notedToken(read func(*Source, int) Token, pos int) Token {
	token := read(s, pos)
	s.Note(min(pos, token.Start), max(pos, token.End()))
	return token
}
