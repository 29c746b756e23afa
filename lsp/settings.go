package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"vyred/internal/backend"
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
	Backend         string
	Run             string
	Untrusted       bool
	ShowAll         bool
	Exclude         []string
	MaxDiagnostics  int
	InlayHints      bool
	PullDiagnostics bool
}

var defaultSettings = settings{Run: runOnType, MaxDiagnostics: 200, InlayHints: true, PullDiagnostics: true}

type settingsState struct {
	current atomic.Pointer[settings]
	// initial lies under every later configuration. It and changes are guarded by session.inOrder.
	initial settings
	changes int
}

// setting reads one value, and says what to use if it cannot.
type setting struct {
	name, use string
	read      func(value []byte) bool
}

// into returns a reader that leaves a field alone unless the value has its type and passes a check, if there is one.
func into[T any](field *T, check func(T) bool) func([]byte) bool {
	return func(raw []byte) bool {
		var value T
		ok := protocol.Unmarshal(raw, &value) == nil && (check == nil || check(value))
		if ok {
			*field = value
		}
		return ok
	}
}

func (s *settings) fields() []setting {
	const flag = "true or false"
	isBackend := func(name string) bool {
		_, err := backend.ParseMode(name)
		return name == "" || err == nil
	}
	return []setting{
		{"backend", `"auto", "gpu" or "cpu"`, into(&s.Backend, isBackend)},
		{"run", `"onType" or "onSave"`, into(&s.Run, func(run string) bool { return run == runOnType || run == runOnSave })},
		{"untrusted", flag, into(&s.Untrusted, nil)},
		{"showAll", flag, into(&s.ShowAll, nil)},
		// Lua cannot tell an empty list from an empty object.
		{"exclude", `a list of patterns, like ["dist/"]`, func(raw []byte) bool { return string(raw) == "{}" || into(&s.Exclude, nil)(raw) }},
		{"maxDiagnostics", "a whole number, 1 or more", into(&s.MaxDiagnostics, func(n int) bool { return n >= 1 })},
		{"inlayHints", flag, into(&s.InlayHints, nil)},
		{"pullDiagnostics", flag, into(&s.PullDiagnostics, nil)},
	}
}

// overlay returns the settings with the good fields of a JSON object laid over them, and what is wrong with the
// others. Names that it does not know are the editor plugin's own.
func (s settings) overlay(object []byte) (settings, error) {
	if isAbsent(object) {
		return s, nil
	}
	var values map[string]protocol.LSPAny
	if protocol.Unmarshal(object, &values) != nil {
		return s, fmt.Errorf(`%s is %.60s: use an object, like {"run": "onSave"}`, section, object)
	}
	var complaints []string
	for _, field := range s.fields() {
		if value := []byte(values[field.name]); len(value) > 0 && string(value) != "null" && !field.read(value) {
			complaints = append(complaints, fmt.Sprintf("%s.%s is %.60s: use %s", section, field.name, value, field.use))
		}
	}
	if len(complaints) > 0 {
		return s, errors.New(strings.Join(complaints, "; "))
	}
	return s, nil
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
		s.show(protocol.MessageTypeError, "some settings are ignored: "+err.Error())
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
		Backend: current, Untrusted: s.options.Untrusted || settings.Untrusted, All: settings.ShowAll, Exclude: settings.Exclude, InEditor: true,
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
