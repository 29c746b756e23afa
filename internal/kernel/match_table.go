package kernel

import (
	"fmt"
	"slices"
)

// MatchReach is the length of the longest literal, and of the longest encoded run that can be asked for.
const MatchReach = 32

// maxEndings bounds the literals that end at one byte, which keeps an invocation within its loop budget.
const maxEndings = 200

// Literal is a text for the Match kernel to find. Its fields are those of ops.Pattern.
type Literal struct {
	Text       string
	Fold, Word bool
	Classes    uint16
}

// A match table starts with a word for each byte value: its column in the DFA, and these flags.
const (
	byteColumn  = 0x1ff
	byteEncoded = 1 << 29
	byteWord    = 1 << 30
	byteUpper   = 1 << 31
)

// Rows follow, one for each state, and a state is the offset of its row. The offset is odd if literals
// end there. Column 0 then holds the offset of their endings, and the other columns hold next states.
const rootState = 256

// The words of an ending. A list of them closes with a word of 0.
const (
	endingShape   = iota // length, endingIsWord, and the classes in the high half
	endingLiteral        // its index
	endingCased          // the letters whose case matters, the last byte in bit 0
	endingUpper          // which of those are capitals
	endingWords
	endingIsWord = 1 << 8
)

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isLetter(c byte) bool { return isUpper(c &^ 0x20) }

func lower(c byte) byte {
	if isUpper(c) {
		return c | 0x20
	}
	return c
}

// MatchTable compiles literals to the Aho-Corasick automaton that the Match kernel runs. The automaton
// ignores letter case, which keeps it small; each ending says where case matters.
func MatchTable(literals []Literal) ([]uint32, error) {
	var columns [256]int
	width := 2 // Column 1 is for the bytes that no literal holds.
	for _, l := range literals {
		if len(l.Text) < 1 || len(l.Text) > MatchReach {
			return nil, fmt.Errorf("the pattern %q is not 1 to %d bytes long", l.Text, MatchReach)
		}
		for _, c := range []byte(l.Text) {
			if columns[lower(c)] == 0 {
				columns[lower(c)] = width
				width++
			}
		}
	}
	states := automaton(literals, &columns, width)
	stride := (width + 2) &^ 1
	table := make([]uint32, rootState+len(states)*stride)
	for c := range 256 {
		table[c] = uint32(max(columns[lower(byte(c))], 1)) | byteFlags(byte(c))
	}
	for i, s := range states {
		s.row = rootState + i*stride + min(len(s.endings), 1)
	}
	for _, s := range states {
		for column, next := range s.next {
			table[s.row+column] = uint32(next.row)
		}
		if len(s.endings) > maxEndings {
			return nil, fmt.Errorf("more than %d patterns end with %q", maxEndings, literals[s.endings[0]].Text)
		}
		if len(s.endings) > 0 {
			table[s.row] = uint32(len(table))
			for _, i := range s.endings {
				table = appendEnding(table, i, literals[i])
			}
			table = append(table, 0)
		}
	}
	return table, nil
}

func byteFlags(c byte) uint32 {
	switch {
	case isUpper(c):
		return byteEncoded | byteWord | byteUpper
	case isLetter(c) || '0' <= c && c <= '9' || c == '_':
		return byteEncoded | byteWord
	case c == '+' || c == '/' || c == '-':
		return byteEncoded
	case c == '$':
		return byteWord
	}
	return 0
}

func appendEnding(table []uint32, index int, l Literal) []uint32 {
	ending := [endingWords]uint32{endingShape: uint32(len(l.Text)) | uint32(l.Classes)<<16, endingLiteral: uint32(index)}
	if l.Word {
		ending[endingShape] |= endingIsWord
	}
	for i, c := range []byte(l.Text) {
		if bit := uint32(1) << (len(l.Text) - 1 - i); isLetter(c) && !l.Fold {
			ending[endingCased] |= bit
			if isUpper(c) {
				ending[endingUpper] |= bit
			}
		}
	}
	return append(table, ending[:]...)
}

type matchState struct {
	next []*matchState
	// suffix is the state of the longest proper suffix that starts a literal.
	suffix  *matchState
	endings []int
	row     int
}

// automaton returns the states by depth, so the shallow ones, where a scan spends its time, lie together.
func automaton(literals []Literal, columns *[256]int, width int) []*matchState {
	root := &matchState{next: make([]*matchState, width)}
	for i, l := range literals {
		s := root
		for _, c := range []byte(l.Text) {
			next := &s.next[columns[lower(c)]]
			if *next == nil {
				*next = &matchState{next: make([]*matchState, width)}
			}
			s = *next
		}
		s.endings = append(s.endings, i)
	}
	states := []*matchState{root}
	for i := 0; i < len(states); i++ {
		s := states[i]
		for column, child := range s.next {
			fallback := root
			if s != root {
				fallback = s.suffix.next[column]
			}
			if child == nil {
				s.next[column] = fallback
				continue
			}
			child.suffix, child.endings = fallback, slices.Concat(child.endings, fallback.endings)
			states = append(states, child)
		}
	}
	return states
}
