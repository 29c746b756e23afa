package workspace

import (
	"context"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// survey brings a tree's folders and files in line with the disk and a policy, on many walkers. It reads no more
// of a file than its hashbang, and hands over those that need a scan.
type survey struct {
	tree    *tree
	policy  *policy
	cache   stampCache
	intake  intake
	notices *notices
	// watcher is nil for a single pass.
	watcher *watcher
	// sizesLater spares the walk a system call per file, where no stamp is kept and batches are small. Files are
	// then read on trial, and those that turn out to be large go back to the queue.
	sizesLater bool
	// takesPlainText has the files of no language admitted too.
	takesPlainText bool
	// patient lets the scan of a huge file wait until its writing pauses.
	patient bool
	// pass numbers the walks, so that a full one can find the folders that it did not reach.
	pass int
	// outside holds the targets that leave the roots.
	outside []Link
}

// stampCache is what a survey needs of a cache.
type stampCache interface {
	// byStamp returns the record of a file that has not changed since it was read.
	byStamp(stamp, recipe) (*record, bool)
	// owns reports whether an entry of a folder is one of the cache's own files.
	owns(folder, name string) bool
}

// intake takes what a survey finds. It is called with the tree's lock.
type intake interface {
	// admit takes a file that needs a scan.
	admit(*file)
	// countCached counts a file of some size that needs none.
	countCached(size int64)
	// tick is a chance to report progress.
	tick()
}

// descent is a folder that waits to be listed, with all below it.
type descent struct {
	path   string
	parent scope
	// folder is nil until a walker has claimed it.
	folder *folder
}

// walker looks at one folder at a time, and gathers the subfolders that it finds.
type walker struct {
	*survey
	// deep says that known subfolders are listed too, not only new ones.
	deep bool
	// trustsYoung leaves it to another walker to read the files whose stamps have not moved.
	trustsYoung bool
	found       []descent
	// listing and seen are reused from folder to folder.
	listing []entry
	seen    []visited
}

// walkAll brings the whole tree in line with the disk and the policy.
func (s *survey) walkAll(ctx context.Context) {
	s.pass++
	s.tree.references.stale = true
	s.tree.linker.Reconsider()
	for _, r := range s.policy.folders {
		if in := s.tree.folders[r.path]; in == nil || in.pass != s.pass {
			s.descend(ctx, []descent{{path: r.path}})
		}
	}
	for path := range s.policy.files {
		if in := s.tree.folders[path]; in == nil || in.pass != s.pass {
			s.listNamed(path)
		}
	}
	if ctx.Err() != nil {
		return
	}
	for path, in := range s.tree.folders {
		if in.pass != s.pass {
			clear(in.others) // A subfolder stays if it is a root of its own.
			s.tree.dropFolder(path)
		}
	}
	s.tree.policyChanged = false
}

// descend lists folders, none of which may lie in another, and all below them.
func (s *survey) descend(ctx context.Context, start []descent) {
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
	walkers := runtime.GOMAXPROCS(0)
	for range walkers {
		workers.Go(func() {
			w, taken := walker{survey: s, deep: true}, []descent(nil)
			defer w.enter()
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
				left := len(*from) - min((len(*from)+walkers-1)/walkers, takenTogether)
				taken, *from = append(taken[:0], (*from)[left:]...), (*from)[:left]
				busy++
				mu.Unlock()
				s.claim(taken, false)
				for _, d := range taken {
					w.visitAll(d.folder, d.parent)
				}
				mu.Lock()
				busy--
				for _, d := range w.found {
					if d.parent.thirdParty || holdsDependencies(d.path) {
						foreign = append(foreign, d)
					} else {
						own = append(own, d)
					}
				}
				if len(w.found) > 1 || busy == 0 {
					more.Broadcast()
				}
				w.found = w.found[:0]
			}
		})
	}
	workers.Wait()
}

// claim gives each descent its folder.
func (s *survey) claim(taken []descent, partial bool) {
	s.tree.Lock()
	defer s.tree.Unlock()
	for i, d := range taken {
		in := s.tree.folders[d.path]
		if in == nil {
			in = &folder{path: d.path}
			s.tree.folders[d.path] = in
		}
		taken[i].folder, in.pass, in.partial = in, s.pass, partial
	}
}

// listNamed looks at the named files of a folder that no walk reaches.
func (s *survey) listNamed(path string) {
	named := []descent{{path: path}}
	s.claim(named, true)
	clear(named[0].folder.others)
	w := walker{survey: s, deep: true}
	w.list(named[0].folder, scope{})
}

// A walker takes so many folders at once, and tells the tree of so many files, or it would keep the others waiting for locks.
const takenTogether, enteredTogether = 32, 256

