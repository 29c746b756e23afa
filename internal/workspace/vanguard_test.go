package workspace

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"vyred/ops"
)

// withSpareCores makes room for a vanguard.
func withSpareCores(t *testing.T) {
	was := runtime.GOMAXPROCS(walkingCores + 8)
	t.Cleanup(func() { runtime.GOMAXPROCS(was) })
}

type unobserved struct{}

func (unobserved) pathsChanged([]string)     {}
func (unobserved) folderDropped(string) bool { return false }
func (unobserved) exhausted(error)           {}

// walkedAhead returns a mirror whose vanguard has ended, with each file a batch.
func walkedAhead(t *testing.T, s *sandbox, before func(context.Context, []ops.Source) error) mirror {
	withSpareCores(t)
	options := Options{Backend: hook(1, before)}
	p, err := policyFor(options, []string{s.root})
	must(t, err)
	m := newMirror(options, p, unobserved{})
	t.Cleanup(m.scheduler.queue.dropFree)
	m.scheduler.scanAhead(t.Context())
	m.survey.walkAll(t.Context())
	m.scheduler.vanguard.workers.Wait()
	return m
}

func caughtUp(t *testing.T, m mirror) *Result {
	_, err := m.catchUp(t.Context(), func(int) bool { return false })
	must(t, errors.Join(err, m.linkOnce(t.Context())))
	return m.result()
}

func TestWhatIsScannedDuringAWalkCountsOnlyIfTheWalkLeavesIt(t *testing.T) {
	s := newSandbox(t, files{"kept.js": plain, "changed.js": plain, "gone.js": plain})
	var scans atomic.Int32
	m := walkedAhead(t, s, func(_ context.Context, sources []ops.Source) error {
		scans.Add(int32(len(sources)))
		return nil
	})
	if scans.Load() != 3 || m.tree.scannedFiles != 0 {
		t.Fatalf("before the drain %d files were scanned, and the tree has %d", scans.Load(), m.tree.scannedFiles)
	}
	s.write(files{"changed.js": markup})
	s.remove("gone.js")
	m.survey.walkAll(t.Context())
	s.expect(caughtUp(t, m), "changed.js document-write", "kept.js eval")
	if p := m.scheduler.progress; scans.Load() != 4 || p.Files != 2 || p.TotalFiles != 2 {
		t.Errorf("%d scans, and %d of %d files done", scans.Load(), p.Files, p.TotalFiles)
	}
}

func TestAFileThatIsAheadIsNotScannedFromAnOldPlaceInTheQueue(t *testing.T) {
	s := newSandbox(t, files{"a.js": plain})
	m := walkedAhead(t, s, func(context.Context, []ops.Source) error { return nil })
	q, f := m.scheduler.queue, m.tree.fileAt(s.path("a.js"))
	q.files = []*file{f}
	if q.push(nil); len(q.files) > 0 {
		t.Error("the queue has it too")
	}
	s.expect(caughtUp(t, m), "a.js eval")
}

func TestABatchThatFailsDuringAWalkIsScannedAgain(t *testing.T) {
	s := newSandbox(t, files{"a.js": plain})
	var failed atomic.Bool
	m := walkedAhead(t, s, func(context.Context, []ops.Source) error {
		if !failed.Swap(true) {
			return errors.New("lost")
		}
		return nil
	})
	if !failed.Load() {
		t.Fatal("nothing was scanned during the walk")
	}
	s.expect(caughtUp(t, m), "a.js eval")
}
