package flow

// scope holds the names that a function or a block binds.
type scope struct {
	parent *scope
	names  map[string]binding
	// stars are the modules whose every member was imported.
	stars []*Name
	depth int
	class bool
}

type binding struct {
	Value
	block int
}

// maxScopes bounds the cost of a lookup. Deeper scopes share their parent's names.
const maxScopes = 64

func (s *scope) child() *scope {
	if s.depth >= maxScopes {
		return s
	}
	return &scope{parent: s, depth: s.depth + 1}
}

// owner returns the scope that binds a name, or nil.
func (s *scope) owner(name string) *scope {
	for ; s != nil; s = s.parent {
		if _, ok := s.names[name]; ok {
			break
		}
	}
	return s
}

// Lookup returns the value of a name, and whether the file binds it.
func (r *Reader) Lookup(name string) (Value, bool) {
	for s := r.scope; s != nil; s = s.parent {
		if b, ok := s.names[name]; ok {
			return b.Value, true
		}
		for _, module := range s.stars {
			if member := module.Member(name); member != nil {
				return RefTo(member), false
			}
		}
	}
	return RefTo(r.checker.Root.Member(name)), false
}

// Declare binds a name in the innermost scope.
func (r *Reader) Declare(name string, v Value) { r.bind(r.scope, name, v) }

// DeclareMember binds a field or a method. Those of all the file's classes share one table.
func (r *Reader) DeclareMember(name string, v Value) { r.bind(r.globals, "."+name, v) }

// ImportAll makes the members of a module, which may be nil, visible by their own names.
func (r *Reader) ImportAll(module *Name) {
	if module != nil && len(r.scope.stars) < maxScopes {
		r.scope.stars = append(r.scope.stars, module)
		r.everywhere = r.everywhere || module.guards
	}
}

// Assign gives a variable a value. Where that may not happen, the variable keeps a more telling old one.
func (r *Reader) Assign(name string, v Value) {
	if name == "" {
		return
	}
	s := r.scope
	if name[0] == '.' {
		s = r.globals
	} else if owner := s.owner(name); owner != nil && r.checker.BlockScopes {
		s = owner
	}
	old, bound := s.names[name]
	if !bound && s == r.globals {
		old.Value = RefTo(r.checker.Root.Member(name))
	}
	if certain := s == r.scope && r.block == 0 || bound && r.block != 0 && r.block == old.block; !certain && old.rank() > max(v.rank(), 2) {
		v = old.Value
	}
	r.bind(s, name, v)
}

func (r *Reader) bind(s *scope, name string, v Value) {
	if s.names == nil {
		s.names = map[string]binding{}
	}
	// A variable that starts at zero is a counter, and indexes every element in turn.
	if v.Var, v.Key, v.element = "", "", false; v.Kind == Number && v.Num == 0 {
		v = Value{}
	}
	s.names[name] = binding{v, r.block}
	if s.class {
		r.DeclareMember(name, v)
	}
	// A module under its own name is no news, since its sinks are triggers.
	if v.Kind == Command || v.Kind == Ref && v.Ref.guards && !r.checker.triggers[name] && (name != v.Ref.last || v.Ref.action != nil) {
		r.everywhere = true
	}
}

// store assigns to what an expression names.
func (r *Reader) store(target, v Value, declares bool) {
	switch {
	case target.element:
		if v.Kind == Each && v.Decoded() {
			r.Assign(target.Var, TextOf(v.Data))
		}
	case target.Var != "" && declares:
		r.Declare(target.Var, v)
	case target.Var != "":
		r.Assign(target.Var, v)
	}
}

// unpack assigns one value to several targets. Of a call's results the first counts, and of a loop's the last.
func (r *Reader) unpack(targets []Value, v Value, declares bool) {
	items := r.Items(v)
	for i, target := range targets {
		var part Value
		switch {
		case len(items) == len(targets):
			part = items[i]
		case v.Kind == Each && i == len(targets)-1, v.Kind != Each && i == 0:
			part = v
		}
		r.store(target, part, declares)
	}
}

// Loop binds the variables of a loop over a value.
func (r *Reader) Loop(names []string, over Value) {
	for i, name := range names {
		var v Value
		if over.Kind == List && over.list.zipped && i < len(over.list.items) {
			v = r.ElementOf(over.list.items[i])
		} else if i == len(names)-1 {
			v = r.ElementOf(over)
		}
		r.Declare(name, v)
	}
}
