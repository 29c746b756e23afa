package flow

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"vyred/internal/value"
	"vyred/ops"
)

// Same is the action of a function whose result is, for the rules, its first argument.
func Same(_ *Reader, c *Call) Value {
	v := c.Arg(0)
	v.Var, v.element = "", false
	return v
}

// Transform applies a step to a copy of the bytes of v. Apply reports false where the engine throws or fails.
func (r *Reader) Transform(v Value, step ops.ID, apply func(data []byte) ([]byte, bool)) Value {
	r.sensed++
	d := r.bytes(v)
	if d.Partial {
		return TextOf(value.Unknown(d.Trail.Residue().ThenUnknown(step)))
	}
	data := r.Value(d)
	if !r.affords(len(data)) {
		return TextOf(value.Unknown(d.Trail.Then(step).Or(value.Abandoned(limitWork))))
	}
	r.Work += len(data) >> 3
	if out, ok := apply(slices.Clone(data)); ok {
		return Value{Kind: Text, Data: d.Step(step, out), Binary: v.Binary}
	}
	return TextOf(value.Unknown(d.Trail.Then(step)))
}

// EachByte returns a step for Transform that changes each byte by itself.
func EachByte(change func(c byte) byte) func([]byte) ([]byte, bool) {
	return func(data []byte) ([]byte, bool) {
		for i, c := range data {
			data[i] = change(c)
		}
		return data, true
	}
}

// Edit returns what everyday string handling makes of a text, which may have unknown parts. Change must leave
// its argument as it is, and reports false if it cannot tell.
func (r *Reader) Edit(v Value, step ops.ID, change func(data []byte) ([]byte, bool)) Value {
	if v.Var, v.element = "", false; v.Kind != Text {
		return Value{}
	}
	data := r.Value(v.Data)
	if !r.affords(len(data)) {
		return abandoned(limitWork, v)
	}
	r.Work += len(data) >> 4
	switch out, ok := change(data); {
	case !ok:
		return Value{}
	case bytes.Equal(out, data) && !v.Data.Varies():
	case bytes.Equal(out, data) || step == "":
		v.Data = v.Data.With(out)
	default:
		v.Data = v.Data.Step(step, out)
	}
	return v
}

// Substring is the action of a function of a text, a start and an end.
func Substring(r *Reader, c *Call) Value {
	var bounds [3]*Value
	for i := 1; i < min(len(c.Args), 3); i++ {
		bounds[i-1] = &c.Args[i]
	}
	return r.slice(c.Arg(0), bounds)
}

// Reverse is the action of a function that reverses a text or a list. An unknown value may be any
// sequence, so its reversal says nothing.
func Reverse(r *Reader, c *Call) Value {
	v := r.slice(c.Arg(0), [3]*Value{2: {Kind: Number, Num: -1}})
	if v.Kind == Each && !v.numeric {
		v.Kind = Text
	}
	return v
}

// maxRepeated is the length past which a text that is repeated is stood in for by its two ends.
const maxRepeated = 64 << 10

// Repeat is the action of a function of a text and how often it is to be had.
func Repeat(r *Reader, c *Call) Value {
	text, known := r.Constant(c.Arg(0))
	times, counted := r.Integer(c.Arg(1))
	switch size := len(text) * max(0, times); {
	case !known || !counted:
		return Value{}
	case size > maxRepeated:
		return r.Concatenate(r.Concatenate(c.Arg(0), Value{}), c.Arg(0))
	case !r.affords(size):
		return abandoned(limitWork, c.Arg(0))
	default:
		r.Work += size >> 4
	}
	return r.Edit(c.Arg(0), value.StepReplace, func([]byte) ([]byte, bool) { return bytes.Repeat(text, max(0, times)), true })
}

