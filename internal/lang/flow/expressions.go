package flow

import (
	"slices"
	"strconv"
	"strings"

	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// Expression reads one, or nothing if none starts here.
func (r *Reader) Expression() Value { return r.assignment(r.Operation()) }

// Operation is Expression without assignments.
func (r *Reader) Operation() Value { return r.binary(choice) }

func (r *Reader) assignment(target Value) Value {
	op := r.Tok.Text
	if op != "=" && op != ":=" && (len(op) != 2 || op[1] != '=' || !strings.Contains("+-^.", op[:1])) || r.depth >= maxDepth {
		return target
	}
	r.Advance()
	r.depth++
	v := r.Expression()
	r.depth--
	if op != "=" && op != ":=" {
		v = r.operate(op[:1], target, v)
	}
	r.store(target, v, op == ":=" && r.checker.BlockScopes)
	v.Var = ""
	return v
}

// How tightly operators bind. The languages differ only where nothing is folded.
const (
	choice = iota + 1
	comparison
	bitwiseXOR
	bitwiseAND
	sum
	product
)

func (r *Reader) precedence() int {
	if r.LineEnded() || r.Tok.Class == ops.String {
		return 0
	}
	switch r.Tok.Text {
	case "?", "??", "||", "&&":
		return choice
	case "if", "or", "and":
		if r.Language.Keywords["or"] && (r.Tok.Text != "if" || r.checker.Indented) {
			return choice
		}
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "|":
		return comparison
	case "^":
		return bitwiseXOR
	case "&":
		return bitwiseAND
	case "+", "-", r.checker.Concat:
		return sum
	case "*", "/", "%":
		return product
	}
	return 0
}

func (r *Reader) binary(weakest int) Value {
	start := r.Tok.Start
	v := r.Unary()
	if r.Tok.Start == start {
		return v
	}
	joined := false
	for p := r.precedence(); p >= weakest; p = r.precedence() {
		op := r.Advance().Text
		right := r.binary(p + 1)
		switch {
		case op == "?" && r.Accept(":"), op == "if" && r.Accept("else"):
			if op == "?" {
				v = Either(right, v)
			}
			v = Either(v, r.binary(comparison))
		case p == choice:
			v = Either(v, right)
		default:
			v, joined = r.operate(op, v, right), true
		}
		if v.Kind != Ref && v.Kind != Command {
			v.Span = lex.Span{Start: start, End: r.Last.End}
		}
	}
	if joined {
		return r.Gathered(v, v.Span)
	}
	return v
}

// Gathered makes a string that an expression joined from its own literals point at all of that expression.
func (r *Reader) Gathered(v Value, expression lex.Span) Value {
	if v.Kind != Text || v.Data.Trail == nil {
		return v
	}
	if trail := v.Data.Trail; trail.At.Start >= expression.Start && trail.At.End <= expression.End && isPiecewise(trail) {
		v.Data = v.Data.Relocate(expression)
		if r.decoded[trail.At.Start] != nil {
			delete(r.decoded, trail.At.Start)
			r.noted(v)
		}
	}
	return v
}

// isPiecewise reports whether data was made of short pieces, and not by decoding one literal.
func isPiecewise(trail *value.Trail) bool {
	return !trail.Decoded() || trail.Has(value.StepCharCodes) || trail.Has(value.StepTable) || len(trail.Chain()) == 1 && trail.Has(ops.DecodeUnicode)
}

// Unary reads an operand with its prefixes and suffixes.
func (r *Reader) Unary() Value {
	if r.depth >= maxDepth {
		return Value{}
	}
	r.depth++
	defer func() { r.depth-- }()
	start := r.Tok.Start
	v := r.operand()
	for r.Tok.Start != start {
		if v.Kind != Ref && v.Kind != Func && v.Kind != Command && v.Var == "" {
			v.Span = lex.Span{Start: start, End: r.Last.End}
		}
		next, ok := r.suffix(v, start)
		if !ok {
			break
		}
		v = next
	}
	return v
}

func (r *Reader) operand() Value {
	if r.Tok.Class == ops.String && r.Tok.Text == "" {
		v, ok := r.checker.String(r)
		if !ok {
			r.Advance()
		}
		return v
	}
	if r.checker.Operand != nil {
		if v, ok := r.checker.Operand(r); ok {
			return v
		}
	}
	switch t := r.Tok; {
	case t.Class == ops.Number:
		return parseNumber(r.Advance().Text)
	case t.IsName() && slices.Contains(r.checker.Selves, t.Text):
		r.Advance()
		return Value{Kind: Self}
	case r.AtName():
		return r.Named(r.Advance())
	case t.Text == "(":
		items := r.Group()
		if len(items) == 1 && r.Text[r.Prev(r.Last.Start).Start] != ',' {
			return items[0]
		}
		return NewList(items...)
	case t.Text == "[", t.Text == "{" && r.checker.Indented:
		return r.ListLiteral()
	case t.Text == "{":
		return r.Block()
	case t.Text == "-", t.Text == "~":
		r.Advance()
		return r.negate(t.Text, r.Unary())
	case t.Text == "&", t.Text == "*", t.Text == "@", t.Text == "await", t.Text == "new", t.Text == "mut":
		r.Advance()
		return r.Unary()
	}
	return Value{}
}

func parseNumber(text string) Value {
	if i := strings.IndexAny(text, "uiLl"); i > 0 {
		text = text[:i]
	}
	n, err := strconv.ParseInt(text, 0, 32)
	if err != nil {
		return Value{}
	}
	return Value{Kind: Number, Num: int(n)}
}

// Named returns the value of a name. No local binding hides a sink whose name is concealed.
func (r *Reader) Named(t Token) Value {
	v, _ := r.Lookup(t.Text)
	if global := r.checker.Root.Member(t.Text); t.Respelled && global != nil && global.guards && v.Kind != Ref {
		v = RefTo(global)
	}
	v.Var, v.Span = t.Text, t.Span
	return r.Spelled(v, t)
}

// Spelled marks a name as concealed if its token is.
func (r *Reader) Spelled(v Value, t Token) Value {
	if v.Kind == Ref && t.Respelled {
		v.Data = value.New(nil, &value.Trail{At: t.Span}).Step(ops.DecodeUnicode, []byte(t.Text))
	}
	return v
}

func (r *Reader) suffix(v Value, start int) (Value, bool) {
	if r.LineEnded() {
		return v, false
	}
	if r.checker.Suffix != nil {
		if next, ok := r.checker.Suffix(r, v); ok {
			return next, true
		}
	}
	switch t := r.Tok; {
	case r.Last.Text == "}" && (t.Text == "(" || t.Text == "[") && v.Kind != Func && v.Kind != List:
		// That was a block, and this is the next statement.
	case t.Text == "(":
		return r.callAt(v, r.Last, start), true
	case t.Text == "[":
		return r.subscript(v), true
	case t.Class == ops.Operator && slices.Contains(r.checker.Members, t.Text):
		if r.Advance(); !r.Tok.IsName() {
			return v, true
		}
		return r.member(v, r.Advance(), start), true
	}
	return v, false
}

func (r *Reader) member(v Value, name Token, start int) Value {
	if known := v.Ref.Member(name.Text); known != nil {
		return r.Spelled(Value{Kind: Ref, Ref: known, Data: v.Data, Span: name.Span}, name)
	}
	called := r.Tok.Text == "(" && !r.LineEnded()
	var field Value
	if v.Kind == Self || v.Kind == Unknown && called {
		b, bound := r.globals.names["."+name.Text]
		if field = b.Value; v.Kind == Self {
			if !bound && r.checker.BlockScopes {
				if field, bound = r.Lookup(name.Text); !bound {
					field = Value{}
				}
			}
			field.Var = "." + name.Text
		} else if field.Kind != Func {
			field = Value{}
		}
	}
	if method := r.checker.Methods[name.Text]; method != nil && called && field.Kind != Func {
		c := &Call{Span: name.Span, Args: append([]Value{v}, r.Group()...)}
		c.Whole = lex.Span{Start: start, End: r.Last.End}
		r.userSinks(name, c.Args[1:], c.Whole)
		return r.perform(method, c)
	}
	field.Span = name.Span
	return field
}

// Member returns the member that a text names.
func (r *Reader) Member(of, name Value) Value {
	word := r.Word(name)
	v := RefTo(of.Ref.Member(r.checker.fold(word)))
	if v.Kind == Ref {
		if v.Span, v.Data = name.Span, r.concealing(name, word); v.Data == nil {
			v.Data = of.Data
		}
		// A concealed sink is a finding whatever becomes of it.
		if v.Ref.sink && v.Data != nil {
			r.call(v, nil, v.Span)
		}
	}
	return v
}
