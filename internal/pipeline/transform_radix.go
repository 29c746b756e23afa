package pipeline

import (
	"bytes"
	"context"

	"vyred/internal/device"
	"vyred/internal/kernel"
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
		text := uploadPieces(lane, pieces, radix.Unit())
		out := lane.Alloc(radix.Size(text.Size))
		lane.Dispatch(t.decoder.Decode(), partsOf(kernel.RadixGroup, text.Size/radix.Unit()),
			[]device.Buffer{text, lane.Constant(t.decoder.Table()), out})
		decoded := lane.Download(out)
		if err := lane.Submit(ctx); err != nil {
			return err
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
