package engine

import (
	"hash/maphash"
	"slices"

	"vyred/ops"
)

// queue holds the work of one file that waits for a round. It stays small: before anything is added to a full one,
// whoever adds it waits while the queue is worked off. When that happens depends on the file alone, so its findings do
// not depend on the other files of a batch.
type queue struct {
	units []Unit
	jobs  []job
	// weight is about how many bytes the units and jobs hold, and taken how many those do that a round has taken and
	// not finished.
	weight, taken int
	// late holds the jobs that overran their share once, and wait for what the others leave.
	late       []job
	lateWeight int
	// plain counts the units that are no layers and are not finished.
	plain int
	// submitted holds a hash of each job so far, or of the latest if they are very many. To forget one only costs its work again.
	submitted map[uint64]struct{}
}

const (
	// fullQueue is the weight from which a queue takes no more.
	fullQueue = 1 << 20
	// itemWeight is about what a unit or a job holds beside its text.
	itemWeight = 512
	// roomPerSubmitted is how many bytes of a file's room allow it to remember one job.
	roomPerSubmitted = 128
)

func (q *queue) empty() bool { return len(q.units) == 0 && len(q.jobs) == 0 }

func (u *Unit) weight() int { return itemWeight + max(len(u.Bytes), u.footprint) }

func (j *job) weight() int { return itemWeight + len(j.data) }

// enqueue has a text checked.
func (b *batch) enqueue(u Unit, text []byte) {
	f := u.file
	b.makeRoom(f)
	u.Bytes = text
	if !f.charge(u.layer, u.inFile(Span{End: 1}), unitWork+len(text)/bytesPerStep) || b.halted() {
		return
	}
	if u.layer == nil {
		f.plain++
	}
	f.units, f.weight = append(f.units, u), f.weight+u.weight()
}

var hashSeed = maphash.MakeSeed()

// submit has data decoded, unless the same was asked for the same literal.
func (b *batch) submit(j job) {
	f, l := j.file, j.layer
	if !f.charge(l, l.anchor, jobWork) {
		return
	}
	type identity struct {
		anchor        Span
		language      *Language
		runs          bool
		chain, digest uint64
	}
	id := identity{anchor: l.anchor, language: l.language, runs: l.runs, digest: maphash.Bytes(hashSeed, j.data)}
	if len(j.steps) == 0 {
		id.chain = uint64(len(l.chain))
	}
	for _, op := range j.steps {
		id.chain = maphash.Comparable(hashSeed, [2]uint64{id.chain, maphash.String(hashSeed, string(op))})
	}
	if f.submitted == nil {
		f.submitted = map[uint64]struct{}{}
	} else if len(f.submitted) > f.budget.room/roomPerSubmitted {
		clear(f.submitted)
	}
	known := len(f.submitted)
	f.submitted[maphash.Comparable(hashSeed, id)] = struct{}{}
	switch {
	case len(f.submitted) == known:
	case l.tooDeep():
		f.stop(l.anchor, LimitLayers)
	case len(j.data) > f.roomFor(l):
		f.stop(l.anchor, LimitMemory)
	default:
		b.push(j)
	}
}

func (b *batch) push(j job) {
	if b.makeRoom(j.file); !b.halted() {
		j.file.jobs, j.file.weight = append(j.file.jobs, j), j.file.weight+j.weight()
	}
}

// postpone has a job wait until its file has no other work.
func (f *file) postpone(j job) {
	// A short piece must not keep the whole layer that it was cut from.
	if j.late = true; len(j.data) < fullQueue {
		j.data = slices.Clone(j.data)
	}
	f.late, f.lateWeight = append(f.late, j), f.lateWeight+j.weight()
}

// makeRoom works off a file's queue if that is full. The unit that is being checked, if any, waits for it, and
// meanwhile counts against the budget with what it has done and what it holds.
func (b *batch) makeRoom(f *file) {
	if f.weight < fullQueue {
		return
	}
	taken, worked, held := f.taken, 0, f.taken
	if u := b.checking; u != nil {
		worked, held = u.Work, held+u.Held
	}
	if b.inner == nil {
		b.inner = &batch{run: b.run}
	}
	f.taken, f.budget.worked, f.budget.held = 0, f.budget.worked+worked, f.budget.held+held
	for alone := []*file{f}; !f.empty() && !b.halted(); {
		b.inner.round(alone)
	}
	f.taken, f.budget.worked, f.budget.held = taken, f.budget.worked-worked, f.budget.held-held
}

// mayHold returns about how many bytes a round can make the file hold.
func (f *file) mayHold() int {
	// No compressed format gives more for each byte.
	const maxInflation = 1032
	inflated := 0
	for i := range f.jobs {
		if j := &f.jobs[i]; j.inflates() {
			inflated += min(len(j.data), ops.MaxInput/maxInflation) * maxInflation
		}
	}
	if len(f.late) > 0 {
		inflated = f.budget.bytes
	}
	return f.weight + min(inflated, f.budget.bytes)
}
