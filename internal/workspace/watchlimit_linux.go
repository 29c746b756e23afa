package workspace

import (
	"os"
	"strconv"
	"strings"
)

// WatchLimit returns how many folders this system lets a user watch, or 0 if that is unknown, and how to raise it.
func WatchLimit() (limit int, remedy string) {
	return sysctl("fs/inotify/max_user_watches", 0), "To raise the limits: sudo sysctl fs.inotify.max_user_watches=1048576 fs.inotify.max_user_instances=1024"
}

// sysctl reads a number of the kernel's settings.
func sysctl(name string, otherwise int) int {
	text, _ := os.ReadFile("/proc/sys/" + name)
	if value, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return value
	}
	return otherwise
}
