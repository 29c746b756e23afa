package scan_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"vyred/internal/cpu"
	"vyred/internal/value"
	"vyred/ops"
	"vyred/scan"
)

const payload = `document.write("<b>hello there</b>")`

func toBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func eachByte(format string) func(string) string {
	return func(s string) string {
		var b strings.Builder
		for _, c := range []byte(s) {
			fmt.Fprintf(&b, format, c)
		}
		return b.String()
	}
}

func compressed(open func(io.Writer) io.WriteCloser) func(string) string {
	return func(s string) string {
		var b strings.Builder
		w := open(&b)
		_, _ = io.WriteString(w, s) // A Builder takes everything.
		w.Close()
		return b.String()
	}
}

var toZlib = compressed(func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })

func squeezed(s string) string { return toBase64(toZlib(s)) }

type encoding struct {
	op     ops.ID
	encode func(string) string
	// growth is about how many times longer text gets.
	growth int
	// takesBytes says that it can carry binary data, and givesBytes that it is binary.
	takesBytes, givesBytes bool
}

var encodings = []encoding{
	{ops.DecodeBase64JS, toBase64, 2, true, false},
	{ops.DecodeBase64JS, func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }, 2, true, false},
	{ops.DecodeBase64JS, func(s string) string { return `run(atob("` + toBase64(s) + `"))` }, 2, true, false},
	{ops.DecodeHex, func(s string) string { return hex.EncodeToString([]byte(s)) }, 2, true, false},
	{ops.DecodeBase32, func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) }, 2, true, false},
	{ops.DecodeURL, eachByte("%%%02X"), 3, true, false},
	{ops.DecodeJSString, eachByte(`\x%02x`), 4, true, false},
	{ops.DecodeJSString, eachByte(`\u%04x`), 6, false, false},
	{ops.DecodeHTMLEntity, eachByte("&#%d;"), 6, false, false},
	{value.StepZlib, toZlib, 1, false, true},
	{value.StepGzip, compressed(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }), 1, false, true},
	{value.StepInflate, compressed(func(w io.Writer) io.WriteCloser {
		deflater, _ := flate.NewWriter(w, flate.DefaultCompression) // The level is valid.
		return deflater
	}), 1, false, true},
}

// wrap returns the payload under a random stack of encodings, and the chain that undoes it.
func wrap(r *rand.Rand, layers int) (text string, chain []ops.ID) {
	text, binary := payload, false
	for len(chain) < layers {
		e := encodings[r.IntN(len(encodings))]
		if binary && !e.takesBytes || e.givesBytes && len(chain) == layers-1 || e.growth > 2 && len(text)*e.growth > 4<<10 {
			continue
		}
		text, binary, chain = e.encode(text), e.givesBytes, slices.Insert(chain, 0, e.op)
	}
	return text, chain
}

func TestAnyStackOfEncodingsIsSeenThrough(t *testing.T) {
	for seed := range uint64(400) {
		text, chain := wrap(rand.New(rand.NewPCG(seed, 1)), 1+int(seed)%scan.MaxLayers)
		source := "const s = '" + text + "';"
		if strings.HasPrefix(text, "run(") {
			source = text
		}
		found := findings(t, "a.js", source)
		if len(found) != 1 || label(found[0]) != "document-write:error" || !slices.Equal(found[0].Chain, chain) || found[0].Decoded != payload {
			t.Fatalf("seed %d: want the chain %v, got:%s", seed, chain, describe(found))
		}
		if seed%5 > 0 {
			continue
		}
		peeled, err := scan.Peel(t.Context(), cpu.New(), []byte(text))
		if n := len(peeled.Layers); err != nil || n != len(chain) || string(peeled.Layers[n-1].Bytes) != payload || peeled.Limit != "" {
			t.Fatalf("seed %d: peeled %d layers of %v: %v %s", seed, n, chain, err, peeled.Limit)
		}
	}
}

func TestEscapedBase64(t *testing.T) {
	for padding := range 40 {
		encoded := url.QueryEscape(toBase64(strings.Repeat("/*?>*/ ", padding) + payload))
		if found := findings(t, "a.js", `s = "`+encoded+`"`); len(found) != 1 || label(found[0]) != "document-write:error" {
			t.Errorf("%s:%s", encoded, describe(found))
		}
	}
}

