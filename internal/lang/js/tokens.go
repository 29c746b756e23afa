package js

import (
	"vyred/internal/lex"
	"vyred/ops"
)

type token = lex.Token

func span(start, end int) lex.Span { return lex.Span{Start: start, End: end} }

func (a *analysis) before(t token) token { return a.Prev(t.Start) }

func (a *analysis) after(t token) token { return a.Next(t.End) }

// around returns the tokens before and after an operand, beyond any parentheses that only hold it.
func (a *analysis) around(start, end int) (prev, next token) {
	prev, next = a.Prev(start), a.Next(end)
	for prev.Text == "(" && next.Text == ")" && !a.endsOperand(a.before(prev)) && !a.isControlHead(prev.Start) && !a.Exhausted() {
		prev, next = a.before(prev), a.after(next)
	}
	return prev, next
}

// past returns the token after the bracket that closes the one at open.
func (a *analysis) past(open int) token { return a.Next(a.closeEnd(open)) }

func (a *analysis) closeEnd(open int) int { return min(a.Close(open)+1, len(a.Text)) }

func isDot(t token) bool { return t.Text == "." || t.Text == "?." }

func isOpener(t token) bool { return t.Text == "(" || t.Text == "[" || t.Text == "{" }

func isCloser(t token) bool { return t.Text == ")" || t.Text == "]" || t.Text == "}" }

func declares(word string) bool {
	return word == "var" || word == "let" || word == "const" || word == "using"
}

func assigns(op string) bool {
	switch op {
	case "=", "+=", "-=", "*=", "/=", "%=", "**=", "<<=", ">>=", ">>>=", "&=", "|=", "^=", "&&=", "||=", "??=":
		return true
	}
	return false
}

// leads reports whether a word is a keyword that an expression may follow.
func leads(word string) bool {
	switch word {
	case "return", "typeof", "await", "yield", "new", "in", "of", "instanceof", "else", "do", "case", "void", "delete", "throw",
		"default", "extends":
		return true
	}
	return false
}

// controls reports whether a word starts a statement with a head in parentheses.
func controls(word string) bool {
	return word == "if" || word == "for" || word == "while" || word == "switch" || word == "with"
}

func isModifier(word string) bool {
	switch word {
	case "async", "static", "get", "set", "public", "private", "protected", "readonly", "abstract", "override", "declare":
		return true
	}
	return false
}

// isControlHead reports whether the parenthesis at open belongs to an if, a loop or the like.
func (a *analysis) isControlHead(open int) bool {
	word := a.Prev(open)
	if word.Text == "await" {
		word = a.before(word)
	}
	return controls(word.Text) && !isDot(a.before(word))
}

// endsOperand reports whether a token can be the last of an operand.
func (a *analysis) endsOperand(t token) bool {
	switch t.Class {
	case ops.Identifier:
		return !leads(t.Text) && !controls(t.Text) && !declares(t.Text) || isDot(a.before(t))
	case ops.String:
		return !opensSubstitution(t)
	case ops.Number, ops.Regex:
		return true
	case ops.Operator:
		return t.Text == "]" || t.Text == ")" && !a.isControlHead(max(0, a.Open(t.Start)))
	}
	return false
}

// separated reports whether only a line break, with no semicolon, ends a statement between two tokens.
func (a *analysis) separated(left, right token) bool {
	starts := right.IsName() && right.Text != "in" && right.Text != "instanceof" && right.Text != "as" ||
		right.Class == ops.Number || right.IsString() && right.Text[0] != '`' && right.Text[0] != '}' ||
		right.Text == "!" || right.Text == "~" || right.Text == "++" || right.Text == "--"
	return starts && a.LineBreakBetween(left.End, right.Start) && (left.Text == "}" || left.Text == "++" || left.Text == "--" || a.endsOperand(left))
}

// startsStatement reports whether a token is the first of a statement that runs whenever its block does.
func (a *analysis) startsStatement(t token) bool {
	prev := a.before(t)
	return prev.None() || prev.Text == ";" || prev.Text == "{" || prev.Text == "}" || a.separated(prev, t)
}

// groupStart returns the first token of the brackets or template that t ends, or else t.
func (a *analysis) groupStart(t token) token {
	if isCloser(t) {
		if open := a.Open(t.Start); open >= 0 {
			return a.Next(open)
		}
		return token{Class: ops.Unknown}
	}
	for depth := 0; closesSubstitution(t) || depth > 0 && !t.None() && !a.Exhausted(); t = a.before(t) {
		if closesSubstitution(t) {
			if depth == 0 || !opensSubstitution(t) {
				depth++
			}
		} else if opensSubstitution(t) {
			if depth--; depth == 0 {
				break
			}
		}
	}
	return t
}

