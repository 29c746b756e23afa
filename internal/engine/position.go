package engine

import "vyred/internal/position"

// lineBreaks is the lex.Search for the breaks that locate takes.
func (u *Unit) lineBreaks(dst []int32, from, to int) []int32 {
	return position.AppendBreaks(dst, u.Text, from, to)
}

// locate fills in the positions of a report whose spans, and Lines, are offsets into text. It
// leaves the spans as offsets into data, the file that text was made from.
func locate(report *Report, text, data []byte, breaks []int32) {
	const perFinding = 4
	offsets := make([]int, 0, perFinding*len(report.Findings)+len(report.Suppressions))
	for i := range report.Findings {
		f := &report.Findings[i]
		offsets = append(offsets, f.Start, f.End, f.Lines.First, f.Lines.Last)
	}
	for _, s := range report.Suppressions {
		offsets = append(offsets, s.Start)
	}
	mapper := position.ForFile(text, data, breaks)
	places := mapper.Places(offsets)
	for i := range report.Findings {
		f := &report.Findings[i]
		f.From, f.To, f.Lines = places[0].Point, places[1].Point, Lines{places[2].Line, places[3].Line}
		places = places[perFinding:]
	}
	for i := range report.Suppressions {
		report.Suppressions[i].From = places[i].Point
	}
	if mapper.IsUTF16() {
		moveToStored(report, mapper)
	}
}

func moveToStored(report *Report, mapper *position.Mapper) {
	var spans []*Span
	for i := range report.Findings {
		f := &report.Findings[i]
		if spans = append(spans, &f.Span); f.Fix != nil {
			spans = append(spans, &f.Fix.Span)
		}
	}
	for i := range report.Suppressions {
		spans = append(spans, &report.Suppressions[i].Span)
	}
	offsets := make([]int, 0, 2*len(spans))
	for _, span := range spans {
		offsets = append(offsets, span.Start, span.End)
	}
	offsets = mapper.ToStored(offsets)
	for i, span := range spans {
		*span = Span{Start: offsets[2*i], End: offsets[2*i+1]}
	}
}
