package workspace

import (
	"testing"

	"vyred/internal/config"
)

// A configuration, and a text whose warning it lowers to a hint.
const (
	sanitizer = "[[sanitizer]]\nname = 'tidy'\n"
	cleaned   = "eval(tidy(x))\n"
)

func TestOnlyTheUsersOwnFilesAreKeyedBySanitizers(t *testing.T) {
	s := newSandbox(t, files{"a.js": "require('./b.txt'); require('./vendor/c.txt')", "b.txt": cleaned, "vendor/c.txt": plain, "vendor/d.js": clean})
	outlastTick(t)
	store := openIndex(t, t.TempDir())
	for _, step := range []struct {
		settings  string
		untrusted bool
		hits      int
	}{{"", false, 0}, {sanitizer, true, 4}, {sanitizer, false, 2}, {sanitizer, false, 4}, {sanitizer + "rules = ['inner-html']", false, 2}} {
		s.write(files{config.FileName: step.settings})
		if got := s.scan(Options{Index: store, Untrusted: step.untrusted}).Stats.IndexHits; got != step.hits {
			t.Errorf("%+v: %d files came from the index", step, got)
		}
	}
}

func TestSanitizersCountOnlyInTheUsersOwnFiles(t *testing.T) {
	s := newSandbox(t, files{
		config.FileName: sanitizer, ignoreFileName: "built.py", "a.py": cleaned,
		"built.py": cleaned, "node_modules/p/a.py": cleaned, "same.py": cleaned, "link.py": "-> node_modules/p/a.py",
	})
	store := openIndex(t, t.TempDir())
	for _, options := range []Options{{All: true}, {All: true, Index: store}, {All: true, Index: store}} {
		s.expect(s.scan(options), "a.py eval hint", "built.py eval warning", "link.py eval warning",
			"node_modules/p/a.py eval warning", "same.py eval hint")
	}
	s.expect(s.scan(Options{Untrusted: true, Index: store}, "same.py"), "same.py eval warning")
}

func TestSanitizersFollowTheConfigurationAndTrust(t *testing.T) {
	s := newSandbox(t, files{"a.py": cleaned, "vendor/a.py": cleaned})
	outlastTick(t)
	l := s.start(DaemonOptions{Options: Options{All: true, Index: openIndex(t, t.TempDir())}}, ".")
	own, foreign := l.Open(l.path("open.py"), ""), l.Open(l.path("vendor/open.py"), "")
	expect := func(severity string) {
		t.Helper()
		l.shows("a.py eval "+severity, "vendor/a.py eval warning")
		l.analyze(own, cleaned, "eval "+severity)
		l.analyze(foreign, cleaned, "eval warning")
	}
	expect("warning")
	l.write(files{config.FileName: sanitizer})
	expect("hint")
	l.write(files{ignoreFileName: "*.py"})
	expect("warning")
	l.remove(ignoreFileName)
	expect("hint")
	l.write(files{config.FileName: sanitizer + "rules = ['inner-html']"})
	expect("warning")
}

func TestASanitizerIsNotForInputThatIsNamedAsThirdParty(t *testing.T) {
	s := newSandbox(t, repository(".", files{config.FileName: sanitizer}))
	result, err := Scan(t.Context(), Options{Backend: onCPU(), All: true}, []string{s.root},
		Input{Name: s.path("a.py"), Data: []byte(cleaned)}, Input{Name: s.path("vendor/a.py"), Data: []byte(cleaned)})
	must(t, err)
	s.expect(result, "a.py eval hint", "vendor/a.py eval warning")
}
