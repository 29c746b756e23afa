//go:build !cpuonly

package gpu

import (
	"syscall"
	"time"
)

// pause sleeps in the kernel, since on Linux an idle Go runtime rounds short sleeps up to a millisecond.
func pause(d time.Duration) {
	t := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&t, nil) // Waking early only brings the next poll forward.
}
