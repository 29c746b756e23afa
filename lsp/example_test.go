package lsp_test

import (
	"context"
	"log"
	"os"

	"vyred/lsp"
)

// A program serves an editor on its standard streams. Only the vyred executable can drive a GPU, so this
// one stays on the CPU.
func ExampleServe() {
	if err := lsp.Serve(context.Background(), os.Stdin, os.Stdout, lsp.Options{Backend: "cpu"}); err != nil {
		log.Fatal(err)
	}
}