// list brings a folder in line with the disk. A deep walker works out its scope anew, from the parent's if given.
func (w *walker) list(in *folder, parent scope) {
	w.visitAll(in, parent)
	w.enter()
}

// visitAll is list, once enter has been called.
func (w *walker) visitAll(in *folder, parent scope) {
	// The watch comes first, so that nothing can happen between the listing and the first event.
	if w.watcher != nil {
		if parent.territory != nil {
			in.inThirdParty = parent.thirdParty
		}
		w.watcher.add(in.path, w.roleOf(in))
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
	if in.files == nil && w.tree.isLive() {
		in.files = make(map[string]*file, len(w.listing))
	}
	in.hasShared, in.hasYoung = false, false
	for _, e := range w.listing {
		if w.visit(in, &d, e, listed); len(w.seen) >= enteredTogether {
			w.enter()
		}
	}
}

func (s *survey) roleOf(in *folder) role {
	switch {
	case in.partial:
		return asPartial
	case s.policy.isRoot(in.path):
		return asRoot
	case in.inThirdParty:
		return asDependency
	}
	return asOwn
}

func (w *walker) rescope(in *folder, parent scope) {
	if parent.territory == nil || w.policy.isRoot(in.path) {
		in.scope = w.policy.scopeOf(in.path)
	} else {
		in.scope = w.policy.enter(parent, in.path, func(name string) bool {
			return slices.ContainsFunc(w.listing, func(e entry) bool { return e.name == name })
		})
	}
	if parent.territory == nil && !in.partial && w.policy.excludes(in.scope, in.path, true) {
		w.tellExcluded(in.path)
	}
}

func (s *survey) tellExcluded(path string) {
	s.notices.tell(path + " was named, but the configuration excludes it.")
}

// listed drops what a folder no longer has, and reports whether the listing can be used.
func (w *walker) listed(in *folder, listing []entry, err error) bool {
	if err == nil && in.problem == "" && len(in.files)+len(in.others) == 0 {
		return true
	}
	w.tree.Lock()
	defer w.tree.Unlock()
	w.intake.tick()
	if err != nil {
		w.tree.setProblem(in, w.tree.explain(in, err))
		w.tree.empty(in)
		if isGone(err) && (in.partial || w.policy.isRoot(in.path)) {
			w.tree.retry[in] = true
		}
		return false
	}
	w.tree.setProblem(in, "")
	byName := func(a, b entry) int { return strings.Compare(a.name, b.name) }
	slices.SortFunc(listing, byName)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(in.files)), maps.Keys(in.others)) {
		if _, still := slices.BinarySearchFunc(listing, entry{name: name}, byName); !still {
			w.tree.forget(in, name)
		}
	}
	return true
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

// visit brings one entry of a folder in line with the disk, once enter has been called.
func (w *walker) visit(in *folder, d *dir, e entry, why cause) {
	var err error
	name, found := e.name, info{kind: e.kind, stamp: stamp{size: unknownSize}}
	if !e.hasKind || e.kind == 0 && !w.sizesLater {
		found, err = d.stat(name, false)
	}
	isDir := err == nil && found.kind == fs.ModeDir && !in.partial
	switch {
	case isGone(err) && w.tree.isLive(), w.isLeftOut(in, name, isDir):
		w.tree.Lock()
		w.tree.forget(in, name)
		w.tree.Unlock()
	case w.policy.canExclude(in.scope) && !isPolicyFile(name) && w.policy.excludes(in.scope, join(in.path, name), isDir):
		w.setOther(in, name, true)
		if w.isNamed(in, name) {
			w.tellExcluded(join(in.path, name))
		}
	case isDir:
		if isNew := w.setOther(in, name, false); isNew || w.deep || why == replaced {
			w.found = append(w.found, descent{path: join(in.path, name), parent: in.scope})
		}
	default:
		w.visitFile(in, d, name, why, found, err)
	}
}

func (s *survey) isNamed(in *folder, name string) bool {
	_, named := slices.BinarySearch(s.policy.files[in.path], name)
	return named
}

func (s *survey) isLeftOut(in *folder, name string, isDir bool) bool {
	if isDir {
		return name == gitFolder && in.scope.isRepositoryData(join(in.path, name))
	}
	return s.cache.owns(in.path, name)
}

// setOther records a subfolder or an excluded entry, and reports whether that is news.
func (s *survey) setOther(in *folder, name string, excluded bool) bool {
	was, known := in.others[name]
	if known && was == excluded {
		return false
	}
	if known || in.files[name] != nil {
		s.tree.Lock()
		s.tree.forget(in, name)
		s.tree.Unlock()
	}
	if in.others == nil {
		in.others = map[string]bool{}
	}
	in.others[name] = excluded
	return true
}
