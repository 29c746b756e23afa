package lex

import "vyred/ops"

const openers, closers = "([{", ")]}"

// kinds has the place of each bracket among the openers or the closers.
var kinds = [256]uint8{'[': 1, ']': 1, '{': 2, '}': 2}

// Bracket returns the kind of a bracket, below 3, and whether it opens.
func Bracket(c byte) (kind uint8, opens, ok bool) {
	kind = kinds[c]
	return kind, c == openers[kind], c == openers[kind] || c == closers[kind]
}

// brackets answers questions about one kind of bracket. Each kind nests by itself, so a stray bracket
// upsets no other kind. Questions are answered by scanning until that has cost about as much as an index
// does, which keeps a few of them cheap and any number of them linear.
type brackets struct {
	scanned int
	index   *bracketIndex
}

// Close returns the offset of the bracket that closes the one at open, or the length of the text.
func (s *Source) Close(open int) int { return s.paired(open, s.closer(open)) }

// paired notes the offset of a question and that of its answer, which it returns.
func (s *Source) paired(asked, found int) int {
	if s.Trail != nil {
		if s.Note(asked, asked); found >= 0 {
			s.Note(found, found)
		}
	}
	return found
}

func (s *Source) closer(open int) int {
	kind := kinds[s.Text[open]]
	known, opener, closer := &s.brackets[kind], openers[kind], closers[kind]
	s.Work++
	if known.index == nil {
		limit := min(len(s.Text), open+s.allowance(known))
		for i, depth := open, 0; i < limit; i++ {
			if c := s.Text[i]; c != opener && c != closer || s.Map.At(i) != ops.Operator {
				continue
			} else if c == opener {
				depth++
			} else if depth--; depth == 0 {
				known.scanned += i - open
				return i
			}
		}
		s.buildBrackets(kind)
	}
	if at := known.index.closer(open); at >= 0 {
		return at
	}
	return len(s.Text)
}

// Open returns the offset of the bracket that the one at close closes, or -1.
func (s *Source) Open(close int) int {
	return s.Enclosing(openers[kinds[s.Text[close]]], close)
}

// Enclosing returns the offset of the innermost opener of a kind that is still open just before pos, or -1.
func (s *Source) Enclosing(opener byte, pos int) int { return s.paired(pos, s.enclosing(opener, pos)) }

func (s *Source) enclosing(opener byte, pos int) int {
	kind := kinds[opener]
	known, closer := &s.brackets[kind], closers[kind]
	s.Work++
	if known.index == nil {
		limit := max(0, pos-s.allowance(known))
		for i, depth := pos-1, 0; i >= limit; i-- {
			if c := s.Text[i]; c != opener && c != closer || s.Map.At(i) != ops.Operator {
				continue
			} else if c == closer {
				depth++
			} else if depth--; depth < 0 {
				known.scanned += pos - i
				return i
			}
		}
		if limit == 0 {
			known.scanned += pos
			return -1
		}
		s.buildBrackets(kind)
	}
	return known.index.enclosing(min(pos, len(s.Text)))
}

// allowance returns how many more bytes may be scanned before an index costs less.
func (s *Source) allowance(known *brackets) int {
	const base, bytesPerScanned = 256, 32
	return max(0, base+len(s.Text)/bytesPerScanned-known.scanned)
}

func (s *Source) buildBrackets(kind uint8) {
	index := &s.indexes().brackets[kind]
	index.build(s.Bytes, s.Map, [2]byte{openers[kind], closers[kind]})
	s.brackets[kind].index = index
}
