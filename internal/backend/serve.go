package backend

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"vyred/gpu"
	"vyred/internal/cpu"
	"vyred/internal/device"
	"vyred/ops"
)

// WorkerCommand is the hidden subcommand whose body is RunWorker.
const WorkerCommand = "gpu-worker"

// RunWorker serves the Router that started this process. It returns when the router's pipe closes, as it
// does when the router's process dies, even if the device hangs. The process must then exit.
func RunWorker() error {
	var version, mode int
	var requests, replies, shared uintptr
	if _, err := fmt.Sscanf(os.Getenv(workerVariable), workerFormat, &version, &mode, &requests, &replies, &shared); err != nil {
		return errors.New("this command is started by vyred itself")
	}
	if version != protocolVersion {
		return errors.New("vyred was replaced by another version while it ran; restart it")
	}
	memory, err := mapSharedMemory(shared, arenaBytes)
	if err != nil {
		return err
	}
	s := &server{memory: memory, encoder: gob.NewEncoder(os.NewFile(replies, "replies")), opened: make(chan struct{})}
	go s.open(Mode(mode))
	patterns := []*ops.Patterns{nil}
	for decoder := gob.NewDecoder(os.NewFile(requests, "requests")); ; {
		var r request
		if decoder.Decode(&r) != nil {
			return nil
		}
		for i := range r.NewPatterns {
			patterns = append(patterns, &r.NewPatterns[i])
		}
		go s.serve(r, patterns)
	}
}

type server struct {
	memory *sharedMemory
	// opened is closed once backend is set.
	opened  chan struct{}
	backend ops.Backend
	mu      sync.Mutex
	encoder *gob.Encoder
	// told is the CPU time that replies have told of.
	told time.Duration
}

func (s *server) newlySpent() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.told
	s.told = spent()
	return s.told - before
}

func (s *server) send(message any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.encoder.Encode(message) // If the router is gone, RunWorker returns.
}

func (s *server) open(mode Mode) {
	b, err := gpu.Open(gpu.Options{AllowSoftware: mode == GPU})
	if err == nil && mode == Auto {
		err = rehearse(b)
	}
	if err != nil {
		s.send(refusal(err))
		return
	}
	s.backend = b
	close(s.opened)
	s.send(greeting{Info: b.Info()})
	if mode == GPU && !b.Info().Software {
		_ = rehearse(b) // Only to have the kernels ready: the user asked for this device, and its first batch tells of a fault.
	}
}

// rehearse compiles the tokenizer's kernels while the CPU still does the work, and turns away a driver
// that gets them wrong.
func rehearse(b ops.Backend) error {
	sources := []ops.Source{{
		Op: ops.TokenizeJS, Text: bytes.Repeat([]byte("if (a) /'/.test(`x${f({b: 1.5})}`); eval(\"y\") // z\n"), 1000),
		Patterns: &ops.Patterns{Literals: []ops.Pattern{{Text: "eval", Classes: ops.AnyClass}}},
	}}
	got, err := b.Tokenize(context.Background(), sources)
	if err != nil {
		return err
	}
	want, err := cpu.New().Tokenize(context.Background(), sources)
	if err == nil && (!got[0].Map.Equal(want[0].Map) || !slices.Equal(got[0].Matches, want[0].Matches)) {
		return fmt.Errorf("%s gives wrong results; update its driver", b.Adapter())
	}
	return err
}

func (s *server) serve(r request, patterns []*ops.Patterns) {
	<-s.opened
	entries, run := device.View[entry](s.memory.at(r.Entries)), s.transform
	if r.Transform == "" {
		run = func(r request, entries []entry) ([][]byte, error) { return s.tokenize(r, entries, patterns) }
	}
	results, err := run(r, entries)
	if err != nil {
		s.send(reply{ID: r.ID, Err: err.Error()})
		return
	}
	room := s.memory.at(r.Results)
	filled := room[:0]
	for _, result := range results {
		filled = append(filled, result...)
	}
	if len(filled) <= len(room) {
		filled = nil
	}
	s.send(reply{ID: r.ID, Overflow: filled, Spent: s.newlySpent()})
}

func (s *server) text(e entry) []byte { return s.memory.at(extent{int(e.text), int(e.size)}) }

func (s *server) tokenize(r request, entries []entry, patterns []*ops.Patterns) ([][]byte, error) {
	sources := make([]ops.Source, len(entries))
	for i, e := range entries {
		sources[i] = ops.Source{Op: r.Ops[e.op], Text: s.text(e), Patterns: patterns[e.patterns], EnoughMatches: int(e.enough)}
		sources[i].Into = s.memory.at(extent{int(e.tokens), ops.PackedLen(sources[i].MapLen())})
	}
	tokens, err := s.backend.Tokenize(context.Background(), sources)
	var results [][]byte
	for i, t := range tokens {
		entries[i].results, entries[i].hostBytes = uint32(len(t.Matches)), uint32(t.HostBytes)
		if len(t.Matches) > 0 {
			results = append(results, device.BytesOf(t.Matches))
		}
	}
	return results, err
}

func (s *server) transform(r request, entries []entry) ([][]byte, error) {
	regions := make([][]byte, len(entries))
	for i, e := range entries {
		regions[i] = s.text(e)
	}
	outputs, err := s.backend.Transform(context.Background(), r.Transform, regions)
	results := make([][]byte, len(outputs))
	for i, out := range outputs {
		if results[i], entries[i].results = out.Bytes, uint32(len(out.Bytes)); out.Invalid {
			entries[i].invalid = 1
		}
	}
	return results, err
}
