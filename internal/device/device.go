// Package device is what vyred asks of a compute device, and one such device over the IR interpreter.
//
// A Device only allocates memory and runs commands. Callers work through a Lane, which reuses memory,
// records commands and enforces WebGPU's rules, so that a mistake fails alike on every device.
package device

import (
	"time"
	"unsafe"

	"vyred/ir"
)

// Device runs kernels. Its methods are safe for concurrent use.
type Device interface {
	// Adapter names the device.
	Adapter() string
	// Allocate returns size bytes, a multiple of Alignment.
	Allocate(kind Kind, size int) (Memory, error)
	// Run runs the commands in order and waits for them. If timed is set and the device has a clock, it
	// sets the Elapsed of each dispatch.
	Run(commands []Command, timed bool) error
	// Close releases the device. Its memory must have been released.
	Close() error
}

// Kind says who reads and writes a Memory.
type Kind uint8

// Kernels use Storage. The host writes Upload memory and reads Download memory.
const (
	Storage Kind = iota
	Upload
	Download
)

// Memory is one allocation.
type Memory interface {
	// Bytes returns the contents of Upload or Download memory. The slice is good until a Run names it.
	Bytes() []byte
	Release()
}

// Alignment divides the offset of every buffer that a kernel binds.
const Alignment = 256

// Buffer is a range of bytes in a Memory. A kernel sees its size rounded up to whole words.
type Buffer struct {
	Memory       Memory
	Offset, Size int
}

// Slice returns size bytes of the buffer, from offset on. It panics if they are out of range.
func (b Buffer) Slice(offset, size int) Buffer {
	if offset < 0 || size < 0 || offset+size > b.Size {
		panic("device: slice out of range")
	}
	return Buffer{b.Memory, b.Offset + offset, size}
}

// Command is a dispatch if it has a Kernel, else a copy if it has a Src, else the zeroing of Dst.
// Copies and zeroings cover whole words.
type Command struct {
	Dst, Src Buffer

	Kernel  *ir.Module
	Buffers []Buffer
	Params  []uint32
	Groups  int
	// MaxGroups is the most groups that the device may start at once; it runs a larger dispatch in parts.
	MaxGroups int
	Elapsed   time.Duration
}

// Limits bound the work that is given to a device. Tests lower them to reach the edges with small inputs.
type Limits struct {
	// MaxBinding is the size of the largest buffer.
	MaxBinding int
	// MaxGroups is the most groups that the device starts at once. A dispatch may have any number.
	MaxGroups int
}

// DefaultLimits are those that every WebGPU device meets.
var DefaultLimits = Limits{MaxBinding: 128 << 20, MaxGroups: 65535}

// View sees aligned bytes as values that hold no pointers. Every supported platform is little-endian, as kernels are.
func View[T any](b []byte) []T {
	n := uintptr(len(b)) / unsafe.Sizeof(*new(T))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), n)
}

// BytesOf is the reverse of View.
func BytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(*new(T)))
}

// Words views staging bytes as the words that kernels see.
func Words(b []byte) []uint32 { return View[uint32](b) }

// AlignUp rounds n up to a multiple of unit, a power of two.
func AlignUp(n, unit int) int { return (n + unit - 1) &^ (unit - 1) }
