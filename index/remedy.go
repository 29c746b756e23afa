package index

import (
	"errors"
	"io/fs"

	sqlite3 "modernc.org/sqlite/lib"
)

// Remedy says what to do about an error of writing the index. It starts in lower case, and has no full stop.
func Remedy(err error) string {
	const move = ", or set VYRED_CACHE_DIR to another folder"
	switch code := sqliteCode(err); {
	case code == sqlite3.SQLITE_BUSY || code == sqlite3.SQLITE_LOCKED:
		return "another process holds its lock; if that lasts, end or resume the process" + move
	case code == sqlite3.SQLITE_READONLY || code == sqlite3.SQLITE_PERM || code == sqlite3.SQLITE_CANTOPEN || errors.Is(err, fs.ErrPermission):
		return "make it writable, with its folder" + move
	case code == sqlite3.SQLITE_FULL:
		return "free some space" + move
	}
	// SQLite calls a quota or a limit on file size an I/O error.
	return "free some space and check the disk" + move
}
