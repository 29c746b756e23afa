//go:build unix

package testenv

import (
	"os"
	"syscall"
	"testing"
)

// Map returns a file's bytes as a shared mapping that lasts for the test, or nil if the file cannot be mapped.
// Writing to it raises no event, and only the first write to a page moves the file's times.
func Map(t testing.TB, path string) []byte {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil
	}
	mapped, err := syscall.Mmap(int(f.Fd()), 0, int(info.Size()), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil
	}
	t.Cleanup(func() { _ = syscall.Munmap(mapped) })
	return mapped
}
