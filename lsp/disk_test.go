package lsp

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/uri"
)

var onSave = object{"initializationOptions": object{"run": runOnSave}}

// spellings returns other URIs for a file.
func (e *editor) spellings(name string) []string {
	root := strings.TrimPrefix(string(uri.File(e.root)), "file://")
	return []string{"file://localhost" + root + "/./" + name, "file://" + root + "/x/..//" + name, "file://LOCALHOST" + root + "/" + name}
}

// awaitFile waits until the server has seen that an open file has its buffer's text.
func (e *editor) awaitFile(name, text string) {
	e.t.Helper()
	e.sync()
	d := e.session.document(e.uri(name))
	for start := time.Now(); time.Since(start) < patience; time.Sleep(time.Millisecond) {
		d.mu.Lock()
		file := d.file
		d.mu.Unlock()
		if file.agreed == sumOf([]byte(text)) {
			return
		}
	}
	e.t.Fatal(name, " was never read")
}

func TestOtherSpellingsOfAFilesURI(t *testing.T) {
	e := start(t, nil, nil)
	for _, spelled := range e.spellings("a.js") {
		e.write("a.js", "eval(x)")
		e.wantCodes("a.js", "eval")
		e.open(spelled, "eval(x)")
		e.wantCodes(spelled, "eval")
		e.wantCodes("a.js")
		e.write("a.js", "document.write(x)")
		e.settle()
		e.close(spelled)
		e.wantCodes("a.js", "document-write")
		e.wantCodes(spelled)
	}
}

func TestAFileOpenUnderTwoSpellings(t *testing.T) {
	e := start(t, map[string]string{"a.js": "a.innerHTML = x"}, nil)
	spelled := e.spellings("a.js")[0]
	e.open("a.js", "eval(x)")
	e.open(spelled, "document.write(x)")
	e.wantCodes("a.js", "eval")
	e.wantCodes(spelled, "document-write")
	e.close("a.js")
	e.wantCodes("a.js")
	e.close(spelled)
	e.wantCodes(spelled)
	e.wantCodes("a.js", "inner-html")
}

func TestOnSaveFollowsTheDisk(t *testing.T) {
	e := start(t, map[string]string{"a.js": "eval(x)"}, onSave)
	e.open("a.js", "eval(x)")
	e.awaitVersion("a.js")
	e.write("a.js", "\uFEFFdocument.write(x)\r\n")
	equal(t, e.wantCodes("a.js", "document-write")[0].Range.Start.Character, "0")

	// Neither typing nor a new policy is a save.
	e.change("a.js", object{"text": "eval(y)"})
	e.write(".vyred.toml", "severity.document-write = 'error'")
	e.await(func() string {
		if got := e.pushed[e.uri("a.js")].Diagnostics; len(got) != 1 || got[0].Code != "document-write" || got[0].Severity != 1 {
			return "the saved text is not shown under the new policy"
		}
		return ""
	})

	// An editor that restores unsaved work, and then reverts it.
	e.open("a.js", "eval(unsaved)")
	e.awaitVersion("a.js")
	e.change("a.js", object{"text": "document.write(x)\n"})
	e.wantCodes("a.js", "document-write")
}

func TestADeletedFilesTabShowsNothingUntilItIsEdited(t *testing.T) {
	for _, params := range []object{nil, onSave} {
		e := start(t, map[string]string{"lib/a.js": "eval(x)"}, params)
		e.open("lib/a.js", "eval(x)")
		e.awaitVersion("lib/a.js")
		e.check(os.RemoveAll(e.path("lib")))
		e.wantCodes("lib/a.js")
		e.write("lib/a.js", "eval(x)")
		e.wantCodes("lib/a.js", "eval")
		e.check(os.Remove(e.path("lib/a.js")))
		e.wantCodes("lib/a.js")
		if params == nil {
			e.change("lib/a.js", object{"text": "document.write(x)"})
			e.wantCodes("lib/a.js", "document-write")
		}
	}
}

func TestAPullingClientIsToldOfTheDisk(t *testing.T) {
	e := start(t, map[string]string{"a.js": "eval(x)"}, object{"capabilities": pulling})
	e.settle()
	e.open("a.js", "eval(x)")
	e.awaitFile("a.js", "eval(x)")
	before := e.pull("a.js", "")
	e.check(os.Remove(e.path("a.js")))
	e.expect("workspace/diagnostic/refresh", "")
	after := e.pull("a.js", before.ResultID)
	equal(t, []any{before.Items, after.Kind, after.Items}, "[[eval 0:0-0:4] full []]")
}

func TestTheEditorsFileEventsAreAskedFor(t *testing.T) {
	e := start(t, nil, object{"capabilities": object{"workspace": object{"didChangeWatchedFiles": object{"dynamicRegistration": true}}}})
	e.expect("client/registerCapability", `"method":"workspace/didChangeWatchedFiles","registerOptions":{"watchers":[{"globPattern":"**/*"}]}`)
}

func TestAnUnchangedFilesTokensComeFromTheIndex(t *testing.T) {
	t.Setenv("VYRED_CACHE_DIR", t.TempDir())
	files := map[string]string{"a.js": "/* é */ " + hidden, "b.py": "exec(x) # y", "c.ts": "let a: B = `${eval(c)}`"}
	plain := start(t, nil, nil)
	e := launch(t, func(s *session) { s.options.NoIndex = false })
	for name, text := range files {
		e.write(name, text)
	}
	e.initialize(nil)
	e.settle()
	e.check(e.session.engine.index.Flush())
	for name, text := range files {
		plain.open(name, text)
		want := fmt.Sprint(plain.tokens(name, text))
		equal(t, e.tokens(name, text), want)
		e.open(name, text)
		equal(t, e.tokens(name, text), want)
		analysis, err := e.session.analyze(t.Context(), e.session.document(e.uri(name)).current())
		e.check(err)
		equal(t, analysis.Snapshot.HostBytes, "0")
		e.change(name, object{"range": between(0, 0, 0, 0), "text": "1\n"})
		equal(t, e.tokens(name, "1\n"+text), "[number:1 "+want[1:])
	}
}
