package kernel

import "vyred/ir"

// endOfRegion is the byte that a step sees past its region. The last step of every region starts there.
const endOfRegion = 256

// cursor is what a step is written with. A step ends by calling skip or give.
type cursor struct {
	*ir.Builder
	text, table ir.Array
	at, limit   ir.Value
	mode, held  ir.Var
	// first is the byte at the cursor.
	first ir.Value
	// ahead is output that goes before what the step gives.
	ahead, aheadSize ir.Var
}

// packed is up to four bytes of output, the first in the low end. The bytes past size are zero.
type packed struct{ word, size ir.Operand }

// stepFunc returns the step as a function. Its results are how many bytes it took, and two packed outputs.
func (d *Decoder) stepFunc() *ir.Func {
	return ir.NewFunc(d.name, func(f *ir.Builder) {
		c := &cursor{
			Builder: f, text: f.ArrayArg("text"), table: f.ArrayArg("table"),
			at: f.Arg("at", ir.U32), limit: f.Arg("limit", ir.U32),
			mode: f.VarArg("mode", ir.U32), held: f.VarArg("held", ir.U32),
		}
		c.ahead, c.aheadSize = f.Var("ahead", 0), f.Var("ahead_size", 0)
		c.first = c.peek(0)
		d.step(c)
	})
}

// peek returns the byte at an offset below Reach.
func (c *cursor) peek(offset ir.Operand) ir.Value {
	at := c.at.Add(offset)
	inside := at.Lt(c.limit)
	return inside.Select(c.text.Byte(inside.Select(at, 0)), endOfRegion)
}

// has reports whether the bytes from an offset on spell s.
func (c *cursor) has(offset int, s string) ir.Value {
	all := c.Const(true)
	for i := range len(s) {
		all = all.And(c.peek(offset + i).Eq(s[i]))
	}
	return all
}

// give ends the step, which takes n bytes and writes out.
func (c *cursor) give(n ir.Operand, out packed) {
	c.Return(n, c.ahead, c.aheadSize, out.word, out.size)
}

// skip ends the step, which takes n bytes. It may take none if it has moved to a mode that takes some.
func (c *cursor) skip(n ir.Operand) { c.give(n, packed{0, 0}) }

// precede sets output that goes before what the step gives.
func (c *cursor) precede(out packed) {
	c.ahead.Set(out.word)
	c.aheadSize.Set(out.size)
}

// copyByte ends the step, which copies one byte.
func (c *cursor) copyByte() { c.give(1, packed{c.first.And(0xFF), c.first.Ne(endOfRegion).U32()}) }

func spelled(s string) packed {
	var word uint32
	for i := range len(s) {
		word |= uint32(s[i]) << (8 * i)
	}
	return packed{word, len(s)}
}

const (
	maxRune         = 0x10FFFF
	replacementRune = 0xFFFD
	// noValue is what the readers of numbers return for digits that are not there.
	noValue uint32 = 0xFFFFFFFF
)

func isSurrogate(r ir.Value) ir.Value     { return r.Between(0xD800, 0xDFFF) }
func isHighSurrogate(r ir.Value) ir.Value { return r.Between(0xD800, 0xDBFF) }
func isLowSurrogate(r ir.Value) ir.Value  { return r.Between(0xDC00, 0xDFFF) }
func isCharacter(r ir.Value) ir.Value     { return r.Le(maxRune).And(isSurrogate(r).Not()) }

func joinSurrogates(high, low ir.Value) ir.Value {
	return high.And(0x3FF).Shl(10).Or(low.And(0x3FF)).Add(0x10000)
}

// asUTF8 encodes a value up to maxRune.
func asUTF8(r ir.Value) packed {
	size := r.Gt(0x7F).U32().Add(r.Gt(0x7FF).U32()).Add(r.Gt(0xFFFF).U32()).Add(1)
	// Lay out four groups of six bits, drop the unused ones, and mark the first. Shifts count modulo 32,
	// so 24*size is 8*(4-size).
	groups := r.Shr(18).Or(r.Bits(12, 6).Shl(8)).Or(r.Bits(6, 6).Shl(16)).Or(r.And(63).Shl(24)).Or(uint32(0x80808080))
	lead := size.Eq(2).Select(0xC0, size.Eq(3).Select(0xE0, 0xF0))
	return packed{size.Eq(1).Select(r, groups.Shr(size.Mul(24)).Or(lead)), size}
}

// hexDigit returns the value of a hex digit, or 16.
func hexDigit(b ir.Value) ir.Value {
	letter := b.Or(0x20)
	return b.Between('0', '9').Select(b.Sub('0'), letter.Between('a', 'f').Select(letter.Sub('a'-10), 16))
}

// fixedHex returns the value of the n hex digits at an offset, or noValue.
func (c *cursor) fixedHex(offset, n int) ir.Value {
	value, seen := c.Const(0), c.Const(0)
	for i := range n {
		digit := hexDigit(c.peek(offset + i))
		value, seen = value.Shl(4).Or(digit), seen.Or(digit)
	}
	return seen.Has(16).Select(noValue, value)
}

// number reads at most n digits at an offset. Past maxRune the value stops growing.
func (c *cursor) number(offset int, n, base ir.Operand) (value, digits ir.Value) {
	sum, count := c.Var("number", 0), c.Var("digits", 0)
	c.While(func() ir.Value { return count.Lt(n) }, func() {
		digit := hexDigit(c.peek(count.Add(offset)))
		c.BreakIf(digit.Ge(base))
		sum.SetIf(sum.Le(maxRune), sum.Mul(base).Add(digit))
		count.Inc(1)
	})
	return sum.Get(), count.Get()
}
