package js

import (
	"slices"

	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// These tell the judge where a sink is used, and with what.

// report states a fact for each row of a sink, whose use ends at an offset.
func (a *analysis) report(sink jsValue, end int, fact rules.Fact) {
	fact.Span, fact.Evidence, fact.Concealed = sink.at, span(sink.at.Start, max(end, sink.at.End)), sink.data
	if d := sink.data; d != nil && fact.Fix == nil && d.Short(maxName) && slices.Equal(d.Trail.Chain(), []ops.ID{ops.DecodeJSString}) {
		if name := string(a.Value(d)); a.byName[name] != nil && a.Map.At(d.Trail.At.Start) != ops.Operator {
			fact.Fix = &rules.Fix{Title: "Spell the name as " + name, Span: d.Trail.At, NewText: name}
		}
	}
	for _, fact.Row = range sink.entity.sinks {
		a.Report(fact)
	}
}

// maxName is longer than any name in the table.
const maxName = 64

// arg returns a value in the judge's terms. Lists and objects are opened to a depth.
func (a *analysis) arg(v jsValue, depth int) rules.Arg {
	arg := rules.Arg{Kind: rules.Anything, Data: a.datum(v)}
	switch {
	case v.kind == isString:
		arg.Kind = rules.String
	case v.unsure && v.kind != isList && v.kind != isObject:
	case v.kind == isUndefined || v.kind == isBool || v.kind == isNumber:
		arg.Kind, arg.Data = rules.Scalar, nil
		arg.Truth, _ = a.truthy(v)
	case v.kind == isFunction:
		arg.Kind = rules.Function
	case v.kind == isList && depth > 0 && !v.buffer:
		arg.Kind, arg.Data = rules.List, a.datum(v.element())
		for _, item := range v.list.items {
			item.unsure = item.unsure || v.unsure
			arg.Items = append(arg.Items, a.arg(item, depth-1))
		}
	case v.kind == isObject && depth > 0:
		arg.Kind = rules.Record
		for _, option := range []string{"shell", "eval"} {
			if n := a.propertiesOf(v)[option]; n != nil {
				item := a.arg(a.eval(n, v.frame), 0)
				item.Keyword = option
				arg.Items = append(arg.Items, item)
			}
		}
	}
	if arg.Kind == rules.Anything && v.at.End <= len(a.Text) {
		arg.Code = a.Text[v.at.Start:v.at.End]
	}
	return arg
}

// datum returns what a value is as a string, as far as that is known.
func (a *analysis) datum(v jsValue) *value.Datum {
	if v.kind != isString && v.kind != isList {
		return a.toString(v.derived()).data
	}
	if v = a.toString(v); v.unsure {
		return v.data.Doubted()
	}
	return v.data
}

// callSink reports a call of a sink, and returns what the call gives.
func (a *analysis) callSink(c *call) jsValue {
	sink, row := c.callee, c.callee.entity.sinks[0]
	was := a.effort
	a.effort = deep
	if row.Use == rules.RunsIfString && !c.evaluated {
		items := a.items(c.link)
		c.given, c.evaluated = a.values(items[:min(1, len(items))], c.frame, nil), true
	}
	args, depth := a.arguments(c), 0
	if row.Use == rules.StartsProgram || row.When != nil && row.Use == rules.RunsCode {
		depth = 1
	}
	fact := rules.Fact{Whole: c.whole, Args: make([]rules.Arg, len(args))}
	for i, v := range args {
		if fact.Args[i] = a.arg(v, depth); v.kind == isList && depth == 0 {
			fact.Args[i].Kind = rules.String
		}
	}
	a.effort = was
	a.report(sink, c.link.end, fact)

	// What code gives that only names something, such as the global object, is that.
	var out jsValue
	if n := len(args); n > 0 && args[n-1].kind == isString && (row.Use == rules.RunsCode || row.Use == rules.CompilesCode) {
		if name, _ := rules.OnlyNames(args[n-1].data); name == "this" {
			out = jsValue{kind: isEntity, entity: a.global}
		} else if e := a.global.members[name]; e != nil {
			out = jsValue{kind: isEntity, entity: e, at: span(sink.at.Start, c.link.end)}
		}
	}
	if row.Use == rules.CompilesCode {
		return jsValue{kind: isFunction, entity: out.entity, at: out.at}
	}
	return out
}

// checkAssignment reports a property such as innerHTML, named just before pos, if it is assigned to.
func (a *analysis) checkAssignment(sink jsValue, start, pos int, f *frame) {
	op := a.Next(pos)
	// (node.innerHTML as any) = markup, [node.innerHTML] = list
	for !a.Exhausted() {
		if op.Text == "as" || op.Text == "satisfies" {
			op = a.skipType(op.End)
		} else if op.Text == "!" || isCloser(op) && !a.endsOperand(a.Prev(max(0, a.Open(op.Start)))) {
			op = a.after(op)
		} else {
			break
		}
	}
	if assigns(op.Text) {
		source := a.expression(op.End)
		fact := rules.Fact{Whole: span(start, source.end)}
		if op.Text == "=" && sink.entity.is(rules.ParsesMarkup) && a.Text[sink.at.Start:sink.at.End] == "innerHTML" {
			fact.Fix = &rules.Fix{Title: "Assign to textContent instead", Span: sink.at, NewText: "textContent"}
		}
		a.checkAssigned(sink, source, f, fact)
	}
}

func (a *analysis) checkAssigned(sink jsValue, source *node, f *frame, fact rules.Fact) {
	was := a.effort
	a.effort = deep
	defer func() { a.effort = was }()
	assigned := a.eval(source, f)
	// dangerouslySetInnerHTML={{ __html: markup }}
	if assigned.kind == isObject {
		if html := a.propertiesOf(assigned)["__html"]; html != nil {
			if html.text == "string" {
				return // A type.
			}
			assigned = a.eval(html, assigned.frame)
		}
	}
	fact.Args = []rules.Arg{a.arg(assigned, 0)}
	a.report(sink, source.end, fact)
}

// checkEscape reports a sink that is named and not called. Once eval is passed on there is no telling who calls it.
func (a *analysis) checkEscape(v jsValue, n *node) {
	e := v.entity
	if !e.isSink() || e.isAssigned() || n.kind == nodeGroup || !span(n.start, n.end).Holds(v.at) {
		return
	}
	prev, next := a.around(n.start, n.end)
	method := a.before(prev).Text
	// list.map(execSync)
	isCallback := prev.Text == "(" && (method == "map" || method == "forEach" || method == "then") && !e.is(rules.RunsIfString) && !e.is(rules.StartsProgram)
	isAlias := n.kind == nodeName && n.text != "eval" && v.data == nil || n.kind == nodeName && n.text != "eval" && !isEscaped(n.text)
	if !isCallback && (isAlias || v.data == nil && e.path != "eval") {
		return
	}
	// typeof eval, if (eval), eval && …, eval === …
	tested := func(t token) bool { return precedence(t.Text) == equality || t.Text == "instanceof" || t.Text == "in" }
	if v.data == nil && (prev.Text == "typeof" || prev.Text == "!" || prev.Text == "delete" || tested(prev) || tested(next) || assigns(next.Text) ||
		next.Text == "&&" || next.Text == "?" || prev.Text == "(" && next.Text == ")" && a.isControlHead(prev.Start)) {
		return
	}
	if a.Stored() && v.data == nil && !isCallback && (prev.Text != "=" || !declares(a.before(a.before(prev)).Text)) {
		return // A word in decoded prose or settings.
	}
	a.report(v, n.end, rules.Fact{Escapes: true, Whole: lex.Span{Start: n.start, End: n.end}})
}
