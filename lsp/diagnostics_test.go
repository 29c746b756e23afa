package lsp

import (
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"go.lsp.dev/uri"

	"vyred/scan"
)

// hidden conceals the start of a call to document.write.
const hidden = `eval(atob("ZG9jdW1lbnQud3JpdGUoIjxpbWcgc3Jj"))`

var pulling = object{
	"textDocument": object{"diagnostic": object{}},
	"workspace":    object{"diagnostics": object{"refreshSupport": true}},
}

type pulled struct {
	Kind, ResultID string
	Items          []shownDiagnostic
}

func (e *editor) pull(name, previous string) (report pulled) {
	e.t.Helper()
	e.call("textDocument/diagnostic", e.about(name, object{"previousResultId": previous}), &report)
	return report
}

func TestDiagnosticsFollowEdits(t *testing.T) {
	e := start(t, nil, nil)
	e.open("a.js", "// eval(x)\n"+hidden)
	got := e.wantCodes("a.js", "eval", "document-write")[1]
	equal(t, []any{got.Source, got.Severity, got.Range.Start.Line, strings.Contains(got.Message, "document.write")}, "[vyred 1 1 true]")
	e.change("a.js", object{"range": between(1, 0, 2, 0), "text": ""})
	e.wantCodes("a.js")
	e.change("a.js", object{"range": between(0, 0, 0, 3), "text": ""})
	equal(t, e.wantCodes("a.js", "eval")[0].Severity, "2")
}

func TestPositionsAreUTF16OnDiskAndInBuffers(t *testing.T) {
	const text = "a\nb\r\nc\r'é😀';eval(x)"
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	e := start(t, map[string]string{"plain.js": text, "bom.js": "\uFEFF" + text, "wide.js": string(wide)}, nil)
	e.open("buffer.js", text)
	for _, name := range []string{"buffer.js", "plain.js", "bom.js", "wide.js"} {
		equal(t, e.wantCodes(name, "eval"), "[eval 3:6-3:10]")
	}
}

func TestClosedFilesComeAndGo(t *testing.T) {
	e := start(t, map[string]string{"a.js": "eval(x)"}, nil)
	e.wantCodes("a.js", "eval")
	const dependency = "node_modules/@scope/a b/index.js"
	e.write(dependency, "document.write(x);"+hidden)
	equal(t, e.wantCodes(dependency, "eval", "document-write")[1].Severity, "1")
	e.open(dependency, "document.write(x);"+hidden)
	e.wantCodes(dependency, "document-write", "eval", "document-write")
	e.close(dependency)
	e.check(os.RemoveAll(e.path("node_modules")))
	e.wantCodes(dependency)
}

func TestBufferWinsOverDisk(t *testing.T) {
	e := start(t, map[string]string{"a.js": "eval(x)"}, nil)
	e.open("a.js", "document.write(x)")
	e.wantCodes("a.js", "document-write")
	e.write("a.js", "x.innerHTML = y")
	e.settle()
	equal(t, e.shown("a.js")[0].Code, "document-write")
	e.close("a.js")
	e.wantCodes("a.js", "inner-html")
}

func TestClientSpellingOfURIs(t *testing.T) {
	e := start(t, map[string]string{"@a.js": "eval(x)"}, nil)
	e.wantCodes("@a.js", "eval")
	spelled := strings.ReplaceAll(string(e.uri("@a.js")), "%40", "@")
	e.open(spelled, "document.write(x)")
	e.wantCodes(spelled, "document-write")
	e.wantCodes("@a.js")
	e.close(spelled)
	e.wantCodes(spelled, "eval")
}

func TestBuffersWithoutFiles(t *testing.T) {
	e := start(t, map[string]string{"a.js": "document.write(x)"}, nil)
	for _, name := range []string{"untitled:Untitled-1", "file://", "git:" + e.uri("a.js").Path() + "?HEAD"} {
		e.open(name, "eval(x)\n'open")
		equal(t, e.wantCodes(name, "eval", "unclosed-token")[1].Severity, "3")
		e.close(name)
		e.wantCodes(name)
	}
	e.wantCodes("a.js", "document-write")
	e.openAs("untitled:notes", "markdown", "eval(x)")
	equal(t, e.awaitVersion("untitled:notes"), "[]")
}

