package engine

import (
	"cmp"
	"slices"

	"vyred/internal/rules"
	"vyred/ops"
)

// file is the state of one input while it is scanned. Its offsets are into text.
type file struct {
	text   []byte
	report *Report
	// budget is how many more bytes may be decoded.
	budget   int
	readings int
	// waiting counts the units that are queued.
	waiting   int
	round     round
	submitted map[jobKey]bool
	findings  []finding
	// explanations holds the start of what the backend made of data that a finding quotes.
	explanations map[*Datum]string

	keepRegions bool
	regions     []region
	sinks       []Span
	breaks      []int32
}

type finding struct {
	Finding
	hidden, quoted, sink bool
	explained            *Datum
}

func newFile(text []byte, report *Report) file {
	return file{text: text, report: report, budget: int(min(max(64*int64(len(text)), 1<<20), ops.MaxInput))}
}

// spend takes bytes from the budget, or reports the limit at a layer's literal.
func (f *file) spend(l *layer, bytes int) bool {
	if bytes > f.budget/2 {
		f.limit(l.anchor, limitBytes)
		return false
	}
	f.budget -= bytes
	return true
}

func (f *file) limit(at Span, message string) {
	if n := len(f.findings); n > 0 && f.findings[n-1].Span == at && f.findings[n-1].Rule == rules.RuleDecodeLimit {
		return
	}
	hit := Hit{Rule: rules.RuleDecodeLimit, Span: at}
	whole := Unit{}
	whole.Bytes = f.text
	f.findings = append(f.findings, finding{Finding: Finding{Rule: hit.Rule, Severity: rules.Error, Span: at, Message: message, Seed: whole.seed(&hit)}})
}

func (f *file) explain(d *Datum, value []byte) {
	if !slices.ContainsFunc(f.findings[max(0, len(f.findings)-1024):], func(found finding) bool { return found.explained == d }) {
		return
	}
	if f.explanations == nil {
		f.explanations = map[*Datum]string{}
	}
	f.explanations[d], _ = excerpt(value, 0)
}

// finish turns what was collected into the report of the file that was given as data.
func (f *file) finish(data []byte) {
	slices.Sort(f.report.Targets)
	f.report.Targets = slices.Compact(f.report.Targets)
	if len(f.findings) == 0 && len(f.report.Suppressions) == 0 {
		return
	}
	for i := range f.findings {
		found := &f.findings[i]
		found.Start = min(found.Start, len(f.text)-1)
		found.End = min(max(found.End, found.Start+1), len(f.text))
		if found.Decoded == "" {
			found.Decoded = f.explanations[found.explained]
		}
	}
	kept := merge(f.findings)
	f.report.Findings = slices.Grow(f.report.Findings, len(kept))
	for _, found := range kept {
		f.report.Findings = append(f.report.Findings, found.Finding)
		if n := len(f.sinks); found.sink && f.keepRegions && (n == 0 || f.sinks[n-1].End <= found.Start) {
			f.sinks = append(f.sinks, found.Span)
		}
	}
	locate(f.report, f.text, data, f.breaks)
}

// merge drops what several routes found twice, and sorts the rest by start and rule.
func merge(findings []finding) []*finding {
	order := make([]*finding, len(findings))
	for i := range findings {
		order[i] = &findings[i]
	}
	slices.SortStableFunc(order, func(a, b *finding) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(b.Severity, a.Severity), b.End-a.End, len(a.Chain)-len(b.Chain))
	})
	// covering holds, by rule, the last hidden finding: its literal takes in those of its pieces.
	covering := map[string]*finding{}
	kept := order[:0]
	for _, found := range order {
		var outer *finding
		if n := len(kept); n > 0 && kept[n-1].Start == found.Start && kept[n-1].Rule == found.Rule {
			outer = kept[n-1]
		} else if c := covering[found.Rule]; c != nil && (found.hidden || found.quoted) && found.End <= c.End && found.Severity <= c.Severity {
			outer = c
		}
		switch {
		case outer == nil:
			if kept = append(kept, found); found.hidden {
				covering[found.Rule] = found
			}
		case found.hidden && found.Seed != outer.Seed && found.Severity == outer.Severity:
			// A second payload in one literal must change its fingerprint.
			for i := range outer.Seed {
				outer.Seed[i] += found.Seed[i]
			}
		}
	}
	return kept
}
