package ir

import (
	"errors"
	"fmt"

	"vyred/ir/internal/tree"
)

// Limits that every WebGPU device meets.
const (
	MaxGroupSize   = 256
	MaxBuffers     = 8
	MaxParams      = 32
	MaxSharedWords = 16 << 10 / 4
	// MaxIterations bounds the rounds of all loops of one invocation together. Mesa's software driver
	// silently ends loops there.
	MaxIterations = 65535
)

// Validate checks a program, then inlines its calls, folds its constants and removes its dead code.
// An error names the Go line that built the faulty node.
func Validate(p *Program) (*Module, error) {
	fn, err := lower(p.fn)
	if err != nil {
		return nil, fmt.Errorf("ir: kernel %s: %w", p.fn.Name, err)
	}
	return newModule(fn), nil
}

// MustValidate is Validate for programs that are fixed at compile time. It panics on an error.
func MustValidate(p *Program) *Module {
	m, err := Validate(p)
	if err != nil {
		panic(err)
	}
	return m
}

func lower(kernel *tree.Func) (*tree.Func, error) {
	switch {
	case kernel.GroupSize < 1 || kernel.GroupSize > MaxGroupSize:
		return nil, fmt.Errorf("a group has 1 to %d invocations, not %d", MaxGroupSize, kernel.GroupSize)
	case len(kernel.Buffers) > MaxBuffers:
		return nil, fmt.Errorf("%d buffers are more than the %d allowed", len(kernel.Buffers), MaxBuffers)
	case len(kernel.Params) > MaxParams:
		return nil, fmt.Errorf("%d parameters are more than the %d allowed", len(kernel.Params), MaxParams)
	case len(kernel.Formals) > 0 || len(kernel.Results) > 0:
		return nil, errors.New("only a function has arguments and results; use Param and buffers")
	}
	if err := check(kernel, map[*tree.Func]bool{}); err != nil {
		return nil, err
	}
	fn := inline(kernel)
	if err := checkArrays(fn); err != nil {
		return nil, err
	}
	fold(fn)
	prune(fn)
	return fn, checkConstants(fn)
}

// checker checks the types and scopes of one function. Functions cannot recurse, since one must be
// finished before it can be called.
type checker struct {
	fn      *tree.Func
	visible map[*tree.Node]bool
	checked map[*tree.Func]bool
}

func check(fn *tree.Func, checked map[*tree.Func]bool) error {
	if checked[fn] {
		return nil
	}
	checked[fn] = true
	if fn.Err != nil {
		return fn.Err
	}
	c := checker{fn, map[*tree.Node]bool{}, checked}
	for _, list := range [][]*tree.Node{fn.Buffers, fn.Params, fn.Globals, fn.Formals} {
		for _, n := range list {
			c.visible[n] = true
		}
	}
	if err := c.block(fn.Body, false); err != nil {
		return err
	}
	if len(fn.Results) > 0 && !alwaysReturns(fn.Body) {
		return errors.New("the function can end without a Return")
	}
	return nil
}

func alwaysReturns(block []*tree.Node) bool {
	for _, n := range block {
		if n.Op == tree.Return || n.Op == tree.If && alwaysReturns(n.Body) && alwaysReturns(n.Else) ||
			n.Op == tree.Loop && !breaks(n.Body) {
			return true
		}
	}
	return false
}

func breaks(block []*tree.Node) bool {
	for _, n := range block {
		if n.Op == tree.Break || n.Op == tree.If && (breaks(n.Body) || breaks(n.Else)) {
			return true
		}
	}
	return false
}

func failAt(n *tree.Node, err error) error { return fmt.Errorf("%s: %s: %w", n.Site, n.Op, err) }

func (c checker) block(block []*tree.Node, inLoop bool) error {
	for _, n := range block {
		if err := c.node(n, inLoop); err != nil {
			return failAt(n, err)
		}
		for _, nested := range [][]*tree.Node{n.Body, n.Else} {
			if err := c.block(nested, inLoop || n.Op == tree.Loop); err != nil {
				return err
			}
		}
		c.visible[n] = true
	}
	for _, n := range block {
		delete(c.visible, n)
	}
	return nil
}

func (c checker) inScope(n *tree.Node) bool {
	if n.Op == tree.Len {
		return c.visible[n.Args[0]]
	}
	return n.Op <= tree.Groups || c.visible[n]
}

func (c checker) node(n *tree.Node, inLoop bool) error {
	for _, arg := range n.Args {
		if !c.inScope(arg) {
			return fmt.Errorf("what %s made belongs to another block or function; carry it in a Var or an argument", arg.Site)
		}
	}
	switch n.Op {
	case tree.Break, tree.Continue:
		if !inLoop {
			return errors.New("not inside a loop")
		}
	case tree.If:
		return want(n.Args, Bool)
	case tree.Set:
		return want(n.Args[1:], n.Args[0].Type)
	case tree.Load, tree.Load4:
		return want(n.Args[1:], U32)
	case tree.Store, tree.Atomic:
		return want(n.Args[1:], U32, U32)
	case tree.Store4:
		return want(n.Args[1:], U32, U32, U32, U32, U32)
	case tree.Return:
		return want(n.Args, c.fn.Results...)
	case tree.Call:
		if err := c.call(n); err != nil {
			return fmt.Errorf("function %s: %w", n.Func.Name, err)
		}
	default:
		if n.Op.Arithmetic() {
			return checkArithmetic(n)
		}
	}
	return nil
}

