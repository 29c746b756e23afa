package js

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/rules"
	"vyred/ops"
)

// hit starts the finding for a use of a sink that ends at an offset.
func (a *analysis) hit(v value, end int) engine.Hit {
	s := v.entity.sink
	h := engine.Hit{Rule: s.rule, Severity: cmp.Or(s.severity, rules.Warning), Span: v.at, Evidence: span(v.at.Start, max(end, v.at.End)), Sink: true}
	if h.Message = cmp.Or(s.message, v.entity.path+" "+s.does); v.data == nil {
		return h
	}
	h.Severity, h.Data, h.Message = rules.Error, v.data, h.Message+", and its name is concealed"
	if t := v.data.Trail; v.data.Short(64) && slices.Equal(t.Chain(), []ops.ID{ops.DecodeJSString}) && a.Map.At(t.At.Start) != ops.Operator {
		if name := string(a.Value(v.data)); a.byName[name] != nil {
			h.Fix = &engine.Fix{Title: "Spell the name as " + name, Span: t.At, NewText: name}
		}
	}
	return h
}

// inertCode only names something, as in Function("return this").
var inertCode = regexp.MustCompile(`^\s*(["']use strict["'];?\s*)?(return\s+)?([A-Za-z_$][\w$]*)?\s*;?\s*$`)

func (a *analysis) checkCall(c *call) value {
	v := c.callee
	s, h := v.entity.sink, a.hit(v, c.link.end)
	was, wasTooDeep := a.effort, a.tooDeep
	if a.effort, a.tooDeep = deep, false; s.use == runsString && !c.evaluated {
		if args := a.items(c.link); len(args) > 0 {
			a.effort = a.effortFor(a.Next(args[0].start))
			c.given, c.evaluated = a.values(args[:1], c.frame, nil), true
		}
	}
	var args []value
	if s.use != isCalled {
		args = a.arguments(c)
	}
	lost := a.tooDeep
	a.effort, a.tooDeep = was, wasTooDeep
	first := value{kind: isUndefined}
	if len(args) > 0 {
		first = args[0]
	}
	var out value
	switch s.use {
	case runsString:
		if first.kind != isString && !first.decoded() && (v.data == nil || first.kind != isUnknown) {
			return out
		}
		fallthrough
	case runsFirst:
		args = args[:min(1, len(args))]
		fallthrough
	case runsAll:
		out = a.checkCode(&h, s, args)
		if lost && h.Severity < rules.Error && a.decodes {
			a.Limit(v.at, "what reaches "+v.entity.path+" is nested too deeply to follow")
		}
	case startsShell:
		if !a.startsShell(args) && v.data == nil {
			return out
		}
		fallthrough
	case runsCommand:
		for _, arg := range args[:min(2, len(args))] {
			if arg = either(arg, arg.element()); arg.decoded() {
				a.escalate(&h, s, arg)
			}
		}
	case takesMarkup:
		if len(args) > 0 {
			a.checkMarkup(&h, args[len(args)-1], s.rule == rules.RuleInnerHTML)
		}
	}
	a.Report(h)
	return out
}

// effortFor returns the effort for the argument of a timer or of require, which is nearly always harmless.
// Only a call with a constant for an argument is always worth a deep search.
func (a *analysis) effortFor(first token) effort {
	if open := a.after(first); open.Text == "(" && (a.after(open).IsString() || a.after(open).Text == "[" || a.after(open).Class == ops.Number) {
		return deep
	}
	return a.ifShort(deep)
}

func (a *analysis) escalate(h *engine.Hit, s *sink, decoded value) {
	h.Severity, h.Data = rules.Error, a.toString(decoded).data
	h.Message = cmp.Or(s.message, strings.TrimPrefix(s.path, "*.")+" runs decoded data")
}

// checkCode weighs what a sink runs, and returns what the call gives.
func (a *analysis) checkCode(h *engine.Hit, s *sink, args []value) (out value) {
	inert, last := s.use != runsString && s.severity == rules.Off, ""
	for _, arg := range args {
		if arg.kind == isList {
			arg = a.toString(arg)
		}
		if arg.decoded() {
			a.escalate(h, s, arg)
		}
		inert = inert && arg.known() && !arg.unsure && !arg.origin().Altered() && arg.data.Short(64) && inertCode.Match(a.bytes(arg))
		if inert {
			last = string(a.bytes(arg))
		} else if arg.kind == isString {
			a.Run(arg.data, JavaScript, h.Span)
		}
	}
	if inert {
		// What such code names, such as the global object, is what the call gives.
		words := strings.Fields(strings.TrimRight(last, "; \n"))
		if len(words) > 0 {
			name := words[len(words)-1]
			if e := a.global.members[name]; name == "this" {
				out = value{kind: isEntity, entity: a.global}
			} else if e != nil {
				out = value{kind: isEntity, entity: e, at: h.Evidence}
			}
		}
		if h.Severity < rules.Error {
			h.Severity, h.Message = rules.Hint, h.Message+", though here only a harmless constant"
		}
	}
	if s.use == runsAll {
		return value{kind: isFunction, entity: out.entity, at: out.at}
	}
	return out
}

