package flow

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"vyred/internal/blob"
	"vyred/internal/value"
)

// Escapes describes the backslash escapes of one kind of string. Any other backslash stays.
type Escapes struct {
	// Letters holds pairs: what follows the backslash, and what the two stand for.
	Letters string
	// Numeric holds those that apply of 0 for octal, x, u, U, { for \u{...} and N for \N{...}.
	Numeric string
	// Continues says that a backslash removes a line break, and Indent the spaces after that.
	Continues, Indent bool
	// Wide says that an octal escape or \x gives a character, and not a byte.
	Wide bool
}

// ControlLetters are the Escapes.Letters that all of these languages have.
const ControlLetters = "n\nr\rt\t\\\\"

// unescape returns the value of a string's content, whether it escapes a character that needs no escape, and
// whether it names one that is not known here.
func (e *Escapes) unescape(text string) (content []byte, conceals, partial bool) {
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			return append(content, text...), conceals, partial
		}
		meaning, length := e.First(text[i:])
		conceals = conceals || len(meaning) == 1 && (blob.IsWord(meaning[0]) && meaning != "$" || meaning == "." || meaning == "(")
		if meaning == string(utf8.RuneError) && text[i+1] == 'N' {
			meaning, partial = value.Hole, true
		}
		content, text = append(append(content, text[:i]...), meaning...), text[i+length:]
	}
}

// First returns the value and the length of the escape that a text starts with.
func (e *Escapes) First(text string) (meaning string, length int) {
	rest := text[1:]
	if rest == "" {
		return text, 1
	}
	if code, length := e.numeric(rest); length > 0 {
		if !e.Wide && (rest[0] == 'x' || rest[0] <= '7') {
			return string([]byte{byte(code)}), 1 + length
		}
		return string(code), 1 + length
	}
	if e.Continues && (rest[0] == '\n' || rest[0] == '\r') {
		if rest = strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n"); e.Indent {
			rest = strings.TrimLeft(rest, " \t\r\n")
		}
		return "", len(text) - len(rest)
	}
	for i := 0; i < len(e.Letters); i += 2 {
		if e.Letters[i] == rest[0] {
			return e.Letters[i+1 : i+2], 2
		}
	}
	return text[:2], 2
}

// numeric reads the escape after a backslash, and returns a length of 0 if it is no numeric one.
func (e *Escapes) numeric(text string) (code rune, length int) {
	has := func(kind byte) bool { return strings.IndexByte(e.Numeric, kind) >= 0 }
	digits := func(from, most, base int) (rune, int) {
		set := "0123456789abcdefABCDEF_"
		if base == 8 {
			set = set[:8]
		} else if from < 2 {
			set = set[:22]
		}
		field := text[from:min(len(text), from+most)]
		field = field[:len(field)-len(strings.TrimLeft(field, set))]
		n, err := strconv.ParseInt(strings.ReplaceAll(field, "_", ""), base, 32)
		if err != nil {
			return 0, 0
		}
		return rune(n), from + len(field)
	}
	switch c := text[0]; {
	case c >= '0' && c <= '7' && has('0'):
		return digits(0, 3, 8)
	case strings.HasPrefix(text, "u{") && has('{'):
		if code, length = digits(2, len(text), 16); length > 0 && strings.HasPrefix(text[length:], "}") {
			return code, length + 1
		}
	case strings.HasPrefix(text, "N{") && has('N'):
		if name, _, closed := strings.Cut(text[2:min(len(text), maxWord)], "}"); closed {
			return characterNamed(strings.ToUpper(name)), len(name) + 3
		}
	case c == 'x' && has(c):
		return digits(1, 2, 16)
	case c == 'u' && has(c):
		return digits(1, 4, 16)
	case c == 'U' && has(c):
		return digits(1, 8, 16)
	}
	return 0, 0
}

var characterNames = map[string]rune{
	"SPACE": ' ', "QUOTATION MARK": '"', "NUMBER SIGN": '#', "APOSTROPHE": '\'', "LEFT PARENTHESIS": '(', "RIGHT PARENTHESIS": ')',
	"COMMA": ',', "FULL STOP": '.', "SEMICOLON": ';', "EQUALS SIGN": '=', "LOW LINE": '_', "LINE FEED": '\n', "LF": '\n',
	"DIGIT ZERO": '0', "DIGIT ONE": '1', "DIGIT TWO": '2', "DIGIT THREE": '3', "DIGIT FOUR": '4',
	"DIGIT FIVE": '5', "DIGIT SIX": '6', "DIGIT SEVEN": '7', "DIGIT EIGHT": '8', "DIGIT NINE": '9',
}

// characterNamed knows the Unicode names of the characters that a call is made of.
func characterNamed(name string) rune {
	if letter, ok := strings.CutPrefix(name, "LATIN SMALL LETTER "); ok && len(letter) == 1 {
		return rune(letter[0] | 0x20)
	}
	if letter, ok := strings.CutPrefix(name, "LATIN CAPITAL LETTER "); ok && len(letter) == 1 {
		return rune(letter[0])
	}
	if c, ok := characterNames[name]; ok {
		return c
	}
	return utf8.RuneError
}
