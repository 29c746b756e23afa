package ir

import (
	"math"
	"reflect"

	"vyred/ir/internal/tree"
)

// Operand is a Value, a Var, a Go bool, or a Go integer of any type. An integer takes the type of the
// value that it is combined with, and must fit it.
type Operand = any

// Value is a result that never changes. It can be used to the end of the block that computed it.
type Value struct{ term }

// Var is a variable. Using it as a value reads it at that point.
type Var struct{ term }

// term carries the operators that values and variables share.
type term struct {
	b *Builder
	n *tree.Node
}

// Get returns the variable's present value.
func (v Var) Get() Value { return Value{term{v.b, v.read(v.b)}} }

// Set assigns to the variable.
func (v Var) Set(x Operand) { v.b.emit(tree.Set, tree.Void, v.n, v.b.operand(x, v.n.Type)) }

// SetIf assigns to the variable where cond holds, without a branch.
func (v Var) SetIf(cond, x Operand) { v.Set(v.b.Const(cond).Select(x, v)) }

// Inc adds to the variable.
func (v Var) Inc(x Operand) { v.Set(v.Add(x)) }

func (x term) read(b *Builder) *tree.Node {
	switch {
	case x.n == nil:
		b.fail("the Value or Var was never set")
		return b.emit(tree.Const, U32)
	case x.n.Op == tree.Var || x.n.Op == tree.VarArg:
		return b.emit(tree.Get, x.n.Type, x.n)
	}
	return x.n
}

// operand returns the node for x. A Go integer takes the type hint, if that is an integer type.
func (b *Builder) operand(x Operand, hint Type) *tree.Node {
	switch x := x.(type) {
	case Value:
		return x.read(b)
	case Var:
		return x.read(b)
	case bool:
		return &tree.Node{Op: tree.Const, Type: Bool, Imm: tree.Bit(x)}
	}
	var n int64
	switch v := reflect.ValueOf(x); {
	case v.CanInt():
		n = v.Int()
	case v.CanUint():
		n = int64(min(v.Uint(), math.MaxInt64))
	default:
		b.fail("a %T is not a Value, a Var, an integer or a bool", x)
	}
	t, low, high := U32, int64(0), int64(math.MaxUint32)
	if hint == I32 || hint != U32 && n < 0 {
		t, low, high = I32, math.MinInt32, math.MaxInt32
	}
	if n < low || n > high {
		b.fail("the constant %d does not fit %s", n, t)
	}
	return &tree.Node{Op: tree.Const, Type: t, Imm: uint32(n)}
}

// pair returns the nodes of two operands that should have one type.
func (b *Builder) pair(x, y Operand) (first, second *tree.Node) {
	if isTerm(x) || !isTerm(y) && b.operand(x, tree.Void).Type == I32 {
		first = b.operand(x, tree.Void)
		return first, b.operand(y, first.Type)
	}
	second = b.operand(y, tree.Void)
	return b.operand(x, second.Type), second
}

func isTerm(x Operand) bool {
	switch x.(type) {
	case Value, Var:
		return true
	}
	return false
}

// Type returns the type.
func (x term) Type() Type { return x.n.Type }

func (x term) unary(op tree.Op, t Type) Value { return x.b.value(op, t, x.read(x.b)) }

func (x term) binary(op tree.Op, y Operand) Value {
	return x.b.value(op, x.n.Type, x.read(x.b), x.b.operand(y, x.n.Type))
}

func (x term) compare(op tree.Op, y Operand, swap bool) Value {
	left, right := x.read(x.b), x.b.operand(y, x.n.Type)
	if swap {
		left, right = right, left
	}
	return x.b.value(op, Bool, left, right)
}

// Add returns x + y.
func (x term) Add(y Operand) Value { return x.binary(tree.Add, y) }

// Sub returns x - y.
func (x term) Sub(y Operand) Value { return x.binary(tree.Sub, y) }

