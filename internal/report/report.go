// Package report shows the outcome of a scan as text, JSON or SARIF, and keeps baselines.
//
// File names, source and payloads are hostile. Whatever this package writes is safe to send to a
// terminal: controls, direction marks and invisible characters are named or escaped, never passed on.
package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"vyred/internal/scan"
)

// Report is the outcome of a scan. Its paths are relative to the current directory, with slashes.
type Report struct {
	Findings []Finding
	Skipped  []Skipped
	// Links are the symbolic links that leave a root, and so were not followed.
	Links   []Link
	Stats   Stats
	Elapsed time.Duration
}

// Finding is a finding in a named file.
type Finding struct {
	scan.Finding
	Path    string
	Excerpt Excerpt
	// Fingerprint is set by Report.Arrange.
	Fingerprint string
}

// Excerpt is the line on which a finding starts, or a window of it.
type Excerpt struct {
	// Span is the part of the finding that is on the line.
	Before, Span, After string
	// CutStart and CutEnd say that the line goes on outside the window.
	CutStart, CutEnd bool
}

// Skipped is a file or folder that could not be scanned.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Link is a symbolic link.
type Link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
}

// Stats counts the work done, and the findings that are not listed.
type Stats struct {
	Files      int    `json:"files"`
	Bytes      int64  `json:"bytes"`
	IndexHits  int    `json:"indexHits"`
	Suppressed int    `json:"suppressed"`
	GPUBytes   int64  `json:"gpuBytes"`
	CPUBytes   int64  `json:"cpuBytes"`
	Adapter    string `json:"adapter"`
	// Baselined counts the findings that a baseline accepted.
	Baselined int `json:"baselined"`
	// Hidden counts the findings that only --all shows.
	Hidden int `json:"hidden"`
}

// Arrange sorts the report and gives each finding its fingerprint. Call it before any other method.
func (r *Report) Arrange() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Start, b.Start), strings.Compare(a.Rule, b.Rule))
	})
	slices.SortStableFunc(r.Skipped, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	slices.SortStableFunc(r.Links, func(a, b Link) int { return strings.Compare(a.Path, b.Path) })
	for i, fingerprint := range fingerprints(r.Findings, func(path string) string { return path }) {
		r.Findings[i].Fingerprint = fingerprint
	}
}

// fingerprints identifies sorted findings by file, content and severity, and never by position.
// Copies of one finding in a file are numbered, so that a further copy is a new finding.
func fingerprints(findings []Finding, rename func(path string) string) []string {
	result := make([]string, len(findings))
	copies := map[[sha256.Size]byte]int{}
	for i, f := range findings {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %s %x", rename(f.Path), f.Rule, f.Severity, f.Seed))
		copies[sum]++
		result[i] = fmt.Sprintf("%s:%d", hex.EncodeToString(sum[:16]), copies[sum])
	}
	return result
}

// Reaches reports whether any finding is at or above a severity.
func (r *Report) Reaches(severity scan.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity >= severity })
}

func (f *Finding) chain() []string {
	steps := make([]string, len(f.Chain))
	for i, step := range f.Chain {
		steps[i] = string(step)
	}
	return steps
}
