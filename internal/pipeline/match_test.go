package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"vyred/cpuref"
	"vyred/gpu"
	"vyred/internal/device"
	"vyred/internal/pipeline"
	"vyred/internal/testenv"
	"vyred/ops"
)

type matcher interface {
	MatchBuffers(ctx context.Context, text, classes []byte, spans []pipeline.MatchSpan) ([][]ops.Match, error)
}

func openMatcher(t testing.TB, o gpu.Options) matcher {
	t.Helper()
	testenv.WGPU(t)
	o.AllowSoftware = true
	b, err := gpu.Open(o)
	if errors.Is(err, gpu.ErrNoAdapter) {
		testenv.NoAdapter(t, err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func eachMatcher(t *testing.T, maxBinding int, test func(*testing.T, matcher)) {
	t.Run("interpreter", func(t *testing.T) {
		test(t, pipeline.New(device.Interpreter{}, pipeline.Options{MaxBinding: maxBinding, Poison: true}))
	})
	t.Run("gpu", func(t *testing.T) {
		test(t, openMatcher(t, gpu.Options{MaxBinding: maxBinding, MaxGroups: 1, Poison: true}))
	})
}

// checkMatches holds a search to the reference. Whatever lies between the spans is padding.
func checkMatches(t testing.TB, m matcher, text []byte, classes []ops.Class, spans []pipeline.MatchSpan) (total int) {
	t.Helper()
	got, err := m.MatchBuffers(t.Context(), text, ops.Pack(classes).Packed(), spans)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range spans {
		var want []ops.Match
		for _, match := range cpuref.Match(text[s.Offset:][:s.Len], ops.Pack(classes[s.Offset:][:s.Len]), s.Patterns) {
			if s.From <= int(match.Start) && int(match.Start) < s.To {
				want = append(want, ops.Match{Start: match.Start + int32(s.Base), Pattern: match.Pattern})
			}
		}
		if total += len(want); !slices.Equal(got[i], want) {
			t.Fatalf("span %d, %+v with %+v:\n got %.300v\nwant %.300v", i, s, s.Patterns, got[i], want)
		}
	}
	return total
}

func randomPatterns(r *rand.Rand, alphabet string) *ops.Patterns {
	p := &ops.Patterns{EncodedLen: []int{0, 1, 3, 16, 31, 32}[r.IntN(6)], EncodedClasses: ops.ClassSet(r.Uint32() | r.Uint32())}
	for range r.IntN(12) {
		text := make([]byte, []int{1, 2, 3, 4, 7, 31, 32}[r.IntN(7)])
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		p.Literals = append(p.Literals, ops.Pattern{
			Text: string(text), Fold: r.IntN(2) == 0, Word: r.IntN(3) == 0, Classes: ops.ClassSet(r.Uint32() | r.Uint32()),
		})
	}
	return p
}

func TestMatchEqualsTheReference(t *testing.T) {
	eachMatcher(t, 0, func(t *testing.T, m matcher) {
		total := 0
		for seed := range uint64(60) {
			r := rand.New(rand.NewPCG(seed, 0))
			alphabet := []string{"aA", "abAB $", "zZ@[`{09_+/-.", "a\x00\xc1\xe1\xff"}[seed%4]
			sets := []*ops.Patterns{randomPatterns(r, alphabet), randomPatterns(r, alphabet), nil}
			var text []byte
			var spans []pipeline.MatchSpan
			for range 12 {
				s := pipeline.MatchSpan{Offset: len(text), Len: r.IntN(1 << r.IntN(12)), Patterns: sets[r.IntN(5)%3]}
				if s.To = s.Len; r.IntN(3) == 0 {
					s.To = r.IntN(s.Len + 1)
					s.From, s.Base = r.IntN(s.To+1), r.IntN(1000)
				}
				spans = append(spans, s)
				end := device.AlignUp(s.Offset+s.Len, 32)
				for len(text) < end {
					switch literals := sets[r.IntN(2)].Literals; {
					case r.IntN(4) == 0 && len(literals) > 0:
						text = append(text, literals[r.IntN(len(literals))].Text...)
					case r.IntN(20) == 0:
						text = append(text, strings.Repeat("Q", 28+r.IntN(8))+" "...)
					case r.IntN(8) == 0:
						text = append(text, byte(r.Uint32()))
					default:
						text = append(text, alphabet[r.IntN(len(alphabet))])
					}
				}
				text = text[:end]
			}
			classes := make([]ops.Class, len(text))
			for i := range classes {
				classes[i] = ops.Class(r.IntN(16))
			}
			total += checkMatches(t, m, text, classes, spans)
		}
		if total < 10000 {
			t.Errorf("the inputs held only %d matches", total)
		}
	})
}

func TestDenseMatchesOutgrowEveryBuffer(t *testing.T) {
	patterns := &ops.Patterns{Literals: []ops.Pattern{
		{Text: "aa", Classes: ops.AnyClass}, {Text: "a", Classes: ops.AnyClass}, {Text: "A", Fold: true, Classes: ops.AnyClass},
	}}
	// The first size needs a second download, the next a second pass, and the last more than a buffer holds.
	eachMatcher(t, 128<<10, func(t *testing.T, m matcher) {
		for _, dense := range []int{300, 3000, 20000} {
			text := bytes.Repeat([]byte{' '}, 70<<10)
			copy(text[50000:], bytes.Repeat([]byte{'a'}, dense))
			spans := []pipeline.MatchSpan{{Len: len(text), To: len(text), Patterns: patterns}}
			if got := checkMatches(t, m, text, make([]ops.Class, len(text)), spans); got != 3*dense-1 {
				t.Errorf("got %d matches, want %d", got, 3*dense-1)
			}
		}
	})
}

func TestMatchRefusesBadPatterns(t *testing.T) {
	m := pipeline.New(device.Interpreter{}, pipeline.Options{})
	for want, p := range map[string]*ops.Patterns{
		`"" is not 1 to 32`:       {Literals: []ops.Pattern{{}}},
		`xx" is not 1 to 32`:      {Literals: []ops.Pattern{{Text: strings.Repeat("x", 33)}}},
		"run of 33 bytes":         {EncodedLen: 33},
		`patterns end with "dup"`: {Literals: slices.Repeat([]ops.Pattern{{Text: "dup"}}, 300)},
	} {
		_, err := m.MatchBuffers(t.Context(), make([]byte, 32), make([]byte, 16), []pipeline.MatchSpan{{Len: 1, To: 1, Patterns: p}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkMatch searches 32 MiB of this package's own source, and reports the kernel's speed on the device.
func BenchmarkMatch(b *testing.B) {
	var elapsed time.Duration
	m := openMatcher(b, gpu.Options{Profile: func(_ string, d time.Duration) { elapsed += d }})
	names, _ := filepath.Glob("*.go")
	var text []byte
	for _, name := range names {
		source, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		text = append(text, source...)
	}
	patterns := &ops.Patterns{EncodedLen: 24, EncodedClasses: ops.AnyClass}
	for word := range strings.FieldsSeq(`eval Function constructor setTimeout setInterval document write writeln innerHTML
		outerHTML insertAdjacentHTML dangerouslySetInnerHTML child_process exec execSync spawn require import atob Buffer
		unescape decodeURIComponent fromCharCode runInNewContext runInThisContext reverse join globalThis window return`) {
		patterns.Literals = append(patterns.Literals, ops.Pattern{Text: word, Word: true, Classes: ops.AnyClass})
	}
	const size, file = 32 << 20, 8 << 10
	text = bytes.Repeat(text, size/len(text)+1)[:size]
	var spans []pipeline.MatchSpan
	for at := 0; at < size; at += file {
		spans = append(spans, pipeline.MatchSpan{Offset: at, Len: file, To: file, Patterns: patterns})
	}
	matches := checkMatches(b, m, text, make([]ops.Class, size), spans[:64])
	classes := make([]byte, size/2)
	elapsed = 0
	b.SetBytes(size)
	for b.Loop() {
		if _, err := m.MatchBuffers(b.Context(), text, classes, spans); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(64*file/float64(matches), "bytes/match")
	b.ReportMetric(float64(b.N)*size/float64(elapsed), "device-GB/s")
}
