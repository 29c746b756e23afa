package pipeline

import (
	"context"
	"encoding/binary"
	"slices"

	"vyred/internal/device"
	"vyred/internal/kernel"
)

// hashDispatches bounds one submission. A hash is serial, so a whole batch of one region would keep the
// device from other work, and the caller from cancelling, for seconds.
const hashDispatches = 64

// hash runs the decoder's Hash kernel.
func (t *transformCall) hash(ctx context.Context) error {
	stride, start := t.decoder.HashStride(), kernel.HashProgress{Hash: kernel.FNVOffset}
	plan := t.plan(min(t.options.BatchBytes, hashDispatches*stride))
	return eachSeries(ctx, t.Backend, plan, start, func(lane *device.Lane, pieces []regionPiece, first kernel.HashProgress) (kernel.HashProgress, error) {
		tasks, entries := make([]kernel.DecodeTask, len(pieces)), slices.Repeat([]kernel.HashProgress{start}, len(pieces))
		entries[0] = first
		base, longest := 0, 0
		for i, piece := range pieces {
			tasks[i] = piece.task(base, 0, piece.size)
			base, longest = base+device.AlignUp(len(piece.text), 4), max(longest, piece.size)
		}
		progress := putRecords(lane, entries)
		buffers := []device.Buffer{uploadPieces(lane, pieces, 4, 0), lane.Constant(t.decoder.Table()), putRecords(lane, tasks), progress}
		for range longest/stride + 1 {
			lane.Dispatch(t.decoder.Hash(), partsOf(kernel.DecodeGroup, len(tasks)), buffers)
		}
		readback := lane.Download(progress)
		if err := lane.Submit(ctx); err != nil {
			return first, err
		}
		var exit kernel.HashProgress
		words, sums := readback.Words(), make([]byte, 4*len(pieces))
		for i, piece := range pieces {
			exit = kernel.HashProgress{State: kernel.DecodeState(words[4*i+1]), Hash: words[4*i+2]}
			output := &t.outputs[piece.region]
			if output.Invalid = exit.State.Rejected(); piece.last() && !output.Invalid {
				output.Bytes = binary.LittleEndian.AppendUint32(sums[4*i:4*i:4*i+4], exit.Hash)
			}
		}
		return exit, nil
	})
}
