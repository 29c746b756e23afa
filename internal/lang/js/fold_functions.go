package js

import (
	"slices"
	"strings"

	"vyred/internal/value"
)

// A local function is folded by stepping through its statements with the values at hand. Nothing but strings,
// numbers and lists exists here, so folding has no effect outside the scanner. Where a test is unknown both branches
// are taken. A loop whose turns are unknown is read once, and what it changes keeps no more than its origins.

// folder is the evaluator's state for folding.
type folder struct {
	// longest is the length of the longest data that the candidate has read.
	longest int
	// repeating counts the loops and recursions that are running, and started is the Work when the first began.
	repeating, started int
	// attempt numbers the innermost code that may or may not run, and attempts counts all so far.
	attempt, attempts int32
	journal           []change
	// altered lists the lists that attempts have made vague.
	altered []*list
	// unused is the statement being run, if it is an expression.
	unused *node
}

// folding is what the evaluator knows of a function.
type folding struct {
	// summary is what it returns when its arguments are unknown, as found with summaryEffort.
	summary       *jsValue
	summaryEffort effort
	// calls counts how often it was folded for a candidate, and active how many of those calls are running.
	candidate, calls, active int32
	// decodes says that a decoder is named in it, and gives that something decoded may be returned.
	decodes, gives bool

	// markedCalls lists the calls that pass it something decoded, and callers all its calls once it has been traced.
	markedCalls, callers []site
	traced               bool

	table    *stringTable
	examined bool // Whether table is known.
}

// Only repetition can make folding cost more than the text is long, so only that has an allowance: some steps, and
// more for each item of the longest data. A shallow fold that runs out while it decodes a literal is done again deeply.
const shallowSteps, shallowItems, deepSteps, stepsPerItem = 2000, 256, 1 << 20, 120

// What a call of a helper, a turn of a loop and a decoding step cost, in the steps of reading one token.
const callWork, turnWork, decodeWork = 8, 4, 8

// A call costs a step more for each depthPerStep, since a deep stack is out of the cache, and each collection goes through it.
const depthPerStep = 128

// maxGuesses is how often a candidate folds a function for arguments that are partly unknown. After that it goes by
// the summary, which has all that the function can decode.
const maxGuesses = 8

func (ev *evaluator) allow(items int) { ev.longest = max(ev.longest, items) }

// repeat starts a repetition, and returns the function that ends it.
func (ev *evaluator) repeat() func() {
	if ev.repeating++; ev.repeating == 1 {
		ev.started = ev.Work
	}
	return func() { ev.repeating-- }
}

func (ev *evaluator) affordable() bool {
	allowed := shallowSteps + stepsPerItem*min(ev.longest, shallowItems)
	if ev.effort >= deep {
		allowed = deepSteps + stepsPerItem*ev.longest
	}
	return ev.Work-ev.started < allowed && ev.CanFold()
}

// unfinished marks a value as abandoned for want of steps.
func unfinished(v jsValue) jsValue {
	out := jsValue{trail: v.origin().Residue().Or(value.Abandoned(value.LimitFolding))}
	if v.isNumeric() {
		out.form = asNumber
	}
	return out
}

// invoke folds a call of a local function. It reports false if that tells nothing.
func (ev *evaluator) invoke(c *call) (v jsValue, ok bool) {
	fn := c.callee.function
	if table := ev.tableOf(fn); table != nil {
		return ev.lookUp(table, c), true
	}
	if v, ok := ev.unpack(c); ok {
		return v, true
	}
	if fn.generator || ev.isIdle(c) {
		return jsValue{}, !fn.generator
	}
	args := ev.arguments(c)
	if fn.decodes {
		ev.ask(ev.derived(args...).trail)
	}
	telling := slices.ContainsFunc(args, ev.isTelling)
	written := slices.ContainsFunc(args, func(v jsValue) bool { return v.known() || v.kind == isList || v.kind == isNumber })
	exact := !c.vague && !slices.ContainsFunc(args, func(v jsValue) bool { return !v.exact() })
	blank := !slices.ContainsFunc(args, func(v jsValue) bool { return v.kind != isUnknown || v.trail != nil })
	if fn.candidate != ev.candidate {
		fn.candidate, fn.calls = ev.candidate, 0
	}
	if fn.calls++; fn.calls > 1 || !exact {
		defer ev.repeat()()
	}
	// A recursion that an unknown test ends is as unknown as a loop.
	guessing := !exact || fn.active > 0 && (ev.attempt > 0 || c.frame != nil && c.frame.returned)
	// A call is folded for the constant that it may give, or for what it may decode or pass on.
	worthwhile := exact && (written || ev.effort >= deep) || c.callee.frame != nil || fn.decodes && written || telling && ev.effort >= deep || ev.follows(&fn.gives)
	// fetch(endpoint(secret))
	worthwhile = worthwhile || ev.epoch > lookingUp && ev.spellsAddress(fn)
	switch {
	case !worthwhile:
		return jsValue{}, false
	case blank && c.callee.frame == nil && (len(args) > 0 || ev.after(fn.params).Text == ")"):
		v = ev.summary(fn)
	case guessing && (fn.calls > maxGuesses || ev.effort < deep && !fn.decodes && !ev.affordable()):
		v = ev.derived(append(slices.Clip(args), ev.summaryOf(c))...)
	case !guessing && fn.calls > 1 && !ev.affordable():
		v = unfinished(ev.derived(append(slices.Clip(args), ev.summaryOf(c))...))
	default:
		v = ev.runFunction(fn, c.callee.frame, args, c.vague)
	}
	return v, v.kind != isUnknown || v.trail != nil || v.isNumeric()
}

