package lsp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vyred/internal/report"
	"vyred/internal/workspace"
	"vyred/scan"
)

const (
	source = "vyred"
	// codeMore marks the diagnostic that counts what the cap left out.
	codeMore = "more-findings"
	// codeOmitted marks one that counts findings past scan.MaxFindings, which no setting shows.
	codeOmitted = "omitted-findings"
)

// pushState orders what is pushed for a file as it passes between the disk and a buffer.
//
// Closed files are always pushed, since few clients pull for them. An open buffer is pulled if the client
// can, and then has nothing pushed: no finding is ever served both ways.
type pushState struct {
	// mu is held from checking who owns a file until its diagnostics are written.
	mu sync.Mutex
	// shown maps each file that has pushed diagnostics to the spelling that they were sent under.
	shown   map[uri.URI]uri.URI
	configs map[uri.URI]configDiagnostics
}

var severities = [...]protocol.DiagnosticSeverity{
	scan.Hint:    protocol.DiagnosticSeverityHint,
	scan.Info:    protocol.DiagnosticSeverityInformation,
	scan.Warning: protocol.DiagnosticSeverityWarning,
	scan.Error:   protocol.DiagnosticSeverityError,
}

func diagnostic(f *scan.Finding, at protocol.Range) protocol.Diagnostic {
	return protocol.Diagnostic{
		Range: at, Severity: severities[f.Severity], Code: protocol.String(f.Rule),
		Source: protocol.NewOptional(source), Message: protocol.String(report.Escape(f.Message)),
	}
}

// diagnostics converts n findings, by a function that shows one at the place of the nth. Past the cap it keeps the
// gravest, so that a flood of warnings cannot hide an error, and counts the rest in one more diagnostic.
func (s *session) diagnostics(n int, finding func(int) *scan.Finding, at func(int, *scan.Finding) protocol.Diagnostic) []protocol.Diagnostic {
	limit := s.settings.current.Load().MaxDiagnostics
	var quota [len(severities)]int
	for i := range n {
		quota[finding(i).Severity]++
	}
	for severity, room := scan.Error, limit; severity > scan.Off; severity-- {
		quota[severity] = min(quota[severity], room)
		room -= quota[severity]
	}
	items := make([]protocol.Diagnostic, 0, min(n, limit)+1)
	firstLeft := -1
	for i := range n {
		if f := finding(i); quota[f.Severity] > 0 {
			quota[f.Severity]--
			items = append(items, at(i, f))
		} else if firstLeft < 0 {
			firstLeft = i
		}
	}
	if firstLeft >= 0 {
		items = append(items, at(firstLeft, &scan.Finding{
			Rule: codeMore, Severity: scan.Info,
			Message: fmt.Sprintf("Not shown: %s in this file. Raise vyred.maxDiagnostics, or run vyred scan --all.",
				report.Count(n-len(items), "more finding")),
		}))
	}
	return items
}

// appendOmitted puts each count at the start of the file, and makes it as grave as what it counts.
func appendOmitted(items []protocol.Diagnostic, omitted []scan.Omitted) []protocol.Diagnostic {
	for _, o := range omitted {
		items = append(items, omittedDiagnostic("", report.Omitted{Omitted: o}))
	}
	return items
}

func omittedDiagnostic(prefix string, o report.Omitted) protocol.Diagnostic {
	return diagnostic(&scan.Finding{Rule: codeOmitted, Severity: o.Severity, Message: prefix + o.Rule + ": " + o.Describe()}, protocol.Range{})
}

// storedRange is the range of a finding in a text that is not open.
func storedRange(f *workspace.Finding) protocol.Range {
	return protocol.Range{Start: protocolPosition(f.From.Line, f.FromUTF16), End: protocolPosition(f.To.Line, f.ToUTF16)}
}

func (s *session) fileDiagnostics(file workspace.File) []protocol.Diagnostic {
	findings := file.Findings
	items := s.diagnostics(len(findings),
		func(i int) *scan.Finding { return &findings[i].Finding },
		func(i int, f *scan.Finding) protocol.Diagnostic {
			return withPath(diagnostic(f, storedRange(&findings[i])), f, file.Path, uri.File(file.Path))
		})
	if file.IsArchive {
		return append(items, s.archiveDiagnostics(file)...)
	}
	return append(appendOmitted(items, file.Omitted), s.dependencies.Load().ofClosed(file.Path)...)
}

