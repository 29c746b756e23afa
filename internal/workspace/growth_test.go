package workspace

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"vyred/ops"
)

// countingScans returns options whose backend counts the huge texts that it is given, and crashes to spare their scan.
func countingScans(count *atomic.Int32) Options {
	return Options{Backend: hook(1, func(_ context.Context, sources []ops.Source) error {
		if len(sources[0].Text) >= hugeFile {
			count.Add(1)
			panic("not worth the time")
		}
		return nil
	})}
}

func TestAHugeFileIsScannedWhenItsWritingPauses(t *testing.T) {
	var scans atomic.Int32
	l := newSandbox(t, files{"grows.js": ""}).start(DaemonOptions{Options: countingScans(&scans), PollInterval: time.Hour}, ".")
	l.shows()
	f, err := os.OpenFile(l.path("grows.js"), os.O_WRONLY, 0)
	must(t, err)
	defer f.Close()
	stalls := int32(0)
	for i := range int64(20) {
		start := time.Now()
		must(t, f.Truncate(hugeFile+i))
		time.Sleep(10 * time.Millisecond)
		stalls += int32(bit(time.Since(start) > writingPause))
	}
	// A text that crashes the scanner is tried twice.
	if !eventually(func() bool { return l.Status().Skipped == 1 }) || scans.Load() > 2*(1+stalls) {
		t.Errorf("%d scans, and status %+v", scans.Load(), l.Status())
	}
}

func TestSettlingWaitsForNoPause(t *testing.T) {
	var scans atomic.Int32
	l := newSandbox(t, files{"a.js": strings.Repeat(" ", hugeFile)}).start(DaemonOptions{Options: countingScans(&scans)}, ".")
	l.expect(l.settled(), "a.js skipped: the scanner failed")
}
