package workspace

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"vyred/ops"
)

const (
	maxBatchFiles = 16 << 10
	// largeFile is the size from which files go first, largest first: no core is then left alone with one at the
	// end, and each slab fits what follows it.
	largeFile = 256 << 10
	// typicalFile is the mean size of the files below largeFile in npm packages.
	typicalFile = 4 << 10
	// The memory for texts and maps is an eighth of the bytes that wait, within these bounds, unless one file needs
	// more or a GPU wants large batches. More memory lets more cores work on large files, so few cores get less.
	leastBudget, mostBudget, budgetPerCore = 48 << 20, 144 << 20, 14 << 20
	// batchesInFlight is enough to overlap reading, upload, kernels and rules on a GPU.
	batchesInFlight = 16
	// waitingWorkers is how many more workers there are than cores, once some may wait for a device.
	waitingWorkers = 4
	// Large batches shrink towards the end, down to leastLargeBatch, so that each worker has batchesEach more to come.
	batchesEach, leastLargeBatch = 3, 1 << 20
	// smallSlab is the least size of a slab. Every worker may have one, whatever the budget.
	smallSlab = 2 << 20
)

// slab holds the texts and maps of one batch.
type slab struct {
	bytes []byte
	// free gives back the bytes. Unless they are shared, it takes any part of them.
	free func([]byte)
	// shared is set for memory that the backend lent, and can use in place.
	shared bool
}

// sharedSlab returns one with no bytes if the backend has none to spare.
func sharedSlab(lender Backend, size int) slab {
	bytes, free := lender.Share(size)
	return slab{bytes, func([]byte) { free() }, true}
}

// queue hands out the files that wait to be scanned, as batches, each with the memory to hold it.
type queue struct {
	mu       sync.Mutex
	released sync.Cond
	files    []*file
	free     []slab
	// held counts the bytes of all slabs, and lent the slabs that are in use.
	held, lent, budget int
	// waiting counts the bytes of the files.
	waiting int64
}

func newQueue() *queue {
	q := &queue{}
	q.released.L = &q.mu
	return q
}

// push puts files before those that already wait, the user's own first, and weeds out those that need no scan
// after all. No worker may be taking any.
func (q *queue) push(files []*file) {
	q.mu.Lock()
	defer q.mu.Unlock()
	rank := func(f *file) int64 {
		r := int64(0)
		if f.stamp.size >= largeFile {
			r = -f.stamp.size
		}
		if f.folder.scope.thirdParty {
			r += 1 << 40
		}
		return r
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(rank(a), rank(b)) })
	// Clearing the flag on the way also weeds out a file's second place in the queue.
	q.files = slices.DeleteFunc(append(files, q.files...), func(f *file) bool {
		if f.isAhead {
			return true
		}
		waits := f.queued
		f.queued = false
		return !waits
	})
	for _, f := range q.files {
		f.queued = true
	}
	q.waiting = bytesOf(q.files)
	q.budget = min(int(min(max(q.waiting/8, leastBudget), mostBudget)), budgetPerCore*runtime.GOMAXPROCS(0))
}

// bytesOf takes a file of unknown size for a typical one.
func bytesOf(files []*file) (total int64) {
	for _, f := range files {
		total += f.likelySize()
	}
	return total
}

func (f *file) likelySize() int64 {
	if f.stamp.size == unknownSize {
		return typicalFile
	}
	return f.stamp.size
}

// slots returns the room for a file's text, with a byte to notice growth, and for its map.
func slots(size int64) (text, tokens int) {
	const align = 63
	return (int(size) + 1 + align) &^ align, (ops.PackedLen(int(size)) + align) &^ align
}

// measure returns how many files from one end make a batch, and how much memory they need.
func measure(files []*file, batchBytes int, fromBack bool) (count, need int) {
	var (
		bytes int64
		rules *ruleSet
	)
	for ; count < min(len(files), maxBatchFiles); count++ {
		f := files[count]
		if fromBack {
			f = files[len(files)-1-count]
		}
		if isArchive(f.language) {
			if count == 0 {
				return 1, batchBytes + batchBytes/2 // It is a batch of its own, and its entries make batches in turn.
			}
			break
		}
		size := f.likelySize()
		bytes += size
		if count > 0 && (bytes > int64(batchBytes) || f.rules != rules) {
			break
		}
		rules = f.rules
		text, tokens := slots(size)
		need += text + tokens
	}
	return count, need
}

