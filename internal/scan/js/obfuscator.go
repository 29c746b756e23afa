package js

import (
	"crypto/rc4" // The obfuscator's cipher, needed only to read its strings.
	"strings"
	"unicode/utf8"

	"vyred/internal/cpu"
	"vyred/internal/scan/blob"
	"vyred/internal/scan/core"
	"vyred/ops"
)

// javascript-obfuscator moves every string into one array, and reads it through a function that subtracts
// an offset from its first parameter. At start-up the array is rotated until a checksum of some strings holds.

// stringTable is the array as one of its accessors reads it.
type stringTable struct {
	array  value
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
		if checksum := a.checksumIn(f); checksum != nil {
			a.Report(core.Hit{Rule: core.RuleObfuscated, Severity: core.Hint, Span: span(checksum.start, checksum.end), Message: obfuscatedMessage, Quoted: true})
			a.eval(checksum, &frame{})
			if len(a.rotations) == 0 {
				a.Report(core.Hit{Rule: core.RuleObfuscated, Severity: core.Error, Span: span(checksum.start, checksum.end), Message: obfuscatedMessage})
			}
		}
	}
}

// checksumIn returns the sum of parsed strings that a rotating function tests, or nil.
func (a *analysis) checksumIn(f *function) *node {
	const maxRotator = 16 << 10
	body := a.Text[f.body:min(f.end, f.body+maxRotator)]
	a.Work += len(body) >> 5
	first := strings.Index(body, "parseInt(")
	if first < 0 || strings.Count(body, "parseInt(") < 3 || strings.Count(body, "shift") < 2 || !strings.Contains(body, "catch") || a.Map.At(f.body+first) != ops.Identifier {
		return nil
	}
	start := a.expressionStart(a.Next(f.body + first))
	for a.before(start).Text == "(" && a.before(a.before(start)).Text != "if" && !a.Exhausted() {
		start = a.expressionStart(a.before(start))
	}
	n := a.parseAssignment(start)
	if n.kind == nodeBinary && precedence(n.list[1].text) == 6 { // Inlined into its test.
		if n.list[0].kind == nodeBinary {
			return n.list[0]
		}
		return n.list[1].a
	}
	return n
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
	if b := a.bindingOf(f); b != nil {
		a.followUses(b, value{kind: isFunction, function: f})
	}
	return f.table
}

// accessedBy recognises i = i - offset or i -= offset, for the first of two parameters, and then array[i].
func (a *analysis) accessedBy(f *function) (array value, offset int, ok bool) {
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
func (a *analysis) arrayIn(b *binding) value {
	if b.kind == undeclared {
		return value{}
	}
	source := a.expression(a.initializer(a.Next(b.at)).End)
	if source.kind != nodeChain || source.a.kind != nodeName {
		return a.eval(source, nil)
	}
	holder := a.resolve(source.a.text, source.a.start).function
	if holder == nil {
		return value{}
	}
	equals := a.after(a.after(a.Next(holder.body + 1)))
	if equals.Text != "=" {
		return value{}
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
	a.uses(a.resolve(name.Text, name.Start), func(name, next token) bool { return next.Text == "," && a.before(name).Text == "(" }, func(name token) bool {
		end := a.before(a.before(name))
		if end.Text == ")" {
			end = a.before(end)
		}
		if end.Text != "}" {
			return true
		}
		rotator, target := a.functionOfBlock(a.Open(end.Start)), a.eval(a.expression(a.after(name).End), nil)
		if rotator == nil || target.kind != isNumber || !strings.Contains(a.Text[rotator.body:rotator.end], "shift") {
			return true
		}
		found = true
		checksum := a.checksumIn(rotator)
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
		if first := a.eval(checksum.list[0], f); first.kind != isNumber || first.number != first.number {
			return false
		}
	}
	sum := a.eval(checksum, f)
	return sum.kind == isNumber && sum.number == target
}

// entry returns the string at a position of the array.
func (a *analysis) entry(t *stringTable, position int, key string) value {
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
			return value{trail: stored.data.Trail.Then(core.StepTable)}
		}
		a.Work += 16
		plain = blob.Narrow(plain)
		cipher.XORKeyStream(plain, plain)
	}
	return text(core.NewDatum(plain, stored.data.Trail.Then(core.StepTable)))
}

func (a *analysis) lookUp(t *stringTable, c *call) value {
	index, known := a.toNumber(a.argument(c, 0))
	position, size := int(toInt32(index))-t.offset, len(t.array.list.items)
	if !known || position < 0 || position >= size {
		return value{}
	}
	key, _ := a.string(a.argument(c, 1))
	return a.entry(t, (position+a.rotations[t.id()])%size, key)
}

func (a *analysis) reportTable(t *stringTable) {
	var listing []byte
	for i := range t.array.list.items {
		if v := a.entry(t, i, ""); v.known() {
			if a.inspect(v); len(listing) < core.MaxDecodedText || !t.encoded {
				listing = append(append(listing, a.bytes(v)...), '\n')
			}
		}
	}
	at := t.array.trail.At
	a.Report(core.Hit{Rule: core.RuleObfuscated, Severity: core.Error, Span: at, Message: obfuscatedMessage,
		Data: core.NewDatum(nil, &core.Trail{At: at}).Step(core.StepTable, listing)})
}

// unpack undoes the packer that starts function(p,a,c,k,e,d): each word of p is a number, in base a, that
// picks a word of k.
func (a *analysis) unpack(c *call) (value, bool) {
	f := c.callee.function
	if f.params.Text != "(" || !strings.HasPrefix(strings.ReplaceAll(a.Text[f.params.Start:min(f.body, f.params.Start+32)], " ", ""), "(p,a,c,k,e,") {
		return value{}, false
	}
	packed, base, words := a.argument(c, 0), int(a.argument(c, 1).number), a.argument(c, 3)
	source, known := a.string(packed)
	if !known || words.kind != isList || base < 2 || base > 62 {
		return value{trail: packed.origin().Then(core.StepTable)}, true
	}
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	var out []byte
	for pos := 0; pos < len(source) && !a.Exhausted(); {
		end, index := pos, 0
		for ; end < len(source) && blob.IsWord(source[end]) && source[end] != '$'; end++ {
			index = min(index*base+strings.IndexByte(digits, source[end]), 1<<24)
		}
		word := source[pos:max(end, pos+1)]
		if pos += len(word); end > pos-len(word) && index >= 0 && index < len(words.list.items) {
			if replacement, _ := a.string(words.list.items[index]); replacement != "" {
				word = replacement
			}
		}
		out = append(out, word...)
		a.Work += 1 + len(word)>>2
	}
	return text(packed.data.Step(core.StepTable, out)), true
}
