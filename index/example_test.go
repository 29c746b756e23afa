package index_test

import (
	"fmt"
	"log"
	"os"

	"vyred/index"
	"vyred/ops"
)

func Example() {
	dir, err := os.MkdirTemp("", "index")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	// The recipe names all that the result depends on, beside the content.
	key := index.NewKey("my rules, version 1", []byte("x=1"))
	tokens := ops.Pack([]ops.Class{ops.Identifier, ops.Operator, ops.Number})

	for range 2 {
		store, err := index.Open(index.Options{Dir: dir})
		if err != nil {
			fmt.Println(err)
			return
		}
		if findings, ok := store.Findings(key); ok {
			stored, _ := store.TokenMap(key)
			fmt.Printf("hit: %s, and byte 2 is a %v\n", findings, stored.At(2))
		} else {
			fmt.Println("miss")
			store.Put(key, tokens, []byte("no findings"))
		}
		if err := store.Close(); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// miss
	// hit: no findings, and byte 2 is a number
}
