// Package rust holds the rules for Rust.
package rust

import (
	"strings"

	"vyred/internal/engine"
	"vyred/internal/evidence"
	"vyred/internal/lang/flow"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// Rust is the language.
var Rust = &engine.Language{
	Name: "rust", Op: ops.TokenizeRust,
	Extensions: []string{".rs"}, Interpreters: []string{"rust-script"}, EditorIDs: []string{"rust"},
	CommentOpen: "//",
	Keywords: engine.WordSet(`as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod
		move mut pub ref return self Self static struct super trait true type unsafe use where while`),
	Syntax: lex.Syntax{Operators: lex.OperatorsOf(":: -> => .. == != <= += -= ^= && ||")},
	Evidence: evidence.Dialect{
		Reach: evidence.Definitions, Function: "fn", Members: []string{".", "::"}, Selves: []string{"self"}, Formats: true, Arms: true,
	},
	Content:  flow.Content(func(opening string) bool { return strings.Contains(opening, "r") }),
	Unclosed: flow.Unclosed,
	Compile: func(rows []*rules.Row) engine.Checker {
		return (&flow.Dialect{
			Folds: folds, Methods: methods(), Clues: clues, Measures: engine.WordSet("len is_empty contains starts_with ends_with"),
			Members: []string{".", "::"}, Concat: "+", Selves: []string{"self", "Self"},
			BlockScopes: true, TailValue: true, Unicode: true, Builders: true,
			String: readString, Operand: operand, Suffix: suffix,
		}).Compile(rows)
	},
}

const clues = "decode decode_config GzDecoder ZlibDecoder DeflateDecoder from_utf8 from_utf8_lossy from_utf8_unchecked"

func folds(n *flow.Name) {
	n.Define("base64.{decode,STANDARD.decode}", flow.Base64(flow.Digits("+/", "")))
	n.Define("base64.URL_SAFE.decode", flow.Base64(flow.Digits("-_", "")))
	n.Define("base64.decode_config", flow.Base64(flow.Digits("+/-_", "")))
	n.Define("base64.Engine.decode", flow.From(1, flow.Base64(flow.Digits("+/-_", ""))))
	for _, engine := range []string{"STANDARD", "URL_SAFE"} {
		n.Link("{base64.,base64.prelude.BASE64_,,BASE64_}"+engine+"{,_NO_PAD}", "base64."+engine)
	}
	n.Link("data_encoding.BASE64", "base64.STANDARD")
	n.Link("base64.engine base64.general_purpose general_purpose", "base64")
	n.Define("hex.decode", flow.Hex)
	n.Define("urlencoding.decode", flow.Decode(ops.DecodeURL, nil))
	n.Define("flate2.read.GzDecoder.new", flow.Streamed(value.StepGzip))
	n.Define("flate2.read.ZlibDecoder.new", flow.Streamed(value.StepZlib))
	n.Define("flate2.read.DeflateDecoder.new", flow.Streamed(value.StepInflate))
	n.Define("String.{from_utf8,from_utf8_lossy,from_utf8_unchecked,from_iter} std.str.{from_utf8,from_utf8_unchecked}", flow.Characters)
	n.Link("str", "std.str")
	n.Define("String.from Some Ok", flow.Same)
	n.Define("String.new", func(*flow.Reader, *flow.Call) flow.Value { return flow.Plain("") })
	n.Define("Vec.new", flow.ListOf)
	n.Define("char.{from,from_u32}", flow.Chr)
	n.Keep("serde_json.to_string hex.encode")
	n.Define("format", flow.Format)
	n.Define("vec", flow.ListOf)
	n.Define("concat", func(r *flow.Reader, c *flow.Call) flow.Value {
		parts := r.NewList(c.Args...)
		parts.Span = c.Whole
		return r.Apply(flow.Join, parts)
	})
}

func methods() map[string]flow.Action {
	return flow.Methods(map[string]flow.Action{
		"arg args raw_arg": flow.AddWords,
		`unwrap expect unwrap_or_default ok clone into to_string to_owned into_owned to_vec as_str as_ref as_slice
		iter into_iter chars copied cloned cycle`: flow.Same,
		"unwrap_or unwrap_or_else": func(r *flow.Reader, c *flow.Call) flow.Value { return r.Either(c.Arg(0), c.Arg(1)) },
		"as_bytes bytes":           flow.Bytes,
		"trim":                     flow.Trim(true, true),
		"to_lowercase":             flow.Lower,
		"collect":                  collect,
		"rev":                      flow.Reverse,
		"reverse":                  flow.InPlace(flow.Reverse),
		"push push_str":            flow.InPlace(flow.Append),
		"join concat":              flow.Join,
		"replace":                  flow.Replace,
		"map":                      flow.With(flow.Map, 1, 0),
		"read_to_string":           readInto,
	})
}

func collect(r *flow.Reader, c *flow.Call) flow.Value {
	if c.Arg(0).Kind == flow.Each {
		return flow.Characters(r, c)
	}
	return flow.Same(r, c)
}

// readInto is for a decompressor that fills a string.
func readInto(r *flow.Reader, c *flow.Call) flow.Value {
	r.Assign(c.Arg(1).Var, c.Arg(0))
	return flow.Unrelated(r, c)
}

var escapes = &flow.Escapes{Letters: flow.ControlLetters + "''\"\"0\x00", Numeric: "x{", Continues: true, Indent: true}

func readString(r *flow.Reader) (flow.Value, bool) {
	text := strings.TrimPrefix(strings.TrimPrefix(r.Text[r.Tok.Start:], "b"), "c")
	text, raw := strings.CutPrefix(text, "r")
	rest := strings.TrimLeft(text, "#")
	if rest == "" || rest[0] != '"' && rest[0] != '\'' {
		return flow.Value{}, false
	}
	q := flow.Quote{Start: len(r.Text) - len(rest) + 1, Closer: rest[:1] + text[:len(text)-len(rest)]}
	if !raw {
		q.Protects, q.Escapes = true, escapes
	}
	binary := r.Text[r.Tok.Start] == 'b'
	v := r.Quoted(q)
	v.Binary = binary
	return v, true
}

func operand(r *flow.Reader) (flow.Value, bool) {
	switch r.Tok.Text {
	case "|", "||":
		var parameters []flow.Parameter
		if r.Advance().Text == "|" {
			parameters = r.Parameters("|")
		}
		return r.Lambda(parameters), true
	case "if":
		return conditional(r), true
	case "::", "move", "unsafe":
		r.Advance()
		return r.Unary(), true
	case "use":
		r.Advance()
		useTree(r, r.Root(), "")
	case "let", "const", "static":
		binding(r)
	case "fn":
		function(r)
	case "for":
		names := r.LoopNames()
		if r.Last.Text == "in" {
			r.Loop(names, r.Operation())
		}
	case "struct", "enum", "trait", "mod":
		if r.Advance(); r.AtName() {
			r.Declare(r.Advance().Text, flow.Value{})
		}
	case "impl":
		implementation(r)
	case "type":
		binding(r)
	default:
		return flow.Value{}, false
	}
	return flow.Value{}, true
}

func conditional(r *flow.Reader) flow.Value {
	var branches flow.Alternatives
	for r.Accept("if") {
		r.Expression()
		if branches.Add(r, r.Block()); !r.Accept("else") {
			return branches.Value
		}
	}
	branches.Add(r, r.Block())
	return branches.Value
}

// implementation reads `impl<T> Trait for Type<T>`, whose block holds methods of the type.
func implementation(r *flow.Reader) {
	// fn f() -> impl Trait
	isItem := r.Last.None() || r.Last.Text == "}" || r.Last.Text == "{" || r.Last.Text == ";" || r.Last.Text == "]"
	name := ""
	for r.Advance(); isItem && (r.AtName() || r.Tok.Text == "for" || r.Tok.Text == "::" || r.Tok.Text == "<"); {
		if r.Tok.Text == "<" {
			passGenerics(r)
		} else {
			name = r.Advance().Text
		}
	}
	if class, _ := r.Lookup(name); class.Kind == flow.Object {
		r.ReopenClass(class)
	} else if name != "" && class.Kind == flow.Unknown {
		r.DeclareClass(name)
	}
}

// binding reads a declaration. Its pattern may be a name, one in `Ok(...)`, or a tuple of names.
func binding(r *flow.Reader) {
	r.Advance()
	var names []string
	for open := 0; ; r.Advance() {
		switch text := r.Tok.Text; {
		case text == "(":
			open++
		case text == ")" && open > 0:
			open--
		case r.AtName():
			if r.Following().Text != "(" {
				r.Hold(len(text) + 16)
				names = append(names, text)
			}
		case text == "fn":
			return
		case text != "mut" && text != "ref" && text != "&" && (text != "," || open == 0):
			v := r.Initializer()
			for i, name := range names {
				r.Declare(name, r.Unpack(v, i, len(names)))
			}
			return
		}
	}
}

func function(r *flow.Reader) {
	if r.Advance(); !r.AtName() {
		return
	}
	name := r.Advance().Text
	if passGenerics(r); !r.Accept("(") {
		return
	}
	parameters := r.Parameters(")")
	r.PassType()
	f := r.Braced(parameters)
	if r.Declare(name, f); !r.InClass() {
		r.DeclareMember(name, f)
	}
}

func passGenerics(r *flow.Reader) {
	for depth := 0; (depth > 0 || r.Tok.Text == "<") && !r.Tok.None() && !strings.Contains("{;", r.Tok.Text); {
		switch r.Advance().Text {
		case "<":
			depth++
		case ">":
			depth--
		}
	}
}

// useTree binds what a `use` names within a module, which may be nil and whose own name is last.
func useTree(r *flow.Reader, module *flow.Name, last string) {
	for r.Accept("::"); r.Tok.IsName(); {
		if name := r.Advance().Text; name != "self" {
			module, last = module.Member(name), name
		}
		if !r.Accept("::") {
			if r.Accept("as") {
				last = r.Advance().Text
			}
			r.Declare(last, flow.RefTo(module))
			return
		}
	}
	if r.Accept("*") {
		r.ImportAll(module)
	} else if r.Accept("{") && r.Descend() {
		for useTree(r, module, last); r.Accept(","); {
			useTree(r, module, last)
		}
		r.Ascend()
		r.Accept("}")
	}
}

func suffix(r *flow.Reader, v flow.Value) (flow.Value, bool) {
	switch r.Tok.Text {
	case "?":
		r.Advance()
	case "!":
		// A macro is called like a function, whatever its brackets.
		if next := r.Following().Text; !r.Last.IsName() || next != "(" && next != "[" {
			return v, false
		}
		start := r.Advance().Start
		arguments := r.Group()
		return r.Invoke(&flow.Call{Whole: lex.Span{Start: start, End: r.Last.End}}, v, arguments...), true
	case "as":
		if r.Advance(); r.AtName() && r.Advance().Text == "char" {
			return r.Apply(flow.Chr, v), true
		}
	case "::":
		if r.Following().Text != "<" {
			return v, false
		}
		r.Advance()
		passGenerics(r)
	case ".":
		// The type arguments of collect::<String>() stand between the method and its call.
		method := r.Following()
		if method.Text != "collect" || r.Peek(method.End).Text != "::" {
			return v, false
		}
		r.Seek(r.Peek(method.End).End)
		if passGenerics(r); r.Tok.Text == "(" {
			r.Group()
		}
		return r.Apply(collect, v), true
	default:
		return v, false
	}
	return v, true
}
