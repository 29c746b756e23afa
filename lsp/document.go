package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vyred/internal/workspace"
	"vyred/scan"
)

// maxLag is how many revisions a request may fall behind before it is given up. Each holds a whole text.
const maxLag = 32

// document is an open buffer.
type document struct {
	// uri is spelled as the client spells it, and key is its canonical form.
	uri, key uri.URI
	// serial tells a document from an earlier one of the same name.
	serial int
	// path is empty if the buffer has no file.
	path   string
	buffer *workspace.Buffer
	ctx    context.Context
	close  context.CancelFunc
	// wake holds at most one signal, which is what makes edits coalesce.
	wake chan struct{}
	// scanning is a lock that a cancelled request can stop waiting for. It guards buffer and every revision's analysis.
	scanning chan struct{}

	mu      sync.Mutex
	text    protocolText
	version int32
	// newest is nil from a change until someone needs its result.
	newest    *revision
	revisions int
	// saved is the revision whose findings stand while they are updated only on save, or while the file is deleted.
	saved  *revision
	counts counts
	// file is changed only by diagnose.
	file fileState

	// encoding is a lock like scanning. It guards tokens.
	encoding chan struct{}
	tokens   sentTokens
}

func newDocument(name uri.URI, text protocolText, version int32) *document {
	return &document{
		uri: name, key: canonical(name), path: pathOf(name), text: text, version: version,
		wake: make(chan struct{}, 1), scanning: make(chan struct{}, 1), encoding: make(chan struct{}, 1),
	}
}

// revision is one state of a document under one policy.
type revision struct {
	protocolText
	document *document
	version  int32
	number   int
	analysis *workspace.Analysis
	// relinks counts how often other files have changed its findings.
	relinks atomic.Int32
	// deleted is set for the empty text that stands for a deleted file.
	deleted bool
}

func (d *document) current() *revision {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.currentLocked()
}

func (d *document) currentLocked() *revision {
	if d.newest == nil {
		d.newest = d.revise(protocolText{d.text.Freeze()}, d.version)
	}
	return d.newest
}

// revise takes a text that will not change. It needs mu.
func (d *document) revise(text protocolText, version int32) *revision {
	d.revisions++
	return &revision{protocolText: text, document: d, version: version, number: d.revisions}
}

// fileKey is the URI that the disk's findings for the document's file are pushed under. It is not key for a
// spelling such as file://localhost/a/./b.js.
func (d *document) fileKey() uri.URI {
	if d.path == "" {
		return d.key
	}
	return uri.File(d.path)
}

// prepare takes, while the user does not type, the memory that the keystroke after a revision needs.
func (d *document) prepare(r *revision) {
	runtime.Gosched() // The diagnostics go out first.
	d.mu.Lock()
	isLatest := d.newest == r
	if isLatest {
		d.text.Unshare()
	}
	if d.mu.Unlock(); isLatest {
		d.scanning <- struct{}{}
		d.buffer.Prepare()
		<-d.scanning
	}
}

func (d *document) signal() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

// analyze scans a revision once, for whoever asks first. It returns nil for a text of no known language.
func (s *session) analyze(ctx context.Context, r *revision) (*workspace.Analysis, error) {
	d := r.document
	select {
	case d.scanning <- struct{}{}:
		defer func() { <-d.scanning }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if r.analysis != nil {
		return r.analysis, nil
	}
	d.mu.Lock()
	lag := d.revisions - r.number
	d.mu.Unlock()
	if lag > maxLag || d.ctx.Err() != nil {
		return nil, protocol.ErrContentModified
	}
	defer collectAfter(len(r.Text()))
	analysis, err := d.buffer.Analyze(ctx, s.engine.forBuffers(), r.Text())
	if errors.Is(err, workspace.ErrUnknownLanguage) {
		return nil, nil
	}
	r.analysis = analysis
	return analysis, err
}

// withAnalysis answers a request from the revision that is current now. The reply is null for a document
// that is not open, or that has no known language.
func (s *session) withAnalysis(u uri.URI, reply func(context.Context, *revision, *workspace.Analysis) (any, error)) (any, error) {
	if u == "" {
		return nil, invalidParams("textDocument.uri is missing")
	}
	d := s.document(u)
	if d == nil {
		return nil, nil
	}
	r := d.current()
	return answer(func(ctx context.Context) (any, error) {
		analysis, err := s.analyze(ctx, r)
		if analysis == nil {
			return nil, err
		}
		return reply(ctx, r, analysis)
	}), nil
}

func (s *session) document(u uri.URI) *document {
	key := canonical(u)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.documents[key]
}

func (s *session) openDocuments() []*document {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.documents))
}

// didOpenParams stands in for the protocol package's type, which loses the client's spelling of the URI.
type didOpenParams struct {
	TextDocument struct {
		URI        string `json:"uri"`
		LanguageID string `json:"languageId"`
		Version    int32  `json:"version"`
		Text       string `json:"text"`
	} `json:"textDocument"`
}

