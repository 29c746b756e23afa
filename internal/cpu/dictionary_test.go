package cpu

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vyred/cpuref"
	"vyred/ops"
)

func checkDictionary(t *testing.T, text string, literals []ops.Pattern, want []ops.Match) {
	t.Helper()
	d, err := newDictionary(literals)
	if err != nil {
		t.Fatal(err)
	}
	for _, vector := range slices.Compact([]bool{false, canVector}) {
		if got := d.find(ops.Source{Text: []byte(text)}, vector); !slices.Equal(got, want) {
			t.Fatalf("vector %v, patterns %.200v, text %.200q:\n got %.200v\nwant %.200v", vector, literals, text, got, want)
		}
	}
}

func TestDictionaryEqualsReference(t *testing.T) {
	random, matches := rand.New(rand.NewPCG(5, 6)), 0
	for round := range 400 {
		alphabet := []string{"ab", "aAbB .", "a\x00", "0123456789abcdef\xff@`"}[round%4]
		text := make([]byte, []int{1, siftBlock - 40, 2*siftBlock - 40}[round%3]+random.IntN(80))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		patterns := &ops.Patterns{}
		for range random.IntN(40) {
			// Many start at the same place, and so with one another.
			rest := text[random.IntN(1+random.IntN(len(text)))/7*7:]
			literal := slices.Clone(rest[:min(len(rest), 1+round%11+random.IntN(1<<random.IntN(10)))])
			literal[random.IntN(len(literal))] ^= byte(random.IntN(3) / 2 * 0x20)
			patterns.Literals = append(patterns.Literals, ops.Pattern{Text: string(literal), Fold: random.IntN(2) == 0, Word: random.IntN(4) == 0})
		}
		want := cpuref.MatchLiterals(text, patterns)
		checkDictionary(t, string(text), patterns.Literals, want)
		matches += len(want)
	}
	if matches < 10_000 {
		t.Errorf("only %d matches were compared", matches)
	}
}

func TestDictionaryTakesALongListOfLookalikes(t *testing.T) {
	var literals []ops.Pattern
	var text strings.Builder
	var want []ops.Match
	for i := range 100_000 {
		literal := fmt.Sprintf([]string{"https://example.com/%06d", "0x%040d", "h%06d.example.com"}[i%3], i)
		if i%1000 == 0 {
			literal = fmt.Sprintf("%0*d", ops.MaxLiteralLen, i)
		}
		if literals = append(literals, ops.Pattern{Text: literal}); i%125 == 0 {
			want = append(want, ops.Match{Start: int32(text.Len()), Pattern: int32(i)})
			text.WriteString(literal + " " + literal[:len(literal)-1] + " ")
		}
	}
	checkDictionary(t, text.String(), literals, want)
}

func TestDictionaryStopsAtEnoughAndRefusesBadLiterals(t *testing.T) {
	source := ops.Source{Op: ops.MatchLiterals, Text: make([]byte, 5000), Patterns: &ops.Patterns{Literals: []ops.Pattern{{Text: "\x00"}, {Text: "\x00\x00"}}}, EnoughMatches: 5}
	if got, err := tokenize(source); err != nil || len(got.Matches) != 6 {
		t.Errorf("got %d matches and %v, want both at each of three offsets", len(got.Matches), err)
	}
	for _, size := range []int{0, ops.MaxLiteralLen + 1} {
		source.Patterns = &ops.Patterns{Literals: []ops.Pattern{{Text: strings.Repeat("x", size)}}}
		if _, err := tokenize(source); err == nil || !strings.Contains(err.Error(), "must have 1 to 1024") {
			t.Errorf("a literal of %d bytes: %v", size, err)
		}
	}
}

// BenchmarkDictionary has a text that passes the sieve at every offset, and that all but matches every literal there.
func BenchmarkDictionary(b *testing.B) {
	text := []byte(strings.Repeat("a", 1<<20))
	for name, literal := range map[string]func(i int) string{
		"no start":      func(i int) string { return fmt.Sprintf("%06d.example.com", i) },
		"shared prefix": func(i int) string { return fmt.Sprintf("%s%06d", text[:ops.MaxLiteralLen-6], i) },
		"every length":  func(i int) string { return fmt.Sprintf("%s%c%d", text[:i%1000+12], "!z"[i%2], i) },
		"nested":        func(i int) string { return fmt.Sprintf("%s%0*d", text[:12], i%1000+1, 0) },
	} {
		for _, fold := range []bool{false, true} {
			b.Run(fmt.Sprint(name, "/fold=", fold), func(b *testing.B) {
				literals := make([]ops.Pattern, 100_000)
				for i := range literals {
					literals[i] = ops.Pattern{Text: literal(i), Fold: fold}
				}
				d, _ := newDictionary(literals)
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					d.find(ops.Source{Text: text}, canVector)
				}
			})
		}
	}
}
