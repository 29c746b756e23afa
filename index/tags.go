package index

import (
	"encoding/binary"
	"iter"
)

// A tag is the start of a key. The tags of the whole index fit in memory, and say which pack to ask.
const tagLen = 4

func tagOf(key Key) uint32 { return binary.LittleEndian.Uint32(key[:]) }

// tagTable is an open-addressed table from tags to packs. Keys are hashes, so a tag is its own hash.
type tagTable struct {
	// A slot holds a tag above the number of a pack, which is its place in ids plus 1. Zero is empty.
	slots []uint64
	ids   []int64
	count int
}

func (t *tagTable) add(tag uint32, id int64) {
	if len(t.ids) == 0 || t.ids[len(t.ids)-1] != id {
		t.ids = append(t.ids, id)
	}
	if t.count*4 >= len(t.slots)*3 {
		old := t.slots
		t.slots = make([]uint64, max(1024, 2*len(old)))
		for _, slot := range old {
			if slot != 0 {
				t.place(slot)
			}
		}
	}
	t.place(uint64(tag)<<32 | uint64(len(t.ids)))
	t.count++
}

func (t *tagTable) place(slot uint64) {
	mask := uint64(len(t.slots) - 1)
	i := slot >> 32 & mask
	for t.slots[i] != 0 {
		i = (i + 1) & mask
	}
	t.slots[i] = slot
}

// packs yields every pack that has a key with the tag.
func (t *tagTable) packs(tag uint32) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if t.count == 0 {
			return
		}
		mask := uint32(len(t.slots) - 1)
		for i := tag & mask; t.slots[i] != 0; i = (i + 1) & mask {
			if uint32(t.slots[i]>>32) == tag && !yield(t.ids[uint32(t.slots[i])-1]) {
				return
			}
		}
	}
}
