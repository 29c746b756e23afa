package index

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// A pack is one row in each table, so that listing tags and reading findings touch no page of the maps.
// IDs are never reused: other processes remember them.
const schema = `
CREATE TABLE IF NOT EXISTS packs (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	used INTEGER NOT NULL,
	size INTEGER NOT NULL,
	entries INTEGER NOT NULL,
	source_bytes INTEGER NOT NULL,
	tags BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS catalogs (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS maps (id INTEGER PRIMARY KEY, data BLOB NOT NULL);`

// now is a variable so that tests can let hours pass.
var now = time.Now

// useResolution keeps a scan that finds everything in the index from writing to it each time.
const useResolution = time.Hour

func prepare(pool *sql.DB) error {
	var found int
	if err := pool.QueryRow("PRAGMA user_version").Scan(&found); err != nil || found == version {
		return err
	}
	if found != 0 {
		return fmt.Errorf("%w: it claims version %d", errCorrupt, found)
	}
	if _, err := pool.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return transact(pool, func(tx *sql.Tx) error {
		_, err := tx.Exec(schema + fmt.Sprintf("PRAGMA user_version = %d", version))
		return err
	})
}

func transact(pool *sql.DB, work func(*sql.Tx) error) error {
	tx, err := pool.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite may have rolled back already.
		return err
	}
	return tx.Commit()
}

// packsAfter lists packs in the order of their IDs. If it fails, the rest stay unknown for now.
func (d *database) packsAfter(last int64, visit func(id int64, tags []byte)) {
	_ = d.use(func(pool *sql.DB) error {
		rows, err := pool.Query("SELECT id, tags FROM packs WHERE id > ? ORDER BY id", last)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			var tags sql.RawBytes
			if err := rows.Scan(&last, &tags); err != nil {
				return fmt.Errorf("%w: %w", errCorrupt, err)
			}
			visit(last, tags)
		}
		return rows.Err()
	})
}

// blob reads a pack's row of catalogs or maps.
func (d *database) blob(table string, id int64) (data []byte, err error) {
	err = d.use(func(pool *sql.DB) error {
		return pool.QueryRow("SELECT data FROM "+table+" WHERE id = ?", id).Scan(&data)
	})
	return data, err
}

// insert stores a pack, after making room for it.
func (d *database) insert(r row, used []int64) error {
	size := int64(len(r.tags) + len(r.catalog) + len(r.maps))
	if size > d.maxBytes/2 {
		return nil
	}
	err := d.write(func(pool *sql.DB) error {
		return transact(pool, func(tx *sql.Tx) error {
			if err := touch(tx, used); err != nil {
				return err
			}
			if err := d.makeRoom(tx, size); err != nil {
				return err
			}
			var id int64
			err := tx.QueryRow("INSERT INTO packs VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", now().Unix(), size, r.entries, r.sourceBytes, r.tags).Scan(&id)
			if err != nil {
				return err
			}
			if _, err := tx.Exec("INSERT INTO catalogs VALUES (?, ?)", id, r.catalog); err != nil {
				return err
			}
			_, err = tx.Exec("INSERT INTO maps VALUES (?, ?)", id, r.maps)
			return err
		})
	})
	if err != nil && !isDamage(err) {
		d.tellOfFailure(err)
	}
	return err
}

// makeRoom evicts the packs that have gone unused the longest. SQLite reuses their pages, so the file stops growing.
func (d *database) makeRoom(tx *sql.Tx, size int64) error {
	// A row's last page in each table may be partly empty, and the trees may split.
	const slackPages = 6
	for {
		var pages, free, pageSize int64
		for pragma, into := range map[string]*int64{"page_count": &pages, "freelist_count": &free, "page_size": &pageSize} {
			if err := tx.QueryRow("PRAGMA " + pragma).Scan(into); err != nil {
				return err
			}
		}
		if (pages-free+slackPages)*pageSize+size <= d.maxBytes {
			return nil
		}
		// Finding the oldest reads the whole table, so a sixteenth goes at a time.
		const oldest = "(SELECT id FROM packs ORDER BY used, id LIMIT 1 + (SELECT count(*) FROM packs) / 16)"
		if removed, err := removePacks(tx, oldest); err != nil || removed == 0 {
			return err
		}
	}
}

