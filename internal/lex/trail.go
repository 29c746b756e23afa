package lex

// Trail notes which parts of a text a traversal has read, so that an edit can be seen to miss them. A nil Trail notes nothing.
//
// Most candidates are dismissed by their neighbours, and change nothing. Each is therefore on trial: if it reads no further than
// Reach and proves not to matter, it leaves no trace, and is simply tried again after an edit within its reach.
type Trail struct {
	// grains has a bit for each grainLen bytes.
	grains []uint64
	length int
	// trial is what the candidate at hand may read unnoted. It is empty between candidates.
	trial   Span
	matters bool
}

// Reach is how far rules may look, by bytes and not by tokens, beyond a candidate or what they have read. To look further, they call Source.Note.
const Reach = 72

// A candidate on trial may read tokens within trialReach, and peek at the few bytes beside those.
const grainLen, trialReach = 8, Reach - 16

// NewTrail returns an empty trail for a text of some length.
func NewTrail(length int) *Trail {
	return &Trail{grains: make([]uint64, length/grainLen/64+1), length: length}
}

// Try puts the candidate at an offset on trial.
func (t *Trail) Try(at int) {
	if t != nil {
		t.trial, t.matters = Span{at - trialReach, at + trialReach}, false
	}
}

// Decide ends a trial. A candidate that has changed anything matters.
func (t *Trail) Decide(matters bool) {
	if t == nil {
		return
	}
	if matters || t.matters {
		t.Keep(t.trial)
	}
	t.trial = Span{}
}

// Keep notes a span as read, by a candidate that matters.
func (t *Trail) Keep(at Span) {
	if t == nil {
		return
	}
	t.matters = true
	for grain, last := t.grainsOf(at); grain <= last; grain = grain | 63 + 1 {
		t.grains[grain/64] |= grainMask(grain, last)
	}
}

// KeepAll notes the whole text as read.
func (t *Trail) KeepAll() {
	if t != nil {
		t.Keep(Span{0, t.length})
	}
}

// Misses reports whether nothing of a span has been read.
func (t *Trail) Misses(at Span) bool {
	for grain, last := t.grainsOf(at); grain <= last; grain = grain | 63 + 1 {
		if t.grains[grain/64]&grainMask(grain, last) != 0 {
			return false
		}
	}
	return true
}

func (t *Trail) grainsOf(at Span) (first, last int) {
	return min(max(at.Start, 0), t.length) / grainLen, min(max(at.End, at.Start, 0), t.length) / grainLen
}

// grainMask returns the bits from one grain up to another, as far as they lie in the word of the first.
func grainMask(first, last int) uint64 { return (2<<min(last-first, 63) - 1) << (first % 64) }

// Read returns a part of the text, and notes it.
func (s *Source) Read(from, to int) string {
	s.Note(from, to)
	return s.Text[from:to]
}

// Note tells the source's trail that a part of the text has been read.
func (s *Source) Note(from, to int) {
	if t := s.Trail; t != nil && (from < t.trial.Start || to > t.trial.End || t.trial.Empty()) {
		t.Keep(Span{from, to})
	}
}

// notedToken is Next or Prev on a source with a trail.
func (s *Source) notedToken(read func(*Source, int) Token, pos int) Token {
	token := read(s, pos)
	s.Note(min(pos, token.Start), max(pos, token.End()))
	return token
}
