package grammar

import (
	"flag"
	"os"
	"reflect"
	"testing"
)

var updateTables = flag.Bool("update-tables", false, "compile the grammars into the tables folder")

func TestStoredTables(t *testing.T) {
	for op, grammar := range grammars {
		compiled := grammar().Compile()
		if !*updateTables {
			if !reflect.DeepEqual(Table(op), compiled) {
				t.Errorf("the stored table of %s is out of date; run go generate ./internal/grammar", op)
			}
			continue
		}
		data, err := compiled.MarshalBinary()
		if err == nil {
			err = os.WriteFile(storedName(op), data, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
