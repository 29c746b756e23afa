package engine

import (
	"context"
	"slices"
	"sync"

	"vyred/internal/blob"
	"vyred/ops"
)

// MaxLayers is how many encodings deep a payload is followed.
const MaxLayers = 16

// Engine holds compiled rules. It is safe for concurrent use.
type Engine struct {
	// Interpreted holds the languages in which a command line can have code run. It is set before the first scan.
	Interpreted []*Language

	sinks     []Sink
	markup    *Language
	languages sync.Map // *Language to *compiled
}

// NewEngine returns an engine with the user's sinks, whose Languages hold Names. Decoded data that starts
// with a tag is also read in the markup language, unless that is nil.
func NewEngine(sinks []Sink, markup *Language) *Engine { return &Engine{sinks: sinks, markup: markup} }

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
	c := &compiled{checker: l.Compile(slices.DeleteFunc(slices.Clone(e.sinks), func(s Sink) bool {
		return len(s.Languages) > 0 && !slices.Contains(s.Languages, l.Name) && !slices.Contains(s.Languages, l.payloads().Name)
	}))}
	literals := slices.Clone(c.checker.Patterns())
	c.own = uint32(len(literals))
	for _, t := range commonTriggers {
		literals = append(literals, t.Pattern)
	}
	c.source = ops.Patterns{Literals: literals, EncodedLen: blob.MinRun, EncodedClasses: data}
	// A layer need not be code, so an encoded run may stand anywhere in it.
	c.layer = ops.Patterns{Literals: literals, EncodedLen: blob.MinRun, EncodedClasses: ops.AnyClass}
	stored, _ := e.languages.LoadOrStore(l, c)
	return stored.(*compiled)
}

func (c *compiled) patternsFor(u *Unit) *ops.Patterns {
	if u.Stored() {
		return &c.layer
	}
	return &c.source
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
}

// Scan returns one result per input, in order. It works on the calling goroutine, and calls the backend a few
// times per layer of encoding for the whole batch. It fails only if the backend does or ctx ends.
func (e *Engine) Scan(ctx context.Context, backend ops.Backend, inputs []Input) ([]Result, error) {
	sources := make([]ops.Source, len(inputs))
	for i, in := range inputs {
		sources[i] = ops.Source{Op: in.Language.Op, Text: Text(in.Data), Patterns: &e.compiled(in.Language).source, Into: in.Into}
	}
	tokens, err := tokenize(ctx, backend, sources, func(i int) *Language { return inputs[i].Language })
	if err != nil {
		return nil, err
	}
	results, files := make([]Result, len(inputs)), make([]file, len(inputs))
	b, u := &batch{engine: e}, new(Unit)
	for i, in := range inputs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		text := sources[i].Text
		results[i].Map, results[i].HostBytes = tokens[i].Map, tokens[i].HostBytes
		if len(text) != len(in.Data) && len(text) > 0 {
			results[i].HostBytes = int(int64(tokens[i].HostBytes) * int64(len(in.Data)) / int64(len(text)))
		}
		files[i] = newFile(text, &results[i].Report)
		*u = Unit{Language: in.Language, file: &files[i]}
		u.Bytes = text
		b.check(u, tokens[i].Map, tokens[i].Matches)
	}
	if err := b.drain(ctx, backend); err != nil {
		return nil, err
	}
	for i := range files {
		files[i].finish(inputs[i].Data)
	}
	return results, nil
}
