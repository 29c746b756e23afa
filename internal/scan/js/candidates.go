package js

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"vyred/internal/scan/blob"
	"vyred/internal/scan/core"
	"vyred/ops"
)

// checker holds the patterns of one set of sinks, and what to do at a match of each.
type checker struct {
	*world
	patterns []ops.Pattern
	handlers []func(a *analysis, at int)
	// words maps each name whose every occurrence in code is matched to its pattern.
	words map[string]int32
}

// analysis is the state of the rules for one unit. Its maps are made when first needed.
type analysis struct {
	*core.Unit
	*checker
	matches []ops.Match

	// What has been parsed.
	nodes       []node
	nesting     int
	expressions map[int]*node
	heads       map[int]token
	functions   map[int]*function
	owners      map[int]*function

	// What is known of names.
	names      map[string]*nameInfo
	searched   int
	index      map[string][]int32
	properties map[string]value
	with       core.Span
	withObject *entity

	// The evaluator.
	effort               effort
	tooDeep              bool
	idled                int
	depth, hops, callers int
	started, allowed     int
	characters           map[*core.Datum]units
	objects              map[*node]map[string]*node
	regexps              map[string]*regexp.Regexp
	rotations            map[int]int

	// The search. seen holds the effort with which a chain was evaluated.
	seen          map[int]effort
	queue         []token
	followedNames map[string]bool
	helpers       map[*function]bool
	// members holds methods such as write and exec, which matter only if the document escaped or a module was loaded.
	members                  []int
	escaped, loaded, decodes bool
	harmlessSpots            []spot
	escapedEnd               int
}

func compile(own []core.Sink) core.Checker {
	c := &checker{world: newWorld(own), words: map[string]int32{}}
	names, literals := ops.Classes(ops.Identifier), ops.Classes(ops.String)
	add := func(classes ops.ClassSet, handle func(*analysis, int), texts ...string) {
		for _, text := range texts {
			word := blob.IsWord(text[0]) && blob.IsWord(text[len(text)-1])
			if _, known := c.words[text]; known {
				continue
			} else if word && classes.Has(ops.Identifier) {
				c.words[text] = int32(len(c.patterns))
			}
			c.patterns, c.handlers = append(c.patterns, ops.Pattern{Text: text, Word: word, Classes: classes}), append(c.handlers, handle)
		}
	}
	add(names, (*analysis).atGlobal, "window", "self", "globalThis", "global", "document")
	add(names, (*analysis).atGlobalKey, "top[", "parent[", "frames[", "this[")
	add(names|literals, (*analysis).atModule, "child_process", "vm")
	for _, name := range slices.Sorted(maps.Keys(c.byName)) {
		// The rest of a module's functions are found by following the module.
		if e := c.byName[name]; e.sink != nil && (name == "exec" || name == "execSync" || c.childProcess.members[name] != e && c.vm.members[name] != e) {
			add(names|literals, (*analysis).atSink, name)
		}
	}
	add(names|literals, (*analysis).atConstructor, "constructor")
	add(names, (*analysis).atRequire, "require", "import")
	add(names|literals, (*analysis).atDecoder, "atob", "unescape", "decodeURIComponent", "decodeURI", "fromCharCode", "fromCodePoint", "Buffer", "TextDecoder")
	add(names|literals, (*analysis).atJoin, "join")
	add(names|literals, (*analysis).atShift, "shift")
	add(names, (*analysis).atEscapedName, `\u`)
	add(names, (*analysis).atAwait, "await", "yield")
	add(names, (*analysis).atLet, "let")
	add(ops.Classes(ops.Comment), (*analysis).atHTMLComment, "<!--", "-->")
	add(literals, (*analysis).atEscapedString, `\x`, `\u00`, `\u{`, `\1`)
	add(literals, (*analysis).atLiteralMethod, `".`, `'.`, "`.")
	add(literals, (*analysis).atLiteralEnd, `"+`, `" +`, `'+`, `' +`, "`+", "` +", `HTML"`, `HTML'`, `${"`, `${'`)
	add(ops.Classes(ops.Operator), (*analysis).atPlus, `+ "`, `+ '`)
	add(ops.Classes(ops.Operator), (*analysis).atOffset, "-0x", "- 0x", "-(0x", "-(-0x", "- (0x", "- (-0x", "![]+[]")
	return c
}

