package pipeline

import (
	"maps"
	"slices"
	"sync"

	"vyred/internal/cpu"
	"vyred/internal/kernel"
)

// lexTables holds several languages in one buffer, so that one dispatch serves a mixed batch. It never changes.
type lexTables struct {
	words   []uint32
	offsets map[*cpu.Lexer]uint32
}

// lexTableCache holds the tables of every language that a backend has met.
type lexTableCache struct {
	mu     sync.Mutex
	tables *lexTables
}

// holding returns tables that include the spans' languages.
func (c *lexTableCache) holding(spans []span) *lexTables {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables == nil {
		c.tables = &lexTables{offsets: map[*cpu.Lexer]uint32{}}
	}
	for i := range spans {
		lexer, old := spans[i].lexer, c.tables
		if _, ok := old.offsets[lexer]; !ok {
			c.tables = &lexTables{slices.Concat(old.words, kernel.PackTable(lexer.Table)), maps.Clone(old.offsets)}
			c.tables.offsets[lexer] = uint32(len(old.words))
		}
	}
	return c.tables
}
