package flow

import (
	"slices"

	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// Function is a function that the file defines.
type Function struct {
	Parameters []Parameter
	body       lex.Span
	scope      *scope
	class      *class
	// expression says that the body is one, and isClass that it is that of a class.
	expression, isClass bool
	// watched says that a parameter is a sink, or leads to one, unless an argument says otherwise.
	watched bool

	// names holds those that it was bound to.
	names []naming

	summary *summary
	// mark stands for a result that was put off.
	mark *value.Datum
}

// Parameter is a name, with what is known of it when no argument says more.
type Parameter struct {
	Name    string
	Default Value
	// gathers says that it takes all further arguments as a list, and gathersNamed those that have a keyword.
	gathers, gathersNamed bool
}

// Parameters reads a list of them up to a token, which it passes.
func (r *Reader) Parameters(end string) []Parameter {
	r.brackets++
	var p Parameter
	parameters := make([]Parameter, 0, 8)
	for angles := 0; !r.Tok.Closes() && r.Tok.Text != end && r.Tok.Text != ";"; {
		switch start := r.Tok.Start; {
		case r.Accept("<"):
			angles++
		case r.Accept(">"):
			angles--
		case r.Accept(","):
			if angles <= 0 && p.Name != "" {
				r.Held += 2 * valueSize
				parameters, p = append(parameters, p), Parameter{}
			}
		case r.Tok.Text == "[" && r.Following().Text == "]":
			r.Seek(r.Following().End)
		case r.Tok.Text == "(" && r.checker.TypeFirst:
			r.Group() // The arguments of an annotation.
		case r.Accept("..."), r.checker.Indented && p.Name == "" && r.Following().IsName() && r.Accept("*"):
			p.gathers = true
		case r.checker.Indented && p.Name == "" && r.Accept("**"):
			p.gathersNamed = true
		case r.Accept("="):
			p.Default = r.Expression().Doubted()
		case r.AtName() && angles <= 0 && (p.Name == "" || r.checker.TypeFirst):
			var typ Value
			if p.Name != "" {
				typ, _ = r.Lookup(p.Name)
			}
			p.Name, p.Default = r.Advance().Text, Instance(typ)
		case r.Tok.Class == ops.Operator && r.Tok.Text != "(" && r.Tok.Text != "[" && r.Tok.Text != "{",
			r.Tok.IsName() && r.Following().Text != "(" && r.Following().Text != ".", r.checker.TypeFirst && r.Tok.IsName():
			r.Advance()
		default:
			if r.Unary(); r.Tok.Start == start {
				r.Advance()
			}
		}
	}
	r.brackets--
	if r.Accept(end); p.Name != "" {
		parameters = append(parameters, p)
	}
	if len(parameters) > 0 && slices.Contains(r.checker.Selves, parameters[0].Name) {
		parameters = parameters[1:]
	}
	return append([]Parameter(nil), parameters...)
}

// Instance returns what is known of any value of a class.
func Instance(class Value) Value {
	if class.Kind == Object {
		return Value{Kind: Object, class: class.class}
	}
	return RefTo(class.Ref.Member("()"))
}

// Braced is Defer for a body in braces. Where none starts, nothing is known of the function.
func (r *Reader) Braced(parameters []Parameter) Value {
	if r.Tok.Text != "{" {
		return Value{}
	}
	end := r.limit
	if !r.Tok.Respelled {
		end = min(r.Close(r.Tok.Start), end)
	}
	v := r.Defer(parameters, lex.Span{Start: r.Tok.End, End: end})
	r.Accept("}")
	return v
}

// Defer passes a function's body, to be read later.
func (r *Reader) Defer(parameters []Parameter, body lex.Span) Value {
	f := &Function{Parameters: parameters, body: body, scope: r.functionScope(), class: r.class}
	f.watched = slices.ContainsFunc(parameters, func(p Parameter) bool { return p.Default.Kind == Ref && p.Default.Ref.guards })
	if r.deferred++; r.inlining == 0 {
		r.Held += functionSize
		r.waiting = append(r.waiting, f)
	}
	r.Seek(body.End)
	return Value{Kind: Func, fn: f}
}

// Lambda reads a function whose body is an expression.
func (r *Reader) Lambda(parameters []Parameter) Value {
	f := &Function{Parameters: parameters, scope: r.scope, class: r.class, expression: true}
	block, returned := r.block, r.returned
	r.open(atBrace, false)
	r.scope, f.body.Start = r.childOf(r.scope), r.Tok.Start
	r.bindParameters(f, nil)
	sensed := r.sensed
	f.summary = &summary{result: r.Expression()}
	f.summary.senses = r.sensed > sensed
	if f.scope == r.globals {
		r.gives(f.summary.result)
	}
	r.closeTo(block)
	r.scope, r.returned, f.body.End = f.scope, returned, max(r.Last.End, f.body.Start)
	r.Hold(functionSize)
	return Value{Kind: Func, fn: f}
}

func (r *Reader) bindParameters(f *Function, arguments []Value) {
	r.Work += len(f.Parameters) * (1 + len(arguments)>>3)
	if r.Exhausted() {
		return
	}
	unnamed := arguments
	if i := slices.IndexFunc(arguments, func(v Value) bool { return v.Key != "" }); i >= 0 {
		unnamed = arguments[:i]
	}
	for i, p := range f.Parameters {
		v := p.Default
		switch {
		// f(url, **options) hands them on as one argument with no keyword.
		case p.gathersNamed:
			v = traced(only(moving, slices.DeleteFunc(slices.Clone(arguments[min(i, len(unnamed)):]), func(argument Value) bool {
				r.Work += len(f.Parameters) >> 2
				return slices.ContainsFunc(f.Parameters, func(p Parameter) bool { return p.Name == argument.Key })
			})...))
		case i >= len(unnamed):
		// One argument that is no text may be the list itself, spread.
		case p.gathers && (len(unnamed) > i+1 || unnamed[i].Kind == Text):
			v, unnamed = r.NewList(unnamed[i:]...), nil
		case unnamed[i].Kind != Unknown || v.Kind != Ref || unnamed[i].carries():
			v = unnamed[i]
		}
		for _, argument := range arguments {
			if argument.Key == p.Name {
				v = argument
			}
		}
		r.Declare(p.Name, v)
	}
}

// enter reads a function's body, and returns what it does.
func (r *Reader) enter(f *Function, arguments []Value) Value {
	return r.within(f, func() { r.bindParameters(f, arguments) })
}

// within is enter, with the names that bind gives.
func (r *Reader) within(f *Function, bind func()) Value {
	if !r.Descend() {
		return Value{}
	}
	outer := r.cursor
	r.cursor = cursor{limit: f.body.End, body: f.body, globals: f.scope.globals, class: f.class, block: &block{}, statementStart: f.body.Start, column: r.column}
	if r.takesArguments = len(f.Parameters) > 0 || f.class != nil; f.expression {
		r.brackets, r.inExpression, r.block.loop = 1, true, outer.block.loop
	}
	if r.scope = r.childOf(f.scope); f.isClass && r.scope != f.scope {
		r.scope.class = f.class
	}
	held, escapes := r.Held-r.loose, r.escapes
	bind()
	r.Seek(f.body.Start)
	r.running = append(r.running, f.body.Start)
	last := r.readBody()
	r.running = r.running[:len(r.running)-1]
	// fn f() -> T { return a; } has no last expression.
	if f.expression || r.checker.TailValue && r.Last.Text != ";" {
		r.returned.Add(r, last)
	}
	result := r.returned.Value
	if !f.expression {
		r.gives(result)
	}
	if r.inlining > 0 && r.escapes == escapes && result.Kind != Func {
		r.release(r.Held - r.loose - held)
	}
	r.block.ended, r.cursor = true, outer
	r.Ascend()
	return result
}

// PassType passes the result type of a function, in which no code can be, up to its body.
func (r *Reader) PassType() {
	for depth := 0; r.Tok.IsName() || r.Tok.Class == ops.Operator || r.Tok.Class == ops.Number; r.Advance() {
		switch text := r.Tok.Text; {
		case text == "(" || text == "[" || text == "{" && (r.Last.Text == "interface" || r.Last.Text == "struct"):
			depth++
		case text == "{" || text == "=" || text == "=>" || text == "." && r.Following().IsName() && r.Peek(r.Following().End).Text == "(":
			return
		case depth > 0 && r.Tok.Closes():
			depth--
		case depth == 0 && (r.Tok.Closes() || r.LineEnded() || text == ";" || text == "," && r.checker.Lines):
			return
		}
	}
}

// PassTypeArguments passes `<A, B[]>`, and reports false if what starts here is a comparison.
func (r *Reader) PassTypeArguments() bool {
	t := r.Tok
	if r.comparisons.Holds(t.Span) {
		return false
	}
	for depth := 0; t.IsName() || slices.Contains([]string{"<", ">", ",", ".", "?", "[", "]"}, t.Text); t = r.Peek(t.End) {
		switch t.Text {
		case "<":
			depth++
		case ">":
			depth--
		}
		if depth == 0 {
			r.Tok = t
			r.Advance()
			return true
		}
	}
	r.comparisons = lex.Span{Start: r.Tok.Start, End: t.Start}
	return false
}