func (c *checker) Patterns() []ops.Pattern { return c.patterns }

func (c *checker) Check(u *core.Unit, matches []ops.Match) {
	checkTypeSyntax(u)
	if len(matches) == 0 {
		return
	}
	a := &analysis{Unit: u, checker: c, matches: matches}
	for _, m := range matches {
		if u.Exhausted() {
			return
		}
		if c.handlers[m.Pattern](a, int(m.Start)); len(a.queue) > 0 {
			a.drain()
		}
	}
	for _, at := range a.members {
		if name := a.Next(at); (a.escaped && a.document.members[name.Text] != nil || a.loaded && a.childProcess.members[name.Text] != nil) && !u.Exhausted() {
			a.visit(name, a.ifShort(deep))
			a.drain()
		}
	}
	a.rereadHarmlessSpots()
}

// word returns the name at a match, unless the match is in a string or is only part of a name.
func (a *analysis) word(at int) (token, bool) {
	if a.Map.At(at) != ops.Identifier || at > 0 && a.Map.At(at-1) == ops.Identifier {
		return token{}, false
	}
	return a.Next(at), true
}

// wholeString returns the literal that a matched word fills, and the word.
func (a *analysis) wholeString(at int) (literal token, word string, ok bool) {
	end := at
	for end < len(a.Text) && blob.IsWord(a.Text[end]) {
		end++
	}
	start := at - 1
	if strings.HasSuffix(a.Text[:at], "node:") {
		start -= len("node:")
	}
	if a.Map.At(at) != ops.String || start < 0 || end == len(a.Text) || a.Text[start] != a.Text[end] || !strings.ContainsAny(a.Text[end:end+1], "\"'`") {
		return token{}, a.Text[at:end], false
	}
	literal = a.At(at)
	return literal, a.Text[at:end], literal.Start == start
}

// member returns the token that names a member at a match: the name after a dot, or a key's bracket.
func (a *analysis) memberAt(at int) (name, next token, ok bool) {
	if name, ok = a.word(at); ok {
		return name, a.after(name), isDot(a.before(name))
	}
	if literal, _, whole := a.wholeString(at); whole && a.before(literal).Text == "[" && a.after(literal).Text == "]" {
		return a.before(literal), a.after(a.after(literal)), true
	}
	return name, next, false
}

func (a *analysis) atGlobal(at int) {
	name, ok := a.word(at)
	if !ok || name.Text != "document" && name.End+1 < len(a.Text) && a.Text[name.End] == '.' {
		return
	}
	next := a.after(name)
	if isDot(next) {
		// Members that matter are candidates themselves.
		if member := a.after(next); member.Text != "[" && (name.Text != "document" || member.Text != "defaultView") {
			return
		}
	} else if next.Text != "[" {
		prev := a.before(name)
		if isDot(prev) {
			prev = a.before(a.chainStart(name))
		}
		switch prev.Text {
		case "=", "||", "??", "?", ":", "(", ",", "&&", "return", "=>", "[", "{":
		default:
			return
		}
		if a.escaped = a.escaped || name.Text == "document"; next.Text == "=" || next.Text == "&&" || precedence(next.Text) == 6 || next.Text == ":" && prev.Text != "?" || prev.Text == "{" || !a.mayBeKept(name, prev, next) {
			return
		}
	}
	a.visit(name, plain)
}

// mayBeKept rules out the commonest ways in which a global is named and goes nowhere that is followed: as a
// parameter, as an argument of a function that is written elsewhere, and as a member of something else.
func (a *analysis) mayBeKept(name, prev, next token) bool {
	if dot := a.before(name); isDot(dot) {
		owner := a.before(dot).Text
		return a.global.members[owner] == a.global || namesWindow(owner) || owner == ")"
	}
	if prev.Text != "(" && prev.Text != "," || next.Text != ")" && next.Text != "," {
		return true
	}
	if prev.Text == "," {
		prev = a.listHead(prev)
	}
	switch callee := a.before(prev); callee.Text {
	case "}", ")", "call", "with", "get", "getOwnPropertyDescriptor":
		return true
	default:
		return prev.Text == "(" && !callee.IsName()
	}
}

