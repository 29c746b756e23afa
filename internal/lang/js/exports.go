package js

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
)

// In a text of several modules, an import gives the exports of another, and a cargo that is exported goes on from the imports.

// exports is what a module exports, as its syntax shows.
type exports struct {
	// whole is what module.exports is given, and stars the modules or objects whose members are all exported.
	whole *node
	named map[string]*node
	stars []*node
	// busy ends a cycle.
	busy bool
}

// export is an operand's name among the exports of its module, or "" if it is all of them. For export { a as b } from "…", of is a.
type export struct{ name, of string }

// linkage holds what has been found of the modules of a text, by their offsets.
type linkage struct {
	exports map[int]*exports
	// exported holds the operands, declarations and literals that are exported, and importers the literals that name each module.
	exported  map[int][]export
	importers map[int][]token
	// importedNames holds the words that a use of one of the package's own modules may start with.
	importedNames map[string]bool
}

// exportsOf reads the statements by which a module exports, once.
func (ev *evaluator) exportsOf(module lex.Span) *exports {
	if known := ev.exports[module.Start]; known != nil {
		return known
	}
	e := &exports{named: map[string]*node{}}
	remember(&ev.exports, module.Start, e)
	// JSON
	if first := ev.Next(module.Start); (first.Text == "{" || first.Text == "[" || first.IsString()) && ev.after(ev.groupEnd(first)).Start >= module.End {
		e.whole = ev.parsePrimary(first)
	}
	for _, at := range ev.occurrences("exports", module.Start, module.End) {
		ev.readCommonExport(e, ev.Next(int(at)))
	}
	for _, at := range ev.occurrences("export", module.Start, module.End) {
		if word := ev.Next(int(at)); !isDot(ev.before(word)) {
			ev.readExportStatement(e, word)
		}
	}
	return e
}

func (ev *evaluator) addExport(e *exports, name string, n *node) {
	// exports.a = exports.b = void 0
	for n != nil && n.kind == nodeAssign && n.text == "=" {
		n = n.b
	}
	if n == nil || n.text == "void" || ev.Exhausted() {
		return
	}
	if name == "" {
		e.stars = append(e.stars, n)
	} else {
		e.named[name] = n
	}
	as := export{name: name}
	if n.kind == nodeImported {
		as.of = n.text
	}
	ev.Held += 2 * entrySize
	remember(&ev.exported, n.start, append(ev.exported[n.start], as))
}

// readCommonExport reads what is done to the exports of CommonJS where they are named.
func (ev *evaluator) readCommonExport(e *exports, word token) {
	first := word
	if dot := ev.before(word); isDot(dot) {
		if first = ev.before(dot); first.Text != "module" {
			return
		}
	}
	prev, next := ev.around(first.Start, word.End())
	switch member := ev.after(next); {
	// module.exports = …
	case next.Text == "=" && first != word:
		stars := len(e.stars)
		if ev.addExport(e, "", ev.expression(next.End())); len(e.stars) > stars {
			e.whole = e.stars[stars]
			ev.readGetters(e, e.whole)
		}
	// exports.name = …, exports["name"] = …
	case next.Text == "." && ev.after(member).Text == "=":
		ev.addExport(e, member.Text, ev.expression(ev.after(member).End()))
	case next.Text == "[" && member.IsString() && ev.past(next.Start).Text == "=":
		ev.addExport(e, plainContent(member), ev.expression(ev.past(next.Start).End()))
	// Object.defineProperty(exports, "name", { get: … })
	case prev.Text == "(" && ev.before(prev).Text == "defineProperty" && member.IsString():
		if descriptor := ev.argumentAt(site{open: int32(prev.Start)}, 2); descriptor != nil && descriptor.kind == nodeObject {
			properties := ev.propertiesOf(jsValue{kind: isObject, node: descriptor})
			if ev.addExport(e, plainContent(member), properties["value"]); properties["get"] != nil && properties["get"].function != nil {
				ev.addExport(e, plainContent(member), ev.returned(properties["get"].function))
			}
		}
	// Object.assign(exports, …), __exportStar(require("…"), exports)
	case prev.Text == "(" && ev.before(prev).Text == "assign":
		ev.addExport(e, "", ev.argumentAt(site{open: int32(prev.Start)}, 1))
	case prev.Text == "," && strings.HasSuffix(ev.before(ev.listHead(prev)).Text, "exportStar"):
		ev.addExport(e, "", ev.argumentAt(site{open: int32(ev.listHead(prev).Start)}, 0))
	}
}

