package engine

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"vyred/internal/rules"
	"vyred/internal/value"
)

// MaxFindings is how many findings a report holds. It counts the rest.
const MaxFindings = 1000

type finding struct {
	Finding
	hidden, quoted, sink bool
	// origin is the data that the chain starts with, and literal where that is written, for an open buffer.
	origin  *value.Datum
	literal Span
	basis   *basis
}

// findings keeps the gravest findings of a file as they come, and of equally grave ones the first.
type findings struct {
	kept []finding
	// least is the last finding that was kept when there were too many, or nil.
	least   *Finding
	omitted map[kind]*omissions
}

// omissions notes the findings of one kind that are left out, so that they are counted as merge would leave them.
type omissions struct {
	// firm has the starts of those that no other can take in, and loose those of the rest. within has the offsets past the
	// start of each hidden finding, kept or not, at which it takes in others.
	firm, loose, within offsets
}

// offsets is a set with a bit for each offset.
type offsets []uint64

func (s offsets) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

func (s offsets) has(offset int) bool { return s.word(offset/64)>>(offset%64)&1 != 0 }

func (s *offsets) add(from, to int) {
	if words := (to + 63) / 64; words > len(*s) {
		*s = append(*s, make(offsets, words-len(*s))...)
	}
	for from < to {
		count := min(to-from, 64-from%64)
		(*s)[from/64] |= (1<<count - 1) << (from % 64)
		from += count
	}
}

type kind struct {
	rule     string
	severity rules.Severity
}

// admits reports whether a finding may be kept, and counts it if not.
func (fs *findings) admits(f *finding) bool {
	if fs.least == nil || f.Severity > fs.least.Severity || f.Severity == fs.least.Severity && f.Start <= fs.least.Start {
		return true
	}
	fs.omit(f)
	return false
}

func (fs *findings) omit(f *finding) {
	k := kind{f.Rule, f.Severity}
	o := fs.omitted[k]
	if o == nil {
		if o = new(omissions); fs.omitted == nil {
			fs.omitted = map[kind]*omissions{}
		}
		fs.omitted[k] = o
	}
	if !f.hidden && !f.quoted {
		o.firm.add(f.Start, f.Start+1)
		return
	}
	// The layers of one long literal mark it once.
	if f.hidden && (!o.loose.has(f.Start) || !o.within.has(max(0, f.End-1))) {
		o.within.add(f.Start+1, f.End)
	}
	o.loose.add(f.Start, f.Start+1)
}

func (fs *findings) add(f finding) {
	if fs.kept = append(fs.kept, f); len(fs.kept) >= 2*MaxFindings {
		fs.settle()
	}
}

// settle leaves at most MaxFindings, each once, sorted by start and rule.
func (fs *findings) settle() {
	if fs.kept = merge(fs.kept); len(fs.kept) <= MaxFindings {
		return
	}
	slices.SortStableFunc(fs.kept, func(a, b finding) int { return cmp.Compare(b.Severity, a.Severity) })
	for i := range fs.kept[MaxFindings:] {
		fs.omit(&fs.kept[MaxFindings+i])
	}
	clear(fs.kept[MaxFindings:])
	fs.least = new(fs.kept[MaxFindings-1].Finding)
	fs.kept = merge(fs.kept[:MaxFindings])
}

// settleWithin is settle for the last time. It leaves every span inside a text of some length.
func (fs *findings) settleWithin(length int) {
	for i := range fs.kept {
		found := &fs.kept[i]
		found.Start = min(found.Start, length-1)
		found.End = min(max(found.End, found.Start+1), length)
	}
	fs.settle()
}

// within returns the findings that start in a part of the text, with their offsets from the start of that.
func (fs *findings) within(part Span) (all []Finding) {
	for _, found := range fs.kept {
		if found.Start < part.Start || found.Start >= part.End {
			continue
		}
		lines := clip(Span{Start: min(found.Lines.First, found.Start), End: max(found.Lines.Last, found.End)}, part)
		found.Span, found.Lines, found.Related = clip(found.Span, part), Lines{lines.Start, lines.End - 1}, slices.Clone(found.Related)
		if part.Start > 0 {
			found.Fix = nil // The module's own report has it.
		}
		all = append(all, found.Finding)
	}
	return all
}

// clip returns what lies of a span in a part of the text, with its offsets from the start of that.
func clip(span, part Span) Span {
	return Span{Start: max(span.Start, part.Start) - part.Start, End: min(span.End, part.End) - part.Start}
}

// counts returns how many findings of each kind were omitted, the gravest kind first.
func (fs *findings) counts() (all []Omitted) {
	if len(fs.omitted) == 0 {
		return nil
	}
	// The kept ones are counted with the rest, since they take some of those in, and then taken off.
	kept := map[kind]int{}
	for i := range fs.kept {
		fs.omit(&fs.kept[i])
		kept[kind{fs.kept[i].Rule, fs.kept[i].Severity}]++
	}
	kinds := slices.SortedFunc(maps.Keys(fs.omitted), func(a, b kind) int {
		return cmp.Or(cmp.Compare(b.severity, a.severity), cmp.Compare(a.rule, b.rule))
	})
	for i, k := range kinds {
		o, count := fs.omitted[k], -kept[k]
		var graver []*omissions
		for _, other := range kinds[:i] {
			if other.rule == k.rule {
				graver = append(graver, fs.omitted[other])
			}
		}
		for w := range max(len(o.firm), len(o.loose)) {
			taken, within := uint64(0), o.within.word(w)
			for _, g := range graver {
				taken, within = taken|g.firm.word(w)|g.loose.word(w), within|g.within.word(w)
			}
			count += bits.OnesCount64((o.firm.word(w) | o.loose.word(w)&^within) &^ taken)
		}
		if count > 0 {
			all = append(all, Omitted{k.rule, k.severity, count})
		}
	}
	return all
}

// merge drops what several routes found twice, and sorts the rest by start and rule.
func merge(all []finding) []finding {
	slices.SortStableFunc(all, func(a, b finding) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(b.Severity, a.Severity), b.End-a.End, len(a.Chain)-len(b.Chain), len(b.Hosts)-len(a.Hosts))
	})
	// covering holds, by rule, the last hidden finding: its literal takes in those of its pieces.
	covering := map[string]*finding{}
	kept := all[:0]
	for _, found := range all {
		var outer *finding
		if n := len(kept); n > 0 && kept[n-1].Start == found.Start && kept[n-1].Rule == found.Rule {
			outer = &kept[n-1]
		} else if c := covering[found.Rule]; c != nil && (found.hidden || found.quoted) && found.End <= c.End && found.Severity <= c.Severity {
			outer = c
		}
		if outer == nil {
			if kept = append(kept, found); found.hidden {
				covering[found.Rule] = &kept[len(kept)-1]
			}
			continue
		}
		outer.Lines = Lines{min(outer.Lines.First, found.Lines.First), max(outer.Lines.Last, found.Lines.Last)}
		outer.basis.absorb(found.basis)
		// A second payload in one literal must change its fingerprint.
		if found.hidden && found.Seed != outer.Seed && found.Severity == outer.Severity {
			for i := range outer.Seed {
				outer.Seed[i] += found.Seed[i]
			}
		}
	}
	clear(all[len(kept):])
	return kept
}
