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
}

func omittedOf(file workspace.File, dir string) (all []Omitted) {
	for _, o := range file.Omitted {
		all = append(all, Omitted{o, Relative(dir, file.Path)})
	}
	return all
}

// DescribeOmitted says how many findings of a file are not listed, and why.
func DescribeOmitted(count int) string {
	return fmt.Sprintf("%s in this file, past the %s that a file may list", Count(count, "more finding"), grouped(scan.MaxFindings))
}

// omitted returns a line like a finding's first, but without a position.
func (t Terminal) omitted(o Omitted) string {
	return t.compilerLine(o.Path, severityStyle(o.Severity), o.Severity.String(), DescribeOmitted(o.Count), o.Rule) + "\n"
}
