package js

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"vyred/internal/lex"
	"vyred/ops"
)

// nameIndex holds the offset of every name in a text, in order within each bucket of their hashes.
type nameIndex struct {
	// Bucket i is offsets[ends[i]:ends[i+1]].
	ends, offsets []int32
}

var nameSeed = maphash.MakeSeed()

func (x *nameIndex) bucket(name string) int {
	return int(maphash.String(nameSeed, name) & uint64(len(x.ends)-3))
}

func (r *resolver) indexed(name string) (all []int32) {
	const bytesPerBucket = 32
	x := &r.index
	if x.ends == nil {
		x.ends = make([]int32, 1<<bits.Len(uint(len(r.Text)/bytesPerBucket))+2)
		for start, end := range lex.RunsOf(r.Map, ops.Identifier, 0, len(r.Text)) {
			x.ends[x.bucket(r.Text[start:end])+2]++
		}
		for i := 2; i < len(x.ends); i++ {
			x.ends[i] += x.ends[i-1]
		}
		x.offsets = make([]int32, x.ends[len(x.ends)-1])
		for start, end := range lex.RunsOf(r.Map, ops.Identifier, 0, len(r.Text)) {
			next := &x.ends[x.bucket(r.Text[start:end])+1]
			x.offsets[*next] = int32(start)
			*next++
		}
	}
	i := x.bucket(name)
	all = x.offsets[x.ends[i]:x.ends[i+1]]
	if other := func(at int32) bool { return !r.spells(int(at), name) }; slices.ContainsFunc(all, other) {
		all = slices.DeleteFunc(slices.Clone(all), other)
	}
	return all
}
