package position

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

// shortStretch is the most bytes that are quicker to step through than to search.
const shortStretch = 48

// advance counts on from a place to the first one at or after an offset.
func (m *Mapper) advance(p Place, offset int) Place {
	if offset-p.Offset > shortStretch {
		end := m.Floor(offset)
		p = m.alongLine(m.toLastLine(p, end), end)
	}
	for p.Offset < offset {
		if isPlain(m.text[p.Offset]) {
			p = p.pastASCII(1)
		} else {
			p = m.step(p)
		}
	}
	return p
}

// isPlain reports whether a byte is a character that is sure to end no line.
func isPlain(c byte) bool { return c > '\r' && c < utf8.RuneSelf }

func allPlain(text []byte) bool {
	for _, c := range text {
		if !isPlain(c) {
			return false
		}
	}
	return true
}

func (p Place) pastASCII(n int) Place {
	return Place{p.Offset + n, Point{p.Line, p.Column + n}, p.Units + n}
}

// step moves over one character or line break.
func (m *Mapper) step(p Place) Place {
	switch c := m.text[p.Offset]; {
	case c == '\r' && m.keepsCRs:
		return p.pastASCII(1)
	case c == '\r' && p.Offset+1 < len(m.text) && m.text[p.Offset+1] == '\n':
		return lineStart(p.Offset+2, p.Line+1)
	case c == '\n' || c == '\r':
		return lineStart(p.Offset+1, p.Line+1)
	case c < utf8.RuneSelf:
		return p.pastASCII(1)
	}
	r, size := utf8.DecodeRune(m.text[p.Offset:])
	return Place{p.Offset + size, Point{p.Line, p.Column + 1}, p.Units + utf16.RuneLen(r)}
}

// toLastLine moves past the last line break before end, if there is one.
func (m *Mapper) toLastLine(p Place, end int) Place {
	passed := m.text[p.Offset:end]
	lines := bytes.Count(passed, []byte("\n"))
	if !m.keepsCRs && bytes.IndexByte(passed, '\r') >= 0 {
		lines += bytes.Count(passed, []byte("\r")) - bytes.Count(passed, []byte("\r\n"))
	}
	if lines == 0 {
		return p
	}
	// Lines of minified code are passed in strides, since only a forward search is vectorized.
	const stride = 512
	for end-p.Offset > stride && bytes.IndexByte(m.text[end-stride:end], '\n') < 0 && bytes.IndexByte(m.text[end-stride:end], '\r') < 0 {
		end -= stride
	}
	for m.text[end-1] != '\n' && (m.text[end-1] != '\r' || m.keepsCRs) {
		end--
	}
	return lineStart(end, p.Line+lines)
}

// alongLine moves to an offset between two characters of the same line.
func (m *Mapper) alongLine(p Place, end int) Place {
	characters, pairs := 0, 0
	for rest := m.text[p.Offset:end]; len(rest) > 0; {
		if rest[0] < utf8.RuneSelf {
			n := asciiLen(rest)
			characters, rest = characters+n, rest[n:]
			continue
		}
		_, size := utf8.DecodeRune(rest)
		if characters, rest = characters+1, rest[size:]; size == utf8.UTFMax {
			pairs++
		}
	}
	return Place{end, Point{p.Line, p.Column + characters}, p.Units + characters + pairs}
}

// asciiLen returns how many bytes of ASCII a text starts with.
func asciiLen(text []byte) int {
	const highBits = 0x8080808080808080
	words, rest := binary.LittleEndian, text
	for len(rest) >= 32 && (words.Uint64(rest)|words.Uint64(rest[8:])|words.Uint64(rest[16:])|words.Uint64(rest[24:]))&highBits == 0 {
		rest = rest[32:]
	}
	for len(rest) > 0 && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}