// readGetters reads esbuild's form: __export(all, { name: () => name }); module.exports = __toCommonJS(all)
func (ev *evaluator) readGetters(e *exports, whole *node) {
	if whole.kind != nodeChain || whole.a.text != "__toCommonJS" {
		return
	}
	for _, at := range ev.occurrences("__export", ev.ModuleAt(whole.start).Start, whole.start) {
		if open := ev.after(ev.Next(int(at))); open.Text == "(" && ev.after(open).Text == ev.Next(whole.list[0].start+1).Text {
			if getters := ev.argumentAt(site{open: int32(open.Start)}, 1); getters != nil && getters.kind == nodeObject {
				for _, p := range ev.items(getters) {
					if p.kind == nodeProperty && p.b.function != nil {
						ev.addExport(e, p.a.text, ev.returned(p.b.function))
					}
				}
			}
		}
	}
}

func (ev *evaluator) readExportStatement(e *exports, word token) {
	t := ev.after(word)
	// from returns the expression for a name: one of the module's own, or of the module after "from".
	from := func(name, last token) *node {
		if literal := ev.after(ev.after(last)); ev.after(last).Text == "from" && literal.IsString() {
			return ev.newNode(nodeImported, literal.Start, literal.End(), propertyName(name))
		}
		return ev.parsePrimary(name)
	}
	switch {
	case t.Text == "default":
		ev.addExport(e, "default", ev.expression(t.End()))
	case t.Text == "*" && ev.after(t).Text == "as":
		ev.addExport(e, ev.after(ev.after(t)).Text, from(t, ev.after(ev.after(t))))
	case t.Text == "*":
		ev.addExport(e, "", from(t, t))
	// export { a, b as c }
	case t.Text == "{":
		for closer, name := ev.groupEnd(t), ev.after(t); name.Start < closer.Start && !ev.Exhausted(); name = ev.after(name) {
			if own := name; name.Text != "," {
				if ev.after(name).Text == "as" {
					name = ev.after(ev.after(name))
				}
				ev.addExport(e, propertyName(name), from(own, closer))
			}
		}
	case declares(t.Text):
		for _, declarator := range ev.parseSequence(t).list {
			if declarator.kind == nodeAssign {
				declarator = declarator.a
			}
			for name := ev.Next(declarator.start); name.Start < declarator.end && !ev.Exhausted(); name = ev.after(name) {
				if name.IsName() && (name.End() == declarator.end || ev.after(name).Text != ":") {
					ev.addExport(e, name.Text, ev.parsePrimary(name))
				}
			}
		}
	default:
		for t.Text == "async" || t.Text == "function" || t.Text == "*" || t.Text == "abstract" || t.Text == "class" {
			t = ev.after(t)
		}
		if t != ev.after(word) && t.IsName() {
			ev.addExport(e, t.Text, ev.newNode(nodeName, t.Start, t.End(), t.Text))
		}
	}
}

// moduleNamed returns what an import at a span gives: the exports of a module that is at hand, or else an unknown value that tells
// whether to ask for the module.
func (ev *evaluator) moduleNamed(name string, at lex.Span) jsValue {
	t, ok := targetOf(name)
	if module, atHand := ev.Imported(t, at.Start); atHand {
		return ev.valueOf(module)
	}
	if ok && isOwn(name) {
		// It may be asked for before the search comes to it.
		ev.Import(engine.Import{Target: t}, at)
		return jsValue{trail: value.FromSource(&value.Source{Origin: value.Imported, At: at})}
	}
	return jsValue{}
}

