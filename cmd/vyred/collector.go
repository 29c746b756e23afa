package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Garbage may grow to leastGarbage bytes, and to leastPercent of the live heap, however little of that holds pointers.
const leastGarbage, leastPercent = 16 << 20, 35

// paceCollector lets as much garbage gather as a collection has to scan. By default it is as much as is live, which doubles
// what the indexes of a large file take, though they hold no pointers and cost a collection nothing.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, scanned := max(samples[0].Value.Uint64(), 4<<20), samples[1].Value.Uint64()
	debug.SetGCPercent(int(max(100*max(min(scanned, live), leastGarbage)/live, leastPercent)))
	// This runs once the next collection has ended.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
