package engine

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"
	"unicode/utf8"

	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// Unit is a text to check: a file, code embedded in one, another reading of either, or a decoded layer.
// Spans that rules pass in are offsets into the unit's own text.
type Unit struct {
	lex.Source
	Language *Language

	batch *batch
	file  *file
	// layer is nil unless the text was decoded or taken from a string. Then all findings point at one literal.
	layer *layer
	// place maps a span to the file, when there is no layer. Nil stands for the identity.
	place func(Span) Span
	// reread is set for another reading of a text, and counts the bytes in which all readings so far agree.
	reread  bool
	settled int
	// memory is set for the text of an open buffer.
	memory *lex.Memory
	// prologue counts the bytes that were put before a layer's text.
	prologue int
}

// Hit is a finding as a rule sees it. The engine weighs it by how the unit came to be.
type Hit struct {
	Rule     string
	Severity rules.Severity
	// Span is the name of the sink, or whatever else is to be underlined.
	Span
	Message string
	// Evidence is the code that identifies the finding, such as the whole call. It defaults to Span.
	Evidence Span
	// Data is what was decoded to reveal the finding, if anything.
	Data *Datum
	// Sink says that Span names a sink.
	Sink bool
	// Quoted says that the sink is only spelled out in a string.
	Quoted bool
	Fix    *Fix
}

// Hidden reports whether the unit is a decoded layer or code taken from a string.
func (u *Unit) Hidden() bool { return u.layer != nil }

// Stored reports whether the unit is a layer that nothing was seen to run, and so may be prose or data.
func (u *Unit) Stored() bool { return u.layer != nil && !u.layer.runs }

func (u *Unit) inFile(span Span) Span {
	switch {
	case u.layer != nil:
		return u.layer.anchor
	case u.place != nil:
		return u.place(span)
	}
	return span
}

// Report records a finding. Of several for one rule and spot, the most severe is kept.
func (u *Unit) Report(h Hit) {
	f := finding{Finding: Finding{Rule: h.Rule, Severity: h.Severity, Span: u.inFile(h.Span), Message: h.Message}, quoted: h.Quoted}
	if h.Data != nil {
		f.Chain, f.explained = h.Data.Trail.Chain(), h.Data
		if len(h.Data.pending) == 0 && !h.Data.Unknown() {
			f.Decoded, _ = excerpt(h.Data.bytes, 0)
		}
	}
	if l := u.layer; l != nil {
		var concealed bool
		inLayer := h
		inLayer.Span = Span{max(0, h.Start-u.prologue), max(0, h.End-u.prologue)}
		if f.Severity, concealed = l.weigh(&inLayer, u.Text[u.prologue:]); l.reported[h.Rule] >= f.Severity {
			return
		}
		if l.reported == nil {
			l.reported = map[string]rules.Severity{}
		}
		l.reported[h.Rule] = f.Severity
		f.Chain, f.hidden, f.explained = l.chain, true, nil
		f.Decoded, f.DecodedAt = excerpt(u.Bytes[u.prologue:], inLayer.Start)
		f.Message = l.describe(h.Message, concealed)
	} else if h.Fix != nil && !u.reread {
		f.Fix = &Fix{h.Fix.Title, u.inFile(h.Fix.Span), strings.Clone(h.Fix.NewText)}
	}
	f.Message = strings.Clone(strings.ToValidUTF8(f.Message, "\uFFFD"))
	f.sink = h.Sink && !h.Quoted && u.layer == nil
	f.Seed = u.seed(&h)
	u.file.findings = append(u.file.findings, f)
}

// seed hashes what a finding is about, less the layout of the code.
func (u *Unit) seed(h *Hit) (seed [16]byte) {
	const maxEvidence = 512
	var store [maxEvidence + 128]byte
	content := append(append(store[:0], h.Rule...), 0)
	if u.layer != nil {
		content = append(content, u.layer.hash(u.Bytes)...)
	} else {
		evidence := h.Evidence
		if evidence.End == 0 {
			evidence = h.Span
		}
		for _, c := range u.Bytes[evidence.Start:min(evidence.End, len(u.Bytes), evidence.Start+8*maxEvidence)] {
			if c > ' ' {
				if content = append(content, c); len(content) >= maxEvidence {
					break
				}
			}
		}
		if h.Data != nil {
			content = append(content, h.Data.hash()...)
		}
	}
	sum := sha256.Sum256(content)
	copy(seed[:], sum[:])
	return seed
}

