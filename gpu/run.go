//go:build !cpuonly

package gpu

import (
	"encoding/binary"
	"slices"
	"time"

	"vyred/gpu/internal/wgpu"
	"vyred/internal/device"
	"vyred/ir/wgsl"
)

const (
	// maxPasses is how many dispatches go in one submission.
	maxPasses = 128
	// uniformSlot holds the uniforms of one dispatch.
	uniformSlot = (wgsl.MaxUniformBytes + device.Alignment - 1) / device.Alignment * device.Alignment
	// uniformBytes has a slot for each pass's kernel, one for its signing, and one that holds the serial.
	uniformBytes = (2*maxPasses + 1) * uniformSlot
	stampBytes   = 8
)

// frame holds what one submission needs beside the caller's memory.
type frame struct {
	staged, uniforms *memory
	// receipt is signed on the device, and returned is the host's copy.
	receipt, returned *memory
	// The rest is nil on a device that is not timed.
	clock            *wgpu.QuerySet
	resolved, stamps *memory
}

func (d *webDevice) takeFrame() *frame {
	d.mu.Lock()
	defer d.mu.Unlock()
	if last := len(d.frames) - 1; last >= 0 {
		f := d.frames[last]
		d.frames = d.frames[:last]
		return f
	}
	f := &frame{
		staged:   d.allocate(uploadUsage, uniformBytes),
		uniforms: d.allocate(wgpu.BufferUsageUniform|wgpu.BufferUsageCopyDst, uniformBytes),
		receipt:  d.allocate(storageUsage, receiptBytes),
		returned: d.allocate(downloadUsage, receiptBytes),
	}
	if d.tick > 0 {
		f.clock = new(d.gpu.CreateQuerySet(2 * maxPasses))
		f.resolved = d.allocate(wgpu.BufferUsageQueryResolve|wgpu.BufferUsageCopySrc, 2*maxPasses*stampBytes)
		f.stamps = d.allocate(downloadUsage, 2*maxPasses*stampBytes)
	}
	return f
}

func (d *webDevice) putFrame(f *frame) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.frames = append(d.frames, f)
}

func (f *frame) release() {
	f.staged.Release()
	f.uniforms.Release()
	f.receipt.Release()
	f.returned.Release()
	if f.clock != nil {
		f.clock.Release()
		f.resolved.Release()
		f.stamps.Release()
	}
}

// step is a command, or the part of a dispatch that starts at a group.
type step struct {
	*device.Command
	firstGroup int
}

func (d *webDevice) Run(commands []device.Command, timed bool) error {
	if err := d.err(); err != nil {
		return err
	}
	if timed {
		d.timing.Lock()
		defer d.timing.Unlock()
	}
	f := d.takeFrame()
	defer d.putFrame(f)
	steps, passes := make([]step, 0, len(commands)), 0
	for i := range commands {
		c := &commands[i]
		if c.Kernel == nil {
			steps = append(steps, step{Command: c})
		}
		for first := 0; first < c.Groups; first += c.MaxGroups {
			if passes == maxPasses {
				if err := d.submit(f, steps, passes, timed); err != nil {
					return err
				}
				steps, passes = steps[:0], 0
			}
			d.pipeline(c.Kernel)
			d.pipeline(signKernel())
			steps, passes = append(steps, step{c, first}), passes+1
		}
	}
	return d.submit(f, steps, passes, timed)
}

