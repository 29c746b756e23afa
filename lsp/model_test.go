package lsp

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"vyred/internal/workspace"
)

// model does random things to a workspace and its buffers, and remembers the buffers' texts.
type model struct {
	*editor
	random  *rand.Rand
	buffers map[string]string
}

func (m *model) folder() string {
	folders := []string{"src", "src/deep", "lib", "lib/deep", "node_modules/p", "node_modules/q"}
	return folders[m.random.IntN(len(folders))]
}

func (m *model) file() string {
	return path.Join(m.folder(), []string{"a.js", "b.ts", "c.txt"}[m.random.IntN(3)])
}

func randomText(random *rand.Rand, pieces []string, n int) string {
	var text strings.Builder
	for range n {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func (m *model) text() string { return randomText(m.random, codePieces, m.random.IntN(12)) }

// step ignores the failure of a rename or removal, whose paths are random and often absent.
func (m *model) step() {
	name := m.file()
	if open := slices.Sorted(maps.Keys(m.buffers)); len(open) > 0 && m.random.IntN(2) == 0 {
		name = open[m.random.IntN(len(open))]
	}
	text, isOpen := m.buffers[name]
	switch action := m.random.IntN(14); {
	case action < 3:
		m.write(name, m.text())
	case action == 3:
		m.write(name+".tmp", m.text())
		m.check(os.Rename(m.path(name+".tmp"), m.path(name)))
	case action == 4:
		_ = os.Remove(m.path(name))
	case action == 5:
		_ = os.Rename(m.path(name), m.path(m.file()))
	case action == 6:
		_ = os.Rename(m.path(m.folder()), m.path(m.folder()))
	case action == 7 && m.random.IntN(3) == 0:
		m.check(os.RemoveAll(m.path(m.folder())))
	case !isOpen:
		m.buffers[name] = m.text()
		m.open(name, m.buffers[name])
	case action == 8:
		m.write(name, text)
		m.notify("textDocument/didSave", m.about(name, nil))
	case action < 11:
		delete(m.buffers, name)
		m.close(name)
	default:
		var change object
		change, m.buffers[name] = randomEdit(m.random, text)
		m.change(name, change)
	}
}

func (e *editor) allShown() map[uri.URI]string {
	all := map[uri.URI]string{}
	for u, p := range e.pushed {
		if len(p.Diagnostics) > 0 {
			all[u] = fmt.Sprintf("%+v", p.Diagnostics)
			for _, d := range p.Diagnostics {
				all[u] += fmt.Sprint(d.Severity, d.Message)
			}
		}
	}
	return all
}

// wantFresh waits until the live server shows what a new one shows for the same disk and buffers.
func (m *model) wantFresh(t *testing.T) (files int) {
	fresh := launch(t)
	fresh.root = m.root
	fresh.initialize(nil)
	for name, text := range m.buffers {
		fresh.open(name, text)
		fresh.awaitVersion(name)
	}
	fresh.settle()
	fresh.mu.Lock()
	want := fresh.allShown()
	fresh.mu.Unlock()
	fresh.in.Close()
	m.settle()
	m.await(func() string {
		if got := m.allShown(); !maps.Equal(got, want) {
			return fmt.Sprintf("got  %v\nwant %v", got, want)
		}
		return ""
	})
	return len(want)
}

func TestLiveServerEqualsAFreshScan(t *testing.T) {
	compared := 0
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{editor: start(t, nil, nil), random: rand.New(rand.NewPCG(seed, 0)), buffers: map[string]string{}}
			for range 3 {
				for range 60 {
					m.step()
				}
				compared += m.wantFresh(t)
			}

			for name := range m.buffers {
				m.close(name)
			}
			m.settle()
			_, cpu := m.session.engine.current()
			result, err := workspace.Scan(t.Context(), workspace.Options{Backend: cpu}, []string{m.root})
			m.check(err)
			for _, file := range result.Files {
				var rules []string
				for _, f := range file.Findings {
					rules = append(rules, f.Rule)
				}
				m.wantCodes(string(uri.File(file.Path)), rules...)
			}
			m.mu.Lock()
			defer m.mu.Unlock()
			equal(t, len(m.allShown()), fmt.Sprint(len(result.Files)))
		})
	}
	if compared < 50 {
		t.Fatalf("only %d files had findings to compare", compared)
	}
}

func TestBackToBackEditsLeaveTheTextRight(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	text := randomText(random, codePieces, 300)
	e := start(t, nil, nil)
	e.open("a.js", text)
	changes := make([]object, 5000)
	for i := range changes {
		changes[i], text = randomEdit(random, text)
	}
	for i, change := range changes {
		e.change("a.js", change)
		if i%100 == 0 {
			e.request("textDocument/semanticTokens/full", e.about("a.js", nil))
		}
	}
	got := e.awaitVersion("a.js")
	equal(t, e.serverText("a.js"), text)
	e.open("fresh.js", text)
	equal(t, got, fmt.Sprint(e.awaitVersion("fresh.js")))
}

func sourceOfSize(size int) string {
	const unit = "function add(first, second) {\n  // Sums two numbers.\n  return join(`${first}`, 'and', second / 2);\n}\n"
	return strings.Repeat(unit, size/len(unit))
}

// toggleSink adds a sink to a line or takes it away, and waits for the diagnostics.
func (e *editor) toggleSink(line int) {
	if e.version%2 == 1 {
		e.change("a.js", object{"range": between(line, 0, line, 0), "text": "eval(x);"})
	} else {
		e.change("a.js", object{"range": between(line, 0, line, 8), "text": ""})
	}
	if got := e.awaitVersion("a.js"); len(got) != 1-e.version%2 {
		e.t.Fatalf("version %d has %v", e.version, got)
	}
}

func BenchmarkEditToDiagnostic(b *testing.B) {
	for _, size := range []int{200_000, 2_000_000} {
		b.Run(fmt.Sprint(size/1000, "KB"), func(b *testing.B) {
			text := sourceOfSize(size)
			e := start(b, nil, nil)
			e.open("a.js", text)
			e.awaitVersion("a.js")
			middle := strings.Count(text, "\n") / 8 * 4
			b.ReportAllocs()
			for b.Loop() {
				e.toggleSink(middle)
			}
		})
	}
}

// BenchmarkMemoryOverEdits reports the live heap after 100,000 edits, as a ratio to that after 1,000.
func BenchmarkMemoryOverEdits(b *testing.B) {
	for b.Loop() {
		e := start(b, nil, nil)
		e.open("a.js", sourceOfSize(20_000))
		heapAfter := func(edits int) float64 {
			for range edits {
				e.toggleSink(4)
			}
			runtime.GC()
			runtime.GC()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			return float64(stats.HeapAlloc)
		}
		early := heapAfter(1000)
		b.ReportMetric(heapAfter(99_000)/early, "heap-ratio")
	}
}
