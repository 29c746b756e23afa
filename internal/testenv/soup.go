package testenv

import (
	"math/rand/v2"
	"strings"
)

// fragments hold something of every language, with more of what nests or looks far ahead.
var fragments = append(strings.Fields(`a b x1 if( for( return yield function function* class extends const let type interface as in of
	( ( ) ) [ ] { { } } ; , : ? = => < > . ++ ! / / /a/ /[ 1 .5 1e 0x 'a' "b" ' " \ \u{ \u0022 \uu000a // /* */ /**/ <!-- --> ${
	<a> </a> <a/> <T>( <T,> f"{ f''' """ r#" "# r#####" "##### 'a # <?php ?> <<<AB <<<'AB' AB {$a é`),
	"`", "`${", "}`", " ", " ", " ", "\n", "\n", "\r\n", "\n    ", "\t", "\u2028", "\u00a0", "\xff", "<<<AB\n", "\nAB;\n",
	strings.Repeat(" ", 70), strings.Repeat("AB", 300), "<T>("+strings.Repeat("a ", 400))

// Soup returns about size bytes of tokens in no order, for tests that hold one lexer to another. It draws
// on a few fragments at a time, which reaches deeper states than using all evenly.
func Soup(r *rand.Rand, size int) []byte {
	menu := make([]string, 3+r.IntN(40))
	for i := range menu {
		menu[i] = fragments[r.IntN(len(fragments))]
	}
	var text []byte
	if size > 0 && r.IntN(4) == 0 {
		text = append(text, "<?php "...)
	}
	for len(text) < size {
		text = append(text, menu[r.IntN(len(menu))]...)
	}
	return text
}
