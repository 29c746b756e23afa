package js

import (
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
)

// When a traced value arrives at a sink, the sink is evaluated once more, keenly: with the parameters that the calls on the
// value's way gave, and through classes and assigned properties. That is what tells the address of a request in a wrapper.

// keenness is the evaluator's state for that.
type keenness struct {
	// epoch numbers the keen evaluation that is under way, and is zero outside one. Each has histories of its own.
	epoch, epochs int32
	// context lists the calls that it goes by. A function that none of them calls may be called by any of its callers, as many times over
	// as guesses says.
	context []site
	guesses int
}

// lookingUp is the epoch in which a callee is looked up. It goes by no call, and reports nothing.
const lookingUp = 1

// maxGuessedCalls is how many callers of a function are asked for an argument, and maxGuessDepth how many times over.
const maxGuessedCalls, maxGuessDepth = 16, 3

// flows holds what the evaluator has met that a cargo may start from or arrive at.
type flows struct {
	// sources holds each call that gives an answer or a secret, and open those of requests and commands whose subject is not known.
	sources []source
	open    []site
	noted   map[int]bool
	// awaited holds the origins that some sink would make a finding of.
	awaited value.Origins
	// readsFiles says that the calls which read or write files are looked at.
	readsFiles bool
	secrets    map[value.Origins]*cargo
}

type source struct {
	call   site
	origin value.Origins
}

// functionOf returns what a callee is.
func (ev *evaluator) functionOf(callee *node) (v jsValue) {
	if n := ev.bare(callee); n.kind == nodeFunction {
		return jsValue{kind: isFunction, function: n.function}
	}
	was, effort := ev.keenness, ev.effort
	ev.epoch, ev.effort = lookingUp, shallow
	if v = ev.callable(ev.eval(callee, nil)); v.kind == isObject && v.node.text == aClass {
		v = ev.property(v, key{name: "constructor", known: true})
	}
	was.epochs = ev.epochs
	ev.keenness, ev.effort = was, effort
	return v
}

// callable returns what calling a value calls.
func (ev *evaluator) callable(v jsValue) jsValue {
	if v.kind == isObject && v.node.text == aModule {
		return ev.defaultOf(v)
	}
	return v
}

// keenly runs an evaluation that goes by some calls.
func (ev *evaluator) keenly(context []site, evaluate func()) {
	was := ev.keenness
	ev.epochs = max(ev.epochs, lookingUp) + 1
	ev.epoch, ev.context, ev.guesses = ev.epochs, context, maxGuessDepth
	ev.candidate++
	ev.at(deep, evaluate)
	was.epochs = ev.epochs
	ev.keenness = was
}

// givenInContext returns what the calls that a keen evaluation goes by give a function as one of its arguments.
func (ev *evaluator) givenInContext(f *function, index int) (v jsValue, found bool) {
	calls := slices.DeleteFunc(slices.Clone(ev.context), func(call site) bool {
		chain, i := ev.receiverAndCall(ev.Next(int(call.open)))
		return i < int(call.skipped) || ev.functionOf(upTo(chain, i-int(call.skipped))).function != f
	})
	if len(calls) == 0 && ev.guesses > 0 {
		calls = ev.callersOf(f)
		ev.guesses--
		defer func() { ev.guesses++ }()
	}
	for _, call := range calls[:min(len(calls), maxGuessedCalls)] {
		if arg := ev.argumentAt(call, index); arg != nil {
			given := ev.eval(arg, nil)
			if !found || v.kind == isUnknown && given.kind != isUnknown {
				v, given = given, v
			}
			if found && (given.kind == isString || v.kind == isUnknown) {
				v = ev.either(v, given)
			}
			v.unsure, found = true, true
		}
	}
	return v, found
}