func TestCapKeepsTheGravestAndCountsTheRest(t *testing.T) {
	text := strings.Repeat("eval(x)\n", 10) + hidden
	e := start(t, map[string]string{"closed.js": text}, object{"initializationOptions": object{"maxDiagnostics": 3}})
	e.open("open.js", text)
	for _, name := range []string{"open.js", "closed.js"} {
		if got := e.wantCodes(name, "eval", "eval", "document-write", codeMore)[3]; !strings.Contains(got.Message, "9 more findings") {
			t.Fatal(got.Message)
		}
	}
	e.configure(object{"maxDiagnostics": 1})
	e.wantCodes("open.js", "eval", codeMore)
	e.wantCodes("closed.js", "eval", codeMore)
}

func TestOmittedFindingsAreCounted(t *testing.T) {
	text := strings.Repeat("eval(x) // vyred-ignore eval: reviewed\n", scan.MaxFindings+2)
	e := start(t, map[string]string{"closed.js": text}, object{"capabilities": object{"experimental": object{"vyredStatus": true}}})
	e.open("open.js", text)
	for _, name := range []string{"open.js", "closed.js"} {
		got := e.wantCodes(name, codeOmitted)[0]
		equal(t, []any{got.Severity, strings.HasPrefix(got.Message, "eval: 2 more findings")}, "[2 true]")
	}
	e.expect("vyred/status", `"errors":0,"warnings":4`)
}

func TestAnUnusedSuppressionIsAHintThatCannotBeSuppressed(t *testing.T) {
	const text = "// vyred-ignore eval: gone"
	e := start(t, nil, nil)
	e.open("a.js", text)
	equal(t, e.wantCodes("a.js", scan.RuleUnusedSuppression), "[unused-suppression 0:16-0:20]")
	equal(t, len(e.actions("a.js", 0, 17)), "0")
	e.open("vendor/a.js", text)
	equal(t, e.awaitVersion("vendor/a.js"), "[]")
	e.write(".vyred.toml", "severity.eval = 'off'")
	e.wantCodes("a.js")
}

func TestPullAndPushNeverOverlap(t *testing.T) {
	e := launch(t)
	e.write("a.js", "eval(x)")
	if e.initialize(object{"capabilities": pulling})["diagnosticProvider"] == nil {
		t.Fatal("pulling is not offered")
	}
	e.wantCodes("a.js", "eval")
	equal(t, e.pull("a.js", ""), "{full  []}")

	e.open("a.js", "eval(x)")
	e.wantCodes("a.js")
	first := e.pull("a.js", "")
	equal(t, []any{first.Kind, first.Items}, "[full [eval 0:0-0:4]]")
	equal(t, e.pull("a.js", first.ResultID).Kind, "unchanged")
	e.change("a.js", object{"text": " eval(x)"})
	equal(t, e.pull("a.js", first.ResultID).Items, "[eval 0:1-0:5]")
	e.settle()
	equal(t, e.shown("a.js"), "[]")

	e.close("a.js")
	e.wantCodes("a.js", "eval")
	e.open("a.js", "")
	reopened := e.pull("a.js", first.ResultID)
	equal(t, []any{reopened.Kind, reopened.Items}, "[full []]")
}

func TestPushingServerOffersNoPull(t *testing.T) {
	for _, params := range []object{nil, {"capabilities": pulling, "initializationOptions": object{"pullDiagnostics": false}}} {
		e := launch(t)
		if e.initialize(params)["diagnosticProvider"] != nil {
			t.Fatal("pulling is offered")
		}
		e.open("a.js", "eval(x)")
		e.wantCodes("a.js", "eval")
		equal(t, e.pull("a.js", "").Items, "[]")
	}
}

func TestRunOnSave(t *testing.T) {
	onSave := object{"vyred": object{"run": "onSave"}}
	e := start(t, nil, object{"initializationOptions": onSave})
	e.settle()
	e.open("a.js", "eval(x)")
	e.wantCodes("a.js", "eval")
	e.change("a.js", object{"text": "document.write(x)"})
	equal(t, e.tokens("a.js", "document.write(x)")[0], "variable.sink:document")
	equal(t, e.shown("a.js")[0].Code, "eval")
	e.notify("textDocument/didSave", e.about("a.js", nil))
	e.wantCodes("a.js", "document-write")
	e.configure(object{"run": "onType"})
	e.change("a.js", object{"text": ""})
	e.wantCodes("a.js")

	e = start(t, nil, object{"initializationOptions": onSave, "capabilities": pulling})
	e.settle()
	e.open("a.js", "")
	e.change("a.js", object{"text": "eval(x)"})
	equal(t, e.pull("a.js", "").Items, "[]")
	e.notify("textDocument/didSave", e.about("a.js", nil))
	e.expect("workspace/diagnostic/refresh", "")
	equal(t, len(e.pull("a.js", "").Items), "1")
}