// submit runs steps that hold the given number of dispatches, and waits for them.
func (d *webDevice) submit(f *frame, steps []step, passes int, timed bool) error {
	if err := d.err(); err != nil {
		return err
	}
	r := recording{device: d, frame: f, encoder: d.newEncoder()}
	if timed && passes > 0 {
		r.clock = f.clock
	}
	r.openReceipt()
	size := (2*passes + 1) * uniformSlot
	r.copy(device.Buffer{Memory: f.uniforms, Size: size}, device.Buffer{Memory: f.staged, Size: size})
	for _, s := range steps {
		r.step(s)
	}
	if r.clock != nil {
		size := 2 * passes * stampBytes
		r.encoder.ResolveQuerySet(*r.clock, 2*passes, f.resolved.Buffer)
		r.copy(device.Buffer{Memory: f.stamps, Size: size}, device.Buffer{Memory: f.resolved, Size: size})
	}
	r.returnReceipt()
	commands := r.encoder.Finish()
	defer commands.Release()
	if err := d.err(); err != nil {
		return err
	}
	for _, m := range r.staged {
		if m.mapped != nil {
			m.mapped = nil
			m.Unmap()
		}
	}
	d.gpu.Submit(commands)
	if err := d.remap(r.staged); err != nil {
		return err
	}
	if err := r.checkReceipt(); err != nil || r.clock == nil {
		return err
	}
	for i, c := range r.passes {
		stamps := f.stamps.mapped[2*i*stampBytes:]
		ticks := int64(binary.LittleEndian.Uint64(stamps[stampBytes:]) - binary.LittleEndian.Uint64(stamps))
		c.Elapsed += time.Duration(float64(max(ticks, 0)) * d.tick)
	}
	return nil
}

// encoder is a *wgpu.CommandEncoder, except where a test has it lose commands.
type encoder interface {
	CopyBufferToBuffer(src, dst wgpu.Range)
	ClearBuffer(wgpu.Range)
	ComputePass(clock *wgpu.QuerySet, query int, dispatches ...wgpu.Dispatch)
	ResolveQuerySet(set wgpu.QuerySet, count int, dst wgpu.Buffer)
	Finish() wgpu.CommandBuffer
}

// recording is a submission being encoded.
type recording struct {
	device  *webDevice
	frame   *frame
	encoder encoder
	clock   *wgpu.QuerySet
	staged  []*memory
	passes  []*device.Command
	// slots counts the uniform slots in use.
	slots int
	// serial is the submission's own value, and signed counts the words of the receipt that will hold it.
	serial, signed uint32
	// copying says that the last command was a copy or a clearing.
	copying bool
}

func (r *recording) use(b device.Buffer) wgpu.Range {
	m := b.Memory.(*memory)
	if m.staging && !slices.Contains(r.staged, m) {
		r.staged = append(r.staged, m)
	}
	return wgpu.Range{Buffer: m.Buffer, Offset: b.Offset, Size: b.Size}
}

func (r *recording) copy(dst, src device.Buffer) {
	r.encoder.CopyBufferToBuffer(r.use(src), r.use(dst))
	r.copying = true
}

func (r *recording) step(s step) {
	switch {
	case s.Kernel != nil:
		r.pass(s)
	case s.Src.Memory != nil:
		r.copy(s.Dst, s.Src)
	default:
		r.encoder.ClearBuffer(r.use(s.Dst))
		r.copying = true
	}
}

func (r *recording) pass(s step) {
	r.signCopies()
	r.encoder.ComputePass(r.clock, 2*len(r.passes), r.dispatch(s), r.dispatch(r.signing()))
	r.passes = append(r.passes, s.Command)
}

func (r *recording) dispatch(s step) wgpu.Dispatch {
	bindings, lengths := make([]wgpu.Range, len(s.Buffers)), make([]uint32, len(s.Buffers))
	for i, b := range s.Buffers {
		lengths[i] = uint32(device.AlignUp(b.Size, 4) / 4)
		// A binding holds at least one whole element, which may be a quad. Allocations leave room for that.
		if b.Size = device.AlignUp(b.Size, 16); b.Size == 0 {
			b.Offset, b.Size = 0, 16
		}
		bindings[i] = r.use(b)
	}
	slot := r.slots * uniformSlot
	r.slots++
	wgsl.AppendUniforms(r.frame.staged.mapped[slot:slot], uint32(s.firstGroup), uint32(s.Groups), lengths, s.Params)
	bindings = append(bindings, wgpu.Range{Buffer: r.frame.uniforms.Buffer, Offset: slot, Size: uniformSlot})
	return wgpu.Dispatch{Pipeline: r.device.pipeline(s.Kernel), Bindings: bindings, Groups: min(s.MaxGroups, s.Groups-s.firstGroup)}
}
