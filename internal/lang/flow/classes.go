package flow

import (
	"slices"
	"strings"

	"vyred/internal/lex"
)

// class holds the fields and methods of one class, so that those of another with the same names stay apart.
type class struct {
	name string
	// body is set where it is indented.
	body    lex.Span
	members scope
	base    *class
	// known is a name from the table that the class derives from.
	known *Name
	// module is set if the class stands for one.
	module *module
}

// fields returns the members of the class that is being read. Outside any, they are those of all types.
func (r *Reader) fields() *scope {
	if r.class != nil {
		return &r.class.members
	}
	return &r.methods
}

// InClass reports whether the body of a class is being read, outside its methods.
func (r *Reader) InClass() bool { return r.scope.class != nil }

// DeclareMember binds a field or a method of the class that is being read.
func (r *Reader) DeclareMember(name string, v Value) {
	if r.bind(r.fields(), name, v); r.class != nil && v.Kind == Func {
		r.bind(&r.methods, name, v)
	}
}

// field returns a member of a class, which may be nil. Any code may set a field, but none a constant.
func (r *Reader) field(of *class, name string) Value {
	if of != nil && of.module != nil {
		return r.Export(Value{Kind: Object, class: of}, name)
	}
	var at *slot
	if of == nil {
		at = r.methods.names.find(name)
	}
	for c := of; c != nil && at == nil; c = c.base {
		r.Work++
		at = c.members.names.find(name)
	}
	b := r.settled(at)
	switch {
	case b == nil:
		return Value{}
	// self::LINE
	case r.checker.StringOperators && r.Prev(r.Last.Start).Text == "::":
		return b.Value
	}
	return b.Doubted()
}

// DeclareClass binds the name of a class, which derives from some values. Its body comes next.
func (r *Reader) DeclareClass(name string, bases ...Value) {
	c := &class{name: name, members: scope{block: r.globals.block}}
	for _, base := range bases {
		if c.base == nil && c.known == nil {
			if c.base, c.known = base.class, base.Ref; c.base != nil {
				c.known = c.base.known
			}
		}
	}
	r.Held += functionSize
	r.Declare(name, Value{Kind: Object, class: c})
	r.nextClass = c
}

// ReopenClass says that the next block adds to a class.
func (r *Reader) ReopenClass(class Value) { r.nextClass = class.class }

// ClassSuite reads the indented body of the class that was just declared. Its methods cannot see its names.
func (r *Reader) ClassSuite(body lex.Span) {
	f := &Function{body: body, scope: r.functionScope(), class: r.nextClass, isClass: true}
	r.nextClass.body, r.nextClass = body, nil
	r.enter(f, nil)
	r.Seek(body.End)
}

// functionScope returns the scope that a function which is defined here sees.
func (r *Reader) functionScope() *scope {
	if r.scope.class != nil && !r.checker.BlockScopes && r.scope.parent != nil {
		return r.scope.parent
	}
	return r.scope
}

// construct returns an instance of a class. Its constructor is followed if it is given something that matters, or may keep a client in a field.
func (r *Reader) construct(class Value, arguments []Value, whole lex.Span) Value {
	matters := func(v Value) bool { return v.carries() || strings.Contains(r.Word(v), "://") }
	if r.checker.Constructor != "" && class.class != nil && class.module() == nil {
		switch f := r.field(class.class, r.checker.Constructor); {
		case f.Kind != Func || !r.CanFold() || slices.Contains(r.running, f.fn.body.Start):
		case slices.ContainsFunc(arguments, matters):
			r.via = append(r.via, whole)
			r.recall(f.fn, arguments)
			r.via = r.via[:len(r.via)-1]
		case r.hasSpot(f.fn.body):
			r.summarize(f.fn)
		}
	}
	return Value{Kind: Object, class: class.class}
}
