//go:build !linux && !cpuonly

package gpu

import "time"

func pause(d time.Duration) { time.Sleep(d) }
