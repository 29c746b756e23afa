// Package entity holds HTML's character references in the form that the CPU and the GPU decoders share.
package entity

import (
	_ "embed"
	"iter"
	"strconv"
	"strings"
	"sync"
)

// named lists the HTML standard's named references, which are frozen, in byte order: on each line a
// name and its code points in hex. A legacy name appears with and without its semicolon.
//
//go:embed named.txt
var named string

// Names yields every name.
func Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(named) {
			if name, _, _ := strings.Cut(line, " "); !yield(name) {
				return
			}
		}
	}
}

// MaxName is the length of the longest name, its semicolon included.
const MaxName = 32

// C1 holds what the numeric references 0x80 to 0x9F stand for: browsers read them as Windows-1252.
var C1 = [32]rune{
	'€', 0x81, '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', 0x8D, 'Ž', 0x8F,
	0x90, '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', 0x9D, 'ž', 'Ÿ',
}

// Node is a slot of a double-array trie. The child of node n for byte c is slot Base+c, if that slot's
// Parent is n.
type Node struct {
	Parent, Base uint16
	// First is 0 unless a name ends here. Second is 0 unless that name stands for two code points.
	First, Second rune
}

// Root is the node of the empty name. It is not 0, which is the Parent of a free slot.
const Root = 1

// Trie returns the trie of all names. Base+c is inside it for every node and every c up to 256.
var Trie = sync.OnceValue(func() []Node {
	b := trieBuilder{nodes: make([]Node, Root+1), free: Root + 1}
	var entries [][]string
	for line := range strings.Lines(named) {
		entries = append(entries, strings.Fields(line))
	}
	b.place(Root, 0, entries)
	return b.nodes
})

// Longest returns the node and the length of the longest name that text starts with. The length is 0
// if there is none.
func Longest(text []byte) (found Node, length int) {
	trie, at := Trie(), uint16(Root)
	for i, c := range text {
		child := trie[at].Base + uint16(c)
		if trie[child].Parent != at {
			break
		}
		if at = child; trie[at].First != 0 {
			found, length = trie[at], i+1
		}
	}
	return found, length
}

type trieBuilder struct {
	nodes []Node
	free  int // The search for free slots starts here.
}

// place fills in a node from the sorted entries whose names share its first depth bytes.
func (b *trieBuilder) place(node, depth int, entries [][]string) {
	if entry := entries[0]; len(entry[0]) == depth {
		b.nodes[node].First = codePoint(entry[1])
		if len(entry) > 2 {
			b.nodes[node].Second = codePoint(entry[2])
		}
		entries = entries[1:]
	}
	var labels []byte
	var bounds []int
	for i, entry := range entries {
		if c := entry[0][depth]; i == 0 || c != labels[len(labels)-1] {
			labels, bounds = append(labels, c), append(bounds, i)
		}
	}
	if len(labels) == 0 {
		return
	}
	bounds = append(bounds, len(entries))
	base := b.findBase(labels)
	b.nodes[node].Base = uint16(base)
	for _, c := range labels {
		b.nodes[base+int(c)].Parent = uint16(node)
	}
	for i, c := range labels {
		b.place(base+int(c), depth+1, entries[bounds[i]:bounds[i+1]])
	}
}

// findBase returns a base at which the slot of every label is free.
func (b *trieBuilder) findBase(labels []byte) int {
	b.free = max(b.free, 'z') // Any label can reach a slot from here on, so none stays free for long.
	for b.free < len(b.nodes) && b.nodes[b.free].Parent != 0 {
		b.free++
	}
search:
	for base := b.free - int(labels[0]); ; base++ {
		for len(b.nodes) <= base+256 {
			b.nodes = append(b.nodes, Node{})
		}
		for _, c := range labels {
			if b.nodes[base+int(c)].Parent != 0 {
				continue search
			}
		}
		return base
	}
}

func codePoint(hex string) rune {
	r, err := strconv.ParseInt(hex, 16, 32)
	if err != nil {
		panic("entity: " + err.Error())
	}
	return rune(r)
}
