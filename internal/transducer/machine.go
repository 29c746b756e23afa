package transducer

// Machine is all that lexing carries from one byte to the next.
type Machine struct {
	State State
	// Stack has Bottom at index 0.
	Stack []Frame
	// Kept is lowered to the number of frames that were neither popped nor swapped.
	Kept int
	// Probed is raised to each offset that is looked ahead at.
	Probed int
}

// Reset puts the machine at the start of a text, keeping its storage.
func (m *Machine) Reset() {
	*m = Machine{Stack: append(m.Stack[:0], Bottom), Kept: 1}
}

// Run lexes text[from:to], looking ahead into the rest, and writes one class per byte from classes[0].
func (t *Table) Run(m *Machine, text []byte, from, to int, classes []byte) {
	state := m.State
	for i, b := range text[from:to] {
		e := t.At(state, b)
		if !e.Plain() {
			e = t.Consume(m, e, text, from+i)
		}
		state = e.Next()
		classes[i] = byte(e.Class())
	}
	m.State = state
}

// Consume follows e, the first entry for text[at], to the entry that consumes that byte, and returns it.
// It updates the machine's stack and leaves its state to the caller.
func (t *Table) Consume(m *Machine, e Entry, text []byte, at int) Entry {
	ahead, depth := at, 0
	for {
		top := len(m.Stack) - 1
		switch e.Action() {
		case Probe:
			ahead++
			m.Probed = max(m.Probed, ahead)
			b := EndOfText
			if ahead < len(text) && ahead-at < MaxLookahead {
				b = int(text[ahead])
			}
			e = t.Entries[t.Column[b]+uint32(e.Next())]
			continue
		case Peek:
			e = t.Row(e.Next(), m.Stack[top])
			continue
		case Outward:
			frame := Bottom
			if depth++; depth < MaxOutward {
				frame = m.Stack[top-depth]
			}
			e = t.Row(e.Next(), frame)
			continue
		case Recall:
			e = t.Row(e.Next(), t.recall(m.Stack, text[at:]))
			continue
		case Push:
			m.Stack = append(m.Stack, e.Frame())
		case Pop:
			m.Stack, m.Kept = m.Stack[:top], min(m.Kept, top)
		case Swap:
			m.Stack[top], m.Kept = e.Frame(), min(m.Kept, top)
		case Remember:
			m.Stack = t.remember(m.Stack, text[at:])
		case Step:
		}
		if e&Again == 0 {
			return e
		}
		e, ahead, depth = t.At(e.Next(), text[at]), at, 0
	}
}

// remember pushes a label backwards, a frame to each half byte, so that recall reads it from the top
// and spends no more time than the text it compares. A zero byte marks the label's end.
func (t *Table) remember(stack []Frame, text []byte) []Frame {
	n := 0
	for n < len(text) && t.IsLabel(text[n]) {
		n++
	}
	stack = append(stack, t.firstNibble, t.firstNibble)
	for i := n - 1; i >= 0; i-- {
		stack = append(stack, t.firstNibble+Frame(text[i]&15), t.firstNibble+Frame(text[i]>>4))
	}
	return stack
}

func (t *Table) recall(stack []Frame, text []byte) Frame {
	for i, top := 0, len(stack)-1; top > 0; i, top = i+1, top-2 {
		var b byte
		if i < len(text) && t.IsLabel(text[i]) {
			b = text[i]
		}
		if stack[top] != t.firstNibble+Frame(b>>4) || stack[top-1] != t.firstNibble+Frame(b&15) {
			break
		}
		if b == 0 {
			return 1
		}
	}
	return 0
}
