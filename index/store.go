// Package index stores token maps and findings by content, for any number of processes at once.
//
// It is a cache: whatever is damaged, evicted or cannot be written is a miss, never a wrong answer. A database
// row per file would cost more than scanning the file, so entries are gathered into packs, and a goroutine
// writes those behind the caller's back.
package index

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"vyred/ops"
)

// Key names an entry.
type Key [sha256.Size]byte

// NewKey returns the key of some content under a recipe, which must name everything else that the entry
// depends on. A hit skips a scan, so keys are SHA-256 hashes: nobody can forge a file that has another's key.
func NewKey(recipe string, content []byte) Key {
	var head [256]byte
	h := sha256.New()
	h.Write(append(binary.AppendUvarint(head[:0], uint64(len(recipe))), recipe...))
	h.Write(content)
	var key Key
	h.Sum(key[:0])
	return key
}

// Options configures a Store.
type Options struct {
	// Dir holds the index. Empty means DefaultDir.
	Dir string
	// MaxBytes bounds the size of the index. Zero means DefaultMaxBytes.
	MaxBytes int64
	// Notify, unless nil, is told once of each kind of fault that the store works around. It may be called from
	// any goroutine, and must not call the store.
	Notify func(message string)
}

// DefaultMaxBytes is the bound on an index unless Options gives another.
const DefaultMaxBytes = 512 << 20

// DefaultDir returns VYRED_CACHE_DIR, or else the folder vyred in the user's cache folder.
func DefaultDir() (string, error) {
	if dir := os.Getenv("VYRED_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder for the index (set VYRED_CACHE_DIR): %w", err)
	}
	return filepath.Join(dir, "vyred"), nil
}

// refreshEvery is how long a pack that another process wrote may stay unknown.
const refreshEvery = 200 * time.Millisecond

// Store is an open index. Its methods are safe for concurrent use, but none may follow or overlap Close.
type Store struct {
	db      *database
	queue   chan request
	stopped chan struct{}

	mu sync.RWMutex
	// filling takes new entries. It is one of unwritten, or nil.
	filling   *pack
	unwritten []*pack
	// tags covers the packs up to lastPack of the database's given generation.
	tags       tagTable
	lastPack   int64
	generation int
	refreshed  time.Time
	catalogs   shelf
	// used holds the packs that gave a hit since the last flush.
	used map[int64]bool
}

// Open opens or creates the index, and starts afresh if it is damaged. If Open fails, tell the user and go on
// without an index.
func Open(options Options) (*Store, error) {
	if options.Dir == "" {
		var err error
		if options.Dir, err = DefaultDir(); err != nil {
			return nil, err
		}
	}
	if options.MaxBytes <= 0 {
		options.MaxBytes = DefaultMaxBytes
	}
	db, err := openDatabase(options)
	if err != nil {
		return nil, fmt.Errorf("cannot open the index in %s (VYRED_CACHE_DIR moves it): %w", options.Dir, err)
	}
	s := &Store{
		db: db, queue: make(chan request, queuedPacks), stopped: make(chan struct{}),
		used: map[int64]bool{},
	}
	go s.writeBehind()
	return s, nil
}

// Path returns the database file. SQLite keeps two more beside it, whose names start with the same text.
// A process that has the index open must not open these itself: closing one would drop its locks.
func (s *Store) Path() string { return s.db.path }

// Prepare lists the keys that the database has, which the first lookup would otherwise wait for.
func (s *Store) Prepare() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
}

// Findings returns the findings that were stored under a key or its alias. They must not be changed.
func (s *Store) Findings(key Key) ([]byte, bool) {
	e, _, ok := s.resolve(key)
	return e.findings, ok
}

// TokenMap returns the token map that was stored under a key or its alias.
func (s *Store) TokenMap(key Key) (ops.TokenMap, bool) {
	if _, from, ok := s.resolve(key); ok && from.id == 0 {
		_ = s.Flush() // What could not be written is a miss.
	}
	return s.WrittenTokenMap(key)
}

// WrittenTokenMap is TokenMap for a caller that must not wait for a write. What is pending is a miss.
func (s *Store) WrittenTokenMap(key Key) (ops.TokenMap, bool) {
	e, from, ok := s.resolve(key)
	if !ok || from.id == 0 {
		return ops.TokenMap{}, false
	}
	stored, err := s.db.blob("maps", from.id)
	if err != nil {
		return ops.TokenMap{}, false
	}
	tokens, err := from.tokenMap(e, stored)
	if err != nil {
		s.db.discard(from.id)
		s.mu.Lock()
		s.forget()
		s.mu.Unlock()
	}
	return tokens, err == nil
}

// resolve finds the entry for a key, through an alias if need be.
func (s *Store) resolve(key Key) (entry, *catalog, bool) {
	e, from, ok := s.find(key)
	if ok && e.alias != nil {
		e, from, ok = s.find(*e.alias)
	}
	return e, from, ok && e.alias == nil
}

func (s *Store) find(key Key) (entry, *catalog, bool) {
	if e, from, isSure := s.findAtHand(key); isSure {
		return e, from, from != nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.refreshed) > refreshEvery {
		s.refresh()
	}
	for _, id := range slices.AppendSeq(make([]int64, 0, 4), s.tags.packs(tagOf(key))) {
		if c := s.catalog(id); c != nil {
			if e, ok := c.entries[key]; ok {
				s.used[id] = true
				return e, c, true
			}
		}
	}
	return entry{}, nil, false
}

