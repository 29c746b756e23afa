package scan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// An examples file has groups that start with "== FILE RULE:SEVERITY...", and lines of "--" between the
// sources of a group. Each source, saved under that name, has exactly those kinds of finding.
func TestExamples(t *testing.T) {
	paths, _ := filepath.Glob("testdata/examples/*.txt")
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, group := range strings.Split(string(data), "\n== ")[1:] {
			heading, sources, _ := strings.Cut(group, "\n")
			name, want := strings.Fields(heading)[0], slices.Sorted(slices.Values(strings.Fields(heading)[1:]))
			for i, source := range strings.Split(sources, "\n--\n") {
				t.Run(fmt.Sprintf("%s/%s/%d", filepath.Base(path), heading, i), func(t *testing.T) {
					// Neither line endings nor a BOM may change a finding.
					for _, saved := range []string{source, "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n")} {
						found := findings(t, name, saved)
						var got []string
						for _, f := range found {
							got = append(got, label(f))
						}
						if slices.Sort(got); !slices.Equal(slices.Compact(got), want) {
							t.Fatalf("%s\nwant %v, got:%s", saved, want, describe(found))
						}
					}
				})
			}
		}
	}
}
