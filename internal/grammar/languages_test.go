package grammar_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"vyred/cpuref"
	"vyred/internal/grammar"
	"vyred/internal/transducer"
	"vyred/ops"
)

// languageExamples pairs a source with a letter for each of its bytes: string, identifier, number,
// comment, operator, ? for unknown and text. Whitespace is a space.
var languageExamples = map[ops.ID][][2]string{
	ops.TokenizeGo: {
		{"a := `C:\\` + \"\\\"\" // it's",
			"i oo sssss o ssss ccccccc"},
		{`'"' + '\'' /* " */ 0x1e+1e+5i`,
			`sss o ssss ccccccc nnnnonnnnn`},
		{"\"open\r\nx // a\rb\r\n",
			"sssss  i cccccc  "},
	},
	ops.TokenizeRust: {
		{`f<'a>(&'a x, 'a', '\'', b'"', 'é')`,
			`ioiioooii io ssso sssso sssso sssso`},
		{`r#"a"b"# br"\" r#fn`,
			`ssssssss sssss iiii`},
		{`r#####"a"####"##### x`,
			`sssssssssssssssssss i`},
		{`/* a /* b */ c */ d`,
			`ccccccccccccccccc i`},
		{`1..2 1.max 1.5f32 "a"r"\""`,
			`noon noiii nnnnnn sssissss`},
		{"#!/bin/x \"\ny", "cccccccccc i"},
		{"#! [a]", "oo oio"},
	},
	ops.TokenizePython: {
		{`Rb'\'' if"a"else 1or x # '`,
			`ssssss iisssiiii nii i ccc`},
		{"'''a\n'b''' c",
			"ssssssssss i"},
		{`f"{f"{a["k"]}"}{{b}}"`,
			`ssssssiosssosssssssss`},
		{`f'{a!r:>{w}.2f} {(b:=1)}'`,
			`sssioiossisssssssoioonoss`},
		{`f"\N{DASH}" rf"\N{a}" f"\{a}"`,
			`sssssssssss ssssssiss ssssiss`},
		{"f'{a # }'\n}'",
			"sssi cccc ss"},
		{"'open\nx 'a\\\r\nb'",
			"sssss i sssssss"},
	},
	ops.TokenizeJava: {
		{`// a \u000a ex\uu0065c`,
			`ccccc       iiiiiiiiii`},
		{`// a \\u000a b`,
			`cccccccccccccc`},
		{`\u002f* a *\u002F "b\u0022 c`,
			`ccccccccccccccccc ssssssss i`},
		{`"\u005c"" a '\u005c\u005c'`,
			`sssssssss i ssssssssssssss`},
		{"\"\"\"\n\"\" \\\"\"\"\"; \"\" a",
			"sssssssssssso ss i"},
		{`0x1e+.5e-3f`, `nnnnonnnnnn`},
	},
	ops.TokenizePHP: {
		{`it's <?PHP a; // b ?> 'c' <?= 1`,
			`tttttooooo io cccccootttttooo n`},
		{"<? #[A] # b\n$c",
			"oo ooio ccc ii"},
		{`<? "$a[0] $b->c \$d {$e["k"]} ${f}"`,
			`oo siionosiiooissssssiiosssossssiss`},
		{"<? f(<<<A\n AB $c\n A, <<<'B'\n$d\nB);",
			"oo iosssssssssiissso sssssssssssoo"},
		{"<? <<<A\n{$b(<<<B\nA\nB)}\nA;",
			"oo ssssssiiossssssssossso"},
		{`<? $a->__halt_compiler(); __HALT_COMPILER(); '`,
			`oo iiooiiiiiiiiiiiiiiiooo iiiiiiiiiiiiiiiooott`},
	},
}

// languagePieces are what random sources are made of, beside commonPieces.
var languagePieces = map[ops.ID][]string{
	ops.TokenizeGo:     {"`", "p", "i"},
	ops.TokenizeRust:   {"r", "b", "c", "r#", "#", "##", "####", `r####"`, `"####`, `r#"`, `"#`, "#!", "'a", "\u0085", "\u200E", "\u2028"},
	ops.TokenizePython: {"f", "r", "R", "b", "u", "t", `f"`, `f'`, `rf'`, `f"""`, `"""`, "'''", "#", "{", "}", "{", "}", ":", `\N{`, "j"},
	ops.TokenizeJava: {`\u`, `\uu`, "u", `"""`, "$", "p", `\u005c`, `\u005C`, `\u0022`, `\uu0027`, `\u002f`, `\u002a`, `\u000a`, `\u000D`, `\u002e`,
		`\u0030`, `\u0065`, `\u0078`, `\u002b`, `\u0020`, `\u0000`, `\u2028`, `\u0075`, "0022", "00"},
	ops.TokenizePHP: {"<?php ", "<?PHP", "<?", "<?=", "?>", "#", "#[", "`", "$", "$a", "{$", "${", "}", "->", "?->", "::", "<<<", "<<<A\n", "<<<'A'\n",
		`<<<"AB"`, "\nA", "\n AB", "b", ";", "__halt_compiler"},
}

