package workspace

import (
	"context"
	"maps"
	"slices"
	"time"
)

// A huge file that is being written is scanned when the writing pauses. A scan for each event would be out of date
// before it ended, and would take memory for each size on the way.
const (
	hugeFile     = 8 << 20
	writingPause = 500 * time.Millisecond
	// longestWait is when a file is scanned though its writing has not paused.
	longestWait = 30 * time.Second
)

// postpones reports whether a file's scan is to wait, given since when it has. It needs the tree's lock.
func (s *survey) postpones(f *file, since time.Time) bool {
	if !s.patient || f.stamp.size < hugeFile {
		return false
	}
	now := time.Now()
	if since.IsZero() {
		since = now
	}
	if f.stamp.age(now) > writingPause || now.Sub(since) > longestWait {
		return false
	}
	s.tree.growing[f] = since
	return true
}

// revisitGrowing leaves out targets, which every round looks at.
func (l *loop) revisitGrowing(ctx context.Context) {
	l.revisitFiles(ctx, slices.Collect(maps.Keys(l.tree.growing)))
}
