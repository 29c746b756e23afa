package flow

import (
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/value"
)

// scope holds the names that a function or a block binds.
type scope struct {
	parent, globals *scope
	names           *table
	// stars are the modules whose every member was imported.
	stars []*Name
	// block is the one that the scope starts in, and body that of its function.
	block *block
	body  lex.Span
	depth int
	// opened is the offset of the last statement that may have set any variable.
	opened int
	// class is set for the body of one.
	class *class
	// watched says that a sink has a name here that is no trigger, so that no function within can be skipped.
	watched bool
	// These are for a module. starred marks what `import *` may have bound.
	isRead  bool
	starred *value.Trail
}

// binding is a value that a variable was given in a block. Once that has ended, it may also be the one before.
type binding struct {
	Value
	block  *block
	before *binding
	// statement is the one that gave the value, and size what its text takes in memory.
	statement lex.Span
	size      int
}

func (r *Reader) childOf(s *scope) *scope {
	// A function and its block have one each.
	if s.depth > 2*engine.MaxNesting {
		r.stopOnce(engine.LimitNesting)
		return s
	}
	return &scope{parent: s, globals: s.globals, depth: s.depth + 1, block: r.block, body: r.body}
}

// owner returns the scope that binds a name, with its slot there, or else the member of an imported module that comes before it.
func (r *Reader) owner(name string) (*scope, *slot, *Name) {
	r.Work += r.scope.depth >> 2
	for s := r.scope; s != nil; s = s.parent {
		if at := s.names.find(name); at != nil {
			return s, at, nil
		}
		for _, module := range s.stars {
			if member := module.Member(name); member != nil {
				return nil, nil, member
			}
		}
	}
	return nil, nil, r.checker.root.Member(name)
}

// Lookup returns the value of a name, and whether the file binds it.
func (r *Reader) Lookup(name string) (Value, bool) {
	s, at, global := r.owner(name)
	switch {
	case s != nil:
		return r.valueIn(s, at), true
	case global == nil:
		return traced(r.globals.starred), false
	}
	return RefTo(global), false
}

func (r *Reader) valueIn(s *scope, at *slot) Value {
	b := r.settled(at)
	if b == nil {
		return Value{}
	}
	if b.Kind >= Text && b.Kind <= List && r.mayBeStale(s, at.name, b) {
		return b.Doubted()
	}
	if b.Kind != Object {
		return b.Value
	}
	return r.awaited(b.Value)
}

// settled returns the binding in a slot, which may be nil, with what was assigned in blocks that have ended merged into it.
func (r *Reader) settled(at *slot) *binding {
	if at == nil {
		return nil
	}
	b := at.binding
	for b != nil && b.before != nil && b.block.ended {
		before := b.before
		before.Value, before.statement, before.size = r.Either(b.Value, before.Value), b.statement, before.size+b.size
		r.release(bindingSize)
		b, at.binding = before, before
	}
	return b
}

// mayBeStale reports whether code that has not been followed may have given a variable another value.
func (r *Reader) mayBeStale(s *scope, name string, b *binding) bool {
	switch loop := r.loop(); {
	case name[len(name)-1] == ']', b.statement.End < s.opened, r.written(name, anywhere, anywhere+1):
		return true
	// A function may run at any time.
	case s.body != r.body:
		return name[0] == '$' && !r.inExpression || r.written(name, s.body.Start, b.statement.Start) || r.written(name, b.statement.End, s.body.End)
	// for ($i = 97; $i < 123; $i += 1)
	case loop != nil && b.Kind == Number:
		return r.written(name, loop.start, r.body.End)
	// while more: run(line); line = read()
	case loop != nil && b.statement.Start < loop.start:
		return r.written(name, b.statement.End, r.body.End)
	}
	return r.written(name, b.statement.End, r.statementStart)
}

// OpenScope notes that the current statement may set any variable, as PHP's extract does.
func (r *Reader) OpenScope() { r.scope.opened = r.Tok.Start }

// Declare binds a name in the innermost scope.
func (r *Reader) Declare(name string, v Value) {
	if r.bind(r.scope, name, v); r.scope.class != nil {
		r.DeclareMember(name, v)
	}
}

// ImportAll makes the members of a module, which may be nil, visible by their own names.
func (r *Reader) ImportAll(module *Name) {
	s := r.scope
	for _, imported := range s.stars {
		if imported == module {
			return
		}
	}
	if module != nil {
		s.stars, s.watched = append(s.stars, module), s.watched || module.guards && !module.spelled || module.leads() && module != r.checker.root
	}
}

// Assign gives a variable or a field a value.
func (r *Reader) Assign(name string, v Value) {
	if name == "" {
		return
	}
	if name[0] == '.' {
		r.bind(r.fields(), name[1:], v)
	} else if s, _, _ := r.owner(name); s != nil && r.checker.BlockScopes {
		r.bind(s, name, v)
	} else {
		// global data
		if r.scope != r.globals && v.origins().Has(moving) && r.checker.Indented && r.written(name, anywhere, anywhere+1) {
			r.bind(r.globals, name, v)
		}
		r.Declare(name, v)
	}
}