// noteCall remembers a call of a sink for the cargo that it may give or take, and for a second look if its subject is unknown.
func (ev *evaluator) noteCall(c *call, fact *rules.Fact, output *value.Trail) {
	row, here := c.callee.entity.sinks[0], site{open: int32(c.link.start)}
	fact.Row = row
	isOpen, isCommand := !fact.Subject().Datum().Constant(), row.Use == rules.RunsCommand || row.Use == rules.StartsProgram
	switch {
	case row.Use == rules.Requests:
		ev.awaited |= value.Secret
		isOpen = !row.OfReceiver && !slices.ContainsFunc(fact.Addresses(), func(d *value.Datum) bool { return !d.Unknown() })
	case isCommand:
		ev.awaited |= value.Network
		// A line for curl or the like may carry a secret.
		if line, _ := fact.Subject().Datum().Stored(); sendsPart.Match(line[:min(len(line), 4*maxName)]) {
			ev.awaited |= value.Secret
		}
		isOpen = fact.Subject().Datum().Unknown()
	case row.Use == rules.RunsCode || row.Use == rules.CompilesCode || row.Use == rules.RunsIfString && fact.Subject().Kind == rules.String:
		if isOpen || row.Use == rules.CompilesCode && !fact.Arg(rules.Last, "").Datum().Constant() {
			ev.awaited |= value.Network
		}
		isOpen = false
	default:
		isOpen = false
		ev.dropsFile = ev.dropsFile || row.Use == rules.WritesFile && slices.ContainsFunc(ev.arguments(c), jsValue.decoded)
	}
	origin := row.Origin | output.Origins()
	if row.Use == rules.ReadsFile && fact.NamesCredential() {
		origin = value.Credential
	}
	if origin != 0 && !ev.noted[^c.link.start] {
		remember(&ev.noted, ^c.link.start, true)
		ev.sources, ev.Held = append(ev.sources, source{here, origin}), ev.Held+entrySize
	}
	if isOpen && ev.epoch == 0 && !ev.noted[c.link.start] {
		remember(&ev.noted, c.link.start, true)
		ev.open, ev.Held = append(ev.open, here), ev.Held+entrySize
	}
}

// cargoOf returns the cargo that all the sources of an origin share.
func (ev *evaluator) cargoOf(origin value.Origins) *cargo {
	if ev.secrets[origin] == nil {
		remember(&ev.secrets, origin, &cargo{origin: origin})
	}
	return ev.secrets[origin]
}

// startFrom returns a tracer for a cargo that starts at a span.
func (ev *evaluator) startFrom(c *cargo, at lex.Span) tracer {
	ev.Trail.Keep(at)
	return tracer{ev, c, lead{way: &waypoint{Span: at}}}
}

// traceAnswer goes on from the value of a call, and from what it hands its callback.
func (t tracer) traceAnswer(call site) {
	open := t.Next(int(call.open))
	t.goOn(open.Start)
	chain, i := t.receiverAndCall(open)
	if i < 0 {
		return
	}
	if args := t.items(chain.list[i]); len(args) > 1 {
		// (response) => …, (error, response, body) => …
		for index := range 3 {
			if index > 0 || t.origin == value.Network {
				t.hand(args[len(args)-1], index, nil)
			}
		}
	}
	if t.origin == value.Network {
		t.traceRefusal(chain, i)
	}
	// request.open("GET", url) leaves the answer in its object.
	if sink := t.functionOf(upTo(chain, i)); sink.entity.isSink() && sink.entity.sinks[0].Connects && i > 0 {
		t.storeIn(t.Prev(upTo(chain, i-1).end))
	}
}

// traceRefusal goes on from the error that a request may fail with, which holds the answer: catch (error) { error.response.data }
func (t tracer) traceRefusal(chain *node, request int) {
	t.field = "response"
	for i, link := range chain.list {
		if i > request+1 && link.kind == nodeCall && chain.list[i-1].text == "catch" {
			t.handToArgument(site{open: int32(link.start)}, 0, 0)
		}
	}
	if block := t.Enclosing('{', chain.start); block >= 0 && t.Prev(block).Text == "try" {
		if word := t.past(block); word.Text == "catch" && t.after(word).Text == "(" {
			t.reachTarget(t.before(t.groupEnd(t.after(word))))
		}
	}
}

func (t *tracer) isWholeEnvironment() bool {
	return t.origin == value.WholeEnvironment && t.field == ""
}

// showsWhole notes that the whole environment is used as such, and not only given another name.
func (t *tracer) showsWhole() {
	if t.origin != value.WholeEnvironment {
		return
	}
	t.Report(rules.Fact{Row: t.environment, Span: t.way.first()})
}

// sentOptions lists the options of a request that go to the other side, and sendsAll the methods that send all of an object.
var (
	sentOptions = engine.WordSet("body data json form formData headers params qs query searchParams path pathname search url uri hostname host auth")
	sendsAll    = engine.WordSet("post put patch send emit sendMail write end sendBeacon")
)

// sentInURL lists the members of a URL that may be given a secret.
var sentInURL = engine.WordSet("searchParams search pathname")

// spellsURL reports whether a member gives the text of a URL that holds the cargo under a key.
func spellsURL(key, member string) bool {
	return sentInURL[key] && (member == "toString" || member == "href")
}

