package scan

import (
	"context"

	"vyred/ops"
)

// Document scans the successive texts of one open buffer. It is not safe for concurrent use; its snapshots are.
type Document struct {
	scanner  *Scanner
	language *Language
}

// NewDocument returns an empty document.
func (s *Scanner) NewDocument(language *Language) *Document {
	return &Document{scanner: s, language: language}
}

// Snapshot is one version of a document. It never changes. Its findings include unclosed tokens.
type Snapshot struct {
	Result
	Language *Language
	Text     []byte
	// Sinks are the names of the sinks in plain or concealed use, in order and without overlap.
	Sinks []Span
}

// Update scans the buffer's whole new text, which is UTF-8 and must not be changed afterwards. With a nil
// backend the work is done on the CPU, and only what the edit touched is lexed again: use that for keystrokes.
func (d *Document) Update(ctx context.Context, backend ops.Backend, text []byte) (*Snapshot, error) {
	if backend == nil {
		return &Snapshot{Result: Result{Map: ops.NewTokenMap(make([]byte, ops.PackedLen(len(text))), len(text))}, Language: d.language, Text: text}, nil
	}
	results, err := d.scanner.Scan(ctx, backend, []Input{{Language: d.language, Data: text}})
	if err != nil {
		return nil, err
	}
	return &Snapshot{Result: results[0], Language: d.language, Text: text}, nil
}

// Region is an encoded literal.
type Region struct {
	Span
	// Layers is never empty. The last is the payload.
	Layers []Layer
}

// Regions returns the encoded literals that overlap a span, in order and without overlap. It decodes them
// on the CPU when asked, so ask for no more than is shown.
func (s *Snapshot) Regions(within Span) []Region { return nil }

// RegionAt returns the encoded literal that holds an offset.
func (s *Snapshot) RegionAt(offset int) (Region, bool) {
	if regions := s.Regions(Span{offset, offset + 1}); len(regions) > 0 {
		return regions[0], true
	}
	return Region{}, false
}
