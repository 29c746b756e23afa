package js

import (
	"slices"
	"sort"

	"vyred/internal/lex"
)

// Outside a helper no statement is run. The value of a variable is that of the last write above its use, weighed
// with the other writes that can reach the use.

// history holds what a binding is after each number of its writes.
type history struct {
	states []*jsValue
	// weighed is made for a binding with several writes.
	weighed *weighed
	effort  effort
	epoch   int32
	// weighing says that the writes below a use are being looked at, so that they need not look at each other.
	weighing bool
}

type weighed struct {
	// skip leads from a state that is known to be dull to a later one that may not be.
	skip []int32
	// foreign is the last notable state that another function than the binding's gives it: 0 if there is none, and
	// -1 if that is not known yet. Any says that there is such a state, notable or not.
	foreign    int
	anyForeign bool
}

const historySize = 64

// inProgress stands for a state while it is worked out, which ends a cycle.
var inProgress = &jsValue{}

func (ev *evaluator) historyOf(b *binding) *history {
	h := ev.historySlot(b)
	if ev.hasRecalled = ev.hasRecalled || !ev.isFree(b); !ev.hasHistory(b) {
		writes := ev.writesOf(b)
		if *h == nil || ev.epoch == 0 {
			ev.Held += historySize + 16*len(writes)
		}
		*h = &history{states: make([]*jsValue, len(writes)+1), effort: ev.effort, epoch: ev.epoch}
	}
	return *h
}

// isFree reports whether nothing in the text gives a name a value.
func (r *resolver) isFree(b *binding) bool { return b.kind == undeclared && len(r.writesOf(b)) == 0 }

func (ev *evaluator) historySlot(b *binding) **history {
	return [...]**history{&b.history, &b.lookedUp, &b.inContext}[min(ev.epoch, lookingUp+1)]
}

func (ev *evaluator) hasHistory(b *binding) bool {
	h := *ev.historySlot(b)
	return h != nil && h.effort >= ev.effort && h.epoch == ev.epoch
}

// valueAt returns what a binding holds at pos.
func (ev *evaluator) valueAt(b *binding, pos int) (out jsValue) {
	if !ev.descend() {
		return abandoned(limitNesting)
	}
	defer ev.ascend()
	if b.kind == hoisted {
		return ev.initial(b)
	}
	if !ev.isFree(b) {
		ev.follows(&b.reached) // A new mark starts the history afresh.
	}
	h := ev.historyOf(b)
	k := sort.Search(len(b.writes), func(i int) bool { return int(b.writes[i].at) >= pos })
	if k > 0 && ev.writeEnd(b.writes[k-1]) > pos {
		k--
	} else if k == 0 && b.kind != parameter {
		k = len(b.writes) // A function that is written above may be called below.
	}
	v := ev.state(b, h, k)
	defer func() { out.unsure = out.unsure || out.kind == isList && ev.effort >= deep && ev.isHandedOn(b, pos) }()
	if len(b.writes) > 1 || b.kind == parameter && len(b.writes) > 0 {
		return ev.weigh(b, h, k, pos, v)
	}
	v.unsure = v.unsure || b.kind == undeclared || b.kind == parameter
	return v
}

// maxChoices is the number of writes up to which a variable may count as one of several constants. Past it the
// value is unsure, which never lowers a finding.
const maxChoices = 32

