package report

import (
	"bufio"
	"encoding/json"
	"flag"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"vyred/internal/workspace"
	"vyred/ops"
	"vyred/scan"
)

var styles = regexp.MustCompile("\x1b\\[[0-9;]*m")

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	check(t, write(&out))
	return out.String()
}

func text(t *testing.T, r *Report, terminal Terminal) string {
	return written(t, func(w io.Writer) error { return r.Text(w, terminal) })
}

func TestText(t *testing.T) {
	plain := text(t, sample(), Terminal{Columns: 100})
	golden(t, "report.txt", plain)
	if coloured := text(t, sample(), Terminal{Color: true, Columns: 100}); coloured == plain || styles.ReplaceAllString(coloured, "") != plain {
		t.Errorf("colour should add styles and nothing else:\n%s", coloured)
	}
}

func TestVerdictWithoutFindings(t *testing.T) {
	for want, r := range map[string]Report{
		"No findings":                          {Stats: Stats{Files: 1}},
		"No source files to scan":              {},
		"No new findings (3 in the baseline)":  {Stats: Stats{Files: 1, Baselined: 3}},
		"No findings in what could be scanned": {Skipped: []Skipped{{"a.js", "unreadable"}}},
	} {
		if got, _, _ := strings.Cut(r.Summary(Terminal{}), "\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHostileTextIsNeverWrittenRaw(t *testing.T) {
	r, terminal := hostileSample(), Terminal{}
	peeled := scan.Peeled{Layers: []scan.Layer{
		{Op: ops.DecodeHex, Bytes: []byte(hostile), Kind: scan.KindBinary},
		{Op: ops.DecodeHex, Bytes: []byte(hostile), Kind: scan.KindText, Wraps: true},
		{Op: ops.DecodeHex, Bytes: []byte(hostile), Kind: scan.KindText},
	}}
	tokens := ops.Pack(make([]ops.Class, len(hostile)))
	for name, write := range map[string]func(io.Writer) error{
		"text":        func(w io.Writer) error { return r.Text(w, terminal) },
		"JSON":        r.JSON,
		"SARIF":       func(w io.Writer) error { return r.SARIF(w, "1.0.0") },
		"baseline":    r.WriteBaseline,
		"layers":      func(w io.Writer) error { return terminal.Layers(w, peeled) },
		"layers JSON": func(w io.Writer) error { return LayersJSON(w, peeled) },
		"source":      func(w io.Writer) error { return terminal.Source(w, []byte(hostile), tokens, nil) },
		"runs": func(w io.Writer) error {
			buffered := bufio.NewWriter(w)
			check(t, TokensJSON(buffered, hostile, ops.TokenizeJS, tokens))
			return buffered.Flush()
		},
	} {
		out := written(t, write)
		for _, piece := range strings.Split("\x1b \a \u009b \u0085 \x7f \u202e \u2066 \u200b \u3164 \ufe0f \U000e0041 \u2028 \xff \r", " ") {
			if strings.Contains(out, piece) {
				t.Errorf("%s holds %q raw", name, piece)
			}
		}
		if !strings.Contains(strings.ToLower(out), "202e") {
			t.Errorf("%s drops the direction mark instead of naming it:\n%s", name, out)
		}
	}
}

func TestEscape(t *testing.T) {
	for in, want := range map[string]string{
		"naïve 名前 שלום 🙂 \ufffd": "naïve 名前 שלום 🙂 \ufffd",
		"a\nb\x1b\xe9\u00a0":     "a<U+000A>b<U+001B><0xE9><U+00A0>",
	} {
		if got := Escape(in); got != want {
			t.Errorf("Escape(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestExcerptFitsAndItsMarksLineUp(t *testing.T) {
	check(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		part := rapid.StringOfN(rapid.SampledFrom([]rune("ab \t名\x1b\u0301")), 0, 200, -1)
		before, span, after := part.Draw(t, "before"), "X"+part.Draw(t, "span"), part.Draw(t, "after")
		excerpt := workspace.Excerpt{
			Text: before + span + after, Start: len(before), End: len(before) + len(span),
			CutBefore: rapid.Bool().Draw(t, "cut before"), CutAfter: rapid.Bool().Draw(t, "cut after"),
		}
		columns := rapid.IntRange(28, 150).Draw(t, "columns")
		source, marks := Terminal{}.excerpt(excerpt, Red, columns)
		lead, _, ok := strings.Cut(source, "X")
		if !ok || newRow(source, Plain).columns() > columns || newRow(lead, Plain).columns() != strings.Index(marks, "^") {
			t.Fatalf("in %d columns:\n%s\n%s", columns, source, marks)
		}
	})
}

func TestPreviewShowsTheSink(t *testing.T) {
	for lead, want := range map[string]string{
		"a();\nb();\nif (c) ":         "decoded │ a();",
		strings.Repeat(" ", 500):      "decoded │ eval(x)",
		strings.Repeat("a();\r\n", 4): "decoded │ …eval(x)",
		strings.Repeat("名();", 300):   "名();eval(x)",
		strings.Repeat("\x1b;", 300):  "eval(x)",
	} {
		f := hiding(found(1, "eval", scan.Error, "«blob»"), lead+"eval(x)", ops.DecodeHex)
		f.DecodedAt = len(lead)
		got := text(t, reportOf(file("a.js", f)), Terminal{Columns: 80})
		if !strings.Contains(got, want) || !strings.Contains(got, "eval(x)") || strings.Contains(got, "<0x") {
			t.Errorf("%q or the sink is not in:\n%s", want, got)
		}
	}
}

func TestLayers(t *testing.T) {
	peeled := scan.Peeled{Layers: []scan.Layer{
		{Op: ops.DecodeURL, Bytes: []byte(strings.Repeat("H4sI", 100)), Kind: scan.KindText, Wraps: true},
		{Op: ops.DecodeBase64JS, Bytes: []byte(strings.Repeat("\x1f\x8b", 70)), Kind: "gzip data", Depth: 1, Wraps: true},
		{Op: "decode.gzip", Bytes: []byte("if (x) {\r\n\teval(y)\r\n}\r\n"), Kind: scan.KindText, Depth: 2},
	}}
	golden(t, "layers.txt", written(t, func(w io.Writer) error { return Terminal{Columns: 90}.Layers(w, peeled) }))
}

func TestSourceColoursTokens(t *testing.T) {
	source := "if x\r\n1"
	tokens := ops.Pack([]ops.Class{1, 1, 6, 1, 6, 6, 2})
	got := written(t, func(w io.Writer) error {
		return Terminal{Color: true}.Source(w, []byte(source), tokens, scan.JavaScript.IsKeyword)
	})
	if want := "\x1b[35mif\x1b[0m x\n\x1b[33m1\x1b[0m\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTokensJSONOfALargeFile(t *testing.T) {
	var classes []ops.Class
	for i := range 30_000 {
		for range i%13 + 1 {
			classes = append(classes, ops.Class(i%9))
		}
	}
	for _, size := range []int{16, 256 << 10} {
		var out strings.Builder
		w := bufio.NewWriterSize(&out, size)
		check(t, TokensJSON(w, "a.js", ops.TokenizeJS, ops.Pack(classes)))
		check(t, w.Flush())
		var line struct{ Runs [][2]int }
		check(t, json.Unmarshal([]byte(out.String()), &line))
		if len(line.Runs) != 30_000 {
			t.Fatalf("got %d runs", len(line.Runs))
		}
		for i, run := range line.Runs {
			if run != [2]int{i % 9, i%13 + 1} {
				t.Fatalf("run %d is %v", i, run)
			}
		}
	}
}

func TestProgress(t *testing.T) {
	var out strings.Builder
	clock := time.Unix(1, 0)
	bar := NewProgress(&out, Terminal{Columns: 80})
	bar.now = func() time.Time { return clock }
	bar.Update(1, 2000)
	if out.Len() > 0 {
		t.Errorf("a short scan drew %q", out.String())
	}
	clock = clock.Add(progressDelay)
	bar.Update(1000, 2000)
	bar.Update(1001, 2000)
	bar.Above(func() { out.WriteString("notice\n") })
	bar.Done()
	want := eraseLine + "Scanning ━━━━━━━━━━━━──────────── 1,000 of 2,000 files" + eraseLine + "notice\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}

	out.Reset()
	bar = NewProgress(&out, Terminal{})
	bar.now = func() time.Time { clock = clock.Add(time.Hour); return clock }
	bar.Update(1, 2)
	bar.Update(2, 2)
	if out.Len() > 0 {
		t.Errorf("a pipe got %q", out.String())
	}
}

func TestFeedTellsOnlyNews(t *testing.T) {
	feed := NewFeed(Terminal{}, root)
	for _, step := range []struct {
		file workspace.File
		want string
	}{
		{file("a.js", found(1, "eval", scan.Warning, "«eval(a)»")), "a.js:1:1: warning"},
		{file("a.js", found(5, "eval", scan.Warning, "«eval(a)»")), ""},
		{file("a.js", found(5, "eval", scan.Warning, " «eval(b)»")), "a.js:5:1: resolved|a.js:5:2: warning"},
		{file("a.js"), "a.js:5:2: resolved"},
		{file("a.js"), ""},
	} {
		news := regexp.MustCompile(`(?m)^a\.js:\S+ \w+`).FindAllString(feed.Update(step.file), -1)
		if got := strings.Join(news, "|"); got != step.want {
			t.Errorf("got %q, want %q", got, step.want)
		}
	}
}

func TestTheSummaryCountsWhatWasNotRead(t *testing.T) {
	r := &Report{Untrusted: []string{"a\x1b", "b"}, Stats: Stats{Files: 1, Compiled: 2, Unread: map[string]int{"": 3, ".md": 1200, ".node": 2, ".a": 1, ".b": 1}}}
	_, got, _ := strings.Cut(r.Summary(Terminal{}), "\nDid")
	if want := " not read 1,207 other files (1,200 .md, 3 without an extension, 2 .node, 1 .a, …); 2 of them compiled code\n" +
		"Scanned " + Escape("a\x1b") + " and 1 other folder as a download, as under --untrusted. To trust it, scan from inside it.\n"; got != want {
		t.Errorf("got %q", got)
	}
}
