package workspace

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"vyred/scan"
)

// pointing is the part of a tree that follows a literal require, main or bin to a file whose name does not
// say that it is JavaScript.
type pointing struct {
	// pointers holds the files of the walk whose records have targets.
	pointers map[*file]bool
	// bareNames counts the files without an extension, by name in lower case. Nearly every target is a module's
	// name less its ".js", and this rules those out without a system call.
	bareNames map[string]int
	// targets holds the files that are scanned because they are pointed at. They are in no folder's files.
	targets map[string]*file
	outside []Link
	// sought holds the names, in lower case, that the last search looked for on disk.
	sought map[string]bool
	// targetsStale says that the set of targets may have changed, and strayed that it may do so without an event.
	targetsStale, strayed bool
}

func isJavaScript(l *scan.Language) bool {
	return l == scan.JavaScript || l == scan.TypeScript || l == scan.TSX
}

// countName notes that a file came or went. It needs mu.
func (t *tree) countName(name string, change int) {
	name = strings.ToLower(name)
	t.targetsStale = t.targetsStale || t.sought[name]
	if filepath.Ext(name) == "" {
		t.targetsStale = true
		if t.bareNames[name] += change; t.bareNames[name] == 0 {
			delete(t.bareNames, name)
		}
	}
}

// repoint notes that a file's targets are about to become those of a record. It needs mu.
func (t *tree) repoint(f *file, r *record) {
	if slices.Equal(f.record.targets(), r.targets()) {
		return
	}
	// A search takes time in proportion to the whole tree, and few edits call for one.
	matters := func(target string) bool { return t.mayExist(f, target) }
	t.targetsStale = t.targetsStale || slices.ContainsFunc(f.record.targets(), matters) || slices.ContainsFunc(r.targets(), matters)
	if delete(t.pointers, f); len(r.targets()) > 0 && !f.isTarget {
		t.pointers[f] = true
	}
}

// withoutIdleTargets returns a record less the targets that no file can answer to, for a tree that will not change.
func (t *tree) withoutIdleTargets(f *file, r *record) *record {
	if len(r.targets()) == 0 {
		return r
	}
	var kept []string
	for _, target := range r.Targets {
		if t.mayExist(f, target) {
			kept = append(kept, target)
		}
	}
	if len(kept) == 0 && !r.visible() {
		return nil
	}
	slim := *r
	slim.Targets = kept
	return &slim
}

// pursueTargets queues the new targets and drops those that nothing leads to any more. With again set, it
// also looks at the others.
func (t *tree) pursueTargets(again bool) {
	before := t.targets
	if t.targetsStale {
		t.findTargets()
	}
	for at, f := range t.targets {
		if !again && before[at] != nil {
			continue
		}
		l := look{language: scan.JavaScript}
		if l.info, l.err = anywhere.stat(at, false); l.err == nil && f.stamp == l.stamp && f.isUpToDate() {
			continue
		}
		l.classify(&anywhere, at, true)
		stored, hit := t.recall(f, &l, true)
		t.update(f, &l, stored, hit)
	}
}

// findTargets starts from the files of the walk each time, so targets that only point at each other go.
func (t *tree) findTargets() {
	before, tried := t.targets, map[string]bool{}
	t.targets, t.outside, t.sought, t.strayed = map[string]*file{}, nil, map[string]bool{}, false
	var from []*file
	for f := range t.pointers {
		from = append(from, f)
	}
	for len(from) > 0 {
		pointer := from[len(from)-1]
		from = from[:len(from)-1]
		for _, target := range pointer.record.targets() {
			if !t.mayExist(pointer, target) {
				continue
			}
			written := filepath.Join(filepath.Dir(cmp.Or(pointer.source(), pointer.path())), target)
			if tried[written] {
				continue
			}
			tried[written], t.sought[strings.ToLower(filepath.Base(written))] = true, true
			t.strayed = t.strayed || throughGit(written) || pointer.folder.partial || !within(pointer.folder.scope.root, written)
			if in, name, ok := t.resolve(pointer.folder, written); ok && t.targets[join(in.path, name)] == nil {
				f := before[join(in.path, name)]
				if f == nil {
					f = &file{name: name, isTarget: true}
				} else if f.rules() != in.scope.project.rules {
					f.current = false
				}
				f.folder = in
				t.targets[f.path()] = f
				from = append(from, f)
				if t.publish != nil && f.visible() {
					t.changed = append(t.changed, f.path()) // Its scope may be new.
				}
			}
		}
	}
	for at, f := range before {
		if t.targets[at] == nil {
			t.dropFile(f)
		}
	}
	t.targetsStale = false
}

// mayExist is false if it is plain that no file has the path that a target spells.
func (t *tree) mayExist(pointer *file, target string) bool {
	in, name := pointer.folder, path.Base(target)
	if strings.Contains(name, ".") || t.bareNames[strings.ToLower(name)] > 0 {
		return true
	}
	// The count of names covers only what the walk sees.
	inRoot, _ := below(in.scope.root, in.path)
	depth := strings.Count(inRoot, separator) + bit(inRoot != "")
	return in.partial || pointer.source() != "" || strings.Count(target, "..") > depth || throughGit(target) || throughGit(inRoot)
}

// resolve returns the file that a path leads to, if that needs a scan as JavaScript and is not to have one anyway.
func (t *tree) resolve(from *folder, written string) (in *folder, name string, ok bool) {
	suffixes := []string{""}
	if throughGit(written) {
		suffixes = append(suffixes, ".js", separator+"index.js") // Anywhere else, the walk finds these.
	}
	var real string
	for _, suffix := range suffixes {
		if found, err := anywhere.stat(written+suffix, true); err == nil && !found.kind.IsDir() {
			real = realPath(written + suffix)
			break
		}
	}
	language := scan.LanguageOf(real)
	// Node loads JSON and its native modules as what their names say.
	isData := strings.HasSuffix(real, ".json") || strings.HasSuffix(real, ".node")
	if real == "" || (isJavaScript(language) || isData) && !throughGit(real) {
		return nil, "", false
	}
	at, inside := t.policy.spell(real)
	if rest, ok := below(realPath(from.scope.top), real); !inside && ok && from.partial {
		// A file that was named alone brings along what it needs from its project.
		at, inside = filepath.Join(from.scope.top, rest), true
	}
	if !inside {
		t.outside = append(t.outside, Link{written, real, LinkLeaves})
		return nil, "", false
	}
	if f := t.fileAt(at); f != nil && isJavaScript(f.language) {
		return nil, "", false
	}
	in = &folder{path: filepath.Dir(at), partial: from.partial}
	if walked := t.folders[in.path]; walked != nil {
		in.scope = walked.scope
	} else {
		in.scope = t.policy.scopeOf(in.path)
	}
	return in, filepath.Base(at), !t.policy.excludes(in.scope, at, false)
}
