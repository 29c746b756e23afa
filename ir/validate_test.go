package ir_test

import (
	"regexp"
	"testing"

	"vyred/ir"
)

func TestValidateNamesTheMistake(t *testing.T) {
	const line = `validate_test\.go:\d+: `
	double := ir.NewFunc("double", func(f *ir.Builder) { f.Return(f.Arg("x", ir.U32).Mul(2)) })
	fill := ir.NewFunc("fill", func(f *ir.Builder) { f.ArrayArg("a").Store(0, f.VarArg("v", ir.U32)) })
	call := func(body func(f *ir.Builder)) func(*ir.Builder) {
		return func(k *ir.Builder) { k.Loop(func() { k.Call(ir.NewFunc("f", body)) }) }
	}
	for want, body := range map[string]func(k *ir.Builder){
		line + "Add: got i32, want u32":              func(k *ir.Builder) { k.LocalID().Add(k.Const(-1)) },
		line + "Mul: got bool, want an integer":      func(k *ir.Builder) { k.Const(true).Mul(true) },
		line + "If: got u32, want bool":              func(k *ir.Builder) { k.If(k.LocalID(), func() {}) },
		line + "Set: got bool, want u32":             func(k *ir.Builder) { k.Var("v", 0).Set(true) },
		line + "Select: got bool, want u32":          func(k *ir.Builder) { k.Const(true).Select(k.LocalID(), false) },
		line + "Load: got i32, want u32":             func(k *ir.Builder) { k.Input("in").Load(k.Const(-1)) },
		line + "the constant -1 does not fit u32":    func(k *ir.Builder) { k.LocalID().Add(-1) },
		line + "the constant 4294967296 does not":    func(k *ir.Builder) { k.Const(1 << 32) },
		line + "a string is not a Value":             func(k *ir.Builder) { k.Const("1") },
		line + "the Value or Var was never set":      func(k *ir.Builder) { k.Const(ir.Value{}) },
		line + "Break: not inside a loop":            func(k *ir.Builder) { k.Break() },
		line + "Store: in is read-only":              func(k *ir.Builder) { k.Input("in").Store(0, 0) },
		line + "Store: text is read-only":            func(k *ir.Builder) { k.Call(fill, k.Input("text"), k.Var("v", 0)) },
		line + "Atomic: out is not atomic":           func(k *ir.Builder) { k.Output("out").AtomicAdd(0, 1) },
		line + "Load4: s is not an Input":            func(k *ir.Builder) { k.Shared("s", 8).Load4(0) },
		line + "Private: p is empty":                 func(k *ir.Builder) { k.Private("p", 0) },
		line + "Array: shared arrays hold 4100":      func(k *ir.Builder) { k.Shared("a", 4093); k.Shared("b", 1) },
		line + "Div: division by zero":               func(k *ir.Builder) { k.Output("out").Store(0, k.LocalID().Div(k.Const(1).Sub(1))) },
		line + "Store: index 4 is outside s":         func(k *ir.Builder) { k.Shared("s", 4).Store(4, 0) },
		line + "Call: function double: got 0 arg":    func(k *ir.Builder) { k.Call(double) },
		"argument x: got bool, want u32":             func(k *ir.Builder) { k.Call(double, true) },
		"argument v: got u32, want a Var of u32":     func(k *ir.Builder) { k.Call(fill, k.Output("out"), 1) },
		"only a function has arguments":              func(k *ir.Builder) { k.Arg("x", ir.U32) },
		"function f: only a kernel has buffers":      call(func(f *ir.Builder) { f.Input("in") }),
		"function f: .*Continue: not inside a loop":  call(func(f *ir.Builder) { f.Continue() }),
		"function f: .* has no GlobalID":             call(func(f *ir.Builder) { f.GlobalID() }),
		"function f: the function can end without":   call(func(f *ir.Builder) { f.ReturnIf(f.LocalID().Eq(0), 1) }),
		"function f: .*Return: got 0 values, want 1": call(func(f *ir.Builder) { f.ReturnIf(f.LocalID().Eq(0)); f.Return(1) }),
		"9 buffers are more than the 8": func(k *ir.Builder) {
			for range 9 {
				k.Input("in")
			}
		},
		line + "Store: out is accessed by quads": func(k *ir.Builder) {
			out := k.Output("out")
			out.Store(0, out.Load4(0)[1])
		},
		line + `Add: what validate_test\.go:\d+ made belongs to another block`: func(k *ir.Builder) {
			var inner ir.Value
			k.If(true, func() { inner = k.LocalID().Add(1) })
			inner.Add(1)
		},
		"function captures: .*belongs to another block or function": func(k *ir.Builder) {
			out := k.Output("out")
			k.Call(ir.NewFunc("captures", func(f *ir.Builder) { f.Return(out.Len()) }))
		},
	} {
		if _, err := ir.Validate(ir.NewProgram("bad", 1, body)); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, size := range []int{0, ir.MaxGroupSize + 1} {
		if _, err := ir.Validate(ir.NewProgram("bad", size, func(*ir.Builder) {})); err == nil {
			t.Errorf("a group of %d was accepted", size)
		}
	}
}
