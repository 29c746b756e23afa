package python

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"vyred/internal/lang/flow"
	"vyred/internal/lex"
	"vyred/ops"
)

// normalize gives a name the NFKC form that Python looks it up by. Bytes that are not UTF-8 are Latin-1.
func normalize(_ *flow.Reader, t flow.Token) flow.Token {
	if t.IsName() {
		name := t.Text
		if !utf8.ValidString(name) {
			name, _ = charmap.ISO8859_1.NewDecoder().String(name) // Every byte is a character.
		}
		name = norm.NFKC.String(name)
		t.Text, t.Respelled = name, name != t.Text
	}
	return t
}

func operand(r *flow.Reader) (flow.Value, bool) {
	if !r.Tok.IsName() {
		return flow.Value{}, false
	}
	switch r.Tok.Text {
	case "lambda":
		r.Advance()
		return r.Lambda(r.Parameters(":")), true
	case "def", "class":
		definition(r)
	case "import":
		importModules(r)
	case "from":
		// `yield from` and `raise ... from` have an expression next.
		if !atStatement(r) {
			return flow.Value{}, false
		}
		importMembers(r)
	case "for":
		if r.Bracketed() {
			return flow.Value{}, false
		}
		names := r.LoopNames()
		over := r.Expression()
		// A loop that tests each variable or line picks some out.
		if over.IsEntire() && r.Tok.Text == ":" && branches(r, r.Suite()) {
			over = flow.Part(over)
		}
		r.Loop(names, over)
	case "yield":
		r.Advance()
		r.Yield(r.Expression())
	case "del":
		for r.Advance(); r.AtName() && (r.Following().NewLine || r.Following().Text == "," || r.Following().Text == ";"); {
			name := r.Advance().Text
			if r.Declare(name, flow.RefTo(r.Root().Member(name))); !r.Accept(",") {
				break
			}
		}
	case "exec":
		return execStatement(r)
	default:
		return annotated(r)
	}
	return flow.Value{}, true
}

func branches(r *flow.Reader, suite lex.Span) bool {
	for t := r.Next(suite.Start); t.Start < suite.End && !r.Exhausted(); t = r.Next(t.End()) {
		if t.Text == "if" {
			return true
		}
	}
	return false
}

func atStatement(r *flow.Reader) bool {
	return !r.Bracketed() && (r.Tok.NewLine || r.Last.None() || r.Last.Text == ";" || r.Last.Text == ":")
}

// annotated reads `name: type = value`.
func annotated(r *flow.Reader) (flow.Value, bool) {
	if !r.AtName() || !atStatement(r) || r.Following().Text != ":" {
		return flow.Value{}, false
	}
	name := r.Advance().Text
	if r.Skim("=", ";"); r.Accept("=") {
		r.Assign(name, r.Expression())
	}
	return flow.Value{}, true
}

// execStatement reads Python 2's `exec code`. In text that may be prose, it is just a word.
func execStatement(r *flow.Reader) (flow.Value, bool) {
	next := r.Following()
	if !atStatement(r) || r.Stored() || next.NewLine || next.Class != ops.String && (!next.IsName() || Python.Keywords[next.Text]) {
		return flow.Value{}, false
	}
	callee := r.Named(r.Advance())
	code := r.Sum() // exec code in scope
	return r.Invoke(&flow.Call{Whole: lex.Span{Start: callee.Start, End: r.Last.End}}, callee, code), true
}

func definition(r *flow.Reader) {
	decorated, keyword := r.PreviousStatement().Text == "@", r.Advance().Text
	if !r.AtName() {
		return
	}
	name := r.Advance().Text
	if r.Tok.Text == "[" {
		r.Group()
	}
	var parameters []flow.Parameter
	var bases []flow.Value
	if keyword == "def" && r.Accept("(") {
		parameters = r.Parameters(")")
	} else if r.Tok.Text == "(" {
		bases = r.Group()
	}
	if r.Skim(":"); !r.Accept(":") {
		return
	}
	if keyword == "class" {
		r.DeclareClass(name, bases...)
		r.ClassSuite(r.Suite())
	} else if f := r.Defer(parameters, r.Suite()); decorated {
		r.Declare(name, f.Doubted())
	} else {
		r.Declare(name, f)
	}
}

