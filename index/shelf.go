package index

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A shelf holds so many bytes, and more for each core: each may be at work in packs of its own.
const shelfBytes, shelfBytesPerCore = 4 << 20, 4 << 20

// shelf keeps in memory the catalogs that were used last.
type shelf struct {
	byPack map[int64]*shelved
	bytes  int
	clock  int64
}

type shelved struct {
	read func() *catalog
	// size is 0 until the catalog has been read.
	size    int
	lastUse atomic.Int64
}

// peek returns a catalog that has been read, or nil. Several may call it at once.
func (s *shelf) peek(id int64) *catalog {
	item := s.byPack[id]
	if item == nil || item.size == 0 {
		return nil
	}
	if item.lastUse.Load() != s.clock {
		item.lastUse.Store(s.clock)
	}
	return item.read()
}

// get calls read once for all who want a pack at the same time, and unlocks held meanwhile.
func (s *shelf) get(id int64, held sync.Locker, read func() *catalog) *catalog {
	item := s.byPack[id]
	if item == nil {
		if s.byPack == nil {
			s.byPack = map[int64]*shelved{}
		}
		item = &shelved{read: sync.OnceValue(read)}
		s.byPack[id] = item
	}
	s.clock++
	if item.lastUse.Store(s.clock); item.size > 0 {
		return item.read()
	}
	held.Unlock()
	c := item.read()
	held.Lock()
	if s.byPack[id] == item && item.size == 0 {
		s.makeRoom()
		if item.size = entryOverhead; c != nil {
			item.size += c.size
		}
		s.bytes += item.size
	}
	return c
}

func (s *shelf) makeRoom() {
	for s.bytes > shelfBytes+shelfBytesPerCore*runtime.GOMAXPROCS(0) {
		id, oldest := int64(0), s.clock+1
		for other, item := range s.byPack {
			if used := item.lastUse.Load(); item.size > 0 && used < oldest {
				id, oldest = other, used
			}
		}
		s.bytes -= s.byPack[id].size
		delete(s.byPack, id)
	}
}
