package archive

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
)

// walk is one reading of an archive and of those inside it.
type walk struct {
	ctx    context.Context
	yield  func(*Entry, *Refusal) bool
	budget budget
	// stopped says that nothing more may be yielded.
	stopped bool
}

// level is the archive that is being read at one depth.
type level struct {
	within string
	depth  int
	// place is that of its latest entry.
	place Place
	// outer is the entry that it is, or nil.
	outer *Entry
}

func (w *walk) isOver() bool {
	w.stopped = w.stopped || w.ctx.Err() != nil
	return w.stopped
}

func (w *walk) give(e *Entry, r *Refusal) { w.stopped = w.isOver() || !w.yield(e, r) }

// refuse reports an error for an entry of a level, or for the level itself if the name is empty.
func (w *walk) refuse(in *level, name string, err error) {
	path := in.within + name
	if name == "" {
		if in.outer != nil && in.outer.err != nil && !errors.Is(in.outer.err, io.EOF) {
			return // The fault is that of the archive around it, which will say so.
		}
		path = strings.TrimSuffix(path, Separator)
	}
	why, isWorded := errors.AsType[reason](err)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		why = "damaged: it ends too soon"
	} else if !isWorded {
		why = reason("damaged: " + err.Error())
	}
	w.give(nil, &Refusal{path, string(why)})
}

// count counts an entry of any type, and reports whether the walk goes on.
func (w *walk) count() bool {
	if w.budget.entries++; w.budget.entries > MaxEntries {
		w.refuse(&level{}, "", errTooMany)
		w.stopped = true
	}
	return !w.isOver()
}

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

func buffer(r io.Reader) (buffered *bufio.Reader, release func()) {
	buffered = buffers.Get().(*bufio.Reader)
	buffered.Reset(r)
	return buffered, func() {
		buffered.Reset(nil)
		buffers.Put(buffered)
	}
}

// read reads one archive. If that is an io.SectionReader, it can be read at random.
func (w *walk) read(in *level, kind Kind, source io.Reader) {
	packed, release := buffer(source)
	defer release()
	head, err := packed.Peek(HeadLen)
	if len(head) == 0 && errors.Is(err, io.EOF) {
		return
	}
	head = bytes.Clone(head)
	content, rest := KindOfHead(head), io.Reader(packed)

	// A zip may come after anything, such as a script that starts it.
	if kind == Zip || content == Zip {
		at, isRandom := source.(*io.SectionReader)
		if !isRandom {
			at = w.hold(in, packed)
			rest = io.NewSectionReader(at, 0, at.Size())
		}
		if z := openZip(at); z.listErr == nil || content == Zip {
			z.read(w, in)
			return
		}
	}
	if decompress := decompressorOf(head); decompress != nil {
		if !starts(head, gzipMagic) && w.budget.spend(setupCost) != nil {
			w.refuse(in, "", errTooLarge)
			return
		}
		unpacked := decompress(rest)
		defer unpacked.Close()
		rest = &meter{unpacked, w}
	}
	w.readTar(in, rest)
}

// hold reads a zip into memory, or as much of it as can be.
func (w *walk) hold(in *level, stream io.Reader) *io.SectionReader {
	held, err := io.ReadAll(io.LimitReader(stream, maxHeld+1))
	if len(held) > maxHeld {
		err = errNotHeld
	}
	if err != nil {
		w.refuse(in, "", err)
	}
	return io.NewSectionReader(bytes.NewReader(held), 0, int64(len(held)))
}

// visit gives an entry, and then the entries in it. It returns what went wrong with reading it.
func (w *walk) visit(in *level, e *Entry) error {
	in.place[in.depth]++
	kind := KindOf(e.Name)
	e.Within, e.Place, e.IsArchive = in.within, in.place, kind != None && e.Size > 0
	w.give(e, nil)
	switch {
	case w.stopped:
		return nil
	case !e.IsArchive || e.given > 0:
	case in.depth+1 == MaxDepth:
		w.refuse(in, e.Name, errTooDeep)
	case e.section != nil:
		w.read(&level{e.Path() + Separator, in.depth + 1, e.Place, e}, kind, e.section)
	default:
		w.read(&level{e.Path() + Separator, in.depth + 1, e.Place, e}, kind, e)
	}
	return e.failure()
}

// meter charges what a decompressor gives to the budget.
type meter struct {
	io.Reader
	walk *walk
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.walk.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.Reader.Read(p)
	if m.walk.budget.unpacked += int64(n); m.walk.budget.room() < 0 {
		return 0, errTooLarge
	}
	return n, err
}
