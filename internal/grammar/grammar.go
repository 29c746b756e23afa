// Package grammar holds each language's lexical rules, written in the terms of package transducer.
package grammar

import (
	"sync"

	"vyred/internal/transducer"
)

// tables compiles a grammar when its op is first used.
var tables = map[string]func() *transducer.Table{
	"string.tokenize":     lazily(basicJS),
	"string.tokenize_js":  lazily(dialect{jsx: true}.grammar),
	"string.tokenize_ts":  lazily(dialect{typescript: true}.grammar),
	"string.tokenize_tsx": lazily(dialect{typescript: true, jsx: true}.grammar),

	"string.tokenize_python": lazily(python),
	"string.tokenize_go":     lazily(golang),
	"string.tokenize_rust":   lazily(rust),
	"string.tokenize_java":   lazily(java),
	"string.tokenize_php":    lazily(php),
}

func lazily(grammar func() *transducer.Grammar) func() *transducer.Table {
	return sync.OnceValue(func() *transducer.Table { return grammar().Compile() })
}

// Table returns the compiled grammar of a tokenizer op, or nil if the ID names none.
func Table(op string) *transducer.Table {
	if table := tables[op]; table != nil {
		return table()
	}
	return nil
}

type (
	mode  = transducer.Mode
	rule  = transducer.Rule
	frame = transducer.Frame
)

// The classes, by the short names that rules use.
const (
	str      = transducer.String
	ident    = transducer.Identifier
	number   = transducer.Number
	comment  = transducer.Comment
	regex    = transducer.Regex
	operator = transducer.Operator
	space    = transducer.Whitespace
	unknown  = transducer.Unknown
	text     = transducer.Text
)

// unseen are the frames of a chunk's unknown surroundings. A rule under them improves a guess, and no more.
var unseen = []frame{transducer.UnseenBracket, transducer.UnseenNote}

// perMode returns a function that builds its mode once for each mode that may follow. A literal keeps
// what comes after it in the state, which costs a few states and spares the stack.
func perMode(build func(next *mode) *mode) func(next *mode) *mode {
	built := map[*mode]*mode{}
	return func(next *mode) *mode {
		if built[next] == nil {
			built[next] = build(next)
		}
		return built[next]
	}
}