// removePacks deletes the packs whose IDs an SQL list or query gives.
func removePacks(tx *sql.Tx, ids string) (int64, error) {
	for _, table := range []string{"maps", "catalogs"} {
		if _, err := tx.Exec("DELETE FROM " + table + " WHERE id IN " + ids); err != nil {
			return 0, err
		}
	}
	result, err := tx.Exec("DELETE FROM packs WHERE id IN " + ids)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// discard deletes a damaged pack, so that its entries can be stored again. If that fails, the pack stays a miss.
func (d *database) discard(id int64) {
	d.tellOfDamage()
	_ = d.use(func(pool *sql.DB) error {
		return transact(pool, func(tx *sql.Tx) error {
			_, err := removePacks(tx, fmt.Sprintf("(%d)", id))
			return err
		})
	})
}

// unmarked is the condition for those of the packs whose time of use is out of date.
func unmarked(ids []int64) string {
	list := []byte("0")
	for _, id := range ids {
		list = fmt.Appendf(list, ",%d", id)
	}
	return fmt.Sprintf("id IN (%s) AND used < %d", list, now().Add(-useResolution).Unix())
}

func touch(tx *sql.Tx, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	_, err := tx.Exec("UPDATE packs SET used = ? WHERE "+unmarked(ids), now().Unix())
	return err
}

// markUsed keeps packs from eviction. It takes the write lock only if there is something to write, and
// failing costs no more than an early eviction.
func (d *database) markUsed(ids []int64) {
	if len(ids) == 0 {
		return
	}
	_ = d.use(func(pool *sql.DB) error {
		var stale int
		if err := pool.QueryRow("SELECT count(*) FROM packs WHERE " + unmarked(ids)).Scan(&stale); err != nil || stale == 0 {
			return err
		}
		return transact(pool, func(tx *sql.Tx) error { return touch(tx, ids) })
	})
}

// probe writes what the database already holds.
func (d *database) probe() error {
	return d.write(func(pool *sql.DB) error {
		_, err := pool.Exec(fmt.Sprintf("PRAGMA user_version = %d", version))
		return err
	})
}

func (d *database) stats() (Stats, error) {
	stats := Stats{Path: d.path, Version: version, MaxBytes: d.maxBytes}
	count := func(pool *sql.DB) error {
		return pool.QueryRow("SELECT coalesce(sum(entries), 0), coalesce(sum(source_bytes), 0) FROM packs").Scan(&stats.Entries, &stats.SourceBytes)
	}
	err := d.use(count)
	if isDamage(err) {
		err = d.use(count)
	}
	for _, name := range d.files() {
		if info, err := os.Stat(name); err == nil {
			stats.Bytes += info.Size()
		}
	}
	return stats, err
}

var indexFileName = regexp.MustCompile(`^index-v(\d{1,9})\.db(-wal|-shm)?$`)

func (d *database) clean() error {
	err := d.use(func(pool *sql.DB) error {
		err := transact(pool, func(tx *sql.Tx) error {
			_, err := tx.Exec("DELETE FROM maps; DELETE FROM catalogs; DELETE FROM packs")
			return err
		})
		if err != nil {
			return err
		}
		_, err = pool.Exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	})
	if isDamage(err) {
		err = nil // It has been replaced with an empty one.
	}
	return errors.Join(err, d.removeVersions(func(other int) bool { return other != version }))
}

// removeVersions removes the files of some versions of the format.
func (d *database) removeVersions(goes func(version int) bool) error {
	dir := filepath.Dir(d.path)
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if match := indexFileName.FindStringSubmatch(e.Name()); match != nil {
			if other, _ := strconv.Atoi(match[1]); goes(other) {
				err = errors.Join(err, os.Remove(filepath.Join(dir, e.Name())))
			}
		}
	}
	return err
}
