package engine

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"
	"unicode/utf8"

	"vyred/internal/rules"
	"vyred/internal/value"
)

// Report has a fact judged, records the finding that it comes to, and has the code that its sink runs checked.
// Of several findings for one rule and spot, the most severe is kept.
func (u *Unit) Report(fact rules.Fact) {
	if u.layer != nil {
		fact.Exposure = u.layer.exposure(u.inLayer(fact.Span), u.Text[u.prologue:])
	}
	fact.Whole = fact.Whole.Union(fact.Evidence).Union(fact.Span)
	verdict := rules.Judge(&fact, u)
	for _, code := range verdict.Runs {
		if language := u.batch.engine.named(code.Language, u.Language); language != nil {
			u.open(code.Data, language, true, fact.Span, fact.Whole)
		}
	}
	if verdict.Limit != "" {
		u.Stop(fact.Span, verdict.Limit)
	}
	if verdict.Severity != rules.Off && u.file.findings.admits(verdict.Rule, verdict.Severity, u.inFile(fact.Span).Start) {
		u.record(&fact, verdict)
	}
}

func (u *Unit) inLayer(span Span) Span {
	return Span{Start: max(0, span.Start-u.prologue), End: max(0, span.End-u.prologue)}
}

func (u *Unit) record(fact *rules.Fact, verdict rules.Verdict) {
	f := finding{quoted: fact.Quoted, sink: fact.Row.IsSink() && fact.Row.Use < rules.Imports || fact.Row.Use == rules.IsCalled}
	f.Rule, f.Severity, f.Span = verdict.Rule, verdict.Severity, u.inFile(fact.Span)
	// Lines holds offsets until the file's positions are worked out.
	whole := u.wholeInFile(fact.Whole)
	f.Lines = Lines{whole.Start, whole.End}
	if d := verdict.Data; d != nil {
		stored, pending := d.Stored()
		if f.Chain = d.Trail.Chain(); len(pending) > 0 && !d.Partial {
			f.explained = d
		} else if !d.Partial {
			f.Decoded, _ = excerpt(stored, 0)
		}
	}
	if l := u.layer; l != nil {
		if l.reported[f.Rule] >= f.Severity {
			return
		}
		if l.reported == nil {
			l.reported = map[string]rules.Severity{}
		}
		l.reported[f.Rule] = f.Severity
		f.Chain, f.hidden, f.explained = l.chain, true, nil
		f.Decoded, f.DecodedAt = excerpt(l.certain(u.Bytes[u.prologue:], u.inLayer(fact.Span)))
	} else if fact.Fix != nil && !u.reread {
		f.Fix = &Fix{Title: fact.Fix.Title, Span: u.inFile(fact.Fix.Span), NewText: strings.Clone(fact.Fix.NewText)}
	}
	f.Message = strings.Clone(strings.ToValidUTF8(verdict.Message, "\uFFFD"))
	f.sink = f.sink && !fact.Quoted && u.layer == nil
	f.Seed = u.seed(fact, f.Rule, verdict.Data)
	u.file.findings.add(f)
}

// certain returns the part of a layer's text around a span that the code surely produces, and where the span
// starts in it. That ends at the nearest stand-ins for what is unknown.
func (l *layer) certain(text []byte, span Span) ([]byte, int) {
	partial := false
	for at := l; at != nil; at = at.parent {
		partial = partial || at.datum != nil && at.datum.Partial
	}
	if !partial {
		return text, span.Start
	}
	start := bytes.LastIndex(text[:span.Start], []byte(value.Hole)) + 1
	if end := bytes.Index(text[span.End:], []byte(value.Hole)); end >= 0 {
		text = text[:span.End+end]
	}
	return text[start:], span.Start - start
}

// seed hashes what a finding is about, less the layout of the code.
func (u *Unit) seed(fact *rules.Fact, rule string, data *value.Datum) (seed [16]byte) {
	const maxEvidence = 512
	var store [maxEvidence + 128]byte
	content := append(append(store[:0], rule...), 0)
	if u.layer != nil {
		content = append(content, u.layer.hash(u.Bytes)...)
	} else {
		evidence := fact.Evidence
		if evidence.End == 0 {
			evidence = fact.Span
		}
		end := min(evidence.End, len(u.Bytes), evidence.Start+8*maxEvidence)
		for _, c := range u.Bytes[min(evidence.Start, end):end] {
			if c > ' ' {
				if content = append(content, c); len(content) >= maxEvidence {
					break
				}
			}
		}
		if data != nil {
			content = append(content, data.Hash()...)
		}
	}
	sum := sha256.Sum256(content)
	copy(seed[:], sum[:])
	return seed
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

// explain notes what the backend made of data, for the findings that quote it.
func (f *file) explain(d *value.Datum, decoded []byte) {
	if !slices.ContainsFunc(f.findings.kept, func(found finding) bool { return found.explained == d }) {
		return
	}
	text, _ := excerpt(decoded, 0)
	for i := range f.findings.kept {
		if found := &f.findings.kept[i]; found.explained == d {
			found.Decoded, found.explained = text, nil
		}
	}
}
