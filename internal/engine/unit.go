package engine

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"vyred/internal/evidence"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// Unit is a text to check: a file, code embedded in one, another reading of either, or a decoded layer.
// Spans that rules pass in are offsets into the unit's own text.
type Unit struct {
	lex.Source
	Language *Language
	// Held counts, roughly, the bytes of memory that the traversal keeps.
	Held int
	// wasFull says that Held has made Exhausted true.
	wasFull bool

	batch *batch
	file  *file
	// layer is nil unless the text was decoded or taken from a string. Then all findings point at one literal.
	layer *layer
	// place maps a span to the layer's text, or to the file if there is no layer. Nil stands for the identity.
	place func(Span) Span
	// whole is the tag in the file that the unit is an attribute of, if any.
	whole Span
	// groups holds the start and end of each of the unit's own tags that span lines, in order.
	groups [][2]int32
	// reread is set for another reading of a text, and counts the bytes in which all readings so far agree.
	reread  bool
	settled int
	// prologue counts the bytes that were put before a layer's text.
	prologue int
	// footprint is the room that the text takes, unless it is the file's or embedded in another.
	footprint int
	// argument is set for the text of an Argument.
	argument *argument
	drops    *drops
	// digest is what wholeDigest gave.
	digest *evidence.Digest
}

// Hidden reports whether the unit is a decoded layer or code taken from a string.
func (u *Unit) Hidden() bool { return u.layer != nil }

// Stored reports whether the unit is a layer that nothing was seen to run, and so may be prose or data.
func (u *Unit) Stored() bool { return u.layer != nil && !u.layer.runs }

// inFile returns where a span lies in the file. The rules ask only if they have something to tell of it.
func (u *Unit) inFile(span Span) Span {
	u.Trail.Keep(Span{Start: span.Start, End: span.Start})
	u.Trail.Keep(Span{Start: span.End - 1, End: span.End})
	return u.placed(span)
}

func (u *Unit) placed(span Span) Span {
	switch {
	case u.layer != nil:
		return u.layer.anchor
	case u.place != nil:
		return u.place(span)
	}
	return span
}

// wholeInFile returns what a suppression comment may stand above or in, for a call in the unit.
func (u *Unit) wholeInFile(call Span) Span {
	if u.layer != nil {
		return u.layer.whole
	}
	if i := sort.Search(len(u.groups), func(i int) bool { return int(u.groups[i][1]) > call.Start }); i < len(u.groups) && int(u.groups[i][0]) <= call.Start {
		call = call.Union(Span{Start: int(u.groups[i][0]), End: int(u.groups[i][1])})
	}
	return u.inFile(call).Union(u.whole)
}

// Group has a suppression comment for a tag cover all that is found in it from now on, the code that it embeds or runs
// included. Tags are given in order.
func (u *Unit) Group(tag Span) {
	if n := len(u.groups); (n == 0 || int(u.groups[n-1][1]) <= tag.Start) && u.layer == nil && u.LineBreakBetween(tag.Start, tag.End) {
		u.groups = append(u.groups, [2]int32{int32(tag.Start), int32(tag.End)})
	}
}

// Target records a file that the unit loads or starts.
func (u *Unit) Target(t rules.Target) {
	const targetWork, targetSize, pathCopies = 16, 256, 4
	f := u.file
	if t.IsNews() && !f.targets[t] && u.affordTarget(targetSize+pathCopies*len(t.Path)) {
		t.Path, u.Work = strings.Clone(t.Path), u.Work+targetWork
		set(&f.targets, t, true)
	}
}

// affordTarget takes bytes from what the file's targets and imports may hold, or reports the limit once.
func (u *Unit) affordTarget(size int) bool {
	left := &u.file.budget.targets
	if *left >= 0 {
		if *left -= size; *left < 0 {
			u.Stop(Span{End: 1}, LimitTargets)
		}
	}
	return *left >= 0
}

// Embed has code that lies within the unit checked in its own language. The text need not be a slice of the
// unit's: place maps a span of it to one of the unit. A suppression comment for tag, unless that is empty, covers all of it.
func (u *Unit) Embed(language *Language, text []byte, tag Span, place func(Span) Span) {
	u.batch.enqueue(u.embedded(language, tag, place), text)
}

func (u *Unit) embedded(language *Language, tag Span, place func(Span) Span) Unit {
	u.Trail.KeepAll()
	inner := Unit{Language: language, file: u.file, layer: u.layer, place: place, whole: u.whole}
	if !tag.Empty() {
		inner.whole = u.wholeInFile(tag)
	}
	if outer := u.place; outer != nil {
		inner.place = func(span Span) Span { return outer(place(span)) }
	} else if prologue := u.prologue; prologue > 0 {
		inner.place = func(span Span) Span { return without(prologue, place(span)) }
	}
	return inner
}

