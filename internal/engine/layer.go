package engine

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// layer records how a text was got out of the one around it.
type layer struct {
	parent *layer
	// anchor is the literal in the file that holds the outermost layer.
	anchor Span
	// whole is what a suppression comment may stand above or in: the literal, or the call around it.
	whole Span
	// chain lists all steps from the file to this text.
	chain    []ops.ID
	language *Language
	depth    int
	// runs says that a sink runs the text.
	runs  bool
	datum *value.Datum

	// What a reader of the outer text could see of this one: nothing if opaque; else what raw spells out, if
	// raw is set; else all that no seam cuts.
	opaque, edited bool
	raw            string
	seams          []int32
	spelled        map[string]bool

	reported map[string]rules.Severity
	digest   []byte
}

// then returns the layer that a further step, which the engine chose by content, makes of a text.
func (l *layer) then(step ops.ID, text []byte) *layer {
	next := &layer{
		parent: l, anchor: l.anchor, whole: l.whole, chain: append(slices.Clip(l.chain), step), language: l.language, depth: l.depth,
		runs: l.runs, opaque: !value.IsEscaping(step),
	}
	if !next.opaque {
		next.raw = string(text)
	}
	return next
}

func (l *layer) tooDeep() bool {
	layers := 0
	for _, step := range l.chain {
		if !value.IsEdit(step) {
			layers++
		}
	}
	return layers > MaxLayers || l.depth > 4*MaxLayers
}

// exposure says what a reader of the file can see of a name in the layer's text.
func (l *layer) exposure(span Span, text string) rules.Exposure {
	// A call is in plain sight only if its parenthesis is.
	name, call := text[span.Start:span.End], text[span.Start:span.End]
	if strings.HasPrefix(text[span.End:], "(") {
		call = text[span.Start : span.End+1]
	}
	for at := l; at != nil; at = at.parent {
		switch {
		case at.opaque, at.edited && !at.spells(name), at.raw != "" && !at.edited && !at.spells(call), at == l && at.cuts(span):
			return rules.Hidden
		case !at.runs:
			return rules.InStoredString
		}
	}
	return rules.InRunString
}

func (l *layer) cuts(span Span) bool {
	i, _ := slices.BinarySearch(l.seams, int32(span.Start+1))
	return i < len(l.seams) && int(l.seams[i]) < span.End
}

func (l *layer) spells(code string) bool {
	const maxSpellings = 64
	spelled, known := l.spelled[code]
	if !known && len(l.spelled) < maxSpellings {
		if l.spelled == nil {
			l.spelled = map[string]bool{}
		}
		spelled = strings.Contains(l.raw, code) || strings.ContainsAny(code, "\"'\\ \t\r\n") && !blob.HasConcealingEscape([]byte(l.raw))
		l.spelled[code] = spelled
	}
	return spelled
}

func (l *layer) hash(text []byte) []byte {
	if l.digest == nil {
		l.digest = new(sha256.Sum256(text))[:]
	}
	return l.digest
}

// unwrap decides by content what is next for the bytes of a layer: more decoding, or to be checked as code.
func (b *batch) unwrap(f *file, l *layer, data []byte) {
	if d := l.datum; d != nil && !d.Short(ops.MaxInput) {
		f.explain(d, data)
	}
	if len(data) < len("eval") {
		return
	}
	further := func(op ops.ID, in []byte) { b.submit(job{f, l.then(op, in), in, []ops.ID{op}, false}) }
	if !blob.IsText(data) || len(l.chain) > 0 && l.chain[len(l.chain)-1] == ops.DecodeJSString {
		if op := blob.Compression(blob.Narrow(data)); op != "" {
			further(op, data)
		} else if blob.IsUTF16(data) {
			further(value.StepUTF16, data)
			return
		}
	}
	if !l.runs {
		if rest, ok := blob.SourceMap(data); ok {
			data = rest
		} else if carrier, ok := blob.CarrierOf(data); ok {
			data = data[max(carrier.Sound, carrier.Magic):]
		}
	}
	if !blob.IsText(data) {
		if !b.checkStretches(f, l, data) && !l.runs {
			return
		}
	} else if bare := bytes.TrimRight(bytes.TrimSpace(data), "="); blob.RunLen(bare) == len(bare) {
		for _, r := range blob.Probe(nil, bare) {
			further(r.Op, bare[r.Start:r.End])
		}
		return
	} else if op := blob.Escaping(data); op != "" {
		further(op, data)
	}
	b.enqueueLayer(f, l, data)
	if markup := b.engine.named(rules.HTML, nil); markup != nil && markup != l.language && !l.runs && hasTag(data) {
		b.enqueue(Unit{Language: markup, file: f, layer: l}, data)
	}
}

func (b *batch) enqueueLayer(f *file, l *layer, text []byte) {
	u := Unit{Language: l.language, file: f, layer: l}
	if l.language.Prologue != nil {
		prologue := l.language.Prologue(text, l.runs)
		u.prologue, text = len(prologue), append([]byte(prologue), text...)
	}
	b.enqueue(u, text)
}

// hasTag reports whether text starts with a tag, perhaps after the label of a data URI, or holds a script element.
func hasTag(text []byte) bool {
	if _, content, ok := bytes.Cut(text[:min(len(text), 128)], []byte(",")); ok && bytes.HasPrefix(text, []byte("data:")) && bytes.HasPrefix(content, []byte("<")) {
		return true
	}
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) || bytes.Contains(text, []byte("<script")) || bytes.Contains(text, []byte("<SCRIPT"))
}

// checkStretches has the text among binary data checked, and reports whether there is any.
func (b *batch) checkStretches(f *file, l *layer, data []byte) (found bool) {
	for start, end := range blob.Stretches(data) {
		found = true
		// The last bytes of the binary data may be printable by chance, and open a string or join a name.
		for skip := range 4 {
			if text := data[start+skip : end]; skip == 0 || start > 0 && f.spend(l, len(text)) {
				b.enqueueLayer(f, l, text)
			}
		}
	}
	return found
}
