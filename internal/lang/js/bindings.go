package js

import (
	"sort"

	"vyred/internal/lex"
)

// history is what happens to a binding, and the values that result, at each effort.
type history struct {
	writes  []write
	scanned bool
	// states holds the value after each number of writes, and merged the same with other paths weighed in.
	states, merged [deep + 1]map[int]jsValue
}

type writeKind uint8

const (
	replaces     writeKind = iota // name = …
	destructures                  // {name} = …
	updates                       // name += …, name++, name.push(…), name[i] = …
)

type write struct {
	name token
	kind writeKind
}

// maxAlternatives bounds the other assignments, or calls, that are weighed for one variable.
const maxAlternatives = 32

func (a *analysis) writeAt(name token) (write, bool) {
	next := a.after(name)
	if next.Text == ":" && a.Language != JavaScript && declares(a.before(name).Text) {
		next = a.skipType(next.End)
	}
	switch next.Text {
	case "=":
		if prev := a.before(name).Text; prev != "{" && prev != "," && prev != ":" && prev != "[" || !a.isDestructured(name) {
			return write{name, replaces}, true
		}
		return write{name, destructures}, true
	case "++", "--":
		return write{name, updates}, true
	case ".":
		method := a.after(next)
		return write{name, updates}, (method.Text == "push" || method.Text == "unshift") && a.after(method).Text == "("
	case "[":
		return write{name, updates}, assigns(a.past(next.Start).Text)
	case ",", "}", "]":
		return write{name, destructures}, a.isDestructured(name)
	}
	prev := a.before(name).Text
	return write{name, updates}, assigns(next.Text) || prev == "++" || prev == "--"
}

func (a *analysis) isDestructured(name token) bool {
	p, ok := a.patternOf(name)
	return ok && len(p.path) > 0 && p.head.Text != "import" && a.initializer(p.root).Text == "=" && (p.head.Text != "(" || a.functionAt(p.head) == nil)
}

// initializer returns the token that follows a name or pattern and its type.
func (a *analysis) initializer(root token) token {
	next := a.after(root)
	if isOpener(root) {
		next = a.past(root.Start)
	}
	if next.Text == ":" {
		return a.skipType(next.End)
	}
	return next
}

func (a *analysis) findWrites(b *binding) {
	if b.scanned {
		return
	}
	if b.kind != undeclared {
		declared, ok := a.writeAt(a.Next(b.at))
		fixed := b.kind == hoisted || b.kind == imported || b.kind == opaque
		if fixed || b.kind == constant && !a.isMutable(declared) || (a.effort == idle || a.hops > 2) && !a.mayIdle(b.scope.End-b.scope.Start) {
			if b.writes, b.scanned = nil, fixed || b.kind == constant; ok && !fixed {
				b.writes = []write{declared}
			}
			return
		}
	}
	b.history = history{scanned: true}
	var found write
	a.uses(b, func(name, _ token) (ok bool) {
		found, ok = a.writeAt(name)
		return ok
	}, func(token) bool {
		b.writes = append(b.writes, found)
		return true
	})
}

func (a *analysis) isMutable(declared write) bool {
	first := a.after(a.initializer(declared.name)).Text
	return declared.kind == replaces && (first == "[" || first == "Buffer" || first == "new")
}

// valueAt returns what a binding holds at pos: the outcome of the writes before it. If that is nothing of
// note and another write may be the one that counts, it is the outcome of that.
func (a *analysis) valueAt(b *binding, pos int) jsValue {
	if !a.descend() {
		return jsValue{}
	}
	a.hops++
	defer func() { a.hops--; a.ascend() }()
	if a.effort == idle && !a.mayBeConstant(b) {
		return jsValue{}
	}
	a.findWrites(b)
	k := sort.Search(len(b.writes), func(i int) bool { return b.writes[i].name.Start >= pos })
	if k > 0 && a.writeEnd(b.writes[k-1]) > pos {
		k--
	} else if k == 0 && b.kind != parameter {
		k = len(b.writes) // A function that is written above may be called below.
	}
	merged := &b.merged[a.effort]
	if v, known := (*merged)[k]; known {
		return v
	}
	v := a.state(b, k)
	if len(b.writes) > 1 || b.kind == parameter || !b.scanned {
		remember(merged, k, v)
		first := max(0, k-maxAlternatives)
		if k > 0 && b.writes[k-1].kind == replaces && a.alwaysPrecedes(b.writes[k-1].name, pos) {
			first = k
		}
		for j := first; j <= min(len(b.writes), k+maxAlternatives) && !v.notable(); j++ {
			if j == 0 || j != k && (b.writes[j-1].kind != updates || a.effort == deep) {
				if other := a.state(b, j); other.notable() {
					v = other
				}
			}
		}
		v.unsure = true
	}
	remember(merged, k, v)
	return v
}

