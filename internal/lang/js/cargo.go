package js

import (
	"slices"

	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// To follow what a sink is given backwards through every caller and helper would read most of a bundle. So the few values
// that matter are traced forwards, by syntax alone. What is decoded only marks the variables, parameters, functions and
// properties that it may reach, which errs on the wide side, and the evaluator follows an unknown value into those alone.
// What comes from the network, or is a secret, is traced until it arrives at a sink. A function is traced to its callers.

// cargo is one thing that is traced, with all that is known of where it goes.
type cargo struct {
	// origin is zero for decoded data, which marks, and for a function, whose calls are gathered in callers.
	origin  value.Origins
	marks   bool
	callers []site
	// hasty says that the methods that it is passed to are not looked up.
	hasty bool
	// request is the call whose answer it is.
	request site

	// breadth counts the uses of the variables that it has reached. scattered says that they were too many to go on.
	breadth   int32
	scattered bool
	// hasLeft says that it was traced to an export, and untilItLeaves that no more is asked.
	hasLeft, untilItLeaves bool

	// parked holds the leads that matter only to a sink which takes any decoded data.
	leads, parked []lead
	seen          map[holder]bool
	fields        map[*binding]int
	entered       map[*function]int
}

// holder is an operand, or else a variable, that holds a cargo.
type holder struct {
	// at is a token of the operand. The members and calls after it are applied to what holds the cargo.
	at       int32
	variable *binding
	// field, unless empty, is the keys under which the cargo lies, joined by dots. Beside names they may be the ones below.
	field string
	// inCall is the innermost call that the cargo was passed into, and has not left.
	inCall *entry
	// mixed says that the cargo is only a part of a longer text.
	mixed bool
}

// The keys that only a function has: its result, the function itself, and what it passes to a callback. The last goes on with
// two digits, for the place of the callback among its parameters and that of the cargo among the callback's arguments.
const result, itself, passes = "()", "!", "<"

// entry is a call of a function. What that returns goes to the call's own value, unless back is negative.
type entry struct {
	function *function
	call     site
	back     int32
	outer    *entry
}

// anyCall stands for a call whose value is traced anyway, so that nothing need return to it.
var anyCall = &entry{}

// site is a call. The first of its arguments may be skipped, as that of call is.
type site struct {
	open    int32
	skipped int8
}

// lead is a holder with the way that led to it, which is not kept for marks.
type lead struct {
	holder
	way *waypoint
	// steps counts the uses of the variables on the way.
	steps int32
	// vague says that the cargo has been made into something that is seldom text, which is not worth reading other files for.
	vague bool
	// payload says that it is a constant that is more than escaped, and slight that it is a character or two, which stays out of functions.
	payload, slight bool
}

type waypoint struct {
	lex.Span
	// call has no offset unless a function was entered or left there.
	call site
	prev *waypoint
}

func (w *waypoint) first() lex.Span {
	for w.prev != nil {
		w = w.prev
	}
	return w.Span
}

// tracer takes one lead of a cargo as far as it goes within its expression.
type tracer struct {
	*evaluator
	*cargo
	lead
}

// seed has decoded data traced. A constant is rare enough to be followed into methods.
func (ev *evaluator) seed(at int, v jsValue) {
	c := &ev.decodedData
	if !v.origin().Span().Empty() && (!v.known() || !v.data.Short(len("a.bc"))) {
		c = &ev.decodedConstants
	}
	c.marks, c.hasty = true, c.hasty || c == &ev.decodedData
	l := lead{holder: holder{at: int32(at)}, slight: v.known() && v.data.Short(len("ev"))}
	l.payload = c == &ev.decodedConstants && slices.ContainsFunc(v.origin().Chain(), func(step ops.ID) bool { return !value.IsEscaping(step) && !value.IsEdit(step) })
	c.leads = append(c.leads, l)
}

// mark spreads the marks from the seeds that have come up. Only a constant can be an address, or be dropped into a file.
func (ev *evaluator) mark() {
	ev.hasSpread = true
	for more := true; more && !ev.Exhausted(); {
		more = ev.spreadMarks(&ev.decodedConstants)
		more = !ev.onlyConstants && ev.spreadMarks(&ev.decodedData) || more
	}
}

// spreadMarks reports whether there was anything to do.
func (ev *evaluator) spreadMarks(c *cargo) bool {
	if !ev.onlyConstants {
		c.leads, c.parked = append(c.leads, c.parked...), nil
	}
	busy := len(c.leads) > 0
	ev.trace(c)
	return busy
}

// follows reports whether an unknown value is followed into something that has a mark or not.
func (ev *evaluator) follows(mark *bool) bool {
	if ev.effort >= deep {
		ev.mark()
	}
	return ev.effort >= deep && *mark
}

func (ev *evaluator) trace(c *cargo) {
	for len(c.leads) > 0 && !ev.Exhausted() && (!c.untilItLeaves || !c.hasLeft) {
		t := tracer{ev, c, c.leads[0]}
		if c.leads = c.leads[1:]; c.marks && ev.onlyConstants && (t.vague || t.slight) {
			c.parked = append(c.parked, t.lead)
			continue
		}
		for next := t.Next(int(t.lead.at)); !next.None() && !ev.Exhausted(); {
			t.lead.at = int32(next.Start)
			next = t.traceOutwards(t.chainStart(t.groupStart(next)))
		}
		ev.tidy()
	}
}

// isNew reports whether the cargo comes to a holder for the first time.
func (t *tracer) isNew(h holder) bool {
	if t.seen[h] {
		return false
	}
	t.Held += entrySize
	remember(&t.seen, h, true)
	return true
}

// goOn has the cargo traced from a token, as it is held now.
func (t tracer) goOn(at int) {
	l := t.lead
	l.at = int32(at)
	t.leads = append(t.leads, l)
}

// pass notes a place on the cargo's way.
func (t *tracer) pass(at lex.Span, call site) {
	if t.origin != 0 {
		t.way, t.Held = &waypoint{at, call, t.way}, t.Held+entrySize
	}
}
