package ir_test

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"vyred/ir"
)

// each runs body in two groups of 16, and holds its result to Go's.
func each(t *testing.T, body func(k *ir.Builder, i ir.Value) ir.Operand, want func(i uint32) uint32) {
	t.Helper()
	m, err := ir.Validate(ir.NewProgram("each", 16, func(k *ir.Builder) {
		out := k.Output("out")
		out.Store(k.GlobalID(), body(k, k.GlobalID()))
	}))
	if err != nil {
		t.Fatal(err)
	}
	out := make([]uint32, 32)
	if err := m.Run(2, [][]uint32{out}); err != nil {
		t.Fatal(err)
	}
	for i, got := range out {
		if got != want(uint32(i)) {
			t.Errorf("invocation %d: got %d, want %d", i, got, want(uint32(i)))
		}
	}
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// TestArithmetic tries each op with each operand constant or not, so it covers folding too.
func TestArithmetic(t *testing.T) {
	type (
		v = ir.Value
		u = uint32
	)
	edges := []u{0, 1, 2, 31, 32, 33, 1<<31 - 1, 1 << 31, math.MaxUint32}
	for name, c := range map[string]struct {
		build func(x, y v) v
		want  func(x, y u) u
	}{
		"add":     {func(x, y v) v { return x.Add(y) }, func(x, y u) u { return x + y }},
		"sub":     {func(x, y v) v { return x.Sub(y) }, func(x, y u) u { return x - y }},
		"mul":     {func(x, y v) v { return x.Mul(y) }, func(x, y u) u { return x * y }},
		"div":     {func(x, y v) v { return x.Div(y.Max(1)) }, func(x, y u) u { return x / max(y, 1) }},
		"rem":     {func(x, y v) v { return x.Rem(y.Max(1)) }, func(x, y u) u { return x % max(y, 1) }},
		"and":     {func(x, y v) v { return x.And(y) }, func(x, y u) u { return x & y }},
		"or":      {func(x, y v) v { return x.Or(y) }, func(x, y u) u { return x | y }},
		"xor":     {func(x, y v) v { return x.Not().Not().Xor(y.Not()) }, func(x, y u) u { return x ^ ^y }},
		"shl":     {func(x, y v) v { return x.Shl(y) }, func(x, y u) u { return x << (y % 32) }},
		"shr":     {func(x, y v) v { return x.Shr(y) }, func(x, y u) u { return x >> (y % 32) }},
		"min":     {func(x, y v) v { return x.Min(y) }, func(x, y u) u { return min(x, y) }},
		"eq":      {func(x, y v) v { return x.Eq(y).Select(7, x.Ne(2).U32()) }, func(x, y u) u { return 7*bit(x == y) + bit(x != y && x != 2) }},
		"lt":      {func(x, y v) v { return x.Lt(y).Or(x.Gt(32)) }, func(x, y u) u { return bit(x < y || x > 32) }},
		"le":      {func(x, y v) v { return x.Le(y).And(y.Ge(2)) }, func(x, y u) u { return bit(x <= y && y >= 2) }},
		"range":   {func(x, y v) v { return x.Between(2, 32).Xor(y.Has(1)) }, func(x, y u) u { return bit(2 <= x && x <= 32) ^ y&1 }},
		"i32 lt":  {func(x, y v) v { return x.I32().Lt(y.I32()) }, func(x, y u) u { return bit(int32(x) < int32(y)) }},
		"i32 ge":  {func(x, y v) v { return x.I32().Ge(y.I32()) }, func(x, y u) u { return bit(int32(x) >= int32(y)) }},
		"i32 max": {func(x, y v) v { return x.I32().Max(y.I32()) }, func(x, y u) u { return u(max(int32(x), int32(y))) }},
		"i32 shr": {func(x, y v) v { return x.I32().Shr(y) }, func(x, y u) u { return u(int32(x) >> (y % 32)) }},
		"i32 div": {func(x, y v) v { return x.I32().Div(y.Or(1).I32()) }, func(x, y u) u { return u(int32(x) / int32(y|1)) }},
		"counts": {
			func(x, y v) v { return x.OnesCount().Shl(16).Or(y.LeadingZeros().Shl(8)).Or(y.TrailingZeros()) },
			func(x, y u) u {
				return u(bits.OnesCount32(x)<<16 | bits.LeadingZeros32(y)<<8 | bits.TrailingZeros32(y))
			},
		},
		"reverse": {func(x, y v) v { return x.Reverse().Bits(y, 5) }, func(x, y u) u { return bits.Reverse32(x) >> (y % 32) & 31 }},
	} {
		var want []u
		m := ir.MustValidate(ir.NewProgram(name, 1, func(k *ir.Builder) {
			in, out := k.Input("in"), k.Output("out")
			for i, x := range edges {
				for j, y := range edges {
					for _, pair := range [][2]v{{in.Load(i), in.Load(j)}, {in.Load(i), k.Const(y)}, {k.Const(x), in.Load(j)}, {k.Const(x), k.Const(y)}} {
						out.Store(len(want), c.build(pair[0], pair[1]).U32())
						want = append(want, c.want(x, y))
					}
				}
			}
		}))
		got := make([]u, len(want))
		if err := m.Run(1, [][]u{edges, got}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v\n got %v\nwant %v", name, err, got, want)
		}
	}
}

func TestDivergentLoops(t *testing.T) {
	each(t, func(k *ir.Builder, n ir.Value) ir.Operand {
		sum := k.Var("sum", 0)
		k.For(0, n, func(i ir.Value) {
			k.ContinueIf(i.Rem(3).Eq(0))
			j := k.Var("j", i)
			k.While(func() ir.Value { return j.Gt(0) }, func() {
				j.Set(j.Shr(1))
				sum.Inc(n)
			})
			k.BreakIf(sum.Gt(900))
		})
		return sum
	}, func(n uint32) (sum uint32) {
		for i := uint32(0); i < n && sum <= 900; i++ {
			if i%3 != 0 {
				sum += n * uint32(bits.Len32(i))
			}
		}
		return sum
	})
}

func TestAValueKeepsWhatAVariableHeld(t *testing.T) {
	each(t, func(k *ir.Builder, i ir.Value) ir.Operand {
		v := k.Var("v", i)
		before := v.Get()
		v.SetIf(i.Has(1), 100)
		return before.Mul(1000).Add(v)
	}, func(i uint32) uint32 { return i*1000 + i*(1-i%2) + 100*(i%2) })
}

func TestElseIfComputesItsConditionOnlyWhenReached(t *testing.T) {
	each(t, func(k *ir.Builder, i ir.Value) ir.Operand {
		table, v := k.Table("table", []uint32{0, 1, 2, 1}), k.Var("v", 0)
		k.If(i.Ge(4), func() { v.Set(10) }).
			ElseIf(table.Load(i).Eq(1), func() { v.Set(11) }).
			ElseIf(table.Load(i).Eq(2), func() { v.Set(12) }).
			Else(func() { v.Set(13) })
		return v
	}, func(i uint32) uint32 { return []uint32{13, 11, 12, 11, 10}[min(i, 4)] })
}

func TestCalls(t *testing.T) {
	// factor returns from two loops deep, and starts each call with a zeroed array.
	factor := ir.NewFunc("factor", func(f *ir.Builder) {
		n, calls, seen := f.Arg("n", ir.U32), f.VarArg("calls", ir.U32), f.Private("seen", 1)
		seen.Store(0, seen.Load(0).Add(1))
		calls.Inc(seen.Load(0))
		f.For(2, n, func(a ir.Value) {
			f.For(2, n, func(b ir.Value) { f.ReturnIf(a.Mul(b).Eq(n), a, true) })
		})
		f.Return(0, false)
	})
	sum := ir.NewFunc("sum", func(f *ir.Builder) {
		offsets, n := f.ArrayArg("offsets"), f.Arg("n", ir.U32)
		total := f.Var("total", 0)
		f.For(0, offsets.Len(), func(i ir.Value) {
			r := f.Call(factor, n.Add(offsets.Load(i)), total)
			f.If(r[1], func() { total.Inc(r[0].Mul(10)) })
		})
		f.Return(total)
	})
	each(t, func(k *ir.Builder, i ir.Value) ir.Operand {
		return k.Call(sum, k.Table("offsets", []uint32{0, 1, 4}), i)[0]
	}, func(i uint32) uint32 {
		total := uint32(3)
		for _, n := range []uint32{i, i + 1, i + 4} {
			for a := uint32(2); a < n; a++ {
				if n%a == 0 {
					total += 10 * a
					break
				}
			}
		}
		return total
	})
}

func TestBarriersOrderAPrefixSum(t *testing.T) {
	each(t, func(k *ir.Builder, i ir.Value) ir.Operand {
		sums, me := k.Shared("sums", 16), k.LocalID()
		sums.Store(me, sums.Load(me).Add(i))
		k.For(0, 4, func(round ir.Value) {
			k.Barrier()
			left := sums.LoadOr(me.Sub(k.Const(1).Shl(round)), 0)
			k.Barrier()
			sums.Store(me, sums.Load(me).Add(left))
		})
		return sums.Load(me)
	}, func(i uint32) uint32 { return (i + i&^15) * (i%16 + 1) / 2 })
}

func TestAtomicsAndPackedAccess(t *testing.T) {
	m := ir.MustValidate(ir.NewProgram("packed", 8, func(k *ir.Builder) {
		in, out, quads, i := k.Input("in"), k.AtomicOutput("out"), k.Output("quads"), k.LocalID()
		out.StoreByte(i, in.Byte(k.Const(7).Sub(i)))
		out.AtomicAdd(2, in.Nibble(i))
		out.AtomicMin(3, in.Half(i.And(3)))
		out.AtomicMax(4, k.Param("base").Add(i))
		out.AtomicOr(5, k.Const(1).Shl(i))
		out.AtomicAnd(6, i.Not())
		k.If(i.Eq(0), func() {
			q := in.Load4(0)
			quads.Store4(0, q[3], q[2], out.AtomicSwap(7, 70), k.Groups())
		})
	}))
	out, quads := []uint32{9, 9, 0, 0xffff, 0, 0, 0xff, 7}, make([]uint32, 4)
	if err := m.Run(1, [][]uint32{{0x44332211, 0x88776655, 2, 3}, out, quads}, 100); err != nil {
		t.Fatal(err)
	}
	want := []uint32{0x55667788, 0x11223344, 20, 0x2211, 107, 0xff, 0xf8, 70, 3, 2, 7, 1}
	if got := append(out, quads...); !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestInterpreterCatchesWhatAGPUWouldHide(t *testing.T) {
	for want, body := range map[string]func(k *ir.Builder, out ir.Array){
		"invocation 3: index 6 is outside out, which has 6 words": func(k *ir.Builder, out ir.Array) { out.Store(k.LocalID().Mul(2), 0) },
		"index 1 is outside out, which has 1 quads":               func(k *ir.Builder, out ir.Array) { out.Store4(k.LocalID(), 0, 0, 0, 0) },
		"index 2 is outside p":                                    func(k *ir.Builder, out ir.Array) { out.Store(0, k.Private("p", 2).Load(k.LocalID())) },
		"only 3 of 4 invocations reach": func(k *ir.Builder, _ ir.Array) {
			k.ReturnIf(k.LocalID().Eq(1))
			k.Barrier()
		},
		"race on word 1 of written": func(k *ir.Builder, out ir.Array) {
			s := k.Shared("written", 4)
			s.Store(k.LocalID(), 1)
			out.Store(0, s.Load(k.LocalID().Xor(1)))
		},
		"race on word 0 of read": func(k *ir.Builder, out ir.Array) {
			s := k.Shared("read", 4)
			out.Store(k.LocalID(), s.Load(0))
			k.If(k.LocalID().Eq(3), func() { s.Store(0, 1) })
		},
		"more than 65535 loop iterations": func(k *ir.Builder, _ ir.Array) { k.Loop(func() {}) },
	} {
		m := ir.MustValidate(ir.NewProgram("bad", 4, func(k *ir.Builder) { body(k, k.Output("out")) }))
		err := m.Run(1, [][]uint32{make([]uint32, 6)})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "run_test.go:") {
			t.Errorf("got %v, want %q with its line", err, want)
		}
		if err := m.Run(1, nil); err == nil || !strings.Contains(err.Error(), "takes 1 buffers") {
			t.Errorf("with no buffers got %v", err)
		}
	}
}

func BenchmarkInterpreter(b *testing.B) {
	const chunk, size = 256, 1 << 20
	m := ir.MustValidate(ir.NewProgram("hash", 64, func(k *ir.Builder) {
		text, out, hash := k.Input("text"), k.Output("out"), k.Var("hash", 0)
		start := k.GlobalID().Mul(chunk)
		k.For(start, start.Add(chunk), func(i ir.Value) { hash.Set(hash.Mul(31).Add(text.Byte(i))) })
		out.Store(k.GlobalID(), hash)
	}))
	buffers := [][]uint32{make([]uint32, size/4), make([]uint32, size/chunk)}
	b.SetBytes(size)
	for b.Loop() {
		if err := m.Run(size/chunk/64, buffers); err != nil {
			b.Fatal(err)
		}
	}
}
