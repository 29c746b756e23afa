package js

import (
	"maps"
	"reflect"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// After an edit that has missed all that a search read, the candidates around it get a search of their own. The two are apart if the
// first has sought no name that the edit has touched, and the second neither leaves anything for the first nor asks what that has left.

// memo is what is kept of a search of an open buffer.
type memo struct {
	*checker
	sought []soughtName
	// followed and assigned are the search's, and awaited is what it was once all candidates had been seen.
	followed, assigned map[string]bool
	awaited            value.Origins
	// traced holds the origins that it had cargo of.
	traced                 value.Origins
	hasSeeds, hasTemplates bool
}

// soughtName is a search for a name, or only for its declarations.
type soughtName struct {
	name         string
	within       lex.Span
	declarations bool
}

// Remember implements engine.Reviser.
func (c *checker) Remember(u *engine.Unit, matches []ops.Match) engine.Memo {
	s := c.newSearch(u, matches)
	defer s.release()
	s.checkCandidates(c, matches, span(0, len(u.Text)))
	m := &memo{checker: c, awaited: s.awaited}
	s.conclude()
	m.sought, m.followed, m.assigned, m.hasTemplates = s.sought, s.followed, s.assigned, s.templates != nil
	m.hasSeeds = s.decodedData.marks || s.decodedConstants.marks
	for origin := range s.secrets {
		m.traced |= origin
	}
	for _, from := range s.sources {
		m.traced |= from.origin
	}
	return m
}

// Revise implements engine.Memo.
func (m *memo) Revise(u *engine.Unit, matches []ops.Match, e engine.Edit) bool {
	s := m.newSearch(u, nil)
	defer s.release()
	// These matches do not list every occurrence of a word.
	s.words, s.followed, s.assigned = nil, maps.Clone(m.followed), maps.Clone(m.assigned)
	if m.hasTemplates && (touchesTemplate(e.Before, e.Old) || touchesTemplate(&u.Source, e.New)) || m.soughtIn(s, e) {
		return false
	}
	s.checkCandidates(m.checker, matches, e.Zone)
	return s.isBlank(m) && !s.evaluated.some(func(at int) bool { return !e.Zone.Holds(span(at, at+1)) || e.WasRead(at) }) &&
		s.awaited&^m.awaited&m.traced == 0 && (!s.hasSpread || !m.hasSeeds)
}

func touchesTemplate(s *lex.Source, at lex.Span) bool {
	for pos, end := range lex.RunsOf(s.Map, ops.String, at.Start-1, at.End+1) {
		for pos < end {
			t := s.Next(pos)
			if pos = t.End(); opensSubstitution(t) || closesSubstitution(t) {
				return true
			}
		}
	}
	return false
}

// soughtIn reports whether a name was sought that an edit has taken away or brought.
func (m *memo) soughtIn(s *search, e engine.Edit) bool {
	// Only the names that it has brought may be declarations: an old one has been read if it is.
	touched := map[string]bool{}
	for start, end := range lex.RunsOf(e.Before.Map, ops.Identifier, e.Old.Start-1, e.Old.End+1) {
		touched[e.Before.Text[start:end]] = true
	}
	var brought []token
	for start := range lex.RunsOf(s.Map, ops.Identifier, e.New.Start-1, e.New.End+1) {
		name := s.Next(start)
		touched[name.Text], brought = true, append(brought, name)
	}
	for _, q := range m.sought {
		if q.within.Start > e.Old.End+1 || q.within.End < e.Old.Start-lex.Reach || !touched[q.name] {
			continue
		}
		for _, name := range brought {
			if name.Text == q.name && s.declare(&binding{name: name.Text, at: name.Start}, name) {
				return true
			}
		}
		if !q.declarations {
			return true
		}
	}
	return false
}

// isBlank reports whether a search that started with the names of a memo has kept nothing but what saves time, or lasts for one candidate.
func (s *search) isBlank(m *memo) bool {
	for _, f := range s.functions {
		if f != nil && !reflect.ValueOf(&f.folding).Elem().IsZero() {
			return false
		}
	}
	rest := *s
	rest.resolver, rest.world, rest.importedNames, rest.lastClosers = resolver{}, nil, nil, nil
	rest.effort, rest.candidate, rest.doubts, rest.folder, rest.evaluated, rest.awaited, rest.hasSpread = 0, 0, 0, folder{}, efforts{}, 0, false
	rest.objects, rest.regexps, rest.lastState, rest.lastString, rest.lastUnits = nil, nil, nil, nil, units{}
	if len(rest.followed) == len(m.followed) && len(rest.assigned) == len(m.assigned) && len(rest.methods)+len(rest.queue) == 0 {
		rest.followed, rest.assigned, rest.methods, rest.queue = nil, nil, nil, nil
	}
	return reflect.ValueOf(&rest).Elem().IsZero()
}

// tally changes whenever a candidate leaves anything behind in a search. What it tells the unit, the unit notes itself.
type tally struct {
	held, listed, passed, passedPath int
	candidate                        int32
	escaped, jQuery                  bool
}

func (s *search) tally() tally {
	listed := len(s.queue) + len(s.methods) + len(s.fileCalls) + len(s.harmlessSpots) + len(s.decodedData.leads) + len(s.decodedConstants.leads)
	return tally{s.Held, listed, s.passed, s.passedPath, s.candidate, s.escaped, s.jQuery}
}

// consider runs the handlers of a candidate, which is on trial in a unit with a trail.
func (s *search) consider(at, length int, handlers ...handler) {
	var before tally
	if s.Trail != nil {
		before = s.tally()
		s.Try(span(at, at+length))
	}
	for _, handle := range handlers {
		handle(s, at)
	}
	if s.Trail != nil {
		s.Trail.Decide(s.tally() != before)
	}
}

// Remember implements engine.Reviser.
func (d dataChecker) Remember(*engine.Unit, []ops.Match) engine.Memo { return d }

// Revise implements engine.Memo.
func (dataChecker) Revise(*engine.Unit, []ops.Match, engine.Edit) bool { return true }
