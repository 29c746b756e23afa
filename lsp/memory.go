package lsp

import (
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// largeText is the size from which work on a text leaves enough garbage to matter.
	largeText = 1 << 20
	// collectDelay is how long such work must pause before its memory is given back.
	collectDelay = time.Second
)

var collector = sync.OnceValue(func() *time.Timer {
	return time.AfterFunc(collectDelay, func() {
		runtime.GC() // Pooled buffers outlive one collection.
		debug.FreeOSMemory()
	})
})

// collectAfter is told the size of a text that has been worked on. An idle process would keep the garbage for minutes.
func collectAfter(size int) {
	if size >= largeText {
		collector().Reset(collectDelay)
	}
}
