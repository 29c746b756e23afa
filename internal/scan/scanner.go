// Package scan turns bytes into a token map and findings. It knows nothing of files or editors.
package scan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"

	"vyred/ops"
)

// Limits on the work that one file can cause.
const (
	// MaxFileSize is the size of the largest input.
	MaxFileSize = ops.MaxInput
	// MaxLayers is how many encodings deep a payload is followed.
	MaxLayers = 16
)

// rulesVersion changes whenever the same input may give another Report.
const rulesVersion = 1

// Sink is a function of the user's own whose calls are to be reported.
type Sink struct {
	// Name is a function, "runScript", a member of a named object, "db.raw", or a method of any, "*.unsafeHTML".
	Name string
	// Rule is the ID of its findings: a built-in one, or a new one in lower case with dashes.
	Rule string
	// Message may be empty.
	Message string
	// Severity is that of a plain call. Off stands for Warning.
	Severity Severity
	// Languages holds Language names. Empty means all; "javascript" takes in TypeScript.
	Languages []string
	// RunsCode says that the first argument is run as code.
	RunsCode bool
}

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

// Scanner holds compiled rules. It is safe for concurrent use. Backends cache what they compile for a
// Scanner, so make one per configuration, not one per file.
type Scanner struct {
	recipe string
}

// New returns a scanner, or the error of the first invalid sink.
func New(options Options) (*Scanner, error) {
	for _, sink := range options.Sinks {
		if err := sink.Validate(); err != nil {
			return nil, err
		}
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v", append([]Sink{}, options.Sinks...)))
	return &Scanner{recipe: fmt.Sprintf("rules%d.report%d.%x", rulesVersion, reportVersion, digest[:12])}, nil
}

// Recipe names all that a Result depends on beside the input's bytes and the Name of its language.
func (s *Scanner) Recipe() string { return s.recipe }

// Input is a file to scan.
type Input struct {
	Language *Language
	// Data is the file as stored, at most MaxFileSize bytes. Scan neither changes nor keeps it.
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
func (s *Scanner) Scan(ctx context.Context, backend ops.Backend, inputs []Input) ([]Result, error) {
	sources := make([]ops.Source, len(inputs))
	for i, in := range inputs {
		sources[i] = ops.Source{Op: in.Language.Op, Text: Text(in.Data), Into: in.Into}
	}
	tokens, err := backend.Tokenize(ctx, sources)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(inputs))
	for i, t := range tokens {
		results[i] = Result{Map: t.Map, HostBytes: t.HostBytes}
	}
	return results, nil
}
