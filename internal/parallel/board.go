package parallel

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// Board lets the workers that have run out of work take parts of the jobs that the others have in hand.
type Board struct {
	mu      sync.Mutex
	changed sync.Cond
	jobs    []*job
	// busy counts the workers that may yet post a job.
	busy int
}

// job is a call of Share.
type job struct {
	count   int
	begin   func() func(i int) error
	next    atomic.Int64
	helpers sync.WaitGroup
	// failure is the first error or panic of a part.
	failure atomic.Pointer[failure]
}

type failure struct {
	err      error
	panicked any
}

type boardKey struct{}

// NewBoard returns one that has no jobs.
func NewBoard() *Board {
	b := &Board{}
	b.changed.L = &b.mu
	return b
}

// Work runs a worker's task, which posts on the board what it gives to Share.
func (b *Board) Work(ctx context.Context, task func(ctx context.Context)) {
	b.change(func() { b.busy++ })
	defer b.change(func() { b.busy-- })
	task(context.WithValue(ctx, boardKey{}, b))
}

func (b *Board) change(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
	b.changed.Broadcast()
}

// Help does parts of the jobs that are posted, until no call of Work is under way.
func (b *Board) Help() {
	for j := b.await(); j != nil; j = b.await() {
		j.work()
		j.helpers.Done()
	}
}

// await joins the oldest job that has a part left.
func (b *Board) await() *job {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; b.busy > 0; b.changed.Wait() {
		if i := slices.IndexFunc(b.jobs, (*job).hasPart); i >= 0 {
			b.jobs[i].helpers.Add(1)
			return b.jobs[i]
		}
	}
	return nil
}

// Share does parts 0 to n-1 on the calling goroutine and, within a Board's Work, on those that help. Each of these calls begin
// for a function of its own. A part's error or panic is the caller's, and no part starts after it.
func Share(ctx context.Context, n int, begin func() (part func(i int) error)) error {
	j := &job{count: n, begin: begin}
	if b, _ := ctx.Value(boardKey{}).(*Board); b != nil && n > 1 {
		b.change(func() { b.jobs = append(b.jobs, j) })
		j.work()
		b.change(func() { b.jobs = slices.DeleteFunc(b.jobs, func(other *job) bool { return other == j }) })
		j.helpers.Wait()
	} else {
		j.work()
	}
	f := j.failure.Load()
	if f == nil {
		return nil
	}
	if f.panicked != nil {
		panic(f.panicked)
	}
	return f.err
}

func (j *job) hasPart() bool { return int(j.next.Load()) < j.count && j.failure.Load() == nil }

func (j *job) work() {
	defer func() {
		if cause := recover(); cause != nil {
			j.failure.CompareAndSwap(nil, &failure{panicked: cause})
		}
	}()
	part := j.begin()
	for i := int(j.next.Add(1)); i <= j.count && j.failure.Load() == nil; i = int(j.next.Add(1)) {
		if err := part(i - 1); err != nil {
			j.failure.CompareAndSwap(nil, &failure{err: err})
		}
	}
}
