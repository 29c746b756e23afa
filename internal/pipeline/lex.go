package pipeline

import (
	"context"
	"slices"
	"sort"

	"vyred/internal/cpu"
	"vyred/internal/device"
	"vyred/internal/kernel"
	"vyred/internal/transducer"
	"vyred/ops"
)

const (
	defaultChunkBytes = 1024
	// spanAlignment keeps the texts of one buffer from sharing a block.
	spanAlignment = kernel.Block
	// A piece of a long text also holds what matching reads before it, and what lexing reads after it.
	marginBefore = 2 * ops.MaxPatternLen
	marginAfter  = transducer.MaxLookahead
)

// span is the part of a source that one batch lexes: all of it, unless it is longer than a batch.
type span struct {
	lexer        *cpu.Lexer
	text, packed []byte
	patterns     *ops.Patterns
	result       *ops.Tokens
	// machine stands before text[from].
	machine transducer.Machine
	// The batch lexes text[from:to]. Its buffer holds text[visibleFrom:visibleTo] at offset.
	from, to, visibleFrom, visibleTo, offset int
}

// origin returns the offset that the text's first byte would have in the buffer.
func (s *span) origin() int { return s.offset - s.visibleFrom }

// Tokenize implements ops.Backend.
func (b *Backend) Tokenize(ctx context.Context, sources []ops.Source) ([]ops.Tokens, error) {
	results := make([]ops.Tokens, len(sources))
	spans := make([]span, 0, len(sources))
	var batches [][]span
	first, filled := 0, 0
	for i, source := range sources {
		lexer, err := cpu.LexerFor(source.Op)
		if err != nil {
			return nil, err
		}
		n := len(source.Text)
		if err := cpu.CheckSize(n); err != nil {
			return nil, err
		}
		if n == 0 {
			continue
		}
		if filled > 0 && filled+n > b.options.TextBytes {
			batches, first, filled = append(batches, spans[first:]), len(spans), 0
		}
		spans = append(spans, span{lexer: lexer, text: source.Text, packed: source.Into, patterns: source.Patterns, result: &results[i], to: n, visibleTo: n, offset: filled})
		filled += device.AlignUp(n, spanAlignment)
	}
	if filled == 0 {
		return results, ctx.Err()
	}
	batches = append(batches, spans[first:])
	err := b.eachBatch(ctx, len(batches), func(lane *device.Lane, i int) error {
		for j := range batches[i] {
			s := &batches[i][j]
			size := ops.PackedLen(len(s.text))
			s.packed = slices.Grow(s.packed[:0], size)[:size]
			s.machine.Reset()
		}
		if len(batches[i][0].text) > b.options.TextBytes {
			return b.tokenizeInPieces(ctx, lane, batches[i])
		}
		return b.tokenizeBatch(ctx, lane, batches[i])
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// tokenizeInPieces takes a lone span through the device a batch at a time, each from the last one's machine.
func (b *Backend) tokenizeInPieces(ctx context.Context, lane *device.Lane, lone []span) error {
	s := &lone[0]
	piece := device.AlignUp(max(b.options.TextBytes, marginBefore), spanAlignment)
	for s.from = 0; s.from < len(s.text); s.from = s.to {
		s.to = min(s.from+piece, len(s.text))
		s.visibleFrom, s.visibleTo = max(0, s.from-marginBefore), min(s.to+marginAfter, len(s.text))
		if err := b.tokenizeBatch(ctx, lane, lone); err != nil {
			return err
		}
		lane.Reset()
	}
	return nil
}

func (b *Backend) tokenizeBatch(ctx context.Context, lane *device.Lane, spans []span) error {
	last := &spans[len(spans)-1]
	size := device.AlignUp(last.origin()+last.visibleTo, spanAlignment)
	batch := lexBatches.Get().(*lexBatch)
	defer batch.release()
	batch.lane, batch.width = lane, b.options.Width
	batch.text, batch.classes = lane.Alloc(size), lane.Alloc(size/2)

	staged := lane.Upload(batch.text)
	b.filling.Lock()
	inStripes(spans, size, func(s *span, from, to int) {
		// The kernels run on to the end of a block, and must not take their steps from an earlier batch's bytes.
		end := s.origin() + to
		copy(staged[s.origin()+from:], s.text[from:to])
		clear(staged[end:device.AlignUp(end, spanAlignment)])
	})
	b.filling.Unlock()
	if known := last.packed[last.visibleFrom/2 : last.from/2]; len(known) > 0 {
		copy(lane.Upload(batch.classes.Slice(last.offset/2, len(known))), known)
	}
	batch.split(spans, b.lexTables.holding(spans), b.options.ChunkBytes)
	if err := batch.lex(ctx); err != nil {
		return err
	}

	classes := lane.Download(batch.classes)
	matches, err := b.matchSpans(ctx, batch, spans)
	if err != nil {
		return err
	}
	packed := classes.Bytes()
	inStripes(spans, size, func(s *span, from, to int) {
		if to = min(to, s.to); from < to {
			copy(s.packed[from/2:ops.PackedLen(to)], packed[(s.origin()+from)/2:])
		}
	})
	for i := range spans {
		s := &spans[i]
		s.result.Map = ops.NewTokenMap(s.packed, len(s.text))
		if s.result.Matches == nil {
			s.result.Matches = matches[i]
		} else {
			s.result.Matches = append(s.result.Matches, matches[i]...)
		}
		s.result.HostBytes += batch.stitchers[i].hostBytes
	}
	return nil
}

// inStripes shares out the copying of a buffer's spans, since one core moves a fraction of what the bus can.
func inStripes(spans []span, size int, move func(s *span, from, to int)) {
	const stripe = 2 << 20
	inParallel(partsOf(stripe, size), func(n int) {
		start, end := n*stripe, (n+1)*stripe
		i := sort.Search(len(spans), func(i int) bool { return spans[i].origin()+spans[i].visibleTo > start })
		for ; i < len(spans) && spans[i].offset < end; i++ {
			s := &spans[i]
			move(s, max(s.visibleFrom, start-s.origin()), min(s.visibleTo, end-s.origin()))
		}
	})
}

// matchSpans submits the batch's last commands, with those that find its patterns.
func (b *Backend) matchSpans(ctx context.Context, batch *lexBatch, spans []span) ([][]ops.Match, error) {
	wanted := make([]matchSpan, len(spans))
	for i := range spans {
		// A match needs classes after its start, so the last starts of a piece are left to the next.
		s := &spans[i]
		from, to := max(0, s.from-ops.MaxPatternLen), s.to
		if to < len(s.text) {
			to -= ops.MaxPatternLen
		}
		wanted[i] = matchSpan{
			Offset: s.offset, Len: s.visibleTo - s.visibleFrom, From: from - s.visibleFrom, To: to - s.visibleFrom,
			Base: s.visibleFrom, Patterns: s.patterns,
		}
	}
	search, err := b.startMatch(batch.lane, batch.text, batch.classes, wanted)
	if err != nil {
		return nil, err
	}
	if err := batch.lane.Submit(ctx); err != nil {
		return nil, err
	}
	return search.finish(ctx)
}
