package js

import (
	"math"
	"regexp"
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// evaluator works out the values of expressions, and states a fact for each sink that it sees used.
type evaluator struct {
	resolver
	*world

	effort effort
	depth  int
	// candidate counts the candidates.
	candidate int32
	// doubts counts the values met so far that stand for several.
	doubts int
	folder
	keenness
	flows
	linkage
	// decodedData and decodedConstants mark what they may reach, and paths holds the properties among that.
	decodedData, decodedConstants cargo
	paths                         map[propertyPath]bool
	// onlyConstants says that what is being evaluated has no use for other decoded data, or for any that is no longer text.
	onlyConstants bool
	// classes holds the objects that are no literals, by where they start.
	classes map[int]*node
	// hasSpread says that marks have been asked for, and hasRecalled that what a variable or a property is given has.
	hasSpread, hasRecalled bool
	// dropsFile says that decoded data is written to a file.
	dropsFile bool

	// evaluated holds the effort with which the chain at an offset was evaluated outside any helper.
	evaluated efforts
	// lost is a literal whose decoding was abandoned during this candidate, if any.
	lost *value.Trail
	// loaded says that child_process was.
	loaded bool

	// followed holds the names of the variables that were followed from something that leads to a sink, or decodes.
	followed map[string]bool
	// concealedKeys holds the offsets of the keys that are known to be concealed names.
	concealedKeys map[int]bool
	// with is the body of the with statement that was last met, and withObject its object.
	with       lex.Span
	withObject *entity
	// assigned holds the names of the properties that may be given something notable.
	assigned   map[string]bool
	properties map[propertyPath]*jsValue
	objects    map[*node]map[string]*node
	regexps    map[string]*regexp.Regexp
	rotations  map[int]int
	preparing  bool
	lastState  *jsValue
	lastString *value.Datum
	lastUnits  units
}

const limitNesting, limitMemory = engine.LimitNesting, engine.LimitMemory

// begin starts the evaluation of a candidate.
func (ev *evaluator) begin(e effort) {
	ev.candidate++
	ev.effort, ev.longest, ev.lost, ev.altered = e, 0, nil, nil
}

// at runs an evaluation at another effort.
func (ev *evaluator) at(e effort, evaluate func()) {
	was := ev.effort
	ev.effort = e
	evaluate()
	ev.effort = was
}

// descend reports whether the evaluator may go further into brackets, variables and helpers. If not, the value is
// to be abandoned.
func (ev *evaluator) descend() bool {
	if ev.depth >= 2*engine.MaxNesting || ev.Exhausted() {
		return false
	}
	ev.depth++
	return true
}

func (ev *evaluator) ascend() { ev.depth-- }

// eval returns the value of an expression. The frame holds the variables of the helper that is being folded, if any.
func (ev *evaluator) eval(n *node, f *frame) (v jsValue) {
	ev.Work++
	switch {
	case n.constant != nil:
		return *n.constant
	case n.kind == nodeNumber:
		return numberLiteral(n.text)
	case n.kind == nodeString:
		ev.hold(3 * valueSize)
		n.constant = new(ev.literal(n.start))
		return *n.constant
	case n.kind == nodeStrings:
		return ev.sumOfLiterals(n)
	case n.kind == nodeRegex:
		return jsValue{kind: isRegex, node: n}
	case n.kind == nodeObject:
		return jsValue{kind: isObject, node: n, frame: f}
	case n.kind == nodeFunction:
		return jsValue{kind: isFunction, function: n.function, frame: f}
	case n.kind == nodeName:
		v = ev.name(n, f)
	case n.kind == nodeTooDeep || !ev.descend():
		return abandoned(limitNesting)
	default:
		v = ev.compound(n, f)
		ev.ascend()
	}
	if v.varies() {
		ev.doubts++
	}
	return v
}

func (ev *evaluator) compound(n *node, f *frame) (v jsValue) {
	switch n.kind {
	case nodeGroup, nodeKey:
		items := ev.items(n)
		if f == nil && len(items) > 0 {
			items = items[len(items)-1:]
		}
		for _, item := range items {
			v = ev.eval(item, f)
		}
	case nodeArray:
		v = ev.array(n, f)
	case nodeTemplate:
		v = ascii("")
		for _, part := range ev.pieces(n) {
			v = ev.concat(v, ev.eval(part, f))
		}
		v = ev.folded(v, n, f)
	case nodeChain:
		if v = ev.chain(n, f); f == nil {
			ev.inspect(v)
			ev.seedIfDecoded(v, n)
		}
	case nodeImported:
		if v = ev.load(ev.literal(n.start), span(n.start, n.end)); n.text != "" {
			v = ev.member(v, nameKey(n.text, span(n.start, n.end)))
		}
	case nodeUnary:
		// new XMLHttpRequest
		if v = ev.unary(n.text, ev.eval(n.a, f)); n.text == "new" && n.a.kind == nodeName && v.entity.has(result) {
			v.entity = v.entity.members[result]
		}
	case nodeBinary:
		v = ev.eval(n.list[0], f)
		for _, operand := range n.list[1:] {
			// No arithmetic makes a constant of an unknown.
			if level := precedence(operand.text); f == nil && ev.effort == shallow && v.form == asNumber && level > bitwiseXOR && operand.text != "+" {
				continue
			}
			v = ev.binary(operand.text, v, operand.a, f)
		}
		if n.list[1].text == "+" {
			v = ev.folded(v, n, f)
		}
	case nodeConditional:
		v = ev.conditional(n, f)
	case nodeAssign:
		if n.text == "=" {
			v = ev.eval(n.b, f)
		} else {
			v = ev.binary(strings.TrimSuffix(n.text, "="), ev.eval(n.a, f), n.b, f)
		}
		ev.store(n.a, v, f)
	case nodeUpdate:
		v = ev.eval(n.a, f)
		updated := ev.arithmetic(n.text[:1], v, number(1, nil))
		if ev.store(n.a, updated, f); n.a.start > n.start { // ++i
			v = updated
		}
	}
	return v
}

func (ev *evaluator) conditional(n *node, f *frame) jsValue {
	switch truth, known := ev.condition(n.a, f); {
	case known && truth:
		return ev.eval(n.b, f)
	case known:
		return ev.eval(n.c, f)
	}
	var yes, no jsValue
	ev.branch(f, func() outcome { yes = ev.eval(n.b, f); return goesOn }, func() outcome { no = ev.eval(n.c, f); return goesOn })
	return ev.either(yes, no)
}

// condition evaluates a test. Outside a helper only a literal or a comparison of literals is worth that.
func (ev *evaluator) condition(n *node, f *frame) (truth, known bool) {
	if f == nil && ev.firstIn(ev.Next(n.start)).IsName() {
		return false, false
	}
	v := ev.eval(n, f)
	truth, known = ev.truthy(v)
	return truth, known && (f == nil || !f.blind) && (!v.varies() || f != nil && v.kind == isNumber)
}

// folded makes a string that was put together in one expression point at all of it.
func (ev *evaluator) folded(v jsValue, n *node, f *frame) jsValue {
	if f != nil || v.kind != isString {
		return v
	}
	if whole, t := span(n.start, n.end), v.origin(); t.Altered() && !t.At.Empty() && whole.Holds(t.At) {
		v.data = v.data.Relocate(whole)
	}
	ev.inspect(v)
	ev.seedIfDecoded(v, n)
	return v
}

func (ev *evaluator) seedIfDecoded(v jsValue, n *node) {
	if v.decoded() {
		ev.seed(n.start, v)
	}
}

// inspect has a decoded string searched for payloads.
func (ev *evaluator) inspect(v jsValue) {
	if v.kind == isList && v.holdsBytes() {
		v = ev.toBuffer(v)
	}
	switch t := v.origin(); {
	case !v.decoded():
	case t.Limit() != "" && !t.At.Empty():
		ev.lost = t
	case v.kind == isString && !v.data.Short(len("eval")-1):
		ev.Inspect(v.data)
	}
}

// values evaluates arguments or elements. Numbers that have no trail are given root.
func (ev *evaluator) values(dst []jsValue, n *node, f *frame, root *value.Trail) (values []jsValue, exact bool) {
	v := ev.eval(n, f)
	if n.text == "..." && n.kind == nodeUnary {
		items, exact := ev.elements(v)
		ev.Work += len(items) / 4
		return append(dst, items...), exact
	}
	if v.kind == isNumber && v.trail == nil && !v.counter {
		v.trail = root
	}
	return append(dst, v), true
}

// longArray is the length of text from which the nodes of an array literal are not kept.
const longArray = 16 << 10

func (ev *evaluator) array(n *node, f *frame) jsValue {
	root := &value.Trail{At: span(n.start, n.end)}
	v, exact := ev.listOf(nil, root), true
	add := func(item *node) {
		v.list.items, exact = ev.values(v.list.items, item, f, root)
		v.list.vague = v.list.vague || !exact
	}
	if n.end-n.start < longArray {
		for _, item := range ev.items(n) {
			add(item)
		}
		return v
	}
	if bytes, ok := ev.bytesIn(n); ok {
		return jsValue{kind: isString, form: asArray, binary: true, data: value.New(bytes, root)}
	}
	held, spare := ev.Held, ev.spare
	ev.eachItem(n, func(item *node) bool {
		if add(item); item.kind == nodeString || item.kind == nodeNumber {
			ev.Held, ev.spare = held, spare
		}
		if held, spare = ev.Held, ev.spare; !ev.CanHold(4 * valueSize * len(v.list.items)) {
			v.list.vague, v.trail = true, root.Or(value.Abandoned(limitMemory))
			return false
		}
		return true
	})
	ev.Held += valueSize * len(v.list.items)
	return v
}

// bytesIn returns the contents of an array literal, or a list of arguments, that holds only bytes, and many.
func (ev *evaluator) bytesIn(n *node) (bytes []byte, ok bool) {
	const many = 1 << 10
	for t := ev.Next(n.start + 1); t.End() < n.end; t = ev.after(t) {
		code := numberLiteral(t.Text)
		if t.Class != ops.Number || code.kind != isNumber || code.number != float64(byte(code.number)) {
			return nil, false
		}
		if bytes, t = append(bytes, byte(code.number)), ev.after(t); t.Text != "," {
			return bytes, t.End() == n.end && len(bytes) >= many
		}
	}
	return bytes, len(bytes) >= many
}

func isEscaped(name string) bool { return strings.Contains(name, `\`) }

// unescapeName returns the name that an identifier with escapes spells.
func unescapeName(name string, at lex.Span) (string, *value.Datum) {
	if !isEscaped(name) {
		return name, nil
	}
	spelled, _ := cpu.Transform(ops.DecodeJSString, nil, []byte(name))
	return string(spelled), value.New(nil, &value.Trail{At: at}).Step(ops.DecodeJSString, spelled)
}

func (ev *evaluator) name(n *node, f *frame) jsValue {
	at := span(n.start, n.end)
	name, concealed := unescapeName(n.text, at)
	if s := f.lookup(name); s != nil {
		v := s.value.namedAt(at)
		v.unsure = v.unsure || s.captured
		v.counter = v.counter || f.looping > 0 && v.kind == isNumber && v.trail == nil
		return v
	}
	switch name {
	case "undefined":
		return jsValue{kind: isUndefined}
	case "null":
		return jsValue{kind: isNull}
	case "true", "false":
		return boolean(name == "true")
	case "NaN":
		return number(math.NaN(), nil)
	case "Infinity":
		return number(math.Inf(1), nil)
	case "__dirname":
		return ascii(".")
	case "this":
		if ev.thisIsGlobal(n.start) {
			return jsValue{kind: isEntity, entity: ev.global, at: at}
		}
		if ev.epoch > 0 {
			return ev.this(n.start)
		}
		return jsValue{}
	case "class":
		if ev.epoch > 0 {
			return ev.classAfter(n.start)
		}
	}
	e, row := ev.global.members[name], ev.spelled[name]
	if e != nil && (!e.shadowed || concealed != nil || row != nil && row.Own) {
		return named(e, at, concealed)
	}
	if JavaScript.Keywords[name] || name == "arguments" {
		return jsValue{}
	}
	b := ev.resolve(name, n.start)
	if e != nil && b.kind == undeclared {
		return ev.within(name, n.start, named(e, at, nil))
	}
	v := ev.valueAt(b, n.start).namedAt(at)
	switch {
	case v.kind != isUnknown:
	case row != nil && (b.kind == parameter || b.kind == imported): // jQuery(function ($) { … })
		return named(e, at, nil)
	case b.kind == undeclared && name == "exports" && (ev.epoch > 0 || ev.IsJoined()):
		v = ev.valueOf(ev.ModuleAt(n.start))
	case b.kind == undeclared:
		v = ev.within(name, n.start, v)
	}
	if v.list != nil {
		v.list = &list{items: v.list.items, vague: v.list.vague, shared: true}
	}
	if f != nil {
		f.outermost().declare(name, v)
	}
	return v
}

// named returns the value of an entity that is named at a span.
func named(e *entity, at lex.Span, concealed *value.Datum) jsValue {
	if e.path == "import.meta.dirname" {
		return ascii(".")
	}
	// Secrets are traced forwards, which tells a part from the whole.
	if e.source != nil && e.source.Origin&^value.Secret != 0 {
		return jsValue{trail: value.From(e.source.Origin &^ value.Secret)}
	}
	return jsValue{kind: isEntity, entity: e, at: at, data: concealed}
}

// within returns what an undeclared name means inside a with statement, or else the value given.
func (ev *evaluator) within(name string, pos int, otherwise jsValue) jsValue {
	if pos >= ev.with.Start && pos < ev.with.End && ev.withObject.has(name) {
		return named(ev.withObject.members[name], span(pos, pos+len(name)), nil)
	}
	return otherwise
}
