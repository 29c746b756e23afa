package cpu

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vyred/cpuref"
	"vyred/ops"
)

func checkMatch(t *testing.T, text []byte, patterns *ops.Patterns, random *rand.Rand) (matches int) {
	t.Helper()
	classes := make([]ops.Class, len(text))
	for i := range classes {
		classes[i] = ops.Class(random.IntN(3))
	}
	tokens := ops.Pack(classes)
	want := cpuref.Match(text, tokens, patterns)
	for _, vector := range slices.Compact([]bool{false, canVector}) {
		if got := compileMatcher(patterns, vector).match(nil, text, tokens); !slices.Equal(got, want) {
			t.Fatalf("vector %v, patterns %+v, text %q:\n got %v\nwant %v", vector, patterns, text, got, want)
		}
	}
	return len(want)
}

func TestMatchEqualsReference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "A", "eval", "EVAL", "innerHTML", "insertAdjacent", "9", "_", "$", ".", " ", "%", `\u`, "+", "\x00", "\xe2\x80", "@", "`"}
	join := func(n int) (s string) {
		for range n {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	matches := 0
	for round := range 400 {
		patterns := &ops.Patterns{EncodedLen: round % (ops.MaxPatternLen + 1), EncodedClasses: ops.Classes(0, 1)}
		var phrases []string
		for range random.IntN(16 + round%8/7*200) {
			text := join(1 + random.IntN(3))
			text = text[:min(len(text), ops.MaxPatternLen)]
			phrases = append(phrases, text, strings.ToUpper(text))
			patterns.Literals = append(patterns.Literals, ops.Pattern{
				Text: text, Fold: round%2 == 0 && random.IntN(2) == 0, Word: random.IntN(3) > 0, Classes: ops.ClassSet(1 + random.IntN(7)),
			})
		}
		size := []int{0, matchBlock - 100, 2*matchBlock - 100}[round%3] + random.IntN(300)
		var text []byte
		for len(text) < size {
			text = append(text, join(random.IntN(4))...)
			if len(phrases) > 0 {
				text = append(text, phrases[random.IntN(len(phrases))]...)
			}
		}
		matches += checkMatch(t, text[:size], patterns, random)
	}
	if matches < 10_000 {
		t.Errorf("only %d matches were compared", matches)
	}
}

func TestMatchKnowsEveryByte(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var text []byte
	patterns := &ops.Patterns{EncodedLen: 3, EncodedClasses: ops.AnyClass}
	for c := range 256 {
		text = append(text, ' ', 'x', byte(c), 'x', ' ', byte(c))
		patterns.Literals = append(patterns.Literals, ops.Pattern{Text: string([]byte{byte(c)}), Word: true, Fold: true, Classes: ops.AnyClass})
	}
	checkMatch(t, text, patterns, random)
}

func TestMatchAppendsAndCaches(t *testing.T) {
	text, patterns := []byte("a eval"), sinkPatterns()
	tokens := ops.Pack(make([]ops.Class, len(text)))
	got := Match(append(make([]ops.Match, 0, 2), ops.Match{Start: 7}), text, tokens, patterns)
	if want := []ops.Match{{Start: 7}, {Start: 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if n := testing.AllocsPerRun(10, func() { Match(got[:0], text, tokens, patterns) }); n != 0 {
		t.Errorf("%v allocations a call", n)
	}
}

func TestATextOfMatchesKeepsThemFromTheNext(t *testing.T) {
	lexer, patterns := lexers[ops.TokenizeJS](), &ops.Patterns{Literals: []ops.Pattern{{Text: "<", Classes: ops.AnyClass}}}
	for _, count := range []int{keptMatches, 2 * keptMatches} {
		got := lexer.scan(ops.Source{Text: []byte(strings.Repeat("< ", count)), Patterns: patterns}).Matches
		lexer.scan(ops.Source{Text: []byte(" <"), Patterns: patterns})
		for i := range count {
			if len(got) != count || got[i] != (ops.Match{Start: int32(2 * i)}) {
				t.Fatalf("of %d matches there are %d, and number %d is wrong", count, len(got), i)
			}
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add([]byte("x.Eval(%41) QUJDREVGR0g"), "eval %4 x.eval", uint8(8))
	f.Fuzz(func(t *testing.T, text []byte, literals string, seed uint8) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		patterns := &ops.Patterns{EncodedLen: int(seed) % (ops.MaxPatternLen + 1), EncodedClasses: ops.AnyClass}
		for _, literal := range strings.Fields(literals) {
			patterns.Literals = append(patterns.Literals, ops.Pattern{
				Text: literal[:min(len(literal), ops.MaxPatternLen)], Fold: random.IntN(2) == 0, Word: random.IntN(2) == 0, Classes: ops.AnyClass,
			})
		}
		checkMatch(t, text, patterns, random)
	})
}

// sinkPatterns is a set of the size and kind that a scanner uses.
func sinkPatterns() *ops.Patterns {
	patterns := &ops.Patterns{EncodedLen: 16, EncodedClasses: ops.Classes(ops.String, ops.Comment)}
	for word := range strings.FieldsSeq(`eval Function setTimeout setInterval write writeln innerHTML outerHTML insertAdjacentHTML
		dangerouslySetInnerHTML exec execSync execFile spawn spawnSync child_process vm runInContext runInNewContext
		runInThisContext atob btoa unescape decodeURI decodeURIComponent fromCharCode fromCodePoint Buffer require constructor
		globalThis window document reverse inflateSync gunzipSync inflateRawSync Reflect Script compileFunction execScript
		base64 hex srcdoc createContextualFragment importScripts Worker TextDecoder charCodeAt codePointAt`) {
		patterns.Literals = append(patterns.Literals, ops.Pattern{Text: word, Word: true, Classes: ops.Classes(ops.Identifier, ops.String)})
	}
	for _, prefix := range []string{
		"%2", "%3", "%4", "%5", "%6", "%7", `\x`, `\u00`, `\u{`, `\U00`, `\1`, `\05`, "&#", "vyred-ignore",
		"\xe2\x80", "\xe2\x81", "\xef\xb8", "\xf3\xa0", "\u3164", "\uffa0", "\u115f", "\u1160",
	} {
		patterns.Literals = append(patterns.Literals, ops.Pattern{Text: prefix, Classes: ops.AnyClass})
	}
	return patterns
}

// BenchmarkMatch runs over the JavaScript files of the folder that VYRED_CORPUS names.
func BenchmarkMatch(b *testing.B) {
	corpus := os.Getenv("VYRED_CORPUS")
	if corpus == "" {
		b.Skip("set VYRED_CORPUS to a folder of JavaScript")
	}
	var sources []ops.Source
	size := 0
	err := filepath.WalkDir(corpus, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".js" {
			return err
		}
		text, err := os.ReadFile(path)
		sources, size = append(sources, ops.Source{Op: ops.TokenizeJS, Text: text}), size+len(text)
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	tokens, err := New().Tokenize(b.Context(), sources)
	if err != nil {
		b.Fatal(err)
	}
	for name, vector := range map[string]bool{"native": canVector, "portable": false} {
		b.Run(name, func(b *testing.B) {
			m := compileMatcher(sinkPatterns(), vector)
			var matches []ops.Match
			found := 0
			b.SetBytes(int64(size))
			for b.Loop() {
				found = 0
				for i, source := range sources {
					matches = m.match(matches[:0], source.Text, tokens[i].Map)
					found += len(matches)
				}
			}
			b.ReportMetric(float64(found), "matches")
		})
	}
}
