// Package index stores token maps and findings by content.
package index

import "errors"

// Options configures a Store.
type Options struct {
	// Dir holds the index. Empty means DefaultDir.
	Dir string
	// MaxBytes bounds the size of the index. Zero means DefaultMaxBytes.
	MaxBytes int64
	// Notify, unless nil, is told once of each kind of fault that the store works around.
	Notify func(message string)
}

// DefaultMaxBytes is the bound on an index unless Options gives another.
const DefaultMaxBytes = 512 << 20

// DefaultDir returns VYRED_CACHE_DIR, or else the folder vyred in the user's cache folder.
func DefaultDir() (string, error) { return "", errors.ErrUnsupported }

// Store is an open index.
type Store struct{}

// Open opens or creates the index. If it fails, tell the user and go on without one.
func Open(options Options) (*Store, error) { return nil, errors.ErrUnsupported }

// Stats describes an index.
type Stats struct {
	// Path is the database file.
	Path    string
	Version int
	// Entries counts distinct contents, and SourceBytes their size.
	Entries     int
	SourceBytes int64
	// Bytes is the size on disk.
	Bytes, MaxBytes int64
}

// Stats describes the index as it is on disk.
func (s *Store) Stats() (Stats, error) { return Stats{}, errors.ErrUnsupported }

// Clean empties the index, for every process that has it open.
func (s *Store) Clean() error { return errors.ErrUnsupported }

// Close writes what is pending and closes the index.
func (s *Store) Close() error { return errors.ErrUnsupported }
