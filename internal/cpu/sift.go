package cpu

import (
	"encoding/binary"
	"sync"
	"unsafe"

	"vyred/internal/kernel"
)

const (
	// siftBlock is a multiple of 64 that leaves most of the L1 cache to a sieve's table.
	siftBlock = 1024
	// siftOverlap is how many entries past a block are looked up, and siftMargin how far past it the text is read.
	siftOverlap = kernel.SieveReach
	siftMargin  = siftOverlap + 32
)

// siftScratch is what running sieves on one block needs.
type siftScratch struct {
	slots   [siftBlock + siftOverlap]uint32 //nolint:unused // The assembly uses it.
	entries [siftBlock + siftOverlap]byte
	marks   [siftBlock / 8]byte
	padded  [siftBlock + siftMargin]byte
}

var siftScratches = sync.Pool{New: func() any { return new(siftScratch) }}

// sift returns a bit for each offset of a text's first block, in whole groups of 64, that passes some sieve.
func (s *siftScratch) sift(d *Dictionary, text []byte, vector bool) []byte {
	size := (min(len(text), siftBlock) + 63) &^ 63
	if len(text) < size+siftMargin {
		clear(s.padded[copy(s.padded[:], text) : size+siftMargin])
		text = s.padded[:]
	}
	clear(s.marks[:])
	switch {
	case d.strider != nil && vector:
		strideVector(s, text, size, d.strider)
	case d.strider != nil:
		s.stridePortably(text, size, d.strider)
	case vector:
		for _, sieve := range d.Sieves() {
			siftVector(s, text, size, sieve)
		}
	default:
		for _, sieve := range d.Sieves() {
			s.siftPortably(text, size, sieve)
		}
	}
	return s.marks[:size/8]
}

func (s *siftScratch) siftPortably(text []byte, size int, sieve *kernel.Sieve) {
	const ones, gather = 0x0101010101010101, 0x0102040810204080
	table, hash := unsafe.Slice((*byte)(unsafe.Pointer(&sieve.Words[0])), 4*len(sieve.Words)), *sieve
	for i := range s.entries[:size+siftOverlap] {
		s.entries[i] = table[hash.Slot(binary.LittleEndian.Uint32(text[i:]))]
	}
	for i := 0; i < size; i += 8 {
		// These are kernel.SieveShapes, for eight offsets at once.
		at := func(offset int) uint64 { return binary.LittleEndian.Uint64(s.entries[i+offset:]) }
		passed := at(0) | at(0)>>1&(at(1)>>2) | at(0)>>3&(at(4)>>4) | at(0)>>5&(at(4)>>6)&(at(8)>>7)
		s.marks[i/8] |= byte(passed & ones * gather >> 56)
	}
}
