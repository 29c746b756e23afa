package engine

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// layer records how a text was got out of the one around it.
type layer struct {
	// parent is kept only if exposure may ask it, and retained counts the bytes of decoded text that this keeps in memory.
	parent   *layer
	retained int
	// anchor is the literal in the file that holds the outermost layer.
	anchor Span
	// whole is what a suppression comment may stand above or in: the literal, or the call around it.
	whole Span
	// call is that of the sink in the file that runs the outermost layer, or else anchor. isRespelled says that it is in
	// embedded code, or in another reading.
	call        Span
	isRespelled bool
	// chain lists all steps from the file to this text.
	chain    []ops.ID
	language *Language
	depth    int
	// origin is the data that the outermost layer was made of, and literal where that is written. They are kept for an open buffer only.
	origin  *value.Datum
	literal Span
	// runs says that a sink runs the text.
	runs bool
	// partial says that the text, or one around it, has stand-ins for what is unknown.
	partial bool
	// isCargo says that the file's code could hand it to another file, which matters if it proves to be text.
	isCargo bool

	// What a reader of the outer text could see of this one: nothing if opaque; else what raw spells out, if
	// raw is set; else all that no seam cuts.
	opaque, edited bool
	raw            string
	seams          []int32
	spelled        map[string]bool
	// rawAt is where raw lies in a file with a trail, if it does.
	rawAt Span

	reported []kind
	digest   []byte
}

// then returns the layer that a further step, which the engine chose by content, makes of a text.
func (l *layer) then(step ops.ID, text []byte) *layer {
	next := &layer{
		anchor: l.anchor, whole: l.whole, call: l.call, isRespelled: l.isRespelled, chain: append(slices.Clip(l.chain), step), language: l.language, depth: l.depth,
		origin: l.origin, literal: l.literal, runs: l.runs, partial: l.partial, isCargo: l.isCargo, opaque: !value.IsEscaping(step),
	}
	if !next.opaque {
		next.raw = lex.View(text)
	}
	next.setParent(l)
	return next
}

// setParent notes the layer around this one, which is nil for the file's own text.
func (l *layer) setParent(parent *layer) {
	if parent != nil && l.runs && !l.opaque {
		l.parent, l.retained = parent, parent.retained+len(parent.raw)
	}
}

func (l *layer) tooDeep() bool {
	layers := 0
	for _, step := range l.chain {
		if !value.IsEdit(step) {
			layers++
		}
	}
	return layers > MaxLayers || l.depth > maxStringDepth
}

// exposure says what a reader of the file can see of a name in the text of a layer's unit.
func (u *Unit) exposure(span Span) rules.Exposure {
	// A call is in plain sight only if its parenthesis is.
	name, call := u.Text[span.Start:span.End], u.Text[span.Start:span.End]
	if strings.HasPrefix(u.Text[span.End:], "(") {
		call = u.Text[span.Start : span.End+1]
	}
	inLayer := without(u.prologue, span)
	if u.place != nil {
		inLayer = u.place(span)
	}
	for at := u.layer; at != nil; at = at.parent {
		switch {
		case at.opaque, at.edited && !u.spells(at, name), at.raw != "" && !at.edited && !u.spells(at, call), at == u.layer && crosses(at.seams, inLayer):
			return rules.Hidden
		case !at.runs:
			return rules.InStoredString
		}
	}
	return rules.InRunString
}

// crosses reports whether one of some sorted offsets lies inside a span.
func crosses(seams []int32, span Span) bool {
	i, _ := slices.BinarySearch(seams, int32(span.Start+1))
	return i < len(seams) && int(seams[i]) < span.End
}

// spells reports whether code can be read in the literal that a layer was taken from.
func (u *Unit) spells(l *layer, code string) bool {
	spelled, known := l.spelled[code]
	if !known {
		if l.spelled == nil {
			l.spelled = map[string]bool{}
		}
		if u.Work += len(l.raw) / bytesPerStep; !l.rawAt.Empty() {
			u.file.trail.Keep(l.rawAt)
		}
		spelled = strings.Contains(l.raw, code) || strings.ContainsAny(code, "\"'\\ \t\r\n") && !blob.HasConcealingEscape(lex.Bytes(l.raw))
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
	if b.revealLayer(f, l, data); len(data) < len("eval") {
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
		} else if op := blob.Message(data); op != "" {
			// It is then read as a whole too, since code could lie in its numbers and headers.
			l = b.unwrapFields(f, l, op, data, 0)
		}
	}
	isText := blob.IsText(data)
	if isText && l.isCargo && rules.IsPayload(data) {
		f.carry(cargo{holds: rules.Payload}, l.anchor)
	}
	if !isText {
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
	b.enqueueLayer(f, l, l.language, data)
	if markup := b.engine.named(rules.HTML, nil); markup != nil && markup != l.language && !l.runs && blob.IsMarkup(data) {
		b.enqueueLayer(f, l, markup, data)
	}
}

func (b *batch) enqueueLayer(f *file, l *layer, language *Language, text []byte) {
	if textFootprint*len(text) > f.roomFor(l) {
		f.stop(l.anchor, LimitMemory)
		text = slices.Clone(text[:min(len(text), blob.CutLen)])
	}
	u := Unit{Language: language, file: f, layer: l, footprint: textFootprint * len(text)}
	if language.Prologue != nil {
		prologue := language.Prologue(text, l.runs)
		u.prologue, text = len(prologue), slices.Concat([]byte(prologue), text)
	}
	b.enqueue(u, text)
}

// checkStretches has the text among binary data checked, and reports whether there is any.
func (b *batch) checkStretches(f *file, l *layer, data []byte) (found bool) {
	for start, end := range blob.Stretches(data) {
		if found = true; !f.charge(l, l.anchor, 1) {
			break
		}
		// The last bytes of the binary data may be printable by chance, and open a string or join a name.
		const mostStray = 3
		for skip := range mostStray + 1 {
			if text := data[start+skip : end]; skip == 0 || start > 0 && f.spend(l, len(text)) {
				b.enqueueLayer(f, l, l.language, text)
			}
		}
	}
	return found
}