// Join is the action of a function of a list and a separator, which may be missing.
func Join(r *Reader, c *Call) Value {
	parts, separator := c.Arg(0), Plain("")
	if len(c.Args) > 1 {
		separator = c.Args[1]
	}
	switch between, known := r.Constant(separator); {
	case parts.Kind == List:
	case !known || parts.numeric || parts.Kind != Text && parts.Kind != Each:
		return Value{}
	case len(between) == 0 || parts.Data.Unknown():
		return Value{Kind: Text, Data: parts.Data, Binary: parts.Binary}
	default:
		// A text stands for the list of its characters.
		parts.Kind = Text
		return r.Edit(parts, value.StepReplace, func(data []byte) ([]byte, bool) {
			if !r.affords(len(data) * (len(between) + valueSize/4)) {
				return nil, false
			}
			r.Work += len(data) * (1 + len(between)>>4)
			return bytes.Join(r.characters(parts, data), between), !parts.Data.Partial
		})
	}
	whole := Plain("")
	for i, item := range r.Items(parts) {
		if r.Work += 6; r.Exhausted() {
			return abandoned(limitWork, parts)
		}
		if i > 0 {
			whole = r.Concatenate(whole, separator)
		}
		whole = r.Concatenate(whole, item)
	}
	if parts.isUnsure() {
		whole = whole.Doubted()
	}
	return r.Gathered(whole, parts.Span)
}

func (r *Reader) characters(v Value, data []byte) [][]byte {
	if r.wide(v) {
		return bytes.Split(data, nil)
	}
	return slices.Collect(slices.Chunk(data, 1))
}

// Parts returns the list of the pieces that cut yields of a text.
func (r *Reader) Parts(v Value, cut func(data []byte, yield func([]byte)) bool) Value {
	if v.Kind != Text || v.Data.Unknown() {
		return Value{}
	}
	data := r.Value(v.Data)
	if !r.canFold(len(data)) {
		return abandoned(limitWork, v)
	}
	r.Work += len(data) >> 3
	parts := r.NewList()
	parts.unsure = !v.Data.Constant()
	ok := cut(data, func(piece []byte) {
		if r.Work++; parts.list.rest == nil {
			r.Work += 8
			d := v.Data.Step(value.StepSlice, slices.Clip(piece))
			d.Partial = d.Partial && bytes.Contains(piece, []byte(value.Hole))
			r.add(parts.list, Value{Kind: Text, Data: d, Binary: v.Binary})
		}
	})
	if !ok {
		return Value{}
	}
	return parts
}

// Split is the action of a function of a text, a separator, and how many cuts to make at most.
func Split(r *Reader, c *Call) Value {
	separator, known := r.Constant(c.Arg(1))
	cuts := -1
	if len(c.Args) > 2 {
		if cuts, known = c.Args[2].Num, known && c.Args[2].Kind == Number; cuts < 0 {
			cuts = -1
		}
	}
	if !known || len(separator) == 0 {
		return Value{}
	}
	return r.Parts(c.Arg(0), func(data []byte, yield func([]byte)) bool {
		for ; cuts != 0; cuts-- {
			piece, rest, found := bytes.Cut(data, separator)
			if !found {
				break
			}
			yield(piece)
			data = rest
		}
		yield(data)
		return true
	})
}

// Fields is the action of a function that splits a text at white space.
func Fields(r *Reader, c *Call) Value {
	return r.Parts(c.Arg(0), func(data []byte, yield func([]byte)) bool {
		for piece := range bytes.FieldsFuncSeq(data, r.isSpace(c.Arg(0))) {
			yield(piece)
		}
		return true
	})
}

func (r *Reader) isSpace(v Value) func(rune) bool {
	switch {
	case r.checker.StringOperators:
		return func(c rune) bool { return strings.ContainsRune(" \t\n\r\v\x00", c) }
	case v.Binary && r.checker.Indented:
		return func(c rune) bool { return c < utf8.RuneSelf && unicode.IsSpace(c) }
	case r.checker.Unicode:
		return func(c rune) bool { return unicode.IsSpace(c) || c >= 0x1C && c <= 0x1F }
	}
	return unicode.IsSpace
}

