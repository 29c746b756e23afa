package kernel

import (
	"sync"

	"vyred/internal/transducer"
	"vyred/ir"
)

// The tokenizer kernels run any language's transducer table, one chunk to an invocation. Lex starts from
// a given state and the top of a given stack. Survey starts from a guess, to learn enough about a chunk
// for the host to propose the entries of those after it. Both report how they left the machine.

// Sizes in words of what the kernels read and write for each chunk, and the limits that follow from them.
const (
	// A chunk is its offset in the text, the end of the text that it may look at, its table's offset,
	// and its length with the entry state in the upper half. A task for Lex goes on with the window.
	ChunkWords = 4
	TaskWords  = ChunkWords + Window/4
	// UnknownState is the entry state of a chunk that WarmUp must try every seed on.
	UnknownState = 0xFFFF
	// Window is how many frames of the entry stack an invocation sees, the top one last.
	Window = 32

	// A summary is the exit state and entry state in one word; then a byte each for the frames popped,
	// pushed and read, and for GaveUp; then the frames pushed.
	SummaryWords = 8
	MaxPushed    = 4 * (SummaryWords - 2)
	// GaveUp says that the chunk needs more stack or more steps than an invocation has.
	GaveUp = 1 << 24

	// MaxChunk keeps an invocation within ir.MaxIterations. Chunks start at multiples of 32 bytes.
	MaxChunk = 2048

	// LexGroup is the number of invocations in a group of Lex or Survey.
	LexGroup = 64

	stackFrames = 2 * Window
	// A software device runs up to 16 invocations in step and counts their loops together.
	stepBudget = (ir.MaxIterations - MaxChunk) / 16
)

// The header that PackTable puts before a table's entries.
const (
	headerRowBase = transducer.EndOfText + 1 + iota
	headerRowLen
	headerStateLen
	headerSeedCount
	headerSeeds
)

// PackTable returns a table as the kernels read it. Its offsets count from its own first word. The
// entries of one state lie together, since neighbouring invocations share states more than bytes.
func PackTable(t *transducer.Table) []uint32 {
	states, header := uint32(len(t.Family)), uint32(headerSeeds+len(t.Seeds))
	columns := t.RowBase / states
	words := make([]uint32, 0, int(header)+len(t.Entries))
	for _, column := range t.Column {
		words = append(words, header+column/states)
	}
	words = append(words, header+t.RowBase, t.RowLen, columns, uint32(len(t.Seeds)))
	for _, seed := range t.Seeds {
		words = append(words, uint32(seed))
	}
	for state := range states {
		for column := range columns {
			words = append(words, uint32(t.Entries[column*states+state]))
		}
	}
	for _, e := range t.Entries[t.RowBase:] {
		words = append(words, uint32(e))
	}
	return words
}

// LexProgram binds the text, the tables, the tasks, the summaries and the classes. It takes the
// number of tasks, and a stride: only every stride'th invocation gets one. Neighbours wait for each other's
// slow bytes, so a few tasks end much sooner if they are spread over the device.
func LexProgram() *ir.Program {
	return ir.NewProgram("lex", LexGroup, func(k *ir.Builder) {
		text, tables, tasks := k.Input("text"), k.Input("tables"), k.Input("tasks")
		summaries, classes := k.Output("summaries"), k.Output("classes")
		count, stride := k.Param("count"), k.Param("stride")
		id := k.GlobalID().Div(stride)
		k.ReturnIf(id.Ge(count).Or(k.GlobalID().Rem(stride).Ne(0)))

		task := tasks.Load4(id.Mul(TaskWords / 4))
		m := newMachine(k, text, tables, task, task[3].Shr(16))
		for quad := range Window / 16 {
			for i, word := range tasks.Load4(id.Mul(TaskWords / 4).Add(1 + quad)) {
				m.stack.Store(4*quad+i, word)
			}
		}
		m.top.Set(m.stack.Byte(m.sp))
		m.run(task[0], task[0].Add(task[3].And(0xFFFF)), func(at, eight ir.Value) { classes.Store(at.Shr(3), eight) })
		m.summarize(summaries, id)
	})
}

// Lex returns the validated LexProgram.
var Lex = sync.OnceValue(func() *ir.Module { return ir.MustValidate(LexProgram()) })
