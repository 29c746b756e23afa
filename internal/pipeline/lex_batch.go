package pipeline

import (
	"context"
	"math/bits"
	"sync"

	"vyred/internal/device"
	"vyred/internal/kernel"
)

const (
	// maxRounds bounds the trips to the device, and so keeps hostile text linear.
	maxRounds = 8
	// The host tries to finish a batch once no more than one chunk in this many is left.
	hostShare = 100
	// A walker gets whole spans, of about so many chunks in all.
	walkerChunks = 2048
)

// lexBatch lexes the spans of one text buffer.
type lexBatch struct {
	lane                  *device.Lane
	text, tables, classes device.Buffer
	width                 int // Options.Width.

	chunks    []chunk
	stitchers []stitcher
	walkers   []walker
}

var lexBatches = sync.Pool{New: func() any { return new(lexBatch) }}

// release returns the batch to its pool, without the texts and memory that it pointed to.
func (b *lexBatch) release() {
	clear(b.stitchers)
	for i := range b.walkers {
		b.walkers[i].surveys = nil
	}
	b.lane = nil
	lexBatches.Put(b)
}

// resized returns a slice of n elements that keeps what it can of s.
func resized[T any](s []T, n int) []T {
	return append(s[:min(n, cap(s))], make([]T, max(0, n-cap(s)))...)
}

// split cuts the spans into chunks, and shares them among walkers.
func (b *lexBatch) split(spans []span, tables *lexTables, chunkBytes int) {
	b.tables = b.lane.Constant(tables.words)
	chunksOf := func(s *span) int { return partsOf(chunkBytes, s.to-s.from) }
	total := 0
	for i := range spans {
		total += chunksOf(&spans[i])
	}
	b.chunks, b.stitchers, b.walkers = resized(b.chunks, total), resized(b.stitchers, len(spans)), b.walkers[:0]
	rest, first, load := b.chunks, 0, 0
	for i := range spans {
		n := chunksOf(&spans[i])
		b.stitchers[i], rest = stitcher{span: &spans[i], chunks: rest[:n], firstSurveyed: total - len(rest) - i}, rest[n:]
		if load += n; load >= walkerChunks || i == len(spans)-1 {
			b.walkers = resized(b.walkers, len(b.walkers)+1)
			w := &b.walkers[len(b.walkers)-1]
			w.stitchers, w.patches, w.patchBytes = b.stitchers[first:i+1], w.patches[:0], w.patchBytes[:0]
			first, load = i+1, 0
		}
	}
	inParallel(len(b.walkers), func(i int) {
		for _, s := range b.walkers[i].stitchers {
			t := task{limit: uint32(s.origin() + s.visibleTo), table: tables.offsets[s.lexer], state: s.machine.State}
			for j := range s.chunks {
				at := s.from + j*chunkBytes
				t.start, t.length = uint32(s.origin()+at), uint16(min(chunkBytes, s.to-at))
				s.chunks[j], t.state = chunk{task: t}, kernel.UnknownState
			}
		}
	})
}

// lex fills the class buffer. Its last commands are left for the caller to submit.
func (b *lexBatch) lex(ctx context.Context) error {
	if err := b.survey(ctx); err != nil {
		return err
	}
	for round := 0; ; round++ {
		asked := b.walk(0)
		if round == maxRounds {
			asked = b.walk(len(b.chunks))
		} else if asked > 0 && asked*hostShare <= len(b.chunks) {
			// What the host finds may upset the guesses after it, and then the device has more to do.
			asked = b.walk(2)
		}
		if asked == 0 {
			break
		}
		if err := b.runAsked(ctx, asked); err != nil {
			return err
		}
	}
	for i := range b.walkers {
		classes := b.walkers[i].patchBytes
		for _, p := range b.walkers[i].patches {
			classes = classes[copy(b.lane.Upload(b.classes.Slice(p.offset, p.size)), classes):]
		}
	}
	return nil
}

// walk returns how many chunks need a run.
func (b *lexBatch) walk(allowance int) (asked int) {
	inParallel(len(b.walkers), func(i int) { b.walkers[i].walk(allowance) })
	for i := range b.walkers {
		asked += len(b.walkers[i].asked)
	}
	return asked
}

// survey runs each chunk that has another after it from every seed.
func (b *lexBatch) survey(ctx context.Context) error {
	count := len(b.chunks) - len(b.stitchers)
	if count == 0 {
		return nil
	}
	chunks, summaries := b.lane.Alloc(4*kernel.ChunkWords*count), b.lane.Alloc(summarySize*kernel.Seeds*count)
	staged := view[[kernel.ChunkWords]uint32](b.lane.Upload(chunks))
	inParallel(len(b.walkers), func(i int) {
		for _, s := range b.walkers[i].stitchers {
			for j := range len(s.chunks) - 1 {
				t := &s.chunks[j].task
				staged[s.firstSurveyed+j] = [...]uint32{t.start, t.limit, t.table, uint32(t.length) | uint32(t.state)<<16}
			}
		}
	})
	queues, lengths := b.lane.Alloc(4*kernel.QueueWords(count)), b.lane.Alloc(4*kernel.Seeds)
	b.lane.Clear(lengths)
	buffers := []device.Buffer{b.text, b.tables, chunks, summaries, queues, lengths}
	b.lane.Dispatch(kernel.WarmUp(), partsOf(kernel.WarmUpGroup, count), buffers, uint32(count))
	b.lane.Dispatch(kernel.Survey(), kernel.SurveyGroups(count), buffers, uint32(count))
	surveys := b.lane.Download(summaries)
	if err := b.lane.Submit(ctx); err != nil {
		return err
	}
	for i := range b.walkers {
		b.walkers[i].surveys = view[[kernel.Seeds]summary](surveys.Bytes())
	}
	return nil
}

// runAsked is one trip to the device.
func (b *lexBatch) runAsked(ctx context.Context, count int) error {
	tasks, summaries := b.lane.Alloc(taskSize*count), b.lane.Alloc(summarySize*count)
	defer b.lane.Free(tasks)
	defer b.lane.Free(summaries)
	eachAsked := func(visit func(c *chunk, index int)) {
		inParallel(len(b.walkers), func(i int) {
			first := 0
			for j := range i {
				first += len(b.walkers[j].asked)
			}
			for j, c := range b.walkers[i].asked {
				visit(c, first+j)
			}
		})
	}
	staged := view[task](b.lane.Upload(tasks))
	eachAsked(func(c *chunk, index int) { staged[index] = c.task })
	stride := min(1<<(bits.Len(uint(b.width/count|1))-1), kernel.Warp)
	b.lane.Dispatch(kernel.Lex(), kernel.LexGroups(count, stride),
		[]device.Buffer{b.text, b.tables, tasks, summaries, b.classes}, uint32(count), uint32(stride))
	download := b.lane.Download(summaries)
	if err := b.lane.Submit(ctx); err != nil {
		return err
	}
	runs := view[summary](download.Bytes())
	eachAsked(func(c *chunk, index int) { c.run, c.ran = runs[index], true })
	return nil
}
