package lex

import (
	"slices"
	"strings"

	"vyred/ops"
)

const openers, closers = "([{", ")]}"

// bracketIndex answers questions about one kind of bracket. Each kind nests by itself, so a stray bracket
// upsets no other kind. Questions are answered by scanning until that has cost about as much as an index
// does, which keeps a few of them cheap and any number of them linear.
type bracketIndex struct {
	scanned int
	built   bool
	// at holds the offset of each bracket, partner the offset of the one that matches it, and inside the
	// offset of the innermost bracket that is open just after it.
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
	if i, _ := slices.BinarySearch(index.at, int32(pos)); i > 0 {
		return int(index.inside[i-1])
	}
	return -1
}

func (s *Source) allowance(index *bracketIndex) int {
	return max(0, 1024+len(s.Text)/32-index.scanned)
}

func (s *Source) buildBrackets(kind int) {
	opener, closer := openers[kind:kind+1], closers[kind]
	size := len(s.Text)/48 + 16
	store := make([]int32, 3*size)
	at, partner, inside := store[:0:size], store[size:size:2*size], store[2*size:2*size]
	find := func(c byte, from int) int {
		if i := strings.IndexByte(s.Text[from:], c); i >= 0 {
			return from + i
		}
		return len(s.Text)
	}
	var stack []int32
	for nextOpen, nextClose := find(opener[0], 0), find(closer, 0); nextOpen != nextClose; {
		pos, opens := min(nextOpen, nextClose), nextOpen < nextClose
		if opens {
			nextOpen = find(opener[0], pos+1)
		} else {
			nextClose = find(closer, pos+1)
		}
		if s.Map.At(pos) != ops.Operator {
			continue
		}
		if opens {
			stack = append(stack, int32(len(at)))
		} else if top := len(stack) - 1; top >= 0 {
			partner[stack[top]], stack = int32(pos), stack[:top]
		}
		at, partner, inside = append(at, int32(pos)), append(partner, int32(len(s.Text))), append(inside, -1)
		if len(stack) > 0 {
			inside[len(inside)-1] = at[stack[len(stack)-1]]
		}
	}
	s.brackets[kind] = bracketIndex{built: true, at: at, partner: partner, inside: inside}
}
