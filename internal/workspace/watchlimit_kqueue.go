//go:build darwin || freebsd || netbsd || openbsd || dragonfly

package workspace

import "golang.org/x/sys/unix"

// WatchLimit returns how many files and folders this system lets a process watch, or 0 if that is unknown, and
// how to raise it.
func WatchLimit() (limit int, remedy string) {
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) == nil {
		// The table of open files is shared by the whole system, so a high limit is no licence to fill it.
		limit = int(min(files.Cur, 32<<10))
	}
	return limit, "Each watched file takes a descriptor: raise the limit with ulimit -n, or exclude large folders in .vyred.toml."
}
