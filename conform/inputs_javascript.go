package conform

import (
	"strings"

	"vyred/ops"
)

func init() {
	register(jsCorpus, ops.Tokenize, ops.TokenizeJS, ops.TokenizeTS, ops.TokenizeTSX)
}

func jsCorpus() *corpus {
	return &corpus{
		classes: []class{
			{"one token", []string{"name", "$_9", `"text"`, "'text'", "`text`", "// note", "/* note */", "42", "/a+/gi", "+", ">>>=", " \t\v\f\r\n"}},
			{"numbers", []string{"0xFF 0b1010 0o77 017 089", "3.14 .5 5. 1e10 1e+5 1E-5", "42n 1_000_000", "0xe+1", "1..x", "a?.5:1", "a?.b", "1.e3.x", "[...1]", "1in x"}},
			{"escaped quotes", []string{`"he said \"hello\""`, `'it\'s' + "\\" + x`, "`a\\`b\\${c}`", `"\u{22}"`, "'a\\\nb' c", "'a\\\r\nb' c"}},
			{"regex or division", []string{
				"a / b", "/pattern/g", "x=/[/]/g;", "(a + b) / c / d", "a[0] / b / c", "return /a/", "o.return /a/ 1", "this / 2 / 1", "typeof /a/",
				"if (ok) /'/.test(s); eval(x); // '", "{} /a/", "x = {} / a / b", "a++ / b / c", "++/a/.lastIndex", "x /* c */ / 2 / 1", "x /= /=/", `/\//`,
				"function f() {} /a/", "x = function () {} / a / b", "class A {} /a/", "x = class {} / a / b", "x => {}\n/a/", "for (x of /a/) /b/", "await /a/",
				"function* g() { yield /a/ }", "l: /a/", "a ? {} / 1 : /b/", "switch (a) { case 1: {} /b/ }",
			}},
			{"templates", []string{"`${x + y}`", "`a${{b: 1}.b}c`", "`${'}'}${/}/}${/*}*/1}`", "`$ $${a} {}`", "tag`a` / 2 / 1", "`a\nb`"}},
			{"nested templates", times(40, func(n int) string { return strings.Repeat("`${", n) + "`nested`" + strings.Repeat("}`", n) + "/2/1" })},
			{"comments", []string{"/*\n * a\n */ x", "// a\nb", "// a\r\nb", "// a\rb", "// a\u2028b", "/*/ a */ b", "/***/ a", "#!/bin/node\na", "a <!-- b\n--> c\nd"}},
			{"never closed", []string{`"abc`, "'abc\nd", "/abc\nd", "/[/\nd", "`abc\nd", "`${a", "/* a\nb", `"a\`, ")]} /a/"}},
			{"beyond ASCII", []string{"\ufeffa", "é / 2 / 1", "a\u00a0/b/", "\u2028\u2029", `\u0065val \u{65}`, "#p @d \\", "𠮷 = '\xff'", "\xc3 \xe2\x80"}},
			{"JSX", []string{
				`x = <a b="c\" d={e}>it's {f} // g</a> / 1`, "x = <><b/></>", "x = <a.b c-d='e' {...f} /* g */ />", "a < b > /c/", "x = <a>{`${<b>'</b>}`}</a>", "x = <a b=<c/> />",
			}},
			{"types", []string{
				"x! / 2 / 1", "let a: Array<Array<b>> = /c/", "f<T>(x) / 2 / 1", "x = <T>y / 2 / 1", "x = <T,>(y: T) => /a/", "type A = `a${B}`\n/c/",
				"interface A {} /b/", "x as {a: 1} / 2 / 1", "function f(): {a: 1} {} /b/", "enum A {} /b/", "class A<T> extends B<T> { c?: D }", "a ? (b): c => d : /e/",
			}},
		},
		// Strings and comments close at a line break or come whole, or the first would swallow a whole soup.
		fragments: append(strings.Fields(`eval Eval a b x1 $ _ this null return typeof if else for while do of in function class extends new case default
			async await yield let const import export from type interface as satisfies enum declare get static
			0 1.5 .5 0xe 1e 7n / / / /= /a/ /[/]/g ( ( ) ) [ ] { { } } ; ; , . ... ?. ? : : = => + ++ - -- ! * < < > > >> & | @ # \ \u0061
			" ' "s" 's' // /*c*/ */ ${ <a> </a> <a/> </ /> <> <!-- --> QUJDREVGR0g é`),
			"`", "`t`", "`${", "}`", " ", " ", " ", " ", "\n", "\n", "\n", "\r\n", "\t", "\u2028", "\u00a0", "\xff"),
		filler: " ",
		straddlers: []string{
			"typeof /'/", "a /*b*/ /c/1", "`${a}\\``", "'\\\r\n'a", "1e+5.x", "if(a)/b/", "x=<a>'</a>", "\u2028é", "'QUJDREVGR0g'",
		},
		stretches: []stretch{
			{before: `"`, open: "a"}, {before: `"`, open: `\`, after: `" / a / "`}, {before: "`", open: "a\n", after: "`/1/2"},
			{before: "/*", open: "*", after: "/ /a/"}, {before: "//", open: "'", after: "\n/a/"}, {before: "/[", open: "/", after: "]/g"},
			{open: "a", after: "/1/2"}, {open: "1", after: ".5.x"}, {before: "return", open: " ", after: "/a/"}, {before: "a", open: "/**/", after: "/1/2"},
			{open: "`${", middle: "a", close: "}`", after: "/1/2"}, {before: "if", open: "(", middle: "a", close: ")", after: "/'/"},
			{open: "{", close: "}/a/"}, {before: "x=", open: "{a:", middle: "1", close: "}/1"}, {open: "[(", close: ")]"}, {open: "}"},
			{before: "x=", open: "<a>{", middle: "'}'", close: "}'</a>", after: "/1/2"}, {before: "let a:", open: "B<", middle: "c", close: ">", after: "=/d/"},
		},
	}
}
