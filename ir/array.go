package ir

import (
	"slices"

	"vyred/ir/internal/tree"
)

// Array is an array of U32 words. Bytes and nibbles are packed in them from the low end.
type Array struct {
	b *Builder
	n *tree.Node
}

func (b *Builder) global(list *[]*tree.Node, name string, a tree.Array) Array {
	n := b.emit(tree.Global, tree.Void)
	n.Name, n.Array, n.Imm = name, &a, uint32(len(*list))
	*list = append(*list, n)
	return Array{b, n}
}

// Input declares the kernel's next buffer, which it only reads. A dispatch binds buffers in the order
// of their declarations.
func (b *Builder) Input(name string) Array {
	return b.global(&b.fn.Buffers, name, tree.Array{Space: tree.Input})
}

// Output declares the kernel's next buffer, which it may read and write.
func (b *Builder) Output(name string) Array {
	return b.global(&b.fn.Buffers, name, tree.Array{Space: tree.Output})
}

// AtomicOutput is Output for a buffer whose every access is atomic.
func (b *Builder) AtomicOutput(name string) Array {
	return b.global(&b.fn.Buffers, name, tree.Array{Space: tree.Output, Atomic: true})
}

// Shared declares an array of n words that a group shares. It starts as zeros.
func (b *Builder) Shared(name string, n int) Array {
	return b.global(&b.fn.Globals, name, tree.Array{Space: tree.Shared, Len: n})
}

// AtomicShared is Shared for an array whose every access is atomic.
func (b *Builder) AtomicShared(name string, n int) Array {
	return b.global(&b.fn.Globals, name, tree.Array{Space: tree.Shared, Len: n, Atomic: true})
}

// Table declares a constant array inside the shader. Drivers may copy it for each invocation, so keep
// it to a few dozen words, and bind larger tables as an Input.
func (b *Builder) Table(name string, words []uint32) Array {
	return b.global(&b.fn.Globals, name, tree.Array{Space: tree.Table, Len: len(words), Data: slices.Clone(words)})
}

// Private declares an array of n zeros for each invocation. It lives to the end of the current block.
func (b *Builder) Private(name string, n int) Array {
	node := b.emit(tree.Private, tree.Void)
	node.Name, node.Array = name, &tree.Array{Space: tree.Local, Len: n}
	return Array{b, node}
}

// Len returns the number of words.
func (a Array) Len() Value { return a.b.value(tree.Len, U32, a.n) }

// Load returns word i.
func (a Array) Load(i Operand) Value { return a.b.value(tree.Load, U32, a.n, a.b.operand(i, U32)) }

// LoadOr returns word i, or fallback if i is out of range.
func (a Array) LoadOr(i, fallback Operand) Value {
	index, word := a.b.Const(i), a.b.Var("word", fallback)
	a.b.If(index.Lt(a.Len()), func() { word.Set(a.Load(index)) })
	return word.Get()
}

// Store sets word i.
func (a Array) Store(i, word Operand) {
	a.b.emit(tree.Store, tree.Void, a.n, a.b.operand(i, U32), a.b.operand(word, U32))
}

// Load4 returns words 4i to 4i+3 of a buffer in one access, which is up to four times faster when
// neighbouring invocations read far apart. A buffer that is accessed by quads cannot take Store.
func (a Array) Load4(i Operand) [4]Value {
	quad := a.b.emit(tree.Load4, tree.Quad, a.n, a.b.operand(i, U32))
	var words [4]Value
	for j := range words {
		words[j] = a.b.value(tree.Extract, U32, quad)
		words[j].n.Imm = uint32(j)
	}
	return words
}

// Store4 sets words 4i to 4i+3 of a buffer in one access.
func (a Array) Store4(i, w0, w1, w2, w3 Operand) {
	args := []*tree.Node{a.n}
	for _, x := range []Operand{i, w0, w1, w2, w3} {
		args = append(args, a.b.operand(x, U32))
	}
	a.b.emit(tree.Store4, tree.Void, args...)
}

// Half returns the i'th 16 bits.
func (a Array) Half(i Operand) Value { return a.packed(i, 1, 4) }

// Byte returns byte i.
func (a Array) Byte(i Operand) Value { return a.packed(i, 2, 3) }

// Nibble returns the i'th four bits.
func (a Array) Nibble(i Operand) Value { return a.packed(i, 3, 2) }

func (a Array) packed(i Operand, logPerWord, logWidth int) Value {
	index := a.b.Const(i)
	// Shifts count modulo 32, which drops the part of the index that chose the word.
	return a.Load(index.Shr(logPerWord)).Bits(index.Shl(logWidth), 1<<logWidth)
}

// StoreByte sets byte i to the low byte of x. Invocations may share a word only in an atomic array.
func (a Array) StoreByte(i, x Operand) {
	index := a.b.Const(i)
	at, shift := index.Shr(2), index.Shl(3)
	change := a.Load(at).Shr(shift).Xor(x).And(0xff).Shl(shift)
	a.atomic(tree.Xor, at, change).n.Imm = mayBePlain
}

// mayBePlain marks an Atomic that becomes a load and a store if its array turns out not to be atomic.
const mayBePlain = 1

func (a Array) atomic(op tree.Op, i, x Operand) Value {
	v := a.b.value(tree.Atomic, U32, a.n, a.b.operand(i, U32), a.b.operand(x, U32))
	v.n.Combine = op
	return v
}

// AtomicAdd adds x to word i. Like every atomic, it returns the word's earlier value.
func (a Array) AtomicAdd(i, x Operand) Value { return a.atomic(tree.Add, i, x) }

// AtomicAnd clears the bits of word i that x lacks.
func (a Array) AtomicAnd(i, x Operand) Value { return a.atomic(tree.And, i, x) }

// AtomicOr sets the bits of x in word i.
func (a Array) AtomicOr(i, x Operand) Value { return a.atomic(tree.Or, i, x) }

// AtomicXor flips the bits of x in word i.
func (a Array) AtomicXor(i, x Operand) Value { return a.atomic(tree.Xor, i, x) }

// AtomicMin lowers word i to x.
func (a Array) AtomicMin(i, x Operand) Value { return a.atomic(tree.Min, i, x) }

// AtomicMax raises word i to x.
func (a Array) AtomicMax(i, x Operand) Value { return a.atomic(tree.Max, i, x) }

// AtomicSwap sets word i to x.
func (a Array) AtomicSwap(i, x Operand) Value { return a.atomic(tree.Set, i, x) }
