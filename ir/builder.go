package ir

import (
	"fmt"
	"slices"

	"vyred/ir/internal/tree"
)

// Type is the type of a value.
type Type = tree.Type

// The types. Integer arithmetic wraps.
const (
	U32  = tree.U32
	I32  = tree.I32
	Bool = tree.Bool
)

// Builder records the body of a kernel or of a function.
type Builder struct {
	fn    *tree.Func
	block *[]*tree.Node
}

// Program is a kernel that has not been validated.
type Program struct{ fn *tree.Func }

// Func is a function that any kernel or function may call.
type Func struct{ fn *tree.Func }

// NewProgram builds a kernel that runs in groups of groupSize invocations.
func NewProgram(name string, groupSize int, body func(k *Builder)) *Program {
	return &Program{build(&tree.Func{Name: name, GroupSize: groupSize}, body)}
}

// NewFunc builds a function. Its body declares arguments with Arg, VarArg and ArrayArg, in the order
// that Call takes them, and gives its results to Return.
func NewFunc(name string, body func(f *Builder)) *Func {
	return &Func{build(&tree.Func{Name: name}, body)}
}

func build(fn *tree.Func, body func(*Builder)) *tree.Func {
	body(&Builder{fn, &fn.Body})
	return fn
}

func (b *Builder) fail(format string, args ...any) {
	if b.fn.Err == nil {
		b.fn.Err = fmt.Errorf("%s: %s", tree.Here(), fmt.Sprintf(format, args...))
	}
}

func (b *Builder) emit(op tree.Op, t Type, args ...*tree.Node) *tree.Node {
	n := &tree.Node{Op: op, Type: t, Args: args, Site: tree.Here()}
	if !op.Floats() {
		*b.block = append(*b.block, n)
	}
	return n
}

func (b *Builder) value(op tree.Op, t Type, args ...*tree.Node) Value {
	return Value{term{b, b.emit(op, t, args...)}}
}

func (b *Builder) within(block *[]*tree.Node, body func()) {
	outer := b.block
	b.block = block
	body()
	b.block = outer
}

// LocalID is the invocation's position in its group.
func (b *Builder) LocalID() Value { return b.value(tree.LocalID, U32) }

// GroupID is the group's position in the dispatch.
func (b *Builder) GroupID() Value { return b.value(tree.GroupID, U32) }

// Groups is the number of groups in the dispatch.
func (b *Builder) Groups() Value { return b.value(tree.Groups, U32) }

// GlobalID is the invocation's position in the dispatch. Only a kernel knows it.
func (b *Builder) GlobalID() Value {
	if b.fn.GroupSize == 0 {
		b.fail("a function has no GlobalID; pass it as an argument")
	}
	return b.GroupID().Mul(b.fn.GroupSize).Add(b.LocalID())
}

// Param declares the kernel's next U32 parameter, which each dispatch sets.
func (b *Builder) Param(name string) Value {
	v := b.value(tree.Param, U32)
	v.n.Name, v.n.Imm = name, uint32(len(b.fn.Params))
	b.fn.Params = append(b.fn.Params, v.n)
	return v
}

// Const returns an operand as a Value. A Go integer becomes U32, or I32 if it is negative.
func (b *Builder) Const(x Operand) Value { return Value{term{b, b.operand(x, tree.Void)}} }

// Var declares a variable of the type of its initial value. It lives to the end of the current block.
func (b *Builder) Var(name string, initial Operand) Var {
	x := b.operand(initial, tree.Void)
	n := b.emit(tree.Var, x.Type, x)
	n.Name = name
	return Var{term{b, n}}
}

// Branch is an If that can be given alternatives.
type Branch struct {
	b *Builder
	n *tree.Node
	// head is the first If of the chain; what follows it in its block is the next condition.
	head *tree.Node
}

// If runs then where cond holds.
func (b *Builder) If(cond Operand, then func()) Branch {
	n := b.emit(tree.If, tree.Void, b.operand(cond, Bool))
	b.within(&n.Body, then)
	return Branch{b, n, n}
}

// ElseIf adds an alternative. Chain it directly to the If: cond is then computed only where the earlier
// conditions failed.
func (br Branch) ElseIf(cond Operand, then func()) Branch {
	b, next := br.b, br
	at := slices.Index(*b.block, br.head)
	if at < 0 || br.n.Else != nil {
		b.fail("ElseIf must directly follow its If")
		return br
	}
	br.n.Else = slices.Clone((*b.block)[at+1:])
	*b.block = (*b.block)[:at+1]
	b.within(&br.n.Else, func() { next.n = b.If(cond, then).n })
	return next
}

