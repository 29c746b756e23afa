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
	// joins says that it may share a pass with the dispatch before it.
	joins bool
}

func (d *webDevice) Run(commands []device.Command, timed bool) error {
	if err := d.err(); err != nil {
		return err
	}
	steps := d.stepsOf(commands, timed)
	if !timed {
		return d.merger.do(steps, func(all []step) error { return d.submitAll(all, false) })
	}
	d.timing.Lock()
	defer d.timing.Unlock()
	return d.submitAll(steps, true)
}

// submitAll runs steps in as few submissions as hold them.
func (d *webDevice) submitAll(steps []step, timed bool) error {
	f := d.takeFrame()
	defer d.putFrame(f)
	first, passes := 0, 0
	for i, s := range steps {
		if s.Kernel == nil {
			continue
		}
		if passes == maxPasses {
			if err := d.submit(f, steps[first:i], passes, timed); err != nil {
				return err
			}
			first, passes = i, 0
		}
		passes++
	}
	return d.submit(f, steps[first:], passes, timed)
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
	for len(steps) > 0 {
		count := 1
		for count < len(steps) && steps[count].joins {
			count++
		}
		r.step(steps[:count])
		steps = steps[count:]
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

// step records a copy, a clearing, or the dispatches of a pass.
func (r *recording) step(steps []step) {
	switch s := steps[0]; {
	case s.Kernel != nil:
		r.pass(steps)
	case s.Src.Memory != nil:
		r.copy(s.Dst, s.Src)
	default:
		r.encoder.ClearBuffer(r.use(s.Dst))
		r.copying = true
	}
}

func (r *recording) pass(steps []step) {
	r.signCopies()
	var dispatches []wgpu.Dispatch
	for _, s := range steps {
		dispatches = append(dispatches, r.dispatch(s))
	}
	r.encoder.ComputePass(r.clock, 2*len(r.passes), append(dispatches, r.dispatch(r.signing()))...)
	r.passes = append(r.passes, steps[0].Command)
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
