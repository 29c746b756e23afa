package config

import (
	"cmp"
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// lookalikes names the characters that come along when a configuration is copied from a page or a word processor.
var lookalikes = map[rune]string{
	'\u00A0': "a no-break space", '\u202F': "a narrow no-break space", '\u200B': "a zero-width space", '\uFEFF': "a zero-width no-break space",
	'‘': "a curly quote", '’': "a curly quote", '“': "a curly quote", '”': "a curly quote",
}

// describeLookalike words a character that passes for a space, a quote or nothing. For any other it is empty.
func describeLookalike(r rune) string {
	name, remedy := lookalikes[r], "delete it"
	switch {
	case r < utf8.RuneSelf:
		return ""
	case unicode.IsSpace(r):
		name, remedy = cmp.Or(name, "a special space"), "type a plain space in its place"
	case unicode.Is(unicode.Cf, r):
		name = cmp.Or(name, "an invisible character")
	case name == "":
		return ""
	default:
		remedy = "type a straight quote in its place"
	}
	return fmt.Sprintf("%s (U+%04X): %s", name, r, remedy)
}

// syntaxMistake words the parser's complaint about a column of a line, in bytes from 1. The parser speaks of bytes,
// and so misnames every character outside ASCII.
func syntaxMistake(complaint, line string, column int) string {
	at := min(max(column-1, 0), len(line))
	for at > 0 && at < len(line) && !utf8.RuneStart(line[at]) {
		at--
	}
	r, _ := utf8.DecodeRuneInString(line[at:])
	if description := describeLookalike(r); description != "" {
		return description
	}
	if r >= utf8.RuneSelf && at < len(line) {
		return fmt.Sprintf("%q (U+%04X) cannot stand here: outside strings and comments, TOML takes only ASCII", r, r)
	}
	return complaint
}

// lookalikeIn words the first such character that a message quotes, which %q has left as it is or only escaped.
func lookalikeIn(message string) string {
	for message != "" {
		r, _, rest, err := strconv.UnquoteChar(message, 0)
		if err != nil {
			rest = message[1:]
		} else if description := describeLookalike(r); description != "" {
			return ". It holds " + description
		}
		message = rest
	}
	return ""
}
