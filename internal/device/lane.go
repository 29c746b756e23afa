package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"vyred/ir"
)

// Options configure a Lane.
type Options struct {
	Limits
	// Poison fills new buffers and staging memory with PoisonByte, so that what a kernel fails to write
	// cannot pass for a result.
	Poison bool
	// Profile, if set, is told how long each dispatch took on a device that has a clock.
	Profile func(kernel string, elapsed time.Duration)
}

// PoisonByte is not ASCII, and neither of its halves is a token class.
const PoisonByte = 0xED

// Lane records and submits the work of one batch at a time. It belongs to one goroutine; lanes of one
// device run concurrently.
//
// A batch is any number of rounds. Each records uploads, dispatches and downloads, which run in that
// order of recording when Submit is called. Buffers and downloads last until Reset. Recording never
// fails: Submit returns the first error.
type Lane struct {
	device   Device
	options  Options
	pool     pool
	commands []Command
	// staging holds, by Kind, the unused rest of the block that this round last took.
	staging [Download + 1]Buffer
	// uploads are the blocks that go back to the pool after this round.
	uploads []Memory
	err     error
}

// NewLane returns a lane that holds no memory yet.
func NewLane(d Device, options Options) *Lane {
	return &Lane{device: d, options: options, pool: pool{device: d}}
}

// Limits returns the lane's limits.
func (l *Lane) Limits() Limits { return l.options.Limits }

func (l *Lane) fail(format string, args ...any) {
	if l.err == nil {
		l.err = fmt.Errorf("device: "+format, args...)
	}
}

func (l *Lane) take(kind Kind, size int) Buffer {
	if l.err != nil {
		return Buffer{Size: size}
	}
	b, err := l.pool.take(kind, size)
	if err != nil {
		l.fail("allocating %d bytes: %w", size, err)
		return Buffer{Size: size}
	}
	return b
}

// Alloc returns a buffer with arbitrary contents.
func (l *Lane) Alloc(size int) Buffer {
	if size > l.options.MaxBinding {
		l.fail("a buffer of %d bytes is over the limit of %d", size, l.options.MaxBinding)
	}
	b := l.take(Storage, size).Slice(0, size)
	if l.options.Poison {
		l.Upload(b)
	}
	return b
}

// Free gives up a buffer from Alloc before Reset does. Commands already recorded may still name it.
func (l *Lane) Free(b Buffer) { l.pool.put(b.Memory) }

// stage returns size bytes of mapped memory. Small transfers share a block.
func (l *Lane) stage(kind Kind, size int) Buffer {
	rest, padded := &l.staging[kind], AlignUp(size, 64)
	if rest.Memory == nil || rest.Size < padded {
		*rest = l.take(kind, padded)
		if kind == Upload {
			l.uploads = append(l.uploads, rest.Memory)
		}
	}
	staged := rest.Slice(0, size)
	*rest = rest.Slice(padded, rest.Size-padded)
	return staged
}

func (b Buffer) bytes() []byte {
	if b.Memory == nil {
		return make([]byte, b.Size) // The lane has failed, and Submit says so.
	}
	return b.Memory.Bytes()[b.Offset : b.Offset+b.Size : b.Offset+b.Size]
}

// Upload returns mapped memory for the caller to fill, from any goroutines, before the next Submit. It
// becomes the contents of dst, whose offset is a multiple of 4; the rest of a last partial word becomes
// arbitrary. The memory starts with arbitrary contents, and can be very slow to read.
func (l *Lane) Upload(dst Buffer) []byte {
	src, mapped := l.Stage(dst.Size)
	l.Copy(dst, src)
	return mapped
}

// Stage is Upload for a caller that learns how much it has only as it fills the memory. It then records
// a Copy from the start of the buffer, before the next Submit.
func (l *Lane) Stage(size int) (src Buffer, mapped []byte) {
	src = l.stage(Upload, AlignUp(size, 4))
	mapped = src.bytes()
	if l.options.Poison && len(mapped) > 0 {
		mapped[0] = PoisonByte
		for n := 1; n < len(mapped); n *= 2 {
			copy(mapped[n:], mapped[:n])
		}
	}
	return src, mapped[:size]
}

// Put returns a new buffer that holds a copy of words.
func (l *Lane) Put(words []uint32) Buffer {
	b := l.Alloc(4 * len(words))
	copy(Words(l.Upload(b)), words)
	return b
}

// Constant is Put for a table that never changes, on the host or on the device. It stays on the device
// from batch to batch, known by the address of its first word.
func (l *Lane) Constant(words []uint32) Buffer {
	if len(words) == 0 {
		return l.Put(words)
	}
	if b, ok := l.pool.find(words); ok {
		return b
	}
	b := l.Put(words)
	l.pool.keep(b.Memory, words)
	return b
}

