package js

import (
	"bytes"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// A value that may lead to a sink is followed forwards to its uses, which are queued as candidates.

// visit evaluates the chain of members and calls that a token is part of, and follows its value.
func (s *search) visit(t token, level effort) jsValue {
	if s.evaluated.at(t.Start) >= level {
		return jsValue{}
	}
	start := s.chainStart(t)
	if s.evaluated.at(start.Start) >= level {
		return jsValue{}
	}
	n := s.parseChain(s.parsePrimary(start))
	if n.end <= t.Start { // The receiver makes no sense, but its members still do.
		if dot := s.before(t); isDot(dot) {
			t = dot
		}
		n = s.parseChain(s.newNode(nodeBad, t.Start, t.Start, "receiver"))
	}
	s.evaluated.set(start.Start, level)
	// (Buffer).from(…)
	for !s.Exhausted() {
		prev, next := s.around(n.start, n.end)
		if outer := s.after(prev); outer.Start >= n.start || !isDot(next) && next.Text != "(" && next.Text != "[" {
			break
		} else if n = s.parseChain(s.parsePrimary(outer)); n.kind != nodeChain {
			break
		}
	}
	return s.follow(n, level)
}

// settle runs the evaluation of a candidate. If that gives up on decoding a literal it runs it again with all its
// effort, and failing that reports the limit.
func (s *search) settle(evaluate func(), level effort) {
	// The literals in the nodes that are kept hold on to what was made of them.
	const keptPerStep, mostKept = 16, 1 << 20
	defer func(before int) { s.hold(min(keptPerStep*(s.Work-before), mostKept)) }(s.Work)
	s.begin(level)
	if evaluate(); s.lost != nil && level < deep && !s.holdsFile(s.lost.At) {
		s.begin(deep)
		evaluate()
	}
	// Base64 is searched as it stands, whatever loop decodes it, unless that loop also deciphers it.
	if t := s.lost; t != nil && (t.Has(value.StepXOR) || !isBase64(lex.Bytes(s.Read(t.At.Start, t.At.End)))) && !s.holdsFile(t.At) {
		s.Stop(t.At, t.Limit())
	}
}

// holdsFile reports whether a literal starts as an image, a module or the like does in base64. No cipher was applied
// to that, and the engine checks its structure.
func (s *search) holdsFile(literal lex.Span) bool {
	const headLen = 64
	head := lex.Bytes(s.Read(literal.Start, min(literal.End, literal.Start+headLen)))
	if _, content, isURL := bytes.Cut(head, []byte(";base64,")); isURL {
		head = content
	}
	head, _ = cpu.Transform(ops.DecodeBase64JS, nil, head)
	_, isFile := blob.CarrierOf(head)
	return isFile
}

// follow evaluates an expression as a candidate of its own, and queues the places that its value goes to.
func (s *search) follow(n *node, level effort) (v jsValue) {
	s.settle(func() { v = s.eval(n, nil) }, level)
	if v.kind == isEntity {
		s.checkEscape(v, n)
	}
	followed := s.isFollowed(v)
	if followed {
		s.flow(n, v)
	}
	if v.decoded() || followed && (v.kind == isString && v.origin().Altered() || v.kind == isEntity && v.data != nil) {
		s.seed(n.start, v)
	}
	return v
}

// isFollowed reports whether uses of a value may reach a sink without being candidates themselves.
func (s *search) isFollowed(v jsValue) bool {
	if v.kind == isEntity {
		e := v.entity
		s.jQuery = s.jQuery || e == s.jQueryFunction
		return e.guarded && e != s.jQueryObject || e.loader != nil || e.path == "atob" || v.data != nil
	}
	if !v.known() || !v.data.Short(maxName) {
		return false
	}
	name := string(s.bytes(v))
	return s.leadsToSink(name) || strings.HasSuffix(name, "HTML")
}

// flow looks at what surrounds an expression. It may queue too much, since each place is evaluated afresh.
func (s *search) flow(n *node, v jsValue) {
	boundary := s.before(s.expressionStart(s.Next(n.start)))
	s.checkHandedOn(n, v)
	if assigns(boundary.Text) {
		if whole := s.expression(boundary.End()); whole.start != n.start || whole.end != n.end {
			v = s.eval(whole, nil)
		}
		s.storedIn(s.assignee(boundary), v)
		return
	}
	if boundary.Text == "," {
		boundary = s.listHead(boundary)
	}
	s.escaped = s.escaped || v.entity == s.document
	switch {
	case s.groups(boundary):
		outer, _ := s.around(boundary.Start, s.closeEnd(boundary.Start))
		s.enqueue(s.after(outer))
	case opensSubstitution(boundary):
		s.enqueue(s.groupStart(boundary))
	case boundary.Text == "[" && v.kind == isString:
		s.enqueue(boundary)
	case boundary.Text != "(":
	case s.before(boundary).Text == "with" && v.kind == isEntity:
		s.visitWith(boundary, v.entity)
	case !s.isControlHead(boundary.Start):
		s.passedTo(boundary, v)
	}
}

// checkHandedOn notes a sink, or a module of sinks, that is exported or kept in an object, where its calls may not be seen.
func (s *search) checkHandedOn(n *node, v jsValue) {
	prev, next := s.around(n.start, n.end)
	if e := v.entity; e != nil && e.can != 0 && !isDot(next) && next.Text != "(" && next.Text != "[" && !s.isTested(n) {
		exported := prev.Text == "default" || prev.Text == "=" && s.isExportsTarget(prev)
		if exported || prev.Text == "=" && isDot(s.before(s.assignee(prev))) || prev.Text == ":" && s.holdsMembers(s.Enclosing('{', n.start)) && s.startsMember(s.before(prev)) ||
			(prev.Text == "{" || prev.Text == ",") && (next.Text == "}" || next.Text == ",") && s.Enclosing('{', n.start) > s.Enclosing('(', n.start) && !s.isDestructured(s.Next(n.start)) {
			s.Can(e.can&^rules.CanDynamicCode, span(n.start, n.end))
			s.Takes(e.takes, span(n.start, n.end))
		}
	}
}

// isExportsTarget reports whether an assignment is part of an export statement.
func (s *search) isExportsTarget(equals token) bool {
	return s.before(s.before(s.groupStart(s.assignee(equals)))).Text == "export"
}

func (s *search) storedIn(target token, v jsValue) {
	switch {
	// this.shell = require("child_process")
	case target.IsName() && isDot(s.before(target)):
		s.escaped = s.escaped || v.entity == s.document
		path, ok := s.pathTo(target)
		if !ok || s.paths[path] || v.kind != isEntity || v.entity == s.global || v.entity == s.jQueryObject {
			return
		}
		remember(&s.paths, path, true)
		if remember(&s.assigned, target.Text, true); v.entity != s.document {
			for _, at := range s.mentionsOf(path, target.Text) {
				if name := s.Next(int(at)); isDot(s.before(name)) && s.after(name).Text != "=" {
					s.evaluated.set(s.chainStart(name).Start, 0)
					s.enqueue(name)
				}
			}
		}
	case !s.isFollowed(v):
	case target.IsName():
		s.followUses(s.resolve(target.Text, target.Start), v)
	case isCloser(target):
		s.followPattern(s.groupStart(target), target.Start)
	}
}

// followPattern follows each name in a pattern that is given something of note.
func (s *search) followPattern(first token, end int) {
	for t := first; t.Start < end && !s.Exhausted(); t = s.after(t) {
		if next := s.after(t).Text; !t.IsName() || next == ":" || next == "as" || next == "." || t.Text == "as" || t.Text == "from" || t.Text == "type" {
			continue
		}
		b := s.resolve(t.Text, t.Start)
		if b.kind == undeclared && !s.isDestructured(t) {
			continue
		}
		pos := max(end, b.at+1)
		if writes := s.writesOf(b); len(writes) > 0 && int(writes[0].at) == t.Start {
			pos = max(pos, s.writeEnd(writes[0]))
		}
		if v := s.valueAt(b, pos); s.isFollowed(v) {
			// const { ["ev" + "al"]: run } = window
			if s.followUses(b, v); v.data != nil && v.kind == isEntity && v.entity.isSink() && v.at.End > 0 {
				s.report(v, v.at.End, rules.Fact{Escapes: true})
			}
		}
	}
}

func (s *search) followUses(b *binding, v jsValue) {
	if b.followed {
		return
	}
	b.followed, b.history = true, nil
	remember(&s.followed, b.name, true)
	s.uses(b, func(name, next token) bool {
		prev, _ := s.beside(name)
		switch member := s.after(next).Text; {
		case name.Start == b.at || next.Text == "=":
			return false
		case v.kind != isEntity:
			return true
		// cp.exec, cp.default, cp?.[key]
		case isDot(next) && (!v.entity.isSink() || len(v.entity.members) > 0):
			return v.entity.has(member) || member == "default" || member == "[" || isEscaped(member)
		// run.call(…), run?.(…)
		case isDot(next):
			return member == "call" || member == "apply" || member == "bind" || member == "("
		// { run }, { start: run }, export default run
		case v.entity.can != 0 && (next.Text == "}" || prev.Text == "default" || next.Text == "," && (prev.Text == "{" || prev.Text == "," || prev.Text == ":")):
			return true
		// run(…), list.map(run), run`…`, other = run, list.forEach(run, self)
		case v.entity.isSink():
			return next.Text == "(" || next.Text == ")" || next.IsString() || prev.Text == "=" || next.Text == "," && prev.Text == "("
		}
		return v.entity != s.global || next.Text == "[" || prev.Text == "="
	}, func(name token) bool {
		// It may have been looked at before the variable was known to matter.
		s.evaluated.set(name.Start, 0)
		s.enqueue(name)
		return true
	})
}

// passedTo follows a value into the call whose arguments open at a parenthesis.
func (s *search) passedTo(open token, v jsValue) {
	callee := s.before(open)
	if callee.Text == "call" && isDot(s.before(callee)) {
		callee = s.before(s.before(callee))
	}
	// (function (d) { … })(document), (d => …)(document)
	f := s.functionIn(s.groupStart(callee))
	if callee.Text == "}" {
		f = s.functionOfBlock(s.Open(callee.Start))
	}
	reflects := callee.Text == "get" || callee.Text == "getOwnPropertyDescriptor"
	switch {
	case f != nil:
		s.followPattern(f.params, s.groupEnd(f.params).End())
	// The global object and the document are passed around too often to look into every call.
	case v.entity == s.global || v.entity == s.document:
		if reflects {
			s.enqueue(open)
		}
	case v.kind != isString || v.origin().Altered() || reflects || s.argumentWords[string(s.bytes(v))] || isLoader(callee.Text):
		s.enqueue(open)
	}
}

func (s *search) visitWith(open token, object *entity) {
	body := s.past(open.Start)
	end := s.skipExpression(body.Start)
	s.with, s.withObject = span(body.Start, end), object
	for t := body; t.Start < end && !s.Exhausted(); t = s.after(t) {
		if object.has(t.Text) {
			s.enqueue(t)
		}
	}
}

// usesOfImports returns where the modules of a joined text use what they import from each other. Any of that may be a sink or a decoder.
func (s *search) usesOfImports() []int32 {
	if !s.IsJoined() {
		return nil
	}
	for _, module := range s.Modules() {
		for _, literal := range s.importersOf(module) {
			if open := s.before(literal); open.Text == "(" {
				s.enqueue(open)
			}
			for name := range s.namesBoundTo(literal) {
				s.followUses(s.resolve(name.Text, name.Start), jsValue{})
			}
		}
	}
	uses := s.queue
	s.queue = nil
	return uses
}

func (s *search) visitAll(offsets []int32) {
	s.queue = append(s.queue, offsets...)
	s.drain()
}
