package cpu

import (
	"encoding/binary"
	"math/bits"

	"vyred/ops"
)

// Matching reads every scanned byte, and nearly all of them start nothing. So it works on blocks, one
// bit per byte: classify marks words, base64 digits and what may be the start of a literal; probe
// hashes the words that start so into a filter; findRuns keeps the starts of long runs of digits; and only
// the few offsets that are left are compared with literals and classes.

const (
	// matchBlock is a multiple of probeStride and of 256, and has no more than 64 groups of 64 bytes.
	matchBlock = 3584
	// probeStride leaves, in 64 bits, room to see eight bytes of the last word.
	probeStride = 56
	// matchOverlap is how far past a block its marks are needed; matchMargin how far its text is read.
	matchOverlap = 96
	matchMargin  = matchOverlap + 40
)

// blockMarks holds one bit for each byte of a block, the first in the lowest bit.
type blockMarks struct {
	// beforeDigit is the 64 marks before digit's, of which only the last counts.
	beforeDigit                                     uint64
	digit, word, wordPrefix, prefix, knownWord, run markBits
	// runGroups and literalGroups have a bit for each group of 64 bytes in which run, or else prefix or
	// knownWord, has a mark. Groups past the end of the block are arbitrary.
	runGroups, literalGroups uint64
}

type markBits [(matchBlock + matchOverlap + 32) / 8]byte

// from returns the marks of the 64 bytes from an offset that is a multiple of 8.
func (m *markBits) from(offset int) uint64 { return binary.LittleEndian.Uint64(m[offset>>3:]) }

func (m *markBits) set(offset int, marks uint64) { binary.LittleEndian.PutUint64(m[offset>>3:], marks) }

// Match appends the matches of patterns, which may be nil, in a text with the given token map.
func Match(dst []ops.Match, text []byte, tokens ops.TokenMap, patterns *ops.Patterns) []ops.Match {
	if patterns == nil {
		return dst
	}
	return matcherFor(patterns).match(dst, text, tokens)
}

func (m *matcher) match(dst []ops.Match, text []byte, tokens ops.TokenMap) []ops.Match {
	return m.matchFrom(dst, text, tokens, 0, len(text))
}

// matchFrom appends the matches that start in the blocks from one offset up to another. It needs the
// classes of ops.MaxPatternLen bytes more.
func (m *matcher) matchFrom(dst []ops.Match, text []byte, tokens ops.TokenMap, from, to int) []ops.Match {
	var marks blockMarks
	for base := from; base < to; base += matchBlock {
		size := min(matchBlock, len(text)-base)
		var before byte
		if base > 0 {
			before = byteKinds[text[base-1]]
		}
		if len(text)-base >= size+matchMargin {
			m.mark(&marks, text[base:], size, before)
		} else {
			m.markPadded(&marks, text[base:], size, before)
		}
		dst = m.collect(dst, &marks, text, tokens, base, size)
	}
	return dst
}

// markPadded is mark for a block too near the end of its text.
func (m *matcher) markPadded(marks *blockMarks, text []byte, size int, before byte) {
	var padded [matchBlock + matchMargin]byte
	copy(padded[:], text)
	m.mark(marks, padded[:], size, before)
}

