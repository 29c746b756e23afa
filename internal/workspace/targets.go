package workspace

import (
	"cmp"
	"path/filepath"
	"strings"

	"vyred/scan"
)

func isJavaScript(l *scan.Language) bool {
	return l == scan.JavaScript || l == scan.TypeScript || l == scan.TSX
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
		l := look{language: scan.JavaScript}
		if l.info, l.err = anywhere.stat(at, false); l.err == nil && f.stamp == l.stamp && (f.isUpToDate() || f.confirm(&anywhere, at)) {
			continue
		}
		l.classify(&anywhere, at, true)
		stored, hit := s.recall(f, &l, true)
		s.update(f, &l, stored, hit)
	}
}

// findTargets starts from the files of the walk each time, so targets that only point at each other go.
func (s *survey) findTargets() {
	t, refs := s.tree, &s.tree.references
	before, tried := t.targets, map[string]bool{}
	t.targets, s.outside, refs.sought, refs.strayed = map[string]*file{}, nil, map[string]bool{}, false
	var from []*file
	for f := range refs.pointers {
		from = append(from, f)
	}
	for len(from) > 0 {
		pointer := from[len(from)-1]
		from = from[:len(from)-1]
		for _, target := range pointer.record.targets() {
			if !refs.mayExist(pointer, target) {
				continue
			}
			written := filepath.Join(filepath.Dir(cmp.Or(pointer.source(), pointer.path())), target)
			if tried[written] {
				continue
			}
			tried[written], refs.sought[strings.ToLower(filepath.Base(written))] = true, true
			refs.strayed = refs.strayed || throughGit(written) || pointer.folder.partial || !within(pointer.folder.scope.root, written)
			if in, name, ok := s.resolve(pointer.folder, written); ok && t.targets[join(in.path, name)] == nil {
				f := before[join(in.path, name)]
				if f == nil {
					f = &file{name: name, isTarget: true}
				}
				f.folder = in
				f.chooseRules("")
				t.targets[f.path()] = f
				from = append(from, f)
				if f.visible() {
					t.touch(f.path()) // Its scope may be new.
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

// resolve returns the file that a path leads to, if that needs a scan as JavaScript and is not to have one anyway.
func (s *survey) resolve(from *folder, written string) (in *folder, name string, ok bool) {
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
	at, inside := s.policy.spell(real)
	if rest, ok := below(realPath(from.scope.top), real); !inside && ok && from.partial {
		// A file that was named alone brings along what it needs from its project.
		at, inside = filepath.Join(from.scope.top, rest), true
	}
	if !inside {
		s.outside = append(s.outside, Link{written, real, LinkLeaves})
		return nil, "", false
	}
	if f := s.tree.fileAt(at); f != nil && isJavaScript(f.language) {
		return nil, "", false
	}
	in = &folder{path: filepath.Dir(at), partial: from.partial}
	if walked := s.tree.folders[in.path]; walked != nil {
		in.scope = walked.scope
	} else {
		in.scope = s.policy.scopeOf(in.path)
	}
	return in, filepath.Base(at), !s.policy.excludes(in.scope, at, false)
}
