package js

import (
	"slices"
	"strings"

	"vyred/internal/value"
)

// A property is followed from where it is assigned to where it is read, if both spell the same path from the same root.

// propertyPath names a property such as state.code or this.shell.
type propertyPath struct {
	// root is a variable. For this, owner is the offset of the class or object, or name that of the constructor.
	root  *binding
	owner int
	names string
	// epoch is that of the evaluation which has looked it up.
	epoch int32
}

// pathOf returns the path of the first links of a chain, if they are all plain members of a variable or of this.
func (ev *evaluator) pathOf(n *node, links int) (path propertyPath, ok bool) {
	if links == 0 {
		return path, false
	}
	root := ev.bare(n.a)
	if root.kind != nodeName {
		return path, false
	}
	var names strings.Builder
	for _, link := range n.list[:links] {
		if ev.Work++; link.kind != nodeMember {
			return path, false
		}
		names.WriteString("." + link.text)
	}
	if path.names = names.String(); root.text == "this" {
		path.root, path.owner = ev.ownerOfThis(root.start)
	} else {
		path.root = ev.resolve(root.text, root.start)
	}
	return path, true
}

// pathTo is pathOf for the chain that leads to the name of a member.
func (ev *evaluator) pathTo(name token) (propertyPath, bool) {
	n := ev.parseChain(ev.parsePrimary(ev.chainStart(name)))
	return ev.pathOf(n, slices.IndexFunc(n.list, func(link *node) bool { return link.start == name.Start })+1)
}

// mentionsOf returns where the last name of a path stands, in as much of the text as can reach its root.
func (ev *evaluator) mentionsOf(path propertyPath, name string) []int32 {
	within := span(0, len(ev.Text))
	if path.root != nil {
		within = span(path.root.scope.Start, min(within.End, path.root.scope.End))
	} else if path.owner >= 0 {
		within = span(path.owner, ev.closeEnd(path.owner))
	}
	return ev.occurrences(name, within.Start, within.End)
}

// ownerOfThis tells the classes of a text apart: by the variable of a constructor, or else by where their members start.
func (ev *evaluator) ownerOfThis(pos int) (constructor *binding, members int) {
	f := ev.enclosingFunction(pos)
	for f != nil && f.arrow {
		pos, f = f.start, ev.enclosingFunction(f.start)
	}
	open := ev.Enclosing('{', pos)
	if f != nil {
		if b := ev.bindingOf(f); b != nil {
			return b, 0
		}
		pos, open = f.start, ev.Enclosing('{', f.start)
	}
	if ev.holdsMembers(open) {
		pos = open
	}
	// A.prototype.run = function, A.prototype = {
	if equals := ev.Prev(pos); equals.Text == "=" {
		if first := ev.chainStart(ev.before(equals)); first.IsName() && ev.after(ev.after(first)).Text == "prototype" {
			return ev.resolve(first.Text, first.Start), 0
		}
	}
	return nil, open
}

// isKept reports whether a value is worth following through a property. To a keen evaluation, all is that is known.
func (ev *evaluator) isKept(v jsValue) bool {
	return v.notable() || v.origin().Origins().Has(value.Encoded) || ev.epoch > 0 && v.kind != isUnknown && !v.isNullish()
}

// assignedTo returns something worth keeping that is assigned to the property which a chain names up to a link, or an unknown.
func (ev *evaluator) assignedTo(n *node, link int) jsValue {
	name := n.list[link]
	ev.hasRecalled = true
	path, ok := ev.pathOf(n, link+1)
	if !ok || !ev.paths[path] && (ev.epoch == 0 || path.root == nil || path.root.kind == parameter) {
		return jsValue{}
	}
	plain := path
	path.epoch = ev.epoch
	if known := ev.properties[path]; known != nil {
		return *known
	}
	note(&ev.parser, &ev.properties, path, inProgress)
	for _, at := range ev.mentionsOf(path, name.text) {
		t := ev.Next(int(at))
		if op := ev.after(t); assigns(op.Text) && isDot(ev.before(t)) && !ev.Exhausted() {
			if other, ok := ev.pathTo(t); ok && other == plain {
				if v := ev.eval(ev.expression(op.End()), nil); ev.isKept(v) {
					// That it may have been encoded does not make it safe.
					if !v.notable() && ev.epoch == 0 {
						v = jsValue{trail: value.From(value.Encoded)}
					}
					v.unsure = true
					remember(&ev.properties, path, &v)
					return v
				}
			}
		}
	}
	// A deeper look may find more.
	if ev.effort < deep && ev.epoch == 0 {
		delete(ev.properties, path)
	}
	return jsValue{}
}
