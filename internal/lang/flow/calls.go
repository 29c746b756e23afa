package flow

import (
	"maps"
	"slices"
	"strings"

	"vyred/internal/lex"
	"vyred/internal/value"
)

// Call is a call of a known name.
type Call struct {
	// Span is the name, and Whole the call with its receiver and arguments.
	lex.Span
	Whole lex.Span
	// Name is nil for a method.
	Name *Name
	Args []Value
	// Hidden is what concealed the name, if anything.
	Hidden *value.Datum
}

// Arg returns an argument, which is Unknown if it is missing.
func (c *Call) Arg(i int) Value {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return Value{}
}

// Keyword returns the argument with a keyword.
func (c *Call) Keyword(key string) Value {
	for _, argument := range c.Args {
		if argument.Key == key {
			return argument
		}
	}
	return Value{}
}

// With returns an action that takes the arguments at these places as its first, second and so on.
func With(action Action, places ...int) Action {
	return func(r *Reader, c *Call) Value {
		moved := *c
		moved.Args = make([]Value, len(places))
		for i, place := range places {
			moved.Args[i] = c.Arg(place)
		}
		return action(r, &moved)
	}
}

// From returns an action that ignores the arguments before a place.
func From(place int, action Action) Action {
	return func(r *Reader, c *Call) Value {
		moved := *c
		moved.Args = c.Args[min(place, len(c.Args)):]
		return action(r, &moved)
	}
}

// callAt reads the arguments of a call, whose callee ends with a token.
func (r *Reader) callAt(callee Value, name Token, start int) Value {
	arguments := r.Group()
	whole := lex.Span{Start: start, End: r.Last.End}
	r.userSinks(name, arguments, whole)
	if r.Stored() && len(arguments) > 0 && r.isProse(name, arguments[0]) {
		return Value{}
	}
	if r.checker.Unknown != nil && callee.Kind != Ref && name.IsName() {
		r.checker.Unknown(r, name.Text, &Call{Span: name.Span, Whole: whole, Args: arguments})
	}
	return r.call(callee, arguments, whole)
}

// isProse reports whether a call is more likely words in parentheses: they come after a space, or are bare
// where a variable would have a dollar sign.
func (r *Reader) isProse(name Token, argument Value) bool {
	return argument.Kind == Unknown && !strings.HasPrefix(argument.Var, "$") &&
		(!strings.HasPrefix(r.Text[name.End:], "(") || r.checker.StringOperators && argument.Var != "")
}

// Invoke calls a value on behalf of another call.
func (r *Reader) Invoke(c *Call, callee Value, arguments ...Value) Value {
	if r.depth >= maxDepth {
		return Value{}
	}
	r.depth++
	defer func() { r.depth-- }()
	return r.call(callee, arguments, c.Whole)
}

func (r *Reader) call(callee Value, arguments []Value, whole lex.Span) Value {
	if callee.Kind == Text && r.checker.StringOperators {
		callee = r.functionNamed(callee)
	}
	switch {
	case callee.Kind == Ref && callee.Ref.action != nil:
		v := r.perform(callee.Ref.action, &Call{Span: callee.Span, Whole: whole, Name: callee.Ref, Args: arguments, Hidden: callee.Data})
		if v.Kind == Ref && v.Data == nil {
			v.Data = callee.Data
		}
		return v
	case callee.Kind == Ref && callee.Ref.Member("()") != nil:
		return Value{Kind: Ref, Ref: callee.Ref.Member("()"), Data: callee.Data, Span: callee.Span}
	}
	telling := len(arguments) == 0 || r.inlining == 0
	for _, argument := range arguments {
		telling = telling || argument.rank() > 1 && argument.Kind != Self
		// Where functions are passed as strings, a bare name is a constant.
		if argument.Ref.IsSink() && !r.Stored() && !r.checker.StringOperators {
			r.call(argument, nil, whole)
		}
	}
	if callee.Kind == Func && telling {
		return r.inline(callee.fn, arguments)
	}
	return Value{}
}

// functionNamed returns the function that a string stands for.
func (r *Reader) functionNamed(name Value) Value {
	word := strings.TrimPrefix(r.Word(name), `\`)
	if word == "" || word[0] == '$' {
		return Value{}
	}
	v := RefTo(r.checker.Root.Member(r.checker.fold(word)))
	if v.Kind != Ref {
		v, _ = r.Lookup(r.checker.fold(word))
	}
	if v.Kind == Ref {
		v.Span, v.Data = name.Span, r.concealing(name, word)
	}
	return v
}

func (r *Reader) perform(action Action, c *Call) Value {
	v := action(r, c)
	if v.Key = ""; v.Kind == Ref && v.End == 0 {
		v.Span = c.Span
	}
	return r.noted(v)
}

// noted remembers decoded data, to be searched in its last form unless a sink runs it.
func (r *Reader) noted(v Value) Value {
	if v.Decoded() && !v.Data.Partial && v.Data.Trail.At.End > 0 {
		if r.decoded == nil {
			r.decoded = map[int]*value.Datum{}
		}
		if old, seen := r.decoded[v.Data.Trail.At.Start]; !seen || old != nil {
			r.decoded[v.Data.Trail.At.Start] = v.Data
		}
	}
	return v
}

func (r *Reader) inspectDecoded() {
	for _, at := range slices.Sorted(maps.Keys(r.decoded)) {
		if d := r.decoded[at]; d != nil {
			r.Inspect(d)
		}
	}
}
