// Package scan turns bytes into a token map and findings. It knows nothing of files or editors.
package scan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"

	"vyred/internal/engine"
	"vyred/internal/lang/web"
	"vyred/ops"
)

// Limits on the work that one file can cause.
const (
	// MaxFileSize is the size of the largest input.
	MaxFileSize = ops.MaxInput
	// MaxLayers is how many encodings deep a payload is followed.
	MaxLayers = engine.MaxLayers
	// MaxDecodedText bounds Finding.Decoded.
	MaxDecodedText = engine.MaxDecodedText
)

// rulesVersion changes whenever the same input may give another Report.
const rulesVersion = 4

// Sink is a function of the user's own whose calls are to be reported.
type Sink engine.Sink

var (
	sinkName = regexp.MustCompile(`^(\*\.)?([A-Za-z_$][\w$]*\.)*[A-Za-z_$][\w$]{0,31}$`)
	ruleName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
)

// Validate says what is wrong with a sink, if anything.
func (s Sink) Validate() error {
	if !sinkName.MatchString(s.Name) {
		return fmt.Errorf("sink name %q is not like run, db.raw or *.unsafeHTML, with at most %d characters in its last part", s.Name, ops.MaxPatternLen)
	}
	if !ruleName.MatchString(s.Rule) {
		return fmt.Errorf("rule ID %q is not lower-case words joined by dashes", s.Rule)
	}
	for _, name := range s.Languages {
		if LanguageByID(name) == nil {
			return fmt.Errorf("unknown language %q", name)
		}
	}
	return nil
}

// Options configures a Scanner.
type Options struct {
	Sinks []Sink
}

// Scanner holds compiled rules, and offers the engine's Scan and NewDocument. It is safe for concurrent use.
// Backends cache what they compile for a Scanner, so make one per configuration, not one per file.
type Scanner struct {
	*engine.Engine
	recipe string
}

// New returns a scanner, or the error of the first invalid sink.
func New(options Options) (*Scanner, error) {
	sinks := make([]engine.Sink, len(options.Sinks))
	for i, sink := range options.Sinks {
		if err := sink.Validate(); err != nil {
			return nil, err
		}
		sinks[i] = engine.Sink(sink)
		sinks[i].Severity, sinks[i].Languages = cmp.Or(sink.Severity, Warning), nil
		for _, id := range sink.Languages {
			sinks[i].Languages = append(sinks[i].Languages, LanguageByID(id).Name)
		}
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v", sinks))
	e := engine.NewEngine(sinks, web.HTML)
	e.Interpreted = Languages
	return &Scanner{
		Engine: e,
		recipe: fmt.Sprintf("rules%d.report%d.%x", rulesVersion, engine.ReportVersion, digest[:12]),
	}, nil
}

// Recipe names all that a Result depends on beside the input's bytes and the Name of its language.
func (s *Scanner) Recipe() string { return s.recipe }

var peeler = engine.NewEngine(nil, nil)

// Peel takes every layer off a blob: bare encoded text, a quoted literal, a data URI, a JWT, or a
// JavaScript expression that decodes constants. It fails only if the backend does or ctx ends.
func Peel(ctx context.Context, backend ops.Backend, blob []byte) (Peeled, error) {
	return peeler.Peel(ctx, backend, JavaScript, blob)
}
