package flow

import (
	"bytes"
	"compress/bzip2"
	"encoding/ascii85"
	"io"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/value"
	"vyred/ops"
)

// Steps that only these languages have idioms for.
const (
	stepROT13    ops.ID = "decode.rot13"
	stepBase85   ops.ID = "decode.base85"
	stepUUEncode ops.ID = "decode.uuencode"
	stepBzip2    ops.ID = "decode.bzip2"
	// StepLZMA is recorded in a chain and never taken.
	StepLZMA ops.ID = "decode.lzma"
)

// Decode returns the action of a function that applies an op or a decompression to its first argument.
func Decode(op ops.ID) Action {
	return func(r *Reader, c *Call) Value {
		d := r.bytes(c.Arg(0))
		if d == nil {
			d = value.Unknown(nil)
		}
		return TextOf(r.Decode(d, op))
	}
}

// The commonest decoders.
var (
	Base64 = Decode(ops.DecodeBase64JS)
	Base32 = Decode(ops.DecodeBase32)
	Hex    = Decode(ops.DecodeHex)
	Gunzip = Decode(value.StepGzip)
	Unzlib = Decode(value.StepZlib)
	// Inflate is for deflate with no header.
	Inflate = Decode(value.StepInflate)
)

// Opaque returns the action of a decoder whose result is not worked out.
func Opaque(step ops.ID) Action {
	return func(r *Reader, c *Call) Value {
		var trail *value.Trail
		if d := r.bytes(c.Arg(0)); d != nil {
			trail = d.Trail
		}
		return TextOf(value.Unknown(trail.Then(step)))
	}
}

func onHost(step ops.ID, apply func(data []byte) []byte) Action {
	return func(r *Reader, c *Call) Value { return TextOf(r.transform(r.bytes(c.Arg(0)), step, apply)) }
}

// ROT13 is the action of a function that rotates letters by half the alphabet.
var ROT13 = onHost(stepROT13, eachByte(func(_ int, c byte) byte {
	if !blob.IsLetter(c) {
		return c
	}
	return c&0x20 | ('A' + (c&^0x20-'A'+13)%26)
}))

// ASCII85 is the action of a function that decodes Adobe's base 85.
var ASCII85 = onHost(stepBase85, fromASCII85)

func fromASCII85(data []byte) []byte {
	data = bytes.TrimSuffix(bytes.TrimPrefix(data, []byte("<~")), []byte("~>"))
	// What came before a damaged part is still worth a look.
	out, _ := io.ReadAll(ascii85.NewDecoder(bytes.NewReader(data)))
	return out
}

// Base85 is the action of a function that decodes the base 85 of RFC 1924.
var Base85 = onHost(stepBase85, func(data []byte) []byte {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	return fromASCII85(eachByte(func(_ int, c byte) byte { return byte('!' + strings.IndexByte(digits, c)) })(data))
})

// UUDecode is the action of a function that decodes uuencoded lines.
var UUDecode = onHost(stepUUEncode, func(data []byte) (out []byte) {
	for line := range bytes.Lines(data) {
		end := len(out) + int((line[0]-' ')&63)
		for rest := line[1:]; len(rest) >= 4; rest = rest[4:] {
			a, b, c, d := (rest[0]-' ')&63, (rest[1]-' ')&63, (rest[2]-' ')&63, (rest[3]-' ')&63
			out = append(out, a<<2|b>>4, b<<4|c>>2, c<<6|d)
		}
		out = out[:min(end, len(out))]
	}
	return out
})

// Bunzip2 is the action of a function that decompresses bzip2.
func Bunzip2(r *Reader, c *Call) Value {
	return TextOf(r.transform(r.bytes(c.Arg(0)), stepBzip2, func(data []byte) []byte {
		limit := max(64*len(data), 1<<20)
		out, _ := io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(data)), int64(limit)))
		// Even a short stream may cost a whole block's work.
		if r.Work += 1<<14 + len(out)>>2; len(out) == limit {
			r.Stop(c.Whole, "decoding stopped at the limit on decoded bytes: 64 times the compressed size, or 1 MiB")
		}
		return out
	}))
}
