package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// WGPUHeaders returns the folder that holds webgpu.h and wgpu.h for the library that WGPU returns.
func WGPUHeaders(t testing.TB) string {
	t.Helper()
	include := filepath.Join(WGPU(t), "..", "..", "include")
	for _, dir := range []string{include, filepath.Join(include, "webgpu")} {
		if _, err := os.Stat(filepath.Join(dir, "wgpu.h")); err == nil {
			return dir
		}
	}
	Missing(t, "the headers of wgpu-native 27", makeTools)
	return ""
}
