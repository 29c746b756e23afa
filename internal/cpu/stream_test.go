package cpu

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestStreamIsCopy(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	src := make([]byte, 4096)
	for i := range src {
		src[i] = byte(1 + random.IntN(255))
	}
	for range 2000 {
		got, want := make([]byte, len(src)), make([]byte, len(src))
		to, from, room, size := random.IntN(200), random.IntN(200), random.IntN(3000), random.IntN(3000)
		Stream(got[to:to+room], src[from:from+size])
		if copy(want[to:to+room], src[from:from+size]); !bytes.Equal(got, want) {
			t.Fatalf("%d bytes from %d into %d at %d", size, from, room, to)
		}
	}
}
