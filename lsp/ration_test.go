package lsp

import (
	"strings"
	"testing"
)

func TestNeovimIsSparedTheTokensOfALongLine(t *testing.T) {
	text := "let a\n" + strings.Repeat("b=c;", 1000) + "eval(d)\nlet e"
	tokensFor := func(client string) []string {
		e := start(t, nil, object{"clientInfo": object{"name": client}})
		e.open("a.js", text)
		return e.tokens("a.js", text)
	}
	equal(t, tokensFor("Neovim"), "[keyword:let variable:a variable.sink:eval keyword:let variable:e]")
	equal(t, len(tokensFor("another")) > 3000, "true")

	e := start(t, nil, object{"clientInfo": object{"name": "Neovim"}})
	text = strings.Repeat("eval(a);", 1000) + strings.Repeat(" ", 1<<20)
	e.open("a.js", text)
	if got := len(e.tokens("a.js", text)); got == 0 || got*len(text) > markRation {
		t.Errorf("a line of a megabyte has %d marks", got)
	}
}
