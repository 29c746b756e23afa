package lex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vyred/internal/cpu"
	"vyred/ops"
)

// sourceOf classes quotes and digits as strings, x as a name, and all else as operators.
func sourceOf(text string) Source {
	classes := make([]ops.Class, len(text))
	for i, c := range []byte(text) {
		classes[i] = map[bool]ops.Class{false: ops.Operator, true: ops.String}[c == '"' || c == '0']
		if c == 'x' {
			classes[i] = ops.Identifier
		}
	}
	return New([]byte(text), ops.Pack(classes), &Syntax{
		Operators:  OperatorsOf(">>>= >>> === ++ >> == >="),
		LiteralLen: func(run string) int { return 2 + strings.IndexByte(run[1:]+`"`, '"') },
	})
}

func randomText(r *rand.Rand, pieces ...string) string {
	var b strings.Builder
	for range 1 + r.IntN(60) {
		b.WriteString(strings.Repeat(pieces[r.IntN(len(pieces))], 1+r.IntN(1+r.IntN(200))))
	}
	return b.String()
}

func TestTheIndexPairsBracketsAsAStackDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		text := randomText(r, "(", ")", "()", "x", "(x", "[")
		s := sourceOf(text)
		s.buildBrackets(0)
		open := []int{-1}
		for i := 0; i <= len(text); i++ {
			top := open[len(open)-1]
			if got := s.Enclosing('(', i); got != top {
				t.Fatalf("%d lies in %d, want %d, in %s", i, got, top, text)
			}
			switch {
			case strings.HasPrefix(text[i:], "("):
				open = append(open, i)
			case strings.HasPrefix(text[i:], ")") && top >= 0:
				if open = open[:len(open)-1]; s.Close(top) != i {
					t.Fatalf("%d closes at %d, want %d, in %s", top, s.Close(top), i, text)
				}
			}
		}
		for _, at := range open[1:] {
			if s.Close(at) != len(text) {
				t.Fatalf("%d is never closed, but closes at %d in %s", at, s.Close(at), text)
			}
		}
		s.Release()
	}
}

func TestTokensAreTheSameInBothDirections(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		text := randomText(r, "+", ">", "=", "x", `"0"`, `""`, `"`+strings.Repeat("0", 40)+`"`)
		ahead, back := sourceOf(text), sourceOf(text)
		var tokens []Token
		for token := ahead.Next(0); !token.None(); token = ahead.Next(token.End()) {
			tokens = append(tokens, token)
		}
		for i := len(tokens) - 1; i >= 0; i-- {
			if got := back.Prev(tokens[i].End()); got != tokens[i] {
				t.Fatalf("backwards %v, forwards %v, in %s", got, tokens[i], text)
			}
		}
	}
}

func TestTheSieveLetsEveryNamePass(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	sifted := 0
	for range 40 {
		text := strings.Repeat(randomText(r, "x ", "x", "xx(", " ", "0", "(((((((("), 1+r.IntN(12))
		text += strings.Repeat(" ", r.IntN(8)*cpu.SieveBlock) + strings.Repeat("x", r.IntN(4))
		s, passed := sourceOf(text), map[string][]bool{}
		for start, end := range RunsOf(s.Map, ops.Identifier, 0, len(text)) {
			name := text[start:end]
			if passed[name] == nil {
				passed[name] = make([]bool, len(text)/cpu.SieveBlock+1)
				for from, to := range s.MayName(name, 0, len(text)) {
					for ; from < to; from += cpu.SieveBlock {
						passed[name][from/cpu.SieveBlock] = true
					}
				}
				sifted += len(slices.DeleteFunc(slices.Clone(passed[name]), func(passes bool) bool { return passes }))
			}
			if !passed[name][start/cpu.SieveBlock] {
				t.Fatalf("a name of %d bytes at %d of %d is held back", len(name), start, len(text))
			}
		}
	}
	if sifted == 0 {
		t.Error("every block passes")
	}
}
