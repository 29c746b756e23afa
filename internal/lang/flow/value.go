package flow

import (
	"strconv"
	"strings"

	"vyred/internal/lex"
	"vyred/internal/value"
)

// Kind is what is known of a value.
type Kind uint8

// The kinds of Value.
const (
	Unknown Kind = iota
	// Text is a string or bytes, perhaps with unknown parts.
	Text
	Number
	List
	// Ref is a Name.
	Ref
	// Func is a function that the file defines.
	Func
	// Each is a character or byte of Data, and stands for all of them in turn.
	Each
	// Command is a process that is being set up. Its items are the program and its arguments.
	Command
	// Self is the object or class that a method belongs to.
	Self
)

// Value is the result of an expression.
type Value struct {
	Kind Kind
	// numeric says that an Each is a number, and element that the value is an item of variable Var.
	numeric, element bool
	// Span is the last name of a Ref, Func or Command, and otherwise the whole expression.
	lex.Span
	// Data is the content of a Text or an Each. For a Ref or a Command, it is what concealed the name, if anything.
	Data *value.Datum
	Num  int
	Ref  *Name
	// Var is the variable that the expression names, and Key its keyword as an argument or its key in a list.
	Var, Key string

	list *list
	fn   *Function
}

// list holds items, or only their codes for as long as all of them are bytes.
type list struct {
	items []Value
	codes []byte
	// zipped says that a loop takes an element of each item at once.
	zipped bool
}

// maxItems bounds a list of anything but bytes. Past it, an item is kept only in place of a duller one.
const maxItems = 4096

// NewList returns a list of items.
func NewList(items ...Value) Value {
	v := Value{Kind: List, list: &list{}}
	for _, item := range items {
		v.list.add(item)
	}
	return v
}

func (l *list) add(v Value) {
	if v.Kind == Number && v.Key == "" && v.Num >= -128 && v.Num < 256 && l.items == nil {
		l.codes = append(l.codes, byte(v.Num))
		return
	}
	if l.codes != nil {
		l.items, l.codes = l.all(), nil
	}
	if v.Var = ""; len(l.items) < maxItems {
		l.items = append(l.items, v)
	} else {
		l.items[maxItems-1] = Either(l.items[maxItems-1], v)
	}
}

func (l *list) all() []Value {
	if l.codes == nil {
		return l.items
	}
	items := make([]Value, min(len(l.codes), maxItems))
	for i := range items {
		items[i] = Value{Kind: Number, Num: int(l.codes[i])}
	}
	return items
}

// Items returns the items of a List or a Command, and nil for any other value.
func (r *Reader) Items(v Value) []Value {
	if v.list == nil {
		return nil
	}
	l := *v.list
	if !r.hasSpare() {
		l.items, l.codes = l.items[:min(len(l.items), maxWords):min(len(l.items), maxWords)], l.codes[:min(len(l.codes), maxWords)]
	}
	items := l.all()
	r.Work += len(items) >> 2
	return items
}

// TextOf returns the value that holds a datum.
func TextOf(d *value.Datum) Value { return Value{Kind: Text, Data: d} }

// RefTo returns the value of a name, which is Unknown for nil.
func RefTo(name *Name) Value {
	if name == nil {
		return Value{}
	}
	return Value{Kind: Ref, Ref: name}
}

// Decoded reports whether the value is data that went through a decoding step.
func (v Value) Decoded() bool {
	return (v.Kind == Text || v.Kind == Each) && v.Data != nil && v.Data.Trail.Decoded()
}

// rank orders values by how much there is to say about them.
func (v Value) rank() int {
	switch {
	case v.Kind == Ref && v.Ref.guards, v.Kind == Command:
		return 4
	case v.Decoded():
		return 3
	case v.Kind == Unknown:
		return 0
	case v.Kind == Number:
		return 1
	}
	return 2
}

// Either returns the more telling of two values that an expression may have, or else the first.
func Either(a, b Value) Value {
	if b.rank() > a.rank() {
		a = b
	}
	a.Var = ""
	return a
}

// maxWord is the length of the longest text that is taken for a name, a flag or a key.
const maxWord = 256

// Word returns a short text that is wholly known, or "".
func (r *Reader) Word(v Value) string {
	if v.Kind != Text || v.Data.Partial || !v.Data.Short(maxWord) {
		return ""
	}
	return string(r.Value(v.Data))
}

// concealing returns the data of a text if the code that gave it does not spell out a word in it.
func (r *Reader) concealing(v Value, word string) *value.Datum {
	trail := v.Data.Trail
	if !trail.Altered() {
		return nil
	}
	if at := trail.At; !trail.Decoded() && strings.Contains(strings.ToLower(r.Text[at.Start:min(at.End, at.Start+4*maxWord)]), strings.ToLower(word)) {
		return nil
	}
	return v.Data
}

// datum returns a value as part of a string.
func (r *Reader) datum(v Value) *value.Datum {
	switch {
	case v.Kind == Text, v.Kind == Each && v.Decoded() && !v.numeric:
		return v.Data
	case v.Kind == Number:
		return value.New(strconv.AppendInt(nil, int64(v.Num), 10), nil)
	}
	return value.Unknown(nil)
}

// bytes returns a text, a list of characters or codes, or all that an Each stands for, as one datum or nil.
func (r *Reader) bytes(v Value) *value.Datum {
	switch v.Kind {
	case Text, Each:
		return v.Data
	case List:
		if v.list.codes != nil {
			return value.New(nil, &value.Trail{At: v.Span}).Step(value.StepCharCodes, v.list.codes)
		}
		var whole Value
		for i, item := range r.Items(v) {
			if item.Kind == Number {
				item = r.character(item)
			}
			if i > 0 {
				item = r.Concatenate(whole, item)
			}
			whole = item
		}
		if whole.Kind == Text {
			return whole.Data.Relocate(v.Span)
		}
	}
	return nil
}

// ElementOf returns the value of a variable that loops over v.
func (r *Reader) ElementOf(v Value) Value {
	switch {
	case v.Kind == Each:
		return v
	case v.Kind == Text:
		return Value{Kind: Each, Data: v.Data}
	case v.Kind != List:
		return Value{}
	case v.list.codes != nil || len(v.list.items) > 0 && v.list.items[0].Kind == Number:
		return Value{Kind: Each, Data: r.bytes(v), numeric: true}
	}
	var best Value
	for _, item := range r.Items(v) {
		best = Either(best, item)
	}
	if best.Kind == Text && !best.Decoded() {
		return Value{}
	}
	best.Key = ""
	return best
}
