package flow

import (
	"bytes"
	"compress/bzip2"
	"io"
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/value"
	"vyred/ops"
)

// Steps that only these languages have idioms for.
const (
	stepROT13    ops.ID = "decode.rot13"
	stepBzip2    ops.ID = "decode.bzip2"
	StepBase85   ops.ID = "decode.base85"
	StepUUEncode ops.ID = "decode.uuencode"
	// StepLZMA is recorded in a chain and never taken.
	StepLZMA ops.ID = "decode.lzma"
)

// Reading says what an engine makes of the input of a decoder. It returns an input from which the op gives the
// same, or false where the engine throws or fails. It leaves its argument as it is.
type Reading func(data []byte) (clean []byte, ok bool)

// Decode returns the action of a function that applies an op to its first argument. A nil Reading takes any input
// as the op does.
func Decode(op ops.ID, read Reading) Action {
	return func(r *Reader, c *Call) Value {
		// Escapes in a literal are found whatever becomes of it.
		if !value.IsEscaping(op) {
			r.sensed++
		}
		d := r.bytes(c.Arg(0))
		if read != nil && !d.Unknown() && (!d.Partial || value.IsEscaping(op)) {
			data := r.Value(d)
			if !r.affords(len(data)) {
				return TextOf(value.Unknown(d.Trail.Then(op).Or(value.Abandoned(limitWork))))
			}
			r.Work += len(data) >> 4
			switch clean, ok := read(data); {
			case !ok && d.Partial:
				return TextOf(value.Unknown(d.Trail.ThenUnknown(op)))
			case !ok:
				return TextOf(value.Unknown(d.Trail.Then(op)))
			case !bytes.Equal(clean, data):
				d = d.With(clean)
			}
		}
		return Value{Kind: Text, Data: r.Decode(d, op), Binary: !value.IsEscaping(op)}
	}
}

// Base64 returns the action of a function that decodes base64 as read says.
func Base64(read Reading) Action {
	return Decode(ops.DecodeBase64JS, func(data []byte) ([]byte, bool) {
		clean, ok := read(data)
		// The op itself skips line breaks and stops at the padding.
		digits, _, _ := bytes.Cut(data, []byte("="))
		if ok && bytes.Equal(clean, Without(digits, " \t\r\n")) {
			return data, true
		}
		return clean, ok
	})
}

// Without returns data less some ASCII characters.
func Without(data []byte, characters string) []byte {
	if !bytes.ContainsAny(data, characters) {
		return data
	}
	kept := make([]byte, 0, len(data))
	for _, c := range data {
		if strings.IndexByte(characters, c) < 0 {
			kept = append(kept, c)
		}
	}
	return kept
}

// IsBase64 reports whether a byte is a digit of the alphabet whose last two are extra.
func IsBase64(c byte, extra string) bool {
	return blob.IsLetter(c) || c >= '0' && c <= '9' || strings.IndexByte(extra, c) >= 0
}

// Digits returns the Reading of base64 that fails on any byte but its digits, padding and those that it skips.
func Digits(extra, skipped string) Reading {
	return func(data []byte) ([]byte, bool) {
		digits := bytes.TrimRight(Without(data, skipped), "=")
		for _, c := range digits {
			if !IsBase64(c, extra) {
				return nil, false
			}
		}
		return digits, len(digits)%4 != 1
	}
}

// AnyDigits returns the Reading of base64 that skips all but its digits.
func AnyDigits(extra string) Reading {
	return func(data []byte) ([]byte, bool) {
		digits := make([]byte, 0, len(data))
		for _, c := range data {
			if IsBase64(c, extra) {
				digits = append(digits, c)
			}
		}
		return digits, true
	}
}

// IsHex reports whether a byte is a hex digit.
func IsHex(c byte) bool { return c >= '0' && c <= '9' || c >= 'a' && c <= 'f' || c >= 'A' && c <= 'F' }

// HexPairs is the Reading of hex that takes only whole pairs of digits.
func HexPairs(data []byte) ([]byte, bool) {
	for _, c := range data {
		if !IsHex(c) {
			return nil, false
		}
	}
	return data, len(data)%2 == 0
}

