package pipeline_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"vyred/cpuref"
	"vyred/gpu"
	"vyred/internal/cpu"
	"vyred/internal/device"
	"vyred/internal/pipeline"
	"vyred/internal/testenv"
	"vyred/ops"
)

// checkTokens holds a backend to the reference, and returns the share of bytes that the host lexed.
func checkTokens(t *testing.T, backend ops.Backend, sources ...ops.Source) (hostShare float64) {
	t.Helper()
	results, err := backend.Tokenize(t.Context(), sources)
	if err != nil {
		t.Fatal(err)
	}
	host, all := 0, 0
	for i, s := range sources {
		want, err := cpuref.Tokenize(s.Op, s.Text)
		if err != nil {
			t.Fatal(err)
		}
		if !results[i].Map.Equal(want) || !slices.Equal(results[i].Matches, cpuref.Match(s.Text, want, s.Patterns)) {
			t.Fatalf("%s differs from the reference on %d bytes: %.3000q", s.Op, len(s.Text), s.Text)
		}
		host, all = host+results[i].HostBytes, all+len(s.Text)
	}
	return float64(host) / float64(max(all, 1))
}

func TestChunkedEqualsSequential(t *testing.T) {
	tokenizers := slices.DeleteFunc(ops.All(), func(op ops.Op) bool { return op.Signature != ops.BytesToClasses })
	patterns := &ops.Patterns{Literals: []ops.Pattern{{Text: "function", Word: true, Classes: ops.AnyClass}}, EncodedLen: 32, EncodedClasses: ops.AnyClass}
	r := rand.New(rand.NewPCG(3, 0))
	for _, chunk := range []int{1, 96, 160, 352, 1024, 1 << 20} {
		backend := pipeline.New(device.Interpreter{}, pipeline.Options{ChunkBytes: chunk, BatchBytes: 500 + r.IntN(8000), Width: r.IntN(200)})
		var sources []ops.Source
		for _, op := range tokenizers {
			sources = append(sources, ops.Source{Op: op.ID, Text: testenv.Soup(r, r.IntN(4000)), Patterns: patterns})
		}
		checkTokens(t, backend, sources...)
		if err := backend.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOrdinaryTextSettlesOnTheDevice(t *testing.T) {
	class := "class A extends B {\n  /** It's a method. */\n  m(a, b) { return a ? { k: 'v' } : (b) / 2; }\n}\nvar f = function () { if (x) g(\"y\"); };\n"
	for name, source := range map[string]ops.Source{
		"code":              {Op: ops.TokenizeJS, Text: []byte(strings.Repeat(class, 150))},
		"minified code":     {Op: ops.TokenizeJS, Text: []byte("!function(){" + strings.Repeat(strings.ReplaceAll(class, "\n", ""), 150) + "}()")},
		"an interface":      {Op: ops.TokenizeTS, Text: []byte("interface I {\n" + strings.Repeat("  /** Doc. */\n  a?: Map<string, () => void>;\n", 400) + "}")},
		"a string in types": {Op: ops.TokenizeTS, Text: []byte(`type T = ["` + strings.Repeat(`a \" b / `, 2000) + `"]`)},
		"one comment":       {Op: ops.TokenizeJS, Text: []byte("x /*" + strings.Repeat("it's ` * \"\n", 2000))},
		"JSON":              {Op: ops.TokenizeJS, Text: []byte(`{"a": [` + strings.Repeat(`{"k": "it's", "n": [1, 2]}, `, 700) + `0]}`)},
	} {
		t.Run(name, func(t *testing.T) {
			var rounds atomic.Int32
			backend := pipeline.New(device.Interpreter{}, pipeline.Options{Profile: func(kernel string, _ time.Duration) {
				if kernel == "lex" {
					rounds.Add(1)
				}
			}})
			defer backend.Close()
			if share := checkTokens(t, backend, source); share > 0 || rounds.Load() > 3 {
				t.Errorf("the host lexed %.1f%%, after %d rounds", 100*share, rounds.Load())
			}
		})
	}
}

// hostileTexts are each about n bytes.
func hostileTexts(n int) map[string][]byte {
	repeat := func(s string) string { return strings.Repeat(s, n/len(s)/2) }
	every := make([]byte, n)
	for i := range every {
		every[i] = byte(i)
	}
	return map[string][]byte{
		"one minified line": []byte(repeat(`a=b/c;if(d)/'/.test("e");`) + repeat("f=`g${h}`;")),
		"one string":        []byte(`"` + repeat("ab") + repeat(`\\`) + `"/1/2`),
		"one comment":       []byte("/*" + repeat("'\n") + repeat("*")),
		"nested templates":  []byte(repeat("`${") + "a" + strings.Repeat("}`", n/6) + "/1/2"),
		"nested brackets":   []byte("if" + repeat("(") + repeat(")") + "/'/"),
		"long lookahead":    []byte(repeat("<T>(") + repeat("a<")),
		"deep yields":       []byte("function*g(){" + repeat("(yield/a/")),
		"all 256 bytes":     every,
	}
}

func TestHostileTextIsExact(t *testing.T) {
	testenv.WGPU(t)
	webgpu, err := gpu.Open(gpu.Options{AllowSoftware: true, Poison: true, BatchBytes: 40 << 10})
	if err != nil {
		testenv.NoAdapter(t, err)
	}
	defer webgpu.Close()
	for name, text := range hostileTexts(64 << 10) {
		t.Run(name, func(t *testing.T) {
			for _, backend := range []ops.Backend{cpu.New(), webgpu} {
				checkTokens(t, backend, ops.Source{Op: ops.TokenizeTSX, Text: text}, ops.Source{Op: ops.Tokenize, Text: text})
			}
		})
	}
}

// BenchmarkHostileText reports how many times longer ten times the text takes, and checks the larger map.
func BenchmarkHostileText(b *testing.B) {
	backends := map[string]ops.Backend{"cpu": cpu.New()}
	if webgpu, err := gpu.Open(gpu.Options{}); err == nil {
		defer webgpu.Close()
		backends["gpu"] = webgpu
	}
	small := hostileTexts(5 << 20)
	for name, large := range hostileTexts(50 << 20) {
		for kind, backend := range backends {
			b.Run(name+"/"+kind, func(b *testing.B) {
				var took [2]time.Duration
				var results []ops.Tokens
				want, err := cpuref.Tokenize(ops.TokenizeJS, large)
				if err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					for i, text := range [][]byte{small[name], large} {
						start := time.Now()
						if results, err = backend.Tokenize(b.Context(), []ops.Source{{Op: ops.TokenizeJS, Text: text}}); err != nil {
							b.Fatal(err)
						}
						took[i] += time.Since(start)
					}
				}
				if !bytes.Equal(results[0].Map.Packed(), want.Packed()) {
					b.Fatal("the map differs from the reference")
				}
				b.ReportMetric(float64(took[1])/float64(took[0]), "growth")
				b.ReportMetric(100*float64(results[0].HostBytes)/float64(len(large)), "%host")
			})
		}
	}
}