func (ev *evaluator) valueOf(module lex.Span) jsValue {
	e := ev.exportsOf(module)
	if e.whole == nil || len(e.named) > 0 || len(e.stars) > 1 {
		// No token starts just before a module.
		return ev.objectAt(module.Start-1, module.End, aModule)
	}
	if e.busy {
		return jsValue{}
	}
	e.busy = true
	defer func() { e.busy = false }()
	return ev.eval(e.whole, nil)
}

// addExports adds the members of a module's exports.
func (ev *evaluator) addExports(properties map[string]*node, module *node) {
	e := ev.exportsOf(ev.ModuleAt(module.start + 1))
	for _, star := range e.stars {
		ev.addAll(properties, star, nil)
	}
	if delete(properties, "default"); e.whole != nil {
		properties["default"] = e.whole
	}
	maps.Copy(properties, e.named)
	ev.Work += len(properties)
	ev.hold(entrySize * len(properties))
}

// defaultOf returns the default export of a module, which for CommonJS is the module.
func (ev *evaluator) defaultOf(v jsValue) jsValue {
	if v.kind == isObject && ev.propertiesOf(v)["default"] != nil {
		return ev.property(v, key{name: "default", known: true})
	}
	return v
}

// findImports notes the imports of the package's own modules, once.
func (ev *evaluator) findImports() {
	if ev.importedNames != nil {
		return
	}
	ev.importedNames = map[string]bool{}
	for _, word := range [...]string{"require", "import", "from"} {
		for _, at := range ev.occurrences(word, 0, len(ev.Text)) {
			literal := ev.firstIn(ev.after(ev.Next(int(at))))
			if !literal.IsString() || ev.Exhausted() {
				continue
			}
			t, _ := targetOf(plainContent(literal))
			imported, atHand := ev.Imported(t, literal.Start)
			if atHand {
				remember(&ev.importers, imported.Start, append(ev.importers[imported.Start], literal))
			}
			if atHand || isOwn(t.Path) {
				ev.importedNames["require"], ev.Held = true, ev.Held+entrySize
				for name := range ev.namesBoundTo(literal) {
					ev.importedNames[name.Text], ev.Held = true, ev.Held+entrySize
				}
			}
		}
	}
}

