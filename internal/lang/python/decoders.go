package python

import (
	"bytes"
	"encoding/binary"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"

	"vyred/internal/lang/flow"
	"vyred/internal/value"
	"vyred/ops"
)

// readBase64 skips what is no digit. Padding ends the input only where it completes a group, which the last must be.
func readBase64(extra string) flow.Reading {
	return func(data []byte) ([]byte, bool) {
		digits, padding := make([]byte, 0, len(data)), 0
		for _, c := range data {
			if flow.IsBase64(c, extra) {
				digits, padding = append(digits, c), 0
			} else if c == '=' && len(digits)%4 >= 2 {
				if padding++; len(digits)%4+padding >= 4 {
					return digits, true
				}
			}
		}
		return digits, len(digits)%4 == 0
	}
}

var standardBase64 = flow.Base64(readBase64("+/"))

func b64decode(r *flow.Reader, c *flow.Call) flow.Value {
	data, _ := c.Option(0, "s")
	if extra, given := c.Option(1, "altchars"); given && extra.Kind != flow.Truth {
		pair := r.Word(extra)
		if len(pair) != 2 {
			return r.Apply(flow.Opaque(ops.DecodeBase64JS), data)
		}
		data = r.Apply(func(r *flow.Reader, _ *flow.Call) flow.Value {
			return r.Edit(data, "", func(text []byte) ([]byte, bool) {
				return []byte(strings.NewReplacer(pair[:1], "+", pair[1:], "/").Replace(string(text))), true
			})
		}, data)
	}
	if validate, _ := c.Option(2, "validate"); validate.Num != 0 {
		return r.Apply(flow.Base64(func(text []byte) ([]byte, bool) {
			digits, ok := flow.Digits("+/", "")(text)
			return digits, ok && len(text) == (len(digits)+3)/4*4
		}), data)
	}
	return r.Apply(standardBase64, data)
}

// folding returns a decoder that takes lower case too if its option says so.
func folding(decoder flow.Action) flow.Action {
	return func(r *flow.Reader, c *flow.Call) flow.Value {
		if fold, _ := c.Option(1, "casefold"); fold.Num != 0 {
			return r.Apply(decoder, r.Apply(flow.Upper, c.Arg(0)))
		}
		return decoder(r, c)
	}
}

func readBase16(data []byte) ([]byte, bool) {
	_, ok := flow.HexPairs(data)
	return data, ok && !bytes.ContainsAny(data, "abcdef")
}

// readSpacedHex allows white space between the pairs.
func readSpacedHex(data []byte) ([]byte, bool) {
	const spaces = " \t\n\r\v\f"
	for pairs := range bytes.FieldsFuncSeq(data, func(c rune) bool { return strings.ContainsRune(spaces, c) }) {
		if _, ok := flow.HexPairs(pairs); !ok {
			return nil, false
		}
	}
	return flow.Without(data, spaces), true
}

// fromDigits85 decodes digits that count from zero. The last group is filled with the highest.
func fromDigits85(digits []byte) (out []byte, ok bool) {
	const base, group = 85, 5
	for some := range slices.Chunk(digits, group) {
		sum := uint64(0)
		for i := range group {
			digit := byte(base - 1)
			if i < len(some) {
				digit = some[i]
			}
			if sum = sum*base + uint64(digit); digit >= base || sum > math.MaxUint32 {
				return nil, false
			}
		}
		out = binary.BigEndian.AppendUint32(out, uint32(sum))
		out = out[:len(out)-(group-len(some))]
	}
	return out, true
}

// fromBase85 decodes the base 85 of RFC 1924.
func fromBase85(data []byte) ([]byte, bool) {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	for i, c := range data {
		data[i] = byte(strings.IndexByte(digits, c))
	}
	return fromDigits85(data)
}

