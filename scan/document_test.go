package scan_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"vyred/internal/cpu"
	"vyred/scan"
)

func open(t *testing.T, name, source string) *scan.Snapshot {
	t.Helper()
	snapshot, err := scanner.NewDocument(scan.LanguageOf(name)).Update(t.Context(), nil, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func TestEditsGiveWhatAFreshScanGives(t *testing.T) {
	pieces := []string{"eval(x);", "document.write(y)\n", `"` + toBase64(payload) + `"`, "/*", "*/", "`", "'", "//", "\n", "\r", "\r\n", "e", "val(", "    ",
		"a.innerHTML = b;", "// vyred-ignore eval\n", strings.Repeat("let other = 1;\n", 90), "é",
		"{", "}", "function f(document) {", "var code = atob(a);", "eval(code);", "${", "/a/", "/* " + strings.Repeat("-", 9000) + " */"}
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 3))
		document, text := scanner.NewDocument(scan.JavaScript), ""
		for range 120 {
			start := r.IntN(len(text) + 1)
			text = text[:start] + pieces[r.IntN(len(pieces))] + text[min(len(text), start+r.IntN(3)*r.IntN(8)):]
			got, err := document.Update(t.Context(), nil, []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			want, err := scanner.NewDocument(scan.JavaScript).Update(t.Context(), cpu.New(), []byte(text))
			if err != nil || !reflect.DeepEqual(got.Report, want.Report) || !slices.Equal(got.Sinks, want.Sinks) {
				t.Fatalf("seed %d: %q\ngot:%s\nwant:%s", seed, text, describe(got.Findings), describe(want.Findings))
			}
		}
	}
}

func TestAnEditFarIntoAHarmlessRunIsSeen(t *testing.T) {
	filler, hidden := strings.Repeat("////", 2000), toBase64(payload)
	for _, form := range []string{`a = "AAAA%s%s";`, "// AAAA%s%s\n", "a = `AAAA%s\n%s`;"} {
		document := scanner.NewDocument(scan.JavaScript)
		for _, tail := range []string{"", hidden, "", hidden} {
			snapshot, err := document.Update(t.Context(), nil, fmt.Appendf(nil, form, filler, tail))
			if err != nil {
				t.Fatal(err)
			}
			if found := len(snapshot.Findings) > 0; found != (tail != "") {
				t.Errorf("%q with the tail %q has:%s", form, tail, describe(snapshot.Findings))
			}
		}
	}
}

func TestUnclosedTokens(t *testing.T) {
	for source, want := range map[string]string{
		"a = \"open\nb = 1":                   `"open`,
		"a = 'open\\'":                        `'open\'`,
		"a = `one\n${b}":                      "`one",
		"a = `one ${b":                        "`one ${b",
		"a = /[/]\nb":                         "/[/]",
		"a /* one */ /* two\nlines":           "/* two",
		"a = `${'x'}` + \"\\\\\" + /[/]/g //": "",
		`<a b="c:\" />`:                       "",
	} {
		got := ""
		for _, f := range open(t, "a.js", source).Findings {
			if label(f) == "unclosed-token:info" {
				got += source[f.Start:f.End]
			}
		}
		if got != want || len(findings(t, "a.js", source)) > 0 {
			t.Errorf("%q: got %q, want %q, and nothing in a closed file", source, got, want)
		}
	}
}

func TestRegionsAndSinks(t *testing.T) {
	twice, image := toBase64(toBase64("just some words")), toBase64("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x01")
	source := `eval(atob("Z28oKQ==")); a = "` + twice + `", b = "data:image/png;base64,` + image + `", c = "getOwnPropertyDescriptor", d = "50% off"`
	snapshot := open(t, "a.js", source)
	var got []string
	for _, r := range snapshot.Regions(scan.Span{End: len(source)}) {
		last := r.Layers[len(r.Layers)-1]
		if got = append(got, source[r.Start:r.Start+4], last.Kind); last.Kind == scan.KindText {
			got = append(got, string(last.Bytes))
		}
	}
	if want := []string{"Z28o", "text", "go()", twice[:4], "text", "just some words", "data", "PNG image"}; !slices.Equal(got, want) {
		t.Errorf("got the regions %q, want %q", got, want)
	}
	if r, ok := snapshot.RegionAt(strings.Index(source, twice) + 5); !ok || len(r.Layers) != 2 {
		t.Errorf("the region at an offset has %d layers", len(r.Layers))
	}
	if !slices.Equal(snapshot.Sinks, []scan.Span{{End: 4}}) {
		t.Errorf("got the sinks %v", snapshot.Sinks)
	}
}
