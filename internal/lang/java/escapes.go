package java

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lang/flow"
	"vyred/internal/lex"
	"vyred/ops"
)

// escapeAt returns the character and the length of the Unicode escape that a text starts with, or 0 and 0.
func escapeAt(text string) (c rune, length int) {
	if !strings.HasPrefix(text, `\u`) {
		return 0, 0
	}
	digits := strings.TrimLeft(text[1:], "u")
	if len(digits) < 4 {
		return 0, 0
	}
	value, err := strconv.ParseUint(digits[:4], 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(value), len(text) - len(digits) + 4
}

// eachEscape calls a function with each escape of a text and the plain text before it, and returns the rest.
func eachEscape(text string, f func(before string, c rune)) string {
	for i := 0; i < len(text); i++ {
		if c, length := escapeAt(text[i:]); length > 0 {
			f(text[:i], c)
			text, i = text[i+length:], -1
		} else if text[i] == '\\' {
			i++
		}
	}
	return text
}

func translate(text string) string {
	if !strings.Contains(text, `\u`) {
		return text
	}
	var out []byte
	rest := eachEscape(text, func(before string, c rune) { out = utf8.AppendRune(append(out, before...), c) })
	return string(out) + rest
}

func escapesAWord(text string) (found bool) {
	eachEscape(text, func(_ string, c rune) {
		found = found || c < utf8.RuneSelf && (blob.IsWord(byte(c)) || c == '.' || c == '(')
	})
	return found
}

// isIgnorable reports whether the compiler drops a character from a name.
func isIgnorable(c rune) bool { return unicode.IsControl(c) || unicode.Is(unicode.Cf, c) }

func respell(r *flow.Reader, t flow.Token) flow.Token {
	written := t.Text
	if t.Class == ops.Operator {
		c, length := escapeAt(r.Text[t.Start:])
		t.Text, t.End = string(c), t.Start+max(length, 1)
	} else {
		t.Text = strings.Map(func(c rune) rune {
			if isIgnorable(c) {
				return -1
			}
			return c
		}, translate(t.Text))
	}
	t.Respelled = t.Text != written
	return t
}

// signs finds escapes in code, and the control characters that a name may hold.
func signs() []ops.Pattern {
	patterns := []ops.Pattern{{Text: `\u`, Classes: ops.Classes(ops.Identifier, ops.Operator)}, {Text: "\x7F", Classes: ops.Classes(ops.Identifier)}}
	for c := range rune(0x1C) {
		if !unicode.IsSpace(c) {
			patterns = append(patterns, ops.Pattern{Text: string(c), Classes: ops.Classes(ops.Identifier)})
		}
	}
	return patterns
}

// spots also reports an escape that is too long for the tokenizer to tell its class.
func spots(u *engine.Unit, found []int32) []int32 {
	long := `\` + strings.Repeat("u", 512)
	if at := strings.Index(u.Text, long); at >= 0 {
		u.Stop(lex.Span{Start: at, End: at + len(long)}, "a Unicode escape is padded past the length that is followed")
	}
	return flow.WideNames(u, found)
}

// afterEscapes lists the rest of each line after an escape that can end a comment or a string, or stands for punctuation.
func afterEscapes(r *flow.Reader) (spans []lex.Span) {
	for pos := 0; ; pos++ {
		i := strings.Index(r.Text[pos:], `\u`)
		if i < 0 {
			return spans
		}
		if pos += i; shapesCode(r, pos) {
			length := strings.IndexAny(r.Text[pos:], "\r\n")
			if length < 0 {
				return append(spans, lex.Span{Start: pos, End: len(r.Text)})
			}
			spans = append(spans, lex.Span{Start: pos, End: pos + length})
			pos += length
		}
	}
}

func shapesCode(r *flow.Reader, pos int) bool {
	c, length := escapeAt(r.Text[pos:])
	end := pos + length
	if length == 0 || c >= utf8.RuneSelf || end == len(r.Text) {
		return false
	}
	switch class := r.Map.At(pos); class {
	case ops.Whitespace, ops.Operator:
		return true
	case ops.String, ops.Comment:
		// The end of `\u002a/` is one character further on.
		ends := r.Map.At(end) != class || end+1 == len(r.Text) || r.Map.At(end+1) != class
		return ends && strings.ContainsRune(`"'*/`, c) && r.Text[end] != '"' && r.Text[end] != '\''
	}
	return false
}
