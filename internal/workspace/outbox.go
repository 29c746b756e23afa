package workspace

import "sync"

// outbox makes a daemon's callbacks in order, on a goroutine of its own, so that a slow editor holds no lock
// and stalls no scan.
type outbox struct {
	mu      sync.Mutex
	posted  sync.Cond
	calls   []func()
	closed  bool
	stopped chan struct{}
}

func newOutbox() *outbox {
	o := &outbox{stopped: make(chan struct{})}
	o.posted.L = &o.mu
	go func() {
		defer close(o.stopped)
		for call := o.next(); call != nil; call = o.next() {
			call()
		}
	}()
	return o
}

func (o *outbox) next() func() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.calls) == 0 && !o.closed {
		o.calls = nil
		o.posted.Wait()
	}
	if o.closed {
		return nil
	}
	call := o.calls[0]
	o.calls = o.calls[1:]
	return call
}

func (o *outbox) post(call func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		o.calls = append(o.calls, call)
		o.posted.Signal()
	}
}

// send posts a call of a callback that may be nil.
func send[T any](o *outbox, callback func(T), value T) {
	if callback != nil {
		o.post(func() { callback(value) })
	}
}

func (o *outbox) close() {
	o.mu.Lock()
	o.closed = true
	o.posted.Signal()
	o.mu.Unlock()
	<-o.stopped
}
