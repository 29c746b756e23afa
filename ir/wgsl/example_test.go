package wgsl_test

import (
	"fmt"
	"strings"

	"vyred/ir"
	"vyred/ir/wgsl"
)

func ExampleWrite() {
	module := ir.MustValidate(ir.NewProgram("double", 64, func(k *ir.Builder) {
		words, i := k.Output("words"), k.GlobalID()
		k.If(i.Lt(words.Len()), func() { words.Store(i, words.Load(i).Mul(2)) })
	}))
	for line := range strings.Lines(wgsl.Write(module)) {
		if strings.HasPrefix(line, "@compute") {
			fmt.Print(line)
		}
	}
	// Output: @compute @workgroup_size(64)
}
