package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

const (
	directoryMagic = "PK\x01\x02"
	flagEncrypted  = 1 << 0
)

var zipMethods = map[uint16]decompressor{
	zip.Store: io.NopCloser, zip.Deflate: newFlate, 12: newBzip2, 93: newZstd, 95: newXZ,
}

var flateReaders = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func newFlate(packed io.Reader) io.ReadCloser {
	reader := flateReaders.Get().(io.ReadCloser)
	return &decoder{
		open:    func() (io.Reader, error) { return reader, reader.(flate.Resetter).Reset(packed, nil) },
		release: func() { flateReaders.Put(reader) },
	}
}

// zipReader reads the entries that the directory lists, and those that only a program which streams would find.
type zipReader struct {
	*walk
	in   *level
	file *io.SectionReader

	listed  []*zip.File
	listErr error
}

func openZip(file *io.SectionReader) *zipReader {
	z := &zipReader{file: io.NewSectionReader(&window{file: file}, 0, file.Size())}
	guard := &directoryGuard{ReaderAt: z.file, isOn: true}
	directory, err := zip.NewReader(guard, file.Size())
	if guard.isOn = false; directory == nil {
		z.listErr = unexpected(err)
		if errors.Is(err, zip.ErrFormat) {
			z.listErr = reason("damaged: its directory is missing or makes no sense")
		}
		return z
	}
	for method, decompress := range zipMethods {
		directory.RegisterDecompressor(method, zip.Decompressor(decompress))
	}
	z.listed = directory.File
	return z
}

func (z *zipReader) read(w *walk, in *level) {
	z.walk, z.in = w, in
	if z.listErr != nil {
		z.refuse(in, "", z.listErr)
	}
	type located struct {
		*zip.File
		data int64
	}
	var files []located
	for _, f := range z.listed {
		if data, err := f.DataOffset(); err == nil {
			files = append(files, located{f, data})
		} else if z.count() {
			z.refuse(in, cleanName(f.Name), unexpected(err))
		}
	}
	slices.SortStableFunc(files, func(a, b located) int { return cmp.Compare(a.data, b.data) })
	var end int64
	for _, f := range files {
		names := []string{cleanName(f.Name), unicodeName(f.Extra)}
		if own := z.readUnlisted(end, f.data); own != nil {
			names = append(names, own.name)
		}
		for i, name := range names {
			if name != "" && !slices.Contains(names[:i], name) && z.count() {
				z.readListed(f.File, name, f.data)
			}
		}
		if z.isOver() {
			return
		}
		end = max(end, f.data+int64(min(f.CompressedSize64, uint64(z.file.Size()))))
	}
	z.readUnlisted(end, z.file.Size()+1)
}

// unicodeName returns the name in Info-ZIP's extra field, which unzip and Python prefer, if there is one.
func unicodeName(extra []byte) string {
	const id, versionAndChecksum = 0x7075, 5
	for len(extra) >= 4 {
		field := extra[4:min(4+int(binary.LittleEndian.Uint16(extra[2:])), len(extra))]
		if binary.LittleEndian.Uint16(extra) == id && len(field) > versionAndChecksum {
			return cleanName(string(field[versionAndChecksum:]))
		}
		extra = extra[4+len(field):]
	}
	return ""
}

// admit returns why an entry cannot be read, or charges it to the budget. Entries may overlap, so the packed size counts too.
func (z *zipReader) admit(flags, method uint16, packed, size uint64) error {
	switch {
	case flags&flagEncrypted != 0:
		return errEncrypted
	case zipMethods[method] == nil:
		return reason(fmt.Sprintf("compressed by method %d of zip, which cannot be read", method))
	case method != zip.Store && method != zip.Deflate && z.budget.spend(setupCost) != nil:
		return errTooLarge
	}
	return z.budget.spend(int64(max(packed, size)))
}

func (z *zipReader) readListed(f *zip.File, name string, data int64) {
	if strings.HasSuffix(f.Name, "/") && f.UncompressedSize64 == 0 && name == cleanName(f.Name) {
		return
	}
	if err := z.visitListed(f, name, data); err != nil {
		z.refuse(z.in, name, err)
	}
}

func (z *zipReader) visitListed(f *zip.File, name string, data int64) error {
	if err := z.admit(f.Flags, f.Method, f.CompressedSize64, f.UncompressedSize64); err != nil {
		return err
	}
	body, err := f.Open()
	if err != nil {
		return unexpected(err)
	}
	defer body.Close()
	e := &Entry{Name: name, Size: int64(f.UncompressedSize64), body: body}
	if f.Method == zip.Store {
		e.section = io.NewSectionReader(z.file, data, int64(f.CompressedSize64))
	}
	// Some programs make a link of it, and others a file.
	if f.Mode()&fs.ModeSymlink != 0 && e.Size <= maxName {
		text, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		e.Link, e.body = linkName(name, string(text)), bytes.NewReader(text)
	}
	return z.visit(z.in, e)
}

// directoryGuard stops the library from listing more entries than the limit, which would all be in memory at once.
type directoryGuard struct {
	io.ReaderAt
	isOn    bool
	records int
	bytes   int64
}

func (g *directoryGuard) ReadAt(p []byte, offset int64) (int, error) {
	n, err := g.ReaderAt.ReadAt(p, offset)
	if g.isOn {
		// The search for the directory reads up to 66 KiB of it twice. The walk's own count is exact.
		const slack = 2000
		g.records, g.bytes = g.records+bytes.Count(p[:n], []byte(directoryMagic)), g.bytes+int64(n)
		if g.records > MaxEntries+slack {
			return 0, errTooMany
		}
		if g.bytes > maxHeld {
			return 0, reason(fmt.Sprintf("has a directory larger than the limit of %d MiB", maxHeld>>20))
		}
	}
	return n, err
}

// window spares the system calls for small reads that lie close together.
type window struct {
	file  io.ReaderAt
	start int64
	held  []byte
}

func (w *window) ReadAt(p []byte, offset int64) (int, error) {
	const size = 16 << 10
	if len(p) >= size {
		return w.file.ReadAt(p, offset)
	}
	if offset < w.start || offset+int64(len(p)) > w.start+int64(len(w.held)) {
		w.held = slices.Grow(w.held[:0], size)[:size]
		n, err := w.file.ReadAt(w.held, offset)
		if w.start, w.held = offset, w.held[:n]; n < len(p) {
			return copy(p, w.held), err
		}
	}
	return copy(p, w.held[offset-w.start:]), nil
}
