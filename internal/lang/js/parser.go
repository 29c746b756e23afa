package js

import (
	"unsafe"

	"vyred/internal/engine"
	"vyred/internal/value"
	"vyred/ops"
)

// parser reads the syntax around any spot of a text, forwards or backwards, and knows nothing of names or values.
// Its maps are made when first needed.
type parser struct {
	*engine.Unit
	slabs
	nesting     int
	expressions map[int]*node
	// ends, starts and heads hold where walks that passed an offset came to rest.
	ends          map[int]int
	starts, heads map[int]token
	functions     map[int]*function
	// owners holds the function around each brace, and arrows the arrow around some operands.
	owners, arrows map[int]*function
	// literals holds the brackets that are known to be no part of a pattern.
	literals  map[int]bool
	templates *templateIndex
	// spare counts the part of Held that tidy gives back.
	spare int
}

// What is kept takes about so many bytes of memory.
const (
	nodeSize     = int(unsafe.Sizeof(node{})) + 16
	functionSize = int(unsafe.Sizeof(function{})) + entrySize
	valueSize    = int(unsafe.Sizeof(jsValue{}))
	stringSize   = 2 * int(unsafe.Sizeof(value.Datum{}))
	entrySize    = 64
)

func (p *parser) hold(bytes int) { p.Held, p.spare = p.Held+bytes, p.spare+bytes }

// note keeps what can be worked out again.
func note[K comparable, V any](p *parser, m *map[K]V, key K, v V) {
	p.Work += 2
	p.hold(entrySize)
	remember(m, key, v)
}

func remember[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// tidy drops what can be parsed again, once that is much.
func (p *parser) tidy() {
	const maxSpare = 8 << 20
	if p.spare < maxSpare {
		return
	}
	p.nodes.abandon()
	p.lists.abandon()
	p.expressions, p.ends, p.starts, p.heads, p.owners, p.arrows, p.literals = nil, nil, nil, nil, nil, nil, nil
	p.Held, p.spare = p.Held-p.spare, 0
}

// Parentheses that only group change nothing, so whatever looks at the neighbours of a token looks through them.

// groups reports whether a token is a parenthesis that opens an expression, and no arguments or head.
func (p *parser) groups(open token) bool {
	if open.Text != "(" {
		return false
	}
	prev := p.before(open)
	if prev.Text == "}" {
		f := p.functionOfBlock(p.Open(prev.Start))
		return f == nil || f.arrow || p.startsStatement(p.Next(f.start))
	}
	return !p.endsOperand(prev) && prev.Text != "?." && !p.isControlHead(open.Start)
}

// around returns the tokens before and after an operand, beyond any parentheses that only hold it.
func (p *parser) around(start, end int) (prev, next token) {
	prev, next = p.Prev(start), p.Next(end)
	for next.Text == ")" && p.groups(prev) && !p.Exhausted() {
		// (a) => b
		after := p.after(next)
		if after.Text == "=>" {
			break
		}
		prev, next = p.before(prev), after
	}
	return prev, next
}

// beside is around for an operand of one token.
func (p *parser) beside(t token) (prev, next token) { return p.around(t.Start, t.End()) }

// firstIn returns the first token of the operand that starts with t, less any opening parentheses.
func (p *parser) firstIn(t token) token {
	for t.Text == "(" && !p.Exhausted() {
		t = p.after(t)
	}
	return t
}

// lastIn returns the last token of the operand that ends with t, less the parentheses that only group it.
func (p *parser) lastIn(t token) token {
	for t.Text == ")" && p.groups(p.groupStart(t)) && !p.Exhausted() {
		t = p.before(t)
	}
	return t
}

// receiverOf returns the last token of what a dot or the bracket of a key follows.
func (p *parser) receiverOf(link token) token {
	t := p.before(link)
	if t.Text == "!" || t.Text == "?." {
		t = p.before(t)
	}
	return p.lastIn(t)
}

// soleString returns the literal that is all of the first argument of a call, if it is one.
func (p *parser) soleString(open token) (token, bool) {
	t := p.firstIn(p.after(open))
	if !t.IsString() || opensSubstitution(t) {
		return t, false
	}
	prev, next := p.beside(t)
	return t, prev == open && (next.Text == ")" || next.Text == ",")
}

// innermost returns the innermost of the brackets that only hold brackets like themselves. They cost no depth.
func (p *parser) innermost(open, end int) (int, int) {
	for inner := p.Next(open + 1); inner.Class == ops.Operator && inner.Text[0] == p.Text[open] && !p.Exhausted(); inner = p.after(inner) {
		innerEnd := p.closeEnd(inner.Start)
		if innerEnd >= end || p.Next(innerEnd).End() != end {
			break
		}
		open, end = inner.Start, innerEnd
	}
	return open, end
}

// bare returns an expression without the parentheses and type assertions around it.
func (p *parser) bare(n *node) *node {
	for {
		switch {
		case n.kind == nodeGroup && len(p.items(n)) == 1:
			n = n.list[0]
		case n.kind == nodeUnary && (n.text == "as" || n.text == "satisfies" || n.text == "<"):
			n = n.a
		default:
			return n
		}
	}
}