func checkArithmetic(n *tree.Node) error {
	t := n.Args[0].Type
	switch n.Op {
	case tree.Not, tree.Convert:
		return nil
	case tree.OnesCount, tree.LeadingZeros, tree.TrailingZeros, tree.Reverse:
		return want(n.Args, U32)
	case tree.Select:
		return want(n.Args, Bool, n.Type, n.Type)
	case tree.And, tree.Or, tree.Xor, tree.Eq, tree.Ne:
		return want(n.Args, t, t)
	default:
		if t == Bool {
			return errors.New("got bool, want an integer; convert it with U32")
		}
		if n.Op == tree.Shl || n.Op == tree.Shr {
			return want(n.Args, t, U32)
		}
		return want(n.Args, t, t)
	}
}

func want(args []*tree.Node, types ...Type) error {
	if len(args) != len(types) {
		return fmt.Errorf("got %d values, want %d", len(args), len(types))
	}
	for i, arg := range args {
		if arg.Type != types[i] {
			return fmt.Errorf("got %s, want %s", arg.Type, types[i])
		}
	}
	return nil
}

func (c checker) call(n *tree.Node) error {
	callee := n.Func
	if len(callee.Buffers) > 0 || len(callee.Params) > 0 {
		return errors.New("only a kernel has buffers and parameters; use ArrayArg and Arg")
	}
	if len(n.Args) != len(callee.Formals) {
		return fmt.Errorf("got %d arguments, want %d", len(n.Args), len(callee.Formals))
	}
	for i, formal := range callee.Formals {
		if got, wanted := describe(n.Args[i]), describe(formal); got != wanted {
			return fmt.Errorf("argument %s: got %s, want %s", formal.Name, got, wanted)
		}
	}
	return check(callee, c.checked)
}

func describe(n *tree.Node) string {
	switch {
	case n.Array != nil:
		return "an Array"
	case n.Op == tree.Var || n.Op == tree.VarArg:
		return "a Var of " + n.Type.String()
	}
	return n.Type.String()
}

// checkArrays runs after inlining, when each access has its real array. It marks the wide buffers.
func checkArrays(fn *tree.Func) error {
	var first error
	fail := func(n *tree.Node, format string, args ...any) {
		if first == nil {
			first = failAt(n, fmt.Errorf(format, args...))
		}
	}
	shared := 0
	declare := func(n *tree.Node) {
		if n.Array.Space == tree.Shared {
			shared += (n.Array.Len + 3) &^ 3 // WebGPU counts each array in units of 16 bytes.
		}
		if n.Array.Len < 1 {
			fail(n, "%s is empty", n.Name)
		} else if shared > MaxSharedWords {
			fail(n, "shared arrays hold %d words, more than the %d allowed", shared, MaxSharedWords)
		}
	}
	for _, n := range fn.Globals {
		declare(n)
	}
	tree.Walk(fn.Body, func(n *tree.Node) {
		if n.Op == tree.Private {
			declare(n)
		}
		if n.Op == tree.Load4 || n.Op == tree.Store4 {
			a := n.Args[0]
			if a.Array.Wide = true; a.Array.Space > tree.Output || a.Array.Atomic {
				fail(n, "%s is not an Input or an Output", a.Name)
			}
		}
	})
	tree.Walk(fn.Body, func(n *tree.Node) {
		if n.Op != tree.Store && n.Op != tree.Store4 && n.Op != tree.Atomic {
			return
		}
		switch a := n.Args[0]; {
		case a.Array.Space == tree.Input || a.Array.Space == tree.Table:
			fail(n, "%s is read-only", a.Name)
		case n.Op == tree.Atomic && !a.Array.Atomic:
			fail(n, "%s is not atomic; declare it with AtomicOutput or AtomicShared", a.Name)
		case n.Op == tree.Store && a.Array.Wide:
			fail(n, "%s is accessed by quads, so it must be written with Store4", a.Name)
		}
	})
	return first
}

// checkConstants rejects what folding shows to be wrong, and a shader compiler would refuse.
func checkConstants(fn *tree.Func) (err error) {
	tree.Walk(fn.Body, func(n *tree.Node) {
		if err != nil || len(n.Args) < 2 || n.Args[1].Op != tree.Const {
			return
		}
		first, k := n.Args[0], n.Args[1].Imm
		if (n.Op == tree.Div || n.Op == tree.Rem) && k == 0 {
			err = failAt(n, errors.New("division by zero"))
		} else if first.Array != nil && first.Array.Len > 0 && int64(k) >= int64(first.Array.Len) {
			err = failAt(n, fmt.Errorf("index %d is outside %s, which has %d words", k, first.Name, first.Array.Len))
		}
	})
	return err
}
