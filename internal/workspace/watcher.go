package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
)

// watcher keeps a watch on each folder that can have one, and a list of those that must be polled.
//
// The system watches a folder, but fsnotify files the watch under a path. If a moved folder is added under its new
// path before the old one is removed, its events keep the old name, and the removal then ends them. So the watcher
// knows each folder by identity too, and always takes the old path off first.
type watcher struct {
	// system is nil if there are no watches to be had.
	system  events
	unit    watchUnit
	notices *notices

	mu      sync.Mutex
	watches map[string]watch
	paths   map[identity]string
	polled  map[string]bool
	// spent is what the watches cost, in the unit of WatchLimit.
	spent, budget int
	toldOfPolling bool
}

type watch struct {
	identity
	cost int
}

// role is what a folder is watched for.
type role uint8

const (
	asOwn role = iota
	asRoot
	// asDependency: it lies in a third-party folder.
	asDependency
	// asPartial: only named files in it are scanned.
	asPartial
	// asOutpost: it is outside the tree, and may hold policy files.
	asOutpost
)

func newWatcher(told *notices, method *watchMethod, budget int, to listener) *watcher {
	w := &watcher{
		unit: method.unit, notices: told, budget: budget,
		watches: map[string]watch{}, paths: map[identity]string{}, polled: map[string]bool{},
	}
	var err error
	if w.system, err = method.open(to); err != nil {
		w.tellOfPolling(err.Error())
	}
	return w
}

func (w *watcher) fence(ctx context.Context) bool { return w.system != nil && w.system.fence(ctx) }

// wants reports whether a folder is worth a watch of its own on this system.
func (w *watcher) wants(as role) bool {
	return w.unit == perFolder || as == asRoot || w.unit == perFile && as == asOwn
}

// covers reports whether the watch of a folder above a path sees its changes.
func (w *watcher) covers(path string) bool {
	if w.unit == perTree {
		for root := range w.watches {
			if within(root, path) {
				return true
			}
		}
	}
	return false
}

// add watches the folder that is at a path now, or else has it polled.
func (w *watcher) add(path string, as role) {
	// The walkers wait for each other here, so they ask what they can beforehand.
	var found info
	var err error
	if w.system != nil && w.wants(as) {
		found, err = anywhere.stat(path, true)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.wants(as) {
		if w.drop(path); as != asOutpost && !w.covers(path) {
			w.polled[path] = true
		}
		return
	}
	if _, has := w.watches[path]; w.system == nil || !has && w.spent >= w.budget {
		w.poll(path, "the limit on watches is reached")
		return
	}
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
	err = w.system.add(path)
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
	if w.unit != perFile {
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
	if !w.toldOfPolling {
		w.tellOfPolling(why)
	}
	w.polled[path] = true
}

func (w *watcher) tellOfPolling(why string) {
	w.toldOfPolling = true
	_, remedy := WatchLimit()
	w.notices.tell(fmt.Sprintf("Some folders cannot be watched (%s), so changes in them take a few seconds to show. %s", why, remedy))
}

func (w *watcher) remove(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drop(path)
}

func (w *watcher) drop(path string) {
	delete(w.polled, path)
	if had, ok := w.watches[path]; ok {
		w.system.remove(path)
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

func (w *watcher) isPolled(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.polled[path]
}

func (w *watcher) counts() (watched, polled int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.watches), len(w.polled)
}

func (w *watcher) close() {
	if w.system != nil {
		w.system.close()
	}
}
