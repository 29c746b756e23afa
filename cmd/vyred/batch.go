package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"vyred/internal/report"
	"vyred/internal/workspace"
	"vyred/scan"
)

// readList returns the paths in a list. They end in line breaks, or in NUL bytes if there are any.
func (c *console) readList(path string) ([]string, error) {
	data, err := c.read(path)
	if err != nil {
		return nil, fmt.Errorf("--files-from %w", err)
	}
	text, end := string(bytes.TrimPrefix(scan.Text(data), []byte("\ufeff"))), "\x00"
	if !strings.Contains(text, end) {
		text, end = strings.ReplaceAll(text, "\r\n", "\n"), "\n"
	}
	var paths []string
	for path := range strings.SplitSeq(text, end) {
		if path == standardInput {
			path = "./" + path
		}
		if path != "" {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// setAside takes out the paths that name nothing, which would otherwise end the scan of all.
func setAside(paths []string) (present []string, missing []workspace.Skipped) {
	for _, path := range paths {
		if _, err := os.Lstat(path); err != nil {
			missing = append(missing, workspace.Skipped{Path: path, Reason: "cannot be read: " + withoutPath(err).Error()})
		} else {
			present = append(present, path)
		}
	}
	return present, missing
}

// scanEach scans the inputs apart, several at once, and writes a line for each as it finishes. Its error is the
// gravest status.
func (c *console) scanEach(ctx context.Context, job *scanJob, options workspace.Options) error {
	var told sync.Map
	options.OnProgress, options.OnNotice = nil, func(message string) {
		if _, again := told.LoadOrStore(message, true); !again {
			c.notify(message)
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		mu      sync.Mutex
		done    int
		gravest exitStatus
		running sync.WaitGroup
	)
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	start := func(name string, paths []string, inputs ...workspace.Input) {
		if turns <- struct{}{}; ctx.Err() != nil {
			<-turns
			return
		}
		running.Go(func() {
			defer func() { <-turns }()
			r := job.scanAlone(ctx, options, name, paths, inputs)
			mu.Lock()
			defer mu.Unlock()
			if ctx.Err() != nil {
				return
			}
			status := job.status(r)
			c.progress.Above(func() {
				if err := r.JSONLine(c.out, name, int(status)); err != nil {
					stop(err)
				}
			})
			c.notifyGaps(r)
			gravest, done = max(gravest, status), done+1
			c.progress.Update(done, len(job.paths)+len(job.inputs))
		})
	}
	for _, input := range job.inputs {
		start(standardInput, nil, input)
	}
	for _, path := range job.paths {
		start(path, []string{path})
	}
	running.Wait()
	c.progress.Done()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return gravest.orNil()
}

// scanAlone reports an input that cannot be scanned at all as skipped.
func (job *scanJob) scanAlone(ctx context.Context, options workspace.Options, name string, paths []string, inputs []workspace.Input) *report.Report {
	paths, missing := setAside(paths)
	result, err := workspace.Scan(ctx, options, paths, inputs...)
	if err != nil {
		result, missing = &workspace.Result{}, []workspace.Skipped{{Path: name, Reason: err.Error()}}
	}
	result.Skipped = append(result.Skipped, missing...)
	r := report.New(result, job.dir)
	job.baselines.accept(r)
	return r
}
