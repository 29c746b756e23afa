package js

import (
	"slices"
	"strings"

	"vyred/internal/cpu"
	"vyred/ops"
)

// A name is found by a vector search of the stretch that is asked about. Once such searches have cost as much as a sieve
// would, one is made, and only the blocks that pass it are searched. Once those have cost as much as listing every name
// of the text would, that is done.

const (
	// searchesPerSieve and searchesPerIndex are how many searches of the whole text are made before each.
	searchesPerSieve, searchesPerIndex = 2, 96
	// longSearch is the part of the text from which all of it is searched, so that the result can be kept.
	longSearch = 3
	// shortSearch is a stretch that is searched faster than an open buffer's list of a name is mended.
	shortSearch = 4 << 10
)

// occurrences returns where a name is a whole token that starts in [from, to).
func (r *resolver) occurrences(name string, from, to int) []int32 {
	return r.seek(soughtName{name, span(from, to), false})
}

// declarers is occurrences for a caller that asks only which are declarations.
func (r *resolver) declarers(name string, from, to int) []int32 {
	return r.seek(soughtName{name, span(from, to), true})
}

func (r *resolver) seek(q soughtName) []int32 {
	if r.Trail != nil {
		r.sought = append(r.sought, q)
	}
	name, from, to := q.name, q.within.Start, q.within.End
	info := r.info(name)
	// Malformed code may have nothing where a name belongs.
	if !info.allKnown && name != "" {
		switch pattern, matched := r.words[name]; {
		case matched:
			for _, m := range r.matches {
				if m.Pattern == pattern && r.isWhole(int(m.Start), len(name)) {
					info.all = append(info.all, m.Start)
				}
			}
		case r.searched > searchesPerIndex*len(r.Text)+1<<16:
			info.all = r.indexed(name)
		case to-from > len(r.Text)/longSearch || r.Remembers() && to-from > r.shortEnough():
			info.all = r.List(name, func(dst []int32, from, to int) []int32 { return append(dst, r.search(name, from, to)...) })
		default:
			return r.offsets.copy(r.search(name, from, to))
		}
		info.allKnown = true
	}
	low, _ := slices.BinarySearch(info.all, int32(from))
	high, _ := slices.BinarySearch(info.all, int32(to))
	return info.all[low:max(low, high)]
}

// shortEnough returns the length up to which a stretch of an open buffer is searched alone. Around an edit so little is
// looked up that a list of a name costs less than the brackets which a wider stretch takes.
func (r *resolver) shortEnough() int {
	if r.Trail == nil {
		return firstWindow
	}
	return shortSearch
}

// search returns a list that lasts until the next.
func (r *resolver) search(name string, from, to int) []int32 {
	if r.found = r.found[:0]; to-from <= shortSearch || r.searched < searchesPerSieve*len(r.Text) {
		r.searchAll(name, from, to)
		return r.found
	}
	r.searched += (to - from) >> 10
	for from, to := range r.MayName(name, from, to) {
		r.searchAll(name, from, to)
	}
	return r.found
}

func (r *resolver) searchAll(name string, from, to int) {
	const costOfPlace = 128
	before := len(r.found)
	r.found = cpu.FindRuns(r.found, r.Bytes, r.Map, ops.Identifier, name, from, to)
	r.searched += to - from + costOfPlace*(len(r.found)-before)
}

func (r *resolver) spells(at int, name string) bool {
	return strings.HasPrefix(r.Text[at:], name) && r.isWhole(at, len(name))
}

func (r *resolver) isWhole(at, length int) bool {
	return r.Map.At(at) == ops.Identifier && (at == 0 || r.Map.At(at-1) != ops.Identifier) &&
		(at+length == len(r.Text) || r.Map.At(at+length) != ops.Identifier)
}
