package lsp

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

type tokenResult struct {
	ResultID string
	Data     []uint32
	Edits    []struct {
		Start, DeleteCount int
		Data               []uint32
	}
}

var lineBreak = regexp.MustCompile("\r\n|\r|\n")

// spell turns tokens into "type.modifier:text", and fails unless each is non-empty, within one line and after the last.
func spell(t testing.TB, text string, data []uint32) []string {
	t.Helper()
	lines := lineBreak.Split(text, -1)
	var spelled []string
	var line, column, end uint32
	for token := range slices.Chunk(data, tokenFields) {
		if token[0] > 0 {
			column, end = 0, 0
		}
		line, column = line+token[0], column+token[1]
		units := utf16.Encode([]rune(lines[line]))
		if token[2] == 0 || column < end || int(column)+int(token[2]) > len(units) {
			t.Fatalf("token %v does not fit line %d of %q", token, line, text)
		}
		end = column + token[2]
		name := tokenTypes[token[3]]
		for bit, modifier := range tokenModifiers {
			if token[4]>>bit&1 != 0 {
				name += "." + modifier
			}
		}
		spelled = append(spelled, name+":"+string(utf16.Decode(units[column:end])))
	}
	return spelled
}

func (e *editor) tokens(name, text string) []string {
	e.t.Helper()
	var result tokenResult
	e.call("textDocument/semanticTokens/full", e.about(name, nil), &result)
	return spell(e.t, text, result.Data)
}

func TestSemanticTokens(t *testing.T) {
	e := start(t, nil, nil)
	for _, c := range []struct{ text, want string }{
		{"", "[]"},
		{"if (a.if) /x/ // 1", "[keyword:if operator:( variable:a operator:. property:if operator:) regexp:/x/ comment:// 1]"},
		{"[...this, 1.5]", "[operator:[... keyword:this operator:, number:1.5 operator:]]"},
		{"/*a\r\n\r\n😀\rb\n*/ é", "[comment:/*a comment:😀 comment:b comment:*/ variable:é]"},
		{"`a\n${b}`", "[string:`a string:${ variable:b string:}`]"},
		{hidden, `[variable.sink:eval operator:( variable:atob operator:( string:" string.encoded:ZG9jdW1lbnQud3JpdGUoIjxpbWcgc3Jj string:" operator:))]`},
	} {
		e.open("a.js", c.text)
		equal(t, e.tokens("a.js", c.text), c.want)
	}
}

func TestSemanticTokensInARange(t *testing.T) {
	const text = "/*a\nb*/ return\nc"
	e := start(t, nil, nil)
	e.open("a.js", text)
	var result tokenResult
	e.call("textDocument/semanticTokens/range", e.about("a.js", object{"range": between(1, 0, 1, 6)}), &result)
	equal(t, spell(t, text, result.Data), "[comment:b*/ keyword:return]")
	e.call("textDocument/semanticTokens/range", e.about("a.js", object{"range": between(1, 6, 9, 0)}), &result)
	equal(t, spell(t, text, result.Data), "[keyword:return variable:c]")
}

var codePieces = []string{
	"eval(x)", hidden, "document.write(y)", "el.innerHTML = z", "// vyred-ignore eval: fine\n", "if (a) ", "b.c", "1.5",
	";", " ", "\n", "\n", "\r\n", "\r", "'", "`", "${", "}", "/*", "*/", "//", "é", "😀",
}

// randomEdit returns a change, and the text after it.
func randomEdit(random *rand.Rand, text string) (object, string) {
	// An edit starts and ends between two characters, and not inside a CRLF.
	var offsets []int
	for offset := range text + "." {
		if !strings.HasSuffix(text[:offset], "\r") || !strings.HasPrefix(text[offset:], "\n") {
			offsets = append(offsets, offset)
		}
	}
	at := func(offset int) object {
		lines := lineBreak.Split(text[:offset], -1)
		return object{"line": len(lines) - 1, "character": len(utf16.Encode([]rune(lines[len(lines)-1])))}
	}
	first := random.IntN(len(offsets))
	from, to := offsets[first], offsets[min(len(offsets)-1, first+random.IntN(2+len(text)/20))]
	insert := randomText(random, codePieces, random.IntN(3))
	return object{"range": object{"start": at(from), "end": at(to)}, "text": insert}, text[:from] + insert + text[to:]
}

func TestDeltasRebuildTheFullResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := strings.Repeat("let a = 1;\n", 20)
	e := start(t, nil, nil)
	e.open("a.js", text)
	var held tokenResult
	e.call("textDocument/semanticTokens/full/delta", e.about("a.js", object{"previousResultId": "unknown"}), &held)
	equal(t, len(held.Data), "500")
	for range 150 {
		var change object
		change, text = randomEdit(random, text)
		e.change("a.js", change)
		var delta tokenResult
		e.call("textDocument/semanticTokens/full/delta", e.about("a.js", object{"previousResultId": held.ResultID}), &delta)
		if delta.Edits == nil {
			t.Fatal("a full result in place of a delta")
		}
		for _, edit := range delta.Edits {
			held.Data = slices.Replace(held.Data, edit.Start, edit.Start+edit.DeleteCount, edit.Data...)
		}
		held.ResultID = delta.ResultID
		e.open("fresh.js", text)
		if got, want := spell(t, text, held.Data), e.tokens("fresh.js", text); !slices.Equal(got, want) {
			t.Fatalf("for %q\ngot  %q\nwant %q", text, got, want)
		}
	}
}
