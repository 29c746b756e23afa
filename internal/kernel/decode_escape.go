package kernel

import (
	"sync"

	"vyred/internal/entity"
	"vyred/ir"
)

func urlStep(c *cursor) {
	c.If(c.first.Eq('%'), func() {
		value := c.fixedHex(1, 2)
		c.If(value.Ne(noValue), func() { c.give(3, packed{value, 1}) })
	})
	c.copyByte()
}

func urlFormStep(c *cursor) {
	c.If(c.first.Eq('+'), func() { c.give(1, spelled(" ")) })
	urlStep(c)
}

// A step takes no second backslash, so what follows one is a mode.
const (
	unicodeText      = iota
	unicodeBackslash // At the second of two backslashes.
	unicodeJoined    // At a low surrogate that has been written with the high one.
	unicodeModes
)

func unicodeStep(c *cursor) {
	mode := c.mode.Get()
	c.mode.Set(unicodeText)
	c.If(c.first.Eq('\\').And(mode.Ne(unicodeBackslash)), func() {
		c.If(mode.Eq(unicodeJoined), func() { c.skip(6) })
		kind := c.peek(1)
		r, length := c.Var("r", noValue), c.Var("length", 6)
		c.If(kind.Eq('\\'), func() {
			c.mode.Set(unicodeBackslash)
		}).ElseIf(kind.Eq('x'), func() {
			value := c.fixedHex(2, 2)
			c.If(value.Ne(noValue), func() { c.give(4, packed{value, 1}) })
		}).ElseIf(kind.Eq('U'), func() {
			r.Set(c.fixedHex(2, 8))
			length.Set(10)
		}).ElseIf(kind.Eq('u'), func() {
			r.Set(c.fixedHex(2, 4))
			c.If(isHighSurrogate(r.Get()), func() {
				low := c.fixedHex(8, 4)
				c.If(c.has(6, `\u`).And(isLowSurrogate(low)), func() {
					r.Set(joinSurrogates(r.Get(), low))
					c.mode.Set(unicodeJoined)
				})
			})
		})
		c.If(isCharacter(r.Get()), func() { c.give(length, asUTF8(r.Get())) })
	})
	c.copyByte()
}

// A string's mode is a place, plus jsAfterHigh while a high surrogate is held: line continuations can put
// its low half any distance away.
const (
	jsText      = iota
	jsBackslash // At the second of two backslashes.
	jsBraces    // After `\u{`, in its leading zeros.
	jsClosing   // Up to the brace of an escape that has been read.
	jsAfterHigh
	jsModes = 2 * jsAfterHigh
)

func jsStringStep(c *cursor) {
	place, afterHigh := c.mode.And(jsAfterHigh-1), c.mode.Has(jsAfterHigh)
	moveTo := func(next int) { c.mode.Set(c.mode.And(jsAfterHigh).Or(next)) }
	// The step either names a code point r, or writes out as it is.
	r, length := c.Var("r", noValue), c.Var("length", 1)
	out, outSize := c.Var("out", c.first.And(0xFF)), c.Var("out_size", c.first.Ne(endOfRegion).U32())
	moveTo(jsText)
	c.If(place.Eq(jsClosing), func() {
		c.If(c.first.Ne('}'), func() { moveTo(jsClosing) })
		c.skip(1)
	}).ElseIf(place.Eq(jsBraces), func() {
		// Only eight zeros are kept for a malformed escape to copy, so the rest of it is within reach.
		c.If(c.has(0, "000000000"), func() {
			moveTo(jsBraces)
			c.skip(1)
		})
		value, digits := c.number(0, 15, 16)
		c.If(digits.Gt(0).And(value.Le(maxRune)).And(c.peek(digits).Eq('}')), func() {
			r.Set(value)
			moveTo(jsClosing)
		}).Else(func() {
			opening := spelled(`\u{`)
			out.Set(opening.word)
			outSize.Set(opening.size)
			length.Set(0)
		})
	}).ElseIf(place.Eq(jsText).And(c.first.Eq('\\')), func() {
		jsEscape(c, r, length, out, moveTo)
	})

	c.mode.Set(c.mode.And(jsAfterHigh - 1))
	c.If(afterHigh, func() {
		c.If(isLowSurrogate(r.Get()), func() { c.give(length, asUTF8(joinSurrogates(c.held.Get(), r.Get()))) })
		c.precede(spelled(string(rune(replacementRune))))
	})
	c.If(r.Eq(noValue), func() { c.give(length, packed{out, outSize}) })
	c.If(isHighSurrogate(r.Get()), func() {
		c.held.Set(r)
		c.mode.Inc(jsAfterHigh)
		c.skip(length)
	})
	c.give(length, asUTF8(isLowSurrogate(r.Get()).Select(replacementRune, r)))
}

