package workspace

import (
	"path/filepath"
	"strings"

	"vyred/index"
	"vyred/ops"
)

// cache keeps records and token maps in the index, by content and by stamp. It is safe for concurrent use.
type cache struct {
	// store may be nil. Then nothing is kept, and the methods that take a key must not be called.
	store *index.Store
}

func (c cache) isOn() bool { return c.store != nil }

func (c cache) byStamp(s stamp, r recipe) (*record, bool) {
	if !c.isOn() || !exactStamps {
		return nil, false
	}
	return c.byKey(s.key(r.stamp))
}

func (c cache) byKey(key index.Key) (*record, bool) {
	if stored, ok := c.store.Findings(key); ok {
		return parseRecord(stored)
	}
	return nil, false
}

func (c cache) tokenMap(key index.Key) (ops.TokenMap, bool) { return c.store.WrittenTokenMap(key) }

func (c cache) alias(s stamp, r recipe, content index.Key) {
	if exactStamps {
		c.store.Alias(s.key(r.stamp), content)
	}
}

func (c cache) put(key index.Key, tokens ops.TokenMap, r *record) {
	c.store.Put(key, tokens, r.appendTo(nil))
}

func (c cache) flush() {
	if c.isOn() {
		_ = c.store.Flush() // The store has told the user.
	}
}

// owns lets a walk leave the index's files alone: opening and closing one would drop this process's locks on it.
func (c cache) owns(folder, name string) bool {
	if !c.isOn() || !strings.HasPrefix(name, filepath.Base(c.store.Path())) {
		return false
	}
	rest, ok := strings.CutPrefix(realPath(join(folder, name)), realPath(c.store.Path()))
	return ok && (rest == "" || rest == "-wal" || rest == "-shm")
}
