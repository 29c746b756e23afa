package workspace

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	gitindex "github.com/go-git/go-git/v5/plumbing/format/index"
)

const maxGitIndexSize = 1 << 30

// tracked is the set of files in a repository's index, which is read when it is first asked about. Git itself is not
// run, since a repository's settings can name programs for it to start.
type tracked struct {
	top     string
	notices *notices

	mu    sync.Mutex
	read  bool
	stamp stamp
	// paths are sorted, relative to top, and have slashes.
	paths []string
}

// holds reports whether Git tracks a file, or any file in a folder.
func (t *tracked) holds(path string, isDir bool) bool {
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.read {
		t.read = true
		t.load()
	}
	rest, _ := below(t.top, path)
	rest = filepath.ToSlash(rest)
	// A submodule is listed by its own name.
	if _, found := slices.BinarySearch(t.paths, rest); found || !isDir {
		return found
	}
	i, _ := slices.BinarySearch(t.paths, rest+"/")
	return i < len(t.paths) && strings.HasPrefix(t.paths[i], rest+"/")
}

// hasChanged reports whether the index lists other files than it did when it was asked about.
func (t *tracked) hasChanged() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Git replaces the file whenever it writes, so the stamp is sure to move.
	if found, _ := anywhere.stat(t.indexPath(), true); !t.read || found.stamp == t.stamp {
		return false
	}
	before := t.paths
	t.load()
	return !slices.Equal(before, t.paths)
}

// indexPath follows the file that stands for the .git folder of a submodule or a further work tree.
func (t *tracked) indexPath() string {
	folder := join(t.top, gitFolder)
	if pointer, err := readFile(folder, maxIgnoreSize); err == nil {
		if folder = strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")); !filepath.IsAbs(folder) {
			folder = filepath.Join(t.top, folder)
		}
	}
	return filepath.Join(folder, "index")
}

func (t *tracked) load() {
	path := t.indexPath()
	found, _ := anywhere.stat(path, true) // Reading tells why.
	t.stamp, t.paths = found.stamp, nil
	var index gitindex.Index
	data, err := readFile(path, maxGitIndexSize)
	if err == nil {
		err = gitindex.NewDecoder(bytes.NewReader(data)).Decode(&index)
	}
	if err != nil && !isGone(err) {
		t.notices.tell(fmt.Sprintf("%s cannot be read whole (%v), so a tracked file that an ignore rule matches may count as third-party.", path, err))
	}
	for _, entry := range index.Entries {
		t.paths = append(t.paths, entry.Name)
	}
	slices.Sort(t.paths)
}
