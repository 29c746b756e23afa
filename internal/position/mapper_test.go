package position

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"slices"
	"sort"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"
)

// placesOf is the naive version. It lists every place between two characters, but those inside a CRLF.
func placesOf(text string, start int) []Place {
	var places []Place
	line, column, units := 1, 1, 0
	for offset, r := range text {
		if offset < start || r == '\n' && offset > 0 && text[offset-1] == '\r' {
			continue
		}
		places = append(places, Place{offset, Point{line, column}, units})
		if column, units = column+1, units+utf16.RuneLen(r); r == '\n' || r == '\r' {
			line, column, units = line+1, 1, 0
		}
	}
	return append(places, Place{len(text), Point{line, column}, units})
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
	onlyBreaks = []string{"\r", "\n", "x"}
	malformed  = []string{"a", "\n", "\x80", "\xE2\x82", "\xF0\x9F\x98", "\xED\xA0\x80", "\xFF", "😀", BOM}
)

func TestEveryMapperAgreesWithTheNaiveVersion(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		text, afterMark := "", 0
		if seed%4 == 0 {
			text = BOM
		}
		for range random.IntN(6) {
			text += randomText(random, [][]string{shortLines, longLines, onlyBreaks, malformed}[random.IntN(4)], random.IntN(150))
		}
		if strings.HasPrefix(text, BOM) {
			afterMark = len(BOM)
		}
		offsets := make([]int, 1<<random.IntN(9))
		for i := range offsets {
			offsets[i] = random.IntN(len(text)+5) - 2
		}
		data := []byte(text)
		for name, c := range map[string]struct {
			*Mapper
			start int
		}{
			"file":             {ForFile(data, data, nil), afterMark},
			"file with breaks": {ForFile(data, data, AppendBreaks(nil, text, 0, len(text))), afterMark},
			"buffer":           {ForBuffer(data), 0},
			"buffer with CRs":  {ForBufferWithCRs(data), 0},
		} {
			text := text
			if c.KeepsCRs() {
				text = strings.ReplaceAll(text, "\r", " ")
			}
			all, together, near := placesOf(text, c.start), c.Places(offsets), c.At(0)
			for i, offset := range offsets {
				n := sort.Search(len(all), func(i int) bool { return all[i].Offset >= min(offset, len(text)) })
				want, floor := all[n], all[n].Offset
				if n > 0 && floor > offset {
					floor = all[n-1].Offset
				}
				near = c.Seek(near, offset)
				if together[i] != want || near != want || c.At(offset) != want || c.Floor(offset) != floor || c.Offset(want.Line, want.Units) != want.Offset {
					t.Fatalf("seed %d, %s, offset %d: Places %v, Seek %v, At %v, Floor %d, Offset %d; want %v and floor %d",
						seed, name, offset, together[i], near, c.At(offset), c.Floor(offset), c.Offset(want.Line, want.Units), want, floor)
				}
			}
			if !slices.Equal(c.ToStored(offsets), offsets) || !slices.Equal(c.FromStored(offsets), offsets) {
				t.Fatalf("seed %d, %s: offsets into UTF-8 were moved", seed, name)
			}
		}
	}
}

func TestOffsetsIntoUTF16(t *testing.T) {
	// Each piece is one character of the text, whatever stands beside it.
	pieces := [][]uint16{{'a'}, {'\n'}, {'é'}, {'€'}, {0xFEFF}, {0xD83D, 0xDE00}, {0xDC00, 0xDC00}}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		order := []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian}[seed%2]
		data := order.AppendUint16(nil, 0xFEFF)
		stored := []int{len(data)}
		add := func(units ...uint16) {
			for _, unit := range units {
				data = order.AppendUint16(data, unit)
			}
			stored = append(stored, len(data))
		}
		for range random.IntN(40) {
			add(pieces[random.IntN(len(pieces))]...)
			if random.IntN(8) == 0 {
				add([]uint16{0xD800, 0xDC00}[random.IntN(2)])
				add('x')
			}
		}
		if seed%3 == 0 {
			data = append(data, 'a')
			add()
		}
		text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
		if err != nil {
			t.Fatal(err)
		}
		var offsets []int
		for _, p := range placesOf(string(text), 0) {
			offsets = append(offsets, p.Offset)
		}
		slices.Reverse(offsets)
		slices.Reverse(stored)
		m := ForFile(text, data, nil)
		if !slices.Equal(m.ToStored(offsets), stored) || !slices.Equal(m.FromStored(stored), offsets) || m.At(0).Offset != 0 {
			t.Fatalf("seed %d, %x: %v are stored at %v, want %v; and back %v", seed, data, offsets, m.ToStored(offsets), stored, m.FromStored(stored))
		}
	}
}

