package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// A cell is the smallest piece that clipping keeps or drops.
type cell struct {
	text    string
	columns int
	style   Style
}

// A row is a line of hostile text made safe to print.
type row []cell

var ellipsis = cell{"…", 1, Dim}

// longestNamedRun is how many unprintable characters in a row are named one by one.
const longestNamedRun = 3

func newRow(s string, style Style) row {
	var cells row
	for s != "" {
		text, size, named := glyph(s)
		switch {
		case s[0] == '\t':
			cells = append(cells, cell{"  ", 2, style})
		case named:
			if count, length := namedRun(s); count > longestNamedRun {
				text, size = fmt.Sprintf("<%s unprintable characters>", grouped(int64(count))), length
			}
			cells = append(cells, cell{text, len(text), inverse})
		default:
			cells = append(cells, cell{text, columnsOf(text), style})
		}
		s = s[size:]
	}
	return cells
}

// namedRun measures the unprintable characters that s starts with.
func namedRun(s string) (count, size int) {
	for size < len(s) && s[size] != '\t' {
		r, n := utf8.DecodeRuneInString(s[size:])
		if visible(r) && (r != utf8.RuneError || n > 1) {
			break
		}
		count, size = count+1, size+n
	}
	return count, size
}

func columnsOf(character string) int {
	r, _ := utf8.DecodeRuneInString(character)
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func (r row) columns() int {
	total := 0
	for _, c := range r {
		total += c.columns
	}
	return total
}

// head keeps as much of the row's start as fits, with an ellipsis if that is not all of it.
func (r row) head(columns int) row {
	if r.columns() <= columns {
		return r
	}
	n := 0
	for used := ellipsis.columns; n < len(r) && used+r[n].columns <= columns; n++ {
		used += r[n].columns
	}
	return append(r[:n:n], ellipsis)
}

// tail is head from the other end.
func (r row) tail(columns int) row {
	kept := slices.Clone(r)
	slices.Reverse(kept)
	kept = kept.head(columns)
	slices.Reverse(kept)
	return kept
}

// longestSpan is enough of an encoded literal to recognize it by.
const longestSpan = 60

// fit clips three parts of a line to a width. The middle one is the point, so it gives way last,
// but its neighbours keep enough room to show how it is used.
func fit(before, span, after row, columns int) (row, row, row) {
	span = span.head(min(longestSpan, columns-min(before.columns(), columns/3)-min(after.columns(), columns/8)))
	spare := columns - span.columns()
	before = before.tail(spare - min(after.columns(), spare/3))
	return before, span, after.head(spare - before.columns())
}

func (t Terminal) paintRow(r row) string {
	var out, run strings.Builder
	for i, c := range r {
		run.WriteString(c.text)
		if i+1 == len(r) || r[i+1].style != c.style {
			out.WriteString(t.Paint(c.style, run.String()))
			run.Reset()
		}
	}
	return out.String()
}

// lines splits at LF, CRLF and a lone CR.
func lines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

// preview returns up to limit lines of text, clipped, and how many more there are.
// Blank lines and indentation are dropped, so that padding cannot push a payload out of sight.
func preview(text string, style Style, limit, columns int) (rows []row, more int) {
	for _, line := range lines(text) {
		line = strings.Join(strings.FieldsFunc(line, isBlank), " ")
		switch {
		case line == "":
		case len(rows) == limit:
			more++
		default:
			shown := cut(line, columns*utf8.UTFMax)
			cells := newRow(shown, style)
			if len(shown) < len(line) {
				cells = append(cells, ellipsis)
			}
			rows = append(rows, cells.head(columns))
		}
	}
	return rows, more
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

// cut returns at most n bytes from the start of s, ending between characters.
func cut(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for back := 1; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(s[n]); back++ {
		n--
	}
	return s[:n]
}
