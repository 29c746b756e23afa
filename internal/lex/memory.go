package lex

import (
	"slices"
	"strings"

	"vyred/ops"
)

// Memory keeps, from one version of an open buffer to the next, the lists of offsets that take a walk over
// the whole text to make. After an edit each is mended by searching only what changed. It changes no answer.
type Memory struct {
	// Between the two versions, only [from, to) of the new one differs, and what follows it moved by shift.
	from, to, shift int
	old, current    map[string][]int32
}

// Edit starts a new version, whose text and classes differ from the last only in [from, to).
func (m *Memory) Edit(tokens ops.TokenMap, from, to, shift int) {
	// Whatever is listed may depend on the whole run that it lies in.
	if m.from, m.to, m.shift = 0, tokens.Len(), shift; from > 0 {
		m.from = tokens.RunStart(from - 1)
	}
	if to < tokens.Len() {
		m.to = tokens.RunEnd(to)
	}
	m.old, m.current = m.current, map[string][]int32{}
}

// Search appends, in order, the offsets in [from, to) that have some property. The property may depend on no
// more than the run of one class that an offset lies in and the bytes next to it.
type Search func(dst []int32, from, to int) []int32

// Remembers reports whether the source has a Memory, which makes a second List of a key cheap.
func (s *Source) Remembers() bool { return s.memory != nil }

// Remember gives the source a Memory whose last Edit led to its text.
func (s *Source) Remember(m *Memory) { s.memory = m }

// List returns the result of a search over the whole text. The key, which is copied, names the search.
func (s *Source) List(key string, search Search) []int32 {
	m := s.memory
	if m == nil {
		return search(nil, 0, len(s.Text))
	}
	list, known := m.current[key]
	if known {
		return list
	}
	if list, known = m.old[key]; known {
		low, _ := slices.BinarySearch(list, int32(m.from))
		high, _ := slices.BinarySearch(list, int32(m.to-m.shift))
		for i := high; i < len(list); i++ {
			list[i] += int32(m.shift)
		}
		list = slices.Replace(list, low, high, search(nil, m.from, m.to)...)
	} else {
		list = search(nil, 0, len(s.Text))
	}
	m.current[strings.Clone(key)] = list
	return list
}
