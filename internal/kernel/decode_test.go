package kernel

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vyred/ir"
	"vyred/ir/wgsl"
)

var updateDecoders = flag.Bool("update", false, "rewrite the golden shaders")

// The golden files show each frame at least once.
func TestDecoderShaders(t *testing.T) {
	modules := []*ir.Module{DecoderFor("decode.base64_js").Survey(), DecoderFor("decode.base64").Hash()}
	for _, op := range []string{"decode.base64", "decode.hex", "decode.url", "decode.unicode"} {
		modules = append(modules, DecoderFor(op).Decode())
	}
	for _, m := range modules {
		path, got := filepath.Join("testdata", m.Name()+".wgsl"), wgsl.Write(m)
		if *updateDecoders {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("the shader is not %s (%v); if that is meant, run go test -update", path, err)
		}
	}
}

func TestDecodeThenHashIsOneShaderWithNoBufferBetween(t *testing.T) {
	for op, d := range decoders {
		m := d.Hash()
		shader := wgsl.Write(m)
		// It binds what the plain hash binds, and writes only its four words of progress.
		if m.NumBuffers() != Identity.Hash().NumBuffers() || strings.Count(shader, "read_write") != 1 || !m.Writes(3) {
			t.Errorf("%s: the fused kernel has a buffer of its own:\n%s", op, shader)
		}
		if strings.Count(shader, "@compute") != 1 || !strings.Contains(shader, "16777619") && !strings.Contains(shader, "0x1000193") {
			t.Errorf("%s: the hash is not in the decoder's shader:\n%s", op, shader)
		}
	}
}
