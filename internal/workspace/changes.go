package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// look brings the tree in line with the disk, as far as the work asks.
func (l *loop) look(ctx context.Context, w *work) {
	if w.resume || w.distrust {
		l.tree.each(func(f *file) {
			f.cancelled = f.cancelled && !w.resume
			f.current = f.current && (exactStamps || !w.distrust)
		})
	}
	l.survey.patient = len(l.waiters) == 0
	l.checkBuffers(w)
	// Changes go first even before a full walk, which would trust stamps that an event overrules.
	l.applyChanges(ctx, w.changes, w.full)
	if !w.full {
		if w.poll || len(w.waiters) > 0 {
			l.poll(ctx, w.pollAll)
		}
		if w.sweep || len(w.waiters) > 0 {
			l.checkLandmarks()
		}
		if w.sweep && !l.tree.policyChanged {
			l.sweep(ctx)
		}
		l.revisitAliases(ctx, len(w.waiters) > 0)
		l.revisitGrowing(ctx)
	}
	if l.tree.policyChanged {
		d := l.daemon
		d.mu.Lock()
		d.renewPolicy()
		l.survey.policy, d.work.full = d.policy, false
		d.mu.Unlock()
	}
	if w.full || l.tree.policyChanged {
		l.walkAnew(ctx)
	}
}

func (l *loop) walkAnew(ctx context.Context) {
	clear(l.tree.retry)
	clear(l.tree.shared)
	l.watchOutposts()
	l.marks = l.landmarks()
	l.survey.walkAll(ctx)
	l.watchOutposts() // The walk may have dropped a folder that is an outpost now.
	l.daemon.tellMistakes(l.survey.policy, true)
	l.tree.changed = append(l.tree.changed, l.tree.visiblePaths()...)
	l.tree.archivesChanged = l.tree.archivesChanged || len(l.tree.archives) > 0 // Other errors of theirs may be accepted.
	l.workSince++
}

// watchOutposts watches where a policy file for a root may lie outside the tree.
func (l *loop) watchOutposts() {
	wanted := map[string]bool{}
	for _, at := range l.survey.policy.startingFolders() {
		top := topOf(at)
		wanted[filepath.Join(top, gitFolder, "info")] = true
		for at != top {
			at = filepath.Dir(at)
			wanted[at] = true
		}
	}
	for path := range l.outposts {
		if !wanted[path] && l.tree.folders[path] == nil {
			l.daemon.watcher.remove(path)
		}
	}
	for path := range wanted {
		if l.tree.folders[path] == nil && exists(path) {
			l.daemon.watcher.add(path, asOutpost)
		}
	}
	l.outposts = wanted
}

// bearsOnPolicy reports a change to the policy that a visit would not notice.
func (l *loop) bearsOnPolicy(path string, why cause) bool {
	parent, name := filepath.Dir(path), filepath.Base(path)
	in := l.tree.folders[parent]
	if !isPolicyFile(name) && l.survey.policy.hasRead(path) {
		return true
	}
	if in == nil && !l.outposts[parent] || in != nil && in.scope.thirdParty {
		return false
	}
	// A .git folder that is in the tree may be a repository in the making.
	return name == gitFolder && why == replaced || in != nil && throughGit(strings.TrimPrefix(parent, in.scope.root)) ||
		(in == nil || in.partial) && isPolicyFile(name) || in == nil && name == "exclude" && throughGit(parent)
}