// take returns files that share a rule set, or none when the queue is empty. Release the slab afterwards.
func (q *queue) take(backend Backend) ([]*file, slab) {
	batchBytes := backend.BatchBytes()
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.files) > 0 {
		share := min(batchBytes, max(leastLargeBatch, int(q.waiting/int64(batchesEach*runtime.GOMAXPROCS(0)))))
		count, need := measure(q.files, share, false)
		if s, ok := q.obtain(backend, batchBytes, need); ok {
			batch := q.files[:count]
			q.files, q.waiting = q.files[count:], q.waiting-bytesOf(batch)
			return batch, s
		}
		// While large files have the memory, there may be small ones to do.
		if count, need = measure(q.files, share, true); need <= smallSlab {
			s, _ := q.lend(need, 0) // No budget holds back a small slab.
			batch := q.files[len(q.files)-count:]
			q.files, q.waiting = q.files[:len(q.files)-count], q.waiting-bytesOf(batch)
			return batch, s
		}
		q.released.Wait()
	}
	q.files = nil
	return nil, slab{}
}

func (q *queue) bounds(batchBytes int) (fullSlab, budget int) {
	fullSlab = batchBytes + batchBytes/2 + smallSlab
	if batchBytes > smallSlab {
		return fullSlab, max(batchesInFlight, runtime.GOMAXPROCS(0)+waitingWorkers) * fullSlab * 3 / 2
	}
	return fullSlab, max(q.budget, min(batchesInFlight, runtime.GOMAXPROCS(0))*fullSlab)
}

// await waits for a slab. The caller must hold no other.
func (q *queue) await(need int, backend Backend) slab {
	batchBytes := backend.BatchBytes()
	q.mu.Lock()
	defer q.mu.Unlock()
	for {
		if s, ok := q.obtain(backend, batchBytes, need); ok {
			return s
		}
		q.released.Wait()
	}
}

// obtain lends a slab if the budget allows, one of the backend's where that wants large batches.
func (q *queue) obtain(backend Backend, batchBytes, need int) (slab, bool) {
	fullSlab, budget := q.bounds(batchBytes)
	if batchBytes > smallSlab {
		q.borrow(backend, need, fullSlab, budget)
	}
	return q.lend(need, budget)
}

// borrow makes a shared slab the first free one that fits a batch, if the backend has one to spare. First touching
// such memory is dear, so each is large enough to serve any full batch again.
func (q *queue) borrow(lender Backend, need, fullSlab, budget int) {
	if slices.ContainsFunc(q.free, func(s slab) bool { return s.shared && len(s.bytes) >= need }) {
		return
	}
	size := max(need, fullSlab)
	if q.lent > 0 && q.held-q.freeBytes()+size > budget {
		return
	}
	if s := sharedSlab(lender, size); s.bytes != nil {
		q.dropFree()
		q.held += len(s.bytes)
		q.free = append(q.free, s)
	}
}

func (q *queue) freeBytes() (total int) {
	for _, s := range q.free {
		total += len(s.bytes)
	}
	return total
}

func (q *queue) lend(need, budget int) (slab, bool) {
	size := max(smallSlab, (need+smallSlab-1)/smallSlab*smallSlab)
	if i := slices.IndexFunc(q.free, func(s slab) bool { return len(s.bytes) >= need }); i >= 0 {
		s := q.free[i]
		q.free = slices.Delete(q.free, i, i+1)
		// Files get smaller, and what one no longer needs lets another core start.
		if rest := s; !s.shared && size > smallSlab && len(s.bytes) > size {
			s.bytes, rest.bytes = s.bytes[:size:size], s.bytes[size:]
			q.keep(rest)
		}
		q.lent++
		return s, true
	}
	if size > smallSlab {
		q.dropFree() // They are all too small, and what replaces them will serve small batches too.
		if q.lent > 0 && q.held+size > budget {
			return slab{}, false
		}
	}
	q.held += size
	q.lent++
	return newSlab(size), true
}

func (q *queue) release(s slab) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lent--
	q.keep(s)
}

func (q *queue) keep(s slab) {
	q.free = append(q.free, s)
	slices.SortFunc(q.free, func(a, b slab) int { return cmp.Or(bit(b.shared)-bit(a.shared), len(a.bytes)-len(b.bytes)) })
	q.released.Broadcast()
}

// dropFree gives unused slabs back to the system. Hold mu, or call it while no worker runs.
func (q *queue) dropFree() {
	for _, s := range q.free {
		q.held -= len(s.bytes)
		s.free(s.bytes)
	}
	q.free = nil
}
