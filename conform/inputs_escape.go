package conform

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"vyred/internal/entity"
	"vyred/ops"
)

func init() {
	register(urlCorpus, ops.DecodeURL, ops.DecodeURLForm)
	register(unicodeCorpus, ops.DecodeUnicode)
	register(jsStringCorpus, ops.DecodeJSString)
	register(htmlCorpus, ops.DecodeHTMLEntity)
}

// boundaryRunes are the values at which an encoding changes its length or its validity, and their neighbours.
var boundaryRunes = []int{0, 1, 0x41, 0x7F, 0x80, 0xFF, 0x100, 0x7FF, 0x800, 0xD7FF, 0xD800, 0xDBFF, 0xDC00, 0xDFFF, 0xE000, 0xFFFD, 0xFFFF,
	0x10000, 0x1F600, 0x10FFFF, 0x110000, 0x1000041, 0x7FFFFFFF}

func atBoundaries(formats ...string) (inputs []string) {
	for _, format := range formats {
		inputs = append(inputs, times(len(boundaryRunes), func(i int) string { return fmt.Sprintf(format, boundaryRunes[i]) })...)
	}
	return inputs
}

// shortOfDigits returns a prefix with up to n hex digits, at the end of the input and before other bytes.
func shortOfDigits(prefix string, n int) (inputs []string) {
	for _, digits := range []string{"000000e9", "0001F600", "aBcDeF41", "41414141"} {
		for count := range n + 1 {
			for _, next := range []string{"", "g", " ", "\xe1", prefix, prefix + digits[:n]} {
				inputs = append(inputs, prefix+digits[:count]+next)
			}
		}
	}
	return inputs
}

// pairsOf returns each part followed by each part.
func pairsOf(parts ...string) []string {
	return times(len(parts)*len(parts), func(i int) string { return parts[i/len(parts)] + parts[i%len(parts)] })
}

