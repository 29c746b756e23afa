package pipeline

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel does parts 0 to n-1 of the host's work on a batch, on as many cores as are of use.
func inParallel(n int, part func(i int)) {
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
