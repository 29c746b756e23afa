package flow

import "strings"

// Name is a module, type or function that the rules know. Its member "()" is what calling it gives.
//
// A path is names joined by dots. The methods that build the table take lists of paths, split by spaces,
// in which `a.{b,c}` is short for `a.b a.c`.
type Name struct {
	path    string
	last    string
	members map[string]*Name
	action  Action
	// sink is set for a sink, and guards for a name that has one among its members, however deep.
	sink, guards bool
}

// Action gives the value of a call, and reports what is to be reported about it.
type Action func(r *Reader, c *Call) Value

// NewRoot returns a table with no names.
func NewRoot() *Name { return &Name{members: map[string]*Name{}} }

// Member returns a member, or nil. A nil Name has none.
func (n *Name) Member(name string) *Name {
	if n == nil {
		return nil
	}
	return n.members[name]
}

// Find returns the name at a path, or nil.
func (n *Name) Find(path string) *Name {
	for part := range strings.SplitSeq(path, ".") {
		n = n.Member(part)
	}
	return n
}

// IsSink reports whether the name was added by Sink.
func (n *Name) IsSink() bool { return n != nil && n.sink }

// HoldsSinks reports whether the name is a module with sinks.
func (n *Name) HoldsSinks() bool { return n != nil && n.guards && n.action == nil }

// Define adds functions.
func (n *Name) Define(paths string, action Action) {
	for _, path := range expand(paths) {
		n.make(path, false).action = action
	}
}

// Sink adds functions that are dangerous in themselves, so that handing one to other code counts as a call.
func (n *Name) Sink(paths string, action Action) {
	for _, path := range expand(paths) {
		name := n.make(path, true)
		name.action, name.sink = action, true
	}
}

// Guard adds functions that are dangerous with some arguments.
func (n *Name) Guard(paths string, action Action) {
	for _, path := range expand(paths) {
		n.make(path, true).action = action
	}
}

// Link makes paths lead to the name at another, which is the root if it is empty.
func (n *Name) Link(paths, target string) {
	to := n.make(target, false)
	for _, path := range expand(paths) {
		dot := strings.LastIndexByte(path, '.')
		n.make(path[:max(dot, 0)], to.guards).members[path[dot+1:]] = to
	}
}

func (n *Name) make(path string, guards bool) *Name {
	n.guards = n.guards || guards
	if path == "" {
		return n
	}
	first, rest, _ := strings.Cut(path, ".")
	if n.members[first] == nil {
		member := &Name{path: n.path, last: first, members: map[string]*Name{}}
		if first != "()" {
			member.path = strings.TrimPrefix(n.path+"."+first, ".")
		}
		n.members[first] = member
	}
	return n.members[first].make(rest, guards)
}

func expand(paths string) (all []string) {
	for path := range strings.FieldsSeq(paths) {
		prefix, choices, braced := strings.Cut(path, "{")
		if !braced {
			all = append(all, path)
			continue
		}
		choices, suffix, _ := strings.Cut(choices, "}")
		for choice := range strings.SplitSeq(choices, ",") {
			all = append(all, expand(prefix+choice+suffix)...)
		}
	}
	return all
}

// Methods turns a table whose keys list names, split by spaces, into one for Dialect.Methods.
func Methods(table map[string]Action) map[string]Action {
	methods := map[string]Action{}
	for names, action := range table {
		for name := range strings.FieldsSeq(names) {
			methods[name] = action
		}
	}
	return methods
}