// backslashClasses are shared by the decoders of backslash escapes.
func backslashClasses() []class {
	return []class{
		{`\x with 0 to 2 digits`, append(shortOfDigits(`\x`, 2), times(256, formatted(`\x%02x`))...)},
		{`\u with 0 to 4 digits`, shortOfDigits(`\u`, 4)},
		{`\U with 0 to 8 digits`, append(shortOfDigits(`\U`, 8), `\UFFFFFFFF`, `\U80000041`)},
		{"one to three bytes of UTF-8", append(atBoundaries(`\u%04x`), times(300, func(i int) string { return fmt.Sprintf(`\u%04X`, i*i*2/3) })...)},
		{"four bytes of UTF-8", append(atBoundaries(`\U%08x`), times(200, func(i int) string {
			r := rune(0x10000 + i*5261)
			high, low := utf16.EncodeRune(r)
			return fmt.Sprintf(`\U%08X\u%x\u%X`, r, high, low)
		})...)},
		{"surrogates alone and in pairs", pairsOf(`\ud83d`, `\ude00`, `\udbff`, `\udfff`, `\u0041`, `\\ude00`, `\ude0`, `\U0000de00`, `\u{d83d}`, `\u{de00}`, `\ud83d\ud83d`, "a", `\`, "")},
		{"escaped and plain mixed", []string{`\u0065val`, `R\u0075ntim\u0065.ex\u0065c`, `caf\xE9 é \u00e9`, `a\nb\"c`, `\u{41}`, "\xff\\x41\xfe"}},
		{"escaped backslashes", times(120, func(i int) string { return strings.Repeat(`\`, i/4) + []string{"x41", "u0041", "n", ""}[i%4] })},
		{"every byte after a backslash", times(256, func(b int) string { return `\` + byteString(b) + "41" })},
	}
}

var (
	backslashFragments = []string{`\`, `\\`, `\x`, `\u`, `\U`, `\x41`, `\u0065`, `\u20ac`, `\ud83d`, `\ude00`, `\U0001F600`, "x", "u", "0", "00", "41", "d8", "f", "g", "é", " "}
	backslashStretches = []stretch{{open: `\`, after: "x41"}, {before: "a", open: `\`, after: `u0041`}, {open: `\x41`}, {open: `\ud83d\ude00`}, {open: `\ud83d`, close: `\ude00`}}
)

func urlCorpus() *corpus {
	return &corpus{
		classes: []class{
			{"nothing encoded", times(130, func(n int) string { return strings.ReplaceAll(string(plain(n)), "%", "+") })},
			{"everything encoded", encodings(130, func(b []byte) string { return join(len(b), func(i int) string { return fmt.Sprintf("%%%02x", b[i]) }) })},
			{"% at the end", times(100, func(n int) string { return strings.Repeat("a", n) + "%" })},
			{"% with too few digits", append(shortOfDigits("%", 2), times(256, func(b int) string { return "%4" + byteString(b) + "%" + byteString(b) + "1" })...)},
			{"all 256 escapes", append(times(256, formatted("%%%02X")), join(256, formatted("%%%02x")))},
			{"nested", times(100, func(n int) string { return "%" + strings.Repeat("25", n) })},
			{"plus signs", []string{"+", "a+b", "%2B+%2b", "%+", "%2+", "++%20++"}},
		},
		fragments:  []string{"%", "%%", "%2", "%25", "%41", "%fF", "%00", "2", "5", "a", "g", "+", "/", "\xe9"},
		filler:     "a",
		straddlers: []string{"%41%2f", "%%4%+"},
		stretches:  []stretch{{open: "%", after: "41"}, {open: "%41"}, {before: "%", open: "25"}, {open: "+"}},
	}
}

func unicodeCorpus() *corpus {
	return &corpus{
		classes:    backslashClasses(),
		fragments:  backslashFragments,
		filler:     "a",
		straddlers: []string{`\\\x41`, `\\x41`, `\ud83d\ude00`, `\U0001F600`},
		stretches:  backslashStretches,
	}
}

func jsStringCorpus() *corpus {
	return &corpus{
		classes: append(backslashClasses(),
			class{"octal", append(times(512, formatted(`\%o7`)), `\08`, `\09`, `\000`, `\0000`, `\8`, `\9`)},
			class{"braces", append(atBoundaries(`\u{%x}`, `\u{%012X}`, `\u{%x`, `\u{%xg}`), `\u{}`, `\u{`, `\u{ 41}`)},
			class{"leading zeros in braces", times(120, func(i int) string {
				return `\u{` + strings.Repeat("0", i/6) + []string{"", "}", "10FFFF}", "110000}", "1000000}", "41z}"}[i%6]
			})},
			class{"line continuations", pairsOf("\\\n", "\\\r", "\\\r\n", "\\\u2028", "\\\u2029", "\\\u2027", "\\\xe2\x80", "\n", "\r", "a", "")},
			class{"surrogates across line continuations", []string{"\\ud83d\\\n\\ude00", "\\u{d83d}\\\r\n\\\u2028\\u{0de00}", "\\ud83d\\\n", "\\ud83d\\\na\\ude00"}},
		),
		fragments:  slices.Concat(backslashFragments, []string{`\u{`, "}", `\u{1f600}`, `\u{dbff}`, "00000000", `\1`, `\4`, "7", `\n`, "\\\n", "\\\r", "\n", "\\\u2028"}),
		filler:     "a",
		straddlers: []string{`\\\377`, `\ud83d\ude00`, "\\\r\n\\\u2028", `\u{000000000e9}`, `\ud83d\u{4z`},
		stretches: slices.Concat(backslashStretches, []stretch{
			{before: `\u{`, open: "0", after: "41}"}, {before: `\u{`, open: "0", after: "z"}, {before: `\u{`, open: "1", after: "}"},
			{before: `\ud83d`, open: "\\\n", after: `\ude00`}, {before: `\u{`, open: "0", middle: `dbff}\u{`, close: "0", after: "dfff}"},
		}),
	}
}

func htmlCorpus() *corpus {
	return &corpus{
		classes: []class{
			{"numbers", atBoundaries("&#%d;", "&#%d", "&#x%x;", "&#X%Xz", "&#%012da", "&#x%012x;;")},
			{"Windows-1252", times(40, func(i int) string { return fmt.Sprintf("&#%d;", 0x7C+i) })},
			{"numbers that overflow", []string{"&#4294967361;", "&#x100000041;", "&#18446744073709551681;", "&#99999999;"}},
			{"no digits", []string{"&#", "&#;", "&#x", "&#x;", "&#xg", "&#a", "&# 1;", "&#-1;", "&#&#65;"}},
			{"names that start alike", []string{"&notit;", "&notin;", "&notin", "&ampamp;", "&amp;amp;", "&AMP", "&Amp;", "&&lt", "&lt=", "&;", "&nGt;&nLt;"}},
			{"every name", namedReferences("%s")},
			{"every name before a letter", namedReferences("%sa;")},
		},
		fragments:  []string{"&", "&#", "&#x", ";", "0", "000", "65", "9", "f", "X", "amp", "&lt", "&not", "in", "&nGt;", "&fjlig;", "&#128512;", "é", " "},
		filler:     "a",
		straddlers: []string{"&CounterClockwiseContourIntegral;", "&notit", "&#x0001F600;;", "&#0065&"},
		stretches: []stretch{
			{before: "&#", open: "0", after: "65;"}, {before: "&#x", open: "0", after: "1f600"}, {before: "&#", open: "0"},
			{before: "&#", open: "9", after: ";;"}, {before: "&#x", open: "f", after: "g"}, {open: "&"}, {open: "&nGt;"},
			{open: "&CounterClockwiseContourIntegral"}, {before: "&amp", open: "a", after: ";"},
		},
	}
}

// namedReferences formats each named reference.
func namedReferences(format string) (inputs []string) {
	for name := range entity.Names() {
		inputs = append(inputs, fmt.Sprintf(format, "&"+name))
	}
	return inputs
}
