package workspace

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// descent is a folder that waits to be listed, with all below it.
type descent struct {
	path   string
	parent scope
}

// walker looks at one folder at a time, and gathers the subfolders that it finds.
type walker struct {
	*tree
	// deep says that known subfolders are listed too, not only new ones.
	deep  bool
	found []descent
	// listing is reused from folder to folder.
	listing []entry
}

// walkAll brings the whole tree in line with the disk and the policy.
func (t *tree) walkAll(ctx context.Context) {
	t.pass++
	t.targetsStale = true
	for _, r := range t.policy.folders {
		if in := t.folders[r.path]; in == nil || in.pass != t.pass {
			t.descend(ctx, []descent{{path: r.path}})
		}
	}
	for path := range t.policy.files {
		if in := t.folders[path]; in == nil || in.pass != t.pass {
			t.listNamed(path)
		}
	}
	if ctx.Err() != nil {
		return
	}
	for path, in := range t.folders {
		if in.pass != t.pass {
			clear(in.others) // A subfolder stays if it is a root of its own.
			t.dropFolder(path)
		}
	}
	t.policyChanged = false
}

// descend lists folders, none of which may lie in another, and all below them.
func (t *tree) descend(ctx context.Context, start []descent) {
	if len(start) == 0 {
		return
	}
	var (
		mu   sync.Mutex
		more = sync.Cond{L: &mu}
		// The user's own folders go first, so that they have watches if those run out.
		own, foreign = start, []descent(nil)
		busy         int
		workers      sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			w := walker{tree: t, deep: true}
			mu.Lock()
			defer mu.Unlock()
			for {
				for len(own)+len(foreign) == 0 && busy > 0 {
					more.Wait()
				}
				from := &own
				if len(own) == 0 {
					from = &foreign
				}
				if len(*from) == 0 || ctx.Err() != nil {
					return
				}
				next := (*from)[len(*from)-1]
				*from = (*from)[:len(*from)-1]
				busy++
				mu.Unlock()
				w.list(t.claim(next.path, false), next.parent)
				mu.Lock()
				busy--
				for _, d := range w.found {
					if d.parent.thirdParty || holdsDependencies(d.path) {
						foreign = append(foreign, d)
					} else {
						own = append(own, d)
					}
				}
				w.found = w.found[:0]
				more.Broadcast()
			}
		})
	}
	workers.Wait()
}

func (t *tree) claim(path string, partial bool) *folder {
	t.mu.Lock()
	defer t.mu.Unlock()
	in := t.folders[path]
	if in == nil {
		in = &folder{path: path}
		t.folders[path] = in
	}
	in.pass, in.partial = t.pass, partial
	return in
}

// listNamed looks at the named files of a folder that no walk reaches.
func (t *tree) listNamed(path string) {
	in := t.claim(path, true)
	clear(in.others)
	w := walker{tree: t, deep: true}
	w.list(in, scope{})
}

// list brings a folder in line with the disk. A deep walker works out its scope anew, from the parent's if given.
func (w *walker) list(in *folder, parent scope) {
	// The watch comes first, so that nothing can happen between the listing and the first event.
	if w.watcher != nil {
		w.watcher.add(in.path)
	}
	d, err := openDir(in.path)
	if w.listing = w.listing[:0]; err == nil {
		defer d.close()
		if in.partial {
			w.listing = appendNames(w.listing, w.policy.files[in.path])
		} else {
			w.listing, err = d.list(w.listing)
		}
	}
	if w.watcher != nil {
		w.watcher.charge(in.path, len(w.listing))
	}
	if w.deep {
		w.rescope(in, parent)
	}
	if !w.listed(in, w.listing, err) {
		return
	}
	if in.files == nil && w.watcher != nil {
		in.files = make(map[string]*file, len(w.listing))
	}
	for _, e := range w.listing {
		w.visit(in, &d, e, listed)
	}
}

