package js

import "vyred/internal/lex"

// declaration returns the binding that a name declares, or nil if it only uses one.
func (r *resolver) declaration(info *nameInfo, name token) *binding {
	if name.End() < len(r.Text) && r.Text[name.End()] == '.' {
		return nil
	}
	b := binding{name: name.Text, at: name.Start}
	if !r.declare(&b, name) {
		return nil
	}
	// A name that is declared twice in a scope is one variable.
	known := info.first
	if known != nil && known.scope != b.scope {
		known = r.scoped[scopedName{info, b.scope}]
	}
	// function (name) { var name }
	if known == nil && b.kind == variable && b.function != nil {
		for _, at := range r.declarers(b.name, b.scope.Start, min(b.at, b.function.body)) {
			if param := r.declaration(info, r.Next(int(at))); param != nil && param.scope == b.scope {
				return param
			}
		}
	}
	if known == nil {
		known = r.bindings.new()
		*known = b
		r.Work += callWork
		if r.Held += bindingSize; info.first == nil {
			info.first = known
		} else {
			// Its entry has a long key, and it comes to have two areas.
			r.Held += 3 * entrySize
			remember(&r.scoped, scopedName{info, b.scope}, known)
		}
	}
	return known
}

func (r *resolver) declare(b *binding, name token) bool {
	prev, next := r.before(name), r.after(name)
	if prev.Text == "*" && r.before(prev).Text == "function" {
		prev = r.before(prev)
	}
	switch {
	case prev.Text == "function" || prev.Text == "class" || prev.Text == "enum" || prev.Text == "namespace" && next.Text == "{":
		return r.declareNamed(b, prev)
	case next.Text == "=>":
		if f := r.functionOfArrow(next); f != nil && f.params == name {
			b.kind, b.function, b.scope = parameter, f, span(name.Start, f.end)
			return true
		}
		return false
	}
	switch next.Text {
	case ",", ")", "=", "}", "]", ":", ";", "?", "!", "of", "in", "from":
	default:
		if !next.None() && !r.separated(name, next) {
			return false
		}
	}
	// f(name)
	if prev.Text == "(" && next.Text == ")" && !mayFollowParameters(r.after(next)) {
		return false
	}
	pat, ok := r.patternOf(name)
	switch head := pat.head; {
	case !ok:
		return false
	case head.Text == "import":
		b.kind, b.scope = imported, r.ModuleAt(name.Start)
	case head.Text == "(":
		if b.function = r.functionAt(head); b.function == nil {
			return false
		}
		b.kind, b.scope = parameter, span(head.Start, b.function.end)
	case !declares(head.Text) || r.before(head).Text == "declare":
		return false
	case head.Text == "var":
		if b.scope = r.ModuleAt(name.Start); r.enclosingFunction(head.Start) != nil {
			b.function = r.enclosingFunction(head.Start)
			b.scope = span(b.function.params.Start, b.function.end)
		} else if (next.Text != "=" || r.after(next).Text == name.Text) && pat.root == name && r.globals[name.Text] {
			return false // In a script that leaves the global as it is.
		}
	default:
		if b.scope = r.blockScope(head); head.Text == "const" {
			b.kind = constant
		}
	}
	return true
}

func mayFollowParameters(t token) bool { return t.Text == "{" || t.Text == "=>" || t.Text == ":" }

// declareNamed handles a function or class. The name of one that is an expression is visible only inside it.
func (r *resolver) declareNamed(b *binding, keyword token) bool {
	first := keyword
	for prev := r.before(first); prev.Text == "async" || prev.Text == "export" || prev.Text == "default" || prev.Text == "abstract" || prev.Text == "const"; prev = r.before(first) {
		first = prev
	}
	if prev := r.before(first); prev.Text == "declare" || isDot(prev) {
		return false
	}
	b.kind = opaque
	if keyword.Text == "function" {
		if b.function = r.functionStartingAt(keyword); b.function == nil {
			return false
		}
		b.kind, b.scope = hoisted, span(b.at, b.function.end)
	}
	if r.startsStatement(first) {
		b.scope = r.blockScope(first)
	}
	return b.scope.End > 0
}

func (r *resolver) blockScope(keyword token) lex.Span {
	if open := r.before(keyword); open.Text == "(" { // The head of a loop.
		return span(open.Start, max(r.closeEnd(open.Start), r.skipBody(r.past(open.Start))))
	}
	if open := r.Enclosing('{', keyword.Start); open >= 0 {
		return span(open, r.closeEnd(open))
	}
	return span(0, len(r.Text))
}
