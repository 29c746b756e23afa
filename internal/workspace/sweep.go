package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"vyred/internal/config"
)

// A sweep finds the changes that raise no event: writes through a mapping or through a hard link outside the roots,
// those of another machine, and those that kqueue misses. It lists the watched folders in turn, a few at a time.
type sweep struct {
	// takes picks the folders. share keeps the sweep to one part in so many of a core.
	takes func(*folder) bool
	share time.Duration
	// reads says that files with young stamps are read, which takes far longer than asking for stamps.
	reads bool
	// left holds the folders that this lap has yet to list.
	left []*folder
	// debt is the time taken beyond its share.
	debt time.Duration
}

// maxDebt is the most turns that a sweep sits out after one that took too long.
const maxDebt = 15

// newSweeps gives the most time to where such changes are likeliest.
func newSweeps() []sweep {
	return []sweep{
		{share: 100, takes: func(in *folder) bool { return in.hasShared }},
		{share: 500, takes: func(in *folder) bool { return !in.hasShared }},
		{share: 200, takes: func(in *folder) bool { return in.hasYoung }, reads: true},
	}
}

// advance lists folders for its share of an interval, or until the lap ends, and reports whether it has.
func (s *sweep) advance(w *walker, interval time.Duration) (lapEnded bool) {
	allowance := interval / s.share
	if s.debt = max(s.debt-allowance, -allowance); s.debt >= 0 {
		return false
	}
	start := time.Now()
	w.trustsYoung = !s.reads
	if len(s.left) == 0 {
		for _, in := range w.tree.folders {
			if s.takes(in) {
				s.left = append(s.left, in)
			}
		}
		if len(s.left) == 0 {
			return false
		}
	}
	for len(s.left) > 0 {
		in := s.left[0]
		s.left[0], s.left = nil, s.left[1:]
		if w.tree.folders[in.path] == in && !w.watcher.isPolled(in.path) {
			w.list(in, scope{})
		}
		if time.Since(start) > -s.debt {
			break
		}
	}
	s.debt = min(s.debt+time.Since(start), maxDebt*allowance)
	return len(s.left) == 0
}

func (l *loop) sweep(ctx context.Context) {
	w, interval := walker{survey: l.survey}, l.daemon.options.PollInterval
	for i := range l.sweeps {
		if l.sweeps[i].advance(&w, interval) {
			l.tree.references.doubtStrays()
		}
	}
	l.descendInto(ctx, w.found)
}

// landmark is the state of a path that the whole tree depends on, and that no folder of the tree holds.
type landmark struct {
	// A policy file has only a digest, and a root only the rest.
	exists bool
	identity
	top string
	digest
}

// landmarks looks at the roots, which go or change with no event when a folder above them is renamed, and at the
// policy files outside them.
func (l *loop) landmarks() map[string]landmark {
	marks := map[string]landmark{}
	for _, at := range l.survey.policy.startingFolders() {
		found, err := anywhere.stat(at, true)
		marks[at] = landmark{exists: err == nil, identity: found.identity, top: topOf(at)}
	}
	for _, at := range slices.AppendSeq(slices.Collect(maps.Keys(l.outposts)), maps.Keys(l.survey.policy.files)) {
		names := []string{ignoreFileName, config.FileName}
		if filepath.Base(filepath.Dir(at)) == gitFolder {
			names = []string{"exclude"}
		}
		for _, name := range names {
			marks[join(at, name)] = landmark{digest: digestOfPolicyFile(join(at, name))}
		}
	}
	return marks
}

// checkLandmarks asks for a new policy if one has changed, or if a link on the way to a root leads elsewhere.
func (l *loop) checkLandmarks() {
	for _, r := range l.survey.policy.folders {
		if real := realPath(r.path); real != r.real {
			l.daemon.moveRoot(r.path, real)
			l.tree.policyChanged = true
		}
	}
	l.tree.policyChanged = l.tree.policyChanged || l.survey.policy.isOutdated() || !maps.Equal(l.marks, l.landmarks())
}