func (w *walker) rescope(in *folder, parent scope) {
	before := in.scope
	if parent.territory == nil || w.policy.isRoot(in.path) {
		in.scope = w.policy.scopeOf(in.path)
	} else {
		in.scope = w.policy.enter(parent, in.path, func(name string) bool {
			return slices.ContainsFunc(w.listing, func(e entry) bool { return e.name == name })
		})
	}
	if before.territory != nil && before.project.rules != in.scope.project.rules {
		for _, f := range in.files {
			f.current = false
		}
	}
	if parent.territory == nil && !in.partial && w.policy.excludes(in.scope, in.path, true) {
		w.tellExcluded(in.path)
	}
}

func (t *tree) tellExcluded(path string) {
	t.notices.tell(path + " was named, but the configuration excludes it.")
}

// listed drops what a folder no longer has, and reports whether the listing can be used.
func (w *walker) listed(in *folder, listing []entry, err error) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.progress.tick()
	if err != nil {
		w.setProblem(in, w.explain(in, err))
		w.empty(in)
		if isGone(err) && (in.partial || w.policy.isRoot(in.path)) {
			w.retry[in] = true
		}
		return false
	}
	w.setProblem(in, "")
	if len(in.files)+len(in.others) == 0 {
		return true
	}
	byName := func(a, b entry) int { return strings.Compare(a.name, b.name) }
	slices.SortFunc(listing, byName)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(in.files)), maps.Keys(in.others)) {
		if _, still := slices.BinarySearchFunc(listing, entry{name: name}, byName); !still {
			w.forget(in, name)
		}
	}
	return true
}

// forget drops whatever a name stood for. It needs mu.
func (t *tree) forget(in *folder, name string) {
	if f := in.files[name]; f != nil {
		t.dropFile(f)
	}
	t.dropOther(in, name)
}

// cause is why an entry is looked at.
type cause uint8

const (
	// listed: it was in a listing. Its stamp says whether it changed.
	listed cause = iota
	// written: an event says that its content changed, whatever the stamp says.
	written
	// replaced: an event says that it may be another thing altogether, so a folder is walked again.
	replaced
)

// visit brings one entry of a folder in line with the disk.
func (w *walker) visit(in *folder, d *dir, e entry, why cause) {
	var err error
	name, found := e.name, info{kind: e.kind, stamp: stamp{size: unknownSize}}
	if !e.hasKind || e.kind == 0 && !w.sizesLater {
		found, err = d.stat(name, false)
	}
	isDir := err == nil && found.kind == fs.ModeDir && !in.partial
	switch {
	case isGone(err) && w.watcher != nil, w.isLeftOut(in, name, isDir):
		w.mu.Lock()
		w.forget(in, name)
		w.mu.Unlock()
	case w.policy.canExclude(in.scope) && !isPolicyFile(name) && w.policy.excludes(in.scope, join(in.path, name), isDir):
		w.setOther(in, name, true)
		if w.isNamed(in, name) {
			w.tellExcluded(join(in.path, name))
		}
	case isDir:
		if isNew := w.setOther(in, name, false); isNew || w.deep || why == replaced {
			w.found = append(w.found, descent{join(in.path, name), in.scope})
		}
	default:
		w.visitFile(in, d, name, why, found, err)
	}
}

func (t *tree) isNamed(in *folder, name string) bool {
	_, named := slices.BinarySearch(t.policy.files[in.path], name)
	return named
}

func (t *tree) isLeftOut(in *folder, name string, isDir bool) bool {
	if isDir {
		return name == gitFolder && isRepositoryData(join(in.path, name))
	}
	// Opening and closing one of the index's files would drop this process's locks on it.
	if t.store != nil && strings.HasPrefix(name, filepath.Base(t.store.Path())) {
		rest, ok := strings.CutPrefix(realPath(join(in.path, name)), realPath(t.store.Path()))
		return ok && (rest == "" || rest == "-wal" || rest == "-shm")
	}
	return false
}

// setOther records a subfolder or an excluded entry, and reports whether that is news.
func (t *tree) setOther(in *folder, name string, excluded bool) bool {
	if was, ok := in.others[name]; ok && was == excluded {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forget(in, name)
	if in.others == nil {
		in.others = map[string]bool{}
	}
	in.others[name] = excluded
	return true
}
