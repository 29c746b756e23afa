package scan_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vyred/internal/engine"
	"vyred/scan"
)

func TestHostileTextHidesNothingAfterIt(t *testing.T) {
	// These nest too deep, or never end.
	unbounded := []string{"open calls", "nested calls", "nested decoders", "keys", "templates", "assignments", "endless helper", "recursive helper"}
	for name, shape := range scriptShapes {
		result := scanWith(t, scanner, "a.js", "document.writeln(first);"+shape.times(3000)+"\n;node.outerHTML = last")
		all := labels(result.Findings)
		for _, o := range result.Omitted {
			all += " " + o.Rule + ":" + o.Severity.String()
		}
		if !strings.Contains(all, "inner-html:warning") || strings.Contains(all, scan.RuleDecodeLimit) && !slices.Contains(unbounded, name) {
			t.Errorf("%s: %s", name, all)
		}
	}
}

func FuzzScan(f *testing.F) {
	paths, _ := filepath.Glob("testdata/examples/*.txt")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for i, source := range strings.Split(string(data), "\n--\n") {
			f.Add(source, uint8(i%2*i))
		}
	}
	f.Fuzz(func(t *testing.T, source string, language uint8) {
		exercise(t, scan.Languages[int(language)%len(scan.Languages)], source)
	})
}

// exercise takes a text through all that an editor can ask for.
func exercise(t testing.TB, language *scan.Language, source string) {
	snapshot, err := scanner.NewDocument(language).Update(t.Context(), nil, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range snapshot.Findings {
		if f.Start < 0 || f.Start >= f.End || f.End > len(source) {
			t.Fatalf("%s has the span %v in %q", f.Rule, f.Span, source)
		}
		if strings.HasPrefix(f.Message, engine.Fault) {
			t.Fatalf("%s: %q", f.Message, source)
		}
		snapshot.Suppress(f, "why")
	}
	end := 0
	for _, r := range snapshot.Regions(scan.Span{End: len(source)}) {
		if r.Start < end || r.End > len(source) || len(r.Layers) == 0 {
			t.Fatalf("the region %v follows %d in %q", r.Span, end, source)
		}
		end = r.End
	}
}

func TestSplicedExamples(t *testing.T) {
	var sources []string
	eachExample(t, func(_, _, source string, _ []string) { sources = append(sources, source) })
	r := rand.New(rand.NewPCG(1, 4))
	for range 10_000 {
		text := sources[r.IntN(len(sources))]
		for range 1 + r.IntN(3) {
			other := sources[r.IntN(len(sources))]
			at, from := r.IntN(len(text)+1), r.IntN(len(other)+1)
			text = text[:at] + other[from:min(len(other), from+r.IntN(1+r.IntN(40)))] + text[min(len(text), at+r.IntN(1+r.IntN(12))):]
		}
		exercise(t, scan.Languages[r.IntN(len(scan.Languages))*r.IntN(2)], text)
	}
}

// Code is scanned as it is typed, so every start and every end of an example must be safe to scan.
func TestHalfTypedExamples(t *testing.T) {
	eachExample(t, func(_, name, source string, _ []string) {
		for cut := 0; cut < len(source); cut += 1 + len(source)/48 {
			exercise(t, scan.Detect(name, []byte(source)), source[:cut])
			exercise(t, scan.Detect(name, []byte(source)), source[cut:])
		}
	})
}
