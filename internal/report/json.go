package report

import "io"

const jsonVersion = 1

type jsonFinding struct {
	Path        string   `json:"path"`
	Line        int      `json:"line"`
	Column      int      `json:"column"`
	Start       int      `json:"start"`
	End         int      `json:"end"`
	Rule        string   `json:"rule"`
	Severity    string   `json:"severity"`
	Message     string   `json:"message"`
	Chain       []string `json:"chain"`
	Decoded     string   `json:"decoded"`
	Fingerprint string   `json:"fingerprint"`
}

type jsonOmitted struct {
	Path     string `json:"path"`
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Count    int    `json:"count"`
}

type jsonReport struct {
	Version  int           `json:"version"`
	Findings []jsonFinding `json:"findings"`
	Omitted  []jsonOmitted `json:"omitted"`
	Skipped  []Skipped     `json:"skipped"`
	Links    []Link        `json:"links"`
	Stats    Stats         `json:"stats"`
}

// JSON writes the report. Every key is always present, and no list is null.
func (r *Report) JSON(w io.Writer) error { return WriteJSON(w, r.forJSON()) }

// JSONLine writes the report of one input on one line, with the status that a scan of it alone would exit with.
func (r *Report) JSONLine(w io.Writer, input string, status int) error {
	return writeJSON(w, struct {
		Input  string `json:"input"`
		Status int    `json:"status"`
		jsonReport
	}{input, status, r.forJSON()}, "")
}

func (r *Report) forJSON() jsonReport {
	findings := make([]jsonFinding, len(r.Findings))
	for i, f := range r.Findings {
		findings[i] = jsonFinding{
			Path: f.Path, Line: f.From.Line, Column: f.From.Column, Start: f.Start, End: f.End,
			Rule: f.Rule, Severity: f.Severity.String(), Message: f.Message,
			Chain: f.chain(), Decoded: f.Decoded, Fingerprint: f.Fingerprint,
		}
	}
	omitted := make([]jsonOmitted, len(r.Omitted))
	for i, o := range r.Omitted {
		omitted[i] = jsonOmitted{o.Path, o.Rule, o.Severity.String(), o.Count}
	}
	return jsonReport{jsonVersion, findings, omitted, append([]Skipped{}, r.Skipped...), append([]Link{}, r.Links...), r.Stats}
}
