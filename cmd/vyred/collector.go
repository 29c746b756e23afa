package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// However little of the live heap holds pointers, it counts for leastScanned bytes, and for leastPercent of itself.
const leastScanned, leastPercent = 16 << 20, 35

// paceCollector lets as much garbage gather as a collection has to scan. By default it is as much as is live, which doubles
// what the indexes of a large file take, though they hold no pointers and cost a collection nothing.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, scanned := max(samples[0].Value.Uint64(), 1), max(samples[1].Value.Uint64(), leastScanned)
	debug.SetGCPercent(int(min(max(100*scanned/live, leastPercent), 100)))
	// This runs once the next collection has ended.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
