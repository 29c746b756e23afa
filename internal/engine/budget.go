package engine

import (
	"fmt"

	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// MaxLayers is how many encodings deep a payload is followed.
const MaxLayers = value.MaxLayers

// MaxNesting is how deep a traversal goes into brackets, definitions and helpers at once.
const MaxNesting = 1000

// The limits that can lose a finding. Whoever meets one calls Unit.Stop, or gives up one value with value.Abandoned.
const (
	LimitLayers   value.Limit = "decoding stopped at the limit of 16 layers"
	LimitBytes    value.Limit = "decoding stopped at the limit on decoded bytes for a file of this size"
	LimitWork     value.Limit = "analysis stopped at the limit on work for a file of this size"
	LimitNesting  value.Limit = "analysis stopped at the limit on nesting"
	LimitMemory   value.Limit = "analysis stopped at the limit on memory for a file of this size"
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
	// room is how many bytes of memory a traversal may hold at once.
	room     int
	readings int
}

func budgetFor(size int) budget {
	const (
		baseBytes, bytesPerByte = 1 << 20, 64
		baseWork, workPerByte   = 6 << 20, 8
		baseRoom, roomPerByte   = 48 << 20, 2
		readings                = 63
	)
	return budget{
		bytes: int(min(max(bytesPerByte*int64(size), baseBytes), ops.MaxInput)),
		work:  baseWork + workPerByte*size, room: baseRoom + roomPerByte*size, readings: readings,
	}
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

// stop reports a limit at a span of the file.
func (f *file) stop(at Span, limit value.Limit) {
	if f.stopped == at {
		return
	}
	f.stopped = at
	whole := Unit{file: f}
	whole.Bytes = f.text
	whole.Report(rules.Fact{Row: rules.Seen(rules.RuleDecodeLimit), Span: at, Name: string(limit)})
}

// Stop reports that something at a span could not be followed to its end.
func (u *Unit) Stop(at Span, limit value.Limit) { u.file.stop(u.inFile(at), limit) }

func (u *Unit) stopAtFault(fault any) {
	u.Stop(Span{End: 1}, value.Limit(fmt.Sprintf("%s: %v", Fault, fault)))
}

func (u *Unit) workLeft() int { return u.file.budget.work - u.file.budget.worked - u.Work }

// Exhausted reports whether the file's Work is used up, or the unit holds too much. From then on a traversal must do no more than a constant
// amount for each match. The engine reports the limit.
func (u *Unit) Exhausted() bool { return u.workLeft() < 0 || !u.CanHold(0) }

// stopIfExhausted reports the limit that made Exhausted true.
func (u *Unit) stopIfExhausted() {
	if u.workLeft() < 0 {
		u.Stop(Span{End: 1}, LimitWork)
	} else if !u.CanHold(0) {
		u.Stop(Span{End: 1}, LimitMemory)
	}
}

// CanFold reports whether a traversal may go on with work that a loop or a helper makes as long as it likes. That
// gets only half of the Work, so that the rest of the file is still checked. If not, the value is to be abandoned.
func (u *Unit) CanFold() bool { return 2*u.workLeft() > u.file.budget.work }

// CanHold reports whether a traversal may take so many bytes of memory beside those that it counts in Held. If not,
// the value is to be abandoned.
func (u *Unit) CanHold(bytes int) bool { return u.Held+bytes <= u.file.budget.room }