// findAtHand is find for any number of goroutines at once. It is not sure if the database has to be read, or a pack noted as used.
func (s *Store) findAtHand(key Key) (_ entry, from *catalog, isSure bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, p := range s.unwritten {
		if e, ok := p.entries[key]; ok {
			return e, &p.catalog, true
		}
	}
	if time.Since(s.refreshed) > refreshEvery {
		return entry{}, nil, false
	}
	for id := range s.tags.packs(tagOf(key)) {
		c := s.catalogs.peek(id)
		if c == nil {
			return entry{}, nil, false
		}
		if e, ok := c.entries[key]; ok {
			return e, c, s.used[id]
		}
	}
	return entry{}, nil, true
}

// refresh learns of the packs that were written since the last time, by any process.
func (s *Store) refresh() {
	// Evicted packs leave their tags behind, and the smallest entry takes 38 bytes on disk.
	if generation := s.db.currentGeneration(); generation != s.generation || int64(s.tags.count) > s.db.maxBytes/32 {
		s.forget()
		s.generation = generation
	}
	s.db.packsAfter(s.lastPack, func(id int64, tags []byte) {
		for ; len(tags) >= tagLen; tags = tags[tagLen:] {
			s.tags.add(binary.LittleEndian.Uint32(tags), id)
		}
		s.lastPack = id
	})
	s.refreshed = time.Now()
}

// forget drops all that is known of the database.
func (s *Store) forget() {
	s.tags, s.lastPack, s.refreshed = tagTable{}, 0, time.Time{}
	s.catalogs = shelf{}
}

// catalog returns nil for a pack that is gone or damaged. It lets go of mu while it reads one.
func (s *Store) catalog(id int64) *catalog {
	return s.catalogs.get(id, &s.mu, func() *catalog {
		stored, err := s.db.blob("catalogs", id)
		if err != nil {
			return nil
		}
		c, err := parseCatalog(id, stored)
		if err != nil {
			s.db.discard(id)
		}
		return c
	})
}

// Put stores a token map and findings, and keeps neither argument. They can be found at once, and are
// written later.
func (s *Store) Put(key Key, tokens ops.TokenMap, findings []byte) {
	e := entry{textLen: tokens.Len(), findings: slices.Clone(findings)}
	if len(tokens.Packed()) < packBytes/4 {
		s.add(key, e, tokens.Packed())
		return
	}
	// A large map makes a pack of its own, and needs no copy.
	p := newPack()
	p.add(key, e)
	s.mu.Lock()
	s.unwritten = append(s.unwritten, p)
	s.mu.Unlock()
	s.queue <- request{pack: p, row: p.seal(tokens.Packed())}
}

// Alias gives the entry under a key a second key, such as one made from a file's inode and times.
func (s *Store) Alias(alias, key Key) { s.add(alias, entry{alias: &key}, nil) }

func (s *Store) add(key Key, e entry, packed []byte) {
	s.mu.Lock()
	if s.filling == nil {
		s.filling = newPack()
		s.filling.maps = mapBuffers.Get().(*[]byte)
		s.unwritten = append(s.unwritten, s.filling)
	}
	p := s.filling
	if p.add(key, e) {
		*p.maps = append(*p.maps, packed...)
	}
	full := p.full()
	if full {
		s.filling = nil
	}
	s.mu.Unlock()
	if full {
		s.send(p)
	}
}

// send compresses a pack on the calling goroutine, so that many callers use many cores, and queues it.
func (s *Store) send(p *pack) {
	row := p.seal(*p.maps)
	*p.maps = (*p.maps)[:0]
	mapBuffers.Put(p.maps)
	s.queue <- request{pack: p, row: row}
}

// Flush writes what is pending, and gives back the memory of caches: call it when work pauses. Its error is
// that of the last write that failed since the previous Flush, and has been told to Options.Notify.
func (s *Store) Flush() error {
	s.mu.Lock()
	p := s.filling
	s.filling = nil
	s.mu.Unlock()
	if p != nil {
		s.send(p)
	}
	done := make(chan error)
	s.queue <- request{flushed: done}
	return <-done
}

// Stats describes an index.
type Stats struct {
	// Path is the database file.
	Path    string
	Version int
	// Entries counts the stored token maps, and SourceBytes the size of their texts.
	Entries     int
	SourceBytes int64
	// Bytes is the size on disk.
	Bytes, MaxBytes int64
}

// Stats describes the index as it is on disk.
func (s *Store) Stats() (Stats, error) { return s.db.stats() }

// CheckWritable makes a write that changes nothing. Remedy says what to do about its error.
func (s *Store) CheckWritable() error { return s.db.probe() }

// Clean empties the index, and removes those of other format versions.
func (s *Store) Clean() error {
	_ = s.Flush() // What could not be written needs no removing.
	err := s.db.clean()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget()
	return err
}

// Close writes what is pending and closes the index. A failed write is told to Options.Notify, and is no error.
func (s *Store) Close() error {
	if s.queue == nil {
		return errors.New("the index is already closed")
	}
	_ = s.Flush()
	close(s.queue)
	<-s.stopped
	s.queue = nil
	return s.db.close()
}