// collect appends the matches that start at the marked offsets of a block.
func (m *matcher) collect(dst []ops.Match, marks *blockMarks, text []byte, tokens ops.TokenMap, base, size int) []ops.Match {
	inBlock := uint64(1)<<((size+63)/64) - 1
	groups := marks.literalGroups
	// Most runs are long names. Dropping them in a loop of their own keeps the branches below predictable.
	for todo := marks.runGroups & inBlock; todo != 0; todo &= todo - 1 {
		offset := 64 * bits.TrailingZeros64(todo)
		var kept uint64
		for runs := marks.run.from(offset); runs != 0; runs &= runs - 1 {
			if m.encodedClasses.Has(tokens.At(base + offset + bits.TrailingZeros64(runs) + m.encodedLen - 1)) {
				kept, groups = kept|runs&-runs, groups|todo&-todo
			}
		}
		marks.run.set(offset, kept)
	}
	for groups &= inBlock; groups != 0; groups &= groups - 1 {
		offset := 64 * bits.TrailingZeros64(groups)
		runs, literals := marks.run.from(offset), marks.prefix.from(offset)|marks.knownWord.from(offset)
		for todo := runs | literals; todo != 0; todo &= todo - 1 {
			start := base + offset + bits.TrailingZeros64(todo)
			if start >= len(text) {
				break
			}
			if runs&todo&-todo != 0 {
				dst = append(dst, ops.Match{Start: int32(start), Pattern: ops.EncodedRun})
			}
			if literals&todo&-todo != 0 {
				dst = m.appendLiterals(dst, text, start, tokens.At(start))
			}
		}
	}
	return dst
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

// mark sets the marks of the first size bytes of text, which has matchMargin more. before is the kinds of
// the byte before it.
func (m *matcher) mark(marks *blockMarks, text []byte, size int, before byte) {
	text = text[:size+matchMargin]
	afterWord := uint64(before / wordByte & 1)
	marks.beforeDigit = uint64(before/digitByte&1) << 63
	if m.vector {
		classifyVector(marks, text, size+matchOverlap, &m.prefixNibbles, &m.wordNibbles)
		probeVector(marks, text, size, &m.words, afterWord)
		findRunsVector(marks, size, &m.runShifts)
		return
	}
	m.classify(marks, text, size+matchOverlap)
	m.words.probe(marks, text, size, afterWord)
	m.runShifts.findRuns(marks, size)
}

func (m *matcher) classify(marks *blockMarks, text []byte, size int) {
	const ones, gather = 0x0101010101010101, 0x0102040810204080
	for offset := 0; offset < size; offset += 8 {
		b, k := (*[8]byte)(text[offset:]), &m.kinds
		kinds := uint64(k[b[0]]) | uint64(k[b[1]])<<8 | uint64(k[b[2]])<<16 | uint64(k[b[3]])<<24 |
			uint64(k[b[4]])<<32 | uint64(k[b[5]])<<40 | uint64(k[b[6]])<<48 | uint64(k[b[7]])<<56
		marks.word[offset>>3] = byte(kinds / wordByte & ones * gather >> 56)
		marks.digit[offset>>3] = byte(kinds / digitByte & ones * gather >> 56)
		marks.wordPrefix[offset>>3] = byte(kinds / wordPrefixByte & ones * gather >> 56)
		marks.prefix[offset>>3] = byte(kinds / prefixByte & ones * gather >> 56)
	}
}

func (f *wordFilter) probe(marks *blockMarks, text []byte, size int, carry uint64) {
	for offset := 0; offset < size; offset += probeStride {
		word := marks.word.from(offset)
		starts := word &^ (word<<1 | carry) & marks.wordPrefix.from(offset) & (1<<probeStride - 1)
		carry = word >> (probeStride - 1) & 1
		var known uint64
		for ; starts != 0; starts &= starts - 1 {
			i := bits.TrailingZeros64(starts) & 63
			slot := f.slot(binary.LittleEndian.Uint64(text[offset+i:]), bits.TrailingZeros64(^word>>i|1<<8))
			known |= uint64(f.slots[slot]) << i
		}
		marks.knownWord.set(offset, known)
	}
}

// findRuns sets run, runGroups and literalGroups.
func (shifts *runShifts) findRuns(marks *blockMarks, size int) {
	marks.runGroups, marks.literalGroups = 0, 0
	before := marks.beforeDigit
	for offset := 0; offset < size; offset += 64 {
		digits := marks.digit.from(offset)
		low, high := digits, marks.digit.from(offset+64)
		for _, shift := range shifts {
			low &= low>>shift | high<<(64-shift)
			high &= high >> shift
		}
		runs := low &^ (digits<<1 | before>>63)
		marks.run.set(offset, runs)
		marks.runGroups |= min(runs, 1) << (offset / 64)
		marks.literalGroups |= min(marks.prefix.from(offset)|marks.knownWord.from(offset), 1) << (offset / 64)
		before = digits
	}
}
