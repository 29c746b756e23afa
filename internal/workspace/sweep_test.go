package workspace

import (
	"context"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"vyred/internal/config"
	"vyred/internal/testenv"
	"vyred/ops"
)

// brisk has the daemon look often for what raises no event.
var brisk = DaemonOptions{PollInterval: 5 * time.Millisecond}

const harmless = "evil(x)\n"

func TestARootIsFoundAgainAfterItsParentIsRenamed(t *testing.T) {
	s := newSandbox(t, files{"up/root/a.js": plain, "up/root/sub/b.js": plain, "up/alone.js": plain})
	l := s.start(brisk, "up/root", "up/alone.js")
	l.shows("up/alone.js eval", "up/root/a.js eval", "up/root/sub/b.js eval")
	l.move("up", "old")
	l.write(files{"up/root/sub/c.js": markup, "up/alone.js": markup})
	l.comesToShow("up/alone.js document-write", "up/root/sub/c.js document-write")
	l.write(files{"old/root/d.js": plain, "up/root/sub/c.js": plain})
	l.shows("up/alone.js document-write", "up/root/sub/c.js eval")
	l.move("up", "older")
	l.comesToShow()
}

func TestARootFollowsALinkAboveIt(t *testing.T) {
	s := newSandbox(t, files{"one/root/a.js": plain, "two/root/b.js": "require('./c.txt')", "two/root/c.txt": markup, "now": "-> one", "next": "-> two"})
	l := s.start(brisk, "now/root")
	l.shows("now/root/a.js eval")
	l.move("next", "now")
	l.comesToShow("now/root/c.txt document-write")
}

func TestAWriteThroughALinkOutsideTheRootIsSeen(t *testing.T) {
	s := newSandbox(t, files{"../store/shared": clean, "node_modules/p/package.json": "{}", "later.js": clean})
	must(t, os.Link(s.path("../store/shared"), s.path("node_modules/p/a.js")))
	outlastTick(t)
	l := s.start(brisk, ".")
	l.shows()
	l.write(files{"../store/shared": concealed})
	l.comesToShow("node_modules/p/a.js eval")
	must(t, os.Link(s.path("later.js"), s.path("../store/later")))
	l.write(files{"../store/later": plain})
	l.comesToShow("later.js eval", "node_modules/p/a.js eval")
}

func TestARequiredFileInARepositorysDataIsFollowed(t *testing.T) {
	l := newSandbox(t, repository(".", files{"a.js": "require('./.git/hooks/x'); require('./.git/y.js')", ".git/hooks/x": clean})).start(brisk, ".")
	l.shows()
	l.write(files{".git/hooks/x": plain})
	l.comesToShow(".git/hooks/x eval")
	l.write(files{".git/y.js": markup})
	l.comesToShow(".git/hooks/x eval", ".git/y.js document-write")
	l.remove(".git/hooks")
	l.comesToShow(".git/y.js document-write")
}

func TestMappedWritesAreSeenByAScan(t *testing.T) {
	s, options := newSandbox(t, files{"a.js": plain}), Options{Index: openIndex(t, t.TempDir())}
	mapped := testenv.Map(t, s.path("a.js"))
	copy(mapped, harmless)
	time.Sleep(2 * clockTick)
	s.expect(s.scan(options))
	copy(mapped, plain)
	s.expect(s.scan(options), "a.js eval")
}

func TestMappedWritesAreSeenByADaemon(t *testing.T) {
	s := newSandbox(t, files{"a.js": plain, "b.js": "require('./c.txt')", "c.txt": plain, config.FileName: "severity.eval = 'error'  "})
	own, required, settings := testenv.Map(t, s.path("a.js")), testenv.Map(t, s.path("c.txt")), testenv.Map(t, s.path(config.FileName))
	copy(own, harmless)
	copy(required, harmless)
	settings[0] = 's'
	time.Sleep(2 * clockTick)
	l := s.start(brisk, ".")
	l.shows()
	copy(own, plain)
	copy(required, plain)
	l.comesToShow("a.js eval error", "c.txt eval error")
	copy(settings, "severity.eval = 'warning'")
	l.comesToShow("a.js eval warning", "c.txt eval warning")
}

func TestAYoungFileThatStaysTheSameIsNotScannedAgain(t *testing.T) {
	s := newSandbox(t, files{"a.js": "require('./b.txt')", "b.txt": plain, ignoreFileName: "x", "marker.js": clean})
	must(t, os.Link(s.path("marker.js"), s.path("../marker")))
	time.Sleep(2 * clockTick)
	var scans atomic.Int32
	options := brisk
	options.Backend = hook(1, func(_ context.Context, sources []ops.Source) error {
		if string(sources[0].Text) != markup {
			scans.Add(1)
		}
		return nil
	})
	l := s.start(options, ".")
	l.shows("b.txt eval")
	before := scans.Load()
	l.with(func() { l.policies = 0 })
	l.Changed(l.path("a.js"))
	marker, err := os.OpenFile(s.path("../marker"), os.O_WRONLY, 0)
	must(t, err)
	defer marker.Close()
	_, err = marker.WriteString(markup) // Only a sweep finds this.
	must(t, err)
	l.comesToShow("b.txt eval", "marker.js document-write")
	l.with(func() {
		if scans.Load() != before || l.policies != 0 {
			t.Errorf("%d more scans, and %d new policies", scans.Load()-before, l.policies)
		}
	})
}

func TestPolicyFilesAboveARootNeedNoWatch(t *testing.T) {
	options := brisk
	options.MaxWatches = -1
	l := newSandbox(t, repository(".", files{"src/a.js": plain})).start(options, "src")
	l.shows("src/a.js eval warning")
	l.write(files{config.FileName: "severity.eval = 'error'"})
	l.comesToShow("src/a.js eval error")
}

func TestTheConfigurationOfABufferOutsideTheRootsIsFollowed(t *testing.T) {
	l := newSandbox(t, files{config.FileName: "severity.eval = 'error'"}).start(brisk)
	b := l.Open(l.path("a.js"), "")
	l.analyze(b, plain, "eval error")
	l.write(files{config.FileName: ""})
	l.settled()
	l.analyze(b, plain, "eval warning")
}
