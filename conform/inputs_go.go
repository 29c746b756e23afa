package conform

import (
	"strings"

	"vyred/ops"
)

func init() { register(goCorpus, ops.TokenizeGo) }

func goCorpus() *corpus {
	return &corpus{
		classes: []class{
			{"one token", []string{"name", `"a"`, "'a'", "`a`", "// a", "/* a */", "0x1p-2", "1_0.5e+3i", ".5", "&^=", " \t\r\n"}},
			{"raw strings and runes", []string{"`C:\\` a", "`a\n\"//` b", `'"' '\'' '\\' a`, "'`' a", `"\"" a`, "0x1e+2"}},
			{"never closed", []string{"\"a\nb", "\"a\\\r\nb", "'a\nb", "`a\nb", "/*/ a"}},
			{"beyond ASCII", []string{"\ufeffa", "é'é'", "\"\xff\" \xc3", "// a\rb\r\nc"}},
		},
		fragments: append(strings.Fields(`exec Exec a x1 _ func 0 1.5 .5 0x 1e p + - / * ( ) { } . := # \ " ' "s" 's' // /* /*c*/ */ QUJDREVGR0g é`),
			"`", "`r`", " ", " ", "\n", "\n", "\n", "\r\n", "\t", "\xff"),
		filler:     " ",
		straddlers: []string{"/*a*/b", "`\\`a", `"\\"a`, "1e+5", "//\r\na", `"QUJDREVGR0g"`},
		stretches: []stretch{
			{before: `"`, open: `\`, after: `" a "`}, {before: "`", open: "\"\n", after: "`a"}, {before: "/*", open: "*", after: "/a"},
			{before: "//", open: "`", after: "\na"}, {open: "`"},
		},
	}
}
