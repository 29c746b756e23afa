package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// file is the state of one input while it is scanned. Its offsets are into text.
type file struct {
	text   []byte
	report *Report
	budget budget
	// stopped is where a limit was last reported.
	stopped Span
	// The limit on work has been reported for the layers, and for the file's own code.
	layersStopped, codeStopped bool
	queue
	findings findings
	comments comments
	targets  map[rules.Target]bool
	// sorted takes the place of targets.
	sorted   []rules.Target
	observed *observed
	// traced is the Traces of its language.
	traced bool
	// parts is set if the text is several modules.
	parts []part
	// runNames holds, by its call, the names in the code that a sink runs.
	runNames map[Span][]string
	// quoted is the data that a finding last quoted, and quote what it showed.
	quoted *value.Datum
	quote  string

	revealed    revealing
	keepRegions bool
	regions     []region
	origins     []origin
	sinks       []Span
	breaks      []int32
	// trail is set for the text of an open buffer. consulted holds the capabilities that the rules have asked about.
	trail     *lex.Trail
	consulted rules.Capability
}

func newFile(text []byte, report *Report) file {
	return file{text: text, report: report, budget: budgetFor(len(text)), stopped: Span{Start: -1}}
}

// unit returns the unit of the file's own text.
func (f *file) unit(language *Language) Unit {
	u := Unit{Language: language, file: f}
	u.Bytes, f.traced = f.text, f.traced || language != nil && language.Traces
	return u
}

// finish turns what was collected into the report of the file that was given as data.
func (f *file) finish(data []byte, language *Language, tokens ops.TokenMap) {
	f.settleFindings()
	f.attest(module{language: language, tokens: tokens})
	f.writeReport(data)
}

// settleFindings leaves each finding once, and in its order.
func (f *file) settleFindings() {
	if f.findings.settleWithin(len(f.text)); f.observed != nil {
		f.observed.conditional.settleWithin(len(f.text))
	}
}

// allFindings returns those that are kept, the conditional ones last.
func (f *file) allFindings() (all []*finding) {
	for i := range f.findings.kept {
		all = append(all, &f.findings.kept[i])
	}
	for i := 0; f.observed != nil && i < len(f.observed.conditional.kept); i++ {
		all = append(all, &f.observed.conditional.kept[i])
	}
	return all
}

func (f *file) writeReport(data []byte) {
	f.report.Targets = f.sortedTargets()
	if len(f.findings.kept) == 0 && f.comments.empty() && f.observed == nil {
		return
	}
	whole := Span{End: len(f.text)}
	f.report.Suppressions = f.comments.settle(f.findings.kept)
	f.report.Findings, f.report.Omitted = f.findings.within(whole), f.findings.counts()
	for _, found := range f.findings.kept {
		if found.origin != nil && len(found.Chain) > 0 {
			f.origins = append(f.origins, origin{found.Span, found.Chain, found.Decoded, found.origin, found.literal})
		}
		if n := len(f.sinks); found.sink && f.keepRegions && (n == 0 || f.sinks[n-1].End <= found.Start) {
			f.sinks = append(f.sinks, found.Span)
		}
	}
	f.report.Facts = f.observed.within(whole, f.traced)
	locate(f.report, f.report.places(), f.text, data, f.breaks)
}

// sortedTargets may be called once the rules are through with the file.
func (f *file) sortedTargets() []rules.Target {
	if f.targets != nil {
		f.sorted, f.targets = slices.SortedFunc(maps.Keys(f.targets), compareTargets), nil
	}
	return f.sorted
}

func compareTargets(a, b rules.Target) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.From, b.From), strings.Compare(a.Language, b.Language))
}
