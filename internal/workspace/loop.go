package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// A save is several events. They are gathered until they pause for quietTime, but no longer than gatherTime.
	quietTime  = 4 * time.Millisecond
	gatherTime = 40 * time.Millisecond
	// sliceTime is how long a backlog may keep newer work waiting.
	sliceTime = 50 * time.Millisecond
	// restTime is how long after the last work the index is flushed and memory given back.
	restTime = time.Second
	// pollShare keeps polling to one part in so many of a core, however much there is to poll.
	pollShare = 50
)

// work is what has been asked of the loop since it last looked.
type work struct {
	changes map[string]cause
	// full asks for a walk of all roots, and announce for a progress report however short it is.
	full, announce bool
	// resume takes up cancelled files. distrust says that events may have been missed.
	resume, distrust bool
	// poll asks for a look at the folders without a watch, and pollAll at all of them.
	poll, pollAll bool
	waiters       []waiter
}

func (w *work) isUrgent() bool { return w.full || len(w.waiters) > 0 }

func (w *work) isEmpty() bool { return !w.isUrgent() && len(w.changes) == 0 && !w.poll }

type waiter struct {
	wantResult bool
	answer     chan<- *Result
}

// loop is the goroutine that owns a daemon's tree. It has no timer running unless something must be polled.
type loop struct {
	daemon *Daemon
	*tree
	waiters []waiter
	// outposts are the folders outside the tree that are watched for the policy files in them.
	outposts  map[string]bool
	pollCost  time.Duration
	workSince int64
	flushing  sync.WaitGroup
}

func newLoop(d *Daemon) *loop {
	l := &loop{daemon: d, tree: newTree(d.options.Options, d.notices)}
	l.policy, l.watcher = d.policy, d.watcher
	l.publish = func(paths []string) {
		for _, path := range paths {
			d.show(l.view(path, &Stats{}))
		}
	}
	l.progress.report = func(p Progress) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.progress, d.files = p, l.scannedFiles
		send(d.outbox, d.options.OnProgress, p)
	}
	return l
}

func (l *loop) run(ctx context.Context) {
	d := l.daemon
	defer close(d.stopped)
	defer l.flushing.Wait()
	defer l.queue.dropFree()
	var poll, rest <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-rest:
			l.rest()
			continue
		case <-poll:
			poll = nil
			d.mu.Lock()
			d.work.poll = true
			d.mu.Unlock()
		case <-d.wake:
		}
		for backlog := false; ctx.Err() == nil && (backlog || l.gather()); {
			backlog = !l.round(ctx)
		}
		if _, polled := l.watcher.counts(); poll == nil && polled+len(l.retry) > 0 {
			poll = time.After(max(d.options.PollInterval, pollShare*l.pollCost))
		}
		if l.workSince > 0 {
			rest = time.After(restTime)
		}
	}
}

// gather lets a burst of events end, and reports whether there is work. If not, the daemon is idle.
func (l *loop) gather() bool {
	d := l.daemon
	for start, seen := time.Now(), 0; ; time.Sleep(quietTime) {
		d.mu.Lock()
		empty, urgent, count := d.work.isEmpty(), d.work.isUrgent(), len(d.work.changes)
		d.busy, d.cancelled = !empty, d.cancelled && !empty
		d.mu.Unlock()
		if empty || urgent || count == seen || time.Since(start) > gatherTime {
			return !empty
		}
		seen = count
	}
}

// round takes the work that has been asked for, and scans until that is done or more comes. It reports whether it
// is done.
func (l *loop) round(ctx context.Context) bool {
	d := l.daemon
	scanning, cancel := context.WithCancel(ctx)
	defer cancel()
	d.mu.Lock()
	w := d.work
	d.work, d.cancelRound = work{}, cancel
	l.policy, l.backend = d.policy, d.settings.Backend
	if d.cancelled {
		cancel()
	}
	d.progress.Done = d.progress.Done && !w.announce
	d.mu.Unlock()

	l.waiters = append(l.waiters, w.waiters...)
	l.progress.begin(w.announce)
	l.look(ctx, &w)
	start := time.Now()
	done, err := l.catchUp(scanning, func(worker int) bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		// While a buffer is open, one core is left to its keystrokes.
		spare := worker > 0 && worker == runtime.GOMAXPROCS(0)-1 && len(d.open) > 0
		return spare || !d.work.isEmpty() && time.Since(start) > sliceTime
	})
	switch {
	case ctx.Err() != nil:
		return true
	case err != nil && scanning.Err() != nil:
		l.abandon("")
	case err != nil:
		l.notices.tell("Scanning stopped: " + err.Error())
		l.abandon("the backend failed: " + err.Error())
	case !done:
		return false
	}
	return l.conclude()
}

