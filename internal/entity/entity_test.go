package entity

import (
	"math"
	"testing"

	"golang.org/x/net/html"
)

func TestEveryNameIsInTheTrie(t *testing.T) {
	count, longest := 0, 0
	for name := range Names() {
		count, longest = count+1, max(longest, len(name))
		node, length := Longest([]byte(name + "\xff"))
		got := string(node.First)
		if node.Second != 0 {
			got += string(node.Second)
		}
		if want := html.UnescapeString("&" + name); length != len(name) || got != want {
			t.Errorf("&%s gives %q from %d bytes, want %q", name, got, length, want)
		}
	}
	if count != 2231 || longest != MaxName || len(Trie()) > math.MaxUint16 {
		t.Errorf("%d names of up to %d bytes in %d slots", count, longest, len(Trie()))
	}
}
