package backend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"vyred/gpu"
	"vyred/ops"
)

func (f *fixture) wantToldOnce(t *testing.T, want string) {
	t.Helper()
	eventually(t, "the user is told", func() bool { return len(f.told()) > 0 })
	f.Expect(1 << 40)
	if f.check(t, sampleSources()) != 0 || f.currentWorker() != nil || f.BatchBytes() != cpuBatchBytes {
		t.Error("the GPU is still in use")
	}
	if told := f.told(); len(told) != 1 || !strings.Contains(told[0], want) {
		t.Errorf("told %q, want one message with %q", told, want)
	}
}

func TestFaultsAtOpening(t *testing.T) {
	faulty := func(fault string) func(*testing.T) { return func(t *testing.T) { useFaultyLibrary(t, fault) } }
	for _, c := range []struct {
		name    string
		arrange func(t *testing.T)
		reason  error
		want    string
	}{
		{"missing library", func(t *testing.T) {
			t.Setenv("VYRED_WGPU_LIB", filepath.Join(t.TempDir(), "none"))
		}, gpu.ErrNoLibrary, "is not a file; put"},
		{"not a library", func(t *testing.T) {
			t.Setenv("VYRED_WGPU_LIB", filepath.Join("testdata", "faulty.c"))
		}, gpu.ErrWrongLibrary, "faulty.c"},
		{"wrong version", faulty("version"), gpu.ErrWrongLibrary, "its version is 25.0.2.2, not 27"},
		{"no adapter", func(t *testing.T) {
			useFaultyLibrary(t, "")
			t.Setenv("VK_DRIVER_FILES", filepath.Join(t.TempDir(), "none.json"))
		}, gpu.ErrNoAdapter, "found; vulkan drivers/libraries could not be loaded; install the Vulkan loader"},
		{"abort", faulty("abort-at-open"), errHungUp, "SIGABRT"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.arrange(t)
			f := open(t, Auto, eager)
			f.check(t, sampleSources())
			f.wantToldOnce(t, c.want)
			if _, err := Open(GPU, Options{}); !errors.Is(err, c.reason) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("the gpu mode got %v, want %v with %q", err, c.reason, c.want)
			}
			if _, err := Probe(t.Context(), Options{}); !errors.Is(err, c.reason) {
				t.Errorf("Probe got %v, want %v", err, c.reason)
			}
		})
	}
}

func TestAutoRefusesASoftwareAdapter(t *testing.T) {
	useFaultyLibrary(t, "")
	t.Setenv("SOFTWARE", "1")
	f := open(t, Auto, eager)
	f.Expect(1)
	f.wantToldOnce(t, gpu.ErrSoftwareOnly.Error())
	if open(t, GPU, eager).check(t, sampleSources()) == 0 {
		t.Error("the gpu mode did not use the software adapter")
	}
}

func TestAutoRefusesADriverThatComputesWrongly(t *testing.T) {
	useFaultyLibrary(t, "idle-kernels")
	f := open(t, Auto, eager)
	f.Expect(1)
	f.wantToldOnce(t, "not using the GPU")
	if f.Adapter() != "" {
		t.Errorf("%s was given work", f.Adapter())
	}
}

func TestAutoWorksWhileOpeningHangs(t *testing.T) {
	useFaultyLibrary(t, "hang-at-open")
	impatient := eager
	impatient.patience = 100 * time.Millisecond
	f := open(t, Auto, impatient)
	f.check(t, sampleSources())
	f.wantToldOnce(t, "did not answer")
}

func TestFaultsMidBatch(t *testing.T) {
	for fault, want := range map[string]string{
		"abort": "the driver panicked", "segfault": "SIGSEGV", "lose": "the device was lost: unplugged", "hang": "did not answer",
	} {
		t.Run(fault, func(t *testing.T) {
			trigger, tuning := useFaultyLibrary(t, fault), eager
			if fault == "hang" {
				tuning.patience = 5 * time.Second
			}
			f := open(t, Auto, tuning)
			w := f.awaitDevice(t)
			if f.check(t, sampleSources()) == 0 {
				t.Fatal("the GPU did no work before the fault")
			}
			shared, free := f.Share(1 << 20)
			defer free()
			create(t, trigger)
			var batches sync.WaitGroup
			for i := range 2 * maxInFlight {
				sources := sampleSources()
				if i == 0 {
					n := copy(shared, sources[0].Text)
					sources[0].Text, sources[0].Into = shared[:n], shared[n:]
				}
				batches.Go(func() { f.check(t, sources) })
			}
			batches.Go(func() {
				got, err := f.Transform(t.Context(), ops.DecodeHex, [][]byte{[]byte("6869")})
				if err != nil || string(got[0].Bytes) != "hi" {
					t.Errorf("got %v, %v", got, err)
				}
			})
			batches.Wait()
			<-w.ended
			f.wantToldOnce(t, want)
		})
	}
}

func TestGPUModeReportsAFaultAndRecovers(t *testing.T) {
	trigger := useFaultyLibrary(t, "abort")
	f := open(t, GPU, eager)
	create(t, trigger)
	if _, err := f.Tokenize(t.Context(), sampleSources()); err == nil || !strings.Contains(err.Error(), "the driver panicked") {
		t.Errorf("got %v, want the driver's words", err)
	}
	if err := os.Remove(trigger); err != nil {
		t.Fatal(err)
	}
	if f.check(t, sampleSources()) == 0 {
		t.Error("the next batch did not run on the GPU")
	}
}

func TestPrintingIsHarmless(t *testing.T) {
	useFaultyLibrary(t, "print")
	if open(t, GPU, eager).check(t, sampleSources()) == 0 {
		t.Error("the GPU did no work")
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestCancelAndCloseDoNotWaitForAHang(t *testing.T) {
	trigger := useFaultyLibrary(t, "hang")
	f := open(t, GPU, tuning{idleExit: time.Hour, patience: time.Hour})
	create(t, trigger)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, err := f.Tokenize(ctx, sampleSources())
		result <- err
	}()
	eventually(t, "the worker hangs", func() bool { return !exists(trigger) })
	if cancel(); !errors.Is(<-result, context.Canceled) {
		t.Error("the batch was not cancelled")
	}
	if err := f.Close(); err != nil {
		t.Error(err)
	}
	if _, err := f.Tokenize(t.Context(), sampleSources()); !errors.Is(err, errClosed) {
		t.Errorf("after Close got %v", err)
	}
}

func TestHungWorkerDiesWithItsParent(t *testing.T) {
	trigger := useFaultyLibrary(t, "hang")
	create(t, trigger)
	parent := exec.CommandContext(t.Context(), os.Args[0], parentCommand)
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the worker hangs", func() bool { return !exists(trigger) })
	var worker string
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		if state, ppid := processState(path); ppid == parent.Process.Pid && state != "Z" {
			worker = path
		}
	}
	if worker == "" {
		t.Fatal("the parent has no child")
	}
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait() // It reports the kill.
	eventually(t, "the worker exits", func() bool {
		state, _ := processState(worker)
		return state == "" || state == "Z"
	})
}

// processState reads a stat file of /proc. The state is empty if the process is gone.
func processState(path string) (state string, parent int) {
	stat, _ := os.ReadFile(path)
	_, _ = fmt.Sscan(string(stat[strings.LastIndexByte(string(stat), ')')+1:]), &state, &parent)
	return state, parent
}
