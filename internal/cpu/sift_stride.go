package cpu

import (
	"encoding/binary"
	"math/bits"

	"vyred/internal/kernel"
)

// strider is a sieve for long literals, at one lookup for every four bytes of text. Wherever a literal starts, one of its first
// four grams lies at an offset that is looked up, and the next two that follow it without overlap do too.
//
// An entry has six nibbles. The first three are for the first gram of a literal that has room for one, two or three of them, the next
// two for the second of two or three, and the last for the third. A nibble's bits are the four starts that a lookup stands for.
type strider struct {
	entries []uint32
	shift   uint32
}

const (
	stride = 4
	// leastStrided is the length of a literal that has a whole gram at each of the four places.
	leastStrided = 2*stride - 1
	// The nibbles of a second and a third gram lie so many bits above those of their first.
	secondShift, thirdShift = 8, 12
)

// newStrider returns nil if a literal is too short.
func newStrider(literals []string) *strider {
	const entriesPerLiteral, leastBits, mostBits = 8, 14, 19
	size := min(max(bits.Len(uint(entriesPerLiteral*len(literals))), leastBits), mostBits)
	s := &strider{make([]uint32, 1<<size), uint32(32 - size)}
	for _, literal := range literals {
		if len(literal) < leastStrided {
			return nil
		}
		for start := range stride {
			rest := bytesOf(literal[stride-1-start:])
			grams := min(len(rest)/stride, 3)
			for i, shift := range []int{0, secondShift, thirdShift}[:grams] {
				*s.entry(rest[stride*i:]) |= 1 << (4*(grams-1) + start + shift)
			}
		}
	}
	return s
}

func (s *strider) entry(text []byte) *uint32 {
	return &s.entries[(binary.LittleEndian.Uint32(text)|kernel.SieveFold)*kernel.SieveMultiplier>>(s.shift&31)]
}

func (s *siftScratch) stridePortably(text []byte, size int, sieve *strider) {
	first, second := *sieve.entry(text[stride-1:]), *sieve.entry(text[2*stride-1:])
	for i := 0; i < size; i += stride {
		third := *sieve.entry(text[i+3*stride-1:])
		if passed := first & (second>>secondShift | 0xF) & (third>>thirdShift | 0xFF) & 0xFFF; passed != 0 {
			s.marks[i/8] |= byte(passed|passed>>4|passed>>8) & 0xF << (i % 8)
		}
		first, second = second, third
	}
}
