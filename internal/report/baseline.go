package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const baselineVersion = 1

// Baseline is a set of accepted findings.
type Baseline struct{ fingerprints map[string]bool }

// baselineFile has no positions, so that it changes only when the findings do. Only the
// fingerprints are matched; the rest is for whoever reviews the file.
type baselineFile struct {
	Version  int             `json:"version"`
	Findings []baselineEntry `json:"findings"`
}

type baselineEntry struct {
	Path        string `json:"path"`
	Rule        string `json:"rule"`
	Severity    string `json:"severity"`
	Fingerprint string `json:"fingerprint"`
}

// WriteBaseline writes a baseline that accepts every finding of the report.
func (r *Report) WriteBaseline(w io.Writer) error {
	entries := make([]baselineEntry, len(r.Findings))
	for i, f := range r.Findings {
		entries[i] = baselineEntry{jsonPath(f.Path), f.Rule, f.Severity.String(), f.Fingerprint}
	}
	return WriteJSON(w, baselineFile{baselineVersion, entries})
}

// ParseBaseline reads what WriteBaseline or Report.JSON wrote, as UTF-8 or as UTF-16 with a BOM.
func ParseBaseline(data []byte) (*Baseline, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty; make a baseline with --write-baseline")
	}
	var file baselineFile
	err = json.Unmarshal(text, &file)
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("line %d is not JSON: %w", len(lines(string(text[:max(syntax.Offset-1, 0)]))), err)
	case file.Version > baselineVersion:
		return nil, fmt.Errorf("it has version %d, and this vyred reads version %d; upgrade vyred, or delete it and use --write-baseline",
			file.Version, baselineVersion)
	case err != nil || file.Version != baselineVersion || file.Findings == nil:
		return nil, fmt.Errorf(`not a baseline, which has "version": %d and a list of "findings"; make one with --write-baseline`, baselineVersion)
	}
	baseline := &Baseline{map[string]bool{}}
	for i, entry := range file.Findings {
		if entry.Fingerprint == "" {
			return nil, fmt.Errorf("finding %d has no fingerprint", i+1)
		}
		baseline.fingerprints[entry.Fingerprint] = true
	}
	return baseline, nil
}

// Accept removes the findings that the baseline holds, and counts them.
//
// A baseline names files as they were seen from where it was written. That is taken to be the current
// directory or the baseline's own folder, which is absolute.
func (r *Report) Accept(baseline *Baseline, folder string) {
	moved := fingerprints(r.Findings, func(path string) string {
		path, climb := cutClimb(path)
		return Relative(folder, filepath.Join(r.dir, path)) + climb
	})
	kept := r.Findings[:0]
	for i, f := range r.Findings {
		if baseline.fingerprints[f.Fingerprint] || baseline.fingerprints[moved[i]] {
			r.Stats.Baselined++
		} else {
			kept = append(kept, f)
		}
	}
	r.Findings = kept
}
