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
	// UnknownState is the entry state of a chunk that Survey must try every seed on.
	UnknownState = 0xFFFF
	// Window is how many frames of the entry stack an invocation sees, the top one last.
	Window = 32

	// A summary is the exit state and entry state in one word; then a byte each for the frames popped,
	// pushed and read, and for GaveUp; then the frames pushed.
	SummaryWords = 8
	MaxPushed    = 4 * (SummaryWords - 2)
	// GaveUp says that the chunk needs more stack or more steps than an invocation has.
	GaveUp = 1 << 24

	// WarmUp is how far before its chunk a survey starts, so that a wrong guess can wear off.
	WarmUp = 64
	// MaxChunk keeps an invocation within ir.MaxIterations. Chunks start at multiples of 32 bytes.
	MaxChunk = 8192

	// LexGroup and SurveyGroup are how many chunks a group takes.
	LexGroup    = 64
	SurveyGroup = ir.MaxGroupSize / Seeds
	// Seeds is how many summaries Survey writes for a chunk. A grammar's further seeds go untried.
	Seeds = 8

	stackFrames = 2 * Window
	stepBudget  = 4 * MaxChunk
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

// LexProgram binds the text, the tables, the tasks, the summaries and the classes, and takes the number of tasks.
func LexProgram() *ir.Program {
	return ir.NewProgram("lex", LexGroup, func(k *ir.Builder) {
		text, tables, tasks := k.Input("text"), k.Input("tables"), k.Input("tasks")
		summaries, classes := k.Output("summaries"), k.Output("classes")
		id := k.GlobalID()
		k.ReturnIf(id.Ge(k.Param("count")))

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

// SurveyProgram binds the text, the tables, the chunks and the summaries, and takes the number of chunks.
// Most seeds have come to the same state by the end of the warm-up. The group hands the rest to its first
// invocations, so that whole warps have nothing more to do.
func SurveyProgram() *ir.Program {
	return ir.NewProgram("survey", SurveyGroup*Seeds, func(k *ir.Builder) {
		text, tables, chunks := k.Input("text"), k.Input("tables"), k.Input("chunks")
		summaries := k.Output("summaries")
		count := k.Param("count")
		// A trial is seed*SurveyGroup+chunk, so that neighbours are in the same kind of token.
		states, queue := k.Shared("states", SurveyGroup*Seeds), k.Shared("queue", SurveyGroup*Seeds)
		queued := k.AtomicShared("queued", 1)
		chunkOf := func(trial ir.Value) ir.Value { return k.GroupID().Mul(SurveyGroup).Add(trial.Rem(SurveyGroup)) }
		summaryOf := func(trial ir.Value) ir.Value { return chunkOf(trial).Mul(Seeds).Add(trial.Div(SurveyGroup)) }

		trial := k.LocalID()
		seed, state := trial.Div(SurveyGroup), k.Var("entry", UnknownState)
		k.If(chunkOf(trial).Lt(count), func() {
			chunk := chunks.Load4(chunkOf(trial))
			state.Set(chunk[3].Shr(16))
			k.If(state.Eq(UnknownState).And(seed.Lt(tables.Load(chunk[2].Add(headerSeedCount)))), func() {
				m := newMachine(k, text, tables, chunk, tables.Load(chunk[2].Add(headerSeeds).Add(seed)))
				m.assumeUnseen()
				m.run(chunk[0].Sub(WarmUp), chunk[0], nil)
				state.Set(m.state)
			})
		})
		states.Store(trial, state)
		k.If(trial.Eq(0), func() { queued.Store(0, 0) })
		k.Barrier()
		fresh := k.Var("fresh", state.Ne(UnknownState))
		k.ForStep(trial.Rem(SurveyGroup), trial, SurveyGroup, func(earlier ir.Value) {
			fresh.Set(fresh.And(states.Load(earlier).Ne(state)))
		})
		k.If(fresh, func() {
			queue.Store(queued.AtomicAdd(0, 1), trial)
		}).ElseIf(chunkOf(trial).Lt(count), func() {
			summaries.Store4(summaryOf(trial).Mul(SummaryWords/4), 0, GaveUp, 0, 0)
		})
		k.Barrier()
		k.ReturnIf(trial.Ge(queued.Load(0)))

		// The frames of the warm-up are dropped: those of a wrong guess would outlast its state.
		trial = queue.Load(trial)
		chunk := chunks.Load4(chunkOf(trial))
		m := newMachine(k, text, tables, chunk, states.Load(trial))
		m.assumeUnseen()
		m.run(chunk[0], chunk[0].Add(chunk[3].And(0xFFFF)), nil)
		m.summarize(summaries, summaryOf(trial))
	})
}

// Lex and Survey return the validated programs.
var (
	Lex    = sync.OnceValue(func() *ir.Module { return ir.MustValidate(LexProgram()) })
	Survey = sync.OnceValue(func() *ir.Module { return ir.MustValidate(SurveyProgram()) })
)
