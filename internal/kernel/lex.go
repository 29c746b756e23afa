package kernel

import (
	"sync"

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

	// Block divides the start of a chunk. A last chunk is lexed to the end of its block, padding and all.
	Block = 32
	// MaxChunk keeps an invocation within ir.MaxIterations.
	MaxChunk = 2048

	// Warp is how many invocations most GPUs run in step.
	Warp     = 32
	lexGroup = 2 * Warp

	stackFrames = 2 * Window
	// A software device runs up to 16 invocations in step and counts their loops together.
	stepBudget = (ir.MaxIterations - MaxChunk) / 16
)

// deal returns the i'th invocation's item, and ends it if it has none. It takes count invocations, rounded up
// to whole warps, and gives each warp items that lie far apart: a warp of minified code alone would end
// long after the others.
func deal(k *ir.Builder, i, count ir.Value) ir.Value {
	warps := count.Add(Warp - 1).Div(Warp)
	item := i.Rem(Warp).Mul(warps).Add(i.Div(Warp))
	k.ReturnIf(i.Div(Warp).Ge(warps).Or(item.Ge(count)))
	return item
}

// LexGroups returns how many groups of Lex take so many tasks.
func LexGroups(count, stride int) int {
	warps := (count + Warp - 1) / Warp
	return (warps*Warp*stride + lexGroup - 1) / lexGroup
}

// LexProgram binds the text, the tables, the tasks, the summaries and the classes. It takes the
// number of tasks, and a stride: only every stride'th invocation gets one. Neighbours wait for each other's
// slow bytes, so a few tasks end much sooner if they are spread over the device.
func LexProgram() *ir.Program {
	return ir.NewProgram("lex", lexGroup, func(k *ir.Builder) {
		text, tables, tasks := k.Input("text"), k.Input("tables"), k.Input("tasks")
		summaries, classes := k.Output("summaries"), k.Output("classes")
		count, stride := k.Param("count"), k.Param("stride")
		k.ReturnIf(k.GlobalID().Rem(stride).Ne(0))
		id := deal(k, k.GlobalID().Div(stride), count)

		task := tasks.Load4(id.Mul(TaskWords / 4))
		m := newMachine(k, text, tables, task, task[3].Shr(16))
		for quad := range Window / 16 {
			for i, word := range tasks.Load4(id.Mul(TaskWords / 4).Add(1 + quad)) {
				m.stack.Store(4*quad+i, word)
			}
		}
		m.near.Set(m.stack.Load(Window/4 - 1))
		m.run(task[0], task[0].Add(task[3].And(0xFFFF)), func(at ir.Value, c []ir.Var) {
			classes.Store4(at.Div(Block), c[0], c[1], c[2], c[3])
		})
		m.summarize(summaries, id)
	})
}

// Lex returns the validated LexProgram.
var Lex = sync.OnceValue(func() *ir.Module { return ir.MustValidate(LexProgram()) })
