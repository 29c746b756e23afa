package cpu

import (
	"encoding/binary"
	"math/bits"

	"vyred/ops"
)

// RunSieve tells which of 64 blocks of a text may hold a run that spells a word. A run sets its block's bit in two slots.
type RunSieve [1 << runSlotBits]uint64

const (
	// SieveBlock is the size of such a block.
	SieveBlock  = 2 << 10
	runSlotBits = 11
	// A run is hashed by its first and last eight bytes, of no more than hashedRun.
	hashedRun = 48
	// runMargin is how far past a block its text and its classes are read.
	runMargin = 2 * GroupLen
)

// runHash takes bytes that go on for eight past the first length, which is at most hashedRun.
func runHash(text []byte, length int) (first, second uint64) {
	mask := uint64(1)<<uint(8*min(length, 8)) - 1
	head, tail := binary.LittleEndian.Uint64(text)&mask, binary.LittleEndian.Uint64(text[max(length, 8)-8:])&mask
	hash := (head ^ bits.RotateLeft64(tail, 29) + uint64(length)) * wordMultiplier
	return hash >> (64 - runSlotBits), hash >> (64 - 2*runSlotBits) % (1 << runSlotBits)
}

// RunSlots returns the slots of a word. The blocks that may hold it have their bit in both.
func RunSlots(word string) (first, second uint64) {
	var padded [hashedRun + 8]byte
	return runHash(padded[:], copy(padded[:hashedRun], word))
}

// Fill makes the sieve that of the runs of a class that start in 64 blocks from an offset, which starts a group.
func (s *RunSieve) Fill(text []byte, tokens ops.TokenMap, class ops.Class, from int) {
	s.fill(text, tokens, class, from, canVector)
}

func (s *RunSieve) fill(text []byte, tokens ops.TokenMap, class ops.Class, from int, vector bool) {
	var inside, starts [(SieveBlock + runMargin) / 8]byte
	var room [SieveBlock + listMargin]int32
	clear(s[:])
	for bit := uint64(1); bit != 0 && from < len(text); bit, from = bit<<1, from+SieveBlock {
		size, block := min(SieveBlock, len(text)-from), text[from:]
		markClass(inside[:], tokens, class, from, min(SieveBlock+runMargin, len(block)), vector)
		if len(block) < size+runMargin {
			block = append(make([]byte, 0, size+runMargin), block...)
			clearMarks(inside[:], len(block))
			block = block[:cap(block)]
		}
		carry := carryInto(tokens, class, from)
		for i := 0; i < SieveBlock/8; i += 8 {
			in := binary.LittleEndian.Uint64(inside[i:])
			binary.LittleEndian.PutUint64(starts[i:], in&^(in<<1|carry))
			carry = in >> 63
		}
		listed := listMarks(room[:], starts[:], size, vector)
		if vector {
			sieveRunsVector(s, &block[0], &inside[0], listed, bit)
			continue
		}
		for _, at := range listed {
			length := bits.TrailingZeros64(^binary.LittleEndian.Uint64(inside[at/8:])>>(at%8) | 1<<hashedRun)
			first, second := runHash(block[at:], length)
			s[first] |= bit
			s[second] |= bit
		}
	}
}

// clearMarks clears the marks from one on.
func clearMarks(marks []byte, from int) {
	if from/8 < len(marks) {
		marks[from/8] &= 1<<(from%8) - 1
		clear(marks[from/8+1:])
	}
}
