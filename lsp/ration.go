package lsp

import "bytes"

// Neovim turns each column that it is sent into bytes by walking the line from its start, and for a token walks all
// of the line too. A minified file costs it minutes that way. These amounts are in bytes walked, which take about a
// nanosecond each.
const (
	itemCost = 2500
	// plainRation is for the tokens that only give a colour, and markRation for hints and for tokens with a modifier.
	plainRation, markRation = 300e6, 100e6
	// longestColouredLine is in bytes. A longer line gets only marks.
	longestColouredLine = 1000
)

// ration bounds what one reply costs such a client. A nil ration allows everything.
type ration struct {
	text               []byte
	plain, marks       int
	lineStart, lineEnd int
}

func (s *session) rationFor(text []byte) *ration {
	if !s.client.walksLines {
		return nil
	}
	return &ration{text: text, plain: plainRation, marks: markRation}
}

// allows reports whether an item at an offset may be sent, and charges it if so. Offsets must not fall.
func (r *ration) allows(offset int, isMark bool) bool {
	if r == nil {
		return true
	}
	if offset >= r.lineEnd {
		r.lineStart, r.lineEnd = bytes.LastIndexByte(r.text[:offset], '\n')+1, len(r.text)+1
		if i := bytes.IndexByte(r.text[offset:], '\n'); i >= 0 {
			r.lineEnd = offset + i + 1
		}
	}
	length, left := r.lineEnd-r.lineStart, &r.marks
	if !isMark {
		if left = &r.plain; length > longestColouredLine {
			return false
		}
	}
	cost := itemCost + length + 2*(offset-r.lineStart)
	if cost > *left {
		return false
	}
	*left -= cost
	return true
}
