package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"vyred/index"
	"vyred/ops"
	"vyred/scan"
)

// tree mirrors the roots on disk. One goroutine drives it through phases that never overlap: a walk, which
// changes its folders and queues files, and a drain, which only fills in the queued files. Both run many workers.
// A folder belongs to the walker that has it, and mu guards everything that workers share.
type tree struct {
	policy  *policy
	backend ops.Backend
	store   *index.Store
	notices *notices
	queue   *queue
	// watcher is nil for a single pass. With one, what vanishes is simply gone.
	watcher *watcher
	// sizesLater spares the walk a system call per file, where no stamp is kept and batches are small. Files are
	// then read on trial, and those that turn out to be large go back to the queue.
	sizesLater bool
	// walked is set once a single pass has seen every name.
	walked bool
	// publish, unless nil, is told of paths whose findings or reason for being skipped may have changed.
	publish func(paths []string)

	mu      sync.Mutex
	folders map[string]*folder
	// pass numbers the walks, so that a full one can find the folders that it did not reach.
	pass int
	// changed waits for publish, and arrived for the queue.
	changed []string
	arrived []*file
	links   map[*file]bool
	// shared holds the files with several names that an event has come for.
	shared map[identity]bool
	// retry holds the folders in which something failed for want of descriptors or memory, and missing roots.
	retry map[*folder]bool
	// scanning holds the contents that are being scanned, with the other files that wait for each.
	scanning map[index.Key][]item
	// policyChanged says that a walk saw a configuration or ignore file change.
	policyChanged bool
	pointing
	progress     meter
	scannedFiles int
	// counted has the bytes that were tokenized, and the files that were not kept.
	counted Stats
}

func newTree(options Options, told *notices) *tree {
	return &tree{
		backend: options.Backend, store: options.Index, notices: told, queue: newQueue(),
		folders: map[string]*folder{}, links: map[*file]bool{}, retry: map[*folder]bool{}, scanning: map[index.Key][]item{},
		shared:   map[identity]bool{},
		pointing: pointing{pointers: map[*file]bool{}, bareNames: map[string]int{}},
		progress: meter{report: options.OnProgress},
	}
}

type folder struct {
	path  string
	scope scope
	pass  int
	files map[string]*file
	// others maps the names that are no files to whether they are excluded. The rest are subfolders.
	others map[string]bool
	// partial is set if only named files in the folder are scanned.
	partial bool
	problem string
}

// file is any entry that is not a folder.
type file struct {
	name   string
	folder *folder
	stamp  stamp
	// language is nil for a file that is not scanned.
	language *scan.Language
	record   *record
	// note is nil for a regular file that has no problem.
	note *note
	// current says that the file needs no new look while its stamp stays the same.
	current bool
	// scanned says that record is the file's, though maybe of an older content while it is queued.
	scanned, queued, cancelled, indexHit bool
	// isTarget is set for a file that is scanned because code points at it.
	isTarget bool
}

type note struct {
	// source is the file that a link stands for.
	source  string
	problem string
	// unfollowed has no Reason for a link that needs no mention.
	unfollowed Link
}

func (f *file) path() string { return join(f.folder.path, f.name) }

func (f *file) rules() *ruleSet { return f.folder.scope.project.rules }

// isUpToDate reports whether a file whose stamp has not moved can be left alone.
func (f *file) isUpToDate() bool { return f.current || f.cancelled || f.queued }

func (f *file) source() string {
	if f.note == nil {
		return ""
	}
	return f.note.source
}

func (f *file) problem() string {
	switch {
	case f.note != nil && f.note.problem != "":
		return f.note.problem
	case f.record != nil && f.record.binary && !f.isTarget:
		return binaryReason(f.language)
	}
	return ""
}

func binaryReason(language *scan.Language) string {
	return "binary data or UTF-16 without a byte order mark, so scanning it as " + language.Name + " proves little"
}

func (f *file) visible() bool { return f.record.visible() || f.note != nil && f.note.problem != "" }

// The methods below need mu while workers run.

// settle gives a file the outcome of a look: a record if it was scanned, and otherwise maybe a problem.
func (t *tree) settle(f *file, scanned bool, r *record, problem string) {
	wasVisible := f.visible()
	if t.watcher == nil && t.walked {
		r = t.withoutIdleTargets(f, r)
	}
	t.repoint(f, r)
	t.scannedFiles += bit(scanned) - bit(f.scanned)
	f.scanned, f.record = scanned, r
	if f.note == nil && problem != "" {
		f.note = &note{}
	}
	if f.note != nil {
		f.note.problem = problem
	}
	if t.publish != nil && (wasVisible || f.visible()) {
		t.changed = append(t.changed, f.path())
	}
	if t.watcher == nil && !f.isTarget {
		t.keepOrCount(f)
	}
}

// keepOrCount ends a file's part in a single pass. It enters its folder only if something more will be asked of
// it, so that memory grows with what is found more than with what is scanned.
func (t *tree) keepOrCount(f *file) {
	if f.record == nil && f.note == nil && f.language == scan.LanguageOf(f.name) {
		t.counted.count(f)
		return
	}
	if f.folder.files == nil {
		f.folder.files = map[string]*file{}
	}
	f.folder.files[f.name] = f
}

