package pipeline

import (
	"context"
	"sync"

	"vyred/internal/device"
	"vyred/internal/kernel"
	"vyred/internal/transducer"
)

const (
	// maxRounds bounds the trips to the device, and so keeps hostile text linear.
	maxRounds = 10
	// A batch is finished on the host once no more than one chunk in this many is left.
	hostShare = 500
)

// lexBatch lexes the spans of one text buffer.
type lexBatch struct {
	lane                  *device.Lane
	text, tables, classes device.Buffer

	stitchers []stitcher
	chunks    []chunk
	surveys   []summary
	asked     []int32
	guess     transducer.Machine
	discard   []byte

	// The classes of chunks that the host lexed, and where they belong in the class buffer.
	patchBytes []byte
	patches    []patch
}

type patch struct{ offset, size int }

var lexBatches = sync.Pool{New: func() any { return &lexBatch{discard: make([]byte, kernel.MaxChunk/2)} }}

// release returns the batch to its pool, without the texts and memory that it pointed to.
func (b *lexBatch) release() {
	clear(b.stitchers)
	b.lane, b.surveys = nil, nil
	lexBatches.Put(b)
}

// split cuts the spans into chunks.
func (b *lexBatch) split(spans []span, tables *lexTables, chunkBytes int) {
	b.stitchers, b.chunks, b.patches, b.patchBytes = b.stitchers[:0], b.chunks[:0], b.patches[:0], b.patchBytes[:0]
	b.tables = b.lane.Constant(tables.words)
	for i := range spans {
		s := &spans[i]
		b.stitchers = append(b.stitchers, stitcher{span: s, exact: &s.machine, first: len(b.chunks)})
		base := task{limit: uint32(s.origin() + s.visibleTo), table: tables.offsets[s.lexer]}
		for at := s.from; at < s.to; at += chunkBytes {
			base.start, base.length = uint32(s.origin()+at), uint16(min(chunkBytes, s.to-at))
			b.chunks = append(b.chunks, chunk{task: base, surveys: -1})
		}
	}
	end := len(b.chunks)
	for i := len(spans) - 1; i >= 0; i-- {
		s := &b.stitchers[i]
		s.chunks, end = b.chunks[s.first:end], s.first
	}
}

// lex fills the class buffer. Its last commands are left for the caller to submit.
func (b *lexBatch) lex(ctx context.Context) error {
	if err := b.survey(ctx); err != nil {
		return err
	}
	for round := 0; ; round++ {
		b.walk(false)
		if len(b.asked) == 0 {
			break
		}
		if round == maxRounds || len(b.asked)*hostShare <= len(b.chunks) {
			b.walk(true)
			break
		}
		if err := b.runAsked(ctx); err != nil {
			return err
		}
	}
	classes := b.patchBytes
	for _, p := range b.patches {
		classes = classes[copy(b.lane.Upload(b.classes.Slice(p.offset, p.size)), classes):]
	}
	return nil
}

func (b *lexBatch) walk(last bool) {
	b.asked = b.asked[:0]
	for i := range b.stitchers {
		b.stitchers[i].walk(b, last)
	}
}

// survey tries every seed on each chunk that has another after it, and lexes the first chunks of the
// spans, whose entries are known.
func (b *lexBatch) survey(ctx context.Context) error {
	count, seeds := 0, 0
	b.asked = b.asked[:0]
	for i := range b.stitchers {
		s := &b.stitchers[i]
		s.chunks[0].task.state, s.chunks[0].task.window = s.exact.State, windowOf(s.exact.Stack)
		b.asked = append(b.asked, int32(s.first))
		count, seeds = count+max(0, len(s.chunks)-2), max(seeds, len(s.lexer.Seeds))
	}
	if count == 0 {
		return b.runAsked(ctx)
	}
	chunks := b.lane.Alloc(4 * kernel.ChunkWords * count)
	staged := view[[kernel.ChunkWords]uint32](b.lane.Upload(chunks))
	n := 0
	for i := range b.stitchers {
		s := &b.stitchers[i]
		for j := 1; j < len(s.chunks)-1; j++ {
			c := &s.chunks[j]
			staged[n], c.surveys = [...]uint32{c.task.start, c.task.limit, c.task.table, uint32(c.task.length)}, int32(n*seeds)
			n++
		}
	}
	summaries := b.lane.Alloc(summarySize * count * seeds)
	b.lane.Dispatch(kernel.Survey(), lexGroups(count*seeds), []device.Buffer{b.text, b.tables, chunks, summaries}, uint32(count), uint32(seeds))
	surveys := b.lane.Download(summaries)
	if err := b.runAsked(ctx); err != nil {
		return err
	}
	b.surveys = view[summary](surveys.Bytes())
	return nil
}

// runAsked is one trip to the device.
func (b *lexBatch) runAsked(ctx context.Context) error {
	tasks, summaries := b.lane.Alloc(taskSize*len(b.asked)), b.lane.Alloc(summarySize*len(b.asked))
	defer b.lane.Free(tasks)
	defer b.lane.Free(summaries)
	staged := view[task](b.lane.Upload(tasks))
	for i, index := range b.asked {
		staged[i] = b.chunks[index].task
	}
	b.lane.Dispatch(kernel.Lex(), lexGroups(len(b.asked)), []device.Buffer{b.text, b.tables, tasks, summaries, b.classes}, uint32(len(b.asked)))
	runs := b.lane.Download(summaries)
	if err := b.lane.Submit(ctx); err != nil {
		return err
	}
	for i, run := range view[summary](runs.Bytes()) {
		c := &b.chunks[b.asked[i]]
		c.run, c.ran = run, true
	}
	return nil
}

func lexGroups(invocations int) int { return (invocations + kernel.LexGroup - 1) / kernel.LexGroup }

// patch returns room for the classes of a chunk, which lex uploads over the device's.
func (b *lexBatch) patch(c *chunk) []byte {
	offset, size := int(c.task.start)/2, device.AlignUp(int(c.task.length), spanAlignment)/2
	if n := len(b.patches) - 1; n >= 0 && b.patches[n].offset+b.patches[n].size == offset {
		b.patches[n].size += size
	} else {
		b.patches = append(b.patches, patch{offset, size})
	}
	b.patchBytes = append(b.patchBytes, make([]byte, size)...)
	return b.patchBytes[len(b.patchBytes)-size:]
}
