package js

import (
	"math"
	"slices"

	"vyred/internal/value"
)

func (ev *evaluator) unary(op string, v jsValue) jsValue {
	switch op {
	case "void":
		return jsValue{kind: isUndefined}
	case "typeof", "delete":
		return jsValue{}
	case "!":
		if truth, known := ev.truthy(v); known && !v.varies() {
			return boolean(!truth)
		}
		return unknownNumber(nil)
	case "+":
		return ev.arithmetic("*", v, number(1, nil))
	case "-":
		return ev.arithmetic("*", v, number(-1, nil))
	case "~":
		return ev.arithmetic("-", number(-1, nil), ev.arithmetic("|", v, number(0, nil)))
	case "new":
		// What a constructor returns is seldom what it makes.
		if v.kind == isUndefined {
			return jsValue{}
		}
	}
	return v
}

func (ev *evaluator) binary(op string, x jsValue, right *node, f *frame) jsValue {
	level := precedence(op)
	if level == logicalOr || level == logicalAnd {
		return ev.logical(op, x, right, f)
	}
	y := ev.eval(right, f)
	textual := func(v jsValue) bool { return v.kind == isString || v.kind == isList || v.kind == isFunction }
	mayBeText := func(v jsValue) bool { return v.kind == isUnknown && !v.isNumeric() || v.kind >= isObject }
	switch {
	case op == "+" && (textual(x) || textual(y)):
		return ev.concat(x, y)
	case op == "+" && (mayBeText(x) || mayBeText(y)):
		return ev.derived(x, y)
	case level == equality || level == relational:
		return ev.compare(op, x, y)
	}
	return ev.arithmetic(op, x, y)
}

// logical evaluates ||, && and ??.
func (ev *evaluator) logical(op string, x jsValue, right *node, f *frame) jsValue {
	truth, known := ev.truthy(x)
	if op == "??" {
		truth = !x.isNullish()
	}
	switch known = known && !x.varies() && (f == nil || !f.blind); {
	case known && truth == (op != "&&"):
		return x
	case known:
		return ev.eval(right, f)
	case op == "&&":
		// The left side is the result only if it is empty.
		x = jsValue{kind: isUndefined}
	}
	var y jsValue
	ev.branch(f, func() outcome { y = ev.eval(right, f); return goesOn }, nil)
	if op == "&&" && y.kind == isString {
		return y
	}
	return ev.either(x, y)
}

func (ev *evaluator) compare(op string, x, y jsValue) jsValue {
	var order float64
	strict := op == "===" || op == "!=="
	primitive := func(v jsValue) bool { return v.exact() && v.kind <= isString && !v.holdsBytes() }
	switch {
	case !primitive(x) || !primitive(y) || op == "in" || op == "instanceof" || x.kind != isNumber && x.varies() || y.kind != isNumber && y.varies():
		return unknownNumber(nil)
	case strict && x.kind != y.kind:
		order = math.NaN()
	case precedence(op) == equality && (x.isNullish() || y.isNullish()):
		if x.isNullish() != y.isNullish() {
			order = math.NaN()
		}
	case x.kind == isString && y.kind == isString:
		left, right := ev.units(x), ev.units(y)
		order = float64(slices.Compare(left.all(), right.all()))
		ev.Work += (left.len() + right.len()) >> 4
	default:
		m, _ := ev.toNumber(x)
		if n, _ := ev.toNumber(y); m != n {
			order = m - n
		}
	}
	switch op {
	case "<":
		return boolean(order < 0)
	case ">":
		return boolean(order > 0)
	case "<=":
		return boolean(order <= 0)
	case ">=":
		return boolean(order >= 0)
	case "==", "===":
		return boolean(order == 0)
	}
	return boolean(order != 0)
}

func (ev *evaluator) arithmetic(op string, x, y jsValue) jsValue {
	step := value.StepArithmetic
	if op == "^" {
		step = value.StepXOR
	}
	trail := x.origin().Or(y.origin())
	m, knownX := ev.toNumber(x)
	n, knownY := ev.toNumber(y)
	if !knownX || !knownY {
		if trail.Has(step) {
			return unknownNumber(trail)
		}
		return unknownNumber(trail.Residue().ThenUnknown(step))
	}
	out := number(calculate(op, m, n), nil)
	out.unsure = x.varies() || y.varies()
	// "A".charCodeAt(0) + i
	if at := trail.Span(); (x.counter || y.counter) && !trail.Decoded() && at.End-at.Start <= 1 {
		out.counter = true
		return out
	}
	// Of data and a key, the longer literal is the data.
	if s, t := x.origin(), y.origin(); s != nil && t != nil && !s.Decoded() && !t.Decoded() && t.At.End-t.At.Start > s.At.End-s.At.Start {
		trail = t
	}
	if trail != nil && !trail.Has(step) {
		trail = trail.Then(step)
	}
	out.trail = trail
	return out
}

func calculate(op string, m, n float64) float64 {
	switch op {
	case "+":
		return m + n
	case "-":
		return m - n
	case "*":
		return m * n
	case "/":
		return m / n
	case "%":
		return math.Mod(m, n)
	case "**":
		if math.IsNaN(n) || math.Abs(m) == 1 && math.IsInf(n, 0) {
			return math.NaN()
		}
		return math.Pow(m, n)
	}
	const shiftMask = 31
	switch i, j := toInt32(m), toInt32(n); op {
	case "^":
		return float64(i ^ j)
	case "&":
		return float64(i & j)
	case "|":
		return float64(i | j)
	case "<<":
		return float64(i << (j & shiftMask))
	case ">>":
		return float64(i >> (j & shiftMask))
	default:
		return float64(uint32(i) >> (j & shiftMask))
	}
}
