package conform_test

import (
	"context"
	"fmt"
	"log"

	"vyred/conform"
	"vyred/ops"
)

func ExampleRun() {
	// Any ops.Backend can be a Subject. GPU returns those of the WebGPU backend.
	subject := conform.Interpreter()
	defer subject.Backend.Close()

	results, err := conform.Run(context.Background(), []conform.Subject{subject}, conform.Options{Ops: []ops.ID{ops.DecodeHex}})
	if err != nil {
		log.Print(err)
	}
	for _, r := range results {
		if r.Failure != nil {
			fmt.Println(r.Op, "fails:", r.Failure)
		} else {
			fmt.Println(r.Op, "conforms on the", r.Subject)
		}
	}
	// Output: decode.hex conforms on the interpreter
}