// weigh returns the state of a binding after k writes, unless another that can reach pos has more to tell.
func (ev *evaluator) weigh(b *binding, h *history, k, pos int, v jsValue) jsValue {
	// The states before first are overwritten, and those after last come too late.
	first, last, after := 0, k, b.at
	if k > 0 {
		if base := int(b.writes[k-1].base); base > 0 && ev.alwaysPrecedes(b.writes[base-1], pos) {
			first, after = base, int(b.writes[base-1].at)
		}
	}
	if h.weighed == nil {
		h.weighed = &weighed{skip: make([]int32, len(h.states)), foreign: -1}
	}
	sought := ev.follows(&b.reached) || b.followed
	if !sought && (v.kind != isString && v.kind != isList || ev.effort == shallow) {
		v.unsure = true
		return v
	}
	if sought && !ev.isTelling(v) {
		v = ev.firstTelling(b, h, first, k, v)
	}
	if k < len(b.writes) && !h.weighing {
		h.weighing = true
		user := ev.functionAround(ev.Next(pos))
		own := user == nil || b.kind != undeclared && user.start <= b.at
		if _, end := ev.loopAround(max(after, ev.startOf(user)), pos); end > 0 {
			last = sort.Search(len(b.writes), func(i int) bool { return int(b.writes[i].at) >= end })
		}
		// A closure may be called at any time, and may be called in between.
		if !own && after < user.start {
			last = len(b.writes)
		}
		if sought && !ev.isTelling(v) {
			v = ev.firstTelling(b, h, k+1, last, v)
		}
		if own && ev.foreignState(b, h, user, sought) > k && !ev.isTelling(v) {
			v = ev.state(b, h, h.weighed.foreign)
		}
		h.weighing = false
	}
	if v.kind != isString || last > k || k < len(b.writes) && (h.weighing || h.weighed.anyForeign) || k-first > maxChoices || b.kind == undeclared {
		v.unsure = v.unsure || v.kind != isList || k-first > 0 && !ev.allPrecede(b.writes[first:k], pos) || last > k
		return v
	}
	// let line = "ls"; if (all) line += " -a";
	for j := k; j > first; j-- {
		if (j > 1 || b.kind == parameter) && !ev.alwaysPrecedes(b.writes[j-1], pos) {
			other := ev.state(b, h, j-1)
			if other.kind == isString {
				v = ev.either(v, other)
			} else {
				v.unsure = true
			}
		}
	}
	return v
}

func (ev *evaluator) allPrecede(writes []write, pos int) bool {
	return len(writes) <= maxChoices && !slices.ContainsFunc(writes, func(w write) bool { return !ev.alwaysPrecedes(w, pos) })
}

func (ev *evaluator) startOf(f *function) int {
	if f == nil || ev.isLoopBody(f) {
		return -1
	}
	return f.start
}

// isLoopBody reports whether a function is the callback of forEach.
func (p *parser) isLoopBody(f *function) bool {
	open, _ := p.around(f.start, f.end)
	return open.Text == "(" && p.before(open).Text == "forEach"
}

// firstTelling returns the first telling state from one number of writes to another, or else a default.
func (ev *evaluator) firstTelling(b *binding, h *history, from, to int, otherwise jsValue) jsValue {
	skip := h.weighed.skip
	for j := from; j <= to && !ev.Exhausted(); {
		if next := int(skip[j]); next > j {
			if next < len(skip) && skip[next] > 0 {
				skip[j] = skip[next]
			}
			j = next
			continue
		}
		if v := ev.state(b, h, j); ev.isTelling(v) {
			v.unsure = true
			return v
		}
		if h.states[j] != inProgress {
			skip[j] = int32(j + 1)
		}
		j++
	}
	return otherwise
}

// foreignState returns the last telling state that a write in another function than the binding's own gives it, or 0.
func (ev *evaluator) foreignState(b *binding, h *history, own *function, sought bool) int {
	w := h.weighed
	if w.foreign >= 0 {
		return w.foreign
	}
	for w.foreign = len(b.writes); w.foreign > 0 && !ev.Exhausted(); w.foreign-- {
		if ev.functionAround(ev.Next(int(b.writes[w.foreign-1].at))) != own {
			if w.anyForeign = true; !sought {
				w.foreign = 0
				break
			} else if ev.isTelling(ev.state(b, h, w.foreign)) {
				break
			}
		}
	}
	return w.foreign
}