// mayBeConstant judges by the first token that a binding is given.
func (a *analysis) mayBeConstant(b *binding) bool {
	switch b.kind {
	case undeclared, hoisted:
		return true
	case parameter:
		open, _ := a.immediateCall(b.function)
		return !open.None()
	}
	equals := a.initializer(a.Next(b.at))
	first := a.after(equals)
	return len(a.Text) < shortText || equals.Text == "=" && first.Text != "this" && (first.Text != "[" || a.after(first).Text != "]")
}

func (a *analysis) alwaysPrecedes(name token, pos int) bool {
	open := a.Enclosing('{', name.Start)
	return a.startsStatement(name) && (open < 0 || a.Close(open) > pos)
}

func (a *analysis) writeEnd(w write) int {
	switch w.kind {
	case replaces:
		return a.expression(a.initializer(w.name).End).end
	case updates:
		return a.expression(w.name.Start).end
	}
	return w.name.End
}

// state returns the value of a binding after its first k writes.
func (a *analysis) state(b *binding, k int) jsValue {
	states := &b.states[a.effort]
	from := k
	for ; from > 0 && b.writes[from-1].kind == updates; from-- {
		if _, known := (*states)[from]; known {
			break
		}
	}
	v, known := (*states)[from]
	if !known {
		remember(states, from, jsValue{}) // A cycle ends here.
		if from == 0 {
			v = a.initial(b)
		} else {
			v = a.assignedBy(b.writes[from-1])
		}
		remember(states, from, v)
	}
	for done := 0; from < k && from < len(b.writes); from++ {
		if w := b.writes[from]; w.name.Start >= done {
			remember(states, from+1, v)
			v, done = a.update(b, w, v)
		}
		remember(states, from+1, v)
		if from+1 == len(b.writes) {
			a.inspect(v)
		}
	}
	return v
}

func (a *analysis) assignedBy(w write) jsValue {
	if w.kind == replaces {
		return a.eval(a.expression(a.initializer(w.name).End), nil)
	}
	p, _ := a.patternOf(w.name)
	return a.destructure(a.eval(a.expression(a.initializer(p.root).End), nil), p)
}

// update applies a write, or the whole loop that it is in, to a value. It returns where that code ends.
func (a *analysis) update(b *binding, w write, v jsValue) (jsValue, int) {
	code := a.expression(w.name.Start)
	if prev := a.before(w.name); prev.Text == "++" || prev.Text == "--" {
		code = a.expression(prev.Start)
	}
	if loop := a.loopAround(w.name); loop.Start > b.at && !loop.None() && (v.kind == isString || v.kind == isList) {
		code = a.parseStatement(loop)
	} else if v.kind == isNumber {
		return jsValue{}, 0
	}
	// A list that is only pushed to is changed in place, so that a long series of pushes stays linear.
	if v.list != nil {
		v.list = &list{items: v.list.items}
	}
	f := &frame{vars: []slot{{b.name, v}}}
	a.run(code, f)
	return f.settle(f.vars[0].value), code.end
}

// loopAround returns the first token of the loop, or forEach statement, that a statement is directly in.
func (a *analysis) loopAround(t token) token {
	for range 3 {
		head := a.before(t)
		if head.Text != ")" && head.Text != "=>" {
			open := a.Enclosing('{', t.Start)
			if open < 0 {
				break
			}
			t = a.Next(open)
			head = a.before(t)
		}
		f := a.functionOfBlock(t.Start)
		if head.Text == "=>" {
			f = a.functionOfArrow(head)
		}
		if f != nil {
			if method := a.before(a.Prev(f.start)); method.Text == "forEach" {
				return a.chainStart(method)
			}
			break
		}
		if t = a.before(a.groupStart(head)); t.Text == "for" || t.Text == "while" {
			return t
		}
	}
	return token{}
}

