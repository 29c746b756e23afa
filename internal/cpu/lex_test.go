package cpu

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"vyred/cpuref"
	"vyred/internal/testenv"
	"vyred/internal/transducer"
	"vyred/ops"
)

func eachLexer(t *testing.T, test func(t *testing.T, op ops.ID, lexer *Lexer, r *rand.Rand)) {
	for i, op := range ops.All() {
		if op.Signature == ops.BytesToClasses {
			t.Run(string(op.ID), func(t *testing.T) { test(t, op.ID, lexers[op.ID](), rand.New(rand.NewPCG(1, uint64(i)))) })
		}
	}
}

func checkAgainstReference(t *testing.T, op ops.ID, lexer *Lexer, text []byte) {
	t.Helper()
	want, err := cpuref.Tokenize(op, text)
	if err != nil {
		t.Fatal(err)
	}
	for name, l := range map[string]*Lexer{"tuned": lexer, "portable": {Table: lexer.Table}} {
		if !l.Tokenize(nil, text).Equal(want) {
			t.Fatalf("%s: the %s loop differs from the reference on %.2000q", op, name, text)
		}
	}
}

func TestBothLoopsEqualTheReference(t *testing.T) {
	eachLexer(t, func(t *testing.T, op ops.ID, lexer *Lexer, r *rand.Rand) {
		for i := range 150 {
			checkAgainstReference(t, op, lexer, testenv.Soup(r, i*i/2))
		}
	})
}

func FuzzLexers(f *testing.F) {
	r := rand.New(rand.NewPCG(2, 0))
	for range 8 {
		f.Add(testenv.Soup(r, 200))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for op, lexer := range lexers {
			checkAgainstReference(t, op, lexer(), text)
		}
	})
}

func TestLexingInPartsEqualsLexingAtOnce(t *testing.T) {
	eachLexer(t, func(t *testing.T, _ ops.ID, lexer *Lexer, r *rand.Rand) {
		for range 40 {
			text := testenv.Soup(r, 3000)
			packed := make([]byte, ops.PackedLen(len(text)))
			var m transducer.Machine
			m.Reset()
			for from, part := 0, 2+2*r.IntN(100); from < len(text); from += part {
				lexer.Lex(&m, text, from, min(from+part, len(text)), packed[from/2:])
			}
			if !bytes.Equal(packed, lexer.Tokenize(nil, text).Packed()) {
				t.Fatalf("parts differ on %q", text)
			}
		}
	})
}

func TestIncrementalEqualsFromScratch(t *testing.T) {
	eachLexer(t, func(t *testing.T, op ops.ID, lexer *Lexer, r *rand.Rand) {
		for range 8 {
			d, err := NewDocument(op)
			if err != nil {
				t.Fatal(err)
			}
			d.spacing = 1 << r.IntN(11)
			text := testenv.Soup(r, 6000)
			for range 40 {
				if got := d.Update(text); !got.Equal(lexer.Tokenize(nil, text)) {
					t.Fatalf("with checkpoints %d bytes apart, the map is wrong for %q", d.spacing, text)
				}
				if r.IntN(2) == 0 {
					d.Prepare()
				}
				start := r.IntN(len(text) + 1)
				end := min(len(text), start+r.IntN(1<<r.IntN(12)))
				text = slices.Concat(text[:start], testenv.Soup(r, r.IntN(1<<r.IntN(12))), text[end:])
			}
		}
	})
}

func TestAnEditIsLexedOnlyUntilTheStateRejoins(t *testing.T) {
	d, err := NewDocument(ops.TokenizeJS)
	if err != nil {
		t.Fatal(err)
	}
	half := bytes.Repeat([]byte("function f(a) { return `${a}` / 2; }\n"), 5000)
	with := func(middle string) []byte {
		return slices.Concat([]byte("(() => {\n"), half, []byte(middle), half, []byte("})()"))
	}
	d.Update(with(""))
	for _, step := range []struct {
		middle      string
		least, most int
	}{
		{"eval(x);", 1, 5000},
		{"eval(x);", 0, 0},
		{"'unclosed\n", 1, 5000},
		{"/*", len(half), len(half) + 5000},
		{"/**/", len(half), len(half) + 5000},
		{"", 1, 5000},
	} {
		if d.Update(with(step.middle)); d.Lexed() < step.least || d.Lexed() > step.most {
			t.Errorf("after typing %q, %d bytes were lexed, want %d to %d", step.middle, d.Lexed(), step.least, step.most)
		}
	}
}

func TestAnEditFarIntoALabelIsSeenFromItsStart(t *testing.T) {
	d, err := NewDocument(ops.TokenizePHP)
	if err != nil {
		t.Fatal(err)
	}
	label := bytes.Repeat([]byte("L"), 4*transducer.MaxLookahead)
	for _, last := range []string{"A", "B", "A"} {
		text := slices.Concat([]byte("<?php <<<"), label, []byte("A\ntext\n"), label, []byte(last+";\n$x;"))
		if got := d.Update(text); !got.Equal(d.lexer.Tokenize(nil, text)) {
			t.Errorf("the map is wrong once the closing label ends in %s", last)
		}
	}
}
