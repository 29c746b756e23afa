package js

import (
	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/ops"
)

type nodeKind uint8

const (
	nodeBad     nodeKind = iota
	nodeTooDeep          // What lies past the limit on nesting.
	nodeName
	nodeNumber
	nodeString
	nodeStrings // A long run of plain literals with + between them.
	nodeRegex
	nodeTemplate // The contents of this and the next three are parsed when asked for. Here list holds strings and substitutions in turn.
	nodeGroup
	nodeArray
	nodeObject
	nodeFunction
	nodeChain  // a, then the links in list: members, keys and calls.
	nodeMember // text
	nodeKey
	nodeCall
	nodeUnary       // text a
	nodeUpdate      // a text, or text a
	nodeBinary      // list, where each operand but the first is a nodeOperand
	nodeOperand     // text a
	nodeConditional // a ? b : c
	nodeAssign      // a text b
	nodeProperty    // a: b
	nodeImported    // The export text, or all exports, of the module that a literal names.

	nodeBlock   // list
	nodeDeclare // list of names and assignments
	nodeIf      // a, b, else c
	nodeLoop    // for (list[0]; a; b) c
	nodeEach    // for (a of b) c
	nodeCases   // A switch on a, with the statements of all its cases in list.
	nodeJump    // text, with a for return
)

// node is part of the one expression, or function, that is being looked at.
type node struct {
	kind       nodeKind
	parsed     bool
	start, end int
	text       string
	a, b, c    *node
	list       []*node
	function   *function
	// constant is the value of a literal, once it is known.
	constant *jsValue
}

func (p *parser) newNode(kind nodeKind, start, end int, text string) *node {
	p.hold(nodeSize)
	n := p.nodes.new()
	n.kind, n.start, n.end, n.text = kind, start, end, text
	return n
}

// shortList is room enough for the links of most chains, and the operands of most sums.
const shortList = 4

// expression returns the expression, without a comma operator, that starts at or after pos.
func (p *parser) expression(pos int) *node {
	n, known := p.expressions[pos]
	if !known {
		n = p.parseAssignment(p.Next(pos))
		note(p, &p.expressions, pos, n)
	}
	return n
}

func (p *parser) parseAssignment(t token) *node {
	if p.nesting >= engine.MaxNesting || p.Exhausted() {
		return p.tooDeep(t)
	}
	p.nesting++
	n := p.parseBinary(t, logicalOr)
	switch op := p.Next(n.end); {
	case n.kind == nodeBad:
	case op.Text == "?":
		yes := p.parseAssignment(p.after(op))
		if colon := p.Next(yes.end); colon.Text == ":" {
			no, condition := p.parseAssignment(p.after(colon)), n
			n = p.newNode(nodeConditional, t.Start, no.end, "")
			n.a, n.b, n.c = condition, yes, no
		}
	case assigns(op.Text):
		source, target := p.expression(op.End()), n
		n = p.newNode(nodeAssign, t.Start, source.end, op.Text)
		n.a, n.b = target, source
	}
	p.nesting--
	return n
}

// tooDeep stands for the rest of an expression. That is nested too deeply to be worth finding the end of.
func (p *parser) tooDeep(t token) *node { return p.newNode(nodeTooDeep, t.Start, t.Start, "") }

// The levels of precedence of the binary operators, the loosest first.
const (
	logicalOr = iota + 1
	logicalAnd
	bitwiseOr
	bitwiseXOR
	bitwiseAnd
	equality
	relational
	shifting
	additive
	multiplicative
	exponential
)

// precedence is 0 for anything but a binary operator.
func precedence(op string) int {
	switch op {
	case "??", "||":
		return logicalOr
	case "&&":
		return logicalAnd
	case "|":
		return bitwiseOr
	case "^":
		return bitwiseXOR
	case "&":
		return bitwiseAnd
	case "==", "!=", "===", "!==":
		return equality
	case "<", ">", "<=", ">=", "in", "instanceof":
		return relational
	case "<<", ">>", ">>>":
		return shifting
	case "+", "-":
		return additive
	case "*", "/", "%":
		return multiplicative
	case "**":
		return exponential
	}
	return 0
}

