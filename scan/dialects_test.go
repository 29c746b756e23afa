package scan_test

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vyred/internal/engine"
	"vyred/scan"
)

// dialects has, for each language that package flow reads, a file name and a statement with a sink.
var dialects = []struct{ examples, file, opening, sink string }{
	{"python", "a.py", "", "os.system(x)"},
	{"go", "a.go", "", `exec.Command("sh", "-c", x)`},
	{"rust", "a.rs", "", `Command::new("sh").arg("-c");`},
	{"java", "A.java", "", "Runtime.getRuntime().exec(x);"},
	{"php", "a.php", "<?php ", "system($x);"},
}

func exampleSources(t testing.TB, language string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/examples/" + language + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`\n(--|== .*)\n`).Split(string(data), -1)[1:]
}

func has(found []scan.Finding, want string) bool {
	return slices.ContainsFunc(found, func(f scan.Finding) bool { return label(f) == want })
}

// Half-typed and mangled code must scan, give spans within the file, and cost no more than its size allows.
func TestDialectsTakeBrokenCode(t *testing.T) {
	for _, d := range dialects {
		sources, random := exampleSources(t, d.examples), rand.New(rand.NewPCG(1, 2))
		cut := func(s string) (string, string) { i := random.IntN(len(s) + 1); return s[:i], s[i:] }
		for range 300 {
			head, _ := cut(sources[random.IntN(len(sources))])
			_, tail := cut(sources[random.IntN(len(sources))])
			for _, source := range []string{head, head + tail} {
				for _, f := range findings(t, d.file, source) {
					if strings.Contains(f.Message, "limit on work") {
						t.Fatalf("%q: %s", source, f.Message)
					}
				}
			}
		}
	}
}

// No nesting or repetition before a sink may hide it, or use up the work that a file is allowed. Some shapes nest twice.
func TestDialectsTakeAnyShape(t *testing.T) {
	for _, d := range dialects {
		for _, shapes := range []map[string]shape{dialectShapes[""], dialectShapes[d.examples]} {
			for name, shape := range shapes {
				if found := findings(t, d.file, d.opening+shape.times(engine.MaxNesting/2-10)+";\n"+d.sink); len(found) != 1 || label(found[0]) != "shell-exec:warning" {
					t.Errorf("%s after %s:%s", d.file, name, describe(found))
				}
			}
		}
	}
}

