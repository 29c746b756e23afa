package flow

import (
	"slices"

	"vyred/internal/value"
	"vyred/ops"
)

func (r *Reader) operate(op string, a, b Value) Value {
	switch {
	case a.Kind == Number && b.Kind == Number && op != ".":
		return arithmetic(op, a.Num, b.Num)
	case op == "^":
		return r.noted(r.xor(a, b))
	case a.Kind == Each && b.Kind == Number && op != ".":
		return r.noted(r.shift(op, a, b.Num))
	case op == "+" && a.Kind == List && b.Kind == List:
		return NewList(slices.Concat(r.Items(a), r.Items(b))...)
	case op == "+" && a.Kind == List:
		return NewList(append(slices.Clip(r.Items(a)), Value{})...)
	case op == r.checker.Concat:
		return r.Concatenate(a, b)
	case op == "%" && a.Kind == Text && b.Kind == List:
		return Printf(r, &Call{Args: append([]Value{a}, r.Items(b)...)})
	case op == "%" && a.Kind == Text:
		return Printf(r, &Call{Args: []Value{a, b}})
	}
	return Value{}
}

func arithmetic(op string, a, b int) Value {
	switch op {
	case "+":
		a += b
	case "-":
		a -= b
	case "*":
		a *= b
	case "^":
		a ^= b
	case "&":
		a &= b
	default:
		return Value{}
	}
	return Value{Kind: Number, Num: int(int32(a))}
}

// Concatenate joins two values as strings.
func (r *Reader) Concatenate(a, b Value) Value {
	left, right := r.datum(a), r.datum(b)
	switch {
	case left.Unknown() && right.Unknown():
		if trail := left.Trail.Or(right.Trail); trail.Decoded() {
			return TextOf(value.Unknown(trail))
		}
		return Value{}
	case left.Short(0):
		return TextOf(right)
	case right.Short(0):
		return TextOf(left)
	case !r.affords(len(r.Value(left)) + len(r.Value(right))):
		return TextOf(value.Unknown(left.Trail.Or(right.Trail)))
	}
	v := TextOf(r.Concat(left, right))
	if v.Data.Trail.Has(value.StepCharCodes) || v.Data.Trail.Has(value.StepTable) {
		r.noted(v)
	}
	return v
}

// affords reports whether a string of a length is worth building. Honest code doubles strings too, but
// a name can always be put together.
func (r *Reader) affords(length int) bool {
	return length <= maxWord/4 || length <= 2*len(r.Text)+1<<12 && r.hasSpare()
}

// hasSpare reports whether long values are still folded. They get only part of the unit's work, so that
// a table which is used often cannot keep the rest of the file from being read.
func (r *Reader) hasSpare() bool { return r.Work < 1<<18+8*len(r.Text) }

// transform applies a step to the bytes of d, which may be nil.
func (r *Reader) transform(d *value.Datum, step ops.ID, apply func(data []byte) []byte) *value.Datum {
	if d == nil {
		return value.Unknown((*value.Trail)(nil).Then(step))
	}
	if d.Partial || !d.Short(maxWord) && !r.hasSpare() {
		return value.Unknown(d.Trail.Then(step))
	}
	data := r.Value(d)
	r.Work += len(data) >> 4
	return d.Step(step, apply(slices.Clone(data)))
}

func eachByte(change func(i int, c byte) byte) func([]byte) []byte {
	return func(data []byte) []byte {
		for i, c := range data {
			data[i] = change(i, c)
		}
		return data
	}
}

// xor takes the longer operand for the data, and repeats the other as its key.
func (r *Reader) xor(a, b Value) Value {
	content := func(v Value) []byte {
		switch {
		case v.Kind == Number:
			return []byte{byte(v.Num)}
		case (v.Kind == Text || v.Kind == Each) && v.Data != nil && !v.Data.Partial:
			return r.Value(v.Data)
		}
		return nil
	}
	if a.Kind == Number || len(content(b)) > len(content(a)) && b.Kind != Number {
		a, b = b, a
	}
	v := Value{Kind: Each, numeric: !r.checker.StringOperators || a.numeric || a.Kind == Unknown && b.Kind != Text}
	var data *value.Datum
	if a.Kind == Text || a.Kind == Each {
		data = a.Data
	}
	key := content(b)
	if data != nil && len(key) == 0 {
		data = value.Unknown(data.Trail)
	}
	v.Data = r.transform(data, value.StepXOR, eachByte(func(i int, c byte) byte { return c ^ key[i%len(key)] }))
	if a.Kind == Text && r.checker.StringOperators {
		v.Kind = Text
	}
	return v
}

// shift is arithmetic on each byte.
func (r *Reader) shift(op string, v Value, n int) Value {
	switch {
	case op == "-":
		n = -n
	case op == "&" && n == 255, op == "%" && n == 256:
		return Value{Kind: Each, Data: v.Data, numeric: true}
	case op != "+":
		return Value{}
	}
	return Value{Kind: Each, numeric: true, Data: r.transform(v.Data, value.StepArithmetic, eachByte(func(_ int, c byte) byte { return c + byte(n) }))}
}

func (r *Reader) negate(op string, v Value) Value {
	switch {
	case op == "-" && v.Kind == Number:
		return Value{Kind: Number, Num: -v.Num}
	case op == "~" && (v.Kind == Each || v.Kind == Text && r.checker.StringOperators):
		return r.xor(v, Value{Kind: Number, Num: 255})
	}
	return Value{}
}

// slice cuts a text or a list by a start, an end and a stride, any of which may be nil.
func (r *Reader) slice(v Value, bounds [3]*Value) Value {
	if stride := bounds[2]; stride != nil && stride.Kind == Number && stride.Num == -1 {
		v.Var = ""
		return Reverse(r, &Call{Args: []Value{v}})
	}
	if v.Kind == List && bounds == [3]*Value{} {
		return v
	}
	if v.Kind != Text {
		return Value{}
	}
	vague := TextOf(value.Unknown(v.Data.Trail))
	if v.Data.Partial {
		return vague
	}
	data := r.Value(v.Data)
	at := [3]int{0, len(data), 1}
	for i, bound := range bounds {
		switch {
		case bound == nil:
		case bound.Kind != Number || i == 2 && bound.Num < 1:
			if v.Decoded() {
				return TextOf(v.Data)
			}
			return vague
		case bound.Num < 0:
			at[i] = max(0, len(data)+bound.Num)
		default:
			at[i] = min(bound.Num, len(data)+i/2)
		}
	}
	part := data[min(at[0], at[1]):at[1]:at[1]]
	if at[2] > 1 {
		var picked []byte
		for i := 0; i < len(part); i += at[2] {
			picked = append(picked, part[i])
		}
		r.Work += len(picked) >> 4
		part = picked
	}
	return TextOf(v.Data.Step(value.StepSlice, part))
}
