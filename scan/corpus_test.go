package scan_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"vyred/internal/cpu"
	"vyred/ops"
	"vyred/scan"
)

// corpus reads every scannable file under the folder that VYRED_CORPUS names.
func corpus(tb testing.TB) (paths []string, inputs []scan.Input, size int64) {
	root := os.Getenv("VYRED_CORPUS")
	if root == "" {
		tb.Skip("set VYRED_CORPUS to a folder of real code, such as a large node_modules")
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if language := scan.LanguageOf(path); err == nil && language != nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			paths, inputs, size = append(paths, path), append(inputs, scan.Input{Language: language, Data: data}), size+int64(len(data))
		}
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return paths, inputs, size
}

// memoized tokenizes each text once, which leaves only the rules to measure.
type memoized struct {
	ops.Backend
	tokens map[*byte][]ops.Tokens
}

func (m *memoized) Tokenize(ctx context.Context, sources []ops.Source) ([]ops.Tokens, error) {
	if len(sources) != 1 || len(sources[0].Text) == 0 {
		return m.Backend.Tokenize(ctx, sources)
	}
	tokens, isFile := m.tokens[&sources[0].Text[0]]
	if tokens != nil {
		return slices.Clone(tokens), nil
	}
	tokens, err := m.Backend.Tokenize(ctx, sources)
	if isFile {
		m.tokens[&sources[0].Text[0]] = slices.Clone(tokens)
	}
	return tokens, err
}

// BenchmarkRules measures all that a scan does once its files are tokenized and matched.
func BenchmarkRules(b *testing.B) {
	_, inputs, size := corpus(b)
	backend := &memoized{cpu.New(), map[*byte][]ops.Tokens{}}
	for _, in := range inputs {
		if len(in.Data) > 0 {
			backend.tokens[&in.Data[0]] = nil
		}
	}
	scanAll := func() {
		for i := range inputs {
			if _, err := scanner.Scan(b.Context(), backend, inputs[i:i+1]); err != nil {
				b.Fatal(err)
			}
		}
	}
	scanAll()
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		scanAll()
	}
}

// BenchmarkKeystroke measures an edit in the middle of each file of about 2 MB.
func BenchmarkKeystroke(b *testing.B) {
	paths, inputs, _ := corpus(b)
	for i, in := range inputs {
		if len(in.Data) < 1800<<10 || len(in.Data) > 2600<<10 {
			continue
		}
		b.Run(filepath.Base(paths[i]), func(b *testing.B) {
			middle := len(in.Data) / 2
			texts := [2][]byte{in.Data, append(append(in.Data[:middle:middle], ' '), in.Data[middle:]...)}
			document, edits := scanner.NewDocument(in.Language), 0
			edit := func() {
				edits++
				if _, err := document.Update(b.Context(), nil, texts[edits%2]); err != nil {
					b.Fatal(err)
				}
			}
			edit()
			for b.Loop() {
				edit()
			}
		})
	}
}

// TestTypingInTheCorpus holds edits of real files to scans from scratch.
func TestTypingInTheCorpus(t *testing.T) {
	paths, inputs, _ := corpus(t)
	var edits, revised int
	for i, in := range inputs {
		if len(in.Data) > 8<<10 && len(in.Data) < 400<<10 {
			t.Run(paths[i], func(t *testing.T) {
				w := typeInto(t, uint64(i), in.Language, string(in.Data), 12)
				edits, revised = edits+w.edits, revised+w.revised
			})
		}
	}
	t.Logf("%d of %d edits were judged alone", revised, edits)
}
