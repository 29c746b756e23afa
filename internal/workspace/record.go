package workspace

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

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

func hasUTF16Mark(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xFF\xFE")) || bytes.HasPrefix(data, []byte("\xFE\xFF"))
}

// looksBinary reports whether a file starts with more control bytes than any source text has.
func looksBinary(data []byte) bool {
	head := data[:min(len(data), 1024)]
	if hasUTF16Mark(head) || bytes.IndexByte(head, 0) < 0 && utf8.Valid(head) {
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

// mark is one end of a finding.
type mark struct {
	offset int
	scan.Position
	units int
}

func placeFindings(findings []scan.Finding, data []byte) []place {
	if len(findings) == 0 {
		return nil
	}
	marks := make([]mark, 0, 2*len(findings))
	order := make([]*mark, 0, cap(marks))
	for i := range findings {
		f := &findings[i]
		marks = append(marks, mark{offset: f.Start, Position: f.From}, mark{offset: f.End, Position: f.To})
		order = append(order, &marks[2*i], &marks[2*i+1])
	}
	slices.SortFunc(order, func(a, b *mark) int { return cmp.Compare(a.offset, b.offset) })
	text := scan.Text(data)
	if hasUTF16Mark(data) {
		moveToUTF8(order, data)
	} else if rest, ok := bytes.CutPrefix(text, []byte("\xEF\xBB\xBF")); ok {
		for _, m := range order {
			m.offset -= len(text) - len(rest)
		}
		text = rest
	}
	countUnits(order, text)

	places := make([]place, len(findings))
	for i := range places {
		// A file of nothing but findings must not grow a hundredfold.
		reach := 160
		if i >= 1000 {
			reach = 16
		}
		from, to := marks[2*i], marks[2*i+1]
		places[i] = place{from.units, to.units, cutExcerpt(text, from.offset, to.offset, reach)}
	}
	return places
}

// moveToUTF8 turns sorted offsets into UTF-16 data into offsets into its UTF-8 form.
func moveToUTF8(sorted []*mark, data []byte) {
	var order binary.ByteOrder = binary.LittleEndian
	if data[0] == 0xFE {
		order = binary.BigEndian
	}
	at, offset := 2, 0
	for _, m := range sorted {
		for ; at+2 <= min(m.offset, len(data)); at += 2 {
			r := rune(order.Uint16(data[at:]))
			if utf16.IsSurrogate(r) && at+4 <= len(data) {
				if r = utf16.DecodeRune(r, rune(order.Uint16(data[at+2:]))); r != utf8.RuneError {
					at += 2
				}
			}
			offset += len(string(r))
		}
		m.offset = offset
	}
}

// countUnits gives sorted marks their UTF-16 columns. It reads no byte twice, and none of a line that is ASCII.
func countUnits(sorted []*mark, text []byte) {
	last := mark{Position: scan.Position{Line: 1, Column: 1}}
	for _, m := range sorted {
		m.offset = min(max(m.offset, last.offset), len(text))
		if m.Line != last.Line {
			// Every code point has a byte at least, so the line starts no later than this.
			latest := min(max(m.offset-(m.Column-1), last.offset), m.offset)
			start := last.offset + bytes.LastIndexAny(text[last.offset:latest], "\r\n") + 1
			last = mark{offset: start, Position: scan.Position{Line: m.Line, Column: 1}}
		}
		m.units = last.units + m.Column - last.Column
		if m.offset-last.offset > m.Column-last.Column {
			m.units += countAstral(text[last.offset:m.offset])
		}
		last = *m
	}
}

// countAstral counts the code points that take two UTF-16 units.
func countAstral(text []byte) (count int) {
	for lead := byte(0xF0); lead <= 0xF4; lead++ {
		for rest := text; ; {
			i := bytes.IndexByte(rest, lead)
			if i < 0 {
				break
			}
			_, size := utf8.DecodeRune(rest[i:])
			count += size / 4
			rest = rest[i+size:]
		}
	}
	return count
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
