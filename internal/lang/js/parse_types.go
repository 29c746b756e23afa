package js

import "vyred/ops"

// Types are only ever skipped.

// skipType returns the first token after the type that starts at pos.
func (p *parser) skipType(pos int) token {
	t, angles, expecting := p.Next(pos), 0, true
	for !p.Exhausted() {
		next := p.after(t)
		switch text := t.Text; {
		case text == "<":
			angles, expecting = angles+1, true
		case angles > 0 && (text == ">" || text == ">>" || text == ">>>"):
			angles, expecting = angles-len(text), false
		case isOpener(t) && (expecting || angles > 0 || text == "["):
			// (a: A) => B
			if next, expecting = p.past(t.Start), false; text == "(" && next.Text == "=>" {
				next, expecting = p.after(next), true
			}
		case text == "|" || text == "&" || text == "." || text == "typeof" || text == "keyof" || text == "is" || text == "readonly":
			expecting = true
		case angles > 0 && mayBeInTypeArguments(t) || expecting && t.Class != ops.Operator && !t.None():
			next, expecting = p.after(p.groupEnd(t)), false
		default:
			return t
		}
		t = next
	}
	return t
}

// mayBeInTypeArguments tells Map<A, B> from a < b && c.
func mayBeInTypeArguments(t token) bool {
	switch t.Text {
	case ",", "?", ":", "=", "=>", "-", "...":
		return true
	}
	return t.Class != ops.Operator && !t.None()
}

// beforeTypeArguments returns the token before the angle brackets that a token closes, or else that token.
func (p *parser) beforeTypeArguments(closer token) token {
	for t, depth := closer, 0; !p.Exhausted(); t = p.before(p.groupStart(t)) {
		switch t.Text {
		case ">", ">>", ">>>":
			depth += len(t.Text)
		case "<":
			if depth--; depth == 0 {
				return p.before(t)
			}
		case ")", "]", "}", "|", "&", ".":
		default:
			if !mayBeInTypeArguments(t) {
				return closer
			}
		}
	}
	return closer
}

// continuesType reports whether a token can be the one before another in a type or in the head of a class.
func (p *parser) continuesType(left, right token) bool {
	joins := func(t token) bool {
		switch t.Text {
		case "|", "&", ".", "<", ",", ":", "?", "=", "=>", "extends", "implements", "is", "keyof", "typeof", "readonly", "asserts", "infer":
			return true
		}
		return false
	}
	switch {
	case left.Text == "=" && p.Language == JavaScript, left.Text == "," && p.Language == JavaScript:
		return false
	case joins(left):
		return true
	case left.Text == "}" || left.Text == ")":
		// A block or a head ends here, unless a type goes on.
		return joins(right) || right.Text == ">" || right.Text == "[" || left.Text == ")" && right.Text == "{" && !p.isControlHead(max(0, p.Open(left.Start)))
	case left.Class == ops.Operator && left.Text != "]" && left.Text[0] != '>', left.None(), left.Text == "function", left.Text != "void" && leads(left.Text):
		return false
	}
	return joins(right) || right.Class == ops.Operator
}
