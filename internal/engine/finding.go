package engine

import (
	"bytes"
	"crypto/sha256"
	"strings"
	"unicode/utf8"

	"vyred/internal/blob"
	"vyred/internal/rules"
	"vyred/internal/value"
)

// Report has a fact judged, records the finding that it comes to, and has the code that its sink runs checked.
// Of several findings for one rule and spot, the most severe is kept. It returns what is known of a command's output.
func (u *Unit) Report(fact rules.Fact) (output *value.Trail) {
	restated := u.argument.restate(&fact)
	if u.layer != nil {
		fact.Exposure = u.exposure(fact.Span)
	}
	fact.Whole = fact.Whole.Union(fact.Evidence).Union(fact.Span)
	if u.Trail.Keep(fact.Whole); fact.Row.Use == rules.RunsAtInstall {
		u.runByHook(fact.Span, fact.Row.FromSource)
	}
	u.revealArgs(fact.Whole, fact.Args)
	verdict := rules.Judge(&fact, u)
	for _, code := range verdict.Runs {
		if language := u.batch.engine.named(code.Language, u.Language); language != nil {
			u.open(code.Data, language, true, fact.Span, fact.Whole)
		}
	}
	if u.reveals() {
		u.revealDatum(fact.Whole, verdict.Data)
		return verdict.Output
	}
	for _, target := range verdict.Targets {
		u.Target(target)
		u.Import(Import{Target: target, Starts: true}, fact.Span)
	}
	u.observe(&fact, &verdict)
	if verdict.Limit != "" {
		u.Stop(fact.Span, verdict.Limit)
	}
	if verdict.Severity == rules.Off || u.layer != nil && !u.layer.isNews(verdict) {
		return verdict.Output
	}
	f := finding{hidden: u.layer != nil, quoted: fact.Quoted}
	f.Rule, f.Severity, f.Span = verdict.Rule, verdict.Severity, u.inFile(fact.Span)
	if !u.file.findings.admits(&f) {
		return verdict.Output
	}
	u.describe(&f, &fact, verdict)
	f.basis = u.basisOf(f.Rule, &fact, verdict.Data, nil)
	switch {
	case u.layer != nil:
		f.Seed = seed(f.Rule, nil, u.layer.hash(u.Bytes))
	case restated:
		f.Seed = seed(f.Rule, u.argument.evidence, nil)
	case verdict.Data != nil:
		f.Seed = seed(f.Rule, u.evidence(&fact), verdict.Data.Hash())
	default:
		f.Seed = seed(f.Rule, u.evidence(&fact), nil)
	}
	u.Work += findingWork
	u.file.findings.add(f)
	return verdict.Output
}

// isNews reports whether a verdict is the layer's gravest so far for its rule, and notes it.
func (l *layer) isNews(verdict rules.Verdict) bool {
	for i := range l.reported {
		if k := &l.reported[i]; k.rule == verdict.Rule {
			news := verdict.Severity > k.severity
			k.severity = max(k.severity, verdict.Severity)
			return news
		}
	}
	l.reported = append(l.reported, kind{verdict.Rule, verdict.Severity})
	return true
}

// describe fills in what a finding shows.
func (u *Unit) describe(f *finding, fact *rules.Fact, verdict rules.Verdict) {
	f.sink = (fact.Row.IsSink() && fact.Row.Use < rules.Imports || fact.Row.Use == rules.IsCalled) && !fact.Quoted && u.layer == nil
	f.Message = strings.Clone(strings.ToValidUTF8(verdict.Message, "\uFFFD"))
	// Lines holds offsets until the file's positions are worked out.
	whole := u.wholeInFile(fact.Whole)
	f.Lines = Lines{whole.Start, whole.End}
	if l := u.layer; l != nil {
		f.Chain, f.origin, f.literal = l.chain, l.origin, l.literal
		f.Decoded, f.DecodedAt = excerpt(l.certain(u.Bytes[u.prologue:], without(u.prologue, fact.Span)))
		return
	}
	if d := verdict.Data; d != nil {
		if f.Chain = d.Trail.Chain(); !d.Partial {
			f.Decoded = u.quote(d)
		}
		if u.file.keepRegions && !d.Unknown() {
			f.origin, f.literal = d, d.Trail.Span()
		}
	}
	if fact.Fix != nil && !u.reread && u.isAsWritten(fact.Fix.Span) && u.isAsWritten(fact.Evidence) {
		f.Fix = &Fix{Title: fact.Fix.Title, Span: u.inFile(fact.Fix.Span), NewText: strings.Clone(fact.Fix.NewText)}
	}
}

