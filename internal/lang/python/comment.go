package python

import (
	"slices"
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/ops"
)

func comment(s *lex.Source, line int) engine.Comment {
	end := len(strings.TrimSuffix(strings.TrimSuffix(s.Text[:line], "\n"), "\r"))
	continues := strings.HasSuffix(s.Text[:end], `\`) && s.Map.At(end-1) != ops.Comment
	// A coding line counts only among the first two.
	codec, at := coding(s.Text)
	if !engine.StartsInCode(s, line) || continues || codec != "" && line <= at.Start || inField(s.Bytes[:line]) {
		return engine.Comment{}
	}
	return engine.Comment{Open: "#", At: line}
}

// inField reports whether code ends inside the braces of an f-string, which take no comment before Python 3.12. Only
// there does the lexer take a closing brace, past those of any brackets, for part of a string.
func inField(code []byte) bool {
	const maxBrackets = 32
	lexer, err := cpu.LexerFor(ops.TokenizePython)
	if err != nil {
		return false
	}
	closed := slices.Concat(code, []byte(strings.Repeat("}", maxBrackets)))
	return lexer.Tokenize(nil, closed).At(len(closed)-1) == ops.String
}
