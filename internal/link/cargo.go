package link

import (
	"iter"
	"slices"

	"vyred/internal/engine"
	"vyred/internal/rules"
)

// way is an import that some kinds of cargo could cross: up to the importer, or down to the exporter.
type way struct {
	importer, exporter *node
	up, down           rules.Cargo
}

// joinByCargo joins the files that give a kind of value with those that take it, and with the files on the way to them from
// wherever their imports part. What is traced goes only as far as each scan shows.
func (g *grouping) joinByCargo() {
	g.joinSmallClusters()
	g.eachWay(false, func(w way) { g.join(w.importer, w.exporter) })
	g.eachWay(true, func(w way) {
		set(&g.ways, w.importer, append(g.ways[w.importer], w))
		set(&g.ways, w.exporter, append(g.ways[w.exporter], w))
	})
}

// setOut takes what is traced its first step.
func (g *grouping) setOut() {
	g.gather()
	for n := range g.ways {
		g.carry(n, n.gives, n.behind(), g.importsOf(n), false)
	}
}

// carry joins a file with those that its cargo goes to next, or with whole with all that it could go to. It reports whether that is news.
func (g *grouping) carry(from *node, exported rules.Cargo, behind []string, imports iter.Seq[engine.Import], whole bool) (grew bool) {
	var handed map[*node]rules.Cargo
	for i := range imports {
		if i.Handed != 0 && len(g.ways[from]) > 0 {
			to := g.exporter(from, i.Target)
			set(&handed, to, handed[to]|i.Handed)
		}
	}
	for _, w := range g.ways[from] {
		if w.exporter == from && w.up&exported != 0 && g.mayCall(w.importer, behind) || w.importer == from && w.down&handed[w.exporter] != 0 {
			grew = g.join(w.importer, w.exporter) || grew
			if w.exporter == from {
				grew = g.joinTakers(w.importer, w.up&exported) || grew
			}
		}
	}
	if grew && whole {
		for _, ways := range g.ways {
			for _, w := range ways {
				g.join(w.importer, w.exporter)
			}
		}
		g.ways = nil
	}
	return grew
}

// joinTakers joins a file that some cargo has come up to with those of its exporters that take it. That is where it is likely to go
// next, which another scan of them all would otherwise have to show.
func (g *grouping) joinTakers(n *node, kinds rules.Cargo) (grew bool) {
	for _, w := range g.ways[n] {
		if w.importer == n && w.down&w.exporter.takes&kinds != 0 {
			grew = g.join(n, w.exporter) || grew
		}
	}
	return grew
}

// eachWay visits the imports between the files that take some cargo and those that give it and are traced, or else those that are not.
func (g *grouping) eachWay(traced bool, visit func(way)) {
	files := g.unit.files
	own := func(n *node) rules.Cargo {
		if n.traced != traced {
			return 0
		}
		// Given a constant, such as one that it asks for, a decoder gives a payload.
		if traced && ((n.gives|n.hands)&rules.Decoded != 0 || n.asks) {
			return n.gives | n.hands | rules.Payload
		}
		return n.gives | n.hands
	}
	var gives, takes, meets rules.Cargo
	for _, n := range files {
		if g.options.Seek != nil && own(n)|n.takes != 0 {
			g.exporters(n) // What it imports may not be known yet.
		}
		meets |= own(n)&takes | n.takes&gives
		gives, takes = gives|own(n), takes|n.takes
	}
	// A large Python package has many decoders, which are no reason to read it again.
	if !traced && slices.ContainsFunc(files, (*node).isPython) {
		meets &^= rules.Decoded
	}
	if meets == 0 {
		return
	}
	exporters, importers := make([][]source, len(files)), make([][]*node, len(files))
	g.each(len(files), func(i int) { exporters[i] = g.sourcesOf(files[i]) })
	for i, n := range files {
		for _, exporter := range exporters[i] {
			importers[exporter.index] = append(importers[exporter.index], n)
		}
	}
	given := spread(files, importers, func(n *node) rules.Cargo { return own(n) & meets })
	taken := spread(files, importers, func(n *node) rules.Cargo { return n.takes & meets })

	// wanted has the kinds for whose sake a file is in a group.
	wanted := make([]rules.Cargo, len(files))
	var waiting []*node
	for i, n := range files {
		gives, takes := own(n), n.takes
		for _, exporter := range exporters[i] {
			if exporter.idle {
				continue
			}
			wanted[i] |= given[exporter.index]&takes | taken[exporter.index]&gives
			gives, takes = gives|given[exporter.index], takes|taken[exporter.index]
		}
		if wanted[i] != 0 {
			waiting = append(waiting, n)
		}
	}
	for len(waiting) > 0 {
		n := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		for _, exporter := range exporters[n.index] {
			if kinds := wanted[n.index] & (given[exporter.index] | taken[exporter.index]); kinds != 0 {
				if visit(way{n, exporter.node, kinds & given[exporter.index], kinds & taken[exporter.index]}); kinds&^wanted[exporter.index] != 0 {
					wanted[exporter.index], waiting = wanted[exporter.index]|kinds, append(waiting, exporter.node)
				}
			}
		}
	}
}

func (n *node) isPython() bool { return n.language != nil && n.language.Name == rules.Python }

// maxReadWhole bounds the Python modules that are read together for no more than a sink.
const maxReadWhole = 24

// joinSmallClusters joins the Python modules that imports connect, if they are few and one has a sink that another could feed.
// Beyond that nearly each module imports all the others, however indirectly, and only neighbours meet.
func (g *grouping) joinSmallClusters() {
	isOpen := func(n *node) bool { return n.isPython() && (n.takes != 0 || n.asks) }
	if !slices.ContainsFunc(g.unit.files, isOpen) {
		return
	}
	var clusters partition
	for _, n := range g.unit.files {
		if n.isPython() {
			for _, exporter := range g.sourcesOf(n) {
				clusters.join(n, exporter.node)
			}
		}
	}
	for _, all := range clusters.parts() {
		if len(all) <= maxReadWhole && slices.ContainsFunc(all, isOpen) {
			for _, n := range all {
				g.join(all[0], n)
			}
		}
	}
}

// sourcesOf is exporters, worked out once.
func (g *grouping) sourcesOf(n *node) []source {
	known := &g.sources[n.index]
	if !known.isResolved {
		known.all, known.isResolved = g.exporters(n), true
	}
	return known.all
}

// spread returns, for each file of a unit, what it has and, unless it is Python, what any that it imports has, however indirectly.
func spread(files []*node, importers [][]*node, own func(*node) rules.Cargo) []rules.Cargo {
	has := make([]rules.Cargo, len(files))
	var waiting []*node
	for i, n := range files {
		if has[i] = own(n); has[i] != 0 {
			waiting = append(waiting, n)
		}
	}
	for len(waiting) > 0 {
		n := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		for _, importer := range importers[n.index] {
			if has[n.index]&^has[importer.index] != 0 && !importer.isPython() {
				has[importer.index], waiting = has[importer.index]|has[n.index], append(waiting, importer)
			}
		}
	}
	return has
}
