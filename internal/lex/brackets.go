package lex

import (
	"slices"
	"strings"
	"sync"

	"vyred/internal/cpu"
	"vyred/ops"
)

const openers, closers = "([{", ")]}"

// bracketIndex answers questions about one kind of bracket. Each kind nests by itself, so a stray bracket
// upsets no other kind. Questions are answered by scanning until that has cost about as much as an index
// does, which keeps a few of them cheap and any number of them linear.
type bracketIndex struct {
	scanned int
	built   bool
	// at holds the offset of each bracket, partner the offset of the one that closes it, and inside the
	// number of the innermost bracket that is open just after it.
	at, partner, inside []int32
}

// Close returns the offset of the bracket that closes the one at open, or the length of the text.
func (s *Source) Close(open int) int {
	kind := strings.IndexByte(openers, s.Text[open])
	index, opener, closer := &s.brackets[kind], openers[kind], closers[kind]
	s.Work++
	if !index.built {
		limit := min(len(s.Text), open+s.allowance(index))
		for i, depth := open, 0; i < limit; i++ {
			if c := s.Text[i]; c != opener && c != closer || s.Map.At(i) != ops.Operator {
				continue
			} else if c == opener {
				depth++
			} else if depth--; depth == 0 {
				index.scanned += i - open
				return i
			}
		}
		s.buildBrackets(kind)
	}
	if i, found := slices.BinarySearch(index.at, int32(open)); found {
		return int(index.partner[i])
	}
	return len(s.Text)
}

// Open returns the offset of the bracket that the one at close closes, or -1.
func (s *Source) Open(close int) int {
	return s.Enclosing(openers[strings.IndexByte(closers, s.Text[close])], close)
}

// Enclosing returns the offset of the innermost opener of a kind that is still open just before pos, or -1.
func (s *Source) Enclosing(opener byte, pos int) int {
	kind := strings.IndexByte(openers, opener)
	index, closer := &s.brackets[kind], closers[kind]
	s.Work++
	if !index.built {
		limit := max(0, pos-s.allowance(index))
		for i, depth := pos-1, 0; i >= limit; i-- {
			if c := s.Text[i]; c != opener && c != closer || s.Map.At(i) != ops.Operator {
				continue
			} else if c == closer {
				depth++
			} else if depth--; depth < 0 {
				index.scanned += pos - i
				return i
			}
		}
		if limit == 0 {
			index.scanned += pos
			return -1
		}
		s.buildBrackets(kind)
	}
	if i, _ := slices.BinarySearch(index.at, int32(pos)); i > 0 && index.inside[i-1] >= 0 {
		return int(index.at[index.inside[i-1]])
	}
	return -1
}

func (s *Source) allowance(index *bracketIndex) int {
	if s.memory != nil {
		return max(0, 16<<10-index.scanned)
	}
	return max(0, 1024+len(s.Text)/32-index.scanned)
}

// spareBrackets holds the storage of released indexes.
var spareBrackets = sync.Pool{New: func() any { return new(bracketIndex) }}

// Release gives up the storage of a source that will not be used again.
func (s *Source) Release() {
	for kind := range s.brackets {
		if index := s.brackets[kind]; index.built && s.memory == nil {
			spareBrackets.Put(&bracketIndex{at: index.at, partner: index.partner, inside: index.inside})
		}
		s.brackets[kind] = bracketIndex{}
	}
}

func (s *Source) findBrackets(dst []int32, kind, from, to int) []int32 {
	opener, closer := openers[kind], closers[kind]
	pairs := cpu.Pairs{First: [2]byte{opener, closer}, Second: [2]byte{opener, closer}}
	return pairs.Find(dst, s.Bytes, s.Map, ops.Operator, from, to)
}

func (s *Source) buildBrackets(kind int) {
	var index *bracketIndex
	if s.memory != nil {
		index = &s.memory.brackets[kind]
		index.at = s.List(openers[kind:kind+1], func(dst []int32, from, to int) []int32 { return s.findBrackets(dst, kind, from, to) })
	} else {
		index = spareBrackets.Get().(*bracketIndex)
		index.at = s.findBrackets(index.at[:0], kind, 0, len(s.Text))
	}
	at := index.at
	partner, inside := slices.Grow(index.partner[:0], len(at))[:len(at)], slices.Grow(index.inside[:0], len(at))[:len(at)]
	open := int32(-1)
	for i, pos := range at {
		if s.Text[pos] == openers[kind] {
			partner[i], open = int32(len(s.Text)), int32(i)
		} else if open > 0 {
			partner[open], open = pos, inside[open-1]
		} else if open == 0 {
			partner[0], open = pos, -1
		}
		inside[i] = open
	}
	*index = bracketIndex{built: true, at: at, partner: partner, inside: inside}
	s.brackets[kind] = *index
}
