package splice_test

import (
	"strings"
	"testing"

	"vyred/internal/lang/splice"
	"vyred/internal/lex"
)

func TestPlace(t *testing.T) {
	const source = "..one&lt;two..&x;three"
	at := func(text, part string) lex.Span {
		start := strings.Index(text, part)
		return lex.Span{Start: start, End: start + len(part)}
	}
	var text splice.Text
	text.Copy([]byte(source), at(source, "one"))
	text.PutString("<", at(source, "&lt;"))
	text.Copy([]byte(source), at(source, "two"))
	text.PutString("LONGER", at(source, "&x;"))
	text.Copy([]byte(source), at(source, "three"))
	if string(text.Bytes) != "one<twoLONGERthree" {
		t.Fatalf("%q", text.Bytes)
	}
	for part, want := range map[string]string{"one": "one", "e<t": "e&lt;t", "two": "two", "NGER": "&", "ERth": "&x;th", "three": "three"} {
		if got := text.Place(at(string(text.Bytes), part)); source[got.Start:got.End] != want {
			t.Errorf("%s stands for %q, want %q", part, source[got.Start:got.End], want)
		}
	}
}
