package pipeline

import (
	"math/bits"
	"slices"
	"sync"
)

// matchKeys holds matches as the device gives them, each a position above a pattern, and room to sort them.
type matchKeys struct{ all, spare []uint64 }

var spareKeys = sync.Pool{New: func() any { return new(matchKeys) }}

// sort takes the number of positions. It goes by their digits, since comparing keys in no order is a wrong guess at every other branch.
func (k *matchKeys) sort(positions int) {
	const digitBits, few = 9, 256
	if len(k.all) < few {
		slices.Sort(k.all)
		return
	}
	k.spare = slices.Grow(k.spare[:0], len(k.all))[:len(k.all)]
	for shift := 32; shift < 32+bits.Len(uint(positions)); shift += digitBits {
		var next [1 << digitBits]int32
		for _, key := range k.all {
			next[key>>shift%(1<<digitBits)]++
		}
		place := int32(0)
		for digit, count := range next {
			next[digit], place = place, place+count
		}
		for _, key := range k.all {
			at := &next[key>>shift%(1<<digitBits)]
			k.spare[*at] = key
			*at++
		}
		k.all, k.spare = k.spare, k.all
	}
	for rest := k.all; len(rest) > 0; {
		alike := 1
		for alike < len(rest) && rest[alike]>>32 == rest[0]>>32 {
			alike++
		}
		if alike > 1 {
			slices.Sort(rest[:alike])
		}
		rest = rest[alike:]
	}
}
