package report

import (
	"fmt"

	"vyred/internal/workspace"
	"vyred/scan"
)

// Omitted counts the findings of one rule and severity that a file has too many to list. They have no
// fingerprints, so no baseline accepts them.
type Omitted struct {
	scan.Omitted
	Path string
	// OfArchive says that they are those of an archive's entries.
	OfArchive bool
}

func omittedOf(file workspace.File, dir string) (all []Omitted) {
	for _, o := range file.Omitted {
		all = append(all, Omitted{o, Relative(dir, file.Path), file.IsArchive})
	}
	for _, entry := range file.Entries {
		all = append(all, omittedOf(entry.File, dir)...)
	}
	return all
}

// Describe says how many findings are not listed, and why.
func (o Omitted) Describe() string {
	if o.OfArchive {
		return fmt.Sprintf("%s in this archive, past the %s that an archive may list", Count(o.Count, "more finding"), grouped(workspace.MaxArchiveFindings))
	}
	return fmt.Sprintf("%s in this file, past the %s that a file may list", Count(o.Count, "more finding"), grouped(scan.MaxFindings))
}

// omitted returns a line like a finding's first, but without a position.
func (t Terminal) omitted(o Omitted) string {
	return t.compilerLine(o.Path, severityStyle(o.Severity), o.Severity.String(), o.Describe(), o.Rule) + "\n"
}
