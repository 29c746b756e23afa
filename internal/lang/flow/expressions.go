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

// Sum is Operation without comparisons and what binds less tightly.
func (r *Reader) Sum() Value { return r.binary(bitwiseOR) }

func (r *Reader) assignment(target Value) Value {
	op, assigns := strings.CutSuffix(r.Tok.Text, "=")
	if !assigns || len(op) > 1 || !strings.Contains(":+-^.", op) || !r.Descend() {
		return target
	}
	r.Advance()
	v := r.Expression()
	r.Ascend()
	if op != "" && op != ":" {
		v = r.operate(op, target, v)
	}
	r.store(target, v, op == ":" && r.checker.BlockScopes)
	v.Var = ""
	return v
}

// How tightly operators bind. The languages differ only where nothing is folded.
const (
	choice = iota + 1
	logical
	comparison
	bitwiseOR
	bitwiseXOR
	bitwiseAND
	joining
	sum
	product
	power
)

func (r *Reader) precedence() int {
	if r.LineEnded() || r.Tok.Class == ops.String {
		return 0
	}
	switch r.Tok.Text {
	case "?":
		return choice
	case "if":
		if r.checker.Indented {
			return choice
		}
	case "??", "||", "&&":
		return logical
	case "or", "and":
		if r.Language.Keywords["or"] {
			return logical
		}
	case "in", "is", "not":
		if r.checker.Indented {
			return comparison
		}
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "instanceof":
		return comparison
	case "|":
		return bitwiseOR
	case "^":
		return bitwiseXOR
	case "&":
		return bitwiseAND
	case "+", "-":
		return sum
	case r.checker.Concat:
		return joining
	case "*", "/", "%", "//":
		return product
	case "**":
		return power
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
	var branches Alternatives
	for p := r.precedence(); p >= weakest; p = r.precedence() {
		switch op := r.Advance().Text; p {
		case choice:
			v = r.conditional(op, v, &branches)
		case logical:
			v = r.Either(v, r.binary(p+1))
		case comparison:
			v = Value{}
			r.binary(p + 1)
		default:
			v, joined = r.operate(op, v, r.binary(p+1)), true
		}
		if v.Kind != Ref && v.Kind != Command {
			v.Span = lex.Span{Start: start, End: r.Last.End}
		}
	}
	if joined {
		v = r.Gathered(v, v.Span)
	}
	if branches.found {
		if v = r.Either(branches.Value, v); v.Kind != Ref && v.Kind != Command {
			v.Span = lex.Span{Start: start, End: r.Last.End}
		}
	}
	return v
}

// conditional reads the rest of `left ? a : b` or `left if a else b`. It adds the first branch, and returns the second.
func (r *Reader) conditional(op string, left Value, branches *Alternatives) Value {
	if op == "?" && r.Tok.Text != ":" {
		// a ? b ? c : d : e
		if left = r.binary(logical); r.Tok.Text == "?" && r.Descend() {
			r.Advance()
			left = r.conditional(op, left, branches)
			r.Ascend()
		}
	} else if op == "if" {
		r.binary(logical)
	}
	if branches.Add(r, left); op == "?" && r.Accept(":") || op == "if" && r.Accept("else") {
		return r.binary(logical)
	}
	return Value{}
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
	if !r.Descend() {
		return Value{}
	}
	defer r.Ascend()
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
		return Value{Kind: Object, class: r.class}
	case r.AtName():
		return r.Named(r.Advance())
	case t.Text == "(":
		return r.parenthesized()
	case t.Text == "[", t.Text == "{" && r.checker.Indented:
		return r.ListLiteral()
	case t.Text == "{":
		return r.Block()
	case t.Text == "-", t.Text == "~":
		r.Advance()
		return r.negate(t.Text, r.Unary())
	case t.Text == "**":
		r.Advance()
		return traced(only(moving, r.Unary()))
	case t.Text == "!", t.Text == "not" && r.checker.Indented:
		r.Advance()
		r.Unary()
	case t.Text == "++", t.Text == "--":
		r.Advance()
		r.store(r.Unary(), Value{}, false)
	case t.IsName() && truths[t.Text] != 0:
		return Value{Kind: Truth, Num: max(0, truths[r.Advance().Text])}
	case t.Text == "&", t.Text == "*", t.Text == "@", t.Text == "await", t.Text == "new", t.Text == "mut":
		r.Advance()
		return r.Unary()
	}
	return Value{}
}

