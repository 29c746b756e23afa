package engine

import "vyred/internal/rules"

// Argument is code that a sink of the unit around it is given, such as the expression of a template's directive. Its text
// hands the code to a stand-in, which is a sink that the code's own language knows.
type Argument struct {
	Language *Language
	Text     []byte
	// StandIn is the name of the stand-in in Text.
	StandIn Span
	// Place maps a span of the code in Text to one of the unit.
	Place func(Span) Span
}

// argument is what the unit of an Argument knows of the real sink.
type argument struct {
	standIn  Span
	row      *rules.Row
	name     string
	evidence []byte
	seen     bool
}

// ReportWith reports a fact once the traversal of its argument's language has worked that out. The code of the argument is
// checked as Embed would have it.
func (u *Unit) ReportWith(fact rules.Fact, arg Argument) {
	sink := fact.Span
	inner := u.embedded(arg.Language, fact.Whole.Union(fact.Evidence), func(span Span) Span {
		if span.Start < arg.StandIn.End {
			return sink
		}
		return arg.Place(span)
	})
	inner.argument = &argument{standIn: arg.StandIn, row: fact.Row, name: fact.Name, evidence: u.evidence(&fact)}
	u.batch.enqueue(inner, arg.Text)
}

// restate turns a fact about the stand-in into one about the real sink, and reports whether it is such a fact.
func (a *argument) restate(fact *rules.Fact) bool {
	if a == nil || !fact.Holds(a.standIn) {
		return false
	}
	*fact = rules.Fact{Row: a.row, Span: a.standIn, Name: a.name, Args: fact.Args}
	a.seen = true
	return true
}

// reportUnseenArgument reports the real sink if the traversal never came to the stand-in.
func (u *Unit) reportUnseenArgument() {
	if a := u.argument; a != nil && !a.seen {
		u.Report(rules.Fact{Span: a.standIn, Args: []rules.Arg{{Kind: rules.Anything}}})
	}
}
