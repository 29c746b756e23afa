package grammar

import (
	"maps"
	"slices"
	"strings"

	"vyred/internal/transducer"
)

// keywords says which mode follows each word. A key may list several words, split by spaces.
type keywords map[string]*mode

// trie adds rules to m that spell out the keywords a letter at a time, so that they cost no lookahead.
// After each prefix, rest adds the rules for a name that goes on some other way, and for one that ends
// there and is followed by mode next: the keyword's, or else other.
func (k keywords) trie(g *transducer.Grammar, m, other *mode, rest func(m, next *mode)) {
	follows := map[string]*mode{}
	for list, next := range k {
		for word := range strings.FieldsSeq(list) {
			follows[word] = next
			g.Words(word)
		}
	}
	nodes := map[string]*mode{"": m}
	for _, word := range slices.Sorted(maps.Keys(follows)) {
		for n := 1; n <= len(word); n++ {
			if prefix := word[:n]; nodes[prefix] == nil {
				nodes[prefix] = g.Mode(prefix)
				nodes[word[:n-1]].On(word[n-1:n], ident).To(nodes[prefix])
			}
		}
	}
	delete(nodes, "")
	for _, prefix := range slices.Sorted(maps.Keys(nodes)) {
		next := follows[prefix]
		if next == nil {
			next = other
		}
		rest(nodes[prefix], next)
	}
}
