package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"vyred/internal/backend"
	"vyred/internal/workspace"
	"vyred/ops"
)

const (
	codeParseError     = -32700
	codeInvalidRequest = -32600
	codeMethodNotFound = -32601
	codeInvalidParams  = -32602
	codeInternalError  = -32603
	codeNotInitialized = -32002
	codeCancelled      = -32800
)

// wantAlive checks that the session still does its job.
func (e *editor) wantAlive() {
	e.t.Helper()
	e.open("alive.js", "eval(x)")
	equal(e.t, len(e.awaitVersion("alive.js")), "1")
	e.close("alive.js")
}

func TestBadMessagesGetErrors(t *testing.T) {
	e := start(t, nil, nil)
	e.open("a.js", "x")
	about := `"textDocument":{"uri":"` + string(e.uri("a.js")) + `"}`
	call := func(method, params string) string {
		return framed(`{"jsonrpc":"2.0","id":"r","method":"` + method + `","params":` + params + `}`)
	}
	backwards := `{` + about + `,"context":{"diagnostics":[]},"range":{"start":{"line":1,"character":0},"end":{"line":0,"character":0}}}`
	for _, c := range []struct {
		name, sent, id string
		code           int
	}{
		{"cut JSON", framed(`{"jsonrpc":"2.0","id":`), "null", codeParseError},
		{"bad JSON inside params", call("textDocument/hover", `{"a":nope}`), "null", codeParseError},
		{"empty body", framed(""), "null", codeParseError},
		{"no length", "Content-Type: text\r\n\r\n", "null", codeParseError},
		{"negative length", "Content-Length: -5\r\n\r\n", "null", codeParseError},
		{"length beyond any input", "Content-Length: 1000000000000000000\r\n\r\n", "null", codeParseError},
		{"length too short", "Content-Length: 3\r\n\r\n" + `{"jsonrpc":"2.0"}`, "null", codeParseError},
		{"endless header", strings.Repeat("x", 1<<20) + "\r\n\r\n", "null", codeParseError},
		{"batch", framed(`[]`), "null", codeInvalidRequest},
		{"no version", framed(`{"id":"r","method":"shutdown"}`), `"r"`, codeInvalidRequest},
		{"unknown method", call("vyred/nothing", `{}`), `"r"`, codeMethodNotFound},
		{"unknown $/ method", call("$/nothing", `{}`), `"r"`, codeMethodNotFound},
		{"second initialize", call("initialize", `{"capabilities":{}}`), `"r"`, codeInvalidRequest},
		{"no params", call("textDocument/hover", `null`), `"r"`, codeInvalidParams},
		{"params of the wrong type", call("textDocument/hover", `[1]`), `"r"`, codeInvalidParams},
		{"negative position", call("textDocument/hover", `{`+about+`,"position":{"line":0,"character":-1}}`), `"r"`, codeInvalidParams},
		{"backwards token range", call("textDocument/semanticTokens/range", backwards), `"r"`, codeInvalidParams},
		{"backwards hint range", call("textDocument/inlayHint", backwards), `"r"`, codeInvalidParams},
		{"backwards action range", call("textDocument/codeAction", backwards), `"r"`, codeInvalidParams},
		{"unknown command", call("workspace/executeCommand", `{"command":"x"}`), `"r"`, codeInvalidParams},
		{"command without argument", call("workspace/executeCommand", `{"command":"vyred.showDecoded"}`), `"r"`, codeInvalidParams},
	} {
		t.Log(c.name)
		e.sendRaw(c.sent)
		e.wantError(c.id, c.code)
		e.wantAlive()
	}
}

func TestBadNotificationsAreLogged(t *testing.T) {
	e := start(t, nil, nil)
	e.notify("vyred/nothing", object{})
	e.expect("window/logMessage", "vyred/nothing")
	e.notify("textDocument/didOpen", 7)
	e.expect("window/logMessage", "didOpen")
	e.change("closed.js", object{"text": "x"})
	e.expect("window/logMessage", "is not open")
	e.send(object{"id": 999, "result": nil})
	e.wantAlive()
}

