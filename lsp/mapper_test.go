package lsp

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"vyred/scan"
)

// placesOf lists every place between two characters of a text, but those inside a CRLF.
func placesOf(text string) []place {
	var places []place
	var line, column uint32
	for offset, r := range text {
		if r == '\n' && offset > 0 && text[offset-1] == '\r' {
			continue
		}
		places = append(places, place{offset, line, column})
		if column += uint32(utf16.RuneLen(r)); r == '\n' || r == '\r' {
			line, column = line+1, 0
		}
	}
	return append(places, place{len(text), line, column})
}

func randomText(random *rand.Rand, pieces []string, n int) string {
	var text strings.Builder
	for range n {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

var (
	shortLines = []string{"a", "word ", "\n", "\r", "\r\n", "\t", "é", "€", "😀", "\u2028", "a_long_ascii_name"}
	longLines  = []string{"a", "é", "😀", strings.Repeat("minified;", 9)}
)

func TestMapperFollowsEdits(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		pieces := [][]string{shortLines, longLines, {"\r", "\n", "x"}}[seed%3]
		var text string
		for len(text) < 6*markStride {
			text += randomText(random, pieces, 10)
		}
		m, places := newMapper([]byte(text)), placesOf(text)
		for range 150 {
			var frozen *mapper
			if random.IntN(2) == 0 {
				frozen = m.freeze()
			}
			// Half of the edits start on a mark, where a CRLF is most easily torn.
			first := random.IntN(len(places))
			if mark := m.marks[random.IntN(len(m.marks))]; random.IntN(2) == 0 {
				for first = 0; places[first].offset < mark.offset; first++ {
				}
			}
			last := min(len(places)-1, first+random.IntN([]int{1, 4, 1500}[random.IntN(3)]))
			span := scan.Span{Start: places[first].offset, End: places[last].offset}
			insert := randomText(random, pieces, random.IntN(3)) + randomText(random, shortLines, random.IntN(2))
			for len(text)+len(insert) < 4*markStride {
				insert += randomText(random, pieces, 500)
			}
			m.replace(span, []byte(insert))
			if frozen != nil && (string(frozen.text) != text || frozen.position(len(text)) != places[len(places)-1].position()) {
				t.Fatalf("seed %d: an edit changed a frozen copy", seed)
			}
			text = text[:span.Start] + insert + text[span.End:]
			places = placesOf(text)
			if string(m.text) != text {
				t.Fatalf("seed %d: the text is wrong after replacing %v", seed, span)
			}
			for i := len(places) - 1; i >= 0; i -= 1 + random.IntN(600) {
				p := places[i]
				if m.position(p.offset) != p.position() || m.offset(p.position()) != p.offset {
					t.Fatalf("seed %d: %+v maps to %v and back to %d", seed, p, m.position(p.offset), m.offset(p.position()))
				}
			}
			for i := 1; i < len(m.marks); i++ {
				if gap := m.marks[i].offset - m.marks[i-1].offset; gap <= 0 || gap > 2*markStride {
					t.Fatalf("seed %d: %d bytes between two marks", seed, gap)
				}
			}
		}
	}
}

func TestMapperClampsPositions(t *testing.T) {
	m := newMapper([]byte("a😀\r\nb\rc"))
	for _, c := range []struct {
		name         string
		line, column uint32
		want         int
	}{
		{"half a surrogate pair", 0, 2, 1},
		{"past a CRLF line", 0, 99, 5},
		{"past a CR line", 1, 99, 8},
		{"past the last line", 9, 0, 10},
	} {
		if got := m.offset(protocol.Position{Line: c.line, Character: c.column}); got != c.want {
			t.Errorf("%s: got offset %d, want %d", c.name, got, c.want)
		}
	}
}
