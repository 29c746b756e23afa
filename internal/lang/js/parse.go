package js

import "vyred/ops"

type nodeKind uint8

const (
	nodeBad nodeKind = iota
	nodeName
	nodeNumber
	nodeString
	nodeTemplate // list holds strings and substitutions in turn.
	nodeRegex
	nodeGroup // The contents of this and the next two are parsed when asked for.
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

	nodeBlock   // list
	nodeDeclare // list of names and assignments
	nodeIf      // a, b, else c
	nodeLoop    // for (list[0]; a; b) c
	nodeEach    // for (a of b) c
	nodeJump    // text, with a for return
)

// node is part of the one expression, or small function, that is being looked at.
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

// maxNesting bounds the recursion of the parser. Brackets do not count, since they are skipped.
const maxNesting = 128

func (a *analysis) newNode(kind nodeKind, start, end int, text string) *node {
	if len(a.nodes) == cap(a.nodes) {
		a.nodes = make([]node, 0, min(2*cap(a.nodes)+16, 512))
	}
	a.nodes = append(a.nodes, node{kind: kind, start: start, end: end, text: text})
	return &a.nodes[len(a.nodes)-1]
}

// expression returns the expression, without a comma operator, that starts at or after pos.
func (a *analysis) expression(pos int) *node {
	n, known := a.expressions[pos]
	if !known {
		n = a.parseAssignment(a.Next(pos))
		remember(&a.expressions, pos, n)
	}
	return n
}

func (a *analysis) parseAssignment(t token) *node {
	if a.nesting >= maxNesting || a.Exhausted() {
		return a.newNode(nodeBad, t.Start, t.Start, "")
	}
	a.nesting++
	n := a.parseBinary(t, 1)
	switch op := a.Next(n.end); {
	case n.kind == nodeBad:
	case op.Text == "?":
		yes := a.parseAssignment(a.after(op))
		if colon := a.Next(yes.end); colon.Text == ":" {
			no, condition := a.parseAssignment(a.after(colon)), n
			n = a.newNode(nodeConditional, t.Start, no.end, "")
			n.a, n.b, n.c = condition, yes, no
		}
	case assigns(op.Text):
		source, target := a.expression(op.End), n
		n = a.newNode(nodeAssign, t.Start, source.end, op.Text)
		n.a, n.b = target, source
	}
	a.nesting--
	return n
}

const equality, additive = 6, 9

func precedence(op string) int {
	switch op {
	case "??", "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=", "===", "!==":
		return 6
	case "<", ">", "<=", ">=", "in", "instanceof":
		return 7
	case "<<", ">>", ">>>":
		return 8
	case "+", "-":
		return additive
	case "*", "/", "%":
		return 10
	case "**":
		return 11
	}
	return 0
}

// parseBinary keeps operators of one precedence in one list, so that a long sum is not a deep tree.
func (a *analysis) parseBinary(t token, lowest int) *node {
	n := a.parseUnary(t)
	for current := 0; n.kind != nodeBad; {
		op := a.Next(n.end)
		if (op.Text == "as" || op.Text == "satisfies") && !a.LineBreakBetween(n.end, op.Start) {
			typed := a.newNode(nodeUnary, n.start, a.before(a.skipType(op.End)).End, op.Text)
			typed.a, n, current = n, typed, 0
			continue
		}
		level := precedence(op.Text)
		if level < lowest {
			break
		}
		if level != current {
			first := n
			n, current = a.newNode(nodeBinary, t.Start, 0, ""), level
			n.list = []*node{first}
		}
		right := a.parseBinary(a.after(op), level+1)
		operand := a.newNode(nodeOperand, op.Start, right.end, op.Text)
		operand.a, n.end, n.list = right, right.end, append(n.list, operand)
	}
	return n
}

func (a *analysis) parseUnary(t token) *node {
	kind, operand := nodeUnary, t.End
	switch t.Text {
	case "!", "-", "+", "~", "typeof", "void", "await", "new", "delete", "...":
	case "++", "--":
		kind = nodeUpdate
	case "<": // A type assertion.
		closer := a.skipType(t.End)
		if closer.Text != ">" || a.Language != TypeScript {
			return a.newNode(nodeBad, t.Start, t.Start, "")
		}
		operand = closer.End
	default:
		n := a.parseChain(a.parsePrimary(t))
		if op := a.Next(n.end); (op.Text == "++" || op.Text == "--") && n.kind != nodeBad && !a.LineBreakBetween(n.end, op.Start) {
			update := a.newNode(nodeUpdate, n.start, op.End, op.Text)
			update.a = n
			return update
		}
		return n
	}
	if a.nesting >= maxNesting {
		return a.newNode(nodeBad, t.Start, t.Start, "")
	}
	a.nesting++
	inner := a.parseUnary(a.Next(operand))
	a.nesting--
	n := a.newNode(kind, t.Start, inner.end, t.Text)
	n.a = inner
	return n
}

