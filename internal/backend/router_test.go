package backend

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"vyred/ops"
)

func TestParseMode(t *testing.T) {
	for _, mode := range []Mode{Auto, GPU, CPU} {
		if got, err := ParseMode(mode.String()); got != mode || err != nil {
			t.Errorf("%v: got %v, %v", mode, got, err)
		}
	}
	if _, err := ParseMode("cuda"); err == nil || !strings.Contains(err.Error(), "use auto, gpu or cpu") {
		t.Errorf("got %v", err)
	}
}

func TestCPUModeNeverStartsAWorker(t *testing.T) {
	f := open(t, CPU, eager)
	f.Expect(1 << 40)
	if memory, _ := f.Share(1); f.check(t, sampleSources()) != 0 || f.currentWorker() != nil || f.Adapter() != "" || memory != nil {
		t.Error("the cpu mode used a worker")
	}
}

func TestGPUModeEqualsTheCPU(t *testing.T) {
	needGPU(t)
	f := open(t, GPU, eager)
	if f.Adapter() == "" {
		t.Error("no adapter is named")
	}
	var batches sync.WaitGroup
	for range 2 * maxInFlight {
		batches.Go(func() {
			sources := sampleSources()
			sources[3].Patterns = &ops.Patterns{EncodedLen: 1, EncodedClasses: ops.AnyClass}
			if f.check(t, sources) == 0 {
				t.Error("the GPU did no work")
			}
		})
	}
	batches.Wait()

	// These matches outgrow their room in shared memory.
	f.check(t, []ops.Source{{Op: ops.TokenizeJS, Text: bytes.Repeat([]byte("a "), 20000), Patterns: samplePatterns}})
	f.check(t, nil)

	got, err := f.Transform(t.Context(), ops.DecodeBase64Strict, [][]byte{[]byte("aGk="), nil, []byte("!"), []byte("dGhlcmU=")})
	if want := []ops.Output{{Bytes: []byte("hi")}, {}, {Invalid: true}, {Bytes: []byte("there")}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestBadRequestsAreNotFaults(t *testing.T) {
	needGPU(t)
	f := open(t, GPU, eager)
	w := f.currentWorker()
	_, notTokenizer := f.Tokenize(t.Context(), append(sampleSources(), ops.Source{Op: ops.DecodeHex}))
	_, unknown := f.Transform(t.Context(), "decode.rot13", [][]byte{nil})
	_, huge := f.Transform(t.Context(), ops.DecodeHex, [][]byte{make([]byte, ops.MaxInput+1)})
	for want, err := range map[string]error{"decode.hex is": notTokenizer, "unknown op": unknown, "256 MiB": huge} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !w.isOpen() {
		t.Error("the worker ended")
	}
}

func TestSharedMemoryIsUsedInPlaceAndOutlivesTheWorker(t *testing.T) {
	needGPU(t)
	f := open(t, GPU, eager)
	shared, free := f.Share(1 << 20)
	defer free()
	sources := sampleSources()
	original := sources[0].Text
	n := copy(shared, original)
	sources[0].Text, sources[0].Into = shared[:n], shared[n:]
	if cost := f.currentWorker().copyCost(sources[0].Text, n); cost != 0 {
		t.Errorf("%d bytes would be copied", cost)
	}
	f.check(t, sources)
	if err := f.Close(); err != nil || !bytes.Equal(shared[:n], original) {
		t.Errorf("after Close: %v, or the text changed", err)
	}
}

func TestAutoFollowsTheCrossover(t *testing.T) {
	useFaultyLibrary(t, "")
	f := open(t, Auto, tuning{tokenizeBytes: 1000, idleExit: time.Hour, patience: time.Minute})
	f.lexing.onCPU = costOf(5)
	f.Expect(1 << 19)
	if f.check(t, sampleSources()) != 0 || f.currentWorker() != nil || f.Adapter() != "" || f.BatchBytes() != cpuBatchBytes {
		t.Fatal("a little work started the GPU")
	}
	f.awaitDevice(t)
	keystroke := []ops.Source{{Op: ops.TokenizeJS, Text: bytes.Repeat([]byte("a;"), 400)}}
	if f.check(t, keystroke) != 0 || f.Adapter() != "" {
		t.Error("a small batch went to the GPU")
	}
	if f.check(t, sampleSources()) == 0 || f.Adapter() == "" || f.BatchBytes() != gpuBatchBytes {
		t.Error("a large batch stayed on the CPU")
	}
	if f.lexing.onDevice = costOf(9); f.check(t, sampleSources()) != 0 {
		t.Error("a device that costs the host more than it saves got a batch")
	}
	if told := f.told(); told != nil {
		t.Errorf("told %q", told)
	}
}

func TestIdleWorkerExitsQuietlyAndComesBack(t *testing.T) {
	useFaultyLibrary(t, "")
	restless := eager
	restless.idleExit = 50 * time.Millisecond
	f := open(t, Auto, restless)
	for range 2 {
		w := f.awaitDevice(t)
		eventually(t, "the worker exits", w.hasEnded)
	}
	if told := f.told(); told != nil {
		t.Errorf("told %q", told)
	}
}

func TestSplitBoundsParts(t *testing.T) {
	const half = partBytes/2 - inputOverhead
	got := split([]int{half, half, 0, 3 * partBytes, 1, 1}, func(n int) int { return n })
	if want := [][]int{{half, half}, {0}, {3 * partBytes}, {1, 1}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBatchesOfSeveralPartsKeepTheirOrder(t *testing.T) {
	needGPU(t)
	f := open(t, GPU, eager)
	inputs := []int{partBytes, 1, partBytes, 2, 3}
	got, err := route(t.Context(), f.Router, nil, inputs, func(n int) int { return n }, true,
		func(_ *worker, part []int) ([]int, error) { return slices.Clone(part), nil }, nil)
	if err != nil || !slices.Equal(got, inputs) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestArenaExtentsNeverOverlap(t *testing.T) {
	a, err := newArena()
	if err != nil {
		t.Fatal(err)
	}
	defer a.close()
	r, refused := rand.New(rand.NewPCG(1, 2)), 0
	var held []extent
	for range 2000 {
		if len(held) > 0 && r.IntN(3) == 0 {
			i := r.IntN(len(held))
			a.free(held[i])
			held = slices.Delete(held, i, i+1)
			continue
		}
		base, size := r.IntN(2)*halfBytes, r.IntN(1<<r.IntN(30))
		e, retry := a.take(base, size)
		if retry != nil {
			refused++
			continue
		}
		overlaps := func(h extent) bool { return h.Offset < e.Offset+e.Size && e.Offset < h.Offset+h.Size }
		if e.Size < size || e.Offset < base || e.Offset+e.Size > base+halfBytes || slices.ContainsFunc(held, overlaps) {
			t.Fatalf("%d bytes from %d got %+v", size, base, e)
		}
		held = append(held, e)
	}
	for _, e := range held {
		a.free(e)
	}
	if refused == 0 {
		t.Error("the arena never filled")
	}
}

// BenchmarkWorker tokenizes batches through the worker, from the caller's memory and from shared memory.
func BenchmarkWorker(b *testing.B) {
	needGPU(b)
	f := open(b, GPU, eager)
	line := []byte("function next(items, index) { return items[index + 1] || 'none'; } // the following one\n")
	file := bytes.Repeat(line, 100)
	for _, memory := range []string{"copied", "shared"} {
		b.Run(memory, func(b *testing.B) {
			var batches [maxInFlight][]ops.Source
			for i := range batches {
				slab, free := f.Share(2 * gpuBatchBytes)
				defer free()
				if memory == "copied" {
					slab = make([]byte, len(slab))
				}
				for range gpuBatchBytes / len(file) {
					n := copy(slab, file)
					batches[i] = append(batches[i], ops.Source{Op: ops.TokenizeJS, Text: slab[:n], Into: slab[n : 2*n]})
					slab = slab[2*n:]
				}
			}
			b.SetBytes(int64(len(batches) * len(batches[0]) * len(file)))
			for b.Loop() {
				var running sync.WaitGroup
				for _, batch := range batches {
					running.Go(func() {
						if _, err := f.Tokenize(b.Context(), batch); err != nil {
							b.Error(err)
						}
					})
				}
				running.Wait()
			}
		})
	}
}
