package lsp

import (
	"context"
	"io"
	"runtime"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

const codeContentModified = -32801

// deafWriter is an editor's end of the output that stops reading when told.
type deafWriter struct {
	io.Writer
	deaf, end <-chan struct{}
}

func (w deafWriter) Write(data []byte) (int, error) {
	select {
	case <-w.deaf:
		<-w.end
		return 0, io.ErrClosedPipe
	default:
		return w.Writer.Write(data)
	}
}

func TestTheServerEndsWhileTheEditorIsNotReading(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*editor){
		"exit":         func(e *editor) { e.notify("exit", nil) },
		"end of input": func(e *editor) { e.in.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			deaf := make(chan struct{})
			e := launch(t, func(s *session) { s.stream.out.to = deafWriter{s.stream.out.to, deaf, t.Context().Done()} })
			e.initialize(nil)
			close(deaf)
			go func() {
				e.open("a.js", strings.Repeat("a+", 100_000)+"eval(x)")
				for range 3 {
					e.request("textDocument/semanticTokens/full", e.about("a.js", nil))
				}
				e.notify("vyred/nothing", nil)
				e.sendRaw(framed("{"))
				e.request("shutdown", nil)
				leave(e)
			}()
			e.check(e.wantEnd())
		})
	}
}

func TestTokensOfALargeTextAreMadeOnlyForItsLastVersion(t *testing.T) {
	release := make(chan struct{})
	e := startFaulty(t, func(context.Context) error {
		<-release
		return nil
	})
	text := "fault" + strings.Repeat(" ", largeText)
	e.open("a.js", text)
	var ids []string
	for range 5 {
		e.change("a.js", object{"range": between(0, 5, 0, 5), "text": ";"})
		ids = append(ids, e.request("textDocument/semanticTokens/full", e.about("a.js", nil)))
	}
	e.sync()
	close(release)
	for _, id := range ids[:4] {
		e.wantError(id, codeContentModified)
	}
	equal(t, strings.Contains(string(e.reply(ids[4]).Result), `"data":[0,0,5,1,0,0,5,5,7,0]`), "true")
}

// BenchmarkTokensOfALongLine reports what a full result allocates, as a ratio to its size as JSON.
func BenchmarkTokensOfALongLine(b *testing.B) {
	e := start(b, nil, nil)
	e.open("a.js", strings.Repeat("function f(a,b){return a.c(b,'x')+1};", 150_000))
	e.awaitVersion("a.js")
	var before, after runtime.MemStats
	for b.Loop() {
		runtime.ReadMemStats(&before)
		rest, err := e.session.semanticTokensFull(&protocol.SemanticTokensParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.uri("a.js")}})
		e.check(err)
		result, err := rest.(answer)(b.Context())
		e.check(err)
		runtime.ReadMemStats(&after)
		b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(len(result.(encodedJSON))), "allocated/json")
	}
}
