package engine

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

// cursor walks forward through a text, so that any number of positions cost one pass.
type cursor struct {
	text   []byte
	offset int
	Position
	// wide is the offset in the UTF-16 file that the text was made from, if there is one.
	wide  int
	utf16 bool
	// breaks, if known, holds the offset of the last byte of each line break, and spares reading whole lines.
	breaks []int32
}

// lineBreaks is the lex.Search for cursor.breaks.
func (u *Unit) lineBreaks(dst []int32, from, to int) []int32 {
	for i := from; i < to; i++ {
		if c := u.Text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(u.Text[i+1:], "\n") {
			dst = append(dst, int32(i))
		}
	}
	return dst
}

func (c *cursor) advance(to int) {
	if to <= c.offset {
		return
	}
	if n, _ := slices.BinarySearch(c.breaks, int32(to)); n > 0 && int(c.breaks[n-1]) >= c.offset {
		c.offset, c.Position = int(c.breaks[n-1])+1, Position{n + 1, 1}
		c.advance(to)
		return
	}
	passed := c.text[c.offset:to]
	if c.utf16 {
		for _, b := range passed {
			if b >= 0xF0 {
				c.wide += 4
			} else if utf8.RuneStart(b) {
				c.wide += 2
			}
		}
	}
	lines := bytes.Count(passed, []byte("\n"))
	if bytes.IndexByte(passed, '\r') >= 0 {
		lines += bytes.Count(passed, []byte("\r")) - bytes.Count(passed, []byte("\r\n"))
	}
	// The two halves of a CRLF end one line, even if a position lies between them.
	if passed[0] == '\n' && c.offset > 0 && c.text[c.offset-1] == '\r' {
		lines--
		c.Column, passed = 1, passed[1:]
	}
	if lines > 0 {
		c.Line, c.Column, passed = c.Line+lines, 1, lastLine(passed)
	}
	c.Column += runeCount(passed)
	c.offset = to
}

// lastLine returns what follows the last line break, which text has. Lines of minified code are passed in strides.
func lastLine(text []byte) []byte {
	const stride = 512
	end := len(text)
	for end > stride && bytes.IndexByte(text[end-stride:end], '\n') < 0 && bytes.IndexByte(text[end-stride:end], '\r') < 0 {
		end -= stride
	}
	for text[end-1] != '\n' && text[end-1] != '\r' {
		end--
	}
	return text[end:]
}

// runeCount is utf8.RuneCount, quick on the long ASCII lines of minified code.
func runeCount(text []byte) (count int) {
	for len(text) > 0 {
		size := 8
		if len(text) >= size && binary.LittleEndian.Uint64(text)&0x8080808080808080 == 0 {
			count += size
		} else {
			_, size = utf8.DecodeRune(text)
			count++
		}
		text = text[size:]
	}
	return count
}

// locate fills in the positions of a report whose spans, and Lines, are offsets into text. It
// leaves the spans as offsets into data, the file that text was made from.
func locate(report *Report, text, data []byte, breaks []int32) {
	type mark struct {
		offset   int
		spot     *int
		position *Position
	}
	marks := make([]mark, 0, 4*len(report.Findings)+2*len(report.Suppressions))
	lines := make([]Position, 2*len(report.Findings))
	for i := range report.Findings {
		f := &report.Findings[i]
		marks = append(marks, mark{f.Start, &f.Start, &f.From}, mark{f.End, &f.End, &f.To})
		marks = append(marks, mark{f.Lines.First, nil, &lines[2*i]}, mark{f.Lines.Last, nil, &lines[2*i+1]})
		if f.Fix != nil {
			marks = append(marks, mark{f.Fix.Start, &f.Fix.Start, nil}, mark{f.Fix.End, &f.Fix.End, nil})
		}
	}
	for i := range report.Suppressions {
		s := &report.Suppressions[i]
		marks = append(marks, mark{s.Start, &s.Start, &s.From}, mark{s.End, &s.End, nil})
	}
	slices.SortFunc(marks, func(a, b mark) int { return a.offset - b.offset })
	c := cursor{text: text, Position: Position{1, 1}, wide: 2, utf16: isUTF16(data), breaks: breaks}
	if !c.utf16 && bytes.HasPrefix(text, BOM) {
		c.offset = len(BOM)
	}
	for _, m := range marks {
		c.advance(m.offset)
		if m.position != nil {
			*m.position = c.Position
		}
		if m.spot != nil && c.utf16 {
			*m.spot = min(c.wide, len(data))
		}
	}
	for i := range report.Findings {
		report.Findings[i].Lines = Lines{lines[2*i].Line, lines[2*i+1].Line}
	}
}
