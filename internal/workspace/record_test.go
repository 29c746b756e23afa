package workspace

import (
	"flag"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"vyred/scan"
)

func TestPlacesHoldInEveryEncoding(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "é", "😀", "€", "\n", "\r\n", "\r ", strings.Repeat("wé", 150), "SINK"})
	encodings := []func(string) string{
		func(text string) string { return text },
		func(text string) string { return "\uFEFF" + text },
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encodings = append(encodings, func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String("\uFEFF" + text)
			return encoded
		})
	}
	lastLine := func(text string) string { return text[strings.LastIndexAny(text, "\r\n")+1:] }
	position := func(before string) scan.Position {
		return scan.Position{
			Line:   1 + strings.Count(before, "\n") + strings.Count(before, "\r "),
			Column: 1 + utf8.RuneCountInString(lastLine(before)),
		}
	}
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		parts, encode := rapid.SliceOfN(pieces, 0, 40).Draw(t, "parts"), encodings[rapid.IntRange(0, 3).Draw(t, "encoding")]
		text := strings.Join(parts, "")
		var (
			report scan.Report
			starts []int
		)
		for i, part := range parts {
			if before := strings.Join(parts[:i], ""); part == "SINK" {
				starts = append(starts, len(before))
				report.Findings = append(report.Findings, scan.Finding{
					Rule: "r", Span: scan.Span{Start: len(encode(before)), End: len(encode(before + part))}, From: position(before), To: position(before + part),
				})
			}
		}
		r := newRecord(report, []byte(encode(text)))
		for i, start := range starts {
			p, head := r.places[i], lastLine(text[:start])
			tail := text[start:][:strings.IndexAny(text[start:]+"\n", "\r\n")]
			e, units := p.excerpt, len(utf16.Encode([]rune(head)))
			if p.fromUTF16 != units || p.toUTF16 != units+4 || e.Text[e.Start:e.End] != "SINK" || !utf8.ValidString(e.Text) ||
				!strings.HasSuffix(head, e.Text[:e.Start]) || e.CutBefore != (e.Start < len(head)) ||
				!strings.HasPrefix(tail, e.Text[e.Start:]) || e.CutAfter != (len(e.Text)-e.Start < len(tail)) {
				t.Fatalf("at %d, column %d: %+v", start, units, p)
			}
		}
		if again, ok := parseRecord(r.appendTo(nil)); !ok || !reflect.DeepEqual(again, r) {
			t.Fatalf("stored and read again: %+v, want %+v", again, r)
		}
	})
}

func TestAStoredRecordThatIsCutShortIsRefused(t *testing.T) {
	r := &record{
		Report: scan.Report{Findings: []scan.Finding{{Rule: "r"}}},
		places: []place{{scan.Span{Start: 2, End: 300}, 3, 300, Excerpt{Text: "a b", Start: 2, End: 3, CutAfter: true}}}, binary: true,
	}
	stored := r.appendTo(nil)
	for n := 1; n < len(stored); n++ {
		if _, ok := parseRecord(stored[:n]); ok {
			t.Errorf("the first %d bytes pass for a record", n)
		}
	}
}

func TestAStampIsTrustedOnlyAfterItsTick(t *testing.T) {
	fine, whole := time.Unix(1000, 4_000_000), time.Unix(1000, 0)
	for _, c := range []struct {
		changed time.Time
		age     time.Duration
		want    bool
	}{
		{fine, 10 * time.Millisecond, false}, {fine, time.Second, true}, {fine, -time.Hour, false},
		{whole, 1999 * time.Millisecond, false}, {whole, 3 * time.Second, true},
	} {
		if got := (stamp{changed: c.changed.UnixNano()}).age(c.changed.Add(c.age)) > 0; got != c.want {
			t.Errorf("changed at %v, %v ago: %v", c.changed, c.age, got)
		}
	}
}
