//go:build !cpuonly

package gpu

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"vyred/internal/device"
)

// runOf has a step for each letter: k is a kernel, u a copy by kernel and c a plain one. Its steps are numbered from a base.
func runOf(letters string, base int) *run {
	r := &run{}
	for i, letter := range letters {
		c := &device.Command{}
		switch letter {
		case 'k':
			c.Kernel = addKernel
		case 'u':
			c.Kernel = copyKernel()
		}
		r.steps = append(r.steps, step{Command: c, firstGroup: base + i})
	}
	return r
}

func passesOf(steps []step) (passes [][]int) {
	for _, s := range steps {
		if !s.joins {
			passes = append(passes, nil)
		}
		passes[len(passes)-1] = append(passes[len(passes)-1], s.firstGroup)
	}
	return passes
}

func TestTheLongestStepsOfMergedRunsShareAPass(t *testing.T) {
	got := passesOf(merged([]*run{runOf("uu", 10), runOf("ckku", 20), runOf("kc", 30), runOf("c", 40)}))
	if want := [][]int{{20}, {10, 21}, {40}, {11, 22, 30}, {31}, {23}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMergingKeepsEachRunInOrder(t *testing.T) {
	const apart = 100
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var runs []*run
		var left []int
		for i := range 1 + random.IntN(5) {
			letters := make([]byte, random.IntN(7))
			for j := range letters {
				letters[j] = "kuc"[random.IntN(3)]
			}
			runs, left = append(runs, runOf(string(letters), apart*i)), append(left, len(letters))
		}
		next := make([]int, len(runs))
		for _, pass := range passesOf(merged(runs)) {
			before := slices.Clone(next)
			for _, number := range pass {
				if next[number/apart]++; number%apart != before[number/apart] {
					t.Fatalf("step %d is in the pass %v, after %v steps of the runs", number, pass, before)
				}
			}
		}
		if !slices.Equal(next, left) {
			t.Fatalf("%v steps were taken of %v", next, left)
		}
	}
}

func TestRunsThatWaitShareASubmissionAndItsError(t *testing.T) {
	m, failure := &merger{turns: make(chan struct{}, 1)}, errors.New("lost")
	m.turns <- struct{}{}
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			err := m.do(runOf("k", 0).steps, func(steps []step) error {
				if len(steps) != 3 {
					t.Errorf("a submission has %d steps", len(steps))
				}
				return failure
			})
			if !errors.Is(err, failure) {
				t.Errorf("got %v", err)
			}
		})
	}
	for waiting := 0; waiting < 3; {
		m.mu.Lock()
		waiting = len(m.waiting)
		m.mu.Unlock()
	}
	<-m.turns
	callers.Wait()
}

func TestLargeCopiesLeaveTheirNeighboursAlone(t *testing.T) {
	inBothForms(t, func(t *testing.T, d *webDevice) {
		const size = leastCopiedByKernel + 3*quad
		for _, offset := range []int{0, quad, device.Alignment + quad, 4} {
			lane := newLane(t, d, device.Options{Poison: true})
			whole := lane.Alloc(2 * size)
			lane.Clear(whole)
			want := make([]byte, whole.Size)
			_, _ = rand.NewChaCha8([32]byte{}).Read(want[offset:][:size])
			copy(lane.Upload(whole.Slice(offset, size)), want[offset:])
			all, part := lane.Download(whole), lane.Download(whole.Slice(offset, size))
			if submit(t, lane); !bytes.Equal(all.Bytes(), want) || !bytes.Equal(part.Bytes(), want[offset:][:size]) {
				t.Errorf("a copy to offset %d is wrong", offset)
			}
		}
		if d.copiesByKernel != (d.pipelines[copyKernel()] != nil) {
			t.Errorf("copiesByKernel is %v, and the kernel says otherwise", d.copiesByKernel)
		}
	})
}
