package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"vyred/internal/config"
	"vyred/ops"
	"vyred/scan"
)

// follow makes the changes that trip watchers, and waits for each to show with no prompting.
func follow(l *live) {
	l.comesToShow("a.js eval")
	l.write(files{"a.js.tmp": markup})
	l.move("a.js.tmp", "a.js")
	l.comesToShow("a.js document-write")
	l.rewrite("a.js", plain)
	l.comesToShow("a.js eval")
	l.remove("a.js")
	l.write(files{"node_modules/.staging/p/lib/deep/a.js": concealed})
	l.comesToShow("node_modules/.staging/p/lib/deep/a.js eval error")
	l.move("node_modules/.staging/p", "node_modules/p")
	l.comesToShow("node_modules/p/lib/deep/a.js eval")
	l.write(files{"node_modules/p/lib/deep/b.js": concealed})
	l.comesToShow("node_modules/p/lib/deep/a.js eval", "node_modules/p/lib/deep/b.js eval")
	l.move("node_modules/p", "../away")
	l.write(files{"node_modules/p/lib/deep/c.js": concealed, "../away/lib/deep/d.js": concealed})
	l.comesToShow("node_modules/p/lib/deep/c.js eval")
	l.remove("node_modules")
	l.write(files{"src/data.txt": clean, "src/link.js": "-> data.txt", "b.js": "require('./payload');" + markup})
	l.comesToShow("b.js document-write")
	l.write(files{"src/data.txt": plain, "payload": plain})
	l.comesToShow("b.js document-write", "payload eval", "src/link.js eval")
	l.write(files{"b.js": markup, ".gitignore": "src"})
	l.comesToShow("b.js document-write")
	l.write(files{config.FileName: "severity.document-write = 'error'"})
	l.comesToShow("b.js document-write error")
	l.remove(".")
	l.comesToShow()
	l.write(files{"again/a.js": plain})
	l.comesToShow("again/a.js eval")
}

func TestTheWatcherFollowsChanges(t *testing.T) {
	// Only the wait for a root that has gone is a poll.
	l := newSandbox(t, files{"a.js": plain}).start(DaemonOptions{PollInterval: 20 * time.Millisecond}, ".")
	follow(l)
	if l.settled(); l.Status().Watched != 2 || l.Status().Polled != 0 || len(l.heard()) > 0 {
		t.Errorf("status is %+v, and the user was told %q", l.Status(), l.heard())
	}
}

func TestPollingTakesOverWhenWatchesRunOut(t *testing.T) {
	l := newSandbox(t, files{"a.js": plain}).start(DaemonOptions{MaxWatches: -1, PollInterval: 5 * time.Millisecond}, ".")
	follow(l)
	if told := l.heard(); len(told) != 1 || !strings.Contains(told[0], "cannot be watched") || l.Status().Watched != 0 {
		t.Errorf("status is %+v, and the user was told %q", l.Status(), told)
	}
}

func TestAnEditorsEventsStandInForWatches(t *testing.T) {
	l := newSandbox(t, files{"a.js": plain}).start(DaemonOptions{MaxWatches: -1, PollInterval: time.Hour}, ".")
	l.shows("a.js eval")
	l.write(files{"new/deep/b.js": plain})
	l.remove("a.js")
	l.Changed(l.path("new/deep/b.js"), l.path("a.js"), l.path("../elsewhere.js"))
	l.comesToShow("new/deep/b.js eval")
}

func TestAWriteUnderAnotherNameIsSeen(t *testing.T) {
	s := newSandbox(t, files{"store/blob": clean})
	must(t, os.Link(s.path("store/blob"), s.path("a.js")))
	l := s.start(DaemonOptions{}, ".")
	l.shows()
	l.write(files{"store/blob": plain})
	l.comesToShow("a.js eval")
}

func TestRootsComeAndGo(t *testing.T) {
	l := newSandbox(t, files{"one/a.js": plain, "one/inner/a.js": plain, "two/a.js": plain, "two/b.js": plain}).start(DaemonOptions{}, "one/inner", "two/a.js")
	l.write(files{"two/c.js": plain})
	l.shows("one/inner/a.js eval", "two/a.js eval")
	must(t, l.AddRoot(l.path("one")))
	l.write(files{"two/a.js": markup})
	l.shows("one/a.js eval", "one/inner/a.js eval", "two/a.js document-write")
	l.RemoveRoot(l.path("one"))
	l.RemoveRoot(l.path("two/a.js"))
	l.shows("one/inner/a.js eval")
	l.write(files{"one/inner/b.js": plain})
	l.comesToShow("one/inner/a.js eval", "one/inner/b.js eval")
	l.RemoveRoot(l.path("one/inner"))
	if l.shows(); l.Status().Watched != 0 || l.Status().Files != 0 || l.AddRoot(l.path("absent")) == nil {
		t.Errorf("status is %+v, or an absent root was taken", l.Status())
	}
}

