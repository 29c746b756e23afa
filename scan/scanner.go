// Package scan turns bytes into a token map and findings. It knows nothing of files or editors.
package scan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/rules"
	"vyred/ops"
)

// Limits on the work that one file can cause.
const (
	// MaxFileSize is the size of the largest input.
	MaxFileSize = ops.MaxInput
	// MaxLayers is how many encodings deep a payload is followed.
	MaxLayers = engine.MaxLayers
	// MaxFindings is how many findings a Report holds. It counts the rest.
	MaxFindings = engine.MaxFindings
	// MaxDecodedText bounds Finding.Decoded.
	MaxDecodedText = engine.MaxDecodedText
)

// Options configures a Scanner.
type Options struct {
	Sinks      []Sink
	Sanitizers []Sanitizer
}

// Scanner holds compiled rules. It is safe for concurrent use. Backends cache what they compile for a Scanner, so make
// one per configuration, not one per file.
type Scanner struct {
	engine *engine.Engine
	recipe string
}

// New returns a scanner, or the error of the first invalid sink or sanitizer.
func New(options Options) (*Scanner, error) {
	var own []*rules.Row
	for _, sink := range options.Sinks {
		if err := sink.Validate(); err != nil {
			return nil, err
		}
		own = append(own, sink.rows()...)
	}
	for _, sanitizer := range options.Sanitizers {
		if err := sanitizer.Validate(); err != nil {
			return nil, err
		}
		own = append(own, sanitizer.rows()...)
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v", Options{append([]Sink{}, options.Sinks...), append([]Sanitizer{}, options.Sanitizers...)}))
	return &Scanner{engine.NewEngine(own, Languages), fmt.Sprintf("report%d.%x", engine.ReportVersion, digest[:12])}, nil
}

// Scan returns one result per input, in order. It works on the calling goroutine, and calls the backend a few times
// per layer of encoding for the whole batch. A nil backend is the CPU. It fails only if the backend does or ctx ends.
func (s *Scanner) Scan(ctx context.Context, backend ops.Backend, inputs []Input) ([]Result, error) {
	return s.engine.Scan(ctx, orCPU(backend), inputs)
}

// NewDocument returns an empty document, which scans the successive texts of one buffer.
func (s *Scanner) NewDocument(language *Language) *Document { return s.engine.NewDocument(language) }

func orCPU(backend ops.Backend) ops.Backend {
	if backend == nil {
		return cpu.New()
	}
	return backend
}

// Recipe names all that a Result depends on beside the build of vyred, the input's bytes and the Name of its language.
func (s *Scanner) Recipe() string { return s.recipe }

var peeler = sync.OnceValue(func() *engine.Engine { return engine.NewEngine(nil, nil) })

// Peel takes every layer off a blob: bare encoded text, a quoted literal, a data URI, a JWT, or a
// JavaScript expression that decodes constants. It fails only if the backend does or ctx ends.
func Peel(ctx context.Context, backend ops.Backend, blob []byte) (Peeled, error) {
	return peeler().Peel(ctx, orCPU(backend), JavaScript, blob)
}
