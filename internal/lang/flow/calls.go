package flow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
)

// Call is a call of a known name.
type Call struct {
	// Span is the name, and Whole the call with its receiver and arguments.
	lex.Span
	Whole lex.Span
	// Name is nil for a method.
	Name *Name
	// Title is what messages call a sink that has no Name, if not what its row does.
	Title string
	Args  []Value
	// Hidden is what concealed the name, if anything.
	Hidden *value.Datum

	// made holds the arguments of the call that made the receiver.
	made []Value
	// receiver holds them too, for a call that replaces them.
	receiver *list
	// escapes says that the name is handed on, so that its arguments are not seen.
	escapes bool
}

// Arg returns an argument, which is Unknown if it is missing.
func (c *Call) Arg(i int) Value {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return Value{}
}

// Option returns the argument with a keyword or else at a place, and whether there is one.
func (c *Call) Option(place int, key string) (v Value, given bool) {
	for i, argument := range c.Args {
		if argument.Key == "" && i == place || argument.Key != "" && argument.Key == key {
			v, given = argument, true
		}
	}
	return v, given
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

// Apply returns what an action makes of some values.
func (r *Reader) Apply(action Action, arguments ...Value) Value {
	return r.perform(action, &Call{Args: arguments})
}

// callAt reads the arguments of a call, whose callee ends with a token.
func (r *Reader) callAt(callee Value, name Token, start int) Value {
	r.Work += 2
	defer r.giveBack(r.lent)
	arguments := r.borrowedGroup()
	whole := lex.Span{Start: start, End: r.Last.End}
	if callee.Kind != Func && callee.Kind != Object {
		r.usesWhole(whole, arguments...)
	}
	if v, known := r.callBySpelling(name, Value{}, callee.Kind == Ref, arguments, whole); known {
		return v
	}
	if r.Stored() && len(arguments) > 0 && r.isProse(name, arguments[0]) {
		return Value{}
	}
	return r.call(callee, arguments, whole)
}

func (r *Reader) callBySpelling(name Token, receiver Value, known bool, arguments []Value, whole lex.Span) (Value, bool) {
	rows := r.spelledRows(name, known)
	if rows == nil {
		return Value{}, false
	}
	return r.applyRows(rows, &Call{Span: name.Span, Whole: whole, Args: slices.Clone(arguments), Hidden: r.Spelled(Value{Kind: Ref}, name).Data, made: []Value{receiver}})
}

// isProse reports whether a call is more likely words in parentheses: they come after a space, or are bare
// where a variable would have a dollar sign.
func (r *Reader) isProse(name Token, argument Value) bool {
	return argument.Kind == Unknown && argument.Data == nil && !strings.HasPrefix(argument.Var, "$") &&
		(!strings.HasPrefix(r.Text[name.End:], "(") || r.checker.StringOperators && argument.Var != "")
}

// Invoke calls a value on behalf of another call.
func (r *Reader) Invoke(c *Call, callee Value, arguments ...Value) Value {
	if !r.Descend() {
		return Value{}
	}
	defer r.Ascend()
	return r.call(callee, arguments, c.Whole)
}

func (r *Reader) call(callee Value, arguments []Value, whole lex.Span) Value {
	// helper()(x), $name(x)
	if callee.Kind == Unknown || callee.Kind == Text {
		if r.want(callee); r.checker.StringOperators && (strings.HasPrefix(callee.Var, "$") || callee.Kind == Text) {
			r.sensed++
			callee = r.functionNamed(callee)
		}
	}
	switch callee.Kind {
	case Ref:
		if name := callee.Ref; name.rows != nil || name.action != nil || name.origin != 0 || name.Member("()") != nil {
			return r.callName(callee, arguments, whole)
		}
	case Object:
		return r.construct(callee, arguments, whole)
	}
	if callee.Kind == Func {
		r.via = append(r.via, whole)
		v := through(r.callOwn(callee.fn, arguments), whole)
		r.via = r.via[:len(r.via)-1]
		if r.handOn(arguments, whole); callee.unsure && v.Kind == Text && !v.Data.Partial {
			return v.Doubted()
		}
		return v
	}
	r.handOn(arguments, whole)
	// os.getenv("A") gives what its name does. rearrange(b64decode("…")) still gives what was concealed.
	trail := resultOf(callee.residue().Undecoded(), arguments).Or(r.passedBy(callee, arguments))
	r.handOver(callee, arguments)
	if len(arguments) == 0 || arguments[0].Kind != Text && arguments[0].Kind != Unknown || arguments[0].Data == nil {
		return traced(trail)
	}
	switch first := arguments[0].Data; {
	case !first.Trail.Decoded():
	case first.Partial:
		return Value{Data: value.Unknown(first.Trail.Without(value.Secret).Or(trail))}
	default:
		trail = trail.Or(first.Trail)
	}
	return traced(trail)
}

// handOn notes that code which is not followed is given some values.
func (r *Reader) handOn(arguments []Value, whole lex.Span) {
	for _, argument := range arguments {
		switch {
		case argument.Kind == List || argument.Kind == Command:
			argument.list.shared = true
		// PHP's functions may take a variable by reference.
		case r.checker.StringOperators:
			if argument.Kind == Text && !argument.Data.Unsure && strings.HasPrefix(argument.Var, "$") && !argument.element {
				r.Assign(argument.Var, argument.Doubted())
			}
		case argument.Kind == Ref && argument.Ref.passes && !r.Stored():
			r.pass(argument, whole)
		}
	}
}

// pass reports a sink that is handed on.
func (r *Reader) pass(sink Value, whole lex.Span) {
	r.applyRows(sink.Ref.rows, &Call{Span: sink.Span, Whole: whole, Name: sink.Ref, Hidden: sink.Data, escapes: true})
}

func (r *Reader) callName(callee Value, arguments []Value, whole lex.Span) Value {
	name := callee.Ref
	arguments = slices.Clone(arguments)
	c := &Call{Span: callee.Span, Whole: whole, Name: name, Args: arguments, Hidden: callee.Data}
	if callee.list != nil {
		c.made, c.receiver = callee.list.items, callee.list
	}
	v, known := r.applyRows(name.rows, c)
	switch {
	case name.origin != 0:
		return r.read(callee, callee.Span)
	case name.action != nil:
		// int("115") is worked out, and int(text) is sanitized.
		if folded := r.perform(name.action, c); !known || folded.Kind == Number || folded.numeric {
			v = folded
		}
	case !known && name.Member("()") != nil:
		// url.openConnection() is still about the URL.
		if v = Made(name, arguments...); len(arguments) == 0 && callee.list != nil {
			v.list = callee.list
		}
		v.Span = callee.Span
	}
	if v.Kind == Ref && v.Data == nil {
		v.Data = callee.Data
	}
	return v
}

// functionNamed returns the function that a string stands for.
func (r *Reader) functionNamed(name Value) Value {
	return r.named(name, func(word string) Value {
		if word = r.checker.fold(strings.TrimPrefix(word, `\`)); word == "" || word[0] == '$' {
			return Value{}
		}
		if global := r.checker.root.Member(word); global != nil {
			return RefTo(global)
		}
		v, _ := r.Lookup(word)
		return v
	})
}

// named returns the most telling of the values that find gives for the words that a text may be.
func (r *Reader) named(name Value, find func(word string) Value) (best Value) {
	if r.want(name); name.Kind != Text {
		return Value{}
	}
	for _, d := range name.Data.Choices() {
		word := r.Word(TextOf(d))
		v := find(word)
		if v.Kind == Ref {
			v.Span, v.Data = name.Span, r.concealing(TextOf(d), word[strings.LastIndexAny(word, `.\`)+1:])
		}
		if v.Kind >= Ref && v.rank() > best.rank() {
			best = v
		}
	}
	return best
}

// Member returns the member that a text names.
func (r *Reader) Member(of, name Value) Value {
	if of.Kind != Ref {
		return Value{}
	}
	if of.Ref.guards {
		r.sensed++
		r.ask(name)
	}
	v := r.named(name, func(word string) Value { return RefTo(of.Ref.Member(r.checker.fold(word))) })
	// A concealed sink is a finding whatever becomes of it.
	if v.Data = cmp.Or(v.Data, of.Data); v.Kind != Ref {
		return Value{}
	} else if v.Ref.passes && v.Data != nil {
		r.pass(v, v.Span)
	}
	return v
}

// perform calls an action. Where that cannot work out a value, what was known of the arguments still holds.
func (r *Reader) perform(action Action, c *Call) Value {
	v := action(r, c)
	switch v.Key = ""; {
	case v.Kind == Ref && v.End == 0:
		v.Span = c.Span
	case v.Kind == Unknown && v.Data == nil:
		return Vague(c.Args...)
	case v.Decoded() && !v.numeric:
		r.cargo |= rules.Decoded
	}
	return r.noted(v)
}

// Module is the action of a function that gives the module which its first argument names.
func Module(r *Reader, c *Call) Value { return r.knownModule(c, false) }

// Package is Module for a function that gives the outermost package on the way to that module.
func Package(r *Reader, c *Call) Value { return r.knownModule(c, true) }

func (r *Reader) knownModule(c *Call, outermost bool) Value {
	v := r.named(c.Arg(0), func(path string) Value {
		first, _, _ := strings.Cut(path, ".")
		if outermost {
			path = first
		}
		return RefTo(cmp.Or(r.checker.root.Find(path), r.checker.root.Member(first)))
	})
	if v.Kind != Ref {
		return Unrelated(r, c)
	}
	v.Span = lex.Span{}
	return v
}

var unrelated = value.Unknown(nil)

// Unrelated is the action of a function whose result holds no part of its arguments.
func Unrelated(*Reader, *Call) Value { return Value{Data: unrelated} }

// Unfolded is the action of a function that reshapes its arguments in a way that is not worked out.
func Unfolded(*Reader, *Call) Value { return Value{} }

// Attribute is the action of a function that gives the member of its first argument that its second names.
func Attribute(r *Reader, c *Call) (v Value) {
	switch of := c.Arg(0); of.Kind {
	case List:
		if v = r.index(of, c.Arg(1)); len(c.Args) > 2 {
			v = r.Either(v, c.Arg(2))
		}
	case Ref:
		v = r.read(r.Member(of, c.Arg(1)), c.Span)
	case Object:
		if of.module() != nil {
			v = r.awaited(r.Export(of, r.Word(c.Arg(1))))
		}
	default:
		// getattr(helper(), "system")
		if r.checker.guarded[r.Word(c.Arg(1))] {
			r.want(of)
		}
		v = traced(of.residue().Undecoded().Without(entire).Or(r.entryOf(of, c.Arg(1))))
	}
	if v.Var = ""; v.Kind == Unknown && v.Data == nil {
		return Unrelated(r, c)
	}
	return v
}

// Callback is the action of a function that calls its first argument with the rest.
func Callback(r *Reader, c *Call) Value {
	return r.Invoke(c, r.callable(c.Arg(0)), c.Args[min(1, len(c.Args)):]...)
}

// callable notes that a variable is taken for the name of a function.
func (r *Reader) callable(v Value) Value {
	if v.Kind == Unknown && r.checker.StringOperators {
		r.sensed++
	}
	return v
}

// noted remembers decoded data, to be searched in its last form unless a sink runs it.
func (r *Reader) noted(v Value) Value {
	if v.Decoded() && !v.Data.Partial && v.Data.Trail.At.End > 0 {
		// Less than four bytes spell no sink.
		at := v.Data.Trail.At.Start
		if old, seen := r.decoded[at]; v.Data.Short(3) && old != nil {
			delete(r.decoded, at)
		} else if (!seen || old != nil) && !v.Data.Short(3) {
			r.remember(at, v.Data)
		}
	}
	return v
}

// noteRun notes that a sink runs decoded data, so that it need not be searched.
func (r *Reader) noteRun(d *value.Datum) {
	if !d.Trail.At.Empty() {
		r.remember(d.Trail.At.Start, nil)
	}
}

// remember has all that it holds searched when that grows large, which only repeats some work.
func (r *Reader) remember(at int, d *value.Datum) {
	const most = 8 << 20
	if r.remembered > most {
		r.inspectDecoded()
	}
	if r.decoded == nil {
		r.decoded = map[int]*value.Datum{}
	}
	if _, seen := r.decoded[at]; !seen && d != nil {
		stored, _ := d.Stored()
		r.remembered += datumSize + len(stored)
	}
	r.decoded[at] = d
}

func (r *Reader) inspectDecoded() {
	for _, at := range slices.Sorted(maps.Keys(r.decoded)) {
		if d := r.decoded[at]; d != nil {
			r.Inspect(d)
		}
	}
	r.decoded, r.remembered = nil, 0
}
