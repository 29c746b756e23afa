package backend

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"vyred/gpu"
	"vyred/internal/cpu"
	"vyred/ops"
)

// Under Auto, an open device may take the batches of at least these sizes. Smaller ones do not repay the round trips.
const tokenizeBytes, transformBytes = 512 << 10, 8 << 20

const (
	// cpuBatchBytes keeps a batch and its maps in a core's cache.
	cpuBatchBytes = 256 << 10
	// gpuBatchBytes repays a batch's round trips. Larger ones cost more in memory first touched than they
	// save, and leave cores without a batch to read or check.
	gpuBatchBytes = 8 << 20
	// idleExit is how long a worker waits for work before it exits and the driver's memory goes back.
	idleExit = time.Minute
	// patience is how long a worker may owe an answer, beside an allowance for the size of its work.
	patience = 15 * time.Second
)

// tuning holds the constants above that tests change.
type tuning struct {
	tokenizeBytes, transformBytes int
	idleExit, patience            time.Duration
	// ungauged has Auto open the device for any work, and give it every large batch.
	ungauged bool
}

// Options configure a Router.
type Options struct {
	// Notify, if set, is called once, from any goroutine, when Auto gives up on the GPU.
	Notify func(message string)
	// Executable is the program that is started with WorkerCommand. It defaults to the running one.
	Executable string

	tuning tuning
}

func (o Options) withDefaults() Options {
	o.tuning = cmp.Or(o.tuning, tuning{tokenizeBytes, transformBytes, idleExit, patience, false})
	return o
}

// Router is an ops.Backend that sends each batch where its Mode says.
//
// Under Auto, the first fault ends the use of the GPU. Under GPU, a fault fails the batches in flight,
// and the next batch starts a new worker.
type Router struct {
	mode    Mode
	options Options
	cpu     *cpu.Backend

	mu sync.Mutex
	// worker is nil until it is needed, and again once it has ended.
	worker *worker
	// users counts the batches that the worker has, and lastUse is when it last had one.
	users   int
	lastUse time.Time
	adapter string
	// lexing is the gauge for tokenizers, and sifting that for literals alone.
	lexing, sifting gauge
	// opening is how long the device last took to open, or 0.
	opening        time.Duration
	gaveUp, closed bool
	supervisors    sync.WaitGroup
}

var _ ops.Backend = (*Router)(nil)

var errClosed = errors.New("the backend is closed")

// Open returns a router. Only GPU can fail, since only it opens the device at once.
func Open(mode Mode, options Options) (*Router, error) {
	r := &Router{mode: mode, options: options.withDefaults(), cpu: cpu.New()}
	if mode == GPU {
		w, err := r.acquire(context.Background(), true, nil)
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		r.release(w, nil)
	}
	return r, nil
}

// Probe opens the best adapter, a software one included, in a worker, and describes it. Its error is a
// *gpu.Error, with a remedy, if the worker could name the reason.
func Probe(ctx context.Context, options Options) (gpu.Info, error) {
	w := startWorker(GPU, options.withDefaults())
	defer w.stop()
	if err := w.awaitOpen(ctx); err != nil {
		return gpu.Info{}, err
	}
	return w.info, nil
}

// Adapter names the GPU once it has done any work, or under GPU once it is open.
func (r *Router) Adapter() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.adapter
}

// BatchBytes says how large a batch is worth making now.
func (r *Router) BatchBytes() int {
	if r.mode == GPU || r.openWorker() != nil {
		return gpuBatchBytes
	}
	return cpuBatchBytes
}

func (r *Router) openWorker() *worker {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.worker != nil && r.worker.isOpen() {
		return r.worker
	}
	return nil
}

// Share returns size bytes that the worker can use in place, which saves copying a Source's Text to it and
// its map back into Into. Call free when done with them, at most once; they stay valid until then,
// whatever becomes of the worker. Share returns nil when no device is open or no such memory is left.
func (r *Router) Share(size int) (memory []byte, free func()) {
	if w := r.openWorker(); w != nil {
		return w.arena.lend(size)
	}
	return nil, nil
}

// Expect says that about this many more bytes are about to be tokenized.
func (r *Router) Expect(bytes int64) { r.account(&r.lexing, bytes, 0) }

