package web

import (
	"regexp"
	"strings"

	"vyred/internal/lang/splice"
	"vyred/internal/lex"
)

// shift matches an escape sequence of ISO-2022-JP. It stands for nothing, and changes what the bytes after it mean.
var shift = regexp.MustCompile(`\x1B(?:\([BJI]|\$[@B])`)

// embedUnshifted has a page that may be in that encoding checked as such, with a letter for each byte that is not ASCII there.
func (p *page) embedUnshifted() {
	if !strings.Contains(p.Text, "\x1B") || !shift.MatchString(p.Text) {
		return
	}
	const ascii, roman = "\x1B(B", "\x1B(J"
	var plain splice.Text
	for at, set := (lex.Span{}), ascii; at.End < len(p.Text); {
		next := shift.FindStringIndex(p.Text[at.Start:])
		if at.End = len(p.Text); next != nil {
			at.End = at.Start + next[0]
		}
		start := len(plain.Bytes)
		plain.Copy(p.Bytes, at)
		for i, c := range plain.Bytes[start:] {
			// The Roman set has a yen sign for the backslash.
			if c == '\x1B' || set != ascii && (set != roman || c == '\\' || c == '~') {
				plain.Bytes[start+i] = 'x'
			}
		}
		if next != nil {
			at.Start = at.End + len(ascii)
			set = p.Text[at.End:at.Start]
		}
	}
	p.Work += len(p.Text) / 2
	p.Embed(p.Language, plain.Bytes, lex.Span{}, plain.Place)
}
