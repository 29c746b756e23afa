//go:build !linux

package workspace

func newSlab(size int) slab { return slab{bytes: make([]byte, size), free: func([]byte) {}} }