// spellsAddress reports whether a function at once returns something that has a URL in it.
func (ev *evaluator) spellsAddress(fn *function) bool {
	const longest = 1024
	given := ev.returned(fn)
	return given != nil && strings.Contains(ev.Read(given.start, min(given.end, given.start+longest)), "://")
}

// isIdle reports whether a call is a statement of its own that can change nothing of the helper that it is in.
func (ev *evaluator) isIdle(c *call) bool {
	n := ev.unused
	if n == nil || n.kind != nodeChain || n.list[len(n.list)-1] != c.link || c.callee.frame != nil || c.evaluated {
		return false
	}
	return !slices.ContainsFunc(ev.items(c.link), func(arg *node) bool {
		s := c.frame.lookup(ev.bare(arg).text)
		return arg.kind == nodeFunction || s != nil && (s.value.kind == isList || s.value.kind == isFunction)
	})
}

func (ev *evaluator) summaryOf(c *call) jsValue {
	if !ev.follows(&c.callee.function.gives) || c.callee.frame != nil {
		return jsValue{}
	}
	return ev.summary(c.callee.function)
}

func (ev *evaluator) summary(fn *function) jsValue {
	if fn.summaryEffort < ev.effort {
		fn.summary, fn.summaryEffort = inProgress, ev.effort
		fn.summary = new(ev.runFunction(fn, nil, nil, true))
	}
	v := *fn.summary
	if v.list != nil {
		v.list = &list{items: v.list.items, vague: v.list.vague, shared: true}
	}
	return v
}

// runFunction returns what a function gives for some arguments. If vague is set, their number and order are unknown.
func (ev *evaluator) runFunction(fn *function, closure *frame, args []jsValue, vague bool) jsValue {
	if !ev.descend() {
		return abandoned(limitNesting)
	}
	ev.Work += callWork + ev.depth/depthPerStep
	fn.active++
	defer func() { fn.active--; ev.ascend() }()
	f := &frame{parent: closure, blind: closure != nil && closure.blind}
	if fn.statement == nil {
		fn.statement = ev.parseFunction(fn)
	}
	declare := func(name *node, v jsValue) { f.declare(name.text, v) }
	for i, param := range fn.statement.list {
		switch {
		case vague:
			ev.unpackInto(param, ev.derived(args...), f, declare)
		case param.kind == nodeUnary: // ...rest
			f.declare(param.a.text, ev.listOf(slices.Clone(args[min(i, len(args)):]), nil))
		case i < len(args):
			ev.unpackInto(param, args[i], f, declare)
		default:
			ev.unpackInto(param, jsValue{kind: isUndefined}, f, declare)
		}
	}
	if ev.run(fn.statement.a, f) != returns {
		ev.give(jsValue{kind: isUndefined}, f)
	}
	return f.result
}

// give notes a value that the helper may return.
func (ev *evaluator) give(v jsValue, f *frame) {
	if f.blind && f.looping > 0 {
		v = ev.blurred(v, v)
	}
	if f.returned {
		v = ev.either(f.result, v)
	}
	f.result, f.returned = v, true
}

type outcome uint8

const (
	goesOn outcome = iota
	continues
	breaks
	returns
)

func (ev *evaluator) run(n *node, f *frame) outcome {
	if n == nil || n.kind == nodeBad {
		return goesOn
	}
	if n.kind == nodeTooDeep || !ev.descend() {
		ev.give(abandoned(limitNesting), f)
		return returns
	}
	defer ev.ascend()
	switch n.kind {
	case nodeBlock:
		return ev.runAll(n.list, f)
	case nodeDeclare:
		for _, d := range n.list {
			ev.runDeclarator(d, n.text, f)
		}
	case nodeIf:
		switch truth, known := ev.condition(n.a, f); {
		case !known:
			return ev.branch(f, func() outcome { return ev.run(n.b, f) }, func() outcome { return ev.run(n.c, f) })
		case truth:
			return ev.run(n.b, f)
		}
		return ev.run(n.c, f)
	case nodeLoop, nodeEach:
		return ev.runLoop(n, f)
	case nodeCases:
		if f.hasty {
			f.vars[0].value = ev.derived(f.vars[0].value)
			return returns
		}
		ev.eval(n.a, f)
		ev.runBlind(f, func() {
			for _, statement := range n.list {
				ev.branch(f, func() outcome { return ev.run(statement, f) }, nil)
			}
		})
	case nodeJump:
		return ev.jump(n, f)
	default:
		ev.unused = n
		ev.eval(n, f)
	}
	return goesOn
}