// Trim returns the action of a function that takes the characters of its second argument, or else white space,
// off the ends of its first.
func Trim(left, right bool) Action {
	return func(r *Reader, c *Call) Value {
		v, step := c.Arg(0), ops.ID("")
		if v.Kind != Text || v.Data.Unknown() {
			return Same(r, c)
		}
		trims := r.isSpace(v)
		if len(c.Args) > 1 && c.Args[1].Kind != Truth {
			set := r.Word(c.Args[1])
			// trim($s, "a..z") names a range, and a byte is no character.
			if set == "" || strings.Contains(set, "..") && r.checker.StringOperators || !r.wide(v) && !isASCII([]byte(set)) ||
				v.Data.Partial && strings.Contains(set, value.Hole) {
				return Value{}
			}
			trims, step = func(c rune) bool { return strings.ContainsRune(set, c) }, value.StepSlice
		} else if v.Data.Trail.Altered() && !v.Decoded() {
			step = value.StepSlice
		}
		return r.Edit(v, step, func(data []byte) ([]byte, bool) {
			if left {
				data = bytes.TrimLeftFunc(data, trims)
			}
			if right {
				data = bytes.TrimRightFunc(data, trims)
			}
			return slices.Clip(data), true
		})
	}
}

// Replace is the action of a function of a text, what to replace in it, the replacement, and how often at most.
func Replace(r *Reader, c *Call) Value {
	v, with := Same(r, c), r.datum(c.Arg(2))
	old, known := r.Constant(c.Arg(1))
	if v.Kind != Text || !known || v.Data.Unknown() || v.Data.Partial && bytes.Contains(old, []byte(value.Hole)) || len(old) == 0 && !r.wide(v) {
		return Value{}
	}
	data, replacement := r.Value(v.Data), r.Value(with)
	if !r.canFold(len(data)) {
		return abandoned(limitWork, c.Args...)
	}
	r.Work += len(data) >> 4
	count := bytes.Count(data, old)
	if len(c.Args) > 3 {
		if c.Args[3].Kind != Number {
			return Value{}
		} else if c.Args[3].Num >= 0 {
			count = min(count, c.Args[3].Num)
		}
	}
	if c.Arg(1).Data.Varies() || v.Data.Varies() || v.Data.Partial && !with.Constant() {
		v.Data = v.Data.Doubted()
	}
	if count == 0 {
		return v
	}
	if !r.affords(len(data) + count*len(replacement)) {
		return abandoned(limitMemory, c.Args...)
	}
	r.Work += count>>2 + count*len(replacement)>>4
	// "run(PAYLOAD)".replace("PAYLOAD", decoded) has the history of both.
	d := v.Data.Step(value.StepReplace, bytes.Replace(data, old, replacement, count))
	d.Trail, d.Partial, d.Unsure = d.Trail.Or(with.Trail.Residue()), d.Partial || with.Partial, d.Unsure || with.Varies()
	v.Data = d
	return v
}

// Lower and Upper are the actions of functions that change the case of letters.
var Lower, Upper = changeCase('A', 'a'), changeCase('a', 'A')

func changeCase(from, to byte) Action {
	return func(r *Reader, c *Call) Value {
		return r.Edit(c.Arg(0), value.StepReplace, func(data []byte) ([]byte, bool) {
			out, _ := EachByte(func(c byte) byte {
				if c >= from && c < from+26 {
					return c - from + to
				}
				return c
			})(slices.Clone(data))
			// Each language has its own ways with the other letters.
			return out, isASCII(data) || c.Arg(0).Binary || r.checker.StringOperators
		})
	}
}

// ParseInteger is the action of a function of digits and their base, which defaults to 10.
func ParseInteger(r *Reader, c *Call) Value {
	v, base := c.Arg(0), Value{Kind: Number, Num: 10}
	if len(c.Args) > 1 {
		base = c.Args[1]
	}
	if v.Kind == Number || v.numeric {
		return Same(r, c)
	}
	if digits := r.Word(v); digits != "" && v.Data.Constant() && base.Kind == Number && base.Num > 1 {
		if n, err := strconv.ParseInt(strings.TrimSpace(digits), base.Num, 32); err == nil {
			return Value{Kind: Number, Num: int(n)}
		}
	}
	return Unrelated(r, c)
}