// isOwn reports whether the name of a module is that of a file in the same package.
func isOwn(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") }

// importersOf returns the literals by which the other modules name one.
func (ev *evaluator) importersOf(module lex.Span) []token {
	if ev.IsJoined() {
		ev.findImports()
	}
	return ev.importers[module.Start]
}

// namesBoundTo yields the variables that an import statement declares, or that are given what a call loads.
func (r *resolver) namesBoundTo(literal token) iter.Seq[token] {
	open := r.before(literal)
	if open.Text != "(" {
		return r.namesImported(open)
	}
	return func(yield func(token) bool) {
		equals := r.before(r.expressionStart(r.chainStart(open)))
		if equals.Text == "(" { // __importDefault(require("./a"))
			equals = r.before(r.chainStart(equals))
		}
		if equals.Text != "=" {
			return
		}
		for name := r.groupStart(r.assignee(equals)); name.Start < equals.Start && !r.Exhausted(); name = r.after(name) {
			if name.IsName() && r.after(name).Text != ":" && !isDot(r.before(name)) && !yield(name) {
				return
			}
		}
	}
}

// traceExports goes on from the imports of the module, if the operand at one of two offsets is exported.
func (t *tracer) traceExports(at, orAt int) {
	module := t.ModuleAt(at)
	if t.origin == 0 && !t.marks && !t.IsJoined() || t.Hidden() {
		return
	}
	t.exportsOf(module)
	for _, as := range slices.Concat(t.exported[at], t.exported[orAt]) {
		if out := *t; (as.of == "" || out.selects(as.of)) && (as.name == "" || out.under(as.name)) {
			out.reachImporters(module)
		}
	}
}

// reachOwnExports passes the cargo to the exports of the module at an offset, which that module may use itself.
func (t tracer) reachOwnExports(pos int) {
	module := t.ModuleAt(pos)
	if t.inCall = nil; !t.isNew(holder{int32(^module.Start), nil, "exports." + t.field, nil, t.mixed}) {
		return
	}
	for _, at := range t.occurrences("exports", module.Start, module.End) {
		t.goOn(int(at))
	}
	t.reachImporters(module)
}

// kinds returns what the cargo is to the files that it goes to.
func (t *tracer) kinds() rules.Cargo {
	switch {
	case t.vague, t.slight:
		return 0
	case t.payload:
		return rules.Decoded | rules.Payload
	case t.marks:
		return rules.Decoded
	case t.origin == value.Network:
		return rules.Fetched
	case t.origin != 0:
		return rules.Secrets
	}
	return 0
}

// unspoken are the keys of functions that code may call without naming them.
var unspoken = engine.WordSet("default exports prototype constructor then toString toJSON valueOf next")

// functionPath returns the names that lead to the function which gives the cargo, or "" if no call is needed to get it.
func (t *tracer) functionPath() string {
	keys := strings.Split(t.field, ".")
	call := slices.IndexFunc(keys, func(key string) bool { return key != "" && isFunctionKey(key) })
	return strings.Join(slices.DeleteFunc(keys[:max(0, call)], func(key string) bool { return unspoken[key] }), ".")
}

func (t tracer) reachImporters(module lex.Span) {
	if t.inCall = nil; !t.isNew(holder{int32(^module.Start), nil, "imports." + t.field, nil, t.mixed}) {
		return
	}
	t.Exports(t.kinds(), t.functionPath(), module)
	t.hasLeft = t.hasLeft || t.kinds() != 0
	for _, literal := range t.importersOf(module) {
		in := t
		in.pass(span(literal.Start, literal.End()), site{})
		if open := t.before(literal); open.Text == "(" {
			in.goOn(open.Start)
			continue
		}
		if in.traceExports(literal.Start, literal.Start); t.importsOthers(literal) {
			continue
		}
		for name := range t.namesImported(t.before(literal)) {
			if part := in; part.selectsImport(name) {
				part.reach(t.resolve(name.Text, name.Start), name.Start)
			}
		}
	}
}

// importsOthers reports whether the statement with a literal plainly imports only names that do not hold the cargo.
func (t *tracer) importsOthers(literal token) bool {
	key, _, _ := strings.Cut(t.field, ".")
	closer := t.before(t.before(literal))
	open := t.groupStart(closer)
	if key == "" || closer.Text != "}" || t.before(open).Text != "import" {
		return false
	}
	names := t.Read(open.Start, closer.Start)
	t.Work += len(names) / 64
	return !strings.Contains(names, key) && !strings.Contains(names, "default")
}

// selectsImport reports whether a name of an import statement holds the cargo, given that the module does.
func (t *tracer) selectsImport(name token) bool {
	switch prev := t.before(name); prev.Text {
	// import * as name, import { other as name }
	case "as":
		return t.before(prev).Text == "*" || t.selects(propertyName(t.before(prev)))
	case "import":
		return t.selects("default")
	}
	return t.selects(name.Text)
}

// namesImported yields the names that the import statement with a from declares.
func (p *parser) namesImported(from token) iter.Seq[token] {
	return func(yield func(token) bool) {
		first := from
		for first.Text != "import" && first.Text != "export" && (first.IsName() || first.Text == "}" || first.Text == "*" || first.Text == ",") && !p.Exhausted() {
			first = p.before(p.groupStart(first))
		}
		for name := p.after(first); first.Text == "import" && name.Start < from.Start && !p.Exhausted(); name = p.after(name) {
			if name.IsName() && name.Text != "as" && name.Text != "type" && p.after(name).Text != "as" && !yield(name) {
				return
			}
		}
	}
}
