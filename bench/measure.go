//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// sample is the cost of one run. CPU time is user and system time, child processes included.
type sample struct {
	wall, cpu time.Duration
	peakBytes int64
	// children is the part of cpu that a daemon's GPU worker took.
	children time.Duration
}

type contender func() (sample, error)

// inTurns runs each contender once to warm up, then in turns, and returns their medians.
func inTurns(turns int, contenders ...contender) ([]sample, error) {
	samples := make([][]sample, len(contenders))
	for turn := range 1 + turns {
		for i, run := range contenders {
			s, err := run()
			if err != nil {
				return nil, err
			}
			if turn > 0 {
				samples[i] = append(samples[i], s)
			}
		}
	}
	medians := make([]sample, len(contenders))
	for i, all := range samples {
		medians[i] = sample{
			median(all, func(s sample) time.Duration { return s.wall }),
			median(all, func(s sample) time.Duration { return s.cpu }),
			median(all, func(s sample) int64 { return s.peakBytes }),
			median(all, func(s sample) time.Duration { return s.children }),
		}
	}
	return medians, nil
}

func median[T cmp.Ordered](samples []sample, field func(sample) T) T {
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(field(a), field(b)) })
	return field(sorted[len(sorted)/2])
}

func cpuTime(usage *syscall.Rusage) time.Duration {
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// inProcess makes a contender of a function.
func inProcess(work func() error) contender {
	return func() (sample, error) {
		var before, after syscall.Rusage
		first := syscall.Getrusage(syscall.RUSAGE_SELF, &before)
		start := time.Now()
		err := work()
		wall := time.Since(start)
		last := syscall.Getrusage(syscall.RUSAGE_SELF, &after)
		return sample{wall: wall, cpu: cpuTime(&after) - cpuTime(&before)}, errors.Join(first, err, last)
	}
}

// command makes a contender of a program. Exit status 1 only says that it found something.
func command(dir string, env []string, program string, args ...string) contender {
	return func() (sample, error) {
		var stderr bytes.Buffer
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
		start := time.Now()
		if err := cmd.Start(); err != nil {
			return sample{}, err
		}
		peak := watchPeak(cmd.Process.Pid)
		err := cmd.Wait()
		wall := time.Since(start)
		if err != nil && cmd.ProcessState.ExitCode() != 1 {
			return sample{}, fmt.Errorf("%v: %w: %s", cmd, err, &stderr)
		}
		return sample{wall: wall, cpu: cpuTime(cmd.ProcessState.SysUsage().(*syscall.Rusage)), peakBytes: <-peak}, nil
	}
}

// watchPeak follows a process's peak memory until it ends. The figure in its resource usage will not do,
// since that starts from the peak of the process that forked it.
func watchPeak(pid int) <-chan int64 {
	result := make(chan int64, 1)
	go func() {
		var peak int64
		for now := memory(pid, "VmHWM"); now > 0; now = memory(pid, "VmHWM") {
			peak = now
			time.Sleep(10 * time.Millisecond)
		}
		result <- peak
	}()
	return result
}

// memory returns a figure of a process's status in bytes, or 0 once the process has ended.
func memory(pid int, field string) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	figure, _, _ := strings.Cut(rest, "kB")
	kilobytes, _ := strconv.ParseInt(strings.TrimSpace(figure), 10, 64)
	return kilobytes << 10
}

func rate(bytes int, d time.Duration) float64 { return float64(bytes) / d.Seconds() }

func ratio[T ~int64](a, b T) float64 { return float64(a) / float64(b) }

func row(label, format string, args ...any) {
	fmt.Printf("  %-34s"+format+"\n", append([]any{label}, args...)...)
}

func (s sample) String() string {
	return fmt.Sprintf("%7.3f s CPU %7.3f s wall %5d MB", s.cpu.Seconds(), s.wall.Seconds(), s.peakBytes/1e6)
}
