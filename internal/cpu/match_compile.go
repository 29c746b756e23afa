package cpu

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"

	"vyred/ops"
)

// The kinds of a byte.
const (
	wordByte       = 1 << iota // It makes a word longer.
	digitByte                  // It is in a base64 alphabet.
	wordPrefixByte             // A literal that the word filter covers starts with it.
	prefixByte                 // Another literal starts with it.
)

var byteKinds = func() (kinds [256]byte) {
	for _, c := range base64Alphanumerics + "_$" {
		kinds[c] |= wordByte
	}
	for _, c := range base64Alphanumerics + "+/-_" {
		kinds[c] |= digitByte
	}
	return kinds
}()

// matcher is the compiled form of an ops.Patterns.
type matcher struct {
	source    *ops.Patterns
	vector    bool
	runShifts runShifts
	// words covers the Word literals that start with a word, and byStart shares them out.
	words   wordFilter
	byStart [1 << startBits][]matchLiteral
	// The portable code finds where literals may start by kinds, and the vector code by nibbles.
	kinds   [256]byte
	nibbles nibbleFilters
	// encodablePairs has, for a byte of a map, a bit for each of its classes that an encoded run may have.
	encodablePairs [256]byte
	// groups shares out the other literals. byByte has, for each of a match's first
	// bytes, a bit for each group that allows it, and byClass the same for its class.
	groups  [64][]matchLiteral
	byByte  [4][256]uint64
	byClass [16]uint64
}

// The first groups have no literals. Their bits stand for an encoded run, and for a word that passed the filter.
const (
	runGroup, wordGroup = 1, 2
	emptyGroups         = 2
)

const startBits = 9

// startOf hashes the first bytes of a word, as many as the shortest words allow.
func (m *matcher) startOf(head uint64) uint64 {
	keep := uint64(0xFF)
	for i := 1; i < 3; i++ {
		keep |= keep << 8 & -uint64(byteKinds[byte(head>>(8*i))]&wordByte) & (0xFF << (8 * i))
	}
	return (head | m.words.fold) & keep * wordMultiplier >> (64 - startBits)
}

type matchLiteral struct {
	// The first eight bytes of a match, under headMask, equal head.
	head, headMask uint64
	index          int32
	ops.Pattern
}

// caseBit returns the bit in which a match may differ from byte i of the literal.
func (l *matchLiteral) caseBit(i int) byte {
	if lower := l.Text[i] | 0x20; l.Fold && lower >= 'a' && lower <= 'z' {
		return 0x20
	}
	return 0
}

// runShifts finds runs of ops.MaxPatternLen or less by doubling: ANDing the marks with themselves moved by
// each shift in turn leaves those that start a run long enough.
type runShifts struct {
	doubling [5]uint64
	// last is the distance to the byte whose class counts.
	last uint64
}

func newRunShifts(length int) (shifts runShifts) {
	if length == 0 {
		return runShifts{doubling: [5]uint64{128}} // Moves every mark out.
	}
	for i := range shifts.doubling {
		shifts.doubling[i] = uint64(max(0, min(1<<i, length-1<<i)))
	}
	shifts.last = uint64(length - 1)
	return shifts
}

const (
	wordFilterBits = 14
	wordMultiplier = 0x9E3779B97F4A7C15
)

// wordFilter is a set of words, by a hash of their first eight bytes. It may hold too many.
type wordFilter struct {
	// fold is ORed into a word before it is hashed.
	fold  uint64
	slots [1 << wordFilterBits]byte
}

// slot hashes the first length bytes of head.
func (f *wordFilter) slot(head uint64, length int) uint64 {
	return (head | f.fold) & (1<<uint(8*length) - 1) * wordMultiplier >> (64 - wordFilterBits)
}

func firstEight(text []byte) uint64 {
	if len(text) >= 8 {
		return binary.LittleEndian.Uint64(text)
	}
	var head [8]byte
	copy(head[:], text)
	return binary.LittleEndian.Uint64(head[:])
}

