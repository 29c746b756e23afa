package cpu

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"unsafe"

	"vyred/ops"
)

// These are for the searches that rules make on their own. They go by groups of bytes, a bit for each.

// GroupLen is the number of bytes in a group.
const GroupLen = 64

// FindRuns appends each offset in [from, to) at which a whole run of a class spells a word, which is not empty.
func FindRuns(dst []int32, text []byte, tokens ops.TokenMap, class ops.Class, word string, from, to int) []int32 {
	return findRuns(dst, text, tokens, class, word, from, to, canVector)
}

// runProbe is what vector code knows of a word: its first byte, and two others with their distances from that.
type runProbe struct {
	bytes  [3]byte
	class  ops.Class
	middle int
	last   int
	// endMask is all ones if a run's end can be seen in the group where it starts.
	endMask uint64
}

// runStarts has room for the candidates of a few groups.
type runStarts [3 * GroupLen]int32

func findRuns(dst []int32, text []byte, tokens ops.TokenMap, class ops.Class, word string, from, to int, vector bool) []int32 {
	last := len(word) - 1
	add := func(at int) {
		if end := at + len(word); string(text[at:end]) == word && tokens.At(at) == class && (at == 0 || tokens.At(at-1) != class) && tokens.RunEnd(at) == end {
			dst = append(dst, int32(at))
		}
	}
	to = min(to, len(text)-last)
	if vector {
		probe := runProbe{bytes: [3]byte{word[0], word[last/2], word[last]}, class: class, middle: last / 2, last: last}
		if len(word) < GroupLen {
			probe.endMask = ^uint64(0)
		}
		var found runStarts
		for at, end := from&^1, min(to+GroupLen-1, len(text)-last); end-at >= GroupLen; {
			taken, count := findRunStartsVector(&found, text[at:end], &tokens.Packed()[at/2], &probe)
			for _, offset := range found[:count] {
				if start := at + int(offset); from <= start && start < to {
					add(start)
				}
			}
			at += taken
			from = at
		}
	}
	for from < to {
		i := bytes.IndexByte(text[from:to], word[0])
		if i < 0 {
			break
		}
		add(from + i)
		from += i + 1
	}
	return dst
}

// EdgeBlock is how many bytes Edges looks at.
const EdgeBlock = 16 * GroupLen

// EdgeRoom is storage for Edges.
type EdgeRoom [EdgeBlock + listMargin]int32

// Edges lists where a run of a class starts, and where one ends before the map does, in up to EdgeBlock bytes from the start of a group.
// The offsets count from there.
func Edges(room *EdgeRoom, tokens ops.TokenMap, class ops.Class, from, to int) []int32 {
	return edges(room, tokens, class, from, to, canVector)
}

func edges(room *EdgeRoom, tokens ops.TokenMap, class ops.Class, from, to int, vector bool) []int32 {
	var marks [EdgeBlock / 8]byte
	size, carry := min(EdgeBlock, to-from), carryInto(tokens, class, from)
	markClass(marks[:], tokens, class, from, size, vector)
	for i := 0; 8*i < size; i += 8 {
		in := binary.LittleEndian.Uint64(marks[i:])
		binary.LittleEndian.PutUint64(marks[i:], in^(in<<1|carry))
		carry = in >> 63
	}
	return listMarks(room[:], marks[:], size, vector)
}

// markClass marks which of size bytes, from the start of a group, have a class. The rest of their last group gets any marks.
func markClass(marks []byte, tokens ops.TokenMap, class ops.Class, from, size int, vector bool) {
	packed, done := tokens.Packed()[from/2:], 0
	if groups := min(size+GroupLen-1, 2*len(packed)) / GroupLen; vector && groups > 0 {
		markClassVector(&marks[0], packed[:groups*GroupLen/2], class)
		done = groups * GroupLen
	}
	for ; done < size; done += 16 {
		const ones = 0x1111111111111111
		other := firstEight(packed[done/2:]) ^ uint64(class)*ones
		other |= other >> 2
		in := ^(other | other>>1) & ones
		in = (in | in>>3) & 0x0303030303030303
		in = (in | in>>6) & 0x000F000F000F000F
		binary.LittleEndian.PutUint16(marks[done/8:], uint16(in*0x0001001001001000>>48))
	}
}

// carryInto returns the mark of the byte before an offset.
func carryInto(tokens ops.TokenMap, class ops.Class, at int) uint64 {
	if at > 0 && tokens.At(at-1) == class {
		return 1
	}
	return 0
}

// listMargin is how many more offsets than there are bytes listMarks may write.
const listMargin = 4

// listMarks returns, at the start of room, the offsets of those of the first size marks that are set. It
// clears the rest of the last group of 64.
func listMarks(room []int32, marks []byte, size int, vector bool) []int32 {
	marks, room = marks[:(size+63)/64*8], room[:size+listMargin]
	if last := marks[len(marks)-8:]; size%64 != 0 {
		binary.LittleEndian.PutUint64(last, binary.LittleEndian.Uint64(last)&(1<<(size%64)-1))
	}
	if vector {
		return room[:listVector(&room[0], marks)]
	}
	room = room[:0]
	for i := 0; i < len(marks); i += 8 {
		for group := binary.LittleEndian.Uint64(marks[i:]); group != 0; group &= group - 1 {
			room = append(room, int32(8*i+bits.TrailingZeros64(group)))
		}
	}
	return room
}

// Fetching yields matches in order, and has the text and the classes of those to come fetched into the cache.
// A long text has left it by the time that its matches are known, and one that a GPU lexed was never in it.
func Fetching(matches []ops.Match, text []byte, tokens ops.TokenMap) iter.Seq[ops.Match] {
	const ahead = 8
	return func(yield func(ops.Match) bool) {
		for i, m := range matches {
			if canVector && i%ahead == 0 && i+ahead < len(matches) {
				prefetch(unsafe.SliceData(text), unsafe.SliceData(tokens.Packed()), matches[i+ahead:min(i+2*ahead, len(matches))])
			}
			if !yield(m) {
				return
			}
		}
	}
}
