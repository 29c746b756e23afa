//go:build linux

// Bench runs vyred and its peers in turns on one corpus, and prints medians and their ratios.
// `make bench` fetches what it needs and runs it.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
)

type bench struct {
	vyred, oxlint string
	ripgrep, ruff string
	archives      string
	python        string
	turns         int
	corpus        *corpus
	scratch       string
}

type part struct {
	name, summary string
	run           func(*bench) error
}

func (p part) String() string { return p.name }

var parts = []part{
	{"lexer", "exact tokenizing on one thread, against the lexer of tdewolff/parse", (*bench).lexer},
	{"scan", "a scan with no index, a cold one and a warm one, against oxlint and ripgrep", (*bench).scan},
	{"python", "a scan of Python packages, against five rules of ruff", (*bench).scanPython},
	{"archives", "tarballs and zips, against a scan of their files plus gzip -d and unzip -p", (*bench).packed},
	{"search", "lists of domain names and wallets over all files and layers, against rg -uuu -F -f", (*bench).search},
	{"edit", "from an edit to its diagnostic over LSP, against oxlint", (*bench).edit},
	{"daemon", "the idle daemon, and a file dropped into node_modules", (*bench).daemon},
	{"link", "linking's share of a scan, `vyred packages`, and a package dropped into node_modules", (*bench).link},
	{"device", "tokenizing and base64 on a hardware GPU, beside the CPU on every core", (*bench).device},
	{"backends", "whole scans on each backend, with a hardware GPU", (*bench).backends},
	{"arrivals", "packages reach a warm daemon on each backend, with a hardware GPU", (*bench).arrivals},
	{"sweep", "10,000 patterns over 4 GB on each backend, against ripgrep, with a hardware GPU", (*bench).sweep},
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	var b bench
	root := flag.String("corpus", "", "a `folder` of JavaScript")
	flag.StringVar(&b.vyred, "vyred", "bin/vyred", "the `program` to measure")
	flag.StringVar(&b.oxlint, "oxlint", "oxlint", "the `program` to compare with")
	flag.StringVar(&b.ripgrep, "ripgrep", "rg", "the `program` to compare a search with")
	flag.StringVar(&b.archives, "archives", "", "a `folder` of tarballs and zips")
	flag.StringVar(&b.python, "python", "", "a `folder` of Python packages")
	flag.StringVar(&b.ruff, "ruff", "ruff", "the `program` to compare a scan of those with")
	flag.IntVar(&b.turns, "turns", 5, "how many times each contender runs")
	flag.Parse()
	chosen := parts
	if flag.NArg() > 0 {
		chosen = nil
	}
	for _, name := range flag.Args() {
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if i < 0 {
			return fmt.Errorf("unknown part %q; the parts are %v", name, parts)
		}
		chosen = append(chosen, parts[i])
	}

	var err error
	if b.corpus, err = loadCorpus(*root, scripts...); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "vyred-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	fmt.Printf("%d JavaScript files, %.1f MB; %s, %d cores; medians of %d turns\n",
		len(b.corpus.files), float64(b.corpus.bytes)/1e6, processor(), runtime.NumCPU(), b.turns)
	for _, p := range chosen {
		fmt.Printf("\n%s: %s\n", p.name, p.summary)
		if err := p.run(&b); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, rest, _ := strings.Cut(string(info), "model name\t: ")
	name, _, _ := strings.Cut(rest, "\n")
	return cmp.Or(name, runtime.GOARCH)
}
