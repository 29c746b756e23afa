package js

import (
	"math"
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// maxDepth bounds how far the evaluator goes into brackets, variables and helpers at once.
const maxDepth = 400

func (a *analysis) descend() bool {
	if a.depth >= maxDepth || a.Exhausted() {
		a.tooDeep = true
		return false
	}
	a.depth++
	return true
}

func (a *analysis) ascend() { a.depth-- }

// effort says how hard the evaluator looks for the values of names.
type effort uint8

const (
	// idle is for decoders and joins, which honest code is full of, when nothing is seen to use what they give.
	// In a long text it looks only nearby.
	idle effort = iota + 1
	// plain is for what may be a sink.
	plain
	// deep is for what a sink is given. It also follows arguments into and out of local functions.
	deep
)

// shortText is the size up to which any search is cheap.
const shortText = 16 << 10

// ifShort returns an effort that is rarely repaid, if the text is short, and idle if not.
func (a *analysis) ifShort(e effort) effort {
	if len(a.Text) > shortText {
		return idle
	}
	return e
}

// begin starts the evaluation of a candidate.
func (a *analysis) begin(e effort) { a.effort, a.started, a.allowed = e, a.Work, baseSteps }

func (a *analysis) evalDeep(n *node, f *frame) jsValue {
	was := a.effort
	a.effort = deep
	v := a.eval(n, f)
	a.effort = was
	return v
}

// eval returns the value of an expression, and reports the sinks that it calls. The frame holds the
// variables of the helper that is being folded, if any.
func (a *analysis) eval(n *node, f *frame) jsValue {
	a.Work++
	switch {
	case n.constant != nil:
		return *n.constant
	case n.kind == nodeNumber:
		return number(parseNumber(n.text), nil)
	case n.kind == nodeString:
		n.constant = new(text(a.Literal(n.start)))
		return *n.constant
	case n.kind == nodeName:
		return a.name(n, f)
	case n.kind == nodeRegex:
		return jsValue{kind: isRegex, node: n}
	case n.kind == nodeObject:
		return jsValue{kind: isObject, node: n, frame: f}
	case n.kind == nodeFunction:
		return jsValue{kind: isFunction, function: n.function, frame: f}
	case !a.descend():
		return jsValue{}
	}
	v := a.compound(n, f)
	a.ascend()
	return v
}

func (a *analysis) compound(n *node, f *frame) (v jsValue) {
	switch n.kind {
	case nodeGroup, nodeKey:
		items := a.items(n)
		if f == nil && len(items) > 0 {
			items = items[len(items)-1:]
		}
		for _, item := range items {
			v = a.eval(item, f)
		}
	case nodeArray:
		root := &value.Trail{At: span(n.start, n.end)}
		v = listOf(a.values(a.items(n), f, root), root)
	case nodeTemplate:
		v = literalText("")
		for _, part := range n.list {
			v = a.concat(v, a.eval(part, f))
		}
		v = a.folded(v, n, f)
	case nodeChain:
		if v = a.chain(n, f); f == nil {
			a.inspect(v)
		}
	case nodeUnary:
		v = a.unary(n.text, a.eval(n.a, f))
	case nodeBinary:
		v = a.eval(n.list[0], f)
		for _, operand := range n.list[1:] {
			v = a.binary(operand.text, v, operand.a, f)
		}
		if n.list[1].text == "+" {
			v = a.folded(v, n, f)
		}
	case nodeConditional:
		truth, known := a.condition(n.a, f)
		switch {
		case !known:
			v = either(a.eval(n.b, f), a.eval(n.c, f))
		case truth:
			v = a.eval(n.b, f)
		default:
			v = a.eval(n.c, f)
		}
	case nodeAssign:
		if n.text == "=" {
			v = a.eval(n.b, f)
		} else {
			v = a.binary(strings.TrimSuffix(n.text, "="), a.eval(n.a, f), n.b, f)
		}
		a.store(n.a, v, f)
	case nodeUpdate:
		v = a.eval(n.a, f)
		updated := a.arithmetic(n.text[:1], v, number(1, nil))
		if a.store(n.a, updated, f); n.a.start > n.start {
			v = updated
		}
	}
	return v
}

// condition evaluates a test. Outside a helper both branches are weighed, since tests there are rarely constant.
func (a *analysis) condition(n *node, f *frame) (truth, known bool) {
	if f == nil {
		return false, false
	}
	return a.truthy(a.eval(n, f))
}

// folded makes a string that was put together in one expression point at all of it.
func (a *analysis) folded(v jsValue, n *node, f *frame) jsValue {
	if f != nil || v.kind != isString {
		return v
	}
	if t := v.origin(); t.Altered() && t.At.Start >= n.start && t.At.End <= n.end {
		v.data = v.data.Relocate(span(n.start, n.end))
	}
	a.inspect(v)
	return v
}

// inspect has a decoded string searched for payloads.
func (a *analysis) inspect(v jsValue) {
	if v.kind == isList && v.buffer && v.trail.Or(v.element().trail) != nil {
		v = a.toBuffer(v)
	}
	if v.kind == isString && v.decoded() && !v.data.Short(3) {
		a.Inspect(v.data)
	}
}

// values evaluates arguments or elements. Numbers that have no trail are given root.
func (a *analysis) values(nodes []*node, f *frame, root *value.Trail) []jsValue {
	values := make([]jsValue, 0, len(nodes))
	for _, n := range nodes {
		v := a.eval(n, f)
		if n.text == "..." && n.kind == nodeUnary {
			if items, ok := a.elements(v); ok {
				a.Work += len(items) / 4
				values = append(values, items...)
				continue
			}
			v = v.derived()
		}
		if v.kind == isNumber && v.trail == nil {
			v.trail = root
		}
		values = append(values, v)
	}
	return values
}

func isEscaped(name string) bool { return strings.Contains(name, `\`) }

// unescapeName returns the name that an identifier with escapes spells.
func (a *analysis) unescapeName(name string, at lex.Span) (string, *value.Datum) {
	if !strings.Contains(name, `\`) {
		return name, nil
	}
	spelled, _ := cpu.Transform(ops.DecodeJSString, nil, []byte(name))
	return string(spelled), value.New(nil, &value.Trail{At: at}).Step(ops.DecodeJSString, spelled)
}

func (a *analysis) name(n *node, f *frame) jsValue {
	at := span(n.start, n.end)
	name, concealed := a.unescapeName(n.text, at)
	if s := f.lookup(name); s != nil {
		return s.value.namedAt(at)
	}
	switch name {
	case "undefined", "null":
		return jsValue{kind: isUndefined}
	case "true", "false":
		return boolean(name == "true")
	case "__dirname":
		return literalText(".")
	case "this":
		if a.thisIsGlobal(n.start) {
			return jsValue{kind: isEntity, entity: a.global, at: at}
		}
		return jsValue{}
	}
	e := a.global.members[name]
	known := jsValue{kind: isEntity, entity: e, at: at, data: concealed}
	if e != nil && (!e.shadowed || concealed != nil || a.spelled[name]) {
		return known
	}
	if JavaScript.Keywords[name] || name == "arguments" {
		return jsValue{}
	}
	// What a sink is given is a step or two away. Further out lies the rest of the program.
	reach := a.effort
	if a.hops >= 2 && !a.followedNames[name] {
		reach = idle
	}
	b := a.resolveWith(reach, name, n.start)
	if b == nil {
		return jsValue{}
	}
	if e != nil && b.kind == undeclared {
		return a.within(name, n.start, known)
	}
	v := a.valueAt(b, n.start).namedAt(at)
	if b.kind == undeclared && v.kind == isUnknown {
		v = a.within(name, n.start, v)
	}
	if v.list != nil {
		v.list = &list{items: v.list.items, shared: true}
	}
	if f != nil {
		f.outermost().declare(name, v)
	}
	return v
}

func (v jsValue) namedAt(at lex.Span) jsValue {
	v.at = at
	return v
}

// within returns what an undeclared name means inside a with statement, or else the value given.
func (a *analysis) within(name string, pos int, otherwise jsValue) jsValue {
	if pos >= a.with.Start && pos < a.with.End && a.withObject.members[name] != nil {
		return jsValue{kind: isEntity, entity: a.withObject.members[name], at: span(pos, pos+len(name))}
	}
	return otherwise
}

// thisIsGlobal reports whether this, at pos, is outside all classes and functions but arrows and those that are
// called on the spot.
func (a *analysis) thisIsGlobal(pos int) bool {
	for range 4 {
		f := a.enclosingFunction(pos)
		if f == nil {
			return !a.holdsMembers(a.Enclosing('{', pos))
		}
		if open, skipped := a.immediateCall(f); !f.arrow && (open.None() || skipped > 0 && a.after(open).Text != "this") {
			break
		}
		pos = f.start
	}
	return false
}

func (a *analysis) unary(op string, v jsValue) jsValue {
	switch op {
	case "void":
		return jsValue{kind: isUndefined}
	case "typeof", "delete":
		return jsValue{}
	case "!":
		if truth, known := a.truthy(v); known {
			return boolean(!truth)
		}
		return jsValue{}
	case "+", "-":
		return a.arithmetic("*", v, number(float64(','-int(op[0])), nil))
	case "~":
		return a.arithmetic("^", v, number(-1, nil))
	}
	return v
}

func (a *analysis) binary(op string, x jsValue, right *node, f *frame) jsValue {
	if op == "||" || op == "&&" || op == "??" {
		truth, known := a.truthy(x)
		if op == "??" {
			truth = x.kind != isUndefined
		}
		switch known = known && (f != nil || !x.unsure); {
		case known && truth == (op != "&&"):
			return x
		case known:
			return a.eval(right, f)
		case op == "&&":
			return either(a.eval(right, f), jsValue{})
		}
		return either(x, a.eval(right, f))
	}
	y := a.eval(right, f)
	textual := func(v jsValue) bool { return v.kind == isString || v.kind == isList || v.kind == isFunction }
	switch level := precedence(op); {
	case op == "+" && (textual(x) || textual(y)):
		return a.concat(x, y)
	case op == "+" && (x.decoded() || y.decoded()):
		return either(x.derived(), y.derived())
	case level == 6 || level == 7:
		return a.compare(op, x, y)
	}
	return a.arithmetic(op, x, y)
}

func (a *analysis) compare(op string, x, y jsValue) jsValue {
	m, knownX := a.toNumber(x)
	n, knownY := a.toNumber(y)
	switch {
	case x.known() && y.known():
		m, n = float64(strings.Compare(string(a.bytes(x)), string(a.bytes(y)))), 0
		a.Work += (len(a.bytes(x)) + len(a.bytes(y))) >> 5
	case !knownX || !knownY || op == "in" || op == "instanceof":
		return jsValue{}
	case x.kind == isUndefined && y.kind == isUndefined:
		m, n = 0, 0
	}
	switch op {
	case "<":
		return boolean(m < n)
	case ">":
		return boolean(m > n)
	case "<=":
		return boolean(m <= n)
	case ">=":
		return boolean(m >= n)
	}
	return boolean((m == n) == (op[0] == '='))
}

func (a *analysis) arithmetic(op string, x, y jsValue) jsValue {
	m, knownX := a.toNumber(x)
	n, knownY := a.toNumber(y)
	if !knownX || !knownY {
		return jsValue{}
	}
	i, j, step := toInt32(m), toInt32(n), value.StepArithmetic
	switch op {
	case "+":
		m += n
	case "-":
		m -= n
	case "*":
		m *= n
	case "/":
		m /= n
	case "%":
		m = math.Mod(m, n)
	case "**":
		m = math.Pow(m, n)
	case "^":
		m, step = float64(i^j), value.StepXOR
	case "&":
		m = float64(i & j)
	case "|":
		m = float64(i | j)
	case "<<":
		m = float64(i << (j & 31))
	case ">>":
		m = float64(i >> (j & 31))
	case ">>>":
		m = float64(uint32(i) >> (j & 31))
	default:
		return jsValue{}
	}
	// Of data and a key, the longer literal is the data.
	trail := x.origin().Or(y.origin())
	if s, t := x.origin(), y.origin(); s != nil && t != nil && !s.Decoded() && !t.Decoded() && t.At.End-t.At.Start > s.At.End-s.At.Start {
		trail = t
	}
	if trail != nil && !trail.Has(step) {
		trail = trail.Then(step)
	}
	return number(m, trail)
}
