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
	folding
}

// functionStartingAt returns the function whose first token is t, or nil.
func (p *parser) functionStartingAt(t token) *function {
	if t.Text == "async" {
		if next := p.after(t); next.IsName() || next.Text == "(" {
			t = next
		}
	}
	if t.Text == "function" {
		// function* name<T>(
		if t = p.after(t); t.Text == "*" {
			t = p.after(t)
		}
		if t.IsName() {
			t = p.after(t)
		}
		if t.Text == "<" {
			t = p.skipType(t.Start)
		}
		return p.functionAt(t)
	}
	if t.IsName() || t.Text == "(" {
		if f := p.functionAt(t); f != nil && f.arrow {
			return f
		}
	}
	return nil
}

// functionIn returns the function that starts with a token or, with parentheses around it, just after it. It may be nil.
func (p *parser) functionIn(t token) *function {
	for ; !p.Exhausted(); t = p.after(t) {
		if f := p.functionStartingAt(t); f != nil || t.Text != "(" {
			return f
		}
	}
	return nil
}

// functionAt returns the function whose parameters start with a token, or nil if it starts anything else.
func (p *parser) functionAt(params token) *function {
	var next token
	switch {
	case params.Text == "(":
		next = p.past(params.Start)
	case params.IsName():
		if next = p.after(params); next.Text != "=>" {
			return nil
		}
	}
	if next.Text != "=>" && next.Text != "{" && next.Text != ":" {
		return nil
	}
	f, known := p.functions[params.Start]
	if !known {
		if located := (function{params: params, start: params.Start}); p.locate(&located, next) {
			f = p.located.new()
			*f = located
		}
		remember(&p.functions, params.Start, f)
		p.Held, p.Work = p.Held+functionSize, p.Work+callWork
	}
	return f
}

// locate fills in a function from its parameters and the token after them, and reports whether it is one.
func (p *parser) locate(f *function, next token) bool {
	params := f.params
	head := p.before(params)
	if head.Text == ">" || head.Text == ">>" {
		head = p.beforeTypeArguments(head)
	}
	typed := next.Text == ":"
	if typed {
		next = p.skipType(next.End())
	}
	switch {
	case next.Text == "=>":
		if typed && (head.Text == "?" || head.Text == "case" || head.Text != "async" && p.endsOperand(head)) {
			return false
		}
		body := p.after(next)
		f.arrow, f.body = true, body.Start
		if body.Text == "{" {
			f.end = p.closeEnd(body.Start)
		} else {
			f.end = p.skipExpression(body.Start)
		}
		head = p.before(params)
	case next.Text != "{" || p.isControlHead(params.Start):
		return false
	default:
		f.body, f.end = next.Start, p.closeEnd(next.Start)
		if head.Text != "function" && head.Text != "*" {
			f.name = p.groupStart(head)
			f.start, head = f.name.Start, p.before(f.name)
		}
		if head.Text == "*" {
			f.generator, f.start, head = true, head.Start, p.before(head)
		}
		if head.Text == "function" {
			f.start, head = head.Start, p.before(head)
		} else if !p.isMethod(f, typed) {
			return false
		}
	}
	if head.Text == "async" {
		f.async, f.start = true, head.Start
	}
	return true
}

// isMethod tells a method, or a catch clause, from a call that a block happens to follow.
func (p *parser) isMethod(f *function, typed bool) bool {
	if f.name.Class == ops.Operator && f.name.Text != "[" || !p.startsMember(p.Next(f.start)) {
		return false
	}
	if typed || f.name.Text == "catch" || !p.LineBreakBetween(p.Prev(f.body).End(), f.body) {
		return true
	}
	return p.holdsMembers(p.Enclosing('{', f.start))
}

// startsMember reports whether a token stands where a member of a class, interface or object can start.
func (p *parser) startsMember(t token) bool {
	prev := p.before(t)
	if prev.Text == "*" {
		t, prev = prev, p.before(prev)
	}
	return prev.Text == "," || isModifier(prev.Text) || p.startsStatement(t) ||
		(prev.Text == ">" || prev.Text == "void" && p.before(prev).Text == ":") && p.LineBreakBetween(prev.End(), t.Start)
}

// holdsMembers reports whether the brace at open starts a class, an interface or an object, and not a block.
func (p *parser) holdsMembers(open int) bool {
	if open < 0 {
		return false
	}
	switch t := p.Prev(open); t.Text {
	case "=", "(", ",", "[", "return", "?", "|", "&", "<", "default":
		return true
	}
	return p.isClassBody(open)
}

func (p *parser) isClassBody(open int) bool {
	t := p.Prev(open)
	if t.Text == ")" && p.isControlHead(max(0, p.Open(t.Start))) {
		return false
	}
	// class A<T> extends B(C) implements D {
	for right := p.Next(open); t.Text != "class" && t.Text != "interface"; t = p.before(right) {
		if t.Text == "}" || t.Text == "=>" || !p.continuesType(t, right) && t.Text != "=" || t.Text == "=" && p.Language == JavaScript || p.Exhausted() {
			return false
		}
		right = p.groupStart(t)
	}
	return !isDot(p.before(t))
}

