//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// editor is the least LSP client that can time a server. It edits as the server asks to be edited: by
// ranges or with the whole text.
type editor struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader

	uri         string
	text        []byte
	version     int
	incremental bool
}

type object = map[string]any

type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		URI         string
		Diagnostics []struct {
			Range struct{ Start struct{ Line int } }
		}
	}
	Result struct {
		Capabilities struct{ TextDocumentSync json.RawMessage }
	}
}

func frame(m object) ([]byte, error) {
	m["jsonrpc"] = "2.0"
	body, err := json.Marshal(m)
	return fmt.Appendf(nil, "Content-Length: %d\r\n\r\n%s", len(body), body), err
}

func (e *editor) send(m object) error {
	framed, err := frame(m)
	if err == nil {
		_, err = e.input.Write(framed)
	}
	return err
}

// await reads messages until one is wanted, and returns when that one had arrived whole.
func (e *editor) await(wanted func(*message) bool) (time.Time, error) {
	for {
		header, err := textproto.NewReader(e.output).ReadMIMEHeader()
		if err != nil {
			return time.Time{}, fmt.Errorf("%v: %w", e.cmd, err)
		}
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, length)
		if _, err := io.ReadFull(e.output, body); err != nil {
			return time.Time{}, err
		}
		arrived := time.Now()
		var m message
		_ = json.Unmarshal(body, &m) // A message of another shape is one that is not wanted.
		if wanted(&m) {
			return arrived, nil
		}
		if m.ID != nil && m.Method != "" {
			if err := e.send(object{"id": m.ID, "result": nil}); err != nil {
				return time.Time{}, err
			}
		}
	}
}

func openEditor(dir string, text []byte, program string, args ...string) (e *editor, err error) {
	e = &editor{cmd: exec.Command(program, args...), uri: "file://" + filepath.Join(dir, "edited.js"), text: text}
	e.cmd.Dir, e.cmd.Env = dir, append(os.Environ(), "VYRED_CACHE_DIR="+filepath.Join(dir, "..", "cache-edit"))
	if e.input, err = e.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := e.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	e.output = bufio.NewReader(output)
	if err := e.cmd.Start(); err != nil {
		return nil, err
	}
	folders := []object{{"uri": "file://" + dir, "name": "bench"}}
	if err := e.send(object{"id": 1, "method": "initialize", "params": object{"capabilities": object{}, "workspaceFolders": folders}}); err != nil {
		return e, err
	}
	if _, err := e.await(func(m *message) bool {
		var sync struct{ Change int }
		if raw := m.Result.Capabilities.TextDocumentSync; json.Unmarshal(raw, &sync) != nil {
			sync.Change, _ = strconv.Atoi(string(raw))
		}
		e.incremental = sync.Change == 2
		return m.Method == "" && m.ID != nil
	}); err != nil {
		return e, err
	}
	if err := e.send(object{"method": "initialized", "params": object{}}); err != nil {
		return e, err
	}
	document := object{"uri": e.uri, "languageId": "javascript", "version": 0, "text": string(text)}
	return e, e.send(object{"method": "textDocument/didOpen", "params": object{"textDocument": document}})
}

func (e *editor) close() {
	if e != nil {
		_ = e.cmd.Process.Kill() // It fails only if the server has ended.
		_ = e.cmd.Wait()
	}
}

// returnStatement finds a place where another statement keeps the program valid.
var returnStatement = regexp.MustCompile(`;\n\s*return `)

// toggle types a call to eval on a line of its own, or deletes it, and waits until the diagnostics agree. The
// line is near the middle, or the first in a file of data. The time to encode the edit and to decode the answer is not counted.
func (e *editor) toggle() (sample, error) {
	const call = "eval(typed);\n"
	at, middle := 0, len(e.text)/2
	if found := returnStatement.FindIndex(e.text[middle:]); found != nil {
		at = middle + found[0] + len(";\n")
	}
	line := bytes.Count(e.text[:at], []byte("\n"))

	e.version++
	typing, inserted, endLine := e.version%2 == 1, "", line+1
	if typing {
		inserted, endLine = call, line
	}
	change := object{"text": string(e.text[:at]) + inserted + string(e.text[at:])}
	if e.incremental {
		change = object{"text": inserted, "range": object{"start": object{"line": line, "character": 0}, "end": object{"line": endLine, "character": 0}}}
	}
	framed, err := frame(object{"method": "textDocument/didChange", "params": object{
		"textDocument": object{"uri": e.uri, "version": e.version}, "contentChanges": []object{change},
	}})
	if err != nil {
		return sample{}, err
	}
	time.Sleep(20 * time.Millisecond) // A typist's pause, in which either server may tidy up.
	stuck := time.AfterFunc(time.Minute, e.close)
	defer stuck.Stop()
	start := time.Now()
	if _, err := e.input.Write(framed); err != nil {
		return sample{}, err
	}
	arrived, err := e.await(func(m *message) bool {
		shown := false
		for _, d := range m.Params.Diagnostics {
			shown = shown || d.Range.Start.Line == line
		}
		return m.Method == "textDocument/publishDiagnostics" && m.Params.URI == e.uri && shown == typing
	})
	return sample{wall: arrived.Sub(start)}, err
}

const oxlintConfig = `{"plugins": [], "categories": {"correctness": "off"}, "env": {"builtin": true, "browser": true},
  "rules": {"no-eval": "error", "no-implied-eval": "error", "no-new-func": "error"}}`

func (b *bench) edit() error {
	for _, size := range []int{200e3, 2e6} {
		var ratios []float64
		for _, f := range b.corpus.nearest(5, size) {
			medians, err := b.editFile(f)
			if err != nil {
				return err
			}
			ratios = append(ratios, ratio(medians[1].wall, medians[0].wall))
			row(fmt.Sprintf("%s, %d KB", filepath.Base(f.path), len(f.text)/1000), "vyred %.2f ms, oxlint %.2f ms, ratio %.1f",
				medians[0].wall.Seconds()*1e3, medians[1].wall.Seconds()*1e3, ratios[len(ratios)-1])
		}
		slices.Sort(ratios)
		row("  median ratio", "%.1f", ratios[len(ratios)/2])
	}
	return nil
}

// editFile returns the medians of vyred and of oxlint.
func (b *bench) editFile(f file) ([]sample, error) {
	dir := filepath.Join(b.scratch, "edit")
	if err := writeFile(filepath.Join(dir, ".oxlintrc.json"), []byte(oxlintConfig)); err != nil {
		return nil, err
	}
	if err := writeFile(filepath.Join(dir, "edited.js"), f.text); err != nil {
		return nil, err
	}
	vyred, err := openEditor(dir, f.text, b.vyred, "lsp")
	defer vyred.close()
	if err != nil {
		return nil, err
	}
	oxlint, err := openEditor(dir, f.text, b.oxlint, "--lsp")
	defer oxlint.close()
	if err != nil {
		return nil, err
	}
	return inTurns(6*b.turns, vyred.toggle, oxlint.toggle)
}