func a85decode(r *flow.Reader, c *flow.Call) flow.Value {
	adobe, _ := c.Option(-1, "adobe")
	return flow.OnHost(flow.StepBase85, func(data []byte) ([]byte, bool) {
		if adobe.Num != 0 {
			var framed bool
			if data, framed = bytes.CutSuffix(data, []byte("~>")); !framed {
				return nil, false
			}
			data = bytes.TrimPrefix(data, []byte("<~"))
		}
		var digits []byte
		for _, c := range flow.Without(data, " \t\n\r\v") {
			if c == 'z' && len(digits)%5 == 0 {
				digits = append(digits, 0, 0, 0, 0, 0)
			} else {
				digits = append(digits, c-'!')
			}
		}
		return fromDigits85(digits)
	})(r, c)
}

// fromUULine decodes one line, whose first character gives its length. What it lacks counts as zeros.
func fromUULine(line []byte) ([]byte, bool) {
	if len(line) == 0 {
		return nil, false
	}
	length := int(flow.UUValue(line[0]))
	groups, needed := bytes.Repeat([]byte(" "), (length+2)/3*4), (4*length+2)/3
	for i, c := range line[1:] {
		switch {
		case c == '\n' || c == '\r':
		case c < ' ' || c > '`' || i >= needed && flow.UUValue(c) != 0:
			return nil, false
		case i < needed:
			groups[i] = c
		}
	}
	return flow.FromUU(nil, groups)[:length], true
}

// unzlib picks the format by the window size, as zlib does.
func unzlib(r *flow.Reader, c *flow.Call) flow.Value {
	const maxWindow, eitherHeader = 15, 32
	data, _ := r.Constant(c.Arg(0))
	switch bits, given := c.Option(1, "wbits"); {
	// -zlib.MAX_WBITS
	case given && bits.Kind != flow.Number && bytes.HasPrefix(data, []byte("\x1F\x8B")), bits.Num > maxWindow && bits.Num < eitherHeader:
		return flow.Gunzip(r, c)
	case bits.Num >= eitherHeader && bytes.HasPrefix(data, []byte("\x1F\x8B")):
		return flow.Gunzip(r, c)
	case bits.Num < 0, given && bits.Kind != flow.Number && !bytes.HasPrefix(data, []byte("x")):
		return flow.Inflate(r, c)
	}
	return flow.Unzlib(r, c)
}

func unquote(op ops.ID) flow.Action {
	return func(r *flow.Reader, c *flow.Call) flow.Value {
		return asText(r, flow.Decode(op, nil)(r, c), "replace")
	}
}

var numericReference = regexp.MustCompile(`&#(?:([0-9]+)|[xX]([[:xdigit:]]+));?`)

// readEntities drops the references to control characters and noncharacters, which a browser keeps. It gives up
// where that would join what is left into another reference.
func readEntities(data []byte) (clean []byte, ok bool) {
	for {
		at := numericReference.FindSubmatchIndex(data)
		if at == nil {
			return append(clean, data...), true
		}
		digits, base := at[2:4], 10
		if digits[0] < 0 {
			digits, base = at[4:6], 16
		}
		code, err := strconv.ParseInt(string(data[digits[0]:digits[1]]), base, 32)
		c := rune(code)
		control := c > 0 && c < ' ' && !strings.ContainsRune("\t\n\f\r", c) || c == unicode.MaxASCII
		if err != nil || !control && !unicode.Is(unicode.Noncharacter_Code_Point, c) {
			clean, data = append(clean, data[:at[1]]...), data[at[1]:]
			continue
		}
		const longestName = 32
		clean, data = append(clean, data[:at[0]]...), data[at[1]:]
		if tail := clean[max(0, len(clean)-longestName):]; bytes.LastIndexByte(tail, '&') > bytes.LastIndexAny(tail, "; ") {
			return nil, false
		}
	}
}

// asText takes bytes for UTF-8, with the handler of errors that Python is told to use.
func asText(r *flow.Reader, v flow.Value, errors string) flow.Value {
	if v.Kind != flow.Text {
		return v
	}
	text := r.Edit(v, "", func(data []byte) ([]byte, bool) {
		if utf8.Valid(data) {
			return data, true
		}
		if errors == "replace" {
			replaced, err := encodings.UTF8.NewDecoder().Bytes(data)
			return replaced, err == nil
		}
		return bytes.ToValidUTF8(data, nil), errors == "ignore"
	})
	if text.Binary = false; text.Kind == flow.Unknown && text.Data == nil {
		return flow.Vague(v)
	}
	return text
}

