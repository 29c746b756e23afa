package index

import (
	"maps"
	"slices"
	"time"
)

// queuedPacks bounds the memory that waits for a slow disk.
const queuedPacks = 16

// restAfterFailure keeps a full disk or a stuck lock from costing time for every pack.
var restAfterFailure = 30 * time.Second

// request asks the writer to store a pack, or to answer when all before it is stored.
type request struct {
	pack    *pack
	row     row
	flushed chan<- error
}

func (s *Store) writeBehind() {
	defer close(s.stopped)
	var (
		failure, unreported error
		failedAt            time.Time
	)
	for r := range s.queue {
		if r.flushed != nil {
			s.rest(time.Since(failedAt) > restAfterFailure)
			r.flushed <- unreported
			unreported = nil
			continue
		}
		if time.Since(failedAt) > restAfterFailure {
			if failure = s.db.insert(r.row, s.takeUsed()); failure != nil && !isDamage(failure) {
				failedAt = time.Now()
			}
		}
		if failure != nil {
			unreported = failure
		}
		s.mu.Lock()
		s.unwritten = slices.DeleteFunc(s.unwritten, func(p *pack) bool { return p == r.pack })
		s.refreshed = time.Time{}
		s.mu.Unlock()
	}
}

func (s *Store) takeUsed() []int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	used := slices.Collect(maps.Keys(s.used))
	clear(s.used)
	return used
}

// rest records which packs were of use, and lets go of what can be read again.
func (s *Store) rest(writable bool) {
	if used := s.takeUsed(); writable {
		s.db.markUsed(used)
	}
	s.db.rest()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catalogs, s.refreshed = shelf{}, time.Time{}
}
