package cpuref_test

import (
	"fmt"
	"log"

	"vyred/cpuref"
	"vyred/ops"
)

func ExampleTransform() {
	layer := []byte("ZXZhbCgxKQ%3D%3D")
	for _, op := range []ops.ID{ops.DecodeURL, ops.DecodeBase64} {
		out, err := cpuref.Transform(op, layer)
		if err != nil {
			log.Fatal(err)
		}
		layer = out.Bytes
		fmt.Printf("%s: %s\n", op, layer)
	}
	// Output:
	// decode.url: ZXZhbCgxKQ==
	// decode.base64: eval(1)
}

func ExampleMatch() {
	text := []byte(`/* eval */ eval("eval"); medieval()`)
	tokens, err := cpuref.Tokenize(ops.TokenizeJS, text)
	if err != nil {
		log.Fatal(err)
	}
	patterns := &ops.Patterns{Literals: []ops.Pattern{{Text: "eval", Word: true, Classes: ops.Classes(ops.Identifier, ops.String)}}}
	for _, match := range cpuref.Match(text, tokens, patterns) {
		fmt.Println(match.Start, tokens.At(int(match.Start)))
	}
	// Output:
	// 11 identifier
	// 17 string
}
