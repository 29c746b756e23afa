package index

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// version is that of the schema and of the packs. It is part of the file's name, so that no release reads
// another's format.
const version = 2

// lockTimeout is how long to wait for another process. Every transaction is a few milliseconds long.
var lockTimeout = 3 * time.Second

// The checksums catch what a power cut does to unsynced pages, so nothing waits for the disk.
const connectionOptions = "_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=page_size(16384)&_pragma=synchronous(off)" +
	"&_pragma=cache_size(-1024)&_pragma=wal_autocheckpoint(128)&_pragma=journal_size_limit(4194304)&_pragma=temp_store(memory)"

// database is the SQLite file. It replaces itself when it turns out to be damaged.
type database struct {
	path     string
	maxBytes int64
	notify   func(string)
	told     sync.Map

	mu sync.RWMutex
	// pool is nil if a damaged file could not be replaced.
	pool *sql.DB
	file fs.FileInfo
	// generation counts the files that have been opened. Pack IDs mean nothing across them.
	generation int
}

var (
	errCorrupt     = errors.New("the database is damaged")
	errUnavailable = errors.New("the index could not be opened again")
)

func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xFF
	}
	return sqlite3.SQLITE_OK
}

// isDamage reports whether an error comes from what the file holds. The statements are fixed and right, so
// a plain SQL error or a broken constraint means that the schema or a counter is not what was written.
func isDamage(err error) bool {
	switch sqliteCode(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT:
		return true
	}
	return errors.Is(err, errCorrupt)
}

func openDatabase(options Options) (*database, error) {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	d := &database{path: filepath.Join(dir, fmt.Sprintf("index-v%d.db", version)), maxBytes: options.MaxBytes, notify: options.Notify}
	if err = d.connect(); isDamage(err) {
		d.tellOfDamage()
		d.removeFiles()
		err = d.connect()
	}
	_ = d.removeVersions(func(other int) bool { return other < version }) // What stays goes the next time.
	return d, err
}

func (d *database) files() []string { return []string{d.path + "-wal", d.path + "-shm", d.path} }

// removeFiles leaves alone a file that another process has already put in place of the damaged one.
func (d *database) removeFiles() {
	if !d.replaced() {
		for _, name := range d.files() {
			_ = os.Remove(name) // If it stays, opening it says why.
		}
	}
}

func (d *database) replaced() bool {
	now, err := os.Lstat(d.path)
	return err != nil || !os.SameFile(now, d.file)
}

func (d *database) connect() error {
	if err := os.MkdirAll(filepath.Dir(d.path), 0o700); err != nil {
		return err
	}
	// SQLite would make the file readable by all, and gives its other files the same mode as this one.
	if f, err := os.OpenFile(d.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = f.Close() // Nothing was written.
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	for _, name := range d.files() {
		if err := makePrivate(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// SQLite gives these the mode that the database has when it makes them, and cannot delete them while that is read-only.
	for _, name := range []string{d.path + "-wal", d.path + "-shm"} {
		if info, err := os.Lstat(name); err == nil && info.Mode().Perm()&0o200 == 0 {
			_ = os.Chmod(name, 0o600) // If it stays read-only, writing says so.
		}
	}
	var err error
	if d.file, err = os.Lstat(d.path); err != nil {
		return err
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(d.path), "/"),
		RawQuery: fmt.Sprintf(connectionOptions, lockTimeout.Milliseconds()),
	}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	pool.SetMaxOpenConns(connections())
	pool.SetMaxIdleConns(connections())
	// Changing the journal mode does not wait for a lock, so two processes that start together must try again.
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if err = guard(pool, prepare); sqliteCode(err) != sqlite3.SQLITE_BUSY || time.Since(start) > lockTimeout {
			break
		}
	}
	if err != nil {
		_ = pool.Close() // The first error is the cause.
		return err
	}
	d.pool = pool
	d.generation++
	return nil
}

// connections counts one for the writer, and one for lookups by every two cores.
func connections() int { return 1 + (runtime.GOMAXPROCS(0)+1)/2 }

// guard turns a crash inside SQLite into an error. It runs as Go code, over a mapped file that may shrink.
func guard(pool *sql.DB, work func(*sql.DB) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errCorrupt, cause)
		}
	}()
	return work(pool)
}

// use runs work on the database, and starts afresh if that finds it damaged.
func (d *database) use(work func(*sql.DB) error) error {
	d.mu.RLock()
	generation, err := d.generation, errUnavailable
	if d.pool != nil {
		err = guard(d.pool, work)
	}
	d.mu.RUnlock()
	if isDamage(err) {
		d.tellOfDamage()
		d.reconnect(generation, true)
	}
	return err
}

// write is use for work that writes. A connection that was opened read-only stays so, and is replaced once.
func (d *database) write(work func(*sql.DB) error) error {
	generation := d.currentGeneration()
	err := d.use(work)
	if sqliteCode(err) == sqlite3.SQLITE_READONLY {
		d.reconnect(generation, false)
		err = d.use(work)
	}
	return err
}

func (d *database) reconnect(generation int, afresh bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if generation != d.generation {
		return
	}
	if d.pool != nil {
		_ = guard(d.pool, (*sql.DB).Close) // The connections are being given up.
		d.pool = nil
	}
	if afresh {
		d.removeFiles()
	}
	if err := d.connect(); err != nil {
		d.tellOfFailure(err)
	}
}

// rest closes all but two connections. It follows the index to its new file, if the user or another process has removed the old one.
func (d *database) rest() {
	d.mu.RLock()
	generation, lost := d.generation, d.pool == nil || d.replaced()
	if !lost {
		d.pool.SetMaxIdleConns(2)
		d.pool.SetMaxIdleConns(connections())
	}
	d.mu.RUnlock()
	if lost {
		d.reconnect(generation, true)
	}
}

func (d *database) currentGeneration() int {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.generation
}

func (d *database) close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pool == nil {
		return nil
	}
	return guard(d.pool, (*sql.DB).Close)
}

func (d *database) tell(kind, message string) {
	if _, told := d.told.LoadOrStore(kind, true); !told && d.notify != nil {
		d.notify(message)
	}
}

func (d *database) tellOfDamage() {
	d.tell("damage", fmt.Sprintf("The index %s was damaged. What it lost is scanned again.", d.path))
}

func (d *database) tellOfFailure(err error) {
	remedy := Remedy(err)
	d.tell(remedy, fmt.Sprintf("Cannot write the index %s: %v. Results are not affected, but the next scan will be slower. %s.",
		d.path, err, strings.ToUpper(remedy[:1])+remedy[1:]))
}
