package js

// slab hands out values from a few large allocations, which pass from one search to the next.
type slab[T any] struct {
	free []T
	// used holds the chunks that free and the values so far are from, and spare those that are clear.
	used, spare [][]T
}

// chunkLen is how many values a chunk holds, and keptChunks how many chunks outlast a search.
const chunkLen, keptChunks = 256, 128

// take returns so many zero values.
func (s *slab[T]) take(count int) []T {
	if count > len(s.free) {
		if count > chunkLen/4 {
			return make([]T, count)
		}
		s.refill()
	}
	taken := s.free[:count:count]
	s.free = s.free[count:]
	return taken
}

func (s *slab[T]) new() *T { return &s.take(1)[0] }

// copy returns a slice with the same items.
func (s *slab[T]) copy(items []T) []T { return append(s.take(len(items))[:0], items...) }

func (s *slab[T]) refill() {
	if n := len(s.spare); n > 0 {
		s.free, s.spare[n-1], s.spare = s.spare[n-1], nil, s.spare[:n-1]
	} else {
		s.free = make([]T, chunkLen)
	}
	if len(s.used) < keptChunks {
		s.used = append(s.used, s.free)
	}
}

// abandon leaves the values so far to the collector, for those that are still in use to stay.
func (s *slab[T]) abandon() {
	clear(s.used)
	s.free, s.used = nil, s.used[:0]
}

// recycle takes all values back. None may be in use.
func (s *slab[T]) recycle() {
	for i, chunk := range s.used {
		if i == len(s.used)-1 && i < keptChunks-1 {
			chunk = chunk[:chunkLen-len(s.free)]
		}
		clear(chunk)
	}
	s.spare = append(s.spare, s.used...)
	s.abandon()
}

// slabs is the storage of a search.
type slabs struct {
	nodes     slab[node]
	lists     slab[*node]
	located   slab[function]
	bindings  slab[binding]
	nameInfos slab[nameInfo]
	offsets   slab[int32]
	// found and pending are where lists grow until their length is known.
	found   []int32
	pending []*node
}

func (s *slabs) recycle() {
	s.nodes.recycle()
	s.lists.recycle()
	s.located.recycle()
	s.bindings.recycle()
	s.nameInfos.recycle()
	s.offsets.recycle()
	clear(s.pending[:cap(s.pending)])
	if s.pending = s.pending[:0]; cap(s.found)+cap(s.pending) > chunkLen*keptChunks {
		s.found, s.pending = nil, nil
	}
}

// listed returns the pending nodes past a number, which are then no longer pending.
func (s *slabs) listed(first int) []*node {
	list := s.lists.copy(s.pending[first:])
	s.pending = s.pending[:first]
	return list
}