func TestSettingsReloadLive(t *testing.T) {
	const text = "eval(x) // vyred-ignore eval: tested"
	e := start(t, map[string]string{"closed.js": text, "vendor/v.js": "eval(x)"},
		object{"capabilities": object{"workspace": object{"configuration": true}}})
	e.expect("workspace/configuration", "vyred")
	e.open("open.js", text)
	e.wantCodes("open.js")

	e.mu.Lock()
	e.configuration = object{"untrusted": true, "showAll": true, "semanticTokens": "the plugin's own"}
	e.mu.Unlock()
	e.notify("workspace/didChangeConfiguration", object{"settings": nil})
	for _, name := range []string{"open.js", "closed.js", "vendor/v.js"} {
		e.wantCodes(name, "eval")
	}

	for _, bad := range []object{{"run": "never"}, {"maxDiagnostics": 0}, {"exclude": 1}} {
		e.configure(bad)
		e.expect("window/showMessage", "settings are ignored")
	}
	e.configure(object{"backend": "abacus"})
	e.expect("window/showMessage", "abacus")
	e.configure(object{"backend": "auto", "showAll": true, "exclude": []string{"vendor"}})
	equal(t, e.sync().Backend, "auto")
	for _, name := range []string{"open.js", "closed.js", "vendor/v.js"} {
		e.wantCodes(name)
	}
}

func TestSettingsCannotLiftUntrusted(t *testing.T) {
	e := launch(t, func(s *session) { s.options.Untrusted = true })
	e.initialize(object{"initializationOptions": object{"untrusted": false}})
	e.open("a.js", "eval(x) // vyred-ignore eval: trust me")
	e.wantCodes("a.js", "eval")
	equal(t, len(e.actions("a.js", 0, 0)), "0")
}

func TestConfigurationFileReloadsLive(t *testing.T) {
	e := start(t, map[string]string{"closed.js": "eval(x)"}, nil)
	e.open("open.js", "eval(x)")
	e.wantCodes("closed.js", "eval")
	e.wantCodes("open.js", "eval")
	e.write(".vyred.toml", "[severity]\neval = \"off\"\n")
	e.wantCodes("closed.js")
	e.wantCodes("open.js")
	e.write(".vyred.toml", "\nnot toml")
	e.expect("window/showMessage", ".vyred.toml")
}

func TestRootsComeAndGo(t *testing.T) {
	e := launch(t)
	e.write("one/a.js", "eval(x)")
	e.write("two/b.js", "eval(x)")
	folder := func(name string) []object { return []object{{"uri": e.uri(name), "name": name}} }
	e.initialize(object{"workspaceFolders": append(folder("one"), object{"uri": uri.URI("memfs:/two"), "name": "virtual"})})
	e.wantCodes("one/a.js", "eval")
	e.settle()
	equal(t, e.shown("two/b.js"), "[]")
	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": folder("two"), "removed": folder("one")}})
	e.wantCodes("two/b.js", "eval")
	e.wantCodes("one/a.js")
	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": folder("absent"), "removed": []object{}}})
	e.expect("window/showMessage", "absent")
}

func TestProgressAndStatus(t *testing.T) {
	e := start(t, map[string]string{"a.js": "eval(x)", "b.js": hidden}, object{"capabilities": object{
		"window": object{"workDoneProgress": true}, "experimental": object{"vyredStatus": true},
	}})
	wantScan := func() {
		e.expect("window/workDoneProgress/create", "vyred/scan")
		e.expect("$/progress", `"cancellable":true`)
		e.expect("$/progress", `"kind":"end"`)
	}
	wantScan()
	e.expect("vyred/status", `"files":2,"skipped":0,"errors":2,"warnings":1`)
	e.open("a.js", "eval(x); eval(y); eval(z)")
	e.expect("vyred/status", `"errors":2,"warnings":3`)
	e.call("workspace/executeCommand", object{"command": commandRescan}, nil)
	wantScan()
}

func TestSkippedFilesAreTold(t *testing.T) {
	e := launch(t)
	e.write("huge.js", "")
	e.check(os.Truncate(e.path("huge.js"), maxMessage+1))
	e.initialize(nil)
	e.expect("window/showMessage", "huge.js")
	equal(t, e.sync().Skipped, "1")
}
