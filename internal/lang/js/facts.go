package js

import (
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
)

// These tell the judge where a sink is used, and with what.

// report states a fact for each row of a sink, whose use ends at an offset. It returns what is known of a command's output.
func (ev *evaluator) report(sink jsValue, end int, fact rules.Fact) (output *value.Trail) {
	fact.Span, fact.Evidence, fact.Concealed = sink.at, span(sink.at.Start, max(end, sink.at.End)), sink.data
	if fact.Fix == nil {
		fact.Fix = ev.spellingFix(sink)
	}
	for _, fact.Row = range sink.entity.sinks {
		output = output.Or(ev.Report(fact))
	}
	return output
}

// maxName is longer than any name in the table.
const maxName = 64

// Each item of a list takes the judge about wordSize bytes. It always gets the first few.
const wordSize, fewWords = 512, 64

// arg returns a value in the judge's terms. Lists and objects are opened to a depth.
func (ev *evaluator) arg(v jsValue, depth int) rules.Arg {
	arg := rules.Arg{Kind: rules.Anything}
	switch {
	case v.kind == isString && v.form != asArray, v.kind == isList && depth == 0:
		arg.Kind, arg.Data = rules.String, ev.shown(v)
	case v.kind == isList && !v.holdsBytes():
		arg.Kind, arg.Data = rules.List, ev.datum(ev.derived(v))
		items := v.list.items
		if len(items) > fewWords && !ev.CanHold(wordSize*len(items)) {
			ev.Stop(v.at, engine.LimitMemory)
			items = items[:fewWords]
		}
		for _, item := range items {
			item.unsure = item.unsure || v.unsure
			arg.Items = append(arg.Items, ev.arg(item, depth-1))
		}
		if v.list.vague {
			arg.Items = append(arg.Items, rules.Arg{Kind: rules.Anything})
		}
	case v.kind == isObject && depth > 0:
		arg.Kind = rules.Record
		for _, option := range options {
			if ev.propertiesOf(v)[option] != nil {
				item := ev.property(v, key{name: option, known: true})
				item.unsure = false
				arg.Items = append(arg.Items, ev.arg(item, 0))
				arg.Items[len(arg.Items)-1].Keyword = option
			}
		}
	case v.kind == isFunction:
		arg.Kind = rules.Function
	case v.kind >= isUndefined && v.kind <= isNumber && !v.unsure:
		arg.Kind = rules.Scalar
		arg.Truth, _ = ev.truthy(v)
	default:
		arg.Data = ev.datum(v)
	}
	if arg.Datum().Unknown() && !v.at.Empty() {
		arg.Code = ev.Read(max(v.at.Start, v.at.End-maxName), v.at.End)
	}
	return arg
}

// options are the properties of an argument that the judge or a row's condition asks for.
var options = append([]string{"shell", "eval"}, rules.AddressKeys...)

// shown returns a string as text in UTF-8, which is how a finding quotes it and how it is run.
func (ev *evaluator) shown(v jsValue) *value.Datum {
	if v = ev.toString(v); !v.data.Unknown() {
		v = ev.inUTF8(v)
	}
	return ev.datum(v)
}

// factOf evaluates the arguments of a call of a sink.
func (ev *evaluator) factOf(c *call) (fact rules.Fact, args []jsValue) {
	row, depth := c.callee.entity.sinks[0], 0
	if row.Use == rules.StartsProgram || row.Use == rules.Requests || row.Use == rules.RunsCode && row.When != nil && row.Arg == 0 {
		depth = 1
	}
	fact.Whole = c.whole
	defer func(was bool) { ev.onlyConstants = was }(ev.onlyConstants)
	ev.onlyConstants = !row.IsFinding() && row.Use != rules.Loads
	ev.at(deep, func() {
		if items := ev.items(c.link); row.Use == rules.RunsIfString && !c.evaluated && len(items) > 0 {
			c.given, _ = ev.values(nil, items[0], c.frame, nil)
			c.evaluated = true
		}
		args = ev.arguments(c)
		for _, v := range args {
			// Whether data from the network is run is told by tracing it.
			if fact.Args = append(fact.Args, ev.arg(v, depth)); row.Use != rules.ParsesMarkup {
				retrace(&fact.Args[len(fact.Args)-1], func(t *value.Trail) *value.Trail { return t.Without(value.Network) })
			}
		}
		if c.callee.node != nil && row.Use != rules.ParsesMarkup || row.OfReceiver {
			for _, v := range ev.receiverArguments(c) {
				fact.Receiver = append(fact.Receiver, ev.arg(v, 1))
			}
		}
	})
	return fact, args
}

// retrace changes the trails of an argument, and of its items, unless they are constants.
func retrace(arg *rules.Arg, change func(*value.Trail) *value.Trail) {
	for i := range arg.Items {
		retrace(&arg.Items[i], change)
	}
	if !arg.Datum().Constant() {
		arg.Data = arg.Datum().Retraced(change)
	}
}

// isMalformed reports whether no engine would take the start of a call, as in a dictionary of phrases. It may be cut short.
func (p *parser) isMalformed(call *node) bool {
	first := p.Next(call.start + 1)
	if call.kind != nodeCall || p.Text[call.start] != '(' || first.Text == ")" || first.None() {
		return false
	}
	arg := p.expression(first.Start)
	next := p.Next(arg.end)
	return first.Text == "," || arg.kind != nodeBad && (next.Text == ":" || next.IsName() && p.LineBreakBetween(arg.end, next.Start) && first.IsString() && closerLen(first.Text) == 0)
}