func (s *session) didOpen(params *didOpenParams) error {
	item := &params.TextDocument
	name := uri.URI(item.URI)
	if name == "" {
		return errors.New("textDocument.uri is missing")
	}
	if isArchive(name) {
		return nil // Its buffer is a listing or rubbish, and must not hide what the disk has.
	}
	if open := s.document(name); open != nil {
		s.closeDocument(open)
	}
	d := newDocument(name, s.client.textOf([]byte(item.Text)), item.Version)
	if d.key.Path() == "/" {
		d.path = "" // Neovim names an unnamed buffer file://.
	}
	languageID := item.LanguageID
	if d.path == "" && scan.LanguageByID(languageID) == nil {
		if language := scan.LanguageOf(d.key.Path()); language != nil {
			languageID = language.Name
		}
	}
	d.ctx, d.close = context.WithCancel(s.ctx)
	if parsed, entry := parseEntryURI(name); entry.Language != nil {
		d.buffer = s.daemon.OpenEntry(entryPathOf(parsed), entry.Language.Name)
	} else {
		d.buffer = s.daemon.Open(d.path, languageID)
	}
	s.markSaved(d)
	s.mu.Lock()
	s.opened++
	d.serial = s.opened
	s.documents[d.key] = d
	if d.fileKey() != d.key {
		s.aliases[d.fileKey()]++
	}
	s.mu.Unlock()
	s.withdraw(d.fileKey())
	s.spawn(func() { s.diagnose(d) })
	return nil
}

// didChangeParams stands in for the protocol package's type, which reads a change with an invalid range as
// a new text for the whole document.
type didChangeParams struct {
	TextDocument   protocol.VersionedTextDocumentIdentifier `json:"textDocument"`
	ContentChanges []change                                 `json:"contentChanges"`
}

type change struct {
	Range *struct {
		Start changePosition `json:"start"`
		End   changePosition `json:"end"`
	} `json:"range"`
	Text *string `json:"text"`
}

type changePosition struct {
	Line      *uint32 `json:"line"`
	Character *uint32 `json:"character"`
}

// lspRange returns nil for a change of the whole text.
func (c *change) lspRange() (*protocol.Range, error) {
	if c.Text == nil {
		return nil, errors.New("a change has no text")
	}
	if c.Range == nil {
		return nil, nil
	}
	start, end := c.Range.Start, c.Range.End
	if start.Line == nil || start.Character == nil || end.Line == nil || end.Character == nil {
		return nil, errors.New("a change has an incomplete range")
	}
	r := protocol.Range{
		Start: protocol.Position{Line: *start.Line, Character: *start.Character},
		End:   protocol.Position{Line: *end.Line, Character: *end.Character},
	}
	return &r, checkRange(r)
}

// didChange applies all of a notification's changes or none.
func (s *session) didChange(params *didChangeParams) error {
	d := s.document(params.TextDocument.URI)
	if d == nil {
		return fmt.Errorf("%s is not open", params.TextDocument.URI)
	}
	ranges := make([]*protocol.Range, len(params.ContentChanges))
	for i := range ranges {
		var err error
		if ranges[i], err = params.ContentChanges[i].lspRange(); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, c := range params.ContentChanges {
		if r := ranges[i]; r != nil {
			d.text.Replace(d.text.offset(r.Start), d.text.offset(r.End), []byte(*c.Text))
		} else {
			d.text = s.client.textOf([]byte(*c.Text))
		}
	}
	d.version, d.newest = params.TextDocument.Version, nil
	if !s.waitsForSave() {
		d.saved = nil
	}
	d.signal()
	return nil
}

// waitsForSave is false for a client that pulls and cannot be asked to pull again.
func (s *session) waitsForSave() bool {
	return s.settings.current.Load().Run == runOnSave && (!s.client.pullsDiagnostics || s.client.refreshesDiagnostics)
}

// markSaved makes the present text the one to show findings for.
func (s *session) markSaved(d *document) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.saved = nil
	if s.waitsForSave() {
		d.saved = d.currentLocked()
	}
	d.signal()
}

// diagnosed returns the revision to show findings for.
func (d *document) diagnosed() *revision {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.saved != nil {
		return d.saved
	}
	return d.currentLocked()
}

func (s *session) didSave(params *protocol.DidSaveTextDocumentParams) error {
	if d := s.document(params.TextDocument.URI); d != nil && s.waitsForSave() {
		s.markSaved(d)
		s.refreshDiagnostics()
	}
	if path := pathOf(params.TextDocument.URI); path != "" {
		s.daemon.Changed(path)
	}
	return nil
}

func (s *session) didClose(params *protocol.DidCloseTextDocumentParams) error {
	if isArchive(params.TextDocument.URI) {
		return nil
	}
	d := s.document(params.TextDocument.URI)
	if d == nil {
		return fmt.Errorf("%s is not open", params.TextDocument.URI)
	}
	s.closeDocument(d)
	return nil
}

func (s *session) closeDocument(d *document) {
	s.mu.Lock()
	delete(s.documents, d.key)
	file := d.fileKey()
	isAliased := s.aliases[file] > 0
	if file != d.key {
		if s.aliases[file]--; s.aliases[file] == 0 {
			delete(s.aliases, file)
		}
	}
	s.mu.Unlock()
	if isAliased {
		s.withdraw(d.key)
	}
	d.mu.Lock()
	size := len(d.text.Text())
	d.mu.Unlock()
	collectAfter(size)
	d.close()
	d.buffer.Close()
	s.statusChanged()
}

// renew has a document analysed again. That is no save.
func (s *session) renew(d *document) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.newest = nil
	switch saved := d.saved; {
	case saved != nil && saved.deleted:
	case !s.waitsForSave():
		d.saved = nil
	case saved == nil:
		d.saved = d.currentLocked()
	default:
		d.saved = d.revise(saved.protocolText, saved.version)
	}
	d.signal()
}

// rescanBuffers follows a change of rules, trust or settings.
func (s *session) rescanBuffers() {
	documents := s.openDocuments()
	for _, d := range documents {
		s.renew(d)
	}
	if len(documents) == 0 {
		return
	}
	s.refreshDiagnostics()
	if s.client.refreshesTokens {
		s.ask("workspace/semanticTokens/refresh", nil)
	}
	if s.client.refreshesInlayHints {
		s.ask("workspace/inlayHint/refresh", nil)
	}
}
