package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Example is a source that, saved under its name, has exactly the wanted kinds of finding.
type Example struct {
	Title, Name, Source string
	// Want holds each RULE:SEVERITY, sorted.
	Want []string
}

// Examples reads scan/testdata/examples. A file there has groups that start with "== FILE RULE:SEVERITY...",
// and lines of "--" between the sources of a group.
func Examples(t testing.TB) (all []Example) {
	t.Helper()
	folder := filepath.Join(Root(t), "scan", "testdata", "examples")
	files, err := os.ReadDir(folder)
	if len(files) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			t.Fatal(err)
		}
		for _, group := range strings.Split(string(data), "\n== ")[1:] {
			heading, sources, _ := strings.Cut(group, "\n")
			words := strings.Fields(heading)
			for i, source := range strings.Split(sources, "\n--\n") {
				all = append(all, Example{fmt.Sprintf("%s/%s/%d", file.Name(), heading, i), words[0], source, slices.Sorted(slices.Values(words[1:]))})
			}
		}
	}
	return all
}
