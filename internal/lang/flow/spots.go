package flow

import (
	"slices"
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// These decide which functions are worth reading.

// spots holds the offsets that make the code around them worth reading. Each list is sorted before it is searched.
type spots struct {
	sure []int32
	// faint holds those that only show a capability, by that. They no longer count once their module has shown it.
	faint map[rules.Capability][]int32
	// credentials lie in the literals that may name a credential file.
	credentials []int32
	// named holds the mentions of the names that take or give data, or that come from a module at hand. stale holds those
	// of what was found to carry data after their functions may have been read.
	named, stale []int32

	noticed map[noticing]bool
	// counts says, by module, how many names were noticed, and everywhere that they were too many to seek them all.
	counts     map[int]int
	everywhere map[int]bool
	// news says that more is worth reading than was.
	news, unsorted bool
}

// naming is a name in a module.
type naming struct {
	name    string
	globals *scope
}

type noticing struct {
	module int
	name   string
	of     *Name
	stale  bool
}

func holds(offsets []int32, span lex.Span) bool {
	i, _ := slices.BinarySearch(offsets, int32(span.Start))
	return i < len(offsets) && int(offsets[i]) < span.End
}

func (r *Reader) hasSpot(span lex.Span) bool {
	r.sortSpots()
	return holds(r.spots.sure, span) || holds(r.spots.named, span)
}

func (r *Reader) isWorthReading(f *Function) bool {
	if r.Work++; f.watched || r.spots.everywhere[f.scope.globals.body.Start] || r.hasSpot(f.body) || r.isWatched(f.scope) {
		return true
	}
	for can, offsets := range r.spots.faint {
		if holds(offsets, f.body) && !r.Shown(can, f.body) {
			return true
		}
	}
	return false
}

func (r *Reader) isWatched(s *scope) bool {
	for r.Work += s.depth >> 4; s != nil && !s.watched; {
		s = s.parent
	}
	return s != nil
}

// mention makes a spot of a token that stands for a name, if the members after it lead to a behaviour's row.
func (s *spots) mention(u *engine.Unit, d *Dialect, name *Name, first lex.Token) {
	last := first
	for name.secret == nil {
		dot := u.Next(last.End())
		if !slices.Contains(d.Members, dot.Text) {
			break
		}
		// use std::fs::{self, File};
		member := u.Next(dot.End())
		if !member.IsName() {
			break
		}
		if name, last = name.Member(d.fold(member.Text)), member; name == nil || !name.leads() {
			return
		}
	}
	switch at := int32(first.Start); {
	case name.secret != nil && name.origin.Has(value.WholeEnvironment) && isPicked(u, d, lex.Span{Start: last.Start, End: last.End()}):
	case name.secret == nil && d.Idle != nil && d.Idle(u, name, last):
	case name.urgent:
		s.sure = append(s.sure, at)
	default:
		s.addFaint(name.shows, at)
	}
}

func (s *spots) addFaint(can rules.Capability, at int32) {
	if s.faint == nil {
		s.faint = map[rules.Capability][]int32{}
	}
	s.faint[can] = append(s.faint[can], at)
}

// credential makes a spot of a word in a literal, if the path that it is part of names a credential file.
func (s *spots) credential(u *engine.Unit, at int) {
	const reach = 48
	start, end := at, at
	for start > max(0, at-reach) && !strings.Contains("\"'`", u.Text[start-1:start]) {
		start--
	}
	for end < min(len(u.Text), at+reach) && !strings.Contains("\"'`{$*", u.Text[end:end+1]) {
		end++
	}
	if u.Work += reach; value.IsCredentialPath(strings.ReplaceAll(u.Text[start:end], `\\`, "/")) {
		s.sure, s.credentials = append(s.sure, int32(at)), append(s.credentials, int32(at))
	}
}

// notice makes spots of the mentions of a name that the module has bound.
func (r *Reader) notice(n noticing) {
	const maxNoticed = 32
	s, text := &r.spots, r.globals.body
	if n.module = text.Start; s.noticed[n] || n.name == "" {
		return
	}
	if s.noticed == nil {
		s.noticed, s.counts = map[noticing]bool{}, map[int]int{}
	}
	count := s.counts[n.module]
	if count >= maxNoticed && !s.everywhere[n.module] {
		if s.news = true; s.everywhere == nil {
			s.everywhere = map[int]bool{}
		}
		s.everywhere[n.module] = true
	}
	if count >= maxNoticed && (!n.stale || count >= 2*maxNoticed) {
		return
	}
	s.noticed[n], s.counts[n.module], s.news, s.unsorted = true, count+1, true, true
	r.Work += (text.End - text.Start) >> 8
	for _, at := range cpu.FindRuns(nil, r.Bytes, r.Map, ops.Identifier, n.name, text.Start, text.End) {
		if r.Exhausted() {
			return
		}
		if r.Work += 4; n.of != nil {
			s.mention(r.Unit, r.checker.Dialect, n.of, r.Next(int(at)))
		} else if s.named = append(s.named, at); n.stale {
			s.stale = append(s.stale, at)
		}
	}
}

// sortSpots is called before they are searched.
func (r *Reader) sortSpots() {
	if s := &r.spots; s.unsorted {
		s.unsorted, r.Work = false, r.Work+(len(s.sure)+len(s.named))>>3
		slices.Sort(s.sure)
		slices.Sort(s.named)
		for _, offsets := range s.faint {
			slices.Sort(offsets)
		}
	}
}

// watch has the code read that may use a name which has just been bound.
func (r *Reader) watch(s *scope, name string, v Value) {
	isShared := s.parent == nil
	switch {
	case v.Kind == Command || v.Kind == Ref && v.Ref.guards && !v.Ref.spelled && !r.checker.triggers[name]:
		if isShared {
			if s = r.globals; v.Kind == Ref && v.Ref.passes {
				r.Takes(rules.Decoded|rules.Payload|rules.Fetched, v.Span)
			}
		}
		// self.run = os.system
		r.spots.news, s.watched = r.spots.news || isShared && !s.watched, true
	// from requests import get
	case v.Kind == Ref && v.Ref.leads() && v.Ref != r.checker.root && v.Ref != r.checker.root.Member(name):
		if s.watched = s.watched || !isShared && v.Ref.urgent; isShared {
			r.notice(noticing{name: name, of: v.Ref})
		}
	case v.Kind == Func:
		if bound := (naming{name, r.globals}); !slices.Contains(v.fn.names[max(0, len(v.fn.names)-2):], bound) {
			v.fn.names = append(v.fn.names, bound)
		}
	// A module, or a class from another whose methods may matter.
	case isShared && v.Kind == Object && r.IsJoined() && v.class != nil:
		if m := v.module(); m != nil && (m.atHand || v.class.members.names != nil || m.awaited != "") || !r.globals.body.Holds(v.class.body) && r.hasSpot(v.class.body) {
			r.notice(noticing{name: name})
		}
	case isShared && v.carries():
		r.gives(v)
		r.notice(noticing{name: name, stale: r.pastTop})
	case isShared && v.Kind == Text:
		// self.url = url
		if r.gives(v); r.pastTop && len(r.via) > 0 && r.cargo != 0 && strings.Contains(r.Word(v), "://") {
			r.notice(noticing{name: name, stale: true})
		}
	}
}

// noticeCallers has the code read that calls a function which takes or gives data that matters.
func (r *Reader) noticeCallers(f *Function) {
	gives := f.summary.result.origins().Has(moving)
	if !gives && (!f.summary.senses || len(f.Parameters) == 0) {
		return
	}
	r.Work += len(f.names)
	for _, bound := range f.names {
		if bound.name == r.checker.Constructor && f.class != nil {
			bound.name = f.class.name
		}
		r.globals = bound.globals
		r.notice(noticing{name: bound.name, stale: gives})
	}
}
