package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"vyred/ops"
)

// randomRuns returns a text of a few letters, in runs of two classes that are short or long.
func randomRuns(r *rand.Rand) ([]byte, ops.TokenMap) {
	text := make([]byte, 1+r.IntN(8<<r.IntN(11)))
	classes, letters, runLen, class := make([]ops.Class, len(text)), 1+r.IntN(3), 1<<r.IntN(8), ops.Class(0)
	for i := range text {
		if r.IntN(runLen) == 0 {
			class = 1 - class
		}
		text[i], classes[i] = byte(r.IntN(letters)*127), class
	}
	return text, ops.Pack(classes)
}

func TestFindRunsEqualsALoop(t *testing.T) {
	r, found := rand.New(rand.NewPCG(3, 4)), 0
	for range 1500 {
		text, tokens := randomRuns(r)
		start := tokens.RunStart(r.IntN(len(text)))
		word, class := string(text[start:tokens.RunEnd(start)]), tokens.At(start)
		from, to, want := r.IntN(len(text)/2+1), len(text)-r.IntN(2)*r.IntN(len(text)+1), []int32{-1}
		for run := range tokens.Runs() {
			if from <= run.Start && run.Start < to && run.Class == class && string(text[run.Start:run.End]) == word {
				want = append(want, int32(run.Start))
			}
		}
		for _, vector := range slices.Compact([]bool{false, canVector}) {
			if got := findRuns([]int32{-1}, text, tokens, class, word, from, to, vector); !slices.Equal(got, want) {
				t.Fatalf("vector %v, %q in [%d, %d) of %q:\n got %v\nwant %v", vector, word, from, to, text, got, want)
			}
		}
		found += len(want) - 1
	}
	if found < 5000 {
		t.Errorf("only %d offsets were compared", found)
	}
}

func TestMarkBracketsEqualsALoop(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		text, runs := randomRuns(r)
		classes, want, depth := make([]ops.Class, len(text)), make([]BracketGroup, len(text)/GroupLen+1), int32(0)
		for i := range len(want) * GroupLen {
			g := &want[i/GroupLen]
			if i%GroupLen == 0 {
				g.Depth, g.Lowest = depth, depth
			}
			if i >= len(text) || runs.At(i) != 1 {
				continue
			}
			switch classes[i] = ops.Operator; text[i] {
			case 127:
				g.Openers, depth = g.Openers|1<<(i%GroupLen), depth+1
			case 0:
				g.Closers, depth = g.Closers|1<<(i%GroupLen), depth-1
			}
			g.Lowest = min(g.Lowest, depth)
		}
		for _, vector := range slices.Compact([]bool{false, canVector}) {
			got := slices.Repeat([]BracketGroup{{1, 1, 1, 1}}, len(want))
			if markBrackets(got, text, ops.Pack(classes), [2]byte{127, 0}, vector); !slices.Equal(got, want) {
				t.Fatalf("vector %v, %q:\n got %x\nwant %x", vector, text, got, want)
			}
		}
	}
}

func TestASieveHasEachRunAndNoOther(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 300 {
		text, tokens := randomRuns(r)
		from, class := r.IntN(len(text))&^(GroupLen-1), ops.Class(r.IntN(2))
		var want, got RunSieve
		for run := range tokens.Runs() {
			if first, second := RunSlots(string(text[run.Start:run.End])); run.Class == class && run.Start >= from {
				want[first] |= 1 << ((run.Start - from) / SieveBlock)
				want[second] |= 1 << ((run.Start - from) / SieveBlock)
			}
		}
		for _, vector := range slices.Compact([]bool{false, canVector}) {
			if got.fill(text, tokens, class, from, vector); got != want {
				t.Fatalf("vector %v, class %d from %d of %d bytes: the sieves differ", vector, class, from, len(text))
			}
		}
	}
}

func TestEdgesEqualALoop(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		text, tokens := randomRuns(r)
		from, class := r.IntN(len(text))&^(GroupLen-1), ops.Class(r.IntN(2))
		to := from + 1 + r.IntN(len(text)-from)
		var want []int32
		for i := from; i < min(to, from+EdgeBlock); i++ {
			if (tokens.At(i) == class) != (i > 0 && tokens.At(i-1) == class) {
				want = append(want, int32(i-from))
			}
		}
		for _, vector := range slices.Compact([]bool{false, canVector}) {
			if got := edges(new(EdgeRoom), tokens, class, from, to, vector); !slices.Equal(got, want) {
				t.Fatalf("vector %v, [%d, %d) of %d:\n got %v\nwant %v", vector, from, to, len(text), got, want)
			}
		}
	}
}