// parseBinary keeps operators of one precedence in one list, so that a long sum is not a deep tree.
func (p *parser) parseBinary(t token, lowest int) *node {
	n := p.parseUnary(t)
	for current := 0; n.kind != nodeBad && !p.Exhausted(); {
		op := p.Next(n.end)
		if (op.Text == "as" || op.Text == "satisfies") && !p.LineBreakBetween(n.end, op.Start) {
			typed := p.newNode(nodeUnary, n.start, p.before(p.skipType(op.End())).End(), op.Text)
			typed.a, n, current = n, typed, 0
			continue
		}
		level := precedence(op.Text)
		if level < lowest {
			break
		}
		if level != current {
			first := n
			n, current = p.newNode(nodeBinary, t.Start, 0, ""), level
			n.list = append(p.lists.take(shortList)[:0], first)
		}
		var right *node
		if op.Text == "+" && len(n.list) > longSum {
			right = p.parseStrings(p.after(op))
		}
		if right == nil {
			right = p.parseBinary(p.after(op), level+1)
		}
		operand := p.newNode(nodeOperand, op.Start, right.end, op.Text)
		operand.a, n.end, n.list = right, right.end, append(n.list, operand)
	}
	return n
}

// longSum is the number of operands from which a run of literals in a sum is worth keeping as one node.
const longSum = 16

// parseStrings returns the run of literals that starts with a token, each with a + after it, or nil.
func (p *parser) parseStrings(first token) *node {
	end := first.Start
	for t := first; t.IsString() && t.Text[0] != '}' && !opensSubstitution(t) && !p.Exhausted(); {
		plus := p.after(t)
		if plus.Text != "+" || blob.HasConcealingEscape(lex.Bytes(t.Text)) {
			break
		}
		end, t = t.End(), p.after(plus)
	}
	if end <= first.End() {
		return nil
	}
	return p.newNode(nodeStrings, first.Start, end, "")
}

func (p *parser) parseUnary(t token) *node {
	kind, operand := nodeUnary, t.End()
	switch t.Text {
	case "!", "-", "+", "~", "typeof", "void", "await", "new", "delete", "...":
	case "++", "--":
		kind = nodeUpdate
	case "<": // A type assertion.
		if p.Language != TypeScript {
			return p.newNode(nodeBad, t.Start, t.Start, "")
		}
		closer := p.skipType(t.End())
		if closer.Text != ">" {
			return p.newNode(nodeBad, t.Start, t.Start, "")
		}
		operand = closer.End()
	default:
		n := p.parseChain(p.parsePrimary(t))
		if op := p.Next(n.end); (op.Text == "++" || op.Text == "--") && n.kind != nodeBad && !p.LineBreakBetween(n.end, op.Start) {
			update := p.newNode(nodeUpdate, n.start, op.End(), op.Text)
			update.a = n
			return update
		}
		return n
	}
	if p.nesting >= engine.MaxNesting {
		return p.tooDeep(t)
	}
	p.nesting++
	inner := p.parseUnary(p.Next(operand))
	p.nesting--
	n := p.newNode(kind, t.Start, inner.end, t.Text)
	n.a = inner
	return n
}

func (p *parser) parsePrimary(t token) *node {
	switch t.Class {
	case ops.Number:
		return p.newNode(nodeNumber, t.Start, t.End(), t.Text)
	case ops.Regex:
		return p.newNode(nodeRegex, t.Start, t.End(), t.Text)
	case ops.String:
		return p.parseString(t)
	}
	if f := p.functionStartingAt(t); f != nil {
		n := p.newNode(nodeFunction, t.Start, f.end, "")
		n.function = f
		return n
	}
	switch {
	case t.IsName():
		return p.newNode(nodeName, t.Start, t.End(), t.Text)
	case t.Text == "(":
		return p.newNode(nodeGroup, t.Start, p.closeEnd(t.Start), "")
	case t.Text == "[":
		return p.newNode(nodeArray, t.Start, p.closeEnd(t.Start), "")
	case t.Text == "{":
		return p.newNode(nodeObject, t.Start, p.closeEnd(t.Start), "")
	}
	return p.newNode(nodeBad, t.Start, t.Start, "")
}

func (p *parser) parseString(t token) *node {
	if closesSubstitution(t) {
		return p.newNode(nodeBad, t.Start, t.Start, "")
	}
	if !opensSubstitution(t) {
		return p.newNode(nodeString, t.Start, t.End(), t.Text)
	}
	return p.newNode(nodeTemplate, t.Start, max(t.End(), p.groupEnd(t).End()), "")
}

