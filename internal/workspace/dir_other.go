//go:build !unix

package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
)

// exactStamps is false where a listing gives no change time. The index is then asked by content alone.
const exactStamps = false

type dir struct{ path string }

// anywhere takes absolute paths for names.
var anywhere dir

func openDir(path string) (dir, error) {
	_, err := os.Stat(path)
	return dir{path}, err
}

func (d *dir) list(entries []entry) ([]entry, error) {
	f, err := os.Open(d.path)
	if err != nil {
		return entries, err
	}
	defer f.Close()
	names, err := f.Readdirnames(-1)
	return appendNames(entries, names), err
}

func (d *dir) close() {}

func (d *dir) stat(name string, follow bool) (info, error) {
	path := filepath.Join(d.path, name)
	if follow {
		return infoOf(os.Stat(path))
	}
	found, err := infoOf(os.Lstat(path))
	if found.kind&fs.ModeIrregular != 0 {
		// A junction is a link. Other reparse points, such as a cloud drive's files, are what they stand for.
		if _, err := os.Readlink(path); err == nil {
			found.kind = fs.ModeSymlink
		} else {
			found.kind &^= fs.ModeIrregular
		}
	}
	return found, err
}

func (d *dir) open(name string, _ bool) (handle, error) {
	f, err := os.Open(filepath.Join(d.path, name))
	return handle{f}, err
}

type handle struct{ file *os.File }

func (h handle) read(into []byte) (int, error) { return h.file.Read(into) }

func (h handle) readAt(into []byte, offset int64) (int, error) { return h.file.ReadAt(into, offset) }

func (h handle) stat() (info, error) {
	found, err := infoOf(h.file.Stat())
	found.kind &^= fs.ModeIrregular
	return found, err
}

func (h handle) close() { _ = h.file.Close() }

func infoOf(found fs.FileInfo, err error) (info, error) {
	if err != nil {
		return info{}, err
	}
	modified := found.ModTime().UnixNano()
	return info{kind: found.Mode().Type(), stamp: stamp{size: found.Size(), modified: modified, changed: modified}}, nil
}
