package js

// parseFunction returns a node with the parameters in list and the body in a.
func (a *analysis) parseFunction(f *function) *node {
	n := a.newNode(nodeFunction, f.start, f.end, "")
	if f.params.IsName() {
		n.list = []*node{a.newNode(nodeName, f.params.Start, f.params.End, f.params.Text)}
	} else {
		n.list = a.items(a.newNode(nodeCall, f.params.Start, a.closeEnd(f.params.Start), ""))
	}
	if body := a.Next(f.body); body.Text == "{" {
		n.a = a.parseStatement(body)
	} else {
		n.a = a.newNode(nodeJump, f.body, f.end, "return")
		n.a.a = a.parseAssignment(body)
	}
	return n
}

// parseStatement always moves on. What it does not know becomes a nodeBad.
func (a *analysis) parseStatement(t token) *node {
	if a.nesting >= maxNesting/2 || a.Exhausted() {
		return a.newNode(nodeBad, t.Start, len(a.Text), "")
	}
	a.nesting++
	n := a.statement(t)
	a.nesting--
	if n.end <= t.Start {
		n = a.newNode(nodeBad, t.Start, max(t.End, a.skipExpression(t.Start)), "")
	}
	return n
}

func (a *analysis) statement(t token) *node {
	next := a.after(t)
	n := a.newNode(nodeBlock, t.Start, t.End, t.Text)
	switch {
	case t.Text == ";":
	case t.Text == "{":
		n.end = a.closeEnd(t.Start)
		for ; next.End < n.end && !next.None(); next = a.Next(n.list[len(n.list)-1].end) {
			n.list = append(n.list, a.parseStatement(next))
		}
	case t.Text == "if" && next.Text == "(":
		n.kind, n.a = nodeIf, a.newNode(nodeGroup, next.Start, a.closeEnd(next.Start), "")
		n.b = a.parseStatement(a.Next(n.a.end))
		if n.end = n.b.end; a.Next(n.end).Text == "else" {
			n.c = a.parseStatement(a.after(a.Next(n.end)))
			n.end = n.c.end
		}
	case (t.Text == "for" || t.Text == "while") && next.Text == "(":
		a.parseLoop(n, next)
	case t.Text == "try" && next.Text == "{": // Nothing that is folded throws.
		n.list = []*node{a.parseStatement(next)}
		for n.end = n.list[0].end; a.Next(n.end).Text == "catch" || a.Next(n.end).Text == "finally"; {
			if next = a.after(a.Next(n.end)); next.Text == "(" {
				next = a.past(next.Start)
			}
			if n.end = next.End; next.Text == "{" {
				n.end = a.closeEnd(next.Start)
			}
		}
	case t.Text == "switch" && next.Text == "(" && a.past(next.Start).Text == "{":
		n.kind, n.end = nodeBad, a.closeEnd(a.past(next.Start).Start)
	case t.Text == "function" && a.functionStartingAt(t) != nil:
		declared := a.newNode(nodeAssign, t.Start, t.End, "=")
		declared.a, declared.b = a.newNode(nodeName, next.Start, next.End, next.Text), a.parsePrimary(t)
		n.kind, n.list, n.end = nodeDeclare, []*node{declared}, declared.b.end
	default:
		if t.Text == "return" || t.Text == "throw" || t.Text == "break" || t.Text == "continue" {
			n.kind, n.a = nodeJump, a.newNode(nodeGroup, t.End, t.End, "")
			if n.a.parsed = true; !a.LineBreakBetween(t.End, next.Start) {
				n.a.list, n.end = a.parseSequence(next).list, max(t.End, a.skipStatement(next))
			}
		} else {
			n = a.parseSequence(t)
		}
		if semicolon := a.Next(n.end); semicolon.Text == ";" {
			n.end = semicolon.End
		}
	}
	return n
}

func (a *analysis) skipStatement(t token) int {
	end := a.skipExpression(t.Start)
	for comma := a.Next(end); comma.Text == "," && !a.Exhausted(); comma = a.Next(end) {
		end = a.skipExpression(comma.End)
	}
	return end
}

// parseSequence parses declarators or expressions with commas between them.
func (a *analysis) parseSequence(t token) *node {
	n := a.newNode(nodeBlock, t.Start, t.Start, "")
	if declares(t.Text) {
		n.kind, t = nodeDeclare, a.after(t)
	}
	for t.Text != ";" && !isCloser(t) && !t.None() {
		item := a.parseAssignment(t)
		if equals := a.initializer(t); item.kind == nodeName && n.kind == nodeDeclare && equals.Text == "=" {
			name, source := item, a.parseAssignment(a.after(equals))
			item = a.newNode(nodeAssign, t.Start, source.end, "=")
			item.a, item.b = name, source
		}
		n.list, n.end = append(n.list, item), item.end
		if t = a.Next(item.end); t.Text != "," {
			break
		}
		t = a.after(t)
	}
	return n
}

func (a *analysis) parseLoop(n *node, open token) {
	n.kind, n.list = nodeLoop, []*node{nil}
	name := a.after(open)
	if declares(name.Text) {
		name = a.after(name)
	}
	if word := a.after(name); n.text == "while" {
		n.a = a.newNode(nodeGroup, open.Start, a.closeEnd(open.Start), "")
	} else if word.Text == "of" || word.Text == "in" {
		n.kind, n.text = nodeEach, word.Text
		n.a, n.b = a.newNode(nodeName, name.Start, name.End, name.Text), a.parseAssignment(a.after(word))
	} else {
		n.list[0] = a.parseSequence(a.after(open))
		test := a.after(a.Next(n.list[0].end))
		step := a.after(test)
		if test.Text != ";" {
			n.a = a.parseAssignment(test)
			step = a.after(a.Next(n.a.end))
		}
		n.b = a.parseSequence(step)
	}
	n.c = a.parseStatement(a.past(open.Start))
	n.end = n.c.end
}
