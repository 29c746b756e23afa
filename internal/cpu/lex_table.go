package cpu

import (
	"bytes"
	"sync"
	"sync/atomic"

	"vyred/internal/transducer"
)

// symbolTable is a transducer table over symbols, laid out for stepVector. For most symbols a state's slot
// gives the next state. For the rest it gives a row, whose cell for the top frame says all that happens.
//
// Real code uses a small part of the table, so it is filled on demand, which also keeps that part together
// in the cache. What is written never changes, and a slot is written after all that it leads to.
type symbolTable struct {
	alphabet *alphabet
	// states has stateSlots for each state. A symbol's slot is 0 until it is known, and then holds the byte
	// offset of a state, or with cellFlagged that of a row. The first state is none: it marks the symbols
	// whose slots all hold rows, unflagged, as do the slots of a state that looks at the next symbol.
	states []atomic.Uint32
	// rows come in groups of eight, with a cache line for each frame and one for hiddenFrame.
	rows []symbolCell
	// offsets has the byte offset in states for each state of the byte table, or 0.
	offsets []atomic.Uint32
	// hiddenFrame stands for the frames that a run was not given. Its cells are all unknown.
	hiddenFrame transducer.Frame

	mutex      sync.Mutex
	explorer   *explorer
	stateCount int
	looks      map[origin]uint32
	rowOffsets map[symbolRow]uint32
	slowRow    uint32
}

type symbolCell struct {
	// next is the byte offset of a state, with flags, or 0 if the cell is not known.
	next uint32
	// top is the top frame afterwards, times frameStride, unless one is popped.
	top uint16
	// classes has the token's in its low half, and the blanks' in its high half.
	classes byte
	// depth is how far the top of symbolBlock.stack moves, in bytes.
	depth int8
}

type symbolRow [64]symbolCell

// Each flag comes with cellFlagged.
const (
	cellFlagged = -1 << 31
	cellAgain   = 1 << 0 // The symbol is left to the next state.
	cellLook    = 1 << 1 // The next state takes the next symbol, and has the cell for this one.
	cellSlow    = 1 << 2 // The byte table takes the symbol.
)

const (
	// After those of its symbols, a state has slots for their classes, a byte each, and a few more. The
	// padding spreads states over the cache.
	classSlots, originSlot, stopsSlot, skipSlot, stateSlots = 256, 320, 321, 322, 336
	// Past these counts, new kinds of step are left to the byte table. Real code needs a fifth of them.
	maxLooks, maxRows = 512, 2560
	rowsInGroup       = 8
	frameStride       = 8 * rowsInGroup
)

// stackBytes are the bytes that tend to read or change the stack in code.
const stackBytes = "()[]{},;:?"

// origin is a state of the byte table, and for a state that looks at the next symbol, the one at hand.
type origin struct {
	state  transducer.State
	symbol byte
}

func newSymbolTable(t *transducer.Table) *symbolTable {
	a := newAlphabet(t.Words)
	s := &symbolTable{
		alphabet: a, explorer: newExplorer(t, a), hiddenFrame: transducer.Frame(t.RowLen), stateCount: 1,
		states:  make([]atomic.Uint32, (1+countResting(t)+maxLooks)*stateSlots),
		rows:    make([]symbolCell, maxRows*(t.RowLen+1)),
		offsets: make([]atomic.Uint32, len(t.Family)),
		looks:   map[origin]uint32{}, rowOffsets: map[symbolRow]uint32{},
	}
	for _, b := range []byte(stackBytes) {
		if !t.At(t.Seeds[0], b).Plain() {
			s.states[b].Store(1)
			s.states[b|blanksFollow].Store(1)
		}
	}
	var unknown, slow symbolRow
	for f := range uint16(s.hiddenFrame) {
		unknown[f], slow[f] = symbolCell{top: f * frameStride}, symbolCell{next: flagged(0, cellSlow), top: f * frameStride}
	}
	s.addRow(&unknown)
	s.slowRow = s.addRow(&slow)
	return s
}

// countResting counts the states that a machine can be left in. The others only read lookahead.
func countResting(t *transducer.Table) int {
	resting := make([]uint8, len(t.Family))
	for _, e := range t.Entries {
		if e.Action() < transducer.Probe {
			resting[e.Next()] = 1
		}
	}
	resting[0] = 1
	for _, s := range t.Seeds {
		resting[s] = 1
	}
	return bytes.Count(resting, []byte{1})
}

func flagged(offset, flag uint32) uint32 { return offset | flag | -cellFlagged }

