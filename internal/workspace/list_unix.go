//go:build unix && !linux

package workspace

import (
	"os"

	"golang.org/x/sys/unix"
)

// list appends the folder's entries. It may be called once.
func (d *dir) list(entries []entry) ([]entry, error) {
	fd, err := unix.FcntlInt(uintptr(d.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return entries, err
	}
	f := os.NewFile(uintptr(fd), ".")
	defer f.Close()
	names, err := f.Readdirnames(-1)
	return appendNames(entries, names), err
}
