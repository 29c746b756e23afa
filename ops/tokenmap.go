package ops

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
)

// TokenMap holds the class of every byte of a text, two to a byte, the even offset in the low half.
// The zero value is the map of an empty text.
type TokenMap struct {
	packed []byte
	n      int
}

// PackedLen returns how many bytes the map of an n-byte text takes.
func PackedLen(n int) int { return (n + 1) / 2 }

// NewTokenMap wraps the packed classes of an n-byte text without copying them.
// It panics if packed is not PackedLen(n) bytes long.
func NewTokenMap(packed []byte, n int) TokenMap {
	if len(packed) != PackedLen(n) {
		panic(fmt.Sprintf("ops: %d packed bytes cannot map a text of %d", len(packed), n))
	}
	if n%2 == 1 && packed[n/2] > 15 {
		packed[n/2] &= 15 // Equal maps have equal bytes.
	}
	return TokenMap{packed, n}
}

// Pack returns the map of a text from one class per byte.
func Pack(classes []Class) TokenMap {
	packed := make([]byte, PackedLen(len(classes)))
	for i, c := range classes {
		packed[i/2] |= byte(c&15) << (i % 2 * 4)
	}
	return TokenMap{packed, len(classes)}
}

// Len returns the length of the text.
func (m TokenMap) Len() int { return m.n }

// Packed returns the map's own storage.
func (m TokenMap) Packed() []byte { return m.packed }

// Equal reports whether both maps give the same classes.
func (m TokenMap) Equal(other TokenMap) bool {
	return m.n == other.n && bytes.Equal(m.packed, other.packed)
}

// At returns the class of byte i.
func (m TokenMap) At(i int) Class { return Class(m.packed[i>>1] >> (uint(i) & 1 * 4) & 15) }

const everyNibble = 0x1111111111111111

// RunEnd returns the first offset after i whose class differs from that of i, or Len.
func (m TokenMap) RunEnd(i int) int {
	c := m.At(i)
	for i>>1+8 <= len(m.packed) {
		skip := uint(i) & 1 * 4
		if diff := (binary.LittleEndian.Uint64(m.packed[i>>1:]) ^ uint64(c)*everyNibble) >> skip; diff != 0 {
			return min(i+bits.TrailingZeros64(diff)/4, m.n)
		}
		i = i&^1 + 16
	}
	for i < m.n && m.At(i) == c {
		i++
	}
	return min(i, m.n)
}

// RunStart returns the first offset of the run of one class that holds byte i.
func (m TokenMap) RunStart(i int) int {
	c := m.At(i)
	for i >= 14 {
		skip := uint(^i) & 1 * 4
		if diff := (binary.LittleEndian.Uint64(m.packed[i>>1-7:]) ^ uint64(c)*everyNibble) << skip; diff != 0 {
			return i + 1 - bits.LeadingZeros64(diff)/4
		}
		i = i | 1 - 16
	}
	for i >= 0 && m.At(i) == c {
		i--
	}
	return i + 1
}

// Run is a longest stretch of bytes of one class. Adjacent tokens of one class share a run.
type Run struct {
	Class      Class
	Start, End int
}

// Runs yields the runs in order.
func (m TokenMap) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for start := 0; start < m.n; {
			end := m.RunEnd(start)
			if !yield(Run{m.At(start), start, end}) {
				return
			}
			start = end
		}
	}
}

// AppendU32 appends the form that a tokenizer has at the op boundary: one little-endian u32 per byte.
func (m TokenMap) AppendU32(dst []byte) []byte {
	for i := range m.n {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(m.At(i)))
	}
	return dst
}
