package engine

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"sort"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// Layer is the outcome of one decoding step.
type Layer struct {
	Op    ops.ID
	Bytes []byte
	// Kind says what the bytes are, judged by content: KindText, KindBinary, or a format such as "PNG image".
	Kind string
}

// Kinds of layer that are no particular format.
const (
	KindText   = "text"
	KindBinary = "binary data"
)

func kindOf(data []byte) string {
	if carrier, ok := blob.CarrierOf(data); ok {
		return carrier.Name
	}
	if blob.IsText(data) {
		return KindText
	}
	if op := blob.Compression(data); op == value.StepGzip || op == value.StepZlib {
		return "compressed data"
	}
	return KindBinary
}

// Peeled is a blob with its encodings taken off.
type Peeled struct {
	// Layers come outermost first. There are none if the blob is not encoded.
	Layers []Layer
	// Limit, unless empty, says which limit stopped the decoding.
	Limit string
}

// peeler takes layers off one after another, choosing the likeliest step at each.
type peeler struct {
	Peeled
	ctx      context.Context
	backend  ops.Backend
	engine   *Engine
	language *Language
	budget   int
	err      error
}

// Peel takes every layer off a blob: bare encoded text, a quoted literal, a data URI, a JWT, or code in a
// language that decodes constants. It fails only if the backend does or ctx ends.
func (e *Engine) Peel(ctx context.Context, backend ops.Backend, language *Language, text []byte) (Peeled, error) {
	p := peeler{ctx: ctx, backend: backend, engine: e, language: language, budget: budgetFor(len(text)).bytes}
	text = bytes.TrimSpace(bytes.TrimPrefix(Text(text), BOM))
	if n := len(text); n >= 2 && bytes.ContainsAny(text[:1], "\"'`") && text[n-1] == text[0] && blob.QuotedLen(text) == n {
		text = text[1 : n-1]
	}
	p.peel(text, true)
	return p.Peeled, cmp.Or(p.err, ctx.Err())
}

// peel goes on from data. If asked says that the user takes it to be encoded, its shape is proof enough.
func (p *peeler) peel(data []byte, asked bool) {
	for p.err == nil && p.Limit == "" {
		before := len(p.Layers)
		if op, in := guess(data, asked); op != "" {
			p.step(op, in)
		} else if blob.IsText(data) {
			p.unfold(data)
		}
		if len(p.Layers) == before {
			return
		}
		data, asked = p.Layers[len(p.Layers)-1].Bytes, false
	}
}

func (p *peeler) add(op ops.ID, out []byte) {
	if len(p.Layers) == MaxLayers {
		p.Limit = string(LimitLayers)
	} else if len(out) > 0 {
		p.Layers = append(p.Layers, Layer{op, out, kindOf(out)})
	}
}

func (p *peeler) step(op ops.ID, in []byte) (out []byte) {
	cut := false
	if value.IsCompression(op) || op == value.StepUTF16 {
		out, cut = apply(op, in, p.budget)
	} else if outputs, err := p.backend.Transform(p.ctx, op, [][]byte{in}); err != nil {
		p.err = err
	} else {
		out = outputs[0].Bytes
	}
	// Raw deflate is only ever a guess, and noise inflates to a few bytes of noise.
	if !bytes.Equal(in, out) && (op != value.StepInflate || len(out) >= len(in)/2) {
		p.add(op, out)
	}
	if p.budget = max(0, p.budget-len(out)); cut {
		p.Limit = string(LimitBytes)
	}
	return out
}

// unfold reads text as code, and follows the longest literal that it decodes or stores.
func (p *peeler) unfold(text []byte) {
	f := newFile(text, &Report{})
	f.keepRegions = true
	u := new(f.unit(p.language))
	tokens, err := tokenize(p.ctx, p.backend, []ops.Source{p.engine.source(u)}, func(int) *Language { return p.language })
	if p.err = err; err != nil {
		return
	}
	(&batch{run: &run{engine: p.engine}}).check(u, tokens[0].Map, tokens[0].Matches)
	// A literal that is a small part of a payload is no further layer of it.
	const smallPart = 4
	if regions := outermost(f.regions); len(regions) > 0 {
		longest := slices.MaxFunc(regions, func(a, b region) int { return a.len() - b.len() })
		if len(p.Layers) == 0 || smallPart*longest.len() >= len(text) {
			p.replay(longest.datum)
		}
	}
}

// replay adds the layers of a datum's trail.
func (p *peeler) replay(d *value.Datum) {
	data, pending := d.Stored()
	taken := d.Trail.Steps() - len(pending)
	for op, out := range d.Trail.Outputs() {
		if taken--; taken == 0 {
			p.add(op, data)
		} else if taken > 0 {
			p.add(op, out)
		}
	}
	for _, op := range pending {
		data = p.step(op, data)
	}
}

var (
	jwt     = regexp.MustCompile(`^eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*$`)
	dataURI = regexp.MustCompile(`(?i)^data:[\w/+.;= -]*,`)
)

