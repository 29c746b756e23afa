package pipeline

import (
	"bytes"
	"context"
	"slices"

	"vyred/internal/device"
	"vyred/internal/kernel"
	"vyred/ops"
)

// radixPieceBytes is small enough that one long region keeps every lane busy: copying it costs the host
// far more than decoding costs the device.
const radixPieceBytes = 16 << 20

// decodeRadix runs a decoder that has a kernel.Radix. The pieces of a long region do not depend on each other.
func (t *transformCall) decodeRadix(ctx context.Context) error {
	radix := t.decoder.Radix
	var batches []series
	for _, s := range t.plan(min(t.options.BatchBytes, radixPieceBytes)) {
		if !s.long {
			batches = append(batches, s)
			continue
		}
		last := s.pieces[len(s.pieces)-1]
		t.outputs[last.region].Bytes = make([]byte, radix.Size(last.offset+last.size))
		for _, piece := range s.pieces {
			piece.text = piece.text[:piece.size]
			batches = append(batches, series{[]regionPiece{piece}, true})
		}
	}
	return t.eachBatch(ctx, len(batches), func(lane *device.Lane, i int) error {
		pieces := batches[i].pieces
		text := uploadPieces(lane, pieces, radix.Unit(), radix.Filler)
		out := lane.Alloc(radix.Size(text.Size))
		units, buffers := text.Size/radix.Unit(), []device.Buffer{text, lane.Constant(t.decoder.Table()), out}
		if radix.Checked {
			buffers = append(buffers, lane.Alloc(4*partsOf(32, units)))
			lane.Clear(buffers[3])
		}
		lane.Dispatch(t.decoder.Decode(), partsOf(kernel.RadixGroup, units), buffers)
		decoded, faults := lane.Download(out), device.Readback{}
		if radix.Checked {
			faults = lane.Download(buffers[3])
		}
		if err := lane.Submit(ctx); err != nil {
			return err
		}
		if radix.Checked {
			t.noteFaults(pieces, faults.Words())
		}
		if batches[i].long {
			copy(t.outputs[pieces[0].region].Bytes[radix.Size(pieces[0].offset):], decoded.Bytes())
			return nil
		}
		rest := bytes.Clone(decoded.Bytes())
		for _, piece := range pieces {
			size := radix.Size(piece.size)
			t.outputs[piece.region].Bytes = rest[:size:size]
			rest = rest[radix.Size(device.AlignUp(piece.size, radix.Unit())):]
		}
		return nil
	})
}

// noteFaults marks as Invalid the regions in whose pieces a Checked kernel met a foreign byte.
func (t *transformCall) noteFaults(pieces []regionPiece, faults []uint32) {
	if !slices.ContainsFunc(faults, func(word uint32) bool { return word != 0 }) {
		return
	}
	t.faulting.Lock() // The pieces of a long region run side by side.
	defer t.faulting.Unlock()
	unit := 0
	for _, piece := range pieces {
		for end := unit + partsOf(t.decoder.Radix.Unit(), len(piece.text)); unit < end; unit++ {
			if faults[unit/32]>>(unit%32)&1 != 0 {
				t.outputs[piece.region].Invalid = true
			}
		}
	}
}

// decodeIfClean tries the regions on a decoder's Clean one, and decodes again those that hold more than digits.
func (b *Backend) decodeIfClean(ctx context.Context, decoder *kernel.Decoder, regions [][]byte) ([]ops.Output, error) {
	outputs, err := b.transform(ctx, decoder.Clean, regions, (*transformCall).decodeRadix)
	var others [][]byte
	for i, output := range outputs {
		if output.Invalid {
			others = append(others, regions[i])
		}
	}
	if len(others) == 0 {
		return outputs, err
	}
	redone, err := b.transform(ctx, decoder, others, (*transformCall).decodeChunks)
	if err != nil {
		return nil, err
	}
	for i := range outputs {
		if outputs[i].Invalid {
			outputs[i], redone = redone[0], redone[1:]
		}
	}
	return outputs, nil
}
