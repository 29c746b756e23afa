package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Binary returns the path of vyred, built as `make build` builds it, once per test process.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildBinary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var buildBinary = sync.OnceValues(func() (string, error) {
	root, err := findRoot()
	if err != nil {
		return "", err
	}
	if err := statSources(root); err != nil {
		return "", err
	}
	// Packages are tested at the same time, so each gets its own copy. The path is stable so that
	// the go command can skip the link when nothing changed.
	pkg, err := filepath.Rel(root, startDir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, "bin", "test", strings.ReplaceAll(pkg, string(filepath.Separator), "-"), "vyred")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/vyred")
	build.Dir = root
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building vyred: %w\n%s", err, out)
	}
	return path, nil
})

// statSources makes the module's sources inputs of the running test. Otherwise `go test` would
// serve a cached result after a change to code that only the binary imports.
func statSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && !holdsSource(entry.Name()):
			return filepath.SkipDir
		case filepath.Ext(path) == ".go" || filepath.Ext(path) == ".s":
			_, err = os.Stat(path)
		}
		return err
	})
}

func holdsSource(dir string) bool {
	return dir[0] != '.' && dir != "bin" && dir != "dist" && dir != "editors" && dir != "testdata"
}