var (
	shellName    = regexp.MustCompile(`(?i)(^|[/\\])((ba|z|da|k)?sh|cmd|powershell|pwsh)(\.exe)?$`)
	activeMarkup = regexp.MustCompile(`(?i)<(script|iframe|object|embed)|[\s/"']on\w+\s*=|javascript:`)
)

func (a *analysis) startsShell(args []value) bool {
	for i, arg := range args {
		if program, _ := a.string(arg); i == 0 && len(program) < 256 && shellName.MatchString(program) {
			return true
		}
		if arg.kind == isObject {
			a.property(arg, key{})
			if option := a.objects[arg.node]["shell"]; option != nil {
				truth, known := a.truthy(a.eval(option, arg.frame))
				return truth || !known
			}
		}
	}
	return false
}

// checkMarkup has the scripts in HTML checked. If lenient, constant HTML without any is harmless.
func (a *analysis) checkMarkup(h *engine.Hit, v value, lenient bool) {
	if v.kind == isString && !v.data.Unknown() {
		a.Work += len(a.bytes(v))
		if activeMarkup.Match(a.bytes(v)) {
			a.RunMarkup(v.data, h.Span)
			return
		}
	}
	constant := v.known() && !v.decoded() || v.kind == isNumber || v.kind == isUndefined
	if lenient && constant && !v.unsure && h.Severity < rules.Error {
		h.Severity, h.Message = rules.Hint, h.Message+", though here only a harmless constant"
	}
}

// checkAssignment reports a property such as innerHTML, named just before pos, if it is assigned to.
func (a *analysis) checkAssignment(v value, pos int, f *frame) {
	op := a.Next(pos)
	// The target may stand in parentheses or end a pattern.
	if isCloser(op) && !a.endsOperand(a.Prev(max(0, a.Open(op.Start)))) {
		op = a.after(op)
	}
	if assigns(op.Text) {
		a.checkAssigned(v, a.expression(op.End), f)
	}
}

func (a *analysis) checkAssigned(v value, source *node, f *frame) {
	h := a.hit(v, source.end)
	was := a.effort
	a.effort = idle // All that matters is whether it is a constant.
	defer func() { a.effort = was }()
	var assigned value
	if len(a.Text) <= shortText || source.kind == nodeString || source.kind == nodeObject || source.text == "null" {
		assigned = a.eval(source, f)
	}
	if assigned.kind == isObject { // As React wants it.
		a.property(assigned, key{})
		if html := a.objects[assigned.node]["__html"]; html != nil {
			if html.text == "string" {
				return // A type.
			}
			assigned = a.eval(html, f)
		}
	}
	a.checkMarkup(&h, assigned, true)
	if a.Text[v.at.Start:v.at.End] == "innerHTML" {
		h.Fix = &engine.Fix{Title: "Assign to textContent instead", Span: v.at, NewText: "textContent"}
	}
	a.Report(h)
}

// checkEscape reports a sink that is named and not called. Once eval is passed on there is no telling who calls it.
func (a *analysis) checkEscape(v value, n *node) {
	s := v.entity.sink
	if s == nil || s.use == setsMarkup || n.kind == nodeGroup || v.at.Start < n.start || v.at.End > n.end {
		return
	}
	prev, next := a.Prev(n.start), a.Next(n.end)
	method := a.before(prev).Text
	isCallback := prev.Text == "(" && (method == "map" || method == "forEach" || method == "then") && s.use != runsString && s.use != startsShell
	isAlias := n.kind == nodeName && n.text != "eval" && !strings.Contains(n.text, `\`)
	if !isCallback && (isAlias || v.data == nil && s.path != "eval") {
		return
	}
	tested := func(t token) bool { return precedence(t.Text) == 6 || t.Text == "instanceof" || t.Text == "in" }
	if v.data == nil && (prev.Text == "typeof" || prev.Text == "!" || prev.Text == "delete" || tested(prev) || tested(next) || assigns(next.Text) ||
		next.Text == "&&" || next.Text == "?" || prev.Text == "(" && next.Text == ")" && a.isControlHead(prev.Start)) {
		return
	}
	if a.Stored() && v.data == nil && !isCallback && (prev.Text != "=" || !declares(a.before(a.before(prev)).Text)) {
		return // A word in decoded prose or settings.
	}
	a.Report(a.hit(v, n.end))
}
