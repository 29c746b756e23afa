//go:build unix

package workspace

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// exactStamps says that a stamp has an inode and a change time, so an equal stamp means equal content.
const exactStamps = true

// dir is an open folder. Naming files relative to it spares the kernel a walk down the path for each.
type dir struct{ fd int }

// anywhere takes absolute paths for names.
var anywhere = dir{fd: unix.AT_FDCWD}

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func openAt(at int, name string, flags int, follow bool) (fd int, err error) {
	if !follow {
		flags |= unix.O_NOFOLLOW
	}
	err = uninterrupted(func() (err error) {
		fd, err = unix.Openat(at, name, flags|unix.O_RDONLY|unix.O_CLOEXEC, 0)
		return err
	})
	return fd, err
}

func openDir(path string) (dir, error) {
	fd, err := openAt(unix.AT_FDCWD, path, unix.O_DIRECTORY, true)
	return dir{fd: fd}, err
}

func (d *dir) close() { _ = unix.Close(d.fd) }

func (d *dir) stat(name string, follow bool) (info, error) {
	flags := unix.AT_SYMLINK_NOFOLLOW
	if follow {
		flags = 0
	}
	var st unix.Stat_t
	err := uninterrupted(func() error { return unix.Fstatat(d.fd, name, &st, flags) })
	return infoOf(&st), err
}

// open does not wait, even if a FIFO has just taken the file's place.
func (d *dir) open(name string, follow bool) (handle, error) {
	fd, err := openAt(d.fd, name, unix.O_NONBLOCK|unix.O_NOCTTY, follow)
	return handle(fd), err
}

// handle is an open file, without the poller and finalizer that an os.File would cost.
type handle int

func (h handle) read(into []byte) (n int, err error) {
	err = uninterrupted(func() (err error) {
		n, err = unix.Read(int(h), into)
		return err
	})
	return max(n, 0), err
}

func (h handle) readAt(into []byte, offset int64) (n int, err error) {
	err = uninterrupted(func() (err error) {
		n, err = unix.Pread(int(h), into, offset)
		return err
	})
	return max(n, 0), err
}

func (h handle) stat() (info, error) {
	var st unix.Stat_t
	err := uninterrupted(func() error { return unix.Fstat(int(h), &st) })
	return infoOf(&st), err
}

func (h handle) close() { _ = unix.Close(int(h)) }

//nolint:unconvert // The types of these fields differ between systems.
func infoOf(st *unix.Stat_t) info {
	found := info{names: uint64(st.Nlink), stamp: stamp{
		identity: identity{uint64(st.Dev), uint64(st.Ino)},
		size:     st.Size, modified: st.Mtim.Nano(), changed: st.Ctim.Nano(),
	}}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		found.kind = fs.ModeDir
	case unix.S_IFLNK:
		found.kind = fs.ModeSymlink
	case unix.S_IFIFO:
		found.kind = fs.ModeNamedPipe
	case unix.S_IFSOCK:
		found.kind = fs.ModeSocket
	default:
		found.kind = fs.ModeDevice
	}
	return found
}
