//go:build !linux

package workspace

type slab struct{ bytes []byte }

func newSlab(size int) slab { return slab{make([]byte, size)} }

func (slab) free() {}