func TestAFileNeedsNoMemoryForItsLines(t *testing.T) {
	const lines = 4 << 20
	text := bytes.Repeat([]byte("a\n"), lines)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	places := ForFile(text, text, nil).Places([]int{len(text) - 1, 0})
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; spent > 32<<10 || places[0].Point != (Point{lines, 2}) {
		t.Errorf("%d bytes were allocated to find %v", spent, places)
	}
}

func TestABufferFollowsEdits(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		pieces := [][]string{shortLines, longLines, onlyBreaks}[seed%3]
		var text string
		for len(text) < 6*markStride {
			text += randomText(random, pieces, 10)
		}
		m, places := ForBuffer([]byte(text)), placesOf(text, 0)
		for range 150 {
			var frozen *Mapper
			if random.IntN(2) == 0 {
				frozen = m.Freeze()
			}
			// Half of the edits start on a mark, where a CRLF is most easily torn.
			first := random.IntN(len(places))
			if mark := m.marks[random.IntN(len(m.marks))]; random.IntN(2) == 0 {
				first = slices.Index(places, mark)
			}
			last := min(len(places)-1, first+random.IntN([]int{1, 4, 1500}[random.IntN(3)]))
			start, end := places[first].Offset, places[last].Offset
			insert := randomText(random, pieces, random.IntN(3)) + randomText(random, shortLines, random.IntN(2))
			for len(text)+len(insert) < 4*markStride {
				insert += randomText(random, pieces, 500)
			}
			m.Replace(start, end, []byte(insert))
			if frozen != nil && (string(frozen.Text()) != text || frozen.At(len(text)) != places[len(places)-1]) {
				t.Fatalf("seed %d: an edit changed a frozen copy", seed)
			}
			text = text[:start] + insert + text[end:]
			places = placesOf(text, 0)
			if string(m.Text()) != text {
				t.Fatalf("seed %d: the text is wrong after replacing %d to %d", seed, start, end)
			}
			for i := len(places) - 1; i >= 0; i -= 1 + random.IntN(600) {
				if p := places[i]; m.At(p.Offset) != p || m.Offset(p.Line, p.Units) != p.Offset {
					t.Fatalf("seed %d: %+v maps to %v and back to %d", seed, p, m.At(p.Offset), m.Offset(p.Line, p.Units))
				}
			}
			for i := 1; i < len(m.marks); i++ {
				if gap := m.marks[i].Offset - m.marks[i-1].Offset; gap <= 0 || gap > 2*markStride {
					t.Fatalf("seed %d: %d bytes between two marks", seed, gap)
				}
			}
		}
	}
}

func TestOffsetClamps(t *testing.T) {
	m := ForBuffer([]byte("a😀\r\nb\rc"))
	for _, c := range []struct {
		name              string
		line, units, want int
	}{
		{"before the first line", 0, 5, 0},
		{"half a surrogate pair", 1, 2, 1},
		{"past a CRLF line", 1, 99, 5},
		{"past a CR line", 2, 99, 8},
		{"past the last line", 10, 0, 10},
	} {
		if got := m.Offset(c.line, c.units); got != c.want {
			t.Errorf("%s: got offset %d, want %d", c.name, got, c.want)
		}
	}
}

func BenchmarkPlaces(b *testing.B) {
	for name, piece := range map[string]string{"minified": "f(a,b);", "lines": "return f(a, b);\n", "wide": "é€😀"} {
		text := bytes.Repeat([]byte(piece), 1<<20/len(piece))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				ForFile(text, text, nil).Places([]int{len(text) / 2, len(text)})
			}
		})
	}
}
