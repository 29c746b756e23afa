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
	// and its length. A task for Lex has the entry state in the upper half of that word, then the window.
	ChunkWords = 4
	TaskWords  = ChunkWords + Window/4
	// Window is how many frames of the entry stack an invocation sees, the top one last.
	Window = 32

	// A summary is the exit state and entry state in one word; then a byte each for the frames popped,
	// pushed and read, and for GaveUp; then the top four entry frames; then the frames pushed.
	SummaryWords = 8
	MaxPushed    = 4 * (SummaryWords - 3)
	// GaveUp says that the chunk needs more stack or more steps than an invocation has.
	GaveUp = 1 << 24

	// WarmUp is how far before its chunk a survey starts, so that a wrong guess can wear off.
	WarmUp = 64
	// MaxChunk keeps an invocation within ir.MaxIterations. Chunks start at multiples of 32 bytes.
	MaxChunk = 8192

	// LexGroup is the number of invocations in a group.
	LexGroup = 64

	stackFrames = 2 * Window
	stepBudget  = 4 * MaxChunk
)

// The header that PackTable puts before a table's entries.
const (
	headerRowBase = transducer.EndOfText + 1 + iota
	headerRowLen
	headerSeedCount
	headerSeeds
)

// PackTable returns a table as the kernels read it. Its offsets count from its own first word.
func PackTable(t *transducer.Table) []uint32 {
	header := uint32(headerSeeds + len(t.Seeds))
	words := make([]uint32, 0, int(header)+len(t.Entries))
	for _, column := range t.Column {
		words = append(words, header+column)
	}
	words = append(words, header+t.RowBase, t.RowLen, uint32(len(t.Seeds)))
	for _, seed := range t.Seeds {
		words = append(words, uint32(seed))
	}
	for _, e := range t.Entries {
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
		m.mark()
		m.run(task[0], task[0].Add(task[3].And(0xFFFF)), func(at, eight ir.Value) { classes.Store(at.Shr(3), eight) })
		m.summarize(summaries, id)
	})
}

// SurveyProgram binds the text, the tables, the chunks and the summaries, and takes the number of chunks.
// Invocation seed*count+chunk tries that seed, so that neighbours stay in the same kind of token.
func SurveyProgram() *ir.Program {
	return ir.NewProgram("survey", LexGroup, func(k *ir.Builder) {
		text, tables, chunks := k.Input("text"), k.Input("tables"), k.Input("chunks")
		summaries := k.Output("summaries")
		count, seeds := k.Param("count"), k.Param("seeds")
		seed, index := k.GlobalID().Div(count), k.GlobalID().Rem(count)
		chunk := chunks.Load4(index)
		k.ReturnIf(seed.Ge(tables.Load(chunk[2].Add(headerSeedCount))))

		m := newMachine(k, text, tables, chunk, tables.Load(chunk[2].Add(headerSeeds).Add(seed)))
		const pair = uint32(transducer.UnseenBracket) | uint32(transducer.UnseenNote)<<8
		for word := range Window / 4 {
			m.stack.Store(word, pair|pair<<16)
		}
		m.top.Set(uint32(transducer.UnseenNote))
		k.For(0, 2, func(pass ir.Value) {
			warm := pass.Eq(0)
			m.mark()
			m.run(warm.Select(chunk[0].Sub(WarmUp), chunk[0]), warm.Select(chunk[0], chunk[0].Add(chunk[3])), nil)
		})
		m.summarize(summaries, index.Mul(seeds).Add(seed))
	})
}

// Lex and Survey return the validated programs.
var (
	Lex    = sync.OnceValue(func() *ir.Module { return ir.MustValidate(LexProgram()) })
	Survey = sync.OnceValue(func() *ir.Module { return ir.MustValidate(SurveyProgram()) })
)
