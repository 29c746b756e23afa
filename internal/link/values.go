package link

import (
	"context"
	"encoding/binary"
	"slices"

	"vyred/internal/parallel"
	"vyred/internal/rules"
)

// stepwiseRounds is how often a group grows by just the exporters that a scan asks for. After that it takes in all that it
// imports, however indirectly, so nothing is left to ask for.
const stepwiseRounds = 6

// grouping parts some files of a unit into groups.
type grouping struct {
	*Linker
	unit *unit
	partition
	// groups has the present ones, and members their files.
	groups  []*Group
	members [][]*node
	scans   map[string]*Group
	// ways holds, by importer and by exporter, the imports that what a traced file gives could cross on its way to a file that takes it.
	ways map[*node][]way
	// sources holds the exporters of the unit's files, by their index, once they are needed.
	sources []sources
	mentions
}

type sources struct {
	all        []source
	isResolved bool
}

// followValues scans the groups of the dirty units. Each round scans a file at most once.
func (l *Linker) followValues(ctx context.Context, read Reader) error {
	var all []*grouping
	for u := range l.dirty {
		if u.regroup {
			all = append(all, &grouping{Linker: l, unit: u, sources: make([]sources, len(u.files))})
		}
	}
	l.each(len(all), func(i int) {
		all[i].joinAsked()
		all[i].joinByCargo()
	})
	var searches []*Group
	for _, g := range all {
		searches = append(searches, g.search()...)
	}
	if err := read.all(ctx, searches); err != nil {
		return err
	}
	for _, g := range all {
		g.setOut()
	}
	growing := slices.Clone(all)
	for round := 1; len(growing) > 0; round++ {
		var unread []*Group
		for _, g := range growing {
			unread = append(unread, g.form()...)
		}
		if err := read.all(ctx, unread); err != nil {
			return err
		}
		growing = slices.DeleteFunc(growing, func(g *grouping) bool { return !g.grow(round >= stepwiseRounds) })
	}
	for _, g := range all {
		g.publish()
	}
	return nil
}

// each does parts that resolve imports. That changes nothing, so they share the cores, unless a file may be sought for it.
func (l *Linker) each(n int, part func(i int)) {
	if l.options.Seek == nil {
		parallel.Each(n, part)
		return
	}
	for i := range n {
		part(i)
	}
}

// exporter returns the file of its own unit whose values an import gives to a file, or nil.
func (l *Linker) exporter(from *node, t rules.Target) *node {
	if from.language == nil || from.language.Joined == nil {
		return nil
	}
	var found []*node
	switch t.From {
	case rules.FromModules:
		found = l.ownModule(from, t.Path, false)
	case rules.FromPath:
		for f := range l.pythonPath(from, from.name == "setup.py") {
			found = append(found, l.pythonModule(f, t.Path)...)
		}
	case rules.FromBins: // A program is only started.
	default:
		found = l.resolve(from, t)
	}
	for _, n := range found {
		if n != from && n.unit == from.unit && n.language != nil && from.language.Joined(n.language) != nil {
			return n
		}
	}
	return nil
}

// source is a file whose values another imports. It is idle if that does nothing with them but export them.
type source struct {
	*node
	idle bool
}

// exporters lists the sources of a file, each once.
func (l *Linker) exporters(from *node) (all []source) {
	var idle []source
	for i := range l.importsOf(from) {
		if i.Starts {
			continue
		}
		if n := l.exporter(from, i.Target); n != nil && i.Idle {
			idle = append(idle, source{n, true})
		} else if n != nil {
			all = append(all, source{n, false})
		}
	}
	all = append(all, idle...)
	slices.SortStableFunc(all, func(a, b source) int { return int(a.index - b.index) })
	return slices.CompactFunc(all, func(a, b source) bool { return a.node == b.node })
}

// partition has sets of files.
type partition struct {
	// leader leads from each file that is in a set to one that stands for all of it.
	leader map[*node]*node
}

func (p *partition) find(n *node) *node {
	if p.leader[n] == nil {
		set(&p.leader, n, n)
	}
	for p.leader[n] != n {
		n, p.leader[n] = p.leader[n], p.leader[p.leader[n]]
	}
	return n
}

