package flow

import (
	"slices"
)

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
	for !r.Tok.Closes() {
		if r.checker.Indented && r.Tok.NewLine {
			r.indent()
		}
		start := r.Tok.Start
		if v := r.statement(); r.Tok.Start != start {
			last = v
		} else {
			r.Advance()
		}
	}
	return last
}

// indent starts a block wherever the indentation changes.
func (r *Reader) indent() {
	column := r.Column(r.Tok.Start)
	if r.margin < 0 {
		r.margin = column
	}
	if column != r.column {
		r.blocks++
		r.column, r.block = column, r.blocks
	}
	if column <= r.margin {
		r.block = 0
	}
}

func (r *Reader) statement() Value {
	switch {
	case r.Tok.Text == "{" && !r.checker.Indented:
		return r.Block()
	case r.Accept("return"):
		v := r.Expression()
		r.returned = Either(r.returned, v)
		return v
	case !r.checker.Tuples:
		return r.Expression()
	}
	first := r.Operation()
	if r.Tok.Text != "," && r.Tok.Text != "=" {
		return r.assignment(first)
	}
	var sides [][]Value
	declares := false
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
		v = NewList(values...)
	}
	for _, targets := range sides[:len(sides)-1] {
		if len(targets) == 1 {
			r.store(targets[0], v, declares)
		} else {
			r.unpack(targets, v, declares)
		}
	}
	return Value{}
}

func (r *Reader) commaList(first Value) []Value {
	values := []Value{first}
	for len(values) < maxScopes && r.Accept(",") && (!r.checker.Indented || !r.LineEnded()) {
		values = append(values, r.Operation())
	}
	return values
}

// Block reads statements in braces, and returns the value of the last.
func (r *Reader) Block() Value {
	if !r.Accept("{") || r.depth >= maxDepth {
		return Value{}
	}
	scope, block, brackets := r.scope, r.block, r.brackets
	if r.checker.BlockScopes {
		r.scope = scope.child()
	}
	r.blocks++
	r.depth, r.block, r.brackets = r.depth+1, r.blocks, 0
	v := r.statements()
	r.Accept("}")
	r.depth, r.scope, r.block, r.brackets = r.depth-1, scope, block, brackets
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
