package config

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"vyred/scan"
)

// savedAs returns a text as editors on several systems would write it.
func savedAs(t *testing.T, text string) map[string]string {
	forms := map[string]string{"plain": text, "BOM": "\uFEFF" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "Latin-1": text + "\n# caf\xe9"}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		var err error
		if forms[name], err = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(forms["CRLF"]); err != nil {
			t.Fatal(err)
		}
	}
	return forms
}

func TestFixtureOfVersion1(t *testing.T) {
	fixture, err := os.ReadFile("testdata/v1.toml")
	if err != nil {
		t.Fatal(err)
	}
	want := &Config{
		Exclude:    []string{"test/fixtures/", "*.generated.js"},
		Severities: map[string]scan.Severity{"inner-html": scan.Error, "string-timer": scan.Off},
		Sinks: []scan.Sink{
			{Name: "db.raw", Rule: "raw-sql", Message: "Use a parameterized query", Severity: scan.Error, Languages: []string{"javascript"}},
			{Name: "*.runScript", Rule: "custom-sink", RunsCode: true},
		},
	}
	for form, text := range savedAs(t, string(fixture)) {
		if got, err := Parse(FileName, []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", form, got, err)
		}
	}
}

func TestEveryWayToWriteATable(t *testing.T) {
	want := &Config{Severities: map[string]scan.Severity{"mine": scan.Error}, Sinks: []scan.Sink{{Name: "f", Rule: "mine"}}}
	for _, text := range []string{
		"severity.mine = 'Error'\nsink = [{name = 'f', rule = 'mine'}]",
		"severity = {'mine' = 'error'}\n[[sink]]\n\"name\" = '''f'''\nrule = \"m\\u0069ne\"",
	} {
		if got, err := Parse(FileName, []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestSanitizers(t *testing.T) {
	const text = `
[[sanitizer]]
name = "clean"

[[sanitizer]]
name = "sql.quote"
rules = ["raw-sql", "eval"]
languages = ["Python"]

[[sink]]
name = "db.raw"
rule = "raw-sql"`
	want := []scan.Sanitizer{{Name: "clean"}, {Name: "sql.quote", Rules: []string{"raw-sql", "eval"}, Languages: []string{"python"}}}
	if got, err := Parse(FileName, []byte(text)); err != nil || !reflect.DeepEqual(got.Sanitizers, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// Each line that ends in "#!" and some words must get a mistake with those words, and no other line may.
func TestMistakesAreReportedWithTheirLines(t *testing.T) {
	for _, text := range []string{
		"version = 1\nexclude = [dist] #! ",
		"exclude = []\n\nexclude = [] #! already",
		"[languages]\n'*.a' = 'html'\n'*.b' = 'cobol' #! unknown language\n'a\\b' = 'php' #! language pattern\nc = 1 #! must be given a language",
		"[severity]\n[severity] #! already",
		"\nversion = 2 #! reads version 1\nnovelty = true",
		"version = '1' #! whole number\nexcludes = [] #! unknown key \"excludes\"\nexclude = 'dist' #! list of strings",
		"exclude = [\n'a',\n7, #! list of strings\n'', #! not empty\n'[[:nope:]]', #! exclude pattern\n'src\\gen', #! separate folders with /\n'\\#a',\n]",
		"severity = 'error' #! must be a table\n[sink] #! [[sink]]\nname = 'f'",
		"[severity]\nevil = 'off' #! unknown rule\neval = 'loud' #! unknown severity\ninner-html = 2 #! must be\nexclude = [] #! before the first",
		"[[sink]]\nname = 'f'\n[[sink]] #! needs a name\nrule = 'Bad Rule' #! rule ID\nseverity = 'off' #! cannot be\ntitle = 'g' #! unknown key",
		"[[sink]]\nname = 'f()' #! sink name\nlanguages = ['javascript',\n'cobol'] #! unknown language\nruns-code = 'yes' #! true or false\nmessage = 1 #! string",
		"sink = [\n{name = 'f'},\n'g', #! [[sink]]\n{name = 3}, #! string\n]",
		"[sanitizer] #! [[sanitizer]]\nname = 'f'",
		"[[sanitizer]] #! this sanitizer needs a name\nrule = 'eval' #! unknown key\nrules = 'eval' #! list of strings\nexclude = [] #! before the first",
		"[[sanitizer]]\nname = 'f()' #! sanitizer name\nrules = ['eval',\n'evil'] #! unknown rule\nlanguages = ['cobol'] #! unknown language",
		"[[sanitizer]]\nname = 1 #! string\nrules = [] #! is empty",
		"version\u00a0= 1 #! a no-break space (U+00A0): type a plain space",
		"# é\u00a0\n\u00a0version = 1 #! no-break space",
		"version =\u00a01 #! no-break space",
		"version = 1\u00a0#! no-break space",
		"exclude = ['é',\u00a0'b'] #! no-break space",
		"[[sink]]\u2003#! a special space (U+2003)",
		"exclude = [“dist”] #! a curly quote (U+201C): type a straight quote",
		"ver\u200bsion = 1 #! a zero-width space (U+200B): delete it",
		"sévérité = 1 #! 'é' (U+00E9) cannot stand here",
		"[severity]\neval = 'error\u00a0' #! It holds a no-break space\n'eval\u00a0' = 'off' #! It holds a no-break space",
	} {
		var want []Mistake
		for i, line := range strings.Split(text, "\n") {
			if _, words, ok := strings.Cut(line, "#! "); ok {
				want = append(want, Mistake{i + 1, words})
			}
		}
		for form, saved := range savedAs(t, text) {
			_, err := Parse("dir/.vyred.toml", []byte(saved))
			got, _ := errors.AsType[*Error](err)
			ok := got != nil && len(got.Mistakes) == len(want) && strings.HasPrefix(err.Error(), "dir/.vyred.toml:")
			for i := 0; ok && i < len(want); i++ {
				ok = got.Mistakes[i].Line == want[i].Line && strings.Contains(got.Mistakes[i].Message, want[i].Message)
			}
			if !ok {
				t.Fatalf("as %s:\n%s\ngave:\n%v", form, text, err)
			}
		}
	}
}

func TestUnreadableFormsNameTheCause(t *testing.T) {
	for cause, text := range map[string]string{"byte order mark": "v\x00=\x001\x00", "1 MiB": strings.Repeat("#", MaxSize+1)} {
		if _, err := Parse(FileName, []byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q in: %v", cause, err)
		}
	}
}

func TestSeverityIsForPlainUse(t *testing.T) {
	const off, hint, info, warning, failure = scan.Off, scan.Hint, scan.Info, scan.Warning, scan.Error
	for _, c := range []struct {
		rule             string
		set, found, want scan.Severity
	}{
		{"eval", failure, warning, failure}, {"eval", failure, hint, hint}, {"eval", info, warning, info},
		{"eval", hint, failure, failure}, {"eval", off, failure, off}, {"obfuscated", warning, failure, warning},
	} {
		settings := Config{Severities: map[string]scan.Severity{c.rule: c.set}}
		if got := settings.Severity(c.rule, c.found); got != c.want {
			t.Errorf("%s set to %v makes %v into %v, want %v", c.rule, c.set, c.found, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("exclude = ['a']\n[[sink]]\nname = 'f'\n[sink.a.b]\nc = [{d.e = [[1]]}]\n[severity]\neval = 'off'")
	f.Add("[[sanitizer]]\nname = '*.f'\nrules = ['eval']\nlanguages = ['go']")
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := Parse(FileName, []byte(text))
		if err != nil {
			return
		}
		if _, err := scan.New(scan.Options{Sinks: settings.Sinks, Sanitizers: settings.Sanitizers}); err != nil {
			t.Fatalf("an invalid function got through: %v", err)
		}
	})
}
