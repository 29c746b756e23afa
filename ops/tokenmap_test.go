package ops

import (
	"math/rand/v2"
	"testing"
)

func TestRunsOfRandomMaps(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		var classes []Class
		var want []Run
		for class := Class(0); len(want) < r.IntN(12); {
			class = (class + Class(1+r.IntN(8))) % 9
			run := Run{class, len(classes), len(classes) + 1 + r.IntN(1<<r.IntN(7))}
			for want = append(want, run); len(classes) < run.End; {
				classes = append(classes, class)
			}
		}
		m, n := Pack(classes), 0
		for got := range m.Runs() {
			if got != want[n] {
				t.Fatalf("run %d of %v is %v, want %v", n, classes, got, want[n])
			}
			for i := got.Start; i < got.End; i++ {
				if m.At(i) != got.Class || m.RunStart(i) != got.Start || m.RunEnd(i) != got.End {
					t.Fatalf("byte %d of %v is %v in %d to %d, want %v", i, classes, m.At(i), m.RunStart(i), m.RunEnd(i), got)
				}
			}
			n++
		}
		if n != len(want) {
			t.Fatalf("%v has %d runs, want %d", classes, n, len(want))
		}
	}
}

func TestTheSpareHalfByteDoesNotTellMapsApart(t *testing.T) {
	if !NewTokenMap([]byte{0x21, 0xE3}, 3).Equal(Pack([]Class{Identifier, Number, Comment})) {
		t.Error("maps of the same classes differ")
	}
}
