package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"vyred/internal/config"
)

// fakeEvents notes what is watched, and gives only the events that a test sends.
type fakeEvents struct {
	listener
	mu      sync.Mutex
	watched map[string]bool
}

func (f *fakeEvents) add(path string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watched[path] = true
	return nil
}

func (f *fakeEvents) remove(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.watched, path)
}

func (f *fakeEvents) fence(context.Context) bool { return false }
func (f *fakeEvents) close()                     {}

// startAs starts a daemon that watches as it would on a system.
func startAs(t *testing.T, system string, interval time.Duration) (*live, *fakeEvents) {
	s := newSandbox(t, repository(".", files{
		"app/a.js": plain, "app/src/deep/b.js": clean, "app/node_modules/p/lib/c.js": clean, "notes/alone.js": clean, ".git/info/exclude": "",
	}))
	fake := &fakeEvents{watched: map[string]bool{}}
	method := &watchMethod{watchUnitOf(system), func(to listener) (events, error) {
		fake.listener = to
		return fake, nil
	}}
	l := s.start(DaemonOptions{PollInterval: interval, method: method}, "app", "notes/alone.js")
	l.shows("app/a.js eval")
	return l, fake
}

func TestEachSystemIsWatchedInItsOwnWay(t *testing.T) {
	own := []string{"app", "app/node_modules", "app/src", "app/src/deep"}
	for system, want := range map[string]struct {
		watched []string
		polled  int
	}{
		"linux":   {append([]string{".", ".git/info", "app/node_modules/p", "app/node_modules/p/lib", "notes"}, own...), 0},
		"windows": {[]string{"app"}, 1},
		"darwin":  {own, 3},
		"freebsd": {own, 3},
	} {
		t.Run(system, func(t *testing.T) {
			l, fake := startAs(t, system, time.Hour)
			var watched []string
			for path := range maps.Keys(fake.watched) {
				watched = append(watched, l.name(path))
			}
			slices.Sort(watched)
			if !slices.Equal(watched, slices.Sorted(slices.Values(want.watched))) || l.Status().Polled != want.polled || len(l.heard()) > 0 {
				t.Errorf("watched %q, with status %+v and messages %q", watched, l.Status(), l.heard())
			}
			l.RemoveRoot(l.path("app"))
			l.RemoveRoot(l.path("notes/alone.js"))
			if l.shows(); len(fake.watched) > 0 || l.Status().Polled > 0 {
				t.Errorf("without roots, %v is watched, with status %+v", fake.watched, l.Status())
			}
		})
	}
}

func TestOneWatchServesAWholeTree(t *testing.T) {
	l, fake := startAs(t, "windows", time.Hour)
	l.write(files{"app/node_modules/p/lib/c.js": concealed, "app/new/deep/d.js": plain})
	fake.changed(l.path("app/node_modules/p/lib/c.js"), written)
	fake.changed(l.path("app/new"), replaced)
	l.comesToShow("app/a.js eval", "app/new/deep/d.js eval", "app/node_modules/p/lib/c.js eval")
	l.remove("app/node_modules")
	fake.lost()
	l.comesToShow("app/a.js eval", "app/new/deep/d.js eval")
}

func TestWhatASystemMissesIsFoundAnyway(t *testing.T) {
	for _, system := range []string{"linux", "windows", "darwin"} {
		l, _ := startAs(t, system, brisk.PollInterval)
		l.write(files{"app/src/deep/new.js": plain, "app/node_modules/p/lib/c.js": concealed, "notes/alone.js": markup})
		l.remove("app/a.js")
		l.comesToShow("app/node_modules/p/lib/c.js eval", "app/src/deep/new.js eval", "notes/alone.js document-write")
		l.write(files{config.FileName: "severity.eval = 'off'"})
		l.comesToShow("notes/alone.js document-write")
		l.write(files{filepath.Join(gitFolder, "info", "exclude"): "notes"})
		l.comesToShow()
	}
}

// TestThisSystemsEventsArrive leaves the daemon no sweep and no poll.
func TestThisSystemsEventsArrive(t *testing.T) {
	l := newSandbox(t, files{"src/deep/a.js": clean}).start(DaemonOptions{PollInterval: time.Hour}, ".")
	l.shows()
	l.write(files{"src/deep/a.js": plain})
	l.comesToShow("src/deep/a.js eval")
	l.move("src", "lib")
	l.comesToShow("lib/deep/a.js eval")
	l.write(files{"lib/deep/new/b~1.js": markup})
	l.remove("lib/deep/a.js")
	l.comesToShow("lib/deep/new/b~1.js document-write")
}