// PaddedBase32 is the Reading of base32 that takes only whole groups in upper case.
func PaddedBase32(data []byte) ([]byte, bool) {
	digits := bytes.TrimRight(data, "=")
	padding := len(data) - len(digits)
	return data, len(data)%8 == 0 && padding < 7 && padding != 2 && padding != 5 && len(bytes.Trim(digits, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")) == 0
}

// WholePercents is the Reading of percent-encoding that fails on a sign without its two digits.
func WholePercents(data []byte) ([]byte, bool) {
	for i, c := range data {
		if c == '%' && (i+2 >= len(data) || !IsHex(data[i+1]) || !IsHex(data[i+2])) {
			return nil, false
		}
	}
	return data, true
}

// The commonest decoders.
var (
	Hex    = Decode(ops.DecodeHex, HexPairs)
	Gunzip = decompress(value.StepGzip)
	Unzlib = decompress(value.StepZlib)
	// Inflate is for deflate with no header.
	Inflate = decompress(value.StepInflate)
)

// decompress returns the action of a function that fails on a damaged stream.
func decompress(step ops.ID) Action {
	return func(r *Reader, c *Call) Value {
		return Decode(step, func(data []byte) ([]byte, bool) {
			in := blob.Narrow(data)
			// PHP hands zlib the zero that ends its strings too.
			if r.checker.StringOperators {
				in = append(slices.Clip(in), 0)
			}
			return data, !r.Damaged(step, in)
		})(r, c)
	}
}

// Streamed returns the action of a reader that decompresses, and gives what comes before any damage.
func Streamed(step ops.ID) Action { return Decode(step, nil) }

// Opaque returns the action of a decoder whose result is not worked out.
func Opaque(step ops.ID) Action {
	return func(r *Reader, c *Call) Value {
		r.sensed++
		return TextOf(value.Unknown(r.bytes(c.Arg(0)).Trail.Then(step)))
	}
}

// OnHost returns the action of a decoder that has no op.
func OnHost(step ops.ID, apply func(data []byte) ([]byte, bool)) Action {
	return func(r *Reader, c *Call) Value {
		v := r.Transform(c.Arg(0), step, apply)
		v.Binary = step != stepROT13
		return v
	}
}

// ROT13 is the action of a function that rotates letters by half the alphabet.
var ROT13 = OnHost(stepROT13, EachByte(func(c byte) byte {
	switch {
	case c >= 'a' && c <= 'm', c >= 'A' && c <= 'M':
		return c + 13
	case blob.IsLetter(c):
		return c - 13
	}
	return c
}))

// FromUU returns the bytes that groups of four uuencoded characters stand for.
func FromUU(out, groups []byte) []byte {
	for ; len(groups) >= 4; groups = groups[4:] {
		a, b, c, d := UUValue(groups[0]), UUValue(groups[1]), UUValue(groups[2]), UUValue(groups[3])
		out = append(out, a<<2|b>>4, b<<4|c>>2, c<<6|d)
	}
	return out
}

// UUValue returns the six bits of a uuencoded character.
func UUValue(c byte) byte { return (c - ' ') & 63 }

// Bunzip2 is the action of a function that decompresses bzip2.
func Bunzip2(r *Reader, c *Call) Value {
	return OnHost(stepBzip2, func(data []byte) ([]byte, bool) {
		// Even a short stream may cost a whole block's work.
		const block = 1 << 14
		limit := int64(engine.DecodableFrom(len(data)))
		if r.Work += block; !r.CanFold() {
			r.stopOnce(limitWork)
			return nil, false
		}
		for !r.CanHold(int(4*limit)) && limit > 0 {
			limit /= 2
		}
		out, err := io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(blob.Narrow(data))), limit))
		if r.Work += len(out) >> 2; int64(len(out)) == limit {
			r.stopOnce(engine.LimitBytes)
		}
		// Bytes after the stream do no harm.
		return out, err == nil || strings.Contains(err.Error(), "continuation file")
	})(r, c)
}
