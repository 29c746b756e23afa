package wgpu

import (
	"errors"
	"regexp"
	"strings"
	"unsafe"
)

// Adapter is a GPU, or a driver that imitates one on the CPU.
type Adapter struct {
	object
	instance uintptr
}

// AdapterInfo describes an Adapter.
type AdapterInfo struct {
	Name, Driver, API string
	Software          bool
}

// request makes a call that yields an object through a callback. wgpu-native answers before it returns.
func (l *Library) request(success uint32, call func(info []uintptr)) (object, error) {
	result, err := object{lib: l}, errors.New("the library did not answer")
	key := register(func(status, handle uintptr, message string) {
		if result.handle, err = handle, nil; uint32(status) != success {
			err = errors.New(oneLine(message))
		}
	})
	defer handlers.Delete(key)
	call(wordsOf(callbackInfo(callbackOfTwo(), key)))
	return result, err
}

// noise is the part of the library's messages that tells a user nothing.
var noise = regexp.MustCompile(`^Validation Error Caused by: |\w+ (not requested|support not compiled in)(, |$)`)

func oneLine(message string) string {
	return strings.TrimRight(noise.ReplaceAllString(strings.Join(strings.Fields(message), " "), ""), ",; ")
}

// RequestAdapter returns the fastest adapter of Vulkan, Metal or Direct3D 12. A software adapter is the
// last choice.
func (l *Library) RequestAdapter() (Adapter, error) {
	// Naming any flag turns off the default ones, which cost start-up time.
	extras := &instanceExtras{
		chain: chainedStruct{sType: sTypeInstanceExtras}, backends: instanceBackendPrimary, flags: instanceFlagDiscardHalLabels,
	}
	instance := l.call(createInstance, uintptr(unsafe.Pointer(&instanceDescriptor{nextInChain: &extras.chain})))
	if instance == 0 {
		return Adapter{}, errors.New("the library made no instance")
	}
	options := &requestAdapterOptions{featureLevel: featureLevelCore, powerPreference: powerPreferenceHighPerformance}
	adapter, err := l.request(requestAdapterStatusSuccess, func(info []uintptr) {
		l.callWithStruct(instanceRequestAdapter, info, instance, uintptr(unsafe.Pointer(options)))
	})
	if err != nil {
		l.call(instanceRelease, instance)
	}
	return Adapter{adapter, instance}, err
}

// Info describes the adapter.
func (a Adapter) Info() AdapterInfo {
	info := new(adapterInfo)
	a.lib.call(adapterGetInfo, a.handle, uintptr(unsafe.Pointer(info)))
	defer a.lib.callWithStruct(adapterInfoFreeMembers, wordsOf(info))
	apis := map[uint32]string{backendTypeD3D12: "Direct3D 12", backendTypeMetal: "Metal", backendTypeVulkan: "Vulkan"}
	return AdapterInfo{
		Name: info.device.String(), Driver: info.description.String(), API: apis[info.backendType],
		Software: info.adapterType == adapterTypeCPU,
	}
}

// HasTimestamps reports whether the adapter's devices can time compute passes.
func (a Adapter) HasTimestamps() bool {
	return a.lib.procs[queueGetTimestampPeriod] != 0 && uint32(a.lib.call(adapterHasFeature, a.handle, featureNameTimestampQuery)) != 0
}

// BindsMappedMemory reports whether the adapter's kernels can use the buffers that the host maps.
func (a Adapter) BindsMappedMemory() bool {
	return uint32(a.lib.call(adapterHasFeature, a.handle, nativeFeatureMappablePrimaryBuffers)) != 0
}

// RequestDevice opens the adapter with WebGPU's default limits. onError is called, from any thread, for
// each failed call and for the loss of the device.
func (a Adapter) RequestDevice(timestamps, bindsMapped bool, onError func(error)) (*Device, error) {
	d := &Device{handlers: [2]uintptr{
		register(func(_, _ uintptr, message string) { onError(errors.New("the device was lost: " + oneLine(message))) }),
		register(func(_, _ uintptr, message string) { onError(errors.New(oneLine(message))) }),
	}}
	descriptor := &deviceDescriptor{
		deviceLostCallbackInfo:      *callbackInfo(callbackOfTwo(), d.handlers[0]),
		uncapturedErrorCallbackInfo: uncapturedErrorCallbackInfo{callback: callbackOfTwo(), userdata1: d.handlers[1]},
	}
	var features []uint32
	if timestamps {
		features = append(features, featureNameTimestampQuery)
	}
	if bindsMapped {
		features = append(features, nativeFeatureMappablePrimaryBuffers)
	}
	descriptor.requiredFeatureCount, descriptor.requiredFeatures = uintptr(len(features)), unsafe.SliceData(features)
	var err error
	d.object, err = a.lib.request(requestDeviceStatusSuccess, func(info []uintptr) {
		a.lib.callWithStruct(adapterRequestDevice, info, a.handle, uintptr(unsafe.Pointer(descriptor)))
	})
	if err != nil {
		d.forgetHandlers()
		return nil, err
	}
	d.queue = a.lib.call(deviceGetQueue, d.handle)
	return d, nil
}

// Release releases the adapter. Its devices live on.
func (a Adapter) Release() {
	a.lib.call(adapterRelease, a.handle)
	a.lib.call(instanceRelease, a.instance)
}
