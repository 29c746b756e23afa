//go:build !linux

package workspace

import "time"

// systemWriteBackDelay is twice the 30 s in which macOS and the BSDs sync their file systems.
func systemWriteBackDelay(uint64, string, string) time.Duration { return time.Minute }
