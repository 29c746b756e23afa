package js

import (
	"slices"

	"vyred/internal/value"
)

// A small local function is folded by stepping through its statements with the values at hand. Nothing but
// strings, numbers and lists exists here, so folding has no effect outside the scanner. Where a test is
// unknown every branch is taken once, and the result keeps no more than whether it was decoded.

// maxHelper is the size in bytes of the largest function that is folded.
const maxHelper = 2048

// A candidate may spend baseSteps on helpers, and stepsPerItem more for each item of the longest data it reads.
const baseSteps, stepsPerItem = 2000, 120

type slot struct {
	name  string
	value jsValue
}

type frame struct {
	parent *frame
	vars   []slot
	unsure bool
	result jsValue
}

func (f *frame) lookup(name string) *slot {
	for ; f != nil; f = f.parent {
		for i := range f.vars {
			if f.vars[i].name == name {
				return &f.vars[i]
			}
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

func (f *frame) declare(name string, v jsValue) {
	if i := slices.IndexFunc(f.vars, func(s slot) bool { return s.name == name }); i >= 0 {
		f.vars[i].value = v
	} else {
		f.vars = append(f.vars, slot{name, v})
	}
}

// settle drops what cannot be trusted of a value that was made in the frame.
func (f *frame) settle(v jsValue) jsValue {
	switch {
	case !f.unsure || v.kind == isEntity:
		return v
	case v.kind == isString:
		return text(value.Unknown(v.derived().trail))
	}
	return either(v.element().derived(), v.derived())
}

func (a *analysis) allow(items int) { a.allowed = max(a.allowed, baseSteps+stepsPerItem*items) }

func (a *analysis) affordable() bool { return a.Work-a.started < a.allowed && a.CanFold() }

// invoke folds a call of a local function.
func (a *analysis) invoke(c *call) (jsValue, bool) {
	fn := c.callee.function
	if table := a.tableOf(fn); table != nil {
		return a.lookUp(table, c), true
	}
	if v, ok := a.unpack(c); ok {
		return v, true
	}
	if fn.end-fn.start > maxHelper || !a.affordable() {
		return jsValue{}, false
	}
	args := a.arguments(c)
	if a.effort != deep && c.frame == nil && len(args) > 0 && !slices.ContainsFunc(args, func(v jsValue) bool { return v.kind != isUnknown }) || !a.descend() {
		return jsValue{}, false
	}
	a.hops++
	defer func() { a.hops--; a.ascend() }()
	f := &frame{parent: c.callee.frame, result: jsValue{kind: isUndefined}}
	if fn.statement == nil {
		fn.statement = a.parseFunction(fn)
	}
	for i, param := range fn.statement.list {
		v := jsValue{kind: isUndefined}
		if i < len(args) {
			v = args[i]
		}
		switch {
		case param.kind == nodeUnary:
			f.declare(param.a.text, listOf(slices.Clone(args[min(i, len(args)):]), nil))
		case param.kind != nodeAssign:
			f.declare(param.text, v)
		case v.kind == isUndefined:
			f.declare(param.a.text, a.eval(param.b, f))
		default:
			f.declare(param.a.text, v)
		}
	}
	a.run(fn.statement.a, f)
	if f.unsure && f.parent != nil {
		f.parent.unsure = true
	}
	v := f.settle(f.result)
	return v, v.kind != isUnknown || v.decoded()
}

type outcome uint8

const (
	goesOn outcome = iota
	continues
	breaks
	returns
)

func (a *analysis) run(n *node, f *frame) outcome {
	if n == nil {
		return goesOn
	}
	if !a.affordable() || n.kind == nodeBad {
		f.unsure = true
		return goesOn
	}
	switch n.kind {
	case nodeBlock:
		for _, statement := range n.list {
			if out := a.run(statement, f); out != goesOn {
				return out
			}
		}
	case nodeDeclare:
		for _, d := range n.list {
			if d.kind == nodeAssign {
				f.declare(d.a.text, a.eval(d.b, f))
			} else {
				f.declare(d.text, jsValue{kind: isUndefined})
			}
		}
	case nodeIf:
		if truth, known := a.condition(n.a, f); !known {
			f.unsure = true
			a.run(n.b, f)
			a.run(n.c, f)
		} else if truth {
			return a.run(n.b, f)
		} else {
			return a.run(n.c, f)
		}
	case nodeLoop, nodeEach:
		return a.runLoop(n, f)
	case nodeJump:
		if n.text != "return" {
			return map[string]outcome{"continue": continues, "break": breaks, "throw": returns}[n.text]
		}
		if v := a.eval(n.a, f); f.unsure && f.result.kind != isUndefined {
			f.result = either(f.result, v)
		} else {
			f.result = v
		}
		return returns
	default:
		a.eval(n, f)
	}
	return goesOn
}

func (a *analysis) runLoop(n *node, f *frame) outcome {
	var items []jsValue
	known := true
	if n.kind == nodeLoop {
		a.run(n.list[0], f)
	} else if over := a.eval(n.b, f); n.text != "of" {
		items, known = []jsValue{{}}, false
	} else if items, known = a.elements(over); !known {
		items = []jsValue{over.derived()}
	}
	for i := 0; ; i++ {
		more := n.kind == nodeLoop || i < len(items)
		if n.kind == nodeEach && more {
			f.declare(n.a.text, items[i])
		} else if n.kind == nodeLoop && n.a != nil {
			more, known = a.condition(n.a, f)
		}
		if known = known && a.affordable(); !known {
			f.unsure = true
			a.run(n.c, f)
			return goesOn
		}
		if !more {
			return goesOn
		}
		switch a.run(n.c, f) {
		case returns:
			return returns
		case breaks:
			return goesOn
		}
		if a.Work++; n.kind == nodeLoop {
			a.run(n.b, f)
		}
	}
}

// store assigns to a variable of the helper, or to an element of one.
func (a *analysis) store(target *node, v jsValue, f *frame) {
	switch {
	case f == nil:
	case target.kind == nodeName:
		if s := f.lookup(target.text); s != nil {
			s.value = v
		} else {
			f.outermost().declare(target.text, v)
		}
	case target.kind == nodeChain && len(target.list) == 1 && target.a.kind == nodeName && target.list[0].kind == nodeKey:
		container, k := a.mutable(target.a, a.eval(target.a, f), f), a.key(target.list[0], f)
		if container.kind != isList {
			return
		}
		switch items := container.list.items; {
		case k.numeric && k.index >= 0 && k.index < len(items):
			items[k.index] = v
		case k.numeric && k.index == len(items):
			container.list.items = append(items, v)
		default:
			a.store(target.a, either(v.derived(), container.element().derived()), f)
		}
	default:
		a.eval(target, f)
	}
}

// mutable returns a list or buffer as a list that the helper may change.
func (a *analysis) mutable(name *node, v jsValue, f *frame) jsValue {
	if v.kind == isList && !v.list.shared || v.kind != isList && !v.buffer {
		return v
	}
	items, ok := a.elements(v)
	if a.Work += len(items) / 4; !ok {
		return v
	}
	v = jsValue{kind: isList, list: &list{items: slices.Clone(items)}, trail: v.origin(), buffer: v.buffer}
	if name.kind == nodeName {
		a.store(name, v, f)
	}
	return v
}
