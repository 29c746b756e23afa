package cpu

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"unsafe"

	"vyred/ops"
)

// Pairs is two pairs of bytes to find, for the searches that rules make on their own. The second byte of each
// lies Distance after the first.
type Pairs struct {
	First, Second [2]byte
	Distance      int
}

// Find appends each offset in [from, to) that has a class, and at which one of the pairs starts.
func (p *Pairs) Find(dst []int32, text []byte, tokens ops.TokenMap, class ops.Class, from, to int) []int32 {
	return p.find(dst, text, tokens, class, from, to, canVector)
}

func (p *Pairs) find(dst []int32, text []byte, tokens ops.TokenMap, class ops.Class, from, to int, vector bool) []int32 {
	const block = 2048
	var marks [block / 8]byte
	wanted := ops.Classes(class)
	for to = min(to, len(text)-p.Distance); from < to; from += block {
		size, marked := min(block, to-from), 0
		if vector {
			marked = min(size+vectorWidth-1, len(text)-p.Distance-from) &^ (vectorWidth - 1)
			markPairsVector(&marks[0], text[from:from+marked], p)
		}
		clear(marks[marked/8:])
		for i := marked; i < size; i++ {
			if a, b := text[from+i], text[from+i+p.Distance]; a == p.First[0] && b == p.Second[0] || a == p.First[1] && b == p.Second[1] {
				marks[i/8] |= 1 << (i % 8)
			}
		}
		dst = slices.Grow(dst, size+listMargin)
		kept, room := len(dst), dst[:cap(dst)]
		for _, offset := range listMarks(room[kept:], marks[:], size, vector) {
			room[kept] = int32(from) + offset
			kept += int(wanted >> tokens.At(from+int(offset)) & 1)
		}
		dst = room[:kept]
	}
	return dst
}

// listMargin is how many more offsets than there are bytes listMarks may write.
const listMargin = 4

// listMarks returns, at the start of room, the offsets of those of the first size marks that are set. It
// clears the rest of the last group of 64.
func listMarks(room []int32, marks []byte, size int, vector bool) []int32 {
	marks, room = marks[:(size+63)/64*8], room[:size+listMargin]
	if last := marks[len(marks)-8:]; size%64 != 0 {
		binary.LittleEndian.PutUint64(last, binary.LittleEndian.Uint64(last)&(1<<(size%64)-1))
	}
	if vector {
		return room[:listVector(&room[0], marks)]
	}
	room = room[:0]
	for i := 0; i < len(marks); i += 8 {
		for group := binary.LittleEndian.Uint64(marks[i:]); group != 0; group &= group - 1 {
			room = append(room, int32(8*i+bits.TrailingZeros64(group)))
		}
	}
	return room
}

// Fetching yields matches in order, and has the text and the classes of those to come fetched into the cache.
// A long text has left it by the time that its matches are known, and one that a GPU lexed was never in it.
func Fetching(matches []ops.Match, text []byte, tokens ops.TokenMap) iter.Seq[ops.Match] {
	const ahead = 8
	return func(yield func(ops.Match) bool) {
		for i, m := range matches {
			if canVector && i%ahead == 0 && i+ahead < len(matches) {
				prefetch(unsafe.SliceData(text), unsafe.SliceData(tokens.Packed()), matches[i+ahead:min(i+2*ahead, len(matches))])
			}
			if !yield(m) {
				return
			}
		}
	}
}
