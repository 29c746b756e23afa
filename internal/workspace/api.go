package workspace

import (
	"context"
	"errors"
	"time"

	"vyred/internal/scan"
	"vyred/ops"
)

var errUnbuilt = errors.ErrUnsupported

// Scan makes one pass over files, folders and inputs. A path that does not exist and a mistake in .vyred.toml
// are errors; whatever goes wrong with a single file is in Result.Skipped.
func Scan(ctx context.Context, options Options, paths []string, inputs ...Input) (*Result, error) {
	return nil, errUnbuilt
}

// WatchLimit returns how many folders this system lets a user watch, or 0 if that is unknown, and how to raise it.
func WatchLimit() (limit int, remedy string) { return 0, "" }

// DaemonOptions configures a Daemon. All callbacks, those of Options too, come one at a time from one
// goroutine that holds no lock, so they may block, and call any method but Settle and Close.
type DaemonOptions struct {
	Options
	// OnFile is given the findings of a closed file each time that they change. None means cleared. A call
	// that was already under way may arrive just after Open.
	OnFile func(File)
	// OnSkipped is told when a file comes to be skipped, or its reason changes.
	OnSkipped func(Skipped)
	// OnPolicy says that configuration, ignore rules or trust changed: analyze the open buffers again.
	OnPolicy func()
	// PollInterval is the least time between two looks at folders that cannot be watched. Zero means 2 s.
	PollInterval time.Duration
}

// Settings are what may change while a daemon runs.
type Settings struct {
	// Backend replaces the one in use unless it is nil. Close the old one only after Settle.
	Backend        ops.Backend
	Untrusted, All bool
	// Exclude holds patterns like those of .vyred.toml, from the user's own settings. They apply to every root.
	Exclude []string
}

// Status is a daemon's state at one moment.
type Status struct {
	Adapter  string
	Indexing bool
	Progress Progress
	// Files counts the files that have been scanned, and Skipped those that could not be.
	Files, Skipped int
	// Errors, Warnings and Others count the findings shown for closed files.
	Errors, Warnings, Others int
	// Watched and Polled count folders.
	Watched, Polled int
}

// Daemon keeps the findings of its roots up to date. Its methods are safe for concurrent use, and only
// Settle, Result, TokenMap and Close wait for anything.
type Daemon struct{}

// Start returns a daemon without roots.
func Start(options DaemonOptions) *Daemon { return &Daemon{} }

// AddRoot starts to scan and watch a folder or file. It fails if the path does not exist.
func (d *Daemon) AddRoot(path string) error { return errUnbuilt }

// RemoveRoot clears the findings under a root, but for those that another root holds.
func (d *Daemon) RemoveRoot(path string) {}

// Configure replaces the settings.
func (d *Daemon) Configure(settings Settings) {}

// Changed says that paths were created, changed or deleted, as an editor's own watcher saw it.
func (d *Daemon) Changed(paths ...string) {}

// Rescan looks at every root again, and takes up what CancelIndexing left.
func (d *Daemon) Rescan() {}

// CancelIndexing drops the files that wait to be scanned, until they change or Rescan is called.
func (d *Daemon) CancelIndexing() {}

// Status returns the current state.
func (d *Daemon) Status() Status { return Status{} }

// Settle waits until all that happened before the call, on disk too, has been scanned and its callbacks have returned.
func (d *Daemon) Settle(ctx context.Context) error { return errUnbuilt }

// Result settles, and returns what the files on disk hold, as Scan would.
func (d *Daemon) Result(ctx context.Context) (*Result, error) { return nil, errUnbuilt }

// TokenMap returns the map of a file on disk, from the index if that has it.
func (d *Daemon) TokenMap(ctx context.Context, path string) (ops.TokenMap, error) {
	return ops.TokenMap{}, errUnbuilt
}

// Close stops the daemon. No callback runs after it returns.
func (d *Daemon) Close() {}

// Buffer is a text that is open in an editor. Until it is closed, OnFile says nothing of its file.
// Analyze must not be called concurrently with itself.
type Buffer struct{}

// Open lays a buffer over a file, which need not exist or lie in a root. The path is empty for a text that
// has no file. The language comes from the name, the LSP language ID or a hashbang, in that order.
func (d *Daemon) Open(path, languageID string) *Buffer { return &Buffer{} }

// Analysis is the outcome for one version of a buffer.
type Analysis struct {
	// Snapshot has the token map, regions and sinks. Its own findings are those before policy.
	Snapshot *scan.Snapshot
	// Findings are what to show, of every severity.
	Findings []scan.Finding
	// Suppressible says whether a suppression comment would be honoured in this buffer.
	Suppressible bool
}

// ErrUnknownLanguage is the error for a text of no language that can be scanned.
var ErrUnknownLanguage = errors.New("neither its name nor a hashbang gives a known language")

// Analyze scans the buffer's whole text, which must not be changed afterwards, on the calling goroutine. It never
// waits for indexing. With a nil backend it works on the CPU and lexes only what changed: use that for keystrokes.
func (b *Buffer) Analyze(ctx context.Context, backend ops.Backend, text []byte) (*Analysis, error) {
	return nil, errUnbuilt
}

// Close gives the file back to the disk. OnFile is then called for it, even if it has no findings.
func (b *Buffer) Close() {}
