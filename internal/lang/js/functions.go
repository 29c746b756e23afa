package js

import "vyred/ops"

// function locates a function, method or arrow.
type function struct {
	// params is its opening parenthesis, or an arrow's lone parameter.
	params           token
	start, body, end int
	// name is what follows the keyword function, or names the method.
	name                    token
	arrow, async, generator bool

	statement *node // Its body, once parsed.
	table     *stringTable
	examined  bool // Whether table is known.
}

// functionStartingAt returns the function whose first token is t, or nil.
func (a *analysis) functionStartingAt(t token) *function {
	if t.Text == "async" {
		if next := a.after(t); next.IsName() || next.Text == "(" {
			t = next
		}
	}
	if t.Text == "function" {
		for i := 0; i < 3 && t.Text != "("; i++ {
			if t = a.after(t); t.Text == "<" {
				t = a.skipType(t.Start)
			}
		}
		return a.functionAt(t)
	}
	if t.IsName() || t.Text == "(" {
		if f := a.functionAt(t); f != nil && f.arrow {
			return f
		}
	}
	return nil
}

// functionAt returns the function whose parameters start with a token, or nil if it starts anything else.
func (a *analysis) functionAt(params token) *function {
	var next token
	switch {
	case params.Text == "(":
		next = a.past(params.Start)
	case params.IsName():
		if next = a.after(params); next.Text != "=>" {
			return nil
		}
	}
	if next.Text != "=>" && next.Text != "{" && next.Text != ":" {
		return nil
	}
	f, known := a.functions[params.Start]
	if !known {
		f = a.locateFunction(params, next)
		remember(&a.functions, params.Start, f)
	}
	return f
}

func (a *analysis) locateFunction(params, next token) *function {
	f := &function{params: params, start: params.Start}
	head := a.before(params)
	for depth, steps := 0, 0; (depth > 0 || head.Text == ">" || head.Text == ">>") && steps < 64; steps++ {
		switch head.Text {
		case "<":
			depth--
		case ">", ">>":
			depth += len(head.Text)
		}
		head = a.before(a.groupStart(head))
	}
	typed := next.Text == ":"
	if typed {
		next = a.skipType(next.End)
	}
	switch {
	case next.Text == "=>":
		if typed && (head.Text == "?" || head.Text == "case" || head.Text != "async" && a.endsOperand(head)) {
			return nil
		}
		body := a.after(next)
		f.arrow, f.body = true, body.Start
		if body.Text == "{" {
			f.end = a.closeEnd(body.Start)
		} else {
			f.end = a.skipExpression(body.Start)
		}
		head = a.before(params)
	case next.Text != "{" || a.isControlHead(params.Start):
		return nil
	default:
		f.body, f.end = next.Start, a.closeEnd(next.Start)
		if head.Text != "function" && head.Text != "*" {
			f.name = a.groupStart(head)
			f.start, head = f.name.Start, a.before(f.name)
		}
		if head.Text == "*" {
			f.generator, f.start, head = true, head.Start, a.before(head)
		}
		if head.Text == "function" {
			f.start, head = head.Start, a.before(head)
		} else if !a.isMethod(f, typed) {
			return nil
		}
	}
	if head.Text == "async" {
		f.async, f.start = true, head.Start
	}
	return f
}

// isMethod tells a method, or a catch clause, from a call that a block happens to follow.
func (a *analysis) isMethod(f *function, typed bool) bool {
	if f.name.Class == ops.Operator && f.name.Text != "[" || !a.startsMember(a.Next(f.start)) {
		return false
	}
	if typed || f.name.Text == "catch" || !a.LineBreakBetween(a.Prev(f.body).End, f.body) {
		return true
	}
	return a.holdsMembers(a.Enclosing('{', f.start))
}

// startsMember reports whether a token stands where a member of a class, interface or object can start.
func (a *analysis) startsMember(t token) bool {
	prev := a.before(t)
	if prev.Text == "*" {
		t, prev = prev, a.before(prev)
	}
	return prev.Text == "," || isModifier(prev.Text) || a.startsStatement(t) ||
		(prev.Text == ">" || prev.Text == "void" && a.before(prev).Text == ":") && a.LineBreakBetween(prev.End, t.Start)
}