func (a *analysis) atGlobalKey(at int) {
	if name, ok := a.word(at); ok {
		// A lone name as the key is followed from where it is given its value.
		if key := a.Next(name.End + 1); key.IsString() && a.after(key).Text != "]" || key.IsName() && (a.after(key).Text == "(" || a.after(key).Text == "+" && a.after(a.after(key)).Class != ops.Number) {
			a.visit(name, plain)
		}
	}
}

func (a *analysis) atModule(at int) {
	if name, ok := a.word(at); ok {
		if next := a.after(name); !isDot(a.before(name)) && isDot(next) && a.global.members[name.Text].has(a.after(next).Text) {
			a.visit(name, plain)
		}
		return
	}
	literal, _, whole := a.wholeString(at)
	switch prev := a.before(literal); {
	case !whole:
	case prev.Text == "from":
		first := prev
		for i := 0; i < 8 && first.Text != "import" && !first.None(); i++ {
			first = a.before(a.groupStart(first))
			if first.Text == "}" {
				first = a.groupStart(first)
			}
		}
		if first.Text == "import" {
			a.begin(plain)
			a.followPattern(a.after(first), prev.Start)
		}
	case prev.Text == "(":
		a.visit(prev, plain)
		if then := a.after(a.past(prev.Start)); then.Text == "then" {
			if f := a.functionStartingAt(a.after(a.after(then))); f != nil {
				a.followPattern(f.params, f.body)
			}
		}
	default:
		a.visit(literal, plain)
	}
}

func (e *entity) has(member string) bool { return e != nil && e.members[member] != nil }

func (a *analysis) atSink(at int) {
	name, ok := a.word(at)
	if !ok {
		a.atSinkInString(at)
		return
	}
	e := a.byName[name.Text]
	if e == nil {
		return
	}
	prev, next := a.before(name), a.after(name)
	switch {
	case e.sink.use == setsMarkup:
		a.atMarkupProperty(e, name, prev, next)
	case e.sink.use == runsString && next.Text == "(" && !a.mayBeText(a.after(next)):
	case !isDot(prev):
		if a.global.members[name.Text] != nil && a.isReference(e, name, prev, next) {
			a.visit(name, plain)
		}
	case a.document.members[name.Text] == e || a.childProcess.members[name.Text] == e:
		receiver := a.before(prev)
		if receiver.Text == "!" {
			receiver = a.before(receiver)
		}
		if strings.HasSuffix(receiver.Text, "ocument") || receiver.Text == ")" && e.sink.use == takesMarkup && a.escaped {
			a.visit(name, deep)
		} else {
			a.escaped = a.escaped || len(a.members) == 0 && strings.Contains(a.Text[max(0, at-512):at], "Document")
			a.members = append(a.members, at)
		}
	case e.sink.use == runsString:
		if next.Text == "(" || a.global.members[a.before(prev).Text] == a.global {
			a.visit(name, plain)
		}
	case e != a.function || next.Text == "(" || !isDot(next) && a.global.members[a.before(prev).Text] != nil:
		a.visit(name, deep)
	}
}

// mayBeText evaluates what a timer is given before anything else, since it is nearly always a function.
func (a *analysis) mayBeText(first token) bool {
	switch first.Text {
	case "function", "async", "this", ")":
		return false
	case "(":
		if next := a.after(first); next.Text == ")" || next.Text == "function" || next.Text == "(" && a.after(next).Text == ")" {
			return false
		}
	}
	a.begin(a.effortFor(first))
	v := a.eval(a.expression(first.Start), nil)
	return v.kind == isString || v.decoded()
}

