package engine

import (
	"fmt"

	"vyred/internal/blob"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// MaxLayers is how many encodings deep a payload is followed.
const MaxLayers = value.MaxLayers

// maxStringDepth is how deep code is followed that is run from a string in code that is run from a string.
const maxStringDepth = 4 * MaxLayers

// MaxNesting is how deep a traversal goes into brackets, definitions and helpers at once.
const MaxNesting = 1000

// The limits that can lose a finding. Whoever meets one calls Unit.Stop, or gives up one value with value.Abandoned.
const (
	LimitLayers   value.Limit = "decoding stopped at the limit of 16 layers"
	LimitBytes    value.Limit = "decoding stopped at the limit on decoded bytes for a file of this size"
	LimitWork     value.Limit = "analysis stopped at the limit on work for a file of this size"
	LimitNesting  value.Limit = "analysis stopped at the limit on nesting"
	LimitMemory   value.Limit = "analysis stopped at the limit on memory for a file of this size"
	LimitTargets  value.Limit = "the file loads or starts too many others to follow them all"
	LimitReadings value.Limit = "the file has too many spots that engines read in different ways to follow every combination"
)

// Fault starts the message of the finding for a file on which the rules broke down.
const Fault = "analysis stopped at a bug in vyred"

// budget is what one file may still cost, with all its layers and readings.
type budget struct {
	// bytes is how many more may be decoded.
	bytes int
	// work is how many steps, of about one token each, the traversals may take in all, and worked how many the
	// finished ones took.
	work, worked int
	// room is how many bytes of memory the traversals and the layers may hold at once, and held how many those do that wait
	// for a queue to be worked off.
	room, held int
	// matches is how many candidates one text may have.
	matches int
	// targets is how many more bytes the files that it loads or starts may take to keep and to seek.
	targets int
	// readings is how many more bytes may be read in another way.
	readings int64
}

// What the engine's own work costs, in the steps of a traversal.
const (
	unitWork, jobWork, findingWork, inflationWork = 48, 24, 64, 128
	// bytesPerStep is for a pass that decodes or tokenizes, and searchedPerStep for one that searches or hashes.
	bytesPerStep, searchedPerStep = 16, 64
)

const (
	// Layers leave one part in plainShare of the work to the file's own code, for as long as some of that is unchecked.
	plainShare = 4
	// Jobs that wait for the rest of the decoded bytes may hold one part in lateShare of the room.
	lateShare = 2
	// textFootprint is how many bytes of room each byte of a further text takes, with its map and indexes.
	textFootprint = 2
)

func budgetFor(size int) budget {
	const (
		baseWork, workPerByte      = 6 << 20, 8
		baseRoom, roomPerByte      = 52 << 20, 1
		baseMatches, bytesPerMatch = 1 << 20, 2
		baseTargets                = 32 << 20
		readings                   = 63
	)
	return budget{
		bytes: DecodableFrom(size),
		work:  baseWork + workPerByte*size, room: baseRoom + roomPerByte*size,
		matches: baseMatches + size/bytesPerMatch, targets: baseTargets + size, readings: readings * int64(size),
	}
}

// DecodableFrom returns how many bytes may be decoded from so many.
func DecodableFrom(size int) int {
	const baseBytes, bytesPerByte = 1 << 20, 64
	return int(min(max(bytesPerByte*int64(size), baseBytes), ops.MaxInput))
}

// spend takes decoded bytes from the budget, or reports the limit at a layer's literal.
func (f *file) spend(l *layer, bytes int) bool {
	if bytes > f.budget.bytes/2 {
		f.stop(l.anchor, LimitBytes)
		return false
	}
	f.budget.bytes -= bytes
	return true
}

// workLeft returns how many steps may still be taken for a layer, or for the file's own code if that is nil.
func (f *file) workLeft(l *layer) int {
	left := f.budget.work - f.budget.worked
	if l != nil && f.plain > 0 {
		left -= f.budget.work / plainShare
	}
	return left
}

// charge takes steps from the budget, or reports the limit at a span of the file.
func (f *file) charge(l *layer, at Span, steps int) bool {
	if steps > f.workLeft(l) {
		f.stopWork(l, at)
		return false
	}
	f.budget.worked += steps
	return true
}

// stopWork reports the limit on work where a layer first meets it, and where the file's own code does. All that follows
// meets it too.
func (f *file) stopWork(l *layer, at Span) {
	reported := &f.codeStopped
	if l != nil {
		reported = &f.layersStopped
	}
	if !*reported {
		*reported = true
		f.stop(at, LimitWork)
	}
}

// roomFor returns how many bytes may still be held for a layer, or for the file's own code if that is nil.
func (f *file) roomFor(l *layer) int {
	if l == nil {
		return f.budget.room - f.budget.held
	}
	return f.budget.room - f.budget.held - l.retained
}

// inflate decompresses data for a layer. If it meets a limit, it returns that and the start of the output.
func (f *file) inflate(l *layer, op ops.ID, data []byte, share int) ([]byte, value.Limit) {
	most, limit := share, LimitBytes
	if room := f.roomFor(l); room < most {
		most, limit = room, LimitMemory
	}
	if work := bytesPerStep * int64(f.workLeft(l)); work < int64(most) {
		most, limit = int(work), LimitWork
	}
	out, passed, cut := blob.InflateWhole(op, blob.Narrow(data), max(0, most))
	// A block may be a few bytes that take a table to read.
	if f.budget.worked += inflationWork + len(data)/2 + passed/bytesPerStep; !cut {
		limit = ""
	}
	return out, limit
}

// affordable returns as many of a unit's matches as a text may have, and charges those of a further text.
func (u *Unit) affordable(matches []ops.Match) []ops.Match {
	if most := u.file.budget.matches; len(matches) > most {
		at := int(matches[most].Start)
		u.Stop(Span{Start: at, End: at + 1}, LimitMemory)
		matches = matches[:most]
	}
	if u.footprint > 0 {
		u.Work += len(matches)
	}
	return matches
}

// stop reports a limit at a span of the file.
func (f *file) stop(at Span, limit value.Limit) {
	if f.stopped == at {
		return
	}
	f.stopped = at
	whole := f.unit(nil)
	whole.Report(rules.Fact{Row: rules.Seen(rules.RuleDecodeLimit), Span: at, Name: string(limit)})
}

// Stop reports that something at a span could not be followed to its end.
func (u *Unit) Stop(at Span, limit value.Limit) { u.file.stop(u.inFile(at), limit) }

func (u *Unit) stopAtFault(fault any) {
	u.Stop(Span{End: 1}, value.Limit(fmt.Sprintf("%s: %v", Fault, fault)))
}

// Charge adds steps to the unit's Work.
func (u *Unit) Charge(steps int) { u.Work += steps }

func (u *Unit) workLeft() int { return u.file.workLeft(u.layer) - u.Work }

// Exhausted reports whether the file's Work is used up, or the unit holds too much. From then on a traversal must do no
// more than a constant amount for each match, unless it lets go of what it holds. The engine reports the limit either way.
func (u *Unit) Exhausted() bool {
	full := !u.CanHold(0)
	u.wasFull = u.wasFull || full
	return full || u.workLeft() < 0
}

// stopIfExhausted reports the limit that made Exhausted true.
func (u *Unit) stopIfExhausted() {
	if u.workLeft() < 0 {
		u.file.stopWork(u.layer, u.inFile(Span{End: 1}))
	} else if u.wasFull || !u.CanHold(0) {
		u.Stop(Span{End: 1}, LimitMemory)
	}
}

// CanFold reports whether a traversal may go on with work that a loop or a helper makes as long as it likes. That
// gets only half of the Work, so that the rest of the file is still checked. If not, the value is to be abandoned.
func (u *Unit) CanFold() bool { return 2*(u.file.budget.worked+u.Work) < u.file.budget.work }

// CanHold reports whether a traversal may take so many bytes of memory beside those that it counts in Held. If not,
// the value is to be abandoned.
func (u *Unit) CanHold(bytes int) bool { return u.footprint+u.Held+bytes <= u.file.roomFor(u.layer) }
