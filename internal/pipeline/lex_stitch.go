package pipeline

import (
	"slices"
	"unsafe"

	"vyred/internal/kernel"
	"vyred/internal/transducer"
)

// Stitching makes chunks that were lexed in parallel exact. The host walks a text's chunks with a real
// machine. A chunk's run holds if it started in the machine's state and the frames that it read are the
// machine's; its summary then moves the machine on. From the first run that does not hold the walk is a
// guess: it asks for each such chunk to be lexed again from where the machine now stands, and gets past
// it with the summary that fits best. Errors stay local, so a few rounds settle a text, and the host
// lexes what is left.

// summary is what a kernel reports of one run, in the layout of kernel.SummaryWords.
type summary struct {
	exit, entry          transducer.State
	popped, pushes, read uint8
	gaveUp               bool
	entryTop             [4]transducer.Frame // The top frame first.
	pushed               [kernel.MaxPushed]transducer.Frame
}

// task is a chunk for the Lex kernel, in the layout of kernel.TaskWords.
type task struct {
	start, limit, table uint32
	length              uint16
	state               transducer.State
	window              [kernel.Window]transducer.Frame
}

const (
	summarySize = int(unsafe.Sizeof(summary{}))
	taskSize    = int(unsafe.Sizeof(task{}))
)

// view reinterprets staging bytes as records. Every supported platform is little-endian.
func view[T any](b []byte) []T {
	var record T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(record)))
}

// chunk is a chunk's latest task, and the summary of that once it has run.
type chunk struct {
	task    task
	run     summary
	ran     bool
	onHost  bool  // The host has lexed it, if only to get a guess past it.
	surveys int32 // The index of its first survey, or -1.
}

// stitcher settles the chunks of one span.
type stitcher struct {
	*span
	// exact is the machine before chunk number settled.
	exact     *transducer.Machine
	settled   int
	first     int // The batch's index of the span's first chunk.
	chunks    []chunk
	hostBytes int
}

// walk settles as many chunks as it can, and asks the batch to run those that need it. In the last walk
// the host lexes these instead.
func (s *stitcher) walk(b *lexBatch, last bool) {
	for m := s.exact; s.settled < len(s.chunks); s.settled++ {
		c := &s.chunks[s.settled]
		switch fits := c.fits(m); {
		case fits && !c.run.gaveUp:
			c.run.apply(m, len(m.Stack)-int(c.run.popped))
		case fits || last:
			s.lexOnHost(c, m, b.patch(c))
		default:
			s.guess(b)
			return
		}
	}
}

func (s *stitcher) guess(b *lexBatch) {
	m := &b.guess
	m.State, m.Stack = s.exact.State, append(m.Stack[:0], s.exact.Stack...)
	for i := s.settled; i < len(s.chunks); i++ {
		c := &s.chunks[i]
		fits := c.fits(m)
		if fits && !c.run.gaveUp {
			c.run.apply(m, len(m.Stack)-int(c.run.popped))
			continue
		}
		state, window := m.State, windowOf(m.Stack)
		if i+1 < len(s.chunks) && !s.approximate(b, c, m) {
			s.lexOnHost(c, m, b.discard)
		}
		if !fits {
			c.task.state, c.task.window, c.ran = state, window, false
			b.asked = append(b.asked, int32(s.first+i))
		}
	}
}

func (s *stitcher) lexOnHost(c *chunk, m *transducer.Machine, packed []byte) {
	from := int(c.task.start) - s.origin()
	s.lexer.Lex(m, s.text, from, from+int(c.task.length), packed)
	if !c.onHost {
		c.onHost = true
		s.hostBytes += int(c.task.length)
	}
}

func windowOf(stack []transducer.Frame) (window [kernel.Window]transducer.Frame) {
	top := stack[max(0, len(stack)-kernel.Window):]
	copy(window[kernel.Window-len(top):], top) // The rest is Bottom.
	return window
}

// fits reports whether the chunk's run started as the machine stands, in all that the run could see.
func (c *chunk) fits(m *transducer.Machine) bool {
	if !c.ran || c.task.state != m.State {
		return false
	}
	if c.run.gaveUp {
		return c.task.window == windowOf(m.Stack)
	}
	read := int(c.run.read)
	return read <= len(m.Stack) && slices.Equal(m.Stack[len(m.Stack)-read:], c.task.window[kernel.Window-read:])
}

func (r *summary) apply(m *transducer.Machine, kept int) {
	m.State, m.Stack = r.exit, append(m.Stack[:kept], r.pushed[:r.pushes]...)
}

// approximate moves the machine past a chunk by a run that began in the same kind of token.
func (s *stitcher) approximate(b *lexBatch, c *chunk, m *transducer.Machine) bool {
	family := s.lexer.Family
	if c.ran && !c.run.gaveUp && family[c.run.entry] == family[m.State] {
		assumed := func(depth int) transducer.Frame { return c.task.window[kernel.Window-1-depth] }
		if kept, ok := s.align(m.Stack, int(c.run.popped), assumed); ok {
			c.run.apply(m, kept)
			return true
		}
	}
	var best *summary
	bestScore, bestKept := -1, 0
	for seed := 0; seed < len(s.lexer.Seeds) && c.surveys >= 0 && bestScore < 3; seed++ {
		run := &b.surveys[int(c.surveys)+seed]
		if run.gaveUp || family[run.entry] != family[m.State] {
			continue
		}
		score := 0
		if run.entry == m.State {
			score += 2
		}
		if top := run.entryTop[0]; top == m.Stack[len(m.Stack)-1] || top == transducer.UnseenNote || top == transducer.UnseenBracket {
			score++
		}
		if score > bestScore {
			if kept, ok := s.align(m.Stack, int(run.popped), run.surveyed); ok {
				best, bestScore, bestKept = run, score, kept
			}
		}
	}
	if best != nil {
		best.apply(m, bestKept)
	}
	return best != nil
}

// surveyed returns a frame of a survey's entry stack. Below what it reports, unseen frames alternate.
func (r *summary) surveyed(depth int) transducer.Frame {
	last := len(r.entryTop) - 1
	switch {
	case depth <= last:
		return r.entryTop[depth]
	case (r.entryTop[last] == transducer.UnseenNote) == ((depth-last)%2 == 0):
		return transducer.UnseenNote
	}
	return transducer.UnseenBracket
}

// align returns how much of the stack is left by a run that popped frames off an assumed one. Brackets
// are matched one to one, and notes are not. It fails where the two disagree about a hole, since the run
// then went on in the wrong kind of token.
func (s *stitcher) align(stack []transducer.Frame, popped int, assumed func(depth int) transducer.Frame) (kept int, ok bool) {
	kept = len(stack)
	for depth := range popped {
		f := assumed(depth)
		if f == stack[kept-1] && kept > 1 {
			kept--
			continue
		}
		for s.lexer.IsNote(stack[kept-1]) {
			kept--
		}
		if s.lexer.IsNote(f) || kept == 1 {
			continue
		}
		if kept--; f != stack[kept] && (s.lexer.IsHole(f) || s.lexer.IsHole(stack[kept])) {
			return 0, false
		}
	}
	return kept, true
}
