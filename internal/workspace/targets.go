package workspace

import (
	"path"
	"path/filepath"
	"strings"

	"vyred/internal/scan"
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
	// targetsStale says that the set of targets may have changed.
	targetsStale bool
}

func isJavaScript(l *scan.Language) bool {
	return l == scan.JavaScript || l == scan.TypeScript || l == scan.TSX
}

// countName notes that a file came or went. It needs mu.
func (t *tree) countName(name string, change int) {
	if !t.targetsStale && !isJavaScript(scan.LanguageOf(name)) {
		t.targetsStale = true
	}
	if filepath.Ext(name) == "" {
		name = strings.ToLower(name)
		if t.bareNames[name] += change; t.bareNames[name] == 0 {
			delete(t.bareNames, name)
		}
	}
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
	t.targets, t.outside = map[string]*file{}, nil
	var from []*file
	for f := range t.pointers {
		from = append(from, f)
	}
	for len(from) > 0 {
		pointer := from[len(from)-1]
		from = from[:len(from)-1]
		for _, target := range pointer.record.targets() {
			written, ok := t.candidate(pointer, target)
			if !ok || tried[written] {
				continue
			}
			tried[written] = true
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

// candidate returns the path that a target spells, unless it is plain that no file has it.
func (t *tree) candidate(pointer *file, target string) (string, bool) {
	in := pointer.folder
	if source := pointer.source(); source != "" {
		return filepath.Join(filepath.Dir(source), target), true
	}
	if path.Ext(target) != "" || t.bareNames[strings.ToLower(path.Base(target))] > 0 || in.partial || throughGit(target) || throughGit(in.path) {
		return filepath.Join(in.path, target), true
	}
	if !strings.Contains(target, "..") {
		return "", false
	}
	written := filepath.Join(in.path, target)
	return written, !within(in.scope.root, written)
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
