package engine

import (
	"maps"
	"slices"
)

// These carry what was found in a text over an edit that has touched none of it.

func (e Edit) offset(old int) int {
	if old < e.Old.End || old == 0 {
		return old
	}
	return old + e.New.End - e.Old.End
}

func (e Edit) span(old Span) Span { return Span{Start: e.offset(old.Start), End: e.offset(old.End)} }

// movedAll returns a copy of a list, with each item moved.
func movedAll[T any](items []T, move func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		move(&items[i])
	}
	return items
}

// movedMap returns a copy of a map, with each entry moved.
func movedMap[K comparable, V any](old map[K]V, move func(K, V) (K, V)) (all map[K]V) {
	for key, v := range old {
		key, v = move(key, v)
		set(&all, key, v)
	}
	return all
}

func (e Edit) moveFinding(f *finding) {
	f.Span, f.literal, f.Lines = e.span(f.Span), e.span(f.literal), Lines{e.offset(f.Lines.First), e.offset(f.Lines.Last)}
	f.Related = movedAll(f.Related, func(p *Place) { p.Span = e.span(p.Span) })
	if f.Fix != nil {
		f.Fix = &Fix{Title: f.Fix.Title, Span: e.span(f.Fix.Span), NewText: f.Fix.NewText}
	}
	b := *f.basis
	b.Calls = slices.Clone(b.Calls)
	for i, c := range b.Calls {
		b.Calls[i].Span, b.Calls[i].Data = e.span(c.Span), e.offset(c.Data)
	}
	b.Others = movedAll(b.Others, func(at *Span) { *at = e.span(*at) })
	b.seeded, f.basis = e.span(b.seeded), &b
}

// moved returns a copy of an unfinished file, for its text after an edit. The two share nothing that finishing changes.
func (f *file) moved(text []byte, report *Report, e Edit) *file {
	out := new(newFile(text, report))
	out.sorted, out.traced, out.keepRegions, out.stopped = f.sortedTargets(), f.traced, f.keepRegions, f.stopped
	out.findings.kept = movedAll(f.findings.kept, e.moveFinding)
	out.regions = movedAll(f.regions, func(r *region) { r.Span = e.span(r.Span) })
	out.runNames = movedMap(f.runNames, func(call Span, names []string) (Span, []string) { return e.span(call), names })
	out.comments.unknown = movedAll(f.comments.unknown, func(s *Suppression) { s.Span = e.span(s.Span) })
	out.comments.names = movedMap(f.comments.names, func(rule string, names *[][2]int32) (string, *[][2]int32) {
		return rule, new(movedAll(*names, func(at *[2]int32) { *at = [2]int32{int32(e.offset(int(at[0]))), int32(e.offset(int(at[1])))} }))
	})
	if f.observed == nil {
		return out
	}
	f.observed.sortImports()
	o := *f.observed
	o.conditional.kept = movedAll(o.conditional.kept, e.moveFinding)
	o.uses = movedMap(o.uses, func(key useKey, at Span) (useKey, Span) { return key, e.span(at) })
	o.importAt = movedMap(o.importAt, func(at int, key importKey) (int, importKey) { return e.offset(at), key })
	o.asksIfPayload = movedMap(o.asksIfPayload, func(at int, asks bool) (int, bool) { return e.offset(at), asks })
	o.imported, o.cargo, out.observed = slices.Clone(o.imported), maps.Clone(o.cargo), &o
	return out
}
