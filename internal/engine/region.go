package engine

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// region is a literal that the rules decoded, and what they made of it.
type region struct {
	Span
	// data is never empty.
	data []*value.Datum
	// runs says that a sink runs the data.
	runs bool
}

// outermost sorts regions and drops those that overlap a longer one. Of one literal it keeps each value that is run,
// or else the one that was decoded furthest.
func outermost(regions []region) []region {
	stored := func(r region) int {
		if r.runs {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(regions, func(a, b region) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, stored(a)-stored(b), b.data[0].Trail.Steps()-a.data[0].Trail.Steps())
	})
	type identity struct {
		start, steps int
		digest       string
	}
	identify := func(r region) identity { return identity{r.Start, r.data[0].Trail.Steps(), string(r.data[0].Hash())} }
	kept, seen := regions[:0], map[identity]bool{}
	for _, r := range regions {
		if len(kept) == 0 || kept[len(kept)-1].End <= r.Start {
			kept = append(kept, r)
		} else if last := &kept[len(kept)-1]; r.runs && r.Span == last.Span {
			if seen[identify(*last)] = true; !seen[identify(r)] {
				seen[identify(r)], last.data = true, append(last.data, r.data[0])
			}
		}
	}
	return kept
}

// literal is what may be an encoded literal: a region, or else one whose shape suggests a step with an input.
type literal struct {
	region
	op ops.ID
	in []byte
	// isName says that it stands in code, and not in a string or a comment.
	isName bool
}

// literals returns those that overlap a span, in order and without overlap.
func (s *Snapshot) literals(within Span) []literal {
	const shortest = 6
	var all []literal
	// The rules pass over what is harmless, which is still worth showing: tokens, images, escaped prose.
	u := Unit{Source: lex.New(s.Text, s.Map, &s.Language.Syntax), Language: s.Language}
	for pos, end := range lex.RunsOf(s.Map, ops.String, within.Start, within.End) {
		for pos < end {
			content, _ := u.Content(pos)
			_, pos = u.Source.Literal(pos)
			if content.End <= within.Start || content.Start >= within.End || content.End-content.Start < shortest {
				continue
			}
			raw := s.Text[content.Start:content.End]
			op, in := guess(raw, false)
			whole := op == ops.DecodeJWT || len(s.decodedIn(content)) == 0 && (len(raw) >= blob.MinRun || value.IsEscaping(op) || raw[len(raw)-1] == '=')
			if op != "" && whole && !value.IsCompression(op) && !blob.IsMessage(op) {
				all = append(all, literal{region: region{Span: content}, op: op, in: in})
			}
		}
	}
	guessed := len(all)
	for _, r := range s.decodedIn(within) {
		if i := sort.Search(guessed, func(i int) bool { return all[i].End > r.Start }); i == guessed || all[i].Start >= r.End {
			all = append(all, literal{region: r, isName: s.Map.At(r.Start) == ops.Identifier})
		}
	}
	slices.SortFunc(all, func(a, b literal) int { return a.Start - b.Start })
	return all
}

func (s *Snapshot) decodedIn(span Span) []region {
	from := sort.Search(len(s.regions), func(i int) bool { return s.regions[i].End > span.Start })
	to := sort.Search(len(s.regions), func(i int) bool { return s.regions[i].Start >= span.End })
	return s.regions[from:max(from, to)]
}

// Region is a place that holds or is given something encoded.
type Region struct {
	Span
	// Peeled has at least one layer.
	Peeled
	// Language is what text is read as there.
	Language *Language
	// Runs says that a sink is seen to run it, or that it is a piece of what a finding is about.
	Runs bool
}

func (s *Snapshot) peeler() *peeler {
	return s.engine.newPeeler(context.Background(), cpu.New(), s.Language.payloads(), len(s.Text))
}

// Regions returns the encoded literals that overlap a span, in order and without overlap, each with its layers down to
// the one to show. It decodes them on the CPU when asked, so ask for no more than is shown.
func (s *Snapshot) Regions(within Span) []Region {
	var regions []Region
	p := s.peeler()
	p.shallow = true
	for _, l := range s.literals(within) {
		l.data, p.Peeled = l.data[:min(len(l.data), 1)], Peeled{}
		if p.branch(0, 0, false, func() { p.open(l, 0) }); len(p.Layers) > 0 {
			regions = append(regions, Region{l.Span, p.Peeled, p.language, l.runs})
		}
	}
	return regions
}