func TestDialectsHonourSuppressionAndUserSinks(t *testing.T) {
	s, err := scan.New(scan.Options{Sinks: []scan.Sink{{Name: "db.raw", Rule: "raw-sql"}, {Name: "*.unsafeHTML", Rule: "markup"}, {Name: "launch", Rule: "launch"}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range dialects {
		comment := scan.LanguageOf(d.file).CommentOpen
		result := scanWith(t, s, d.file, d.opening+comment+" vyred-ignore shell-exec: it is fine\n"+d.sink+"\n"+d.sink)
		if left, _ := result.Unsuppressed(); len(result.Findings) != 2 || len(left) != 1 || left[0].From.Line != 3 {
			t.Errorf("%s: of%s\nthere remain%s", d.file, describe(result.Findings), describe(left))
		}

		calls := "db.raw(x); other.raw(x); page.unsafeHTML(x); unsafeHTML(x); launch(x); page.launch(x);"
		if d.examples == "php" {
			calls = strings.NewReplacer("db", "$db", ".", "->", "launch", "Launch").Replace(calls)
		}
		var rules []string
		for _, f := range scanWith(t, s, d.file, d.opening+calls).Findings {
			rules = append(rules, f.Rule)
		}
		if !slices.Equal(rules, []string{"raw-sql", "markup", "launch"}) {
			t.Errorf("%s: the user's sinks gave %v", d.file, rules)
		}
	}
}

func TestDialectsHonourUserSanitizers(t *testing.T) {
	s, err := scan.New(scan.Options{Sanitizers: []scan.Sanitizer{{Name: "clean", Rules: []string{scan.RuleShellExec}}, {Name: "tidy", Rules: []string{scan.RuleEval}}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range dialects {
		sink := strings.Replace(d.sink, `"-c");`, `"-c").arg(x);`, 1)
		for name, want := range map[string]string{"clean": "shell-exec:hint", "tidy": "shell-exec:warning"} {
			source := d.opening + regexp.MustCompile(`\$?x\)`).ReplaceAllString(sink, name+"($0)")
			if found := scanWith(t, s, d.file, source).Findings; labels(found) != want {
				t.Errorf("%s: want %s, got:%s", source, want, describe(found))
			}
		}
	}
}

// Neither the size of a helper, nor how deep helpers call each other, nor the length of a list may hide a finding.
func TestDialectsFollowValuesAtAnySize(t *testing.T) {
	for _, c := range []struct {
		file   string
		source shape
		n      int
		want   string
	}{
		{"a.py", "def name(s):\n«    a§ = b(§)\n»    return s[::-1]\ngetattr(os, name('metsys'))(x)", 20_000, "shell-exec:error"},
		{"a.py", "def h0(s): return s[::-1]\n«def h§(s): return h¶(s)\n»getattr(os, h200('metsys'))(x)", 200, "shell-exec:error"},
		{"a.py", "def h0(s): exec(s)\n«def h§(s): h¶(s); h¶(s)\n»h60('a = 1')", 60, "eval:warning"},
		{"a.py", "t = [«'a§', »'sys' + 'tem']\ngetattr(os, t[20000])(x)", 20_000, "shell-exec:error"},
		{"a.py", "subprocess.run(['env', «'A§=b', »'sh', '-c', x])", 200, "shell-exec:warning"},
		{"a.py", "«a§, »run = «§, »os.system\nrun(x)", 200, "shell-exec:warning"},
		{"a.py", "t = [«'a', »x]\nos.system(t[400000])", 400_000, "decode-limit:error shell-exec:warning"},
		{"a.php", "<?php $f = base64_decode('«!»c3lzdGVt'); $f($x);", 20_000, "shell-exec:error"},
		{"a.go", "func f() {«if a { b := 1; »exec.Command(`sh`, `-c`, x)«}»}", 900, "shell-exec:warning"},
		{"A.java", "class A { Map<«B, »C> f(Runtime r) { r.exec(x); } }", 200, "shell-exec:warning"},
		{"A.java", `class A { void f() { /* \u002a/« »Runtime.getRuntime().exec(x); /* */ } }`, 20_000, "shell-exec:error"},
		{"a.rs", "use «a::{»b«}»; fn f() { Command::new(\"sh\").arg(\"-c\").arg(x); }", 900, "shell-exec:warning"},
	} {
		if found := findings(t, c.file, c.source.times(c.n)); labels(found) != c.want {
			t.Errorf("%s\nwant %s, got:%s", c.source, c.want, describe(found))
		}
	}
}

// A builder's later calls are no part of what identifies its finding.
func TestBuildersKeepTheirSeed(t *testing.T) {
	seed := func(source string) [16]byte {
		found := findings(t, "a.rs", source)
		if len(found) != 1 {
			t.Fatalf("%s has:%s", source, describe(found))
		}
		return found[0].Seed
	}
	if seed(`Command::new("sh").arg("-c").arg(a);`) != seed(`Command::new("sh").arg("-c").arg(a).arg(b).output();`) {
		t.Error("a later word changed the seed")
	}
}

func TestDialectFindingsPointAtTheirCause(t *testing.T) {
	for _, c := range []struct{ file, source, finding, written, decoded string }{
		{"a.py", "x = 1; os.system(x)", "shell-exec:warning", "system", ""},
		{"a.py", `getattr(os, "sys" + "tem")(x)`, "shell-exec:error", `"sys" + "tem"`, "system"},
		{"a.py", "# coding: utf-7\n# +AOk-\n+AGU-val(x)", "eval:error", "+AGU-val", "eval"},
		{"a.py", "# coding: shift_jis\ns = '\x95\\'; eval(x) # '", "eval:warning", "eval", ""},
		{"a.py", "# coding: latin-1\n\xBAs.system(x)", "shell-exec:error", "\xBAs", "os"},
		{"a.pth", "lib\nimport os; os.system(x)", "shell-exec:warning", "system", ""},
		{"A.java", `Runtime.getRuntime().ex\u0065c(x);`, "shell-exec:error", `ex\u0065c`, "exec"},
		{"a.php", "<?php eval(hex2bin('73797374656d282478293b'));", "shell-exec:error", "73797374656d282478293b", "system($x);"},
	} {
		found := findings(t, c.file, c.source)
		i := slices.IndexFunc(found, func(f scan.Finding) bool { return label(f) == c.finding })
		if i < 0 {
			t.Errorf("%q: no %s among:%s", c.source, c.finding, describe(found))
		} else if f := found[i]; c.source[f.Start:f.End] != c.written || f.Decoded != c.decoded {
			t.Errorf("%q: points at %q and shows %q, want %q and %q", c.source, c.source[f.Start:f.End], f.Decoded, c.written, c.decoded)
		}
	}
}

func TestDialectsReportUnclosedTokensInBuffers(t *testing.T) {
	for _, c := range []struct {
		file, source string
		unclosed     bool
	}{
		{"a.py", "a = 'b\nc", true},
		{"a.py", "a = \"\"\"b\n", true},
		{"a.py", "a = f'{b}'\nc = ''\nd = f'''{\ne} it's'''\n", false},
		{"a.go", "a /* b\n", true},
		{"a.go", "a := `b\n`\n/* c */", false},
		{"a.rs", "r#\"a\"#\n", false},
		{"A.java", "a = \"b\n", true},
		{"a.php", "<?php $a = <<<A\nb\nA\n. \"$c\"\n;", false},
		{"a.php", "<?php $a = <<<A\nb\n", true},
	} {
		snapshot, err := scanner.NewDocument(scan.LanguageOf(c.file)).Update(t.Context(), nil, []byte(c.source))
		if err != nil {
			t.Fatal(err)
		}
		if has(snapshot.Findings, "unclosed-token:info") != c.unclosed {
			t.Errorf("%s: %q: want unclosed = %v, got:%s", c.file, c.source, c.unclosed, describe(snapshot.Findings))
		}
	}
}

func FuzzDialects(f *testing.F) {
	for i, d := range dialects {
		for _, source := range exampleSources(f, d.examples) {
			f.Add(uint8(i), source)
		}
	}
	f.Fuzz(func(t *testing.T, language uint8, source string) {
		findings(t, dialects[int(language)%len(dialects)].file, source)
	})
}