// join puts two files in one set, and reports whether that is news.
func (p *partition) join(a, b *node) bool {
	a, b = p.find(a), p.find(b)
	p.leader[b] = a
	return a != b
}

// parts returns the files that are joined, by their leaders.
func (p *partition) parts() map[*node][]*node {
	all := map[*node][]*node{}
	for n := range p.leader {
		leader := p.find(n)
		all[leader] = append(all[leader], n)
	}
	return all
}

func (g *grouping) joinAsked() {
	for _, n := range g.unit.files {
		if !n.asks {
			continue
		}
		for i := range g.importsOf(n) {
			if i.Asked {
				g.ask(n, i.Target)
			}
		}
	}
}

// ask joins a file with one that it imports, and reports whether that is news.
func (g *grouping) ask(from *node, t rules.Target) bool {
	exporter := g.exporter(from, t)
	return exporter != nil && g.join(from, exporter)
}

// form makes groups of the files as they are joined now, and returns those that have yet to be scanned.
func (g *grouping) form() (unread []*Group) {
	g.groups, g.members = nil, nil
	for _, members := range g.parts() {
		slices.SortFunc(members, compareNodes)
		g.groups, g.members = append(g.groups, g.recall(g.describe(members), members, &unread)), append(g.members, members)
	}
	return unread
}

// recall returns a group like one of some files that has been read, or else adds that one to those that have not.
func (g *grouping) recall(group *Group, members []*node, unread *[]*Group) *Group {
	key := group.AppendShape(nil)
	for _, n := range members {
		key = binary.BigEndian.AppendUint32(key, n.serial)
	}
	if known := g.scans[string(key)]; known != nil {
		group = known
	} else if known = g.unit.scans[string(key)]; known != nil && !known.failed {
		group = known
	} else {
		*unread = append(*unread, group)
	}
	set(&g.scans, string(key), group)
	return group
}

func (g *grouping) describe(members []*node) *Group {
	group, numbers := &Group{Members: make([]Member, len(members))}, make(map[*node]int, len(members))
	for i, n := range members {
		numbers[n] = i
	}
	for i, n := range members {
		m := &group.Members[i]
		m.Path, m.Language = n.path(), n.language
		for imported := range g.importsOf(n) {
			if number, isMember := numbers[g.exporter(n, imported.Target)]; isMember && !imported.Starts {
				set(&m.imports, imported.Target, number)
			}
		}
	}
	return group
}

// grow adds the files that the scans ask for or carry cargo to, or with whole all that those groups import. It reports whether any group grew.
func (g *grouping) grow(whole bool) (grew bool) {
	var waiting []*node
	for i, group := range g.groups {
		asked := false
		for j, n := range g.members[i] {
			for _, i := range group.open[j].Imports {
				asked = i.Asked && g.ask(n, i.Target) || asked
			}
			grew = g.carry(n, group.open[j].Gives, group.open[j].Behind, slices.Values(group.open[j].Imports), whole) || grew
		}
		if grew = grew || asked; asked && whole {
			waiting = append(waiting, g.members[i]...)
		}
	}
	for seen := map[*node]bool{}; len(waiting) > 0; {
		n := waiting[len(waiting)-1]
		if waiting = waiting[:len(waiting)-1]; !seen[n] {
			seen[n] = true
			for _, exporter := range g.exporters(n) {
				g.join(n, exporter.node)
				waiting = append(waiting, exporter.node)
			}
		}
	}
	return grew
}

// publish gives each file of the unit what its group's scan says of it.
func (g *grouping) publish() {
	u := g.unit
	for _, n := range u.grouped {
		if n.unit == u && g.leader[n] == nil {
			g.setJoint(n, nil)
		}
	}
	u.grouped, u.scans, u.regroup = slices.Concat(g.members...), g.scans, false
	for i, group := range g.groups {
		for j, n := range g.members[i] {
			g.setJoint(n, &group.Joints[j])
		}
	}
}

func (l *Linker) setJoint(n *node, joint *Joint) {
	if n.joint == joint {
		return
	}
	if n.joint.shows() || joint.shows() {
		l.changed = append(l.changed, n)
	}
	if n.joint = joint; n.unit != nil {
		n.unit.resum = true
	}
}
