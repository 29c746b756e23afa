package workspace

import (
	"context"
	"runtime"
)

// events is a system's source of file events.
type events interface {
	// add watches the folder that is at a path now. It may be called again for the same path.
	add(path string) error
	remove(path string)
	// fence waits until the events of all that has happened have been passed on, and reports whether it can know.
	fence(ctx context.Context) bool
	close()
}

// listener is where events go. Neither function may block.
type listener struct {
	changed func(path string, why cause)
	// lost says that some events may have been missed.
	lost func()
}

// watchUnit is what one watch of a system covers.
type watchUnit uint8

const (
	// perFolder: an inotify watch is cheap, so every folder has one.
	perFolder watchUnit = iota
	// perTree: a Windows watch costs a buffer of 64 KiB, and keeps the folders above it from being renamed. It can
	// cover all below it, so only roots have one.
	perTree
	// perFile: kqueue needs a descriptor for each entry of a folder, so dependencies are polled.
	perFile
)

func watchUnitOf(system string) watchUnit {
	switch system {
	case "windows":
		return perTree
	case "darwin", "freebsd", "netbsd", "openbsd", "dragonfly":
		return perFile
	}
	return perFolder
}

// watchMethod is a way of watching.
type watchMethod struct {
	unit watchUnit
	open func(listener) (events, error)
}

var nativeMethod = &watchMethod{watchUnitOf(runtime.GOOS), openEvents}
