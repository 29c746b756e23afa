package wgpu

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"
)

// handler receives a callback's one or two arguments before its message, and the message.
type handler func(first, second uintptr, message string)

// Foreign callbacks cannot be freed, so there is one for each signature, and its user data is the key
// of a handler.
var (
	handlers    sync.Map
	lastHandler atomic.Uintptr
)

func register(h handler) (key uintptr) {
	key = lastHandler.Add(1)
	handlers.Store(key, h)
	return key
}

func invoke(key, first, second uintptr, message stringView) uintptr {
	if h, ok := handlers.Load(key); ok {
		h.(handler)(first, second, message.String())
	}
	return 0
}

// A string view comes in two registers, except on Windows for amd64, where it comes by pointer.
const viewByPointer = runtime.GOOS == "windows" && runtime.GOARCH == "amd64"

var callbackOfOne = sync.OnceValue(func() uintptr {
	if viewByPointer {
		return purego.NewCallback(func(first, message, key, _ uintptr) uintptr {
			return invoke(key, first, 0, *foreign[stringView](message))
		})
	}
	return purego.NewCallback(func(first, data, length, key, _ uintptr) uintptr {
		return invoke(key, first, 0, viewAt(data, length))
	})
})

var callbackOfTwo = sync.OnceValue(func() uintptr {
	if viewByPointer {
		return purego.NewCallback(func(first, second, message, key, _ uintptr) uintptr {
			return invoke(key, first, second, *foreign[stringView](message))
		})
	}
	return purego.NewCallback(func(first, second, data, length, key, _ uintptr) uintptr {
		return invoke(key, first, second, viewAt(data, length))
	})
})

// viewAt drops the address of an empty string: Rust's is 1, which Go refuses to hold as a pointer.
func viewAt(data, length uintptr) stringView {
	if length == 0 {
		return stringView{}
	}
	return stringView{foreign[byte](data), length}
}

func callbackInfo(callback, key uintptr) *bufferMapCallbackInfo {
	return &bufferMapCallbackInfo{mode: callbackModeAllowSpontaneous, callback: callback, userdata1: key}
}
