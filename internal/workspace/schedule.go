package workspace

import (
	"context"
	"runtime"
	"sync"

	"vyred/internal/parallel"
)

// scheduler has the files that need a scan. It orders them, shares them out to workers, and reports on progress.
type scheduler struct {
	ledger  ledger
	backend Backend
	cache   contentCache
	// keepsStamps is passed on to each reader.
	keepsStamps bool
	queue       *queue
	claims      *claims
	board       *parallel.Board

	// The ledger's lock guards the rest while workers run. arrived waits for the queue.
	arrived   []*file
	vanguard  vanguard
	progress  meter
	tokenized tokenized
}

// ledger is where a scheduler enters what became of files. Its other methods need its lock while workers run.
type ledger interface {
	sync.Locker
	settle(f *file, scanned bool, r *record, problem string)
	fail(f *file, err error)
	flushChanges()
}

func (s *scheduler) admit(f *file) {
	if f.isAhead = s.vanguard.offer(f); !f.isAhead {
		s.arrived = append(s.arrived, f)
	}
	s.progress.expect(f.stamp.size)
}

func (s *scheduler) countCached(size int64) {
	s.progress.expect(size)
	s.progress.advance(size, size)
}

func (s *scheduler) tick() { s.progress.tick() }

// drain scans what has been admitted, and reports whether that is done. Each worker asks yield, with its number,
// before it takes a batch.
func (s *scheduler) drain(ctx context.Context, yield func(worker int) bool) (bool, error) {
	for {
		if err := s.drainQueue(ctx, yield); err != nil || len(s.queue.files) > 0 {
			return false, err
		}
		// A file arrives again if its batch had no room for it.
		if len(s.arrived) == 0 {
			return true, nil
		}
	}
}

func (s *scheduler) drainQueue(ctx context.Context, yield func(worker int) bool) error {
	s.ledger.flushChanges()
	s.arrived = append(s.arrived, s.vanguard.halt()...)
	coming := bytesOf(s.arrived)
	s.queue.push(s.arrived)
	s.arrived = nil
	s.progress.recount(s.queue.files)
	for copied := range s.vanguard.originals {
		s.progress.expect(copied.stamp.size)
	}
	s.vanguard.workers.Go(func() { s.deliver(s.vanguard.handOver()) })
	defer s.vanguard.workers.Wait()
	if len(s.queue.files) == 0 {
		return nil
	}
	if coming > 0 {
		s.backend.Expect(coming)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var workers sync.WaitGroup
	var hire func(from, to int)
	cores := runtime.GOMAXPROCS(0)
	// A worker that waits for a device needs no core. One may open at any time.
	reinforce := sync.OnceFunc(func() { hire(cores, cores+waitingWorkers) })
	hire = func(from, to int) {
		for i := from; i < to; i++ {
			workers.Go(func() {
				s.board.Work(ctx, func(ctx context.Context) {
					if err := s.work(ctx, func() bool { return yield(i) }, reinforce); err != nil {
						stop(err)
					}
				})
				// The rules may take a hundred times as long on one batch as on another.
				if !yield(i) {
					s.board.Help()
				}
			})
		}
	}
	hire(0, min(cores, len(s.queue.files)))
	workers.Wait()
	return context.Cause(ctx)
}

func (s *scheduler) newWorker() *worker {
	return &worker{reader: reader{keepsStamps: s.keepsStamps}, backend: s.backend, cache: s.cache, claims: s.claims, deliver: s.deliver}
}

// work takes batches until there are none, or it is to yield. It calls onDevice for each that is made for a device.
func (s *scheduler) work(ctx context.Context, yield func() bool, onDevice func()) (err error) {
	w := s.newWorker()
	defer w.leaveFolder()
	for err == nil && ctx.Err() == nil && !yield() {
		files, memory := s.queue.take(s.backend)
		if files == nil {
			break
		}
		if memory.shared {
			onDevice()
		}
		if isArchive(files[0].language) {
			u := unpacker{scanner: files[0].rules.forArchives(), backend: s.backend, queue: s.queue, slab: memory}
			err = w.processArchive(ctx, files[0], &u)
			memory = u.slab
		} else {
			err = w.process(ctx, files, memory.bytes)
		}
		clear(files) // The queue's array would keep them alive.
		s.queue.release(memory)
	}
	return err
}

// deliver concludes the items that wait for no other.
func (s *scheduler) deliver(items []item, bytes tokenized) {
	if s.vanguard.hold(items, bytes) {
		return
	}
	s.ledger.Lock()
	defer s.ledger.Unlock()
	s.tokenized.add(bytes)
	for i := range items {
		if it := &items[i]; !it.follows {
			s.conclude(it)
		}
	}
	s.ledger.flushChanges()
	s.progress.tick()
}

// conclude gives a file its outcome, or queues it again if it has none.
func (s *scheduler) conclude(it *item) {
	f, isSame := s.vanguard.original(it)
	if !isSame {
		s.arrived = append(s.arrived, f) // The queue weeds it out if it needs no scan.
		return
	}
	f.headIsOld = f.headIsOld || f.byName == nil && f.stamp != it.stamp
	if !it.done && it.err == nil && it.problem == "" {
		f.stamp = it.stamp
		s.arrived = append(s.arrived, f)
		return
	}
	if s.progress.advance(f.stamp.size, it.stamp.size); f.headIsOld {
		it.digest, it.settled = 0, false
	}
	f.queued, f.stamp, f.digest, f.current, f.indexHit = false, it.stamp, it.digest, it.settled, it.hit
	if it.err != nil {
		s.ledger.fail(f, it.err)
	} else {
		s.ledger.settle(f, it.done, it.record, it.problem)
	}
}

// abandon gives up the files that wait. What is known of them is out of date, so it goes too.
func (s *scheduler) abandon(problem string) {
	s.queue.push(s.arrived)
	for _, f := range s.queue.files {
		f.queued, f.cancelled = false, true
		s.ledger.settle(f, false, nil, problem)
	}
	s.arrived, s.queue.files = nil, nil
	s.ledger.flushChanges()
}