// offsetOf returns the offset of a state of the byte table.
func (s *symbolTable) offsetOf(state transducer.State) uint32 {
	if offset := s.offsets[state].Load(); offset != 0 {
		return offset
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.plainState(state)
}

func (s *symbolTable) originOf(offset uint32) origin {
	packed := s.states[offset/4+originSlot].Load()
	return origin{transducer.State(packed), byte(packed >> 16)}
}

// skipOf returns the four bytes or fewer on which a state does anything but stay, and the class of the others.
func (s *symbolTable) skipOf(offset uint32) (stops uint32, class byte, ok bool) {
	skip := s.states[offset/4+skipSlot].Load()
	return s.states[offset/4+stopsSlot].Load(), byte(skip - 1), skip != 0
}

// fill makes known the slot at a byte offset in states.
func (s *symbolTable) fill(slot uint32) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	symbol := slot / 4 % stateSlots
	at, next := s.originOf(slot-4*symbol), byte(symbol)
	if at.symbol == endSymbol {
		at.symbol, next = next, endSymbol
	} else if next == endSymbol {
		s.states[slot/4].Store(s.slowRow)
		return
	}
	outcomes := s.explorer.outcomes(at.state, at.symbol, next)
	hasRow, o := next != endSymbol || s.states[symbol].Load() != 0, outcomes[0]
	if !hasRow && o.verdict == consumed && o.action == transducer.Step && len(outcomes) == 1 {
		s.states[slot/4-symbol+classSlots+symbol/4].Or(uint32(o.classes[0]|o.classes[1]<<4) << (symbol % 4 * 8))
		s.states[slot/4].Store(s.plainState(o.state))
		return
	}
	var row symbolRow
	for f := range int(s.hiddenFrame) {
		row[f] = s.cell(at, outcomes[f%len(outcomes)], uint16(f)*frameStride)
	}
	if hasRow {
		s.states[slot/4].Store(s.addRow(&row))
	} else {
		s.states[slot/4].Store(flagged(s.addRow(&row), 0))
	}
}

func (s *symbolTable) cell(at origin, o outcome, top uint16) symbolCell {
	switch {
	case o.verdict == needsNext && (s.looks[at] != 0 || len(s.looks) < maxLooks):
		if s.looks[at] == 0 {
			s.looks[at] = s.addState(at)
		}
		return symbolCell{next: flagged(s.looks[at], cellLook), top: top}
	case o.verdict != consumed && o.verdict != again:
		return symbolCell{next: flagged(0, cellSlow), top: top}
	}
	cell := symbolCell{next: s.plainState(o.state), classes: byte(o.classes[0] | o.classes[1]<<4), top: top}
	if o.verdict == again {
		cell.next = flagged(cell.next, cellAgain)
	}
	switch o.action {
	case transducer.Push:
		cell.top, cell.depth = uint16(o.frame)*frameStride, 4
	case transducer.Swap:
		cell.top = uint16(o.frame) * frameStride
	case transducer.Pop:
		cell.depth = -4
	default:
	}
	return cell
}

func (s *symbolTable) addState(at origin) uint32 {
	first := s.stateCount * stateSlots
	s.states[first+originSlot].Store(uint32(at.state) | uint32(at.symbol)<<16)
	s.stateCount++
	return uint32(4 * first)
}

func (s *symbolTable) plainState(state transducer.State) uint32 {
	offset := s.offsets[state].Load()
	if offset != 0 {
		return offset
	}
	offset = s.addState(origin{state: state})
	if stops, class, ok := stopsOf(s.explorer.table, state); ok {
		s.states[offset/4+stopsSlot].Store(stops)
		s.states[offset/4+skipSlot].Store(1 + uint32(class))
	}
	s.offsets[state].Store(offset)
	return offset
}

func (s *symbolTable) addRow(row *symbolRow) uint32 {
	offset, ok := s.rowOffsets[*row]
	n := len(s.rowOffsets)
	if ok {
		return offset
	} else if n == maxRows {
		return s.slowRow
	}
	first := n/rowsInGroup*rowsInGroup*int(s.hiddenFrame+1) + n%rowsInGroup
	for f, cell := range row[:s.hiddenFrame] {
		s.rows[first+f*rowsInGroup] = cell
	}
	s.rows[first+int(s.hiddenFrame)*rowsInGroup].top = uint16(s.hiddenFrame) * frameStride
	s.rowOffsets[*row] = uint32(8 * first)
	return uint32(8 * first)
}

// stopsOf returns the bytes on which a state does anything but what it does on a space, if that is to
// stay, and if there are at most four.
func stopsOf(t *transducer.Table, s transducer.State) (stops uint32, class transducer.Class, ok bool) {
	stay := t.At(s, ' ')
	if !stay.Plain() || stay.Next() != s {
		return 0, 0, false
	}
	count := 0
	for c := range 256 {
		if t.At(s, byte(c)) == stay {
			continue
		}
		if count++; count > 4 {
			return 0, 0, false
		} else if count == 1 {
			stops = uint32(c) * 0x01010101
		}
		stops = stops<<8 | uint32(c)
	}
	return stops, stay.Class(), true
}
