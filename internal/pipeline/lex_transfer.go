package pipeline

import (
	"context"
	"sort"
	"sync"

	"vyred/internal/cpu"
	"vyred/internal/device"
	"vyred/internal/parallel"
	"vyred/ops"
)

// Copying is shared out in stripes of the text buffer, since one core moves a fraction of what the bus can.
// The classes come back in parts, so that the host stores one while the next is on its way. The same for the
// text gains nothing: filling it already takes all of the memory's bandwidth.
const stripesInBatch, stripesInPart = 96, 48

// inStripe calls move for the piece of each span that lies in a stripe.
func (b *lexBatch) inStripe(spans []span, stripe int, move func(s *span, from, to int)) {
	start, end := stripe*b.stripe, (stripe+1)*b.stripe
	i := sort.Search(len(spans), func(i int) bool { return spans[i].origin()+spans[i].visibleTo > start })
	for ; i < len(spans) && spans[i].offset < end; i++ {
		s := &spans[i]
		move(s, max(s.visibleFrom, start-s.origin()), min(s.visibleTo, end-s.origin()))
	}
}

// upload fills the text buffer, and calls prepare for each walker while the cores are awake.
func (b *lexBatch) upload(spans []span, prepare func(*walker)) {
	staged := b.lane.Upload(b.text)
	parallel.Each(len(b.walkers)+partsOf(b.stripe, b.text.Size), func(i int) {
		if i < len(b.walkers) {
			prepare(&b.walkers[b.order[i]])
			return
		}
		b.inStripe(spans, i-len(b.walkers), func(s *span, from, to int) {
			// The kernels run on to the end of a block, and must not take their steps from an earlier batch's bytes.
			end := s.origin() + to
			cpu.Stream(staged[s.origin()+from:], s.text[from:to])
			clear(staged[end:device.AlignUp(end, spanAlignment)])
		})
	})
}

// download submits the batch's last commands, and stores its classes.
func (b *lexBatch) download(ctx context.Context, spans []span) error {
	var storing sync.WaitGroup
	defer storing.Wait()
	for start := 0; start < b.text.Size; start += stripesInPart * b.stripe {
		size := min(stripesInPart*b.stripe, b.text.Size-start)
		classes := b.lane.Download(b.classes.Slice(start/2, size/2))
		if err := b.lane.Submit(ctx); err != nil {
			return err
		}
		packed := classes.Bytes()
		storing.Go(func() {
			parallel.Each(partsOf(b.stripe, size), func(i int) {
				b.inStripe(spans, start/b.stripe+i, func(s *span, from, to int) {
					if to = min(to, s.to); from < to {
						cpu.Stream(s.packed[from/2:ops.PackedLen(to)], packed[(s.origin()+from-start)/2:])
					}
				})
			})
		})
	}
	return nil
}
