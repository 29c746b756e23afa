//go:build !windows

package workspace

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// folderEvents has a watch of inotify or kqueue for each folder.
type folderEvents struct {
	system  *fsnotify.Watcher
	stopped chan struct{}

	fenceMu sync.Mutex
	fences  map[string]chan struct{}
}

func openEvents(to listener) (events, error) {
	system, err := fsnotify.NewBufferedWatcher(256)
	if err != nil {
		return nil, err
	}
	w := &folderEvents{system: system, stopped: make(chan struct{}), fences: map[string]chan struct{}{}}
	go w.pump(to)
	return w, nil
}

func (w *folderEvents) add(path string) error { return w.system.Add(path) }

// remove ignores a failure: the watch may have gone with its folder.
func (w *folderEvents) remove(path string) { _ = w.system.Remove(path) }

// pump reads both channels, since an error that nobody takes stalls the events.
func (w *folderEvents) pump(to listener) {
	defer close(w.stopped)
	for events, errs := w.system.Events, w.system.Errors; events != nil || errs != nil; {
		select {
		case event, ok := <-events:
			switch {
			case !ok:
				events = nil
			case w.passFence(event.Name):
			case event.Op == fsnotify.Write:
				to.changed(event.Name, written)
			default:
				to.changed(event.Name, replaced)
			}
		case err, ok := <-errs:
			// EINVAL comes from removing a watch that went with its folder.
			if !ok {
				errs = nil
			} else if !errors.Is(err, syscall.EINVAL) {
				to.lost()
				w.passFence("")
			}
		}
	}
}

// passFence opens the fence at a path, or all of them for an empty one, and reports whether there was one.
func (w *folderEvents) passFence(path string) bool {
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

// fence relies on the one queue that inotify has for all watches: earlier events come before that of a file which
// is written now.
func (w *folderEvents) fence(ctx context.Context) bool {
	if runtime.GOOS != "linux" {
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

func (w *folderEvents) close() {
	_ = w.system.Close() // The descriptors are released either way.
	<-w.stopped
}
