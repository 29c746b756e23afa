package ir

import (
	"slices"

	"vyred/ir/internal/tree"
)

// inline returns a copy of a checked kernel with no calls. Later passes change the copy in place, so a
// Program or a Func can be shared freely.
func inline(kernel *tree.Func) *tree.Func {
	out := &tree.Func{Name: kernel.Name, GroupSize: kernel.GroupSize}
	f := frame{out: out, globals: map[*tree.Node]*tree.Node{}, copies: map[*tree.Node]*tree.Node{}}
	for _, n := range kernel.Buffers {
		out.Buffers = append(out.Buffers, f.copy(n))
	}
	for _, n := range kernel.Params {
		out.Params = append(out.Params, f.copy(n))
	}
	f.declare(kernel)
	out.Body = f.block(nil, kernel.Body, 0)
	return out
}

// frame is one expansion of a function.
type frame struct {
	out *tree.Func
	// globals holds the one copy of each shared array and table, whichever expansion uses it.
	globals map[*tree.Node]*tree.Node
	copies  map[*tree.Node]*tree.Node
	// A function that returns early is wrapped in a loop that runs once. Return sets results and
	// returned, and breaks; each loop between them then breaks again.
	results  []*tree.Node
	returned *tree.Node
}

func constant(t Type, imm uint32) *tree.Node { return &tree.Node{Op: tree.Const, Type: t, Imm: imm} }

func newNode(op tree.Op, t Type, args ...*tree.Node) *tree.Node {
	return &tree.Node{Op: op, Type: t, Args: args}
}

func newVar(name string, t Type) *tree.Node {
	return &tree.Node{Op: tree.Var, Type: t, Name: name, Args: []*tree.Node{constant(t, 0)}}
}

func (f *frame) declare(fn *tree.Func) {
	for _, n := range fn.Globals {
		if f.globals[n] == nil {
			f.globals[n] = f.copy(n)
			f.out.Globals = append(f.out.Globals, f.globals[n])
		}
		f.copies[n] = f.globals[n]
	}
}

// copy returns this expansion's copy of a node, without the nodes nested in it.
func (f *frame) copy(n *tree.Node) *tree.Node {
	if c := f.copies[n]; c != nil {
		return c
	}
	c := *n
	c.Body, c.Else, c.Args = nil, nil, f.copyAll(n.Args)
	if n.Array != nil {
		array := *n.Array
		c.Array = &array
	}
	f.copies[n] = &c
	return &c
}

func (f *frame) copyAll(nodes []*tree.Node) []*tree.Node {
	copies := make([]*tree.Node, len(nodes))
	for i, n := range nodes {
		copies[i] = f.copy(n)
	}
	return copies
}

// block appends the copy of a block that lies inside the given number of the function's own loops.
func (f *frame) block(out, block []*tree.Node, loops int) []*tree.Node {
	var results []*tree.Node
	for _, n := range block {
		switch {
		case n.Op == tree.Call:
			out, results = f.call(out, n)
		case n.Op == tree.Result:
			f.copies[n] = results[n.Imm]
		case n.Op == tree.Return && f.returned != nil:
			for i, arg := range n.Args {
				out = append(out, newNode(tree.Set, tree.Void, f.results[i], f.copy(arg)))
			}
			if loops > 0 {
				out = append(out, newNode(tree.Set, tree.Void, f.returned, constant(Bool, 1)))
			}
			out = append(out, newNode(tree.Break, tree.Void))
		case n.Op == tree.Loop:
			loop := f.copy(n)
			loop.Body = f.block(nil, n.Body, loops+1)
			out = append(out, loop)
			if f.returned != nil && returns(n.Body) {
				returned := newNode(tree.Get, Bool, f.returned)
				leave := newNode(tree.If, tree.Void, returned)
				leave.Body = []*tree.Node{newNode(tree.Break, tree.Void)}
				out = append(out, returned, leave)
			}
		case n.Op == tree.Atomic && n.Imm == mayBePlain && !f.copy(n.Args[0]).Array.Atomic:
			args := f.copyAll(n.Args)
			old := newNode(tree.Load, U32, args[0], args[1])
			word := newNode(n.Combine, U32, old, args[2])
			store := newNode(tree.Store, tree.Void, args[0], args[1], word)
			old.Site, store.Site = n.Site, n.Site
			out = append(out, old, word, store)
		default:
			c := f.copy(n)
			c.Body, c.Else = f.block(nil, n.Body, loops), f.block(nil, n.Else, loops)
			out = append(out, c)
		}
	}
	return out
}

func returns(block []*tree.Node) bool {
	return slices.ContainsFunc(block, func(n *tree.Node) bool {
		return n.Op == tree.Return || returns(n.Body) || returns(n.Else)
	})
}

func (f *frame) call(out []*tree.Node, call *tree.Node) (block, results []*tree.Node) {
	callee := frame{out: f.out, globals: f.globals, copies: map[*tree.Node]*tree.Node{}}
	callee.declare(call.Func)
	for i, formal := range call.Func.Formals {
		callee.copies[formal] = f.copy(call.Args[i])
	}
	body := call.Func.Body
	if !returns(body) {
		return callee.block(out, body, 0), nil
	}
	if last := len(body) - 1; body[last].Op == tree.Return && !returns(body[:last]) {
		out = callee.block(out, body[:last], 0)
		return out, callee.copyAll(body[last].Args)
	}
	callee.returned = newVar("returned", Bool)
	for _, t := range call.Func.Results {
		result := newVar(call.Func.Name, t)
		callee.results = append(callee.results, result)
		results = append(results, newNode(tree.Get, t, result))
	}
	once := newNode(tree.Loop, tree.Void)
	once.Site = call.Site
	once.Body = append(callee.block(nil, body, 0), newNode(tree.Break, tree.Void))
	out = append(append(out, callee.results...), callee.returned, once)
	return append(out, results...), results
}
