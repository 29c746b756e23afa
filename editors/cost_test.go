package editors

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// minified returns so many bytes of dense code in lines of a width, with so many sinks and encoded literals spread through it.
func minified(size, width, sinks int) string {
	var code strings.Builder
	for i, placed, lineStart := 0, 0, 0; code.Len() < size; i++ {
		fmt.Fprintf(&code, `function f%d(a,b){return a.length>b?a.slice(0,b)+"…":[a,b,%d].join("-")}`, i, i)
		if code.Len() >= (2*placed+1)*size/(2*sinks) {
			code.WriteString(`eval(input);x=atob("c29tZSBoYXJtbGVzcyB3b3Jkcw==");`)
			placed++
		}
		if code.Len()-lineStart > width {
			code.WriteString("\n")
			lineStart = code.Len()
		}
	}
	return code.String()
}

// BenchmarkOpeningMinifiedFiles holds the CPU time that vyred adds to Neovim's own, with inlay hints on, to a second.
func BenchmarkOpeningMinifiedFiles(b *testing.B) {
	const mostAdded, oneLine = 1.0, 1 << 30
	for _, c := range []struct {
		name               string
		size, width, sinks int
	}{
		{"300KB", 300e3, oneLine, 1},
		{"3MB", 3e6, oneLine, 1},
		{"3MB_with_1000_findings", 3e6, oneLine, 1000},
		{"300KB_in_lines_of_500", 300e3, 500, 1},
		{"3MB_in_lines_of_500", 3e6, 500, 1},
		{"3MB_in_lines_of_32000", 3e6, 32000, 1000},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "bundle.js")
			if err := os.WriteFile(path, []byte(minified(c.size, c.width, c.sinks)), 0o644); err != nil {
				b.Fatal(err)
			}
			cost := func(mode string) (seconds float64) {
				_, printed, _ := strings.Cut(runNeovim(b, "cost.lua", path, mode), "CPU: ")
				if _, err := fmt.Sscan(printed, &seconds); err != nil {
					b.Fatal(err)
				}
				return seconds
			}
			var without, with float64
			for b.Loop() {
				without, with = without+cost("without"), with+cost("with")
			}
			runs := float64(b.N)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(without/runs, "s-without")
			b.ReportMetric(with/runs, "s-with")
			if added := (with - without) / runs; added > mostAdded {
				b.Errorf("vyred adds %.1f s of CPU time", added)
			}
		})
	}
}
