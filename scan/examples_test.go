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
func eachExample(t *testing.T, visit func(title, name, source string, want []string)) {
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
			words := strings.Fields(heading)
			for i, source := range strings.Split(sources, "\n--\n") {
				visit(fmt.Sprintf("%s/%s/%d", filepath.Base(path), heading, i), words[0], source, slices.Sorted(slices.Values(words[1:])))
			}
		}
	}
}

func TestExamples(t *testing.T) {
	eachExample(t, func(title, name, source string, want []string) {
		t.Run(title, func(t *testing.T) {
			// Neither line endings nor a BOM may change a finding.
			for _, saved := range []string{source, "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n")} {
				if found := findings(t, name, saved); labels(found) != strings.Join(want, " ") {
					t.Fatalf("%s\nwant %v, got:%s", saved, want, describe(found))
				}
			}
		})
	})
}