// isAsWritten reports whether a span of embedded code stands in the file as it is, with no escapes and none of the host's code in it.
func (u *Unit) isAsWritten(span Span) bool {
	if u.place == nil {
		return true
	}
	written := u.place(span)
	return span.End <= len(u.Bytes) && written.End <= len(u.file.text) && !written.Empty() &&
		bytes.Equal(u.file.text[written.Start:written.End], u.Bytes[span.Start:span.End])
}

// quote returns the start of a datum's value. The limits that this meets are reported by whoever searches the value.
func (u *Unit) quote(d *value.Datum) string {
	f := u.file
	if f.quoted == d {
		return f.quote
	}
	text, pending := d.Stored()
	for _, op := range pending {
		if u.Work += len(text) / bytesPerStep; u.workLeft() < 0 {
			return ""
		}
		text, _ = apply(op, text, blob.CutLen)
		u.Work += len(text) / bytesPerStep
	}
	f.quoted = d
	f.quote, _ = excerpt(text, 0)
	return f.quote
}

// certain returns the part of a layer's text around a span that the code surely produces, and where the span
// starts in it. That ends at the nearest stand-ins for what is unknown, in the span or beside it.
func (l *layer) certain(text []byte, span Span) ([]byte, int) {
	if !l.partial {
		return text, span.Start
	}
	// Only within the name of a sink is an underscore known to be the code's own.
	isHole := func(i int) bool {
		return text[i] == value.Hole[0] && (i == 0 || i+1 == len(text) || !blob.IsWord(text[i-1]) || !blob.IsWord(text[i+1]) || !span.Holds(Span{Start: i, End: i + 1}))
	}
	start, end := span.Start, span.Start
	for start > 0 && !isHole(start-1) {
		start--
	}
	for end < len(text) && !isHole(end) {
		end++
	}
	return text[start:end], span.Start - start
}

// evidence returns the code that identifies a fact.
func (u *Unit) evidence(fact *rules.Fact) []byte {
	at := fact.Evidence
	if at.End == 0 {
		at = fact.Span
	}
	end := min(at.End, len(u.Bytes))
	return u.Bytes[min(at.Start, end):end]
}

// maxSeeded is how many bytes of a rule and its code a seed takes in. Stored fingerprints rest on it.
const maxSeeded = 512

// seed hashes what a finding is about: the start of its code, less the layout, and a digest of its data.
func seed(rule string, evidence, digest []byte) [16]byte {
	// Stored fingerprints rest on this number too.
	const maxEvidence = 4096
	var store [maxSeeded + sha256.Size]byte
	content := append(append(store[:0], rule...), 0)
	for _, c := range evidence[:min(len(evidence), maxEvidence)] {
		if c > ' ' {
			if content = append(content, c); len(content) >= maxSeeded {
				break
			}
		}
	}
	sum := sha256.Sum256(append(content, digest...))
	return [16]byte(sum[:])
}

// excerpt cuts text to MaxDecodedText bytes that take in an offset, and returns where that offset went.
func excerpt(text []byte, offset int) (string, int) {
	const lead = 64
	start := 0
	if offset > MaxDecodedText/2 && len(text) > MaxDecodedText {
		start = offset - lead
		start += bytes.LastIndexByte(text[start:offset], '\n') + 1
	}
	before := strings.ToValidUTF8(string(text[start:offset]), "\uFFFD")
	valid := before + strings.ToValidUTF8(string(text[offset:min(len(text), start+MaxDecodedText)]), "\uFFFD")
	end := min(len(valid), MaxDecodedText)
	for end < len(valid) && !utf8.RuneStart(valid[end]) {
		end--
	}
	return valid[:end], min(len(before), end)
}
