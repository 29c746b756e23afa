package workspace

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"sync"

	"golang.org/x/sys/unix"
)

var listingBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// list appends the folder's entries. It may be called once.
func (d *dir) list(entries []entry) ([]entry, error) {
	// The offsets in a struct linux_dirent64.
	const lengthAt, typeAt, nameAt = 16, 18, 19
	buffer := listingBuffers.Get().(*[32 << 10]byte)
	defer listingBuffers.Put(buffer)
	for {
		var n int
		err := uninterrupted(func() (err error) {
			n, err = unix.Getdents(d.fd, buffer[:])
			return err
		})
		if err != nil || n == 0 {
			return entries, err
		}
		for rest := buffer[:n]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
			name := rest[nameAt:][:bytes.IndexByte(rest[nameAt:], 0)]
			if string(name) == "." || string(name) == ".." {
				continue
			}
			e := entry{name: string(name), hasKind: rest[typeAt] == unix.DT_REG || rest[typeAt] == unix.DT_DIR}
			if rest[typeAt] == unix.DT_DIR {
				e.kind = fs.ModeDir
			}
			entries = append(entries, e)
		}
	}
}
