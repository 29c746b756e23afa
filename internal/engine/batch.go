package engine

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// batch holds the work that is waiting in one call to Scan.
type batch struct {
	engine *Engine
	units  []Unit
	jobs   []job
	// own is the storage of the matches that are handed to a language.
	own    []ops.Match
	common common
}

// job is data on its way to becoming a layer's text.
type job struct {
	file  *file
	layer *layer
	data  []byte
	steps []ops.ID
	// deferred says that the job overran its share once, and waits for what the others leave.
	deferred bool
}

type jobKey struct {
	anchor   Span
	language *Language
	runs     bool
	hash     uint64
}

var hashSeed = maphash.MakeSeed()

func (b *batch) enqueue(u Unit, text []byte) {
	u.Bytes = text
	u.file.waiting++
	b.units = append(b.units, u)
}

// submit queues a job, unless an equal one was queued for the same literal.
func (b *batch) submit(j job) {
	var h maphash.Hash
	h.SetSeed(hashSeed)
	h.Write(j.data)
	for _, op := range j.steps {
		h.WriteString(string(op))
	}
	key := jobKey{j.layer.anchor, j.layer.language, j.layer.runs, h.Sum64()}
	if len(j.steps) == 0 {
		key.hash += uint64(len(j.layer.chain))
	}
	if j.file.submitted[key] {
		return
	}
	if j.file.submitted == nil {
		j.file.submitted = map[jobKey]bool{}
	}
	j.file.submitted[key] = true
	if j.layer.tooDeep() {
		j.file.stop(j.layer.anchor, LimitLayers)
		return
	}
	b.jobs = append(b.jobs, j)
}

// drain runs rounds until no work is left.
func (b *batch) drain(ctx context.Context, backend ops.Backend) error {
	for len(b.jobs) > 0 || len(b.units) > 0 {
		if err := b.decode(ctx, backend); err != nil {
			return err
		}
		units := b.units
		b.units = nil
		sources := make([]ops.Source, len(units))
		for i := range units {
			u := &units[i]
			sources[i] = ops.Source{Op: u.Language.Op, Text: u.Bytes, Patterns: b.engine.compiled(u.Language).patternsFor(u)}
		}
		tokens, err := tokenize(ctx, backend, sources, func(i int) *Language { return units[i].Language })
		if err != nil {
			return err
		}
		for i := range units {
			units[i].file.waiting--
			b.check(&units[i], tokens[i].Map, tokens[i].Matches)
			units[i] = Unit{}
		}
	}
	return ctx.Err()
}

// tokenize is Backend.Tokenize, but maps on the host the languages that have no op.
func tokenize(ctx context.Context, backend ops.Backend, sources []ops.Source, language func(int) *Language) ([]ops.Tokens, error) {
	if len(sources) == 0 {
		return nil, ctx.Err()
	}
	hosted := func(s ops.Source) bool { return s.Op == "" }
	if !slices.ContainsFunc(sources, hosted) {
		return backend.Tokenize(ctx, sources)
	}
	rest, err := tokenize(ctx, backend, slices.DeleteFunc(slices.Clone(sources), hosted), nil)
	if err != nil {
		return nil, err
	}
	tokens := make([]ops.Tokens, len(sources))
	for i, s := range sources {
		if hosted(s) {
			m := language(i).Lex(s.Text)
			tokens[i] = ops.Tokens{Map: m, Matches: cpu.Match(nil, s.Text, m, s.Patterns), HostBytes: len(s.Text)}
		} else {
			tokens[i], rest = rest[0], rest[1:]
		}
	}
	return tokens, nil
}

// check runs the language's rules and then the common ones on a tokenized unit.
func (b *batch) check(u *Unit, tokens ops.TokenMap, matches []ops.Match) {
	u.Source, u.batch = lex.New(u.Bytes, tokens, &u.Language.Syntax), b
	u.Remember(u.memory)
	defer u.Release()
	// Scanned text is hostile. If it ever trips a rule, the file must not pass, and the others must go on.
	defer func() {
		if fault := recover(); fault != nil {
			u.stopAtFault(fault)
		}
		u.file.budget.worked += u.Work
	}()
	c := b.engine.compiled(u.Language)
	own := b.ownOf(matches, c.own)
	c.checker.Check(u, own)
	u.stopIfExhausted()
	u.Held = 0
	if u.file.keepRegions && u.Language.Unclosed != nil && !u.Hidden() && !u.reread {
		u.reportUnclosed()
	}
	if len(own) < len(matches) && !u.Language.Inert {
		u.checkCommon(matches, c.own)
	}
}

