package scan_test

import (
	"slices"
	"strings"
	"testing"

	"vyred/internal/cpu"
	"vyred/ops"
	"vyred/scan"
)

// Each sample holds a construct that no tokenizer can decide, and a call of eval that runs in the reading
// that the token map does not take.
func TestUndecidableConstructsHideNoSink(t *testing.T) {
	scanner, err := scan.New(scan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	far := strings.Repeat(" ", 1100)
	for _, c := range []struct{ name, file, source string }{
		{"await before a slash", "a.js", "var await = 4; await / 2; eval(x); 1 / 2"},
		{"await before <", "a.js", "var await = 4; await <a> b; eval(x)"},
		{"await before ++", "a.js", "var await = 4; await++ / 2; eval(x); 1 / 2"},
		{"await before a class body", "a.js", "class A extends await {} /'/.test(s); eval(x) // '"},
		{"await before of", "a.js", "for (await of /'/.exec(s)) eval(x) // '"},
		{"await before a block", "a.js", "await\n{} /'/.test(s); eval(x) // '"},
		{"await before a label", "a.js", "await\na: while (b) /'/.test(s), eval(x) // '"},
		{"await before else", "a.js", "if (a) await\nelse /'/.test(s), eval(x) // '"},
		{"await before a declaration", "a.js", "await\nvar a, b\n/'/.test(s); eval(x) // '"},
		{"yield in an arrow", "a.js", "function* g() { f = () => yield / 2 + eval(x) / 2 }"},
		{"yield far inside", "a.js", "function* g() {" + strings.Repeat("(", 300) + "yield /'/, eval(x) // '\n" + strings.Repeat(")", 300) + "}"},
		{"let before a block", "a.js", "if (a) let\n{} /'/.test(s); eval(x) // '"},
		{"let before a name", "a.js", "while (a) let\nb\n/ 2; eval(x); 1 / 2"},
		{"let before a keyword", "a.js", "let\nif (a) /'/.test(s), eval(x) // '"},
		{"HTML comment", "a.mjs", "a <!--b; eval(x)"},
		{"comparisons that look like type arguments", "a.ts", "a < b in c > /'/.exec(s); eval(x) // '"},
		{"type arguments that are not simple", "a.ts", "f<A extends B ? C : D> / 2; eval(x); 1 / 2"},
		{"type arguments past the lookahead", "a.ts", "f<A" + far + "> / 2; eval(x); 1 / 2"},
		{"type arguments that end a line", "a.ts", "y = f<-1>\n{} /'/.test(s); eval(x) // '"},
		{"type arguments before a label", "a.ts", "y = f<-1>\na: while (b) /'/.test(s), eval(x) // '"},
		{"a regex whose second slash starts another", "a.ts", "a < b in c > /d+/; eval(x) // e"},
		{"a namespace or a cast", "a.ts", "namespace as {} / 2; eval(x); 1 / 2"},
		{"a conditional after a conditional type", "a.ts", "y as A extends infer B extends C ? D : E ? f : /'/; eval(x) // '"},
		{"generic arrow in lower case", "a.js", "f = <t>(a: t) => eval(x)"},
		{"generic arrow past the lookahead", "a.tsx", "f = <T>(a" + far + ") => eval(x)"},
		{"element that looks like an arrow", "a.jsx", "y = <A>(a) => it's <b/></A>; eval(x) // '"},
		{"element whose closing tag has comments", "a.jsx", "y = <A>(a) => it's <b/>< /**/ / /**/ A>; eval(x) // '"},
		{"namespace that looks like a bound", "a.jsx", "y = <a: b>(it's)</a:b>; eval(x) // '"},
		{"attribute that looks like a constraint", "a.tsx", "y = <T extends U>(it's)</T>; eval(x) // '"},
	} {
		t.Run(c.name, func(t *testing.T) {
			results, err := scanner.Scan(t.Context(), cpu.New(), []scan.Input{{Language: scan.LanguageOf(c.file), Data: []byte(c.source)}})
			if err != nil {
				t.Fatal(err)
			}
			at := strings.Index(c.source, "eval")
			if results[0].Map.At(at) == ops.Identifier {
				t.Fatal("the token map shows the sink, so the sample does not test the other reading")
			}
			if !slices.ContainsFunc(results[0].Findings, func(f scan.Finding) bool {
				return f.Rule == "eval" && f.Start == at && f.Severity == scan.Warning && len(f.Chain) == 0
			}) {
				t.Errorf("no eval finding at byte %d among %+v", at, results[0].Findings)
			}
		})
	}
}

// A file may have only so many other readings, so code that merely resembles a doubtful construct must get none.
func TestOrdinaryCodeHasOneReading(t *testing.T) {
	if len(findings(t, "a.js", strings.Repeat("if (a) let\n{}\n", 100))) == 0 {
		t.Fatal("a hundred doubtful constructs do not reach the limit")
	}
	for _, c := range []struct{ file, line string }{
		{"a.js", "let\n  a = 1,\n  b = 2"},
		{"a.js", "async function f() { await\n  g({}); await {} }"},
		{"a.js", "function* g() { yield { a: 1 }; yield !b }"},
		{"a.js", "f = <T>(a: T) => <p>(optional)</p>"},
		{"a.ts", "a = b! / 2 + c++ / 3 + (d as E<F>) / 4 // half"},
		{"a.ts", "a = b\n  / c\n  / d; f(\n  /'/, e => /\"/)"},
		{"a.tsx", "a = <B<C> d={e} /> ?? <F>(g) {h => i}</F>; f<T>(j) // it's"},
	} {
		if found := findings(t, c.file, strings.Repeat(c.line+"\n", 100)); len(found) > 0 {
			t.Errorf("%q: %s", c.line, describe(found))
		}
	}
}