func (s *Stats) count(f *file) {
	if f.scanned {
		s.Files++
		s.Bytes += f.stamp.size
		s.IndexHits += bit(f.indexHit)
	}
}

// fail settles a file that could not be read.
func (t *tree) fail(f *file, err error) {
	f.current = false
	t.settle(f, false, nil, t.explain(f.folder, err))
}

// explain returns the problem that an error in a folder amounts to, and plans another try if one may help.
func (t *tree) explain(in *folder, err error) string {
	if t.watcher != nil && isGone(err) {
		return ""
	}
	if t.watcher != nil && isExhaustion(err) {
		t.retry[in] = true
		t.notices.tellOnce("descriptors", "Some files "+reason(err)+". vyred keeps trying them; raising the limit (ulimit -n) would help.")
	}
	return reason(err)
}

func (t *tree) dropFile(f *file) {
	t.settle(f, false, nil, "")
	f.queued = false
	t.targetsStale = t.targetsStale || t.links[f]
	delete(t.links, f)
	if !f.isTarget {
		t.countName(f.name, -1)
		t.notePolicyFile(f)
		delete(f.folder.files, f.name)
	}
}

func (t *tree) dropFolder(path string) {
	dropped := t.folders[path]
	if dropped == nil {
		return
	}
	t.empty(dropped)
	t.setProblem(dropped, "")
	delete(t.folders, path)
	delete(t.retry, dropped)
	if t.watcher != nil {
		t.watcher.remove(path)
		// A root that went with its parent has to be waited for, which a full walk arranges.
		t.policyChanged = t.policyChanged || t.policy.isRoot(path) || len(t.policy.files) > 0
	}
}

func (t *tree) empty(in *folder) {
	for _, f := range in.files {
		t.dropFile(f)
	}
	for name := range in.others {
		t.dropOther(in, name)
	}
}

func (t *tree) dropOther(in *folder, name string) {
	if excluded, ok := in.others[name]; ok && !excluded {
		t.dropFolder(join(in.path, name))
	}
	delete(in.others, name)
}

func (t *tree) setProblem(in *folder, problem string) {
	if in.problem != problem && t.publish != nil {
		t.changed = append(t.changed, in.path)
	}
	in.problem = problem
}

func (t *tree) flushChanges() {
	if len(t.changed) > 0 {
		t.publish(t.changed)
		t.changed = nil
	}
}

func (t *tree) fileAt(path string) *file {
	if in := t.folders[filepath.Dir(path)]; in != nil {
		return in.files[filepath.Base(path)]
	}
	return nil
}

// view returns what a path shows, and why it is skipped if it is. A file that code points at may have been
// scanned twice, as JavaScript and in the language of its name.
func (t *tree) view(path string, stats *Stats) (shown File, problem string) {
	shown.Path = path
	if in := t.folders[path]; in != nil {
		problem = in.problem
	}
	for _, f := range [...]*file{t.fileAt(path), t.targets[path]} {
		if f == nil || !f.visible() {
			continue
		}
		source := f.source()
		shown.ThirdParty = f.folder.scope.isThirdParty(path) || source != "" && inDependencies(filepath.Dir(source))
		problem = cmp.Or(problem, f.problem())
		before := len(shown.Findings)
		if t.policy.show(&shown, f.record, f.folder.scope.project, stats); before > 0 {
			order := func(a, b Finding) int { return cmp.Or(a.Start-b.Start, strings.Compare(a.Rule, b.Rule), a.End-b.End) }
			slices.SortStableFunc(shown.Findings, order)
			shown.Findings = slices.CompactFunc(shown.Findings, func(a, b Finding) bool { return order(a, b) == 0 })
		}
	}
	return shown, problem
}

// each calls visit for every file, targets too.
func (t *tree) each(visit func(*file)) {
	for _, in := range t.folders {
		for _, f := range in.files {
			visit(f)
		}
	}
	for _, f := range t.targets {
		visit(f)
	}
}

// visiblePaths lists, in order, the paths that may have something to show.
func (t *tree) visiblePaths() []string {
	var paths []string
	t.each(func(f *file) {
		if f.visible() {
			paths = append(paths, f.path())
		}
	})
	for path, in := range t.folders {
		if in.problem != "" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (t *tree) result() *Result {
	r := &Result{Stats: t.counted}
	r.Stats.Adapter = t.backend.Adapter()
	for _, path := range t.visiblePaths() {
		r.add(t.view(path, &r.Stats))
	}
	t.each(func(f *file) {
		r.Stats.count(f)
		if f.note != nil && f.note.unfollowed.Reason != "" {
			r.Links = append(r.Links, f.note.unfollowed)
		}
	})
	for _, in := range t.folders {
		for _, excluded := range in.others {
			r.Stats.Excluded += bit(excluded)
		}
	}
	r.Links = append(r.Links, t.outside...)
	slices.SortFunc(r.Links, func(a, b Link) int { return strings.Compare(a.Path, b.Path) })
	r.Links = slices.Compact(r.Links)
	return r
}

func (r *Result) add(shown File, problem string) {
	if len(shown.Findings) > 0 {
		r.Files = append(r.Files, shown)
	}
	if problem != "" {
		r.Skipped = append(r.Skipped, Skipped{shown.Path, problem})
	}
}
