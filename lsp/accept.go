package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vyred/internal/report"
	"vyred/internal/workspace"
	"vyred/scan"
)

// stockReasons are what a client without a plugin has to choose from, since the protocol cannot ask for a text.
var stockReasons = []string{"I have read it, and it is harmless", "It never runs here"}

// acceptParams names a finding by its evidence, so that what is accepted is what the user has seen.
type acceptParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Rule         string                          `json:"rule"`
	Evidence     string                          `json:"evidence"`
	Reason       *string                         `json:"reason,omitempty"`
}

// acceptActions offers each entry once, and none where it would not be honoured.
func (s *session) acceptActions(r *revision, a *workspace.Analysis, findings []*scan.Finding) (actions []protocol.CodeAction, err error) {
	if r.document.path == "" || s.policy(s.settings.current.Load()).Untrusted {
		return nil, nil
	}
	offered := map[acceptParams]bool{}
	for _, f := range findings {
		params := acceptParams{TextDocument: protocol.TextDocumentIdentifier{URI: r.document.uri}, Rule: f.Rule, Evidence: a.Attested(*f).Evidence.String()}
		if isMendedInText(f) || offered[params] {
			continue
		}
		offered[params] = true
		action := protocol.CodeAction{
			Title: "Accept " + report.Escape(f.Rule) + " as reviewed, until this code changes", Kind: new(protocol.CodeActionKindQuickFix),
			Diagnostics: []protocol.Diagnostic{diagnostic(f, r.rangeOf(f.Span))},
		}
		if action.Command, err = command(action.Title, commandAccept, &params); err != nil {
			return nil, err
		}
		actions = append(actions, action)
	}
	return actions, nil
}

func (s *session) accept(params *acceptParams) (any, error) {
	if s.document(params.TextDocument.URI) == nil {
		return nil, invalidParams("%s is not open", params.TextDocument.URI)
	}
	return s.withAnalysis(params.TextDocument.URI, func(ctx context.Context, r *revision, a *workspace.Analysis) (any, error) {
		i := slices.IndexFunc(a.Findings, func(f scan.Finding) bool {
			return f.Rule == params.Rule && a.Attested(f).Evidence.String() == params.Evidence
		})
		if i < 0 {
			return nil, notAccepted(errors.New("the finding has changed, or is gone"))
		}
		var reason string
		if params.Reason != nil {
			reason = *params.Reason
		} else if choice, err := s.offer(ctx, protocol.MessageTypeInfo, "why is this "+params.Rule+" safe?", stockReasons...); err != nil {
			return nil, notAccepted(fmt.Errorf("the editor cannot ask for a reason; run vyred accept %s:%d --reason TEXT", r.document.path, a.Findings[i].From.Line))
		} else if reason = choice; reason == "" {
			return nil, nil
		}
		accepted, err := s.daemon.Accept(r.document.path, []scan.Finding{a.Attested(a.Findings[i])}, workspace.Terms{Reason: reason})
		if err != nil {
			return nil, notAccepted(err)
		}
		start := protocolPosition(accepted[0].Line, 0)
		entry := protocol.Location{URI: uri.File(accepted[0].File), Range: protocol.Range{Start: start, End: start}}
		s.show(protocol.MessageTypeInfo, fmt.Sprintf("accepted %s in %s:%d", params.Rule, accepted[0].File, accepted[0].Line))
		// There the user can put the reason in their own words.
		if params.Reason == nil && s.client.showsDocuments {
			s.showPlace(entry)
		}
		return &entry, nil
	})
}

// notAccepted returns an error that an editor can show as it is.
func notAccepted(cause error) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), asMessage("nothing was accepted: "+cause.Error()))
}
