package report

import (
	"slices"
	"strings"

	"vyred/internal/workspace"
)

// Feed turns the successive findings of files into news. It is not safe for concurrent use.
type Feed struct {
	terminal Terminal
	dir      string
	known    map[string][]Finding
	omitted  map[string][]Omitted
}

// NewFeed returns a feed whose paths are relative to dir.
func NewFeed(t Terminal, dir string) *Feed {
	return &Feed{t, dir, map[string][]Finding{}, map[string][]Omitted{}}
}

// Update returns the lines that say which of a file's findings went and which came.
// One that only moved is no news.
func (f *Feed) Update(file workspace.File) string {
	before, after := f.known[file.Path], findingsOf(file, f.dir)
	if f.known[file.Path] = after; len(after) == 0 {
		delete(f.known, file.Path)
	}
	var out strings.Builder
	for _, gone := range without(before, after) {
		out.WriteString(f.terminal.resolved(gone) + "\n")
	}
	if out.Len() > 0 {
		out.WriteString("\n")
	}
	for _, added := range without(after, before) {
		out.WriteString(f.terminal.finding(added) + "\n")
	}
	return out.String() + f.updateOmitted(file)
}

// updateOmitted returns the lines for the counts that went, and for those that are new or have changed.
func (f *Feed) updateOmitted(file workspace.File) string {
	before, after := f.omitted[file.Path], omittedOf(file, f.dir)
	if f.omitted[file.Path] = after; len(after) == 0 {
		delete(f.omitted, file.Path)
	}
	var out strings.Builder
	for _, old := range before {
		if !slices.ContainsFunc(after, func(o Omitted) bool { return o.Path == old.Path && o.Rule == old.Rule && o.Severity == old.Severity }) {
			out.WriteString(f.terminal.compilerLine(old.Path, Green, "resolved", old.Describe(), old.Rule) + "\n\n")
		}
	}
	for _, o := range after {
		if !slices.Contains(before, o) {
			out.WriteString(f.terminal.omitted(o) + "\n")
		}
	}
	return out.String()
}

func without(findings, others []Finding) []*Finding {
	drop := make(map[string]bool, len(others))
	for _, other := range others {
		drop[other.Fingerprint] = true
	}
	var rest []*Finding
	for i := range findings {
		if !drop[findings[i].Fingerprint] {
			rest = append(rest, &findings[i])
		}
	}
	return rest
}