// conclude ends a stretch of work, unless it has changed the policy.
func (l *loop) conclude() bool {
	d := l.daemon
	l.flushChanges()
	d.mu.Lock()
	d.files, d.targets, d.cancelled = l.scannedFiles, map[string]bool{}, false
	for path := range l.targets {
		d.targets[path] = true
	}
	if l.policyChanged {
		d.renewPolicy()
	}
	d.mu.Unlock()
	if l.policyChanged {
		return false
	}
	l.workSince += l.progress.Bytes + int64(l.progress.Files)
	l.progress.end()
	for _, w := range l.waiters {
		var result *Result
		if w.wantResult {
			result = l.result()
		}
		d.outbox.post(func() { w.answer <- result })
	}
	l.waiters = nil
	return true
}

// look brings the tree in line with the disk, as far as the work asks.
func (l *loop) look(ctx context.Context, w *work) {
	if w.resume || w.distrust {
		l.each(func(f *file) {
			f.cancelled = f.cancelled && !w.resume
			f.current = f.current && (exactStamps || !w.distrust)
		})
	}
	// Changes go first even before a full walk, which would trust stamps that an event overrules.
	l.applyChanges(ctx, w.changes, w.full)
	if !w.full {
		if w.poll || len(w.waiters) > 0 {
			l.poll(ctx, w.pollAll)
		}
		l.revisitAliases(ctx, len(w.waiters) > 0)
	}
	if l.policyChanged {
		d := l.daemon
		d.mu.Lock()
		d.renewPolicy()
		l.policy, d.work.full = d.policy, false
		d.mu.Unlock()
	}
	if w.full || l.policyChanged {
		l.walkAnew(ctx)
	}
}

func (l *loop) walkAnew(ctx context.Context) {
	clear(l.retry)
	clear(l.shared)
	l.watchOutposts()
	l.walkAll(ctx)
	l.watchOutposts() // The walk may have dropped a folder that is an outpost now.
	l.daemon.tellMistakes(l.policy, true)
	l.changed = append(l.changed, l.visiblePaths()...)
	l.workSince++
}

// watchOutposts watches where a policy file for a root may lie outside the tree.
func (l *loop) watchOutposts() {
	wanted := map[string]bool{}
	folders := slices.Collect(maps.Keys(l.policy.files))
	for _, r := range l.policy.folders {
		folders = append(folders, r.path)
	}
	for _, at := range folders {
		top := topOf(at)
		wanted[filepath.Join(top, gitFolder, "info")] = true
		for at != top {
			at = filepath.Dir(at)
			wanted[at] = true
		}
	}
	for path := range l.outposts {
		if !wanted[path] && l.folders[path] == nil {
			l.watcher.remove(path)
		}
	}
	for path := range wanted {
		if l.folders[path] == nil && exists(path) {
			l.watcher.add(path)
		}
	}
	l.outposts = wanted
}

// bearsOnPolicy reports a change to the policy that a visit would not notice.
func (l *loop) bearsOnPolicy(path string, why cause) bool {
	parent, name := filepath.Dir(path), filepath.Base(path)
	in := l.folders[parent]
	if in == nil && !l.outposts[parent] || in != nil && in.scope.thirdParty {
		return false
	}
	// A .git folder that is in the tree may be a repository in the making.
	return name == gitFolder && why == replaced || in != nil && throughGit(strings.TrimPrefix(parent, in.scope.root)) ||
		(in == nil || in.partial) && isPolicyFile(name) || in == nil && name == "exclude" && throughGit(parent)
}