// state returns the value of a binding after its first k writes.
func (ev *evaluator) state(b *binding, h *history, k int) jsValue {
	if h.states[k] == nil && ev.depth > longChainOfNames && !ev.preparing {
		ev.prepare(b, k)
	}
	from := k
	for from > 0 && h.states[from] == nil && ev.isUpdate(b, from-1) {
		from--
	}
	if h.states[from] == nil {
		h.states[from] = inProgress
		if from == 0 {
			ev.setState(h, from, ev.initial(b))
		} else {
			ev.setState(h, from, ev.assignedBy(b.writes[from-1]))
		}
	}
	v := *h.states[from]
	for done := 0; from < k; from++ {
		if ev.tidy(); ev.Exhausted() {
			return ev.derived(v)
		}
		if h.states[from+1] = h.states[from]; int(b.writes[from].at) >= done {
			v, done = ev.update(b, from, v)
			ev.setState(h, from+1, v)
		}
		if from+1 == len(b.writes) {
			ev.inspect(v)
		}
	}
	return v
}

func (ev *evaluator) setState(h *history, k int, v jsValue) {
	if v.kind != isUnknown && (v.kind != isEntity || v.data == nil) {
		v.at = lex.Span{}
	}
	// Aliases share one value.
	if ev.lastState == nil || *ev.lastState != v {
		ev.lastState = &v
		if ev.Held += valueSize; v.kind == isString {
			ev.Held += stringSize
		}
	}
	h.states[k] = ev.lastState
}

// longChainOfNames is the depth from which what a variable is made of is worked out before the variable is.
const longChainOfNames = 128

// prepare works out the variables that the first k writes of a binding mention, the last of a chain first, and then
// those writes but the last. However long the chain, the evaluator then finds each link ready.
func (ev *evaluator) prepare(b *binding, k int) {
	type task struct {
		b      *binding
		writes int32
		opened bool
	}
	ev.preparing = true
	for tasks := []task{{b: b, writes: int32(k)}}; len(tasks) > 0 && !ev.Exhausted(); ev.tidy() {
		t := tasks[len(tasks)-1]
		if tasks[len(tasks)-1].opened = true; t.opened {
			tasks = tasks[:len(tasks)-1]
			for j := 1; j <= int(t.writes) && (t.b != b || j < k); j++ {
				ev.state(t.b, ev.historyOf(t.b), j)
				ev.tidy()
			}
			continue
		}
		for _, w := range t.b.writes[:t.writes] {
			for name, end := ev.Next(int(w.at)), ev.writeEnd(w); name.Start < end && !ev.Exhausted(); name = ev.after(name) {
				if name.Text == "{" {
					name = ev.groupEnd(name)
				} else if name.IsName() && !isDot(ev.before(name)) && !JavaScript.Keywords[name.Text] {
					if used := ev.resolve(name.Text, name.Start); !ev.hasHistory(used) {
						ev.historyOf(used)
						tasks = append(tasks, task{b: used, writes: int32(len(used.writes))})
					}
				}
			}
			ev.tidy()
		}
	}
	ev.preparing = false
}

// isUpdate reports whether a write builds on what the binding held: name += x, or name = name + x in a loop.
func (ev *evaluator) isUpdate(b *binding, i int) bool {
	w := b.writes[i]
	if w.kind != replaces || int(w.at) == b.at {
		return w.kind == updates
	}
	source := ev.source(w)
	return len(ev.occurrences(b.name, source.start, source.end)) > 0 && !ev.loopOf(b, i).None()
}

// loopOf returns the first token of the outermost loop that repeats a write and not the assignment that it builds on.
func (ev *evaluator) loopOf(b *binding, i int) token {
	at, after := int(b.writes[i].at), b.at
	if i > 0 && b.writes[i-1].base > 0 {
		after = int(b.writes[b.writes[i-1].base-1].at)
	}
	loop, _ := ev.loopAround(max(after, ev.startOf(ev.functionAround(ev.Next(at)))), at)
	if loop.Text == "forEach" {
		return ev.chainStart(loop)
	}
	return loop
}

func (ev *evaluator) assignedBy(w write) jsValue {
	v := ev.eval(ev.source(w), nil)
	switch name := ev.Next(int(w.at)); {
	case w.kind == destructures:
		pat, _ := ev.patternOf(name)
		return ev.destructure(v, pat)
	case w.kind == copies:
		return ev.derived(v)
	case ev.after(name).Text == "of":
		return ev.element(v)
	case ev.after(name).Text == "in":
		return jsValue{}
	}
	return v
}

