package cpu

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"

	"vyred/internal/transducer"
	"vyred/ops"
)

// Document keeps the token map of a text that changes. After an edit it lexes again from the nearest
// checkpoint until the machine is as it was at a later one. It is not safe for concurrent use.
type Document struct {
	lexer       *Lexer
	spacing     int
	text        []byte
	tokens      ops.TokenMap
	checkpoints []checkpoint
	lexed       int
	from, to    int // What the last Update may have changed.
	classes     [blockSize]byte
	// spare, unless nil, starts with a copy of the packed classes.
	spare []byte
}

// checkpoint is the machine at an offset. Its stack is stored as the change since the checkpoint
// before, so that all of them take linear space however deep the text nests.
type checkpoint struct {
	offset int
	// ahead is how far past the offset the machine has looked since the checkpoint before.
	ahead  int32
	state  transducer.State
	kept   int
	pushed []transducer.Frame
}

func (c *checkpoint) apply(m *transducer.Machine) {
	m.State, m.Stack = c.state, append(m.Stack[:c.kept], c.pushed...)
}

// NewDocument returns an empty document for a tokenizer op.
func NewDocument(op ops.ID) (*Document, error) {
	lexer, err := LexerFor(op)
	if err != nil {
		return nil, err
	}
	return &Document{lexer: lexer, spacing: 512, checkpoints: []checkpoint{{kept: 1}}}, nil
}

// Lexed returns how many bytes the last Update had to lex.
func (d *Document) Lexed() int { return d.lexed }

// Changed returns the part of the new text outside which the last Update changed neither bytes nor classes.
func (d *Document) Changed() (from, to int) { return d.from, d.to }

// Update takes the document's whole new text, which must not change afterwards, and returns a map that
// later updates leave alone.
func (d *Document) Update(text []byte) ops.TokenMap {
	start := commonPrefix(d.text, text)
	tail := commonSuffix(d.text[start:], text[start:])
	oldEnd, newEnd := len(d.text)-tail, len(text)-tail
	d.text, d.lexed, d.from, d.to = text, 0, start, newEnd
	if start < oldEnd || start < newEnd {
		packed := d.moved(start, oldEnd, newEnd, len(text))
		d.relex(packed, start, oldEnd, newEnd-oldEnd)
		d.tokens = ops.NewTokenMap(packed, len(text))
	}
	return d.tokens
}

// Prepare does ahead of the next Update what it can: fresh memory costs more than all else that a keystroke does.
func (d *Document) Prepare() {
	const growth = 1 << 10
	if d.spare == nil {
		d.spare = slices.Concat(d.tokens.Packed(), make([]byte, growth))
	}
}

// moved returns packed classes for n bytes: the old ones up to start, and from newEnd those that were at oldEnd.
func (d *Document) moved(start, oldEnd, newEnd, n int) []byte {
	old, packed := d.tokens.Packed(), d.spare
	if d.spare = nil; len(packed) < ops.PackedLen(n) {
		packed = make([]byte, ops.PackedLen(n))
		copy(packed, old[:ops.PackedLen(start)])
	}
	packed = packed[:ops.PackedLen(n)]
	if newEnd%2 == 1 && newEnd < n {
		setClass(packed, newEnd, old[oldEnd/2]>>(oldEnd%2*4))
		oldEnd, newEnd = oldEnd+1, newEnd+1
	}
	if newEnd == n {
		return packed
	}
	from, to := old[oldEnd/2:], packed[newEnd/2:]
	if oldEnd%2 == 0 {
		copy(to, from)
		return packed
	}
	for ; len(from) > 16 && len(to) >= 16; from, to = from[16:], to[16:] {
		low, high := binary.LittleEndian.Uint64(from), binary.LittleEndian.Uint64(from[8:])
		binary.LittleEndian.PutUint64(to, low>>4|high<<60)
		binary.LittleEndian.PutUint64(to[8:], high>>4|uint64(from[16])<<60)
	}
	for i := range to {
		if to[i] = from[i] >> 4; i+1 < len(from) {
			to[i] |= from[i+1] << 4
		}
	}
	return packed
}

