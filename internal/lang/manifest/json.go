// Package manifest reads the files that tell a package manager what to run and load: package.json, composer.json and
// those of gyp.
package manifest

import (
	"iter"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// like returns a language with the syntax of another, whose files are gone through with the rows of their hooks by name.
func like(syntax *engine.Language, name string, fileNames, extensions []string, check func(*engine.Unit, hooks)) *engine.Language {
	return &engine.Language{
		Name: name, FileNames: fileNames, Extensions: extensions,
		Op: syntax.Op, Keywords: syntax.Keywords, Syntax: syntax.Syntax, Content: syntax.Content, Unclosed: syntax.Unclosed,
		Payloads: syntax.Payloads, CommentOpen: syntax.CommentOpen,
		Compile: func(rows []*rules.Row) engine.Checker {
			c := checker{hooks{}, check}
			for _, row := range rows {
				if row.Use == rules.RunsAtInstall {
					c.hooks[row.Path] = row
				}
			}
			return c
		},
	}
}

type hooks map[string]*rules.Row

type checker struct {
	hooks hooks
	check func(*engine.Unit, hooks)
}

func (checker) Patterns() []ops.Pattern { return nil }

func (c checker) Check(u *engine.Unit, _ []ops.Match) { c.check(u, c.hooks) }

func stringAt(u *engine.Unit, literal lex.Token) string {
	return string(u.Value(u.Literal(literal.Start)))
}

// endOf returns where the value that starts with a token ends.
func endOf(u *engine.Unit, first lex.Token) int {
	if first.Text == "{" || first.Text == "[" {
		return min(u.Close(first.Start)+1, len(u.Text))
	}
	return first.End
}

// members yields the keys of the object that starts with a token, each with the first token of its value.
func members(u *engine.Unit, open lex.Token) iter.Seq2[string, lex.Token] {
	return func(yield func(string, lex.Token) bool) {
		for key := u.Next(open.End); open.Text == "{" && key.IsString(); {
			first := u.Next(u.Next(key.End).End)
			if !yield(stringAt(u, key), first) {
				return
			}
			for key = u.Next(endOf(u, first)); !key.None() && !key.IsString() && key.Text != "}"; {
				key = u.Next(key.End)
			}
		}
	}
}

// literals yields the strings, other than keys, at any depth of the value that starts with a token.
func literals(u *engine.Unit, first lex.Token) iter.Seq[lex.Token] {
	return func(yield func(lex.Token) bool) {
		for t, end := first, endOf(u, first); !t.None() && t.Start < end && !u.Exhausted(); t = u.Next(t.End) {
			if t.IsString() && u.Next(t.End).Text != ":" && !yield(t) {
				return
			}
		}
	}
}
