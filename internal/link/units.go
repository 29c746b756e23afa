package link

import (
	"reflect"
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/inventory"
	"vyred/internal/parallel"
)

// unit is the files among which values are followed: those of a package, or some that no manifest claims.
type unit struct {
	// key has no Manifest for files of no package. Its Path is the highest folder that they may take for the current one.
	key  Key
	purl string
	// implied is set for a package that has no manifest, and so is not in the inventory's list.
	implied *inventory.Package
	files   []*node
	// grouped has the files that were scanned with others, and scans the outcomes, by what went into them.
	grouped []*node
	scans   map[string]*Group
	sum     summary
	// regroup and resum say what waits for a relink. hasScripts says that the sum depends on what its files start.
	regroup, resum, hasScripts bool
}

// Key tells a package from all others, by those fields of its own.
type Key struct{ Path, Manifest string }

func keyOf(p *inventory.Package) Key { return Key{p.Path, p.Listing.Path} }

// ownsAlike reports whether two versions of a manifest differ only in what the package depends on.
func ownsAlike(a, b *engine.Manifest) bool {
	if a == nil || b == nil {
		return a == b
	}
	first, second := *a, *b
	first.Dependencies, second.Dependencies = nil, nil
	return reflect.DeepEqual(first, second)
}

// moveBelow notes which files may change hands with a manifest in a folder.
func (l *Linker) moveBelow(f *folder, versions ...*engine.Manifest) {
	for _, m := range versions {
		if m != nil && m.Ecosystem != npm {
			// Its files may lie beside its folder, as those of a wheel do.
			for f.parent != nil && !f.isSite() && !f.isInstalled() {
				f = f.parent
			}
		}
	}
	l.moved[f] = true
	// The package around it may import the folder.
	key, _ := l.unitOf(f.parent, f.name)
	if u := l.units[key]; u != nil {
		l.disturb(u)
	}
}

func (l *Linker) assignUnits() {
	if l.relist {
		l.takeInventory()
	}
	var nodes []*node
	for f := range l.moved {
		if !l.isMovedAbove(f) {
			nodes = f.appendBelow(nodes)
		}
	}
	l.assign(nodes)
	l.assign(slices.DeleteFunc(l.arrived, func(n *node) bool { return n.unit != nil || n.gone }))
	l.arrived, l.moved = nil, map[*folder]bool{}
}

func (l *Linker) isMovedAbove(f *folder) bool {
	for ; f.parent != nil && !f.isInstalled(); f = f.parent {
		if l.moved[f.parent] {
			return true
		}
	}
	return false
}

// isInstalled reports whether a folder is an npm package in a node_modules, and so no manifest above it has a say.
func (f *folder) isInstalled() bool { return f.isModule() && f.npmManifest() != nil }

// isModule reports whether a folder stands where npm would put a package.
func (f *folder) isModule() bool {
	above := f.parent
	if above != nil && strings.HasPrefix(above.name, "@") {
		above = above.parent
	}
	return above != nil && above.name == modulesFolder
}

// appendBelow appends the files in and below a folder, but for those of the packages that are installed there.
func (f *folder) appendBelow(nodes []*node) []*node {
	for _, n := range f.files {
		for ; n != nil; n = n.twin {
			nodes = append(nodes, n)
		}
	}
	for _, sub := range f.folders {
		if !sub.isInstalled() {
			nodes = sub.appendBelow(nodes)
		}
	}
	return nodes
}

func (l *Linker) allListings() []inventory.Listing {
	listings := make([]inventory.Listing, 0, len(l.listings))
	for n := range l.listings {
		at := n.path()
		listings = append(listings, inventory.Listing{Path: at, Manifest: n.manifest(), ThirdParty: l.options.IsThirdParty(at)})
	}
	return listings
}

func (l *Linker) takeInventory() {
	l.inventory, l.programs = inventory.New(l.allListings()), nil
	l.relist, l.reinstall, l.packagesMoved = false, true, true
	for _, p := range l.inventory.Packages {
		// A lock file may give a package its version.
		if u := l.units[keyOf(p)]; u != nil && u.purl != p.PURL {
			u.purl = p.PURL
			for _, n := range u.files {
				l.touch(n)
			}
		}
	}
}

// unitOf returns the key of the unit that a file in a folder belongs to, and its package if it has one.
func (l *Linker) unitOf(f *folder, name string) (Key, *inventory.Package) {
	if f == nil {
		return Key{}, nil
	}
	if p := l.inventory.Owner(f.join(name)); p != nil {
		return keyOf(p), p
	}
	for ; f.parent != nil; f, name = f.parent, f.name {
		if f.isModule() || f.isArchive() {
			return Key{Path: f.path}, nil
		}
		if f.isSite() {
			return Key{Path: f.join(name)}, nil
		}
	}
	return Key{}, nil
}

// assign gives each of some files its unit, a share of them at a time to bound memory.
func (l *Linker) assign(nodes []*node) {
	const share = 8 << 10
	keys, owners := make([]Key, min(len(nodes), share)), make([]*inventory.Package, min(len(nodes), share))
	for nodes := range slices.Chunk(nodes, share) {
		parallel.Each(len(nodes), func(i int) { keys[i], owners[i] = l.unitOf(nodes[i].folder, nodes[i].name) })
		for i, n := range nodes {
			l.enter(n, keys[i], owners[i])
		}
	}
}

func (l *Linker) enter(n *node, key Key, p *inventory.Package) {
	u := l.units[key]
	if u == nil {
		u = &unit{key: key}
		if l.units[key] = u; p != nil {
			u.purl = p.PURL
		}
	}
	if u.implied = nil; p != nil && p.IsImplied() {
		u.implied = p
	}
	if l.disturb(u); u != n.unit {
		l.leave(n)
		n.unit, n.index, u.files = u, int32(len(u.files)), append(u.files, n)
		l.touch(n)
	}
}

func (l *Linker) leave(n *node) {
	if u := n.unit; u != nil {
		last := u.files[len(u.files)-1]
		u.files[n.index], last.index = last, n.index
		u.files, n.unit = u.files[:len(u.files)-1], nil
		l.disturb(u)
		l.setJoint(n, nil)
	}
}

// disturb has all of a unit worked out again.
func (l *Linker) disturb(u *unit) {
	if !u.regroup || !u.resum {
		u.regroup, u.resum, l.dirty[u] = true, true, true
	}
}
