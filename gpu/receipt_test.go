//go:build !cpuonly

package gpu

import (
	"slices"
	"strings"
	"testing"

	"vyred/gpu/internal/wgpu"
	"vyred/internal/device"
)

// lossyEncoder leaves out one of the command buffers that wgpu would hand to Metal, and reports nothing.
// Each pass is one, and so is each run of copies.
type lossyEncoder struct {
	encoder
	lost, part int
	copying    bool
}

func (e *lossyEncoder) keeps(isCopy bool) bool {
	if !isCopy || !e.copying {
		e.part++
	}
	e.copying = isCopy
	return e.part != e.lost
}

func (e *lossyEncoder) CopyBufferToBuffer(src, dst wgpu.Range) {
	if e.keeps(true) {
		e.encoder.CopyBufferToBuffer(src, dst)
	}
}

func (e *lossyEncoder) ClearBuffer(r wgpu.Range) {
	if e.keeps(true) {
		e.encoder.ClearBuffer(r)
	}
}

func (e *lossyEncoder) ComputePass(clock *wgpu.QuerySet, query int, dispatches ...wgpu.Dispatch) {
	if e.keeps(false) {
		e.encoder.ComputePass(clock, query, dispatches...)
	}
}

func TestWorkThatWasSilentlyLostIsAnError(t *testing.T) {
	for lost, part := range []string{"the upload", "the first pass", "the second pass", "the clearing", "the last pass", "the download"} {
		d := openTestDevice(t)
		lane := newLane(t, d, device.Options{})
		batch := func(first uint32) ([]uint32, error) {
			defer lane.Reset()
			words := lane.Put([]uint32{first, 5})
			lane.Dispatch(addKernel, 1, []device.Buffer{words}, 10)
			lane.Dispatch(addKernel, 1, []device.Buffer{words}, 100)
			lane.Clear(words.Slice(4, 4))
			lane.Dispatch(addKernel, 1, []device.Buffer{words}, 1000)
			got := lane.Download(words)
			if err := lane.Submit(t.Context()); err != nil {
				return nil, err
			}
			return slices.Clone(got.Words()), nil
		}
		// This leaves all memory as a run that went well does.
		if got, err := batch(1); !slices.Equal(got, []uint32{1111, 1000}) {
			t.Fatalf("got %v, %v", got, err)
		}
		sound := d.newEncoder
		d.newEncoder = func() encoder { return &lossyEncoder{encoder: sound(), lost: lost + 1} }
		if got, err := batch(2); err == nil || !strings.Contains(err.Error(), "did not run") || d.err() == nil {
			t.Errorf("without %s got %v, %v", part, got, err)
		}
	}
}
