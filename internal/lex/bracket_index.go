package lex

import (
	"math"
	"math/bits"
	"slices"

	"vyred/internal/cpu"
	"vyred/ops"
)

// bracketIndex finds the partners of one kind of bracket in logarithmic time. It takes under half a byte for each byte of
// text, however many of them are brackets.
//
// The depth at an offset is the number of openers before it less that of closers. A bracket's partner lies where the
// depth first falls below the one inside the bracket.
type bracketIndex struct {
	blocks []cpu.BracketGroup
	// lowest is a binary tree, its root at 1, of the lowest depths in ranges of blocks. Its second half is the leaves.
	lowest []int32
}

const blockLen, blocksPerLeaf = cpu.GroupLen, 8

// build makes the index that of an opener and a closer in a text.
func (x *bracketIndex) build(text []byte, tokens ops.TokenMap, pair [2]byte) {
	count := len(text)/blockLen + 1
	leaves := 1 << bits.Len(uint((count-1)/blocksPerLeaf))
	x.blocks, x.lowest = slices.Grow(x.blocks[:0], count)[:count], slices.Grow(x.lowest[:0], 2*leaves)[:2*leaves]
	cpu.MarkBrackets(x.blocks, text, tokens, pair)
	for i := range leaves {
		lowest := int32(math.MaxInt32)
		for j := i * blocksPerLeaf; j < min((i+1)*blocksPerLeaf, count); j++ {
			lowest = min(lowest, x.blocks[j].Lowest)
		}
		x.lowest[leaves+i] = lowest
	}
	for i := leaves - 1; i > 0; i-- {
		x.lowest[i] = min(x.lowest[2*i], x.lowest[2*i+1])
	}
}

// closer returns the offset of the bracket that closes the one at open, or -1.
func (x *bracketIndex) closer(open int) int {
	i, offset := open/blockLen, open%blockLen
	if x.blocks[i].Openers>>offset&1 == 0 {
		return -1
	}
	inside := x.blocks[i].DepthAt(offset + 1)
	for later := ^uint64(0) << offset; i >= 0; i, later = x.nearestBelow(i, inside, forwards), ^uint64(0) {
		block := &x.blocks[i]
		for rest := block.Closers & later; rest != 0 && block.Lowest < inside; rest &= rest - 1 {
			if at := bits.TrailingZeros64(rest); block.DepthAt(at) == inside {
				return i*blockLen + at
			}
		}
	}
	return -1
}

// enclosing returns the offset of the innermost bracket that is open just before pos, or -1.
func (x *bracketIndex) enclosing(pos int) int {
	i, offset := pos/blockLen, pos%blockLen
	inside := x.blocks[i].DepthAt(offset)
	for earlier := uint64(1)<<offset - 1; i >= 0; i, earlier = x.nearestBelow(i, inside, backwards), ^uint64(0) {
		block := &x.blocks[i]
		for rest := block.Openers & earlier; rest != 0 && block.Lowest < inside; {
			at := bits.Len64(rest) - 1
			if block.DepthAt(at) < inside {
				return i*blockLen + at
			}
			rest &^= 1 << at
		}
	}
	return -1
}

// A direction is the lowest bit of the child of a node that lies that way.
const backwards, forwards = 0, 1

// nearestBelow returns the nearest block past one, in a direction, in which the depth falls below some depth, or -1.
func (x *bracketIndex) nearestBelow(block int, depth int32, direction int) int {
	step := 2*direction - 1
	for i := block + step; i >= 0 && i < len(x.blocks) && i/blocksPerLeaf == block/blocksPerLeaf; i += step {
		if x.blocks[i].Lowest < depth {
			return i
		}
	}
	leaves := len(x.lowest) / 2
	node := leaves + block/blocksPerLeaf
	for node > 1 && (node&1 == direction || x.lowest[node^1] >= depth) {
		node /= 2
	}
	if node == 1 {
		return -1
	}
	for node ^= 1; node < leaves; {
		if node = 2*node + 1 - direction; x.lowest[node] >= depth {
			node ^= 1
		}
	}
	block = (node-leaves)*blocksPerLeaf + (1-direction)*(blocksPerLeaf-1)
	for x.blocks[block].Lowest >= depth {
		block += step
	}
	return block
}
