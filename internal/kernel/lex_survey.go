package kernel

import (
	"sync"

	"vyred/ir"
)

// A survey takes two kernels. WarmUp runs each seed over the bytes before a chunk, by the end of which most
// have come to the same state, and queues those that differ. Survey runs these over the chunk. Each seed
// has a queue of its own, so that neighbouring invocations are in the same kind of token.

const (
	// WarmUpBytes is how far before its chunk a seed starts.
	WarmUpBytes = 64
	// Seeds is how many summaries a chunk has. A grammar's further seeds go untried.
	Seeds = 8
	// WarmUpGroup is how many chunks a group of WarmUp takes.
	WarmUpGroup = ir.MaxGroupSize / Seeds
)

// QueueWords returns the size of the queues for so many chunks. An item is a chunk's index and a state.
func QueueWords(chunks int) int { return 2 * Seeds * chunks }

// WarmUp binds the text, the tables, the chunks, the summaries, the queues and their zeroed lengths, and
// takes the number of chunks. The summary of a seed that it does not queue says GaveUp.
var WarmUp = sync.OnceValue(func() *ir.Module {
	return ir.MustValidate(ir.NewProgram("warm_up", WarmUpGroup*Seeds, func(k *ir.Builder) {
		text, tables, chunks := k.Input("text"), k.Input("tables"), k.Input("chunks")
		summaries, queues, lengths := k.Output("summaries"), k.Output("queues"), k.AtomicOutput("lengths")
		count := k.Param("count")
		states := k.Shared("states", WarmUpGroup*Seeds)

		seed, first := k.LocalID().Div(WarmUpGroup), k.LocalID().Rem(WarmUpGroup)
		index := k.GroupID().Mul(WarmUpGroup).Add(first)
		state := k.Var("entry", UnknownState)
		k.If(index.Lt(count), func() {
			chunk := chunks.Load4(index)
			state.Set(chunk[3].Shr(16))
			k.If(state.Eq(UnknownState).And(seed.Lt(tables.Load(chunk[2]))), func() {
				// Only the state is kept: the frames of a wrong guess would outlast it.
				m := newMachine(k, text, tables, chunk, tables.Load(chunk[2].Add(1).Add(seed)))
				m.assumeUnseen()
				m.run(chunk[0].Sub(WarmUpBytes), chunk[0], nil)
				state.Set(m.state())
			})
		})
		states.Store(k.LocalID(), state)
		k.Barrier()
		k.ReturnIf(index.Ge(count))

		fresh := k.Var("fresh", state.Ne(UnknownState))
		k.ForStep(first, k.LocalID(), WarmUpGroup, func(earlier ir.Value) {
			fresh.Set(fresh.And(states.Load(earlier).Ne(state)))
		})
		k.If(fresh, func() {
			item := seed.Mul(count).Add(lengths.AtomicAdd(seed, 1)).Shl(1)
			queues.Store(item, index)
			queues.Store(item.Add(1), state)
		}).Else(func() {
			summaries.Store4(index.Mul(Seeds).Add(seed).Mul(SummaryWords/4), 0, GaveUp, 0, 0)
		})
	}))
})

// SurveyGroups returns how many groups of Survey take so many chunks.
func SurveyGroups(chunks int) int { return Seeds * LexGroups(chunks, 1) }

// Survey binds and takes what WarmUp does.
var Survey = sync.OnceValue(func() *ir.Module {
	return ir.MustValidate(ir.NewProgram("survey", lexGroup, func(k *ir.Builder) {
		text, tables, chunks := k.Input("text"), k.Input("tables"), k.Input("chunks")
		summaries, queues, lengths := k.Output("summaries"), k.Input("queues"), k.Input("lengths")
		count := k.Param("count")
		perSeed := k.Groups().Div(Seeds).Mul(lexGroup)
		seed := k.GlobalID().Div(perSeed)
		item := seed.Mul(count).Add(deal(k, k.GlobalID().Rem(perSeed), lengths.Load(seed))).Shl(1)

		index := queues.Load(item)
		chunk := chunks.Load4(index)
		m := newMachine(k, text, tables, chunk, queues.Load(item.Add(1)))
		m.assumeUnseen()
		m.run(chunk[0], chunk[0].Add(chunk[3].And(0xFFFF)), nil)
		m.summarize(summaries, index.Mul(Seeds).Add(seed))
	}))
})