// truths holds 1 for the keywords that are true, and -1 for those that are false.
var truths = map[string]int{"True": 1, "true": 1, "False": -1, "false": -1, "None": -1, "null": -1}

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
	if t.Respelled && v.Kind != Ref {
		if global := r.checker.root.Member(t.Text); global != nil && global.guards {
			v = RefTo(global)
		}
	}
	if v.Kind == Ref {
		v = r.Spelled(r.read(v, t.Span), t)
	}
	v.Var, v.Span = t.Text, t.Span
	return v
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
	case r.Last.Text == "}" && (t.Text == "(" || t.Text == "[") && v.Kind != Func && v.Kind != List && !r.checker.Indented:
		// That was a block, and this is the next statement.
	case t.Text == "(":
		return r.callAt(v, r.Last, start), true
	case t.Text == "[":
		return r.subscript(v), true
	case t.Text == "++", t.Text == "--":
		r.Advance()
		r.store(v, Value{}, false)
		return Value{}, true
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
		return r.read(r.Spelled(Value{Kind: Ref, Ref: known, Data: v.Data, Span: name.Span, list: v.list}, name), name.Span)
	}
	if v.Kind == Unknown && r.checker.guarded[name.Text] && !r.checker.Measures[name.Text] && r.checker.Methods[name.Text] == nil {
		r.want(v)
	}
	var field Value
	switch called := r.Tok.Text == "(" && !r.LineEnded(); {
	case v.Kind == Object:
		if field = r.read(r.awaited(r.field(v.class, name.Text)), name.Span); v.class == r.class {
			field.Var = "." + name.Text
		}
	case called:
		return r.method(v, name, start)
	default:
		if field = traced(v.residue().Undecoded()); !r.checker.Contents[name.Text] {
			field = Part(field)
		}
		// platform.uname().machine
		if field.origins().Has(value.Identity) && !identityFields[name.Text] && !r.checker.Contents[name.Text] {
			field = traced(field.residue().Without(value.Identity))
		}
		// request.data = body
		if v.Kind == List && v.Var != "" && !v.element && r.Tok.Text == "=" {
			field.Var = v.Var + "[." + name.Text + "]"
		}
	}
	field.Span = name.Span
	return field
}

// method reads a call of one that is no known member of its receiver.
func (r *Reader) method(receiver Value, name Token, start int) Value {
	defer r.giveBack(r.lent)
	arguments := r.borrowedGroup()
	whole := lex.Span{Start: start, End: r.Last.End}
	if r.usesWhole(whole, arguments...); !pickers[name.Text] {
		r.usesWhole(whole, receiver)
	}
	if v, known := r.callBySpelling(name, receiver, false, arguments, whole); known {
		return v
	}
	if r.checker.Fillers[name.Text] {
		r.fillWith(receiver, arguments...)
		if receiver.Kind != List {
			receiver = r.with(receiver, only(moving, arguments...))
		}
	}
	v := r.callMethod(receiver, name, arguments, whole)
	if r.checker.Contents[name.Text] {
		v = r.with(v, only(moving, receiver).Or(only(moving, arguments...)))
	}
	return v
}

func (r *Reader) callMethod(receiver Value, name Token, arguments []Value, whole lex.Span) Value {
	if action := r.checker.Methods[name.Text]; action != nil {
		return r.perform(action, &Call{Span: name.Span, Whole: whole, Args: slices.Concat([]Value{receiver}, arguments)})
	}
	if r.checker.Measures[name.Text] {
		return Value{}
	}
	switch receiver.Kind {
	case Command:
		receiver.Var = ""
		return receiver
	case List:
		receiver.list.shared = true
	case Text:
		// builder.insert(0, text)
		if r.checker.BlockScopes && !receiver.element {
			r.Assign(receiver.Var, r.Either(receiver, Vague(arguments...)))
		}
	case Unknown:
		// The name alone says little, so another class's method counts only for the data that it is given.
		own := r.field(nil, name.Text)
		if own.Kind == Func && (len(r.checker.Selves) == 0 || slices.ContainsFunc(arguments, r.tells)) {
			return r.call(own, arguments, whole)
		}
	}
	r.handOver(receiver, arguments)
	v := r.call(Value{}, arguments, whole)
	switch {
	case receiver.residue() == nil:
		return v
	// helpers.rearrange(b64decode("…"))
	case receiver.origins() == value.Imported && receiver.Kind == Unknown:
		return r.with(v, resultOf(receiver.residue().Undecoded(), arguments))
	}
	return r.with(Part(Vague(receiver)), only(value.Network, v))
}
