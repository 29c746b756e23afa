package flow

import (
	"slices"
	"strings"

	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
)

// These follow values between modules that are read together, and else mark the values that come from another.

// module is what an import names. A class holds one, so that it is an Object. Its members are the submodules that were imported.
type module struct {
	target rules.Target
	text   lex.Span
	atHand bool
	// mark stands for what is not known of it, and globals is nil until it is read.
	mark    Value
	globals *scope
	// awaited is a name that the module had yet to bind when it was imported from it, in a cycle. The Object then stands for that.
	awaited string
}

// readModule reads the code of a module outside its functions, the first time only, and returns its names.
func (r *Reader) readModule(text lex.Span) *scope {
	if globals := r.modules[text.Start]; globals != nil {
		return globals
	}
	outer, inlining, via, pastTop := r.cursor, r.inlining, r.via, r.pastTop
	r.cursor = cursor{limit: text.End, body: text, block: &block{}, statementStart: text.Start}
	r.inlining, r.via, r.pastTop = 0, nil, false
	r.globals = &scope{block: r.block, body: text}
	globals := r.globals
	r.scope, globals.globals, r.modules[text.Start] = globals, globals, globals
	if r.checker.Begin != nil {
		r.checker.Begin(r)
		r.waiting = nil // The reading proper meets these functions again.
	}
	r.Last = Token{}
	r.Seek(max(0, text.Start-1))
	r.readBody()
	r.reportCommands(0, true)
	globals.isRead = true
	r.cursor, r.inlining, r.via, r.pastTop = outer, inlining, via, pastTop
	r.kept, r.escapes = r.kept+1, r.escapes+1
	return globals
}

// Mark returns a value that comes from the imports which were listed at some spans.
func Mark(imports ...lex.Span) Value {
	var trail *value.Trail
	for _, at := range imports {
		trail = trail.Or(value.FromSource(&value.Source{Origin: value.Imported, At: at}))
	}
	return traced(trail)
}

// AlsoFrom returns a Mark, or a name that is awaited, with the imports of another value.
func (v Value) AlsoFrom(other Value) Value {
	switch m := v.module(); {
	case m != nil && m.awaited != "":
		m.mark = m.mark.AlsoFrom(other)
	case v.Kind == Unknown:
		return traced(v.residue().Or(only(value.Imported, other)))
	}
	return v
}

// Reimport is Module for a name that may already stand for that module, whose submodules it then keeps.
func (r *Reader) Reimport(before Value, target rules.Target, at lex.Span) Value {
	v, _ := r.Module(target, at)
	if before.IsModule(target) {
		v.class.members.names = before.class.members.names
	}
	return v
}

// Module returns what an import at a span names, and whether that is at hand. If not, it may still hold a submodule.
func (r *Reader) Module(target rules.Target, at lex.Span) (v Value, atHand bool) {
	m := &module{target: target, mark: Mark(at)}
	m.text, m.atHand = r.Imported(target, at.Start)
	r.Held += functionSize
	return Value{Kind: Object, class: &class{members: scope{block: r.block}, module: m}}, m.atHand
}

// namesOf returns the names of a module, or nil. It is read when they are first needed, which most cycles never notice.
func (r *Reader) namesOf(m *module) *scope {
	if m.globals == nil && m.atHand && r.Descend() {
		m.globals = r.readModule(m.text)
		r.Ascend()
	}
	return m.globals
}

func (v Value) module() *module {
	if v.Kind != Object || v.class == nil {
		return nil
	}
	return v.class.module
}

// IsModule reports whether a value is the module of a target.
func (v Value) IsModule(target rules.Target) bool {
	return v.module() != nil && v.module().target == target && v.module().awaited == ""
}

// Submodule returns the member of a module that stands for one within it, which it adds if need be.
func (r *Reader) Submodule(of Value, name string, at lex.Span) Value {
	members, target := &of.class.members, of.module().target
	known := members.names.find(name)
	if known != nil && known.module().atHand {
		return known.Value
	}
	target.Path += "/" + name
	v, _ := r.Module(target, at)
	if known != nil {
		known.class.module = v.class.module
		return known.Value
	}
	members.add(name).binding = &binding{Value: v, block: members.block}
	return v
}

// Export returns what a module binds to a name.
func (r *Reader) Export(of Value, name string) Value {
	m := of.module()
	if r.namesOf(m) != nil {
		if at := m.globals.names.find(name); at != nil {
			return r.valueIn(m.globals, at)
		}
	}
	if at := of.class.members.names.find(name); at != nil {
		return at.Value
	}
	if m.globals == nil {
		return m.mark
	}
	// A package has the submodules that its own code imports.
	for _, target := range []rules.Target{{Path: name, Language: m.target.Language}, {Path: m.target.Path + "/" + name, From: m.target.From, Language: m.target.Language}} {
		if v, atHand := r.Module(target, m.globals.body); atHand {
			return v
		}
	}
	for _, star := range m.globals.stars {
		if member := star.Member(name); member != nil {
			return RefTo(member)
		}
	}
	mark := traced(m.mark.residue().Or(m.globals.starred))
	if m.globals.isRead {
		return mark
	}
	return Value{Kind: Object, class: &class{module: &module{mark: mark, globals: m.globals, awaited: name}}}
}

// awaited returns the value of a name that was imported in a cycle, or else v.
func (r *Reader) awaited(v Value) Value {
	m := v.module()
	if m == nil || m.awaited == "" {
		return v
	}
	if b := r.settled(m.globals.names.find(m.awaited)); b != nil && b.module() != m {
		return b.Value
	}
	// The cycle was entered at another module than Python would enter it at.
	if !m.globals.isRead && r.entrance.Empty() && r.scope == r.globals {
		r.entrance, r.enterAgain = r.globals.body, true
	}
	return m.mark
}

// Exports reports whether a module is at hand, and binds a name to something that is known.
func (r *Reader) Exports(of Value, name string) bool {
	globals := r.namesOf(of.module())
	if globals == nil {
		return false
	}
	at := globals.names.find(name)
	return at != nil && at.binding != nil
}

// ImportEvery binds all the names of a module. If that is not at hand, any name that is not bound may come from it.
func (r *Reader) ImportEvery(of Value) {
	m := of.module()
	if r.namesOf(m) == nil {
		r.globals.starred = r.globals.starred.Or(m.mark.residue())
		return
	}
	r.globals.starred = r.globals.starred.Or(m.globals.starred)
	names := m.globals.names
	r.Work += 8 * len(names.all())
	for _, at := range slices.SortedFunc(slices.Values(names.all()), func(a, b slot) int { return strings.Compare(a.name, b.name) }) {
		if r.Exhausted() {
			return
		}
		r.Declare(at.name, r.valueIn(m.globals, names.find(at.name)))
	}
	for _, star := range m.globals.stars {
		r.ImportAll(star)
	}
}
