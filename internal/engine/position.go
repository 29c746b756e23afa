package engine

import (
	"bytes"
	"slices"
	"strings"

	"vyred/internal/position"
)

// lineBreaks is the lex.Search for the breaks that locate takes.
func (u *Unit) lineBreaks(dst []int32, from, to int) []int32 {
	return position.AppendBreaks(dst, u.Text, from, to)
}

// findingLists returns those of the report that hold findings.
func (r *Report) findingLists() [2][]Finding {
	if r.Facts == nil {
		return [2][]Finding{r.Findings}
	}
	return [2][]Finding{r.Findings, r.Facts.Conditional}
}

// AllFindings returns the report's findings, and then the conditional ones.
func (r *Report) AllFindings() []Finding {
	lists := r.findingLists()
	return slices.Concat(lists[:]...)
}

// related returns the places on the paths of the report's findings.
func (r *Report) related() (all []*Place) {
	for _, list := range r.findingLists() {
		for i := range list {
			for j := range list[i].Related {
				all = append(all, &list[i].Related[j])
			}
		}
	}
	return all
}

// places returns all of the report's.
func (r *Report) places() []*Place { return append(r.related(), r.Facts.places()...) }

// locate fills in the positions of a report, and of some places, whose spans and Lines are offsets into text. It
// leaves the spans as offsets into data, the file that text was made from.
func locate(report *Report, others []*Place, text, data []byte, breaks []int32) {
	var offsets []int
	var spans []*Span
	for _, list := range report.findingLists() {
		for i := range list {
			f := &list[i]
			offsets = append(offsets, f.Start, f.End, f.Lines.First, f.Lines.Last)
			if spans = append(spans, &f.Span); f.Fix != nil {
				spans = append(spans, &f.Fix.Span)
			}
		}
	}
	for i := range report.Suppressions {
		offsets, spans = append(offsets, report.Suppressions[i].Start), append(spans, &report.Suppressions[i].Span)
	}
	for _, p := range others {
		offsets, spans = append(offsets, p.Start, p.End), append(spans, &p.Span)
	}
	if len(offsets) == 0 {
		return
	}
	mapper := position.ForFile(text, data, breaks)
	places := mapper.Places(offsets)
	next := func() (point Position) {
		point, places = places[0].Point, places[1:]
		return point
	}
	for _, list := range report.findingLists() {
		for i := range list {
			list[i].From, list[i].To, list[i].Lines = next(), next(), Lines{next().Line, next().Line}
		}
	}
	for i := range report.Suppressions {
		report.Suppressions[i].From = next()
	}
	for _, p := range others {
		p.FromUTF16, p.ToUTF16 = places[0].Units, places[1].Units
		p.Code, p.From, p.To = codeAt(text, p.Span), next(), next()
	}
	if mapper.IsUTF16() {
		moveToStored(spans, mapper)
	}
}

// codeAt returns the start of the first line of a span.
func codeAt(text []byte, at Span) string {
	code := text[at.Start:min(at.End, at.Start+MaxCode)]
	if end := bytes.IndexAny(code, "\r\n"); end >= 0 {
		code = code[:end]
	}
	return strings.ToValidUTF8(string(code), "")
}

func moveToStored(spans []*Span, mapper *position.Mapper) {
	offsets := make([]int, 0, 2*len(spans))
	for _, span := range spans {
		offsets = append(offsets, span.Start, span.End)
	}
	offsets = mapper.ToStored(offsets)
	for i, span := range spans {
		*span = Span{Start: offsets[2*i], End: offsets[2*i+1]}
	}
}
