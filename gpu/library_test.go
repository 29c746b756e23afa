//go:build !cpuonly

package gpu

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"vyred/internal/testenv"
	"vyred/ops"
)

func plantLibrary(t *testing.T, folder string) string {
	t.Helper()
	path := filepath.Join(folder, libraryName())
	if err := os.WriteFile(path, []byte("not a library"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.Remove(path) })
	return path
}

func TestTheCurrentDirectoryIsNeverSearched(t *testing.T) {
	workspace := t.TempDir()
	planted := plantLibrary(t, workspace)
	t.Chdir(workspace)
	for _, setting := range []string{"", libraryName()} {
		t.Setenv(libraryVariable, setting)
		if path, _ := FindLibrary(); path == planted || path != "" && !filepath.IsAbs(path) {
			t.Errorf("with %q found %s", setting, path)
		}
	}
}

func TestTheVariableWinsOverTheExecutablesFolder(t *testing.T) {
	named, beside := plantLibrary(t, t.TempDir()), plantLibrary(t, libraryFolders()[0])
	for setting, want := range map[string]string{named: named, "": beside} {
		t.Setenv(libraryVariable, setting)
		if got, err := FindLibrary(); got != want {
			t.Errorf("with %q got %q, %v, want %q", setting, got, err, want)
		}
	}
}

func TestOpenGivesReasonAndRemedy(t *testing.T) {
	folder := t.TempDir()
	for path, reason := range map[string]error{
		folder: ErrNoLibrary, filepath.Join(folder, "none"): ErrNoLibrary, plantLibrary(t, folder): ErrWrongLibrary,
	} {
		t.Setenv(libraryVariable, path)
		_, err := Open(Options{})
		if e, ok := errors.AsType[*Error](err); !ok || !errors.Is(err, reason) || !strings.Contains(e.Remedy, "wgpu-native 27") {
			t.Errorf("%s: got %v, want %v", path, err, reason)
		}
	}
}

// It lacks the call that gives the clock's period, so its kernels go untimed.
func TestTheOldestLibraryRunsOps(t *testing.T) {
	t.Setenv(libraryVariable, testenv.OldestWGPU(t))
	b, err := Open(Options{AllowSoftware: true, Profile: func(kernel string, _ time.Duration) { t.Errorf("%s was timed", kernel) }})
	if errors.Is(err, ErrNoAdapter) {
		testenv.NoAdapter(t, err)
	} else if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	got, err := b.Transform(t.Context(), ops.DecodeHex, [][]byte{[]byte("6576616c")})
	if err != nil || b.Info().Version != "27.0.2.0" || string(got[0].Bytes) != "eval" {
		t.Errorf("version %s gave %v, %v", b.Info().Version, got, err)
	}
}
