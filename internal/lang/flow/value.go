package flow

import (
	"bytes"
	"slices"
	"strconv"

	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// Kind is what is known of a value.
type Kind uint8

// The kinds of Value.
const (
	// Unknown may still have Data, for its trail. That is decoded only for what an unknown function makes of decoded
	// data, which counts only if it is run as code.
	Unknown Kind = iota
	// Text is a string or bytes, perhaps with unknown parts.
	Text
	Number
	// Truth is true, false or null. Its Num is 1 or 0.
	Truth
	List
	// Ref is a Name.
	Ref
	// Func is a function that the file defines.
	Func
	// Each is a character or byte of Data, and stands for all of them in turn.
	Each
	// Command is a process that is being set up. Its items are the program and its arguments.
	Command
	// Object is a class that the file defines, or an instance of one.
	Object
)

// Value is the result of an expression.
type Value struct {
	Kind Kind
	// Binary says that a Text or an Each is made of bytes, in a language whose strings are made of characters.
	Binary bool
	// numeric says that an Each is a number, and element that the value is an item of variable Var.
	numeric, element bool
	// unsure says that a List may have other items, or that a Func may be another.
	unsure bool
	// picked says that a Text ends with a letter that was taken out of a list.
	picked bool
	// Span is the last name of a Ref, Func or Command, and otherwise the whole expression.
	lex.Span
	// Data is the content of a Text or an Each. For a Ref or a Command, it is what concealed the name, if anything.
	Data *value.Datum
	Num  int
	Ref  *Name
	// Var is the variable that the expression names, and Key its keyword as an argument or its key in a list.
	Var, Key string

	// list also holds, for a Ref, the arguments of the call that made it.
	list  *list
	fn    *Function
	class *class
	// Values are copied all the time, 16 bytes at once. If the last 16 overlapped, the next copy would have to wait for them.
	_ [8]byte
}

// TextOf returns the value that holds a datum.
func TextOf(d *value.Datum) Value { return Value{Kind: Text, Data: d} }

// Plain returns a text that no literal holds.
func Plain(text string) Value { return TextOf(value.New([]byte(text), nil)) }

// RefTo returns the value of a name, which is Unknown for nil.
func RefTo(name *Name) Value {
	if name == nil {
		return Value{}
	}
	return Value{Kind: Ref, Ref: name}
}

// Decoded reports whether the value is data that went through a decoding step.
func (v Value) Decoded() bool {
	return (v.Kind == Text || v.Kind == Each) && v.Data.Trail.Decoded()
}

// residue returns what still holds of the value after something unknown was done to it.
func (v Value) residue() *value.Trail {
	switch {
	case v.Kind == List:
		return v.list.residue
	case v.Data == nil || v.Kind == Ref || v.Kind == Command:
		return nil
	case v.numeric, v.Kind == Unknown:
		return v.Data.Trail.Undecoded()
	}
	return v.Data.Trail.Residue()
}

// traced returns a value of which only the trail is known.
func traced(trail *value.Trail) Value {
	switch {
	case trail == nil:
		return Value{}
	case trail.Decoded():
		return TextOf(value.Unknown(trail))
	}
	return Value{Data: value.Unknown(trail)}
}

// Vague returns what a step that cannot be folded makes of some values.
func Vague(values ...Value) Value {
	var trail *value.Trail
	for i := range values {
		trail = trail.Or(values[i].residue())
	}
	return traced(trail)
}

// abandoned is Vague for a step that a limit kept from being folded.
func abandoned(limit value.Limit, values ...Value) Value {
	return traced(Vague(values...).residue().Or(value.Abandoned(limit)))
}

// Doubted returns the value as one possibility among others that are not known.
func (v Value) Doubted() Value {
	switch v.Kind {
	case Text, Each:
		v.Data = v.Data.Doubted()
	case List, Func:
		v.unsure = true
	case Number, Truth:
		v.Kind, v.Num = Unknown, 0
	}
	return v
}

// rank orders values by how much there is to say about them.
func (v Value) rank() int {
	switch {
	case v.Kind == Ref && v.Ref.guards, v.Kind == Command:
		return 5
	case v.Decoded():
		return 4
	case v.Kind == Unknown && v.residue().Limit() != "":
		return 3
	case v.Kind == Unknown && v.Data == nil:
		return 0
	case v.Kind == Unknown, v.Kind == Number, v.Kind == Truth:
		return 1
	}
	return 2
}

// tells reports whether a function may show more when it is given the value than when nothing is known.
func (r *Reader) tells(v Value) bool {
	switch {
	case v.carries() || isPutOff(v):
		return true
	case v.Kind == Ref:
		return v.Ref.Matters() || v.Ref.action != nil || v.Ref.origin != 0 || len(v.Ref.members) > 0
	case v.Kind == Func:
		return v.fn.expression || r.hasSpot(v.fn.body)
	case v.Kind == List:
		return v.list.len() > 0
	}
	return v.rank() > 1 && v.Kind != Object
}

// Either returns the value that is one of two. Where they cannot be told in one, it is the more telling, in doubt.
func (r *Reader) Either(a, b Value) Value {
	if b.rank() > a.rank() {
		a, b = b, a
	}
	return r.with(r.either(a, b), only(moving|value.Imported, b))
}

func (r *Reader) either(a, b Value) Value {
	a.Var = ""
	switch {
	case a.Kind == Text && b.residue().Limit() != "":
		return Vague(a, b)
	case a.Kind == Text && b.Kind == Text && a.Data == b.Data:
	case a.Kind == Text && (b.Kind == Text || b.Kind == Unknown && b.Data != nil):
		r.Work += 4
		a.Data = value.Either(a.Data, r.datum(b))
	case a.Kind == List && b.Kind == List:
		return r.eitherList(a, b)
	case a.Kind == b.Kind && (a.Kind == Number || a.Kind == Truth) && a.Num == b.Num:
	case a.Kind == Unknown && b.Kind == Unknown && b.Data != nil:
		return Vague(a, b)
	default:
		return a.Doubted()
	}
	return a
}

// Alternatives gathers the values that an expression may have. The zero one has none.
type Alternatives struct {
	Value
	found bool
}

// Add notes one more.
func (a *Alternatives) Add(r *Reader, v Value) {
	if a.found {
		v = r.Either(a.Value, v)
	}
	a.Value, a.found = v, true
}

// Constant returns the bytes of a text that has no unknown parts.
func (r *Reader) Constant(v Value) ([]byte, bool) {
	if v.Kind != Text || v.Data.Partial {
		return nil, false
	}
	return r.Value(v.Data), true
}

// maxWord is more than the length of any name in a table. A longer text is no name, flag or key.
const maxWord = 256

// Word returns a text that is short and has no unknown parts, or "".
func (r *Reader) Word(v Value) string {
	if text, _ := r.Constant(v); len(text) <= maxWord {
		return lex.View(text)
	}
	return ""
}

// Integer returns a number, or what a language that converts by itself makes of a text of digits.
func (r *Reader) Integer(v Value) (int, bool) {
	if v.Kind == Text && r.checker.StringOperators && v.Data.Constant() {
		n, err := strconv.ParseInt(r.Word(v), 10, 32)
		return int(n), err == nil
	}
	return v.Num, v.Kind == Number
}

// concealing returns the data of a text if the literals that gave it do not spell out a word in it.
func (r *Reader) concealing(v Value, word string) *value.Datum {
	trail := v.Data.Trail
	if !trail.Altered() {
		return nil
	}
	if !trail.Decoded() {
		r.Work += (trail.At.End - trail.At.Start) >> 3
		for start, end := range lex.RunsOf(r.Map, ops.String, trail.At.Start, trail.At.End) {
			if bytes.Contains(bytes.ToLower(r.Bytes[start:end]), bytes.ToLower([]byte(word))) {
				return nil
			}
		}
	}
	return v.Data
}

// datum returns a value as part of a string.
func (r *Reader) datum(v Value) *value.Datum {
	switch v.Kind {
	case Text:
		return v.Data
	case Number:
		return value.New(strconv.AppendInt(nil, int64(v.Num), 10), nil)
	}
	return value.Unknown(v.residue())
}

// wide reports whether the elements of a Text or an Each are characters in UTF-8, and not bytes.
func (r *Reader) wide(v Value) bool { return (r.checker.Unicode || v.numeric) && !v.Binary }

// bytes returns a text, a list of characters or codes, or all that an Each stands for, as one datum.
func (r *Reader) bytes(v Value) *value.Datum {
	switch {
	case v.Kind == Each && v.numeric:
		return r.narrowed(v).Data
	case v.Kind == Text, v.Kind == Each:
		return v.Data
	case v.Kind != List || v.list.rest != nil:
		return value.Unknown(v.residue())
	}
	whole := Plain("")
	if v.list.codes != nil {
		whole.Data = value.New(nil, &value.Trail{At: v.Span}).Step(value.StepCharCodes, slices.Clip(v.list.codes))
	} else if !r.canFold(len(v.list.items)) {
		return abandoned(limitWork, v).Data
	}
	for _, item := range v.list.items {
		if item.Kind == Number {
			item = r.character(item)
		}
		whole = r.Concatenate(whole, item)
	}
	if v.isUnsure() {
		whole = whole.Doubted()
	}
	if whole.Kind != Text || whole.Data.Unknown() {
		return r.datum(whole)
	}
	return whole.Data.Relocate(v.Span)
}