func labels(found []scan.Finding) string {
	var all []string
	for _, f := range found {
		all = append(all, label(f))
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

func TestLimits(t *testing.T) {
	nested := func(layers int, encode func(string) string) string {
		text := payload
		for range layers {
			text = encode(text)
		}
		return text
	}
	stored := func(texts ...string) string { return `s = ["` + strings.Join(texts, `", "`) + `"];` }
	bomb := squeezed(strings.Repeat(" ", 8<<20))
	for name, c := range map[string]struct{ source, want string }{
		"16 layers":              {stored(nested(16, toBase64)), "document-write:error"},
		"17 layers":              {stored(nested(17, toBase64)), "decode-limit:error"},
		"17 calls":               {strings.Repeat("atob(", 17) + `"` + nested(17, toBase64) + `"` + strings.Repeat(")", 17), "decode-limit:error"},
		"a thousand layers":      {stored("%" + strings.Repeat("25", 1000) + "65val(x)"), "decode-limit:error"},
		"a bomb":                 {stored(bomb), "decode-limit:error"},
		"a payload in a bomb":    {stored(squeezed(payload + strings.Repeat(" ", 8<<20))), "decode-limit:error document-write:error"},
		"decoys":                 {stored(bomb, bomb, nested(6, squeezed), bomb), "decode-limit:error document-write:error"},
		"decoys in the layer":    {stored(toBase64(stored(bomb, nested(5, squeezed), bomb))), "decode-limit:error document-write:error"},
		"decoys that just fit":   {stored(squeezed(strings.Repeat("a ", 250<<10)), squeezed(strings.Repeat("b ", 250<<10)), squeezed(strings.Repeat("c ", 250<<10)), nested(7, squeezed)), "decode-limit:error document-write:error"},
		"large, within the room": {stored(squeezed(strings.Repeat(" ", 900<<10)+payload), toBase64("a harmless sentence")), "document-write:error"},
		"doubling":               {`let s = atob("YWJjZA==");` + strings.Repeat("s += s;", 64) + "eval(s)", "eval:error"},
	} {
		if found := findings(t, "a.js", c.source); labels(found) != c.want {
			t.Errorf("%s: want %s, got:%s", name, c.want, describe(found))
		}
	}
	if peeled, _ := scan.Peel(t.Context(), cpu.New(), []byte(nested(17, toBase64))); peeled.Limit == "" || len(peeled.Layers) != scan.MaxLayers {
		t.Errorf("17 layers peel to %d, with the limit %q", len(peeled.Layers), peeled.Limit)
	}
}

type counting struct {
	ops.Backend
	calls int
}

func (c *counting) Transform(ctx context.Context, op ops.ID, regions [][]byte) ([]ops.Output, error) {
	c.calls++
	return c.Backend.Transform(ctx, op, regions)
}

func (c *counting) Tokenize(ctx context.Context, sources []ops.Source) ([]ops.Tokens, error) {
	c.calls++
	return c.Backend.Tokenize(ctx, sources)
}

func TestABatchSharesItsBackendCallsAndNothingElse(t *testing.T) {
	var inputs []scan.Input
	for seed := range uint64(200) {
		text, _ := wrap(rand.New(rand.NewPCG(seed, 2)), 3)
		inputs = append(inputs, scan.Input{Language: scan.JavaScript, Data: []byte("s = '" + text + "'")})
	}
	backend := &counting{Backend: cpu.New()}
	results, err := scanner.Scan(t.Context(), backend, inputs)
	if err != nil || backend.calls > 30 {
		t.Fatalf("%d calls for %d files: %v", backend.calls, len(inputs), err)
	}
	for i, in := range inputs {
		alone := scanWith(t, scanner, "a.js", string(in.Data))
		got, _ := results[i].AppendBinary(nil)
		if want, _ := alone.AppendBinary(nil); len(want) == 0 || !bytes.Equal(got, want) {
			t.Fatalf("file %d in a batch:%s\nalone:%s", i, describe(results[i].Findings), describe(alone.Findings))
		}
	}
}

func TestPeel(t *testing.T) {
	for blob, want := range map[string]string{
		"ZXZhbA==":                             "eval",
		` "68656c6c6f" `:                       "hello",
		"a%20b%2Fc":                            "a b/c",
		"ZG9jdW1lbnQud3Jp\r\ndGUoeCk=\n":       "document.write(x)",
		"data:text/plain;base64,aGVsbG8=":      "hello",
		"eyJhbGciOiJub25lIn0.eyJhIjoxfQ.":      "{\"alg\":\"none\"}\n{\"a\":1}",
		`String.fromCharCode(101,118,97,108)`:  "eval",
		`eval(atob("YWxlcnQoMSk="))`:           "alert(1)",
		`\u0065val`:                            "eval",
		"plain words, and nothing more: 100%.": "",
		"getOwnPropertyDescriptor":             "",
	} {
		peeled, err := scan.Peel(t.Context(), cpu.New(), []byte(blob))
		got := ""
		if n := len(peeled.Layers); n > 0 {
			got = string(peeled.Layers[n-1].Bytes)
		}
		if err != nil || got != want {
			t.Errorf("%q peels to %q, want %q: %v", blob, got, want, err)
		}
	}
}
