package engine

import (
	"context"
	"runtime"
	"slices"

	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/ops"
)

// run is what all the batches of one call share.
type run struct {
	engine *Engine
	ctx    context.Context
	// backend is nil if only the texts that are handed to check are of interest.
	backend ops.Backend
	err     error
}

// halted reports whether further work is to be dropped.
func (r *run) halted() bool { return r.err != nil || r.backend == nil }

// batch works off the queues of files, in rounds. Its slices are storage that one round leaves to the next.
type batch struct {
	*run
	// checking is the unit whose rules are running, and inner the batch that makes room while they wait.
	checking *Unit
	inner    *batch

	jobs    []job
	regions [][]byte
	units   []Unit
	sources []ops.Source
	// own holds the matches that are handed to a language.
	own    []ops.Match
	common common
}

func (e *Engine) newBatch(ctx context.Context, backend ops.Backend) *batch {
	return &batch{run: &run{engine: e, ctx: ctx, backend: backend}}
}

// fullRound is about how many bytes the files of one round may hold before the next file waits.
const fullRound = 32 << 20

// drain runs rounds until the files have no work left.
func (b *batch) drain(files []*file) error {
	for b.err == nil {
		if files = slices.DeleteFunc(files, func(f *file) bool { return f.empty() && len(f.late) == 0 }); len(files) == 0 {
			return b.ctx.Err()
		}
		count := 0
		for weight := 0; count < len(files) && weight < fullRound; count++ {
			weight += files[count].mayHold()
		}
		b.round(files[:count])
	}
	return b.err
}

// round takes one step of each job of some files, and then checks their units.
func (b *batch) round(files []*file) {
	collectBefore(files)
	b.decode(files)
	collectBefore(files)
	b.units, b.sources = b.units[:0], b.sources[:0]
	for _, f := range files {
		for i := range f.units {
			u := &f.units[i]
			f.weight, f.taken = f.weight-u.weight(), f.taken+u.weight()
			b.sources = append(b.sources, b.engine.source(u))
		}
		b.units = append(b.units, f.units...)
		clear(f.units)
		f.units = f.units[:0]
	}
	tokens := b.tokenize(b.sources, func(i int) *Language { return b.units[i].Language })
	clear(b.sources)
	for i := range tokens {
		u := &b.units[i]
		b.check(u, tokens[i].Map, tokens[i].Matches)
		if u.file.taken -= u.weight(); u.layer == nil {
			u.file.plain--
		}
		*u, tokens[i] = Unit{}, ops.Tokens{}
	}
}

// collectBefore frees what earlier rounds have left, if a file has a huge text waiting. Left to itself, the collector lets
// as much garbage gather as there is live data, which for such a file is a large part of all that it may take.
func collectBefore(files []*file) {
	const huge = 16 << 20
	if slices.ContainsFunc(files, func(f *file) bool { return f.weight >= huge }) {
		runtime.GC()
	}
}

// tokenize is Backend.Tokenize, but maps on the host the languages that have no op. It returns nothing if the run has failed.
func (r *run) tokenize(sources []ops.Source, language func(int) *Language) (tokens []ops.Tokens) {
	if r.err == nil {
		tokens, r.err = tokenize(r.ctx, r.backend, sources, language)
	}
	return tokens
}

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
			tokens[i] = ops.Tokens{Map: m, Matches: cpu.MatchSource(s, m), HostBytes: len(s.Text)}
		} else {
			tokens[i], rest = rest[0], rest[1:]
		}
	}
	return tokens, nil
}

// checkFile is check for the unit of a file's own text.
func (b *batch) checkFile(u *Unit, tokens ops.TokenMap, matches []ops.Match) {
	u.file.plain++
	b.check(u, tokens, matches)
	u.file.plain--
}

// check runs the language's rules and then the common ones on a unit.
func (b *batch) check(u *Unit, tokens ops.TokenMap, matches []ops.Match) {
	u.Source = lex.New(u.Bytes, tokens, &u.Language.Syntax)
	b.checkWith(u, matches, func(own []ops.Match) { b.engine.compiled(u.Language).checker.Check(u, own) })
}

// checkWith is check for a unit that has its Source, with something in place of the language's rules.
func (b *batch) checkWith(u *Unit, matches []ops.Match, rules func(own []ops.Match)) {
	u.batch, b.checking = b, u
	defer u.Release()
	// Scanned text is hostile. If it ever trips a rule, the file must not pass, and the others must go on.
	defer func() {
		if fault := recover(); fault != nil {
			u.stopAtFault(fault)
		}
		u.file.budget.worked += u.Work
		if b.checking, b.common.Unit = nil, nil; cap(b.own) > longList {
			b.own = nil
		}
	}()
	matches = u.affordable(matches)
	c := b.engine.compiled(u.Language)
	own, all := b.split(matches, c.own, !u.Remembers())
	rules(own)
	u.revealLiterals()
	u.noteNames()
	if u.layer == nil && u.place == nil && !u.reread {
		u.followHashbang()
	}
	u.reportUnseenArgument()
	u.stopIfExhausted()
	u.Held = 0
	if u.file.keepRegions && u.place != nil && !u.Hidden() && !u.reread && u.argument == nil {
		u.reportUnclosed()
	}
	if len(own) < len(matches) && !u.Language.Inert {
		u.checkCommon(all, c.own)
	}
}

// longList is how many matches are too many to keep storage for, or to copy without need.
const longList = 1 << 18

// split returns the matches of a language's own patterns, and a list that holds all the others. Of a long list that
// may be changed, only the smaller part is copied.
func (b *batch) split(matches []ops.Match, patterns uint32, mayChange bool) (own, rest []ops.Match) {
	isOwn := func(m ops.Match) bool { return uint32(m.Pattern) < patterns }
	count := 0
	for _, m := range matches {
		if isOwn(m) {
			count++
		}
	}
	switch {
	case count == len(matches):
		return matches, nil
	case mayChange && count > longList && 2*count > len(matches):
		own, rest = matches[:0], make([]ops.Match, 0, len(matches)-count)
		for _, m := range matches {
			if isOwn(m) {
				own = append(own, m)
			} else {
				rest = append(rest, m)
			}
		}
		return own, rest
	}
	b.own = slices.Grow(b.own[:0], count)
	for _, m := range matches {
		if isOwn(m) {
			b.own = append(b.own, m)
		}
	}
	return b.own, matches
}