// holdsMembers reports whether the brace at open starts a class, an interface or an object, and not a block.
func (a *analysis) holdsMembers(open int) bool {
	if open < 0 {
		return false
	}
	switch t := a.Prev(open); t.Text {
	case "=", "(", ",", "[", "return", "?", "|", "&", "<", "default":
		return true
	}
	return a.isClassBody(open)
}

func (a *analysis) isClassBody(open int) bool {
	t := a.Prev(open)
	if t.Text == ")" && a.isControlHead(max(0, a.Open(t.Start))) {
		return false
	}
	for range 32 {
		switch t.Text {
		case "class", "interface":
			return !isDot(a.before(t))
		case "", ";", "{", "}", "=>", "function", "(":
			return false
		}
		t = a.before(a.groupStart(t))
	}
	return false
}

// functionOfBlock returns the function whose body starts with the brace at open, or nil.
func (a *analysis) functionOfBlock(open int) *function {
	if open < 0 {
		return nil
	}
	t := a.Prev(open)
	if t.Text == "=>" {
		return a.functionOfArrow(t)
	}
	if t.Text != ")" && (a.Language == JavaScript && !t.IsName() && t.Text != ">" || leads(t.Text) && t.Text != "void") {
		return nil
	}
	if f := a.functionEndingWith(t); f != nil && f.body == open {
		return f
	}
	return nil
}

func (a *analysis) functionOfArrow(arrow token) *function {
	t := a.before(arrow)
	if f := a.functionEndingWith(t); f != nil && f.body == a.after(arrow).Start {
		return f
	}
	return a.functionAt(t)
}

// functionEndingWith looks back from the last token of a signature, over any return type, for the parameters.
func (a *analysis) functionEndingWith(t token) *function {
	for steps := range 24 {
		if t.Text == ")" && (steps == 0 || a.after(t).Text == ":") {
			return a.functionAt(a.groupStart(t))
		}
		if t.None() || t.Text == ";" || t.Text == "=" || isOpener(t) {
			break
		}
		t = a.before(a.groupStart(t))
	}
	return nil
}

// enclosingFunction returns the innermost function with a block for a body that holds pos, or nil.
func (a *analysis) enclosingFunction(pos int) *function {
	var passed []int
	var f *function
	for open := a.Enclosing('{', pos); open >= 0 && !a.Exhausted(); open = a.Enclosing('{', open) {
		var known bool
		if f, known = a.owners[open]; known {
			break
		}
		passed = append(passed, open)
		if f = a.functionOfBlock(open); f != nil && f.name.Text != "catch" {
			break
		}
		f = nil
	}
	for _, open := range passed {
		remember(&a.owners, open, f)
	}
	return f
}

// bindingOf returns the variable or declaration that names a function, or nil.
func (a *analysis) bindingOf(f *function) *binding {
	if equals := a.Prev(f.start); equals.Text == "=" {
		if name := a.before(equals); name.IsName() && !isDot(a.before(name)) {
			return a.resolve(name.Text, name.Start)
		}
	} else if keyword := a.before(f.name); f.name.IsName() && (keyword.Text == "function" || keyword.Text == "*") {
		return a.resolve(f.name.Text, f.name.Start)
	}
	return nil
}

// immediateCall returns the opening parenthesis of the call that a function is written in, and how many
// arguments come before the first that it receives.
func (a *analysis) immediateCall(f *function) (open token, skipped int) {
	t := a.Next(f.end)
	if a.startsStatement(a.Next(f.start)) && !f.arrow {
		return token{}, 0
	}
	if t.Text == ")" && a.Prev(f.start).Text == "(" && !a.endsOperand(a.before(a.Prev(f.start))) {
		t = a.after(t)
	}
	if t.Text == "." && a.after(t).Text == "call" {
		t, skipped = a.after(a.after(t)), 1
	}
	if t.Text != "(" {
		return token{}, 0
	}
	return t, skipped
}