// isReference tells a use of a global from a key, a label, a declaration, a type or a word in a sentence.
func (a *analysis) isReference(e *entity, name, prev, next token) bool {
	if prev.IsName() && !leads(prev.Text) && !a.LineBreakBetween(prev.End, name.Start) || prev.Text == "function" || declares(prev.Text) {
		return false
	}
	if next.Text == "(" || next.Text == "<" {
		return !a.declaresMethod(name, next)
	}
	if isDot(next) {
		member := a.after(next).Text
		return member == "(" || member == "call" || member == "apply" || member == "bind" || member == "[" || member == "constructor"
	}
	if next.IsString() && next.Text[0] == '`' || next.Text == "[" && a.after(next).Text != "]" || next.Text == "!" && a.after(next).Text == "(" {
		return true
	}
	if next.Text == ":" && prev.Text != "?" || next.Text == "?" && (a.after(next).Text == ":" || a.after(next).Text == "(") || assigns(next.Text) || next.Text == "=>" ||
		next.IsName() && next.Text != "as" && !a.LineBreakBetween(name.End, next.Start) || prev.Text == "<" || prev.Text == "-" || next.Text == "-" {
		return false
	}
	if e.path == "eval" {
		// A member of a class, an enum or an export list.
		open := a.Enclosing('{', name.Start)
		return !a.startsMember(name) || open < 0 || !a.isClassBody(open) && a.Prev(open).Text != "export" && a.before(a.Prev(open)).Text != "enum" && a.past(open).Text != "from"
	}
	if e.sink.use == runsString && len(a.Text) > shortText {
		return false
	}
	return prev.Text == "=" || prev.Text == "(" || prev.Text == "||" || prev.Text == "," && next.Text == ")" || prev.Text == "?"
}

// declaresMethod reports whether a name and its parenthesis start a method or a signature.
func (a *analysis) declaresMethod(name, open token) bool {
	if !a.startsMember(name) {
		return false
	}
	if open.Text == "<" {
		if open = a.skipType(open.Start); open.Text != "(" {
			return true
		}
	}
	if f := a.functionAt(open); f != nil && !f.arrow {
		return true
	}
	if second := a.after(a.after(open)); a.past(open.Start).Text == ":" || second.Text == ":" && a.after(open).IsName() {
		return true
	}
	return a.Language != JavaScript && a.before(name).Text != "," && a.before(name).Text != "*" && a.isClassBody(max(0, a.Enclosing('{', name.Start)))
}

func (a *analysis) atMarkupProperty(e *entity, name, prev, next token) {
	a.begin(plain)
	v := value{kind: isEntity, entity: e, at: span(name.Start, name.End)}
	switch {
	case isDot(prev):
		a.checkAssignment(v, name.End, nil)
	case next.Text == "=":
		// An attribute follows a tag's name or another attribute.
		if a.after(next).Text == "{" && !declares(prev.Text) && (prev.IsName() || prev.IsString() || prev.Text == "}") {
			a.checkAssigned(v, a.expression(a.after(next).End), nil)
		}
	case next.Text == ":" && (prev.Text == "{" || prev.Text == ","):
		open := a.Enclosing('{', name.Start)
		if open < 0 || a.past(open).Text == "=" || a.isClassBody(open) {
			return
		}
		source := a.expression(next.End)
		if call := a.Enclosing('(', open); a.Prev(max(0, call)).Text == "assign" || name.Text == "dangerouslySetInnerHTML" && (source.kind == nodeObject || call >= 0 && a.functionAt(a.Next(call)) == nil && source.kind == nodeName) {
			a.checkAssigned(v, source, nil)
		}
	}
}

