package kernel

import (
	"vyred/internal/transducer"
	"vyred/ir"
)

// machine builds the code of transducer.Machine, with a stack of fixed size that starts half full.
//
// Invocations run in step, and at nearly every byte one of them is at a bracket. So a peek and a move of
// the stack take no loop, and a stack that overflows only wraps around until the summary gives up.
type machine struct {
	k                        *ir.Builder
	text, tables, stack      ir.Array
	limit, lines, entryState ir.Value
	// entry is the last one read. Between two bytes, its low half is the state.
	entry, sp, steps ir.Var
	// near is the word of the stack that holds the top frame.
	near ir.Var
	// The lowest frames that were changed and read, and the highest that was written.
	changed, read, highest ir.Var
}

func newMachine(k *ir.Builder, text, tables ir.Array, chunk [4]ir.Value, state ir.Value) *machine {
	return &machine{
		k: k, text: text, tables: tables, stack: k.Private("stack", stackFrames/4),
		limit: chunk[1], lines: chunk[2].Add(headerWords), entryState: state,
		entry: k.Var("entry", state), sp: k.Var("sp", Window-1), near: k.Var("near", 0), steps: k.Var("steps", 0),
		changed: k.Var("changed", Window), read: k.Var("read", Window), highest: k.Var("highest", 0),
	}
}

// assumeUnseen fills the window with unseen brackets, each under an unseen note.
func (m *machine) assumeUnseen() {
	const pair = uint32(transducer.UnseenBracket) | uint32(transducer.UnseenNote)<<8
	for word := range Window / 4 {
		m.stack.Store(word, pair|pair<<16)
	}
	m.near.Set(pair | pair<<16)
}

// word returns the index in the stack of the word that holds the top frame.
func (m *machine) word() ir.Value { return m.sp.And(stackFrames - 1).Shr(2) }

func (m *machine) state() ir.Value { return m.entry.And(0xFFFF) }

// follow reads the line that the entry names, at a byte or a frame.
func (m *machine) follow(symbol ir.Operand) {
	m.entry.Set(m.tables.Load(m.state().Mul(lineWords).Add(m.lines.Add(symbol))))
}

// run lexes whole blocks until it is past end. It gives emit, unless that is nil, the packed
// classes of each.
func (m *machine) run(from, end ir.Value, emit func(at ir.Value, classes []ir.Var)) {
	k := m.k
	k.ForStep(from, end, Block, func(base ir.Value) {
		k.BreakIf(m.steps.Gt(stepBudget))
		// Both lists move down as they are used, since an array with a variable index would not stay in registers.
		var words, classes []ir.Var
		for quad := range 2 {
			for _, word := range m.text.Load4(base.Shr(4).Add(quad)) {
				words = append(words, k.Var("word", word))
			}
			classes = append(classes, k.Var("classes", 0), k.Var("classes", 0))
		}
		k.ForStep(base, base.Add(Block), 4, func(at ir.Value) {
			for i := range 3 {
				classes[i].SetIf(at.Has(4).Not(), classes[i+1])
			}
			for i := range 4 {
				m.step(at.Add(i), words[0].Bits(8*i, 8))
				if emit != nil {
					classes[3].Set(classes[3].Shr(4).Or(m.entry.And(uint32(15 << classShift))))
				}
			}
			for i := range 7 {
				words[i].Set(words[i+1])
			}
		})
		if emit != nil {
			emit(base, classes)
		}
	})
}

// step consumes the byte b.
func (m *machine) step(at, b ir.Value) {
	m.follow(b)
	m.k.If(m.entry.Has(notPlain), func() {
		m.peek()
		m.k.If(m.entry.Has(isRare), func() { m.resolve(at, b) })
		m.move()
	})
}

func (m *machine) peek() {
	m.k.If(m.entry.Has(isPeek), func() {
		m.read.Set(m.read.Min(m.sp))
		m.follow(m.near.Bits(m.sp.Shl(3), 8))
	})
}

// move changes the stack as the entry says.
func (m *machine) move() {
	m.k.If(m.entry.Has(pops), func() {
		m.changed.Set(m.changed.Min(m.sp))
		m.sp.Set(m.sp.Sub(1))
		m.near.Set(m.stack.Load(m.word()))
	})
	m.k.If(m.entry.Has(writes), func() {
		m.sp.Inc(m.entry.Has(grows).U32())
		m.changed.Set(m.changed.Min(m.sp))
		m.highest.Set(m.highest.Max(m.sp))
		shift := m.sp.Shl(3)
		m.near.Set(m.near.And(m.k.Const(0xFF).Shl(shift).Not()).Or(m.entry.Bits(frameShift, 6).Shl(shift)))
		m.stack.Store(m.word(), m.near)
	})
}

// resolve is transducer.Table.Consume up to the entry that consumes the byte. It leaves labels to the host.
func (m *machine) resolve(at, b ir.Value) {
	k := m.k
	ahead, depth := k.Var("ahead", at), k.Var("depth", 0)
	k.Loop(func() {
		m.steps.Inc(1)
		symbol, action := k.Var("symbol", b), m.entry.Bits(frameShift, 6)
		k.If(m.entry.Has(isAgain), func() {
			m.move()
			ahead.Set(at)
			depth.Set(0)
		}).ElseIf(action.Eq(uint32(transducer.Probe)), func() {
			ahead.Inc(1)
			symbol.Set(transducer.EndOfText)
			k.If(ahead.Lt(m.limit).And(ahead.Sub(at).Lt(transducer.MaxLookahead)), func() { symbol.Set(m.text.Byte(ahead)) })
		}).Else(func() {
			depth.Inc(1)
			m.steps.SetIf(action.Ne(uint32(transducer.Outward)).Or(depth.Gt(m.sp)), stepBudget+1)
			m.read.Set(m.read.Min(m.sp.Sub(depth)))
			symbol.Set(m.stack.Byte(m.sp.Sub(depth).And(stackFrames - 1)))
		})
		k.If(m.steps.Gt(stepBudget), func() {
			m.entry.Set(0)
			k.Break()
		})
		m.follow(symbol)
		m.peek()
		k.BreakIf(m.entry.Has(isRare).Not())
	})
}

// summarize writes what happened as the index'th summary.
func (m *machine) summarize(summaries ir.Array, index ir.Value) {
	height := m.k.Const(Window)
	pushed := m.sp.Add(1).Sub(m.changed)
	counts := height.Sub(m.changed).Or(pushed.Shl(8)).Or(height.Sub(m.read).Shl(16))
	// Popping the window's last frame leaves the top unknown.
	gaveUp := m.steps.Gt(stepBudget).Or(m.highest.Ge(stackFrames)).Or(m.changed.Eq(0)).Or(pushed.Gt(MaxPushed))
	words := [SummaryWords]ir.Value{m.state().Or(m.entryState.Shl(16)), gaveUp.Select(GaveUp, counts)}
	first, shift := m.changed.Shr(2), m.changed.Shl(3)
	low := m.stack.Load(first)
	for i := range MaxPushed / 4 {
		high := m.stack.Load(first.Add(i + 1))
		words[2+i] = low.Shr(shift).Or(high.Shl(1).Shl(shift.Xor(31)))
		low = high
	}
	for quad := range SummaryWords / 4 {
		w := words[4*quad:]
		summaries.Store4(index.Mul(SummaryWords/4).Add(quad), w[0], w[1], w[2], w[3])
	}
}
