package flow

import (
	"slices"

	"vyred/internal/lex"
	"vyred/ops"
)

// Function is a function that the file defines.
type Function struct {
	Parameters []Parameter
	body       lex.Span
	scope      *scope
	// expression says that the body is one, and class that it is that of a class.
	expression, class, running bool
}

// Parameter is a name, with what is known of it when no argument says more.
type Parameter struct {
	Name    string
	Default Value
}

// Parameters reads a list of them up to a token, which it passes.
func (r *Reader) Parameters(end string) (parameters []Parameter) {
	r.brackets++
	var p Parameter
	for angles := 0; !r.Tok.Closes() && r.Tok.Text != end && r.Tok.Text != ";"; {
		switch start := r.Tok.Start; {
		case r.Accept("<"):
			angles++
		case r.Accept(">"):
			angles--
		case r.Accept(","):
			if angles <= 0 && p.Name != "" {
				parameters, p = append(parameters, p), Parameter{}
			}
		case r.Tok.Text == "[" && r.Following().Text == "]":
			r.Seek(r.Following().End)
		case r.Tok.Text == "(" && r.checker.TypeFirst:
			r.Group() // The arguments of an annotation.
		case r.Accept("="):
			p.Default = r.Expression()
		case r.AtName() && angles <= 0 && (p.Name == "" || r.checker.TypeFirst):
			typ, _ := r.Lookup(p.Name)
			p = Parameter{r.Advance().Text, RefTo(typ.Ref.Member("()"))}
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
		return parameters[1:]
	}
	return parameters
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
	f := &Function{Parameters: parameters, body: body, scope: r.scope}
	for f.scope.class && f.scope.parent != nil {
		f.scope = f.scope.parent
	}
	if r.inlining == 0 {
		r.waiting = append(r.waiting, f)
	}
	r.Seek(body.End)
	return Value{Kind: Func, fn: f}
}

// DeferClass is Defer for a class whose names its methods cannot see.
func (r *Reader) DeferClass(body lex.Span) { r.Defer(nil, body).fn.class = true }

// Lambda reads a function whose body is an expression.
func (r *Reader) Lambda(parameters []Parameter) Value {
	f := &Function{Parameters: parameters, scope: r.scope, expression: true}
	r.scope, f.body.Start = r.scope.child(), r.Tok.Start
	r.pass(f, nil)
	r.Expression()
	r.scope, f.body.End = f.scope, max(r.Last.End, f.body.Start)
	return Value{Kind: Func, fn: f}
}

func (r *Reader) pass(f *Function, arguments []Value) {
	r.Work += len(f.Parameters)
	for i, p := range f.Parameters {
		v := p.Default
		if i < len(arguments) && arguments[i].Kind != Unknown && arguments[i].Key == "" {
			v = arguments[i]
		}
		for _, argument := range arguments[:min(len(arguments), maxScopes)] {
			if argument.Key == p.Name {
				v = argument
			}
		}
		r.Declare(p.Name, v)
	}
}

// enter reads a function's body, and returns what it does.
func (r *Reader) enter(f *Function, arguments []Value) Value {
	outer := r.cursor
	r.cursor = cursor{limit: f.body.End, scope: f.scope.child(), margin: -1}
	if f.class && r.scope != f.scope {
		r.scope.class = true
	}
	if f.expression {
		r.brackets = 1
	}
	r.pass(f, arguments)
	r.Seek(f.body.Start)
	f.running = true
	last := r.readBody()
	f.running = false
	if f.expression || r.checker.TailValue {
		r.returned = Either(r.returned, last)
	}
	result := r.returned
	r.cursor = outer
	return result
}

// Limits on reading a body again for the sake of one call. Its own sinks are found in any case.
const (
	maxInlinedBody  = 2048
	maxInlinedDepth = 6
)

// inline gives the value of a call to a small function. All calls together read the text twice over at most.
func (r *Reader) inline(f *Function, arguments []Value) Value {
	size := f.body.End - f.body.Start + 16*(1+len(f.Parameters))
	if f.running || size > maxInlinedBody || r.inlining >= maxInlinedDepth || r.inlined > 1<<16+2*len(r.Text) {
		return Value{}
	}
	r.inlined += size
	r.inlining++
	v := r.enter(f, arguments)
	r.inlining--
	return v
}

// Comprehension reads the `for names in values` that follows an element, and gives the element again with
// the names bound.
func (r *Reader) Comprehension(element lex.Span, names []string, over Value) Value {
	f := &Function{body: element, scope: r.scope.child(), expression: true}
	outer := r.scope
	r.scope = f.scope
	if over.Kind == Unknown {
		over = Value{Kind: Each}
	}
	r.Loop(names, over)
	r.scope = outer
	return collected(r.inline(f, nil))
}

// collected returns the sequence of the values that one expression takes.
func collected(element Value) Value {
	switch {
	case element.Kind == Each && element.Data != nil:
		return element
	case element.Decoded():
		return NewList(element)
	}
	return Value{}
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
