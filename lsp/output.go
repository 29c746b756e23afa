package lsp

import (
	"context"
	"io"
	"sync"
	"time"
)

// maxUnread is how much may wait for the editor before work that would add to it waits too.
const maxUnread = 256 << 10

// output writes frames in order, on a goroutine of its own. So the reading goroutine gets as far as exit, also
// while the editor reads nothing.
type output struct {
	to io.Writer

	mu sync.Mutex
	// frames are yet to be written, the first of them under way, and unread is their size.
	frames [][]byte
	unread int
	err    error
	// moved is closed and replaced whenever a frame has been written, and when the input ends.
	moved      chan struct{}
	inputEnded bool
}

func newOutput(to io.Writer) *output { return &output{to: to, moved: make(chan struct{})} }

// add never waits. Its error is that of an earlier frame.
func (o *output) add(frame []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil {
		o.frames, o.unread = append(o.frames, frame), o.unread+len(frame)
		if len(o.frames) == 1 {
			go o.drain()
		}
	}
	return o.err
}

func (o *output) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.frames) > 0 {
		frame := o.frames[0]
		o.mu.Unlock()
		_, err := o.to.Write(frame)
		collectAfter(len(frame))
		o.mu.Lock()
		o.frames[0] = nil
		o.frames, o.unread = o.frames[1:], o.unread-len(frame)
		if err != nil {
			o.frames, o.unread, o.err = nil, 0, err
		}
		o.announce()
	}
}

func (o *output) announce() {
	close(o.moved)
	o.moved = make(chan struct{})
}

// endInput ends all waiting for room: the connection ends only once every request is answered.
func (o *output) endInput() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.inputEnded = true
	o.announce()
}

// awaitRoom waits until the editor has read most of what was sent, or ctx ends. Call it with no lock that the
// reading goroutine takes.
func (o *output) awaitRoom(ctx context.Context) {
	for {
		o.mu.Lock()
		hasRoom, moved := o.unread <= maxUnread || o.inputEnded, o.moved
		o.mu.Unlock()
		if hasRoom {
			return
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return
		}
	}
}

// flush waits until all is written, unless the editor takes longer than a limit over one frame.
func (o *output) flush(limit time.Duration) {
	for {
		o.mu.Lock()
		done, moved := len(o.frames) == 0, o.moved
		o.mu.Unlock()
		if done {
			return
		}
		select {
		case <-moved:
		case <-time.After(limit):
			return
		}
	}
}