// jsEscape reads what follows a backslash. It leaves its variables as they are to copy the backslash.
func jsEscape(c *cursor, r, length, out ir.Var, moveTo func(place int)) {
	kind := c.peek(1)
	named := func(value ir.Value, size ir.Operand) {
		r.Set(value)
		length.SetIf(value.Ne(noValue), size)
	}
	c.If(kind.Eq('x'), func() {
		named(c.fixedHex(2, 2), 4)
	}).ElseIf(kind.Eq('u'), func() {
		c.If(c.has(2, "{"), func() {
			moveTo(jsBraces)
			c.skip(3)
		})
		named(c.fixedHex(2, 4), 6)
	}).ElseIf(kind.Between('0', '7'), func() {
		value, digits := c.number(1, kind.Le('3').Select(3, 2), 8)
		named(value, digits.Add(1))
	}).ElseIf(kind.Eq('\\'), func() {
		moveTo(jsBackslash)
		c.skip(1)
	}).ElseIf(kind.Eq('\n').Or(kind.Eq('\r')), func() {
		c.skip(c.has(1, "\r\n").Select(3, 2))
	}).ElseIf(c.has(1, "\u2028").Or(c.has(1, "\u2029")), func() {
		c.skip(4)
	}).ElseIf(kind.Ne(endOfRegion), func() {
		out.Set(kind)
		for i, letter := range "bfnrtv" {
			out.SetIf(kind.Eq(letter), "\b\f\n\r\t\v"[i])
		}
		length.Set(2)
	})
}

// A numeric reference may have any number of digits. Its mode is a place, plus htmlHex.
const (
	htmlText  = 0
	htmlZeros = 1 // In the leading zeros.
	htmlRest  = 2 // In the digits of a number that has been written.
	htmlHex   = 2
	htmlModes = htmlRest + htmlHex + 1
)

// entityTable holds entity.C1, then three words for each node of the trie.
var entityTable = sync.OnceValue(func() []uint32 {
	var table []uint32
	for _, r := range entity.C1 {
		table = append(table, uint32(r))
	}
	for _, node := range entity.Trie() {
		table = append(table, uint32(node.Base)<<16|uint32(node.Parent), uint32(node.First), uint32(node.Second))
	}
	return table
})

func htmlStep(c *cursor) {
	c.If(c.mode.Ne(htmlText), func() { htmlNumber(c) })
	c.If(c.first.Eq('&'), func() {
		c.If(c.has(1, "#"), func() {
			hex := c.peek(2).Or(0x20).Eq('x')
			length := hex.Select(3, 2)
			c.If(hexDigit(c.peek(length)).Lt(hex.Select(16, 10)), func() {
				c.mode.Set(hex.Select(htmlZeros+htmlHex, htmlZeros))
				c.skip(length)
			})
		})
		htmlName(c)
	})
	c.copyByte()
}

func htmlNumber(c *cursor) {
	hex := c.mode.Gt(htmlRest)
	base := hex.Select(16, 10)
	c.If(c.mode.Eq(hex.Select(htmlRest+htmlHex, htmlRest)), func() {
		c.If(hexDigit(c.first).Lt(base), func() { c.skip(1) })
		c.mode.Set(htmlText)
		c.skip(c.first.Eq(';').U32())
	})
	c.If(c.first.Eq('0').And(hexDigit(c.peek(1)).Lt(base)), func() { c.skip(1) })
	value, _ := c.number(0, 8, base) // Eight digits are past maxRune in either base.
	r := c.Var("r", value.Ne(0).And(isCharacter(value)).Select(value, replacementRune))
	c.If(value.Between(0x80, 0x9F), func() { r.Set(c.table.Load(value.Sub(0x80))) })
	c.mode.Inc(htmlRest - htmlZeros)
	c.give(1, asUTF8(r.Get()))
}

// htmlName ends the step if a name follows the ampersand.
func htmlName(c *cursor) {
	field := func(node ir.Value, i int) ir.Value { return c.table.Load(node.Mul(3).Add(len(entity.C1) + i)) }
	node, found, length := c.Var("node", entity.Root), c.Var("found", 0), c.Var("length", 0)
	c.For(1, 1+entity.MaxName, func(i ir.Value) {
		child := field(node.Get(), 0).Shr(16).Add(c.peek(i))
		c.BreakIf(field(child, 0).And(0xFFFF).Ne(node))
		node.Set(child)
		c.If(field(child, 1).Ne(0), func() {
			found.Set(child)
			length.Set(i.Add(1))
		})
	})
	c.If(length.Ne(0), func() {
		c.precede(asUTF8(field(found.Get(), 1)))
		second := field(found.Get(), 2)
		c.If(second.Eq(0), func() { c.skip(length) })
		c.give(length, asUTF8(second))
	})
}
