package cpu

import (
	"math/bits"
	"sync/atomic"

	"vyred/internal/transducer"
)

// A block is lexed in three passes: splitVector cuts it into symbols, stepVector runs these through the
// symbolTable, and spreadVector gives their classes to the bytes. Only the second waits on the state.

const (
	vectorWidth = 32
	// A run starts with no more than stackWindow frames, and stops before it could overrun its stack.
	stackWindow, stackLimit = 32, 256
	// A skip that is shorter does not repay another block.
	longSkip = 2 * vectorWidth
	// Once more than one byte in slowShare has left the vector code, the byte table is faster for the rest.
	slowShare = 16
)

// symbolBlock is what the passes hand on. The padding is there for them to read and write.
//
//nolint:unused // Some fields are the assembly's alone.
type symbolBlock struct {
	_    [vectorWidth]byte
	text [blockSize + 96]byte
	// For each byte, codes has the symbol that it would start, ends a top bit unless it is in a word, and
	// starts a mark if it does start a symbol.
	codes, ends [blockSize + 96]byte
	starts      [blockSize / 64]uint64
	// fourth is the part of alphabet.filter that finds no register.
	fourth [vectorWidth]byte
	// suspects lists the words that may be keywords.
	suspects [blockSize/2 + 16]uint16
	// For each symbol.
	symbols, classes [blockSize + 64]byte
	// stack has frames times frameStride. Narrower ones would stall: a load waits for any store to its four bytes.
	stack [stackLimit + blockSize + 32]uint32
	// slow has the classes of the bytes in slowSpans, which the byte table took.
	slow      [blockSize]byte
	slowSpans [][2]int
}

// gatherShuffles lists, for eight marks, which are set. The last is padding.
//
//nolint:unused // The assembly reads it.
var gatherShuffles = func() (shuffles [257][8]byte) {
	for marks := range 256 {
		for n, rest := 0, uint(marks); rest != 0; n, rest = n+1, rest&(rest-1) {
			shuffles[marks][n] = byte(bits.TrailingZeros(rest))
		}
	}
	return shuffles
}()

// symbolRun is the argument of stepVector.
type symbolRun struct {
	block  *symbolBlock
	states *atomic.Uint32
	rows   *symbolCell
	// at is a symbol's index, and top a frame's.
	at, top int
	state   uint32
	// slot and flags tell what stopped the run.
	slot, flags uint32
	// hidden is how many of the machine's frames the block's stack lacks.
	hidden int
}

// load gives the run a machine's state and top frames. Under these lie hiddenFrame, and padding.
func (r *symbolRun) load(table *symbolTable, m *transducer.Machine) {
	r.hidden = max(len(m.Stack)-stackWindow, 0)
	r.state, r.top = table.offsetOf(m.State), 1
	r.block.stack[1] = uint32(table.hiddenFrame) * frameStride
	for _, f := range m.Stack[r.hidden:] {
		r.top++
		r.block.stack[r.top] = uint32(f) * frameStride
	}
}

func (r *symbolRun) store(table *symbolTable, m *transducer.Machine) {
	m.State, m.Stack = table.originOf(r.state).state, m.Stack[:r.hidden]
	for _, f := range r.block.stack[2 : r.top+1] {
		m.Stack = append(m.Stack, transducer.Frame(f/frameStride))
	}
}

// runVector is transducer.Table.Run on some of text[from:to], which is a block at most, and returns on how
// much. It does not keep up Machine.Kept. There must be vectorWidth bytes of room after the classes.
func (l *Lexer) runVector(m *transducer.Machine, text []byte, from, to int, classes []byte, block *symbolBlock) int {
	if stops, class, ok := l.vector.skipOf(l.vector.offsetOf(m.State)); ok {
		if n := skipVector(&classes[0], text[from:to], stops, class); n >= longSkip {
			return n
		}
	}
	// The rest of a word would be a symbol in a state that sees no other.
	n := 0
	for from > 0 && runOf[text[from-1]] == wordRun && from+n < to && runOf[text[from+n]] == wordRun {
		n++
	}
	for from+n < to && runOf[text[from+n]] == blankRun {
		n++
	}
	if n == 0 && to-from > vectorWidth {
		if n = l.runSymbols(m, text, from, to, classes, block); n > 0 {
			return n
		}
	}
	if n == 0 {
		n = to - from
	}
	l.Run(m, text, from, from+n, classes)
	return n
}

// runSymbols lexes text[from:to], which starts with no blank, and returns how much of it. It may leave the
// last symbol, which may be cut short.
func (l *Lexer) runSymbols(m *transducer.Machine, text []byte, from, to int, classes []byte, block *symbolBlock) int {
	const blanks = "                                                                "
	size := copy(block.text[:], text[from:to])
	copy(block.text[size:], blanks)
	last := splitVector(block, size, l.vector.alphabet) - 1
	block.symbols[last], block.slowSpans = endSymbol, block.slowSpans[:0]

	run := symbolRun{block: block, states: &l.vector.states[0], rows: &l.vector.rows[0]}
	run.load(l.vector, m)
	offsets := symbolOffsets{starts: &block.starts}
	for stepVector(&run); run.at < last && len(block.slowSpans) <= size/slowShare; stepVector(&run) {
		if run.flags == 0 && run.top > 1 {
			l.vector.fill(run.slot)
			continue
		}
		run.store(l.vector, m)
		start, end := offsets.of(run.at), offsets.of(run.at+1)
		l.Run(m, text, from+start, from+end, block.slow[start:])
		block.slowSpans = append(block.slowSpans, [2]int{start, end})
		run.at++
		run.load(l.vector, m)
	}
	run.store(l.vector, m)
	done := lastStart(&block.starts, size)
	if run.at < last {
		done = offsets.of(run.at)
	}
	spreadVector(&classes[0], block, done, &text[min(to, len(text)-1)])
	for _, span := range block.slowSpans {
		copy(classes[span[0]:], block.slow[span[0]:span[1]])
	}
	if run.at == last {
		return done
	}
	l.Run(m, text, from+done, to, classes[done:])
	return size
}

func lastStart(starts *[blockSize / 64]uint64, size int) int {
	group := (size - 1) / 64
	for starts[group] == 0 {
		group--
	}
	return 64*group + bits.Len64(starts[group]) - 1
}

// symbolOffsets finds where symbols start, for indexes that never go down.
type symbolOffsets struct {
	starts        *[blockSize / 64]uint64
	group, before int
}

func (o *symbolOffsets) of(symbol int) int {
	for {
		marks := o.starts[o.group]
		if count := bits.OnesCount64(marks); o.before+count <= symbol {
			o.group, o.before = o.group+1, o.before+count
			continue
		}
		for range symbol - o.before {
			marks &= marks - 1
		}
		return 64*o.group + bits.TrailingZeros64(marks)
	}
}
