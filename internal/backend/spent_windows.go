package backend

import (
	"time"

	"golang.org/x/sys/windows"
)

// spent returns the CPU time of this process so far.
func spent() (total time.Duration) {
	const tick = 100 * time.Nanosecond
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // A process may always ask about itself.
	for _, t := range [...]windows.Filetime{kernel, user} {
		total += (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * tick
	}
	return total
}
