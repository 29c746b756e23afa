package grammar_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vyred/cpuref"
	"vyred/internal/grammar"
	"vyred/internal/transducer"
	"vyred/ops"
)

var jsSoupCount = flag.Int("soups", 10_000, "how many random JavaScript texts to try")

var jsOps = []ops.ID{ops.Tokenize, ops.TokenizeJS, ops.TokenizeTS, ops.TokenizeTSX}

// jsTableClasses returns a digit for the class of each byte.
func jsTableClasses(op ops.ID, text string) string {
	var m transducer.Machine
	m.Reset()
	classes := make([]byte, len(text))
	grammar.Table(string(op)).Run(&m, []byte(text), 0, len(text), classes)
	for i := range classes {
		classes[i] += '0'
	}
	return string(classes)
}

func jsReferenceClasses(t testing.TB, op ops.ID, text string) string {
	tokens, err := cpuref.Tokenize(op, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	classes := make([]byte, tokens.Len())
	for i := range classes {
		classes[i] = '0' + byte(tokens.At(i))
	}
	return string(classes)
}

// checkJSReference fails with the fewest of the pieces on which table and reference still differ.
func checkJSReference(t *testing.T, op ops.ID, pieces ...string) {
	t.Helper()
	differ := func(pieces []string) bool {
		text := strings.Join(pieces, "")
		return jsTableClasses(op, text) != jsReferenceClasses(t, op, text)
	}
	if !differ(pieces) {
		return
	}
	for i := len(pieces) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(pieces), i, i+1); differ(fewer) {
			pieces, i = fewer, len(fewer)
		}
	}
	text := strings.Join(pieces, "")
	t.Fatalf("%s of %.300q:\ntable     %.300s\nreference %.300s", op, text, jsTableClasses(op, text), jsReferenceClasses(t, op, text))
}

var jsSoups = [][]string{
	strings.Fields(`a b T a( a. ( ) ( ) [ ] { } { } ; , : : ? = => < > < > / * . ... ! ++ -- + - | & ?. ?? != <= << @ ~ 1 'a'`),
	strings.Fields(`if( for( while with do else debugger break continue return yield case await new typeof void const var let
		function function* class extends implements async import export default from type interface of in instanceof enum
		declare module namespace using try catch switch abstract require`),
	strings.Fields(`as satisfies is keyof infer asserts number boolean const extends a: ): (a): <T> <T,> <T>( a<b> () (a) => ? : %checks ?.[ @@ export* a?(b):`),
	strings.Fields(`<a> </a> <a <A> <> </> /> b= b="c" b={ <a:b <T: <T:U> =" =' <const <T( a-b { } < > extends`),
	strings.Fields("` ${ } `${ ' \" \\ // /* */ /**/ /[ /a/ <!-- --> #! # \\u{ \\u{61} 0 07 08 0x .5 1. e e+ n _"),
	{"\n", "\n", "\n", "\r", "\r\n", "\t", "\v", "/*\n*/", "\u2028", "\u00a0", "\ufeff", "\u3000", "é", "\xe2\x80", "\xc2", "\x00"},
}

// jsTelling are texts whose classes show what the lexer expected.
var jsTelling = []string{"/a/ ", "/ a/ ", "\n/a/ ", "{}/a/ ", "<a>b</a>", "a/a/ ", "}/a/ ", ")/a/ ", "yield/a/ ", ",a\n/a/ ", ":{}/a/ ", ">/a/ "}

func jsSoup(r *rand.Rand) []string {
	// A few tokens used often reach deeper states than all of them used evenly.
	var menu []string
	for range 4 + r.IntN(24) {
		soup := jsSoups[max(0, r.IntN(len(jsSoups)+2)-2)]
		menu = append(menu, soup[r.IntN(len(soup))])
	}
	var pieces []string
	for range 1 + r.IntN(30) {
		pieces = append(pieces, menu[r.IntN(len(menu))], []string{"", " ", " ", " ", "\n"}[r.IntN(5)])
		if r.IntN(5) == 0 {
			pieces = append(pieces, jsTelling[r.IntN(len(jsTelling))])
		}
	}
	return pieces
}

func TestJSTablesEqualReferenceOnTokenSoup(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 1))
	for range *jsSoupCount {
		pieces := jsSoup(r)
		for _, op := range jsOps {
			checkJSReference(t, op, pieces...)
		}
	}
}

func TestJSTablesEqualReferenceOnAnyBytes(t *testing.T) {
	for _, context := range []string{"", "a", "a ", "1", "0", "/", "/a/", "'", "`", "<a ", "<a>", "a:", "a:(", "x={", "\xe2\x80", "\xe1\x9a", "\xc2"} {
		for b := range 256 {
			for _, op := range jsOps {
				checkJSReference(t, op, context, string([]byte{byte(b)}), "/1/ ")
			}
		}
	}
}

func TestJSTablesEqualReferenceAtTheLimits(t *testing.T) {
	for _, op := range jsOps {
		for _, around := range [][2]string{
			{"f<T", "> / 2 / 3"}, {"x = <T>(a", ") => 1"}, {"x = <T>(a) => ", "</T>"}, {"x = <a:b", "c='d'>e"}, {"x = <T extends U>", "a b"},
			{"x = <const T", ",>(a) => 1"}, {"x = <T extends", "U>(a) => 1"}, {"export type", "{a}\n/b/"}, {"(): (a", ") => b => /c/"},
		} {
			for n := transducer.MaxLookahead - 20; n <= transducer.MaxLookahead; n++ {
				checkJSReference(t, op, around[0], strings.Repeat(" ", n), around[1])
			}
		}
		for n := transducer.MaxOutward - 3; n <= transducer.MaxOutward+1; n++ {
			checkJSReference(t, op, "function* g() {", strings.Repeat("(", n), "yield /a/")
		}
	}
}

func FuzzJSTablesEqualReference(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 2))
	for range 50 {
		f.Add(strings.Join(jsSoup(r), ""))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, op := range jsOps {
			checkJSReference(t, op, text)
		}
	})
}
