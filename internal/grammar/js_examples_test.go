package grammar_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vyred/ops"
)

var updateJS = flag.Bool("update-js", false, "rewrite the classes in testdata/js")

// jsLetters has a letter for each class: string, identifier, number, comment, regex, operator, whitespace,
// unknown and text.
const jsLetters = "sincr. ?t"

// jsExamples says which ops must give the classes in each file of testdata/js. There a blank line ends an
// example, and under each line of source, marked `|`, stands a letter for each character. One more letter
// gives the class of the line break, unless that is whitespace.
var jsExamples = map[string][]ops.ID{
	"basic":        {ops.Tokenize},
	"common":       {ops.TokenizeJS, ops.TokenizeTS, ops.TokenizeTSX},
	"script":       {ops.TokenizeJS},
	"jsx":          {ops.TokenizeJS, ops.TokenizeTSX},
	"flow":         {ops.TokenizeJS},
	"typescript":   {ops.TokenizeTS, ops.TokenizeTSX},
	"assertions":   {ops.TokenizeTS},
	"tsx":          {ops.TokenizeTSX},
	"recovery":     {ops.TokenizeJS, ops.TokenizeTS, ops.TokenizeTSX},
	"recovery_jsx": {ops.TokenizeJS, ops.TokenizeTSX},
}

// spellJS returns a letter for each character of text, or `!` for one whose bytes differ in class.
func spellJS(text, classes string) string {
	var letters []byte
	for i, r := range text {
		letter := jsLetters[classes[i]-'0']
		if strings.Trim(classes[i:i+len(string(r))], classes[i:i+1]) != "" {
			letter = '!'
		}
		letters = append(letters, letter)
	}
	return string(letters)
}

func annotateJS(t *testing.T, op ops.ID, example string) string {
	var source strings.Builder
	for line := range strings.Lines(example + "\n") {
		if code, ok := strings.CutPrefix(line, "| "); ok {
			source.WriteString(code)
		}
	}
	checkJSReference(t, op, source.String())
	classes := jsTableClasses(op, source.String())
	var lines []string
	for line := range strings.Lines(source.String()) {
		lines = append(lines, "| "+strings.TrimSuffix(line, "\n"), strings.TrimRight("  "+spellJS(line, classes), " "))
		classes = classes[len(line):]
	}
	return strings.Join(lines, "\n")
}

func TestJSExamples(t *testing.T) {
	for name, ids := range jsExamples {
		path := filepath.Join("testdata", "js", name+".txt")
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		examples := strings.Split(strings.TrimSuffix(string(file), "\n"), "\n\n")
		for i := range examples {
			if strings.HasPrefix(examples[i], "#") {
				continue
			}
			if *updateJS {
				examples[i] = annotateJS(t, ids[0], examples[i])
			}
			for _, op := range ids {
				if got := annotateJS(t, op, examples[i]); got != examples[i] {
					t.Errorf("%s, %s:\n%s\nwant\n%s", path, op, got, examples[i])
				}
			}
		}
		if *updateJS {
			if err := os.WriteFile(path, []byte(strings.Join(examples, "\n\n")+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestJSInvisibleCharacters(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"\ufeff#!a\r\n/b/", " ccc  rrr"},
		{"if\u00a0(a)\u3000/b/", "ii .i. rrr"},
		{"a\u1680\u2003\u202f\u205f\ufeff\v\f/b", "i       .i"},
		{"a\u200d\u200cb/c", "iiii.i"},
		{"//a\u2028b//c\u2029d//e\rf", "ccc iccc iccc i"},
		{"return\u2028{}/a/", "iiiiii ..rrr"},
		{"return/*\u2029*/{}/a/", "iiiiiiccccc..rrr"},
		{"'\u2028\\\r\n'/a", "ssssss.i"},
		{"/a\u2028b", "rr i"},
		{"'a\r\nb", "ss  i"},
		{"a\x00\x7f", "i??"},
	} {
		for _, op := range jsExamples["common"] {
			checkJSReference(t, op, c.text)
			if got := spellJS(c.text, jsTableClasses(op, c.text)); got != c.want {
				t.Errorf("%s of %+q is %q, want %q", op, c.text, got, c.want)
			}
		}
	}
}

func TestJSDeepNestingUnwinds(t *testing.T) {
	const depth = 100_000
	for _, c := range [][3]string{{"`${", "a", "}`"}, {"({a:[", "a", "]})"}, {"<a>{", "a", "}</a>"}, {"a?", "a", ":a"}} {
		text := "if(" + strings.Repeat(c[0], depth) + c[1] + strings.Repeat(c[2], depth) + ")/a/"
		classes := jsTableClasses(ops.TokenizeJS, text)
		if !strings.HasSuffix(classes, "5444") || classes != jsReferenceClasses(t, ops.TokenizeJS, text) {
			t.Errorf("nested %s ends in classes %s, or differs from the reference", c[0], classes[len(classes)-4:])
		}
	}
}
