package kernel

import (
	"vyred/internal/transducer"
	"vyred/ir"
)

// machine builds the code of transducer.Machine, with a stack of fixed size that starts half full.
type machine struct {
	k                         *ir.Builder
	text, tables, stack       ir.Array
	limit, table, entryState  ir.Value
	rowBase, rowLen, stateLen ir.Value
	state, sp, top, steps     ir.Var
	gaveUp                    ir.Var
	// The lowest frames that were changed and read.
	changed, read ir.Var
}

func newMachine(k *ir.Builder, text, tables ir.Array, chunk [4]ir.Value, state ir.Value) *machine {
	table := chunk[2]
	header := func(field int) ir.Value { return tables.Load(table.Add(field)) }
	return &machine{
		k: k, text: text, tables: tables, stack: k.Private("stack", stackFrames/4), limit: chunk[1], table: table, entryState: state,
		rowBase: table.Add(header(headerRowBase)), rowLen: header(headerRowLen), stateLen: header(headerStateLen),
		state: k.Var("state", state), sp: k.Var("sp", Window-1), top: k.Var("top", 0), steps: k.Var("steps", 0),
		gaveUp: k.Var("gave_up", false), changed: k.Var("changed", Window), read: k.Var("read", Window),
	}
}

// assumeUnseen fills the window with unseen brackets, each under an unseen note.
func (m *machine) assumeUnseen() {
	const pair = uint32(transducer.UnseenBracket) | uint32(transducer.UnseenNote)<<8
	for word := range Window / 4 {
		m.stack.Store(word, pair|pair<<16)
	}
	m.top.Set(uint32(transducer.UnseenNote))
}

// entry returns the entry of a state in a column.
func (m *machine) entry(column, state ir.Value) ir.Value {
	return m.tables.Load(state.Mul(m.stateLen).Add(column))
}

// column returns the offset of state 0's entry for a byte, or for transducer.EndOfText.
func (m *machine) column(b ir.Value) ir.Value { return m.table.Add(m.tables.Load(m.table.Add(b))) }

// run lexes from a multiple of 16 up to end. It gives emit, unless that is nil, the packed classes of
// each eight bytes.
func (m *machine) run(from, end ir.Value, emit func(at, eight ir.Value)) {
	k := m.k
	classes := k.Var("classes", 0)
	k.ForStep(from, end, 16, func(base ir.Value) {
		k.BreakIf(m.gaveUp)
		quad := m.text.Load4(base.Shr(4))
		k.For(0, 4, func(w ir.Value) {
			word := w.Lt(2).Select(w.Eq(0).Select(quad[0], quad[1]), w.Eq(2).Select(quad[2], quad[3]))
			at := base.Add(w.Shl(2))
			// The columns do not depend on the state, so their loads overlap.
			var columns [4]ir.Value
			for i := range columns {
				columns[i] = m.column(word.Bits(8*i, 8))
			}
			for i, column := range columns {
				e := k.Var("entry", 0)
				k.If(at.Add(i).Lt(end), func() {
					e.Set(m.entry(column, m.state.Get()))
					k.If(e.Ge(1<<transducer.ActionShift), func() { m.consume(e, at.Add(i), column) })
					m.state.Set(e.And(0xFFFF))
				})
				classes.Set(classes.Shr(4).Or(e.Shr(transducer.ClassShift).Shl(28)))
			}
			if emit != nil {
				k.If(w.Has(1), func() { emit(at, classes.Get()) })
			}
		})
	})
}

// consume is transducer.Table.Consume. It leaves labels to the host.
func (m *machine) consume(e ir.Var, at, column ir.Value) {
	k := m.k
	ahead, depth := k.Var("ahead", at), k.Var("depth", 0)
	giveUpIf := func(cond ir.Value) {
		k.If(cond, func() {
			m.gaveUp.Set(true)
			e.Set(0)
			k.Break()
		})
	}
	is := func(action ir.Value, a transducer.Action) ir.Value { return action.Eq(uint32(a)) }
	row := func(frame ir.Operand) ir.Value {
		return m.tables.Load(m.rowBase.Add(e.And(0xFFFF).Mul(m.rowLen)).Add(frame))
	}
	k.Loop(func() {
		m.steps.Set(m.steps.Add(1))
		giveUpIf(m.steps.Gt(stepBudget))
		// A peek and the action that it leads to share a round: nearly every bracket is just that.
		k.If(is(e.Bits(transducer.ActionShift, 4), transducer.Peek), func() {
			m.read.Set(m.read.Min(m.sp))
			e.Set(row(m.top))
		})
		action := e.Bits(transducer.ActionShift, 4)
		k.If(action.Ge(uint32(transducer.Remember)), func() {
			k.If(is(action, transducer.Probe), func() {
				ahead.Set(ahead.Add(1))
				b := k.Var("b", transducer.EndOfText)
				k.If(ahead.Lt(m.limit).And(ahead.Sub(at).Lt(transducer.MaxLookahead)), func() { b.Set(m.text.Byte(ahead)) })
				e.Set(m.entry(m.column(b.Get()), e.And(0xFFFF)))
			}).Else(func() {
				depth.Set(depth.Add(1))
				giveUpIf(is(action, transducer.Outward).Not().Or(depth.Gt(m.sp)))
				m.read.Set(m.read.Min(m.sp.Sub(depth)))
				e.Set(row(m.stack.Byte(m.sp.Sub(depth))))
			})
			k.Continue()
		})
		k.If(action.Ne(uint32(transducer.Step)), func() {
			push, pop := is(action, transducer.Push), is(action, transducer.Pop)
			m.changed.Set(m.changed.Min(m.sp.Add(push.U32())))
			sp := m.sp.Add(push.U32()).Sub(pop.U32())
			giveUpIf(sp.Ge(stackFrames)) // Below zero too, as it wraps.
			m.sp.Set(sp)
			word, shift := m.stack.Load(sp.Shr(2)), sp.Shl(3)
			m.top.Set(pop.Select(word.Shr(shift).And(0xFF), e.Bits(transducer.FrameShift, 6)))
			m.stack.Store(sp.Shr(2), word.And(k.Const(0xFF).Shl(shift).Not()).Or(m.top.Shl(shift)))
		})
		k.BreakIf(e.Has(uint32(transducer.Again)).Not())
		ahead.Set(at)
		depth.Set(0)
		e.Set(m.entry(column, e.And(0xFFFF)))
	})
}

// summarize writes what happened as the index'th summary.
func (m *machine) summarize(summaries ir.Array, index ir.Value) {
	height := m.k.Const(Window)
	pushed := m.sp.Add(1).Sub(m.changed)
	counts := height.Sub(m.changed).Or(pushed.Shl(8)).Or(height.Sub(m.read).Shl(16))
	words := [SummaryWords]ir.Value{
		m.state.Or(m.entryState.Shl(16)),
		m.gaveUp.Or(pushed.Gt(MaxPushed)).Select(GaveUp, counts),
	}
	first, shift := m.changed.Shr(2), m.changed.And(3).Shl(3)
	low := m.stack.LoadOr(first, 0)
	for i := range MaxPushed / 4 {
		high := m.stack.LoadOr(first.Add(i+1), 0)
		words[2+i] = low.Shr(shift).Or(high.Shl(1).Shl(shift.Xor(31)))
		low = high
	}
	for quad := range SummaryWords / 4 {
		w := words[4*quad:]
		summaries.Store4(index.Mul(SummaryWords/4).Add(quad), w[0], w[1], w[2], w[3])
	}
}
