package kernel

import (
	"strings"
	"testing"

	"vyred/ir/wgsl"
)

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
