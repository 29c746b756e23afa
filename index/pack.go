package index

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"vyred/ops"
)

// A pack is full at this many bytes of maps and findings, or this many entries. Reading one token map
// decompresses its whole pack, and reading one file's findings parses the whole catalog.
const (
	packBytes   = 1 << 20
	packEntries = 1024
)

var errDamaged = errors.New("a pack is damaged")

// entry is either an alias, or findings and the place of a map among the pack's maps.
type entry struct {
	alias           *Key
	offset, textLen int
	findings        []byte
}

// catalog lists the entries of a pack. Stored, it is a CRC-32C of the rest, a CRC-32C of the compressed maps, and
// for each entry its key, then either 0 and a key, or the text's length plus 1, the findings' length and the
// findings. Lengths are varints, and maps lie in the order of their entries.
type catalog struct {
	// id is 0 for a pack that has not been written.
	id      int64
	entries map[Key]entry
	mapsLen int
	mapsSum uint32
	// size is about how much memory the catalog takes.
	size int
}

const entryOverhead = 128

func (c *catalog) note(key Key, e entry) {
	e.offset = c.mapsLen
	c.entries[key] = e
	c.mapsLen += ops.PackedLen(e.textLen)
	c.size += entryOverhead + len(e.findings)
}

// pack is a catalog in the making.
type pack struct {
	catalog
	order []Key
	maps  *[]byte
}

var mapBuffers = sync.Pool{New: func() any { return new(make([]byte, 0, packBytes+packBytes/4)) }}

func newPack() *pack { return &pack{catalog: catalog{entries: map[Key]entry{}}} }

// add reports whether the key is new to the pack.
func (p *pack) add(key Key, e entry) bool {
	if _, ok := p.entries[key]; ok {
		return false
	}
	p.note(key, e)
	p.order = append(p.order, key)
	return true
}

func (p *pack) full() bool { return p.mapsLen+p.size >= packBytes || len(p.order) >= packEntries }

// row is a pack as the database holds it.
type row struct {
	tags, catalog, maps []byte
	entries             int
	sourceBytes         int64
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func (p *pack) seal(maps []byte) row {
	room := mapBuffers.Get().(*[]byte)
	r := row{maps: slices.Clone(s2.Encode((*room)[:cap(*room)], maps)), tags: make([]byte, 0, tagLen*len(p.order))}
	mapBuffers.Put(room)

	out := binary.LittleEndian.AppendUint32(make([]byte, 4, p.size), checksum(r.maps))
	for _, key := range p.order {
		e := p.entries[key]
		r.tags = append(r.tags, key[:tagLen]...)
		out = append(out, key[:]...)
		if e.alias != nil {
			out = append(append(out, 0), e.alias[:]...)
			continue
		}
		out = binary.AppendUvarint(out, uint64(e.textLen)+1)
		out = append(binary.AppendUvarint(out, uint64(len(e.findings))), e.findings...)
		r.entries++
		r.sourceBytes += int64(e.textLen)
	}
	binary.LittleEndian.PutUint32(out, checksum(out[4:]))
	r.catalog = out
	return r
}

// maxTextLen leaves room for UTF-16 input, which grows by half as UTF-8.
const maxTextLen = 2 * ops.MaxInput

// parseCatalog keeps references to stored.
func parseCatalog(id int64, stored []byte) (*catalog, error) {
	if len(stored) < 8 || binary.LittleEndian.Uint32(stored) != checksum(stored[4:]) {
		return nil, errDamaged
	}
	const keyLen = len(Key{})
	c := &catalog{id: id, mapsSum: binary.LittleEndian.Uint32(stored[4:]), entries: make(map[Key]entry, min(len(stored)/48, packEntries))}
	for rest := stored[8:]; len(rest) > 0; {
		if len(rest) < keyLen {
			return nil, errDamaged
		}
		key := Key(rest)
		kind, n := binary.Uvarint(rest[keyLen:])
		if n <= 0 || kind > maxTextLen {
			return nil, errDamaged
		}
		rest = rest[keyLen+n:]
		if kind == 0 {
			if len(rest) < keyLen {
				return nil, errDamaged
			}
			c.note(key, entry{alias: (*Key)(rest)})
			rest = rest[keyLen:]
			continue
		}
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return nil, errDamaged
		}
		end := n + int(size)
		c.note(key, entry{textLen: int(kind - 1), findings: rest[n:end:end]})
		rest = rest[end:]
	}
	return c, nil
}

// tokenMap cuts an entry's map out of the pack's compressed maps.
func (c *catalog) tokenMap(e entry, stored []byte) (ops.TokenMap, error) {
	if checksum(stored) != c.mapsSum || c.mapsLen > maxTextLen {
		return ops.TokenMap{}, errDamaged
	}
	if size, err := s2.DecodedLen(stored); err != nil || size != c.mapsLen {
		return ops.TokenMap{}, errDamaged
	}
	maps, err := s2.Decode(nil, stored)
	if err != nil {
		return ops.TokenMap{}, errDamaged
	}
	packed := maps[e.offset:][:ops.PackedLen(e.textLen)]
	if len(packed) < len(maps) {
		packed = slices.Clone(packed)
	}
	return ops.NewTokenMap(packed, e.textLen), nil
}
