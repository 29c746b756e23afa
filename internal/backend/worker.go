package backend

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"sync"
	"time"

	"vyred/gpu"
	"vyred/ops"
)

const (
	// maxInFlight is a little more than the device has lanes, so that copies overlap its work.
	maxInFlight = 8
	// Opening the device, or any work on a software adapter, may take this many times the patience.
	slowFactor = 4
	// The slowest rates, in bytes a second, that are not taken for a hang.
	hardwareRate = 8 << 20
	softwareRate = 32 << 10
	// A byte counts as so many if one invocation may have to take them all.
	serialCost = 16
)

// worker is the router's end of a worker process. Any fault ends it.
type worker struct {
	// opened is closed once the device is open; info and arena are then set.
	opened chan struct{}
	info   gpu.Info
	arena  *arena
	// ended is closed once the process can no longer write to the arena; err is then set.
	ended chan struct{}
	err   error
	// faults takes the first cause for ending.
	faults chan error
	slots  chan struct{}

	// sending orders requests, and guards the fields below it.
	sending  sync.Mutex
	encoder  *gob.Encoder
	patterns map[*ops.Patterns]uint32

	mu      sync.Mutex
	lastID  int
	pending map[int]pendingCall
	// answers counts the replies, and busy wakes the watchdog when there is a call to watch.
	answers int
	busy    chan struct{}
	// spent is the process's CPU time that no batch has been charged with, and served counts the bytes of those that have.
	spent  time.Duration
	served int64
}

// charge returns the CPU time to put down to a batch that has ended. Batches overlap, so only the sum means anything.
func (w *worker) charge(bytes int) (spent time.Duration, isSettled bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	spent, w.spent, w.served = w.spent, 0, w.served+int64(bytes)
	return spent, w.served > settlingBytes
}

type pendingCall struct {
	bytes int
	reply chan reply
}

// startWorker returns at once. A failure to start ends the worker.
func startWorker(mode Mode, options Options) *worker {
	w := &worker{
		opened: make(chan struct{}), ended: make(chan struct{}), faults: make(chan error, 1), busy: make(chan struct{}, 1),
		slots: make(chan struct{}, maxInFlight), patterns: map[*ops.Patterns]uint32{}, pending: map[int]pendingCall{},
	}
	go func() {
		w.err = w.run(mode, options)
		close(w.ended)
	}()
	return w
}

// errHungUp stands for a broken pipe, until the process's end says more.
var errHungUp = errors.New("the GPU worker stopped")

func (w *worker) run(mode Mode, options Options) (err error) {
	if w.arena, err = newArena(); err != nil {
		return fmt.Errorf("sharing memory with the GPU worker: %w", err)
	}
	defer w.arena.close()
	p, err := startProcess(options.Executable, mode, w.arena.sharedMemory)
	if err != nil {
		return err
	}
	w.encoder = gob.NewEncoder(p.requests)
	go func() { _ = w.fail(w.listen(gob.NewDecoder(p.replies))) }()
	err = w.watch(options.tuning.patience)
	if how := p.kill(); errors.Is(err, errHungUp) {
		return fmt.Errorf("%w: %s", err, how)
	}
	return err
}

// fail asks for the worker's end. It returns cause, or an earlier one, once that has come.
func (w *worker) fail(cause error) error {
	select {
	case w.faults <- cause:
	default:
	}
	<-w.ended
	return w.err
}

func (w *worker) stop() { _ = w.fail(errClosed) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (w *worker) hasEnded() bool { return isClosed(w.ended) }

func (w *worker) isOpen() bool { return isClosed(w.opened) && !w.hasEnded() }

func (w *worker) awaitOpen(ctx context.Context) error {
	select {
	case <-w.opened:
	case <-w.ended:
		if !isClosed(w.opened) {
			return w.err
		}
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

func (w *worker) listen(decoder *gob.Decoder) error {
	var hello greeting
	if decoder.Decode(&hello) != nil {
		return errHungUp
	}
	if err := hello.err(); err != nil {
		return err
	}
	w.info = hello.Info
	close(w.opened)
	for {
		var r reply
		if decoder.Decode(&r) != nil {
			return errHungUp
		}
		if r.Err != "" {
			return errors.New(r.Err)
		}
		w.mu.Lock()
		call, ok := w.pending[r.ID]
		delete(w.pending, r.ID)
		w.answers, w.spent = w.answers+1, w.spent+r.Spent
		w.mu.Unlock()
		if !ok {
			return errGarbled
		}
		call.reply <- r
	}
}

// watch waits for a fault, of which a hang is one. It counts ticks and not time, so that stopping and
// resuming vyred, or the machine, is no hang. It sleeps while nothing is owed.
func (w *worker) watch(patience time.Duration) error {
	tick, silence, seen := patience/10, time.Duration(0), 0
	for {
		var ticked <-chan time.Time
		busy := w.busy
		limit, answers := w.allowance(patience)
		if limit == 0 || answers != seen {
			silence, seen = 0, answers
		}
		if limit > 0 {
			if silence >= limit {
				return fmt.Errorf("the GPU did not answer for %v", silence.Round(tick))
			}
			ticked, busy = time.After(tick), nil
		}
		select {
		case err := <-w.faults:
			return err
		case <-busy:
		case <-ticked:
			silence += tick
		}
	}
}

// allowance returns how long the worker may now stay silent, or 0 if it owes nothing, and a count that
// changes whenever it speaks.
func (w *worker) allowance(patience time.Duration) (limit time.Duration, answers int) {
	if !isClosed(w.opened) {
		return slowFactor * patience, -1
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.pending) == 0 {
		return 0, w.answers
	}
	limit, rate := patience, hardwareRate
	if w.info.Software {
		limit, rate = slowFactor*patience, softwareRate
	}
	for _, call := range w.pending {
		limit += time.Duration(call.bytes) * time.Second / time.Duration(rate)
	}
	return limit, w.answers
}

// send gives a request its ID and sends it. number sets its entries' patterns, and runs in the order of
// sending, since the first request that uses some patterns carries them.
func (w *worker) send(r *request, bytes int, number func()) <-chan reply {
	call := pendingCall{bytes, make(chan reply, 1)}
	w.mu.Lock()
	w.lastID++
	r.ID, w.pending[w.lastID] = w.lastID, call
	w.mu.Unlock()
	select {
	case w.busy <- struct{}{}:
	default:
	}
	w.sending.Lock()
	defer w.sending.Unlock()
	number()
	if w.encoder.Encode(r) != nil {
		_ = w.fail(errHungUp) // The caller sees the worker end.
	}
	return call.reply
}
