package cpu

import (
	"strings"

	"vyred/internal/transducer"
)

// vectorTable is a transducer table laid out for lexVector.
//
// That loop is bound by one dependent load a byte, and its other cost is mispredicted branches. So it
// branches on the byte, which is known long before the state, and handles brackets and separators with
// no branch at all: in their columns every cell names a row, and the cell of that row for the top frame
// says how the stack moves. In a string or comment it skips 32 bytes at a time, and after a line break
// it skips the indentation.
type vectorTable struct {
	// columns holds the byte offset in cells of each byte's column, with bit 63 set for a column of rows.
	columns [transducer.EndOfText + 1]uint64
	// frames holds the byte offset in cells of each frame's column, which is indexed by row.
	frames [64]uint64
	// cells starts with a column that holds, for a state that can skip, the bytes that end the skip.
	cells []uint32
}

// A cell has the next state or row, times four, in its low half, and then the class.
const (
	cellSkip  = 1 << 20 // The next state loops on all bytes but its stops.
	cellAgain = 1 << 21
	cellProbe = 1 << 22
	cellRow   = 1 << 23
	cellLeave = cellProbe | cellRow // Go takes over for this byte.

	// A row's cell has the frame to write, or 0, in bits 24 to 29, and the change of depth, signed, above.
	cellDepthShift = 30
	rowColumn      = 1 << 63
)

// stackBytes are the bytes that tend to read or change the stack in code.
const stackBytes = "()[]{},;:?"

type tableBuilder struct {
	*transducer.Table
	skips     []bool
	rows      map[transducer.Entry]uint32
	rowOrigin []transducer.Entry
}

func newVectorTable(t *transducer.Table) *vectorTable {
	states := len(t.Family)
	b := tableBuilder{Table: t, skips: make([]bool, states), rows: map[transducer.Entry]uint32{}}
	v := &vectorTable{cells: make([]uint32, states, len(t.Entries)+len(t.Entries)/4)}
	for s := range states {
		v.cells[s], b.skips[s] = b.stopsOf(transducer.State(s))
	}
	built := map[uint64]uint64{}
	for c, column := range t.Column {
		key := uint64(column)
		if c < transducer.EndOfText && strings.IndexByte(stackBytes, byte(c)) >= 0 && !t.At(t.Seeds[0], byte(c)).Plain() {
			key |= rowColumn
		}
		if _, ok := built[key]; !ok {
			built[key] = key&rowColumn | uint64(4*len(v.cells))
			v.cells = b.appendColumn(v.cells, t.Entries[column:][:states], key&rowColumn != 0)
		}
		v.columns[c] = built[key]
	}
	for f := range transducer.Frame(t.RowLen) {
		v.frames[f] = uint64(4 * len(v.cells))
		for _, e := range b.rowOrigin {
			if e.Action() == transducer.Peek {
				e = t.Row(e.Next(), f)
			}
			v.cells = append(v.cells, b.cell(e))
		}
	}
	return v
}

func (b *tableBuilder) appendColumn(cells []uint32, entries []transducer.Entry, allRows bool) []uint32 {
	var last transducer.Entry
	var cell uint32
	for i, e := range entries {
		if i == 0 || e != last {
			last, cell = e, b.cell(e)
			if action := e.Action(); allRows || action != transducer.Step && action != transducer.Probe {
				cell = b.row(e)
			}
		}
		cells = append(cells, cell)
	}
	return cells
}

func (b *tableBuilder) row(e transducer.Entry) uint32 {
	cell, ok := b.rows[e]
	if !ok {
		if len(b.rowOrigin) == 1<<14 {
			panic("cpu: the grammar has too many rows")
		}
		cell = cellRow | uint32(4*len(b.rowOrigin))
		b.rows[e], b.rowOrigin = cell, append(b.rowOrigin, e)
	}
	return cell
}

func (b *tableBuilder) cell(e transducer.Entry) uint32 {
	cell := 4*uint32(e.Next()) | uint32(e.Class())<<transducer.ClassShift | uint32(e.Frame())<<transducer.FrameShift
	switch e.Action() {
	case transducer.Step, transducer.Swap:
	case transducer.Push:
		cell |= 1 << cellDepthShift
	case transducer.Pop:
		cell |= 3 << cellDepthShift
	case transducer.Probe:
		return cell | cellProbe
	default:
		return cellLeave
	}
	if e&transducer.Again != 0 {
		return cell | cellAgain
	}
	if b.skips[e.Next()] {
		cell |= cellSkip
	}
	return cell
}

// stopsOf returns the bytes on which a state does anything but what it does on a space, if that is to
// stay, and if there are at most four.
func (b *tableBuilder) stopsOf(s transducer.State) (stops uint32, ok bool) {
	stay := b.At(s, ' ')
	if !stay.Plain() || stay.Next() != s {
		return 0, false
	}
	count := 0
	for c := range 256 {
		if b.At(s, byte(c)) == stay {
			continue
		}
		if count++; count > 4 {
			return 0, false
		} else if count == 1 {
			stops = uint32(c) * 0x01010101
		}
		stops = stops<<8 | uint32(c)
	}
	return stops, true
}
