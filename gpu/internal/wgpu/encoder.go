package wgpu

import "unsafe"

// CommandEncoder records commands. It belongs to one goroutine.
type CommandEncoder struct {
	object
	device *Device
	// groups must outlive the recording: wgpu looks them up when the encoder finishes.
	groups []uintptr
}

// CreateCommandEncoder starts a recording.
func (d *Device) CreateCommandEncoder() *CommandEncoder {
	return &CommandEncoder{object: d.create(deviceCreateCommandEncoder, nil), device: d}
}

// Range is a part of a buffer.
type Range struct {
	Buffer       Buffer
	Offset, Size int
}

// CopyBufferToBuffer copies src to the start of dst.
func (e *CommandEncoder) CopyBufferToBuffer(src, dst Range) {
	e.lib.call(commandEncoderCopyBufferToBuffer, e.handle,
		src.Buffer.handle, uintptr(src.Offset), dst.Buffer.handle, uintptr(dst.Offset), uintptr(src.Size))
}

// ClearBuffer zeroes a range.
func (e *CommandEncoder) ClearBuffer(r Range) {
	e.lib.call(commandEncoderClearBuffer, e.handle, r.Buffer.handle, uintptr(r.Offset), uintptr(r.Size))
}

// ResolveQuerySet writes the first count timestamps to dst, eight bytes each.
func (e *CommandEncoder) ResolveQuerySet(set QuerySet, count int, dst Buffer) {
	e.lib.call(commandEncoderResolveQuerySet, e.handle, set.handle, 0, uintptr(count), dst.handle, 0)
}

// Dispatch is one run of a pipeline.
type Dispatch struct {
	Pipeline ComputePipeline
	Bindings []Range
	Groups   int
}

// ComputePass records a pass of dispatches. If clock is not nil, the pass writes its start to the given
// query, and its end to the next.
func (e *CommandEncoder) ComputePass(clock *QuerySet, query int, dispatches ...Dispatch) {
	descriptor := new(computePassDescriptor)
	if clock != nil {
		descriptor.timestampWrites = &computePassTimestampWrites{clock.handle, uint32(query), uint32(query + 1)}
	}
	pass := e.lib.call(commandEncoderBeginComputePass, e.handle, uintptr(unsafe.Pointer(descriptor)))
	for _, d := range dispatches {
		e.lib.call(computePassEncoderSetPipeline, pass, d.Pipeline.handle)
		e.lib.call(computePassEncoderSetBindGroup, pass, 0, e.bindGroup(d), 0, 0)
		e.lib.call(computePassEncoderDispatchWorkgroups, pass, uintptr(d.Groups), 1, 1)
	}
	e.lib.call(computePassEncoderEnd, pass)
	e.lib.call(computePassEncoderRelease, pass)
}

func (e *CommandEncoder) bindGroup(d Dispatch) uintptr {
	entries := make([]bindGroupEntry, len(d.Bindings))
	for i, r := range d.Bindings {
		entries[i] = bindGroupEntry{binding: uint32(i), buffer: r.Buffer.handle, offset: uint64(r.Offset), size: uint64(r.Size)}
	}
	group := e.device.create(deviceCreateBindGroup, unsafe.Pointer(&bindGroupDescriptor{
		layout: d.Pipeline.layout, entryCount: uintptr(len(entries)), entries: &entries[0],
	}))
	e.groups = append(e.groups, group.handle)
	return group.handle
}

// CommandBuffer is a finished recording.
type CommandBuffer struct{ object }

// Finish ends the recording and releases the encoder.
func (e *CommandEncoder) Finish() CommandBuffer {
	commands := CommandBuffer{object{e.lib, e.lib.call(commandEncoderFinish, e.handle, 0)}}
	e.lib.call(commandEncoderRelease, e.handle)
	for _, group := range e.groups {
		e.lib.call(bindGroupRelease, group)
	}
	return commands
}

// Submit starts the commands. The library aborts the process if their recording reported an error.
func (d *Device) Submit(commands CommandBuffer) {
	d.lib.call(queueSubmit, d.queue, 1, uintptr(unsafe.Pointer(&commands.handle)))
}

// Release releases the commands, submitted or not.
func (c CommandBuffer) Release() { c.lib.call(commandBufferRelease, c.handle) }
