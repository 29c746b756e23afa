package ir

import (
	"math"

	"vyred/ir/internal/tree"
)

// fold replaces what is known before the kernel runs: arithmetic on constants, identities, variables
// that are never assigned, constant indexes into tables, branches on constants, and code after a jump.
func fold(fn *tree.Func) {
	f := folder{same: map[*tree.Node]*tree.Node{}, assigned: map[*tree.Node]bool{}}
	tree.Walk(fn.Body, func(n *tree.Node) {
		if n.Op == tree.Set {
			f.assigned[n.Args[0]] = true
		}
	})
	fn.Body = f.block(nil, fn.Body)
}

type folder struct {
	same     map[*tree.Node]*tree.Node
	assigned map[*tree.Node]bool
}

func (f folder) block(out, block []*tree.Node) []*tree.Node {
	for _, n := range block {
		if len(out) > 0 && out[len(out)-1].Op.Jumps() {
			break
		}
		for i, arg := range n.Args {
			if same := f.same[arg]; same != nil {
				n.Args[i] = same
			} else if arg.Op == tree.Len && arg.Args[0].Array.Len > 0 {
				n.Args[i] = constant(U32, uint32(arg.Args[0].Array.Len))
			}
		}
		switch same := f.simplify(n); {
		case same != nil:
			f.same[n] = same
		case n.Op == tree.If && is(n.Args[0], 1):
			out = f.block(out, n.Body)
		case n.Op == tree.If && is(n.Args[0], 0):
			out = f.block(out, n.Else)
		default:
			n.Body, n.Else = f.block(nil, n.Body), f.block(nil, n.Else)
			out = append(out, n)
		}
	}
	return out
}

func is(n *tree.Node, imm uint32) bool { return n.Op == tree.Const && n.Imm == imm }

// simplify returns a node that always has the value of n, or nil.
func (f folder) simplify(n *tree.Node) *tree.Node {
	switch {
	case n.Op == tree.Get && !f.assigned[n.Args[0]]:
		return n.Args[0].Args[0]
	case n.Op == tree.Load && n.Args[1].Op == tree.Const && int64(n.Args[1].Imm) < int64(len(n.Args[0].Array.Data)):
		return constant(U32, n.Args[0].Array.Data[n.Args[1].Imm])
	case !n.Op.Arithmetic():
		return nil
	}
	var imm [3]uint32
	for i, arg := range n.Args {
		if arg.Op != tree.Const {
			return identity(n)
		}
		imm[i] = arg.Imm
	}
	return constant(n.Type, tree.Eval(n.Op, n.Args[0].Type, imm[0], imm[1], imm[2]))
}

func identity(n *tree.Node) *tree.Node {
	x, y := n.Args[0], n.Args[len(n.Args)-1]
	ones := uint32(math.MaxUint32)
	if n.Type == Bool {
		ones = 1
	}
	// The rules of an op that commutes are written for a constant on the right.
	if x.Op == tree.Const && (n.Op == tree.Add || n.Op == tree.Mul || tree.And <= n.Op && n.Op <= tree.Xor) {
		x, y = y, x
	}
	switch op := n.Op; {
	case op == tree.Convert && x.Type == n.Type,
		(op == tree.Add || op == tree.Sub || op == tree.Or || op == tree.Xor) && is(y, 0),
		(op == tree.Shl || op == tree.Shr) && y.Op == tree.Const && y.Imm%32 == 0,
		(op == tree.Mul || op == tree.Div) && is(y, 1),
		op == tree.And && is(y, ones):
		return x
	case (op == tree.Mul || op == tree.And) && is(y, 0), op == tree.Or && is(y, ones), op == tree.Select && is(x, 0):
		return y
	case op == tree.Select && is(x, 1):
		return n.Args[1]
	case op == tree.Not && x.Op == tree.Not:
		return x.Args[0]
	}
	return nil
}
