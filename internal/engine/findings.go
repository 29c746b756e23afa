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
	// explained is the data that Decoded is to quote, once the backend has decoded it.
	explained *value.Datum
}

// findings keeps the gravest findings of a file as they come, and of equally grave ones the first.
type findings struct {
	kept []finding
	// least is the last finding that was kept when there were too many, or nil.
	least *Finding
	// omitted has a bit for the start of each of the rest, so that one which is found twice counts once.
	omitted map[omission]uint64
}

type omission struct {
	kind
	word int32
}

type kind struct {
	rule     string
	severity rules.Severity
}

// admits reports whether a finding may be kept, and counts it if not.
func (fs *findings) admits(rule string, severity rules.Severity, start int) bool {
	if fs.least == nil || severity > fs.least.Severity || severity == fs.least.Severity && start <= fs.least.Start {
		return true
	}
	fs.omit(rule, severity, start)
	return false
}

func (fs *findings) omit(rule string, severity rules.Severity, start int) {
	if fs.omitted == nil {
		fs.omitted = map[omission]uint64{}
	}
	fs.omitted[omission{kind{rule, severity}, int32(start / 64)}] |= 1 << (start % 64)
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
	for _, f := range fs.kept[MaxFindings:] {
		fs.omit(f.Rule, f.Severity, f.Start)
	}
	clear(fs.kept[MaxFindings:])
	fs.least = new(fs.kept[MaxFindings-1].Finding)
	fs.kept = merge(fs.kept[:MaxFindings])
}

// counts returns how many findings of each kind were omitted, the gravest kind first.
func (fs *findings) counts() (all []Omitted) {
	if len(fs.omitted) == 0 {
		return nil
	}
	for _, f := range fs.kept {
		for severity := rules.Hint; severity <= f.Severity; severity++ {
			if o := (omission{kind{f.Rule, severity}, int32(f.Start / 64)}); fs.omitted[o] != 0 {
				fs.omitted[o] &^= 1 << (f.Start % 64)
			}
		}
	}
	counts := map[kind]int{}
	for o, starts := range fs.omitted {
		for graver := o.severity + 1; graver <= rules.Error; graver++ {
			starts &^= fs.omitted[omission{kind{o.rule, graver}, o.word}]
		}
		if starts != 0 {
			counts[o.kind] += bits.OnesCount64(starts)
		}
	}
	for _, k := range slices.SortedFunc(maps.Keys(counts), func(a, b kind) int {
		return cmp.Or(cmp.Compare(b.severity, a.severity), cmp.Compare(a.rule, b.rule))
	}) {
		all = append(all, Omitted{k.rule, k.severity, counts[k]})
	}
	return all
}

// merge drops what several routes found twice, and sorts the rest by start and rule.
func merge(all []finding) []finding {
	slices.SortStableFunc(all, func(a, b finding) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(b.Severity, a.Severity), b.End-a.End, len(a.Chain)-len(b.Chain))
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
