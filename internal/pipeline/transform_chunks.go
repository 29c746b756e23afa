package pipeline

import (
	"context"
	"slices"

	"vyred/internal/device"
	"vyred/internal/kernel"
	"vyred/ops"
)

// decodeChunkBytes is the most that one invocation decodes. A lone invocation is slow, so this sets the
// least time that a batch with a long region takes.
const decodeChunkBytes = min(256, kernel.MaxDecodeChunk)

// decodeChunks runs a decoder's step over chunks. If a chunk's first state depends on the chunks before it,
// a survey comes first; a batch of short regions needs none.
func (t *transformCall) decodeChunks(ctx context.Context) error {
	return eachSeries(ctx, t.Backend, t.plan(t.options.BatchBytes), 0,
		func(lane *device.Lane, pieces []regionPiece, state kernel.DecodeState) (kernel.DecodeState, error) {
			batch := chunkBatch{transformCall: t, lane: lane, pieces: pieces}
			return batch.run(ctx, state)
		})
}

type chunkBatch struct {
	*transformCall
	lane   *device.Lane
	pieces []regionPiece
	// Piece i has the tasks from bounds[i] up to bounds[i+1].
	tasks       []kernel.DecodeTask
	bounds      []int
	text, table device.Buffer
}

// run decodes the batch, whose first piece starts in the given state, and returns the state after its last.
func (b *chunkBatch) run(ctx context.Context, first kernel.DecodeState) (kernel.DecodeState, error) {
	lane := b.lane
	b.text, b.table = uploadPieces(lane, b.pieces, 1, 0), lane.Constant(b.decoder.Table())
	room := b.split()
	entries := make([]kernel.DecodeState, len(b.tasks))
	entries[0] = first
	if err := b.survey(ctx, entries); err != nil {
		return 0, err
	}
	states, sizes, out := putRecords(lane, entries), lane.Alloc(4*len(b.tasks)), lane.Alloc(4*room)
	lane.Dispatch(b.decoder.Decode(), partsOf(kernel.DecodeGroup, len(b.tasks)),
		[]device.Buffer{b.text, b.table, putRecords(lane, b.tasks), states, sizes, out})
	exits, written, decoded := lane.Download(states), lane.Download(sizes), lane.Download(out)
	if err := lane.Submit(ctx); err != nil {
		return 0, err
	}
	b.gather(exits.Words(), written.Words(), decoded.Bytes())
	return kernel.DecodeState(exits.Words()[len(b.tasks)-1]), nil
}

// split makes the tasks, and returns how many words of room their output needs.
func (b *chunkBatch) split() (room int) {
	b.bounds = make([]int, 1, len(b.pieces)+1)
	b.tasks = make([]kernel.DecodeTask, 0, len(b.pieces)+b.text.Size/(decodeChunkBytes-kernel.Reach))
	base := 0
	for _, piece := range b.pieces {
		for start, more := 0, true; more; {
			end := piece.size
			if more = end-start > decodeChunkBytes; more {
				end = b.decoder.Cut(piece.text, start+decodeChunkBytes)
			}
			task := piece.task(base, start, end)
			task.Out = uint32(room)
			b.tasks, room, start = append(b.tasks, task), room+kernel.DecodeRoom(end-start), end
		}
		b.bounds, base = append(b.bounds, len(b.tasks)), base+len(piece.text)
	}
	return room
}

// survey sets the entry of every chunk that follows another of its piece.
func (b *chunkBatch) survey(ctx context.Context, entries []kernel.DecodeState) error {
	modes := b.decoder.Modes
	if modes == 1 || len(b.tasks) == len(b.pieces) {
		return nil
	}
	leading := make([]kernel.DecodeTask, 0, len(b.tasks)-len(b.pieces))
	for i := range b.pieces {
		leading = append(leading, b.tasks[b.bounds[i]:b.bounds[i+1]-1]...)
	}
	exits := b.lane.Alloc(4 * modes * len(leading))
	b.lane.Dispatch(b.decoder.Survey(), partsOf(kernel.DecodeGroup, modes*len(leading)),
		[]device.Buffer{b.text, b.table, putRecords(b.lane, leading), exits})
	readback := b.lane.Download(exits)
	if err := b.lane.Submit(ctx); err != nil {
		return err
	}
	surveys := readback.Words()
	for i := range b.pieces {
		for task := b.bounds[i] + 1; task < b.bounds[i+1]; task++ {
			entries[task], surveys = entries[task-1].After(surveys[:modes]), surveys[modes:]
		}
	}
	return nil
}

// gather strings each piece's chunks together. The outputs of one batch share an allocation.
func (b *chunkBatch) gather(exits, sizes []uint32, decoded []byte) {
	total := 0
	for _, size := range sizes {
		total += int(size)
	}
	first := &b.pieces[0]
	joined := b.outputs[first.region].Bytes // It holds the earlier pieces of a long region.
	if first.offset == 0 && !first.last() {
		joined = make([]byte, 0, len(b.regions[first.region])) // Output is seldom longer than input.
	}
	joined = slices.Grow(joined, total)
	for i, piece := range b.pieces {
		for task := b.bounds[i]; task < b.bounds[i+1]; task++ {
			joined = append(joined, decoded[4*b.tasks[task].Out:][:sizes[task]]...)
		}
		switch output := &b.outputs[piece.region]; {
		case !piece.last():
			output.Bytes = joined
		case kernel.DecodeState(exits[b.bounds[i+1]-1]).Rejected():
			*output = ops.Output{Invalid: true}
		default:
			output.Bytes = slices.Clip(joined)
		}
		joined = joined[len(joined):]
	}
}