// skipExpression returns where the expression that starts at pos ends, without understanding it.
func (a *analysis) skipExpression(pos int) int {
	if end, known := a.ends[pos]; known {
		return end
	}
	// The bodies of arrows inside the expression end where it does.
	var bodies []int
	last, depth := token{Class: ops.Unknown, Start: pos, End: pos}, 0
	for t := a.Next(pos); !t.None() && !a.Exhausted(); t = a.after(last) {
		if closesSubstitution(t) {
			depth--
		}
		if depth < 0 || depth == 0 && (t.Text == "," || t.Text == ";" || isCloser(t) || !last.None() && a.separated(last, t)) {
			break
		}
		if depth == 0 && last.Text == "=>" {
			bodies = append(bodies, t.Start)
		}
		if opensSubstitution(t) {
			depth++
		}
		if last = t; isOpener(t) {
			last = a.Prev(a.closeEnd(t.Start))
		}
	}
	for _, body := range bodies {
		remember(&a.ends, body, last.End)
	}
	return last.End
}

// skipType returns the first token after the type that starts at pos.
func (a *analysis) skipType(pos int) token {
	t, angles, expecting := a.Next(pos), 0, true
	for range 96 {
		next := a.after(t)
		switch text := t.Text; {
		case text == "<":
			angles, expecting = angles+1, true
		case angles > 0 && (text == ">" || text == ">>" || text == ">>>"):
			angles, expecting = angles-len(text), false
		case isOpener(t) && (expecting || angles > 0 || text == "["):
			if next, expecting = a.past(t.Start), false; text == "(" && next.Text == "=>" {
				next, expecting = a.after(next), true
			}
		case text == "|" || text == "&" || text == "." || text == "typeof" || text == "keyof" || text == "is" || text == "readonly":
			expecting = true
		case angles > 0 && text != ";" && !t.None() || expecting && t.Class != ops.Operator && !t.None():
			expecting = false
		default:
			return t
		}
		t = next
	}
	return t
}

// listHead returns what starts the list that a comma belongs to: an opening bracket, a keyword such as
// var, or else whatever precedes the statement.
func (a *analysis) listHead(comma token) token {
	var commas []int
	right, t := comma, comma
	for steps := 0; !a.Exhausted(); steps++ {
		if t.Text == "," {
			if head, known := a.heads[t.Start]; known {
				t = head
				break
			}
			if steps >= 16 {
				commas, steps = append(commas, t.Start), 0
			}
		}
		if t = a.before(right); t.None() || t.Text == ";" || isOpener(t) || opensSubstitution(t) || a.separated(t, right) && !declares(t.Text) ||
			(declares(t.Text) || t.Text == "import" && right.Text != "(" && right.Text != ".") && !isDot(a.before(t)) {
			break
		}
		right = a.groupStart(t)
	}
	if len(commas) > 0 {
		for _, at := range append(commas, comma.Start) {
			remember(&a.heads, at, t)
		}
	}
	return t
}

// chainStart returns the first token of the members, keys and calls that t is one of.
func (a *analysis) chainStart(t token) token {
	for !a.Exhausted() {
		prev := a.before(t)
		switch {
		case isDot(prev):
			if prev = a.before(prev); prev.Text == "!" {
				prev = a.before(prev)
			}
		case t.Text != "(" && t.Text != "[" && (!t.IsString() || t.Text[0] != '`'):
			return t
		case prev.Text == "}":
			if f := a.functionOfBlock(a.Open(prev.Start)); f == nil || f.arrow || a.startsStatement(a.Next(f.start)) {
				return t
			}
		case !a.endsOperand(prev):
			return t
		}
		start := a.groupStart(prev)
		if start.None() {
			return t
		}
		if t = start; t.Text == "{" {
			if f := a.functionOfBlock(t.Start); f != nil && !f.arrow {
				return a.Next(f.start)
			}
		}
	}
	return t
}

// expressionStart returns the first token of the expression that an operand starting with t is part of. It
// gives up, and returns a token inside it, if that is far away.
func (a *analysis) expressionStart(t token) token {
	colons := 0
	var afterColon token
	for range 64 {
		prev := a.before(t)
		if prev.None() || prev.Text == "," || prev.Text == ";" || prev.Text == "=>" || prev.Text == "..." || isOpener(prev) || assigns(prev.Text) ||
			opensSubstitution(prev) || a.separated(prev, t) || prev.Text == ")" && !a.endsOperand(prev) ||
			prev.Text == "}" && t.Class != ops.Operator || prev.Text == "return" || prev.Text == "else" || prev.Text == "of" {
			break
		}
		if prev.Text == ":" {
			if colons++; colons == 1 {
				afterColon = t
			}
		} else if prev.Text == "?" && colons > 0 {
			colons--
		}
		if t = a.groupStart(prev); t.None() {
			return prev
		}
	}
	if colons > 0 { // That colon belongs to a key or a label.
		return afterColon
	}
	return t
}

func remember[K comparable, V any](m *map[K]V, key K, jsValue V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = jsValue
}
