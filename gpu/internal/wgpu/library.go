// Package wgpu binds the part of wgpu-native that compute shaders need, without cgo. It is the only
// package that knows the C ABI. Names follow webgpu.h.
package wgpu

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// MajorVersion is the release of wgpu-native whose ABI this package is written for.
const MajorVersion = 27

// Library is a loaded wgpu-native. It is never unloaded, since drivers leave threads behind.
type Library struct {
	// Version has four parts, such as 27.0.4.0.
	Version string
	procs   [procCount]uintptr
}

type proc int

const (
	createInstance proc = iota
	instanceRequestAdapter
	instanceRelease
	adapterGetInfo
	adapterInfoFreeMembers
	adapterHasFeature
	adapterRequestDevice
	adapterRelease
	deviceGetQueue
	deviceCreateBuffer
	deviceCreateShaderModule
	deviceCreateBindGroupLayout
	deviceCreatePipelineLayout
	deviceCreateComputePipeline
	deviceCreateBindGroup
	deviceCreateQuerySet
	deviceCreateCommandEncoder
	devicePoll
	deviceRelease
	queueSubmit
	queueGetTimestampPeriod
	queueRelease
	bufferMapAsync
	bufferGetMappedRange
	bufferUnmap
	bufferRelease
	commandEncoderCopyBufferToBuffer
	commandEncoderClearBuffer
	commandEncoderResolveQuerySet
	commandEncoderBeginComputePass
	commandEncoderFinish
	commandEncoderRelease
	computePassEncoderSetPipeline
	computePassEncoderSetBindGroup
	computePassEncoderDispatchWorkgroups
	computePassEncoderEnd
	computePassEncoderRelease
	commandBufferRelease
	shaderModuleRelease
	bindGroupLayoutRelease
	pipelineLayoutRelease
	computePipelineRelease
	bindGroupRelease
	querySetRelease
	procCount
)

var procNames = [procCount]string{
	createInstance:                       "wgpuCreateInstance",
	instanceRequestAdapter:               "wgpuInstanceRequestAdapter",
	instanceRelease:                      "wgpuInstanceRelease",
	adapterGetInfo:                       "wgpuAdapterGetInfo",
	adapterInfoFreeMembers:               "wgpuAdapterInfoFreeMembers",
	adapterHasFeature:                    "wgpuAdapterHasFeature",
	adapterRequestDevice:                 "wgpuAdapterRequestDevice",
	adapterRelease:                       "wgpuAdapterRelease",
	deviceGetQueue:                       "wgpuDeviceGetQueue",
	deviceCreateBuffer:                   "wgpuDeviceCreateBuffer",
	deviceCreateShaderModule:             "wgpuDeviceCreateShaderModule",
	deviceCreateBindGroupLayout:          "wgpuDeviceCreateBindGroupLayout",
	deviceCreatePipelineLayout:           "wgpuDeviceCreatePipelineLayout",
	deviceCreateComputePipeline:          "wgpuDeviceCreateComputePipeline",
	deviceCreateBindGroup:                "wgpuDeviceCreateBindGroup",
	deviceCreateQuerySet:                 "wgpuDeviceCreateQuerySet",
	deviceCreateCommandEncoder:           "wgpuDeviceCreateCommandEncoder",
	devicePoll:                           "wgpuDevicePoll",
	deviceRelease:                        "wgpuDeviceRelease",
	queueSubmit:                          "wgpuQueueSubmit",
	queueGetTimestampPeriod:              "wgpuQueueGetTimestampPeriod",
	queueRelease:                         "wgpuQueueRelease",
	bufferMapAsync:                       "wgpuBufferMapAsync",
	bufferGetMappedRange:                 "wgpuBufferGetMappedRange",
	bufferUnmap:                          "wgpuBufferUnmap",
	bufferRelease:                        "wgpuBufferRelease",
	commandEncoderCopyBufferToBuffer:     "wgpuCommandEncoderCopyBufferToBuffer",
	commandEncoderClearBuffer:            "wgpuCommandEncoderClearBuffer",
	commandEncoderResolveQuerySet:        "wgpuCommandEncoderResolveQuerySet",
	commandEncoderBeginComputePass:       "wgpuCommandEncoderBeginComputePass",
	commandEncoderFinish:                 "wgpuCommandEncoderFinish",
	commandEncoderRelease:                "wgpuCommandEncoderRelease",
	computePassEncoderSetPipeline:        "wgpuComputePassEncoderSetPipeline",
	computePassEncoderSetBindGroup:       "wgpuComputePassEncoderSetBindGroup",
	computePassEncoderDispatchWorkgroups: "wgpuComputePassEncoderDispatchWorkgroups",
	computePassEncoderEnd:                "wgpuComputePassEncoderEnd",
	computePassEncoderRelease:            "wgpuComputePassEncoderRelease",
	commandBufferRelease:                 "wgpuCommandBufferRelease",
	shaderModuleRelease:                  "wgpuShaderModuleRelease",
	bindGroupLayoutRelease:               "wgpuBindGroupLayoutRelease",
	pipelineLayoutRelease:                "wgpuPipelineLayoutRelease",
	computePipelineRelease:               "wgpuComputePipelineRelease",
	bindGroupRelease:                     "wgpuBindGroupRelease",
	querySetRelease:                      "wgpuQuerySetRelease",
}

