package backend

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"vyred/gpu"
	"vyred/internal/cpu"
	"vyred/internal/testenv"
	"vyred/ops"
)

// parentCommand makes the test binary a parent that hangs its worker, for a test to kill.
const parentCommand = "parent"

// scratch holds what the tests build once.
var scratch string

func TestMain(m *testing.M) {
	var err error
	switch os.Args[len(os.Args)-1] {
	case WorkerCommand:
		err = RunWorker()
	case parentCommand:
		var r *Router
		if r, err = Open(GPU, Options{}); err == nil {
			_, err = r.Tokenize(context.Background(), sampleSources())
		}
	default:
		if scratch, err = os.MkdirTemp("", "vyred-backend-"); err == nil {
			defer os.RemoveAll(scratch)
			m.Run()
			return
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

var probeOnce = sync.OnceValues(func() (gpu.Info, error) { return Probe(context.Background(), Options{}) })

// needGPU returns the path of a library that has an adapter.
func needGPU(t testing.TB) string {
	t.Helper()
	library := testenv.WGPU(t)
	if _, err := probeOnce(); errors.Is(err, gpu.ErrNoAdapter) {
		testenv.NoAdapter(t, err)
	} else if err != nil {
		t.Fatal(err)
	}
	return library
}

// useFaultyLibrary makes workers load testdata/faulty.c. A fault that strikes mid-batch waits for the
// returned file to exist.
func useFaultyLibrary(t *testing.T, fault string) (trigger string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the faulty library is built for Linux only")
	}
	library, faulty := needGPU(t), filepath.Join(scratch, "faulty.so")
	if _, err := os.Stat(faulty); err != nil {
		build := exec.Command(testenv.Tool(t, "cc"), "-shared", "-fPIC", "-o", faulty, "testdata/faulty.c",
			"-I", testenv.WGPUHeaders(t), fmt.Sprintf("-DREAL_LIBRARY=%q", library),
			"-Wl,--no-as-needed,-rpath,"+filepath.Dir(library), library, "-ldl")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	trigger = filepath.Join(t.TempDir(), "trigger")
	t.Setenv("VYRED_WGPU_LIB", faulty)
	t.Setenv("FAULT", fault)
	t.Setenv("TRIGGER", trigger)
	return trigger
}

func create(t *testing.T, path string) {
	t.Helper()
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// eager sends every batch to the GPU, and never takes a slow machine for a hung one.
var eager = tuning{ungauged: true, idleExit: time.Hour, patience: time.Minute}

type fixture struct {
	*Router
	mu       sync.Mutex
	messages []string
}

func open(t testing.TB, mode Mode, tuning tuning) *fixture {
	t.Helper()
	f := new(fixture)
	var err error
	f.Router, err = Open(mode, Options{tuning: tuning, Notify: func(message string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.messages = append(f.messages, message)
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func (f *fixture) told() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.messages)
}

func (f *fixture) currentWorker() *worker {
	f.Router.mu.Lock()
	defer f.Router.mu.Unlock()
	return f.worker
}

// awaitDevice makes Auto open the device.
func (f *fixture) awaitDevice(t testing.TB) *worker {
	t.Helper()
	f.Expect(1 << 40)
	w := f.currentWorker()
	if err := w.awaitOpen(t.Context()); err != nil {
		t.Fatal(err)
	}
	return w
}

var samplePatterns = &ops.Patterns{
	Literals:   []ops.Pattern{{Text: "eval", Word: true, Classes: ops.Classes(ops.Identifier)}, {Text: "a", Classes: ops.AnyClass}},
	EncodedLen: 8, EncodedClasses: ops.AnyClass,
}

func sampleSources() []ops.Source {
	return []ops.Source{
		{Op: ops.TokenizeJS, Text: bytes.Repeat([]byte("eval(atob('ZG9jdW1lbnQ')) // eval\n"), 301), Patterns: samplePatterns},
		{Op: ops.TokenizeTS},
		{Op: ops.TokenizeTS, Text: []byte("let n = <number>x / 2;"), Into: make([]byte, 64)},
		{Op: ops.Tokenize, Text: []byte("a"), Patterns: samplePatterns},
	}
}

// check holds a batch to the CPU's results, and returns how many bytes a device lexed.
func (f *fixture) check(t testing.TB, sources []ops.Source) (deviceBytes int) {
	t.Helper()
	got, err := f.Tokenize(t.Context(), sources)
	if err != nil {
		t.Error(err)
		return 0
	}
	for i, s := range sources {
		if len(s.Text) > 0 && len(s.Into) > 0 && &got[i].Map.Packed()[0] != &s.Into[0] {
			t.Errorf("source %d: the map is not in Into", i)
		}
		s.Into = nil
		want, _ := cpu.New().Tokenize(t.Context(), []ops.Source{s})
		if !got[i].Map.Equal(want[0].Map) || !slices.Equal(got[i].Matches, want[0].Matches) {
			t.Errorf("source %d differs from the CPU's result", i)
		}
		deviceBytes += len(s.Text) - got[i].HostBytes
	}
	return deviceBytes
}
