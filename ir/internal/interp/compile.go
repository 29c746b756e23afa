// Package interp runs validated kernels on the CPU.
//
// A group runs in lockstep, as on a GPU: each instruction is applied to all of the group's active
// invocations, called lanes, before the next. That spreads the cost of decoding an instruction over the
// lanes, and makes a barrier a mere check. A register is a row with one word for each lane.
package interp

import (
	"sync"

	"vyred/ir/internal/tree"
)

// Code is a kernel with its values assigned to registers.
type Code struct {
	fn            *tree.Func
	body          []instr
	rows          int
	floating      []floating
	arrays        []*tree.Node
	maxIterations uint32
	machines      sync.Pool
}

type instr struct {
	op tree.Op
	// t is the type of the first argument.
	t          tree.Type
	dst, array int
	// args leaves out an array argument.
	args      [5]int
	body, alt []instr
	node      *tree.Node
}

// floating is a register that no instruction writes.
type floating struct {
	row  int
	node *tree.Node
}

type floatingKey struct {
	op  tree.Op
	imm uint32
}

type compiler struct {
	*Code
	row    map[*tree.Node]int
	array  map[*tree.Node]int
	shared map[floatingKey]int
	// dying lists, for a node, the values of its own block that are last used in or under it.
	dying map[*tree.Node][]*tree.Node
	free  []int
}

// Compile prepares a validated kernel.
func Compile(fn *tree.Func, maxIterations uint32) *Code {
	c := compiler{
		Code: &Code{fn: fn, maxIterations: maxIterations},
		row:  map[*tree.Node]int{}, array: map[*tree.Node]int{}, shared: map[floatingKey]int{},
		dying: map[*tree.Node][]*tree.Node{},
	}
	for _, n := range fn.Buffers {
		c.arrayIndex(n)
	}
	c.body = c.block(fn.Body)
	return c.Code
}

func (c *compiler) arrayIndex(n *tree.Node) int {
	if _, ok := c.array[n]; !ok {
		c.array[n] = len(c.arrays)
		c.arrays = append(c.arrays, n)
	}
	return c.array[n]
}

func (c *compiler) block(block []*tree.Node) []instr {
	c.findLastUses(block)
	code := make([]instr, len(block))
	for i, n := range block {
		in := instr{op: n.Op, node: n}
		args := n.Args
		if n.Op == tree.Private {
			in.array = c.arrayIndex(n)
		} else if len(args) > 0 && args[0].Array != nil {
			in.array, args = c.arrayIndex(args[0]), args[1:]
		}
		for j, arg := range args {
			in.args[j] = c.rowOf(arg)
		}
		if len(args) > 0 {
			in.t = args[0].Type
		}
		if n.Type != tree.Void {
			in.dst = c.allocate(n)
		}
		in.body, in.alt = c.block(n.Body), c.block(n.Else)
		for _, dead := range c.dying[n] {
			for j := range width(dead) {
				c.free = append(c.free, c.row[dead]+j)
			}
		}
		code[i] = in
	}
	return code
}

// findLastUses keeps a value until the end of the last statement of its own block that uses it, so it
// outlives any loop that reads it. Reusing registers keeps a large kernel's rows in the cache.
func (c *compiler) findLastUses(block []*tree.Node) {
	last := map[*tree.Node]*tree.Node{}
	for i, statement := range block {
		tree.Walk(block[i:i+1], func(n *tree.Node) {
			for _, arg := range n.Args {
				if last[arg] != nil {
					last[arg] = statement
				}
			}
		})
		last[statement] = statement
	}
	for _, n := range block {
		c.dying[last[n]] = append(c.dying[last[n]], n)
	}
}

func width(n *tree.Node) int {
	switch n.Type {
	case tree.Void:
		return 0
	case tree.Quad:
		return 4
	default:
		return 1
	}
}

func (c *compiler) allocate(n *tree.Node) int {
	if last := len(c.free) - 1; last >= 0 && width(n) == 1 {
		c.row[n], c.free = c.free[last], c.free[:last]
	} else {
		c.row[n] = c.rows
		c.rows += width(n)
	}
	return c.row[n]
}

func (c *compiler) rowOf(n *tree.Node) int {
	if !n.Op.Floats() {
		return c.row[n]
	}
	key := floatingKey{n.Op, n.Imm}
	if n.Op == tree.Len {
		key.imm = n.Args[0].Imm
	}
	if _, ok := c.shared[key]; !ok {
		c.shared[key] = c.rows
		c.floating = append(c.floating, floating{c.rows, n})
		c.rows++
	}
	return c.shared[key]
}
