package js

import (
	"strings"

	"vyred/internal/blob"
	"vyred/ops"
)

// These look at a match of a decoder, an escape or a seam between strings, and fold it if it may hide something.

func (a *analysis) atDecoder(at int) {
	name, next, isMember := a.memberAt(at)
	switch {
	case name.None() || name.Text != "[" && a.before(name).Text == "function":
	case name.Text == "Buffer":
		if member := a.after(next).Text; isDot(next) && member == "from" || next.Text == "[" && member != "]" || next.Text == "(" {
			a.visitDecoder(name)
		}
	case len(a.Text) > shortText && name.Text != "atob" && name.Text != "[" && !a.mayDecodeConstants(name, next):
		a.decodes = true
	case next.Text == "(" || isDot(next) || next.IsString() || isMember || name.Text == "atob":
		a.visitDecoder(name)
	}
}

// mayDecodeConstants tells the uses of a decoder that a disguise makes from those that a parser does.
func (a *analysis) mayDecodeConstants(name, next token) bool {
	first := a.after(next)
	switch {
	case name.Text == "TextDecoder" || strings.HasPrefix(name.Text, "inflate") || name.Text == "gunzipSync":
		return strings.Contains(a.Text[name.End:min(len(a.Text), name.End+64)], "([")
	case !strings.HasPrefix(name.Text, "fromC"):
		return first.IsString()
	}
	before := a.Text[max(0, name.Start-64):name.Start]
	return isDot(next) && first.Text == "apply" || first.Text == "..." && a.after(first).Text == "[" || first.Text == "parseInt" || first.Class == ops.Number && a.after(first).Text == "," ||
		a.mentionsXOR(name) || strings.Contains(before, "].map(") || strings.Contains(before, ").map(") || strings.Contains(before, "].reduce(")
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
		} else if len(a.Text) <= shortText || last.IsName() && a.isListOfStrings(last) || isCloser(last) && a.before(last).IsString() && a.before(a.before(last)).Text != "+" {
			a.inspectEdited(a.visit(name, idle))
		}
	}
}

// isListOfStrings reports whether a name is given an array of literals just above.
func (a *analysis) isListOfStrings(name token) bool {
	if isDot(a.before(name)) {
		return false
	}
	for _, at := range a.search(nil, name.Text, max(0, name.Start-nearby/4), name.Start) {
		if equals := a.Next(int(at) + len(name.Text)); equals.Text == "=" && a.after(equals).Text == "[" && a.after(a.after(equals)).IsString() {
			return true
		}
	}
	return false
}

func (a *analysis) atEscapedName(at int) {
	if at < a.escapedEnd {
		return
	}
	name := a.At(at)
	a.escapedEnd = name.End
	plain, concealed := a.unescapeName(name.Text, span(name.Start, name.End))
	if e := a.byName[plain]; e.isAssigned() && !isDot(a.before(name)) {
		a.checkAssignment(jsValue{kind: isEntity, entity: e, at: span(name.Start, name.End), data: concealed}, name.Start, name.End, nil)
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
	a.escapedEnd = literal.End
	if prev := a.before(literal); prev.Text == "from" || prev.Text == "import" {
		a.load(text(a.Literal(at)), span(literal.Start, literal.End))
		a.followImport(prev)
	} else if len(literal.Text) <= maxEscapedName && !closesSubstitution(literal) {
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
		if piece := a.At(at); piece.End == at+2 && piece.Text[0] == '`' && !a.endsOperand(a.before(piece)) {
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
