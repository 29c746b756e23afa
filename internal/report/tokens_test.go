package report

import (
	"bufio"
	"strings"
	"testing"

	"vyred/ops"
)

func TestTokensJSONSurvivesAnyFillOfTheWriter(t *testing.T) {
	const runs = 40_000
	classes := make([]ops.Class, runs)
	for i := range classes {
		classes[i] = ops.Class(i % 2)
	}
	line := `{"path":"a.js","op":"string.tokenize_js","runs":[` + strings.Repeat("[0,1],[1,1],", runs/2-1) + "[0,1],[1,1]]}\n"
	for _, size := range []int{16, flushAt, flushAt * 3 / 2, 256 << 10} {
		var got strings.Builder
		w := bufio.NewWriterSize(&got, size)
		for range 3 {
			if err := TokensJSON(w, "a.js", ops.TokenizeJS, ops.Pack(classes)); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		if got.String() != strings.Repeat(line, 3) {
			t.Errorf("the output through a buffer of %d bytes is not three whole lines", size)
		}
	}
}
