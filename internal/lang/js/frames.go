package js

// frame holds the variables of a helper that is being folded.
type frame struct {
	parent *frame
	vars   []*slot
	// byName is made once there are many variables.
	byName map[string]*slot
	// result is what the helper returns, if returned is set.
	result   jsValue
	returned bool
	// exits counts the return and throw statements that were reached.
	exits int
	// looping counts the loops that are running. blind is set in one whose turns are unknown, where no test is believed.
	looping int
	blind   bool
	// hasty says that the frame is for the first variable alone, which is of no use unless it is a constant.
	hasty bool
	// strayed says that the innermost loop may have been left or cut short.
	strayed bool
}

type slot struct {
	name  string
	value jsValue
	// attempt is the last one whose journal has the slot's earlier value.
	attempt int32
	// captured says that a closure, which may be called unseen, writes to it.
	captured bool
}

func (f *frame) own(name string) *slot {
	if f.byName != nil {
		return f.byName[name]
	}
	for _, s := range f.vars {
		if s.name == name {
			return s
		}
	}
	return nil
}

func (f *frame) lookup(name string) *slot {
	for ; f != nil; f = f.parent {
		if s := f.own(name); s != nil {
			return s
		}
	}
	return nil
}

func (f *frame) outermost() *frame {
	for f.parent != nil {
		f = f.parent
	}
	return f
}

func (f *frame) declare(name string, v jsValue) *slot {
	s := f.own(name)
	if s == nil {
		s = &slot{name: name}
		if f.vars = append(f.vars, s); len(f.vars) == stride {
			for _, s := range f.vars {
				remember(&f.byName, s.name, s)
			}
		} else if f.byName != nil {
			f.byName[name] = s
		}
	}
	s.value = v
	return s
}

// Code that may or may not run is attempted: it is run, its changes are noted, and they are undone.

// change is a slot with another value than it has now.
type change struct {
	slot  *slot
	value jsValue
}

func (ev *evaluator) assign(s *slot, v jsValue) {
	if ev.attempt > 0 && s.attempt != ev.attempt {
		s.attempt, ev.journal = ev.attempt, append(ev.journal, change{s, s.value})
	}
	s.value = v
}

// alter prepares a list to be changed in place. If an attempt changes an older list, its contents become unknown.
func (ev *evaluator) alter(l *list) {
	if !l.vague && l.born < ev.attempt {
		l.vague, ev.altered = true, append(ev.altered, l)
	}
}

// try returns what some code would change, and how it would end.
func (ev *evaluator) try(code func() outcome) (changes []change, out outcome) {
	if code == nil {
		return nil, goesOn
	}
	outer, mark := ev.attempt, len(ev.journal)
	ev.attempts++
	ev.attempt = ev.attempts
	out = code()
	for i := len(ev.journal) - 1; i >= mark; i-- {
		undone := ev.journal[i]
		if undone.slot.attempt != -ev.attempt {
			changes = append(changes, change{undone.slot, undone.slot.value})
		}
		undone.slot.value, undone.slot.attempt = undone.value, -ev.attempt
	}
	ev.journal, ev.attempt = ev.journal[:mark], outer
	return changes, out
}

// branch runs both of two pieces of code, of which one runs, and leaves each variable with either value.
func (ev *evaluator) branch(f *frame, yes, no func() outcome) outcome {
	if f == nil {
		yes()
		if no != nil {
			no()
		}
		return goesOn
	}
	first, firstEnd := ev.try(yes)
	second, secondEnd := ev.try(no)
	if firstEnd == secondEnd && firstEnd == returns {
		return returns
	}
	f.strayed = f.strayed || firstEnd == breaks || firstEnd == continues || secondEnd == breaks || secondEnd == continues
	if firstEnd == returns {
		first, second, secondEnd = second, first, returns
	}
	if secondEnd == returns {
		for _, c := range first {
			ev.assign(c.slot, c.value)
		}
		return goesOn
	}
	var others map[*slot]jsValue
	for _, c := range second {
		remember(&others, c.slot, c.value)
	}
	for _, c := range first {
		other, changed := others[c.slot]
		if delete(others, c.slot); !changed {
			other = c.slot.value
		}
		ev.assign(c.slot, ev.either(c.value, other))
	}
	for _, c := range second {
		if _, left := others[c.slot]; left {
			ev.assign(c.slot, ev.either(c.value, c.slot.value))
		}
	}
	return goesOn
}