// guess returns the step that bare data most likely needs next, and its input.
func guess(data []byte, asked bool) (ops.ID, []byte) {
	if !blob.IsText(blob.Narrow(data)) && !blob.IsText(data) || blob.Compression(blob.Narrow(data)) == value.StepGzip {
		if blob.IsUTF16(data) {
			return value.StepUTF16, data
		}
		return blob.Compression(blob.Narrow(data)), data
	}
	if data = bytes.TrimSpace(data); len(data) < 4 {
		return "", nil
	}
	if data[0] == 'e' && jwt.Match(data) {
		return ops.DecodeJWT, data
	}
	if data[0]|0x20 == 'd' {
		if label := dataURI.Find(data); bytes.HasSuffix(bytes.ToLower(label), []byte(";base64,")) && !bytes.ContainsRune(data, '%') {
			return ops.DecodeBase64JS, data[len(label):]
		} else if label != nil {
			return ops.DecodeURL, data[len(label):]
		}
	}
	run := data
	if n := blob.RunLen(data); n < len(data) && (n >= blob.MinRun || asked) && (data[n] == '\n' || data[n] == '\r') {
		run = bytes.Join(bytes.Fields(data), nil)
	}
	padded := run[len(run)-1] == '='
	if run = bytes.TrimRight(run, "="); blob.RunLen(run) < len(run) {
		return blob.Escaping(data), data
	}
	if readings := blob.Probe(nil, run); len(readings) > 0 && readings[0].Start <= 2 {
		return readings[0].Op, run[readings[0].Start:readings[0].End]
	}
	out, _ := cpu.Transform(ops.DecodeBase64JS, nil, run[:min(len(run), 16)])
	_, isCarrier := blob.CarrierOf(out)
	isHex := len(bytes.Trim(run, "0123456789abcdefABCDEF")) == 0
	switch {
	case asked && isHex && len(run)%2 == 0 && !padded:
		return ops.DecodeHex, run
	case isCarrier, (padded || asked) && blob.IsText(out), asked && (padded || len(run) >= blob.MinRun && bytes.ContainsAny(run, "0123456789+/")):
		return ops.DecodeBase64JS, run
	}
	return "", nil
}

// region is a literal that the rules decoded.
type region struct {
	Span
	datum *value.Datum
}

func (r region) len() int { return r.End - r.Start }

// outermost sorts regions and drops those that overlap a longer one, or one that was decoded further.
func outermost(regions []region) []region {
	slices.SortStableFunc(regions, func(a, b region) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, b.datum.Trail.Steps()-a.datum.Trail.Steps())
	})
	kept := regions[:0]
	for _, r := range regions {
		if len(kept) == 0 || kept[len(kept)-1].End <= r.Start {
			kept = append(kept, r)
		}
	}
	return kept
}

// Region is an encoded literal.
type Region struct {
	Span
	// Layers is never empty. The last is the payload.
	Layers []Layer
	// Language is what the payload is read as, or nil if it is not text.
	Language *Language
}

// shortestShown is the length from which a literal is looked at for showing, and longestWord that up to which a run that
// decodes to binary data is taken for a word.
const shortestShown, longestWord = 6, 64

// Regions returns the encoded literals that overlap a span, in order and without overlap. It decodes them
// on the CPU when asked, so ask for no more than is shown.
func (s *Snapshot) Regions(within Span) []Region {
	var regions []Region
	language, budget := s.Language.payloads(), budgetFor(len(s.Text)).bytes
	peel := func(span Span, start func(p *peeler)) bool {
		p := peeler{ctx: context.Background(), backend: cpu.New(), engine: s.engine, language: language, budget: budget / 2}
		start(&p)
		if len(p.Layers) == 0 {
			return false
		}
		p.peel(p.Layers[len(p.Layers)-1].Bytes, false)
		budget -= budget/2 - p.budget
		r := Region{Span: span, Layers: p.Layers}
		if p.Layers[len(p.Layers)-1].Kind == KindText {
			r.Language = language
		}
		regions = append(regions, r)
		return true
	}
	// The rules pass over what is harmless, which is still worth showing: tokens, images, escaped prose.
	u := Unit{Source: lex.New(s.Text, s.Map, &s.Language.Syntax), Language: s.Language}
	for pos, end := range lex.RunsOf(s.Map, ops.String, within.Start, within.End) {
		for pos < end {
			content, _ := u.Content(pos)
			_, pos = u.Source.Literal(pos)
			if content.End <= within.Start || content.Start >= within.End || content.End-content.Start < shortestShown {
				continue
			}
			raw := s.Text[content.Start:content.End]
			op, in := guess(raw, false)
			whole := op == ops.DecodeJWT || len(s.decodedIn(content)) == 0 && (len(raw) >= blob.MinRun || value.IsEscaping(op) || raw[len(raw)-1] == '=')
			if op != "" && whole && !value.IsCompression(op) {
				peel(content, func(p *peeler) { p.step(op, in) })
			}
		}
	}
	literals := len(regions)
	for _, r := range s.decodedIn(within) {
		if i := sort.Search(literals, func(i int) bool { return regions[i].End > r.Start }); i == literals || regions[i].Start >= r.End {
			// A long word may pass for base64 at its start.
			if peel(r.Span, func(p *peeler) { p.replay(r.datum) }) {
				if last := regions[len(regions)-1].Layers; len(last) == 1 && last[0].Kind == KindBinary && r.len() < longestWord {
					regions = regions[:len(regions)-1]
				}
			}
		}
	}
	slices.SortFunc(regions, func(a, b Region) int { return a.Start - b.Start })
	return regions
}

func (s *Snapshot) decodedIn(span Span) []region {
	from := sort.Search(len(s.regions), func(i int) bool { return s.regions[i].End > span.Start })
	to := sort.Search(len(s.regions), func(i int) bool { return s.regions[i].Start >= span.End })
	return s.regions[from:max(from, to)]
}

// RegionAt returns the encoded literal that holds an offset.
func (s *Snapshot) RegionAt(offset int) (Region, bool) {
	if regions := s.Regions(Span{Start: offset, End: offset + 1}); len(regions) > 0 {
		return regions[0], true
	}
	return Region{}, false
}
