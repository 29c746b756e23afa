package pipeline

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMatchesAreSortedByPositionAndThenPattern(t *testing.T) {
	random, keys := rand.New(rand.NewPCG(1, 2)), new(matchKeys)
	for _, positions := range []int{1, 512, 513, 1 << 18, 1<<27 + 1} {
		for _, count := range []int{5000, 0, 255, 256} {
			keys.all = keys.all[:0]
			for range count {
				keys.all = append(keys.all, random.Uint64N(uint64(positions))<<32|random.Uint64N(1000))
			}
			keys.all = append(keys.all, uint64(positions-1)<<32)
			want := slices.Sorted(slices.Values(keys.all))
			if keys.sort(positions); !slices.Equal(keys.all, want) {
				t.Errorf("%d matches at %d positions are out of order", count, positions)
			}
		}
	}
}
