//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

// search goes over the whole of the corpus's folder, as it was installed.
func (b *bench) search() error {
	cache := []string{"VYRED_CACHE_DIR=" + filepath.Join(b.scratch, "cache-search")}
	for _, count := range []int{10, 10_000, 100_000} {
		list := filepath.Join(b.scratch, "indicators.txt")
		if err := writeFile(list, indicators(count)); err != nil {
			return err
		}
		medians, err := inTurns(b.turns,
			command(b.corpus.root, nil, b.ripgrep, "-uuu", "-F", "-f", list, "."),
			command(b.corpus.root, cache, b.vyred, "search", "--backend", "cpu", "-f", list),
			command(b.corpus.root, cache, b.vyred, "search", "--backend", "cpu", "-f", list, "--no-index"),
		)
		if err != nil {
			return err
		}
		row(fmt.Sprintf("%d patterns, ripgrep", count), "%v", medians[0])
		for i, label := range []string{"  vyred, warm index", "  vyred, no index"} {
			row(label, "%v   %.2f of ripgrep's CPU time", medians[1+i], ratio(medians[1+i].cpu, medians[0].cpu))
		}
	}
	return nil
}

// sweep searches copies of the whole installed folder. Each run of vyred opens the device, if it uses one.
func (b *bench) sweep() error {
	if err := nameAdapter(); err != nil {
		return needsGPU(err)
	}
	installed, err := loadCorpus(b.corpus.root)
	if err != nil {
		return err
	}
	dir, err := b.copies(installed, "installed", 4*gigabyte)
	list, cache := filepath.Join(b.scratch, "indicators.txt"), []string{"VYRED_CACHE_DIR=" + filepath.Join(b.scratch, "cache-sweep")}
	if err = cmp.Or(err, writeFile(list, indicators(10_000))); err != nil {
		return err
	}
	labels, contenders := []string{"ripgrep"}, []contender{command(dir, nil, b.ripgrep, "-uuu", "-F", "-f", list, ".")}
	for _, backend := range backendNames {
		labels = append(labels, backend+", warm index", backend+", no index")
		search := []string{"search", "--backend", backend, "-f", list, "--no-index"}
		contenders = append(contenders, command(dir, cache, b.vyred, search[:len(search)-1]...), command(dir, cache, b.vyred, search...))
	}
	medians, err := inTurns(b.turns, contenders...)
	for i, m := range medians {
		row(labels[i], "%v   %.2f of ripgrep's wall time", m, ratio(m.wall, medians[0].wall))
	}
	return err
}

// indicators returns a seeded list: half domain names, made of words that code is full of or of random letters, and half wallets.
func indicators(count int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields(`api app auth cdn check cloud config data document function install login mail module node npm package
		prototype registry secure service static string sync update web window`)
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	noise := func(alphabet string, n int) []byte {
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return text
	}
	var list []byte
	for i := range count {
		switch suffix := pick("example", "test", "invalid", "example.com"); i % 4 {
		case 0:
			list = fmt.Appendf(list, "%s%s%s%d.%s\n", pick(words...), pick("", "-", "."), pick(words...), random.IntN(100), suffix)
		case 1:
			list = fmt.Appendf(list, "%s.%s\n", noise("abcdefghijklmnopqrstuvwxyz", 3+random.IntN(10)), suffix)
		case 2:
			list = fmt.Appendf(list, "0x%s\n", noise("0123456789abcdefABCDEF", 40))
		case 3:
			list = fmt.Appendf(list, "bc1q%s\n", noise("023456789acdefghjklmnpqrstuvwxyz", 38))
		}
	}
	return list
}
