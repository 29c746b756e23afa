package js

import (
	"cmp"
	"crypto/rc4" // The obfuscator's cipher, needed only to read its strings.
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// javascript-obfuscator moves every string into one array, and reads it through a function that subtracts
// an offset from its first parameter. At start-up the array is rotated until a checksum of some strings holds.

// stringTable is the array as one of its accessors reads it.
type stringTable struct {
	array  jsValue
	offset int
	// encoded says that the strings are in base64 with the cases swapped, and encrypted that RC4 follows.
	encoded, encrypted bool
}

func (t *stringTable) id() int { return t.array.trail.At.Start }

const obfuscatedMessage = "the strings of this file are hidden by javascript-obfuscator"

var obfuscatedRow = rules.Seen(rules.RuleObfuscated)

// mentions returns the offsets at which the code or the strings of a function, and not its comments, hold a text.
func (p *parser) mentions(f *function, text string) (offsets []int) {
	p.Work += len(p.Read(f.body, f.end)) >> 6
	for at := f.body; ; at += len(text) {
		i := strings.Index(p.Text[at:f.end], text)
		if i < 0 {
			return offsets
		}
		if at += i; p.Map.At(at) != ops.Comment {
			offsets = append(offsets, at)
		}
	}
}

func (p *parser) mentionsAny(f *function, text string) bool { return len(p.mentions(f, text)) > 0 }

// checksumIn returns the sum of parsed strings that a rotating function tests, or nil. If the sum is written
// into its test, it also returns what it is compared with.
func (ev *evaluator) checksumIn(f *function) (checksum, target *node) {
	parses := ev.mentions(f, "parseInt")
	if len(parses) < 3 || len(ev.mentions(f, "shift")) < 2 || !ev.mentionsAny(f, "catch") || ev.Map.At(parses[0]) != ops.Identifier {
		return nil, nil
	}
	start := ev.expressionStart(ev.At(parses[0]))
	for ev.before(start).Text == "(" && ev.before(ev.before(start)).Text != "if" && !ev.Exhausted() {
		start = ev.expressionStart(ev.before(start))
	}
	n := ev.bare(ev.parseAssignment(start))
	if n.kind == nodeBinary && precedence(n.list[1].text) == equality {
		left, right := ev.bare(n.list[0]), ev.bare(n.list[1].a)
		if left.kind == nodeBinary {
			return left, right
		}
		return right, left
	}
	return n, nil
}

// tableOf returns the table that a function reads, or nil if it is no accessor. It reports each table once.
func (ev *evaluator) tableOf(f *function) *stringTable {
	if f.examined {
		return f.table
	}
	f.examined = true
	array, offset, ok := ev.accessedBy(f)
	if !ok {
		return nil
	}
	f.table = &stringTable{array: array, offset: offset, encoded: ev.mentionsAny(f, "abcdefghijklmnopqrstuvwxyzABCDEF")}
	f.table.encrypted = f.table.encoded && (ev.mentionsAny(f, "0x100") || ev.mentionsAny(f, "%256") || len(ev.mentions(f, "charCodeAt")) > 1 && ev.mentionsAny(f, "^"))
	rotation, rotated := ev.rotations[f.table.id()]
	if !rotated {
		rotation, rotated = ev.rotate(f.table)
	}
	// Looking up a month by its number is not obfuscation.
	if !rotated && !f.table.encoded && array.function == nil && !ev.mentionsAny(f, "_0x") {
		f.table = nil
		return nil
	}
	remember(&ev.rotations, f.table.id(), rotation)
	ev.reportTable(f.table)
	return f.table
}

// replacement returns the function that a named one assigns to its own name, or nil.
func (r *resolver) replacement(f *function) *function {
	if !f.name.IsName() {
		return nil
	}
	for _, at := range r.occurrences(f.name.Text, f.body, f.end) {
		if _, equals := r.beside(r.Next(int(at))); equals.Text == "=" {
			return r.functionIn(r.after(equals))
		}
	}
	return nil
}

// accessedBy recognises i = i - offset or i -= offset, for the first of two parameters, and then array[i].
func (ev *evaluator) accessedBy(f *function) (array jsValue, offset int, ok bool) {
	if f.params.Text != "(" || ev.after(ev.after(f.params)).Text != "," {
		return array, 0, false
	}
	if inner := ev.replacement(f); inner != nil {
		f = inner
	}
	index := ev.after(f.params)
	if !index.IsName() {
		return array, 0, false
	}
	shifted := false
	for _, at := range ev.occurrences(index.Text, f.body, f.end) {
		prev, op := ev.beside(ev.Next(int(at)))
		if first := ev.firstIn(ev.after(op)); !shifted && (op.Text == "-=" || op.Text == "=" && first.Text == index.Text && ev.firstOperator(first) == "-") {
			probe := &frame{}
			probe.declare(index.Text, number(0, nil))
			shift := ev.eval(ev.expression(prev.End()), probe)
			if offset, shifted = -int(toInt32(shift.number)), true; shift.kind != isNumber {
				break
			}
		}
		if shifted && prev.Text == "[" && ev.endsOperand(ev.before(prev)) {
			holder := ev.parseChain(ev.parsePrimary(ev.chainStart(prev)))
			if holder.kind != nodeChain {
				break
			}
			array = ev.arrayIn(ev.bare(holder.a), holder.list[0].kind == nodeCall)
			ok = array.kind == isList && array.exact() && len(array.list.items) > 0 && array.trail != nil
			return array, offset, ok && !slices.ContainsFunc(array.list.items, func(item jsValue) bool { return !item.known() })
		}
	}
	return array, 0, false
}

func (p *parser) firstOperator(operand token) string {
	_, op := p.beside(operand)
	return op.Text
}

// arrayIn returns the array that a variable is declared with, or that a function holds. If the function replaces
// itself with one that returns the array, it is noted in the value.
func (ev *evaluator) arrayIn(name *node, called bool) (array jsValue) {
	if name.kind != nodeName {
		return array
	}
	b := ev.resolve(name.text, name.start)
	switch {
	case b.kind == undeclared:
		return array
	case !called:
		source := ev.bare(ev.expression(ev.initializer(ev.Next(b.at)).End()))
		if source.kind == nodeChain && source.list[0].kind == nodeCall {
			return ev.arrayIn(ev.bare(source.a), true)
		}
		return ev.eval(source, nil)
	case b.kind != hoisted:
		return array
	}
	for t := ev.Next(b.function.body); t.Start < b.function.end && !ev.Exhausted(); t = ev.after(t) {
		if t.Text != "=" {
			continue
		}
		// var all = ["…", …], or all = "…".split(".") once minified.
		if first := ev.firstIn(ev.after(t)); first.Text == "[" || first.IsString() {
			literal := ev.expression(t.End())
			ev.allow(literal.end - literal.start)
			if ev.at(deep, func() { array = ev.eval(literal, nil) }); array.kind == isList {
				break
			}
		}
	}
	if ev.replacement(b.function) != nil {
		array.function = b.function
	}
	return array
}

// rotate finds the call that is given the array and a number, and works out how far it turns the array.
func (ev *evaluator) rotate(t *stringTable) (rotation int, found bool) {
	equals, _ := ev.around(t.array.trail.At.Start, t.array.trail.At.End)
	name := ev.before(equals)
	if t.array.function != nil {
		name = t.array.function.name
	}
	if !name.IsName() {
		return 0, false
	}
	size := len(t.array.list.items)
	ev.uses(ev.resolve(name.Text, name.Start), func(_, next token) bool { return next.Text == "," || next.Text == "(" }, func(name token) bool {
		// A minifier may have moved the arguments into the function.
		prev, next := ev.beside(name)
		rotator, argument := ev.enclosingFunction(name.Start), ev.expression(next.End())
		if end := ev.lastIn(ev.before(prev)); next.Text == "," {
			if end.Text != "}" {
				return true
			}
			rotator = ev.functionOfBlock(ev.Open(end.Start))
		}
		if rotator == nil || !ev.mentionsAny(rotator, "shift") {
			return true
		}
		checksum, compared := ev.checksumIn(rotator)
		target := ev.eval(cmp.Or(compared, argument), nil)
		if found = target.kind == isNumber; !found {
			return true
		}
		if checksum == nil {
			rotation = max(0, int(toInt32(target.number))) % size
			return false
		}
		for turn := 0; turn < size && !ev.Exhausted(); turn++ {
			remember(&ev.rotations, t.id(), turn)
			if ev.addsUp(checksum, target.number) {
				rotation = turn
				break
			}
		}
		return false
	})
	return rotation, found
}

// addsUp gives up at the first term that is not a number, which is the first at nearly every wrong turn.
func (ev *evaluator) addsUp(checksum *node, target float64) bool {
	f := &frame{}
	if checksum.kind == nodeBinary {
		if first := ev.eval(checksum.list[0], f); first.kind != isNumber || math.IsNaN(first.number) {
			return false
		}
	}
	sum := ev.eval(checksum, f)
	return sum.kind == isNumber && sum.number == target
}

// entry returns the string at a position of the array.
func (ev *evaluator) entry(t *stringTable, position int, key string) jsValue {
	stored := t.array.list.items[position]
	plain := ev.bytes(stored)
	if ev.Work += len(plain) >> 3; t.encoded {
		swapped := []byte(strings.Map(func(r rune) rune {
			if r < utf8.RuneSelf && blob.IsLetter(byte(r)) {
				return r ^ 0x20
			}
			return r
		}, string(plain)))
		plain, _ = cpu.Transform(ops.DecodeBase64JS, nil, swapped)
	}
	if t.encrypted {
		cipher, err := rc4.NewCipher([]byte(key))
		if err != nil {
			return jsValue{trail: stored.data.Trail.Then(value.StepTable)}
		}
		ev.Work += 16
		plain = blob.Narrow(plain)
		cipher.XORKeyStream(plain, plain)
	}
	out := text(value.New(plain, stored.data.Trail.Then(value.StepTable)))
	out.binary = t.encrypted || isASCII(plain)
	return out
}

func (ev *evaluator) lookUp(t *stringTable, c *call) jsValue {
	index, known := ev.toNumber(ev.argument(c, 0))
	position, size := int(toInt32(index))-t.offset, len(t.array.list.items)
	if !known || position < 0 || position >= size {
		return jsValue{}
	}
	key, _ := ev.string(ev.argument(c, 1))
	return ev.entry(t, (position+ev.rotations[t.id()])%size, key)
}

func (ev *evaluator) reportTable(t *stringTable) {
	var listing []byte
	for i := range t.array.list.items {
		if v := ev.entry(t, i, ""); v.known() {
			if ev.inspect(v); len(listing) < engine.MaxDecodedText || !t.encoded {
				listing = append(append(listing, ev.bytes(v)...), '\n')
			}
		}
	}
	at := t.array.trail.At
	ev.Report(rules.Fact{Row: obfuscatedRow, Span: at, Name: obfuscatedMessage,
		Concealed: value.New(nil, &value.Trail{At: at}).Step(value.StepTable, listing)})
}
