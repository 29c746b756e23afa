package engine

import (
	"cmp"
	"slices"

	"vyred/internal/blob"
	"vyred/internal/value"
	"vyred/ops"
)

// job is data on its way to becoming a layer's text.
type job struct {
	file  *file
	layer *layer
	data  []byte
	steps []ops.ID
	// late says that the job overran its share once.
	late bool
}

func (j *job) inflates() bool { return len(j.steps) > 0 && value.IsCompression(j.steps[0]) }

// decode takes one step of every job of some files that they can afford.
func (b *batch) decode(files []*file) {
	b.jobs = b.jobs[:0]
	for _, f := range files {
		b.admitAll(f)
	}
	slices.SortStableFunc(b.jobs, func(x, y job) int { return cmp.Compare(x.steps[0], y.steps[0]) })
	for jobs := b.jobs; len(jobs) > 0 && b.err == nil; {
		op := jobs[0].steps[0]
		b.regions = b.regions[:0]
		for i := 0; i < len(jobs) && jobs[i].steps[0] == op; i++ {
			b.regions = append(b.regions, jobs[i].data)
		}
		var outputs []ops.Output
		outputs, b.err = b.backend.Transform(b.ctx, op, b.regions)
		clear(b.regions)
		for i := range outputs {
			j, out := jobs[i], outputs[i].Bytes
			j.file.taken -= j.weight()
			jobs[i], outputs[i] = job{}, ops.Output{}
			b.advance(j, out)
		}
		jobs = jobs[len(b.regions):]
	}
}

// admitAll takes a file's jobs from its queue, and leaves those that need the backend in b.jobs.
//
// The file's budget is shared so that a decoy cannot starve another region. The small jobs go first, and each may take
// only half of an equal share of what is left. One that needs more waits until the file has no other work, however deep,
// and then the waiting ones share the rest. If they are too many to wait, they share half of it.
func (b *batch) admitAll(f *file) {
	first, parts := len(b.jobs), 2
	idle := f.empty()
	for i := range f.jobs {
		f.weight, f.taken = f.weight-f.jobs[i].weight(), f.taken+f.jobs[i].weight()
	}
	b.jobs = append(b.jobs, f.jobs...)
	clear(f.jobs)
	f.jobs = f.jobs[:0]
	fresh, late := len(b.jobs)-first, 0
	if idle || f.lateWeight > f.budget.room/lateShare {
		b.jobs, late = append(b.jobs, f.late...), len(f.late)
		f.late, f.lateWeight, f.taken = nil, 0, f.taken+f.lateWeight
	}
	jobs := b.jobs[first:]
	slices.SortStableFunc(jobs, func(x, y job) int { return cmp.Compare(len(x.data), len(y.data)) })
	b.jobs = b.jobs[:first]
	left := fresh
	for i, j := range jobs {
		jobs[i], f.taken = job{}, f.taken-j.weight()
		var among int
		switch {
		case j.late && idle:
			among, late = late, late-1
		case j.late:
			among, late = parts*late, late-1
		case j.inflates(): // A try that fails costs time and no bytes, so all tries together get one share.
			among, left = parts*fresh, left-1
		default:
			among, left = parts*left, left-1
		}
		if j, forBackend := b.admit(j, among); forBackend {
			b.jobs, f.taken = append(b.jobs, j), f.taken+j.weight()
		}
	}
}

// admit charges a job to its file, whose decoded bytes it shares with others. It takes the steps that no backend
// takes, and returns the other jobs.
func (b *batch) admit(j job, among int) (_ job, forBackend bool) {
	f, l, inflates := j.file, j.layer, j.inflates()
	if inflates {
		b.makeRoom(f)
	}
	if !f.charge(l, l.anchor, len(j.data)/bytesPerStep) || b.halted() {
		return j, false
	}
	share := f.budget.bytes / among
	out, over, limit := j.data, len(j.data) > share, LimitBytes
	if inflates {
		out, limit = f.inflate(l, j.steps[0], j.data, share)
		over = limit != ""
	}
	switch {
	case over && limit == LimitBytes && !j.late:
		f.postpone(j)
		return j, false
	case over:
		// What did fit is still searched: the payload may come first.
		f.stop(l.anchor, limit)
		f.budget.bytes -= share / 2
		if out = slices.Clone(out[:min(len(out), share/2, blob.CutLen)]); !inflates {
			j.data = out
		}
	default:
		f.budget.bytes = max(0, f.budget.bytes-len(out))
	}
	j.late = false
	switch {
	case len(j.steps) == 0:
		b.unwrap(f, l, out)
	case inflates:
		b.advance(j, out)
	case j.steps[0] == value.StepUTF16:
		b.advance(j, blob.FromUTF16(out))
	default:
		return j, true
	}
	return j, false
}

// advance takes a job past a step that gave out.
func (b *batch) advance(j job, out []byte) {
	// A run that starts like an image was not probed further. If it is no image after all, it is now.
	if j.steps[0] == ops.DecodeBase64JS && len(j.steps) == 1 {
		if carrier, ok := blob.CarrierOf(out); ok && carrier.Sound < len(out) {
			for _, r := range blob.Shifted(nil, j.data[:blob.RunLen(j.data)]) {
				b.submit(job{j.file, j.layer, j.data[r.Start:r.End], j.steps, false})
			}
		}
	}
	if j.data, j.steps = out, j.steps[1:]; len(j.steps) > 0 {
		b.push(j)
		return
	}
	b.unwrap(j.file, j.layer, out)
}
