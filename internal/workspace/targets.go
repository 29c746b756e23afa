package workspace

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"vyred/internal/parallel"
	"vyred/scan"
)

// loading is a file in the language that something loads it as.
type loading struct {
	path     string
	language *scan.Language
}

// pursueTargets queues the new targets and drops those that nothing leads to any more. With again set, it
// also looks at the others.
func (s *survey) pursueTargets(again bool) {
	t := s.tree
	before := t.targets
	if t.references.stale {
		s.findTargets()
	}
	for at, f := range t.targets {
		if !again && before[at] != nil {
			continue
		}
		l := look{language: at.language}
		if l.info, l.err = anywhere.stat(at.path, false); l.err == nil && f.stamp == l.stamp && (f.isUpToDate() || f.confirm(&anywhere, at.path)) {
			continue
		}
		l.classify(&anywhere, "", at.path, true)
		stored, hit := s.recall(f, &l, true)
		s.update(f, &l, stored, hit)
	}
}

// findTargets starts from the files of the walk each time, so targets that only point at each other go.
func (s *survey) findTargets() {
	t, refs := s.tree, &s.tree.references
	before, tried := t.targets, map[scan.Target]bool{}
	t.targets, s.outside, refs.sought, refs.strayed = map[loading]*file{}, nil, map[string]bool{}, false
	from := slices.Collect(maps.Keys(refs.pointers))
	// Nearly all are ruled out here.
	possible := make([][]scan.Target, len(from))
	parallel.Each(len(from), func(i int) { possible[i] = refs.possible(from[i], from[i].record) })
	for i := 0; i < len(from); i++ {
		pointer := from[i]
		for _, target := range possible[i] {
			for _, written := range s.pathsOf(pointer, target, tried) {
				in, at := s.resolve(pointer.folder, written, target)
				if at.language == nil || t.targets[at] != nil {
					continue
				}
				f := cmp.Or(before[at], &file{name: filepath.Base(at.path), isTarget: true})
				f.folder = in
				f.chooseRules("")
				t.targets[at], from, possible = f, append(from, f), append(possible, refs.possible(f, f.record))
				if f.visible() {
					t.touch(at.path) // Its scope may be new.
				}
			}
		}
	}
	for at, f := range before {
		if t.targets[at] == nil {
			t.dropFile(f)
		}
	}
	refs.stale = false
}

// pathsOf returns the paths that a target may mean and that have not been tried, and notes that they are sought.
func (s *survey) pathsOf(pointer *file, target scan.Target, tried map[scan.Target]bool) (paths []string) {
	refs, in := &s.tree.references, pointer.folder
	for sought := range target.Paths(filepath.ToSlash(in.scope.top), filepath.ToSlash(filepath.Dir(cmp.Or(pointer.source(), pointer.path())))) {
		written := filepath.FromSlash(sought)
		// What is only a guess is not sought outside the root.
		if key := (scan.Target{Path: sought, Language: target.Language}); !tried[key] && (target.From == scan.FromFolder || in.partial || within(in.scope.root, written)) {
			tried[key], refs.sought[strings.ToLower(filepath.Base(written))] = true, true
			refs.strayed = refs.strayed || throughGit(written) || in.partial || !within(in.scope.root, written)
			paths = append(paths, written)
		} else {
			continue
		}
		if start, _, isPattern := strings.Cut(written, "*"); isPattern && strings.Contains(target.Path, "*") && within(in.scope.top, start) {
			refs.sought[strings.ToLower(filepath.Ext(written))] = true
			// The walk tells of what cannot be listed.
			_ = filepath.WalkDir(filepath.Dir(start), func(path string, _ fs.DirEntry, _ error) error {
				if scan.Fits(written, path) {
					paths = append(paths, path)
				}
				return nil
			})
		}
	}
	return paths
}

// resolve returns the file that a path leads to. It has no language unless it needs a scan that it is not to have anyway.
func (s *survey) resolve(from *folder, written string, target scan.Target) (in *folder, at loading) {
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
	if real == "" {
		return nil, at
	}
	path, inside := s.policy.spell(real)
	if rest, ok := below(realPath(from.scope.top), real); !inside && ok && from.partial {
		// A file that was named alone brings along what it needs from its project.
		path, inside = filepath.Join(from.scope.top, rest), true
	}
	scannedAs := scan.LanguageOf(real)
	if f := s.tree.fileAt(path); f != nil {
		scannedAs = f.language
	} else if throughGit(real) {
		scannedAs = nil
	}
	if at = (loading{path, scan.LoadedAs(target, filepath.ToSlash(real), scannedAs)}); at.language == nil {
		return nil, at
	}
	if !inside {
		s.outside = append(s.outside, Link{written, real, LinkLeaves})
		return nil, loading{}
	}
	in = &folder{path: filepath.Dir(path), partial: from.partial, scope: s.scopeAt(filepath.Dir(path))}
	if s.policy.excludes(in.scope, path, false) {
		return nil, loading{}
	}
	return in, at
}
