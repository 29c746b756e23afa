package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"vyred/ops"
)

func TestFindEqualsALoop(t *testing.T) {
	r, found := rand.New(rand.NewPCG(3, 4)), 0
	for range 600 {
		text := make([]byte, r.IntN(8<<r.IntN(11)))
		classes, letters := make([]ops.Class, len(text)), 1+r.IntN(9)
		letter := func() byte { return byte(r.IntN(letters) * 31) }
		for i := range text {
			text[i], classes[i] = letter(), ops.Class(r.IntN(2))
		}
		p := Pairs{[2]byte{letter(), letter()}, [2]byte{letter(), letter()}, r.IntN(1 << r.IntN(8))}
		from, to, want := r.IntN(len(text)/2+1), len(text)-r.IntN(2)*r.IntN(len(text)+1), []int32{-1}
		for i := from; i < min(to, len(text)-p.Distance); i++ {
			pair := [2]byte{text[i], text[i+p.Distance]}
			if classes[i] == 1 && (pair == [2]byte{p.First[0], p.Second[0]} || pair == [2]byte{p.First[1], p.Second[1]}) {
				want = append(want, int32(i))
			}
		}
		for _, vector := range slices.Compact([]bool{false, canVector}) {
			if got := p.find([]int32{-1}, text, ops.Pack(classes), 1, from, to, vector); !slices.Equal(got, want) {
				t.Fatalf("vector %v, %+v in [%d, %d) of %q:\n got %v\nwant %v", vector, p, from, to, text, got, want)
			}
		}
		found += len(want) - 1
	}
	if found < 5000 {
		t.Errorf("only %d offsets were compared", found)
	}
}