func (a *analysis) destructure(v jsValue, p pattern) jsValue {
	for _, step := range p.path {
		var k key
		switch {
		case step.list.Text == "[":
			k = key{index: a.position(step.list, step.key.Start), numeric: true}
		case step.key.Text == "[":
			k = a.key(a.newNode(nodeKey, step.key.Start, a.closeEnd(step.key.Start), ""), nil)
		case step.key.IsName():
			k = a.nameKey(step.key.Text, span(step.key.Start, step.key.End))
		default:
			k = a.key(a.parsePrimary(step.key), nil)
		}
		v = a.member(v, k)
	}
	return v
}

// position counts the items of a list that come before an offset.
func (a *analysis) position(open token, offset int) (index int) {
	for t := a.Next(a.skipExpression(open.End)); t.Text == "," && t.Start < offset && index < 64; t = a.Next(a.skipExpression(t.End)) {
		index++
	}
	return index
}

// initial returns what a binding holds before anything is assigned to it.
func (a *analysis) initial(b *binding) jsValue {
	if b.kind == undeclared || b.kind == opaque {
		return jsValue{}
	}
	if b.kind == hoisted {
		return jsValue{kind: isFunction, function: b.function}
	}
	p, _ := a.patternOf(a.Next(b.at))
	switch b.kind {
	case imported:
		return a.destructure(a.importedBy(p.head), p)
	case parameter:
		index := 0
		if b.function.params.Text == "(" {
			index = a.position(b.function.params, p.root.Start)
		}
		return a.destructure(a.argumentOf(b.function, index), p)
	}
	if of := a.initializer(p.root); of.Text == "of" {
		return a.eval(a.expression(of.End), nil).element()
	}
	return jsValue{}
}

// importedBy returns the module that an import statement names.
func (a *analysis) importedBy(keyword token) jsValue {
	t := keyword
	for i := 0; i < 12 && !t.IsString(); i++ {
		if t.Text == "{" {
			t = a.past(t.Start)
		} else {
			t = a.after(t)
		}
	}
	if !t.IsString() {
		return jsValue{}
	}
	return a.load(text(a.Literal(t.Start)), lex.Span{})
}

// argumentOf returns what a function is seen to be given: by the call that it is written in, by a promise,
// or, in a deep search, by a call of its name.
func (a *analysis) argumentOf(f *function, index int) (v jsValue) {
	argument := func(open token, index int) jsValue {
		if args := a.items(a.newNode(nodeCall, open.Start, a.closeEnd(open.Start), "")); index < len(args) {
			return a.eval(args[index], nil)
		}
		return jsValue{}
	}
	if open, skipped := a.immediateCall(f); !open.None() {
		return argument(open, index+skipped)
	}
	if method := a.before(a.Prev(f.start)); index == 0 && isDot(a.before(method)) && (method.Text == "then" || a.effort == deep && (method.Text == "map" || method.Text == "forEach")) {
		receiver := a.parseChain(a.parsePrimary(a.chainStart(method)))
		if i := sort.Search(len(receiver.list), func(i int) bool { return receiver.list[i].start >= method.Start }); receiver.kind == nodeChain {
			receiver.list = receiver.list[:i]
			if v = a.eval(receiver, nil); method.Text != "then" {
				v = v.element()
			}
		}
		return v
	}
	if a.effort != deep || a.callers >= 2 {
		return jsValue{}
	}
	b := a.bindingOf(f)
	if b == nil {
		return jsValue{}
	}
	calls := 0
	a.callers++
	a.uses(b, func(_, next token) bool { return next.Text == "(" && next != f.params }, func(name token) bool {
		if given := argument(a.after(name), index); given.notable() {
			v = given
		}
		calls++
		return !v.notable() && calls < maxAlternatives
	})
	a.callers--
	return v
}
