package java

import (
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/flow"
	"vyred/internal/lex"
	"vyred/ops"
)

var (
	isPrimitive = engine.WordSet(primitives)
	escapes     = &flow.Escapes{Letters: flow.ControlLetters + "''\"\"b\bf\fs ", Numeric: "0", Continues: true, Wide: true}
)

// readString takes the whole run, since no two literals touch in a valid program.
func readString(r *flow.Reader) (flow.Value, bool) {
	at := r.Advance().Span
	written := r.Text[at.Start:at.End]
	text := translate(written)
	quote := text[:min(1, len(text))]
	if strings.HasPrefix(text, `"""`) {
		quote = `"""`
	}
	content := strings.TrimSuffix(text[len(quote):], quote)
	if strings.HasPrefix(written, quote) && strings.HasSuffix(written[len(quote):], quote) {
		at = lex.Span{Start: at.Start + len(quote), End: at.End - len(quote)}
	}
	if len(quote) > 1 {
		content = strings.TrimSpace(content)
	}
	v := r.Piece(at, []byte(content), escapes)
	if text != written && escapesAWord(written) {
		v.Data = v.Data.Step(ops.DecodeUnicode, r.Value(v.Data))
	}
	return v, true
}

func operand(r *flow.Reader) (flow.Value, bool) {
	switch text := r.Tok.Text; {
	case text == "{" && slices.Contains([]string{"=", "{", ",", "("}, r.Last.Text):
		return r.ListLiteral(), true
	case text == "(":
		return cast(r)
	case text == "new":
		return creation(r), true
	case text == "import":
		importDeclaration(r)
	case text == "class", text == "interface", text == "enum":
		if r.Advance(); r.AtName() {
			declareClass(r)
		}
	case isPrimitive[text]:
		r.Advance()
	case text == "yield" && r.Following().Text != "(":
		r.Advance()
		return r.Unary(), true
	default:
		return flow.Value{}, false
	}
	return flow.Value{}, true
}

func declareClass(r *flow.Reader) {
	name := r.Advance().Text
	if r.Tok.Text == "<" {
		r.PassTypeArguments()
	}
	var base flow.Value
	if r.Accept("extends") {
		base, _ = r.Lookup(r.Tok.Text)
	}
	r.DeclareClass(name, base)
}

// cast reads `(type) value`.
func cast(r *flow.Reader) (flow.Value, bool) {
	typ := r.Following()
	closer := r.Peek(typ.End)
	if !typ.IsName() || closer.Text != ")" {
		return flow.Value{}, false
	}
	if next := r.Peek(closer.End); r.Last.Text == "if" || r.Last.Text == "while" || next.Class == ops.Operator && next.Text != "(" && !isPrimitive[typ.Text] || keywords[next.Text] && next.Text != "new" {
		return flow.Value{}, false
	}
	r.Seek(closer.End)
	v := r.Unary()
	if typ.Text == "char" {
		return r.Apply(flow.Chr, v), true
	}
	return instance(r, typ.Text, v), true
}

// instance returns what is known of a value of a class.
func instance(r *flow.Reader, class string, v flow.Value) flow.Value {
	if known, _ := r.Lookup(class); v.Kind == flow.Unknown && flow.Instance(known).Kind != flow.Unknown {
		return flow.Instance(known)
	}
	return v
}

// creation reads what follows `new`. An array's initializer is a list, and a constructor is a function.
func creation(r *flow.Reader) flow.Value {
	if r.Advance(); r.Tok.IsName() && r.Following().Text == "[" {
		for r.Advance(); r.Tok.Text == "["; {
			r.Group()
		}
		if r.Tok.Text == "{" {
			return r.ListLiteral()
		}
		return flow.Value{}
	}
	return r.Unary()
}

func importDeclaration(r *flow.Reader) {
	r.Advance()
	r.Accept("static")
	v, last := flow.RefTo(r.Root()), ""
	for r.Tok.IsName() {
		name := r.Advance()
		hidden := v.Data
		v, last = flow.RefTo(v.Ref.Member(name.Text)), name.Text
		v.Data = hidden
		if v = r.Spelled(v, name); !r.Accept(".") {
			break
		}
	}
	if r.Accept("*") {
		if v.Ref != r.Root() {
			r.ImportAll(v.Ref)
		}
	} else if last != "" {
		r.Declare(last, v)
	}
}

func suffix(r *flow.Reader, v flow.Value) (flow.Value, bool) {
	switch text := r.Tok.Text; {
	case text == "." && r.Following().Text == "class":
		r.Seek(r.Following().End)
		return v, true
	case text == "<" && r.Last.IsName():
		return v, r.PassTypeArguments()
	case text == "[" && r.Following().Text == "]", text == "...":
		r.Advance()
		r.Accept("]")
		return flow.Value{}, true
	case r.AtName() && (r.Last.IsName() || r.Last.Text == ">" || r.Last.Text == "]") && declares(r):
		declaration(r, flow.Instance(v))
		return flow.Value{}, true
	}
	return v, false
}

// declares tells a declared name from a type that follows an annotation.
func declares(r *flow.Reader) bool {
	next := r.Following().Text
	return len(next) == 1 && strings.Contains("=;,:()", next) || next == "[" && r.Tok.Text >= "a"
}

// declaration reads a variable or a method after its type. typed is what any value of that type is.
func declaration(r *flow.Reader, typed flow.Value) {
	name, at := r.Tok.Text, r.Tok.Start
	r.Advance()
	if r.Accept("(") {
		parameters := r.Parameters(")")
		if r.Tok.Text == "throws" {
			r.PassType()
		}
		f := r.Braced(parameters)
		if r.Declare(name, f); !r.InClass() {
			r.DeclareMember(name, f)
		}
		return
	}
	var v flow.Value
	if r.Tok.Text == "[" {
		r.Group()
	}
	if r.Accept("=") {
		v = r.Expression()
	} else if r.Accept(":") {
		v = r.ElementOf(r.Expression())
	}
	if v.Kind == flow.Unknown && typed.Kind != flow.Unknown {
		v = typed
	}
	if r.InClass() && (v.Kind == flow.Text || v.Kind == flow.List) && !isFinal(r, at) {
		v = v.Doubted()
	}
	r.Declare(name, v)
}

// isFinal reports whether the declaration of a field, whose name is at an offset, keeps other classes from setting it.
func isFinal(r *flow.Reader, name int) bool {
	for t := r.Prev(name); !t.None() && !strings.Contains(";{}=", t.Text); t = r.Prev(t.Start) {
		if t.Text == "final" {
			return true
		}
	}
	return false
}
