// Package parallel shares the parts of a job among the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each does parts 0 to n-1, on as many cores as are of use, and waits for them.
func Each(n int, part func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			part(i - 1)
		}
	}
	var helpers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
