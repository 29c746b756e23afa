package pipeline

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"vyred/internal/device"
	"vyred/internal/kernel"
	"vyred/ops"
)

// matchSpan is a text, or a piece of one, in a device buffer.
type matchSpan struct {
	// Offset, a multiple of 32, and Len place it in the text buffer.
	Offset, Len int
	// From and To, counted from Offset, bound the starts that are wanted. A piece of a longer text needs
	// one byte before From, and ops.MaxPatternLen bytes with their classes after To.
	From, To int
	// Base is added to each start, which otherwise counts from Offset.
	Base int
	// Patterns may be nil.
	Patterns *ops.Patterns
}

// matchSearch is a search that has been recorded on a lane.
type matchSearch struct {
	lane          *device.Lane
	text, classes device.Buffer
	spans         []matchSpan
	sets          []*matchSet
}

// matchSet is the part of a search that shares its patterns, and so a dispatch.
type matchSet struct {
	patterns *ops.Patterns
	// members are indexes of spans, and rows their words for the kernel.
	members      []int
	rows         []uint32
	positions    int
	table, spans device.Buffer
	first        matchPass
}

// matchPass is a dispatch over the matches that end in a range of positions.
type matchPass struct {
	from, to int
	out      device.Buffer
	// head is as much of out as is likely to be filled.
	head device.Readback
}

const (
	matchBytes       = 8
	matchHeaderBytes = 4 * kernel.MatchHeaderWords
	// A pass has room for a match every roomyBytes, and reads back one every likelyBytes. More cost a round, and the rules
	// for JavaScript match about every hundredth byte of a bundle.
	roomyBytes  = 32
	likelyBytes = 64
	minMatches  = 256
)

// startMatch records a search for each span's patterns, after the commands that write classes. text is a
// multiple of 16 bytes long, and classes holds four bits for each of its bytes. The search runs with the
// lane's next Submit, so it adds no round unless matches are unusually dense.
func (b *Backend) startMatch(lane *device.Lane, text, classes device.Buffer, spans []matchSpan) (*matchSearch, error) {
	s := &matchSearch{lane: lane, text: text, classes: classes, spans: spans}
	sets := map[*ops.Patterns]*matchSet{}
	for i, span := range spans {
		if span.Patterns == nil || span.From >= span.To {
			continue
		}
		if span.Offset%kernel.MatchReach != 0 || device.AlignUp(span.Offset+span.Len, 16) > text.Size || span.To > span.Len {
			return nil, fmt.Errorf("the span %+v does not fit a text buffer of %d bytes", span, text.Size)
		}
		set := sets[span.Patterns]
		if set == nil {
			set = &matchSet{patterns: span.Patterns}
			sets[span.Patterns], s.sets = set, append(s.sets, set)
		}
		set.add(i, span)
	}
	for _, set := range s.sets {
		table, err := b.matchers.table(set.patterns)
		if err != nil {
			return nil, err
		}
		set.table, set.spans = lane.Constant(table), lane.Put(set.rows)
		set.first = s.record(set, 0, set.positions, set.positions/roomyBytes, set.positions/likelyBytes)
	}
	return s, nil
}

// origin is where the span's first chunk starts, counted from Offset.
func (s matchSpan) origin() int { return s.From &^ (kernel.MatchReach - 1) }

func (set *matchSet) add(index int, s matchSpan) {
	row := [kernel.SpanWords]uint32{
		kernel.SpanPosition: uint32(set.positions),
		kernel.SpanStart:    uint32(s.Offset), kernel.SpanEnd: uint32(s.Offset + s.Len),
		kernel.SpanFrom: uint32(s.Offset + s.From), kernel.SpanTo: uint32(s.Offset + s.To),
	}
	set.members, set.rows = append(set.members, index), append(set.rows, row[:]...)
	set.positions += device.AlignUp(min(s.To+kernel.MatchReach, s.Len)-s.origin(), kernel.MatchChunk)
}

func (s *matchSearch) maxMatches() int {
	return (s.lane.Limits().MaxBinding - matchHeaderBytes) / matchBytes
}

func (s *matchSearch) record(set *matchSet, from, to, room, likely int) matchPass {
	size := func(matches int) int { return matchHeaderBytes + matchBytes*min(matches+minMatches, s.maxMatches()) }
	out, match := s.lane.Alloc(size(room)), kernel.Match()
	s.lane.Clear(out.Slice(0, matchHeaderBytes))
	chunks := (to-1)/kernel.MatchChunk - from/kernel.MatchChunk + 1
	s.lane.Dispatch(match, (chunks-1)/match.GroupSize()+1, []device.Buffer{s.text, s.classes, set.table, set.spans, out},
		uint32(from), uint32(to), uint32(set.patterns.EncodedLen), uint32(set.patterns.EncodedClasses))
	return matchPass{from, to, out, s.lane.Download(out.Slice(0, size(likely)))}
}

