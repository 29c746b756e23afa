package js

import (
	"strings"

	"vyred/internal/blob"
	"vyred/internal/rules"
)

// maxPropertyPath is the length of the longest chain, such as this.shell, whose assigned value is remembered.
const maxPropertyPath = 64

// visit evaluates the chain of members and calls that a token is part of, and follows its value.
func (a *analysis) visit(t token, level effort) jsValue {
	if a.seen[t.Start] >= level {
		return jsValue{}
	}
	start := a.chainStart(t)
	if a.seen[start.Start] >= level {
		return jsValue{}
	}
	n := a.parseChain(a.parsePrimary(start))
	if n.end <= t.Start { // The receiver makes no sense, but its members still do.
		if dot := a.before(t); isDot(dot) {
			t = dot
		}
		n = a.parseChain(a.newNode(nodeBad, t.Start, t.Start, "receiver"))
	}
	remember(&a.seen, start.Start, level)
	return a.follow(n, level)
}

// follow evaluates an expression as a candidate of its own, and queues the places that its value goes to.
func (a *analysis) follow(n *node, level effort) jsValue {
	a.begin(level)
	v := a.eval(n, nil)
	if v.kind == isEntity {
		a.checkEscape(v, n)
	}
	if a.isFollowed(v) || v.decoded() {
		a.flow(n, v)
	}
	return v
}

// isFollowed reports whether uses of a value may reach a sink without being candidates themselves.
func (a *analysis) isFollowed(v jsValue) bool {
	switch v.kind {
	case isEntity:
		return v.entity.guarded || v.entity.path == "require" || v.entity.path == "atob" || v.data != nil
	case isString:
		if !v.known() || !v.data.Short(32) {
			return false
		}
		name := string(a.bytes(v))
		return a.byName[name] != nil || a.module(name) != nil || name == "constructor" || name == "require" || strings.HasSuffix(name, "HTML")
	}
	return false
}

// flow looks at what surrounds an expression. It may queue too much, since each place is evaluated afresh.
func (a *analysis) flow(n *node, v jsValue) {
	first := a.expressionStart(a.Next(n.start))
	boundary := a.before(first)
	followed := a.isFollowed(v)
	if assigns(boundary.Text) {
		if v.entity == a.global && !a.isAliasUsed(a.Next(n.start), "%s[") {
			return
		}
		if whole := a.expression(boundary.End); whole.start != n.start || whole.end != n.end {
			v = a.eval(whole, nil)
		}
		a.assignedTo(a.before(boundary), v)
		return
	}
	if !followed {
		return
	}
	if boundary.Text == "," {
		boundary = a.listHead(boundary)
	}
	a.escaped = a.escaped || v.entity == a.document
	switch {
	case opensSubstitution(boundary):
		a.queue = append(a.queue, a.groupStart(boundary))
	case boundary.Text == "[" && v.kind == isString:
		a.queue = append(a.queue, boundary)
	case boundary.Text != "(":
	case a.Prev(boundary.Start).Text == "with" && v.kind == isEntity:
		a.visitWith(boundary, v.entity)
	case !a.endsOperand(a.before(boundary)) && a.before(boundary).Text != "}":
		for outer := a.before(boundary); outer.Text == "(" && a.past(boundary.Start).Text == ")" && !a.endsOperand(a.before(outer)) && !a.isControlHead(outer.Start); outer = a.before(outer) {
			boundary = outer
		}
		if !a.isControlHead(boundary.Start) {
			a.queue = append(a.queue, boundary)
		}
	default:
		a.passedTo(boundary, v)
	}
}

func (a *analysis) assignedTo(target token, v jsValue) {
	if target.IsName() && a.Language != JavaScript {
		// Step back over a type.
		for t, i := target, 0; i < 8 && !t.None() && t.Text != ";"; t, i = a.before(t), i+1 {
			if name := a.before(t); t.Text == ":" && declares(a.before(a.groupStart(name)).Text) {
				target = name
				break
			}
		}
	}
	switch {
	case target.IsName() && isDot(a.before(target)):
		start := a.chainStart(target)
		path := a.Text[start.Start:target.End]
		if _, known := a.properties[path]; known || len(path) >= maxPropertyPath || !v.notable() || v.entity == a.global {
			return
		}
		if remember(&a.properties, path, v); v.kind == isEntity && v.entity != a.document {
			for _, at := range a.occurrences(target.Text, 0, len(a.Text)) {
				if name := a.Next(int(at)); name != target && strings.HasSuffix(a.Text[:name.End], path) {
					a.queue = append(a.queue, name)
				}
			}
		}
		a.escaped = a.escaped || v.entity == a.document
	case !a.isFollowed(v):
	case target.IsName():
		a.followUses(a.resolve(target.Text, target.Start), v)
	case isCloser(target):
		a.followPattern(a.groupStart(target), target.Start)
	}
}

