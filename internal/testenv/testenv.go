// Package testenv finds what tests need from outside the module: tools, wgpu-native and the built binary.
//
// A test that lacks something is skipped, with a message that says how to get it. When the CI variable
// is set it fails instead, so that a green build never hides a test that did not run.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// skipLogVariable names a file that collects the skips of all packages, for `make test` to print.
const skipLogVariable = "VYRED_TEST_SKIP_LOG"

const makeTools = "run `make tools`, which needs micromamba"

// remedies says how to get each tool that `make tools` does not install.
var remedies = map[string]string{
	"cc":       "install a C compiler (Debian: apt-get install gcc)",
	"chromium": "install Chromium (Debian: apt-get install chromium)",
	"git":      "install Git",
	"node":     "install Node.js 20 or later",
	"npm":      "install Node.js 20 or later",
}

// Missing ends a test that cannot run: what is lacking, and how says how to get it.
func Missing(t testing.TB, what, how string) {
	t.Helper()
	message := fmt.Sprintf("needs %s: %s", what, how)
	if os.Getenv("CI") != "" {
		t.Fatal(message)
	}
	if path := os.Getenv(skipLogVariable); path != "" {
		if err := appendLine(path, t.Name()+" "+message); err != nil {
			t.Fatal(err)
		}
	}
	t.Skip(message)
}

func appendLine(path, line string) error {
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(f, line); err != nil {
		_ = f.Close()
		return err
	}
	return f.Close()
}

// Root returns the module's folder.
func Root(t testing.TB) string {
	t.Helper()
	root, err := findRoot()
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// startDir is read before any test can change directory.
var startDir, startDirErr = os.Getwd()

var findRoot = sync.OnceValues(func() (string, error) {
	if startDirErr != nil {
		return "", startDirErr
	}
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("no go.mod in or above %s", startDir)
})

// Tool returns the path of a program: the pinned one in .tools if there is one, else the one on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	tools := filepath.Join(Root(t), ".tools")
	for _, candidate := range []string{filepath.Join(tools, "env", "bin", name), filepath.Join(tools, name, "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	how, ok := remedies[name]
	if !ok {
		how = makeTools
	}
	Missing(t, name, how)
	return ""
}

// WGPU returns the path of wgpu-native, and leaves it in VYRED_WGPU_LIB for the process and its
// children. A test that then finds no adapter calls NoAdapter.
func WGPU(t testing.TB) string {
	t.Helper()
	const variable = "VYRED_WGPU_LIB"
	path := os.Getenv(variable)
	if path == "" {
		path = pinnedWGPU(t, "env")
	}
	if _, err := os.Stat(path); err != nil {
		Missing(t, "wgpu-native 27", makeTools+", or set "+variable)
	}
	if err := os.Setenv(variable, path); err != nil { //nolint:usetesting // t.Setenv would forbid t.Parallel.
		t.Fatal(err)
	}
	return path
}

// OldestWGPU returns the path of the oldest wgpu-native that vyred takes.
func OldestWGPU(t testing.TB) string {
	t.Helper()
	path := pinnedWGPU(t, "wgpu-oldest")
	if _, err := os.Stat(path); err != nil {
		Missing(t, "wgpu-native 27.0.2", makeTools)
	}
	return path
}

func pinnedWGPU(t testing.TB, folder string) string {
	name := "libwgpu_native.so"
	if runtime.GOOS == "darwin" {
		name = "libwgpu_native.dylib"
	}
	return filepath.Join(Root(t), ".tools", folder, "lib", name)
}

// NoAdapter ends a test that could not open a WebGPU adapter.
func NoAdapter(t testing.TB, cause error) {
	t.Helper()
	Missing(t, fmt.Sprintf("a WebGPU adapter (%v)", cause), makeTools+", or install your GPU's driver")
}
