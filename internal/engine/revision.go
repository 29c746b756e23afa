package engine

import (
	"reflect"

	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// Most keystrokes fall where the rules have read nothing that mattered. What they found then still holds, a few bytes further on, and
// only the candidates around the edit are judged. Whenever that cannot be shown, the whole text is judged again.

// A Reviser is a Checker that can do so.
type Reviser interface {
	// Remember is Check for a unit with a Trail. It returns what an edit must be held against.
	Remember(u *Unit, matches []ops.Match) Memo
}

// Memo is what a Reviser keeps of one text.
type Memo interface {
	// Revise checks the matches in the zone of an edit that has missed the trail. It reports whether a check of the whole unit would do
	// what it has done, and beside that only what was done before.
	Revise(u *Unit, matches []ops.Match, e Edit) bool
}

// Edit is how a text differs from the one that a Memo is about.
type Edit struct {
	Before *lex.Source
	// Neither bytes nor classes have changed outside Old, which has become New.
	Old, New Span
	// Zone is where a candidate of the new text may look at New.
	Zone  Span
	trail *lex.Trail
}

// WasRead reports whether an offset of the new text is on the trail of the old.
func (e Edit) WasRead(at int) bool {
	if at >= e.New.End {
		at += e.Old.End - e.New.End
	} else if at >= e.New.Start {
		return false
	}
	return !e.trail.Misses(Span{Start: at, End: at + 1})
}

// judged is the last text that the rules went through whole.
type judged struct {
	source lex.Source
	// file has all that they found, and is not finished.
	file *file
	memo Memo
	// changed is the part of the latest text outside which it is this one. It may be wider than need be.
	changed Span
}

// longEdit is the length from which an edit is unlikely to have missed the trail.
const longEdit = 32 << 10

// follow takes in a further edit, which has changed [from, to) of the new text and moved what follows.
func (j *judged) follow(from, to, shift int) {
	if j.changed.Empty() {
		j.changed = Span{Start: from, End: to}
	} else {
		j.changed = Span{Start: min(j.changed.Start, from), End: max(j.changed.End+shift, to)}
	}
}

// editTo returns the least edit that leads to the latest text.
func (j *judged) editTo(now *lex.Source) Edit {
	was, shift := &j.source, len(now.Text)-len(j.source.Text)
	same := func(old, current int) bool {
		return was.Text[old] == now.Text[current] && was.Map.At(old) == now.Map.At(current)
	}
	start, end := j.changed.Start, max(j.changed.End, j.changed.Start+shift)
	for start < min(end, end-shift) && same(start, start) {
		start++
	}
	for start < min(end, end-shift) && same(end-shift-1, end-1) {
		end--
	}
	return Edit{
		Before: was, Old: Span{Start: start, End: end - shift}, New: Span{Start: start, End: end},
		Zone: Span{Start: max(0, start-lex.Reach), End: min(len(now.Text), end+lex.Reach)}, trail: j.file.trail,
	}
}

// isReusable reports whether what was found in a file is all that there is, and would be so with the budget of a slightly smaller one.
func (f *file) isReusable() bool {
	const margin = 4
	whole := budgetFor(len(f.text))
	return f.stopped.Start < 0 && margin*f.budget.worked < whole.work && margin*(whole.bytes-f.budget.bytes) < whole.bytes && len(f.text) < whole.room/margin &&
		f.findings.least == nil && (f.observed == nil || f.observed.conditional.least == nil)
}

// revise returns the file of a unit's text as the rules would leave it, or nil if it takes them all to know. The unit is
// tokenized, and its own file is spent.
func (j *judged) revise(b *batch, u *Unit, matches []ops.Match) *file {
	if j.changed.End-j.changed.Start > longEdit || len(matches) > u.file.budget.matches {
		return nil
	}
	e := j.editTo(&u.Source)
	if e.Old.Empty() && e.New.Empty() {
		j.changed = Span{}
		return j.file.moved(u.Bytes, u.file.report, e)
	}
	if !j.file.trail.Misses(lex.Near(j.source.Text, e.Old)) || bracketsOf(&j.source, e.Old) != bracketsOf(&u.Source, e.New) {
		return nil
	}
	b.common.dealtWith = dealtWith{}
	near, isApart := matches[indexOf(matches, e.Zone.Start):indexOf(matches, e.Zone.End)], false
	b.checkWith(u, near, func(own []ops.Match) { isApart = j.memo.Revise(u, own, e) })
	if !isApart || b.common.dealtWith != (dealtWith{}) || !u.file.isPlain(j.file.consulted) {
		return nil
	}
	f := j.file.moved(u.Bytes, u.file.report, e)
	f.absorb(u.file)
	if len(f.findings.kept) > MaxFindings {
		return nil
	}
	return f
}

// bracketsOf returns, for each kind of bracket, all that a span can change about how those outside it pair.
func bracketsOf(s *lex.Source, at Span) (kinds [3]cpu.BracketGroup) {
	for i := at.Start; i < at.End; i++ {
		if kind, opens, ok := lex.Bracket(s.Text[i]); ok && s.Map.At(i) == ops.Operator {
			k := &kinds[kind]
			if k.Depth--; opens {
				k.Depth += 2
			}
			k.Lowest = min(k.Lowest, k.Depth)
		}
	}
	return kinds
}

// isPlain reports whether the rules have left nothing in a file that absorb does not take, and have shown none of some capabilities.
func (f *file) isPlain(unshown rules.Capability) bool {
	rest := *f
	rest.text, rest.report, rest.budget, rest.stopped, rest.findings.kept, rest.observed, rest.keepRegions, rest.traced = nil, nil, budget{}, Span{}, nil, nil, false, false
	if o := f.observed; o != nil {
		for key := range o.uses {
			if key.host != "" || key.can&unshown != 0 {
				return false
			}
		}
		others := *o
		if others.uses, others.cargo = nil, nil; !reflect.ValueOf(&others).Elem().IsZero() {
			return false
		}
	}
	return f.stopped.Start < 0 && reflect.ValueOf(&rest).Elem().IsZero()
}

// absorb adds what a plain file of the same text has.
func (f *file) absorb(other *file) {
	f.findings.kept = append(f.findings.kept, other.findings.kept...)
	if o := other.observed; o != nil {
		for key, at := range o.uses {
			f.use(key, at)
		}
		if c, ok := o.cargo[0]; ok {
			f.carry(c, Span{})
		}
	}
}
