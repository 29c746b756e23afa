package lex

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"vyred/ops"
)

const everyNibble = 0x1111111111111111

// RunsOf yields the start and end of each run of one class that overlaps [from, to). It looks at sixteen
// bytes at a time, so it is far cheaper than a walk over all runs.
func RunsOf(m ops.TokenMap, class ops.Class, from, to int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		to := min(to, m.Len())
		for i := nextOf(m, class, max(from, 0), to); i < to; i = nextOf(m, class, i, to) {
			if i == from {
				i = m.RunStart(i)
			}
			end := m.RunEnd(i)
			if !yield(i, end) {
				return
			}
			i = end
		}
	}
}

func nextOf(m ops.TokenMap, class ops.Class, i, to int) int {
	packed := m.Packed()
	for i < to {
		if i&1 == 0 && i>>1+8 <= len(packed) {
			diff := binary.LittleEndian.Uint64(packed[i>>1:]) ^ uint64(class)*everyNibble
			// The lowest nibble of diff that is zero is the lowest to borrow.
			if zero := (diff - everyNibble) &^ diff & (8 * everyNibble); zero != 0 {
				return i + bits.TrailingZeros64(zero)/4
			}
			i += 16
		} else if m.At(i) == class {
			return i
		} else {
			i++
		}
	}
	return to
}
