package flow

import (
	"hash/crc32"
	"slices"
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/ops"
)

// These tell where a name may be assigned to, also in code that the Reader skips or has yet to reach.

// anywhere is the offset of the writes to a name that some function declares global.
const anywhere = -1

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// writeKey sorts by name and then by offset. Two names that share a hash only cast needless doubt.
func writeKey(name string, at int) uint64 {
	return uint64(crc32.Checksum(lex.Bytes(name), castagnoli))<<32 | uint64(at-anywhere)
}

// written reports whether a name may be assigned to within [from, to).
func (r *Reader) written(name string, from, to int) bool {
	if from >= to {
		return false
	}
	if r.writes == nil {
		r.findWrites()
	}
	key := writeKey(name, from)
	i, _ := slices.BinarySearch(r.writes, key)
	return i < len(r.writes) && r.writes[i] < key+uint64(to-from)
}

func (r *Reader) findWrites() {
	r.writes = []uint64{}
	for _, sign := range []byte("=+-&") {
		r.noteWritesAt(sign)
	}
	for _, keyword := range r.checker.Globals {
		r.noteGlobals(keyword)
	}
	slices.Sort(r.writes)
}

// noteWritesAt goes through the operators that have a byte.
func (r *Reader) noteWritesAt(c byte) {
	text := r.Text
	for pos := 1; pos+1 < len(text); pos++ {
		skipped := strings.IndexByte(text[pos:len(text)-1], c)
		if pos += skipped; skipped < 0 {
			return
		} else if r.Map.At(pos) != ops.Operator {
			pos = r.Map.RunEnd(pos) - 1
			continue
		}
		switch next := text[pos+1]; {
		// a == b, a <= b, key => value
		case c == '=' && (next == '=' || next == '>' || strings.IndexByte("=!<>", text[pos-1]) >= 0):
		// a = b, a += b, a ??= b
		case c == '=':
			start := pos
			for start > max(0, pos-len("??")) && strings.IndexByte("+-*/%^&|.:?", text[start-1]) >= 0 && r.Map.At(start-1) == ops.Operator {
				start--
			}
			r.noteTargets(r.Prev(start))
		// a++, --a
		case c != '&' && next == c:
			r.noteWrite(r.Prev(pos))
			r.noteWrite(r.Next(pos + 2))
			pos++
		// f(&a), f(&mut a)
		case c == '&' && next != '&' && text[pos-1] != '&':
			if name := r.Next(pos + 1); name.Text == "mut" {
				r.noteWrite(r.Next(name.End()))
			} else if before := r.Prev(pos); r.checker.Pointers && !before.IsName() && before.Text != ")" && before.Text != "]" {
				r.noteWrite(name)
			}
		}
	}
}

func (r *Reader) noteWrite(name lex.Token) {
	if name.IsName() {
		r.writes = append(r.writes, writeKey(r.checker.fold(name.Text), name.Start))
	}
}

// noteTargets notes the names that end with a token, before the sign of an assignment.
func (r *Reader) noteTargets(last lex.Token) {
	if last.Text == "]" || last.Text == ")" && r.checker.Indented {
		inner := r.Prev(last.Start)
		// a[i] = b, or else [a, b] = c
		if last = r.Prev(max(0, r.Open(last.Start))); !last.IsName() || r.LineBreakBetween(last.End(), r.Next(last.End()).Start) {
			for ; inner.IsName() || inner.Text == ","; inner = r.Prev(inner.Start) {
				r.noteWrite(inner)
			}
			return
		}
	}
	first := len(r.writes)
	for r.noteWrite(last); r.checker.Tuples && last.IsName(); r.noteWrite(last) {
		before := r.Prev(last.Start)
		if before.Text == "(" && r.checker.Indented {
			r.writes = r.writes[:first] // f(a, key=b)
		}
		if before.Text != "," {
			break
		}
		last = r.Prev(before.Start)
	}
}

// noteGlobals notes the names in each statement such as `global a, b`.
func (r *Reader) noteGlobals(keyword string) {
	for _, at := range cpu.FindRuns(nil, r.Bytes, r.Map, ops.Identifier, keyword, 0, len(r.Text)) {
		pos := int(at) + len(keyword)
		for name := r.Next(pos); name.IsName(); name = r.Next(pos) {
			r.writes, pos = append(r.writes, writeKey(name.Text, anywhere)), name.End()
			comma := r.Next(pos)
			if comma.Text != "," {
				break
			}
			pos = comma.End()
		}
	}
}
