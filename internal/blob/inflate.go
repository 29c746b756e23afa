package blob

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"math/bits"
	"sync"

	"vyred/ops"
)

// The compressed formats, named like ops.
const (
	Deflate ops.ID = "decode.deflate"
	Zlib    ops.ID = "decode.zlib"
	Gzip    ops.ID = "decode.gzip"
)

// Compression returns the compressed format that data starts like, or "". Its first twelve bytes decide.
func Compression(data []byte) ops.ID {
	switch {
	case len(data) < 6:
		return ""
	case data[0] == 0x1F && data[1] == 0x8B && data[2] == 8:
		return Gzip
	case data[0]&0x8F == 8 && data[1]&0x20 == 0 && (int(data[0])<<8|int(data[1]))%31 == 0 && (data[0] == 0x78 || startsDeflate(data[2:])):
		return Zlib
	case startsDeflate(data):
		return Deflate
	}
	return ""
}

// startsDeflate checks the first block's header, since raw deflate has no magic number.
func startsDeflate(data []byte) bool {
	if len(data) < 10 {
		return false
	}
	bitsAt := func(pos, n int) int {
		return (int(data[pos/8]) | int(data[min(pos/8+1, 9)])<<8) >> (pos % 8) & (1<<n - 1)
	}
	switch bitsAt(1, 2) {
	case 0: // Stored: a length and its complement.
		return data[1]^data[3] == 0xFF && data[2]^data[4] == 0xFF
	case 1: // Fixed codes: text starts with literals, which take eight bits each, the highest first.
		for symbol := range 8 {
			code := int(bits.Reverse8(byte(bitsAt(3+symbol*8, 8))))
			if code < 0x30 { // A match, which repeats what came before.
				return symbol >= 3
			}
			if printable[code-0x30] == 0 {
				return symbol == 0 && (code == 0x30+0x78 || code == 0x30+0x1F)
			}
		}
		return true
	case 2: // Dynamic codes: the code of the code lengths is complete.
		sum := 0
		for i := range 4 + bitsAt(13, 4) {
			if length := bitsAt(17+3*i, 3); length > 0 {
				sum += 128 >> length
			}
		}
		return sum == 128 && bitsAt(3, 5) < 30 && bitsAt(8, 5) < 30
	}
	return false
}

// Readers are reused because each holds a 32 KiB window, and most are given a false start.
var (
	inflaters = sync.Pool{New: func() any { return flate.NewReader(bytes.NewReader(nil)) }}
	unzippers = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

// inflating calls read with a reader of what data decompresses to, unless its header is damaged.
func inflating(format ops.ID, data []byte, read func(io.Reader)) {
	if format == Gzip {
		reader := unzippers.Get().(*gzip.Reader)
		defer unzippers.Put(reader)
		if reader.Reset(bytes.NewReader(data)) == nil {
			read(reader)
		}
		return
	}
	if format == Zlib {
		data = data[min(2, len(data)):]
	}
	reader := inflaters.Get().(io.Reader)
	defer inflaters.Put(reader)
	if reader.(flate.Resetter).Reset(bytes.NewReader(data), nil) == nil {
		read(reader)
	}
}

// Inflate decompresses at most limit bytes, and reports whether there were more. Damage ends the output
// without an error, since a lenient decoder would have used what came before it.
func Inflate(format ops.ID, data []byte, limit int) (out []byte, cut bool) {
	inflating(format, data, func(r io.Reader) { out, _ = io.ReadAll(io.LimitReader(r, int64(limit)+1)) })
	return out[:min(len(out), limit)], len(out) > limit
}

// Damaged reports whether a strict decoder fails within the first limit bytes of its output, and how many it gave.
// Bytes after the stream do no harm.
func Damaged(format ops.ID, data []byte, limit int64) (damaged bool, size int64) {
	var stream io.Reader
	var err error
	switch in := bytes.NewReader(data); format {
	case Gzip:
		var unzipped gzip.Reader
		stream, err = &unzipped, unzipped.Reset(in)
		unzipped.Multistream(false)
	case Zlib:
		stream, err = zlib.NewReader(in)
	default:
		stream = flate.NewReader(in)
	}
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(stream, limit))
	}
	return err != nil, size
}

// CutLen is how much is kept of data that is too long.
const CutLen = 1 << 20

// InflateWhole is Inflate, but holds no more than CutLen bytes of an output that is cut, and no spare copy of one that is
// not. It measures a long output first, and says how many bytes it decompressed in all.
func InflateWhole(format ops.ID, data []byte, limit int) (out []byte, passed int, cut bool) {
	var rest int64
	inflating(format, data, func(r io.Reader) {
		if out, _ = io.ReadAll(io.LimitReader(r, int64(min(limit, CutLen)))); len(out) == min(limit, CutLen) {
			rest, _ = io.Copy(io.Discard, io.LimitReader(r, int64(limit-len(out))+1))
		}
	})
	size := len(out) + int(rest)
	if rest == 0 || size > limit {
		return out, size, size > limit
	}
	out = make([]byte, size)
	inflating(format, data, func(r io.Reader) { _, _ = io.ReadFull(r, out) }) // It gives what it gave before.
	return out, 2 * size, false
}
