package link

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"vyred/internal/engine"
)

// folder holds known files.
type folder struct {
	path, name string
	parent     *folder
	folders    map[string]*folder
	files      map[string]*node
	// links has, by the name of a symbolic link, the path that it leads to.
	links map[string]string
	// spellings has the names of its files and folders by their lower case. It is nil from a change until it is needed.
	spellings atomic.Pointer[map[string]string]
	// distInfos counts the folders in it that describe an installed Python package.
	distInfos int
}

// node is a reading of a file. There is one for each file of a tree, so it is small.
type node struct {
	name   string
	folder *folder
	// twin is the next of those that share its name, in the order of compareNodes.
	twin *node
	content
	joint *Joint
	// unit is nil until a relink, and index is the node's place in its files.
	unit  *unit
	index int32
	// isHook says that it is run unasked though no manifest names it, as setup.py is.
	atInstall, isHook, gone bool
	// wasSearched says that some grouping has depended on the words in it.
	wasSearched bool
	// fromRegistry is known only for a file that may run unasked.
	fromRegistry bool
}

func (f *folder) join(name string) string {
	switch f.path {
	case ".":
		return name
	case "/":
		return "/" + name
	}
	return f.path + "/" + name
}

func (n *node) path() string { return n.folder.join(n.name) }

func (f *folder) isArchive() bool { return strings.HasSuffix(f.name, "!") }

// above returns the folder's parent, or nil where a tree or an archive starts.
func (f *folder) above() *folder {
	if f.isArchive() {
		return nil
	}
	return f.parent
}

func (f *folder) isSite() bool { return f.name == "site-packages" || f.name == "dist-packages" }

func (f *folder) has(name string) bool { return f.files[f.spell(name, true)] != nil }

func (f *folder) isPythonPackage() bool { return f.files[pythonInit] != nil }

// spell returns a name as the folder has it, which with fold may be in another letter case.
func (f *folder) spell(name string, fold bool) string {
	if !fold || f.files[name] != nil || f.folders[name] != nil {
		return name
	}
	all := f.spellings.Load()
	if all == nil {
		all = &map[string]string{}
		for _, known := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(f.files)), maps.Keys(f.folders)))) {
			(*all)[strings.ToLower(known)] = known
		}
		f.spellings.Store(all)
	}
	return cmp.Or((*all)[strings.ToLower(name)], name)
}

func (f *folder) holds(inner *folder) bool {
	for inner != nil && inner != f {
		inner = inner.above()
	}
	return inner != nil
}

func compareNodes(a, b *node) int {
	name := func(n *node) string {
		if n.language == nil {
			return ""
		}
		return n.language.Name
	}
	return cmp.Or(strings.Compare(a.folder.path, b.folder.path), strings.Compare(a.name, b.name), strings.Compare(name(a), name(b)))
}

// split does not clean a path, since an archive's entry may be called "../a".
func split(file string) (folder, name string) {
	switch i := strings.LastIndexByte(file, '/'); {
	case i < 0 || file == "/":
		return ".", file
	case i == 0:
		return "/", file[1:]
	default:
		return file[:i], file[i+1:]
	}
}

func (l *Linker) folderAt(at string) *folder {
	if at == "." {
		return l.root
	}
	return l.folders[at]
}

func (l *Linker) makeFolder(at string) *folder {
	if f := l.folderAt(at); f != nil {
		return f
	}
	at = strings.Clone(at)
	above, name := split(at)
	f := &folder{path: at, name: name, parent: l.makeFolder(above)}
	set(&f.parent.folders, name, f)
	f.countIn(1)
	if l.folders[at] = f; f.isSite() {
		i, _ := slices.BinarySearchFunc(l.sites, at, func(site *folder, at string) int { return strings.Compare(site.path, at) })
		l.sites = slices.Insert(l.sites, i, f)
	}
	return f
}

// countIn tells a folder's parent that it has come or gone.
func (f *folder) countIn(change int) {
	if f.parent.spellings.Store(nil); strings.HasSuffix(f.name, ".dist-info") {
		f.parent.distInfos += change
	}
}