func (l *loop) applyChanges(ctx context.Context, changes map[string]cause, walkFollows bool) {
	w := walker{survey: l.survey}
	var anew []string
	relist := map[string]bool{}
	// In this order a folder that has gone is dropped before the changes in it are looked at.
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		why := changes[path]
		l.tree.policyChanged = l.tree.policyChanged || l.bearsOnPolicy(path, why)
		if in := l.tree.folders[path]; in != nil && why == replaced && (in.partial || l.survey.policy.isRoot(path)) {
			anew = append(anew, path)
		}
		// An editor may report a file deep in a folder that is not known yet.
		for parent := filepath.Dir(path); parent != path; path, parent, why = parent, filepath.Dir(parent), listed {
			if in := l.tree.folders[parent]; in != nil {
				w.revisit(in, filepath.Base(path), why)
				// Where letter case does not count, the old spelling of a renamed file still seems to exist.
				if runtime.GOOS != "linux" && why == replaced {
					relist[parent] = true
				}
				break
			}
		}
	}
	if !walkFollows {
		for path := range relist {
			if in := l.tree.folders[path]; in != nil {
				w.list(in, scope{})
			}
		}
		l.descendInto(ctx, w.found)
		l.rewalk(ctx, anew)
	}
}

// revisit looks at one name in a folder that is not open.
func (w *walker) revisit(in *folder, name string, why cause) {
	if in.partial && !w.isNamed(in, name) || in.files == nil {
		return
	}
	d, err := openDir(in.path)
	if err != nil {
		w.listed(in, nil, err)
		return
	}
	defer d.close()
	w.visit(in, &d, entry{name: name}, why)
	w.enter()
}

// descendInto walks those of the folders that are still wanted and lie in no other.
func (l *loop) descendInto(ctx context.Context, found []descent) {
	paths := map[string]bool{}
	found = slices.DeleteFunc(found, func(d descent) bool {
		again := paths[d.path]
		paths[d.path] = true
		return again
	})
	l.survey.descend(ctx, slices.DeleteFunc(found, func(d descent) bool {
		parent := l.tree.folders[filepath.Dir(d.path)]
		if parent == nil {
			return true
		}
		if excluded, ok := parent.others[filepath.Base(d.path)]; excluded || !ok {
			return true
		}
		for at := parent.path; l.tree.folders[at] != nil && at != filepath.Dir(at); at = filepath.Dir(at) {
			if paths[at] {
				return true
			}
		}
		return false
	}))
}

// rewalk walks known folders again, with all below them.
func (l *loop) rewalk(ctx context.Context, paths []string) {
	for _, path := range paths {
		if in := l.tree.folders[path]; in != nil && in.partial {
			l.survey.listNamed(path)
		} else if in != nil {
			l.survey.descend(ctx, []descent{{path: path}})
		}
	}
}

// poll lists the folders that have no watch, or all, and tries again what failed.
func (l *loop) poll(ctx context.Context, all bool) {
	start := time.Now()
	paths := l.daemon.watcher.unwatched()
	if all {
		paths = slices.Sorted(maps.Keys(l.tree.folders))
	}
	w := walker{survey: l.survey}
	for _, path := range paths {
		if in := l.tree.folders[path]; in != nil {
			w.list(in, scope{})
		}
	}
	l.descendInto(ctx, w.found)
	var failed []string
	for in := range l.tree.retry {
		failed = append(failed, in.path)
	}
	clear(l.tree.retry)
	l.rewalk(ctx, failed)
	if !all {
		l.pollCost = time.Since(start)
	}
}

// revisitAliases looks at the files that change without an event under their own name: links, and the other names
// of a changed file. Links that can only ever be listed are looked at only if all is set.
func (l *loop) revisitAliases(ctx context.Context, all bool) {
	var aliases []*file
	for f := range l.tree.links {
		if all || f.source() != "" || filepath.Ext(f.name) != "" {
			aliases = append(aliases, f)
		}
	}
	if len(l.tree.shared) > 0 {
		l.tree.each(func(f *file) {
			if l.tree.shared[f.stamp.identity] && !f.isTarget {
				aliases = append(aliases, f)
			}
		})
		clear(l.tree.shared)
	}
	l.revisitFiles(ctx, aliases)
	if all {
		l.tree.references.doubtStrays()
	}
}

func (l *loop) revisitFiles(ctx context.Context, files []*file) {
	w := walker{survey: l.survey}
	for _, f := range files {
		if f.folder.files[f.name] == f {
			w.revisit(f.folder, f.name, listed)
		}
	}
	l.descendInto(ctx, w.found)
}
