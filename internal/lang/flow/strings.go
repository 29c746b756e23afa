package flow

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"vyred/internal/blob"
	"vyred/internal/value"
)

// Substring is the action of a function of a text, a start and an end.
func Substring(r *Reader, c *Call) Value {
	var bounds [3]*Value
	for i := 1; i < min(len(c.Args), 3); i++ {
		bounds[i-1] = &c.Args[i]
	}
	return r.slice(c.Arg(0), bounds)
}

// Same is the action of a function whose result is, for the rules, its first argument.
func Same(_ *Reader, c *Call) Value {
	v := c.Arg(0)
	v.Var = ""
	return v
}

// Bytes is the action of a function that makes a string of codes, of characters or of a string.
func Bytes(r *Reader, c *Call) Value {
	if v := c.Arg(0); v.Kind == Each && !v.numeric && !v.Decoded() {
		return v
	}
	if d := r.bytes(c.Arg(0)); d != nil {
		return TextOf(d)
	}
	return Value{}
}

// ListOf is the action of a function that makes a list of its arguments.
func ListOf(_ *Reader, c *Call) Value {
	if len(c.Args) == 1 && c.Args[0].Kind == List {
		return c.Args[0]
	}
	return NewList(c.Args...)
}

// Zip is the action of a function that pairs the elements of its arguments.
func Zip(_ *Reader, c *Call) Value {
	return Value{Kind: List, list: &list{items: c.Args, zipped: true}}
}

// Chr is the action of a function that gives the character with a code.
func Chr(r *Reader, c *Call) Value { return r.character(c.Arg(0)) }

// character counts as decoding only where the character could have been written out.
func (r *Reader) character(v Value) Value {
	switch {
	case v.Kind == Number && v.Num >= 0:
		d := value.New(utf8.AppendRune(nil, rune(v.Num)), &value.Trail{At: v.Span})
		if v.Num < utf8.RuneSelf && blob.IsWord(byte(v.Num)) {
			d = d.Step(value.StepCharCodes, r.Value(d))
		}
		return TextOf(d)
	case v.Kind == Each && v.Data == nil:
		return Value{Kind: Each, Data: r.transform(nil, value.StepCharCodes, nil)}
	case v.Kind == Each:
		return Value{Kind: Each, Data: v.Data}
	}
	return Value{}
}

// Ord is the action of a function that gives the code of a character.
func Ord(r *Reader, c *Call) Value {
	v := c.Arg(0)
	if word := r.Word(v); len(word) == 1 {
		return Value{Kind: Number, Num: int(word[0])}
	}
	if v.Kind != Each {
		return Value{}
	}
	return Value{Kind: Each, Data: v.Data, numeric: true}
}

// Reverse is the action of a function that reverses a text or a list. An unknown value may be any
// sequence, so its reversal says nothing.
func Reverse(r *Reader, c *Call) Value {
	switch v := c.Arg(0); {
	case v.Kind == List && v.list.codes == nil:
		items := slices.Clone(r.Items(v))
		slices.Reverse(items)
		return NewList(items...)
	case r.bytes(v) != nil:
		return TextOf(r.transform(r.bytes(v), value.StepReverse, func(data []byte) []byte { slices.Reverse(data); return data }))
	}
	return Value{}
}

// InPlace returns an action that also assigns its result to the variable in its first argument.
func InPlace(action Action) Action {
	return func(r *Reader, c *Call) Value {
		v := action(r, c)
		if target := c.Arg(0); !target.element && v.Kind != Unknown {
			r.Assign(target.Var, v)
			v.Var = target.Var
		}
		return v
	}
}

// Append is the action of a function that gives its first argument, a list or a text, with the others added.
func Append(r *Reader, c *Call) Value {
	v := c.Arg(0)
	for _, item := range c.Args[min(1, len(c.Args)):] {
		switch {
		case item.Kind == Each && item.Decoded() && (v.Kind != Text || item.numeric):
			v = TextOf(item.Data)
		case v.Kind == List && item.Kind == List:
			for _, inner := range r.Items(item) {
				v.list.add(inner)
			}
		case v.Kind == List:
			v.list.add(item)
		case v.Kind == Text:
			v = r.Concatenate(v, item)
		}
	}
	v.Var = ""
	return v
}

// Join is the action of a function of a list and a separator, in either order.
func Join(r *Reader, c *Call) Value {
	parts, separator := c.Arg(0), c.Arg(1)
	if separator.Kind == List || separator.Kind == Each {
		parts, separator = separator, parts
	}
	if separator.Kind != Text && len(c.Args) > 1 && separator.End > 0 {
		return Value{}
	}
	if parts.Kind != List {
		// A text stands for the list of its characters.
		if parts.Kind == Text && parts.Data.Short(0) {
			parts = separator
		}
		if parts.Decoded() && !parts.numeric {
			return TextOf(parts.Data)
		}
		return Value{}
	}
	whole := TextOf(value.New(nil, nil))
	for i, item := range r.Items(parts) {
		if i > 0 && separator.Kind == Text {
			whole = r.Concatenate(whole, separator)
		}
		whole = r.Concatenate(whole, item)
	}
	return r.Gathered(whole, parts.Span)
}

// Split is the action of a function of a text and a separator.
func Split(r *Reader, c *Call) Value {
	v, separator := c.Arg(0), r.Word(c.Arg(1))
	if v.Kind != Text {
		return Value{}
	}
	if !v.Data.Short(maxWord) || len(c.Args) > 1 && separator == "" {
		return TextOf(v.Data)
	}
	parts := NewList()
	for part := range bytes.SplitSeq(r.Value(v.Data), []byte(cmp.Or(separator, " "))) {
		parts.list.add(TextOf(v.Data.Step(value.StepSlice, part)))
	}
	r.Work += len(parts.list.items)
	return parts
}

// Replace is the action of a function of a text, what to replace in it, and the replacement.
func Replace(r *Reader, c *Call) Value {
	v, old := Same(r, c), []byte(r.Word(c.Arg(1)))
	if v.Kind != Text {
		return Value{}
	}
	if len(old) == 0 || v.Data.Unknown() {
		return v
	}
	with := r.datum(c.Arg(2))
	data, replacement := r.Value(v.Data), r.Value(with)
	r.Work += len(data) >> 4
	count := bytes.Count(data, old)
	if count == 0 || !r.affords(len(data)+count*len(replacement)) {
		return v
	}
	if with.Trail.Decoded() {
		before, after, _ := bytes.Cut(data, old)
		return r.Concatenate(r.Concatenate(TextOf(v.Data.Step(value.StepSlice, before)), c.Arg(2)), TextOf(v.Data.Step(value.StepSlice, after)))
	}
	v.Data = v.Data.Step(value.StepReplace, bytes.ReplaceAll(data, old, replacement))
	v.Data.Partial = v.Data.Partial || with.Partial
	return v
}

// Lower is the action of a function that puts a text in lower case.
func Lower(r *Reader, c *Call) Value {
	v := Same(r, c)
	if word := r.Word(v); word != strings.ToLower(word) {
		v.Data = v.Data.Step(value.StepReplace, []byte(strings.ToLower(word)))
	}
	return v
}
