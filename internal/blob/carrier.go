package blob

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strings"
)

// Carrier is a binary format that honest code embeds.
type Carrier struct {
	Name string
	// Magic is the length of the signature.
	Magic int
	// Sound is how many bytes hold together as that format. What follows them only wears its label.
	Sound int
}

var carriers = []struct {
	name, magic string
	sound       func(data []byte) int
}{
	{"PNG image", "\x89PNG\r\n\x1a\n", pngLen},
	{"JPEG image", "\xFF\xD8\xFF", through("\xFF\xD9")},
	{"GIF image", "GIF87a", through("\x00;")},
	{"GIF image", "GIF89a", through("\x00;")},
	{"RIFF media", "RIFF", declaredLen(4, binary.LittleEndian, 8)},
	{"WOFF font", "wOFF", declaredLen(8, binary.BigEndian, 0)},
	{"WOFF font", "wOF2", declaredLen(8, binary.BigEndian, 0)},
	{"OpenType font", "OTTO", sfntLen},
	{"TrueType font", "\x00\x01\x00\x00", sfntLen},
	{"WebAssembly", "\x00asm\x01\x00\x00\x00", wasmLen},
	{"PDF document", "%PDF-", through("%%EOF")},
	{"ZIP archive", "PK\x03\x04", through("PK\x05\x06")},
}

// CarrierOf returns the format whose signature data starts with.
func CarrierOf(data []byte) (Carrier, bool) {
	for _, c := range carriers {
		if len(data) >= len(c.magic) && string(data[:len(c.magic)]) == c.magic {
			return Carrier{c.name, len(c.magic), c.sound(data)}, true
		}
	}
	return Carrier{}, false
}

// HasSignature reports whether data starts like a Carrier.
func HasSignature(data []byte) bool {
	for _, c := range carriers {
		if len(data) >= len(c.magic) && data[0] == c.magic[0] && string(data[:len(c.magic)]) == c.magic {
			return true
		}
	}
	return false
}

// through measures a format that ends with a mark. None of them is ever text alone.
func through(mark string) func([]byte) int {
	return func(data []byte) int {
		end := bytes.LastIndex(data, []byte(mark))
		if end < 0 || len(data) < 8 || IsText(data[min(8, end):end]) && !bytes.Contains(data[:end], []byte("endobj")) {
			return 0
		}
		return end + len(mark)
	}
}

func declaredLen(at int, order binary.ByteOrder, extra int) func([]byte) int {
	return func(data []byte) int {
		if len(data) < at+4 || int64(order.Uint32(data[at:]))+int64(extra) > int64(len(data)) {
			return 0
		}
		return int(order.Uint32(data[at:])) + extra
	}
}

func pngLen(data []byte) int {
	for pos := 8; ; {
		if len(data)-pos < 12 || int64(binary.BigEndian.Uint32(data[pos:])) > int64(len(data)-pos-12) {
			return pos
		}
		end := pos + 8 + int(binary.BigEndian.Uint32(data[pos:]))
		if pos == 8 && string(data[12:16]) != "IHDR" || crc32.ChecksumIEEE(data[pos+4:end]) != binary.BigEndian.Uint32(data[end:]) {
			return pos
		}
		pos = end + 4
	}
}

func sfntLen(data []byte) (end int) {
	if len(data) < 12 {
		return 0
	}
	for i := range int(binary.BigEndian.Uint16(data[4:])) {
		entry := 12 + 16*i
		if entry+16 > len(data) {
			return 0
		}
		tableEnd := int64(binary.BigEndian.Uint32(data[entry+8:])) + int64(binary.BigEndian.Uint32(data[entry+12:]))
		if tableEnd > int64(len(data)) {
			return 0
		}
		end = max(end, int(tableEnd))
	}
	return end
}

func wasmLen(data []byte) int {
	const lastSection = 13
	pos := 8
	for pos < len(data) && data[pos] <= lastSection {
		size, n := binary.Uvarint(data[pos+1:])
		if n <= 0 || size > uint64(len(data)-pos-1-n) {
			return 0
		}
		pos += 1 + n + int(size)
	}
	return pos
}

// SourceMap reports whether data is a source map, and returns it without the sources that it quotes and
// its mappings. Anything else in it is as suspect as in other JSON.
func SourceMap(data []byte) (rest []byte, ok bool) {
	if len(data) == 0 || data[0] != '{' {
		return nil, false
	}
	if data, ok = dropStrings(data, `"mappings"`); !ok {
		return nil, false
	}
	data, _ = dropStrings(data, `"sourcesContent"`)
	return data, bytes.Contains(data, []byte(`"version"`)) && json.Valid(data)
}

// dropStrings empties the string, or the strings in the array, that a key names.
func dropStrings(data []byte, key string) ([]byte, bool) {
	start := bytes.Index(data, []byte(key))
	if start < 0 {
		return data, false
	}
	pos, list := start+len(key), false
	for ; pos < len(data); pos++ {
		c := data[pos]
		if c == '"' {
			pos += QuotedLen(data[pos:]) - 1
		} else if c != ']' && strings.IndexByte(":[, \t\r\nnul", c) < 0 {
			break
		}
		if list = list || c == '['; c == ']' || c == '"' && !list {
			return slices.Concat(data[:start+len(key)], []byte(`:""`), data[pos+1:]), true
		}
	}
	return data, false
}

// QuotedLen returns the length of the literal that text starts with, from its quote to the next one that no
// backslash escapes, or to the end.
func QuotedLen(text []byte) int {
	for pos := 1; ; {
		i := bytes.IndexByte(text[pos:], text[0])
		if i < 0 {
			return len(text)
		}
		pos += i + 1
		slashes := 0
		for text[pos-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return pos
		}
	}
}