// origin is the data that a finding's chain starts with.
type origin struct {
	// Span, chain and quote are the finding's Span, Chain and Decoded.
	Span
	chain []ops.ID
	quote string
	datum *value.Datum
	// literal is where the datum is written.
	literal Span
}

// RegionAt returns all the layers of the encoded literal at an offset, and of the data of each finding there. A literal
// that is a piece of a finding's data gives all of that.
func (s *Snapshot) RegionAt(offset int) (Region, bool) {
	p, at := s.peeler(), Span{Start: offset, End: offset + 1}
	var here literal
	var pieces [][]byte
	if literals := s.literals(at); len(literals) > 0 {
		if p.open(literals[0], 0); len(p.Layers) > 0 {
			here, pieces = literals[0], [][]byte{s.Text[literals[0].Start:literals[0].End], p.Layers[0].Bytes}
		}
	}
	replayed := map[*value.Datum]bool{}
	for _, d := range here.data {
		replayed[d] = true
	}
	for _, o := range s.origins {
		stored, _ := o.datum.Stored()
		isPiece := func(piece []byte) bool {
			return len(piece) >= blob.MinRun/2 && len(piece) < len(stored) && p.holds(stored, piece)
		}
		isQuoted := func(l Layer) bool { return !l.Wraps && p.quotes(o, l) }
		switch {
		case replayed[o.datum]:
			continue
		case o.Holds(at):
			if slices.ContainsFunc(p.Layers, isQuoted) {
				continue
			}
			here.Span = cmp.Or(here.Span, o.Span)
		case here.Holds(o.literal) || !slices.ContainsFunc(pieces, isPiece):
			continue
		}
		replayed[o.datum], here.runs = true, true
		p.replay(o.datum, 0)
	}
	p.dropRepeats()
	for _, o := range s.origins {
		if o.Holds(at) && !slices.ContainsFunc(p.Layers, func(l Layer) bool { return p.quotes(o, l) }) {
			p.addQuote(o)
		}
	}
	return Region{here.Span, p.Peeled, p.language, here.runs}, len(p.Layers) > 0
}

func (p *peeler) quotes(o origin, l Layer) bool {
	if strings.Contains(o.quote, "\uFFFD") {
		l.Bytes = bytes.ToValidUTF8(l.Bytes, []byte("\uFFFD"))
	}
	return p.holds(l.Bytes, []byte(o.quote))
}

// addQuote adds what a finding quotes, for which the scan took a less likely step than the peeler does. The layers
// around it are not at hand.
func (p *peeler) addQuote(o origin) {
	if o.quote == "" {
		return
	}
	for depth, op := range o.chain {
		p.Layers = append(p.Layers, Layer{Op: op, Kind: KindText, Depth: depth, Wraps: true})
	}
	last := &p.Layers[len(p.Layers)-1]
	if last.Bytes, last.Wraps = []byte(o.quote), false; len(o.quote) > MaxDecodedText/2 {
		p.stop("only the text around a finding is shown of the last payload")
	}
}

// holds is bytes.Contains for as long as there is work left, and then false.
func (p *peeler) holds(whole, part []byte) bool {
	return p.charge(1+len(whole)/searchedPerStep) && bytes.Contains(whole, part)
}

// dropRepeats drops each payload that only shows a part of what another does.
func (p *peeler) dropRepeats() {
	payloads := p.Payloads()
	shown := func(payload Payload) []byte { return payload[payload.Shown()].Bytes }
	slices.SortStableFunc(payloads, func(a, b Payload) int { return len(shown(b)) - len(shown(a)) })
	var kept []Payload
	for _, payload := range payloads {
		if !slices.ContainsFunc(kept, func(longer Payload) bool { return p.holds(shown(longer), shown(payload)) }) {
			kept = append(kept, payload)
		}
	}
	p.Layers = slices.Concat(kept...)
}
