// Package pipeline runs ops on any compute device: it packs inputs into batches, splits them into
// chunks, dispatches the kernels and stitches their results.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"vyred/internal/device"
	"vyred/internal/kernel"
	"vyred/ops"
)

// Options configure a Backend. A zero field takes its default.
type Options struct {
	// Lanes is how many batches may be in flight at once.
	Lanes int
	// BatchBytes is how much input a batch holds at most. It is at most a quarter of MaxBinding.
	BatchBytes int
	// TextBytes is the same for tokenizing, where a round takes about as long for a small batch as for a
	// large one. It is at most three quarters of MaxBinding, and follows a BatchBytes that is set.
	TextBytes int
	// ChunkBytes is how much text one invocation lexes. It is rounded to what the kernels take. By default it follows the load.
	ChunkBytes int
	// Width is about how many invocations the device runs at once. Fewer tasks are spread over that many.
	Width int
	// MaxBinding and MaxGroups lower device.DefaultLimits.
	MaxBinding, MaxGroups int
	// Poison and Profile are as in device.Options. Profile may be called from several goroutines at once.
	Poison  bool
	Profile func(kernel string, elapsed time.Duration)
}

const (
	defaultLanes      = 12
	defaultBatchBytes = 32 << 20
	defaultTextBytes  = 96 << 20
)

// ErrClosed is the error of a Backend after Close.
var ErrClosed = errors.New("the backend is closed")

// Backend is an ops.Backend over a device.
type Backend struct {
	device device.Device
	// options has its defaults filled in, but for ChunkBytes.
	options Options
	// slots holds a token for each lane in use.
	slots chan struct{}
	mu    sync.Mutex
	// idle is a stack, so that a lone caller keeps to one lane and its warm memory.
	idle      []*device.Lane
	closed    chan struct{}
	close     func() error
	matchers  matcherCache
	lexTables lexTableCache
	// lexBatches has each lane's storage for tokenizing. A sync.Pool would lose it between two large calls,
	// and making it anew takes a quarter of their time.
	lexBatches map[*device.Lane]*lexBatch
	// filling has lanes fill their text buffers in turn. One takes every core, and the first then
	// reaches the device without waiting for the rest.
	filling sync.Mutex
}

var _ ops.Backend = (*Backend)(nil)

// New returns a backend that owns d.
func New(d device.Device, o Options) *Backend {
	limits := device.DefaultLimits
	o.Lanes = cmp.Or(o.Lanes, defaultLanes)
	o.MaxBinding = min(cmp.Or(o.MaxBinding, limits.MaxBinding), limits.MaxBinding)
	o.MaxGroups = min(cmp.Or(o.MaxGroups, limits.MaxGroups), limits.MaxGroups)
	o.TextBytes = min(cmp.Or(o.TextBytes, o.BatchBytes, defaultTextBytes), o.MaxBinding/4*3)
	o.BatchBytes = min(cmp.Or(o.BatchBytes, defaultBatchBytes), o.MaxBinding/4)
	if o.ChunkBytes != 0 {
		o.ChunkBytes = device.AlignUp(min(max(o.ChunkBytes, kernel.WarmUpBytes), kernel.MaxChunk), spanAlignment)
	}
	b := &Backend{device: d, options: o, slots: make(chan struct{}, o.Lanes), closed: make(chan struct{})}
	for range o.Lanes {
		b.idle = append(b.idle, device.NewLane(d, device.Options{
			Limits: device.Limits{MaxBinding: o.MaxBinding, MaxGroups: o.MaxGroups}, Poison: o.Poison, Profile: o.Profile,
		}))
	}
	b.lexBatches = map[*device.Lane]*lexBatch{}
	for _, lane := range b.idle {
		b.lexBatches[lane] = &lexBatch{lane: lane, width: o.Width, stripe: device.AlignUp(partsOf(stripesInBatch, o.TextBytes), spanAlignment)}
	}
	b.close = sync.OnceValue(b.release)
	return b
}

// Adapter implements ops.Backend.
func (b *Backend) Adapter() string { return b.device.Adapter() }

// withLane waits for a free lane, runs one batch on it and resets it. A batch must not ask for a second
// lane, since all may be taken by batches that do the same.
func (b *Backend) withLane(ctx context.Context, batch func(lane *device.Lane) error) error {
	select {
	case b.slots <- struct{}{}:
	case <-b.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	b.mu.Lock()
	lane := b.idle[len(b.idle)-1]
	b.idle = b.idle[:len(b.idle)-1]
	b.mu.Unlock()
	defer func() {
		lane.Reset()
		b.mu.Lock()
		b.idle = append(b.idle, lane)
		b.mu.Unlock()
		<-b.slots
	}()
	return batch(lane)
}

// eachBatch runs batches 0 to n-1, as many at once as there are free lanes, so that the host's work on
// one overlaps the device's on another. It stops at the first error.
func (b *Backend) eachBatch(ctx context.Context, n int, batch func(lane *device.Lane, i int) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	next := make(chan int, n)
	for i := range n {
		next <- i
	}
	close(next)
	work := func() {
		for i := range next {
			if ctx.Err() != nil {
				return
			}
			if err := b.withLane(ctx, func(lane *device.Lane) error { return batch(lane, i) }); err != nil {
				cancel(err)
			}
		}
	}
	var workers sync.WaitGroup
	for range min(n, b.options.Lanes) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return context.Cause(ctx)
}

// Close waits for the batches in flight, then releases the device.
func (b *Backend) Close() error { return b.close() }

func (b *Backend) release() error {
	close(b.closed)
	for range b.options.Lanes {
		b.slots <- struct{}{}
	}
	for _, lane := range b.idle {
		lane.Close()
	}
	return b.device.Close()
}
