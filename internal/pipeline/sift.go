package pipeline

import (
	"context"
	"sort"

	"vyred/internal/cpu"
	"vyred/internal/device"
	"vyred/internal/kernel"
	"vyred/internal/parallel"
	"vyred/ops"
)

// siftAlignment gives each text whole groups of marks.
const siftAlignment = 64

// siftStream is the sources that share their patterns, laid end to end. A batch is any stretch of it: a start that passes
// for what lies beyond its text is turned down when it is looked up.
type siftStream struct {
	dictionary *cpu.Dictionary
	texts      []siftText
	size       int
}

type siftText struct {
	ops.Source
	offset int
	result *ops.Tokens
}

// matchLiterals fills in the results of the sources of ops.MatchLiterals. The device sifts, and the host looks up what passes.
func (b *Backend) matchLiterals(ctx context.Context, sources []ops.Source, results []ops.Tokens) error {
	streams := map[*ops.Patterns]*siftStream{}
	for i, source := range sources {
		if source.Op != ops.MatchLiterals {
			continue
		}
		s := streams[source.Patterns]
		if s == nil {
			dictionary, err := cpu.DictionaryFor(source.Patterns)
			if err != nil {
				return err
			}
			s = &siftStream{dictionary: dictionary}
			streams[source.Patterns] = s
		}
		s.texts = append(s.texts, siftText{source, s.size, &results[i]})
		s.size += device.AlignUp(len(source.Text), siftAlignment)
	}
	for _, s := range streams {
		if s.size == 0 || len(s.dictionary.Sieves()) == 0 {
			continue
		}
		marks, batch := make([]byte, s.size/8), device.AlignUp(b.options.BatchBytes, siftAlignment)
		err := b.eachBatch(ctx, partsOf(batch, s.size), func(lane *device.Lane, i int) error {
			return s.sift(ctx, lane, i*batch, min(batch, s.size-i*batch), marks)
		})
		if err != nil {
			return err
		}
		parallel.Each(len(s.texts), func(i int) {
			t := &s.texts[i]
			t.result.Matches = s.dictionary.Confirm(t.Source, marks[t.offset/8:][:device.AlignUp(len(t.Text), siftAlignment)/8])
		})
	}
	return nil
}

// sift sets the marks of a stretch of the stream, in one round trip.
func (s *siftStream) sift(ctx context.Context, lane *device.Lane, from, size int, marks []byte) error {
	const stripe = 1 << 20
	text, passed := lane.Alloc(size+kernel.SieveMargin), lane.Alloc(size/8)
	staged := lane.Upload(text)
	parallel.Each(partsOf(stripe, len(staged)), func(i int) { s.read(staged[i*stripe:min((i+1)*stripe, len(staged))], from+i*stripe) })
	sift, keep := kernel.Sift(), uint32(0)
	for _, sieve := range s.dictionary.Sieves() {
		groups := partsOf(sift.GroupSize(), size/kernel.SieveChunk)
		lane.Dispatch(sift, groups, []device.Buffer{text, lane.Constant(sieve.Words), passed}, sieve.Mask, sieve.Shift, keep)
		keep = ^uint32(0)
	}
	back := lane.Download(passed)
	if err := lane.Submit(ctx); err != nil {
		return err
	}
	copy(marks[from/8:], back.Bytes())
	return nil
}

// read copies the stream from an offset on, and leaves the gaps between its texts as they are.
func (s *siftStream) read(into []byte, from int) {
	first := sort.Search(len(s.texts), func(i int) bool { return s.texts[i].offset+len(s.texts[i].Text) > from })
	for _, t := range s.texts[first:] {
		if t.offset >= from+len(into) {
			return
		}
		copy(into[max(t.offset-from, 0):], t.Text[max(from-t.offset, 0):])
	}
}
