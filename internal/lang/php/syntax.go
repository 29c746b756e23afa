package php

import (
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lang/flow"
	"vyred/internal/lex"
	"vyred/ops"
)

var casts = engine.WordSet("string binary int integer array")

// hoist declares the functions at the top level, which code above them may call.
func hoist(r *flow.Reader) {
	for r.Seek(0); !r.Tok.None(); {
		switch {
		case r.Tok.Text == "function" && r.Last.Text != "use":
			function(r)
		case r.Tok.Text == "{":
			r.Seek(min(r.Close(r.Tok.Start)+1, len(r.Text)))
		default:
			r.Advance()
		}
	}
}

func operand(r *flow.Reader) (flow.Value, bool) {
	switch r.Tok.Text {
	case `\`:
		// A name in the global namespace is never the file's own.
		if r.Advance(); r.AtName() && r.Following().Text != `\` {
			name := r.Advance()
			v := flow.RefTo(r.Root().Member(name.Text))
			v.Span = name.Span
			return v, true
		}
	case "(":
		name := r.Following()
		if closer := r.Peek(name.End); casts[name.Text] && closer.Text == ")" {
			r.Seek(closer.End)
			return cast(r, name.Text, r.Unary()), true
		}
		return flow.Value{}, false
	case "$":
		if r.Advance(); r.Tok.Text == "{" {
			return variable(r, r.Block()), true
		}
		if r.AtName() {
			return variable(r, r.Named(r.Advance())), true
		}
	case "array":
		if r.Advance(); r.Tok.Text == "(" {
			return r.ListLiteral(), true
		}
	case "new":
		r.Advance()
		class, _ := r.Lookup(classPrefix + r.Tok.Text)
		passClassName(r)
		return class, true
	case "class", "trait", "interface":
		declareClass(r)
	case "#":
		attributes(r)
	case "function", "fn":
		return function(r), true
	case "use":
		importFunction(r)
	case "const":
		if r.Advance(); r.AtName() {
			name := r.Advance().Text
			if v := r.Initializer(); r.InClass() || r.Root().Member(name) != nil {
				r.DeclareMember(name, v)
			} else {
				r.Declare(name, v)
			}
		}
	case "foreach":
		foreach(r)
	case "include", "include_once", "require", "require_once":
		keyword := r.Advance()
		path := r.Expression()
		r.Sink(keyword.Text, &flow.Call{Span: keyword.Span, Whole: lex.Span{Start: keyword.Start, End: r.Last.End}, Args: []flow.Value{path}})
		r.OpenScope()
	default:
		// Codec::unpack($a)
		if !r.AtName() || r.Tok.Text[0] == '$' || r.Tok.Text == "self" || r.Following().Text != "::" {
			return flow.Value{}, false
		}
		class, _ := r.Lookup(classPrefix + r.Advance().Text)
		return class, true
	}
	return flow.Value{}, true
}

// classPrefix keeps the names of classes apart from those of functions.
const classPrefix = "class "

func declareClass(r *flow.Reader) {
	name := ""
	if r.Advance(); r.AtName() {
		name = r.Advance().Text
	}
	var base flow.Value
	if r.Accept("extends") {
		base, _ = r.Lookup(classPrefix + r.Tok.Text)
	}
	r.DeclareClass(classPrefix+name, base)
}

func cast(r *flow.Reader, typ string, v flow.Value) flow.Value {
	if typ == "int" || typ == "integer" {
		return r.Invoke(&flow.Call{}, flow.RefTo(r.Root().Member("intval")), v)
	}
	return v
}

// variable returns the variable that a text names.
func variable(r *flow.Reader, name flow.Value) flow.Value {
	word := r.Word(name)
	if word == "" {
		r.OpenScope()
		return flow.Value{}
	}
	return r.Named(flow.Token{Text: "$" + word, Span: name.Span})
}

func passClassName(r *flow.Reader) {
	for r.Accept(`\`); r.AtName() && r.Tok.Text[0] != '$'; {
		if r.Advance(); !r.Accept(`\`) {
			return
		}
	}
}

// attributes reads `#[A(...), B]`, whose names are those of classes.
func attributes(r *flow.Reader) {
	r.Advance()
	for more := r.Accept("["); more; more = r.Accept(",") {
		if passClassName(r); r.Tok.Text == "(" {
			r.Group()
		}
	}
	r.Accept("]")
}

func suffix(r *flow.Reader, v flow.Value) (flow.Value, bool) {
	if v.Var == "$GLOBALS" && r.Accept("[") {
		name := r.Expression()
		r.Accept("]")
		return variable(r, name), true
	}
	// A qualified name is no global function's.
	if r.Tok.Text != `\` || !r.Last.IsName() || r.Last.End != r.Tok.Start || r.Text[r.Last.Start] == '$' {
		return v, false
	}
	if r.Advance(); r.Tok.IsName() {
		r.Advance()
	}
	return flow.Value{}, true
}

// function reads a declaration, a method, a closure or an arrow function.
func function(r *flow.Reader) flow.Value {
	start := r.Advance().Start
	r.Accept("&")
	name := ""
	if r.Tok.IsName() {
		name = r.Advance().Text
	}
	if !r.Accept("(") {
		return flow.Value{}
	}
	parameters := r.Parameters(")")
	if r.PassType(); r.Accept("=>") {
		return r.Lambda(parameters)
	}
	f := r.Braced(parameters)
	if name == "" {
		return f
	}
	// Only at the top level can a function take the place of a sink: elsewhere it is a method or a fallback.
	builtin := r.Root().Member(name) != nil
	if r.DeclareMember(name, f); !r.InClass() && (!builtin || name != "eval" && inNamespace(r, start)) {
		r.Declare(name, f)
	}
	return flow.Value{}
}

// inNamespace reports whether an offset is at the top level of the file or of a namespace's braces.
func inNamespace(r *flow.Reader, pos int) bool {
	open := r.Enclosing('{', pos)
	if open < 0 {
		return true
	}
	t := r.Prev(open)
	for t.IsName() && !strings.EqualFold(t.Text, "namespace") {
		if t = r.Prev(t.Start); t.Text != `\` {
			break
		}
		t = r.Prev(t.Start)
	}
	return strings.EqualFold(t.Text, "namespace")
}

// importFunction reads `use function a\b as c, d`.
func importFunction(r *flow.Reader) {
	if r.Advance(); !r.Accept("function") {
		return
	}
	for more := true; more; more = r.Accept(",") {
		r.Accept(`\`)
		name, qualified := "", false
		for r.Tok.IsName() {
			if name = r.Advance().Text; !r.Accept(`\`) {
				break
			}
			qualified = true
		}
		var v flow.Value
		if !qualified {
			v = flow.RefTo(r.Root().Member(name))
		}
		if r.Accept("as") {
			name = r.Advance().Text
		}
		if name != "eval" {
			r.Declare(name, v)
		}
	}
}

func foreach(r *flow.Reader) {
	if r.Advance(); !r.Accept("(") {
		return
	}
	over := r.Expression()
	var names []string
	for r.Accept("as") || r.Accept("=>") || r.Accept("&") {
		if r.AtName() {
			names = append(names[max(0, len(names)-1):], r.Advance().Text)
		}
	}
	r.Loop(names, over)
	r.Skim()
	r.Accept(")")
}

var (
	singleEscapes = &flow.Escapes{Letters: `\\''`}
	doubleEscapes = &flow.Escapes{Letters: flow.ControlLetters + "\"\"$$``v\vf\fe\x1B", Numeric: "0x{"}
)

func readString(r *flow.Reader) (flow.Value, bool) {
	start := r.Tok.Start
	text := r.Text[start:]
	if text[0]|0x20 == 'b' && len(text) > 1 {
		text = text[1:]
	}
	q := flow.Quote{Start: len(r.Text) - len(text) + 1, Closer: text[:1], Protects: true, Escapes: doubleEscapes, Hole: interpolation}
	switch text[0] {
	case '\'':
		q.Escapes, q.Hole = singleEscapes, nil
	case '"', '`':
	case '<':
		head := strings.TrimLeft(strings.TrimPrefix(text, "<<<"), " \t")
		if strings.HasPrefix(head, "'") {
			q.Protects, q.Escapes, q.Hole = false, nil, nil
		}
		head = strings.TrimPrefix(strings.TrimPrefix(head, "'"), `"`)
		rest := strings.TrimLeftFunc(head, func(c rune) bool { return c >= 0x80 || c != '$' && blob.IsWord(byte(c)) })
		if q.Closer, q.AtMargin = head[:len(head)-len(rest)], true; q.Closer == "" {
			return flow.Value{}, false
		}
		q.Start = len(r.Text) - len(strings.TrimPrefix(strings.TrimPrefix(rest, "'"), `"`))
	default:
		return flow.Value{}, false
	}
	v := r.Quoted(q)
	// Prose has backticks too, so in data that nothing was seen to run they count only after `=` or echo.
	if before := r.Prev(start).Text; q.Closer == "`" && (!r.Stored() || before == "=" || before == "echo") {
		whole := lex.Span{Start: start, End: r.Last.End}
		r.Sink("`", &flow.Call{Span: whole, Whole: whole, Title: "the backtick operator", Args: []flow.Value{v}})
		return flow.Value{}, true
	}
	return v, true
}

// interpolation reads `{$a}`, `${a}`, or a variable with one offset or property.
func interpolation(r *flow.Reader, at int) (v flow.Value, end int) {
	switch text := r.Text[at:]; {
	case r.Map.At(at) == ops.Identifier:
		end = at + 1
		for end < len(r.Text) && r.Map.At(end) == ops.Identifier && r.Text[end] != '$' {
			end++
		}
		v = r.Named(flow.Token{Text: r.Text[at:end], Span: lex.Span{Start: at, End: end}})
		if end < len(r.Text) && r.Map.At(end) == ops.Operator {
			v = flow.Vague(v)
		}
		return v, end
	case r.Map.At(at) != ops.String:
		return v, at + 1
	case strings.HasPrefix(text, "{$"):
		v, end = r.Interpolation(at+1, "}")
	case strings.HasPrefix(text, "${"):
		v, end = r.Interpolation(at+2, "}")
	default:
		return v, at
	}
	if r.Tok.Text == "}" {
		end++
	}
	return v, end
}
