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
)

// watcher is a running `vyred watch`.
type watcher struct {
	cmd   *exec.Cmd
	lines chan string
}

func (b *bench) watch(dir string, flags ...string) (*watcher, error) {
	return b.start(dir, exec.Command(b.vyred, append([]string{"watch"}, flags...)...))
}

func (b *bench) start(dir string, cmd *exec.Cmd) (*watcher, error) {
	w := &watcher{cmd, make(chan string, 1<<20)}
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
	return w, w.await("Watching for changes")
}

func (w *watcher) stop() {
	_ = w.cmd.Process.Signal(os.Interrupt) // It fails only if the process has ended.
	_ = w.cmd.Wait()                       // An interrupt is not a failure.
}

// cpuOf returns the CPU time of a process and of its live children, such as the GPU worker.
func cpuOf(pid int) time.Duration {
	total, _ := cpuWithChildren(pid)
	return total
}

// cpuWithChildren is cpuOf, with the children's part.
func cpuWithChildren(pid int) (total, children time.Duration) {
	const tick = 10 * time.Millisecond
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) > 12 && (path == fmt.Sprintf("/proc/%d/stat", pid) || fields[1] == strconv.Itoa(pid)) {
			user, _ := strconv.Atoi(fields[11])
			system, _ := strconv.Atoi(fields[12])
			spent := time.Duration(user+system) * tick
			if total += spent; fields[1] == strconv.Itoa(pid) {
				children += spent
			}
		}
	}
	return total, children
}

// settle waits until the daemon has tidied up, which it does a second after its work.
func (w *watcher) settle() { w.settleFor(1500 * time.Millisecond) }

func (w *watcher) settleFor(pause time.Duration) {
	busy, used := time.Now(), cpuOf(w.cmd.Process.Pid)
	for time.Since(busy) < pause {
		time.Sleep(20 * time.Millisecond)
		now := cpuOf(w.cmd.Process.Pid)
		if now-used > 10*time.Millisecond {
			busy, used = time.Now(), now
		}
	}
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
	w.settle()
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
	w.settle()
	before := cpuOf(w.cmd.Process.Pid)
	time.Sleep(idle)
	row(fmt.Sprint("idle for ", idle), "%7.2f s CPU %5d MB", (cpuOf(w.cmd.Process.Pid) - before).Seconds(), memory(w.cmd.Process.Pid, "VmRSS")/1e6)
	return nil
}
