package workspace

import (
	"vyred/index"
	"vyred/ops"
	"vyred/scan"
)

// Options are what a single pass and a daemon have in common.
type Options struct {
	// Backend does the op work, and is not closed. A backend.Router also sets the size of the batches.
	Backend ops.Backend
	// Index may be nil, and is not closed.
	Index *index.Store
	// Untrusted makes suppression comments, .vyred.toml and .gitignore count for nothing.
	Untrusted bool
	// All shows every finding. By default a file shows warnings and errors, and a third-party file only errors.
	All bool
	// OnProgress, unless nil, is called at most every 50 ms while files are scanned, and once more with Done
	// set. Calls do not overlap.
	OnProgress func(Progress)
	// OnNotice, unless nil, is given what the user should be told, once for each cause.
	OnNotice func(message string)
}

// Input is a text that is in no file, such as standard input.
type Input struct {
	// Name becomes File.Path.
	Name string
	// Language may be nil. Then Name or a hashbang decides, and failing those it is JavaScript.
	Language *scan.Language
	// Data longer than scan.MaxFileSize is skipped, so read one byte more than that at most.
	Data []byte
}
