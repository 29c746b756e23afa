//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"vyred/gpu"
)

var backendNames = []string{"cpu", "gpu", "auto"}

// nameAdapter fails without a hardware GPU.
func nameAdapter() error {
	device, err := gpu.Open(gpu.Options{})
	if err != nil {
		return err
	}
	row("adapter", "%s", device.Adapter())
	return device.Close()
}

func (b *bench) compareBackends(label string, on func(backend int) contender) error {
	medians, err := inTurns(b.turns, on(0), on(1), on(2))
	for i, m := range medians {
		row(label+", "+backendNames[i], "%v   of cpu's: %.2f CPU, %.2f wall; %.2f of the better wall",
			m, ratio(m.cpu, medians[0].cpu), ratio(m.wall, medians[0].wall), ratio(m.wall, min(medians[0].wall, medians[1].wall)))
		if m.children > 0 {
			row("  without its GPU worker", "%.2f of cpu's CPU time", ratio(m.cpu-m.children, medians[0].cpu))
		}
	}
	return err
}

func (b *bench) backends() error {
	if err := nameAdapter(); err != nil {
		return needsGPU(err)
	}
	compare := func(label, dir string) error {
		return b.compareBackends(label, func(i int) contender { return b.vyredScan(dir, "", "--no-index", "--backend", backendNames[i]) })
	}
	lone := filepath.Join(b.scratch, "lone")
	if err := writeFile(filepath.Join(lone, "one.js"), b.corpus.nearest(1, 20e3)[0].text); err != nil {
		return err
	}
	if err := compare("scan one file", lone); err != nil {
		return err
	}
	for _, size := range []int{100e6, gigabyte} {
		dir, err := b.treeOf(size)
		if err == nil {
			err = compare(fmt.Sprintf("scan %d MB", size/1e6), dir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) arrivals() error {
	const fewCores = 4
	if err := nameAdapter(); err != nil {
		return needsGPU(err)
	}
	for _, cores := range slices.Compact([]int{runtime.NumCPU(), min(runtime.NumCPU(), fewCores)}) {
		if err := b.arrivalsOn(cores); err != nil {
			return err
		}
	}
	return nil
}

// arrivalsOn keeps a daemon running on each backend, so that each is warm after its first turn.
func (b *bench) arrivalsOn(cores int) error {
	var daemons []*watcher
	for _, backend := range backendNames {
		root := filepath.Join(b.scratch, "workspace-"+backend)
		if err := os.MkdirAll(root, 0o755); err != nil {
			return err
		}
		w, err := b.start(root, exec.Command("taskset", "-c", fmt.Sprint("0-", cores-1), b.vyred, "watch", "--no-index", "--backend", backend))
		if err != nil {
			return err
		}
		defer w.stop()
		daemons = append(daemons, w)
	}
	for _, size := range []int{gigabyte, 100e6} {
		tree, err := b.treeOf(size)
		if err == nil {
			err = b.compareBackends(fmt.Sprintf("%d MB on %d cores", size/1e6, cores), func(i int) contender {
				return func() (sample, error) { return daemons[i].arrival(tree) }
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// arrival moves a tree into the daemon's workspace, and waits for an error in it that shows only once all is scanned and linked.
func (w *watcher) arrival(tree string) (sample, error) {
	const last, quiet = "zz-last", 300 * time.Millisecond
	for _, f := range hostilePackage {
		if err := writeFile(filepath.Join(tree, last, f[0]), []byte(f[1])); err != nil {
			return sample{}, err
		}
	}
	pid, arrived := w.cmd.Process.Pid, filepath.Join(w.cmd.Dir, "node_modules")
	before, childrenBefore := cpuWithChildren(pid)
	start := time.Now()
	if err := os.Rename(tree, arrived); err != nil {
		return sample{}, err
	}
	if err := w.await(last + "/net.js"); err != nil {
		return sample{}, err
	}
	wall := time.Since(start)
	after, children := cpuWithChildren(pid)
	s := sample{wall, after - before, memory(pid, "VmHWM"), children - childrenBefore}
	if err := os.Rename(arrived, tree); err != nil {
		return sample{}, err
	}
	if err := w.await("resolved"); err != nil {
		return sample{}, err
	}
	for w.settleFor(quiet); len(w.lines) > 0; {
		<-w.lines
	}
	return s, os.RemoveAll(filepath.Join(tree, last))
}
