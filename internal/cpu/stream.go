package cpu

import "unsafe"

// Stream is copy for bytes that do not overlap, and that this core will not read soon. It goes past the cache.
func Stream(dst, src []byte) {
	const line, least = 64, 8 * 64
	size, done := min(len(dst), len(src)), 0
	if canVector && size >= least {
		done = copy(dst[:-uintptr(unsafe.Pointer(&dst[0]))%line], src)
		whole := (size - done) &^ (line - 1)
		streamVector(dst[done:done+whole], &src[done])
		done += whole
	}
	copy(dst[done:], src[done:])
}