// pieces returns the strings and substitutions of a template in turn.
func (p *parser) pieces(n *node) []*node {
	for t := p.Next(n.start); !n.parsed && !t.None() && !p.Exhausted(); t = p.otherPiece(t, forwards) {
		if n.list = append(n.list, p.newNode(nodeString, t.Start, t.End(), t.Text)); !opensSubstitution(t) {
			break
		}
		// `${a, b}`
		inner := p.parseAssignment(p.after(t))
		for p.Next(inner.end).Text == "," && !p.Exhausted() {
			inner = p.parseAssignment(p.after(p.Next(inner.end)))
		}
		n.list = append(n.list, inner)
	}
	n.parsed = true
	return n.list
}

// parseChain adds the members, keys and calls that follow a primary expression.
func (p *parser) parseChain(primary *node) *node {
	n := primary
	if primary.kind == nodeBad && primary.text == "" || primary.kind == nodeFunction && primary.function.arrow {
		return n
	}
	for end := n.end; !p.Exhausted(); {
		t := p.Next(end)
		if t.Text == "!" && (t.Start == end || p.Language != JavaScript && !p.LineBreakBetween(end, t.Start)) {
			t = p.after(t)
		}
		if t.Text == "<" && p.Language != JavaScript {
			if closer := p.skipType(t.Start); closer.Text == "(" {
				t = closer
			}
		}
		dotted := isDot(t)
		if dotted {
			t = p.after(t)
		}
		var link *node
		switch {
		case dotted && t.IsName():
			link = p.newNode(nodeMember, t.Start, t.End(), t.Text)
		case t.Text == "[":
			link = p.newNode(nodeKey, t.Start, p.closeEnd(t.Start), "")
		case t.Text == "(":
			link = p.newNode(nodeCall, t.Start, p.closeEnd(t.Start), "")
		case t.IsString() && t.Text[0] == '`':
			template := p.parseString(t)
			link = p.newNode(nodeCall, t.Start, template.end, "")
			link.list, link.parsed = []*node{template}, true
		default:
			return n
		}
		if n == primary {
			n = p.newNode(nodeChain, primary.start, 0, "")
			n.a, n.list = primary, p.lists.take(shortList)[:0]
		}
		end, n.end, n.list = link.end, link.end, append(n.list, link)
	}
	return n
}

// items returns what commas separate between a node's brackets.
func (p *parser) items(n *node) []*node {
	if !n.parsed {
		first := len(p.pending)
		p.eachItem(n, func(item *node) bool {
			p.pending = append(p.pending, item)
			return true
		})
		n.parsed, n.list = true, p.listed(first)
	}
	return n.list
}

// eachItem parses the items between a node's brackets one by one, and keeps none.
func (p *parser) eachItem(n *node, yield func(*node) bool) {
	open, end := n.start, n.end
	if n.kind == nodeGroup {
		open, end = p.innermost(open, end)
	}
	for t := p.Next(open + 1); t.Start < end && !isCloser(t) && t.Text != ";" && !p.Exhausted(); t = p.after(t) {
		var item *node
		if n.kind == nodeObject {
			item = p.parseProperty(t)
		} else {
			item = p.parseAssignment(t)
		}
		if !yield(item) {
			return
		}
		if t = p.Next(item.end); t.Text != "," && t.End() < end && !isCloser(t) && p.Close(open) < len(p.Text) {
			t = p.Next(p.skipExpression(item.end))
		}
		if t.Text != "," {
			return
		}
	}
}

func (p *parser) parseProperty(t token) *node {
	if t.Text == "..." {
		return p.parseAssignment(t)
	}
	// async send() { … }
	if next := p.after(t); t.Text == "async" && next.IsName() {
		t = next
	}
	n := p.newNode(nodeProperty, t.Start, t.End(), "")
	if n.a = p.newNode(nodeMember, t.Start, t.End(), t.Text); t.Text == "[" {
		n.a = p.newNode(nodeKey, t.Start, p.closeEnd(t.Start), "")
	} else if !t.IsName() {
		n.a = p.parsePrimary(t)
	}
	switch next := p.Next(n.a.end); {
	case next.Text == ":":
		n.b = p.parseAssignment(p.after(next))
	case next.Text == "(" && p.functionAt(next) != nil:
		n.b = p.newNode(nodeFunction, t.Start, p.functionAt(next).end, "")
		n.b.function = p.functionAt(next)
	case t.IsName() && (next.Text == "," || next.Text == "}"):
		n.b = p.newNode(nodeName, t.Start, t.End(), t.Text)
	default:
		return p.newNode(nodeBad, t.Start, t.Start, "")
	}
	n.end = n.b.end
	return n
}
