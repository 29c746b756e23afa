package device

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"vyred/ir"
)

// counting is the interpreter, with counts of what it is asked for.
type counting struct {
	Interpreter
	made     []*hostMemory
	commands int
	full     bool
}

func (c *counting) Allocate(kind Kind, size int) (Memory, error) {
	if c.full {
		return nil, errors.New("out of memory")
	}
	m, err := c.Interpreter.Allocate(kind, size)
	c.made = append(c.made, m.(*hostMemory))
	return m, err
}

func (c *counting) Run(commands []Command, timed bool) error {
	c.commands += len(commands)
	return c.Interpreter.Run(commands, timed)
}

func (c *counting) heldBytes() (n int) {
	for _, m := range c.made {
		n += len(m.Bytes())
	}
	return n
}

var copyKernel = ir.MustValidate(ir.NewProgram("copy", 1, func(k *ir.Builder) {
	in := k.Input("in")
	k.Output("out").Store(k.GlobalID(), in.Load(k.GlobalID()))
}))

func roundTrip(t *testing.T, lane *Lane, b Buffer) []uint32 {
	t.Helper()
	defer lane.Reset()
	back := lane.Download(b)
	if err := lane.Submit(t.Context()); err != nil {
		t.Fatal(err)
	}
	return slices.Clone(back.Words())
}

func TestMemoryIsReusedThenReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := new(counting)
		lane := NewLane(d, Options{Limits: DefaultLimits})
		for i := range 10 {
			roundTrip(t, lane, lane.Put(make([]uint32, 1<<20-1000*i)))
			for range 100 {
				roundTrip(t, lane, lane.Put([]uint32{1}))
			}
		}
		if len(d.made) != 6 {
			t.Errorf("batches of two sizes made %d allocations, want 6", len(d.made))
		}
		time.Sleep(maxIdle)
		roundTrip(t, lane, lane.Put([]uint32{1}))
		if held := d.heldBytes(); held != 3*minBlock {
			t.Errorf("after small batches %d bytes are held", held)
		}
		if lane.Close(); d.heldBytes() != 0 {
			t.Error("Close left memory")
		}
	})
}

func TestPoisonHidesAnEarlierBatch(t *testing.T) {
	lane := NewLane(Interpreter{}, Options{Limits: DefaultLimits, Poison: true})
	roundTrip(t, lane, lane.Put([]uint32{1, 2, 3}))
	out := lane.Alloc(12)
	lane.Dispatch(copyKernel, 1, []Buffer{lane.Put([]uint32{7}), out})
	if got := roundTrip(t, lane, out); !slices.Equal(got, []uint32{7, 0xedededed, 0xedededed}) {
		t.Errorf("got %x", got)
	}
}

func TestConstantsAreUploadedOnce(t *testing.T) {
	d, table := new(counting), []uint32{4, 5, 6}
	lane := NewLane(d, Options{Limits: DefaultLimits})

	// A cancelled batch never runs its upload.
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	lane.Constant(table)
	if err := lane.Submit(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	lane.Reset()

	for range 3 {
		lane.Clear(lane.Alloc(12))
		if got := roundTrip(t, lane, lane.Constant(table)); !slices.Equal(got, table) {
			t.Errorf("got %v", got)
		}
	}
	if want := 3*2 + 1; d.commands != want {
		t.Errorf("ran %d commands, want %d", d.commands, want)
	}
}

func TestSubmitReportsWhatWebGPUWouldRefuse(t *testing.T) {
	d := new(counting)
	lane := NewLane(d, Options{Limits: Limits{MaxBinding: 1 << 20, MaxGroups: 1}})
	for want, record := range map[string]func(a, b Buffer){
		"over the limit of 1048576":   func(_, _ Buffer) { lane.Alloc(1<<20 + 1) },
		"got 1 buffers":               func(a, _ Buffer) { lane.Dispatch(copyKernel, 1, []Buffer{a}) },
		"not a multiple of 256":       func(a, b Buffer) { lane.Dispatch(copyKernel, 1, []Buffer{a.Slice(4, 4), b}) },
		"cannot share its allocation": func(a, _ Buffer) { lane.Dispatch(copyKernel, 1, []Buffer{a.Slice(256, 4), a.Slice(0, 4)}) },
		"never allocated":             func(a, _ Buffer) { lane.Dispatch(copyKernel, 1, []Buffer{a, {}}) },
		"two different allocations":   func(a, _ Buffer) { lane.Copy(a.Slice(0, 4), a.Slice(4, 4)) },
		"to 4 at 2":                   func(a, _ Buffer) { lane.Upload(a.Slice(2, 4)) },
		"cannot clear":                func(a, _ Buffer) { lane.Clear(a.Slice(1, 4)) },
		"index 1 is outside in":       func(a, b Buffer) { lane.Dispatch(copyKernel, 2, []Buffer{a.Slice(0, 3), b}) },
		"out of memory": func(_, _ Buffer) {
			d.full = true
			lane.Download(lane.Put(make([]uint32, 1<<18)))
			d.full = false
		},
	} {
		record(lane.Alloc(512), lane.Alloc(512))
		if err := lane.Submit(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		lane.Reset()
		if got := roundTrip(t, lane, lane.Put([]uint32{9})); got[0] != 9 {
			t.Errorf("after %q the lane gave %v", want, got)
		}
	}
}