// atSinkInString handles a sink's name as a key, and a call that is spelled out in a longer string.
func (a *analysis) atSinkInString(at int) {
	literal, word, whole := a.wholeString(at)
	e := a.byName[word]
	if e == nil || a.Map.At(at) != ops.String {
		return
	}
	if whole {
		if prev := a.before(literal); prev.Text == "[" && (a.endsOperand(a.before(prev)) || isDot(a.before(prev))) {
			if assigns(a.after(a.after(literal)).Text) == (e.sink.use == setsMarkup) {
				a.visit(prev, deep)
			}
		} else if prev.Text == "=" && !everyday[word] && a.before(prev).IsName() && !isDot(a.before(a.before(prev))) {
			a.visit(literal, plain)
		}
		return
	}
	before, after := a.Text[:at], strings.TrimLeft(a.Text[at+len(word):min(len(a.Text), at+len(word)+8)], " ")
	start, owner := at, strings.TrimSuffix(e.sink.path, word)
	switch {
	case e.sink.use == setsMarkup:
		if after = strings.TrimPrefix(after, "+"); !strings.HasPrefix(after, "=") || strings.HasPrefix(after, "==") {
			return
		}
	case !strings.HasPrefix(after, "(") || e.sink.use == runsString && !strings.ContainsAny(after[1:min(2, len(after))], "\"'\\`"):
		return
	case owner == "":
		if strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "window.") && !strings.HasSuffix(before, "globalThis.") {
			return
		}
	case owner != "*.":
		if start -= len(owner); !strings.HasSuffix(before, owner) || start > 0 && blob.IsWord(a.Text[start-1]) {
			return
		}
	}
	a.Report(core.Hit{Rule: e.sink.rule, Severity: core.Hint, Span: span(start, at+len(word)), Quoted: true, Sink: true,
		Evidence: span(start, at+len(word)+len(after)), Message: e.path + " is spelled out in a string that nothing is seen to run"})
}

func (a *analysis) atConstructor(at int) {
	if a.Map.At(at) == ops.Identifier && (at < 2 || a.Text[at-1] != '.' && !isDot(a.Prev(at))) {
		return
	}
	name, next, ok := a.memberAt(at)
	if !ok {
		if literal, _, whole := a.wholeString(at); whole && a.before(literal).Text == "=" {
			a.visit(literal, plain)
		}
		return
	}
	receiver := a.before(name)
	if isDot(receiver) {
		receiver = a.before(receiver)
	}
	switch {
	case isCloser(receiver) || receiver.Text == "constructor" || nativeMethods[receiver.Text] && isDot(a.before(receiver)):
		a.visit(name, a.ifShort(plain))
	case receiver.Text != "this" && (next.Text == "(" || next.IsString()) && (len(a.Text) <= shortText || a.after(next).IsString()):
		a.visit(name, plain)
	}
}

func (a *analysis) atRequire(at int) {
	name, ok := a.word(at)
	if !ok {
		return
	}
	if rest := a.Text[name.End:]; len(rest) > 1 && rest[0] == ' ' && (rest[1] == '{' || blob.IsLetter(rest[1])) {
		return
	}
	open := a.after(name)
	if open.Text != "(" {
		if name.Text == "require" && !isDot(open) && a.before(name).Text == "=" {
			a.visit(name, plain)
		}
		return
	}
	// A plain name needs no evaluator.
	if literal := a.after(open); literal.IsString() && len(literal.Text) > 2 && a.after(literal).Text == ")" && !strings.ContainsAny(literal.Text, `\,`) {
		a.noteTarget(literal.Text[1:len(literal.Text)-1], name.Text == "import")
	} else if a.before(name).Text != "function" && !a.declaresMethod(name, open) {
		a.visit(name, a.ifShort(plain))
	}
}

func (a *analysis) atDecoder(at int) {
	name, next, isMember := a.memberAt(at)
	switch {
	case name.None() || name.Text != "[" && a.before(name).Text == "function":
	case name.Text == "Buffer":
		if member := a.after(next).Text; isDot(next) && member == "from" || next.Text == "[" && member != "]" || next.Text == "(" {
			a.visitDecoder(name)
		}
	case strings.HasPrefix(name.Text, "fromC") && len(a.Text) > shortText && !a.mayDecodeConstants(name, next):
		a.decodes = true
	case next.Text == "(" || isDot(next) || next.IsString() || isMember || name.Text == "atob":
		a.visitDecoder(name)
	}
}

