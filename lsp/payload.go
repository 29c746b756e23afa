package lsp

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

// maxDump bounds the bytes of one reply's hex dumps, which are five times that size.
const (
	maxDump   = 16 << 20
	limitDump = "a hex dump stopped at the limit of 16 MiB"
)

// payload is what an encoded literal or a selection holds. It has at least one layer.
type payload struct {
	span scan.Span
	scan.Peeled
	// readAs is the language of text that is code, and isCode says that a finding shows it to be.
	readAs *scan.Language
	isCode bool
}

// payloadAt also finds what is assembled from several literals, which only a finding tells of.
func payloadAt(a *workspace.Analysis, offset int) (*payload, bool) {
	// A region leaves out its quotes, where a cursor often stands.
	if s := a.Snapshot; offset < len(s.Text) && s.Map.At(offset) == ops.String {
		if near := s.Regions(scan.Span{Start: max(0, offset-1), End: min(offset+2, len(s.Text))}); len(near) == 1 {
			offset = min(max(offset, near[0].Start), near[0].End-1)
		}
	}
	region, ok := a.Snapshot.RegionAt(offset)
	if !ok {
		return nil, false
	}
	hidesFinding := slices.ContainsFunc(a.Snapshot.Findings, func(f scan.Finding) bool {
		return f.Start <= offset && offset < f.End && len(f.Chain) > 0
	})
	return &payload{region.Span, region.Peeled, region.Language, hidesFinding || region.Runs}, true
}

// language is for colouring a layer, and nil unless that is known to be code that editors have a name for.
func (p *payload) language(layer scan.Layer, holdsMore bool) *scan.Language {
	switch {
	case layer.Kind != scan.KindText || layer.Wraps:
	case json.Valid(layer.Bytes):
		return scan.JSON
	case (p.isCode || holdsMore) && len(p.readAs.EditorIDs) > 0 && len(p.readAs.Extensions) > 0:
		return p.readAs
	}
	return nil
}

// holdsMore reports whether other layers lie inside one.
func holdsMore(layers []scan.Layer, i int) bool {
	return i+1 < len(layers) && layers[i+1].Depth > layers[i].Depth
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
	// Text is that of the layers that are Shown, and Extension that of the first of them.
	Text      string `json:"text"`
	Extension string `json:"extension"`
	Limit     string `json:"limit,omitzero"`
}

type decodedLayer struct {
	Op    string `json:"op"`
	Kind  string `json:"kind"`
	Size  int    `json:"size"`
	Depth int    `json:"depth"`
	// Role is one of roleWrapper, roleShown and roleDeeper.
	Role string `json:"role"`
	// Text is a hex dump if the layer is not text.
	Text string `json:"text"`
	// Extension is that of a file name that would give Text its colours.
	Extension string `json:"extension"`
}

// What a layer is to a reader: only the next one's encoding, the first of its payload that is more, or one inside that.
const (
	roleWrapper = "wrapper"
	roleShown   = "shown"
	roleDeeper  = "deeper"
)

func (p *payload) result() *decoded {
	result, room := &decoded{Limit: p.Limit}, maxDump
	var shown []string
	for _, layers := range p.Payloads() {
		first := layers.Shown()
		for i, layer := range layers {
			entry := decodedLayer{
				Op: string(layer.Op), Kind: layer.Kind, Size: len(layer.Bytes), Depth: layer.Depth, Role: roleDeeper, Extension: ".txt",
			}
			if language := p.language(layer, holdsMore(layers, i)); language != nil {
				entry.Extension = language.Extensions[0]
			}
			if layer.Kind == scan.KindText {
				entry.Text = strings.ToValidUTF8(string(layer.Bytes), "\uFFFD")
			} else {
				dumped := min(len(layer.Bytes), room)
				entry.Text, room = hex.Dump(layer.Bytes[:dumped]), room-dumped
				if more := len(layer.Bytes) - dumped; more > 0 {
					entry.Text += "… " + report.Count(more, "more byte") + "\n"
					result.Limit = cmp.Or(result.Limit, limitDump)
				}
			}
			if layer.Wraps {
				entry.Role = roleWrapper
			} else if i == first {
				entry.Role, result.Extension, shown = roleShown, cmp.Or(result.Extension, entry.Extension), append(shown, entry.Text)
			}
			result.Layers = append(result.Layers, entry)
		}
	}
	result.Text = strings.Join(shown, "\n\n")
	return result
}

// document is Text with all that a plugin would show around it, for a client that can only open a file.
func (d *decoded) document() string {
	var text strings.Builder
	if d.Limit != "" {
		fmt.Fprintf(&text, "──── vyred: this is not all: %s ────\n\n", d.Limit)
	}
	text.WriteString(d.Text)
	var steps []string
	for _, layer := range d.Layers {
		if steps = append(steps[:layer.Depth], layer.Op); layer.Role == roleDeeper {
			fmt.Fprintf(&text, "\n\n──── vyred: deeper, by %s ────\n\n%s", strings.Join(steps, " → "), layer.Text)
		}
	}
	return text.String()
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
		return reply(ctx, &payload{Peeled: peeled, readAs: scan.JavaScript})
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