// finish submits the lane if that is still to do, and returns each span's matches in order.
func (s *matchSearch) finish(ctx context.Context) ([][]ops.Match, error) {
	if err := s.lane.Submit(ctx); err != nil {
		return nil, err
	}
	results := make([][]ops.Match, len(s.spans))
	found := spareKeys.Get().(*matchKeys)
	defer spareKeys.Put(found)
	for _, set := range s.sets {
		var err error
		if found.all, err = s.collect(ctx, set, set.first, found.all[:0]); err != nil {
			return nil, err
		}
		found.sort(set.positions)
		keys := found.all
		matches, at := make([]ops.Match, len(keys)), 0
		for i, member := range set.members {
			limit, span, begin := set.positions, s.spans[member], at
			if i+1 < len(set.members) {
				limit = int(set.rows[(i+1)*kernel.SpanWords+kernel.SpanPosition])
			}
			shift := span.Base + span.origin() - int(set.rows[i*kernel.SpanWords+kernel.SpanPosition])
			for ; at < len(keys) && int(keys[at]>>32) < limit; at++ {
				matches[at] = ops.Match{Start: int32(int(keys[at]>>32) + shift), Pattern: int32(keys[at]) + ops.EncodedRun}
			}
			if at > begin {
				results[member] = matches[begin:at:at]
			}
		}
	}
	return results, nil
}

// collect appends the matches of a pass, each a position above a pattern. A pass that overflowed runs
// again with room for all, or in halves if no buffer has that much.
func (s *matchSearch) collect(ctx context.Context, set *matchSet, pass matchPass, keys []uint64) ([]uint64, error) {
	if err := s.lane.Submit(ctx); err != nil {
		return nil, err
	}
	header := pass.head.Words()
	count := int(header[kernel.MatchCount])
	if header[kernel.MatchOverflow] == 0 {
		found := pass.head
		if size := matchHeaderBytes + count*matchBytes; size > len(found.Bytes()) {
			found = s.lane.Download(pass.out.Slice(0, size))
			if err := s.lane.Submit(ctx); err != nil {
				return nil, err
			}
		}
		s.lane.Free(pass.out)
		keys = slices.Grow(keys, count)
		for records := found.Bytes()[matchHeaderBytes:][:count*matchBytes]; len(records) > 0; records = records[matchBytes:] {
			keys = append(keys, binary.LittleEndian.Uint64(records))
		}
		return keys, nil
	}
	s.lane.Free(pass.out)
	if count <= s.maxMatches() && matchHeaderBytes+count*matchBytes > pass.out.Size {
		return s.collect(ctx, set, s.record(set, pass.from, pass.to, count, count), keys)
	}
	if pass.to-pass.from == 1 {
		return nil, errors.New("the matches at one byte do not fit a device buffer")
	}
	middle := (pass.from + pass.to) / 2
	keys, err := s.collect(ctx, set, s.record(set, pass.from, middle, count, 0), keys)
	if err != nil {
		return nil, err
	}
	return s.collect(ctx, set, s.record(set, middle, pass.to, count, 0), keys)
}

// maxMatchers bounds the cache, since each reload of a configuration brings new patterns.
const maxMatchers = 64

// matcherCache holds the compiled table of each set of patterns.
type matcherCache struct {
	mu     sync.Mutex
	tables map[*ops.Patterns][]uint32
}

func (c *matcherCache) table(p *ops.Patterns) ([]uint32, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if table := c.tables[p]; table != nil {
		return table, nil
	}
	if p.EncodedLen < 0 || p.EncodedLen > ops.MaxPatternLen {
		return nil, fmt.Errorf("an encoded run of %d bytes is not 0 to %d long", p.EncodedLen, ops.MaxPatternLen)
	}
	literals := make([]kernel.Literal, len(p.Literals))
	for i, l := range p.Literals {
		literals[i] = kernel.Literal{Text: l.Text, Fold: l.Fold, Word: l.Word, Classes: uint16(l.Classes)}
	}
	table, err := kernel.MatchTable(literals)
	if err != nil {
		return nil, err
	}
	if c.tables == nil || len(c.tables) == maxMatchers {
		c.tables = map[*ops.Patterns][]uint32{}
	}
	c.tables[p] = table
	return table, nil
}
