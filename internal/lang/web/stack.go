package web

import "slices"

// mode is an insertion mode of HTML's parsing algorithm. Those before and after the body differ from inBody in nothing
// that decides what is markup.
type mode uint8

const (
	inBody mode = iota
	inTemplate
	inSelect
	inTable
	inSection
	inRow
	inCell
	inCaption
	inColumns
)

type element struct {
	name   string
	traits traits
	// mode is in force while the element is the current one, and setsMode says that it is not inherited.
	mode     mode
	setsMode bool
	// script is set for one of SVG, which gathers its text.
	script *part
	// active is the element's entry in the list of formatting elements, if it ever had one.
	active *formatter
}

func (e *element) is(name string) bool { return e.traits&isForeign == 0 && e.name == name }

// formatter is a formatting element, which is opened again until its end tag comes.
type formatter struct {
	name       string
	attributes uint64
	open       bool
}

// stack holds the open elements and the active formatting elements. No document is built.
type stack struct {
	// open starts with the root.
	open []element
	// active has nil for a marker.
	active []*formatter
	// paragraphs and templates count those that are open, which spares most searches.
	paragraphs, templates int
	// credit is how many more elements the searches may look at.
	credit int
	// closed is told of each script of SVG that ends.
	closed func(part)
}

func (s *stack) top() *element { return &s.open[len(s.open)-1] }

func (s *stack) count(e *element, step int) {
	switch {
	case e.is("p"):
		s.paragraphs += step
	case e.is("template"):
		s.templates += step
	}
}

func (s *stack) push(name string, t traits) *element {
	s.open = append(s.open, element{name: name, traits: t, mode: s.top().mode})
	s.count(s.top(), 1)
	return s.top()
}

// enter opens an element that has a mode of its own.
func (s *stack) enter(name string, m mode) {
	e := s.push(name, htmlTraits[name])
	e.mode, e.setsMode = m, true
}

func (s *stack) remove(i int) {
	e := s.open[i]
	s.credit -= len(s.open) - i
	s.open = slices.Delete(s.open, i, i+1)
	if s.count(&e, -1); e.active != nil {
		e.active.open = false
	}
	if e.script != nil {
		s.closed(*e.script)
	}
}

func (s *stack) pop() { s.popFrom(len(s.open) - 1) }

// popFrom closes the element at an index and all in it, and reports whether there is one. The root stays.
func (s *stack) popFrom(i int) bool {
	for i > 0 && len(s.open) > i {
		s.remove(len(s.open) - 1)
	}
	return i > 0
}

// search returns the index of the innermost element that fits, or 0 if one with some traits comes first.
func (s *stack) search(bounds traits, fits func(*element) bool) int {
	for i := len(s.open) - 1; i > 0; i-- {
		if s.credit--; fits(&s.open[i]) {
			return i
		} else if s.open[i].traits&bounds != 0 {
			break
		}
	}
	return 0
}

func (s *stack) find(name string, bounds traits) int {
	return s.search(bounds, func(e *element) bool { return e.is(name) })
}

// owner returns the index of the element that set the mode.
func (s *stack) owner() int { return s.search(0, func(e *element) bool { return e.setsMode }) }

func (s *stack) closeParagraph() {
	if s.paragraphs > 0 {
		s.popFrom(s.find("p", boundsScope|boundsButton))
	}
}

func (s *stack) closeImplied(except string) {
	for s.top().traits&impliesEnd != 0 && s.top().name != except {
		s.pop()
	}
}

func (s *stack) mark() { s.active = append(s.active, nil) }

// sinceMarker returns the index of the first formatting element after the last marker.
func (s *stack) sinceMarker() int {
	i := len(s.active)
	for ; i > 0 && s.active[i-1] != nil; i-- {
		s.credit--
	}
	return i
}

func (s *stack) clearToMarker() { s.active = s.active[:max(0, s.sinceMarker()-1)] }

// lastActive returns the formatting element with a name, if one comes after the last marker.
func (s *stack) lastActive(name string) *formatter {
	for _, f := range slices.Backward(s.active) {
		if s.credit--; f == nil || f.name == name {
			return f
		}
	}
	return nil
}

func (s *stack) indexOfActive(f *formatter) int {
	for i, other := range slices.Backward(s.active) {
		if s.credit--; other == f {
			return i
		}
	}
	return -1
}

func (s *stack) deactivate(f *formatter) {
	if i := s.indexOfActive(f); i >= 0 {
		s.active = slices.Delete(s.active, i, i+1)
	}
}

func (s *stack) openFormatter(f *formatter) {
	s.push(f.name, formatting).active, f.open = f, true
}

// activate opens a formatting element. Of those that are alike, three are remembered.
func (s *stack) activate(t *tag) {
	const remembered = 3
	f := &formatter{name: t.name, attributes: t.attributes}
	for i, alike := len(s.active)-1, 0; i >= 0 && s.active[i] != nil; i-- {
		if s.credit--; s.active[i].attributes == f.attributes && s.active[i].name == f.name {
			if alike++; alike == remembered {
				s.active = slices.Delete(s.active, i, i+1)
				break
			}
		}
	}
	s.active = append(s.active, f)
	s.openFormatter(f)
}

// reopen is "reconstruct the active formatting elements".
func (s *stack) reopen() {
	i := len(s.active)
	for i > 0 && s.active[i-1] != nil && !s.active[i-1].open {
		i--
	}
	for _, f := range s.active[i:] {
		s.credit -= 4
		s.openFormatter(f)
	}
}

// closeOther is what "any other end tag" does.
func (s *stack) closeOther(name string) { s.popFrom(s.find(name, special)) }

// adopt is the adoption agency algorithm, which closes a formatting element across blocks.
func (s *stack) adopt(name string) {
	const rounds, reopened = 8, 3
	if e := s.top(); e.is(name) && s.indexOfActive(e.active) < 0 {
		s.pop()
		return
	}
	for range rounds {
		f := s.lastActive(name)
		if f == nil {
			s.closeOther(name)
			return
		} else if !f.open {
			s.deactivate(f)
			return
		}
		at := s.search(boundsScope, func(e *element) bool { return e.active == f })
		if at == 0 {
			return
		}
		furthest := at + slices.IndexFunc(s.open[at:], func(e element) bool { return e.traits&special != 0 })
		if furthest < at {
			s.popFrom(at)
			s.deactivate(f)
			return
		}
		// bookmark is the formatting element that the moved one comes after.
		var bookmark *formatter
		for i, passed := furthest-1, 0; i > at; i, passed = i-1, passed+1 {
			between := s.open[i].active
			if between != nil && passed >= reopened {
				s.deactivate(between)
			}
			if between == nil || s.indexOfActive(between) < 0 {
				s.remove(i)
				furthest--
			} else if bookmark == nil {
				bookmark = between
			}
		}
		if bookmark != nil {
			s.deactivate(f)
			s.active = slices.Insert(s.active, s.indexOfActive(bookmark)+1, f)
		}
		moved := s.open[at]
		copy(s.open[at:], s.open[at+1:furthest+1])
		s.open[furthest] = moved
	}
}
