package ops_test

import (
	"fmt"
	"log"
	"strings"

	"vyred/ir"
	"vyred/ir/wgsl"
	"vyred/ops"
)

func ExampleLookup() {
	op, err := ops.Lookup("decode.url")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(op.Signature)
	fmt.Println(op.Summary)
	// Output:
	// (Bytes) -> Bytes
	// One layer of %XX escapes
}

func ExampleOp_Program() {
	op, err := ops.Lookup(ops.DecodeBase64)
	if err != nil {
		log.Fatal(err)
	}
	module, err := ir.Validate(op.Program())
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(wgsl.Write(module)) {
		if strings.HasPrefix(line, "@compute") {
			fmt.Print(line)
		}
	}
	// Output: @compute @workgroup_size(256)
}

func ExampleTokenMap_Runs() {
	text := "f(12)"
	tokens := ops.Pack([]ops.Class{ops.Identifier, ops.Operator, ops.Number, ops.Number, ops.Operator})
	for run := range tokens.Runs() {
		fmt.Println(text[run.Start:run.End], run.Class)
	}
	// Output:
	// f identifier
	// ( operator
	// 12 number
	// ) operator
}
