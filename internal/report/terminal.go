package report

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"golang.org/x/term"
)

// Terminal says how text will be shown. The zero value suits a file or a pipe.
type Terminal struct {
	Color bool
	// Columns is the width of the window, or 0 when there is none.
	Columns int
}

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Detect describes where w leads. NO_COLOR and TERM=dumb turn colour off.
func Detect(w io.Writer) Terminal {
	file, _ := w.(*os.File)
	if !IsTerminal(w) || os.Getenv("TERM") == "dumb" || !enableEscapes(file) {
		return Terminal{}
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil || columns == 0 {
		columns = 80
	}
	return Terminal{Color: os.Getenv("NO_COLOR") == "", Columns: columns}
}

// width is how long a line may be before it is clipped.
func (t Terminal) width() int {
	if t.Columns == 0 {
		return 120
	}
	return min(max(t.Columns, 40), 160)
}

// Style is the parameters of an SGR sequence. Only the 16 colours that a theme defines are used, so
// that text reads on light and dark backgrounds.
type Style string

// The styles in use.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "1;31"
	Green   Style = "1;32"
	Yellow  Style = "1;33"
	Blue    Style = "1;34"
	Magenta Style = "35"
	Cyan    Style = "36"
	inverse Style = "7"
)

// Paint returns s, which must be safe to print, in a style.
func (t Terminal) Paint(style Style, s string) string {
	if !t.Color || style == Plain || s == "" {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}

// Count returns "1 file" or "12,345 files".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(int64(n)) + " " + noun
}

func grouped(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Size returns a number of bytes in decimal units.
func Size(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	value, unit := float64(n)/1000, 0
	for ; value >= 999.95 && unit < 3; unit++ {
		value /= 1000
	}
	return fmt.Sprintf("%.1f %cB", value, "kMGT"[unit])
}

// Duration returns d to the precision that a person cares about.
func Duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", max(d.Milliseconds(), 1))
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}
