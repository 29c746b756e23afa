package flow

import (
	"cmp"
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// Finding describes a call of a sink.
type Finding struct {
	Rule string
	// Does completes a sentence that starts with Name, which by default is the path of the call's.
	Name, Does string
	// Code is the argument that the sink runs.
	Code Value
	// Language is the one that Code is in, or nil if it is none that is scanned.
	Language *engine.Language

	severity rules.Severity
}

// Found reports a call of a sink, and has the code that it runs checked.
func (r *Reader) Found(c *Call, f Finding) {
	if f.Name == "" {
		f.Name = c.Name.path
	}
	if c.Hidden == nil && r.checker.Disguised != nil && r.checker.Disguised(r, c.Span) {
		c.Hidden = value.New(nil, &value.Trail{At: c.Span}).Step(ops.DecodeUnicode, r.Bytes[c.Start:c.End])
	}
	fact := rules.Fact{
		Row:  &rules.Row{Use: rules.RunsCode, Rule: f.Rule, Does: f.Does, Severity: f.severity, Runs: rules.Foreign, EvenConstant: true},
		Name: f.Name, Span: c.Span, Evidence: c.Whole, Concealed: c.Hidden, Args: []rules.Arg{{Kind: rules.Anything}},
	}
	if c.Hidden != nil {
		fact.Span = cmp.Or(c.Hidden.Trail.At, c.Span)
	} else if f.Code.Decoded() {
		fact.Args[0].Data = f.Code.Data
	}
	r.Report(fact)
	if f.Language != nil {
		r.RunAs(f.Code, f.Language, c.Span)
	}
}

// RunAs has a value checked as code in a language.
func (r *Reader) RunAs(code Value, language *engine.Language, sink lex.Span) {
	if code.Kind != Text && !code.Decoded() {
		return
	}
	if r.noted(code); code.Decoded() && r.decoded != nil {
		r.decoded[code.Data.Trail.At.Start] = nil
	}
	r.Run(code.Data, language, sink)
}

// own returns the language that the unit's code runs in.
func (r *Reader) own() *engine.Language { return cmp.Or(r.Language.Payloads, r.Language) }

// Eval is the action of a sink that runs its first argument as code in the file's language.
func Eval(r *Reader, c *Call) Value {
	r.Found(c, Finding{Rule: rules.RuleEval, Does: "runs text as code", Code: c.Arg(0), Language: r.own()})
	return Value{}
}

// Shell is the action of a sink that hands its first argument to a shell.
func Shell(r *Reader, c *Call) Value {
	if words := r.Items(c.Arg(0)); len(words) > 0 {
		c.Args = []Value{r.ElementOf(c.Arg(0))}
		r.command(c, words)
	}
	r.Found(c, Finding{Rule: rules.RuleShellExec, Does: "runs a command", Code: c.Arg(0)})
	return Value{}
}

// Deserialize is the action of a sink that unpacks its first argument. Honest code often takes serialized
// data out of base64, so only a decoded constant makes it an error.
func Deserialize(r *Reader, c *Call) Value {
	f := Finding{Rule: rules.RuleUnsafeDeserialize, Does: "can run code that the data holds"}
	data := c.Arg(0)
	if data.Decoded() && !data.Data.Partial && !data.Data.Trail.Has(ops.DecodeUnicode) {
		f.Code = data
	}
	r.Found(c, f)
	return Same(r, c)
}

// Import is the action of a function that loads the module which its first argument names.
func Import(r *Reader, c *Call) Value {
	name := c.Arg(0)
	if name.Decoded() && !name.Data.Trail.Has(ops.DecodeURL) && !name.Data.Trail.Has(ops.DecodeURLForm) {
		at := cmp.Or(name.Data.Trail.At, c.Span)
		r.Report(rules.Fact{Row: &rules.Row{Use: rules.Imports, Rule: rules.RuleHiddenImport}, Span: at, Evidence: c.Whole, Args: []rules.Arg{{Data: name.Data}}})
	}
	path := r.Word(name)
	first, _, _ := strings.Cut(path, ".")
	v := RefTo(cmp.Or(r.checker.Root.Find(path), r.checker.Root.Member(first)))
	if v.Kind == Ref {
		v.Data = r.concealing(name, path[strings.LastIndexByte(path, '.')+1:])
	}
	return v
}

// Attribute is the action of a function that gives the member of its first argument that its second names.
func Attribute(r *Reader, c *Call) Value {
	if c.Arg(0).Kind == List {
		return r.index(c.Arg(0), c.Arg(1))
	}
	return r.Member(c.Arg(0), c.Arg(1))
}

// Callback is the action of a function that calls its first argument with the rest.
func Callback(r *Reader, c *Call) Value {
	return r.Invoke(c, c.Arg(0), c.Args[min(1, len(c.Args)):]...)
}

// Map is the action of a function that calls its first argument with each element of its second.
func Map(r *Reader, c *Call) Value {
	element := r.ElementOf(c.Arg(1))
	if c.Arg(1).Kind == Unknown {
		element = Value{Kind: Each}
	}
	return collected(r.Invoke(c, c.Arg(0), element))
}

// userSinks reports a call of one of the user's sinks. They go by spelling, since the file is likely to
// import or define them.
func (r *Reader) userSinks(name Token, arguments []Value, whole lex.Span) {
	if !name.IsName() {
		return
	}
	for _, sink := range r.checker.user[name.Text] {
		if !r.spells(sink.Path, name) {
			continue
		}
		c := &Call{Span: name.Span, Whole: whole, Args: arguments, Hidden: r.Spelled(Value{Kind: Ref}, name).Data}
		f := Finding{Rule: sink.Rule, Name: cmp.Or(sink.Message, sink.Name()+" is a sink"), severity: sink.Severity}
		if sink.Use == rules.RunsCode {
			f.Code, f.Language = c.Arg(0), r.own()
		}
		r.Found(c, f)
	}
}

// spells reports whether the names before the last one of a call are those of a path.
func (r *Reader) spells(path string, last Token) bool {
	owners, pos := strings.Split(path, "."), last.Start
	for _, owner := range slices.Backward(owners[:len(owners)-1]) {
		dot := r.Prev(pos)
		if !slices.Contains(r.checker.Members, dot.Text) {
			return false
		}
		name := r.Prev(dot.Start)
		if pos = name.Start; owner != "*" && r.checker.fold(strings.TrimPrefix(name.Text, "$")) != r.checker.fold(strings.TrimPrefix(owner, "$")) {
			return false
		}
	}
	return len(owners) > 1 || !slices.Contains(r.checker.Members, r.Prev(pos).Text)
}
