package conform

import (
	"strings"

	"vyred/ops"
)

func init() { register(rustCorpus, ops.TokenizeRust) }

func rustCorpus() *corpus {
	return &corpus{
		classes: []class{
			{"one token", []string{"name", "r#fn", "\"a\nb\"", `b"a"`, `c"a"`, "b'a'", "// a", "/* a */", "0xFFu8", "1.5e-3f32", "1..2", "1.max", "::", " \t\r\n"}},
			{"lifetimes and characters", []string{"<'a>(&'a b)", "'a' 'b", `'\'' '"' a`, "'é' 'é", "'😀'a", "'a: loop", "'_'"}},
			{"raw strings", append(times(8, func(n int) string {
				hashes := strings.Repeat("#", n)
				return "br#" + hashes + `"a"` + hashes + `\"#` + hashes + "b"
			}), `r"\" a`, `r####"a"###### b`, `"a"r"\""`)},
			{"comments", []string{"/* a /* b */ c */ d", "/*/ a */ b", "/**/ a", "/*/**/*/a", "#!/bin/a \"\nb", "#![a]", "#! /* a */ [b]"}},
			{"never closed", []string{`"a`, "' a\nb", `r#"a"`, `r####"a"###`, "r#### a", "/* /* */ a"}},
			{"beyond ASCII", []string{"\ufeffa", "a\u0085b\u200ec\u2028", "\"\xff\" '\xc3'"}},
		},
		fragments: append(strings.Fields(`Command command a r b c x1 _ fn 0 1. 0x 1e + / * ( ) { } . :: # ## ! \ " ' 'a 'a' "s" r#"s"# r#" "#
			r####" "#### // /* /*c*/ */ */ QUJDREVGR0g é`), " ", " ", "\n", "\n", "\r\n", "\u2028", "\xff"),
		filler:     " ",
		straddlers: []string{"/*/**/*/a", `br#"a"#b`, `r####""####a`, "'é''a ", "1..2.e", `"QUJDREVGR0g"`},
		stretches: []stretch{
			{before: `"`, open: `\`, after: `" a "`}, {before: `r#"`, open: "\"\n", after: `"#a`}, {before: `r####"`, open: `"###`, after: "#a"},
			{before: "r", open: "#", middle: `"a"#"`, close: "#", after: "b"}, {open: "/*", middle: "a", close: "*/", after: "b"}, {open: "'a"},
		},
	}
}