var codecNoise = strings.NewReplacer("_codec", "", "_", "", "-", "", " ", "", ".", "")

// codecName returns the name of a codec without what its aliases differ in.
func codecName(name string) string {
	return codecNoise.Replace(strings.ToLower(name))
}

func codecOf(r *flow.Reader, c *flow.Call) string {
	if codec, given := c.Option(1, "encoding"); given {
		return codecName(r.Word(codec))
	}
	return "utf8"
}

var rawEscapes = &flow.Escapes{Letters: "", Numeric: "uU", Wide: true}

func decode(r *flow.Reader, c *flow.Call) flow.Value {
	v := flow.Same(r, c)
	errors, _ := c.Option(2, "errors")
	switch codec := codecOf(r, c); codec {
	case "base64":
		return standardBase64(r, c)
	case "hex":
		return flow.Hex(r, c)
	case "rot13":
		return flow.ROT13(r, c)
	case "zlib", "zip":
		return flow.Unzlib(r, c)
	case "bz2":
		return flow.Bunzip2(r, c)
	case "unicodeescape", "stringescape", "rawunicodeescape":
		if v.Kind != flow.Text || v.Data.Unknown() {
			return flow.Value{}
		}
		escapes := textEscapes
		if codec == "rawunicodeescape" {
			escapes = rawEscapes
		}
		return r.Unescaped(r.Widened(v.Data), escapes, v.Data.Constant())
	case "utf16", "utf16le", "utf16be", "u16":
		if v.Kind != flow.Text || v.Data.Partial {
			return flow.Value{}
		}
		v = r.Transform(v, value.StepUTF16, func(data []byte) ([]byte, bool) { return fromUTF16(data, codec) })
		v.Binary = false
		return v
	case "latin1", "iso88591", "l1":
		if v.Kind == flow.Text {
			v.Data, v.Binary = r.Widened(v.Data), false
		}
		return v
	case "utf8", "u8":
		return asText(r, v, r.Word(errors))
	}
	return onlyASCII(r, v, false)
}

// onlyASCII is for the codecs that are not worked out. Nearly all leave ASCII as it is.
func onlyASCII(r *flow.Reader, v flow.Value, binary bool) flow.Value {
	if v.Kind == flow.Text {
		v = r.Edit(v, "", func(data []byte) ([]byte, bool) {
			return data, !slices.ContainsFunc(data, func(c byte) bool { return c >= utf8.RuneSelf })
		})
		v.Binary = binary
	}
	return v
}

func fromUTF16(data []byte, codec string) ([]byte, bool) {
	order := binary.ByteOrder(binary.LittleEndian)
	if codec == "utf16be" {
		order = binary.BigEndian
	} else if codec != "utf16le" {
		if rest, marked := bytes.CutPrefix(data, []byte("\xFE\xFF")); marked {
			order, data = binary.BigEndian, rest
		} else {
			data = bytes.TrimPrefix(data, []byte("\xFF\xFE"))
		}
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	text := utf16.Decode(units)
	return []byte(string(text)), len(data)%2 == 0 && slices.Equal(utf16.Encode(text), units)
}

func encode(r *flow.Reader, c *flow.Call) flow.Value {
	v := flow.Same(r, c)
	switch codec := codecOf(r, c); {
	case codec == "rot13":
		return flow.ROT13(r, c)
	case codec == "utf8", codec == "u8":
		v.Binary = v.Kind == flow.Text
		return v
	case codec == "latin1", codec == "iso88591", codec == "l1":
		v = r.Edit(v, "", func(data []byte) (out []byte, ok bool) {
			for _, c := range string(data) {
				if out = append(out, byte(c)); c > math.MaxUint8 {
					return nil, false
				}
			}
			return out, true
		})
		v.Binary = v.Kind == flow.Text
		return v
	case codec == "base64", codec == "hex", strings.HasPrefix(codec, "utf"), codec == "zlib", codec == "bz2":
		return flow.Value{}
	}
	return onlyASCII(r, v, true)
}
