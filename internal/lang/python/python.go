// Package python holds the rules for Python and its .pth files.
package python

import (
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/evidence"
	"vyred/internal/lang/flow"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// Python is the language of source files.
var Python = &engine.Language{
	Name: "python", Op: ops.TokenizePython,
	Extensions:   []string{".py", ".pyw", ".pyi"},
	Interpreters: []string{"python", "pythonw", "pypy"},
	EditorIDs:    []string{"python"},
	CommentOpen:  "#", Comment: comment,
	Keywords: engine.WordSet(`False None True and as assert async await break class continue def del elif else except finally for
		from global if import in is lambda nonlocal not or pass raise return try while with yield`),
	Syntax: lex.Syntax{Operators: lex.OperatorsOf("== != <= >= += -= ^= := -> ** //")},
	Evidence: evidence.Dialect{
		Reach: evidence.Definitions, Layout: evidence.Indents, Function: "def", Members: []string{"."}, Selves: []string{"self", "cls"},
		Opaque: []string{"globals", "locals", "vars"},
	},
	Content:  flow.Content(func(opening string) bool { return strings.ContainsAny(opening, "rR") }),
	Unclosed: flow.Unclosed,
	// A module's last line may end in a backslash.
	ModuleClose: "\n\n",
}

// PathFile is the language of .pth files, whose import lines run whenever the interpreter starts.
var PathFile = variant("python-pth")

// transcoded is Python that its coding line has been applied to.
var transcoded = variant("python-transcoded")

func variant(name string) *engine.Language {
	l := *Python
	l.Name, l.Payloads, l.Extensions, l.Interpreters, l.EditorIDs = name, Python, nil, nil, nil
	return &l
}

func init() {
	Python.Joined = func(other *engine.Language) *engine.Language {
		if other != Python {
			return nil
		}
		return Python
	}
	Python.Compile = func(rows []*rules.Row) engine.Checker { return codingRules{newDialect().Compile(rows)} }
	transcoded.Compile = func(rows []*rules.Row) engine.Checker {
		d := newDialect()
		d.Disguises = escapedLines
		return d.Compile(rows)
	}
	// PyTorch's binary checkpoints have the same extension.
	PathFile.Extensions, PathFile.Inert, PathFile.Unclosed = []string{".pth"}, true, nil
	PathFile.Compile = func([]*rules.Row) engine.Checker { return pathRules{} }
}

func newDialect() *flow.Dialect {
	return &flow.Dialect{
		Folds: folds, Methods: methods(), Measures: measures, Clues: clues, Spots: spots, Idle: idle,
		Contents: contents, Fillers: fillers, Constructor: "__init__", Import: "import", ListImports: listImports,
		// A list with such a flag may be on its way to a function that starts it.
		Signs: []ops.Pattern{
			{Text: "::-1", Classes: ops.Classes(ops.Operator)},
			{Text: "curl ", Classes: ops.Classes(ops.String)},
			{Text: "wget ", Classes: ops.Classes(ops.String)},
			{Text: "-c", Fold: true, Word: true, Classes: ops.Classes(ops.String)},
			{Text: "/c", Fold: true, Word: true, Classes: ops.Classes(ops.String)},
		},
		Members: []string{"."}, Concat: "+", Selves: []string{"self", "cls"}, Globals: []string{"global", "nonlocal"},
		Lines: true, Indented: true, Tuples: true, Unicode: true,
		Respell: normalize, String: readStrings, Operand: operand, Suffix: suffix,
	}
}

// spots drops the commonest clues that lead to no sink: those that look into the object at hand.
func spots(u *engine.Unit, found []int32) []int32 {
	return flow.WideNames(u, slices.DeleteFunc(found, func(at int32) bool {
		return strings.HasPrefix(u.Text[at:], "getattr(self,") || strings.HasPrefix(u.Text[at:], "__dict__") && strings.HasSuffix(u.Text[:at], "self.")
	}))
}

func idle(u *engine.Unit, module *flow.Name, name lex.Token) bool {
	if !module.HoldsSinks() {
		return name.Text == "open" && opensToRead(u, name)
	}
	switch next := u.Next(name.End()); next.Text {
	// torch.nn
	case ".":
		return !module.Member(u.Next(next.End()).Text).Matters()
	// from torch import nn, optim
	case "import":
		for t := u.Next(next.End()); t.IsName() && !module.Member(t.Text).Matters(); t = u.Next(t.End()) {
			if t = u.Next(t.End()); t.Text != "," {
				return t.Text != "as"
			}
		}
		return false
	// import torch as t
	case "as":
		return false
	}
	// import torch, or import sys, torch
	before := u.Prev(name.Start)
	for n := 0; n < 32 && (before.Text == "," || before.Text == ".") && u.Prev(before.Start).IsName(); n++ {
		before = u.Prev(u.Prev(before.Start).Start)
	}
	return before.Text == "import"
}

// pathRules reads a .pth file as site.py does: each line that starts with import is a program of its own.
type pathRules struct{}

func (pathRules) Patterns() []ops.Pattern {
	return []ops.Pattern{{Text: "import ", Classes: ops.AnyClass}, {Text: "import\t", Classes: ops.AnyClass}}
}

// lineEnds are those of str.splitlines, which newer versions use. Older ones know only the first two.
var lineEnds = []string{"\n", "\r", "\v", "\f", "\x1C", "\x1D", "\x1E", "\u0085", "\u2028", "\u2029", "\uFEFF"}

func (pathRules) Check(u *engine.Unit, matches []ops.Match) {
	for _, m := range matches {
		start := int(m.Start)
		first := start == 0
		for _, end := range lineEnds {
			first = first || strings.HasSuffix(u.Text[:start], end)
		}
		if !first || u.Exhausted() {
			continue
		}
		line := u.Bytes[start:]
		if end := strings.IndexAny(u.Text[start:], "\r\n"); end >= 0 {
			line = line[:end]
		}
		u.Work += 4 * len(line)
		u.Hook(".pth", lex.View(line), false, lex.Span{Start: start, End: start + len(line)})
		u.Embed(transcoded, line, lex.Span{}, func(s lex.Span) lex.Span { return lex.Span{Start: start + s.Start, End: start + s.End} })
	}
}
