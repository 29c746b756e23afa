// Package archive reads tar and zip archives, and those inside them, as one stream of entries. It writes nothing
// to disk, and bounds what an archive can cost.
//
// Programs that unpack differ over malformed archives, which can hide a file from one and show it to another. So
// every entry that any of them may find is given, and where that cannot be done the stream says so.
package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
)

// Archive is an archive that is yet to be read.
type Archive struct {
	kind Kind
	// at is nil if there is only a stream, which the first reading uses up.
	at     *io.SectionReader
	stream io.Reader
}

// New returns the archive in a file, which is of the kind that its name suggests or of any other.
func New(file io.ReaderAt, size int64, kind Kind) *Archive {
	return &Archive{kind: kind, at: io.NewSectionReader(file, 0, size)}
}

// FromStream returns the archive that a pipe delivers. It holds a small one in memory, so that it can be read again.
func FromStream(stream io.Reader, kind Kind) (*Archive, error) {
	limit := int64(maxHeldTar)
	if kind == Zip {
		limit = maxHeld
	}
	held, err := io.ReadAll(io.LimitReader(stream, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(held)) > limit {
		return &Archive{kind: kind, stream: io.MultiReader(bytes.NewReader(held), stream)}, nil
	}
	return New(bytes.NewReader(held), int64(len(held)), kind), nil
}

// CanReadAgain reports whether Entries may be called more than once.
func (a *Archive) CanReadAgain() bool { return a.at != nil }

// Entries gives the files and links of an archive in the order in which they are stored, and a Refusal for each
// thing that could not be read. One of the two is nil. An entry is valid until the next is asked for. When ctx ends,
// so does the stream, without a refusal.
func (a *Archive) Entries(ctx context.Context) iter.Seq2[*Entry, *Refusal] {
	return func(yield func(*Entry, *Refusal) bool) {
		w := &walk{ctx: ctx, yield: yield}
		if a.at != nil {
			w.budget.packed = a.at.Size()
			w.read(&level{}, a.kind, io.NewSectionReader(a.at, 0, a.at.Size()))
		} else {
			w.read(&level{}, a.kind, &counter{a.stream, &w.budget.packed})
		}
	}
}

// Place tells the entries of an archive apart, also those of one name. It has the entry's number, from 1, after those
// of the archives that it lies in.
type Place [MaxDepth]int32

// Entry is a file or a link.
type Entry struct {
	// Within is the Path of the inner archive that holds the entry, with Separator after it, or empty.
	Within string
	// Name is clean, relative and parted by slashes. It may start with "..", and is hostile text.
	Name  string
	Place Place
	// Size is what the archive claims. No more can be read.
	Size int64
	// Link, unless empty, is the Name of what the entry stands for.
	Link string
	// IsArchive says that the entry's own entries come next, unless it is read.
	IsArchive bool

	body io.Reader
	// section is set if the content can be read at random.
	section *io.SectionReader
	given   int64
	err     error
}

// Path names the entry from the outermost archive.
func (e *Entry) Path() string { return e.Within + e.Name }

// Read gives the content. An error need not be reported, since the stream has a Refusal for it.
func (e *Entry) Read(p []byte) (n int, err error) {
	if e.err == nil {
		n, e.err = e.body.Read(p)
		e.given += int64(n)
	}
	return n, e.err
}

// failure returns what went wrong with as much of the entry as was wanted.
func (e *Entry) failure() error {
	if e.given == e.Size {
		// Only the end shows a wrong checksum, or more content than was claimed.
		_, _ = io.Copy(io.Discard, io.LimitReader(e, 1))
	}
	if errors.Is(e.err, io.EOF) {
		return nil
	}
	return e.err
}

// Refusal names something that was not read, or not all of it.
type Refusal struct {
	// Path is that of an entry, or empty for the outermost archive.
	Path   string
	Reason string
}
