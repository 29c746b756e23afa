package cpu

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"vyred/ops"
)

// Matching reads every scanned byte, and nearly all of them start nothing. So it works on blocks, one
// bit per byte: classify marks words, base64 digits and what may, by its bytes and class, be the start of a literal; probe
// hashes the words that start so into a filter; findRuns keeps the starts of long runs of digits; sift tries
// each marked offset's class and first bytes; and only the few that are left are compared with literals.
// Until then nothing branches on the text.

const (
	// matchBlock is a multiple of probeStride and of 256.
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
	// encodable has the bytes whose class an encoded run may have.
	encodable markBits
	// any has the marks of prefix, knownWord and run.
	any markBits
}

// matchScratch is what matching one block needs.
type matchScratch struct {
	marks  blockMarks
	padded [matchBlock + matchMargin]byte
	packed [(matchBlock + matchMargin) / 2]byte
	// starts lists marked offsets.
	starts   [matchBlock + listMargin]int32
	suspects [matchBlock]suspect
}

// suspect is an offset with the groups of literals that it may start.
type suspect struct {
	groups uint64
	start  int32
	class  ops.Class
}

var matchScratches = sync.Pool{New: func() any { return new(matchScratch) }}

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
	scratch := matchScratches.Get().(*matchScratch)
	defer matchScratches.Put(scratch)
	for base := from; base < to; base += matchBlock {
		size, block, packed := min(matchBlock, len(text)-base), text[base:], tokens.Packed()[base/2:]
		var before byte
		if base > 0 {
			before = byteKinds[text[base-1]]
		}
		if len(block) < size+matchMargin {
			clear(scratch.padded[copy(scratch.padded[:], block) : size+matchMargin])
			copy(scratch.packed[:], packed)
			block, packed = scratch.padded[:], scratch.packed[:]
		}
		m.mark(&scratch.marks, block, packed, size, before)
		starts := listMarks(scratch.starts[:], scratch.marks.any[:], size, m.vector)
		for _, s := range m.sift(starts, scratch, block, packed) {
			dst = m.appendMatches(dst, text, base+int(s.start), s.class, s.groups)
		}
	}
	return dst
}

// sift keeps the offsets of a block at which something is likely to start.
func (m *matcher) sift(starts []int32, scratch *matchScratch, block, packed []byte) []suspect {
	kept, marks := 0, &scratch.marks
	for _, start := range starts {
		at := uint(start)
		head, class := (*[4]byte)(block[at:]), packed[at/2]>>(at%2*4)&15
		groups := m.byByte[0][head[0]]&m.byByte[1][head[1]]&m.byByte[2][head[2]]&m.byByte[3][head[3]]&m.byClass[class] |
			uint64(marks.run[at/8]>>(at%8)&1)*runGroup | uint64(marks.knownWord[at/8]>>(at%8)&1)*wordGroup
		scratch.suspects[kept] = suspect{groups, start, ops.Class(class)}
		kept += int((groups | -groups) >> 63)
	}
	return scratch.suspects[:kept]
}

func (m *matcher) appendMatches(dst []ops.Match, text []byte, start int, class ops.Class, groups uint64) []ops.Match {
	if groups&runGroup != 0 {
		dst = append(dst, ops.Match{Start: int32(start), Pattern: ops.EncodedRun})
	}
	head, first := firstEight(text[start:]), len(dst)
	for groups &^= runGroup; groups != 0; groups &= groups - 1 {
		group := m.groups[bits.TrailingZeros64(groups)]
		if groups&wordGroup != 0 {
			group = m.byStart[m.startOf(head)]
		}
		for i := range group {
			if l := &group[i]; head&l.headMask == l.head && l.Classes.Has(class) && l.at(text, start) {
				dst = append(dst, ops.Match{Start: int32(start), Pattern: l.index})
			}
		}
	}
	sortByPattern(dst[first:])
	return dst
}

func sortByPattern(atOneOffset []ops.Match) {
	if len(atOneOffset) > 1 {
		slices.SortFunc(atOneOffset, func(a, b ops.Match) int { return int(a.Pattern - b.Pattern) })
	}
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
	return !l.Word || standsAlone(text, start, end)
}

// standsAlone reports whether no byte of a word touches a span of a text.
func standsAlone(text []byte, start, end int) bool {
	return (start == 0 || byteKinds[text[start-1]]&wordByte == 0) && (end == len(text) || byteKinds[text[end]]&wordByte == 0)
}

// mark sets the marks of the first size bytes of text, which has matchMargin more. before is the kinds of
// the byte before it.
func (m *matcher) mark(marks *blockMarks, text, packed []byte, size int, before byte) {
	text, packed = text[:size+matchMargin], packed[:(size+matchMargin)/2]
	afterWord := uint64(before / wordByte & 1)
	marks.beforeDigit = uint64(before/digitByte&1) << 63
	if m.vector {
		classifyVector(marks, text, packed, size+matchOverlap, &m.nibbles)
		probeVector(marks, text, size, &m.words, afterWord)
		findRunsVector(marks, size, &m.runShifts)
		return
	}
	m.classify(marks, text, packed, size+matchOverlap)
	m.words.probe(marks, text, size, afterWord)
	m.runShifts.findRuns(marks, size)
}

func (m *matcher) classify(marks *blockMarks, text, packed []byte, size int) {
	const ones, gather = 0x0101010101010101, 0x0102040810204080
	for offset := 0; offset < size; offset += 8 {
		b, k := (*[8]byte)(text[offset:]), &m.kinds
		kinds := uint64(k[b[0]]) | uint64(k[b[1]])<<8 | uint64(k[b[2]])<<16 | uint64(k[b[3]])<<24 |
			uint64(k[b[4]])<<32 | uint64(k[b[5]])<<40 | uint64(k[b[6]])<<48 | uint64(k[b[7]])<<56
		p, e := (*[4]byte)(packed[offset/2:]), &m.encodablePairs
		marks.encodable[offset>>3] = e[p[0]] | e[p[1]]<<2 | e[p[2]]<<4 | e[p[3]]<<6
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

// findRuns sets run and any.
func (shifts *runShifts) findRuns(marks *blockMarks, size int) {
	before := marks.beforeDigit
	for offset := 0; offset < size; offset += 64 {
		digits := marks.digit.from(offset)
		low, high := digits, marks.digit.from(offset+64)
		for _, shift := range shifts.doubling {
			low &= low>>shift | high<<(64-shift)
			high &= high >> shift
		}
		runs := low &^ (digits<<1 | before>>63) & (marks.encodable.from(offset)>>shifts.last | marks.encodable.from(offset+64)<<(64-shifts.last))
		marks.run.set(offset, runs)
		marks.any.set(offset, runs|marks.prefix.from(offset)|marks.knownWord.from(offset))
		before = digits
	}
}
