package js

import (
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/rules"
	"vyred/ops"
)

// These look at a match of a sink's name, or of an object that leads to one, and evaluate it if it may matter.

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
		// The members of an alias that matter are candidates themselves, so only its keys are left to find.
		if next.Text == "?" || !a.isAliasUsed(name, "%s[") && (name.Text != "document" || !a.isAliasWritten(name)) {
			return
		}
	} else if isDot(a.before(name)) && !a.mayBeKept(name, name, next) {
		return
	}
	a.visit(name, plain)
}

// isAliasUsed reports whether the expression with a token is assigned to a name that is then used in some
// form, in which %s stands for the name. A long text is searched only nearby; a short one is not searched.
func (a *analysis) isAliasUsed(t token, form string) bool {
	if len(a.Text) <= shortText {
		return true
	}
	equals := a.before(a.expressionStart(t))
	alias := a.before(equals)
	return alias.Text == "get" || alias.Text == "with" || equals.Text == "=" && (alias.Text == "}" ||
		alias.IsName() && strings.Contains(a.Text[t.End:min(len(a.Text), t.End+nearby/4)], strings.Replace(form, "%s", alias.Text, 1)))
}

// isAliasWritten reports whether the expression with a token is assigned to a name that write is a member of.
func (a *analysis) isAliasWritten(t token) bool {
	const maxWrites = 256
	alias := a.before(a.before(a.expressionStart(t))).Text + "."
	for _, method := range []string{"write", "writeln"} {
		all := a.occurrences(method, 0, len(a.Text))
		if len(all) > maxWrites || slices.ContainsFunc(all, func(at int32) bool { return strings.HasSuffix(a.Text[:at], alias) }) {
			return true
		}
	}
	return false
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
	if name := a.At(at); name.Text == "this" || a.global.members[name.Text] == a.global {
		// A lone name as the key is followed from where it is given its value.
		if key := a.Next(name.End + 1); key.IsString() && a.after(key).Text != "]" || key.IsName() && (a.after(key).Text == "(" && a.effortFor(key) == deep || a.after(key).Text == "+" && a.after(a.after(key)).Class != ops.Number) {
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
		a.followImport(prev)
	case prev.Text == "(" && a.after(literal).Text == ")":
		a.visit(prev, plain)
		if then := a.after(a.past(prev.Start)); then.Text == "then" {
			if f := a.functionStartingAt(a.after(a.after(then))); f != nil {
				a.followPattern(f.params, f.body)
			}
		}
	case a.isAliasUsed(literal, "(%s)"):
		a.visit(literal, plain)
	}
}

// followImport follows the names that the import statement with a from declares.
func (a *analysis) followImport(from token) {
	first := from
	for i := 0; i < 8 && first.Text != "import" && !first.None(); i++ {
		first = a.before(a.groupStart(first))
	}
	if first.Text == "import" {
		a.begin(plain)
		a.followPattern(a.after(first), from.Start)
	}
}

func (a *analysis) effortFor(token) effort { return deep }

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
	case e.isAssigned():
		a.atMarkupProperty(e, name, prev, next)
	case e.is(rules.RunsIfString) && next.Text == "(" && !a.mayBeText(a.after(next)):
	case !isDot(prev):
		if a.global.members[name.Text] != nil && a.isReference(e, name, prev, next) {
			a.visit(name, plain)
		}
	case a.document.members[name.Text] == e || a.childProcess.members[name.Text] == e:
		receiver := a.before(prev)
		if receiver.Text == "!" {
			receiver = a.before(receiver)
		}
		if strings.HasSuffix(receiver.Text, "ocument") || receiver.Text == ")" && e.is(rules.ParsesMarkup) && a.escaped {
			a.visit(name, deep)
		} else {
			a.escaped = a.escaped || len(a.members) == 0 && strings.Contains(a.Text[max(0, at-512):at], "Document")
			a.members = append(a.members, at)
		}
	case e.is(rules.RunsIfString):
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
		next.IsName() && next.Text != "as" && !a.LineBreakBetween(name.End, next.Start) || prev.Text == "<" || prev.Text == "/" && next.Text == ">" || prev.Text == "-" || next.Text == "-" {
		return false
	}
	if e.path == "eval" {
		// A member of a class, an enum or an export list.
		open := a.Enclosing('{', name.Start)
		return !a.startsMember(name) || open < 0 || !a.isClassBody(open) && a.Prev(open).Text != "export" && a.before(a.Prev(open)).Text != "enum" && a.past(open).Text != "from"
	}
	if e.is(rules.RunsIfString) && len(a.Text) > shortText {
		return prev.Text == "="
	}
	return prev.Text == "=" && next.Text != "|" || prev.Text == "(" && (next.Text == ")" || len(a.Text) <= shortText || a.before(prev).Text == "construct") || prev.Text == "||" || prev.Text == "," && next.Text == ")" || prev.Text == "?"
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
	v := jsValue{kind: isEntity, entity: e, at: span(name.Start, name.End)}
	switch {
	case isDot(prev):
		a.checkAssignment(v, name.Start, name.End, nil)
	case next.Text == "=":
		// An attribute follows a tag's name or another attribute.
		if a.after(next).Text == "{" && !declares(prev.Text) && (prev.IsName() || prev.IsString() || prev.Text == "}") {
			a.checkAssigned(v, a.expression(a.after(next).End), nil, rules.Fact{})
		}
	case next.Text == ":" && (prev.Text == "{" || prev.Text == ","):
		open := a.Enclosing('{', name.Start)
		if open < 0 || a.past(open).Text == "=" || a.isClassBody(open) {
			return
		}
		source := a.expression(next.End)
		if call := a.Enclosing('(', open); a.Prev(max(0, call)).Text == "assign" || name.Text == "dangerouslySetInnerHTML" && (source.kind == nodeObject || call >= 0 && a.functionAt(a.Next(call)) == nil && source.kind == nodeName) {
			a.checkAssigned(v, source, nil, rules.Fact{})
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
			if assigns(a.after(a.after(literal)).Text) == (e.isAssigned()) {
				a.visit(prev, deep)
			}
		} else if prev.Text == "=" && !everyday[word] && a.before(prev).IsName() && !isDot(a.before(a.before(prev))) && a.isAliasUsed(literal, "[%s]") {
			a.visit(literal, plain)
		}
		return
	}
	before, after := a.Text[:at], strings.TrimLeft(a.Text[at+len(word):min(len(a.Text), at+len(word)+8)], " ")
	start, owner := at, strings.TrimSuffix(strings.TrimPrefix(e.sinks[0].Module+"."+e.sinks[0].Path, "."), word)
	switch {
	case e.isAssigned():
		if after = strings.TrimPrefix(after, "+"); !strings.HasPrefix(after, "=") || strings.HasPrefix(after, "==") {
			return
		}
	case !strings.HasPrefix(after, "(") || e.is(rules.RunsIfString) && !strings.ContainsAny(after[1:min(2, len(after))], "\"'\\`"):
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
	a.Report(rules.Fact{Row: e.sinks[0], Span: span(start, at+len(word)), Quoted: true, Evidence: span(start, at+len(word)+len(after))})
}

func (a *analysis) atConstructor(at int) {
	if a.Map.At(at) == ops.Identifier && (at < 2 || a.Text[at-1] != '.' && !isDot(a.Prev(at))) {
		return
	}
	name, next, ok := a.memberAt(at)
	if !ok {
		if literal, _, whole := a.wholeString(at); whole && a.before(literal).Text == "=" && a.isAliasUsed(literal, "[%s]") {
			a.visit(literal, plain)
		}
		return
	}
	receiver := a.before(name)
	if isDot(receiver) {
		receiver = a.before(receiver)
	}
	switch {
	case isCloser(receiver) || receiver.Text == "constructor" || receiver.Text == "prototype" && next.Text == "(" || nativeMethods[receiver.Text] && isDot(a.before(receiver)):
		if next.Text != "," && next.Text != ";" || a.isAliasUsed(name, "%s(") {
			a.visit(name, a.ifShort(plain))
		}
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