// followPattern follows each name in a pattern that is given something of note.
func (a *analysis) followPattern(first token, end int) {
	for t := first; t.Start < end && !a.Exhausted(); t = a.after(t) {
		if next := a.after(t).Text; !t.IsName() || next == ":" || next == "as" || next == "." || t.Text == "as" || t.Text == "from" || t.Text == "type" {
			continue
		}
		if b := a.resolve(t.Text, t.Start); b.kind != undeclared || a.isDestructured(t) {
			if v := a.valueAt(b, max(end, b.at+1)); a.isFollowed(v) {
				if a.followUses(b, v); v.data != nil && v.kind == isEntity && v.entity.isSink() && v.at.End > 0 {
					a.report(v, v.at.End, rules.Fact{Escapes: true})
				}
			}
		}
	}
}

func (a *analysis) followUses(b *binding, v jsValue) {
	if b.followed {
		return
	}
	b.followed = true
	remember(&a.followedNames, b.name, true)
	a.uses(b, func(name, next token) bool {
		if v.kind == isEntity && isDot(next) && !v.entity.isSink() {
			member := a.after(next).Text
			return v.entity.members[member] != nil || member == "default" || member == "[" || strings.Contains(member, `\`)
		}
		if v.kind == isEntity && v.entity.isSink() && next.Text != "(" && next.Text != ")" && !next.IsString() && a.before(name).Text != "=" {
			member := a.after(next).Text
			return isDot(next) && (member == "call" || member == "apply" || member == "bind" || member == "(") || next.Text == "," && a.before(name).Text == "("
		}
		if v.entity == a.global && next.Text != "[" && a.before(name).Text != "=" {
			return false
		}
		return name.Start != b.at && next.Text != "="
	}, func(name token) bool {
		a.queue = append(a.queue, name)
		return true
	})
}

// passedTo follows a value into the call whose arguments open at a parenthesis.
func (a *analysis) passedTo(open token, v jsValue) {
	callee := a.before(open)
	if callee.Text == "call" && isDot(a.before(callee)) {
		callee = a.before(a.before(callee))
	}
	if callee.Text == ")" {
		callee = a.before(callee)
	}
	var f *function
	if callee.Text == "}" {
		f = a.functionOfBlock(a.Open(callee.Start))
	} else if group := a.groupStart(a.before(open)); group.Text == "(" {
		f = a.functionStartingAt(a.after(group))
	}
	if f != nil {
		end := f.params.End
		if f.params.Text == "(" {
			end = a.Close(f.params.Start)
		}
		a.followPattern(f.params, end)
		return
	}
	// The global object and the document are passed around too often to look into every call.
	if v.kind == isEntity && (v.entity == a.global || v.entity == a.document) && callee.Text != "get" && callee.Text != "getOwnPropertyDescriptor" {
		return
	}
	if v.kind != isString || v.origin().Altered() || callee.Text == "get" {
		a.queue = append(a.queue, open)
	}
}

func (a *analysis) visitWith(open token, object *entity) {
	body := a.past(open.Start)
	end := a.skipExpression(body.Start)
	a.with, a.withObject = span(body.Start, end), object
	for t := body; t.Start < end && !a.Exhausted(); t = a.after(t) {
		if object.members[t.Text] != nil {
			a.queue = append(a.queue, t)
		}
	}
}

// drain visits what has been queued. A queue, and not recursion, keeps a long series of aliases cheap.
func (a *analysis) drain() {
	for i := 0; i < len(a.queue) && !a.Exhausted(); i++ {
		a.visit(a.queue[i], plain)
	}
	a.queue = a.queue[:0]
}

// visitDecoder evaluates a call of a decoder. If its input is not at hand, it may be in a helper that is
// called with constants, or in a loop.
func (a *analysis) visitDecoder(t token) {
	a.decodes = true
	if v := a.visit(t, idle); v.known() || !v.decoded() && !a.mentionsXOR(t) {
		return
	}
	const maxDecoder = 768
	first := a.expressionStart(a.chainStart(t))
	boundary := a.before(first)
	if target := a.before(boundary); boundary.Text == "+=" && target.IsName() && !isDot(a.before(target)) {
		if b := a.resolveWith(idle, target.Text, target.Start); b != nil {
			a.valueAt(b, b.scope.End)
		}
	}
	f := a.enclosingFunction(t.Start)
	for pos, depth := first.Start, 0; depth < 3; depth++ {
		// An arrow without braces, perhaps around calls that the decoder is an argument of.
		prev := a.Prev(pos)
		if prev.Text == "=>" {
			f = a.functionOfArrow(prev)
		}
		if prev.Text != "(" {
			break
		}
		pos = a.expressionStart(a.chainStart(prev)).Start
	}
	for depth := 0; f != nil && f.end-f.start < maxDecoder && depth < 3 && !a.helpers[f]; depth++ {
		remember(&a.helpers, f, true)
		if open, _ := a.immediateCall(f); !open.None() {
			a.visit(open, idle)
		} else if b := a.bindingOf(f); b != nil {
			a.visitCalls(b, f)
		} else if open := a.Prev(f.start); open.Text == "(" || open.Text == "," { // A callback.
			open = a.chainStart(a.Next(max(0, a.Enclosing('(', f.start))))
			if a.visit(open, idle).known() {
				return
			}
			if f = a.enclosingFunction(open.Start); a.before(a.expressionStart(open)).Text == "=>" {
				f = a.functionOfArrow(a.before(a.expressionStart(open)))
			}
			continue
		}
		return
	}
}

// visitCalls evaluates the calls of a helper that may be given constants.
func (a *analysis) visitCalls(b *binding, f *function) {
	if !a.mayIdle(b.scope.End - b.scope.Start) {
		return
	}
	a.uses(b, func(_, next token) bool {
		return next.Text == "(" && next != f.params && a.startsConstant(a.after(next))
	}, func(name token) bool {
		a.visit(name, idle)
		return true
	})
}

func (a *analysis) mentionsXOR(t token) bool {
	return strings.Contains(a.Text[t.End:min(len(a.Text), t.End+64)], "^")
}

func (a *analysis) startsConstant(t token) bool {
	next := a.after(t).Text
	return t.IsString() || t.Text == "[" || t.IsName() && (next == ")" || next == "," || next == "[" || a.global.members[t.Text] != nil)
}

// visitConcatenation folds a sum in which two literals meet, if their seam could be hiding something.
func (a *analysis) visitConcatenation(plus token) {
	left, right := a.before(plus), a.after(plus)
	if plus.Text != "+" || !left.IsString() || !right.IsString() || opensSubstitution(left) || closesSubstitution(right) || a.seen[plus.Start] > 0 {
		return
	}
	if left.Text == "}`" || right.Text == "`${" { // What meets the other literal is a substitution.
		return
	}
	joins := func(c byte) bool { return blob.IsWord(c) || strings.IndexByte(`.+/%\=`, c) >= 0 }
	if l, r := left.Text, right.Text; len(l) > 2 && (!joins(l[len(l)-2]) || strings.HasSuffix(l[:len(l)-1], `\n`)) || len(r) > 2 && (!joins(r[1]) || strings.HasPrefix(r[1:], `\n`)) {
		return
	}
	first := a.chainStart(a.groupStart(left))
	for i := 0; i < 8 && a.before(first).Text == "+"; i++ {
		if operand := a.before(a.before(first)); a.endsOperand(operand) {
			first = a.chainStart(a.groupStart(operand))
		}
	}
	n := a.parseBinary(first, additive)
	for _, operand := range n.list {
		if n.kind == nodeBinary && operand.kind == nodeOperand {
			remember(&a.seen, operand.start, idle)
		}
	}
	a.inspectEdited(a.follow(n, idle))
}

// inspectEdited has a string that was assembled from constants searched for payloads.
func (a *analysis) inspectEdited(v jsValue) {
	if v.kind == isString && v.origin().Altered() && !v.decoded() && !v.data.Short(len("eval(")) {
		a.Inspect(v.data)
	}
}