func (ev *evaluator) runAll(statements []*node, f *frame) outcome {
	for _, statement := range statements {
		if out := ev.run(statement, f); out != goesOn {
			return out
		}
	}
	return goesOn
}

func (ev *evaluator) runDeclarator(d *node, keyword string, f *frame) {
	v := jsValue{kind: isUndefined}
	if d.kind == nodeAssign {
		d, v = d.a, ev.eval(d.b, f)
	} else if keyword == "var" && f.own(d.text) != nil {
		return
	}
	ev.unpackInto(d, v, f, func(name *node, v jsValue) {
		if s := f.own(name.text); s != nil && (keyword == "var" || f.looping > 0) {
			ev.assign(s, v)
		} else {
			s = f.declare(name.text, jsValue{kind: isUndefined})
			s.captured = v.kind == isString && ev.effort >= deep && ev.isCaptured(name)
			ev.assign(s, v)
		}
	})
}

func (ev *evaluator) jump(n *node, f *frame) outcome {
	switch n.text {
	case "return":
		v := jsValue{kind: isUndefined}
		if n.a.kind != nodeGroup || len(ev.items(n.a)) > 0 {
			v = ev.eval(n.a, f)
		}
		ev.give(v, f)
	case "continue", "break":
		// A label leads out of more loops than one.
		if f.strayed = f.strayed || len(n.a.list) > 0; n.text == "break" {
			return breaks
		}
		return continues
	}
	f.exits++
	return returns
}

func (ev *evaluator) runLoop(n *node, f *frame) outcome {
	var items []jsValue
	known := !f.blind
	if n.kind == nodeLoop {
		ev.run(n.list[0], f)
	} else if over := ev.eval(n.b, f); n.text == "in" {
		items, known = []jsValue{{}}, false
	} else if items, known = ev.elements(over); f.blind {
		items, known = []jsValue{ev.element(over)}, false
	}
	bind := func(v jsValue) {
		ev.unpackInto(n.a, v, f, func(name *node, v jsValue) { f.declare(name.text, v) })
	}
	wasStrayed := f.strayed
	f.looping, f.strayed = f.looping+1, false
	defer func() { f.looping, f.strayed = f.looping-1, wasStrayed }()
	defer ev.repeat()()
	for turn := 0; known; turn++ {
		more := turn < len(items) || n.kind == nodeLoop
		if n.kind == nodeEach && more {
			bind(items[turn])
		} else if n.kind == nodeLoop && n.a != nil && (turn > 0 || n.text != "do") {
			more, known = ev.condition(n.a, f)
		}
		if !known || more && turn > 0 && !ev.affordable() {
			break
		}
		if !more {
			return goesOn
		}
		exits := f.exits
		out := ev.run(n.c, f)
		if out == returns {
			return returns
		}
		// A loop that may have returned, and has no end of its own, is one over input.
		endless := n.kind == nodeLoop && (n.a == nil || n.b == nil)
		if known = !f.strayed && (f.exits == exits || !endless); known && out == breaks {
			return goesOn
		}
		if ev.Work += turnWork; n.kind == nodeLoop {
			ev.run(n.b, f)
		}
	}
	if f.hasty && !known && f.looping == 1 {
		f.vars[0].value = ev.derived(f.vars[0].value)
		return goesOn
	}
	altered := len(ev.altered)
	changed := ev.runBlind(f, func() {
		if n.kind == nodeEach {
			bind(ev.element(ev.listOf(items, nil)))
		}
		if ev.run(n.c, f); n.kind == nodeLoop {
			ev.run(n.b, f)
		}
	})
	// If the turns are still known, it is the allowance that ended them.
	if known {
		for _, s := range changed {
			s.value = unfinished(s.value)
		}
		for _, l := range ev.altered[altered:] {
			l.items = append(slices.Clip(l.items), unfinished(ev.derived(jsValue{kind: isList, list: l})))
			l.items[0], l.items[len(l.items)-1] = l.items[len(l.items)-1], l.items[0]
		}
		if f.returned {
			f.result = unfinished(f.result)
		}
	}
	ev.altered = ev.altered[:altered]
	return goesOn
}

// runBlind reads code that runs an unknown number of times, and returns the variables that it changes.
func (ev *evaluator) runBlind(f *frame, code func()) (changed []*slot) {
	wasBlind, wasStrayed := f.blind, f.strayed
	f.blind, f.looping = true, f.looping+1
	changes, _ := ev.try(func() outcome { code(); return goesOn })
	f.blind, f.looping, f.strayed = wasBlind, f.looping-1, wasStrayed
	for _, c := range changes {
		ev.assign(c.slot, ev.blurred(c.slot.value, c.value))
		changed = append(changed, c.slot)
	}
	return changed
}
