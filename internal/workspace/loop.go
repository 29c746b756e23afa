package workspace

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"vyred/scan"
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
	// sweep asks for a turn of the sweeps, and regrow for a look at the files that were being written.
	sweep, regrow bool
	waiters       []waiter
	// covers has the texts that are to stand for files, and closed the paths whose OnFile waits for a relink. relink asks for one.
	covers map[string]*cover
	closed []string
	relink bool
}

func (w *work) isUrgent() bool { return w.full || len(w.waiters) > 0 }

// needsDisk reports whether there is more to do than to relink.
func (w *work) needsDisk() bool {
	return w.isUrgent() || len(w.changes) > 0 || w.poll || w.sweep || w.regrow
}

func (w *work) isEmpty() bool { return !w.needsDisk() && len(w.covers) == 0 && !w.relink }

type waiter struct {
	wantResult bool
	answer     chan<- *Result
}

// loop is the goroutine that owns a daemon's mirror.
type loop struct {
	daemon *Daemon
	mirror
	publisher
	reviewer
	waiters []waiter
	// outposts are the folders outside the tree that are watched for the policy files in them.
	outposts  map[string]bool
	marks     map[string]landmark
	sweeps    []sweep
	pollCost  time.Duration
	workSince int64
	flushing  sync.WaitGroup
}

func newLoop(d *Daemon) *loop {
	l := &loop{daemon: d, sweeps: newSweeps(), publisher: publisher{held: map[string]bool{}, errors: map[string]packageErrors{}}}
	l.histories = map[string]*packageHistory{}
	options := d.options.Options
	options.OnProgress = func(p Progress) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.progress, d.files = p, l.tree.scannedFiles
		send(d.outbox, d.options.OnProgress, p)
	}
	l.mirror = newMirror(options, d.policy, l)
	l.survey.watcher = d.watcher
	return l
}

func (l *loop) folderDropped(path string) bool {
	l.daemon.watcher.remove(path)
	// A root that went with its parent has to be waited for, which a full walk arranges.
	return l.survey.policy.isRoot(path) || len(l.survey.policy.files) > 0
}

func (l *loop) exhausted(err error) {
	l.daemon.notices.tellOnce("descriptors", "Some files "+reason(err)+". vyred keeps trying them; raising the limit (ulimit -n) would help.")
}

func (l *loop) run(ctx context.Context) {
	d := l.daemon
	defer close(d.stopped)
	defer l.flushing.Wait()
	defer l.scheduler.queue.dropFree()
	var poll, regrow, relink, review, rest <-chan time.Time
	sweep := time.After(d.options.PollInterval)
	ask := func(timer *<-chan time.Time, flag *bool) {
		d.mu.Lock()
		defer d.mu.Unlock()
		*timer, *flag = nil, true
	}
	for {
		worked := l.workSince
		select {
		case <-ctx.Done():
			return
		case <-rest:
			l.rest()
			continue
		case <-poll:
			ask(&poll, &d.work.poll)
		case <-sweep:
			ask(&sweep, &d.work.sweep)
		case <-regrow:
			ask(&regrow, &d.work.regrow)
		case <-relink:
			ask(&relink, &d.work.relink)
		case <-review:
			ask(&review, &d.work.relink)
		case <-d.wake:
		}
		for backlog := false; ctx.Err() == nil && (backlog || l.gather()); {
			backlog = !l.round(ctx, backlog)
		}
		if _, polled := l.daemon.watcher.counts(); poll == nil && polled+len(l.tree.retry) > 0 {
			poll = time.After(max(d.options.PollInterval, pollShare*l.pollCost))
		}
		if sweep == nil {
			sweep = time.After(d.options.PollInterval)
		}
		if regrow == nil && len(l.tree.growing) > 0 {
			regrow = time.After(writingPause / 2)
		}
		if relink == nil && !l.burstStart.IsZero() {
			relink = time.After(burstPause - time.Since(l.burstLast))
		}
		if review == nil && !l.stirred.IsZero() {
			review = time.After(reviewPause - time.Since(l.stirred))
		}
		if l.workSince > worked {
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
func (l *loop) round(ctx context.Context, backlog bool) bool {
	d := l.daemon
	scanning, cancel := context.WithCancel(ctx)
	defer cancel()
	d.mu.Lock()
	w := d.work
	d.work, d.cancelRound = work{}, cancel
	l.survey.policy, l.scheduler.backend = d.policy, d.settings.Backend
	if d.cancelled {
		cancel()
	}
	d.progress.Done = d.progress.Done && !w.announce
	d.mu.Unlock()

	if l.applyCovers(&w); !backlog && !w.needsDisk() {
		_ = l.publish(ctx) // It fails only when the daemon stops.
		return true
	}
	l.waiters = append(l.waiters, w.waiters...)
	l.scheduler.progress.begin(w.announce)
	l.scheduler.scanAhead(scanning)
	l.look(ctx, &w)
	l.noteBurst(w.changes)
	start := time.Now()
	done, err := l.catchUp(scanning, func(worker int) bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		// While a buffer is open, one core is left to its keystrokes.
		spare := worker > 0 && worker >= runtime.GOMAXPROCS(0)-1 && len(d.open) > 0
		return spare || d.work.needsDisk() && time.Since(start) > sliceTime
	})
	l.abandoned = err != nil || l.abandoned && !w.resume
	switch {
	case ctx.Err() != nil:
		return true
	case err != nil && scanning.Err() != nil:
		l.scheduler.abandon("")
	case err != nil:
		l.daemon.notices.tell("Scanning stopped: " + err.Error())
		l.scheduler.abandon("the backend failed: " + err.Error())
	case !done:
		l.publishPressing()
		return false
	}
	return l.conclude(ctx)
}

// conclude ends a stretch of work, unless it has changed the policy.
func (l *loop) conclude(ctx context.Context) bool {
	d := l.daemon
	if l.publish(ctx) != nil {
		return true
	}
	d.mu.Lock()
	d.files, d.targets, d.cancelled = l.tree.scannedFiles, map[string]*scan.Language{}, false
	for at := range l.tree.targets {
		// Of several languages, a buffer takes the same one each time.
		if known := d.targets[at.path]; known == nil || at.language.Name < known.Name {
			d.targets[at.path] = at.language
		}
	}
	if l.tree.policyChanged {
		d.renewPolicy()
	}
	d.mu.Unlock()
	if l.tree.policyChanged {
		return false
	}
	l.workSince += l.scheduler.progress.Bytes + int64(l.scheduler.progress.Files)
	l.scheduler.progress.end()
	for _, w := range l.waiters {
		var result *Result
		if w.wantResult {
			result = l.result()
			l.survey.policy.countUnmatched(&result.Stats)
		}
		d.outbox.post(func() { w.answer <- result })
	}
	l.waiters = nil
	return true
}

// rest writes the index and gives memory back, once the work has paused.
func (l *loop) rest() {
	l.scheduler.queue.dropFree()
	// A collection costs more than the garbage of a few saves is worth.
	collect := l.workSince > 4<<20
	l.workSince = 0
	l.flushing.Go(func() {
		l.daemon.cache.flush()
		if collect {
			runtime.GC() // Pooled buffers outlive one collection.
			debug.FreeOSMemory()
		}
	})
}
