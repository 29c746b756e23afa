package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"vyred/gpu"
	"vyred/index"
	"vyred/internal/backend"
	"vyred/internal/report"
	"vyred/internal/workspace"
)

// fewWatches is about the number of folders in a few large node_modules trees.
const fewWatches = 32 << 10

func doctorCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the GPU, the index and the watch limit",
		Long: `Check the GPU, the index and the watch limit, and give each problem its remedy.
Exits 1 if a check fails. Having no GPU is a failure only under --backend gpu.`,
		Args:              atMost(0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	backendName := addBackendFlag(command)
	format := addChoice(command, "format", "what to write", "text", "json")
	command.RunE = func(command *cobra.Command, _ []string) error {
		mode, err := backend.ParseMode(*backendName)
		if err != nil {
			return err
		}
		checks, hardware := checkBackend(command.Context(), mode)
		checks = slices.Concat([]report.Check{passed("Version", version()+" ("+build()+")")}, checks, []report.Check{c.checkIndex(), checkWatches()})
		if *format == "json" {
			err = report.WriteJSON(c.out, map[string]any{"version": 1, "hardwareGPU": hardware, "checks": checks})
		} else {
			err = report.Detect(c.out).Checks(c.out, checks)
		}
		if err == nil && slices.ContainsFunc(checks, func(check report.Check) bool { return check.Status == report.Failed }) {
			return negative
		}
		return err
	}
	return command
}

func passed(name, detail string) report.Check {
	return report.Check{Name: name, Status: report.Passed, Detail: detail}
}

// checkBackend opens the GPU as a scan would, and says whether it is real hardware.
func checkBackend(ctx context.Context, mode backend.Mode) (checks []report.Check, hardware bool) {
	onCPU := passed("Backend", fmt.Sprintf("%s: the CPU, %s", mode, report.Count(runtime.GOMAXPROCS(0), "thread")))
	if mode == backend.CPU {
		return []report.Check{onCPU}, false
	}
	info, err := backend.Probe(ctx, backend.Options{})
	if err != nil {
		checks = explainNoGPU(err)
		if mode == backend.GPU {
			checks[len(checks)-1].Status = report.Failed
			return checks, false
		}
		return append(checks, onCPU), false
	}
	library := passed("Library", fmt.Sprintf("wgpu-native %s, %s", info.Version, info.Library))
	adapter := passed("Adapter", fmt.Sprintf("%s, through %s (%s)", info.Adapter, info.API, info.Driver))
	choice := passed("Backend", "auto: the GPU for large amounts of work, the CPU for the rest")
	if info.Software {
		adapter.Status, choice = report.Noted, onCPU
		adapter.Detail += "; a software adapter, which only --backend gpu uses"
		adapter.Remedy = "if the machine has a GPU, install its driver"
	}
	if mode == backend.GPU {
		choice = passed("Backend", "gpu: every batch goes to the adapter")
	}
	return []report.Check{library, adapter, choice}, !info.Software
}

// explainNoGPU returns the checks up to the one that did not pass.
func explainNoGPU(err error) []report.Check {
	fault := report.Check{Name: "Library", Status: report.Noted, Detail: err.Error(), Remedy: "update the GPU's driver, or use --backend cpu"}
	if known, ok := errors.AsType[*gpu.Error](err); ok {
		fault.Detail, fault.Remedy = fmt.Sprintf("%v: %s", known.Reason, known.Detail), known.Remedy
	}
	path, findErr := gpu.FindLibrary()
	if findErr != nil || errors.Is(err, gpu.ErrWrongLibrary) {
		return []report.Check{fault}
	}
	fault.Name = "Adapter"
	return []report.Check{passed("Library", path), fault}
}

func (c *console) checkIndex() report.Check {
	var unwritable error
	stats, err := c.withIndex(func(store *index.Store) error {
		unwritable = store.CheckWritable()
		_, err := store.Stats()
		return err
	})
	if unwritable != nil {
		return report.Check{
			Name: "Index", Status: report.Failed, Detail: fmt.Sprintf("%s cannot be written: %v", stats.Path, unwritable), Remedy: index.Remedy(unwritable),
		}
	}
	if err != nil {
		return report.Check{
			Name: "Index", Status: report.Failed, Detail: err.Error(),
			Remedy: "set VYRED_CACHE_DIR to a folder of your own; until then every scan starts afresh",
		}
	}
	return passed("Index", fmt.Sprintf("%s, %s of at most %s", stats.Path, report.Size(stats.Bytes), report.Size(stats.MaxBytes)))
}

func checkWatches() report.Check {
	limit, remedy := workspace.WatchLimit()
	if limit == 0 {
		return passed("Watches", "no known limit")
	}
	check := passed("Watches", "up to "+report.Count(limit, "folder"))
	if limit < fewWatches {
		check.Status, check.Detail, check.Remedy = report.Noted, check.Detail+"; any more are polled, which is slower", remedy
	}
	return check
}