// excerpt cuts text to MaxDecodedText bytes that take in an offset, and returns where that offset went.
func excerpt(text []byte, offset int) (string, int) {
	start := 0
	if offset > MaxDecodedText/2 && len(text) > MaxDecodedText {
		start = offset - 64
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

// What a decode-limit finding says.
const (
	limitLayers = "decoding stopped at the limit of 16 layers"
	limitBytes  = "decoding stopped at the limit on decoded bytes: 64 times the file's size, or 1 MiB"
	limitWork   = "analysis stopped at the limit on work for a file of this size"
)

// Limit reports that something at a span could not be followed to its end.
func (u *Unit) Limit(at Span, message string) { u.file.limit(u.inFile(at), message) }

func (u *Unit) workLeft() int { return 1<<20 + 32*len(u.Text) - u.Work }

// Exhausted reports whether the rules have used up the Work that the unit's size allows them. From then on
// they must do no more than a constant amount for each match. The engine reports the limit.
func (u *Unit) Exhausted() bool { return u.workLeft() < 0 }

// CanFold reports whether the rules may go on with work that a loop or a helper makes as long as it likes.
// That gets only half of the Work, so that the rest of the unit is still checked.
func (u *Unit) CanFold() bool {
	if u.workLeft() > u.Work {
		return true
	}
	u.Limit(Span{0, 1}, limitWork)
	return false
}

// Target records a relative path that the file loads as JavaScript.
func (u *Unit) Target(path string) {
	if targets := &u.file.report.Targets; len(*targets) == 0 || (*targets)[len(*targets)-1] != path {
		*targets = append(*targets, strings.Clone(path))
	}
}

// Embed has code that lies within the unit checked in its own language. The text need not be a slice of the
// unit's: place maps a span of it to one of the unit.
func (u *Unit) Embed(language *Language, text []byte, place func(Span) Span) {
	inner := Unit{Language: language, file: u.file, layer: u.layer, place: place}
	if outer := u.place; outer != nil {
		inner.place = func(span Span) Span { return outer(place(span)) }
	}
	u.batch.enqueue(inner, text)
}

// Respelled reports whether a span of embedded code is written with more or fewer bytes in the text around it.
func (u *Unit) Respelled(span Span) bool {
	if u.place == nil {
		return false
	}
	written := u.place(span)
	return written.End-written.Start != span.End-span.Start
}

// Interpreter returns the language that a program such as python3 runs, or nil.
func (u *Unit) Interpreter(program string) *Language {
	program = strings.TrimRight(program, "0123456789.")
	for _, l := range u.batch.engine.Interpreted {
		if slices.Contains(l.Interpreters, program) {
			return l
		}
	}
	return nil
}

// maxReadings bounds the other readings of one file, which also count as decoded bytes.
const maxReadings = 63

// Reread has a rewritten copy of the unit's text, of the same length, checked too. That is how a spot
// which engines read in two ways gets its other reading. The copy's Settled is the end of the spot.
func (u *Unit) Reread(spot Span, rewrite func(text []byte)) {
	if u.file.readings++; u.file.readings > maxReadings || len(u.Text) > u.file.budget {
		u.Limit(spot, "the file has too many spots that engines read in different ways to follow every combination")
		return
	}
	text := slices.Clone(u.Bytes)
	rewrite(text)
	u.batch.enqueue(Unit{Language: u.Language, file: u.file, layer: u.layer, place: u.place, reread: true, settled: spot.End}, text)
}

// Settled returns the offset before which ambiguous spots are already being followed both ways.
func (u *Unit) Settled() int { return u.settled }

// Inspect has stored data searched for payloads. Nothing is known to run it.
func (u *Unit) Inspect(d *Datum) { u.open(d, u.Language.payloads(), false, Span{}) }

// Run has data checked as code in a language, because the sink at a span runs it.
func (u *Unit) Run(d *Datum, language *Language, sink Span) { u.open(d, language, true, sink) }

// RunMarkup is Run for a sink that parses HTML.
func (u *Unit) RunMarkup(d *Datum, sink Span) {
	if markup := u.batch.engine.markup; markup != nil {
		u.Run(d, markup, sink)
	}
}

func (u *Unit) open(d *Datum, language *Language, runs bool, fallback Span) {
	at := d.Trail.span()
	if at.End <= at.Start {
		at = fallback
	}
	if d.Unknown() || at.End <= at.Start || len(d.bytes) == 0 {
		return
	}
	if u.file.keepRegions && u.layer == nil && d.Trail.Decoded() && !d.Partial {
		u.file.regions = append(u.file.regions, region{u.inFile(at), d})
	}
	l := &layer{parent: u.layer, anchor: u.inFile(at), language: language, runs: runs, datum: d}
	steps := d.Trail.Chain()
	if l.chain = steps; u.layer != nil {
		l.chain, l.depth = slices.Concat(u.layer.chain, steps), u.layer.depth+1
	}
	switch {
	case !slices.ContainsFunc(steps, func(step ops.ID) bool { return step != StepConcat }):
		for s := d.seams; s != nil; s = s.prev {
			l.seams = append(l.seams, s.at)
		}
		slices.Sort(l.seams)
		u.Work += len(l.seams)
	case !slices.ContainsFunc(steps, func(step ops.ID) bool { return !isEdit(step) && !isEscaping(step) }):
		l.raw, l.edited = u.Text[at.Start:at.End], !d.Trail.Decoded()
	default:
		l.opaque = true
	}
	u.Work += len(d.bytes) >> 6
	u.batch.submit(job{u.file, l, d.bytes, d.pending, false})
}
