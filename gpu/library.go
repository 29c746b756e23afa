//go:build !cpuonly

package gpu

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"vyred/gpu/internal/wgpu"
)

const libraryVariable = "VYRED_WGPU_LIB"

func libraryName() string {
	switch runtime.GOOS {
	case "darwin":
		return "libwgpu_native.dylib"
	case "windows":
		return "wgpu_native.dll"
	}
	return "libwgpu_native.so"
}

func libraryRemedy() string {
	return fmt.Sprintf("put %s from wgpu-native %d beside the executable, or set %s to its path",
		libraryName(), wgpu.MajorVersion, libraryVariable)
}

// FindLibrary returns the absolute path of the library that Open would load, without loading it.
//
// The system's loader is never asked to search, since it can look in the current directory, which may
// be a workspace that is not trusted.
func FindLibrary() (string, error) {
	if path := os.Getenv(libraryVariable); path != "" {
		if filepath.Base(path) == path {
			return "", &Error{ErrNoLibrary, fmt.Sprintf("%s is %q, a name with no folder", libraryVariable, path), libraryRemedy()}
		}
		if !isFile(path) {
			return "", &Error{ErrNoLibrary, fmt.Sprintf("%s is %q, which is not a file", libraryVariable, path), libraryRemedy()}
		}
		return filepath.Abs(path)
	}
	folders := libraryFolders()
	for _, folder := range folders {
		if path := filepath.Join(folder, libraryName()); isFile(path) {
			return path, nil
		}
	}
	return "", &Error{ErrNoLibrary, "looked in " + strings.Join(folders, ", "), libraryRemedy()}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func libraryFolders() []string {
	var folders []string
	if exe, err := os.Executable(); err == nil {
		if exe, err = filepath.EvalSymlinks(exe); err == nil {
			folders = []string{filepath.Dir(exe), filepath.Join(exe, "..", "..", "lib", "vyred")}
		}
	}
	switch runtime.GOOS {
	case "darwin":
		return append(folders, "/opt/homebrew/lib", "/usr/local/lib")
	case "windows":
		if root := os.Getenv("SystemRoot"); filepath.IsAbs(root) {
			folders = append(folders, filepath.Join(root, "System32"))
		}
		return folders
	}
	multiarch := map[string]string{"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}[runtime.GOARCH]
	return append(folders, "/usr/local/lib", filepath.Join("/usr/lib", multiarch), "/usr/lib64", "/usr/lib")
}
