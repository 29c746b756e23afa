//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly)

package workspace

// WatchLimit returns 0, since this system states no limit on watched folders, and how to need fewer.
func WatchLimit() (limit int, remedy string) {
	return 0, "To watch fewer, exclude large folders in .vyred.toml."
}
