//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"vyred/internal/archive"
)

// packed scans a folder of tarballs and zips as they are, and after tar and unzip have unpacked them.
func (b *bench) packed() error {
	listing, err := os.ReadDir(b.archives)
	if err != nil {
		return err
	}
	unpacked := filepath.Join(b.scratch, "unpacked")
	for _, entry := range listing {
		// With this name for a folder, a file has the same path in both scans.
		from, to := filepath.Join(b.archives, entry.Name()), filepath.Join(unpacked, entry.Name()+"!")
		unpack := exec.Command("tar", "-xf", from, "-C", to)
		if archive.KindOf(from) == archive.Zip {
			unpack = exec.Command("unzip", "-qo", from, "-d", to)
		}
		if err := os.MkdirAll(to, 0o755); err != nil {
			return err
		}
		if output, err := unpack.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w: %s", unpack, err, output)
		}
	}
	flags := []string{"--backend", "cpu", "--no-index", "--untrusted", "--all"}
	inside, files, err := b.outcome(b.archives, flags)
	if err != nil {
		return err
	}
	outside, _, err := b.outcome(unpacked, flags)
	if err != nil {
		return err
	}
	for _, line := range slices.Concat(inside, outside) {
		if slices.Contains(inside, line) != slices.Contains(outside, line) {
			return fmt.Errorf("packed and unpacked differ: only one has %s", line)
		}
	}
	row("archives", "%7d with %d source files, and the same %d findings either way", len(listing), files, len(inside))

	const inflate = `set -- *gz; [ ! -e "$1" ] || gzip -dc -- "$@"; for f in *; do case $f in *gz) ;; *) unzip -p "./$f" ;; esac; done`
	medians, err := inTurns(b.turns, b.vyredScan(unpacked, "", flags...), command(b.archives, nil, "sh", "-c", inflate), b.vyredScan(b.archives, "", flags...))
	if err != nil {
		return err
	}
	row("vyred, unpacked", "%v", medians[0])
	row("gzip -d and unzip -p", "%v", medians[1])
	row("vyred, packed", "%v   %.2f of the CPU time of both", medians[2], ratio(medians[2].cpu, medians[0].cpu+medians[1].cpu))
	return nil
}

// outcome returns the findings in a folder, each as JSON, and how many files were scanned.
func (b *bench) outcome(dir string, flags []string) (findings []string, files int, err error) {
	scan := exec.Command(b.vyred, append([]string{"scan", "--format", "json"}, flags...)...)
	var stderr strings.Builder
	scan.Dir, scan.Stderr = dir, &stderr
	output, err := scan.Output()
	if err != nil && scan.ProcessState.ExitCode() != 1 {
		return nil, 0, fmt.Errorf("%v in %s: %w: %s", scan, dir, err, &stderr)
	}
	var report struct {
		Findings []json.RawMessage
		Stats    struct{ Files int }
	}
	err = json.Unmarshal(output, &report)
	for _, finding := range report.Findings {
		findings = append(findings, string(finding))
	}
	return findings, report.Stats.Files, err
}
