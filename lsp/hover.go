package lsp

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"vyred/internal/report"
	"vyred/internal/workspace"
	"vyred/ops"
	"vyred/scan"
)

const (
	hoverLines     = 20
	hoverBytes     = 2000
	hoverDumpBytes = 64
	hintRunes      = 40
	// maxMarks bounds the inlay hints or encoded ranges of one reply. One minified line may hold a whole file.
	maxMarks = 1000
)

func (s *session) hover(params *protocol.HoverParams) (any, error) {
	return s.withAnalysis(params.TextDocument.URI, func(_ context.Context, r *revision, a *workspace.Analysis) (any, error) {
		found, ok := payloadAt(a, r.offset(params.Position))
		if !ok {
			return nil, nil
		}
		content := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: found.plainText()}
		if s.client.rendersMarkdown {
			content = &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: found.markdown()}
		}
		return &protocol.Hover{Contents: content, Range: new(r.rangeOf(found.span))}, nil
	})
}

// heading names the layers. It holds no scanned text.
func (p *payload) heading(quote string) string {
	steps := make([]string, len(p.layers))
	for i, layer := range p.layers {
		steps[i] = quote + string(layer.Op) + quote
	}
	last := p.last()
	return fmt.Sprintf("%s (%s, %s)", strings.Join(steps, " → "), last.Kind, report.Size(int64(len(last.Bytes))))
}

// preview returns the start of the payload with every invisible character named, and a note if there is more.
func (p *payload) preview() (text, note string) {
	last := p.last()
	var shown int
	if last.Kind == scan.KindText {
		var lines []string
		for line := range strings.Lines(clip(last.Bytes, hoverBytes)) {
			if len(lines) == hoverLines {
				break
			}
			shown += len(line)
			line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
			lines = append(lines, report.Escape(strings.ReplaceAll(line, "\t", "    ")))
		}
		text = strings.Join(lines, "\n")
	} else {
		shown = min(len(last.Bytes), hoverDumpBytes)
		text = strings.TrimSuffix(hex.Dump(last.Bytes[:shown]), "\n")
	}
	if more := len(last.Bytes) - shown; more > 0 {
		note = "\n\n… " + report.Count(more, "more byte")
	}
	return text, note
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

func (p *payload) plainText() string {
	text, note := p.preview()
	return "Decoded by " + p.heading("") + "\n\n" + text + note
}

// markdown fences the payload with more backticks than any run inside it. Neovim closes a fence at any line
// that starts with three, so such a line is also set off by a mark.
func (p *payload) markdown() string {
	text, note := p.preview()
	longest, run := 2, 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if start := strings.TrimLeft(line, " "); strings.HasPrefix(start, "```") || strings.HasPrefix(start, "~~~") {
			lines[i] = "·" + line
		}
	}
	fence, language := strings.Repeat("`", longest+1), "text"
	if p.language != nil {
		language = p.language.EditorIDs[0]
	}
	return "**Decoded** by " + p.heading("`") + "\n\n" + fence + language + "\n" + strings.Join(lines, "\n") + "\n" + fence + note
}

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
		for _, region := range regions {
			// Hashes and keys decode to noise, which is not worth a hint.
			if last := region.Layers[len(region.Layers)-1]; last.Kind != scan.KindBinary {
				hints = append(hints, protocol.InlayHint{
					Position: r.position(pastQuote(snapshot, region.End)), Label: protocol.String("→ " + hintLabel(last)), PaddingLeft: new(true),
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