// callSink reports a call of a sink, and returns what the call gives.
func (ev *evaluator) callSink(c *call) jsValue {
	sink, row := c.callee, c.callee.entity.sinks[0]
	if ev.epoch == lookingUp || (row.Use == rules.ReadsFile || row.Use == rules.WritesFile) && !ev.readsFiles {
		return jsValue{}
	}
	if ev.Stored() && sink.data == nil && ev.isMalformed(c.link) {
		return jsValue{}
	}
	// Whether node.setAttribute(name, …) counts is told by the arguments before the one that matters.
	if items := ev.items(c.link); row.When != nil && row.Arg > 0 && !c.evaluated {
		var first rules.Fact
		for _, item := range items[:min(row.Arg, len(items))] {
			first.Args = append(first.Args, ev.arg(ev.eval(item, c.frame), 0))
		}
		if !sink.entity.counts(&first) {
			return jsValue{}
		}
	}
	fact, args := ev.factOf(c)
	ev.noteCall(c, &fact, ev.report(sink, c.link.end, fact))
	if row.Origin != 0 {
		return jsValue{trail: value.From(row.Origin)}
	}

	// What code gives that only names something, such as the global object, is that.
	var out jsValue
	if n := len(args); n > 0 && args[n-1].kind == isString && (row.Use == rules.RunsCode || row.Use == rules.CompilesCode) {
		if name, _ := rules.OnlyNames(args[n-1].data); name == "this" {
			out = jsValue{kind: isEntity, entity: ev.global}
		} else if e := ev.global.members[name]; e != nil {
			out = jsValue{kind: isEntity, entity: e, at: span(sink.at.Start, c.link.end)}
		}
	}
	if row.Use == rules.CompilesCode {
		return jsValue{kind: isFunction, entity: out.entity, at: out.at}
	}
	return out
}

// assignmentAfter returns the token that tells whether the operand that ends at pos is assigned to.
func (p *parser) assignmentAfter(pos int) token {
	op := p.Next(pos)
	// (node.innerHTML as any) = markup, [node.innerHTML] = list
	for !p.Exhausted() {
		switch {
		case op.Text == "as" || op.Text == "satisfies":
			op = p.skipType(op.End())
		case op.Text == "!" || isCloser(op) && !p.endsOperand(p.Prev(max(0, p.Open(op.Start)))):
			op = p.after(op)
		default:
			return op
		}
	}
	return op
}

// checkAssignment reports a property such as innerHTML, named just before pos, if it is assigned to.
func (ev *evaluator) checkAssignment(sink jsValue, start, pos int, f *frame) {
	if op := ev.assignmentAfter(pos); assigns(op.Text) {
		source := ev.expression(op.End())
		fact := rules.Fact{Whole: span(start, source.end), Fix: ev.textFix(sink, pos, op, source)}
		ev.checkAssigned(sink, source, f, fact)
	}
}

func (ev *evaluator) checkAssigned(sink jsValue, source *node, f *frame, fact rules.Fact) {
	was := ev.effort
	ev.effort = deep
	defer func() { ev.effort = was }()
	assigned := ev.eval(source, f)
	// dangerouslySetInnerHTML={{ __html: markup }}
	if assigned.kind == isObject {
		if html := ev.propertiesOf(assigned)["__html"]; html != nil {
			if html.text == "string" {
				return // A type.
			}
			assigned = ev.eval(html, assigned.frame)
		}
	}
	fact.Args = []rules.Arg{ev.arg(assigned, 0)}
	ev.report(sink, source.end, fact)
}

// checkEscape reports a sink that is named and not called. Once eval is passed on there is no telling who calls it.
func (ev *evaluator) checkEscape(v jsValue, n *node) {
	e := v.entity
	if !e.isSink() || !e.grave || e.isAssigned() || n.kind == nodeGroup || !span(n.start, n.end).Holds(v.at) {
		return
	}
	prev, next := ev.around(n.start, n.end)
	method := ev.before(prev).Text
	// list.map(execSync)
	isCallback := prev.Text == "(" && (method == "map" || method == "forEach" || method == "then") && !e.is(rules.RunsIfString) && !e.is(rules.StartsProgram)
	isAlias := n.kind == nodeName && n.text != "eval" && !isEscaped(n.text)
	if !isCallback && (isAlias || v.data == nil && e.path != "eval") {
		return
	}
	// typeof eval, if (eval), eval && …, eval === …
	tested := func(t token) bool { return precedence(t.Text) == equality || t.Text == "instanceof" || t.Text == "in" }
	if v.data == nil && (prev.Text == "typeof" || prev.Text == "!" || prev.Text == "delete" || tested(prev) || tested(next) || assigns(next.Text) ||
		next.Text == "&&" || next.Text == "?" || prev.Text == "(" && next.Text == ")" && ev.isControlHead(prev.Start)) {
		return
	}
	if ev.Stored() && v.data == nil && !isCallback && (prev.Text != "=" || !declares(ev.before(ev.before(prev)).Text)) {
		return // A word in decoded prose or settings.
	}
	ev.awaited |= value.Network
	ev.report(v, n.end, rules.Fact{Escapes: true, Whole: lex.Span{Start: n.start, End: n.end}})
}