func suffix(r *flow.Reader, v flow.Value) (flow.Value, bool) {
	switch {
	case r.Tok.Text == "as":
		if r.Advance(); r.AtName() {
			r.Assign(r.Advance().Text, v)
		}
		return flow.Value{}, true
	case v.Kind == flow.Ref && r.Tok.Text == "." && r.Following().Text == "__dict__":
		r.Advance()
		r.Advance()
		return v, true
	case r.Tok.Text == ".":
		return fileMember(r, v)
	}
	return v, false
}

var (
	textEscapes  = &flow.Escapes{Letters: flow.ControlLetters + "''\"\"a\ab\bf\fv\v", Numeric: "0xuUN", Continues: true, Wide: true}
	bytesEscapes = &flow.Escapes{Letters: textEscapes.Letters, Numeric: "0x", Continues: true}
)

// readStrings reads literals that follow each other, which are one string.
func readStrings(r *flow.Reader) (flow.Value, bool) {
	start := r.Tok.Start
	// A docstring is often most of a function.
	if strings.HasPrefix(strings.TrimPrefix(r.Text[start:], "r"), `"""`) && atStatement(r) && r.Peek(r.Map.RunEnd(start)).NewLine {
		r.Advance()
		return flow.Value{}, true
	}
	v, ok := readString(r)
	first := r.Last.End
	for ok && r.Tok.Class == ops.String && !r.LineEnded() {
		next, more := readString(r)
		if !more {
			break
		}
		v = r.Concatenate(v, next)
	}
	if r.Last.End > first {
		v = r.Gathered(v, lex.Span{Start: start, End: r.Last.End})
	}
	return v, ok
}

func readString(r *flow.Reader) (flow.Value, bool) {
	text := r.Text[r.Tok.Start:]
	length := strings.IndexAny(text[:min(3, len(text))], `"'`)
	if length < 0 || strings.Trim(text[:length], "bBfFrRtTuU") != "" {
		return flow.Value{}, false
	}
	prefix, quote := strings.ToLower(text[:length]), text[length:length+1]
	if len(text) >= length+3 && text[length+1] == quote[0] && text[length+2] == quote[0] {
		quote = text[length : length+3]
	}
	q := flow.Quote{Start: r.Tok.Start + length + len(quote), Closer: quote, Protects: true, Escapes: textEscapes}
	if strings.Contains(prefix, "r") {
		q.Escapes = nil
	} else if prefix == "b" {
		q.Escapes = bytesEscapes
	}
	if strings.ContainsAny(prefix, "ft") {
		q.Hole = field
	}
	v := r.Quoted(q)
	v.Binary = strings.Contains(prefix, "b")
	return v, true
}

// field reads a replacement field or a doubled brace.
func field(r *flow.Reader, at int) (flow.Value, int) {
	switch text := r.Text[at:]; {
	case r.Map.At(at) != ops.String:
		return flow.Value{}, at
	case strings.HasPrefix(text, "{{"), strings.HasPrefix(text, "}}"):
		return flow.Plain(text[:1]), at + 2
	case text[0] != '{':
		return flow.Value{}, at
	}
	v, end := r.Interpolation(at+1, ":")
	// A format spec is text with fields of its own.
	if r.Tok.Text == ":" {
		v = flow.Vague(v)
	}
	for depth := 1; end < len(r.Text) && depth > 0 && !r.Tok.None(); {
		switch c := r.Text[end]; {
		case c == '}':
			depth, end = depth-1, end+1
		case c == '{':
			_, end = r.Interpolation(end+1, ":")
			depth++
		case c == ':' || r.Map.At(end) == ops.String:
			end++
		default:
			depth = 0
		}
	}
	return v, end
}
