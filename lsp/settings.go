package lsp

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"vyred/internal/workspace"
)

// section is where a client's configuration holds the settings.
const section = "vyred"

const (
	runOnType = "onType"
	runOnSave = "onSave"
)

// settings are documented in docs/lsp.md. Their names are permanent.
type settings struct {
	Backend         string   `json:"backend"`
	Run             string   `json:"run"`
	Untrusted       bool     `json:"untrusted"`
	ShowAll         bool     `json:"showAll"`
	Exclude         []string `json:"exclude"`
	MaxDiagnostics  int      `json:"maxDiagnostics"`
	InlayHints      bool     `json:"inlayHints"`
	PullDiagnostics bool     `json:"pullDiagnostics"`
}

var defaultSettings = settings{Run: runOnType, MaxDiagnostics: 200, InlayHints: true, PullDiagnostics: true}

type settingsState struct {
	current atomic.Pointer[settings]
	// initial lies under every later configuration. It and changes are guarded by session.inOrder.
	initial settings
	changes int
}

// overlay returns the settings with the fields of a JSON object laid over them. Names that it does not
// know are the editor plugin's own.
func (base settings) overlay(object []byte) (settings, error) {
	if isAbsent(object) {
		return base, nil
	}
	next := base
	next.Exclude = slices.Clone(base.Exclude)
	if err := protocol.Unmarshal(object, &next); err != nil {
		return base, err
	}
	switch {
	case next.Run != runOnType && next.Run != runOnSave:
		return base, fmt.Errorf("run is %q: use %s or %s", next.Run, runOnType, runOnSave)
	case next.MaxDiagnostics < 1:
		return base, fmt.Errorf("maxDiagnostics is %d: use 1 or more", next.MaxDiagnostics)
	}
	return next, nil
}

// isAbsent takes in the empty array, which is how Lua encodes an empty table.
func isAbsent(value []byte) bool {
	return len(value) == 0 || string(value) == "null" || string(value) == "[]"
}

// sectionOf returns vyred's part of a client's configuration, which may also be given bare.
func sectionOf(configuration []byte) (value []byte, wrapped bool) {
	var wrapper struct {
		Section protocol.LSPAny `json:"vyred"`
	}
	if protocol.Unmarshal(configuration, &wrapper) == nil && len(wrapper.Section) > 0 {
		return wrapper.Section, true
	}
	return configuration, false
}

func (s *session) initSettings(options []byte) *settings {
	object, _ := sectionOf(options)
	initial, err := defaultSettings.overlay(object)
	if err != nil {
		s.show(protocol.MessageTypeError, "the settings are ignored: "+err.Error())
	}
	s.settings.initial = initial
	s.settings.current.Store(&initial)
	return &initial
}

func (s *session) backendName(settings *settings) string {
	return cmp.Or(settings.Backend, s.options.Backend)
}

func (s *session) policy(settings *settings) workspace.Settings {
	_, current := s.engine.current()
	return workspace.Settings{
		Backend: current, Untrusted: s.options.Untrusted || settings.Untrusted, All: settings.ShowAll, Exclude: settings.Exclude,
	}
}

func (s *session) didChangeConfiguration(params *protocol.DidChangeConfigurationParams) error {
	if object, wrapped := sectionOf(params.Settings); wrapped || !s.client.hasConfiguration {
		s.applySettings(object)
	} else {
		s.pullSettings()
	}
	return nil
}

// pullSettings asks the client for its configuration, and drops a reply that a later change has overtaken.
func (s *session) pullSettings() {
	if !s.client.hasConfiguration {
		return
	}
	s.settings.changes++
	change := s.settings.changes
	s.spawn(func() {
		var values []protocol.LSPAny
		params := &protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new(section)}}}
		if _, err := s.conn.Call(s.ctx, "workspace/configuration", params, &values); err != nil || len(values) == 0 {
			return
		}
		s.inOrder.Lock()
		defer s.inOrder.Unlock()
		if change == s.settings.changes {
			s.applySettings(values[0])
		}
	})
}

func (s *session) applySettings(object []byte) {
	s.settings.changes++
	next, err := s.settings.initial.overlay(object)
	if err != nil {
		s.show(protocol.MessageTypeError, "the settings are ignored: "+err.Error())
		return
	}
	previous := s.settings.current.Swap(&next)
	if reflect.DeepEqual(previous, &next) {
		return
	}
	if next.Backend != previous.Backend {
		if err := s.engine.use(s.backendName(&next)); err != nil {
			s.show(protocol.MessageTypeError, "the backend is unchanged: "+err.Error())
		}
	}
	s.daemon.Configure(s.policy(&next))
	if next.MaxDiagnostics != previous.MaxDiagnostics {
		s.spawn(s.republishFiles)
	}
	s.rescanBuffers()
	s.statusChanged()
}
