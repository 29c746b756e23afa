package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// watcher keeps a watch on each folder that can have one, and a list of those that must be polled.
//
// The system watches a folder, but fsnotify files the watch under a path. If a moved folder is added under its new
// path before the old one is removed, its events keep the old name, and the removal then ends them. So the watcher
// knows each folder by identity too, and always takes the old path off first.
type watcher struct {
	// system is nil if there are no watches to be had.
	system  *fsnotify.Watcher
	notices *notices
	stopped chan struct{}

	mu      sync.Mutex
	watches map[string]watch
	paths   map[identity]string
	polled  map[string]bool
	// spent is what the watches cost, in the unit of WatchLimit.
	spent, budget int

	// fences has its own lock: fsnotify may hold its lock while it waits for an event to be taken.
	fenceMu sync.Mutex
	fences  map[string]chan struct{}
}

type watch struct {
	identity
	cost int
}

// newWatcher calls changed for each event, and lost when some may have been missed. Neither may block.
func newWatcher(told *notices, budget int, changed func(path string, why cause), lost func()) *watcher {
	w := &watcher{
		notices: told, stopped: make(chan struct{}), budget: budget,
		watches: map[string]watch{}, paths: map[identity]string{}, polled: map[string]bool{}, fences: map[string]chan struct{}{},
	}
	system, err := fsnotify.NewBufferedWatcher(256)
	if err != nil {
		w.tellOfPolling(err.Error())
		return w
	}
	w.system = system
	go w.pump(changed, lost)
	return w
}

// pump reads both channels, since an error that nobody takes stalls the events.
func (w *watcher) pump(changed func(string, cause), lost func()) {
	defer close(w.stopped)
	for events, errs := w.system.Events, w.system.Errors; events != nil || errs != nil; {
		select {
		case event, ok := <-events:
			switch {
			case !ok:
				events = nil
			case w.passFence(event.Name):
			case event.Op == fsnotify.Write:
				changed(event.Name, written)
			default:
				changed(event.Name, replaced)
			}
		case err, ok := <-errs:
			// EINVAL comes from removing a watch that went with its folder.
			if !ok {
				errs = nil
			} else if !errors.Is(err, syscall.EINVAL) {
				lost()
				w.passFence("")
			}
		}
	}
}

// passFence opens the fence at a path, or all of them for an empty one, and reports whether there was one.
func (w *watcher) passFence(path string) bool {
	w.fenceMu.Lock()
	defer w.fenceMu.Unlock()
	_, found := w.fences[path]
	for at, passed := range w.fences {
		if at == path || path == "" {
			select {
			case passed <- struct{}{}:
			default:
			}
		}
	}
	return found
}

// fence waits until the events of all that has happened have been passed on, and reports whether it can know.
// inotify has one queue for all watches, so those events come before that of a file which is written now.
func (w *watcher) fence(ctx context.Context) bool {
	if w.system == nil || runtime.GOOS != "linux" {
		return false
	}
	marker, err := os.CreateTemp("", "vyred-fence")
	if err != nil {
		return false
	}
	path, passed := marker.Name(), make(chan struct{}, 1)
	w.fenceMu.Lock()
	w.fences[path] = passed
	w.fenceMu.Unlock()
	defer func() {
		_, _, _ = w.system.Remove(path), marker.Close(), os.Remove(path) // At worst, a byte is left among temporary files.
		w.fenceMu.Lock()
		defer w.fenceMu.Unlock()
		delete(w.fences, path)
	}()
	if w.system.Add(path) != nil {
		return false
	}
	if _, err := marker.WriteString("\n"); err != nil {
		return false
	}
	select {
	case <-passed:
		return true
	case <-ctx.Done():
	case <-w.stopped:
	}
	return false
}

// add watches the folder that is at a path now, or else has it polled.
func (w *watcher) add(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, has := w.watches[path]; w.system == nil || !has && w.spent >= w.budget {
		w.poll(path, "the limit on watches is reached")
		return
	}
	found, err := anywhere.stat(path, true)
	if w.watches[path].identity != found.identity || err != nil {
		w.drop(path)
	}
	if err != nil {
		return // Listing the folder tells why.
	}
	if other, ok := w.paths[found.identity]; ok && other != path && exactStamps {
		if there, err := anywhere.stat(other, true); err == nil && there.identity == found.identity {
			w.polled[path] = true // It has two paths, and events come for one.
			return
		}
		w.drop(other)
	}
	err = w.system.Add(path)
	if _, has := w.watches[path]; !has {
		w.watches[path], w.paths[found.identity] = watch{found.identity, 1}, path
		w.spent++
	}
	switch after, _ := anywhere.stat(path, true); {
	case isGone(err) || errors.Is(err, fs.ErrPermission):
		w.drop(path) // An event of its parent will say when that changes.
	case err != nil:
		w.drop(path)
		w.poll(path, "the system has no more watches")
	case after.identity != found.identity:
		w.drop(path) // There is no telling which folder got the watch.
		w.polled[path] = true
	default:
		delete(w.polled, path)
	}
}

// charge accounts for a folder's entries, where each costs a descriptor.
func (w *watcher) charge(path string, entries int) {
	if !watchesCostFiles {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if had, ok := w.watches[path]; ok {
		w.spent += 1 + entries - had.cost
		w.watches[path] = watch{had.identity, 1 + entries}
	}
}

func (w *watcher) poll(path, why string) {
	if len(w.polled) == 0 {
		w.tellOfPolling(why)
	}
	w.polled[path] = true
}

func (w *watcher) tellOfPolling(why string) {
	_, remedy := WatchLimit()
	w.notices.tellOnce("watches", fmt.Sprintf("Some folders cannot be watched (%s), so changes in them take a few seconds to show. %s", why, remedy))
}

func (w *watcher) remove(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drop(path)
}

func (w *watcher) drop(path string) {
	delete(w.polled, path)
	if had, ok := w.watches[path]; ok {
		_ = w.system.Remove(path) // It may have gone with its folder.
		w.spent -= had.cost
		delete(w.watches, path)
		delete(w.paths, had.identity)
	}
}

func (w *watcher) unwatched() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.polled))
}

func (w *watcher) counts() (watched, polled int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.watches), len(w.polled)
}

func (w *watcher) close() {
	if w.system != nil {
		_ = w.system.Close() // The descriptors are released either way.
		<-w.stopped
	}
}
