package pipeline

import (
	"slices"
	"unsafe"

	"vyred/internal/device"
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

// chunk is a chunk's latest task, and the summary of that once it has run.
type chunk struct {
	task   task
	run    summary
	ran    bool
	onHost bool // The host has lexed it, if only to get a guess past it.
}

// stitcher settles the chunks of one span. The span's machine stands before chunk number settled.
type stitcher struct {
	*span
	chunks []chunk
	// firstSurveyed is the index of the first chunk's surveys. The last chunk has none.
	firstSurveyed int
	settled       int
	asked         int
	hostBytes     int
}

// walker walks some of a batch's spans, apart from other walkers.
type walker struct {
	stitchers []stitcher
	surveys   [][kernel.Seeds]summary
	// load is how many chunks it has, and after a walk how many it asked for. With none, it is done.
	load int
	// The chunks that it asked for are the tasks from firstTask on. runs has their outcome until the next walk.
	asked     []*chunk
	firstTask int
	runs      []summary
	guess     transducer.Machine
	discard   [kernel.MaxChunk / 2]byte

	// The classes of chunks that the host lexed, and where they belong in the class buffer.
	patchBytes []byte
	patches    []patch
}

type patch struct{ offset, size int }

// walk settles as many chunks as it can, and asks for a run of those that need one. For each chunk that
// a span asked for in the walk before, the host may lex so many of its chunks instead.
func (w *walker) walk(allowance int) {
	w.asked = w.asked[:0]
	for i := range w.stitchers {
		if s := &w.stitchers[i]; !w.settle(s, allowance*s.asked) {
			w.guessOn(s)
		}
	}
}

func (w *walker) settle(s *stitcher, allowance int) bool {
	for m := &s.machine; s.settled < len(s.chunks); s.settled++ {
		c := &s.chunks[s.settled]
		switch fits := c.fits(m); {
		case fits && !c.run.gaveUp:
			c.run.apply(m, len(m.Stack)-int(c.run.popped))
		case fits || allowance > 0:
			allowance--
			s.lexOnHost(c, m, w.patch(c))
		case !c.ran && s.settled+1 < len(s.chunks) && w.bestSurvey(s, s.settled, m) == nil:
			// The host would have to lex it anyway, to guess on.
			s.lexOnHost(c, m, w.patch(c))
		default:
			return false
		}
	}
	return true
}

func (w *walker) guessOn(s *stitcher) {
	m := &w.guess
	s.asked = 0
	m.State, m.Stack = s.machine.State, append(m.Stack[:0], s.machine.Stack...)
	for i := s.settled; i < len(s.chunks); i++ {
		c := &s.chunks[i]
		fits := c.fits(m)
		if fits && !c.run.gaveUp {
			c.run.apply(m, len(m.Stack)-int(c.run.popped))
			continue
		}
		state, window := m.State, windowOf(m.Stack)
		if i+1 < len(s.chunks) && !s.byLastRun(c, m) && !w.bySurvey(s, i, m) {
			s.lexOnHost(c, m, w.discard[:])
		}
		if !fits {
			c.task.state, c.task.window, c.ran = state, window, false
			w.asked = append(w.asked, c)
			s.asked++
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

// patch returns room for the classes of a chunk, which are later uploaded over the device's.
func (w *walker) patch(c *chunk) []byte {
	offset, size := int(c.task.start)/2, device.AlignUp(int(c.task.length), spanAlignment)/2
	if n := len(w.patches) - 1; n >= 0 && w.patches[n].offset+w.patches[n].size == offset {
		w.patches[n].size += size
	} else {
		w.patches = append(w.patches, patch{offset, size})
	}
	w.patchBytes = append(w.patchBytes, make([]byte, size)...)
	return w.patchBytes[len(w.patchBytes)-size:]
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
