package workspace

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"vyred/ops"
	"vyred/scan"
)

func TestASearchTellsTheBackendHowMuchItWillTokenize(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const count = 10 * sampleShare
	content := files{}
	for i := range count {
		content[fmt.Sprintf("%03d.js", i)] = fmt.Sprintf("name%03d\n", i)
	}
	s, store := newSandbox(t, content), openIndex(t, t.TempDir())
	searcher, err := scan.NewSearcher(scan.Query{Patterns: []string{"absent"}})
	must(t, err)
	// The second search has all values from the index.
	for _, want := range []int{(count - count/sampleShare) * len("name000\n"), 0} {
		b := hook(typicalFile, func(context.Context, []ops.Source) error { return nil })
		_, err := Search(t.Context(), Options{Backend: b, Index: store}, searcher, []string{s.root}, nil, func(*Match) bool { return true })
		if must(t, err); b.expected != int64(want) {
			t.Errorf("%d bytes were expected, want %d", b.expected, want)
		}
	}
}
