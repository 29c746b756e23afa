package js

import (
	"slices"

	"vyred/internal/lex"
	"vyred/ops"
)

// templateIndex pairs the pieces of all templates in a text. It is made once a substitution turns out to be long.
type templateIndex struct {
	// at holds the offset of each piece that opens or closes a substitution.
	at []int32
	// other holds the offsets of the pieces before and after it in its template, or -1.
	other [2][]int32
}

type direction uint8

const (
	backwards direction = iota
	forwards
)

// otherPiece returns the piece of a template at the other end of the substitution that a piece opens or closes.
func (p *parser) otherPiece(piece token, way direction) token {
	const shortSubstitution = 48
	step, enters, leaves := p.after, opensSubstitution, closesSubstitution
	if way == backwards {
		step, enters, leaves = p.before, closesSubstitution, opensSubstitution
	}
	for t, steps := step(piece), 0; p.templates == nil; t, steps = step(t), steps+1 {
		if leaves(t) || t.None() {
			return t
		}
		if enters(t) || steps == shortSubstitution {
			p.indexTemplates()
		}
	}
	p.Work++
	if i, found := slices.BinarySearch(p.templates.at, int32(piece.Start)); found && p.templates.other[way][i] >= 0 {
		return p.Next(int(p.templates.other[way][i]))
	}
	return token{Class: ops.Unknown}
}

func (p *parser) indexTemplates() {
	index := &templateIndex{}
	var open []int32
	for pos, end := range lex.RunsOf(p.Map, ops.String, 0, len(p.Text)) {
		for pos < end {
			t := token{Text: p.Text[pos : pos+literalLen(p.Text[pos:end])], Class: ops.String}
			if number, before := int32(len(index.at)), int32(-1); opensSubstitution(t) || closesSubstitution(t) {
				if top := len(open) - 1; closesSubstitution(t) && top >= 0 {
					index.other[forwards][open[top]], before, open = int32(pos), index.at[open[top]], open[:top]
				}
				if opensSubstitution(t) {
					open = append(open, number)
				}
				index.at = append(index.at, int32(pos))
				index.other = [2][]int32{append(index.other[backwards], before), append(index.other[forwards], -1)}
			}
			pos += len(t.Text)
		}
	}
	p.templates = index
}
