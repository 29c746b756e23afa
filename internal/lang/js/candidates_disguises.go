package js

import (
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// These look at a match of a decoder, an escape or a seam between strings, and fold it if it may hide something.

func (s *search) atDecoder(at int) {
	name, link, next := s.memberAt(at)
	if name.None() || s.before(name).Text == "function" {
		return
	}
	if next.Text == ")" {
		_, next = s.around(s.chainStart(name).Start, name.End())
	}
	switch member := s.after(next).Text; {
	// Buffer.from(…), Buffer[key], new Buffer(…)
	case name.Text == "Buffer":
		if isDot(next) && member == "from" || next.Text == "[" && member != "]" || next.Text == "(" {
			s.visitDecoder(name)
		}
	case next.Text == "(" && member == ")" && name.Text != "TextDecoder":
	case next.Text == "(" && strings.HasPrefix(name.Text, "createDecipher"):
		s.visitDecoder(name)
		s.visitUpdates(name)
	case next.Text == "(" || isDot(next) || next.IsString() || !link.None() || name.Text == "atob":
		s.visitDecoder(name)
	}
}

// visitUpdates evaluates the calls that give a decipher its text, if it is kept in a variable.
func (s *search) visitUpdates(create token) {
	if equals := s.before(s.chainStart(create)); equals.Text == "=" && s.assignee(equals).IsName() {
		name := s.assignee(equals)
		s.uses(s.resolve(name.Text, name.Start), func(_, next token) bool { return s.after(next).Text == "update" }, func(use token) bool {
			s.enqueue(use)
			return true
		})
	}
}

func (s *search) atJoin(at int) {
	name, link, open := s.memberAt(at)
	if link.None() || open.Text != "(" {
		return
	}
	separator, ok := s.soleString(open)
	if !ok || len(separator.Text) > len(`"_"`) {
		return
	}
	// parts.join(""), and ["ev", "l"].join("a") but no list of words.
	last := s.receiverOf(link)
	if len(separator.Text) > len(`""`) && (last.Text != "]" && last.Text != ")" || separator.Text[1] == ' ' || separator.Text[1] == ',') {
		return
	}
	if last.Text == ")" && s.before(s.groupStart(last)).Text == "reverse" {
		s.visitDecoder(name)
	} else {
		s.inspectEdited(s.visit(name, shallow))
	}
}

func (s *search) atEscapedName(at int) {
	if at < s.passed {
		return
	}
	name := s.At(at)
	s.passed = name.End()
	plain, concealed := unescapeName(name.Text, span(name.Start, name.End()))
	if e := s.byName[plain]; e.isAssigned() && !isDot(s.before(name)) {
		s.checkAssignment(jsValue{kind: isEntity, entity: e, at: span(name.Start, name.End()), data: concealed}, name.Start, name.End(), nil)
	}
	s.visit(name, thorough)
}

// maxEscapedName is the length of the longest name when each of its characters is written as \u{00000000}.
const maxEscapedName = maxName * len(`\u{00000000}`)

// atEscapedString follows a short string that escapes may be turning into a name.
func (s *search) atEscapedString(at int) {
	if at < s.passed || !blob.EscapeConceals(s.Bytes[at:]) {
		return
	}
	literal := s.At(at)
	s.passed = literal.End()
	if prev := s.before(literal); prev.Text == "from" || prev.Text == "import" {
		s.load(s.literal(at), span(literal.Start, literal.End()))
		s.followImport(prev)
	} else if len(literal.Text) <= maxEscapedName && !closesSubstitution(literal) {
		s.visit(literal, shallow)
	} else {
		s.seed(literal.Start, jsValue{})
	}
}

// atEncoding handles the "base64" of from(text, "base64"), whatever has that method.
func (s *search) atEncoding(at int) {
	if name, ok := s.nameAt(at); ok && s.after(name).Text == "." && s.after(s.after(name)).Text == "decode" {
		s.visitDecoder(name)
	} else if literal, whole := s.wholeString(at); whole {
		if comma, _ := s.beside(literal); comma.Text == "," && s.before(s.listHead(comma)).Text == "from" {
			s.visitDecoder(s.before(s.listHead(comma)))
		} else if comma.Text == "(" && s.before(comma).Text == "toString" {
			s.noteEncoded(comma)
		}
	}
}

// noteEncoded has a property followed that is given what a call encodes: options.script = data.toString("base64")
func (s *search) noteEncoded(open token) {
	if equals := s.before(s.chainStart(open)); equals.Text == "=" && isDot(s.before(s.before(equals))) {
		if path, ok := s.pathTo(s.before(equals)); ok {
			remember(&s.paths, path, true)
			remember(&s.assigned, s.before(equals).Text, true)
		}
	}
}

// atPadding handles undo("ZXZhbA=="), where the function comes from another file of the package. Base64 that is too short to be
// told by its content still shows its padding.
func (s *search) atPadding(at int) {
	literal := s.At(at)
	if open := s.before(literal); open.Text == "(" && isBase64(lex.Bytes(plainContent(literal))) {
		s.findImports()
		if chain, i := s.receiverAndCall(open); i >= 0 && s.importedNames[s.Next(chain.start).Text] {
			s.ask(s.functionOf(upTo(chain, i)).origin())
		}
	}
}

// atEdit handles "literal".replace(…) and its kin.
func (s *search) atEdit(at int) {
	// name.slice(…)
	if at > 1 && s.Text[at-1] == '.' && s.Map.At(at-2) == ops.Identifier {
		return
	}
	method, dot, open := s.memberAt(at)
	if dot.None() || !s.receiverOf(dot).IsString() {
		return
	}
	// Compilers turn templates into concat, with a variable next.
	if method.Text != "concat" || s.firstIn(s.after(open)).IsString() {
		s.inspectEdited(s.visit(method, shallow))
	}
}

// atPieceOfName handles a piece of innerHTML that is kept in a variable.
func (s *search) atPieceOfName(at int) {
	if literal := s.At(at); len(literal.Text) < len(`"innerHTML"`) && !closesSubstitution(literal) {
		if prev, _ := s.beside(literal); prev.Text == "=" {
			s.visit(literal, shallow)
		}
	}
}

// atSubstitution handles `ev${"al"}`.
func (s *search) atSubstitution(at int) {
	inner := at + len("${")
	if at < s.passed || inner >= len(s.Text) {
		return
	}
	piece := s.At(at)
	if literal := s.firstIn(s.Next(piece.End())); piece.End() == inner && literal.IsString() {
		if first := s.groupStart(piece); first.IsString() && !s.endsOperand(s.before(first)) {
			s.inspectEdited(s.visit(first, shallow))
		}
	}
}

// atPlus folds a sum in which two literals meet, if their seam could be hiding something.
func (s *search) atPlus(at int) {
	// name + "…"
	if left := at - 1; at < s.passed || left > 0 && (s.Map.At(left) == ops.Identifier || s.Text[left] == ' ' && s.Map.At(left-1) == ops.Identifier) {
		return
	}
	plus := s.At(at)
	left, right := s.lastIn(s.before(plus)), s.firstIn(s.after(plus))
	if plus.Text != "+" || !left.IsString() || !right.IsString() || opensSubstitution(left) || closesSubstitution(right) || s.evaluated.at(at) > 0 {
		return
	}
	// What meets the other literal is a substitution.
	if left.Text == "}`" || right.Text == "`${" {
		return
	}
	joins := func(c byte) bool { return blob.IsWord(c) || strings.IndexByte(`.+/%\=`, c) >= 0 }
	if l, r := left.Text, right.Text; len(l) > 2 && (!joins(l[len(l)-2]) || strings.HasSuffix(l[:len(l)-1], `\n`)) || len(r) > 2 && (!joins(r[1]) || strings.HasPrefix(r[1:], `\n`)) {
		return
	}
	first := s.chainStart(s.groupStart(s.before(plus)))
	for s.before(first).Text == "+" && s.endsOperand(s.before(s.before(first))) && !s.Exhausted() {
		first = s.chainStart(s.groupStart(s.before(s.before(first))))
	}
	sum := s.parseBinary(first, additive)
	for _, operand := range sum.list {
		if sum.kind == nodeBinary && operand.kind == nodeOperand {
			s.evaluated.set(operand.start, shallow)
			// Only a sum of nothing but literals holds no other candidate.
			if operand.a.kind == nodeStrings && s.onlyLiterals(sum, at, operand.end) {
				s.passed = operand.end
			}
		}
	}
	s.inspectEdited(s.follow(sum, shallow))
}

func (s *search) onlyLiterals(sum *node, from, to int) bool {
	for _, operand := range sum.list[1:] {
		if s.Work++; operand.start >= from && operand.end <= to && operand.a.kind != nodeStrings && (operand.a.kind != nodeString || isEscaped(operand.a.text)) {
			return false
		}
	}
	return true
}

// inspectEdited has a string that was assembled from constants searched for payloads.
func (s *search) inspectEdited(v jsValue) {
	if v.kind == isString && v.origin().Altered() && !v.decoded() && !v.data.Short(len("eval(")) {
		s.Inspect(v.data)
	}
}

// visitDecoder evaluates a call of a decoder. If its input is not at hand, it may be in a loop, in a callback, or in
// a helper that is called with constants.
func (s *search) visitDecoder(t token) {
	v := s.visit(t, shallow)
	if v.known() && !v.unsure {
		return
	}
	first := s.chainStart(t)
	// It may take another file's payload from there, or be handed it.
	s.ask(v.origin())
	s.Takes(rules.Payload, span(t.Start, t.End()))
	s.visitAccumulator(first)
	for f := s.functionAround(first); f != nil && !s.helpers[f] && !s.Exhausted(); f = s.functionAround(first) {
		remember(&s.helpers, f, true)
		f.decodes = true
		open, _ := s.around(f.start, f.end)
		if open.Text == "," {
			open = s.listHead(open)
		}
		if call, _ := s.immediateCall(f); !call.None() {
			if s.startsConstant(s.after(call)) && !s.firstIn(s.after(call)).IsName() {
				s.visit(call, shallow)
			}
			return
		}
		if b := s.bindingOf(f); b != nil {
			remember(&s.followed, b.name, true)
			s.visitCalls(b, f)
		}
		// codes.map(code => String.fromCharCode(code))
		if open.Text != "(" || !takesCallback[s.before(open).Text] {
			return
		}
		if first = s.chainStart(open); s.visit(first, shallow).known() {
			return
		}
		s.visitAccumulator(first)
	}
}

var takesCallback = engine.WordSet("map forEach reduce from replace replaceAll")

// visitAccumulator evaluates the variable that an operand is added to, as in text += …, text = text + … or list.push(…).
func (s *search) visitAccumulator(first token) {
	boundary := s.before(s.expressionStart(first))
	for s.groups(boundary) && !s.Exhausted() {
		boundary = s.before(s.expressionStart(boundary))
	}
	target := s.lastIn(s.before(boundary))
	if boundary.Text == "(" && target.Text == "push" {
		target = s.receiverOf(s.before(target))
	} else if boundary.Text != "+=" && (boundary.Text != "=" || s.firstIn(s.after(boundary)).Text != target.Text) {
		return
	}
	if target.IsName() && !isDot(s.before(target)) {
		b := s.resolve(target.Text, target.Start)
		s.settle(func() { s.state(b, s.historyOf(b), len(b.writes)) }, shallow)
	}
}

// visitCalls evaluates the calls of a helper that may be given constants.
func (s *search) visitCalls(b *binding, f *function) {
	s.uses(b, func(_, next token) bool {
		return next.Text == "(" && next != f.params && s.startsConstant(s.after(next))
	}, func(name token) bool {
		s.enqueue(name)
		return true
	})
}

func (s *search) startsConstant(t token) bool {
	t = s.firstIn(t)
	next := s.after(t).Text
	s.findImports()
	return t.IsString() || s.importedNames[t.Text] || t.Text == "[" || t.IsName() && (next == ")" || next == "," || next == "[" || s.global.has(t.Text))
}

// atCoercion handles code that spells its names from the letters of "false" and the like: x[(![] + [])[0] + …]
func (s *search) atCoercion(at int) {
	if at < s.passed {
		return
	}
	list := s.firstIn(s.Next(at + 1))
	if _, plus := s.around(at, s.after(list).End()); list.Text != "[" || s.after(list).Text != "]" || plus.Text != "+" {
		return
	}
	if open := s.Enclosing('[', at); open >= 0 && s.endsOperand(s.Prev(open)) {
		s.passed = open + len(s.Read(open, s.Close(open)))
		s.enqueue(s.Next(open))
	}
}

// atOffset handles index = index - 0x1a3, by which javascript-obfuscator's accessor starts.
func (s *search) atOffset(at int) {
	name := s.lastIn(s.Prev(at))
	if name.Text == "(" && s.before(name).Text == "-" { // The offset is a sum that starts with a negative number.
		name = s.before(s.before(name))
	}
	if !name.IsName() {
		return
	}
	if equals, _ := s.beside(name); equals.Text != "=" || s.lastIn(s.before(equals)).Text != name.Text {
		return
	}
	s.begin(shallow)
	// An accessor may replace itself with an inner one.
	inner := s.enclosingFunction(at)
	if inner != nil {
		if outer := s.enclosingFunction(inner.start); outer != nil && s.replacement(outer) == inner {
			inner = outer
		}
		s.tableOf(inner)
	}
}

// atShift handles the rotation of its array, list.push(list.shift()), which outlives a later minifier.
func (s *search) atShift(at int) {
	name, link, open := s.memberAt(at)
	if link.None() || open.Text != "(" {
		return
	}
	call, _ := s.around(s.chainStart(name).Start, s.closeEnd(open.Start))
	if outer := s.before(call); call.Text != "(" || outer.Text != "push" && (outer.Text != "]" || !strings.Contains(s.lastIn(s.before(outer)).Text, "push")) {
		return
	}
	s.begin(shallow)
	if f := s.enclosingFunction(name.Start); f != nil && !s.helpers[f] {
		remember(&s.helpers, f, true)
		if checksum, _ := s.checksumIn(f); checksum != nil {
			// The checksum calls the accessor, and that reports the array. Failing that, this is what there is to show.
			if s.eval(checksum, &frame{}); len(s.rotations) == 0 {
				s.Report(rules.Fact{Row: obfuscatedRow, Span: span(checksum.start, checksum.end), Name: obfuscatedMessage})
			}
		}
	}
}

// visitKeys evaluates every computed key of an obfuscated text, where any may name a sink.
func (s *search) visitKeys() {
	s.Trail.KeepAll()
	for at := 0; ; at++ {
		i := strings.IndexByte(s.Text[at:], '[')
		if i < 0 {
			return
		}
		if at += i; !s.CanFold() {
			s.Stop(span(at, at+1), engine.LimitWork)
			return
		}
		if s.Map.At(at) == ops.Operator && s.endsOperand(s.Prev(at)) && s.after(s.Next(at+1)).Text != "]" {
			s.visit(s.Next(at), shallow)
			s.drain()
		}
	}
}
