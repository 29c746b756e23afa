package js

import (
	"cmp"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/rules"
)

// use says how a sink is given what makes it dangerous.
type use uint8

const (
	runsFirst   use = iota // Its first argument is code.
	runsAll                // All its arguments are code.
	runsString             // Its first argument is code, if it is a string.
	runsCommand            // Its first argument is a shell command.
	startsShell            // It starts a program, which may be a shell.
	takesMarkup            // Its last argument is HTML.
	setsMarkup             // What is assigned to it is HTML.
	isCalled               // Any call counts.
)

// sink is a row of the table. Its path starts at the global object, where Node's modules also stand, or with
// "*" for a member of any object.
type sink struct {
	path, rule string
	use        use
	// does completes a sentence that starts with the sink's name.
	does string
	// Only the user's own sinks have these.
	severity rules.Severity
	message  string
}

const (
	runsText    = "runs text as code"
	parsesHTML  = "parses text as HTML"
	runsInShell = "runs a command in a shell"
)

var sinks = []sink{
	{path: "eval", rule: rules.RuleEval, use: runsFirst, does: runsText},
	{path: "execScript", rule: rules.RuleEval, use: runsFirst, does: runsText},
	{path: "vm.runInContext", rule: rules.RuleEval, use: runsFirst, does: runsText},
	{path: "vm.runInNewContext", rule: rules.RuleEval, use: runsFirst, does: runsText},
	{path: "vm.runInThisContext", rule: rules.RuleEval, use: runsFirst, does: runsText},
	{path: "vm.Script", rule: rules.RuleEval, use: runsFirst, does: "compiles text as code"},
	{path: "vm.compileFunction", rule: rules.RuleEval, use: runsFirst, does: "compiles text as code"},
	{path: "Function", rule: rules.RuleFunctionConstructor, use: runsAll, does: "compiles text as code"},
	{path: "setTimeout", rule: rules.RuleStringTimer, use: runsString, does: "is given a string, which it runs as code"},
	{path: "setInterval", rule: rules.RuleStringTimer, use: runsString, does: "is given a string, which it runs as code"},
	{path: "document.write", rule: rules.RuleDocumentWrite, use: takesMarkup, does: parsesHTML},
	{path: "document.writeln", rule: rules.RuleDocumentWrite, use: takesMarkup, does: parsesHTML},
	{path: "*.innerHTML", rule: rules.RuleInnerHTML, use: setsMarkup, does: parsesHTML},
	{path: "*.outerHTML", rule: rules.RuleInnerHTML, use: setsMarkup, does: parsesHTML},
	{path: "*.dangerouslySetInnerHTML", rule: rules.RuleInnerHTML, use: setsMarkup, does: parsesHTML},
	{path: "*.insertAdjacentHTML", rule: rules.RuleInnerHTML, use: takesMarkup, does: parsesHTML},
	{path: "child_process.exec", rule: rules.RuleShellExec, use: runsCommand, does: runsInShell},
	{path: "child_process.execSync", rule: rules.RuleShellExec, use: runsCommand, does: runsInShell},
	{path: "child_process.execFile", rule: rules.RuleShellExec, use: runsCommand, does: "runs a program"},
	{path: "child_process.execFileSync", rule: rules.RuleShellExec, use: runsCommand, does: "runs a program"},
	{path: "child_process.spawn", rule: rules.RuleShellExec, use: startsShell, does: runsInShell},
	{path: "child_process.spawnSync", rule: rules.RuleShellExec, use: startsShell, does: runsInShell},
}

// globalNames stand for the global object.
var globalNames = []string{"window", "self", "globalThis", "global", "top", "parent", "frames", "opener"}

// entity is an object or function that the rules know by name.
type entity struct {
	path    string
	members map[string]*entity
	sink    *sink
	fold    func(a *analysis, c *call) value
	// guarded says that a sink lies at or below it, so a declaration of its name is looked for.
	guarded bool
}

// world holds the entities. It never changes once it is built.
type world struct {
	global, anyObject, document, function, childProcess, vm *entity
	// byName holds each entity that leads to a sink by its last name. One whose name is concealed is taken
	// to be this entity whatever it is a member of, unless the name is an everyday one.
	byName map[string]*entity
	// own holds the first names of the user's sinks, which mean them however they were declared.
	own map[string]*entity
}

var everyday = engine.WordSet("write exec spawn self top parent frames global window opener vm Script")

func newWorld(own []engine.Sink) *world {
	w := &world{global: &entity{guarded: true}, anyObject: &entity{}, byName: map[string]*entity{}, own: map[string]*entity{}}
	for i := range sinks {
		w.define(sinks[i].path, true).sink = &sinks[i]
	}
	for _, b := range builtins() {
		w.define(b.path, false).fold = b.fold
	}
	members := w.global.members
	w.document, w.function, w.childProcess, w.vm = members["document"], members["Function"], members["child_process"], members["vm"]
	for _, name := range globalNames {
		members[name] = w.global
	}
	w.document.members["defaultView"], w.anyObject.members["contentWindow"] = w.global, w.global
	w.anyObject.members["ownerDocument"], w.anyObject.members["contentDocument"] = w.document, w.document
	w.anyObject.members["require"], w.anyObject.members["Buffer"] = members["require"], members["Buffer"]
	for _, s := range own {
		row := &sink{path: s.Name, rule: s.Rule, use: isCalled, does: "is called", severity: s.Severity, message: s.Message}
		if s.RunsCode {
			row.use, row.does = runsFirst, runsText
		}
		root, _, dotted := strings.Cut(s.Name, ".")
		_, builtIn := members[root]
		w.define(s.Name, true).sink = row
		if root != "*" && !builtIn {
			if w.own[root] = members[root]; dotted {
				w.anyObject.members[root] = members[root]
			}
		}
	}
	return w
}

func (w *world) define(path string, guarded bool) *entity {
	e := w.global
	if rest, ok := strings.CutPrefix(path, "*."); ok {
		e, path = w.anyObject, rest
	}
	for name := range strings.SplitSeq(path, ".") {
		if e.members == nil {
			e.members = map[string]*entity{}
		}
		if e.members[name] == nil {
			e.members[name] = &entity{path: strings.TrimPrefix(e.path+"."+name, ".")}
		}
		if e = e.members[name]; guarded {
			e.guarded, w.byName[name] = true, cmp.Or(w.byName[name], e)
		}
	}
	return e
}

// module returns the entity of one of Node's modules, or nil.
func (w *world) module(name string) *entity {
	switch name = strings.TrimPrefix(name, "node:"); name {
	case "child_process", "vm":
		return w.global.members[name]
	}
	return nil
}