func (r *Reader) bind(s *scope, name string, v Value) {
	at := s.names.find(name)
	old, bound := r.settled(at), at != nil
	if !bound {
		at, r.Held = s.add(name), r.Held+nameSize
	}
	var b, before *binding
	size := 0
	switch {
	case old != nil && (old.block == r.block || r.block == s.block):
		r.release(bindingSize + old.size)
		if b = old; r.block != s.block {
			before = old.before
		}
	case old != nil:
		before = old
	case r.block == s.block:
	// if False: eval = None
	case !bound && s == r.globals && r.checker.root.Member(name) != nil && r.checker.root.Member(name).rows != nil:
		before = &binding{Value: RefTo(r.checker.root.Member(name)), block: s.block}
	// if (!isset($line)) $line = "ls";
	case bound || name[0] == '$':
		before = &binding{block: s.block}
	}
	if v.Kind == Text && v.Var == "" && v.Data.Trail.Altered() {
		stored, _ := v.Data.Stored()
		if size = len(stored); size > maxWord && !r.CanHold(size+r.Held/3) {
			v, size = abandoned(limitMemory, v), 0
		}
	}
	if v.Data != nil && v.Var == "" {
		size += datumSize + sourceSize*len(v.Data.Trail.Sources())
	}
	v.Var, v.Key, v.element = "", "", false
	if v.Kind == Unknown && v.Data == nil && r.block == s.block {
		at.binding = nil
		return
	}
	if b == nil {
		b = new(binding)
	}
	b.Value, b.block, b.before, b.size = v, r.block, before, size
	b.statement = lex.Span{Start: r.statementStart, End: max(r.Last.End, r.body.Start)}
	at.binding, r.Held = b, r.Held+bindingSize+size
	if v.list != nil {
		r.keep(v)
	}
	if s.body != r.body {
		r.escapes++
	}
	if v.Kind != Unknown || v.Data != nil {
		r.watch(s, name, v)
	}
}

// keep notes that a list outlives its statement.
func (r *Reader) keep(v Value) {
	if r.kept++; v.Kind == Command {
		v.list.command.kept = true
	}
}

// store assigns to what an expression names.
func (r *Reader) store(target, v Value, declares bool) {
	// data["key"] = secret
	if whole, _, isEntry := strings.Cut(target.Var, "["); whole != "" && (isEntry || target.element) && v.origins().Has(moving) {
		container := r.variable(whole)
		container.Var = whole
		r.fillWith(container, v)
	}
	switch {
	case target.Var == "":
	// data[i] ^= key
	case target.element && v.Kind == Each && v.Decoded():
		r.Assign(target.Var, Value{Kind: Text, Data: r.bytes(v), Binary: v.numeric})
	// $words[] = "-c", or words[2] = line
	case target.element:
		if target.Kind == Number {
			target.Num = atAnyPlace
		}
		if whole := r.variable(target.Var); whole.Kind == List {
			r.Assign(target.Var, r.withItem(whole, target.Num, v))
		}
	case declares:
		r.Declare(target.Var, v)
	default:
		r.Assign(target.Var, v)
	}
}

// Places of an element that is assigned to, beside those in a list.
const atEnd, atAnyPlace = -1, -2

func (r *Reader) withItem(whole Value, place int, v Value) Value {
	l := whole.list
	switch {
	case place == atEnd:
		return Append(r, &Call{Args: []Value{whole, v}})
	case place < 0 || place >= len(l.items):
		r.add(l, v)
	case r.canFold(len(l.items)):
		v.Var = ""
		r.Work += len(l.items) >> 1
		l.items = append([]Value(nil), l.items...)
		l.items[place], l.residue, l.keys, l.element = r.Either(v, l.items[place]), l.residue.Or(v.residue()), nil, nil
	default:
		l.residue = l.residue.Or(value.Abandoned(limitWork))
	}
	return whole.Doubted()
}

// variable returns the value of a variable or a field.
func (r *Reader) variable(name string) Value {
	if name[0] == '.' {
		return r.field(r.class, name[1:])
	}
	v, _ := r.Lookup(name)
	return v
}

// Unpack returns the part of a value that one of several targets gets. Of a call's results the first counts.
func (r *Reader) Unpack(v Value, i, targets int) Value {
	switch {
	case targets == 1:
		return v
	case v.Kind == List && v.list.len() == targets:
		return r.item(v, i)
	// reader, writer = await open_connection(host)
	case r.checker.Indented && v.Kind == Ref && v.Ref.urgent:
		return v
	case r.checker.Indented || v.Kind == List:
		return Vague(v)
	case i == 0:
		return v
	}
	return Value{}
}

// Loop binds the variables of a loop over a value.
func (r *Reader) Loop(names []string, over Value) {
	if over.Kind != List || !over.list.zipped {
		r.bindElement(names, r.ElementOf(over))
		return
	}
	for i, name := range names {
		r.Declare(name, r.ElementOf(r.item(over, i)))
	}
}

// bindElement gives an element to the last of some names, unless it has a part for each.
func (r *Reader) bindElement(names []string, element Value) {
	for i, name := range names {
		switch {
		case element.Kind == List && element.list.len() == len(names) && r.checker.Indented:
			r.Declare(name, r.Unpack(element, i, len(names)))
		case i == len(names)-1:
			r.Declare(name, element)
		default:
			r.Declare(name, Value{})
		}
	}
}
