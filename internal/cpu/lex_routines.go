//go:build (amd64 || arm64) && !purego

package cpu

// spreadVector gives each of size bytes the class of its symbol. It writes up to 32 bytes more, leaves
// the high halves arbitrary, and has the text at upcoming fetched into the cache.
//
//go:noescape
func spreadVector(classes *byte, block *symbolBlock, size int, upcoming *byte)

// skipVector returns how many bytes of text come before any of the four stops, reading only whole blocks
// of 32. It gives them the class, and up to 32 bytes more.
//
//go:noescape
func skipVector(classes *byte, text []byte, stops uint32, class byte) int

// packVector packs every whole block of 64 classes, and returns how many classes it took.
//
//go:noescape
func packVector(packed, classes []byte) int
