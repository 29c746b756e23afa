// Package golang holds the rules for Go.
package golang

import (
	"path"
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/evidence"
	"vyred/internal/lang/flow"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// Go is the language.
var Go = &engine.Language{
	Name: "go", Op: ops.TokenizeGo,
	Extensions: []string{".go"}, EditorIDs: []string{"go"},
	CommentOpen: "//", Comment: comment,
	Keywords: engine.WordSet(`break case chan const continue default defer else fallthrough for func go goto if import interface map
		package range return select struct switch type var`),
	Syntax: lex.Syntax{Operators: lex.OperatorsOf("... == != <= >= += -= ^= := && || <- ++ --")},
	Evidence: evidence.Dialect{
		Reach: evidence.Definitions, Layout: evidence.Breaks, Function: "func", Members: []string{"."},
	},
	Content:  flow.Content(func(opening string) bool { return opening == "`" }),
	Unclosed: flow.Unclosed,
	Compile: func(rows []*rules.Row) engine.Checker {
		return (&flow.Dialect{
			Folds: folds, Methods: methods(), Measures: engine.WordSet("Len Close"), Clues: "DecodeString", Spots: spots,
			Signs:   []ops.Pattern{{Text: `import "C"`, Classes: ops.Classes(ops.Identifier)}},
			Place:   func(_ *flow.Name, module string) string { return path.Base(module) },
			Members: []string{"."}, Concat: "+",
			Lines: true, BlockScopes: true, Tuples: true, Pointers: true,
			String: readString, Operand: operand, Suffix: suffix,
		}).Compile(rows)
	},
}

func comment(s *lex.Source, line int) engine.Comment {
	// The comment above import "C" is C.
	next := s.Next(line)
	if next.Text == "import" {
		next = s.Next(next.End())
	}
	// A lone CR ends no line in Go, so a line break after one could end a statement.
	if !engine.StartsInCode(s, line) || strings.HasSuffix(s.Text[:line], "\r") || next.Text == `"C"` {
		return engine.Comment{}
	}
	return engine.Comment{Open: "//", At: line}
}

// spots drops the triggers of html/template, which are common names, from a file that does not import it.
func spots(u *engine.Unit, found []int32) []int32 {
	if len(found) == 0 || !strings.Contains(u.Text, "import") || strings.Contains(u.Text, "html/template") {
		return found
	}
	return slices.DeleteFunc(found, func(at int32) bool { return templateWords[u.Next(int(at)).Text] })
}

var templateWords = engine.WordSet("template HTML JS")

// packages holds the import paths that have folds. Like those of the rows, each is known by its last element.
var packages = engine.WordSet(`os/exec encoding/base64 encoding/base32 encoding/hex compress/gzip compress/zlib compress/flate
	compress/bzip2 net/url html bytes strings slices fmt io io/ioutil path path/filepath`)

func folds(n *flow.Name) {
	n.Define("exec.LookPath", flow.Same)
	n.Define("{path,filepath}.Join", flow.JoinPath)
	n.Keep("fmt.Sprint url.QueryEscape hex.EncodeToString")

	n.Define("base64.{,Raw}StdEncoding.DecodeString", flow.Base64(flow.Digits("+/", "\r\n")))
	n.Define("base64.{,Raw}URLEncoding.DecodeString", flow.Base64(flow.Digits("-_", "\r\n")))
	n.Define("base64.NewDecoder", flow.From(1, flow.Base64(flow.Digits("+/-_", "\r\n"))))
	n.Define("base32.StdEncoding.DecodeString", flow.Decode(ops.DecodeBase32, func(data []byte) ([]byte, bool) {
		return flow.PaddedBase32(flow.Without(data, "\r\n"))
	}))
	n.Define("hex.DecodeString", flow.Hex)
	n.Define("gzip.NewReader", flow.Streamed(value.StepGzip))
	n.Define("zlib.NewReader", flow.Streamed(value.StepZlib))
	n.Define("flate.NewReader", flow.Streamed(value.StepInflate))
	n.Define("bzip2.NewReader", flow.Bunzip2)
	n.Define("url.PathUnescape", flow.Decode(ops.DecodeURL, flow.WholePercents))
	n.Define("url.QueryUnescape", flow.Decode(ops.DecodeURLForm, flow.WholePercents))
	n.Define("html.UnescapeString", flow.Decode(ops.DecodeHTMLEntity, nil))
	n.Define("string", toString)
	n.Define("byte rune int {bytes,strings}.{NewReader,NewBuffer,NewBufferString} {io,ioutil}.ReadAll", flow.Same)
	n.Define("{bytes,strings}.{TrimSpace,Trim}", flow.Trim(true, true))
	n.Define("{bytes,strings}.TrimLeft", flow.Trim(true, false))
	n.Define("{bytes,strings}.TrimRight", flow.Trim(false, true))
	n.Define("{bytes,strings}.{TrimPrefix,TrimSuffix}", flow.With(flow.Unfolded, 0))
	n.Define("{bytes,strings}.ToLower", flow.Lower)
	n.Define("append", flow.Grown)
	n.Define("len cap", flow.Unrelated)
	n.Define("{bytes,strings}.Join", flow.Join)
	n.Define("strings.Split", flow.Split)
	n.Define("strings.Fields", flow.Fields)
	n.Define("{bytes,strings}.{Replace,ReplaceAll}", flow.Replace)
	n.Define("slices.Reverse", flow.InPlace(flow.Reverse))
	n.Define("fmt.Sprintf", flow.Printf)
}

func methods() map[string]flow.Action {
	return flow.Methods(map[string]flow.Action{"String Bytes": flow.Same})
}

func toString(r *flow.Reader, c *flow.Call) flow.Value {
	if kind := c.Arg(0).Kind; kind == flow.Number || kind == flow.Each {
		return flow.Chr(r, c)
	}
	return flow.Bytes(r, c)
}

var escapes = &flow.Escapes{Letters: flow.ControlLetters + "''\"\"a\ab\bf\fv\v", Numeric: "0xuU"}

func readString(r *flow.Reader) (flow.Value, bool) {
	q := flow.Quote{Start: r.Tok.End, Closer: r.Text[r.Tok.Start:r.Tok.End]}
	if q.Closer != "`" {
		q.Protects, q.Escapes = true, escapes
	}
	return r.Quoted(q), true
}

func operand(r *flow.Reader) (flow.Value, bool) {
	switch r.Tok.Text {
	case "[":
		return composite(r), true
	case "func":
		return function(r), true
	case "range":
		// The first variable is an index.
		pair := r.Prev(r.Prev(r.Last.Start).Start).Text == ","
		r.Advance()
		if element := r.ElementOf(r.Unary()); pair {
			return r.NewList(flow.Value{}, element), true
		}
	case "import":
		specs(r, importSpec)
	case "var", "const":
		specs(r, valueSpec)
	default:
		return flow.Value{}, false
	}
	return flow.Value{}, true
}

// suffix reads an exec.Cmd literal as a call with its Path and its Args.
func suffix(r *flow.Reader, v flow.Value) (flow.Value, bool) {
	if v.Kind != flow.Ref || r.Tok.Text != "{" || r.Last.Text != "Cmd" {
		return v, false
	}
	c := &flow.Call{Args: r.Group()}
	c.Whole = lex.Span{Start: v.Start, End: r.Last.End}
	program, _ := c.Option(-1, "Path")
	words, _ := c.Option(-1, "Args")
	if items := r.Items(words); program.Kind != flow.Text && len(items) > 0 {
		program = items[0]
	}
	program.Key, words.Key = "", ""
	return r.Invoke(c, v, program, words), true
}

// composite reads a slice or array type, with the literal or the conversion that it starts.
func composite(r *flow.Reader) flow.Value {
	if r.Group(); !r.AtName() || r.Tok.NewLine {
		return flow.Value{}
	}
	// In `for range []byte(s) {` and `func() []byte {` the brace opens a block, but not so closely.
	switch next := r.Following(); {
	case next.Text == "{" && (next.Start == r.Tok.End || r.Text[next.End:min(next.End+1, len(r.Text))] != "\n"):
		r.Advance()
		return r.ListLiteral()
	case next.Text == "(":
		r.Advance()
		return flow.Same(r, &flow.Call{Args: r.Group()})
	}
	return flow.Value{}
}

// function reads a declaration, a literal or a type.
func function(r *flow.Reader) flow.Value {
	r.Advance()
	var parameters []flow.Parameter
	if r.Accept("(") {
		parameters = r.Parameters(")")
	}
	name, method := "", r.Last.Text == ")"
	if next := r.Following().Text; r.AtName() && !r.Tok.NewLine && (next == "(" || next == "[" && !method) {
		if name = r.Advance().Text; r.Tok.Text == "[" {
			r.Group()
		}
		r.Accept("(")
		parameters = append(r.Parameters(")"), parameters...)
	}
	r.PassType()
	f := r.Braced(parameters)
	switch {
	case name == "":
		return f
	case method:
		r.DeclareMember(name, f)
	default:
		r.Declare(name, f)
	}
	return flow.Value{}
}

// specs reads a keyword and then one spec, or several in parentheses.
func specs(r *flow.Reader, spec func(r *flow.Reader)) {
	if r.Advance(); !r.Accept("(") {
		spec(r)
		return
	}
	for !r.Tok.Closes() {
		start := r.Tok.Start
		if spec(r); r.Tok.Start == start {
			if r.Unary(); r.Tok.Start == start {
				r.Advance()
			}
		}
	}
	r.Accept(")")
}

func importSpec(r *flow.Reader) {
	name := ""
	if r.Tok.Text == "." || r.AtName() {
		name = r.Advance().Text
	}
	if r.Tok.Class != ops.String || r.Tok.None() {
		return
	}
	literal, _ := readString(r)
	imported := r.Word(literal)
	if imported == "C" {
		r.Can(rules.CanNativeCode, r.Last.Span)
	}
	var known flow.Value
	if packages[imported] || r.Knows(imported) {
		if known = flow.RefTo(r.Root().Member(path.Base(imported))); literal.Decoded() {
			known.Data = literal.Data
		}
	}
	switch name {
	case ".":
		r.ImportAll(known.Ref)
	case "":
		r.Declare(path.Base(imported), known)
	default:
		r.Declare(name, known)
	}
}

func valueSpec(r *flow.Reader) {
	var names []string
	for r.AtName() {
		r.Hold(len(r.Tok.Text) + 16)
		if names = append(names, r.Advance().Text); !r.Accept(",") {
			break
		}
	}
	if len(names) == 0 {
		return
	}
	// var words []string
	slice := r.Tok.Text == "[" && r.Following().Text == "]"
	v := r.Initializer()
	if slice && r.Last.IsName() && r.Prev(r.Last.Start).Text == "]" {
		v = r.NewList().Doubted()
	}
	for _, name := range names {
		if r.Declare(name, v); r.Accept(",") {
			v = r.Expression()
		} else {
			v = flow.Value{}
		}
	}
}
