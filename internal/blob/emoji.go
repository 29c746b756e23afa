package blob

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The characters that emoji sequences are built with.
const (
	joiner, textStyle, emojiStyle = '\u200D', '\uFE0E', '\uFE0F'
	blackFlag, cancelTag          = '\U0001F3F4', '\U000E007F'
)

// isPictograph errs towards yes: the standard library has no table of emoji, and new ones come each year.
func isPictograph(r rune) bool {
	return r >= 0x1F000 && r <= 0x1FAFF || r >= utf8.RuneSelf && r != utf8.RuneError && (r == 'ℹ' || unicode.In(r, unicode.S, unicode.P))
}

// EmojiTail returns how many invisible bytes at an offset complete the emoji before them: the selector of its style, the
// tags of a flag, a joiner to the next pictograph. It returns 0 if further invisible characters follow those.
func EmojiTail(text []byte, at int) int {
	base, _ := utf8.DecodeLastRune(text[:at])
	isKeycap := strings.ContainsRune("0123456789#*", base)
	if !isKeycap && !isPictograph(base) {
		return 0
	}
	end := at
	if base == blackFlag {
		end += flagTail(text[at:])
	}
	r, size := utf8.DecodeRune(text[end:])
	if end == at && (r == textStyle || r == emojiStyle) {
		end += size
		r, size = utf8.DecodeRune(text[end:])
	}
	if next, _ := utf8.DecodeRune(text[end+size:]); r == joiner && isPictograph(next) {
		return end + size - at
	}
	if IsInvisible(r) {
		return 0
	}
	return end - at
}

// flagTail returns the length of the tags of a flag at the start of text: the code of a subdivision and a cancel tag.
func flagTail(text []byte) int {
	const maxCode = 7
	for pos, count := 0, 0; count <= maxCode; count++ {
		r, size := utf8.DecodeRune(text[pos:])
		if pos += size; r == cancelTag {
			return pos
		} else if !isTag(r) {
			break
		}
	}
	return 0
}
