package js

import (
	"slices"

	"vyred/internal/value"
)

// bounds returns the range that the arguments of slice, substring or substr select from n items.
func (ev *evaluator) bounds(c *call, method string, n int) (from, to int, ok bool) {
	from, knownFrom := ev.toIndex(ev.argument(c, 0), 0)
	to, knownTo := ev.toIndex(ev.argument(c, 1), n)
	clamp := func(i int, fromEnd bool) int {
		if i < 0 && fromEnd {
			i += n
		}
		return min(max(i, 0), n)
	}
	switch from = clamp(from, method != "substring"); method {
	case "substring":
		to = clamp(to, false)
		from, to = min(from, to), max(from, to)
	case "substr":
		to = clamp(from+max(to, 0), false)
	default:
		to = max(from, clamp(to, true))
	}
	return from, to, knownFrom && knownTo
}

func (ev *evaluator) listMethod(c *call, method string) jsValue {
	v := c.callee
	if mutators[method] {
		return ev.mutate(c, method)
	}
	items := v.list.items
	like := func(items []jsValue) jsValue {
		out := ev.listOf(items, v.trail)
		out.form, out.list.vague, out.list.shared = v.form, v.list.vague, true
		return out
	}
	switch method {
	case "join":
		separator := ev.argument(c, 0)
		if separator.kind == isUndefined {
			separator = ascii(",")
		}
		out := ev.join(v, separator)
		if t := out.origin(); t.Altered() && v.trail != nil && t.At.Start > v.trail.At.Start && t.At.End < v.trail.At.End {
			out.data = out.data.Relocate(v.trail.At)
		}
		return out
	case "toString":
		if c.callee = ev.toBuffer(v); v.form == asBuffer && c.callee.known() {
			c.callee.form = asBuffer
			return ev.bytesMethod(c, method)
		}
		return ev.toString(v)
	case "toReversed":
		return like(ev.reversed(items))
	case "map", "forEach":
		out := ev.mapped(c, v, ev.argument(c, 0))
		if method == "forEach" {
			return jsValue{kind: isUndefined}
		} else if v.holdsBytes() {
			out = ev.toBuffer(out)
			out.form = v.form
		}
		return out
	case "reduce":
		return ev.reduced(c)
	case "slice", "subarray":
		if from, to, ok := ev.bounds(c, method, len(items)); ok && !v.list.vague {
			return like(items[from:to:to])
		}
	case "concat":
		out := like(slices.Clone(items))
		for _, arg := range ev.arguments(c) {
			more, exact := []jsValue{arg}, arg.kind != isUnknown && !c.vague
			if arg.kind == isList || arg.form == asArray {
				more, exact = ev.elements(arg)
			}
			out.list.items, out.list.vague = append(out.list.items, more...), out.list.vague || !exact
		}
		if ev.Work += len(out.list.items); ev.CanHold(2 * valueSize * len(out.list.items)) {
			return out
		}
		return jsValue{trail: ev.derived(out).trail.Or(value.Abandoned(limitMemory))}
	case "filter":
		ev.callBack(c)
		out := like(items)
		out.list.vague = true
		return out
	case "indexOf", "includes", "some", "every":
		ev.callBack(c)
		return unknownNumber(nil)
	}
	ev.callBack(c)
	return ev.derived(v)
}

// mutate folds a method that changes a list.
func (ev *evaluator) mutate(c *call, method string) jsValue {
	l := c.callee.list
	args := ev.arguments(c)
	ev.alter(l)
	l.vague = l.vague || c.vague
	switch last := len(l.items) - 1; {
	case method == "push":
		l.items = append(l.items, args...)
	case method == "unshift":
		ev.Work += len(l.items) / 4
		l.items = slices.Concat(args, l.items)
	case method == "reverse":
		l.items = ev.reversed(l.items)
		return c.callee
	case l.vague || method != "pop" && method != "shift":
		l.vague, l.items = true, append(slices.Clip(l.items), args...)
		return ev.element(c.callee)
	case last < 0:
		return jsValue{kind: isUndefined}
	case method == "pop":
		defer func() { l.items = l.items[:last:last] }()
		return l.items[last]
	default:
		defer func() { l.items = l.items[1:] }()
		return l.items[0]
	}
	if l.vague {
		return unknownNumber(nil)
	}
	return number(float64(len(l.items)), nil)
}

// reversed marks single characters and bytes as reversed. Longer pieces are only put in another order.
func (ev *evaluator) reversed(items []jsValue) []jsValue {
	items = slices.Clone(items)
	slices.Reverse(items)
	ev.Work += len(items)
	for i := range items {
		if item := &items[i]; item.kind == isNumber && !item.counter {
			item.trail = item.trail.Then(value.StepReverse)
		} else if item.known() && item.data.Short(1) && item.data.Trail != nil {
			item.data = value.New(ev.bytes(*item), item.data.Trail.Then(value.StepReverse))
		}
	}
	return items
}

func counter(i int) jsValue { return jsValue{kind: isNumber, number: float64(i), counter: true} }

// anyTurn calls back once for all the items of a list, whose turns are not followed one by one.
func (ev *evaluator) anyTurn(c *call, callback jsValue, args ...jsValue) (out jsValue) {
	run := func() { out = ev.applied(c, callback, args...) }
	if callback.frame == nil {
		run()
	} else {
		ev.runBlind(callback.frame, run)
	}
	return out
}

func (ev *evaluator) mapped(c *call, v, mapper jsValue) jsValue {
	items, exact := ev.elements(v)
	out := ev.listOf(make([]jsValue, 0, len(items)), v.trail)
	defer ev.repeat()()
	for i := 0; exact && i < len(items) && (i == 0 || ev.affordable()); i++ {
		ev.Work++
		out.list.items = append(out.list.items, ev.applied(c, mapper, items[i], counter(i), v))
	}
	if exact && len(out.list.items) == len(items) {
		return out
	}
	rest := ev.anyTurn(c, mapper, ev.element(v), unknownNumber(nil), v)
	if out.list.vague, out.list.items = true, append(out.list.items, rest); exact {
		return unfinished(jsValue{trail: out.list.items[0].origin().Or(ev.derived(out).trail)})
	}
	return out
}

func (ev *evaluator) reduced(c *call) jsValue {
	v, reducer := c.callee, ev.argument(c, 0)
	items, exact := ev.elements(v)
	out, i := ev.argument(c, 1), 0
	if len(ev.arguments(c)) < 2 && len(items) > 0 {
		out, i = items[0], 1
	}
	defer ev.repeat()()
	for ; exact && i < len(items) && (i == 0 || ev.affordable()); i++ {
		out = ev.applied(c, reducer, out, items[i], counter(i), v)
	}
	if exact && i >= len(items) {
		return out
	}
	if out = ev.derived(out, ev.anyTurn(c, reducer, ev.derived(out), ev.element(v), unknownNumber(nil), v)); exact {
		return unfinished(out)
	}
	return out
}

func (ev *evaluator) arrayFrom(c *call) jsValue {
	v := ev.argument(c, 0)
	items, exact := ev.elements(v)
	out := ev.listOf(slices.Clone(items), v.origin())
	if out.list.vague = !exact; ev.argument(c, 1).kind != isUndefined {
		return ev.mapped(c, out, ev.argument(c, 1))
	}
	return out
}
