package web

import (
	"bytes"
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/entity"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// escaping is one way in which a page may spell code.
type escaping struct {
	// starts holds the bytes that an escape may start with.
	starts string
	// step is what a finding's chain calls it.
	step ops.ID
	// read returns the length of the escape that text starts with, or 0, and adds what that stands for to dst.
	read func(dst []byte, text string) (length int, plain []byte)
}

// decodedBy returns the read of an escaping whose escapes an op decodes.
func decodedBy(op ops.ID, length func(text string) int) func([]byte, string) (int, []byte) {
	return func(dst []byte, text string) (int, []byte) {
		n := length(text)
		if n > 0 {
			dst, _ = cpu.Transform(op, dst, lex.Bytes(text[:n]))
		}
		return n, dst
	}
}

const hexDigits = "0123456789abcdefABCDEF"

var (
	numericReferences = &escaping{"&", ops.DecodeHTMLEntity, decodedBy(ops.DecodeHTMLEntity, numericLen)}
	textReferences    = &escaping{"&", ops.DecodeHTMLEntity, decodedBy(ops.DecodeHTMLEntity, textReferenceLen)}
	valueReferences   = &escaping{"&", ops.DecodeHTMLEntity, decodedBy(ops.DecodeHTMLEntity, valueReferenceLen)}
	percents          = &escaping{"%", ops.DecodeURL, decodedBy(ops.DecodeURL, percentsLen)}
	backslashes       = &escaping{`\`, ops.DecodeJSString, decodedBy(ops.DecodeJSString, backslashLen)}
	// An address loses its tabs and line breaks.
	addressBreaks = &escaping{"\t\r\n", value.StepReplace, func(dst []byte, _ string) (int, []byte) { return 1, dst }}
	// A value in XML has a blank for each.
	valueBreaks = &escaping{"\t\r\n", value.StepReplace, func(dst []byte, _ string) (int, []byte) { return 1, append(dst, ' ') }}
	// xmlReferences is for a doctype without HTML's names, and xhtmlReferences for one with them.
	xmlReferences   = referencesOfXML(func(reference string) bool { return predefinedEntities[reference[:len(reference)-1]] })
	xhtmlReferences = referencesOfXML(func(reference string) bool { return textReferenceLen(reference) == len(reference) })
)

// referencesOfXML drops an entity that is not known, as browsers do if the doctype names a file that may declare it.
func referencesOfXML(isKnown func(reference string) bool) *escaping {
	return &escaping{"&", ops.DecodeHTMLEntity, func(dst []byte, text string) (int, []byte) {
		if n := referenceLen(text); n > 0 && !isKnown(text[:n]) {
			return n, dst
		}
		return textReferences.read(dst, text)
	}}
}

func numericLen(text string) int {
	number, ok := strings.CutPrefix(text, "&#")
	digits := hexDigits[:10]
	if ok && number != "" && lower(number[:1]) == "x" {
		number, digits = number[1:], hexDigits
	}
	rest := strings.TrimLeft(number, digits)
	if !ok || len(rest) == len(number) {
		return 0
	}
	return len(text) - len(strings.TrimPrefix(rest, ";"))
}

func textReferenceLen(text string) int {
	if _, n := entity.Longest(lex.Bytes(text[1:])); n > 0 {
		return len("&") + n
	}
	return numericLen(text)
}

// valueReferenceLen leaves the &copy of ?a&copy=1 alone.
func valueReferenceLen(text string) int {
	n := textReferenceLen(text)
	if n > 0 && n < len(text) && text[1] != '#' && text[n-1] != ';' {
		if c := text[n]; c == '=' || isLetter(c) || '0' <= c && c <= '9' {
			return 0
		}
	}
	return n
}

func percentsLen(text string) (n int) {
	for n+len("%00") <= len(text) && text[n] == '%' && strings.Trim(text[n+1:n+len("%00")], hexDigits) == "" {
		n += len("%00")
	}
	return n
}

// digitsAfter holds what may go on with a backslash escape, by its second character.
var digitsAfter = map[byte]string{'x': hexDigits, 'u': "{}" + hexDigits, '0': "01234567", '1': "01234567"}

// backslashLen may take in digits that are no part of the escape, which come out as they are.
func backslashLen(text string) int {
	if len(text) < len(`\x`) {
		return 0
	}
	return len(text) - len(strings.TrimLeft(text[len(`\x`):], digitsAfter[text[1]]))
}

// hides reports whether an escape is needless and keeps a name or a call out of sight.
func (e *escaping) hides(escape, plain []byte) bool {
	switch e.step {
	case ops.DecodeHTMLEntity:
		return len(plain) > 0 && (blob.IsWord(plain[0]) || bytes.ContainsAny(plain[:1], ".(%"))
	case ops.DecodeURL:
		return slices.ContainsFunc(plain, blob.IsWord)
	case ops.DecodeJSString:
		return blob.EscapeConceals(escape)
	}
	return false
}

// unescapedValue returns an attribute's value with its character references decoded.
func unescapedValue(written string) string {
	if !strings.Contains(written, "&") {
		return written
	}
	return lex.View(codeOf(lex.Bytes(written), lex.Span{End: len(written)}).then(valueReferences).Bytes)
}
