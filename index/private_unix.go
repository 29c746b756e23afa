//go:build unix

package index

import (
	"fmt"
	"os"
	"syscall"
)

// makePrivate keeps others from reading a file, which quotes scanned code, and refuses one that another user
// has planted: a forged entry would hide a finding.
func makePrivate(name string) error {
	info, err := os.Lstat(name)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", name)
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", name)
	}
	if info.Mode().Perm()&0o077 != 0 {
		return os.Chmod(name, info.Mode().Perm()&0o700)
	}
	return nil
}
