package cpu

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"vyred/ops"
)

// The kinds of a byte.
const (
	wordByte   = 1 << iota // It makes a word longer.
	digitByte              // It is in a base64 alphabet.
	prefixByte             // A literal that the word filter does not cover starts with it.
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
	source         *ops.Patterns
	vector         bool
	encodedLen     int
	encodedClasses ops.ClassSet
	// words covers the Word literals that start with a word; kinds and prefixNibbles each cover the rest.
	words         wordFilter
	kinds         [256]byte
	prefixNibbles nibbleFilter
	// byFirstByte lists the literals that can start with a byte, in the order of their indexes.
	byFirstByte [256][]matchLiteral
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

// nibbleFilter tests three bytes by their low and high nibbles, which a byte shuffle can look up. Each
// bit stands for a group of literals; an offset passes if some bit survives all six lookups.
type nibbleFilter [3][2][16]byte

func (f *nibbleFilter) add(l *matchLiteral, group byte) {
	for i := range f {
		for c := range 256 {
			if i >= len(l.Text) || (byte(c)^l.Text[i])&^l.caseBit(i) == 0 {
				f[i][0][c&15] |= group
				f[i][1][c>>4] |= group
			}
		}
	}
}

const (
	wordFilterBits = 14
	wordMultiplier = 0x9E3779B97F4A7C15
)

// wordFilter is a set of words, by a hash of their first eight bytes. It may hold too many.
type wordFilter struct {
	// fold is ORed into a word before it is hashed.
	fold uint64
	// singles is all ones if the set has a word of one byte. Minified code is full of those.
	singles uint64
	slots   [1 << wordFilterBits]byte
}

// slot hashes the first length bytes of head.
func (f *wordFilter) slot(head uint64, length int) uint64 {
	return (head | f.fold) & (1<<uint(8*length) - 1) * wordMultiplier >> (64 - wordFilterBits)
}

func firstEight(text []byte) uint64 {
	var head [8]byte
	copy(head[:], text)
	return binary.LittleEndian.Uint64(head[:])
}

func compileMatcher(patterns *ops.Patterns, vector bool) *matcher {
	m := &matcher{
		source: patterns, vector: vector, kinds: byteKinds,
		encodedLen: patterns.EncodedLen, encodedClasses: patterns.EncodedClasses,
	}
	if slices.ContainsFunc(patterns.Literals, func(p ops.Pattern) bool { return p.Fold && p.Word }) {
		m.words.fold = 0x2020202020202020
	}
	groups := map[byte]byte{} // Literals with one first byte blur each other least.
	for index, p := range patterns.Literals {
		l := matchLiteral{Pattern: p, index: int32(index)}
		for i := range min(8, len(p.Text)) {
			l.headMask |= uint64(^l.caseBit(i)) << (8 * i)
		}
		l.head = firstEight([]byte(p.Text)) & l.headMask
		firsts := slices.Compact([]byte{p.Text[0], p.Text[0] ^ l.caseBit(0)})
		for _, c := range firsts {
			m.byFirstByte[c] = append(m.byFirstByte[c], l)
		}
		if length := leadingWord(p.Text); p.Word && length > 0 {
			m.words.slots[m.words.slot(firstEight([]byte(p.Text)), min(length, 8))] = 1
			if length == 1 {
				m.words.singles = ^uint64(0)
			}
			continue
		}
		for _, c := range firsts {
			m.kinds[c] |= prefixByte
		}
		if groups[p.Text[0]] == 0 {
			groups[p.Text[0]] = 1 << (len(groups) % 8)
		}
		m.prefixNibbles.add(&l, groups[p.Text[0]])
	}
	return m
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
