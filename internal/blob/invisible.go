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

const (
	// maxGap is how many ASCII characters may lie between two invisible ones of one run.
	maxGap = 8
	// The fewest characters that carry data: tags or selectors, selectors that also choose how emoji look, and digits.
	minCarried, minBasicSelectors, minDigits = 4, 8, 16
)

// Invisible reads the invisible characters at the start of text, which may be spread among ASCII ones. It
// returns how many bytes they span, and the data that they carry: none if they are ordinary typography.
func Invisible(text []byte) (length int, data []byte) {
	var kinds []rune
	count, selectors, tags, rising := 0, 0, 0, true
	for pos := 0; pos < len(text) && pos-length <= maxGap; {
		r, size := utf8.DecodeRune(text[pos:])
		if !IsInvisible(r) && r >= utf8.RuneSelf || length > 0 && EmojiTail(text, pos) > 0 {
			break
		}
		if pos += size; r < utf8.RuneSelf {
			continue
		}
		i, known := slices.BinarySearch(kinds, r)
		if count, length, rising = count+1, pos, rising && i == len(kinds); !known {
			kinds = slices.Insert(kinds, i, r)
		}
		if isSelector(r) {
			selectors++
		} else if isTag(r) {
			tags++
		}
	}
	switch {
	// One character over and over carries nothing, and neither does a table that lists them in order.
	case count < minCarried || len(kinds) < 2 || rising:
	case selectors >= minCarried && kinds[len(kinds)-1] >= 0xE0100 || selectors >= minBasicSelectors && len(kinds) > 3:
		data = fromSelectors(runesIn(text[:length], isSelector, selectors))
	// A pattern for emoji may hold the tags of a flag apart from its black flag.
	case tags >= minCarried && flagTail(text) != length:
		for _, r := range runesIn(text[:length], isTag, tags) {
			data = append(data, byte(r-0xE0000))
		}
	case count >= minDigits && length <= utf8.UTFMax*count:
		data = fromDigits(runesIn(text[:length], IsInvisible, count), kinds)
	}
	return length, data
}

// runesIn returns the characters of one sort in a text that has so many of them.
func runesIn(text []byte, is func(rune) bool, count int) []rune {
	runes := make([]rune, 0, count)
	for _, r := range string(text) {
		if is(r) {
			runes = append(runes, r)
		}
	}
	return runes
}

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