func (l *live) analyze(b *Buffer, text string, want ...string) *Analysis {
	l.t.Helper()
	analysis, err := b.Analyze(l.t.Context(), nil, []byte(text))
	must(l.t, err)
	var got []string
	for _, f := range analysis.Findings {
		got = append(got, fmt.Sprint(f.Rule, " ", f.Severity))
	}
	if !slices.Equal(got, want) {
		l.t.Fatalf("%q gives %q, want %q", text, got, want)
	}
	return analysis
}

func TestBuffersWinOverTheDisk(t *testing.T) {
	l := newSandbox(t, files{"a.js": clean, "b.js": "require('./c.txt')", "c.txt": ""}).start(DaemonOptions{}, ".")
	l.shows()
	b := l.Open(l.path("a.js"), "")
	l.analyze(b, markup, "document-write warning")
	l.write(files{"a.js": plain})
	l.shows()
	b.Close()
	b.Close()
	if l.shows("a.js eval"); l.Status().Warnings != 1 {
		t.Errorf("status is %+v", l.Status())
	}

	if !l.analyze(l.Open("", "typescript"), ignored).Suppressible {
		t.Error("an untitled buffer takes no suppressions")
	}
	if l.analyze(l.Open(l.path("node_modules/p/unsaved.js"), ""), ignored, "eval warning").Suppressible {
		t.Error("a dependency takes suppressions")
	}
	l.analyze(l.Open(l.path("c.txt"), "plaintext"), plain, "eval warning")
	b = l.Open(l.path("script"), "plaintext")
	if _, err := b.Analyze(t.Context(), nil, []byte(plain)); !errors.Is(err, ErrUnknownLanguage) {
		t.Errorf("plain text gives %v", err)
	}
	l.analyze(b, hashbang+plain, "eval warning")
}

func TestPolicyReloadsForFilesAndBuffers(t *testing.T) {
	const query = "db.raw(q)\n"
	// The policy files lie above the root.
	l := newSandbox(t, repository(".", files{"src/a.js": plain + query, ".git/info/exclude": ""})).start(DaemonOptions{}, "src")
	b := l.Open(l.path("src/open.js"), "")
	l.shows("src/a.js eval warning")
	l.analyze(b, ignored+query)

	l.with(func() { l.policies = 0 })
	l.write(files{config.FileName: "[[sink]]\nname = 'db.raw'"})
	l.comesToShow("src/a.js eval", "src/a.js custom-sink")
	l.analyze(b, ignored+query, "custom-sink warning")
	l.with(func() {
		if l.policies == 0 {
			t.Error("the front was not asked to analyze its buffers again")
		}
	})

	for range 2 {
		l.write(files{"next": "[[sink]]\nname = 7"})
		l.move("next", config.FileName)
		l.shows("src/a.js eval", "src/a.js custom-sink")
		l.analyze(b, query, "custom-sink warning")
	}
	if told := l.heard(); len(told) != 1 || !strings.Contains(told[0], ".vyred.toml:2:") {
		t.Errorf("the user was told %q", told)
	}
	l.remove(config.FileName)
	l.comesToShow("src/a.js eval")
	l.write(files{".git/info/exclude": "*.js"})
	l.comesToShow()

	l.Configure(Settings{Untrusted: true})
	l.analyze(b, ignored, "eval warning")
	l.shows("src/a.js eval")
	l.Configure(Settings{Untrusted: true, Exclude: []string{"*.js"}})
	l.analyze(b, plain)
	l.shows()
}

func TestPolicyIsReadAgainOnlyWhenItChanges(t *testing.T) {
	s := newSandbox(t, files{ignoreFileName: "", config.FileName: "-> shared/settings", "shared/settings": "", "a.js": plain})
	outlastTick(t)
	l := s.start(DaemonOptions{MaxWatches: -1}, ".")
	l.shows("a.js eval warning")
	l.with(func() { l.policies = 0 })
	l.write(files{"b.js": plain})
	l.shows("a.js eval warning", "b.js eval warning")
	l.with(func() {
		if l.policies != 0 {
			t.Errorf("a new file renewed the policy %d times", l.policies)
		}
	})
	l.write(files{"shared/settings": "severity.eval = 'error'"})
	l.shows("a.js eval error", "b.js eval error")
}

func TestARequiredFileFollowsThePolicy(t *testing.T) {
	s := newSandbox(t, files{"a.js": "require('./b.txt')", "b.txt": plain})
	outlastTick(t)
	l := s.start(DaemonOptions{}, ".")
	l.shows("b.txt eval warning")
	l.write(files{config.FileName: "severity.eval = 'error'"})
	l.shows("b.txt eval error")
}

