package flow

import "slices"

// readBody reads to the limit, and returns the value of the last statement.
func (r *Reader) readBody() Value {
	for {
		last := r.statements()
		if r.Tok.None() {
			return last
		}
		r.Advance()
	}
}

// statements reads up to a closing bracket, and passes over whatever starts no expression.
func (r *Reader) statements() (last Value) {
	base, outer := r.block, r.statementStart
	for !r.Tok.Closes() {
		r.branch(base)
		start, loose, kept, commands := r.Tok.Start, r.loose, r.kept, len(r.commands)
		r.previousStart, r.statementStart = r.statementStart, start
		if v := r.statement(); r.Tok.Start != start {
			last = v
		} else {
			r.Advance()
		}
		// The last value of a block lives on.
		if r.Tok.Closes() || r.inlining > 0 {
			continue
		}
		if r.reportCommands(commands, false); r.kept == kept {
			r.release(r.loose - loose)
		}
		r.loose = loose
	}
	r.closeTo(base)
	r.statementStart = outer
	return last
}

func (r *Reader) statement() Value {
	defer r.giveBack(r.lent)
	switch {
	case r.Tok.Text == "{" && !r.checker.Indented:
		if !r.Descend() {
			return Value{}
		}
		v := r.Block()
		r.Ascend()
		r.closeAll(atStatement)
		return v
	case r.Accept("return"):
		v := r.Expression()
		if r.checker.Indented && r.Tok.Text == "," {
			v = r.NewList(r.commaList(v)...)
		}
		r.returned.Add(r, v)
		return v
	case !r.checker.Tuples:
		return r.Expression()
	}
	first := r.Operation()
	if r.Tok.Text != "," && r.Tok.Text != "=" {
		return r.assignment(first)
	}
	sides, declares := make([][]Value, 0, 2), false
	for side := r.commaList(first); ; side = r.commaList(r.Operation()) {
		sides = append(sides, side)
		if r.Accept(":=") {
			declares = true
		} else if !r.Accept("=") {
			break
		}
	}
	values := sides[len(sides)-1]
	v := values[0]
	if len(values) > 1 {
		v = r.NewList(values...)
	}
	for _, targets := range sides[:len(sides)-1] {
		for i, target := range targets {
			r.store(target, r.Unpack(v, i, len(targets)), declares)
		}
	}
	return Value{}
}

// commaList returns a borrowed slice.
func (r *Reader) commaList(first Value) []Value {
	l := list{items: append(r.borrow(), first)}
	r.Hold(valueSize)
	for r.Accept(",") && (!r.checker.Indented || !r.LineEnded()) {
		r.addItem(&l, r.Operation())
	}
	return r.arguments(&l)
}

// Block reads statements in braces, and returns the value of the last.
func (r *Reader) Block() Value {
	if r.Tok.Text != "{" {
		return Value{}
	}
	redundant := r.passRedundant()
	r.Advance()
	scope, block, brackets, class := r.scope, r.block, r.brackets, r.class
	r.open(atBrace, false)
	if r.checker.BlockScopes || r.nextClass != nil {
		r.scope = r.childOf(scope)
	}
	if r.nextClass != nil {
		r.class, r.scope.class, r.nextClass = r.nextClass, r.nextClass, nil
	}
	r.brackets = 0
	v := r.statements()
	for range 1 + redundant {
		r.Accept("}")
	}
	r.closeTo(block)
	r.scope, r.brackets, r.class = scope, brackets, class
	v.Var = ""
	return v
}

// Skim reads up to one of the tokens, a closing bracket or the end of the line. It is for types and
// patterns, which may still hold code.
func (r *Reader) Skim(stops ...string) {
	for !r.Tok.Closes() && !r.LineEnded() && !slices.Contains(stops, r.Tok.Text) {
		start := r.Tok.Start
		if r.Unary(); r.Tok.Start == start {
			r.Advance()
		}
	}
}

// Initializer reads the rest of a declaration after its name: a type, and `=` with a value.
func (r *Reader) Initializer() Value {
	if r.Skim("=", ";"); !r.Accept("=") {
		return Value{}
	}
	return r.Expression()
}
