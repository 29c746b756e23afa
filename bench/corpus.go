//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

type corpus struct {
	root  string
	files []file
	bytes int
}

type file struct {
	path string
	text []byte
}

// plainName undoes the names that oxlint skips, so that every contender reads the same files.
var plainName = strings.NewReplacer("node_modules", "modules", ".min.", "_least.", "-min.", "_least.", "_min.", "_least.", "/.", "/_")

var scripts = []string{".js", ".mjs", ".cjs"}

// loadCorpus reads the files with some extensions, or else all.
func loadCorpus(root string, extensions ...string) (*corpus, error) {
	if root == "" {
		return nil, errors.New("name a folder of JavaScript with -corpus, and one of Python with -python")
	}
	c := &corpus{root: root}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || extensions != nil && !slices.Contains(extensions, filepath.Ext(path)) {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, path))
		c.files, c.bytes = append(c.files, file{plainName.Replace("/" + path), text}), c.bytes+len(text)
		return err
	})
	if err == nil && c.bytes == 0 {
		err = fmt.Errorf("%s holds no file of %v", root, extensions)
	}
	return c, err
}

// nearest returns the n files whose sizes are closest to the given one, of those that are not minified.
func (c *corpus) nearest(n, size int) []file {
	files := slices.DeleteFunc(slices.Clone(c.files), func(f file) bool { return bytes.Count(f.text, []byte("\n")) < len(f.text)/100 })
	distance := func(f file) int { return max(len(f.text)-size, size-len(f.text)) }
	slices.SortStableFunc(files, func(a, b file) int { return distance(a) - distance(b) })
	return files[:min(n, len(files))]
}

// copiesFor returns how many copies of the corpus hold so many bytes.
func (c *corpus) copiesFor(bytes int) int { return (bytes + c.bytes - 1) / c.bytes }

// tree returns a folder with so many copies of the corpus.
func (b *bench) tree(copies int) (string, error) { return b.treeOf(copies * b.corpus.bytes) }

// treeOf returns a folder with about so many bytes, and writes it if it is not there. The last copy of the corpus is thinned evenly.
func (b *bench) treeOf(size int) (string, error) { return b.copies(b.corpus, "js", size) }

// copies gives each copy after the first a comment of its own, so that none is scanned for free.
func (b *bench) copies(c *corpus, name string, size int) (string, error) {
	root := filepath.Join(b.scratch, fmt.Sprint(name, "-", size))
	if _, err := os.Stat(root); err == nil {
		return root, nil
	}
	errs := make([]error, c.copiesFor(size))
	var writers sync.WaitGroup
	for n := range errs {
		writers.Go(func() {
			share, seen, written := min(1, float64(size-n*c.bytes)/float64(c.bytes)), 0, 0
			for _, f := range c.files {
				if seen += len(f.text); float64(written+len(f.text)/2) > share*float64(seen) {
					continue
				}
				text := f.text
				if written += len(text); n > 0 && slices.Contains(scripts, filepath.Ext(f.path)) {
					text = fmt.Appendf(slices.Clip(text), "\n// copy %d\n", n)
				}
				errs[n] = cmp.Or(errs[n], writeFile(filepath.Join(root, fmt.Sprint(n), f.path), text))
			}
		})
	}
	writers.Wait()
	return root, errors.Join(errs...)
}

func writeFile(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
