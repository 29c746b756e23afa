package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"vyred/scan"
)

// references knows which files point at others by loading or starting them, and when the files that they
// lead to must be sought again. The tree's lock guards it.
type references struct {
	// pointers holds the files of the walk whose records have targets.
	pointers map[*file]bool
	// bareNames counts the files without an extension, by name in lower case. Nearly every target is a module's
	// name less its ".js", and this rules those out without a system call.
	bareNames map[string]int
	// sought holds the names, and the extensions of patterns, in lower case, that the last search looked for on disk.
	sought map[string]bool
	// stale says that the set of targets may have changed, and strayed that it may do so without an event.
	stale, strayed bool
}

func newReferences() references {
	return references{pointers: map[*file]bool{}, bareNames: map[string]int{}}
}

// doubtStrays has the targets sought again if they can have changed without an event.
func (refs *references) doubtStrays() { refs.stale = refs.stale || refs.strayed }

// countName notes that a file came or went.
func (refs *references) countName(name string, change int) {
	if len(refs.sought) == 0 && strings.Contains(name, ".") {
		return
	}
	name = strings.ToLower(name)
	refs.stale = refs.stale || refs.sought[name] || refs.sought[filepath.Ext(name)]
	if filepath.Ext(name) == "" {
		refs.stale = true
		if refs.bareNames[name] += change; refs.bareNames[name] == 0 {
			delete(refs.bareNames, name)
		}
	}
}

// repoint notes that a file's targets are about to become those of a record.
func (refs *references) repoint(f *file, r *record) {
	if slices.Equal(f.record.targets(), r.targets()) {
		return
	}
	// A search takes time in proportion to the whole tree, and few edits call for one.
	matters := func(target scan.Target) bool { return refs.mayExist(f, target) }
	refs.stale = refs.stale || slices.ContainsFunc(f.record.targets(), matters) || slices.ContainsFunc(r.targets(), matters)
	if delete(refs.pointers, f); len(r.targets()) > 0 && !f.isTarget {
		refs.pointers[f] = true
	}
}

// withoutIdle returns a record less the targets that no file can answer to, for a tree that will not change.
func (refs *references) withoutIdle(f *file, r *record) *record {
	if len(r.targets()) == 0 {
		return r
	}
	kept := refs.possible(f, r)
	if len(kept) == 0 && !r.visible() && r.contents == nil {
		return nil
	}
	slim := *r
	slim.Targets = kept
	return &slim
}

// possible returns those of the targets in a file's record that may exist.
func (refs *references) possible(pointer *file, r *record) (kept []scan.Target) {
	for _, target := range r.targets() {
		if refs.mayExist(pointer, target) {
			kept = append(kept, target)
		}
	}
	return kept
}

// mayExist is false if it is plain that no file has the path that a target spells.
func (refs *references) mayExist(pointer *file, t scan.Target) bool {
	in, target, name := pointer.folder, t.Path, path.Base(t.Path)
	if strings.Contains(name, ".") || refs.bareNames[strings.ToLower(name)] > 0 {
		return true
	}
	// The count of names covers only what the walk sees.
	inRoot, _ := below(in.scope.root, in.path)
	depth := strings.Count(inRoot, separator) + bit(inRoot != "")
	return in.partial || pointer.source() != "" || strings.Count(target, "..") > depth || throughGit(target) || throughGit(inRoot)
}