// account opens the device in the background once that will pay.
func (r *Router) account(g *gauge, expected, arrived int64) {
	if r.mode != Auto {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	g.spell.note(time.Now(), expected, arrived)
	if r.worker == nil && !r.gaveUp && !r.closed && (r.options.tuning.ungauged || g.repaysOpening(g.spell.coming(), g.spell.rate(), r.opening)) {
		r.start()
	}
}

// start needs mu.
func (r *Router) start() {
	w := startWorker(r.mode, r.options)
	r.worker, r.lastUse = w, time.Now()
	r.supervisors.Go(func() { r.supervise(w) })
}

// supervise stops a worker that has been idle, and notices one that ends between batches.
func (r *Router) supervise(w *worker) {
	defer w.stop()
	began := time.Now()
	select {
	case <-w.opened:
		r.mu.Lock()
		r.lastUse = time.Now()
		r.opening = r.lastUse.Sub(began)
		r.mu.Unlock()
	case <-w.ended:
	}
	for wait := r.options.tuning.idleExit; wait > 0; wait = r.retireIfIdle(w) {
		select {
		case <-time.After(wait):
		case <-w.ended:
			r.retire(w, w.err)
			return
		}
	}
}

// retireIfIdle returns how long to wait before asking again, or 0 if it retired the worker.
func (r *Router) retireIfIdle(w *worker) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.users > 0 {
		return r.options.tuning.idleExit
	}
	wait := max(r.options.tuning.idleExit-time.Since(r.lastUse), 0)
	if wait == 0 && r.worker == w {
		r.worker, r.lexing.spell, r.sifting.spell = nil, spell{}, spell{}
	}
	return wait
}

// retire takes a failed worker out of use.
func (r *Router) retire(w *worker, cause error) {
	r.mu.Lock()
	current := r.worker == w
	if current {
		r.worker, r.gaveUp = nil, true
	}
	r.mu.Unlock()
	if current && r.mode == Auto && r.options.Notify != nil {
		r.options.Notify("not using the GPU, so the work runs on the CPU: " + cause.Error())
	}
}

// acquire returns the worker for a batch, or nil if the batch is for the CPU. The gauge may be nil.
func (r *Router) acquire(ctx context.Context, large bool, g *gauge) (*worker, error) {
	if r.mode == CPU || r.mode == Auto && !large {
		return nil, nil
	}
	r.mu.Lock()
	if r.mode == GPU && r.worker == nil && !r.closed {
		r.start()
	}
	w := r.worker
	switch {
	case r.mode == Auto && (w == nil || !w.isOpen() || g != nil && !r.options.tuning.ungauged && !g.takesBatch(r.users)):
		r.mu.Unlock()
		return nil, nil
	case w == nil:
		r.mu.Unlock()
		return nil, errClosed
	}
	r.users++
	r.mu.Unlock()
	if err := w.awaitOpen(ctx); err != nil && r.mode == GPU {
		r.release(w, err)
		return nil, err
	}
	return w, nil
}

// release ends a batch that acquire began.
func (r *Router) release(w *worker, err error) {
	r.mu.Lock()
	r.users, r.lastUse = r.users-1, time.Now()
	if err == nil {
		r.adapter = w.info.Adapter
	}
	r.mu.Unlock()
	if w.hasEnded() {
		r.retire(w, w.err)
	}
}

// Tokenize implements ops.Backend.
func (r *Router) Tokenize(ctx context.Context, sources []ops.Source) ([]ops.Tokens, error) {
	if r.mode == CPU {
		return r.cpu.Tokenize(ctx, sources)
	}
	size := func(s ops.Source) int { return len(s.Text) }
	total, err := checkSizes(sources, size)
	for i := 0; i < len(sources) && err == nil; i++ {
		if s := &sources[i]; s.Op == ops.MatchLiterals {
			_, err = cpu.DictionaryFor(s.Patterns)
		} else if i == 0 || s.Op != sources[i-1].Op {
			err = ops.BytesToClasses.Check(s.Op)
		}
	}
	if err != nil {
		return nil, err
	}
	g := &r.lexing
	if len(sources) > 0 && sources[0].Op == ops.MatchLiterals {
		g = &r.sifting
	}
	r.account(g, 0, int64(total))
	return route(ctx, r, g, sources, size, total >= r.options.tuning.tokenizeBytes,
		func(w *worker, part []ops.Source) ([]ops.Tokens, error) {
			defer r.measure(g, w, part, time.Now())
			return w.tokenize(ctx, part)
		},
		func(part []ops.Source) ([]ops.Tokens, error) {
			defer r.measure(g, nil, part, time.Now())
			return r.cpu.Tokenize(ctx, part)
		})
}

