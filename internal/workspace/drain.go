package workspace

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"vyred/index"
	"vyred/ops"
	"vyred/scan"
)

// router is a backend that has wishes about its batches.
type router interface {
	BatchBytes() int
	Expect(bytes int64)
}

func batchBytes(backend ops.Backend) int {
	if r, ok := backend.(router); ok {
		return r.BatchBytes()
	}
	return defaultBatchBytes
}

// catchUp scans what is queued, and then what the scanned code points at. Each worker asks yield, with its
// number, before it takes a batch. catchUp reports whether nothing is left.
func (t *tree) catchUp(ctx context.Context, yield func(worker int) bool) (bool, error) {
	for first := true; ; {
		switch err := t.drain(ctx, yield); {
		case err != nil || len(t.queue.files) > 0:
			return false, err
		case len(t.arrived) > 0:
		case first || t.targetsStale:
			t.pursueTargets(first)
			first = false
		default:
			return true, nil
		}
	}
}

func (t *tree) drain(ctx context.Context, yield func(worker int) bool) error {
	t.flushChanges()
	var coming int64
	for _, f := range t.arrived {
		coming += max(f.stamp.size, 0)
	}
	t.queue.push(t.arrived)
	t.arrived = nil
	t.progress.recount(t.queue.files)
	if len(t.queue.files) == 0 {
		return nil
	}
	if r, ok := t.backend.(router); ok && coming > 0 {
		r.Expect(coming)
	}
	count := runtime.GOMAXPROCS(0)
	if t.backend.Adapter() != "" {
		count = max(count, batchesInFlight/4) // A worker that waits for the device needs no core.
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var workers sync.WaitGroup
	for i := range min(count, len(t.queue.files)) {
		workers.Go(func() {
			r := reader{tree: t}
			defer r.leaveFolder()
			for ctx.Err() == nil && !yield(i) {
				files, memory := t.queue.take(t.backend)
				if files == nil {
					return
				}
				if err := r.process(ctx, files, memory.bytes); err != nil {
					stop(err)
				}
				clear(files) // The queue's array would keep them alive.
				t.queue.release(memory)
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

// abandon gives up the files that wait. What is known of them is out of date, so it goes too.
func (t *tree) abandon(problem string) {
	t.queue.push(t.arrived)
	for _, f := range t.queue.files {
		f.queued, f.cancelled = false, true
		t.settle(f, false, nil, problem)
	}
	t.arrived, t.queue.files = nil, nil
	t.flushChanges()
}

// reader is a worker that reads batches and scans them. It reuses its slices from batch to batch.
type reader struct {
	*tree
	in  *folder
	dir dir

	items  []item
	inputs []scan.Input
	// pending has the index in items of each input.
	pending []int
	stored  []byte
}

// item is a file on its way through a batch.
type item struct {
	file  *file
	stamp stamp
	// torn says that the file changed while it was read.
	settled, torn bool
	err           error
	key           index.Key
	// leads says that the item holds its content's place in tree.scanning, and follows that another does.
	leads, follows bool
	// done says that record is the outcome.
	done, hit bool
	record    *record
	problem   string
}

func (r *reader) process(ctx context.Context, files []*file, memory []byte) error {
	r.items, r.inputs, r.pending = r.items[:0], r.inputs[:0], r.pending[:0]
	rules, now := files[0].rules(), time.Now()
	for _, f := range files {
		r.items = append(r.items, item{file: f, stamp: f.stamp})
		it := &r.items[len(r.items)-1]
		data, err := r.read(it, memory)
		if err != nil {
			if !errors.Is(err, errNoRoom) {
				it.err = err
			}
			continue
		}
		it.settled = it.stamp.settledAt(now) && !it.torn
		if r.store != nil && r.isKnown(it, rules.recipes[f.language], data) {
			continue
		}
		textRoom, mapRoom := slots(int64(len(data)))
		if textRoom+mapRoom > len(memory) {
			textRoom, mapRoom = 0, 0 // It has outgrown the slab, and has memory of its own.
		}
		r.inputs = append(r.inputs, scan.Input{Language: f.language, Data: data, Into: memory[textRoom : textRoom : textRoom+mapRoom]})
		r.pending = append(r.pending, len(r.items)-1)
		memory = memory[textRoom+mapRoom:]
	}
	results, err := r.scan(ctx, rules.scanner)
	var gpuBytes, cpuBytes int
	for i := range results {
		it, data := &r.items[r.pending[i]], r.inputs[i].Data
		if it.done = it.problem == ""; it.done {
			it.record = newRecord(results[i].Report, data)
			onHost := min(results[i].HostBytes, len(data))
			cpuBytes, gpuBytes = cpuBytes+onHost, gpuBytes+len(data)-onHost
		}
	}
	r.finish(gpuBytes, cpuBytes)
	if r.store != nil {
		// The results are out. The index has them before the claims end, so that no content is scanned twice.
		for i := range results {
			if it := &r.items[r.pending[i]]; it.done {
				r.stored = it.record.appendTo(r.stored[:0])
				r.store.Put(it.key, results[i].Map, r.stored)
			}
		}
		r.endClaims()
	}
	clear(r.inputs)
	return err
}

// errNoRoom sends a file back to the queue, with its size known. The first file of a batch has room if its size was.
var errNoRoom = errors.New("no room in this batch")

// read reads a file into the start of memory, if that has room for its map too.
func (r *reader) read(it *item, memory []byte) ([]byte, error) {
	h, err := r.open(it.file)
	if err != nil {
		return nil, err
	}
	defer h.close()
	// A stamp that is remembered must be that of the very file that is read.
	if r.store != nil || r.watcher != nil {
		err = restamp(it, h)
	} else if it.stamp.size == unknownSize {
		// A regular file gives less than was asked for only at its end.
		room := memory[:min(len(memory)/2&^127, largeFile)]
		if n, _ := h.read(room); n > 0 && n < len(room) {
			it.stamp.size = int64(n)
			return room[:n:n], nil
		}
		if err = restamp(it, h); err == nil && it.stamp.size > 0 {
			err = errNoRoom
		}
	}
	if err != nil {
		return nil, err
	}
	if text, tokens := slots(it.stamp.size); text+tokens > len(memory) {
		return nil, errNoRoom
	}
	data, err := readAll(h, memory[:it.stamp.size+1:it.stamp.size+1], scan.MaxFileSize)
	if err == nil && int64(len(data)) != it.stamp.size {
		err = restamp(it, h)
		it.stamp.size, it.torn = int64(len(data)), true
	}
	return data, err
}

func restamp(it *item, h handle) error {
	found, err := h.stat()
	switch {
	case err != nil:
		return err
	case found.kind != 0:
		return errors.New(notRegular(found.kind))
	case found.size > scan.MaxFileSize:
		return errTooLarge
	}
	it.stamp = found.stamp
	return nil
}

func (r *reader) open(f *file) (h handle, err error) {
	if source := f.source(); source != "" {
		return anywhere.open(source, false)
	}
	if r.in != f.folder {
		r.leaveFolder()
		if r.dir, err = openDir(f.folder.path); err != nil {
			return h, err
		}
		r.in = f.folder
	}
	return r.dir.open(f.name, false)
}

func (r *reader) leaveFolder() {
	if r.in != nil {
		r.dir.close()
		r.in = nil
	}
}

// isKnown reports whether a content needs no scan, because the index has it or another worker is at it.
func (r *reader) isKnown(it *item, recipe recipe, data []byte) bool {
	it.key = index.NewKey(recipe.content, data)
	if it.settled && exactStamps {
		r.store.Alias(it.stamp.key(recipe.stamp), it.key)
	}
	r.mu.Lock()
	followers, taken := r.scanning[it.key]
	if it.leads, it.follows = !taken, taken; taken {
		followers = append(followers, *it)
	}
	r.scanning[it.key] = followers
	r.mu.Unlock()
	if taken {
		return true
	}
	if stored, ok := r.store.Findings(it.key); ok {
		it.record, it.hit = parseRecord(stored)
		it.done = it.hit
	}
	return it.hit
}

var errPanic = errors.New("the scanner failed")

// scanSafely keeps one file that crashes the scanner from ending the process.
func scanSafely(ctx context.Context, scanner *scan.Scanner, backend ops.Backend, inputs []scan.Input) (results []scan.Result, err error) {
	defer catch(&err)
	return scanner.Scan(ctx, backend, inputs)
}

func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w, which is a bug in vyred: %v", errPanic, cause)
	}
}

func (r *reader) scan(ctx context.Context, scanner *scan.Scanner) ([]scan.Result, error) {
	if len(r.inputs) == 0 {
		return nil, nil
	}
	results, err := scanSafely(ctx, scanner, r.backend, r.inputs)
	if !errors.Is(err, errPanic) {
		return results, err
	}
	results = make([]scan.Result, len(r.inputs))
	for i := range r.inputs {
		switch alone, err := scanSafely(ctx, scanner, r.backend, r.inputs[i:i+1]); {
		case errors.Is(err, errPanic):
			r.items[r.pending[i]].problem = err.Error()
		case err != nil:
			return nil, err
		default:
			results[i] = alone[0]
		}
	}
	return results, nil
}

func (r *reader) finish(gpuBytes, cpuBytes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counted.GPUBytes += int64(gpuBytes)
	r.counted.CPUBytes += int64(cpuBytes)
	for i := range r.items {
		if it := &r.items[i]; !it.follows {
			r.conclude(it)
		}
	}
	r.flushChanges()
	r.progress.tick()
}

// endClaims gives each content's outcome to the files that waited for it.
func (r *reader) endClaims() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.items {
		if leader := &r.items[i]; leader.leads {
			for _, it := range r.scanning[leader.key] {
				it.done, it.hit, it.record, it.problem = leader.done, leader.done, leader.record, leader.problem
				r.conclude(&it)
			}
			delete(r.scanning, leader.key)
		}
	}
	r.flushChanges()
}

// conclude gives a file its outcome, or queues it again if it has none. It needs mu.
func (t *tree) conclude(it *item) {
	f := it.file
	if !it.done && it.err == nil && it.problem == "" {
		f.stamp = it.stamp
		t.arrived = append(t.arrived, f)
		return
	}
	t.progress.advance(f.stamp.size, it.stamp.size)
	f.queued, f.stamp, f.current, f.indexHit = false, it.stamp, it.settled, it.hit
	if it.err != nil {
		t.fail(f, it.err)
	} else {
		t.settle(f, it.done, it.record, it.problem)
	}
}
