package scan_test

import (
	"strings"
	"testing"

	"vyred/internal/testenv"
)

func eachExample(t *testing.T, visit func(title, name, source string, want []string)) {
	for _, e := range testenv.Examples(t) {
		visit(e.Title, e.Name, e.Source, e.Want)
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
