package tree

import "math/bits"

// Eval computes an arithmetic op as WGSL does. t is the type of the first argument; a Bool is 0 or 1.
func Eval(op Op, t Type, a, b, c uint32) uint32 {
	switch op {
	case Not:
		if t == Bool {
			return a ^ 1
		}
		return ^a
	case Convert:
		return a
	case OnesCount:
		return uint32(bits.OnesCount32(a))
	case LeadingZeros:
		return uint32(bits.LeadingZeros32(a))
	case TrailingZeros:
		return uint32(bits.TrailingZeros32(a))
	case Reverse:
		return bits.Reverse32(a)
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div, Rem:
		return divide(op, t, a, b)
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case Shl:
		return a << (b & 31)
	case Shr:
		if t == I32 {
			return uint32(int32(a) >> (b & 31))
		}
		return a >> (b & 31)
	case Min:
		return choose(less(t, a, b), a, b)
	case Max:
		return choose(less(t, a, b), b, a)
	case Eq:
		return Bit(a == b)
	case Ne:
		return Bit(a != b)
	case Lt:
		return Bit(less(t, a, b))
	case Le:
		return Bit(!less(t, b, a))
	case Select:
		return choose(a != 0, b, c)
	default:
		panic("ir: " + op.String() + " is not arithmetic")
	}
}

// Bit returns 1 for true and 0 for false.
func Bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func choose(first bool, a, b uint32) uint32 {
	if first {
		return a
	}
	return b
}

func less(t Type, a, b uint32) bool {
	if t == I32 {
		return int32(a) < int32(b)
	}
	return a < b
}

// divide takes a divisor of 0 as 1.
func divide(op Op, t Type, a, b uint32) uint32 {
	b = choose(b == 0, 1, b)
	if t == I32 {
		return choose(op == Div, uint32(int32(a)/int32(b)), uint32(int32(a)%int32(b)))
	}
	return choose(op == Div, a/b, a%b)
}