func TestBadRangeChangesNothing(t *testing.T) {
	e := start(t, nil, nil)
	e.open("a.js", "one\ntwo\n")
	for _, bad := range []object{
		{"range": between(0, -1, 0, 1), "text": "x"},
		{"range": between(1, 0, 0, 0), "text": "x"},
		{"range": object{"start": at(0, 0)}, "text": "x"},
		{"range": "all", "text": "x"},
		{"range": between(0, 0, 0, 1)},
	} {
		e.change("a.js", object{"range": between(0, 0, 0, 0), "text": "valid"}, bad)
		e.expect("window/logMessage", "didChange")
		equal(t, e.serverText("a.js"), "one\ntwo\n")
	}
	e.change("a.js", object{"range": between(0, 99, 0, 99), "text": "!"}, object{"range": between(1, 0, 99, 0), "text": "2"})
	equal(t, e.serverText("a.js"), "one!\n2")
}

func TestLoneSurrogateKeepsItsColumn(t *testing.T) {
	e := start(t, nil, nil)
	e.sendRaw(framed(`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":
		{"uri":"untitled:1","languageId":"javascript","version":1,"text":"'\ud83d';eval(x)"}}}`))
	equal(t, e.wantCodes("untitled:1", "eval")[0].Range.Start.Character, "4")
	e.sendRaw(framed(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":"untitled:1","version":2},
		"contentChanges":[{"range":{"start":{"line":0,"character":1},"end":{"line":0,"character":1}},"text":"\udc00"}]}}`))
	equal(t, e.serverText("untitled:1"), "'\uFFFD\uFFFD';eval(x)")
}

func TestOversizedMessageIsRefusedAtOnce(t *testing.T) {
	e := start(t, nil, nil)
	const head = `{"jsonrpc":"2.0","id":"big","method":"vyred/decode","params":{"text":"`
	e.sendRaw("Content-Length: " + strconv.Itoa(len(head)+maxMessage) + "\r\n\r\n" + head)
	e.wantError(`"big"`, codeInvalidRequest)
	e.expect("window/showMessage", "256 MiB")
	chunk := make([]byte, 1<<20)
	for range maxMessage / len(chunk) {
		_, err := e.in.Write(chunk)
		e.check(err)
	}
	e.wantAlive()
}

// faultyBackend stands in for the GPU, and calls fault before it tokenizes a text that starts with "fault".
type faultyBackend struct {
	workspace.Backend
	fault func(context.Context) error
}

func (b faultyBackend) Tokenize(ctx context.Context, sources []ops.Source) ([]ops.Tokens, error) {
	if len(sources) > 0 && strings.HasPrefix(string(sources[0].Text), "fault") {
		if err := b.fault(ctx); err != nil {
			return nil, err
		}
	}
	return b.Backend.Tokenize(ctx, sources)
}

func launchFaulty(t *testing.T, fault func(context.Context) error) *editor {
	t.Helper()
	cpu, err := backend.Open(backend.CPU, backend.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return launch(t, func(s *session) {
		s.options.Backend = "gpu"
		s.engine.open = map[backend.Mode]workspace.Backend{backend.GPU: &faultyBackend{cpu, fault}}
	})
}

func startFaulty(t *testing.T, fault func(context.Context) error) *editor {
	t.Helper()
	e := launchFaulty(t, fault)
	e.initialize(nil)
	e.settle()
	return e
}

func TestPanicInAScan(t *testing.T) {
	e := startFaulty(t, func(context.Context) error { panic("planted") })
	e.open("a.js", "fault")
	e.expect("window/showMessage", "a.js could not be scanned")
	e.wantError(e.request("textDocument/semanticTokens/full", e.about("a.js", nil)), codeInternalError)
	e.change("a.js", object{"text": "eval(x)"})
	e.wantCodes("a.js", "eval")
}

func TestPanicInAHandler(t *testing.T) {
	e := launch(t, func(s *session) {
		s.requests["test/panic"] = func(*session, []byte) (any, error) { panic("planted") }
		s.notifications["test/panic"] = func(*session, []byte) error { panic("planted") }
	})
	e.initialize(nil)
	e.notify("test/panic", nil)
	e.expect("window/logMessage", "TestPanicInAHandler")
	e.wantError(e.request("test/panic", nil), codeInternalError)
	e.wantAlive()
}

func TestCancellation(t *testing.T) {
	e := startFaulty(t, func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	})
	e.open("stuck.js", "fault")
	id := e.request("textDocument/semanticTokens/full", e.about("stuck.js", nil))
	number := e.calls
	e.wantAlive()
	e.notify("$/cancelRequest", object{"id": number})
	e.wantError(id, codeCancelled)

	e.send(object{"id": "named", "method": "textDocument/hover", "params": e.about("stuck.js", object{"position": at(0, 0)})})
	e.notify("$/cancelRequest", object{"id": "named"})
	e.wantError(`"named"`, codeCancelled)
}

func TestEditsCoalesceBehindASlowScan(t *testing.T) {
	scans, release := make(chan struct{}, 1000), make(chan struct{})
	e := startFaulty(t, func(context.Context) error {
		scans <- struct{}{}
		<-release
		return nil
	})
	e.open("a.js", "fault;")
	<-scans
	for range 200 {
		e.change("a.js", object{"range": between(0, 6, 0, 6), "text": ";"})
	}
	e.sync()
	close(release)
	e.awaitVersion("a.js")
	equal(t, len(scans), "1")
}

func TestLifecycle(t *testing.T) {
	e := launch(t)
	e.open("early.js", "eval(x)")
	e.wantError(e.request("textDocument/hover", e.about("early.js", object{"position": at(0, 0)})), codeNotInitialized)
	e.initialize(nil)
	e.wantAlive()
	equal(t, e.shown("early.js"), "[]")
	equal(t, string(e.reply(e.request("shutdown", nil)).Result), "null")
	e.wantError(e.request("vyred/status", nil), codeInvalidRequest)
	e.notify("exit", nil)
	e.check(e.wantEnd())
}

func TestLeavingWithoutShutdown(t *testing.T) {
	for name, leave := range map[string]func(*editor){
		"exit":                  func(e *editor) { e.notify("exit", nil) },
		"end of input":          func(e *editor) { e.in.Close() },
		"end within a message":  func(e *editor) { e.sendRaw("Content-Length: 9\r\n\r\n{"); e.in.Close() },
		"end within its header": func(e *editor) { e.sendRaw("Content-Le"); e.in.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			e := start(t, nil, nil)
			e.wantAlive()
			leave(e)
			if err := e.wantEnd(); !errors.Is(err, ErrNoShutdown) {
				t.Fatalf("got %v", err)
			}
		})
	}
}

const idleVariable = "VYRED_TEST_IDLE_EDITOR"

// TestMain lets the test binary play an editor's process, which lives until its input ends.
func TestMain(m *testing.M) {
	if os.Getenv(idleVariable) != "" {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

func TestServerEndsWithItsEditor(t *testing.T) {
	t.Parallel()
	process := exec.CommandContext(t.Context(), os.Args[0])
	process.Env = append(os.Environ(), idleVariable+"=1")
	if _, err := process.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	e := start(t, nil, object{"processId": process.Process.Pid})
	e.wantAlive()
	e.check(process.Process.Kill())
	if process.Wait() == nil {
		t.Fatal("the editor's process ended by itself")
	}
	if err := e.wantEnd(); !errors.Is(err, ErrNoShutdown) {
		t.Fatalf("got %v", err)
	}
}

func TestUnknownBackendFailsAtOnce(t *testing.T) {
	err := Serve(t.Context(), strings.NewReader(""), io.Discard, Options{Backend: "abacus"})
	if err == nil || !strings.Contains(err.Error(), "abacus") {
		t.Fatalf("got %v", err)
	}
}

func TestIndexingIsCancelledAndNeverDelaysABuffer(t *testing.T) {
	// With few workers, most files are still waiting while the first batches are held.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const files = 3000
	release := make(chan struct{})
	e := launchFaulty(t, func(ctx context.Context) error {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return ctx.Err()
	})
	padding := strings.Repeat(" ", 8<<10)
	for i := range files {
		e.write(strconv.Itoa(i)+".js", "fault"+strconv.Itoa(i)+padding)
	}
	e.initialize(object{"capabilities": object{"window": object{"workDoneProgress": true}}})
	var progress struct{ Token string }
	e.check(json.Unmarshal(e.expect("$/progress", `"kind":"begin"`).Params, &progress))
	e.wantAlive()
	e.notify("window/workDoneProgress/cancel", object{"token": progress.Token})
	e.sync()
	close(release)
	e.expect("$/progress", `"kind":"end"`)
	if scanned := e.sync().Files; scanned >= files {
		t.Fatalf("all %d files were scanned", scanned)
	}
	e.call("workspace/executeCommand", object{"command": commandRescan}, nil)
	e.settle()
	equal(t, e.sync().Files, strconv.Itoa(files))
}
