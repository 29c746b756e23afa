package kernel

import "vyred/internal/transducer"

// A packed table starts with the number of seeds and the seeds. A line of entries follows for each state
// and then for each row, indexed by byte or by frame, so that every step is the same single load.
const (
	// lineWords has room for transducer.EndOfText, and keeps the small letters within one cache line.
	lineWords   = 288
	headerWords = 32
)

// The layout of a packed entry. Its low 16 bits are the next line.
const (
	frameShift = 16
	classShift = 28

	// isPeek reads the next line at the top frame.
	isPeek = 1 << 22
	// isRare needs more than a peek and one move of the stack. Without isAgain, the place of its frame
	// holds the transducer.Action.
	isRare  = 1 << 23
	isAgain = 1 << 24
	// A swap only writes, and a push also grows.
	pops, writes, grows = 1 << 25, 1 << 26, 1 << 27

	notPlain = isPeek | isRare | pops | writes
)

// PackTable returns a table as the kernels read it.
func PackTable(t *transducer.Table) []uint32 {
	states, rows := len(t.Family), (len(t.Entries)-int(t.RowBase))/int(t.RowLen)
	words := make([]uint32, headerWords+(states+rows)*lineWords)
	words[0] = uint32(min(len(t.Seeds), Seeds))
	for i, seed := range t.Seeds[:words[0]] {
		words[1+i] = uint32(seed)
	}
	line := func(n int) []uint32 { return words[headerWords+n*lineWords:] }

	const moveBits = transducer.Again - 1<<transducer.ActionShift
	probing := make([]bool, states)
	for _, e := range t.Entries {
		if e.Action() == transducer.Probe {
			probing[e.Next()] = true
		}
	}
	for state := range states {
		for b, column := range t.Column {
			e := t.Entries[int(column)+state]
			if e&transducer.Again != 0 && e.Action() < transducer.Remember && !probing[state] {
				// The byte is known here, so a plain entry for it can share this one.
				if then := t.Entries[column+uint32(e.Next())]; then.Plain() {
					e = e&moveBits | then
				}
			}
			line(state)[b] = packEntry(e, states)
		}
	}
	for row := range rows {
		for frame := range t.RowLen {
			line(states + row)[frame] = packEntry(t.Row(transducer.State(row), transducer.Frame(frame)), states)
		}
	}
	return words
}

func packEntry(e transducer.Entry, firstRow int) uint32 {
	next, action := uint32(e.Next()), e.Action()
	switch action {
	case transducer.Peek:
		return isPeek | (next + uint32(firstRow))
	case transducer.Outward:
		return isRare | uint32(action)<<frameShift | (next + uint32(firstRow))
	case transducer.Probe, transducer.Remember, transducer.Recall:
		return isRare | uint32(action)<<frameShift | next
	default:
		moves := [...]uint32{transducer.Push: writes | grows, transducer.Pop: pops, transducer.Swap: writes}
		packed := uint32(e.Class())<<classShift | moves[action] | uint32(e.Frame())<<frameShift | next
		if e&transducer.Again != 0 {
			packed |= isRare | isAgain
		}
		return packed
	}
}
