package kernel

import (
	"slices"
	"sync"

	"vyred/ir"
)

const (
	base64Digits      = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	base64URLDigits   = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	base32Digits      = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	base32LowerDigits = "abcdefghijklmnopqrstuvwxyz234567"
)

// foreign is the table entry of a byte that is no digit. Under a digit's mask it is zero.
const foreign = 0x80

// digits makes a table of one byte for each byte, endOfRegion included: its value, or foreign.
func digits(alphabets ...string) func() []uint32 {
	return sync.OnceValue(func() []uint32 {
		table := slices.Repeat([]uint32{foreign * 0x01010101}, endOfRegion/4+1)
		for _, alphabet := range alphabets {
			for value, c := range []byte(alphabet) {
				shift := c % 4 * 8
				table[c/4] = table[c/4]&^(0xFF<<shift) | uint32(value)<<shift
			}
		}
		return table
	})
}

// RadixGroup is the group size of a radix kernel.
const RadixGroup = 256

// Radix describes a decoder in which every byte gives the same number of bits, so that the place of a byte
// in the input fixes the place of its bits in the output. The host starts each region on a multiple of
// Unit and pads it with Filler; the kernel then needs to know nothing of regions, and one huge region runs
// as fast as many small ones.
type Radix struct {
	Bits int
	// Padded says that trailing '=' are no part of a region.
	Padded bool
	// RoundUp says that bits left over make a last byte.
	RoundUp bool
	// Checked says that the kernel sets a bit for each unit with a foreign byte.
	Checked bool
	// Filler is the digit zero.
	Filler byte
}

// Unit is how many digits an invocation takes: whole quads that give whole words.
func (r *Radix) Unit() int { return 16 << (r.Bits % 2) }

// Size returns how many bytes n digits give.
func (r *Radix) Size(n int) int {
	if r.RoundUp {
		return (n*r.Bits + 7) / 8
	}
	return n * r.Bits / 8
}

func radix(name string, r Radix, alphabets ...string) *Decoder {
	r.Filler = alphabets[0][0]
	return &Decoder{name: name, Radix: &r, table: digits(alphabets...), step: r.step}
}

// radixProgram takes text, table and out, and if the radix is Checked, zeroed faults.
func (d *Decoder) radixProgram() *ir.Program {
	bits, unit := d.Radix.Bits, d.Radix.Unit()
	return ir.NewProgram("decode_"+d.name, RadixGroup, func(k *ir.Builder) {
		text, table, out := k.Input("text"), k.Input("table"), k.Output("out")
		id := k.GlobalID()
		k.ReturnIf(id.Ge(text.Len().Div(unit / 4)))
		// Each word of text gives 4*bits bits, which are strung together from the top of words down.
		words := slices.Repeat([]ir.Value{k.Const(0)}, unit*bits/32)
		seen := k.Const(0)
		for quad := range unit / 16 {
			for i, word := range text.Load4(id.Mul(unit / 16).Add(quad)) {
				group := k.Const(0)
				for b := range 4 {
					shifted, digit := group.Shl(bits), table.Byte(word.Bits(8*b, 8))
					group, seen = shifted.Or(digit.And(foreign-1)), seen.Or(digit)
				}
				start := (4*quad + i) * 4 * bits
				if spare := 32 - start%32 - 4*bits; spare >= 0 {
					words[start/32] = words[start/32].Or(group.Shl(spare))
				} else {
					words[start/32] = words[start/32].Or(group.Shr(-spare))
					words[start/32+1] = group.Shl(32 + spare)
				}
			}
		}
		for i, word := range words {
			pairs := word.And(0x00FF00FF).Shl(8).Or(word.Shr(8).And(0x00FF00FF))
			out.Store(id.Mul(len(words)).Add(i), pairs.Shl(16).Or(pairs.Shr(16)))
		}
		if d.Radix.Checked {
			faults := k.AtomicOutput("faults")
			k.If(seen.Has(foreign), func() { faults.AtomicOr(id.Shr(5), k.Const(1).Shl(id.And(31))) })
		}
	})
}

