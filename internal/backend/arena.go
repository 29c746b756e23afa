package backend

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"
)

// The arena is address space: only the pages that have been used take memory. Its first half is lent to
// callers, and its second carries copies, so that callers can never starve a batch.
const (
	arenaBytes = 4 << 30
	halfBytes  = arenaBytes / 2
	// arenaUnit is a multiple of every platform's page size.
	arenaUnit = 64 << 10
)

// arena is the memory that a router shares with one worker. It is unmapped once it has been closed and
// all its extents are free.
type arena struct {
	*sharedMemory
	mu sync.Mutex
	// taken is in order of offset.
	taken  []extent
	closed bool
	// freed is closed and replaced when an extent becomes free.
	freed chan struct{}
}

func newArena() (*arena, error) {
	memory, err := createSharedMemory(arenaBytes)
	if err != nil {
		return nil, err
	}
	return &arena{sharedMemory: memory, freed: make(chan struct{})}, nil
}

func (m *sharedMemory) at(e extent) []byte {
	return m.bytes[e.Offset : e.Offset+e.Size : e.Offset+e.Size]
}

// offsetOf finds bytes that lie in the lent half.
func (m *sharedMemory) offsetOf(b []byte) (offset int, ok bool) {
	at := uintptr(unsafe.Pointer(unsafe.SliceData(b))) - uintptr(unsafe.Pointer(unsafe.SliceData(m.bytes)))
	return int(at), at < halfBytes && len(b) > 0
}

// take allocates in the half that starts at base. It takes the lowest gap, since touching a page for the
// first time costs more than filling it. If it fails, retry is closed when another try may succeed.
func (a *arena) take(base, size int) (e extent, retry <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	e = extent{base, (size/arenaUnit + 1) * arenaUnit}
	i, _ := slices.BinarySearchFunc(a.taken, base, func(e extent, offset int) int { return cmp.Compare(e.Offset, offset) })
	for ; i < len(a.taken) && a.taken[i].Offset < e.Offset+e.Size; i++ {
		e.Offset = a.taken[i].Offset + a.taken[i].Size
	}
	if a.closed || e.Offset+e.Size > base+halfBytes {
		return extent{}, a.freed
	}
	a.taken = slices.Insert(a.taken, i, e)
	return e, nil
}

func (a *arena) free(e extent) {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.Index(a.taken, e)
	a.taken = slices.Delete(a.taken, i, i+1)
	close(a.freed)
	if a.freed = make(chan struct{}); a.closed && len(a.taken) == 0 {
		a.unmap()
	}
}

func (a *arena) lend(size int) (memory []byte, free func()) {
	e, retry := a.take(0, size)
	if retry != nil {
		return nil, nil
	}
	if err := a.commit(e); err != nil {
		a.free(e)
		return nil, nil
	}
	return a.at(extent{e.Offset, size}), func() { a.free(e) }
}

func (a *arena) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed = true; len(a.taken) == 0 {
		a.unmap()
	}
}
