package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"vyred/internal/report"
	"vyred/internal/workspace"
	"vyred/scan"
)

const never = "never"

type scanFlags struct {
	*workspaceFlags
	format, failOn                     *string
	baseline, writeBaseline, stdinName string
}

func scanCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "Scan files and folders once",
		Long: `Scan files and folders once: the current folder by default, and standard input for -.

Exits 0, or 1 with a finding at or above --fail-on, or 2 for a usage error or
when something could not be scanned.`,
		Example: `  vyred scan src node_modules
  vyred scan --format sarif >vyred.sarif
  vyred scan --write-baseline vyred-baseline.json
  vyred scan --baseline vyred-baseline.json --fail-on warning`,
	}
	f := scanFlags{
		workspaceFlags: addWorkspaceFlags(command),
		format:         addChoice(command, "format", "what to write", "text", "json", "sarif"),
		failOn:         addChoice(command, "fail-on", "the least severity that exits 1", "error", "warning", "info", "hint", never),
	}
	command.Flags().StringVar(&f.baseline, "baseline", "", "leave out the findings that `FILE` accepts")
	command.Flags().StringVar(&f.writeBaseline, "write-baseline", "", "accept every finding of this scan in `FILE`")
	command.Flags().StringVar(&f.stdinName, "stdin-name", "<stdin>", "the file `NAME` of standard input, which gives its language")
	command.RunE = func(command *cobra.Command, paths []string) error {
		for _, name := range []string{"baseline", "write-baseline", "stdin-name"} {
			if flag := command.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
				return usagef("--%s needs a file name", name)
			}
		}
		if len(paths) == 0 {
			paths = []string{"."}
		}
		return c.scan(command.Context(), &f, paths)
	}
	return command
}

func (c *console) scan(ctx context.Context, f *scanFlags, paths []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("the current folder: %w", err)
	}
	failOn := scan.Error + 1
	if *f.failOn != never {
		if failOn, err = scan.ParseSeverity(*f.failOn); err != nil {
			return err
		}
	}
	// A finding that is not shown cannot fail the scan.
	f.all = f.all || failOn < scan.Warning
	baselines, err := c.prepareBaselines(f.baseline, f.writeBaseline)
	if err != nil {
		return err
	}

	var inputs []workspace.Input
	if slices.Contains(paths, standardInput) {
		paths = slices.DeleteFunc(paths, func(path string) bool { return path == standardInput })
		data, err := c.readStandardInput()
		if err != nil {
			return err
		}
		inputs = append(inputs, workspace.Input{Name: f.stdinName, Data: data})
	}
	start := time.Now()
	options, release, err := c.openWorkspace(f.workspaceFlags, paths)
	if err != nil {
		return err
	}
	defer release()
	result, err := workspace.Scan(ctx, options, paths, inputs...)
	c.progress.Done()
	if err != nil {
		return err
	}
	r := report.New(result, dir)
	r.Elapsed = time.Since(start)
	written, err := baselines.apply(r)
	if err != nil {
		return err
	}
	if err := c.writeReport(r, *f.format); err != nil {
		return err
	}
	if f.writeBaseline != "" {
		c.notify(fmt.Sprintf("accepted %s in %s", report.Count(written, "finding"), f.writeBaseline))
		if omitted := r.CountOmitted(); omitted > 0 {
			c.notify(fmt.Sprintf("a baseline cannot accept the %s that files have too many to list; exclude or mend those files", report.Count(omitted, "finding")))
		}
	}
	switch {
	case len(r.Skipped) > 0:
		return trouble
	case r.Reaches(failOn) && f.writeBaseline == "":
		return negative
	}
	return nil
}

func (c *console) writeReport(r *report.Report, format string) (err error) {
	switch format {
	case "text":
		return r.Text(c.out, report.Detect(c.out))
	case "json":
		err = r.JSON(c.out)
	case "sarif":
		err = r.SARIF(c.out, version())
	}
	// The document has gone to a file or a program. The log should still say why the scan fails.
	for _, o := range r.Omitted {
		c.notify(fmt.Sprintf("%s: %s: %s [%s]", o.Path, o.Severity, report.DescribeOmitted(o.Count), o.Rule))
	}
	for _, skipped := range r.Skipped {
		c.notify("skipped " + skipped.Path + ": " + skipped.Reason)
	}
	return err
}
