package js

import (
	"iter"
	"path"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/shell"
	"vyred/internal/rules"
)

// members yields the keys of the JSON object that starts with a token, each with the first token of its value.
func members(u *engine.Unit, open token) iter.Seq2[string, token] {
	return func(yield func(string, token) bool) {
		for key := u.Next(open.End); open.Text == "{" && key.IsString(); {
			first := u.Next(u.Next(key.End).End)
			if !yield(string(u.Value(u.Literal(key.Start))), first) {
				return
			}
			end := first.End
			if isOpener(first) {
				end = min(u.Close(first.Start)+1, len(u.Text))
			}
			for key = u.Next(end); !key.None() && !key.IsString() && key.Text != "}"; {
				key = u.Next(key.End)
			}
		}
	}
}

// manifest checks a package.json. It holds the rows of the scripts that a package manager runs unasked, by name.
type manifest map[string]*rules.Row

func compileManifest(rows []*rules.Row) engine.Checker {
	m := manifest{}
	for _, row := range rows {
		if row.Use == rules.RunsAtInstall {
			m[row.Path] = row
		}
	}
	return dataChecker(m.check)
}

func (m manifest) check(u *engine.Unit) {
	target := func(t token) {
		if t.IsString() {
			noteTarget(u, string(u.Value(u.Literal(t.Start))))
		}
	}
	for key, first := range members(u, u.Next(0)) {
		switch key {
		case "main", "bin":
			target(first)
			for _, file := range members(u, first) {
				target(file)
			}
		case "scripts":
			m.checkScripts(u, first)
		}
	}
}

// checkScripts checks the lifecycle scripts, and those that they call.
func (m manifest) checkScripts(u *engine.Unit, object token) {
	type task struct {
		name string
		row  *rules.Row
	}
	scripts := map[string][]token{}
	var names []string
	var due []task
	queued := map[string]bool{}
	queue := func(name string, row *rules.Row) {
		if scripts[name] != nil && !queued[name] {
			queued[name], due = true, append(due, task{name, row})
		}
	}
	for name, literal := range members(u, object) {
		if !literal.IsString() {
			continue
		}
		if scripts[name], names = append(scripts[name], literal), append(names, name); m[name] != nil {
			queue(name, m[name])
		}
	}
	for i := 0; i < len(due) && !u.Exhausted(); i++ {
		name, row := due[i].name, due[i].row
		for _, literal := range scripts[name] {
			script := u.Literal(literal.Start)
			u.Report(rules.Fact{
				Row: row, Span: script.Trail.At, Name: "the " + name[:min(len(name), maxName)] + " script",
				Args: []rules.Arg{{Kind: rules.String, Data: script}},
			})
			effects := shell.Line(string(u.Value(script)))
			for _, file := range effects.Scripts {
				noteTarget(u, file)
			}
			for _, called := range effects.Tasks {
				for _, name := range tasksNamed(u, called, names) {
					for _, stage := range [...]string{"pre", "", "post"} {
						queue(stage+name, row)
					}
				}
			}
		}
	}
}

// tasksNamed returns the name of a script, or the names that fit a pattern such as build:*.
func tasksNamed(u *engine.Unit, pattern string, names []string) (fitting []string) {
	if !strings.Contains(pattern, "*") {
		return []string{pattern}
	}
	for _, name := range names {
		if u.Work += 6; u.Exhausted() {
			break
		}
		if fits, _ := path.Match(pattern, name); fits {
			fitting = append(fitting, name)
		}
	}
	return fitting
}
