package conform

import (
	"strings"

	"vyred/ops"
)

func init() { register(javaCorpus, ops.TokenizeJava) }

func javaCorpus() *corpus {
	return &corpus{
		classes: []class{
			{"one token", []string{"name", "$a", `"a"`, "'a'", "// a", "/* a */", "0x1p-2", "1_0.5e+3f", ".5", ">>>=", "@", " \t\f\r\n"}},
			{"text blocks", []string{"\"\"\"\n\"a\" \"\"\n\"\"\" b", "\"\"\"\n\\\"\"\"\"b", `"" a`, "\"\"\"\n\\\n\\\\\"\"\"a"}},
			{"Unicode escapes", []string{
				`// a \u000a b`, `// a \\u000a b`, `// \\\uuu000D b`, `/* \u002a\u002f a`, `\u002f\u002f a`, `"a\u0022 b`, `"\u005c"" a`, `"\u005c\\u0022 a`,
				`ex\u0065c`, `a\u0000b`, `\u0031e\u002b2`, `\u0022"\u0022 " """a`, `'\u005c''a`, `// \users`,
			}},
			{"never closed", []string{"\"a\nb", "\"a\\\rb", "'a\nb", `"""a""`, "/*/ a"}},
			{"beyond ASCII", []string{"\ufeffa", `é\u00e9`, "\"\xff\" \xc3"}},
		},
		fragments: append(strings.Fields(`exec Exec a u x1 $ 0 1.5 .5 0x 1e + / * ( ) { } . @ \ \\ \u 0022 " ' "s" 's' """ // /* /*c*/ */
			\u000a \u0022 \u0027 \uu002f \u002a \u005c \u0061 QUJDREVGR0g é`), " ", " ", "\n", "\n", "\n", "\r\n", "\xff"),
		filler:     " ",
		straddlers: []string{`/\u002a*/a`, `//\uu000aa`, `"\\u0022"a`, `""""""a`, "1e+5", `"QUJDREVGR0g"`},
		stretches: []stretch{
			{before: `"`, open: `\`, after: `u0022 a "`}, {before: "//", open: `\`, after: "u000a a"}, {before: `/\`, open: "u", after: "002a ' */a"},
			{before: `"""`, open: "\"\n", after: `"""a`}, {before: "/*", open: "*", after: "/a"}, {open: `\u0022`},
		},
	}
}