// setClass stores the low half of class for byte i.
func setClass(packed []byte, i int, class byte) {
	shift := i % 2 * 4
	packed[i/2] = packed[i/2]&^(15<<shift) | class&15<<shift
}

// store packs classes for the bytes from an offset on, and leaves their neighbours alone.
func store(packed []byte, at int, classes []byte) {
	if at%2 == 1 && len(classes) > 0 {
		setClass(packed, at, classes[0])
		at, classes = at+1, classes[1:]
	}
	if last := len(classes) - 1; last%2 == 0 {
		setClass(packed, at+last, classes[last])
	}
	pack(packed[at/2:], classes[:len(classes)&^1])
}

// relex mends the classes and checkpoints after old bytes start to oldEnd were replaced by grown more.
func (d *Document) relex(packed []byte, start, oldEnd, grown int) {
	// Any rule that looked as far as the edit has to be tried again.
	for start > 0 && d.lexer.IsLabel(d.text[start-1]) {
		start--
	}
	old := d.checkpoints
	next := max(1, sort.Search(len(old), func(i int) bool { return old[i].offset+transducer.MaxLookahead > start }))
	for next < len(old) && old[next].offset+int(old[next].ahead) < start {
		next++
	}
	first := next

	var now, before transducer.Machine
	now.Reset()
	for i := range old[:first] {
		old[i].apply(&now)
	}
	before.Stack = slices.Clone(now.Stack)
	agreed := len(now.Stack) // So many frames are known to be the same in both machines.

	var fresh []checkpoint
	for at, rejoined := old[first-1].offset, false; !rejoined; {
		// Stop where old checkpoints have moved to, but drop those that would crowd together.
		for ; next < len(old) && (old[next].offset < oldEnd || old[next].offset+grown <= at+d.spacing/2); next++ {
			old[next].apply(&before)
			agreed = min(agreed, old[next].kept)
		}
		to := at + d.spacing
		onOld := next < len(old) && old[next].offset+grown <= at+2*d.spacing
		if onOld {
			to = old[next].offset + grown
		}
		to = min(to, len(d.text))
		now.Kept, now.Probed = len(now.Stack), to
		d.lexer.Run(&now, d.text, at, to, d.classes[:])
		store(packed, at, d.classes[:to-at])
		d.lexed += to - at
		d.from, d.to = min(d.from, at), max(d.to, to)
		if at = to; at == len(d.text) {
			next = len(old)
			break
		}
		fresh = append(fresh, checkpoint{at, int32(now.Probed - at), now.State, now.Kept, slices.Clone(now.Stack[now.Kept:])})
		agreed = min(agreed, now.Kept)
		if onOld {
			old[next].apply(&before)
			agreed = min(agreed, old[next].kept)
			next++
			for agreed < min(len(now.Stack), len(before.Stack)) && now.Stack[agreed] == before.Stack[agreed] {
				agreed++
			}
			rejoined = now.State == before.State && agreed == len(now.Stack) && agreed == len(before.Stack)
		}
	}
	for i := next; i < len(old); i++ {
		old[i].offset += grown
	}
	d.checkpoints = slices.Replace(old, first, next, fresh...)
}

const compareBlock = 1024

func commonPrefix(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for n+compareBlock <= limit && bytes.Equal(a[n:n+compareBlock], b[n:n+compareBlock]) {
		n += compareBlock
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for n+compareBlock <= limit && bytes.Equal(a[len(a)-n-compareBlock:len(a)-n], b[len(b)-n-compareBlock:len(b)-n]) {
		n += compareBlock
	}
	for n < limit && a[len(a)-n-1] == b[len(b)-n-1] {
		n++
	}
	return n
}
