package js

import (
	"cmp"
	"crypto/rc4" // The obfuscator's cipher, needed only to read its strings.
	"math"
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

// atOffset handles a minus before a hexadecimal number, as in index = index - 0x1a3.
func (a *analysis) atOffset(at int) {
	if a.Text[at] == '!' {
		a.atCoercion(at)
		return
	}
	name := a.Prev(at)
	if name.Text == "(" && a.before(name).Text == "-" { // The offset is a sum that starts with a negative number.
		name = a.before(a.before(name))
	}
	if equals := a.before(name); name.IsName() && equals.Text == "=" && a.before(equals).Text == name.Text {
		a.begin(plain)
		a.examineAround(at)
	}
}

// atCoercion handles code that spells its names from the letters of "false" and the like.
func (a *analysis) atCoercion(at int) {
	if at < a.escapedEnd {
		return
	}
	if open := a.Enclosing('[', at); open >= 0 && a.endsOperand(a.Prev(open)) {
		a.escapedEnd = a.Close(open)
		a.queue = append(a.queue, a.Next(open))
	}
}

// examineAround looks for an accessor among the functions that hold pos. One may replace itself with an inner one.
func (a *analysis) examineAround(pos int) {
	inner := a.enclosingFunction(pos)
	if inner != nil && a.Prev(inner.start).Text == "=" {
		if outer := a.enclosingFunction(inner.start); outer != nil && outer.name.Text == a.before(a.Prev(inner.start)).Text {
			inner = outer
		}
	}
	if inner != nil {
		a.tableOf(inner)
	}
}

// atShift handles the rotation, list.push(list.shift()), which outlives a later minifier.
func (a *analysis) atShift(at int) {
	name, _, ok := a.memberAt(at)
	if !ok || !strings.Contains(a.Text[max(0, at-48):at], "push") {
		return
	}
	a.begin(plain)
	if f := a.enclosingFunction(name.Start); f != nil && !a.helpers[f] {
		remember(&a.helpers, f, true)
		if checksum, _ := a.checksumIn(f); checksum != nil {
			// The checksum calls the accessor, and that reports the array. Failing that, this is what there is to show.
			a.eval(checksum, &frame{})
			if len(a.rotations) == 0 {
				a.Report(rules.Fact{Row: rules.Seen(rules.RuleObfuscated), Span: span(checksum.start, checksum.end), Name: obfuscatedMessage})
			}
		}
	}
}

// maxRotator is how much of a function is searched for the rotation.
const maxRotator = 16 << 10

// checksumIn returns the sum of parsed strings that a rotating function tests, or nil. If the sum is written
// into its test, it also returns what it is compared with.
func (a *analysis) checksumIn(f *function) (checksum, target *node) {
	body := a.Text[f.body:min(f.end, f.body+maxRotator)]
	a.Work += len(body) >> 5
	first := strings.Index(body, "parseInt(")
	if first < 0 || strings.Count(body, "parseInt(") < 3 || strings.Count(body, "shift") < 2 || !strings.Contains(body, "catch") || a.Map.At(f.body+first) != ops.Identifier {
		return nil, nil
	}
	start := a.expressionStart(a.Next(f.body + first))
	for a.before(start).Text == "(" && a.before(a.before(start)).Text != "if" && !a.Exhausted() {
		start = a.expressionStart(a.before(start))
	}
	n := a.parseAssignment(start)
	if n.kind == nodeBinary && precedence(n.list[1].text) == 6 {
		if n.list[0].kind == nodeBinary {
			return n.list[0], n.list[1].a
		}
		return n.list[1].a, n.list[0]
	}
	return n, nil
}

// tableOf returns the table that a function reads, or nil if it is no accessor. It reports each table once.
func (a *analysis) tableOf(f *function) *stringTable {
	if f.examined {
		return f.table
	}
	f.examined = true
	array, offset, ok := a.accessedBy(f)
	if !ok {
		return nil
	}
	body := a.Text[f.body:f.end]
	f.table = &stringTable{array: array, offset: offset, encoded: strings.Contains(body, "abcdefghijklmnopqrstuvwxyzABCDEF")}
	f.table.encrypted = f.table.encoded && (strings.Contains(body, "0x100") || strings.Contains(body, "%256") || strings.Count(body, "charCodeAt") > 1 && strings.Contains(body, "^"))
	rotation, rotated := a.rotations[f.table.id()]
	if !rotated {
		rotation, rotated = a.rotate(f.table)
	}
	// Looking up a month by its number is not obfuscation.
	if !rotated && !f.table.encoded && array.function == nil && !strings.Contains(body, "_0x") {
		f.table = nil
		return nil
	}
	remember(&a.rotations, f.table.id(), rotation)
	a.reportTable(f.table)
	return f.table
}

// visitKeys evaluates every computed key of an obfuscated text, where any may name a sink.
func (a *analysis) visitKeys() {
	for at := 0; a.CanFold(); at++ {
		i := strings.IndexByte(a.Text[at:], '[')
		if i < 0 {
			return
		}
		if at += i; a.Map.At(at) == ops.Operator && a.endsOperand(a.Prev(at)) {
			if first := a.Next(at + 1); a.after(first).Text != "]" {
				a.visit(a.Next(at), plain)
				a.drain()
			}
		}
	}
}

// accessedBy recognises i = i - offset or i -= offset, for the first of two parameters, and then array[i].
func (a *analysis) accessedBy(f *function) (array jsValue, offset int, ok bool) {
	const maxPreamble = 48
	t := a.Next(f.body)
	if f.params.Text != "(" || a.after(a.after(f.params)).Text != "," {
		return array, 0, false
	}
	var index token
	var source *node
	for i := 0; i < maxPreamble && t.End < f.end && source == nil; i++ {
		index, t = t, a.after(t)
		if t.Text == "-=" || t.Text == "=" && a.after(t).Text == index.Text && a.after(a.after(t)).Text == "-" {
			source = a.expression(t.End)
		}
	}
	if source == nil || !index.IsName() || a.resolve(index.Text, index.Start).kind != parameter {
		return array, 0, false
	}
	shift := a.eval(source, &frame{vars: []slot{{index.Text, number(0, nil)}}})
	if offset = -int(toInt32(shift.number)); t.Text == "-=" {
		offset = -offset
	}
	open := a.before(index)
	for t, i := a.Next(source.end), 0; open.Text != "[" && i < maxPreamble; t, i = a.after(t), i+1 {
		if t.Text == index.Text {
			open = a.before(t)
		}
	}
	if shift.kind != isNumber || open.Text != "[" || !a.before(open).IsName() {
		return array, 0, false
	}
	name := a.before(open)
	array = a.arrayIn(a.resolve(name.Text, name.Start))
	ok = array.kind == isList && len(array.list.items) > 0 && array.trail != nil
	for i := 0; ok && i < len(array.list.items); i++ {
		ok = array.list.items[i].known()
	}
	return array, offset, ok
}

// arrayIn returns the array that a variable is declared with. If that comes from a function which replaces
// itself with one that returns it, the function is noted in the value.
func (a *analysis) arrayIn(b *binding) jsValue {
	if b.kind == undeclared {
		return jsValue{}
	}
	source := a.expression(a.initializer(a.Next(b.at)).End)
	if source.kind != nodeChain || source.a.kind != nodeName {
		return a.eval(source, nil)
	}
	holder := a.resolve(source.a.text, source.a.start).function
	if holder == nil {
		return jsValue{}
	}
	equals := a.after(a.after(a.Next(holder.body + 1)))
	if equals.Text != "=" {
		return jsValue{}
	}
	literal := a.expression(equals.End)
	a.allow(literal.end - literal.start)
	array := a.evalDeep(literal, nil)
	if after := a.Text[min(literal.end, holder.end):holder.end]; strings.Contains(after, holder.name.Text) {
		array.function = holder
	}
	return array
}

// rotate finds the call that is given the array and a number, and works out how far it turns the array.
func (a *analysis) rotate(t *stringTable) (rotation int, found bool) {
	name := a.before(a.Prev(t.array.trail.At.Start))
	if t.array.function != nil {
		name = t.array.function.name
	}
	if !name.IsName() {
		return 0, false
	}
	size := len(t.array.list.items)
	a.uses(a.resolve(name.Text, name.Start), func(_, next token) bool { return next.Text == "," || next.Text == "(" }, func(name token) bool {
		// A minifier may have moved the arguments into the function.
		rotator, argument := a.enclosingFunction(name.Start), a.expression(a.after(name).End)
		if end := a.before(a.before(name)); a.after(name).Text == "," {
			if end.Text == ")" {
				end = a.before(end)
			}
			if end.Text != "}" {
				return true
			}
			rotator = a.functionOfBlock(a.Open(end.Start))
		}
		if rotator == nil || !strings.Contains(a.Text[rotator.body:min(rotator.end, rotator.body+maxRotator)], "shift") {
			return true
		}
		checksum, compared := a.checksumIn(rotator)
		target := a.eval(cmp.Or(compared, argument), nil)
		if found = target.kind == isNumber; !found {
			return true
		}
		if checksum == nil {
			rotation = max(0, int(toInt32(target.number))) % size
			return false
		}
		for turn := 0; turn < size && !a.Exhausted(); turn++ {
			remember(&a.rotations, t.id(), turn)
			a.started = a.Work
			if a.addsUp(checksum, target.number) {
				rotation = turn
				break
			}
		}
		return false
	})
	a.started = a.Work
	return rotation, found
}

// addsUp gives up at the first term that is not a number, which is the first at nearly every wrong turn.
func (a *analysis) addsUp(checksum *node, target float64) bool {
	f := &frame{}
	if checksum.kind == nodeBinary {
		if first := a.eval(checksum.list[0], f); first.kind != isNumber || math.IsNaN(first.number) {
			return false
		}
	}
	sum := a.eval(checksum, f)
	return sum.kind == isNumber && sum.number == target
}

// entry returns the string at a position of the array.
func (a *analysis) entry(t *stringTable, position int, key string) jsValue {
	stored := t.array.list.items[position]
	plain := a.bytes(stored)
	if a.Work += len(plain) >> 3; t.encoded {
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
		a.Work += 16
		plain = blob.Narrow(plain)
		cipher.XORKeyStream(plain, plain)
	}
	return text(value.New(plain, stored.data.Trail.Then(value.StepTable)))
}

func (a *analysis) lookUp(t *stringTable, c *call) jsValue {
	index, known := a.toNumber(a.argument(c, 0))
	position, size := int(toInt32(index))-t.offset, len(t.array.list.items)
	if !known || position < 0 || position >= size {
		return jsValue{}
	}
	key, _ := a.string(a.argument(c, 1))
	return a.entry(t, (position+a.rotations[t.id()])%size, key)
}

func (a *analysis) reportTable(t *stringTable) {
	var listing []byte
	for i := range t.array.list.items {
		if v := a.entry(t, i, ""); v.known() {
			if a.inspect(v); len(listing) < engine.MaxDecodedText || !t.encoded {
				listing = append(append(listing, a.bytes(v)...), '\n')
			}
		}
	}
	at := t.array.trail.At
	a.Report(rules.Fact{Row: rules.Seen(rules.RuleObfuscated), Span: at, Name: obfuscatedMessage,
		Concealed: value.New(nil, &value.Trail{At: at}).Step(value.StepTable, listing)})
}