// matters reports whether the cargo makes a finding of a sink that it is an argument of.
func (t *tracer) matters(row *rules.Row) bool {
	key, _, _ := strings.Cut(t.field, ".")
	isCommand := row.Use == rules.RunsCommand || row.Use == rules.StartsProgram
	switch {
	case slices.ContainsFunc(strings.Split(t.field, "."), isFunctionKey):
		return false
	case t.origin == value.CredentialPath:
		return row.Use == rules.ReadsFile && key == ""
	case t.origin == value.Network:
		return key == "" && (isCommand || row.Use == rules.RunsCode || row.Use == rules.CompilesCode || row.Use == rules.RunsIfString || row.Use == rules.WritesFile)
	case row.Use == rules.Requests:
		return key == "" || sentOptions[key] || sendsAll[row.LastName()]
	}
	return key == "" && isCommand
}

// arrive reports a sink that is given the cargo as one of its arguments. The call has no offset if the sink is a callback.
func (t *tracer) arrive(sink jsValue, whole lex.Span, here site, index int) {
	row := sink.entity.sinks[0]
	if !t.matters(row) {
		return
	}
	source, context := &value.Source{Origin: t.origin}, []site{}
	for at := t.way; at != nil; at = at.prev {
		if source.At = at.Span; at.prev != nil {
			source.Via = append(source.Via, at.Span)
		}
		if t.Work++; at.call.open > 0 {
			context = append(context, at.call)
		}
	}
	slices.Reverse(source.Via)
	t.keenly(context, func() {
		if t.origin == value.Network {
			source.Address = t.addressOf(t.request)
		}
		c := &call{callee: sink, link: &node{kind: nodeCall, start: whole.End, end: whole.End, parsed: true}, whole: whole}
		for i := 0; here.open > 0 && t.argumentAt(here, i) != nil; i++ {
			c.link.list = append(c.link.list, t.argumentAt(here, i))
		}
		if sink.at.Empty() || !whole.Holds(sink.at) {
			c.callee.at = whole
		}
		fact, _ := t.factOf(c)
		for len(fact.Args) <= index {
			fact.Args = append(fact.Args, rules.Arg{Kind: rules.Anything})
		}
		// A name that the network gave may be part of a path.
		if t.mixed && fact.Args[index].Datum().Unknown() && fact.Args[index].Kind != rules.List && (row.Use == rules.RunsCommand || row.Use == rules.StartsProgram) {
			return
		}
		// url.searchParams.set(name, secret) changes what was a constant.
		if key, _, _ := strings.Cut(t.field, "."); sentInURL[key] {
			index, fact.Args = len(fact.Args), append(fact.Args, rules.Arg{Kind: rules.Anything})
		}
		t.dropsFile = t.dropsFile || row.Use == rules.WritesFile
		retrace(&fact.Args[index], func(trail *value.Trail) *value.Trail { return trail.Or(value.FromSource(source)) })
		t.report(c.callee, whole.End, fact)
	})
	if t.origin == value.CredentialPath && here.open > 0 {
		text := t.startFrom(t.cargoOf(value.Credential), whole)
		text.inCall = t.inCall
		text.traceAnswer(here)
	}
}

// addressOf returns what a request asks for, or nil.
func (ev *evaluator) addressOf(request site) *value.Datum {
	chain, i := ev.receiverAndCall(ev.Next(int(request.open)))
	if i < 0 || request.open == 0 {
		return nil
	}
	sink := ev.eval(upTo(chain, i), nil)
	if !sink.entity.isSink() {
		return nil
	}
	fact, _ := ev.factOf(&call{callee: sink, link: chain.list[i], whole: span(chain.start, chain.list[i].end)})
	// The output of curl.
	for _, source := range ev.report(sink, chain.list[i].end, fact).Sources() {
		if source.Address != nil {
			return source.Address
		}
	}
	fact.Row = sink.entity.sinks[0]
	return fact.Answer().Address
}

// receiverArguments returns the arguments of the call that made or connected the object whose method a sink is.
func (ev *evaluator) receiverArguments(c *call) []jsValue {
	made := c.callee.node
	if object := ev.firstIn(ev.Next(c.whole.Start)); object.IsName() && c.callee.entity.sinks[0].OfReceiver && (made == nil || len(ev.items(made)) == 0) {
		ev.uses(ev.resolve(object.Text, object.Start), func(_, next token) bool { return next.Text == "." }, func(name token) bool {
			_, dot := ev.beside(name)
			method := ev.after(dot)
			if open := ev.after(method); open.Text == "(" && ev.connectors[method.Text] {
				made = ev.newNode(nodeCall, open.Start, ev.closeEnd(open.Start), "")
			}
			return name.Start < object.Start
		})
	}
	if made == nil {
		return nil
	}
	return ev.arguments(&call{link: made, frame: c.callee.frame})
}
