package lex

import (
	"iter"
	"math/bits"
	"slices"

	"vyred/internal/cpu"
	"vyred/ops"
)

// sieve tells which blocks of a text may hold a name. Each part is made when it is first asked, for the cost of a few plain searches.
type sieve struct {
	parts []cpu.RunSieve
	made  []bool
}

const partLen = 64 * cpu.SieveBlock

// MayName yields, in order, the stretches of [from, to) outside which a name does not start.
func (s *Source) MayName(name string, from, to int) iter.Seq2[int, int] {
	x := &s.indexes().sieve
	if count := len(s.Text)/partLen + 1; len(x.made) == 0 {
		x.parts, x.made = slices.Grow(x.parts[:0], count)[:count], append(x.made, make([]bool, count)...)
	}
	first, second := cpu.RunSlots(name)
	return func(yield func(int, int) bool) {
		for i := from / partLen; i < len(x.parts) && i*partLen < to; i++ {
			part := &x.parts[i]
			if !x.made[i] {
				x.made[i] = true
				part.Fill(s.Bytes, s.Map, ops.Identifier, i*partLen)
			}
			for blocks := part[first] & part[second]; blocks != 0; blocks &= blocks + blocks&-blocks {
				skipped := bits.TrailingZeros64(blocks)
				start := i*partLen + skipped*cpu.SieveBlock
				end := start + bits.TrailingZeros64(^(blocks>>skipped))*cpu.SieveBlock
				if start, end := max(from, start), min(to, end); start < end && !yield(start, end) {
					return
				}
			}
		}
	}
}
