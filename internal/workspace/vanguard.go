package workspace

import (
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

// walkingCores is about how many a walk keeps busy. More walkers only wait for each other's locks, and for the system's.
const walkingCores = 4

// vanguard scans files on the cores that a walk leaves idle. The walk may still change any file, so it works on
// copies, and their outcomes wait for the drain.
type vanguard struct {
	// launch does a batch. It is nil unless a walk is under way.
	launch func(batch []*file)
	// cores is how many batches may run at once, and batchBytes how large one is.
	cores      int
	batchBytes int64
	// forming is the next batch, and bytes its size.
	forming []*file
	bytes   int64
	// originals has the file of each copy that has no outcome yet.
	originals map[*file]*file
	running   atomic.Int32
	workers   sync.WaitGroup

	mu sync.Mutex
	// held is what has been delivered while holds was set.
	held      []item
	tokenized tokenized
	holds     bool
}

// scanAhead has the files that are admitted from now on scanned at once, as far as there are cores. A drain must follow.
func (s *scheduler) scanAhead(ctx context.Context) {
	v := &s.vanguard
	v.originals, v.holds = map[*file]*file{}, true
	v.cores, v.batchBytes = runtime.GOMAXPROCS(0)-walkingCores, int64(min(s.backend.BatchBytes(), leastLargeBatch))
	v.launch = func(batch []*file) {
		v.running.Add(1)
		v.workers.Go(func() {
			defer v.running.Add(-1)
			s.backend.Expect(bytesOf(batch))
			w := s.newWorker()
			defer w.leaveFolder()
			_, need := measure(batch, math.MaxInt, false)
			memory := s.queue.await(need, s.backend)
			defer s.queue.release(memory)
			// After an error the files arrive again, and the drain meets it.
			s.board.Work(ctx, func(ctx context.Context) { _ = w.process(ctx, batch, memory.bytes) })
		})
	}
}

// offer reports whether a file is taken. Large ones wait for their order, and for its memory.
func (v *vanguard) offer(f *file) bool {
	if v.launch == nil || isArchive(f.language) || f.stamp.size >= largeFile {
		return false
	}
	if len(v.forming) > 0 && (f.rules != v.forming[0].rules || v.bytes+f.likelySize() > v.batchBytes) {
		v.send()
	}
	if len(v.forming) == 0 && int(v.running.Load()) >= v.cores {
		return false
	}
	copied := new(*f)
	v.originals[copied] = f
	if v.forming, v.bytes = append(v.forming, copied), v.bytes+f.likelySize(); v.bytes >= v.batchBytes || len(v.forming) == maxBatchFiles {
		v.send()
	}
	return true
}

func (v *vanguard) send() {
	v.launch(v.forming)
	v.forming, v.bytes = nil, 0
}

// hold keeps some items for the drain, unless that has begun.
func (v *vanguard) hold(items []item, bytes tokenized) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.holds {
		v.held = append(v.held, items...)
		v.tokenized.add(bytes)
	}
	return v.holds
}

// halt starts no more batches, and returns the files that were to be in the next.
func (v *vanguard) halt() (unsent []*file) {
	for _, copied := range v.forming {
		f := v.originals[copied]
		unsent, f.isAhead = append(unsent, f), false
		delete(v.originals, copied)
	}
	v.launch, v.forming, v.bytes = nil, nil, 0
	return unsent
}

// handOver returns what has been held, and holds no more.
func (v *vanguard) handOver() (held []item, bytes tokenized) {
	v.mu.Lock()
	defer v.mu.Unlock()
	held, bytes = v.held, v.tokenized
	v.held, v.tokenized, v.holds = nil, tokenized{}, false
	return held, bytes
}

// original returns the file that an item was made for, and whether the walk has left that as it was.
func (v *vanguard) original(it *item) (f *file, isSame bool) {
	copied := it.file
	if f = v.originals[copied]; f == nil {
		return copied, true
	}
	delete(v.originals, copied)
	isSame = f.isAhead && f.queued && f.stamp == copied.stamp && f.language == copied.language && f.rules == copied.rules && f.source() == copied.source()
	f.isAhead = false
	return f, isSame
}
