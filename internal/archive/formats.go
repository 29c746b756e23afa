package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// HeadLen is how much of a file KindOfHead looks at.
const HeadLen = blockLen

const (
	gzipMagic     = "\x1f\x8b\x08"
	emptyZipMagic = "PK\x05\x06"
)

func starts(data []byte, magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }

// KindOfHead returns the kind of archive that a file starts like. Anything compressed is taken for a Tar.
func KindOfHead(head []byte) Kind {
	switch {
	case decompressorOf(head) != nil || isTarHeader(head):
		return Tar
	case starts(head, localMagic) || starts(head, emptyZipMagic):
		return Zip
	}
	return None
}

type decompressor func(io.Reader) io.ReadCloser

func decompressorOf(head []byte) decompressor {
	switch {
	case starts(head, gzipMagic):
		return newGzip
	case starts(head, "\xfd7zXZ\x00"):
		return newXZ
	// The second is a frame to skip, which pzstd starts with.
	case starts(head, "\x28\xb5\x2f\xfd"), len(head) > 0 && head[0]&0xf0 == 0x50 && starts(head[1:], "\x2a\x4d\x18"):
		return newZstd
	case starts(head, "BZh") && len(head) > 4 && (starts(head[4:], "1AY&SY") || starts(head[4:], "\x17rE8P\x90")):
		return newBzip2
	}
	return nil
}

// decoder opens a library's reader when it is first read, and turns its panic into an error.
type decoder struct {
	open    func() (io.Reader, error)
	release func()
	reader  io.Reader
	err     error
}

func (d *decoder) Read(p []byte) (n int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			d.err = fmt.Errorf("the decompressor failed: %v", cause)
			n, err = 0, d.err
		}
	}()
	if d.reader == nil && d.err == nil {
		d.reader, d.err = d.open()
	}
	if d.err == nil {
		n, d.err = d.reader.Read(p)
	}
	if d.err != nil && isWindowError(d.err) {
		d.err = errWindow
	}
	return n, d.err
}

func isWindowError(err error) bool {
	_, isXZs := errors.AsType[*lzma.ErrDictSize](err)
	return isXZs || errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
}

func (d *decoder) Close() error {
	if d.release != nil {
		d.release()
	}
	return nil
}

func newBzip2(packed io.Reader) io.ReadCloser {
	return &decoder{open: func() (io.Reader, error) { return bzip2.NewReader(packed), nil }}
}

func newXZ(packed io.Reader) io.ReadCloser {
	return &decoder{open: func() (io.Reader, error) {
		return xz.ReaderConfig{DictCap: maxWindow}.NewReader(bufio.NewReader(packed))
	}}
}

// zstdReaders keep their windows, which a frame of a few bytes can ask for.
var zstdReaders = sync.Pool{New: func() any {
	// The options are constant and valid, and with them it starts no goroutine and needs no Close.
	reader, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	return reader
}}

func newZstd(packed io.Reader) io.ReadCloser {
	reader := zstdReaders.Get().(*zstd.Decoder)
	return &decoder{
		open: func() (io.Reader, error) { return reader, reader.Reset(packed) },
		release: func() {
			_ = reader.Reset(nil) // It only lets go of the source.
			zstdReaders.Put(reader)
		},
	}
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func newGzip(packed io.Reader) io.ReadCloser {
	members := &gzipMembers{packed: bufio.NewReader(packed), member: gzipReaders.Get().(*gzip.Reader)}
	return &decoder{open: func() (io.Reader, error) { return members, members.next() }, release: func() { gzipReaders.Put(members.member) }}
}

// gzipMembers joins the members of a gzip file. Like gzip itself it ignores what follows the last, and like Python
// it goes on after padding.
type gzipMembers struct {
	packed *bufio.Reader
	member *gzip.Reader
}

func (g *gzipMembers) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if n, err = g.member.Read(p); errors.Is(err, io.EOF) {
			err = g.next()
		}
	}
	return n, err
}

func (g *gzipMembers) next() error {
	for {
		switch head, err := g.packed.Peek(len(gzipMagic)); {
		case err != nil:
			return err
		case head[0] == 0:
			_, _ = g.packed.Discard(1) // It is in the buffer.
		case string(head) == gzipMagic:
			defer g.member.Multistream(false)
			return g.member.Reset(g.packed)
		default:
			return io.EOF
		}
	}
}