// shownFindings is empty for a decoded payload, whose findings already stand at the literal that hides it.
func (s *session) shownFindings(ctx context.Context, r *revision) (shown workspace.Analysis, err error) {
	if r.document.key.Scheme() == decodedScheme {
		return shown, nil
	}
	err = s.contain(func() error {
		analysis, err := s.analyze(ctx, r)
		if analysis != nil {
			shown = *analysis
		}
		return err
	})
	return shown, err
}

func (s *session) bufferDiagnostics(r *revision, shown workspace.Analysis) []protocol.Diagnostic {
	findings := shown.Findings
	items := s.diagnostics(len(findings),
		func(i int) *scan.Finding { return &findings[i] },
		func(i int, f *scan.Finding) protocol.Diagnostic {
			return withPath(diagnostic(f, r.rangeOf(findings[i].Span)), f, r.document.path, r.document.uri)
		})
	return append(appendOmitted(items, shown.Omitted), s.dependencies.Load().ofBuffer(r, &shown)...)
}

// diagnose keeps a document's diagnostics current until it is closed.
func (s *session) diagnose(d *document) {
	if s.client.pullsDiagnostics {
		s.push(d.key, d, &protocol.PublishDiagnosticsParams{URI: d.uri}, false)
	}
	var last *revision
	for {
		touched := !d.file.looked
		select {
		case <-d.wake:
		case <-d.buffer.Relinked():
		case <-d.buffer.Touched():
			touched = true
		case <-d.ctx.Done():
			// For a file, the daemon now reports what is on disk.
			if d.path == "" {
				s.push(d.key, nil, &protocol.PublishDiagnosticsParams{URI: d.uri}, !s.client.pullsDiagnostics)
			}
			return
		}
		s.stream.out.awaitRoom(d.ctx)
		s.followFile(d, touched)
		r := d.diagnosed()
		if r == last && !s.link(r) {
			continue
		}
		shown, err := s.shownFindings(d.ctx, r)
		if r != last && err == nil && s.link(r) {
			shown, err = s.shownFindings(d.ctx, r)
		}
		if d.ctx.Err() != nil || errors.Is(err, protocol.ErrContentModified) {
			continue
		}
		if last = r; err != nil {
			s.warn(fmt.Sprintf("%s could not be scanned: %v", uri.Basename(d.key), err))
		}
		if !s.client.pullsDiagnostics {
			s.push(d.key, d, &protocol.PublishDiagnosticsParams{
				URI: d.uri, Version: protocol.NewOptional(r.version), Diagnostics: s.bufferDiagnostics(r, shown),
			}, true)
		}
		if s.countFindings(d, shown); r.number > 1 {
			d.prepare(r)
		}
	}
}

// link lets a revision stand for its file, and reports whether the other files have given it other findings.
func (s *session) link(r *revision) bool {
	d := r.document
	d.scanning <- struct{}{}
	before := r.analysis
	r.analysis = d.buffer.Link(before)
	changed := r.analysis != before
	if <-d.scanning; changed {
		r.relinks.Add(1)
		s.refreshDiagnostics()
	}
	return changed
}

// push publishes diagnostics if owner still has the file. A nil owner is the disk. Unless always is set,
// it leaves out an empty list that would change nothing.
func (s *session) push(key uri.URI, owner *document, params *protocol.PublishDiagnosticsParams, always bool) {
	s.pushes.mu.Lock()
	defer s.pushes.mu.Unlock()
	s.mu.Lock()
	owns := s.documents[key] == owner && (owner != nil || s.aliases[key] == 0)
	s.mu.Unlock()
	if owns {
		params.Diagnostics = s.pushes.withMistakes(key, params.Diagnostics)
	}
	spelling, shown := s.pushes.shown[key]
	if !owns || !shown && !always && len(params.Diagnostics) == 0 {
		return
	}
	if shown && (owner == nil || s.client.pullsDiagnostics) {
		params.URI = spelling
	} else if shown && spelling != params.URI {
		s.notify("textDocument/publishDiagnostics", &protocol.PublishDiagnosticsParams{URI: spelling, Diagnostics: []protocol.Diagnostic{}})
	}
	s.publish(key, params)
}