var (
	loading sync.Mutex
	loaded  = map[string]*Library{}
)

// Load loads the library at an absolute path, and checks its version before any other call.
func Load(path string) (*Library, error) {
	loading.Lock()
	defer loading.Unlock()
	if lib := loaded[path]; lib != nil {
		return lib, nil
	}
	handle, err := openLibrary(path)
	if err != nil {
		return nil, err
	}
	getVersion, err := findSymbol(handle, "wgpuGetVersion")
	if err != nil {
		return nil, fmt.Errorf("it is not wgpu-native: %w", err)
	}
	v, _, _ := purego.SyscallN(getVersion)
	lib := &Library{Version: fmt.Sprintf("%d.%d.%d.%d", uint8(v>>24), uint8(v>>16), uint8(v>>8), uint8(v))}
	if uint8(v>>24) != MajorVersion {
		return nil, fmt.Errorf("its version is %s, not %d", lib.Version, MajorVersion)
	}
	// 27.0.2 does not give the period of timestamps, which only profiling needs.
	for p, name := range procNames {
		if lib.procs[p], err = findSymbol(handle, name); err != nil && proc(p) != queueGetTimestampPeriod {
			return nil, fmt.Errorf("it lacks %s: %w", name, err)
		}
	}
	loaded[path] = lib
	return lib, nil
}

// call keeps what the arguments point at alive and in place, if they are converted in the call itself.
//
//go:uintptrescapes
func (l *Library) call(p proc, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(l.procs[p], args...)
	return result
}

// callWithStruct is call with a last argument that is a struct of more than 16 bytes, passed by value.
// System V on amd64 puts it on the stack, after the six argument registers. Windows and arm64 pass a
// pointer to a copy.
//
//go:uintptrescapes
func (l *Library) callWithStruct(p proc, words []uintptr, args ...uintptr) {
	if runtime.GOARCH == "amd64" && runtime.GOOS != "windows" {
		const registers = 6
		all := make([]uintptr, registers, registers+len(words))
		copy(all, args)
		l.call(p, append(all, words...)...)
		return
	}
	var pin runtime.Pinner
	pin.Pin(&words[0])
	defer pin.Unpin()
	l.call(p, append(args, uintptr(unsafe.Pointer(&words[0])))...)
}

func wordsOf[T any](s *T) []uintptr {
	return unsafe.Slice((*uintptr)(unsafe.Pointer(s)), unsafe.Sizeof(*s)/unsafe.Sizeof(uintptr(0)))
}

// foreign turns an address that the library gave into a pointer. Such memory is outside the Go heap.
func foreign[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// object is a handle with the library that made it.
type object struct {
	lib    *Library
	handle uintptr
}
