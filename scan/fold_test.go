package scan_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/hex"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vyred/internal/testenv"
	"vyred/scan"
)

var (
	foldRounds = flag.Int("fold.rounds", 24, "how many expressions to generate for each fold")
	foldSeed   = flag.Uint64("fold.seed", 1, "the seed of the expressions that are generated for each fold")
)

// realEngine runs harmless constant expressions of one language, each of which gives a string.
type realEngine struct {
	// tool is the program, and file the name under which it and vyred are given a source.
	tool, file string
	// program returns a source that prints a line for each expression: its bytes in hex, or "!" if it fails.
	program func(expressions []string) string
	// sink returns a source whose first eval is given the letter A, decoded, and then an expression.
	sink func(expression string) string
	// folds generate the expressions, by the name of what they try.
	folds map[string]func(r *rand.Rand) string
}

// compare checks that vyred has the engine's value for each expression, and none where the engine fails.
func (e realEngine) compare(t *testing.T) {
	var names, expressions []string
	for name, generate := range e.folds {
		r := rand.New(rand.NewPCG(*foldSeed, uint64(len(name))<<8|uint64(name[len(name)-1])))
		for range *foldRounds {
			names, expressions = append(names, name), append(expressions, generate(r))
		}
	}
	worked, reported := map[string]bool{}, map[string]bool{}
	for i, line := range e.run(t, expressions) {
		want := ""
		if line != "!" {
			data, err := hex.DecodeString(line)
			if err != nil {
				t.Fatalf("%s printed %q for %s", e.tool, line, expressions[i])
			}
			want, worked[names[i]] = strings.ToValidUTF8("A"+string(data), "\uFFFD"), true
		}
		if got := e.folded(t, expressions[i]); got != want && !reported[names[i]] {
			reported[names[i]] = true
			t.Errorf("%s: %s\nvyred has %q\n%s has %q", names[i], expressions[i], got, e.tool, want)
		}
	}
	for name := range e.folds {
		if !worked[name] {
			t.Errorf("%s fails on every expression for %s", e.tool, name)
		}
	}
}

func (e realEngine) run(t *testing.T, expressions []string) []string {
	path := filepath.Join(t.TempDir(), e.file)
	if err := os.WriteFile(path, []byte(e.program(expressions)), 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	child := exec.CommandContext(t.Context(), testenv.Tool(t, e.tool), path)
	child.Stderr = &stderr
	out, err := child.Output()
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if err != nil || len(lines) != len(expressions) {
		t.Fatalf("%s printed %d lines for %d expressions: %v\n%.2000s%.500s", e.tool, len(lines), len(expressions), err, &stderr, out)
	}
	return lines
}

// folded returns what vyred shows as decoded, which is empty if it does not know all of it.
func (e realEngine) folded(t *testing.T, expression string) string {
	for _, f := range findings(t, e.file, e.sink(expression)) {
		if f.Rule == scan.RuleEval {
			return f.Decoded
		}
	}
	t.Fatalf("no eval is found around %s", expression)
	return ""
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// drawn returns up to so many characters of an alphabet.
func drawn(r *rand.Rand, alphabet string, most int) string {
	characters, text := []rune(alphabet), ""
	for range r.IntN(most + 1) {
		text += string(pick(r, characters...))
	}
	return text
}

// noise returns bytes of any value, now and then more than are decoded on the spot.
func noise(r *rand.Rand) []byte {
	data := make([]byte, r.IntN(pick(r, 8, 24, 24, 400)))
	for i := range data {
		data[i] = byte(r.IntN(256))
	}
	return data
}

// damaged returns half of all texts as they are, and the others with bytes dropped or some of junk put in.
func damaged(r *rand.Rand, text, junk string) string {
	for range r.IntN(2) * (1 + r.IntN(2)) {
		at := r.IntN(len(text) + 1)
		if r.IntN(3) == 0 {
			text = text[:at] + text[min(at+1, len(text)):]
		} else {
			text = text[:at] + string(pick(r, []byte(junk)...)) + text[at:]
		}
	}
	return text
}

// deflated returns data as "deflate", "zlib" or "gzip", now and then cut short.
func deflated(r *rand.Rand, format string, data []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch format {
	case "zlib":
		w = zlib.NewWriter(&out)
	case "gzip":
		w = gzip.NewWriter(&out)
	default:
		w, _ = flate.NewWriter(&out, flate.BestSpeed) // The level is a valid one.
	}
	// A Buffer takes everything.
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()[:out.Len()-pick(r, 0, 0, 0, 1, 4)]
}
