package pipeline

import (
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"vyred/internal/device"
	"vyred/internal/kernel"
	"vyred/internal/parallel"
	"vyred/ops"
)

const (
	// maxRounds bounds the trips to the device, and so keeps hostile text linear.
	maxRounds = 8
	// The host tries to finish a batch once no more than one chunk in this many is left.
	hostShare = 100
	// A round leaves less than one in so many of its chunks to do again, as a rule.
	roundGain = 3
	// A walker gets whole spans, of about so many chunks in all.
	walkerChunks = 2048
)

// lexBatch lexes the spans of one text buffer. Waking the cores takes about as long as a trip to the device,
// so each walker does all that it has to between two trips in one go.
type lexBatch struct {
	lane                  *device.Lane
	text, tables, classes device.Buffer
	width, stripe         int // Options.Width, and how much of the text one core copies at a time.

	inStream   bool
	chunkBytes int
	spans      []span
	chunks     []chunk
	stitchers  []stitcher
	walkers    []walker
	// order lists the walkers, the busiest first.
	order []int
}

// release drops the texts and memory that the batch pointed to, and keeps its storage for the next.
func (b *lexBatch) release() {
	clear(b.stitchers)
	for i := range b.walkers {
		b.walkers[i].surveys, b.walkers[i].runs = nil, nil
	}
}

// resized returns a slice of n elements that keeps what it can of s.
func resized[T any](s []T, n int) []T {
	return append(s[:min(n, cap(s))], make([]T, max(0, n-cap(s)))...)
}

// split shares the spans among walkers.
func (b *lexBatch) split(spans []span) {
	chunksOf := func(s *span) int { return partsOf(b.chunkBytes, s.to-s.from) }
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
			w.stitchers, w.load = b.stitchers[first:i+1], load
			w.asked, w.patches, w.patchBytes = w.asked[:0], w.patches[:0], w.patchBytes[:0]
			first, load = i+1, 0
		}
	}
	b.order = b.order[:0]
	for i := range b.walkers {
		b.order = append(b.order, i)
	}
	slices.SortFunc(b.order, func(x, y int) int { return b.walkers[y].load - b.walkers[x].load })
}

// surveyed is how many chunks have another after them.
func (b *lexBatch) surveyed() int { return len(b.chunks) - len(b.stitchers) }

// cut makes the chunks of a walker's spans, and lists for the survey each that has another after it.
func (w *walker) cut(list [][kernel.ChunkWords]uint32, tables *lexTables, chunkBytes int) {
	for _, s := range w.stitchers {
		if s.from == 0 {
			size := ops.PackedLen(len(s.text))
			s.packed = slices.Grow(s.packed[:0], size)[:size]
			s.machine.Reset()
		}
		t := task{limit: uint32(s.origin() + s.visibleTo), table: tables.offsets[s.lexer], state: s.machine.State}
		for j := range s.chunks {
			at := s.from + j*chunkBytes
			t.start, t.length = uint32(s.origin()+at), uint16(min(chunkBytes, s.to-at))
			if j+1 < len(s.chunks) {
				list[s.firstSurveyed+j] = [...]uint32{t.start, t.limit, t.table, uint32(t.length) | uint32(t.state)<<16}
			}
			s.chunks[j], t.state = chunk{task: t}, kernel.UnknownState
		}
	}
}

// lex fills the class buffer, given the list of chunks to survey. Its last commands are left for the caller to submit.
func (b *lexBatch) lex(ctx context.Context, list device.Buffer) error {
	if err := b.survey(ctx, list); err != nil {
		return err
	}
	for round, asked := 0, len(b.chunks); ; round++ {
		staged, mapped := b.lane.Stage(taskSize * len(b.chunks))
		switch tasks := device.View[task](mapped); {
		case round == maxRounds:
			b.walk(0, tasks)
			asked = b.walk(len(b.chunks), tasks)
		case round > 0 && asked*hostShare <= len(b.chunks)*roundGain:
			asked = b.walk(1, tasks)
		default:
			if asked = b.walk(0, tasks); asked > 0 && asked*hostShare <= len(b.chunks) {
				// What the host finds may upset the guesses after it, and then the device has more to do.
				asked = b.walk(2, tasks)
			}
		}
		if asked == 0 {
			break
		}
		if err := b.runAsked(ctx, staged, asked); err != nil {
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

// walk fills tasks with the chunks that need a run, and returns how many there are.
func (b *lexBatch) walk(allowance int, tasks []task) int {
	busy := slices.DeleteFunc(slices.Clone(b.order), func(i int) bool { return b.walkers[i].load == 0 })
	var asked atomic.Int64
	parallel.Each(len(busy), func(i int) {
		w := &b.walkers[busy[i]]
		for j := range w.runs {
			w.asked[j].run, w.asked[j].ran = w.runs[j], true
		}
		w.walk(allowance)
		w.runs, w.load, w.firstTask = nil, len(w.asked), int(asked.Add(int64(len(w.asked))))-len(w.asked)
		for j, c := range w.asked {
			tasks[w.firstTask+j] = c.task
		}
	})
	return int(asked.Load())
}

// survey runs each listed chunk from every seed.
func (b *lexBatch) survey(ctx context.Context, chunks device.Buffer) error {
	count := b.surveyed()
	if count == 0 {
		return nil
	}
	summaries := b.lane.Alloc(summarySize * kernel.Seeds * count)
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
		b.walkers[i].surveys = device.View[[kernel.Seeds]summary](surveys.Bytes())
	}
	return nil
}

// runAsked is one trip to the device.
func (b *lexBatch) runAsked(ctx context.Context, staged device.Buffer, count int) error {
	tasks, summaries := b.lane.Alloc(taskSize*count), b.lane.Alloc(summarySize*count)
	defer b.lane.Free(tasks)
	defer b.lane.Free(summaries)
	b.lane.Copy(tasks, staged.Slice(0, tasks.Size))
	stride := min(1<<(bits.Len(uint(b.width/count|1))-1), kernel.Warp)
	b.lane.Dispatch(kernel.Lex(), kernel.LexGroups(count, stride),
		[]device.Buffer{b.text, b.tables, tasks, summaries, b.classes}, uint32(count), uint32(stride))
	download := b.lane.Download(summaries)
	if err := b.lane.Submit(ctx); err != nil {
		return err
	}
	runs := device.View[summary](download.Bytes())
	for i := range b.walkers {
		if w := &b.walkers[i]; len(w.asked) > 0 {
			w.runs = runs[w.firstTask:][:len(w.asked)]
		}
	}
	return nil
}
