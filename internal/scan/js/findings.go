package js

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"vyred/internal/scan/core"
	"vyred/ops"
)

// hit starts the finding for a use of a sink that ends at an offset.
func (a *analysis) hit(v value, end int) core.Hit {
	s := v.entity.sink
	h := core.Hit{Rule: s.rule, Severity: cmp.Or(s.severity, core.Warning), Span: v.at, Evidence: span(v.at.Start, max(end, v.at.End)), Sink: true}
	if h.Message = cmp.Or(s.message, v.entity.path+" "+s.does); v.data == nil {
		return h
	}
	h.Severity, h.Data, h.Message = core.Error, v.data, h.Message+", and its name is concealed"
	if at := v.data.Trail; at != nil && v.data.Short(64) && at.At.End > 0 && a.Map.At(at.At.Start) == ops.Identifier && a.Text[at.At.Start:at.At.End] == a.At(at.At.Start).Text {
		name := string(a.Value(v.data))
		h.Fix = &core.Fix{Title: "Spell the name as " + name, Span: at.At, NewText: name}
	} else if at != nil && at.Has(ops.DecodeJSString) && len(at.Chain()) == 1 && v.data.Short(64) && a.Map.At(at.At.Start) == ops.String {
		name := string(a.Value(v.data))
		h.Fix = &core.Fix{Title: "Spell the name as " + name, Span: at.At, NewText: name}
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
		if lost && h.Severity < core.Error && a.decodes {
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
			a.checkMarkup(&h, args[len(args)-1], s.rule == core.RuleInnerHTML)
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

func (a *analysis) escalate(h *core.Hit, s *sink, decoded value) {
	h.Severity, h.Data = core.Error, a.toString(decoded).data
	h.Message = cmp.Or(s.message, strings.TrimPrefix(s.path, "*.")+" runs decoded data")
}

// checkCode weighs what a sink runs, and returns what the call gives.
func (a *analysis) checkCode(h *core.Hit, s *sink, args []value) (out value) {
	inert, last := s.use != runsString && s.severity == core.Off, ""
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
		if h.Severity < core.Error {
			h.Severity, h.Message = core.Hint, h.Message+", though here only a harmless constant"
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
func (a *analysis) checkMarkup(h *core.Hit, v value, lenient bool) {
	if v.kind == isString && !v.data.Unknown() {
		a.Work += len(a.bytes(v))
		if activeMarkup.Match(a.bytes(v)) {
			a.RunMarkup(v.data, h.Span)
			return
		}
	}
	constant := v.known() && !v.decoded() || v.kind == isNumber || v.kind == isUndefined
	if lenient && constant && !v.unsure && h.Severity < core.Error {
		h.Severity, h.Message = core.Hint, h.Message+", though here only a harmless constant"
	}
}

// checkAssignment reports a property such as innerHTML, named just before pos, if it is assigned to.
func (a *analysis) checkAssignment(v value, pos int, f *frame) {
	op := a.Next(pos)
	if op.Text == ")" && a.Text[max(0, a.Open(op.Start)):op.Start] != "" && !a.endsOperand(a.Prev(max(0, a.Open(op.Start)))) {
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
	assigned := a.eval(source, f)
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
		h.Fix = &core.Fix{Title: "Assign to textContent instead", Span: v.at, NewText: "textContent"}
	}
	a.Report(h)
}

// checkEscape reports a sink that is named and not called. Once eval is passed on there is no telling who calls it.
func (a *analysis) checkEscape(v value, n *node) {
	s := v.entity.sink
	named := v.at.Start >= n.start && v.at.End <= n.end && n.kind != nodeGroup
	if s == nil || !named || v.data == nil && s.path != "eval" || s.use == setsMarkup {
		return
	}
	if spelled := a.Text[v.at.Start:v.at.End]; !strings.Contains(spelled, "eval") && (v.data == nil || v.data.Trail == nil || v.data.Trail.At.Start < n.start && n.kind == nodeName) {
		return // An alias, which was reported where it was made.
	}
	prev, next := a.Prev(n.start), a.Next(n.end)
	tested := func(t token) bool { return precedence(t.Text) == 6 || t.Text == "instanceof" || t.Text == "in" }
	if v.data == nil && (prev.Text == "typeof" || prev.Text == "!" || prev.Text == "delete" || tested(prev) || tested(next) || assigns(next.Text) ||
		next.Text == "&&" || next.Text == "?" || prev.Text == "(" && next.Text == ")" && a.isControlHead(prev.Start)) {
		return
	}
	if a.Stored() && v.data == nil && prev.Text != "=" && (prev.Text != "(" || next.Text != "," && next.Text != ")") {
		return // A word in decoded prose.
	}
	a.Report(a.hit(v, n.end))
}

func (a *analysis) require(c *call) value {
	was := a.effort
	a.effort = a.effortFor(a.Next(c.link.start + 1))
	name := a.argument(c, 0)
	a.effort = was
	module := a.load(name, span(c.link.start, c.link.end))
	if c.callee.data != nil {
		module.data = c.callee.data
		a.Report(core.Hit{Rule: core.RuleHiddenImport, Severity: core.Error, Span: c.callee.at, Data: c.callee.data,
			Message: "the name of " + c.callee.entity.path + " is concealed"})
	}
	if target, known := a.string(name); known {
		a.noteTarget(target, c.callee.entity.path == "import")
		if label, code, ok := strings.Cut(target, ","); ok && strings.HasPrefix(label, "data:") && !strings.HasSuffix(label, "base64") {
			a.Run(a.decode(text(core.NewDatum([]byte(code), name.data.Trail)), ops.DecodeURL).data, JavaScript, c.callee.at)
		}
	}
	if module.kind != isEntity {
		return value{}
	}
	return module
}

// load returns the module with a name, and reports the name if it is hidden.
func (a *analysis) load(name value, at core.Span) value {
	spelled, known := a.string(name)
	e, trail := a.module(spelled), name.origin()
	var module value
	if e != nil {
		module, a.loaded = value{kind: isEntity, entity: e, at: at}, true
	}
	// Paths are often taken from URLs.
	fromURL := !known && len(trail.Chain()) == 1 && trail.Has(ops.DecodeURL)
	if name.decoded() && !fromURL || e != nil && e.guarded && trail.Altered() {
		h := core.Hit{Rule: core.RuleHiddenImport, Severity: core.Error, Span: at, Evidence: at, Data: a.toString(name).data,
			Message: "the name of the module that is loaded here is concealed"}
		if trail.At.Start >= at.Start && trail.At.End <= at.End || at.End == 0 {
			h.Span = trail.At
		}
		a.Report(h)
		module.data = h.Data
	}
	return module
}

// assets are what bundlers, and only they, let code import.
var assets = core.WordSet(`.css .scss .sass .less .svg .png .jpg .jpeg .gif .webp .avif .ico .woff .woff2 .ttf .wasm .html .vue .svelte .md
	.mdx .astro .graphql .yaml .yml .glsl`)

// noteTarget records a path that is loaded as JavaScript although its name does not say so.
func (a *analysis) noteTarget(target string, imported bool) {
	if isRelative(target) && (!imported || !assets[path.Ext(target)] && (a.Language == JavaScript || path.Ext(target) != "")) {
		noteTarget(a.Unit, target)
	}
}

func isRelative(target string) bool {
	return strings.HasPrefix(target, "./") || strings.HasPrefix(target, "../")
}

func noteTarget(u *core.Unit, target string) {
	const maxPath = 4096
	switch path.Ext(target) {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json", ".node":
		// Such a file is scanned anyway, unless it lies in the one folder that is left out.
		if !strings.Contains(target, ".git") || !strings.Contains("/"+target, "/.git/") {
			return
		}
	}
	if target != "" && len(target) <= maxPath && !strings.HasSuffix(target, "/") {
		u.Target(target)
	}
}