// mayDecodeConstants tells the uses of fromCharCode that decoders make from those of parsers.
func (a *analysis) mayDecodeConstants(name, next token) bool {
	first := a.after(next)
	return isDot(next) && first.Text == "apply" || first.Text == "..." || first.Text == "parseInt" || first.Class == ops.Number && a.after(first).Text == "," ||
		a.mentionsXOR(name) || strings.Contains(a.Text[max(0, name.Start-48):name.Start], "map(")
}

func (a *analysis) atJoin(at int) {
	name, open, ok := a.memberAt(at)
	if !ok || open.Text != "(" {
		return
	}
	separator := a.after(open)
	if last := a.before(a.before(name)); separator.IsString() && (len(separator.Text) == 2 || len(separator.Text) == 3 && (last.Text == "]" || last.Text == ")") && separator.Text[1] != ' ' && separator.Text[1] != ',') {
		if last.Text == ")" && a.before(a.groupStart(last)).Text == "reverse" {
			a.visitDecoder(name)
		} else if len(a.Text) <= shortText || last.IsName() && !isDot(a.before(last)) || isCloser(last) && a.before(last).IsString() {
			a.inspectEdited(a.visit(name, idle))
		}
	}
}

func (a *analysis) atEscapedName(at int) {
	if at < a.escapedEnd {
		return
	}
	name := a.At(at)
	a.escapedEnd = name.End
	plain, concealed := a.unescapeName(name.Text, span(name.Start, name.End))
	if e := a.byName[plain]; e != nil && e.sink != nil && e.sink.use == setsMarkup && !isDot(a.before(name)) {
		a.checkAssignment(value{kind: isEntity, entity: e, at: span(name.Start, name.End), data: concealed}, name.End, nil)
	}
	a.visit(name, deep)
}

// atEscapedString follows a short string that escapes may be turning into a name.
func (a *analysis) atEscapedString(at int) {
	const maxEscapedName = 256
	if at < a.escapedEnd || !blob.EscapeConceals(a.Bytes[at:]) {
		return
	}
	literal := a.At(at)
	if a.escapedEnd = literal.End; len(literal.Text) <= maxEscapedName && !closesSubstitution(literal) {
		a.visit(literal, plain)
	}
}

// atLiteralMethod handles a quote before a dot: the start of a relative path, or a literal with a method.
func (a *analysis) atLiteralMethod(at int) {
	if a.Map.At(at+1) == ops.String {
		if at > 4 && a.Text[at-1] != '(' && a.Map.At(at-1) != ops.String {
			if word := a.Prev(at).Text; word == "from" || word == "import" {
				literal := a.Next(at).Text
				a.noteTarget(literal[1:max(1, len(literal)-1)], true)
			}
		}
		return
	}
	switch method := a.Next(at + 2); method.Text {
	case "replace", "replaceAll", "concat", "slice", "substring", "substr", "toLowerCase":
		// Compilers turn templates into concat, with a variable next.
		if method.Text != "concat" || a.after(a.after(method)).IsString() {
			a.inspectEdited(a.visit(method, idle))
		}
	}
}

func (a *analysis) atLiteralEnd(at int) {
	switch a.Text[at] {
	case 'H': // A piece of innerHTML that is kept in a variable.
		if literal := a.At(at); len(literal.Text) < len(`"innerHTML"`) && a.before(literal).Text == "=" && !closesSubstitution(literal) {
			a.visit(literal, plain)
		}
	case '$':
		if piece := a.At(at); piece.End == at+2 && piece.Text[0] == '`' {
			a.inspectEdited(a.visit(piece, idle))
		}
	default:
		if a.Map.At(at+1) != ops.String {
			a.visitConcatenation(a.Next(at + 1))
		}
	}
}

// atPlus handles a sum that goes on at the start of a line.
func (a *analysis) atPlus(at int) {
	if at > 1 && a.Text[at-2] <= ' ' && a.Text[at-1] <= ' ' || at > 0 && (a.Text[at-1] == '\n' || a.Text[at-1] == '/') {
		a.visitConcatenation(a.Next(at))
	}
}
