package lsp

import (
	"math"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vyred/internal/config"
	"vyred/scan"
)

// codeConfiguration marks a mistake in a .vyred.toml.
const codeConfiguration = "configuration"

// configDiagnostics are those of a configuration file, which is also a file like any other. One push holds both kinds.
type configDiagnostics struct{ findings, mistakes []protocol.Diagnostic }

func (c configDiagnostics) all() []protocol.Diagnostic { return slices.Concat(c.mistakes, c.findings) }

// withMistakes returns what to push for a file that has these findings now. It needs mu.
func (p *pushState) withMistakes(key uri.URI, findings []protocol.Diagnostic) []protocol.Diagnostic {
	if !strings.HasSuffix(string(key), "/"+config.FileName) {
		return findings
	}
	p.configs[key] = configDiagnostics{findings, p.configs[key].mistakes}
	return p.configs[key].all()
}

// onMistakes marks the whole line of each.
func (s *session) onMistakes(file config.Error) {
	text, mistakes := s.client.asBuffer(file.Data), file.Mistakes
	items := s.diagnostics(len(mistakes),
		func(i int) *scan.Finding {
			return &scan.Finding{Rule: codeConfiguration, Severity: scan.Error, Message: mistakes[i].Message}
		},
		func(i int, f *scan.Finding) protocol.Diagnostic {
			return diagnostic(f, text.rangeOf(scan.Span{Start: text.Offset(mistakes[i].Line, 0), End: text.Offset(mistakes[i].Line, math.MaxInt32)}))
		})
	key := uri.File(file.Path)
	s.pushes.mu.Lock()
	defer s.pushes.mu.Unlock()
	both := configDiagnostics{s.pushes.configs[key].findings, items}
	s.pushes.configs[key] = both
	params := &protocol.PublishDiagnosticsParams{URI: key, Diagnostics: both.all()}
	if spelling, shown := s.pushes.shown[key]; shown {
		params.URI = spelling
	}
	s.publish(key, params)
}
