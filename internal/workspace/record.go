package workspace

import (
	"bytes"
	"encoding/binary"
	"math"
	"unicode/utf8"

	"vyred/internal/position"
	"vyred/scan"
)

// recordVersion changes with the stored form of a record, or with how excerpts are cut.
const recordVersion = 1

// record is all that is kept of a content, before any policy. It never changes. A nil record is a clean text.
type record struct {
	scan.Report
	// places has one element per finding.
	places []place
	binary bool
}

type place struct {
	fromUTF16, toUTF16 int
	excerpt            Excerpt
}

func newRecord(report scan.Report, data []byte) *record {
	isBinary := looksBinary(data)
	if report.Empty() && !isBinary {
		return nil
	}
	return &record{Report: report, places: placeFindings(report.Findings, data), binary: isBinary}
}

// looksBinary reports whether a file starts with more control bytes than any source text has.
func looksBinary(data []byte) bool {
	head := data[:min(len(data), 1024)]
	if position.HasUTF16Mark(head) || bytes.IndexByte(head, 0) < 0 && utf8.Valid(head) {
		return false
	}
	controls := 0
	for _, b := range head {
		if b < '\t' || b > '\r' && b < ' ' && b != '\x1b' {
			controls++
		}
	}
	return controls >= max(4, len(head)/20)
}

func placeFindings(findings []scan.Finding, data []byte) []place {
	if len(findings) == 0 {
		return nil
	}
	offsets := make([]int, 0, 2*len(findings))
	for i := range findings {
		offsets = append(offsets, findings[i].Start, findings[i].End)
	}
	mapper := position.ForFile(scan.Text(data), data, nil)
	ends := mapper.Places(mapper.FromStored(offsets))
	// No excerpt shows a byte order mark.
	start := mapper.At(0).Offset
	text := mapper.Text()[start:]

	places := make([]place, len(findings))
	for i := range places {
		// A file of nothing but findings must not grow a hundredfold.
		reach := 160
		if i >= 1000 {
			reach = 16
		}
		from, to := ends[2*i], ends[2*i+1]
		places[i] = place{from.Units, to.Units, cutExcerpt(text, from.Offset-start, to.Offset-start, reach)}
	}
	return places
}

// cutExcerpt takes up to reach bytes before a finding and twice that from its start, in whole code points.
func cutExcerpt(text []byte, start, end, reach int) Excerpt {
	from, to := max(start-reach, 0), min(start+2*reach, len(text))
	from += bytes.LastIndexAny(text[from:start], "\r\n") + 1
	if i := bytes.IndexAny(text[start:to], "\r\n"); i >= 0 {
		to = start + i
	}
	endsLine := func(i int) bool { return i < 0 || i == len(text) || text[i] == '\n' || text[i] == '\r' }
	excerpt := Excerpt{CutBefore: !endsLine(from - 1), CutAfter: !endsLine(to)}
	for range utf8.UTFMax - 1 {
		if excerpt.CutBefore && from < start && !utf8.RuneStart(text[from]) {
			from++
		}
		if excerpt.CutAfter && to > start && !utf8.RuneStart(text[to]) {
			to--
		}
	}
	excerpt.Text, excerpt.Start, excerpt.End = string(text[from:to]), start-from, min(max(end, start), to)-from
	return excerpt
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// appendTo appends the stored form: nothing for a clean text, or else varints for the binary flag and the number
// of places, six varints and the excerpt for each place, and the report.
func (r *record) appendTo(dst []byte) []byte {
	if r == nil {
		return dst
	}
	ints := func(values ...int) {
		for _, v := range values {
			dst = binary.AppendUvarint(dst, uint64(v))
		}
	}
	ints(bit(r.binary), len(r.places))
	for _, p := range r.places {
		e := p.excerpt
		ints(p.fromUTF16, p.toUTF16, e.Start, e.End, bit(e.CutBefore)|bit(e.CutAfter)<<1, len(e.Text))
		dst = append(dst, e.Text...)
	}
	dst, _ = r.AppendBinary(dst) // It never fails.
	return dst
}

// parseRecord keeps no reference to stored.
func parseRecord(stored []byte) (r *record, ok bool) {
	if len(stored) == 0 {
		return nil, true
	}
	ok = true
	next := func() int {
		v, n := binary.Uvarint(stored)
		if ok = ok && n > 0 && v <= math.MaxInt32; !ok {
			return 0
		}
		stored = stored[n:]
		return int(v)
	}
	r = &record{binary: next() != 0}
	for count := next(); count > 0; count-- {
		p := place{fromUTF16: next(), toUTF16: next(), excerpt: Excerpt{Start: next(), End: next()}}
		cuts, size := next(), next()
		if !ok || size > len(stored) || p.excerpt.Start > p.excerpt.End || p.excerpt.End > size {
			return nil, false
		}
		p.excerpt.Text, p.excerpt.CutBefore, p.excerpt.CutAfter = string(stored[:size]), cuts&1 != 0, cuts&2 != 0
		r.places, stored = append(r.places, p), stored[size:]
	}
	if !ok || r.UnmarshalBinary(stored) != nil || len(r.Findings) != len(r.places) {
		return nil, false
	}
	return r, true
}

func (r *record) targets() []string {
	if r == nil {
		return nil
	}
	return r.Targets
}

// visible reports whether the record has anything to tell the user.
func (r *record) visible() bool { return r != nil && (len(r.Findings) > 0 || r.binary) }
