package wgsl_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"vyred/ir"
	"vyred/ir/wgsl"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var kernels = map[string]func(k *ir.Builder){
	"memory": func(k *ir.Builder) {
		in, out, counts := k.Input("in"), k.Output("out"), k.AtomicOutput("counts")
		tile, stack, table := k.Shared("tile", 64), k.Private("stack", 4), k.Table("table", []uint32{1, 1 << 20})
		i := k.GlobalID()
		tile.Store(k.LocalID(), in.Load4(i)[2].Add(in.Byte(i)))
		k.Barrier()
		stack.Store(i.And(3), table.Load(tile.Load(0).And(1)))
		out.StoreByte(out.Len(), stack.Load(0))
		counts.Store(1, counts.AtomicAdd(0, counts.Load(k.Groups())))
	},
	"control": func(k *ir.Builder) {
		out, sum := k.Output("out"), k.Var("sum", -1)
		k.For(0, k.Param("loop"), func(i ir.Value) {
			k.If(i.Has(1), k.Continue).
				ElseIf(sum.Gt(9).Xor(i.Eq(4)), k.Break).
				Else(func() { sum.Inc(i.Lt(3).Select(i.OnesCount(), i.Shl(i)).I32()) })
		})
		out.Store(0, sum.U32())
	},
	"inlining": func(k *ir.Builder) {
		square := ir.NewFunc("square", func(f *ir.Builder) {
			x := f.Arg("x", ir.U32)
			f.Return(x.Mul(x))
		})
		find := ir.NewFunc("find", func(f *ir.Builder) {
			words, x := f.ArrayArg("words"), f.Arg("x", ir.U32)
			f.For(0, words.Len(), func(i ir.Value) { f.ReturnIf(words.Load(i).Eq(f.Call(square, x)[0]), i) })
			f.Return(0)
		})
		in := k.Input("in")
		k.Output("out").Store(0, k.Call(find, in, k.LocalID())[0])
	},
	// Only one store of 42 plus the local ID is left.
	"folding": func(k *ir.Builder) {
		in, out := k.Input("unread"), k.Output("out")
		table, unused := k.Table("table", []uint32{6, 7}), k.Var("unused", in.Load(0))
		unused.Inc(1)
		k.Private("unread", 4).Store(k.LocalID(), unused)
		k.If(unused.Gt(1), func() { unused.Set(0) })
		answer := k.Var("answer", table.Load(0).Mul(table.Load(table.Len().Sub(1))))
		k.If(answer.Eq(42), func() {
			out.Store(0, k.LocalID().Mul(1).Shl(32).Or(0).Add(answer))
			k.Return()
		})
		out.Store(1, 1)
	},
}

func TestGolden(t *testing.T) {
	for name, body := range kernels {
		got, path := wgsl.Write(ir.MustValidate(ir.NewProgram(name, 64, body))), filepath.Join("testdata", name+".wgsl")
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); if that is meant, run the test with -update:\n%s", path, err, got)
		}
	}
}
