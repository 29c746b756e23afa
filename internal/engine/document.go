package engine

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"sync"

	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// Document scans the successive texts of one open buffer. It is not safe for concurrent use; its snapshots are.
type Document struct {
	engine   *Engine
	language *Language
	lexer    *cpu.Document
	// What is known of the last text that the lexer saw.
	length  int
	matches []ops.Match
	memory  lex.Memory
	own     []ops.Match
	// judged is nil if the next text must be judged whole.
	judged *judged
}

// NewDocument returns an empty document.
func (e *Engine) NewDocument(language *Language) *Document {
	return &Document{engine: e, language: language}
}

// Snapshot is one version of a document. It never changes. Its findings include unclosed tokens.
type Snapshot struct {
	Result
	Language *Language
	Text     []byte
	// Sinks are the names of the sinks in plain or concealed use, in order and without overlap.
	Sinks []Span
	// IsRevised says that only the candidates around an edit were judged.
	IsRevised bool

	attested func() *Report
	engine   *Engine
	regions  []region
	origins  []origin
}

// Update scans the buffer's whole new text, which is UTF-8 and must not be changed afterwards. With a nil backend the work is done on the
// CPU, and only what the edit can have changed is lexed and judged again: use that for keystrokes.
func (d *Document) Update(ctx context.Context, backend ops.Backend, text []byte) (*Snapshot, error) {
	s, err := d.Draft(ctx, backend, text)
	if err == nil {
		s.Report = *s.Attested()
	}
	return s, err
}

// Draft is Update, but may leave the findings' Evidence and SeedIsWhole zero, since those can take a pass over the whole text.
func (d *Document) Draft(ctx context.Context, backend ops.Backend, text []byte) (*Snapshot, error) {
	s := &Snapshot{Language: d.language, Text: text, engine: d.engine}
	u := s.newUnit()
	source, isKeystroke := d.engine.source(u), backend == nil && d.language.Op != ""
	b := d.engine.newBatch(ctx, cmp.Or[ops.Backend](backend, cpu.New()))
	b.own = d.own
	var f *file
	if isKeystroke {
		if err := d.relex(s, source); err != nil {
			return nil, err
		}
		f = d.judge(b, s)
	} else if tokens := b.tokenize([]ops.Source{source}, func(int) *Language { return d.language }); b.err == nil {
		s.Map, s.HostBytes, f = tokens[0].Map, tokens[0].HostBytes, u.file
		b.checkFile(u, s.Map, tokens[0].Matches)
		b.err = b.drain([]*file{f})
		f.regions = outermost(f.regions)
	}
	if d.own = b.own; b.err != nil {
		return nil, b.err
	}
	u = s.unitOf(f)
	defer u.Release()
	if u.batch = b; isKeystroke {
		u.Remember(&d.memory)
		f.breaks = u.List("\n", u.lineBreaks)
	}
	u.reportUnclosed()
	if err := b.spot([]Input{{Language: d.language, Data: text}}, func(int) (*file, ops.TokenMap) { return f, s.Map }); err != nil {
		return nil, err
	}
	s.finish(f)
	return s, nil
}

// Prepare makes the next keystroke faster. Call it when there is nothing else to do.
func (d *Document) Prepare() {
	if d.lexer != nil {
		d.lexer.Prepare()
	}
}

// newUnit returns the unit of a new file for the snapshot's text.
func (s *Snapshot) newUnit() *Unit {
	f := newFile(s.Text, &s.Report)
	f.keepRegions = true
	return s.unitOf(&f)
}

func (s *Snapshot) unitOf(f *file) *Unit {
	u := f.unit(s.Language)
	u.Source = lex.New(s.Text, s.Map, &s.Language.Syntax)
	return &u
}

func (s *Snapshot) finish(f *file) {
	f.settleFindings()
	attest := sync.OnceFunc(func() { f.attest(module{language: s.Language, tokens: s.Map}) })
	// What an error rests on decides which other files are asked for.
	if slices.ContainsFunc(f.allFindings(), func(found *finding) bool { return found.Severity == rules.Error }) {
		attest()
	}
	f.writeReport(s.Text)
	s.Sinks, s.regions, s.origins, f.breaks = f.sinks, f.regions, f.origins, nil
	draft := s.Report
	s.attested = sync.OnceValue(func() *Report {
		attest()
		draft.Findings = withEvidence(draft.Findings, &f.findings)
		if draft.Facts != nil {
			draft.Facts = new(*draft.Facts)
			draft.Facts.Conditional = withEvidence(draft.Facts.Conditional, &f.observed.conditional)
		}
		return &draft
	})
}

