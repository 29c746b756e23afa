package workspace

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// newSlab maps memory outside the Go heap. There it does not raise the collector's target, which would double its
// cost, and it goes back to the system the moment that it is freed.
func newSlab(size int) slab {
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return slab{bytes: make([]byte, size), free: func([]byte) {}}
	}
	bytes := unsafe.Slice((*byte)(start), size)
	// Faulting in small pages costs more than reading into them. Where huge ones are off, this does nothing.
	_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE)
	return slab{bytes: bytes, free: func(part []byte) { _ = unix.MunmapPtr(unsafe.Pointer(&part[0]), uintptr(len(part))) }}
}