// withdraw clears the findings under a URI that no buffer has, and for which the disk is not to speak.
func (s *session) withdraw(key uri.URI) {
	s.pushes.mu.Lock()
	defer s.pushes.mu.Unlock()
	if spelling, shown := s.pushes.shown[key]; shown && s.document(key) == nil {
		s.publish(key, &protocol.PublishDiagnosticsParams{URI: spelling, Diagnostics: s.pushes.withMistakes(key, nil)})
	}
}

// publish needs pushes.mu.
func (s *session) publish(key uri.URI, params *protocol.PublishDiagnosticsParams) {
	if len(params.Diagnostics) == 0 {
		params.Diagnostics = []protocol.Diagnostic{}
		delete(s.pushes.shown, key)
	} else {
		s.pushes.shown[key] = params.URI
	}
	s.notify("textDocument/publishDiagnostics", params)
}

func (s *session) onFile(file workspace.File) {
	s.stream.out.awaitRoom(s.ctx)
	key := uri.File(file.Path)
	s.push(key, nil, &protocol.PublishDiagnosticsParams{URI: key, Diagnostics: s.fileDiagnostics(file)}, !s.client.pullsDiagnostics)
	s.statusChanged()
}

// republishFiles applies a new cap to closed files.
func (s *session) republishFiles() {
	s.pushes.mu.Lock()
	var paths []string
	for key := range s.pushes.shown {
		if key.IsFile() {
			paths = append(paths, pathOf(key))
		}
	}
	s.pushes.mu.Unlock()
	s.inOrder.Lock()
	defer s.inOrder.Unlock()
	for _, path := range paths {
		s.republishFile(path)
	}
}

// republishFile does nothing for an open file. Closing a buffer makes the daemon report its file again, in order with
// every other report of it.
func (s *session) republishFile(path string) {
	if s.document(uri.File(path)) == nil {
		s.daemon.Open(path, "").Close()
	}
}

func (s *session) onSkipped(skipped workspace.Skipped) {
	s.stream.out.awaitRoom(s.ctx)
	s.log(protocol.MessageTypeWarning, "skipped "+skipped.Path+": "+skipped.Reason)
	s.mu.Lock()
	told := s.told["skipped"]
	s.told["skipped"] = true
	s.mu.Unlock()
	if !told {
		s.show(protocol.MessageTypeWarning, "skipped "+skipped.Path+": "+skipped.Reason+". The log lists any others.")
	}
	s.statusChanged()
}

// pullDiagnostics reports nothing for what is pushed.
func (s *session) pullDiagnostics(params *protocol.DocumentDiagnosticParams) (any, error) {
	full := func(id *string, items []protocol.Diagnostic) any {
		return &protocol.FullDocumentDiagnosticReport{Kind: "full", ResultID: id, Items: items}
	}
	d := s.document(params.TextDocument.URI)
	if d == nil || !s.client.pullsDiagnostics {
		return full(nil, []protocol.Diagnostic{}), nil
	}
	r := d.diagnosed()
	id := strconv.Itoa(d.serial) + "." + strconv.Itoa(r.number) + "." + strconv.Itoa(int(r.relinks.Load()))
	if params.PreviousResultID != nil && *params.PreviousResultID == id {
		return &protocol.UnchangedDocumentDiagnosticReport{Kind: "unchanged", ResultID: id}, nil
	}
	return answer(func(ctx context.Context) (any, error) {
		shown, err := s.shownFindings(ctx, r)
		if err != nil {
			return nil, err
		}
		return full(&id, s.bufferDiagnostics(r, shown)), nil
	}), nil
}

func (s *session) refreshDiagnostics() {
	if s.client.pullsDiagnostics && s.client.refreshesDiagnostics {
		s.ask("workspace/diagnostic/refresh", nil)
	}
}
