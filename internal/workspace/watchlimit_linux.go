package workspace

import (
	"os"
	"strconv"
	"strings"
)

const watchesCostFiles = false

// WatchLimit returns how many folders this system lets a user watch, or 0 if that is unknown, and how to raise it.
func WatchLimit() (limit int, remedy string) {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	limit, _ = strconv.Atoi(strings.TrimSpace(string(text)))
	return limit, "To raise the limits: sudo sysctl fs.inotify.max_user_watches=1048576 fs.inotify.max_user_instances=1024"
}
