package php

import (
	"bytes"
	"regexp"
	"strconv"
	"unicode/utf8"

	"vyred/internal/lang/flow"
	"vyred/ops"
)

var (
	lenientBase64 = flow.Base64(flow.AnyDigits("+/"))
	// strictBase64 skips white space, and takes either no padding or just enough.
	strictBase64 = flow.Base64(func(data []byte) ([]byte, bool) {
		data = flow.Without(data, " \t\r\n")
		digits, ok := flow.Digits("+/", "")(data)
		return digits, ok && (len(data) == len(digits) || len(data) == (len(digits)+3)/4*4)
	})
)

func base64Decode(r *flow.Reader, c *flow.Call) flow.Value {
	if strict, _ := c.Option(1, "strict"); strict.Num != 0 {
		return strictBase64(r, c)
	}
	return lenientBase64(r, c)
}

// packHex takes what is no digit for a zero, as the op does.
var packHex = flow.Decode(ops.DecodeHex, nil)

func pack(r *flow.Reader, c *flow.Call) flow.Value {
	switch r.Word(c.Arg(0)) {
	case "H*":
		return flow.From(1, packHex)(r, c)
	case "C*", "c*":
		codes := flow.From(1, flow.ListOf)(r, c)
		codes.Span = c.Whole
		return r.Apply(flow.Bytes, codes)
	}
	return flow.Unrelated(r, c)
}

// fromUU decodes lines up to one that is not full. It allows for the line break that starts a heredoc.
func fromUU(data []byte) (out []byte, ok bool) {
	const fullLine = 45
	for line := range bytes.Lines(bytes.TrimLeft(data, "\r\n")) {
		length := int(flow.UUValue(line[0]))
		groups := (length + 2) / 3 * 4
		if groups >= len(line) {
			return nil, false
		}
		if out = flow.FromUU(out, line[1:1+groups])[:len(out)+length]; length < fullLine {
			break
		}
	}
	return out, len(data) > 0
}

var reference = regexp.MustCompile(`&(?:#([0-9]+|[xX][[:xdigit:]]+);|(\w+);)?`)

// readEntities protects from the op what PHP leaves alone: a reference with no semicolon, or to a control
// character. Of the names, it knows that HTML 4 has those of markup, and no other for ASCII.
func readEntities(data []byte) ([]byte, bool) {
	known := true
	clean := reference.ReplaceAllFunc(data, func(written []byte) []byte {
		body := string(bytes.Trim(written, "&;"))
		switch {
		case body == "amp" || body == "lt" || body == "gt" || body == "quot":
			return written
		case body != "" && body[0] == '#':
			digits, base := body[1:], 10
			if digits[0] == 'x' || digits[0] == 'X' {
				digits, base = digits[1:], 16
			}
			code, err := strconv.ParseInt(digits, base, 32)
			if c := rune(code); err == nil && (c >= ' ' && c <= '~' || c == '\t' || c == '\n' || c == '\r' || c >= 0xA0 && utf8.ValidRune(c)) {
				return written
			}
		case body != "":
			known = false
		}
		return append([]byte("&amp;"), written[1:]...)
	})
	return clean, known
}
