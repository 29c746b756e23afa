package conform

import (
	"strings"

	"vyred/ops"
)

func init() { register(phpCorpus, ops.TokenizePHP) }

func phpCorpus() *corpus {
	code := func(inputs ...string) []string {
		return times(len(inputs), func(i int) string { return "<?php " + inputs[i] })
	}
	return &corpus{
		classes: []class{
			{"tags", []string{"it's <?PHP a ?> 'b' <?= 1 ?>\n<? c", "<?phpa", "<?php", "<? // a ?> b", "<? '?>' /* ?> */ a", "<? __halt_compiler(); '<? a"}},
			{"one token", code("name", "$a", "'a\n'", `b"a"`, "`a`", "# a", "/* a */", "0x1F", "1_0.5e-3", "?->", "#[A]", `\A\b`)},
			{"interpolation", code(`"$a[0] $a[b] $a[$b] $a->b->c $a?->b"`, `"{$a["k"]} ${b} \$c \{$d} $ {e}"`, `"{$a(function () { ?>"<?php })}"`, "`$a`")},
			{"heredocs", code(
				"f(<<<A\n it's $b\n AB\n A, 1)", "<<<'A'\n$b {$c\nA;", "<<< \"A\"\r\n\\\r\nA;", "<<<A\n{$b(<<<B\nA\nB)}\nA;", "<<<A\nA", "<<<é\né;",
			)},
			{"never closed", code("'a", `"{$a`, `"$a[ b"`, "<<<A\n a", "<<< 1", "/* a")},
			{"beyond ASCII", []string{"\ufeff<? é", "<? '\xff' $\xc3", "<? #a\rb"}},
		},
		fragments: append(strings.Fields(`eval EVAL a b $a $ 0 1.5 0x + -> :: ( ) [ ] { } ; # #[ \ <? <? <? <?= ?> " ' "s" 's' "{$a}" {$ ${ // /*c*/ */ <<<
			QUJDREVGR0g é`), "<?php ", "`", "<<<A\n", "<<<'A'\n", "\nA", "\nA", " ", " ", "\n", "\n", "\r\n", "\xff"),
		filler:     " ",
		straddlers: []string{"<?php a?>'", `<?"{$a}$b->c"`, "<?<<<AB\nAB;", "<?#[#?>", "<?'QUJDREVGR0g'"},
		stretches: []stretch{
			{open: "<'", after: "<? a"}, {before: `<?"`, open: `\`, after: `" a "`}, {before: "<?<<<A\n", open: "AB'\n", after: "A;"},
			{before: "<?<<<", open: "A", middle: "\nA\n", close: "A", after: ";"}, {before: "<?", open: `"{$a(`, close: `)}"`, after: "b"},
			{before: `<?"{$`, open: "{", close: "}", after: `}"a`}, {before: "<?", open: "<<<A\n${", close: "}\nA;"},
		},
	}
}
