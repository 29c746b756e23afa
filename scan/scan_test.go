package scan_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/parallel"
	"vyred/scan"
)

var scanner = func() *scan.Scanner {
	s, err := scan.New(scan.Options{})
	if err != nil {
		panic(err)
	}
	return s
}()

var lineBreak = regexp.MustCompile(`\r\n|\r|\n`)

// scanWith scans one file and checks what holds for every finding.
func scanWith(t testing.TB, s *scan.Scanner, name, source string) scan.Result {
	t.Helper()
	data := []byte(source)
	results, err := s.Scan(t.Context(), cpu.New(), []scan.Input{{Language: scan.Detect(name, data), Data: data}})
	if err != nil {
		t.Fatal(err)
	}
	if string(data) != source {
		t.Fatal("the scan changed its input")
	}
	for i, f := range results[0].Findings {
		if f.Start < 0 || f.Start >= f.End || f.End > len(data) {
			t.Fatalf("%s has the span %v in %d bytes", f.Rule, f.Span, len(data))
		}
		if strings.HasPrefix(f.Message, engine.Fault) {
			t.Fatalf("%s: %.200q", f.Message, source)
		}
		if i < 16 && len(data) < 1<<16 && bytes.Equal(scan.Text(data), data) {
			if line := 1 + len(lineBreak.FindAllIndex(data[:f.Start], -1)); f.From.Line != line {
				t.Fatalf("%s is on line %d, want %d", f.Rule, f.From.Line, line)
			}
		}
	}
	return results[0]
}

func findings(t testing.TB, name, source string) []scan.Finding {
	t.Helper()
	result := scanWith(t, scanner, name, source)
	return result.Findings
}

func label(f scan.Finding) string { return f.Rule + ":" + f.Severity.String() }

func describe(found []scan.Finding) string {
	var b strings.Builder
	for _, f := range found[:min(len(found), 20)] {
		fmt.Fprintf(&b, "\n\t%d:%d %s %v %s", f.From.Line, f.From.Column, label(f), f.Chain, f.Message)
	}
	return b.String()
}

type acceptanceCase struct {
	File, Source, Max string
	Want              []struct{ Rule, Severity string }
}

func acceptanceCases(t testing.TB) (cases []acceptanceCase) {
	for _, name := range []string{"testdata/findings.jsonl", "testdata/corrections.jsonl"} {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var c acceptanceCase
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func TestAcceptanceCases(t *testing.T) {
	for _, c := range acceptanceCases(t) {
		t.Run(c.File, func(t *testing.T) {
			if scan.Detect(c.File, []byte(c.Source)) == nil {
				t.Skip("no language for this file")
			}
			result := scanWith(t, scanner, c.File, c.Source)
			found := result.Findings
			if !strings.HasPrefix(c.File, "node_modules/") {
				found, _ = result.Unsuppressed()
			}
			// Beside an error, other findings may be right: the outer sink, say.
			allowed := map[string]scan.Severity{"hint": scan.Hint, "warning": scan.Hint, "error": scan.Error}[c.Max]
			missing := map[string]bool{}
			for _, w := range c.Want {
				missing[w.Rule+":"+w.Severity] = true
			}
			for _, f := range found {
				if _, wanted := missing[label(f)]; !wanted && f.Severity > allowed {
					t.Errorf("too loud:%s", describe(found))
				}
				missing[label(f)] = false
			}
			for want, absent := range missing {
				if absent {
					t.Errorf("no %s among:%s", want, describe(found))
				}
			}
		})
	}
}

func TestFilesCheckedAtOnceByHelpersGiveTheSame(t *testing.T) {
	var inputs []scan.Input
	for _, c := range acceptanceCases(t) {
		if language := scan.Detect(c.File, []byte(c.Source)); language != nil {
			inputs = append(inputs, scan.Input{Language: language, Data: []byte(c.Source)})
		}
	}
	want, err := scanner.Scan(t.Context(), nil, inputs)
	if err != nil {
		t.Fatal(err)
	}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	board := parallel.NewBoard()
	board.Work(t.Context(), func(ctx context.Context) {
		for range 4 {
			helpers.Go(board.Help)
		}
		if got, err := scanner.Scan(ctx, nil, inputs); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("the results differ: %v", err)
		}
	})
}