func (l *loop) applyChanges(ctx context.Context, changes map[string]cause, walkFollows bool) {
	w := walker{tree: l.tree}
	var anew []string
	relist := map[string]bool{}
	// In this order a folder that has gone is dropped before the changes in it are looked at.
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		why := changes[path]
		l.policyChanged = l.policyChanged || l.bearsOnPolicy(path, why)
		if in := l.folders[path]; in != nil && why == replaced && (in.partial || l.policy.isRoot(path)) {
			anew = append(anew, path)
		}
		// An editor may report a file deep in a folder that is not known yet.
		for parent := filepath.Dir(path); parent != path; path, parent, why = parent, filepath.Dir(parent), listed {
			if in := l.folders[parent]; in != nil {
				w.revisit(in, filepath.Base(path), why)
				// Where letter case does not count, the old spelling of a renamed file still seems to exist.
				if runtime.GOOS != "linux" && why == replaced {
					relist[parent] = true
				}
				break
			}
		}
	}
	if !walkFollows {
		for path := range relist {
			if in := l.folders[path]; in != nil {
				w.list(in, scope{})
			}
		}
		l.descendInto(ctx, w.found)
		l.rewalk(ctx, anew)
	}
}

// revisit looks at one name in a folder that is not open.
func (w *walker) revisit(in *folder, name string, why cause) {
	if in.partial && !w.isNamed(in, name) || in.files == nil {
		return
	}
	d, err := openDir(in.path)
	if err != nil {
		w.listed(in, nil, err)
		return
	}
	defer d.close()
	w.visit(in, &d, entry{name: name}, why)
}

// descendInto walks those of the folders that are still wanted and lie in no other.
func (l *loop) descendInto(ctx context.Context, found []descent) {
	paths := map[string]bool{}
	found = slices.DeleteFunc(found, func(d descent) bool {
		again := paths[d.path]
		paths[d.path] = true
		return again
	})
	l.descend(ctx, slices.DeleteFunc(found, func(d descent) bool {
		parent := l.folders[filepath.Dir(d.path)]
		if parent == nil {
			return true
		}
		if excluded, ok := parent.others[filepath.Base(d.path)]; excluded || !ok {
			return true
		}
		for at := parent.path; l.folders[at] != nil && at != filepath.Dir(at); at = filepath.Dir(at) {
			if paths[at] {
				return true
			}
		}
		return false
	}))
}

// rewalk walks known folders again, with all below them.
func (l *loop) rewalk(ctx context.Context, paths []string) {
	for _, path := range paths {
		if in := l.folders[path]; in != nil && in.partial {
			l.listNamed(path)
		} else if in != nil {
			l.descend(ctx, []descent{{path: path}})
		}
	}
}

// poll lists the folders that have no watch, or all, and tries again what failed.
func (l *loop) poll(ctx context.Context, all bool) {
	start := time.Now()
	paths := l.watcher.unwatched()
	if all {
		paths = slices.Sorted(maps.Keys(l.folders))
	}
	w := walker{tree: l.tree}
	for _, path := range paths {
		if in := l.folders[path]; in != nil {
			w.list(in, scope{})
		}
	}
	l.descendInto(ctx, w.found)
	var failed []string
	for in := range l.retry {
		failed = append(failed, in.path)
	}
	clear(l.retry)
	l.rewalk(ctx, failed)
	if !all {
		l.pollCost = time.Since(start)
	}
}

// revisitAliases looks at the files that change without an event under their own name: links, and the other names
// of a changed file. Links that can only ever be listed are looked at only if all is set.
func (l *loop) revisitAliases(ctx context.Context, all bool) {
	var aliases []*file
	for f := range l.links {
		if all || f.source() != "" || filepath.Ext(f.name) != "" {
			aliases = append(aliases, f)
		}
	}
	if len(l.shared) > 0 {
		l.each(func(f *file) {
			if l.shared[f.stamp.identity] && !f.isTarget {
				aliases = append(aliases, f)
			}
		})
		clear(l.shared)
	}
	w := walker{tree: l.tree}
	for _, f := range aliases {
		if f.folder.files[f.name] == f {
			w.revisit(f.folder, f.name, listed)
		}
	}
	l.descendInto(ctx, w.found)
	l.targetsStale = l.targetsStale || all
}

// rest writes the index and gives memory back, once the work has paused.
func (l *loop) rest() {
	l.queue.dropFree()
	// A collection costs more than the garbage of a few saves is worth.
	collect := l.workSince > 4<<20
	l.workSince = 0
	l.flushing.Go(func() {
		if l.store != nil {
			_ = l.store.Flush() // The store has told the user.
		}
		if collect {
			runtime.GC() // Pooled buffers outlive one collection.
			debug.FreeOSMemory()
		}
	})
}