// Readback is a download.
type Readback struct{ staged Buffer }

// Bytes returns the downloaded bytes in place. They are good from a successful Submit until Reset.
func (r Readback) Bytes() []byte { return r.staged.bytes() }

// Words is Bytes as words.
func (r Readback) Words() []uint32 { return Words(r.Bytes()) }

// Download records the reading back of src, which may start and end anywhere.
func (l *Lane) Download(src Buffer) Readback {
	skip := src.Offset % 4
	whole := Buffer{src.Memory, src.Offset - skip, AlignUp(skip+src.Size, 4)}
	dst := l.stage(Download, whole.Size)
	l.Copy(dst, whole)
	return Readback{dst.Slice(skip, src.Size)}
}

// Copy records a copy between two different allocations. Offsets are multiples of 4, and the sizes agree
// once rounded up to whole words.
func (l *Lane) Copy(dst, src Buffer) {
	dst.Size, src.Size = AlignUp(dst.Size, 4), AlignUp(src.Size, 4)
	switch {
	case dst.Size != src.Size || dst.Offset%4 != 0 || src.Offset%4 != 0:
		l.fail("cannot copy %d bytes at offset %d to %d at %d", src.Size, src.Offset, dst.Size, dst.Offset)
	case dst.Size == 0:
	case dst.Memory == src.Memory || dst.Memory == nil || src.Memory == nil:
		l.fail("a copy needs two different allocations")
	default:
		l.commands = append(l.commands, Command{Dst: dst, Src: src})
	}
}

// Clear records the zeroing of b, whose offset is a multiple of 4, up to a whole word.
func (l *Lane) Clear(b Buffer) {
	if b.Size = AlignUp(b.Size, 4); b.Offset%4 != 0 || b.Memory == nil {
		l.fail("cannot clear from offset %d", b.Offset)
	} else if b.Size > 0 {
		l.commands = append(l.commands, Command{Dst: b})
	}
}

// Dispatch records a run of any number of groups. It sees the writes of all earlier commands. An
// allocation that the kernel writes can be bound only once.
func (l *Lane) Dispatch(kernel *ir.Module, groups int, buffers []Buffer, params ...uint32) {
	if err := checkDispatch(kernel, buffers, params); err != nil {
		l.fail("kernel %s: %w", kernel.Name(), err)
	} else if groups > 0 {
		l.commands = append(l.commands, Command{
			Kernel: kernel, Buffers: slices.Clone(buffers), Params: slices.Clone(params),
			Groups: groups, MaxGroups: l.options.MaxGroups,
		})
	}
}

func checkDispatch(kernel *ir.Module, buffers []Buffer, params []uint32) error {
	if len(buffers) != kernel.NumBuffers() || len(params) != kernel.NumParams() {
		return fmt.Errorf("got %d buffers and %d parameters, want %d and %d",
			len(buffers), len(params), kernel.NumBuffers(), kernel.NumParams())
	}
	for i, b := range buffers {
		if b.Memory == nil {
			return errors.New("a buffer was never allocated")
		}
		if b.Offset%Alignment != 0 {
			return fmt.Errorf("buffer %d starts at offset %d, which is not a multiple of %d", i, b.Offset, Alignment)
		}
		for j, other := range buffers {
			if i != j && b.Memory == other.Memory && kernel.Writes(i) {
				return fmt.Errorf("buffer %d is written, so buffer %d cannot share its allocation", i, j)
			}
		}
	}
	return nil
}

// Submit runs what was recorded and waits for it. ctx is checked only before the device starts.
// After an error, the lane does nothing until Reset.
func (l *Lane) Submit(ctx context.Context) error {
	if l.err == nil {
		l.err = ctx.Err()
	}
	if l.err == nil && len(l.commands) > 0 {
		l.err = l.device.Run(l.commands, l.options.Profile != nil)
	}
	for _, c := range l.commands {
		if c.Elapsed > 0 {
			l.options.Profile(c.Kernel.Name(), c.Elapsed)
		}
	}
	l.endRound()
	return l.err
}

func (l *Lane) endRound() {
	for _, m := range l.uploads {
		l.pool.put(m)
	}
	clear(l.commands)
	l.commands, l.uploads, l.staging = l.commands[:0], l.uploads[:0], [Download + 1]Buffer{}
}

// Reset ends a batch. Its buffers and downloads become free for the next.
func (l *Lane) Reset() {
	if l.err != nil || len(l.commands) > 0 {
		l.pool.forgetConstants() // Their uploads may not have run.
	}
	l.endRound()
	if l.err != nil && !errors.Is(l.err, context.Canceled) {
		l.pool.release(0) // A failed run may have left memory unmapped.
	}
	l.pool.endBatch()
	l.err = nil
}

// Close releases the lane's memory.
func (l *Lane) Close() {
	l.endRound()
	l.pool.release(0)
}