// functionOfBlock returns the function whose body starts with the brace at open, or nil.
func (p *parser) functionOfBlock(open int) *function {
	if open < 0 {
		return nil
	}
	t := p.Prev(open)
	if t.Text == "=>" {
		return p.functionOfArrow(t)
	}
	if t.Text != ")" && (p.Language == JavaScript && !t.IsName() && t.Text != ">" || leads(t.Text) && t.Text != "void") {
		return nil
	}
	if f := p.functionEndingWith(t); f != nil && f.body == open {
		return f
	}
	return nil
}

func (p *parser) functionOfArrow(arrow token) *function {
	t := p.before(arrow)
	if f := p.functionEndingWith(t); f != nil && f.body == p.after(arrow).Start {
		return f
	}
	return p.functionAt(t)
}

// functionEndingWith looks back from the last token of a signature, over any return type, for the parameters.
func (p *parser) functionEndingWith(t token) *function {
	if t.Text == ")" {
		if f := p.functionAt(p.groupStart(t)); f != nil || p.Language == JavaScript {
			return f
		}
	}
	// (a): Map<string, number> {
	for right := p.groupStart(t); !right.None() && !p.Exhausted(); right = p.groupStart(t) {
		if t = p.before(right); t.Text == ")" && right.Text == ":" {
			return p.functionAt(p.groupStart(t))
		}
		// The type of a function has its parameters in parentheses.
		if !p.continuesType(t, right) || t.Text == "=>" && p.before(t).Text != ")" {
			break
		}
	}
	return nil
}

// enclosingFunction returns the innermost function with a block for a body that holds pos, or nil.
func (p *parser) enclosingFunction(pos int) *function {
	var passed []int
	var f *function
	for open := p.Enclosing('{', pos); open >= 0 && !p.Exhausted(); open = p.Enclosing('{', open) {
		var known bool
		if f, known = p.owners[open]; known {
			break
		}
		passed = append(passed, open)
		if f = p.functionOfBlock(open); f != nil && f.name.Text != "catch" {
			break
		}
		f = nil
	}
	for _, open := range passed {
		note(p, &p.owners, open, f)
	}
	return f
}

// arrowAround returns the innermost arrow without braces whose body holds the operand that starts with a token,
// within the innermost braces.
func (p *parser) arrowAround(t token) (arrow *function) {
	var passed []int
	for steps := 1; !t.None() && !p.Exhausted(); steps++ {
		var known bool
		if arrow, known = p.arrows[t.Start]; known {
			break
		}
		if steps%stride == 0 || steps == 1 {
			passed = append(passed, t.Start)
		}
		prev := p.before(p.expressionStart(t))
		if prev.Text == "," {
			prev = p.listHead(prev)
		}
		switch t = (token{Class: ops.Unknown}); {
		case prev.Text == "=>":
			arrow = p.functionOfArrow(prev)
		case prev.Text == "(" && !p.isControlHead(prev.Start), prev.Text == "[":
			t = p.chainStart(prev)
		case opensSubstitution(prev), assigns(prev.Text), prev.Text == "...":
			t = p.groupStart(prev)
		}
	}
	if len(passed) > 1 {
		for _, at := range passed {
			note(p, &p.arrows, at, arrow)
		}
	}
	return arrow
}

// functionAround returns the innermost function of any kind that holds the operand that starts with a token, or nil.
func (p *parser) functionAround(t token) *function {
	if f := p.arrowAround(t); f != nil {
		return f
	}
	return p.enclosingFunction(t.Start)
}

// immediateCall returns the opening parenthesis of the call that a function is written in, and how many
// arguments come before the first that it receives.
func (p *parser) immediateCall(f *function) (open token, skipped int) {
	if p.startsStatement(p.Next(f.start)) && !f.arrow {
		return token{}, 0
	}
	_, t := p.around(f.start, f.end)
	if t.Text == "." && p.after(t).Text == "call" {
		t, skipped = p.after(p.after(t)), 1
	}
	if t.Text != "(" {
		return token{}, 0
	}
	return t, skipped
}

// thisIsGlobal reports whether this, at pos, is outside all classes and functions but arrows and those that are
// called on the spot.
func (p *parser) thisIsGlobal(pos int) bool {
	for !p.Exhausted() {
		f := p.enclosingFunction(pos)
		if f == nil {
			return !p.holdsMembers(p.Enclosing('{', pos))
		}
		if open, skipped := p.immediateCall(f); !f.arrow && (open.None() || skipped > 0 && p.firstIn(p.after(open)).Text != "this") {
			break
		}
		pos = f.start
	}
	return false
}
