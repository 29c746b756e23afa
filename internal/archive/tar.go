package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
)

const (
	blockLen = 512
	// appleDoubleMagic starts the file of attributes that macOS puts beside another, under its name with "._" in front.
	appleDoubleMagic = "\x00\x05\x16\x07"
)

const (
	errNoArchive = reason("neither a tar nor a zip archive")
	errBadHeader = reason("damaged: a header makes no sense")
)

var zeroBlock [blockLen]byte

func octal(field []byte) (int64, error) {
	return strconv.ParseInt(string(bytes.Trim(field, " \x00")), 8, 64)
}

// isTarHeader reports whether a block has the checksum of a header. Old programs summed signed bytes.
func isTarHeader(block []byte) bool {
	if len(block) < blockLen {
		return false
	}
	stored, err := octal(block[148:156])
	if err != nil {
		return false
	}
	var unsigned, signed int64
	for i, b := range block[:blockLen] {
		if 148 <= i && i < 156 {
			b = ' '
		}
		unsigned, signed = unsigned+int64(b), signed+int64(int8(b))
	}
	return stored == unsigned || stored == signed
}

// tarReader finds each header itself and has the library read it. The library would stop at a block of zeros or at
// a damaged header, and npm goes on to the next block.
type tarReader struct {
	*walk
	in     *level
	blocks *bufio.Reader
	// stream reads blocks, and offset counts what that has given.
	stream io.Reader
	offset int64
}

func (w *walk) readTar(in *level, source io.Reader) {
	blocks, release := buffer(source)
	defer release()
	t := &tarReader{walk: w, in: in, blocks: blocks}
	t.stream = &counter{blocks, &t.offset}
	if err := t.readAll(); err != nil {
		w.refuse(in, "", err)
	}
}

func (t *tarReader) readAll() error {
	var (
		damage    error
		zeros     int
		hasHeader bool
	)
	head, _ := t.blocks.Peek(len(appleDoubleMagic)) // An error comes again.
	isAttributes := string(head) == appleDoubleMagic
	for !t.isOver() {
		block, err := t.blocks.Peek(blockLen)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case bytes.Equal(block, zeroBlock[:len(block)]):
			zeros++
		case isTarHeader(block):
			zeros, hasHeader = 0, true
			if err := t.readEntry(block); errors.Is(err, tar.ErrHeader) {
				damage = errBadHeader
			} else if err != nil {
				return err
			}
			block = zeroBlock[:-t.offset&(blockLen-1)]
		case zeros >= 2 && hasHeader:
			// Past the mark of the end, anything may pad an archive.
		case len(block) < blockLen:
			damage = io.ErrUnexpectedEOF
		default:
			damage, zeros = errBadHeader, 0
		}
		switch {
		case err == nil:
		case hasHeader || damage == nil:
			return damage
		case isAttributes:
			return nil
		default:
			return errNoArchive
		}
		if _, err := t.blocks.Discard(len(block)); err != nil {
			return unexpected(err)
		}
		t.offset += int64(len(block))
	}
	return nil
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// readEntry reads the entry that starts with a block, up to its padding.
func (t *tarReader) readEntry(first []byte) error {
	plainEnd := t.offset + blockLen
	if flag := first[156]; flag == tar.TypeXHeader || flag == tar.TypeGNULongName {
		size, _ := octal(first[124:136]) // If it is not octal, the entry is doubted.
		plainEnd += (size+blockLen-1)&^(blockLen-1) + blockLen
	}
	reader := tar.NewReader(t.stream)
	header, err := reader.Next()
	if header == nil {
		return unexpected(err)
	}
	if !t.count() {
		return nil
	}
	e := &Entry{Name: cleanName(header.Name), Size: header.Size, body: reader}
	if why := doubt(header, t.offset > plainEnd); why != "" {
		t.refuse(t.in, e.Name, reason("programs unpack it in different ways, as it "+why))
	}
	switch header.Typeflag {
	case tar.TypeDir, tar.TypeChar, tar.TypeBlock, tar.TypeFifo, tar.TypeXGlobalHeader:
		return nil
	case tar.TypeLink:
		e.Link, e.Size = cleanName(header.Linkname), 0
	case tar.TypeSymlink:
		e.Link, e.Size = linkName(e.Name, header.Linkname), 0
	}
	// Holes take no room in the stream, so no decompressor is charged for them.
	if header.Typeflag == tar.TypeGNUSparse || isSparse(header) {
		if err := t.budget.spend(e.Size); err != nil {
			return err
		}
	}
	if err = t.visit(t.in, e); err == nil && !t.stopped {
		_, err = io.Copy(io.Discard, e)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return reason("damaged: it ends in the middle of " + e.Name)
	}
	return err
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return false
}

// doubt says what lets another program see an entry's name or its end otherwise, if anything does.
func doubt(header *tar.Header, hasSeveralExtensions bool) string {
	switch header.Typeflag {
	case tar.TypeDir:
	case tar.TypeXGlobalHeader:
		if header.PAXRecords["size"] != "" || header.PAXRecords["path"] != "" {
			return "gives all entries a name or a size"
		}
	case tar.TypeLink, tar.TypeSymlink, tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		if header.Size != 0 {
			return "is no file but has a size"
		}
	case 'X', 'N':
		return "is an obsolete kind of extended header"
	default:
		switch {
		case header.Size != 0 && header.Name == "":
			return "is a file without a name"
		case header.Size != 0 && strings.HasSuffix(header.Name, "/"):
			return "is a file with the name of a folder"
		case header.Size != 0 && header.Linkname != "":
			return "is a file with the target of a link"
		case isSparse(header):
			return "is a sparse file"
		case hasSeveralExtensions:
			return "has several extended headers"
		}
	}
	return ""
}
