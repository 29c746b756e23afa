package lsp

import (
	"cmp"
	"sync"

	"vyred/index"
	"vyred/internal/backend"
	"vyred/internal/workspace"
	"vyred/ops"
)

// engine holds the backends and the index of a session.
type engine struct {
	notify     func(message string)
	executable string
	index      *index.Store

	mu   sync.Mutex
	mode backend.Mode
	// open keeps each backend until the session ends, since work that began on it may outlast a change of setting.
	open map[backend.Mode]workspace.Backend
}

// use makes the named backend the current one. If that fails, the current one stays.
func (e *engine) use(name string) error {
	mode, err := backend.ParseMode(cmp.Or(name, "auto"))
	if err != nil {
		return err
	}
	e.mu.Lock()
	_, isOpen := e.open[mode]
	e.mu.Unlock()
	var opened workspace.Backend
	if !isOpen {
		if opened, err = backend.Open(mode, backend.Options{Notify: e.notify, Executable: e.executable}); err != nil {
			return err
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.open == nil {
		e.open = map[backend.Mode]workspace.Backend{}
	}
	if !isOpen {
		e.open[mode] = opened
	}
	e.mode = mode
	return nil
}

func (e *engine) current() (backend.Mode, workspace.Backend) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.mode, e.open[e.mode]
}

// forBuffers returns nil, which stands for the incremental CPU path, unless the user asked for the GPU.
func (e *engine) forBuffers() ops.Backend {
	if mode, current := e.current(); mode == backend.GPU {
		return current
	}
	return nil
}

func (e *engine) openIndex() {
	store, err := index.Open(index.Options{Notify: e.notify})
	if err != nil {
		e.notify("working without an index: " + err.Error())
		return
	}
	e.index = store
}

// close has no one left to tell of a failure, and loses nothing but cached results by one.
func (e *engine) close() {
	if e.index != nil {
		_ = e.index.Close()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, b := range e.open {
		_ = b.Close()
	}
}
