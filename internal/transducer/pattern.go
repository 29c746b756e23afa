package transducer

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
)

type byteSet [4]uint64

func (s *byteSet) add(b int)      { s[b>>6] |= 1 << (b & 63) }
func (s *byteSet) has(b int) bool { return b < 256 && s[b>>6]>>(b&63)&1 != 0 }

func (s *byteSet) merge(other *byteSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

var everyByte = byteSet{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1}

// pattern is a nondeterministic automaton over bytes. Node 0 accepts.
type pattern struct {
	source string
	nodes  []node
	start  []uint16
	sets   []byteSet // The result of fixed, once it is known.
}

// node consumes a byte of its set and moves to all of next.
type node struct {
	set  byteSet
	next []uint16
}

// pattern compiles a regular expression once. A mistake in it is a mistake in vyred, so it panics.
func (g *Grammar) pattern(source string) *pattern {
	if p := g.patterns[source]; p != nil {
		return p
	}
	tree, err := syntax.Parse(source, syntax.Perl|syntax.DotNL)
	if err != nil {
		panic(fmt.Sprintf("transducer: %v", err))
	}
	p := &pattern{source: source, nodes: make([]node, 1)}
	p.start = p.build(tree.Simplify(), []uint16{0})
	g.patterns[source] = p
	return p
}

// build adds nodes that match re and go on to next, and returns those to start from.
func (p *pattern) build(re *syntax.Regexp, next []uint16) []uint16 {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		for _, r := range slices.Backward(re.Rune) {
			ranges := []rune{r, r}
			for other := unicode.SimpleFold(r); re.Flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
				ranges = append(ranges, other, other)
			}
			next = p.add(ranges, next)
		}
		return next
	case syntax.OpCharClass:
		return p.add(re.Rune, next)
	case syntax.OpAnyChar:
		return p.add([]rune{0, 255}, next)
	case syntax.OpAnyCharNotNL:
		return p.add([]rune{0, '\n' - 1, '\n' + 1, 255}, next)
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range slices.Backward(re.Sub) {
			next = p.build(sub, next)
		}
		return next
	case syntax.OpAlternate:
		var start []uint16
		for _, sub := range re.Sub {
			start = union(start, p.build(sub, next))
		}
		return start
	case syntax.OpQuest:
		return union(p.build(re.Sub[0], next), next)
	case syntax.OpStar, syntax.OpPlus:
		return p.loop(re, next)
	}
	panic(fmt.Sprintf("transducer: %q uses %v, which a rule cannot", p.source, re.Op))
}

// loop builds the body with a placeholder for "again", then puts the body's start in its place.
func (p *pattern) loop(re *syntax.Regexp, next []uint16) []uint16 {
	again := p.add(nil, nil)
	start := p.build(re.Sub[0], union(next, again))
	for i := int(again[0]); i < len(p.nodes); i++ {
		if slices.Contains(p.nodes[i].next, again[0]) {
			p.nodes[i].next = union(p.nodes[i].next, start)
		}
	}
	if re.Op == syntax.OpStar {
		return union(start, next)
	}
	return start
}

func (p *pattern) add(ranges []rune, next []uint16) []uint16 {
	n := node{next: next}
	for i := 0; i < len(ranges); i += 2 {
		for b := ranges[i]; b <= min(ranges[i+1], 255); b++ {
			n.set.add(int(b))
		}
	}
	p.nodes = append(p.nodes, n)
	return []uint16{uint16(len(p.nodes) - 1)}
}

func union(a, b []uint16) []uint16 {
	if len(a) == 0 {
		return b
	}
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// step returns the nodes alive after byte b. No node takes the end of the text, 256.
func (p *pattern) step(alive []uint16, b int) []uint16 {
	var next []uint16
	for _, n := range alive {
		if p.nodes[n].set.has(b) {
			next = union(next, p.nodes[n].next)
		}
	}
	return next
}

func accepts(alive []uint16) bool { return len(alive) > 0 && alive[0] == 0 }

func (p *pattern) length() int {
	if p.sets == nil {
		p.sets = p.fixed()
	}
	return len(p.sets)
}

// fixed returns the byte sets of a pattern whose matches all have one length.
func (p *pattern) fixed() []byteSet {
	var sets []byteSet
	for alive := p.start; len(alive) != 1 || alive[0] != 0; {
		if accepts(alive) || len(alive) == 0 || len(sets) > len(p.nodes) {
			panic(fmt.Sprintf("transducer: %q must have a fixed length", p.source))
		}
		var set byteSet
		var next []uint16
		for _, n := range alive {
			set.merge(&p.nodes[n].set)
			next = union(next, p.nodes[n].next)
		}
		sets, alive = append(sets, set), next
	}
	return sets
}
