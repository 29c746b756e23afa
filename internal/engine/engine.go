package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"vyred/internal/blob"
	"vyred/internal/parallel"
	"vyred/internal/rules"
	"vyred/ops"
)

// Engine holds compiled rules. It is safe for concurrent use.
type Engine struct {
	rows      []*rules.Row
	ruleIDs   map[string]bool
	known     []*Language
	languages sync.Map // *Language to *compiled
	// reveals says that each file's values are kept.
	reveals bool
	spotter Spotter
}

// NewEngine returns an engine with the built-in rows and the user's own. The code that a sink runs is checked if
// it is in one of the languages.
func NewEngine(own []*rules.Row, languages []*Language) *Engine {
	e := &Engine{rows: slices.Concat(rules.Table(), own), ruleIDs: map[string]bool{}, known: languages}
	for _, rule := range rules.Rules {
		e.ruleIDs[rule.ID] = true
	}
	for _, row := range own {
		e.ruleIDs[row.Rule] = true
	}
	return e
}

// named returns the language with a name, or nil. The empty name stands for that of the code around.
func (e *Engine) named(name string, around *Language) *Language {
	if name == "" {
		return around.payloads()
	}
	if i := slices.IndexFunc(e.known, func(l *Language) bool { return l.Name == name }); i >= 0 {
		return e.known[i]
	}
	return nil
}

// compiled is a language's rules and patterns. The first own patterns are the language's, the rest common.
type compiled struct {
	checker       Checker
	own           uint32
	source, layer ops.Patterns
}

func (e *Engine) compiled(l *Language) *compiled {
	if c, ok := e.languages.Load(l); ok {
		return c.(*compiled)
	}
	c := &compiled{checker: l.Compile(slices.DeleteFunc(slices.Clone(e.rows), func(row *rules.Row) bool {
		return row.Language != "" && row.Language != l.Name && row.Language != l.payloads().Name
	}))}
	if e.reveals {
		c.checker = forRevealing(c.checker, e.rows)
	}
	literals := slices.Clone(c.checker.Patterns())
	c.own = uint32(len(literals))
	for _, t := range commonTriggers {
		literals = append(literals, t.Pattern)
	}
	c.source = ops.Patterns{Literals: literals, EncodedLen: blob.MinRun, EncodedClasses: data}
	// A layer need not be code, so an encoded run may stand anywhere in it.
	c.layer = ops.Patterns{Literals: literals, EncodedLen: blob.MinRun, EncodedClasses: ops.AnyClass}
	if e.reveals && l.Op == "" {
		// In a script or a page, a short run need not be a literal of its own.
		c.source.EncodedLen = blob.MinRun / 2
	}
	stored, _ := e.languages.LoadOrStore(l, c)
	return stored.(*compiled)
}

// source returns what a backend needs to tokenize a unit. One match too many shows that there are too many.
func (e *Engine) source(u *Unit) ops.Source {
	c := e.compiled(u.Language)
	source := ops.Source{Op: u.Language.Op, Text: u.Bytes, Patterns: &c.source, EnoughMatches: u.file.budget.matches + 1}
	if u.Stored() {
		source.Patterns = &c.layer
	}
	return source
}

// Input is a file to scan.
type Input struct {
	Language *Language
	// Data is the file as stored, at most ops.MaxInput bytes. Scan neither changes nor keeps it.
	Data []byte
	// Into, if it has the capacity, is used as the storage of the resulting map.
	Into []byte
}

// Result is what a scan finds in one Input. It holds no reference to the input's Data.
type Result struct {
	Report
	// Map has the classes of Text(Data).
	Map ops.TokenMap
	// HostBytes is how many bytes of Data the CPU lexed. A device lexed the rest.
	HostBytes int

	revealed Revealed
}

// Scan returns one result per input, in order. It works on the calling goroutine, and on those that help it on a parallel.Board.
// It calls the backend a few times per layer of encoding for the whole batch, and more often for a file with thousands of layers or scripts.
// It fails only if the backend does or ctx ends.
func (e *Engine) Scan(ctx context.Context, backend ops.Backend, inputs []Input) ([]Result, error) {
	results, files, sources := make([]Result, len(inputs)), make([]file, len(inputs)), make([]ops.Source, len(inputs))
	b, u := e.newBatch(ctx, backend), new(Unit)
	for i, in := range inputs {
		files[i] = newFile(Text(in.Data), &results[i].Report)
		*u = files[i].unit(in.Language)
		sources[i] = e.source(u)
		sources[i].Into = in.Into
	}
	tokens := b.tokenize(sources, func(i int) *Language { return inputs[i].Language })
	err := parallel.Share(ctx, len(tokens), func() func(int) error {
		b, u := e.newBatch(ctx, backend), new(Unit)
		return func(i int) error {
			in, f := inputs[i], &files[i]
			results[i].Map, results[i].HostBytes = tokens[i].Map, tokens[i].HostBytes
			if len(f.text) != len(in.Data) && len(f.text) > 0 {
				results[i].HostBytes = int(int64(tokens[i].HostBytes) * int64(len(in.Data)) / int64(len(f.text)))
			}
			*u = f.unit(in.Language)
			b.checkFile(u, tokens[i].Map, tokens[i].Matches)
			tokens[i].Matches = nil
			return cmp.Or(b.err, ctx.Err())
		}
	})
	if err != nil {
		return nil, err
	}
	all := make([]*file, len(files))
	for i := range files {
		all[i] = &files[i]
	}
	if err := b.drain(all); err != nil {
		return nil, err
	}
	if err := b.spot(inputs, func(i int) (*file, ops.TokenMap) { return &files[i], results[i].Map }); err != nil {
		return nil, err
	}
	finish := func(i int) error {
		files[i].finish(inputs[i].Data, inputs[i].Language, results[i].Map)
		results[i].revealed = files[i].revealed.Revealed
		return nil
	}
	return results, parallel.Share(ctx, len(files), func() func(int) error { return finish })
}
