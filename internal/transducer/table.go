package transducer

// Limits on how far a rule can see. They keep lexing linear, and bound what an edit can affect.
const (
	MaxLookahead = 1024
	MaxOutward   = 256
)

// State is a mode, or a place inside one of its rules.
type State uint16

// Action is what an Entry does.
type Action uint8

// Actions below Probe end the choice of a rule; the others look further and lead to another entry.
const (
	Step Action = iota
	Push
	Pop
	Swap
	Remember
	// Probe reads the next byte of lookahead in state Next.
	Probe
	// Peek reads row Next at the top frame.
	Peek
	// Outward reads row Next at the frame below the one last read.
	Outward
	// Recall reads row Next at 1 if the label here is the remembered one, and otherwise at 0.
	Recall
)

// Entry is one cell of a table.
type Entry uint32

// The layout of an Entry. Its low 16 bits are the next state or row.
const (
	ClassShift  = 16
	ActionShift = 20
	FrameShift  = 24
	// Again marks an entry that leaves its byte to the next state.
	Again Entry = 1 << 31
)

// Next returns the state to go to, or the row to read.
func (e Entry) Next() State { return State(e) }

// Class returns the class of the consumed byte.
func (e Entry) Class() Class { return Class(e >> ClassShift & 15) }

// Action returns what the entry does.
func (e Entry) Action() Action { return Action(e >> ActionShift & 15) }

// Frame returns the frame that Push or Swap writes.
func (e Entry) Frame() Frame { return Frame(e >> FrameShift & (maxFrames - 1)) }

// Plain reports whether the entry only consumes a byte and changes state.
func (e Entry) Plain() bool { return e>>ActionShift == 0 }

func entry(action Action, next int) Entry { return Entry(action)<<ActionShift | Entry(next) }

// EndOfText is the index in Table.Column for a probe that runs out of text or of lookahead.
const EndOfText = 256

// CodeFamily is the family of the states that are in no literal.
const CodeFamily = 0

// Table is a compiled grammar. A text starts in state 0 with Bottom on the stack.
type Table struct {
	// Entries holds a column of states for each set of bytes that no rule tells apart, then the rows.
	// The entry for a byte is at Column[byte]+state, and for a frame at RowBase+row*RowLen+frame.
	Entries []Entry
	Column  [EndOfText + 1]uint32
	RowBase uint32
	RowLen  uint32

	// Seeds are the states to try for a chunk whose entry state is not known.
	Seeds []State
	// Family groups the states that are in the same kind of token. Its length is the number of states.
	Family []uint16
	// Words is what Grammar.Words was given, sorted.
	Words []string

	frames      []frameInfo
	label       byteSet
	firstNibble Frame
}

// IsNote reports whether f was declared by Grammar.Note.
func (t *Table) IsNote(f Frame) bool { return t.frames[f].Note }

// IsHole reports whether f was declared by Grammar.Hole.
func (t *Table) IsHole(f Frame) bool { return t.frames[f].Reenters }

// IsLabel reports whether b can be part of a remembered label.
func (t *Table) IsLabel(b byte) bool { return t.label.has(int(b)) }

// At returns the entry for a byte in a state.
func (t *Table) At(s State, b byte) Entry { return t.Entries[t.Column[b]+uint32(s)] }

// Row returns the entry for a frame in a row.
func (t *Table) Row(row State, f Frame) Entry {
	return t.Entries[t.RowBase+uint32(row)*t.RowLen+uint32(f)]
}
