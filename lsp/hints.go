package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"vyred/internal/report"
	"vyred/internal/workspace"
	"vyred/ops"
	"vyred/scan"
)

const (
	hintRunes = 40
	// maxMarks bounds the inlay hints or encoded ranges of one reply. One minified line may hold a whole file.
	maxMarks = 1000
)

// rangeParams are those of textDocument/inlayHint and vyred/encodedRanges.
type rangeParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Range        protocol.Range                  `json:"range"`
}

func (s *session) withRegions(params *rangeParams, reply func(*revision, *scan.Snapshot, []scan.Region) any) (any, error) {
	return s.withAnalysis(params.TextDocument.URI, func(_ context.Context, r *revision, a *workspace.Analysis) (any, error) {
		span, err := r.span(params.Range)
		if err != nil {
			return nil, err
		}
		regions := a.Snapshot.Regions(span)
		return reply(r, a.Snapshot, regions[:min(len(regions), maxMarks)]), nil
	})
}

func (s *session) encodedRanges(params *rangeParams) (any, error) {
	return s.withRegions(params, func(r *revision, _ *scan.Snapshot, regions []scan.Region) any {
		ranges := make([]protocol.Range, len(regions))
		for i, region := range regions {
			ranges[i] = r.rangeOf(region.Span)
		}
		return ranges
	})
}

func (s *session) inlayHint(params *rangeParams) (any, error) {
	hints := []protocol.InlayHint{}
	if !s.settings.current.Load().InlayHints {
		return hints, nil
	}
	return s.withRegions(params, func(r *revision, snapshot *scan.Snapshot, regions []scan.Region) any {
		ration := s.rationFor(snapshot.Text)
		for _, region := range regions {
			// Hashes and keys decode to noise, which is not worth a hint.
			if shown := region.Layers[scan.Payload(region.Layers).Shown()]; shown.Kind != scan.KindBinary && ration.allows(region.End, true) {
				hints = append(hints, protocol.InlayHint{
					Position: r.position(pastQuote(snapshot, region.End)), Label: protocol.String("→ " + hintLabel(shown)), PaddingLeft: new(true),
				})
			}
		}
		return hints
	})
}

// pastQuote keeps a hint from showing up inside its literal.
func pastQuote(snapshot *scan.Snapshot, offset int) int {
	const longestQuote = len(`"""`)
	if offset < len(snapshot.Text) && snapshot.Map.At(offset) == ops.String {
		if end := snapshot.Map.RunEnd(offset); end-offset <= longestQuote {
			return end
		}
	}
	return offset
}

func hintLabel(layer scan.Layer) string {
	if layer.Kind != scan.KindText {
		return layer.Kind
	}
	head := clip(layer.Bytes, 8*hintRunes)
	label := []rune(report.Escape(strings.Join(strings.Fields(head), " ")))
	if len(label) > hintRunes || len(head) < len(layer.Bytes) {
		return string(label[:min(len(label), hintRunes-1)]) + "…"
	}
	return string(label)
}

// clip cuts text to at most n bytes, between characters.
func clip(text []byte, n int) string {
	if len(text) <= n {
		return string(text)
	}
	for back := 0; back < 3 && text[n]&0xC0 == 0x80; back++ {
		n--
	}
	return string(text[:n])
}
