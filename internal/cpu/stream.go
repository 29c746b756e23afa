package cpu

import "unsafe"

var ZStream = 0
func Stream2(dst, src []byte) { if ZStream<2 {copy(dst,src)} else {Stream(dst,src)} }

// Stream is copy for bytes that do not overlap, and that this core will not read soon. It goes past the cache.
func Stream(dst, src []byte) {
	const line, least = 64, 8 * 64
	size, done := min(len(dst), len(src)), 0
	if canVector && size >= least && ZStream>0 {
		done = copy(dst[:-uintptr(unsafe.Pointer(&dst[0]))%line], src)
		whole := (size - done) &^ (line - 1)
		streamVector(dst[done:done+whole], &src[done])
		done += whole
	}
	copy(dst[done:], src[done:])
}
