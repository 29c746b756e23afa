//go:build !cpuonly

package gpu

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"vyred/gpu/internal/wgpu"
	"vyred/internal/device"
	"vyred/ir"
	"vyred/ir/spirv"
	"vyred/ir/wgsl"
)

// webDevice is a device.Device over WebGPU.
type webDevice struct {
	gpu        *wgpu.Device
	name       string
	newEncoder func() encoder
	lower      lowering
	// tick is the nanoseconds in one step of the device's clock, or 0 without one.
	tick float64
	// failure is the first error that the library reported. The library does not say whose call it was,
	// and aborts on much that follows one, so it ends all use of the device.
	failure atomic.Pointer[error]
	// poller is held by the one waiting goroutine that polls for all.
	poller chan struct{}
	// timing gives a timed run the device alone. Runs overlap, and the clock would count another's work.
	timing      sync.Mutex
	submissions atomic.Uint32
	merger      merger
	// copiesByKernel says that kernels can reach staging memory. Only Vulkan has been tried for that.
	copiesByKernel bool

	mu        sync.Mutex
	pipelines map[*ir.Module]func() wgpu.ComputePipeline
	frames    []*frame
}

// lowering writes a kernel in a form that the library reads.
type lowering func(*ir.Module) wgpu.ShaderSource

func asWGSL(kernel *ir.Module) wgpu.ShaderSource { return wgpu.WGSL(wgsl.Write(kernel)) }

func asSPIRV(kernel *ir.Module) wgpu.ShaderSource {
	return wgpu.SPIRV(device.Words(spirv.Write(kernel)))
}

func openDevice(adapter wgpu.Adapter, name string, lower lowering, timed bool) (*webDevice, error) {
	d := &webDevice{name: name, lower: lower, poller: make(chan struct{}, 1), pipelines: map[*ir.Module]func() wgpu.ComputePipeline{}}
	var err error
	d.merger.turns, d.copiesByKernel = make(chan struct{}, submissionsInFlight), adapter.BindsMappedMemory() && adapter.Info().API == "Vulkan"
	if d.gpu, err = adapter.RequestDevice(timed, d.copiesByKernel, d.fail); err != nil {
		return nil, err
	}
	d.newEncoder = func() encoder { return d.gpu.CreateCommandEncoder() }
	if timed {
		d.tick = float64(d.gpu.TimestampPeriod())
	}
	return d, nil
}

func (d *webDevice) fail(err error) {
	err = fmt.Errorf("%s: %w", d.name, err)
	d.failure.CompareAndSwap(nil, &err)
}

func (d *webDevice) err() error {
	if err := d.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (d *webDevice) Adapter() string { return d.name }

// memory is a buffer. A staging one is mapped from the end of each run that names it to the start of the
// next, so the host never waits for a mapping alone.
type memory struct {
	wgpu.Buffer
	staging bool
	mapped  []byte
}

func (m *memory) Bytes() []byte { return m.mapped }

func (d *webDevice) Allocate(kind device.Kind, size int) (device.Memory, error) {
	if err := d.err(); err != nil {
		return nil, err
	}
	m := d.allocate([...]wgpu.BufferUsage{
		device.Storage:  storageUsage,
		device.Upload:   uploadUsage,
		device.Download: downloadUsage,
	}[kind], size)
	if err := d.err(); err != nil {
		m.Release()
		return nil, err
	}
	return m, nil
}

const (
	storageUsage  = wgpu.BufferUsageStorage | wgpu.BufferUsageCopySrc | wgpu.BufferUsageCopyDst
	uploadUsage   = wgpu.BufferUsageMapWrite | wgpu.BufferUsageCopySrc
	downloadUsage = wgpu.BufferUsageMapRead | wgpu.BufferUsageCopyDst
)

func (d *webDevice) allocate(usage wgpu.BufferUsage, size int) *memory {
	m := &memory{staging: usage == uploadUsage || usage == downloadUsage}
	if m.staging && d.copiesByKernel {
		usage |= wgpu.BufferUsageStorage
	}
	if m.Buffer = d.gpu.CreateBuffer(usage, size); usage&wgpu.BufferUsageMapWrite != 0 && d.err() == nil {
		m.mapped = m.MappedRange()
	}
	return m
}

// pipeline compiles a kernel on its first use. Different kernels compile concurrently.
func (d *webDevice) pipeline(kernel *ir.Module) wgpu.ComputePipeline {
	d.mu.Lock()
	compiled := d.pipelines[kernel]
	if compiled == nil {
		compiled = sync.OnceValue(func() wgpu.ComputePipeline {
			bindings := make([]wgpu.BufferBindingType, kernel.NumBuffers())
			for i := range bindings {
				if bindings[i] = wgpu.BufferBindingTypeReadOnlyStorage; kernel.Writes(i) {
					bindings[i] = wgpu.BufferBindingTypeStorage
				}
			}
			return d.gpu.CreateComputePipeline(kernel.Name(), d.lower(kernel), append(bindings, wgpu.BufferBindingTypeUniform))
		})
		d.pipelines[kernel] = compiled
	}
	d.mu.Unlock()
	return compiled()
}

// The pause between two polls is a fraction of the time waited so far, within these bounds.
const (
	minPause = 20 * time.Microsecond
	maxPause = 2 * time.Millisecond
)

// remap maps staging memory again, which waits for the submitted work that uses it.
//
// It polls and sleeps. The library's own wait holds a lock that keeps other lanes from submitting, and
// some drivers spin in it.
func (d *webDevice) remap(staged []*memory) error {
	done := make(chan struct{})
	var pending atomic.Int32
	pending.Store(int32(len(staged)))
	for _, m := range staged {
		m.MapAsync(func(err error) {
			if err != nil {
				d.fail(err)
			}
			if pending.Add(-1) == 0 {
				close(done)
			}
		})
	}
	start := time.Now()
	select {
	case <-done:
	case d.poller <- struct{}{}:
		for pending.Load() > 0 && d.err() == nil {
			if d.gpu.Poll(); pending.Load() > 0 {
				pause(min(max(time.Since(start)/16, minPause), maxPause))
			}
		}
		<-d.poller
	}
	if err := d.err(); err != nil {
		return err
	}
	for _, m := range staged {
		m.mapped = m.MappedRange()
	}
	return nil
}

func (d *webDevice) Close() error {
	for _, f := range d.frames {
		f.release()
	}
	for _, compiled := range d.pipelines {
		compiled().Release()
	}
	d.gpu.Release()
	return nil
}
