package workspace

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sys/windows"
)

// treeEvents has one ReadDirectoryChangesW for each tree, which fsnotify does not offer.
type treeEvents struct {
	listener
	mu    sync.Mutex
	trees map[string]*treeWatch
}

type treeWatch struct {
	path   string
	folder windows.Handle
	identity
	// stop is an event that ends the watch, and ended is closed once the folder is.
	stop  windows.Handle
	ended chan struct{}
	// err is why it ended by itself.
	err error

	overlapped windows.Overlapped
	// buffer is as large as a network drive allows.
	buffer []byte
}

func openEvents(to listener) (events, error) {
	return &treeEvents{listener: to, trees: map[string]*treeWatch{}}, nil
}

func openTree(path string) (*treeWatch, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	folder, err := windows.CreateFile(name, windows.FILE_LIST_DIRECTORY,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, nil,
		windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OVERLAPPED, 0)
	if err != nil {
		return nil, err
	}
	t := &treeWatch{path: path, folder: folder, ended: make(chan struct{})}
	var found windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(folder, &found) == nil {
		t.identity = identity{uint64(found.VolumeSerialNumber), uint64(found.FileIndexHigh)<<32 | uint64(found.FileIndexLow)}
	}
	return t, nil
}

func (e *treeEvents) add(path string) error {
	t, err := openTree(path)
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if had := e.trees[path]; had != nil && had.identity == t.identity {
		closeHandles(t.folder)
		return had.failure()
	}
	e.drop(path)
	if err := t.start(); err != nil {
		closeHandles(t.folder, t.stop, t.overlapped.HEvent)
		return err
	}
	e.trees[path] = t
	go t.run(e.listener)
	return nil
}

func closeHandles(handles ...windows.Handle) {
	for _, h := range handles {
		if h != 0 {
			_ = windows.CloseHandle(h)
		}
	}
}

// start makes the first request, from which on the system keeps what happens between two.
func (t *treeWatch) start() (err error) {
	t.buffer = make([]byte, 64<<10)
	if t.stop, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		return err
	}
	if t.overlapped.HEvent, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		return err
	}
	return t.request()
}

func (t *treeWatch) request() error {
	const changes = windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_DIR_NAME |
		windows.FILE_NOTIFY_CHANGE_SIZE | windows.FILE_NOTIFY_CHANGE_LAST_WRITE | windows.FILE_NOTIFY_CHANGE_SECURITY
	return windows.ReadDirectoryChanges(t.folder, &t.buffer[0], uint32(len(t.buffer)), true, changes, nil, &t.overlapped, 0)
}

func (t *treeWatch) run(to listener) {
	for {
		which, err := windows.WaitForMultipleObjects([]windows.Handle{t.stop, t.overlapped.HEvent}, false, windows.INFINITE)
		stopped := err != nil || which == windows.WAIT_OBJECT_0
		if stopped {
			_ = windows.CancelIoEx(t.folder, &t.overlapped) // It may have just completed.
		}
		// The buffer is the system's until the request has ended, cancelled or not.
		var size uint32
		err = windows.GetOverlappedResult(t.folder, &t.overlapped, &size, true)
		switch {
		case stopped:
		case errors.Is(err, windows.ERROR_NOTIFY_ENUM_DIR), err == nil && size == 0:
			to.lost()
			err = t.request()
		case err == nil:
			t.report(to, t.buffer[:size])
			err = t.request()
		}
		if stopped || err != nil {
			// A deleted folder keeps its name for as long as it is open.
			closeHandles(t.folder, t.overlapped.HEvent)
			t.err = err
			close(t.ended)
			if !stopped {
				to.changed(t.path, replaced)
			}
			return
		}
	}
}

// report passes on a list of FILE_NOTIFY_INFORMATION.
func (t *treeWatch) report(to listener, records []byte) {
	const actionAt, lengthAt, nameAt = 4, 8, 12
	for len(records) >= nameAt {
		name := make([]uint16, min(int(binary.LittleEndian.Uint32(records[lengthAt:])), len(records)-nameAt)/2)
		for i := range name {
			name[i] = binary.LittleEndian.Uint16(records[nameAt+2*i:])
		}
		why := replaced
		if binary.LittleEndian.Uint32(records[actionAt:]) == windows.FILE_ACTION_MODIFIED {
			why = written
		}
		to.changed(t.lengthen(windows.UTF16ToString(name)), why)
		next := int(binary.LittleEndian.Uint32(records))
		if next == 0 || next > len(records) {
			return
		}
		records = records[next:]
	}
}

// lengthen returns a path in its long form. An event may give the short one, such as LONGNA~1.JS.
func (t *treeWatch) lengthen(name string) string {
	if strings.Contains(name, "~") {
		if rest, ok := below(longPath(t.path), longPath(join(t.path, name))); ok {
			name = rest
		}
	}
	return join(t.path, name)
}

func longPath(path string) string {
	long := make([]uint16, windows.MAX_LONG_PATH)
	if short, err := windows.UTF16PtrFromString(path); err == nil {
		if n, err := windows.GetLongPathName(short, &long[0], uint32(len(long))); err == nil && int(n) < len(long) {
			return windows.UTF16ToString(long[:n])
		}
	}
	return path
}

// failure returns the error that has ended the watch of a folder which is still there. That folder is then polled.
func (t *treeWatch) failure() error {
	select {
	case <-t.ended:
		// It is not wrapped, since a denial would read as that of a folder which cannot be listed either.
		return errors.New("the watch ended: " + fmt.Sprint(t.err))
	default:
		return nil
	}
}

func (e *treeEvents) drop(path string) {
	if t := e.trees[path]; t != nil {
		_ = windows.SetEvent(t.stop) // It fails only for a bad handle.
		<-t.ended
		closeHandles(t.stop)
		delete(e.trees, path)
	}
}

func (e *treeEvents) remove(path string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.drop(path)
}

func (e *treeEvents) fence(context.Context) bool { return false }

func (e *treeEvents) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for path := range e.trees {
		e.drop(path)
	}
}
