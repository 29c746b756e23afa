package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
)

const (
	localMagic      = "PK\x03\x04"
	descriptorMagic = "PK\x07\x08"
	localLen        = 30
	// maxDescriptor is the most that follows an entry's data.
	maxDescriptor = 24
	// flagSizesLater says that the sizes are in the descriptor.
	flagSizesLater = 1 << 3
)

const errUnlisted = reason("damaged: the directory does not list it, and its own header gives no size")

// local is the header that stands before an entry's data.
type local struct {
	name          string
	isFolder      bool
	flags, method uint16
	packed, size  uint32
	data          int64
}

// localAfter returns the header that follows an entry's data, unless there is none whose own data starts by a limit.
func (z *zipReader) localAfter(offset, limit int64) *local {
	var room [maxDescriptor + localLen]byte
	n, _ := z.file.ReadAt(room[:], offset) // What cannot be read is no header.
	skipped := bytes.Index(room[:n], []byte(localMagic))
	if skipped < 0 || n-skipped < localLen {
		return nil
	}
	fields, order := room[skipped:], binary.LittleEndian
	offset += int64(skipped + localLen)
	nameLen, extraLen := int64(order.Uint16(fields[26:])), int64(order.Uint16(fields[28:]))
	if offset+nameLen+extraLen > limit {
		return nil
	}
	name := make([]byte, nameLen)
	if n, _ := z.file.ReadAt(name, offset); n < len(name) {
		return nil
	}
	return &local{
		name: cleanName(string(name)), isFolder: bytes.HasSuffix(name, []byte("/")),
		flags: order.Uint16(fields[6:]), method: order.Uint16(fields[8:]), packed: order.Uint32(fields[18:]), size: order.Uint32(fields[22:]),
		data: offset + nameLen + extraLen,
	}
}

// readUnlisted reads the entries that follow each other from an offset, up to the data of the next listed one.
// It returns that one's own header if it comes to it.
func (z *zipReader) readUnlisted(offset, listedData int64) *local {
	for !z.isOver() {
		header := z.localAfter(offset, listedData)
		if header == nil || header.data == listedData {
			return header
		}
		if !z.count() {
			break
		}
		packed, err := z.visitUnlisted(header)
		if err != nil {
			z.refuse(z.in, header.name, err)
		}
		offset = header.data + packed
	}
	return nil
}

// visitUnlisted returns how long the entry's data is, as far as it can tell.
func (z *zipReader) visitUnlisted(header *local) (packed int64, err error) {
	packed = int64(header.packed)
	hasSizes := header.flags&flagSizesLater == 0 && header.packed != math.MaxUint32
	if !hasSizes {
		packed, header.size = 0, 0
	}
	if err := z.admit(header.flags, header.method, uint64(packed), uint64(header.size)); err != nil {
		return packed, err
	}
	e := &Entry{Name: header.name, Size: int64(header.size)}
	switch {
	case hasSizes:
		body := zipMethods[header.method](io.NewSectionReader(z.file, header.data, packed))
		defer body.Close()
		e.body = io.LimitReader(body, e.Size)
	case header.method == zip.Deflate:
		var content []byte
		content, packed, err = z.inflateAt(header.data)
		e.Size, e.body = int64(len(content)), bytes.NewReader(content)
	default:
		var next [len(descriptorMagic)]byte
		if _, _ = z.file.ReadAt(next[:], header.data); string(next[:]) != descriptorMagic {
			return 0, errUnlisted
		}
		return 0, nil
	}
	if header.isFolder && e.Size == 0 {
		return packed, err
	}
	if failure := z.visit(z.in, e); failure != nil {
		return packed, failure
	}
	return packed, err
}

// inflateAt inflates a stream of unknown length, and returns that too.
func (z *zipReader) inflateAt(offset int64) (content []byte, packed int64, err error) {
	source := bufio.NewReader(&counter{io.NewSectionReader(z.file, offset, z.file.Size()), &packed})
	body := newFlate(source)
	defer body.Close()
	room := min(z.budget.room(), LeastAllowance)
	if content, err = io.ReadAll(io.LimitReader(body, room+1)); int64(len(content)) > room {
		content, err = nil, errUnlisted
		z.budget.unpacked += room
	}
	packed -= int64(source.Buffered())
	z.budget.unpacked += max(int64(len(content)), packed)
	return content, packed, err
}