// update applies a write, or the whole loop that it is in, to a value. It returns where that code ends.
func (ev *evaluator) update(b *binding, i int, v jsValue) (jsValue, int) {
	if v.isNumeric() {
		return unknownNumber(v.trail), 0
	}
	if v.kind != isString && v.kind != isList && !ev.follows(&b.reached) {
		return ev.either(v, jsValue{}), 0
	}
	code := ev.code(b.writes[i])
	f := &frame{hasty: ev.effort == shallow}
	if loop := ev.loopOf(b, i); !loop.None() {
		if f.blind = v.kind != isString && v.kind != isList; !f.blind {
			code = ev.parseStatement(loop)
		}
	}
	// A list that is only pushed to is changed in place, so that a long series of pushes stays linear.
	if v.list != nil {
		v.list = &list{items: v.list.items, vague: v.list.vague, shared: !ev.isPush(b.writes[i]) || code.kind != nodeChain, born: ev.attempts}
	}
	f.declare(b.name, v)
	doubts := ev.doubts
	if ev.run(code, f); f.blind {
		return ev.blurred(v, f.vars[0].value), code.end
	}
	v = f.vars[0].value
	v.unsure = v.unsure || v.kind != isString && ev.doubts != doubts
	return v, code.end
}

func (ev *evaluator) isPush(w write) bool {
	_, dot := ev.beside(ev.Next(int(w.at)))
	return ev.after(dot).Text == "push"
}

func (ev *evaluator) destructure(v jsValue, pat pattern) jsValue {
	for _, step := range pat.path {
		var k key
		switch {
		case ev.before(step.key).Text == "...":
			return ev.either(v, jsValue{})
		case step.list.Text == "[":
			k = key{index: ev.position(step.list, step.key.Start), numeric: true}
		case step.key.Text == "[":
			k = ev.key(ev.newNode(nodeKey, step.key.Start, ev.closeEnd(step.key.Start), ""), nil)
		case step.key.IsName():
			k = nameKey(step.key.Text, span(step.key.Start, step.key.End()))
		default:
			k = ev.key(ev.parsePrimary(step.key), nil)
		}
		// The name may have a default.
		if v = ev.member(v, k); v.kind == isUndefined {
			v = jsValue{}
		}
	}
	return v
}

// initial returns what a binding holds before anything is assigned to it.
func (ev *evaluator) initial(b *binding) jsValue {
	switch b.kind {
	case opaque:
		if ev.epoch > 0 {
			return ev.classAfter(b.at)
		}
		return jsValue{}
	case undeclared:
		return jsValue{}
	case hoisted:
		return jsValue{kind: isFunction, function: b.function}
	}
	pat, _ := ev.patternOf(ev.Next(b.at))
	switch b.kind {
	case imported:
		module := ev.importedBy(pat.head)
		if len(pat.path) == 0 && ev.Prev(b.at).Text != "as" {
			return ev.defaultOf(module)
		}
		return ev.destructure(module, pat)
	case parameter:
		return ev.destructure(ev.argumentOf(b, ev.placeOf(b)), pat)
	}
	if of := ev.initializer(pat.root); of.Text == "of" {
		return ev.destructure(ev.element(ev.eval(ev.expression(of.End()), nil)), pat)
	}
	return jsValue{}
}

// importedBy returns the module that an import statement names.
func (ev *evaluator) importedBy(keyword token) jsValue {
	t := keyword
	for t.IsName() || t.Text == "{" || t.Text == "*" || t.Text == "," || t.Text == "=" || t.Text == "(" {
		if t.Text == "{" {
			t = ev.groupEnd(t)
		}
		t = ev.after(t)
	}
	if !t.IsString() {
		return jsValue{}
	}
	return ev.load(ev.literal(t.Start), span(t.Start, t.Start))
}