func TestANewRepositorysDataIsLeftOut(t *testing.T) {
	l := newSandbox(t, files{".git/hooks/a.js": plain}).start(DaemonOptions{}, ".")
	l.shows(".git/hooks/a.js eval")
	l.write(repository(".", files{}))
	l.comesToShow()
}

// slowSandbox has files that each hold up the backend until they are let through, but for quick.js.
func slowSandbox(t *testing.T, count int) (l *live, entered, pass chan struct{}) {
	content := files{}
	for i := range count {
		content[fmt.Sprintf("%d.js", i)] = markup
	}
	entered, pass = make(chan struct{}, 10*count), make(chan struct{})
	backend := hook(1, func(ctx context.Context, sources []ops.Source) error {
		if string(sources[0].Text) != markup {
			return nil
		}
		entered <- struct{}{}
		select {
		case <-pass:
		case <-ctx.Done():
		}
		return ctx.Err()
	})
	return newSandbox(t, content).start(DaemonOptions{Options: Options{Backend: backend}}, "."), entered, pass
}

func TestIndexingDelaysNoBufferAndCanBeCancelled(t *testing.T) {
	const count = 50
	l, entered, pass := slowSandbox(t, count)
	<-entered
	if l.analyze(l.Open(l.path("open.js"), ""), plain, "eval warning"); !l.Status().Indexing {
		t.Errorf("status is %+v", l.Status())
	}
	l.CancelIndexing()
	l.shows()
	close(pass)
	l.write(files{"7.js": plain})
	l.shows("7.js eval")
	l.Rescan()
	if got := l.settled(); len(got.Files) != count || l.Status().Indexing {
		t.Errorf("a rescan gives %q, and status %+v", l.lines(got), l.Status())
	}
	l.with(func() {
		if first, last := l.reports[0], l.reports[len(l.reports)-1]; first.Done || !last.Done || last.Files != last.TotalFiles || last.Files < count-1 {
			t.Errorf("progress was %+v", l.reports)
		}
	})
}

func TestANewFileOvertakesTheBacklog(t *testing.T) {
	const count = 1000
	l, entered, pass := slowSandbox(t, count)
	<-entered
	l.write(files{"quick.js": plain})
	for range count / 2 {
		if slices.ContainsFunc(l.onScreen(), func(f File) bool { return f.Path == l.path("quick.js") }) {
			return
		}
		pass <- struct{}{}
		time.Sleep(5 * time.Millisecond)
	}
	t.Error("the new file waited for half of the backlog")
}

func TestAFailedBackendIsToldAndCanBeReplaced(t *testing.T) {
	broken := hook(1, func(context.Context, []ops.Source) error { return errors.New("device lost") })
	l := newSandbox(t, files{"a.js": plain, "b.js": plain}).start(DaemonOptions{Options: Options{Backend: broken, Index: openIndex(t, t.TempDir())}}, ".")
	if l.expect(l.settled(), "a.js skipped: the backend failed: device lost", "b.js skipped"); len(l.heard()) != 1 || l.Status().Skipped != 2 {
		t.Errorf("status is %+v, and the user was told %q", l.Status(), l.heard())
	}
	l.Configure(Settings{Backend: onCPU()})
	l.expect(l.settled(), "a.js eval", "b.js eval")
}

func TestARestartServesFindingsAndMapsFromTheIndex(t *testing.T) {
	s, dir := newSandbox(t, files{"a.js": plain}), t.TempDir()
	want, err := onCPU().Tokenize(t.Context(), []ops.Source{{Op: scan.JavaScript.Op, Text: []byte(plain)}})
	must(t, err)
	for _, wantBatches := range []int32{1, 0} {
		var batches atomic.Int32
		backend, store := hook(1, func(context.Context, []ops.Source) error { batches.Add(1); return nil }), openIndex(t, dir)
		l := s.start(DaemonOptions{Options: Options{Backend: backend, Index: store}}, ".")
		l.shows("a.js eval")
		must(t, store.Flush())
		b := l.Open(l.path("a.js"), "")
		if got := l.analyze(b, plain, "eval warning").Snapshot; !got.Map.Equal(want[0].Map) || got.HostBytes != 0 || batches.Load() != wantBatches {
			t.Errorf("map %v, with %d bytes lexed, after %d batches, want %d", got.Map, got.HostBytes, batches.Load(), wantBatches)
		}
		l.analyze(b, plain+markup, "eval warning", "document-write warning")
		l.Close()
		must(t, store.Close())
		if err := l.Settle(t.Context()); !errors.Is(err, ErrClosed) {
			t.Errorf("Settle after Close gives %v", err)
		}
	}
}