func compileMatcher(patterns *ops.Patterns, vector bool) *matcher {
	m := &matcher{source: patterns, vector: vector, kinds: byteKinds, runShifts: newRunShifts(patterns.EncodedLen)}
	for pair := range m.encodablePairs {
		m.encodablePairs[pair] = byte(patterns.EncodedClasses>>(pair%16)&1 | patterns.EncodedClasses>>(pair/16)&1<<1)
	}
	if slices.ContainsFunc(patterns.Literals, func(p ops.Pattern) bool { return p.Fold && p.Word }) {
		m.words.fold = 0x2020202020202020
	}
	var words, others []matchLiteral
	for index, p := range patterns.Literals {
		l := matchLiteral{Pattern: p, index: int32(index)}
		for i := range min(8, len(p.Text)) {
			l.headMask |= uint64(^l.caseBit(i)) << (8 * i)
		}
		l.head = firstEight([]byte(p.Text)) & l.headMask
		kind := byte(prefixByte)
		if length := leadingWord(p.Text); p.Word && length > 0 {
			m.words.slots[m.words.slot(firstEight([]byte(p.Text)), min(length, 8))] = 1
			start := m.startOf(firstEight([]byte(p.Text)))
			words, m.byStart[start], kind = append(words, l), append(m.byStart[start], l), wordPrefixByte
		} else {
			others = append(others, l)
		}
		for _, c := range slices.Compact([]byte{p.Text[0], p.Text[0] ^ l.caseBit(0)}) {
			m.kinds[c] |= kind
		}
	}
	m.shareOut(others)
	m.nibbles = newNibbleFilters(others, words, patterns.EncodedClasses)
	return m
}

// shareOut gives a group, as far as there are any, to each set of literals that differ only in the last byte that sift sees.
// Such a group passes no mix of its members.
func (m *matcher) shareOut(literals []matchLiteral) {
	stem := func(l matchLiteral) string { return l.Text[:min(len(l.Text), len(m.byByte))-1] }
	compare := func(a, b matchLiteral) int {
		return cmp.Or(strings.Compare(stem(a), stem(b)), cmp.Compare(a.Classes, b.Classes))
	}
	slices.SortStableFunc(literals, compare)
	sets := slices.CompactFunc(slices.Clone(literals), func(a, b matchLiteral) bool { return compare(a, b) == 0 })
	for _, l := range literals {
		set, _ := slices.BinarySearchFunc(sets, l, compare)
		m.join(emptyGroups+set*(len(m.groups)-emptyGroups)/len(sets), l)
	}
}

func (m *matcher) join(group int, l matchLiteral) {
	m.groups[group] = append(m.groups[group], l)
	for i := range m.byByte {
		if i < len(l.Text) {
			m.byByte[i][l.Text[i]] |= 1 << group
			m.byByte[i][l.Text[i]^l.caseBit(i)] |= 1 << group
			continue
		}
		for c := range m.byByte[i] {
			m.byByte[i][c] |= 1 << group
		}
	}
	for class := range m.byClass {
		if l.Classes.Has(ops.Class(class)) {
			m.byClass[class] |= 1 << group
		}
	}
}

func leadingWord(s string) (length int) {
	for length < len(s) && byteKinds[s[length]]&wordByte != 0 {
		length++
	}
	return length
}

// recentMatchers is a cache, newest first. It is bounded because every reload of a daemon's
// configuration brings new patterns. Losing a race to update it costs one more compilation.
var recentMatchers atomic.Pointer[[32]*matcher]

func matcherFor(patterns *ops.Patterns) *matcher {
	recent := recentMatchers.Load()
	for i := 0; recent != nil && i < len(recent) && recent[i] != nil; i++ {
		if recent[i].source == patterns {
			return recent[i]
		}
	}
	updated := &[32]*matcher{compileMatcher(patterns, canVector)}
	if recent != nil {
		copy(updated[1:], recent[:])
	}
	recentMatchers.Store(updated)
	return updated[0]
}
