//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"vyred/gpu"
)

// watcher is a running `vyred watch`.
type watcher struct {
	cmd   *exec.Cmd
	lines chan string
}

func (b *bench) watch(dir string, flags ...string) (*watcher, error) {
	w := &watcher{exec.Command(b.vyred, append([]string{"watch"}, flags...)...), make(chan string, 1<<20)}
	w.cmd.Dir, w.cmd.Env = dir, append(os.Environ(), "VYRED_CACHE_DIR="+filepath.Join(b.scratch, "cache-watch"))
	output, err := w.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := w.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(w.lines)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			w.lines <- lines.Text()
		}
	}()
	w.settle(restPause)
	return w, nil
}

func (w *watcher) stop() {
	_ = w.cmd.Process.Signal(os.Interrupt) // It fails only if the process has ended.
	_ = w.cmd.Wait()                       // An interrupt is not a failure.
}

// cpuOf returns the CPU time of a process and of its live children, such as the GPU worker.
func cpuOf(pid int) (total time.Duration) {
	const tick = 10 * time.Millisecond
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) > 12 && (path == fmt.Sprintf("/proc/%d/stat", pid) || fields[1] == strconv.Itoa(pid)) {
			user, _ := strconv.Atoi(fields[11])
			system, _ := strconv.Atoi(fields[12])
			total += time.Duration(user+system) * tick
		}
	}
	return total
}

// The daemon tidies up a second after its work. The first pause ends before that, and the second takes it in.
const workPause, restPause = 400 * time.Millisecond, 1500 * time.Millisecond

// settle waits until the daemon has paused for so long, and returns when it was last busy.
func (w *watcher) settle(pause time.Duration) (busy time.Time) {
	busy, used := time.Now(), cpuOf(w.cmd.Process.Pid)
	for time.Since(busy) < pause {
		time.Sleep(20 * time.Millisecond)
		now := cpuOf(w.cmd.Process.Pid)
		if now-used > 10*time.Millisecond {
			busy, used = time.Now(), now
		}
	}
	return busy
}

// await reads the daemon's output up to a line that holds text.
func (w *watcher) await(text string) error {
	for timeout := time.After(time.Minute); ; {
		select {
		case line, ok := <-w.lines:
			if !ok {
				return errors.New("vyred watch has ended")
			}
			if strings.Contains(line, text) {
				return nil
			}
		case <-timeout:
			return fmt.Errorf("vyred watch never reported %s", text)
		}
	}
}

func (b *bench) daemon() error {
	dir, err := b.tree(1)
	if err != nil {
		return err
	}
	defer os.RemoveAll(filepath.Join(dir, "node_modules"))
	w, err := b.watch(dir, "--backend", "cpu")
	if err != nil {
		return err
	}
	defer w.stop()
	n := 0
	medians, err := inTurns(4*b.turns, inProcess(func() error {
		n++
		name := fmt.Sprintf("node_modules/dropped%d/index.js", n)
		if err := writeFile(filepath.Join(dir, name), fmt.Appendf(nil, "eval(atob(payload%d));\n", n)); err != nil {
			return err
		}
		return w.await(name)
	}))
	if err != nil {
		return err
	}
	row("a dropped file is flagged after", "%7.1f ms", medians[0].wall.Seconds()*1e3)

	const idle = 10 * time.Second
	w.settle(restPause)
	before := cpuOf(w.cmd.Process.Pid)
	time.Sleep(idle)
	row(fmt.Sprint("idle for ", idle), "%7.2f s CPU %5d MB", (cpuOf(w.cmd.Process.Pid) - before).Seconds(), memory(w.cmd.Process.Pid, "VmRSS")/1e6)
	return nil
}

var backendNames = []string{"cpu", "gpu", "auto"}

func (b *bench) backends() error {
	device, err := gpu.Open(gpu.Options{})
	if err != nil {
		return needsGPU(err)
	}
	row("adapter", "%s", device.Adapter())
	if err := device.Close(); err != nil {
		return err
	}
	lone := filepath.Join(b.scratch, "lone")
	if err := writeFile(filepath.Join(lone, "one.js"), b.corpus.nearest(1, 20e3)[0].text); err != nil {
		return err
	}
	once, err := b.tree(1)
	if err != nil {
		return err
	}
	large, err := b.tree(b.corpus.copiesFor(gigabyte))
	if err != nil {
		return err
	}
	compare := func(label string, on func(backend string) contender) error {
		medians, err := inTurns(b.turns, on("cpu"), on("gpu"), on("auto"))
		for i, m := range medians {
			row(label+", "+backendNames[i], "%v   %.2f of the better wall time, %.2f of cpu's CPU time",
				m, ratio(m.wall, min(medians[0].wall, medians[1].wall)), ratio(m.cpu, medians[0].cpu))
		}
		return err
	}
	for i, dir := range []string{lone, once, large} {
		err := compare([]string{"scan one file", "scan the corpus", "scan 1 GB"}[i], func(backend string) contender {
			return b.vyredScan(dir, "", "--no-index", "--backend", backend)
		})
		if err != nil {
			return err
		}
	}
	return compare("1 GB reaches a daemon", func(backend string) contender {
		return func() (sample, error) { return b.arrival(large, backend) }
	})
}

// arrival moves a tree into the workspace of a running daemon. Tidying up counts as CPU time, but nobody waits for it.
func (b *bench) arrival(tree, backend string) (sample, error) {
	root := filepath.Join(b.scratch, "workspace")
	if err := os.MkdirAll(root, 0o755); err != nil {
		return sample{}, err
	}
	w, err := b.watch(root, "--no-index", "--backend", backend)
	if err != nil {
		return sample{}, err
	}
	pid, arrived := w.cmd.Process.Pid, filepath.Join(root, "node_modules")
	start, before := time.Now(), cpuOf(pid)
	if err := os.Rename(tree, arrived); err != nil {
		w.stop()
		return sample{}, err
	}
	wall := w.settle(workPause).Sub(start)
	w.settle(restPause)
	s := sample{wall, cpuOf(pid) - before, memory(pid, "VmHWM")}
	w.stop()
	return s, os.Rename(arrived, tree)
}
