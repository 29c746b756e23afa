// Package gpu runs vyred's ops on a GPU through WebGPU. It loads wgpu-native at run time, so a program
// that imports it builds without cgo, and starts on machines that lack the library.
//
// The library and the driver run inside the calling process, and can print to its standard error, hang or
// abort it. A program that must survive them opens the device in a child process, as vyred itself does.
package gpu

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"vyred/gpu/internal/wgpu"
	"vyred/internal/pipeline"
)

// Options configure Open. The zero value opens a hardware GPU with WebGPU's default limits.
type Options struct {
	// AllowSoftware accepts an adapter that imitates a GPU on the CPU, if there is no other.
	AllowSoftware bool
	// BatchBytes, ChunkBytes, MaxBinding and MaxGroups set the sizes of a batch, a chunk and a buffer, and the groups
	// started at once, so that tests reach those edges with small inputs.
	BatchBytes, ChunkBytes, MaxBinding, MaxGroups int
	// Poison fills buffers with invalid values before use, so that a missing write shows.
	Poison bool
	// Profile, if set, is told each kernel's time on the device, where the adapter has a clock. It may be
	// called from several goroutines at once. Batches then take turns on the device, which is slower.
	Profile func(kernel string, elapsed time.Duration)
}

// Info describes an open device.
type Info struct {
	// Library is the path of wgpu-native, and Version its version.
	Library, Version string
	// Adapter and Driver are as the driver gives them. API is Vulkan, Metal or Direct3D 12.
	Adapter, Driver, API string
	Software             bool
}

// The reasons for which Open fails. Its error is an *Error that wraps one of them.
var (
	ErrNoLibrary    = errors.New("wgpu-native was not found")
	ErrWrongLibrary = errors.New("wgpu-native cannot be used")
	ErrNoAdapter    = errors.New("no GPU adapter is usable")
	ErrSoftwareOnly = errors.New("the only adapter is a software one")
)

// Error is a failure to open a device.
type Error struct {
	Reason error
	Detail string
	// Remedy says what the user can do.
	Remedy string
}

func (e *Error) Error() string { return fmt.Sprintf("%v: %s; %s", e.Reason, e.Detail, e.Remedy) }

func (e *Error) Unwrap() error { return e.Reason }

// Backend is an ops.Backend on a WebGPU device. After the device fails, every call returns that error.
type Backend struct {
	*engine
	info Info
}

type engine = pipeline.Backend

// Info describes the device.
func (b *Backend) Info() Info { return b.info }

// hardwareWidth is pipeline.Options.Width for a large GPU. WebGPU does not tell the true figure.
const hardwareWidth = 128 << 10

// Open opens the fastest adapter. It takes wgpu-native from the path in VYRED_WGPU_LIB if that is set,
// else from beside the executable, else from the system's library folders.
func Open(o Options) (*Backend, error) {
	path, err := FindLibrary()
	if err != nil {
		return nil, err
	}
	lib, err := wgpu.Load(path)
	if err != nil {
		return nil, &Error{ErrWrongLibrary, fmt.Sprintf("%s: %v", path, err), libraryRemedy()}
	}
	adapter, err := lib.RequestAdapter()
	if err != nil {
		return nil, &Error{ErrNoAdapter, err.Error(), driverRemedy()}
	}
	defer adapter.Release()
	about := adapter.Info()
	if about.Software && !o.AllowSoftware {
		return nil, &Error{ErrSoftwareOnly, about.Name, driverRemedy()}
	}
	d, err := openDevice(adapter, about.Name, o.Profile != nil && adapter.HasTimestamps())
	if err != nil {
		return nil, &Error{ErrNoAdapter, fmt.Sprintf("%s: %v", about.Name, err), driverRemedy()}
	}
	width := hardwareWidth
	if about.Software {
		width = 0 // Idle invocations are not free there.
	}
	return &Backend{
		pipeline.New(d, pipeline.Options{
			Width: width, BatchBytes: o.BatchBytes, ChunkBytes: o.ChunkBytes, MaxBinding: o.MaxBinding, MaxGroups: o.MaxGroups, Poison: o.Poison, Profile: o.Profile,
		}),
		Info{path, lib.Version, about.Name, about.Driver, about.API, about.Software},
	}, nil
}

func driverRemedy() string {
	switch runtime.GOOS {
	case "darwin":
		return "use a Mac whose GPU supports Metal"
	case "windows":
		return "install a graphics driver that supports Direct3D 12 or Vulkan"
	}
	return "install the Vulkan loader and your GPU's Vulkan driver (Debian: libvulkan1, and mesa-vulkan-drivers or the vendor's)"
}
