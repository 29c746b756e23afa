package cpu

import (
	"slices"

	"vyred/internal/transducer"
)

const (
	vectorWidth     = 32
	vectorLookahead = transducer.MaxLookahead / 2
)

// vectorRun is the argument of lexVector, which updates left, state and top.
type vectorRun struct {
	table         *vectorTable
	text, classes *byte
	stack         *transducer.Frame
	// left is how many bytes there are to lex. A skip may take it below zero, in a state that it does not change.
	left          int
	state         int
	top, topLimit int
}

// runVector is transducer.Table.Run, less the upkeep of Machine.Kept. There must be vectorWidth bytes of
// room after the classes.
func (l *Lexer) runVector(m *transducer.Machine, text []byte, from, to int, classes []byte) {
	at := from
	for end := min(to, len(text)-vectorWidth); at < end; {
		m.Stack = slices.Grow(m.Stack, end-at+2*vectorWidth)
		run := vectorRun{
			table: l.vector, text: &text[at], classes: &classes[at-from], stack: &m.Stack[0], left: end - at,
			state: 4 * int(m.State), top: len(m.Stack) - 1, topLimit: cap(m.Stack) - (end - at) - 2,
		}
		lexVector(&run)
		m.State, m.Stack = transducer.State(run.state/4), m.Stack[:run.top+1]
		if at = end - max(run.left, 0); at < end {
			l.Run(m, text, at, at+1, classes[at-from:])
			at++
		}
	}
	l.Run(m, text, at, to, classes[at-from:])
}