// withEvidence returns a copy of the findings that were reported from a list.
func withEvidence(reported []Finding, list *findings) []Finding {
	reported = slices.Clone(reported)
	for i := range reported {
		reported[i].Evidence, reported[i].SeedIsWhole = list.kept[i].Evidence, list.kept[i].SeedIsWhole
	}
	return reported
}

// Attested returns the snapshot's report with the evidence of each finding.
func (s *Snapshot) Attested() *Report { return s.attested() }

// relex gives a snapshot its map, and brings all that is kept of the text up to date.
func (d *Document) relex(s *Snapshot, source ops.Source) (err error) {
	if d.lexer == nil {
		if d.lexer, err = cpu.NewDocument(d.language.Op); err != nil {
			return err
		}
	}
	s.Map, s.HostBytes = d.lexer.Update(s.Text), len(s.Text)
	from, to := d.lexer.Changed()
	shift := len(s.Text) - d.length
	d.length = len(s.Text)
	d.memory.Edit(s.Map, from, to, shift)
	if d.rematch(s.Text, s.Map, source.Patterns, from, to, shift); d.judged != nil && (from < to || shift != 0) {
		d.judged.follow(from, to, shift)
	}
	return nil
}

// judge returns the unfinished file of a snapshot. It goes through the whole text only if it must.
func (d *Document) judge(b *batch, s *Snapshot) *file {
	u := s.newUnit()
	if u.Remember(&d.memory); d.judged != nil {
		if f := d.judged.revise(b, u, d.matches); f != nil {
			s.IsRevised = true
			return f
		}
		u = s.newUnit()
		u.Remember(&d.memory)
	}
	f, checker, whole := u.file, d.engine.compiled(d.language).checker, &judged{source: lex.New(s.Text, s.Map, &s.Language.Syntax), file: u.file}
	rules := func(own []ops.Match) { checker.Check(u, own) }
	if reviser, ok := checker.(Reviser); ok {
		f.trail = lex.NewTrail(len(s.Text))
		u.Trail, rules = f.trail, func(own []ops.Match) { whole.memo = reviser.Remember(u, own) }
	}
	f.plain++
	b.checkWith(u, d.matches, rules)
	f.plain--
	b.err = b.drain([]*file{f})
	if f.regions, d.judged = outermost(f.regions), nil; b.err != nil || whole.memo == nil || !f.isReusable() {
		return f
	}
	d.judged = whole
	return f.moved(s.Text, &s.Report, Edit{})
}

// rematch brings the matches up to date by searching only around [from, to), where the text or its classes changed.
func (d *Document) rematch(text []byte, tokens ops.TokenMap, patterns *ops.Patterns, from, to, shift int) {
	// A match depends on no byte farther than this from its start.
	const reach = ops.MaxPatternLen + 2
	from, to = max(0, from-reach), min(len(text), to+reach)
	// The window starts on a whole byte of the map.
	start, end := max(0, from-reach)&^1, min(len(text), (to+reach)&^1)
	window := ops.NewTokenMap(tokens.Packed()[start/2:ops.PackedLen(end)], end-start)

	first, rest := indexOf(d.matches, from), indexOf(d.matches, to-shift)
	for i := range d.matches[rest:] {
		d.matches[rest+i].Start += int32(shift)
	}
	found := cpu.Match(nil, text[start:end], window, patterns)
	for i := range found {
		found[i].Start += int32(start)
	}
	d.matches = slices.Replace(d.matches, first, rest, found[indexOf(found, from):indexOf(found, to)]...)
}

// indexOf returns how many matches start before an offset.
func indexOf(matches []ops.Match, offset int) int {
	return sort.Search(len(matches), func(i int) bool { return int(matches[i].Start) >= offset })
}

// reportUnclosed adds the findings that only an open buffer gets.
func (u *Unit) reportUnclosed() {
	if u.Language.Unclosed == nil {
		return
	}
	for _, token := range u.Language.Unclosed(&u.Source) {
		// The first line is enough to show where it starts.
		if end := strings.IndexAny(u.Text[token.Start:token.End], "\r\n"); end > 0 {
			token.End = token.Start + end
		}
		u.Report(rules.Fact{Row: rules.Seen(rules.RuleUnclosedToken), Span: token.Span, Name: "this " + token.What + " is never closed"})
	}
}
