package lsp

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"vyred/internal/report"
	"vyred/internal/workspace"
	"vyred/ops"
	"vyred/scan"
)

// decodedScheme is that of the documents in which a plugin shows payloads.
const decodedScheme = "vyred-decoded"

// maxDump bounds a hex dump, which is five times the size of its bytes.
const maxDump = 16 << 20

// payload is what an encoded literal holds.
type payload struct {
	span scan.Span
	// layers is never empty.
	layers []scan.Layer
	// language is for colouring, and nil unless the payload is known to be code that editors have a name for.
	language *scan.Language
	limit    string
}

func (p *payload) last() scan.Layer { return p.layers[len(p.layers)-1] }

// payloadAt also finds what is assembled from several literals, which only a finding tells of.
func payloadAt(a *workspace.Analysis, offset int) (*payload, bool) {
	// A region leaves out its quotes, where a cursor often stands.
	if s := a.Snapshot; offset < len(s.Text) && s.Map.At(offset) == ops.String {
		if near := s.Regions(scan.Span{Start: max(0, offset-1), End: min(offset+2, len(s.Text))}); len(near) == 1 {
			offset = min(max(offset, near[0].Start), near[0].End-1)
		}
	}
	var hidden *scan.Finding
	for i := range a.Snapshot.Findings {
		if f := &a.Snapshot.Findings[i]; f.Start <= offset && offset < f.End && len(f.Chain) > 0 && f.Decoded != "" {
			hidden = f
			break
		}
	}
	found, readAs := &payload{}, a.Snapshot.Language
	if region, ok := a.Snapshot.RegionAt(offset); ok && (hidden == nil || len(region.Layers) >= len(hidden.Chain)) {
		found.span, found.layers, readAs = region.Span, region.Layers, region.Language
	} else if hidden != nil {
		found.span = hidden.Span
		for _, step := range hidden.Chain {
			found.layers = append(found.layers, scan.Layer{Op: step, Kind: scan.KindText})
		}
		found.layers[len(found.layers)-1].Bytes = []byte(hidden.Decoded)
	} else {
		return nil, false
	}
	switch last := found.last(); {
	case last.Kind != scan.KindText:
	case json.Valid(last.Bytes):
		found.language = scan.JSON
	case hidden != nil && readAs != nil && len(readAs.EditorIDs) > 0 && len(readAs.Extensions) > 0:
		found.language = readAs
	}
	return found, true
}

// decodeParams name either a text or a position.
type decodeParams struct {
	Text         *string                         `json:"text,omitzero"`
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Position     protocol.Position               `json:"position"`
}

// decoded is the result of vyred/decode.
type decoded struct {
	Layers []decodedLayer `json:"layers"`
	// Text is the last layer, or a hex dump of it if it is not text.
	Text string `json:"text"`
	// Extension is that of a file name that would give Text its colours.
	Extension string `json:"extension"`
	Limit     string `json:"limit,omitzero"`
}

type decodedLayer struct {
	Op   string `json:"op"`
	Kind string `json:"kind"`
}

func (p *payload) result() *decoded {
	result := &decoded{Extension: ".txt", Limit: p.limit}
	for _, layer := range p.layers {
		result.Layers = append(result.Layers, decodedLayer{string(layer.Op), layer.Kind})
	}
	if p.language != nil {
		result.Extension = p.language.Extensions[0]
	}
	last := p.last()
	if last.Kind == scan.KindText {
		result.Text = strings.ToValidUTF8(string(last.Bytes), "\uFFFD")
		return result
	}
	result.Text = hex.Dump(last.Bytes[:min(len(last.Bytes), maxDump)])
	if more := len(last.Bytes) - maxDump; more > 0 {
		result.Text += "… " + report.Count(more, "more byte") + "\n"
	}
	return result
}

func (s *session) decode(params *decodeParams) (any, error) {
	return s.withPayload(params, func(_ context.Context, p *payload) (any, error) {
		if p == nil {
			return nil, nil
		}
		return p.result(), nil
	})
}

// withPayload passes nil to reply if nothing is encoded.
func (s *session) withPayload(params *decodeParams, reply func(context.Context, *payload) (any, error)) (any, error) {
	if params.Text == nil {
		return s.withAnalysis(params.TextDocument.URI, func(ctx context.Context, r *revision, a *workspace.Analysis) (any, error) {
			found, _ := payloadAt(a, r.offset(params.Position))
			return reply(ctx, found)
		})
	}
	return answer(func(ctx context.Context) (any, error) {
		_, current := s.engine.current()
		peeled, err := scan.Peel(ctx, current, []byte(*params.Text))
		if err != nil {
			return nil, err
		}
		if len(peeled.Layers) == 0 {
			return reply(ctx, nil)
		}
		return reply(ctx, &payload{layers: peeled.Layers, limit: peeled.Limit})
	}), nil
}

// payloadFolder holds payloads for clients that can only open files. It is private, and gone with the session.
type payloadFolder struct {
	mu    sync.Mutex
	dir   string
	files int
}

// write names every file .txt, so that nothing takes it for a program.
func (f *payloadFolder) write(text string) (path string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dir == "" {
		if f.dir, err = os.MkdirTemp("", "vyred-decoded-"); err != nil {
			return "", err
		}
	}
	f.files++
	path = filepath.Join(f.dir, fmt.Sprintf("decoded-%d.txt", f.files))
	return path, os.WriteFile(path, []byte(text), 0o400)
}

func (f *payloadFolder) remove() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dir != "" {
		_ = os.RemoveAll(f.dir) // What stays is in the system's temporary folder.
	}
}