// blurred returns what is known of a variable that an unknown number of turns of a loop take from one value to another.
func (ev *evaluator) blurred(before, after jsValue) jsValue {
	switch out := ev.derived(after, before); {
	case after.kind == isEntity || before.kind == isEntity, after.isNumeric() && before.isNumeric():
		if before.kind == isNumber {
			before = unknownNumber(before.trail)
		}
		return ev.either(after, before)
	case after.isNumeric():
		return unknownNumber(after.trail)
	case after.kind == isString && before.kind == isString:
		return ev.toString(out)
	default:
		return out
	}
}

// store assigns to a variable of the helper, or to an element of one.
func (ev *evaluator) store(target *node, v jsValue, f *frame) {
	switch target = ev.bare(target); {
	case f == nil:
	case target.kind == nodeName:
		s := f.lookup(target.text)
		if s == nil {
			s = f.outermost().declare(target.text, jsValue{})
		}
		ev.assign(s, v)
	case target.kind == nodeArray || target.kind == nodeObject:
		ev.unpackInto(target, v, f, func(name *node, v jsValue) { ev.store(name, v, f) })
	case target.kind == nodeChain && len(target.list) == 1 && ev.bare(target.a).kind == nodeName && target.list[0].kind == nodeKey:
		ev.storeItem(ev.bare(target.a), ev.key(target.list[0], f), v, f)
	default:
		ev.eval(target, f)
	}
}

func (ev *evaluator) storeItem(name *node, k key, v jsValue, f *frame) {
	container := ev.mutable(name, ev.eval(name, f), f)
	if container.kind != isList {
		// bytes[i] = text.charCodeAt(i)
		if container.kind == isUnknown && k.name == "" && v.origin().Decoded() {
			ev.store(name, jsValue{trail: v.origin().Or(container.trail)}, f)
		}
		return
	}
	if container.holdsBytes() && v.kind == isNumber {
		v.number = float64(byte(toInt32(v.number)))
	}
	l := container.list
	switch ev.alter(l); {
	case k.numeric && k.index >= 0 && k.index < len(l.items) && !l.vague:
		l.items[k.index] = v
	case k.numeric && container.holdsBytes() && !l.vague: // Past the end of a buffer nothing is stored.
	case k.name == "" || k.numeric || k.name == "length":
		l.vague = l.vague || !k.numeric || k.index != len(l.items)
		l.items = append(l.items, v)
	}
}

// unpackInto gives each name of a pattern its part of a value.
func (ev *evaluator) unpackInto(pat *node, v jsValue, f *frame, bind func(name *node, v jsValue)) {
	switch {
	case pat.kind == nodeAssign && v.kind == isUndefined: // A default.
		ev.unpackInto(pat.a, ev.eval(pat.b, f), f, bind)
	case pat.kind == nodeAssign:
		ev.unpackInto(pat.a, v, f, bind)
	case pat.kind == nodeUnary: // ...rest
		ev.unpackInto(pat.a, ev.derived(v), f, bind)
	case pat.kind != nodeArray && pat.kind != nodeObject:
		bind(pat, v)
	case ev.descend():
		for i, item := range ev.items(pat) {
			if item.kind == nodeProperty {
				ev.unpackInto(item.b, ev.member(v, ev.key(item.a, f)), f, bind)
			} else if pat.kind == nodeArray && item.kind != nodeUnary {
				ev.unpackInto(item, ev.member(v, key{index: i, numeric: true}), f, bind)
			} else {
				ev.unpackInto(item, v, f, bind)
			}
		}
		ev.ascend()
	}
}

// mutable returns a list or buffer as a list that the helper may change.
func (ev *evaluator) mutable(name *node, v jsValue, f *frame) jsValue {
	if v.kind == isList && !v.list.shared || v.kind != isList && (v.kind != isString || !v.holdsBytes()) {
		return v
	}
	items, exact := ev.elements(v)
	ev.Work += len(items) / 4
	out := ev.listOf(append([]jsValue(nil), items...), v.origin())
	if out.list.vague, out.unsure = !exact, v.unsure; v.form != asArray {
		out.form = v.form
	}
	// It stands for a list that is older than any attempt.
	if out.list.born = 0; name.kind == nodeName && f.lookup(name.text) != nil {
		f.lookup(name.text).value = out
	}
	return out
}
