//go:build linux

package main

import (
	"errors"
	"io"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"vyred/internal/cpu"
	"vyred/ops"
)

func (b *bench) lexer() error {
	lexer, err := cpu.LexerFor(ops.TokenizeJS)
	if err != nil {
		return err
	}
	var into []byte
	medians, err := inTurns(b.turns, inProcess(func() error {
		for _, f := range b.corpus.files {
			into = lexer.Tokenize(into, f.text).Packed()
		}
		return nil
	}), inProcess(func() error {
		for _, f := range b.corpus.files {
			lexWithPeer(f.text)
		}
		return nil
	}))
	if err != nil {
		return err
	}
	row("vyred", "%7.0f MB/s", rate(b.corpus.bytes, medians[0].cpu)/1e6)
	row("tdewolff/parse", "%7.0f MB/s", rate(b.corpus.bytes, medians[1].cpu)/1e6)
	row("ratio", "%7.2f", ratio(medians[1].cpu, medians[0].cpu))
	return nil
}

// lexWithPeer reads every token and stores none. That lexer leaves regexes to its caller, so the token
// before a slash decides, which is less work than the exact rule.
func lexWithPeer(text []byte) {
	input := parse.NewInputBytes(text)
	defer input.Restore()
	lexer, previous := js.NewLexer(input), js.ErrorToken
	for {
		token, _ := lexer.Next()
		switch token {
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		case js.DivToken, js.DivEqToken:
			if !js.IsIdentifier(previous) && !js.IsNumeric(previous) && previous != js.CloseParenToken && previous != js.CloseBracketToken {
				token, _ = lexer.RegExp()
			}
		case js.ErrorToken:
			if errors.Is(lexer.Err(), io.EOF) {
				return
			}
		}
		previous = token
	}
}
