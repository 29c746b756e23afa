package cpu

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"vyred/internal/transducer"
	"vyred/ops"
)

var symbolRounds = flag.Int("symbol-rounds", 40, "how many texts each goroutine of TestSymbolsEqualBytes tries")

// nearSymbols returns text made of what the alphabet has to tell apart: keywords, words that are almost
// keywords, every kind of blank, and any byte.
func nearSymbols(r *rand.Rand, keywords []string, size int) []byte {
	const punctuation = "(){}[];,.:?=<>+-*/!&|'\"`\\$#@_\n\n\r0019"
	others := []string{"x", "e5", "xFF", "u", "u0041", "n", "Name", "é", "\u2028", "\u00a0", "\ufeff", "\x7f", "<?php", "${", "=>", "//", "/*", "*/"}
	menu := make([]string, 4+r.IntN(60))
	for i := range menu {
		word := others[r.IntN(len(others))]
		if len(keywords) > 0 && r.IntN(3) > 0 {
			word = keywords[r.IntN(len(keywords))]
		}
		switch r.IntN(16) {
		case 0:
			word = word[:1+r.IntN(len(word))]
		case 1:
			word += others[r.IntN(len(others))]
		case 2:
			word = string([]byte{byte(r.IntN(256))})
		case 3:
			word = strings.Repeat(word, r.IntN(40))
		case 4, 5, 6, 7, 8, 9, 10:
			word = punctuation[r.IntN(len(punctuation)):][:1]
		}
		menu[i] = word + []string{"", "", "", " ", " ", "\t", " \t  "}[r.IntN(7)]
	}
	var text []byte
	for len(text) < size {
		text = append(text, menu[r.IntN(len(menu))]...)
	}
	return text
}

func sameAsBytes(lexer *Lexer, text []byte) bool {
	run := func(l *Lexer) (m transducer.Machine, packed []byte) {
		m.Reset()
		packed = make([]byte, ops.PackedLen(len(text)))
		l.Lex(&m, text, 0, len(text), packed)
		return m, packed
	}
	got, gotMap := run(lexer)
	want, wantMap := run(&Lexer{Table: lexer.Table})
	return bytes.Equal(gotMap, wantMap) && got.State == want.State && slices.Equal(got.Stack, want.Stack)
}

// The goroutines fill one new table while they read it.
func TestATableIsFilledAndReadAtOnce(t *testing.T) {
	eachLexer(t, func(t *testing.T, _ ops.ID, shared *Lexer, r *rand.Rand) {
		lexer := newLexer(shared.Table)
		var group sync.WaitGroup
		for range 3 {
			r := rand.New(rand.NewPCG(r.Uint64(), 0))
			group.Go(func() {
				for range *symbolRounds {
					if text := nearSymbols(r, lexer.Words, r.IntN(64<<r.IntN(9))); !sameAsBytes(lexer, text) {
						t.Errorf("the loops differ on %q", text)
						return
					}
				}
			})
		}
		group.Wait()
	})
}

func TestAFullTableLeavesNewStepsToBytes(t *testing.T) {
	table := lexers[ops.TokenizeTSX]().Table
	lexer, r := newLexer(table), rand.New(rand.NewPCG(7, 8))
	if !canSymbols {
		t.Skip("this processor has no vector code")
	}
	const room = 20
	for n := uint32(1); len(lexer.vector.rowOffsets) < maxRows-room; n++ {
		lexer.vector.addRow(&symbolRow{{next: n << 8}})
	}
	for state := range transducer.State(maxLooks - room) {
		lexer.vector.looks[origin{state, endSymbol}] = lexer.vector.addState(origin{})
	}
	for range 200 {
		if text := nearSymbols(r, table.Words, 2000); !sameAsBytes(lexer, text) {
			t.Fatalf("the loops differ on %q", text)
		}
	}
	if rows, looks := len(lexer.vector.rowOffsets), len(lexer.vector.looks); rows != maxRows || looks != maxLooks {
		t.Errorf("the table has %d rows and %d looks, which is not full", rows, looks)
	}
}

func TestSymbolsFollowAStackOfAnyDepth(t *testing.T) {
	lexer := lexers[ops.TokenizeJS]()
	for _, pair := range [][2]string{{"(", ")"}, {"`${", "}`/ 1"}, {"x={f(){", "}}/ 1"}, {"a?", ":/b/"}, {"function*f(){[", "yield/a/]}/b/"}} {
		for _, depth := range []int{stackWindow - 1, stackWindow + 1, stackLimit, 3 * blockSize} {
			if !sameAsBytes(lexer, []byte(strings.Repeat(pair[0], depth)+"x"+strings.Repeat(pair[1], depth))) {
				t.Errorf("the loops differ on %q nested %d deep", pair, depth)
			}
		}
	}
}

// Leaving a symbol to the byte table is always right, so no other test would notice a grammar that has
// lost its speed, as by a keyword that Grammar.Words was not told.
func TestOrdinaryCodeStaysInTheVectorLoop(t *testing.T) {
	if !canSymbols {
		t.Skip("this processor has no vector code")
	}
	const js = `import a, { b as c } from "./é";
/** Doc. */
export default async function name(x, ...rest) {
	for (const key of rest) if (typeof x[key] in c) return x.y ?? -1.5 // Why.
	let value = new Map()
	value = await other({ index: 0, run() { yield_ } }, x > 2 ? /a[/]/g : ` + "`${x} b`)\n}\n"
	samples := map[ops.ID]string{
		ops.TokenizeJS: js, ops.TokenizeTSX: js,
		ops.TokenizeTS:     js + "type A = keyof B | string;\nlet v: number = w as any;\n",
		ops.TokenizePython: "def run(f, b):  # Why.\n\treturn f.read(1.5) + b + 'a' + bar\n",
		ops.TokenizeGo:     "func run(f *File) { // Why.\n\treturn f.Read(1.5, \"a\\n\", `b`)\n}\n",
		ops.TokenizeRust:   "fn run(r: &File) { // Why.\n\tr.read(1.5, b\"a\", bar)\n}\n",
		ops.TokenizeJava:   "int run(File f) { // Why.\n\treturn f.read(1.5, \"a\", 'b');\n}\n",
		ops.TokenizePHP:    "function run($b) { // Why.\n\treturn $b->read(1.5, \"a $b c\", bar);\n}\n",
	}
	for op, sample := range samples {
		lexer, text := newLexer(lexers[op]().Table), []byte("<?php\n"+sample+sample)
		var m transducer.Machine
		m.Reset()
		classes, block, from := make([]byte, blockSize), new(symbolBlock), len("<?php\n")
		if op == ops.TokenizePHP {
			lexer.Run(&m, text, 0, from, classes)
		}
		lexer.runSymbols(&m, text, from, len(text), classes, block)
		for _, span := range block.slowSpans {
			t.Errorf("%s: %q went to the byte table", op, text[from+span[0]:from+span[1]])
		}
	}
}
