package workspace

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"vyred/internal/archive"
	"vyred/ops"
	"vyred/scan"
)

// ErrUnknownLanguage is the error for a text of no language that can be scanned.
var ErrUnknownLanguage = errors.New("neither its name nor a hashbang gives a known language")

// Buffer is a text that is open in an editor. Until it is closed, OnFile says nothing of its file.
// Analyze must not be called concurrently with itself.
type Buffer struct {
	daemon *Daemon
	path   string
	// named is the language that the name or the editor gives.
	named *scan.Language
	// entry is set for the text of an archive's entry, to the Path of that.
	entry string
	// closed, seen and offered are guarded by the daemon's lock.
	closed bool
	seen   sighting
	// offered is the text that stands for the file in linking, or nil.
	offered *cover
	// Each holds at most one signal.
	touched, relinked chan struct{}

	// The fields below are those of the last analysis.
	policy               *policy
	scope                scope
	thirdParty, excluded bool
	language             *scan.Language
	rules                *ruleSet
	document             *scan.Document
	// noteText is the text that note is about, if the buffer has had it.
	note     *jointNote
	noteText []byte
}

// Open lays a buffer over a file, which need not exist or lie in a root. The path is empty for a text that
// has no file. The language comes from the name, the LSP language ID or a hashbang, in that order.
func (d *Daemon) Open(path, languageID string) *Buffer {
	b := &Buffer{daemon: d, touched: make(chan struct{}, 1), relinked: make(chan struct{}, 1), named: cmp.Or(scan.LanguageOf(path), scan.LanguageByID(languageID))}
	if path != "" {
		b.path = absolute(path)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open[b.path]++
	d.buffers[b] = true
	return b
}

// Peek returns a buffer that is laid over nothing, and needs no Close.
func (d *Daemon) Peek(path string) *Buffer {
	return &Buffer{daemon: d, path: absolute(path), named: scan.LanguageOf(path), closed: true}
}

// Analysis is the outcome for one version of a buffer.
type Analysis struct {
	// Snapshot has the token map, regions and sinks. Its own findings are those before policy.
	Snapshot *scan.Snapshot
	// Findings are what to show, of every severity, and Omitted counts those past scan.MaxFindings. Only Attested is sure to give their evidence.
	Findings []scan.Finding
	Omitted  []scan.Omitted
	// Suppressible says whether a suppression comment would be honoured in this buffer.
	Suppressible bool

	// cover is nil for a buffer that is excluded.
	cover *cover
}

// Attested returns one of the analysis's findings with its evidence.
func (a *Analysis) Attested(f scan.Finding) scan.Finding {
	if f.Evidence != (scan.Evidence{}) {
		return f
	}
	draft, attested := a.Snapshot.AllFindings(), a.Snapshot.Attested().AllFindings()
	if i := slices.IndexFunc(draft, func(own scan.Finding) bool {
		return own.Rule == f.Rule && own.Span == f.Span && own.Message == f.Message
	}); i >= 0 {
		f.Evidence, f.SeedIsWhole = attested[i].Evidence, attested[i].SeedIsWhole
	}
	return f
}

// Analyze scans the buffer's whole text, which must not be changed afterwards, on the calling goroutine. It never
// waits for indexing. With a nil backend it works on the CPU and lexes only what changed: use that for keystrokes.
// The first text is then not lexed at all if the index has its token map.
func (b *Buffer) Analyze(ctx context.Context, backend ops.Backend, text []byte) (*Analysis, error) {
	if len(text) > scan.MaxFileSize {
		return nil, errTooLarge
	}
	d := b.daemon
	d.mu.Lock()
	p, loadedAs := d.policy, d.targets[b.path]
	d.mu.Unlock()
	if p != b.policy {
		b.place(p)
	}
	language := cmp.Or(b.scope.sourceLanguageOf(b.path), b.named)
	if language == nil {
		language = scan.LanguageOfHead(text)
	}
	if loadedAs != nil {
		language = cmp.Or(scan.LoadedAs(scan.Target{Language: loadedAs.Name}, b.path, language), language)
	}
	if language == nil {
		return nil, ErrUnknownLanguage
	}
	if rules := b.scope.project.rules(b.thirdParty); b.document == nil || language != b.language || rules != b.rules {
		b.language, b.rules = language, rules
		b.document = b.rules.scanner.NewDocument(language)
		if backend == nil {
			backend = b.storedTokens(text)
		}
	}
	snapshot, err := b.update(ctx, backend, text)
	if err != nil {
		return nil, err
	}
	thirdParty := b.thirdParty || hasFindings(&snapshot.Report) && isMinified(text)
	analysis := &Analysis{Snapshot: snapshot, Suppressible: b.scope.honoursComments(thirdParty)}
	if !b.excluded {
		analysis.cover = &cover{cmp.Or(b.path, b.entry), text, language, snapshot.Report, b.scope, thirdParty}
		if b.scope.project.hasReviews() {
			analysis.cover.report = *snapshot.Attested()
		}
		b.judge(analysis)
	}
	return analysis, nil
}

// Prepare makes the next keystroke faster. It must not be called concurrently with Analyze.
func (b *Buffer) Prepare() {
	if b.document != nil {
		b.document.Prepare()
	}
}

// update starts afresh after a crash, which may have left the document half updated.
func (b *Buffer) update(ctx context.Context, backend ops.Backend, text []byte) (snapshot *scan.Snapshot, err error) {
	defer catch(&err)
	document := b.document
	b.document = nil
	snapshot, err = document.Draft(ctx, backend, text)
	b.document = document
	return snapshot, err
}

// place works out what governs the buffer. One without a file takes the configuration of the first root.
func (b *Buffer) place(p *policy) {
	b.policy, b.scope, b.thirdParty, b.excluded = p, scope{project: defaultProject(), untrusted: p.untrusted}, b.entry != "", false
	if b.path != "" {
		s := p.scopeOf(filepath.Dir(b.path))
		b.scope, b.excluded = s, p.excludes(s, b.path, false)
		b.thirdParty = s.resolvesToThirdParty(b.path)
	} else if file, _ := archive.Split(b.entry); file != "" {
		b.scope = p.scopeOf(filepath.Dir(file)).forArchive()
	} else if len(p.folders) > 0 {
		b.scope = p.scopeOf(p.folders[0].path)
	}
	b.daemon.tellMistakes(p, false)
}

// Close gives the file back to the disk. OnFile is then called for it, even if it has no findings.
func (b *Buffer) Close() {
	d := b.daemon
	d.mu.Lock()
	defer d.mu.Unlock()
	if b.closed {
		return
	}
	b.closed = true
	delete(d.buffers, b)
	waits := b.uncover()
	if b.offered != nil {
		d.busy = true
		signal(d.wake)
	}
	if d.open[b.path]--; d.open[b.path] == 0 {
		if delete(d.open, b.path); b.path != "" && !waits {
			d.deliver(b.path)
		}
	}
}
