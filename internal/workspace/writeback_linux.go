package workspace

import (
	"math"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const never = time.Duration(math.MaxInt64)

// diskDelay is the age at which a page is due, plus the time between the kernel's looks for such pages.
var diskDelay = sync.OnceValue(func() time.Duration {
	const centisecond, timeToWrite = 10 * time.Millisecond, 5 * time.Second
	due, between := sysctl("vm/dirty_expire_centisecs", 3000), sysctl("vm/dirty_writeback_centisecs", 500)
	if between == 0 {
		return never
	}
	return time.Duration(due+between)*centisecond + timeToWrite
})

// deviceDelays caches by device.
var deviceDelays sync.Map

// systemWriteBackDelay is given a file on the device. File systems in memory write nothing back.
func systemWriteBackDelay(device uint64, folder, name string) time.Duration {
	if known, ok := deviceDelays.Load(device); ok {
		return known.(time.Duration)
	}
	var system unix.Statfs_t
	if unix.Statfs(join(folder, name), &system) != nil {
		return never
	}
	delay := diskDelay()
	if kind := uint32(system.Type); kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC {
		delay = never
	}
	deviceDelays.Store(device, delay)
	return delay
}
