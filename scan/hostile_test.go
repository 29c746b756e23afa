package scan_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vyred/internal/engine"
	"vyred/scan"
)

// numbered repeats a format with %[1]d counting up and %[2]d one behind.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+1, i)
	}
	return b.String()
}

// hostile returns texts that would take quadratic time, or overflow the stack, if anything walked far from
// each of their n candidates.
func hostile(n int) map[string]string {
	r := func(s string) string { return strings.Repeat(s, n) }
	return map[string]string{
		"calls":              r("eval(x);"),
		"open calls":         r("eval("),
		"nested calls":       r("eval(") + "x" + r(")"),
		"nested decoders":    r("atob(") + "x" + r(")"),
		"parentheses":        r("(") + "window" + r(")") + ".eval(x)",
		"blocks":             r("{eval(a);") + r("}"),
		"functions":          r("function f(document){document.write(a);") + r("}"),
		"arrows":             r("document=>") + "document.write(x)",
		"arrays":             r("[eval,") + r("]"),
		"keys":               r("window[") + "x" + r("]"),
		"templates":          r("`${eval(") + "x" + r(")}`"),
		"chain":              "a" + r(`.join("")`),
		"constructors":       "a" + r(".constructor"),
		"sum":                "s=" + r(`"a"+`) + `"b"`,
		"appends":            `let s="";` + r(`s+="a";`) + "window[s](x)",
		"reassignments":      "let s;" + r("s=f(s);eval(s);"),
		"aliases":            "const a0=eval;" + numbered("const a%[1]d=a%[2]d;", n),
		"variables":          numbered("var v%[1]d=g(%[2]d);", n) + numbered("eval(v%[1]d+%[2]d);", n),
		"declarators":        "var a" + r(",document=window.document"),
		"arguments":          "f(" + r("document,") + ")",
		"one long literal":   `s="` + r(`eval(x)%41\x41&#65;`) + `"`,
		"one long comment":   "/*" + r(`%41\x41 vyred-ignore eval `) + "*/",
		"one long name":      r(`\u0061`),
		"payloads":           r(`"ZXZhbChncmVldGluZyk=",`),
		"wrapped lines":      "`" + r("ZXZhbChncmVldGluZyk7\n") + "`",
		"direction controls": `"` + r("\u202e\u2066") + `"`,
		"invisible":          r("a\u200b\u3164 "),
		"endless helper":     "function d(s){for(;;)s+=atob(s)}" + r(`eval(d("a"));`),
		"recursive helper":   "function d(s){return d(s)+d(s)}" + r(`eval(d("a"));`),
		"timers":             r("setTimeout(a,"),
		"assignments":        r("a.innerHTML=") + "x",
		"awaits":             r("await /a/.b;"),
	}
}

func TestHostileTextHidesNothingAfterIt(t *testing.T) {
	for name, source := range hostile(3000) {
		found := findings(t, "a.js", "document.writeln(first);"+source+"\n;node.outerHTML = last")
		all := labels(found)
		limited := strings.Contains(all, scan.RuleDecodeLimit)
		if !strings.Contains(all, "inner-html:warning") || limited && !strings.Contains(name, "helper") && name != "nested decoders" {
			t.Errorf("%s: %s", name, all)
		}
	}
}

// BenchmarkHostile shows that time is linear: each kind should run at one speed at both sizes.
func BenchmarkHostile(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for name, source := range hostile(n) {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					findings(b, "a.js", source)
				}
			})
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
