package report

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"
	"unicode/utf8"

	"vyred/ops"
)

// flushAt bounds the memory that the runs of a huge file take.
const flushAt = 60 << 10

// TokensJSON writes a file's runs as one line of JSON. A large file has millions, so they are
// formatted by hand.
func TokensJSON(w *bufio.Writer, path string, op ops.ID, tokens ops.TokenMap) error {
	head, err := json.Marshal(struct {
		Path string `json:"path"`
		Op   ops.ID `json:"op"`
	}{jsonPath(path), op})
	if err != nil {
		return err
	}
	out := append(appendVisibleJSON(w.AvailableBuffer(), head[:len(head)-1]), `,"runs":[`...)
	for start := 0; start < tokens.Len(); {
		end := tokens.RunEnd(start)
		if start > 0 {
			out = append(out, ',')
		}
		out = append(appendNumber(append(out, '['), int(tokens.At(start))), ',')
		out = append(appendNumber(out, end-start), ']')
		if len(out) >= flushAt {
			if _, err := w.Write(out); err != nil {
				return err
			}
			// The old slice may be the writer's own buffer, which now holds what was written.
			out = w.AvailableBuffer()
		}
		start = end
	}
	_, err = w.Write(append(out, "]}\n"...))
	return err
}

func appendNumber(dst []byte, n int) []byte {
	if n < 10 {
		return append(dst, byte('0'+n))
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

var classStyles = [16]Style{
	ops.String:  "32",
	ops.Number:  "33",
	ops.Comment: "2;3",
	ops.Regex:   "31",
	ops.Unknown: "4;31",
	ops.Text:    Cyan,
}

// Source writes text with each token in its colour. Line breaks and tabs are kept; any other
// character that is not visible is named.
func (t Terminal) Source(w io.Writer, text []byte, tokens ops.TokenMap, isKeyword func([]byte) bool) error {
	out := painter{Writer: bufio.NewWriter(w), color: t.Color}
	source := string(text)
	style, runEnd := Plain, 0
	for i := 0; i < len(source); {
		if i >= runEnd {
			runEnd, style = tokens.RunEnd(i), classStyles[tokens.At(i)]
			if tokens.At(i) == ops.Identifier && isKeyword(text[i:runEnd]) {
				style = Magenta
			}
		}
		r, size := utf8.DecodeRuneInString(source[i:])
		switch {
		case r == '\r' && i+1 < len(source) && source[i+1] == '\n', r == '\ufeff' && i == 0:
		case r == '\n' || r == '\r':
			out.write(Plain, "\n")
		case r == '\t':
			out.write(style, "\t")
		default:
			if shown, _, named := glyph(source[i:]); named {
				out.write(inverse, shown)
			} else {
				out.write(style, shown)
			}
		}
		i += size
	}
	if n := len(source); n > 0 && source[n-1] != '\n' && source[n-1] != '\r' {
		out.write(Plain, "\n")
	}
	return out.Flush()
}

// painter sends an escape sequence only where the style changes. Flush reports any failed write.
type painter struct {
	*bufio.Writer
	color   bool
	current Style
}

func (p *painter) write(style Style, s string) {
	if p.color && style != p.current {
		if p.current != Plain {
			_, _ = p.WriteString("\x1b[0m")
		}
		if style != Plain {
			_, _ = p.WriteString("\x1b[" + string(style) + "m")
		}
		p.current = style
	}
	_, _ = p.WriteString(s)
}
