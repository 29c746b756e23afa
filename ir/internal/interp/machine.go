package interp

import (
	"fmt"
	"slices"

	"vyred/ir/internal/tree"
)

// row is a register. Its size lets a lane index it with no bounds check.
type row [256]uint32

// lanes is a set of invocations, in rising order.
type lanes = []uint8

// machine is the state of one running group.
type machine struct {
	*Code
	regs       []row
	memory     []memory
	iterations row
	group      int
	// epoch changes at each barrier and with each group.
	epoch uint64
	all   lanes
	spare []lanes
}

// exits collects the lanes that jump out of a loop's body.
type exits struct{ broke, continued lanes }

// fault carries an error of the kernel's up to Run.
type fault struct{ error }

func (m *machine) fail(in *instr, lane uint8, format string, args ...any) {
	panic(fault{fmt.Errorf("%s: group %d, invocation %d: %s", in.node.Site, m.group, lane, fmt.Sprintf(format, args...))})
}

// Run runs a dispatch.
func (c *Code) Run(groups int, buffers [][]uint32, params []uint32) (err error) {
	m, ok := c.machines.Get().(*machine)
	if !ok {
		m = newMachine(c)
	}
	defer func() {
		for i := range buffers {
			m.memory[i].words = nil
		}
		c.machines.Put(m)
		if r := recover(); r != nil {
			f, ok := r.(fault)
			if !ok {
				panic(r)
			}
			err = f.error
		}
	}()
	for i, words := range buffers {
		m.memory[i].words = words
	}
	var groupID *row
	for _, f := range c.floating {
		switch r, n := &m.regs[f.row], f.node; n.Op {
		case tree.GroupID:
			groupID = r
		case tree.Groups:
			m.fill(r, uint32(groups))
		case tree.Param:
			m.fill(r, params[n.Imm])
		case tree.Len:
			m.fill(r, uint32(len(buffers[n.Args[0].Imm])))
		default:
		}
	}
	for m.group = 0; m.group < groups; m.group++ {
		if groupID != nil {
			m.fill(groupID, uint32(m.group))
		}
		m.startGroup()
		m.release(m.run(c.body, append(m.newSet(), m.all...), nil))
	}
	return nil
}

func newMachine(c *Code) *machine {
	m := &machine{Code: c, regs: make([]row, c.rows+1)} // Unused arguments name row 0.
	for lane := range c.fn.GroupSize {
		m.all = append(m.all, uint8(lane))
	}
	for _, n := range c.arrays {
		m.memory = append(m.memory, newMemory(n, len(m.all)))
	}
	for _, f := range c.floating {
		for _, lane := range m.all {
			m.regs[f.row][lane] = f.node.Imm
			if f.node.Op == tree.LocalID {
				m.regs[f.row][lane] = uint32(lane)
			}
		}
	}
	return m
}

func (m *machine) fill(r *row, x uint32) {
	for i := range m.all {
		r[uint8(i)] = x
	}
}

func (m *machine) startGroup() {
	m.epoch++
	clear(m.iterations[:len(m.all)])
	for i := range m.memory {
		if m.memory[i].Space == tree.Shared {
			clear(m.memory[i].words)
		}
	}
}

func (m *machine) newSet() lanes {
	if last := len(m.spare) - 1; last >= 0 {
		set := m.spare[last]
		m.spare = m.spare[:last]
		return set[:0]
	}
	return make(lanes, 0, len(m.all))
}

func (m *machine) release(set lanes) { m.spare = append(m.spare, set) }

// merge adds the lanes of b to a, in place. The sets are disjoint.
func merge(a, b lanes) lanes {
	i := len(a) - 1
	a = a[:len(a)+len(b)]
	for j := len(b) - 1; j >= 0; {
		if i >= 0 && a[i] > b[j] {
			a[i+j+1] = a[i]
			i--
		} else {
			a[i+j+1] = b[j]
			j--
		}
	}
	return a
}

// run runs a block, and returns the lanes that reach its end in the storage of active.
func (m *machine) run(block []instr, active lanes, loop *exits) lanes {
	for i := 0; i < len(block) && len(active) > 0; i++ {
		switch in := &block[i]; in.op {
		case tree.Var, tree.Get, tree.Convert:
			m.move(in.dst, in.args[0], active)
		case tree.Extract:
			m.move(in.dst, in.args[0]+int(in.node.Imm), active)
		case tree.Set:
			dst, src := &m.regs[in.args[0]], &m.regs[in.args[1]]
			for _, lane := range active {
				dst[lane] = src[lane]
			}
		case tree.Private, tree.Load, tree.Load4, tree.Store, tree.Store4, tree.Atomic:
			m.access(in, active)
		case tree.Barrier:
			if len(active) != len(m.all) {
				m.fail(in, active[0], "only %d of %d invocations reach the barrier", len(active), len(m.all))
			}
			m.epoch++
		case tree.If:
			active = m.branch(in, active, loop)
		case tree.Loop:
			active = m.loop(in, active)
		case tree.Break:
			loop.broke = merge(loop.broke, active)
			return active[:0]
		case tree.Continue:
			loop.continued = merge(loop.continued, active)
			return active[:0]
		case tree.Return:
			return active[:0]
		default:
			m.compute(in, active)
		}
	}
	return active
}

// move also writes the idle lanes between active ones, which is harmless in a new value's register.
func (m *machine) move(dst, src int, active lanes) {
	low, high := int(active[0]), int(active[len(active)-1])+1
	copy(m.regs[dst][low:high], m.regs[src][low:high])
}

func (m *machine) branch(in *instr, active lanes, loop *exits) lanes {
	cond, taken, n, kept := &m.regs[in.args[0]], m.newSet()[:len(active)], 0, 0
	for _, lane := range active {
		taken[n], active[kept] = lane, lane
		n += int(cond[lane])
		kept += int(cond[lane] ^ 1)
	}
	taken = m.run(in.body, taken[:n], loop)
	active = merge(m.run(in.alt, active[:kept], loop), taken)
	m.release(taken)
	return active
}

func (m *machine) loop(in *instr, active lanes) lanes {
	jumped := exits{m.newSet(), m.newSet()}
	for len(active) > 0 {
		var most uint32
		for _, lane := range active {
			m.iterations[lane]++
			most = max(most, m.iterations[lane])
		}
		if most > m.maxIterations {
			m.fail(in, uint8(slices.Index(m.iterations[:], most)), "more than %d loop iterations", m.maxIterations)
		}
		active = merge(m.run(in.body, active, &jumped), jumped.continued)
		jumped.continued = jumped.continued[:0]
	}
	active = append(active, jumped.broke...)
	m.release(jumped.broke)
	m.release(jumped.continued)
	return active
}