// ownOf returns the matches of a language's own patterns. A hostile text has one for every byte, so they
// are copied once at most.
func (b *batch) ownOf(matches []ops.Match, patterns uint32) []ops.Match {
	count := 0
	for _, m := range matches {
		if uint32(m.Pattern) < patterns {
			count++
		}
	}
	if count == len(matches) {
		return matches
	}
	b.own = slices.Grow(b.own[:0], count)
	for _, m := range matches {
		if uint32(m.Pattern) < patterns {
			b.own = append(b.own, m)
		}
	}
	return b.own
}

// decode takes one step of every job that its file can afford.
//
// A file's budget is shared so that a decoy cannot starve another region. The small jobs go first, and each
// may take only half of an equal share of what is left. One that needs more waits until the file has no other
// work, however deep, and then the waiting ones share the rest.
func (b *batch) decode(ctx context.Context, backend ops.Backend) error {
	jobs := b.jobs
	b.jobs = nil
	slices.SortStableFunc(jobs, func(x, y job) int { return cmp.Compare(len(x.data), len(y.data)) })
	for _, j := range jobs {
		j.file.round = round{}
	}
	for _, j := range jobs {
		if j.deferred {
			j.file.round.deferred++
		} else {
			j.file.round.fresh++
		}
	}
	for _, j := range jobs {
		r := &j.file.round
		r.busy, r.left = r.fresh > 0 || j.file.waiting > 0, r.fresh
	}
	var forBackend []job
	for _, j := range jobs {
		if j, admitted := b.admit(j); admitted {
			forBackend = append(forBackend, j)
		}
	}
	slices.SortStableFunc(forBackend, func(x, y job) int { return cmp.Compare(x.steps[0], y.steps[0]) })
	for len(forBackend) > 0 {
		op := forBackend[0].steps[0]
		var regions [][]byte
		for _, j := range forBackend {
			if j.steps[0] == op {
				regions = append(regions, j.data)
			}
		}
		outputs, err := backend.Transform(ctx, op, regions)
		if err != nil {
			return err
		}
		for i, out := range outputs {
			b.advance(forBackend[i], out.Bytes)
		}
		forBackend = forBackend[len(regions):]
	}
	return nil
}

// round counts one file's jobs in a round of decoding.
type round struct {
	fresh, deferred, left int
	busy                  bool
}

// admit charges a job to its file. It does the steps that no backend does, and returns the other jobs.
func (b *batch) admit(j job) (job, bool) {
	f, r := j.file, &j.file.round
	if j.deferred && r.busy {
		b.jobs = append(b.jobs, j)
		return j, false
	}
	inflates := len(j.steps) > 0 && value.IsCompression(j.steps[0])
	var share int
	switch {
	case j.deferred:
		share = f.budget.bytes / r.deferred
		r.deferred--
	case inflates: // A try that fails costs time and no budget, so all tries together get one share.
		share = f.budget.bytes / (2 * r.fresh)
		r.left--
	default:
		share = f.budget.bytes / (2 * r.left)
		r.left--
	}
	out, over := j.data, len(j.data) > share
	if inflates {
		out, over = apply(j.steps[0], j.data, share)
	}
	switch {
	case over && !j.deferred:
		j.deferred = true
		b.jobs = append(b.jobs, j)
		return j, false
	case over:
		// What did fit is still searched: the payload may come first.
		const maxPrefix = 1 << 20
		f.stop(j.layer.anchor, LimitBytes)
		f.budget.bytes -= share / 2
		if out = slices.Clone(out[:min(share/2, maxPrefix)]); !inflates {
			j.data = out
		}
	default:
		f.budget.bytes -= len(out)
	}
	j.deferred = false
	switch {
	case len(j.steps) == 0:
		b.unwrap(f, j.layer, out)
	case inflates:
		b.advance(j, out)
	case j.steps[0] == value.StepUTF16:
		out, _ = apply(value.StepUTF16, out, 0)
		b.advance(j, out)
	default:
		return j, true
	}
	return j, false
}

// advance takes a job past a step that gave out.
func (b *batch) advance(j job, out []byte) {
	// A run that starts like an image was not probed further. If it is no image after all, it is now.
	if carrier, ok := blob.CarrierOf(out); ok && carrier.Sound < len(out) && j.steps[0] == ops.DecodeBase64JS && len(j.steps) == 1 {
		for _, r := range blob.Shifted(nil, j.data[:blob.RunLen(j.data)]) {
			b.submit(job{j.file, j.layer, j.data[r.Start:r.End], j.steps, false})
		}
	}
	if j.data, j.steps = out, j.steps[1:]; len(j.steps) > 0 {
		b.jobs = append(b.jobs, j)
		return
	}
	b.unwrap(j.file, j.layer, out)
}
