//nolint:unused // The library reads the fields that Go leaves at zero.
package wgpu

import (
	"strings"
	"unsafe"
)

// These mirror webgpu.h and wgpu.h on 64-bit platforms. A test compiles their sizes, offsets and
// constants against the headers, so each keeps the header's name, and kind stands for type.

// BufferUsage is a set of the ways in which a buffer is used.
type BufferUsage uint64

// The usages.
const (
	BufferUsageMapRead      BufferUsage = 0x1
	BufferUsageMapWrite     BufferUsage = 0x2
	BufferUsageCopySrc      BufferUsage = 0x4
	BufferUsageCopyDst      BufferUsage = 0x8
	BufferUsageUniform      BufferUsage = 0x40
	BufferUsageStorage      BufferUsage = 0x80
	BufferUsageQueryResolve BufferUsage = 0x200
)

// BufferBindingType says how a shader sees a buffer.
type BufferBindingType uint32

// The binding types.
const (
	BufferBindingTypeUniform         BufferBindingType = 2
	BufferBindingTypeStorage         BufferBindingType = 3
	BufferBindingTypeReadOnlyStorage BufferBindingType = 4
)

const (
	adapterTypeCPU                      = 3
	backendTypeD3D12                    = 4
	backendTypeMetal                    = 5
	backendTypeVulkan                   = 6
	callbackModeAllowSpontaneous        = 3
	featureLevelCore                    = 2
	featureNameTimestampQuery           = 3
	nativeFeatureMappablePrimaryBuffers = 0x3000E
	instanceBackendPrimary              = 0x2d
	instanceFlagDiscardHalLabels        = 4
	mapAsyncStatusSuccess               = 1
	mapModeRead                         = 1
	mapModeWrite                        = 2
	powerPreferenceHighPerformance      = 2
	queryTypeTimestamp                  = 2
	requestAdapterStatusSuccess         = 1
	requestDeviceStatusSuccess          = 1
	sTypeInstanceExtras                 = 0x30006
	sTypeShaderSourceSPIRV              = 1
	sTypeShaderSourceWGSL               = 2
	shaderStageCompute                  = 4
)

type stringView struct {
	data   *byte
	length uintptr
}

func view(s string) stringView { return stringView{unsafe.StringData(s), uintptr(len(s))} }

func (v stringView) String() string {
	// The largest length stands for a terminated string, which wgpu-native gives only with no data.
	if v.data == nil || v.length == ^uintptr(0) {
		return ""
	}
	return strings.Clone(unsafe.String(v.data, v.length))
}

type chainedStruct struct {
	next  *chainedStruct
	sType uint32
}

// bufferMapCallbackInfo also has the layout of the other callback infos that have a mode.
type bufferMapCallbackInfo struct {
	nextInChain                    uintptr
	mode                           uint32
	callback, userdata1, userdata2 uintptr
}

type uncapturedErrorCallbackInfo struct{ nextInChain, callback, userdata1, userdata2 uintptr }

type instanceCapabilities struct {
	nextInChain          uintptr
	timedWaitAnyEnable   uint32
	timedWaitAnyMaxCount uintptr
}

type instanceDescriptor struct {
	nextInChain *chainedStruct
	features    instanceCapabilities
}

type instanceExtras struct {
	chain                                                   chainedStruct
	backends, flags                                         uint64
	dx12ShaderCompiler, gles3MinorVersion, glFenceBehaviour uint32
	dxcPath                                                 stringView
	dxcMaxShaderModel, dx12PresentationSystem               uint32
	budgetForDeviceCreation, budgetForDeviceLoss            uintptr
}

type requestAdapterOptions struct {
	nextInChain                                                      uintptr
	featureLevel, powerPreference, forceFallbackAdapter, backendType uint32
	compatibleSurface                                                uintptr
}

type adapterInfo struct {
	nextInChain                                  uintptr
	vendor, architecture, device, description    stringView
	backendType, adapterType, vendorID, deviceID uint32
}

type queueDescriptor struct {
	nextInChain uintptr
	label       stringView
}

type deviceDescriptor struct {
	nextInChain                 uintptr
	label                       stringView
	requiredFeatureCount        uintptr
	requiredFeatures            *uint32
	requiredLimits              uintptr
	defaultQueue                queueDescriptor
	deviceLostCallbackInfo      bufferMapCallbackInfo
	uncapturedErrorCallbackInfo uncapturedErrorCallbackInfo
}

type bufferDescriptor struct {
	nextInChain      uintptr
	label            stringView
	usage            BufferUsage
	size             uint64
	mappedAtCreation uint32
}

type shaderModuleDescriptor struct {
	nextInChain *chainedStruct
	label       stringView
}

type shaderSourceSPIRV struct {
	chain    chainedStruct
	codeSize uint32
	code     *uint32
}

type shaderSourceWGSL struct {
	chain chainedStruct
	code  stringView
}

type bufferBindingLayout struct {
	nextInChain      uintptr
	kind             BufferBindingType
	hasDynamicOffset uint32
	minBindingSize   uint64
}

type bindGroupLayoutEntry struct {
	nextInChain             uintptr
	binding                 uint32
	visibility              uint64
	buffer                  bufferBindingLayout
	sampler                 [2]uint64
	texture, storageTexture [3]uint64
}

type bindGroupLayoutDescriptor struct {
	nextInChain uintptr
	label       stringView
	entryCount  uintptr
	entries     *bindGroupLayoutEntry
}

type pipelineLayoutDescriptor struct {
	nextInChain          uintptr
	label                stringView
	bindGroupLayoutCount uintptr
	bindGroupLayouts     *uintptr
}

type programmableStageDescriptor struct {
	nextInChain, module      uintptr
	entryPoint               stringView
	constantCount, constants uintptr
}

type computePipelineDescriptor struct {
	nextInChain uintptr
	label       stringView
	layout      uintptr
	compute     programmableStageDescriptor
}

type bindGroupEntry struct {
	nextInChain          uintptr
	binding              uint32
	buffer               uintptr
	offset, size         uint64
	sampler, textureView uintptr
}

type bindGroupDescriptor struct {
	nextInChain        uintptr
	label              stringView
	layout, entryCount uintptr
	entries            *bindGroupEntry
}

type querySetDescriptor struct {
	nextInChain uintptr
	label       stringView
	kind, count uint32
}

type computePassTimestampWrites struct {
	querySet                                       uintptr
	beginningOfPassWriteIndex, endOfPassWriteIndex uint32
}

type computePassDescriptor struct {
	nextInChain     uintptr
	label           stringView
	timestampWrites *computePassTimestampWrites
}