// measure tells a gauge of a batch that has ended, on a worker or else on the CPU.
func (r *Router) measure(g *gauge, w *worker, batch []ops.Source, began time.Time) {
	took, bytes := time.Since(began), 0
	for i := range batch {
		bytes += len(batch[i].Text)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if w == nil {
		g.onCPU.add(bytes, took)
	} else if spent, isSettled := w.charge(bytes); isSettled {
		g.onDevice.add(bytes, spent)
		g.waited.add(bytes, took)
	}
}

// Transform implements ops.Backend.
func (r *Router) Transform(ctx context.Context, op ops.ID, regions [][]byte) ([]ops.Output, error) {
	size := func(region []byte) int { return len(region) }
	total, err := checkSizes(regions, size)
	if err = cmp.Or(ops.BytesToBytes.Check(op), err); err != nil {
		return nil, err
	}
	return route(ctx, r, nil, regions, size, total >= r.options.tuning.transformBytes && !op.Serial(),
		func(w *worker, part [][]byte) ([]ops.Output, error) { return w.transform(ctx, op, part) },
		func(part [][]byte) ([]ops.Output, error) { return r.cpu.Transform(ctx, op, part) })
}

// checkSizes refuses oversized inputs here, so that every error of a worker's is a fault.
func checkSizes[In any](inputs []In, size func(In) int) (total int, err error) {
	for _, in := range inputs {
		if err := cpu.CheckSize(size(in)); err != nil {
			return 0, err
		}
		total += size(in)
	}
	return total, nil
}

// route runs a batch on the CPU, or on the worker in parts that overlap. Under Auto, a part that the
// worker fails runs again on the CPU.
func route[In, Out any](ctx context.Context, r *Router, g *gauge, inputs []In, size func(In) int, large bool,
	onWorker func(*worker, []In) ([]Out, error), onCPU func([]In) ([]Out, error),
) ([]Out, error) {
	if len(inputs) == 0 {
		return onCPU(inputs)
	}
	w, err := r.acquire(ctx, large, g)
	if err != nil {
		return nil, err
	} else if w == nil {
		return onCPU(inputs)
	}
	parts := split(inputs, size)
	results, errs := make([][]Out, len(parts)), make([]error, len(parts))
	var running sync.WaitGroup
	for i := 1; i < len(parts); i++ {
		running.Go(func() { results[i], errs[i] = onWorker(w, parts[i]) })
	}
	results[0], errs[0] = onWorker(w, parts[0])
	running.Wait()
	r.release(w, cmp.Or(errs...))
	for i, err := range errs {
		if err != nil && r.mode == Auto {
			results[i], err = onCPU(parts[i])
		}
		if err != nil {
			return nil, err
		}
		if i > 0 {
			results[0] = append(results[0], results[i]...)
		}
	}
	return results[0], nil
}

// split cuts inputs into parts of at most partBytes. A larger input is a part of its own.
func split[In any](inputs []In, size func(In) int) (parts [][]In) {
	first, filled := 0, 0
	for i, in := range inputs {
		cost := size(in) + inputOverhead
		if i > first && filled+cost > partBytes {
			parts, first, filled = append(parts, inputs[first:i]), i, 0
		}
		filled += cost
	}
	return append(parts, inputs[first:])
}

// Close ends the worker. Batches in flight on it fail, or under Auto finish on the CPU.
func (r *Router) Close() error {
	r.mu.Lock()
	w := r.worker
	r.worker, r.closed = nil, true
	r.mu.Unlock()
	if w != nil {
		w.stop()
	}
	r.supervisors.Wait()
	return nil
}
