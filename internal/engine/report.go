package engine

import (
	"vyred/internal/rules"
	"vyred/ops"
)

// Span is a range of bytes.
type Span struct{ Start, End int }

// Position is a place in a file. Both numbers start at 1. LF, CRLF and a lone CR each end a line, and
// Column counts code points, not the BOM.
type Position struct{ Line, Column int }

// Finding is one thing to tell the user. Message and Decoded may quote scanned text, which is hostile:
// both are valid UTF-8, but may hold control characters.
type Finding struct {
	Rule     string
	Severity rules.Severity
	// Span holds offsets into the file as it was given, whatever its encoding. It is never empty.
	Span
	// From and To are the positions of Start and End.
	From, To Position
	Message  string
	// Chain lists the steps that revealed a hidden finding, outermost first. Steps that are not backend ops
	// are named like them: see StepInflate and its kin.
	Chain []ops.ID
	// Decoded is the text that the chain leads to, cut to MaxDecodedText bytes around the sink.
	Decoded string
	// DecodedAt is the offset of the sink in Decoded, or 0.
	DecodedAt int
	// Seed identifies the finding by its rule and content. It survives moved lines, and changes with the code
	// or payload. Equal code gives equal seeds: mix in the path and a count to get a fingerprint.
	Seed [16]byte
	// Fix is nil unless an edit removes the finding.
	Fix *Fix
}

// MaxDecodedText bounds Finding.Decoded.
const MaxDecodedText = 4096

// Fix replaces a span of the file.
type Fix struct {
	Title string
	Span
	NewText string
}

// Suppression is a vyred-ignore comment for one rule. It covers findings that start on Line or on the next.
type Suppression struct {
	Rule string
	Line int
}

// Report is all that a scan learns from a file but its token map. It depends only on the file's bytes,
// its language and the scanner's Recipe.
type Report struct {
	// Findings are sorted by start and rule. No suppression has been applied.
	Findings     []Finding
	Suppressions []Suppression
	// Targets are the relative paths, as written, that a literal require, import, main or bin names and
	// whose names do not already say that they are code or JSON. Whatever they resolve to is JavaScript.
	Targets []string
}

// Empty reports whether there is nothing to store.
func (r *Report) Empty() bool {
	return len(r.Findings) == 0 && len(r.Suppressions) == 0 && len(r.Targets) == 0
}

// Unsuppressed returns the findings that no comment covers, and how many were left out. The result may
// share storage with r.Findings.
func (r *Report) Unsuppressed() (kept []Finding, suppressed int) {
	if len(r.Suppressions) == 0 {
		return r.Findings, 0
	}
	covered := make(map[Suppression]bool, len(r.Suppressions))
	for _, s := range r.Suppressions {
		covered[s] = true
	}
	for _, f := range r.Findings {
		if !covered[Suppression{f.Rule, f.From.Line}] && !covered[Suppression{f.Rule, f.From.Line - 1}] {
			kept = append(kept, f)
		}
	}
	return kept, len(r.Findings) - len(kept)
}