func set[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// prune drops a folder if it is empty, and then those above it.
func (l *Linker) prune(f *folder) {
	for ; f != l.root && len(f.files)+len(f.folders)+len(f.links) == 0; f = f.parent {
		l.sites = slices.DeleteFunc(l.sites, func(site *folder) bool { return site == f })
		f.countIn(-1)
		delete(f.parent.folders, f.name)
		delete(l.folders, f.path)
	}
}

func (l *Linker) readings(file string) []*node {
	at, name := split(file)
	if f := l.folderAt(at); f != nil {
		return f.readings(name)
	}
	return nil
}

func (f *folder) readings(name string) (all []*node) {
	for n := f.files[name]; n != nil; n = n.twin {
		all = append(all, n)
	}
	return all
}

func (l *Linker) nodeAt(file string, language *engine.Language) *node {
	at, name := split(file)
	if f := l.folderAt(at); f != nil {
		return f.reading(name, language)
	}
	return nil
}

func (f *folder) reading(name string, language *engine.Language) *node {
	n := f.files[name]
	for n != nil && n.language != language {
		n = n.twin
	}
	return n
}

func (l *Linker) put(file string, c content) {
	at, name := split(file)
	f := l.makeFolder(at)
	n := f.reading(name, c.language)
	if n == nil {
		n = &node{name: strings.Clone(name), folder: f, content: content{language: c.language}}
		first := f.files[name]
		next := &first
		for *next != nil && compareNodes(*next, n) < 0 {
			next = &(*next).twin
		}
		n.twin, *next = *next, n
		set(&f.files, n.name, first)
		l.arrived, l.reinstall = append(l.arrived, n), true
		f.spellings.Store(nil)
	}
	l.refill(n, c)
}

// refill gives a file another content, and notes what must be worked out again for that.
func (l *Linker) refill(n *node, c content) {
	before, wasStarter := n.content, l.starters[n]
	l.serial++
	n.content, n.serial = c, l.serial
	keep(l.starters, n, !n.gone && n.mayRunUnasked())
	keep(l.listings, n, c.manifest() != nil)
	if was, is := before.manifest(), c.manifest(); !reflect.DeepEqual(was, is) {
		if l.relist = true; !ownsAlike(was, is) {
			l.moveBelow(n.folder, was, is)
		}
	}
	newImports := before.imports != c.imports
	l.reinstall = l.reinstall || newImports && n.atInstall || wasStarter || l.starters[n]
	if u := n.unit; u != nil {
		u.regroup = u.regroup || n.joint != nil || n.wasSearched || newImports || before.gives != c.gives || before.takes != c.takes ||
			!slices.Equal(before.behind(), c.behind())
		u.resum = u.resum || newImports && u.hasScripts || !reflect.DeepEqual(before.traits, c.traits)
		l.dirty[u] = true
	}
}

func keep(members map[*node]bool, n *node, isMember bool) {
	if isMember {
		members[n] = true
	} else {
		delete(members, n)
	}
}

func (l *Linker) remove(n *node) {
	l.touch(n)
	n.gone, n.joint, l.reinstall = true, nil, true
	l.refill(n, content{language: n.language})
	l.leave(n)
	f, first := n.folder, n.folder.files[n.name]
	next := &first
	for *next != n {
		next = &(*next).twin
	}
	if *next = n.twin; first != nil {
		f.files[first.name] = first
	} else {
		f.spellings.Store(nil)
		delete(f.files, n.name)
		l.prune(f)
	}
}

// Alias says that a path is a symbolic link to another, which has none in it. An empty target says that it is no longer one.
func (l *Linker) Alias(link, target string) {
	at, name := split(link)
	f := l.makeFolder(at)
	if f.links[name] != target {
		if set(&f.links, strings.Clone(name), target); target == "" {
			delete(f.links, name)
		}
		// It may be the way from one file of the package around it to another.
		key, _ := l.unitOf(f, name)
		if u := l.units[key]; u != nil {
			l.disturb(u)
		}
		l.reinstall = true
	}
	l.prune(f)
}

// descend returns the folder that a relative path leads to, or nil.
func (l *Linker) descend(f *folder, relative string, fold bool) *folder {
	for name := range strings.SplitSeq(relative, "/") {
		switch {
		case f == nil:
			return nil
		case name == "..":
			f = f.parent
		case name != "" && name != ".":
			f = l.child(f, name, fold)
		}
	}
	return f
}

func (l *Linker) child(f *folder, name string, fold bool) *folder {
	if target, isLink := f.links[name]; isLink {
		return l.folderAt(target)
	}
	switch found := f.folders[name]; {
	case found == nil && l.seeks(f, name):
		return l.makeFolder(f.join(name))
	case !fold:
		return found
	}
	return f.folders[f.spell(name, fold)]
}

// seeks tells Options.Seek of a name that is not known, and reports whether it is that of a folder.
func (l *Linker) seeks(f *folder, name string) bool {
	return l.options.Seek != nil && f.files[name] == nil && l.options.Seek(f.join(name))
}

// filesAt returns the readings of the file at a relative path, with the first of some endings that gives one.
func (l *Linker) filesAt(f *folder, relative string, fold bool, endings ...string) []*node {
	inner, stem := path.Split(relative)
	if f = l.descend(f, inner, fold); f == nil || stem == "" || stem == "." || stem == ".." {
		return nil
	}
	for _, ending := range endings {
		l.seeks(f, stem+ending)
		found := f.readings(f.spell(stem+ending, fold))
		if target, isLink := f.links[stem+ending]; isLink {
			found = append(l.readings(target), found...)
		}
		if found != nil {
			return found
		}
	}
	return nil
}
