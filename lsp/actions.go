package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vyred/internal/report"
	"vyred/internal/workspace"
	"vyred/scan"
)

const (
	reasonPlaceholder = "explain why this is safe"
	// maxActionFindings keeps the menu short when a whole file is selected.
	maxActionFindings = 20
)

// codeAction works from the buffer's own findings, since the diagnostics that the client sends may be stale.
func (s *session) codeAction(params *protocol.CodeActionParams) (any, error) {
	actions := []protocol.CodeAction{}
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	return s.withAnalysis(params.TextDocument.URI, func(_ context.Context, r *revision, a *workspace.Analysis) (any, error) {
		span, err := r.span(params.Range)
		if err != nil {
			return nil, err
		}
		var touched []*scan.Finding
		for i := range a.Findings {
			if f := &a.Findings[i]; f.Start <= span.End && span.Start <= f.End && len(touched) < maxActionFindings {
				touched = append(touched, f)
			}
		}
		acceptances, err := s.acceptActions(r, a, touched)
		if err != nil {
			return nil, err
		}
		if scheme := r.document.key.Scheme(); scheme == decodedScheme || scheme == archiveScheme || !s.client.agreesOnLines(r.protocolText) {
			touched = nil
		}
		for _, f := range touched {
			if f.Fix != nil {
				action := s.fixAction(r, f, *f.Fix)
				action.IsPreferred = new(true)
				actions = append(actions, action)
			}
		}
		if found, ok := payloadAt(a, span.Start); ok {
			const title = "Show decoded payload"
			show, err := command(title, commandShowDecoded, &decodeParams{
				TextDocument: params.TextDocument, Position: r.position(found.span.Start),
			})
			if err != nil {
				return nil, err
			}
			actions = append(actions, protocol.CodeAction{Title: title, Kind: new(protocol.CodeActionKindQuickFix), Command: show})
		}
		suppressions, err := s.suppressActions(r, a, touched)
		return append(append(actions, suppressions...), acceptances...), err
	})
}

func (s *session) fixAction(r *revision, f *scan.Finding, fix scan.Fix) protocol.CodeAction {
	edit := protocol.TextEdit{Range: r.rangeOf(fix.Span), NewText: fix.NewText}
	changes := &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{r.document.uri: {edit}}}
	if s.client.versionsEdits {
		versioned := &protocol.TextDocumentEdit{Edits: []protocol.TextDocumentEditElement{&edit}}
		versioned.TextDocument.URI, versioned.TextDocument.Version = r.document.uri, &r.version
		changes = &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{versioned}}
	}
	return protocol.CodeAction{
		Title: report.Escape(fix.Title), Kind: new(protocol.CodeActionKindQuickFix), Edit: changes,
		Diagnostics: []protocol.Diagnostic{diagnostic(f, r.rangeOf(f.Span))},
	}
}

func isMendedInText(f *scan.Finding) bool {
	return f.Rule == scan.RuleUnclosedToken || f.Rule == scan.RuleUnusedSuppression
}

// suppressActions offers each comment once, and none where it would not be honoured.
func (s *session) suppressActions(r *revision, a *workspace.Analysis, findings []*scan.Finding) ([]protocol.CodeAction, error) {
	if !a.Suppressible {
		return nil, nil
	}
	var actions []protocol.CodeAction
	offered := map[scan.Fix]bool{}
	for _, f := range findings {
		if isMendedInText(f) {
			continue
		}
		fix, ok := a.Snapshot.Suppress(*f, reasonPlaceholder)
		if !ok || offered[fix] {
			continue
		}
		offered[fix] = true
		// A rule that joins another's comment shares its reason.
		hasReason := strings.Contains(fix.NewText, reasonPlaceholder)
		if hasReason {
			fix.Title += ", with a reason"
		}
		action := s.fixAction(r, f, fix)
		if hasReason && s.client.showsDocuments {
			var err error
			at := &protocol.Location{URI: r.document.uri, Range: reasonRange(r.position(fix.Start), fix.NewText)}
			if action.Command, err = command("Edit the reason", commandEditReason, at); err != nil {
				return nil, err
			}
		}
		actions = append(actions, action)
	}
	return actions, nil
}

// reasonRange returns where the placeholder will be once comment has been inserted at a position.
func reasonRange(inserted protocol.Position, comment string) protocol.Range {
	start := strings.Index(comment, reasonPlaceholder)
	within := newProtocolText(comment).rangeOf(scan.Span{Start: start, End: start + len(reasonPlaceholder)})
	for _, p := range []*protocol.Position{&within.Start, &within.End} {
		if p.Line == 0 {
			p.Character += inserted.Character
		}
		p.Line += inserted.Line
	}
	return within
}
