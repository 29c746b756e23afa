package workspace

import (
	"testing"

	"vyred/internal/config"
)

// A configuration, and a text whose warning it lowers to a hint.
const (
	sanitizer = "[[sanitizer]]\nname = 'tidy'\n"
	cleaned   = "el.innerHTML = tidy(x);\n"
)

func TestOnlyTheUsersOwnFilesAreKeyedBySanitizers(t *testing.T) {
	s := newSandbox(t, files{"a.js": cleaned, "vendor/b.js": cleaned + clean})
	outlastTick()
	store := openIndex(t, t.TempDir())
	for _, step := range []struct {
		settings  string
		untrusted bool
		hits      int
	}{{"", false, 0}, {sanitizer, true, 2}, {sanitizer, false, 1}, {sanitizer, false, 2}, {sanitizer + "rules = ['eval']", false, 1}} {
		s.write(files{config.FileName: step.settings})
		if got := s.scan(Options{Index: store, Untrusted: step.untrusted}).Stats.IndexHits; got != step.hits {
			t.Errorf("%+v: %d files came from the index", step, got)
		}
	}
}
