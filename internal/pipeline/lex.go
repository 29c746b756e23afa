package pipeline

import (
	"cmp"
	"context"
	"sync"

	"vyred/internal/cpu"
	"vyred/internal/device"
	"vyred/internal/kernel"
	"vyred/internal/transducer"
	"vyred/ops"
)

const (
	defaultChunkBytes = 1024
	// A call of so many batches is a stream, in which the device always has other batches to get on with. What counts is then
	// the host's time and the bus's, and not how long one batch takes.
	leastStream = 4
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
	// source is its place among the sources and their results.
	source int
	// machine stands before text[from].
	machine transducer.Machine
	// The batch lexes text[from:to]. Its buffer holds text[visibleFrom:visibleTo] at offset.
	from, to, visibleFrom, visibleTo, offset int
}

// origin returns the offset that the text's first byte would have in the buffer.
func (s *span) origin() int { return s.offset - s.visibleFrom }

// Tokenize implements ops.Backend.
func (b *Backend) Tokenize(ctx context.Context, sources []ops.Source) ([]ops.Tokens, error) {
	// Touching that much new memory would keep the device waiting.
	results := sync.OnceValue(func() []ops.Tokens { return make([]ops.Tokens, len(sources)) })
	ends, hasLiterals, err := b.cutBatches(sources)
	if err == nil && hasLiterals {
		err = b.matchLiterals(ctx, sources, results())
	}
	if err != nil {
		return nil, err
	} else if len(ends) == 1 {
		return results(), ctx.Err()
	}
	inStream, chunkBytes := len(ends) > leastStream, defaultChunkBytes
	if inStream {
		chunkBytes = kernel.MaxChunk
	}
	err = b.eachBatch(ctx, len(ends)-1, func(lane *device.Lane, i int) error {
		batch := b.lexBatches[lane]
		defer func() { clear(batch.spans) }()
		batch.inStream, batch.chunkBytes = inStream, cmp.Or(b.options.ChunkBytes, chunkBytes)
		batch.spans = appendSpans(batch.spans[:0], sources[:ends[i+1]], ends[i])
		if len(batch.spans[0].text) > b.options.TextBytes {
			return b.tokenizeInPieces(ctx, lane, batch.spans, results)
		}
		return b.tokenizeBatch(ctx, lane, batch.spans, results)
	})
	if err != nil {
		return nil, err
	}
	return results(), nil
}

// cutBatches returns the index of the first source of each batch, and then the end of the last. It also reports whether some source is
// only to be searched for literals. The device waits for it, so it takes one pass.
func (b *Backend) cutBatches(sources []ops.Source) (ends []int, hasLiterals bool, err error) {
	ends, filled, isMapped := []int{0}, 0, false
	for i := range sources {
		s := &sources[i]
		if i == 0 || s.Op != sources[i-1].Op {
			if isMapped = s.Op != ops.MatchLiterals; !isMapped {
				hasLiterals = true
			} else if _, err := cpu.LexerFor(s.Op); err != nil {
				return nil, false, err
			}
		}
		if err := cpu.CheckSize(len(s.Text)); err != nil {
			return nil, false, err
		}
		if size := device.AlignUp(len(s.Text), spanAlignment); isMapped && size > 0 {
			if filled > 0 && filled+size > b.options.TextBytes {
				ends, filled = append(ends, i), 0
			}
			filled += size
		}
	}
	if filled > 0 {
		ends = append(ends, len(sources))
	}
	return ends, hasLiterals, nil
}

// appendSpans lays out those of the sources from an index on that have a map to make. Their tokenizers are known.
func appendSpans(spans []span, sources []ops.Source, first int) []span {
	var lexer *cpu.Lexer
	op, filled := ops.ID(""), 0
	for i := first; i < len(sources); i++ {
		s := &sources[i]
		if n := s.MapLen(); n > 0 {
			if s.Op != op {
				lexer, _ = cpu.LexerFor(s.Op)
			}
			spans = append(spans, span{lexer: lexer, text: s.Text, packed: s.Into, patterns: s.Patterns, source: i, to: n, visibleTo: n, offset: filled})
			op, filled = s.Op, filled+device.AlignUp(n, spanAlignment)
		}
	}
	return spans
}

// tokenizeInPieces takes a lone span through the device a batch at a time, each from the last one's machine.
func (b *Backend) tokenizeInPieces(ctx context.Context, lane *device.Lane, lone []span, results func() []ops.Tokens) error {
	s := &lone[0]
	piece := device.AlignUp(max(b.options.TextBytes, marginBefore), spanAlignment)
	for s.from = 0; s.from < len(s.text); s.from = s.to {
		s.to = min(s.from+piece, len(s.text))
		s.visibleFrom, s.visibleTo = max(0, s.from-marginBefore), min(s.to+marginAfter, len(s.text))
		if err := b.tokenizeBatch(ctx, lane, lone, results); err != nil {
			return err
		}
		lane.Reset()
	}
	return nil
}

func (b *Backend) tokenizeBatch(ctx context.Context, lane *device.Lane, spans []span, results func() []ops.Tokens) error {
	last := &spans[len(spans)-1]
	size := device.AlignUp(last.origin()+last.visibleTo, spanAlignment)
	batch := b.lexBatches[lane]
	defer batch.release()
	batch.text, batch.classes = lane.Alloc(size), lane.Alloc(size/2)

	tables := b.lexTables.holding(spans)
	batch.tables = lane.Constant(tables.words)

	b.filling.Lock()
	batch.split(spans)
	list := lane.Alloc(4 * kernel.ChunkWords * batch.surveyed())
	listed := device.View[[kernel.ChunkWords]uint32](lane.Upload(list))
	batch.upload(spans, func(w *walker) { w.cut(listed, tables, batch.chunkBytes) })
	b.filling.Unlock()
	if known := last.packed[last.visibleFrom/2 : last.from/2]; len(known) > 0 {
		copy(lane.Upload(batch.classes.Slice(last.offset/2, len(known))), known)
	}
	// In a trip of its own, the text crosses the bus beside the kernels of other batches.
	if batch.inStream {
		if err := lane.Submit(ctx); err != nil {
			return err
		}
	}
	if err := batch.lex(ctx, list); err != nil {
		return err
	}

	search, err := b.searchSpans(batch, spans)
	if err != nil {
		return err
	}
	if err := batch.download(ctx, spans); err != nil {
		return err
	}
	matches, err := search.finish(ctx)
	if err != nil {
		return err
	}
	for i := range spans {
		s, result := &spans[i], &results()[spans[i].source]
		result.Map = ops.NewTokenMap(s.packed, len(s.text))
		if result.Matches == nil {
			result.Matches = matches[i]
		} else {
			result.Matches = append(result.Matches, matches[i]...)
		}
		result.HostBytes += batch.stitchers[i].hostBytes
	}
	return nil
}

// searchSpans records the commands that find the batch's patterns.
func (b *Backend) searchSpans(batch *lexBatch, spans []span) (*matchSearch, error) {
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
	return b.startMatch(batch.lane, batch.text, batch.classes, wanted)
}