// Mul returns x * y.
func (x term) Mul(y Operand) Value { return x.binary(tree.Mul, y) }

// Div returns x / y, rounded towards zero, or x if y is 0.
func (x term) Div(y Operand) Value { return x.binary(tree.Div, y) }

// Rem returns x % y, or 0 if y is 0.
func (x term) Rem(y Operand) Value { return x.binary(tree.Rem, y) }

// And returns x & y, for integers or bools.
func (x term) And(y Operand) Value { return x.binary(tree.And, y) }

// Or returns x | y, for integers or bools.
func (x term) Or(y Operand) Value { return x.binary(tree.Or, y) }

// Xor returns x ^ y, for integers or bools.
func (x term) Xor(y Operand) Value { return x.binary(tree.Xor, y) }

// Not flips a bool, or every bit of an integer.
func (x term) Not() Value { return x.unary(tree.Not, x.n.Type) }

// Shl returns x << (n % 32).
func (x term) Shl(n Operand) Value {
	return x.b.value(tree.Shl, x.n.Type, x.read(x.b), x.b.operand(n, U32))
}

// Shr returns x >> (n % 32), keeping the sign of an I32.
func (x term) Shr(n Operand) Value {
	return x.b.value(tree.Shr, x.n.Type, x.read(x.b), x.b.operand(n, U32))
}

// Bits returns width bits of x, from bit offset up.
func (x term) Bits(offset Operand, width int) Value { return x.Shr(offset).And(uint32(1)<<width - 1) }

// Has reports whether x shares a bit with mask.
func (x term) Has(mask Operand) Value { return x.And(mask).Ne(0) }

// Min returns the smaller of x and y.
func (x term) Min(y Operand) Value { return x.binary(tree.Min, y) }

// Max returns the larger of x and y.
func (x term) Max(y Operand) Value { return x.binary(tree.Max, y) }

// Eq reports x == y.
func (x term) Eq(y Operand) Value { return x.compare(tree.Eq, y, false) }

// Ne reports x != y.
func (x term) Ne(y Operand) Value { return x.compare(tree.Ne, y, false) }

// Lt reports x < y.
func (x term) Lt(y Operand) Value { return x.compare(tree.Lt, y, false) }

// Le reports x <= y.
func (x term) Le(y Operand) Value { return x.compare(tree.Le, y, false) }

// Gt reports x > y.
func (x term) Gt(y Operand) Value { return x.compare(tree.Lt, y, true) }

// Ge reports x >= y.
func (x term) Ge(y Operand) Value { return x.compare(tree.Le, y, true) }

// Between reports low <= x <= high.
func (x term) Between(low, high int) Value { return x.Sub(low).U32().Le(high - low) }

// Select returns then if the bool x holds, and otherwise if not.
func (x term) Select(then, otherwise Operand) Value {
	a, b := x.b.pair(then, otherwise)
	return x.b.value(tree.Select, a.Type, x.read(x.b), a, b)
}

// U32 returns the bits of an integer as a U32, and a bool as 0 or 1.
func (x term) U32() Value { return x.unary(tree.Convert, U32) }

// I32 returns the bits of an integer as an I32, and a bool as 0 or 1.
func (x term) I32() Value { return x.unary(tree.Convert, I32) }

// OnesCount counts the set bits of a U32.
func (x term) OnesCount() Value { return x.unary(tree.OnesCount, U32) }

// LeadingZeros counts the clear bits above the highest set bit of a U32; 32 for 0.
func (x term) LeadingZeros() Value { return x.unary(tree.LeadingZeros, U32) }

// TrailingZeros counts the clear bits below the lowest set bit of a U32; 32 for 0.
func (x term) TrailingZeros() Value { return x.unary(tree.TrailingZeros, U32) }

// Reverse reverses the bits of a U32.
func (x term) Reverse() Value { return x.unary(tree.Reverse, U32) }
