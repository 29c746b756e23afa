package interp

import "vyred/ir/internal/tree"

// memory is an array of a running group.
type memory struct {
	*tree.Array
	name string
	// words holds a private array once for each lane, stride words apart.
	words  []uint32
	stride int
	// Lockstep would hide a missing barrier, so shared words remember who used them since the last one.
	history []history
}

// history holds stamps, each an epoch above a lane.
type history struct{ write, read uint64 }

const (
	laneBits  = 9
	manyLanes = 256
)

func newMemory(n *tree.Node, groupSize int) memory {
	mem := memory{Array: n.Array, name: n.Name, words: n.Array.Data}
	switch mem.Space {
	case tree.Local:
		mem.words, mem.stride = make([]uint32, mem.Len*groupSize), mem.Len
	case tree.Shared:
		mem.words = make([]uint32, mem.Len)
		if !mem.Atomic {
			mem.history = make([]history, mem.Len)
		}
	default:
	}
	return mem
}

func (m *machine) access(in *instr, active lanes) {
	mem := &m.memory[in.array]
	words, stride := mem.words, mem.stride
	if in.op == tree.Private {
		for _, l := range active {
			clear(words[int(l)*stride:][:stride])
		}
		return
	}
	dst, index, x := &m.regs[in.dst], &m.regs[in.args[0]], &m.regs[in.args[1]]
	m.checkRange(in, mem, active)
	if mem.history != nil {
		m.checkRaces(in, mem, active)
	}
	switch in.op {
	case tree.Load:
		for _, l := range active {
			dst[l] = words[int(l)*stride+int(index[l])]
		}
	case tree.Store:
		for _, l := range active {
			words[int(l)*stride+int(index[l])] = x[l]
		}
	case tree.Atomic:
		for _, l := range active {
			word := &words[index[l]]
			dst[l], *word = *word, x[l]
			if in.node.Combine != tree.Set {
				*word = tree.Eval(in.node.Combine, tree.U32, dst[l], x[l], 0)
			}
		}
	default:
		for j := range 4 {
			for _, l := range active {
				if word := &words[int(index[l])*4+j]; in.op == tree.Load4 {
					m.regs[in.dst+j][l] = *word
				} else {
					*word = m.regs[in.args[1+j]][l]
				}
			}
		}
	}
}

func (m *machine) checkRange(in *instr, mem *memory, active lanes) {
	index, limit, unit := &m.regs[in.args[0]], uint32(mem.Len), "words"
	if limit == 0 {
		limit = uint32(len(mem.words))
	}
	if in.op == tree.Load4 || in.op == tree.Store4 {
		limit, unit = limit/4, "quads"
	}
	for _, l := range active {
		if index[l] >= limit {
			m.fail(in, l, "index %d is outside %s, which has %d %s", index[l], mem.name, limit, unit)
		}
	}
}

func (m *machine) checkRaces(in *instr, mem *memory, active lanes) {
	index, now := &m.regs[in.args[0]], m.epoch<<laneBits
	for _, l := range active {
		h, me := &mem.history[index[l]], now|uint64(l)
		othersRead := h.read >= now && h.read != me
		if h.write >= now && h.write != me || in.op == tree.Store && othersRead {
			m.fail(in, l, "race on word %d of %s: another invocation used it since the last Barrier", index[l], mem.name)
		}
		switch {
		case in.op == tree.Store:
			h.write = me
		case othersRead:
			h.read = now | manyLanes
		default:
			h.read = me
		}
	}
}
