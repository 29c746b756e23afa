//go:build unix

package backend

import (
	"os"

	"golang.org/x/sys/unix"
)

// sharedMemory is a sparse file with no name, mapped by both processes.
type sharedMemory struct {
	bytes []byte
	// file is nil in the worker.
	file *os.File
}

func createSharedMemory(size int) (*sharedMemory, error) {
	file, err := namelessFile()
	if err != nil {
		return nil, err
	}
	var m *sharedMemory
	if err = file.Truncate(int64(size)); err == nil {
		m, err = mapSharedMemory(file.Fd(), size)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	m.file = file
	return m, nil
}

func mapSharedMemory(handle uintptr, size int) (*sharedMemory, error) {
	bytes, err := unix.Mmap(int(handle), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return &sharedMemory{bytes: bytes}, err
}

// commit has nothing to do: a page comes into being when it is touched.
func (*sharedMemory) commit(extent) error { return nil }

func (m *sharedMemory) unmap() {
	_ = unix.Munmap(m.bytes) // It fails only for memory that Mmap did not give.
	m.file.Close()
}
