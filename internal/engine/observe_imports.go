package engine

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"vyred/internal/rules"
)

type moduleImport struct {
	module int
	Import
}

// Import records a module or a program that the unit names at a span.
func (u *Unit) Import(i Import, at Span) {
	const importWork, lookupWork, importSize, maxPath = 8, 256, 512, 4096
	if i.Path == "" || len(i.Path) > maxPath || u.Stored() {
		return
	}
	o, key := u.file.observe(), importKey{u.file.moduleAt(u.inFile(at).Start).Start, i.Target}
	if fromSource, byHook := o.commands[u.inFile(at)]; byHook {
		i.ByHook, i.FromSource = true, fromSource
	}
	place, seen := o.imports[key]
	if seen {
		known := o.imported[place]
		always := i.ByHook && !i.FromSource || known.ByHook && !known.FromSource
		i = Import{known.Target, i.Asked || known.Asked, i.Starts && known.Starts, i.ByHook || known.ByHook, (i.FromSource || known.FromSource) && !always, known.Handed, i.Idle && known.Idle}
	} else if !u.affordTarget(importSize + len(i.Path)) {
		return
	} else {
		i.Path, place, o.imported = strings.Clone(i.Path), len(o.imported), append(o.imported, moduleImport{})
		// Linking looks on disk for what a hook runs.
		if i.ByHook {
			u.Work += lookupWork
		}
	}
	key.target, o.imported[place], u.Work = i.Target, moduleImport{key.module, i}, u.Work+importWork
	if set(&o.imports, key, place); u.layer == nil && !i.Starts {
		set(&o.importAt, u.inFile(at).Start, key)
	}
}

// Ask notes that a sink is given what the import at a span gives.
func (u *Unit) Ask(at Span) {
	if u.layer == nil {
		u.file.observe().amend(u.inFile(at).Start, true, 0)
	}
}

// Hand notes that a function of the import at a span is called with some cargo.
func (u *Unit) Hand(at Span, cargo rules.Cargo) {
	if u.layer == nil {
		u.file.observe().amend(u.inFile(at).Start, false, cargo)
	}
}

func (o *observed) amend(offset int, asked bool, handed rules.Cargo) {
	if key, ok := o.importAt[offset]; ok {
		i := &o.imported[o.imports[key]]
		i.Asked, i.Handed = i.Asked || asked, i.Handed|handed
	}
}

// importsOf returns those of a module, in order. It may be called once the rules are through with the file.
func (o *observed) importsOf(module int) []moduleImport {
	o.sortImports()
	first := func(module int) int {
		return sort.Search(len(o.imported), func(i int) bool { return o.imported[i].module >= module })
	}
	return o.imported[first(module):first(module+1)]
}

func (o *observed) sortImports() {
	if o.isSorted {
		return
	}
	slices.SortFunc(o.imported, func(a, b moduleImport) int { return cmp.Or(a.module-b.module, compareTargets(a.Target, b.Target)) })
	for place, i := range o.imported {
		o.imports[importKey{i.module, i.Target}] = place
	}
	o.isSorted = true
}