// without returns where a span lies once the first bytes of its text are cut off.
func without(first int, span Span) Span {
	return Span{Start: max(0, span.Start-first), End: max(0, span.End-first)}
}

// Respelled reports whether a span of embedded code is written with more or fewer bytes in the text around it.
func (u *Unit) Respelled(span Span) bool {
	if u.place == nil {
		return false
	}
	written := u.place(span)
	return written.End-written.Start != span.End-span.Start
}

// Reread has a rewritten copy of the unit's text, of the same length, checked too. That is how a spot
// which engines read in two ways gets its other reading. The copy's Settled is the end of the spot.
func (u *Unit) Reread(spot Span, rewrite func(text []byte)) {
	u.Trail.KeepAll()
	u.batch.makeRoom(u.file)
	footprint := textFootprint * len(u.Text)
	// A page may have any number of short scripts, each with a few readings.
	const least = 256
	u.file.budget.readings -= int64(min(max(len(u.Text), least), len(u.file.text)))
	if u.file.budget.readings < 0 || footprint > u.file.roomFor(u.layer) || u.workLeft() < len(u.Text)/bytesPerStep {
		u.Stop(spot, LimitReadings)
		return
	}
	text := slices.Clone(u.Bytes)
	rewrite(text)
	u.batch.enqueue(Unit{
		Language: u.Language, file: u.file, layer: u.layer, place: u.place, whole: u.whole, prologue: u.prologue, argument: u.argument,
		reread: true, settled: spot.End, footprint: footprint,
	}, text)
}

// Settled returns the offset before which ambiguous spots are already being followed both ways.
func (u *Unit) Settled() int { return u.settled }

// Inspect has stored data searched for payloads. Nothing is known to run it.
func (u *Unit) Inspect(d *value.Datum) { u.open(d, u.Language.payloads(), false, Span{}, Span{}) }

// Run has data checked as code in a language, where something at a span runs it that is no sink of the table.
func (u *Unit) Run(d *value.Datum, language *Language, at Span) { u.open(d, language, true, at, at) }

// open queues a layer. Its findings point at the datum's literal, or else at the sink.
func (u *Unit) open(d *value.Datum, language *Language, runs bool, sink, call Span) {
	at := d.Trail.Span()
	if at.Empty() {
		at = sink
	}
	stored, pending := d.Stored()
	if d.Unknown() || at.Empty() || len(stored) == 0 {
		return
	}
	if u.file.keepRegions && u.layer == nil && d.Trail.Decoded() && !d.Partial {
		u.file.regions = append(u.file.regions, region{u.inFile(at), []*value.Datum{d}, runs})
	}
	sinkCall := cmp.Or(call, at)
	if !call.Holds(at) {
		call = at
	}
	if u.Work += len(stored) / searchedPerStep; u.workLeft() < 0 {
		u.file.stopWork(u.layer, u.inFile(at))
		return
	}
	l := &layer{anchor: u.inFile(at), whole: u.wholeInFile(call), language: language, runs: runs, partial: d.Partial}
	l.call, l.isRespelled = u.inFile(sinkCall), u.place != nil || u.reread
	l.isCargo = d.Trail.Decoded() && u.layer == nil && u.Language.Joined != nil && u.Map.At(min(at.Start, len(u.Bytes)-1)) != ops.Comment
	steps := d.Trail.Chain()
	// Python's byte strings and tests are full of escapes.
	if u.Language.Name == rules.Python && !slices.ContainsFunc(steps, value.IsEncoding) {
		l.isCargo = false
	}
	if l.chain = steps; u.layer != nil {
		l.chain, l.depth, l.partial = slices.Concat(u.layer.chain, steps), u.layer.depth+1, l.partial || u.layer.partial
		l.origin, l.literal, l.call, l.isRespelled = u.layer.origin, u.layer.literal, u.layer.call, u.layer.isRespelled
	} else if u.file.keepRegions {
		l.origin, l.literal = d, d.Trail.Span()
	}
	switch {
	case !slices.ContainsFunc(steps, func(step ops.ID) bool { return step != value.StepConcat }):
		l.seams = d.Seams()
		u.Work += len(l.seams)
	case !slices.ContainsFunc(steps, func(step ops.ID) bool { return !value.IsEdit(step) && !value.IsEscaping(step) }):
		// Code that a program generates is joined from literals all over its file, and then trimmed.
		if l.edited = !d.Trail.Decoded(); l.edited && d.Partial && d.Trail.Has(value.StepConcat) && !d.Trail.Has(value.StepReplace) {
			at = Span{End: len(u.Text)}
		}
		if l.raw = u.Text[at.Start:at.End]; u.Trail != nil {
			l.rawAt = at
		}
	case d.Partial && d.Trail.At.Empty():
		// What was decoded is unknown, so the text around it is in plain sight.
	default:
		l.opaque = true
	}
	l.setParent(u.layer)
	u.batch.submit(job{u.file, l, stored, pending, false})
}