// Else runs body where no condition held.
func (br Branch) Else(body func()) { br.b.within(&br.n.Else, body) }

// Loop repeats body until it breaks or returns.
func (b *Builder) Loop(body func()) { b.within(&b.emit(tree.Loop, tree.Void).Body, body) }

// While repeats body while cond holds.
func (b *Builder) While(cond func() Value, body func()) {
	b.Loop(func() {
		b.BreakIf(cond().Not())
		body()
	})
}

// For runs body for each i from start up to, and without, end. Both bounds are read once.
func (b *Builder) For(start, end Operand, body func(i Value)) { b.ForStep(start, end, 1, body) }

// ForStep is For in steps of the given positive size.
func (b *Builder) ForStep(start, end, step Operand, body func(i Value)) {
	first, limit := b.pair(start, end)
	stride := Value{term{b, b.operand(step, first.Type)}}
	next := b.Var("i", Value{term{b, first}})
	b.Loop(func() {
		i := next.Get()
		b.BreakIf(i.Ge(Value{term{b, limit}}))
		next.Set(i.Add(stride))
		body(i)
	})
}

// Break leaves the innermost loop.
func (b *Builder) Break() { b.emit(tree.Break, tree.Void) }

// Continue starts the next round of the innermost loop.
func (b *Builder) Continue() { b.emit(tree.Continue, tree.Void) }

// BreakIf breaks where cond holds.
func (b *Builder) BreakIf(cond Operand) { b.If(cond, b.Break) }

// ContinueIf continues where cond holds.
func (b *Builder) ContinueIf(cond Operand) { b.If(cond, b.Continue) }

// Return ends the invocation, or returns from a function. A function's first Return sets its result types.
func (b *Builder) Return(results ...Operand) {
	args := make([]*tree.Node, len(results))
	for i, r := range results {
		if i == len(b.fn.Results) {
			args[i] = b.operand(r, tree.Void)
			b.fn.Results = append(b.fn.Results, args[i].Type)
		} else {
			args[i] = b.operand(r, b.fn.Results[i])
		}
	}
	b.emit(tree.Return, tree.Void, args...)
}

// ReturnIf returns where cond holds.
func (b *Builder) ReturnIf(cond Operand, results ...Operand) {
	b.If(cond, func() { b.Return(results...) })
}

// Barrier waits for the whole group, and makes its writes to shared arrays visible to all of it.
// Either every invocation of a group reaches a barrier, or none does.
func (b *Builder) Barrier() { b.emit(tree.Barrier, tree.Void) }

func (b *Builder) formal(op tree.Op, name string, t Type) *tree.Node {
	n := b.emit(op, t)
	n.Name = name
	b.fn.Formals = append(b.fn.Formals, n)
	return n
}

// Arg declares the function's next argument, a value.
func (b *Builder) Arg(name string, t Type) Value { return Value{term{b, b.formal(tree.Arg, name, t)}} }

// VarArg declares the function's next argument, a variable of the caller's.
func (b *Builder) VarArg(name string, t Type) Var {
	return Var{term{b, b.formal(tree.VarArg, name, t)}}
}

// ArrayArg declares the function's next argument, any array of the caller's.
func (b *Builder) ArrayArg(name string) Array {
	n := b.formal(tree.Global, name, tree.Void)
	n.Array = &tree.Array{Space: tree.Formal}
	return Array{b, n}
}

// Call runs a function and returns its results. Each argument is an Operand, a Var or an Array, as the
// function declared it.
func (b *Builder) Call(f *Func, args ...any) []Value {
	nodes := make([]*tree.Node, len(args))
	for i, arg := range args {
		formal := &tree.Node{}
		if i < len(f.fn.Formals) {
			formal = f.fn.Formals[i]
		}
		if a, ok := arg.(Array); ok {
			nodes[i] = a.n
		} else if v, ok := arg.(Var); ok && formal.Op == tree.VarArg {
			nodes[i] = v.n
		} else {
			nodes[i] = b.operand(arg, formal.Type)
		}
	}
	call := b.emit(tree.Call, tree.Void, nodes...)
	call.Func = f.fn
	results := make([]Value, len(f.fn.Results))
	for i, t := range f.fn.Results {
		results[i] = b.value(tree.Result, t, call)
		results[i].n.Imm = uint32(i)
	}
	return results
}
