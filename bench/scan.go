//go:build linux

package main

import (
	"io/fs"
	"os"
	"path/filepath"
)

func (b *bench) vyredScan(dir, cache string, flags ...string) contender {
	return command(dir, []string{"VYRED_CACHE_DIR=" + cache}, b.vyred, append([]string{"scan", "--format", "json"}, flags...)...)
}

func (b *bench) scan() error {
	once, err := b.tree(1)
	if err != nil {
		return err
	}
	tenfold, err := b.tree(10)
	if err != nil {
		return err
	}
	cache, tenfoldCache := filepath.Join(b.scratch, "cache"), filepath.Join(b.scratch, "cache-tenfold")
	indexed := b.vyredScan(once, cache, "--backend", "cpu")
	medians, err := inTurns(b.turns,
		command(once, nil, b.oxlint, "--silent", "--no-ignore", "-A", "all", "-D", "no-eval", "-D", "no-implied-eval", "-D", "no-new-func", "."),
		b.vyredScan(once, cache, "--backend", "cpu", "--no-index"),
		func() (sample, error) {
			if err := os.RemoveAll(cache); err != nil {
				return sample{}, err
			}
			return indexed()
		},
		indexed,
		b.vyredScan(tenfold, cache, "--backend", "cpu", "--no-index"),
		b.vyredScan(tenfold, tenfoldCache, "--backend", "cpu"),
		command(once, nil, b.ripgrep, "-uuu", "-F", "-e", "eval(", "-e", "document.write(", "."),
	)
	if err != nil {
		return err
	}
	row("oxlint, three rules", "%v", medians[0])
	for i, label := range []string{"vyred, no index", "vyred, filling a cold index", "vyred, warm index"} {
		row(label, "%v   %.3f of oxlint's CPU time", medians[1+i], ratio(medians[1+i].cpu, medians[0].cpu))
	}
	row("ripgrep, two patterns", "%v   %.3f of oxlint's CPU time", medians[6], ratio(medians[6].cpu, medians[0].cpu))
	grown := func(label string, large, small sample) {
		row(label, "%v   %.1f times the CPU time, %.1f times the memory", large, ratio(large.cpu, small.cpu), ratio(large.peakBytes, small.peakBytes))
	}
	grown("ten copies, no index", medians[4], medians[1])
	grown("ten copies, warm index", medians[5], medians[3])

	var size int64
	err = filepath.Walk(cache, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	row("index size", "%7.1f MB, %.1f%% of the source", float64(size)/1e6, 100*ratio(size, int64(b.corpus.bytes)))
	return err
}

func (b *bench) scanPython() error {
	packages, err := loadCorpus(b.python, ".py")
	if err != nil {
		return err
	}
	dir, err := b.copies(packages, "python", packages.bytes)
	if err != nil {
		return err
	}
	medians, err := inTurns(b.turns,
		command(dir, nil, b.ruff, "check", "--isolated", "--no-cache", "--exclude", "", "--no-respect-gitignore", "--silent", "--select", "S102,S301,S307,S602,S605", "."),
		b.vyredScan(dir, "", "--backend", "cpu", "--no-index"),
	)
	if err == nil {
		row("files", "%d, %.1f MB", len(packages.files), float64(packages.bytes)/1e6)
		row("ruff, five rules", "%v", medians[0])
		row("vyred, no index", "%v   %.3f of ruff's CPU time", medians[1], ratio(medians[1].cpu, medians[0].cpu))
	}
	return err
}
