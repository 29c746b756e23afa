package blob

import (
	"slices"
	"unicode/utf8"
)

func isSelector(r rune) bool { return r >= 0xFE00 && r <= 0xFE0F || r >= 0xE0100 && r <= 0xE01EF }

func isTag(r rune) bool { return r >= 0xE0000 && r <= 0xE007F }

// IsFiller reports whether r is one of the Hangul fillers, which are letters that show as nothing.
func IsFiller(r rune) bool { return r == 0x3164 || r == 0xFFA0 || r == 0x115F || r == 0x1160 }

func isZeroWidth(r rune) bool {
	return r >= 0x200B && r <= 0x200F || r >= 0x2060 && r <= 0x2064 || r == 0xFEFF || r == 0x180E || IsFiller(r)
}

// IsInvisible reports whether r takes no room and can carry data.
func IsInvisible(r rune) bool { return isSelector(r) || isTag(r) || isZeroWidth(r) }

// Invisible reads the invisible characters at the start of text, which may be spread among ASCII ones. It
// returns how many bytes they span, and the data that they carry: none if they are ordinary typography.
func Invisible(text []byte) (length int, data []byte) {
	const maxGap = 8
	var runes []rune
	for pos := 0; pos < len(text) && pos-length <= maxGap; {
		r, size := utf8.DecodeRune(text[pos:])
		pos += size
		if IsInvisible(r) {
			runes, length = append(runes, r), pos
		} else if r >= utf8.RuneSelf {
			break
		}
	}
	kinds := slices.Compact(slices.Sorted(slices.Values(runes)))
	// One character over and over carries nothing, and neither does a table that lists them in order.
	if len(runes) < 4 || len(kinds) < 2 || len(kinds) == len(runes) && slices.IsSorted(runes) {
		return length, nil
	}
	switch only := func(is func(rune) bool) []rune {
		return slices.DeleteFunc(slices.Clone(runes), func(r rune) bool { return !is(r) })
	}; {
	case len(only(isSelector)) >= 4 && kinds[len(kinds)-1] >= 0xE0100 || len(only(isSelector)) >= 8 && len(kinds) > 3:
		return length, fromSelectors(only(isSelector))
	case len(only(isTag)) >= 4 && !isFlag(runes):
		for _, r := range only(isTag) {
			data = append(data, byte(r-0xE0000))
		}
		return length, data
	case len(runes) >= 16 && length <= 4*len(runes):
		return length, fromDigits(runes, kinds)
	}
	return length, nil
}

// isFlag recognises the tags of a flag emoji: a short subdivision code and a cancel tag.
func isFlag(tags []rune) bool { return len(tags) <= 8 && tags[len(tags)-1] == 0xE007F }

// fromSelectors tries the two ways in use: the 256 selectors in order, or the supplement's alone from zero.
func fromSelectors(selectors []rune) []byte {
	ordered, supplement := make([]byte, len(selectors)), make([]byte, len(selectors))
	for i, r := range selectors {
		ordered[i], supplement[i] = byte(r-0xFE00), byte(r-0xE0100)
		if r >= 0xE0100 {
			ordered[i] = byte(r - 0xE0100 + 16)
		}
	}
	return mostTextual(ordered, supplement)
}

// fromDigits reads two or four kinds of character as the digits of bytes, the highest first. Of three kinds,
// the rarest ends each byte.
func fromDigits(runes, kinds []rune) []byte {
	separator := rune(-1)
	if len(kinds) == 3 {
		counts := map[rune]int{}
		for _, r := range runes {
			counts[r]++
		}
		separator = slices.MinFunc(kinds, func(a, b rune) int { return counts[a] - counts[b] })
		kinds = slices.DeleteFunc(kinds, func(r rune) bool { return r == separator })
	}
	bits := 1
	if len(kinds) > 2 {
		bits = 2
	}
	var straight, inverted []byte
	value, have := 0, 0
	for i, r := range runes {
		if r != separator {
			value, have = value<<bits|slices.Index(kinds, r)&3, have+bits
		}
		if have > 0 && (separator < 0 && have == 8 || r == separator || i == len(runes)-1) {
			straight, inverted = append(straight, byte(value)), append(inverted, byte(^value&(1<<min(have, 8)-1)))
			value, have = 0, 0
		}
	}
	return mostTextual(straight, inverted)
}

func mostTextual(a, b []byte) []byte {
	score := 0
	for i := range a {
		score += textScore(a[i]) - textScore(b[i])
	}
	if score < 0 && Compression(a) != Gzip && Compression(a) != Zlib {
		return b
	}
	return a
}

func textScore(c byte) int {
	if c >= 'a' && c <= 'z' {
		return 4
	}
	if IsWord(c) {
		return 3
	}
	return 2 * int(printable[c])
}
