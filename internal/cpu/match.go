package cpu

import (
	"encoding/binary"
	"math/bits"

	"vyred/ops"
)

// Matching reads every scanned byte, and nearly all of them start nothing. So it works on blocks, one
// bit per byte: classify marks words, base64 digits and the prefixes of the odd literals; probe hashes
// each word into a filter; and only the few marked offsets are compared with literals.

const (
	// matchBlock is a multiple of every stride: 32 for classify and runs, probeStride for probe.
	matchBlock = 3584
	// probeStride leaves, in 64 bits, room to see eight bytes of the last word.
	probeStride = 56
	// matchOverlap is how far past a block its marks are needed; matchMargin how far its text is read.
	matchOverlap = 96
	matchMargin  = matchOverlap + 40
)

// blockMarks holds one bit for each byte of a block, the first in the lowest bit.
type blockMarks struct {
	word, digit, prefix, knownWord markBits
}

type markBits [(matchBlock + matchOverlap + 32) / 8]byte

// from returns the marks of the 64 bytes from an offset that is a multiple of 8.
func (m *markBits) from(offset int) uint64 { return binary.LittleEndian.Uint64(m[offset>>3:]) }

// Match appends the matches of patterns, which may be nil, in a text with the given token map.
func Match(dst []ops.Match, text []byte, tokens ops.TokenMap, patterns *ops.Patterns) []ops.Match {
	if patterns == nil {
		return dst
	}
	return matcherFor(patterns).match(dst, text, tokens)
}

func (m *matcher) match(dst []ops.Match, text []byte, tokens ops.TokenMap) []ops.Match {
	var marks blockMarks
	for base := 0; base < len(text); base += matchBlock {
		size := min(matchBlock, len(text)-base)
		var before byte
		if base > 0 {
			before = byteKinds[text[base-1]]
		}
		if len(text)-base >= size+matchMargin {
			m.mark(&marks, text[base:], size, before&wordByte != 0)
		} else {
			m.markPadded(&marks, text[base:], size, before&wordByte != 0)
		}
		dst = m.collect(dst, &marks, text, tokens, base, size, before&digitByte != 0)
	}
	return dst
}

// markPadded is mark for a block too near the end of its text.
func (m *matcher) markPadded(marks *blockMarks, text []byte, size int, afterWord bool) {
	var padded [matchBlock + matchMargin]byte
	copy(padded[:], text)
	m.mark(marks, padded[:], size, afterWord)
}

// collect appends the matches that start at the marked offsets of a block.
func (m *matcher) collect(dst []ops.Match, marks *blockMarks, text []byte, tokens ops.TokenMap, base, size int, afterDigit bool) []ops.Match {
	var carry uint64
	if afterDigit {
		carry = 1
	}
	for offset := 0; offset < size; offset += 64 {
		digits := marks.digit.from(offset)
		runs := digits &^ (digits<<1 | carry) & m.longRuns(digits, marks.digit.from(offset+64))
		carry = digits >> 63
		literals := marks.prefix.from(offset) | marks.knownWord.from(offset)
		for todo := runs | literals; todo != 0; todo &= todo - 1 {
			bit := todo & -todo
			start := base + offset + bits.TrailingZeros64(todo)
			if start >= base+size {
				break
			}
			if runs&bit != 0 && m.encodedClasses.Has(tokens.At(start+m.encodedLen-1)) {
				dst = append(dst, ops.Match{Start: int32(start), Pattern: ops.EncodedRun})
			}
			if literals&bit != 0 {
				dst = m.appendLiterals(dst, text, start, tokens.At(start))
			}
		}
	}
	return dst
}

// longRuns keeps the bits of low from which encodedLen bits in a row are set, high following low.
func (m *matcher) longRuns(low, high uint64) uint64 {
	// A long run that starts in low covers one of its bytes, or the first of high; few words pass that test.
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	if m.encodedLen == 0 || m.encodedLen >= 15 && (^low-ones)&low&tops == 0 && byte(high) != 0xFF {
		return 0
	}
	for have := 1; have < m.encodedLen; have *= 2 {
		shift := uint(min(have, m.encodedLen-have)) & 63
		low &= low>>shift | high<<(-shift&63)
		high &= high >> shift
	}
	return low
}

func (m *matcher) appendLiterals(dst []ops.Match, text []byte, start int, class ops.Class) []ops.Match {
	var head uint64
	if rest := text[start:]; len(rest) >= 8 {
		head = binary.LittleEndian.Uint64(rest)
	} else {
		head = firstEight(rest)
	}
	candidates := m.byFirstByte[byte(head)]
	for i := range candidates {
		if l := &candidates[i]; head&l.headMask == l.head && l.Classes.Has(class) && l.at(text, start) {
			dst = append(dst, ops.Match{Start: int32(start), Pattern: l.index})
		}
	}
	return dst
}

// at reports whether the literal, whose head is known to match, is at start.
func (l *matchLiteral) at(text []byte, start int) bool {
	end := start + len(l.Text)
	if end > len(text) {
		return false
	}
	for i := 8; i < len(l.Text); i++ {
		if (text[start+i]^l.Text[i])&^l.caseBit(i) != 0 {
			return false
		}
	}
	return !l.Word || (start == 0 || byteKinds[text[start-1]]&wordByte == 0) && (end == len(text) || byteKinds[text[end]]&wordByte == 0)
}

// mark sets the marks of the first size bytes of text, which has matchMargin more.
func (m *matcher) mark(marks *blockMarks, text []byte, size int, afterWord bool) {
	text = text[:size+matchMargin]
	var carry uint64
	if afterWord {
		carry = 1
	}
	if m.vector {
		classifyVector(marks, text, size+matchOverlap, &m.prefixNibbles)
		probeVector(&marks.knownWord, &marks.word, text, size, &m.words, carry)
		return
	}
	m.classify(marks, text, size+matchOverlap)
	m.words.probe(marks, text, size, carry)
}

func (m *matcher) classify(marks *blockMarks, text []byte, size int) {
	const ones, gather = 0x0101010101010101, 0x0102040810204080
	for offset := 0; offset < size; offset += 8 {
		b, k := (*[8]byte)(text[offset:]), &m.kinds
		kinds := uint64(k[b[0]]) | uint64(k[b[1]])<<8 | uint64(k[b[2]])<<16 | uint64(k[b[3]])<<24 |
			uint64(k[b[4]])<<32 | uint64(k[b[5]])<<40 | uint64(k[b[6]])<<48 | uint64(k[b[7]])<<56
		marks.word[offset>>3] = byte(kinds / wordByte & ones * gather >> 56)
		marks.digit[offset>>3] = byte(kinds / digitByte & ones * gather >> 56)
		marks.prefix[offset>>3] = byte(kinds / prefixByte & ones * gather >> 56)
	}
}

func (f *wordFilter) probe(marks *blockMarks, text []byte, size int, carry uint64) {
	for offset := 0; offset < size; offset += probeStride {
		word := marks.word.from(offset)
		starts := word &^ (word<<1 | carry) & (word>>1 | f.singles) & (1<<probeStride - 1)
		carry = word >> (probeStride - 1) & 1
		var known uint64
		for ; starts != 0; starts &= starts - 1 {
			i := bits.TrailingZeros64(starts) & 63
			slot := f.slot(binary.LittleEndian.Uint64(text[offset+i:]), bits.TrailingZeros64(^word>>i|1<<8))
			known |= uint64(f.slots[slot]) << i
		}
		binary.LittleEndian.PutUint64(marks.knownWord[offset>>3:], known)
	}
}
