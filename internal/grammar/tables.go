package grammar

import (
	"embed"
	"sync"

	"vyred/internal/transducer"
)

// Compiling a JavaScript grammar takes longer than scanning a small project, so the tables are compiled
// ahead. A test fails if one is not what its grammar gives.
//
//go:generate go test -run TestStoredTables -update-tables
//go:embed tables
var stored embed.FS

func storedName(op string) string { return "tables/" + op + ".bin" }

var tables = func() map[string]func() *transducer.Table {
	tables := map[string]func() *transducer.Table{}
	for op := range grammars {
		tables[op] = sync.OnceValue(func() *transducer.Table {
			table := new(transducer.Table)
			data, err := stored.ReadFile(storedName(op))
			if err == nil {
				err = table.UnmarshalBinary(data)
			}
			if err != nil {
				panic("grammar: " + err.Error() + "; run go generate ./internal/grammar")
			}
			return table
		})
	}
	return tables
}()

// Table returns the compiled grammar of a tokenizer op, or nil if the ID names none.
func Table(op string) *transducer.Table {
	if table := tables[op]; table != nil {
		return table()
	}
	return nil
}