func (a *analysis) parsePrimary(t token) *node {
	switch t.Class {
	case ops.Number:
		return a.newNode(nodeNumber, t.Start, t.End, t.Text)
	case ops.Regex:
		return a.newNode(nodeRegex, t.Start, t.End, t.Text)
	case ops.String:
		return a.parseString(t)
	}
	if f := a.functionStartingAt(t); f != nil {
		n := a.newNode(nodeFunction, t.Start, f.end, "")
		n.function = f
		return n
	}
	switch {
	case t.IsName():
		return a.newNode(nodeName, t.Start, t.End, t.Text)
	case t.Text == "(":
		return a.newNode(nodeGroup, t.Start, a.closeEnd(t.Start), "")
	case t.Text == "[":
		return a.newNode(nodeArray, t.Start, a.closeEnd(t.Start), "")
	case t.Text == "{":
		return a.newNode(nodeObject, t.Start, a.closeEnd(t.Start), "")
	}
	return a.newNode(nodeBad, t.Start, t.Start, "")
}

func (a *analysis) parseString(t token) *node {
	if closesSubstitution(t) {
		return a.newNode(nodeBad, t.Start, t.Start, "")
	}
	piece := a.newNode(nodeString, t.Start, t.End, t.Text)
	if !opensSubstitution(t) {
		return piece
	}
	n := a.newNode(nodeTemplate, t.Start, t.End, "")
	for n.list = []*node{piece}; opensSubstitution(t); n.end = t.End {
		inner := a.parseAssignment(a.after(t))
		if t = a.Next(inner.end); !closesSubstitution(t) {
			n.list = append(n.list, a.newNode(nodeBad, n.end, n.end, ""))
			break
		}
		n.list = append(n.list, inner, a.newNode(nodeString, t.Start, t.End, t.Text))
	}
	return n
}

// parseChain adds the members, keys and calls that follow a primary expression.
func (a *analysis) parseChain(primary *node) *node {
	n := primary
	if primary.kind == nodeBad && primary.text == "" || primary.kind == nodeFunction && primary.function.arrow {
		return n
	}
	for end := n.end; ; {
		t := a.Next(end)
		if t.Text == "!" && t.Start == end {
			t = a.after(t)
		}
		if t.Text == "<" && a.Language != JavaScript {
			if closer := a.skipType(t.Start); closer.Text == "(" {
				t = closer
			}
		}
		dotted := isDot(t)
		if dotted {
			t = a.after(t)
		}
		var link *node
		switch {
		case dotted && t.IsName():
			link = a.newNode(nodeMember, t.Start, t.End, t.Text)
		case t.Text == "[":
			link = a.newNode(nodeKey, t.Start, a.closeEnd(t.Start), "")
		case t.Text == "(":
			link = a.newNode(nodeCall, t.Start, a.closeEnd(t.Start), "")
		case t.IsString() && t.Text[0] == '`':
			template := a.parseString(t)
			link = a.newNode(nodeCall, t.Start, template.end, "")
			link.list, link.parsed = []*node{template}, true
		default:
			return n
		}
		if n == primary {
			n = a.newNode(nodeChain, primary.start, 0, "")
			n.a = primary
		}
		end, n.end, n.list = link.end, link.end, append(n.list, link)
	}
}

// items returns what commas separate between a node's brackets.
func (a *analysis) items(n *node) []*node {
	if n.parsed {
		return n.list
	}
	n.parsed = true
	open, end := n.start, n.end
	// Parentheses that only hold parentheses cost no depth.
	for inner := a.Next(open + 1); n.kind == nodeGroup && inner.Text == "(" && a.past(inner.Start).End == end && a.closeEnd(inner.Start) < end; inner = a.after(inner) {
		open, end = inner.Start, a.closeEnd(inner.Start)
	}
	for t := a.Next(open + 1); t.Start < end && !isCloser(t) && t.Text != ";" && !a.Exhausted(); {
		var item *node
		if n.kind == nodeObject {
			item = a.parseProperty(t)
		} else {
			item = a.parseAssignment(t)
		}
		n.list = append(n.list, item)
		if t = a.Next(item.end); t.Text != "," && t.End < end {
			if !isCloser(t) && a.Close(open) < len(a.Text) {
				t = a.Next(a.skipExpression(item.end))
			}
		}
		if t.Text != "," {
			break
		}
		t = a.after(t)
	}
	return n.list
}

func (a *analysis) parseProperty(t token) *node {
	n := a.newNode(nodeProperty, t.Start, t.End, "")
	if n.a = a.newNode(nodeMember, t.Start, t.End, t.Text); t.Text == "[" {
		n.a = a.newNode(nodeKey, t.Start, a.closeEnd(t.Start), "")
	} else if !t.IsName() {
		n.a = a.parsePrimary(t)
	}
	switch next := a.Next(n.a.end); {
	case next.Text == ":":
		n.b = a.parseAssignment(a.after(next))
	case next.Text == "(" && a.functionAt(next) != nil:
		n.b = a.newNode(nodeFunction, t.Start, a.functionAt(next).end, "")
		n.b.function = a.functionAt(next)
	case t.IsName() && (next.Text == "," || next.Text == "}"):
		n.b = a.newNode(nodeName, t.Start, t.End, t.Text)
	default:
		return a.newNode(nodeBad, t.Start, t.Start, "")
	}
	n.end = n.b.end
	return n
}