// step is the serial form, which only the hash frame uses. Its mode is the number of bits held.
func (r *Radix) step(c *cursor) {
	c.If(c.first.Eq(endOfRegion), func() {
		if r.RoundUp {
			c.If(c.mode.Ne(0), func() { c.give(1, packed{c.held.Shl(8).Shr(c.mode), 1}) })
		}
		c.skip(1)
	})
	out, left := c.pushBits(c.mode.Get(), c.table.Byte(c.first).And(foreign-1), r.Bits)
	c.mode.Set(left)
	c.give(1, out)
}

// pushBits adds a digit to the count bits that are held. It returns the byte that this completes, if any,
// and how many bits are held now.
func (c *cursor) pushBits(count, digit ir.Value, bits int) (out packed, left ir.Value) {
	all, total := c.held.Shl(bits).Or(digit), count.Add(bits)
	left = total.And(7)
	c.held.Set(all.And(c.Const(1).Shl(left).Sub(1)))
	return packed{total.Ge(8).Select(all.Bits(left, 8), 0), total.Shr(3)}, left
}

// base64Phase is the part of a mode that is half the number of bits held. They all come from the last digit.
const base64Phase = 3

// base64Digit ends a step that takes a digit, or skips a foreign byte.
func (c *cursor) base64Digit() {
	digit := c.table.Byte(c.first)
	c.If(digit.Eq(foreign), func() { c.skip(1) })
	phase := c.mode.And(base64Phase)
	out, left := c.pushBits(phase.Shl(1), digit, 6)
	c.mode.Set(c.mode.Sub(phase).Or(left.Shr(1)))
	c.give(1, out)
}

const (
	base64JSStopped = base64Phase + 1
	base64JSModes   = base64JSStopped + 1
)

func base64JSStep(c *cursor) {
	c.If(c.first.Eq('=').Or(c.mode.Eq(base64JSStopped)), func() {
		c.mode.Set(base64JSStopped)
		c.skip(1)
	})
	c.base64Digit()
}

// A token's mode is its part and a phase.
const (
	jwtClaims    = base64Phase + 1
	jwtSignature = 2 * jwtClaims
	jwtModes     = jwtSignature + 1
)

func jwtStep(c *cursor) {
	c.If(c.mode.Eq(jwtSignature), func() { c.skip(1) })
	c.If(c.first.Eq('.'), func() {
		c.If(c.mode.Lt(jwtClaims), func() {
			c.mode.Set(jwtClaims)
			c.give(1, spelled("\n"))
		})
		c.mode.Set(jwtSignature)
		c.skip(1)
	})
	c.base64Digit()
}

const (
	strictPadding = base64Phase + 1
	strictModes   = strictPadding + 1
)

// base64StrictStep checks the whole of the padding, and the bits that it leaves over, at the last digit.
func base64StrictStep(c *cursor) {
	reject := func() {
		c.mode.Set(rejected)
		c.skip(1)
	}
	c.If(c.mode.Ge(strictPadding).Or(c.first.Eq(endOfRegion).And(c.mode.Eq(0))), func() { c.skip(1) })
	digit := c.table.Byte(c.first)
	c.If(digit.Eq(foreign), reject)
	c.If(c.has(1, "="), func() {
		secondOfFour := c.mode.Eq(3).And(digit.Has(15).Not()).And(c.has(2, "=")).And(c.peek(3).Eq(endOfRegion))
		thirdOfFour := c.mode.Eq(2).And(digit.Has(3).Not()).And(c.peek(2).Eq(endOfRegion))
		c.If(secondOfFour.Or(thirdOfFour).Not(), reject)
		out, _ := c.pushBits(c.mode.Shl(1), digit, 6)
		c.mode.Set(strictPadding)
		c.give(1, out)
	})
	c.base64Digit()
}