var commonPieces = []string{
	" ", "\n", "\r", "\r\n", "\t", "\f", "a", "e", "x", "o", "_", "0", "1", "9", "0x", "0b", ".", "+", "-", "/", "*", "//", "/*", "*/",
	`"`, `"`, "'", "'", `\`, `\`, "(", ")", "[", "]", "{", "}", ":", "!", "?", "@", "é", "😀", "\uFEFF", "\x00", "\x80", "\xE2",
}

func classLetters(classes []byte) string {
	letters := make([]byte, len(classes))
	for i, class := range classes {
		letters[i] = "sincro ?t"[class]
	}
	return string(letters)
}

// bothLexings returns the letters that the table gives a source, and those that the reference does.
func bothLexings(t *testing.T, op ops.ID, source string) (table, reference string) {
	t.Helper()
	classes := make([]byte, len(source))
	var machine transducer.Machine
	machine.Reset()
	grammar.Table(string(op)).Run(&machine, []byte(source), 0, len(source), classes)
	table = classLetters(classes)

	tokens, err := cpuref.Tokenize(op, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	for i := range classes {
		classes[i] = byte(tokens.At(i))
	}
	return table, classLetters(classes)
}

func requireAgreement(t *testing.T, op ops.ID, source string) {
	t.Helper()
	if table, reference := bothLexings(t, op, source); table != reference {
		t.Fatalf("%s: %q\ntable     %q\nreference %q", op, source, table, reference)
	}
}

func TestLanguageExamples(t *testing.T) {
	for op, examples := range languageExamples {
		for _, example := range examples {
			if table, reference := bothLexings(t, op, example[0]); table != example[1] || reference != example[1] {
				t.Errorf("%s: %q\nwant      %q\ntable     %q\nreference %q", op, example[0], example[1], table, reference)
			}
		}
	}
}

func TestLanguagesAgreeWithTheirReferences(t *testing.T) {
	for op, own := range languagePieces {
		random := rand.New(rand.NewPCG(7, 7))
		for range 10000 {
			// Few kinds of piece to a source make it likely that they meet.
			var kinds []string
			for range 2 + random.IntN(4) {
				kinds = append(kinds, own[random.IntN(len(own))], commonPieces[random.IntN(len(commonPieces))])
			}
			var source strings.Builder
			if op == ops.TokenizePHP && random.IntN(8) > 0 {
				source.WriteString("<?")
			}
			for range random.IntN(30) {
				source.WriteString(kinds[random.IntN(len(kinds))])
			}
			requireAgreement(t, op, source.String())
		}
	}
}

// No length of padding may move code into a comment or a string.
func TestLongSpellingsHideNothing(t *testing.T) {
	lengths := []int{4, 254, 255, 256, 257, 5000}
	for n := transducer.MaxLookahead - 16; n < transducer.MaxLookahead+4; n++ {
		lengths = append(lengths, n)
	}
	for _, c := range []struct {
		op             ops.ID
		source, filler string
	}{
		{ops.TokenizeJava, `// \~000a x`, "u"},
		{ops.TokenizeJava, `/\~002a " *\~002f x`, "u"},
		{ops.TokenizeJava, `\u002f\~002f "\~000a \~0022\~0022\~0022 " """ x`, "u"},
		{ops.TokenizeRust, `r~"a"#"~ x`, "#"},
		{ops.TokenizeRust, `r####"a"~ x`, "#"},
		{ops.TokenizeRust, "#!~[\nx", " "},
		{ops.TokenizePHP, "<? <<<~\n'\n~;x", "A"},
		{ops.TokenizePHP, "<? <<<~A\n'\n~A;x", " "},
	} {
		for _, n := range lengths {
			source := strings.ReplaceAll(c.source, "~", strings.Repeat(c.filler, n))
			requireAgreement(t, c.op, source)
			if table, _ := bothLexings(t, c.op, source); !strings.HasSuffix(table, "i") {
				t.Errorf("%s: %q with %d of %q does not end in code", c.op, c.source, n, c.filler)
			}
		}
	}
}

func FuzzLanguages(f *testing.F) {
	for _, examples := range languageExamples {
		for _, example := range examples {
			f.Add(example[0])
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for op := range languageExamples {
			requireAgreement(t, op, source)
		}
	})
}
