// Package grammar holds each language's lexical rules, written in the terms of package transducer.
package grammar

import "vyred/internal/transducer"

// grammars holds the grammar of each tokenizer op. After a change to any, run `go generate` here.
var grammars = map[string]func() *transducer.Grammar{
	"string.tokenize":        basicJS,
	"string.tokenize_js":     dialect{jsx: true}.grammar,
	"string.tokenize_ts":     dialect{typescript: true}.grammar,
	"string.tokenize_tsx":    dialect{typescript: true, jsx: true}.grammar,
	"string.tokenize_python": python,
	"string.tokenize_go":     golang,
	"string.tokenize_rust":   rust,
	"string.tokenize_java":   java,
	"string.tokenize_php":    php,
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
