package scan_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"vyred/internal/cpu"
	"vyred/scan"
)

// typist edits a text at a few places, a keystroke or a paste at a time, and holds each snapshot to a scan from scratch.
type typist struct {
	*rand.Rand
	document       *scan.Document
	language       *scan.Language
	text           string
	edits, revised int
}

var typed = []string{
	"eval(typed);\n", "eval(code);", "eval(a.b);", "eval('1');", "new Function(x)", "document.write(y)\n", "a.innerHTML = b;", "x.exec(y);", "setTimeout(z, 1);",
	"let code = 1;\n", "var a, b = atob(c);\n", "code = atob(a);", "function code() {}\n", "const document = {};", "cp = 1;", "a.b = eval;", "code.push(x);",
	"this.a = this[k];\n", "if (a < b) { c / d / e }\n", "total += items.length;\n", "parts.join('')", "run(code)", "return code;", "exports.code = code;", "export ",
	"require('./a')", "require(name)", "window[k]", "'ev' + 'al'", "fetch(url).then(r => r.text())", "process.env", "await /a/", "<a>(b) => c", "fs.writeFileSync(f, d);",
	"// vyred-ignore eval\n", "// note\n", "/* */", "`${a}`", "'text'", `"` + toBase64(payload) + `"`, "aVeryLongNameOfNoMeaning", "\\x65", "%65", "\u202e", "\u200b",
	"\n", " ", ";", ",", "(", ")", "{", "}", "[]", ".", "=", "=>", "`", "'", "/", "#!/usr/bin/env python\n",
}

func (w *typist) update(t *testing.T, at, deleted int, inserted string) {
	t.Helper()
	before := w.text
	w.text = w.text[:at] + inserted + w.text[at+deleted:]
	got, err := w.document.Update(t.Context(), nil, []byte(w.text))
	if err != nil {
		t.Fatal(err)
	}
	if w.edits++; !got.IsRevised && w.edits%8 != 0 {
		return
	} else if got.IsRevised {
		w.revised++
	}
	want, err := scanner.NewDocument(w.language).Update(t.Context(), cpu.New(), []byte(w.text))
	if err != nil {
		t.Fatal(err)
	}
	spans := func(s *scan.Snapshot) (all []scan.Span) {
		for _, region := range s.Regions(scan.Span{Start: at, End: at + 4096}) {
			all = append(all, region.Span)
		}
		return append(all, s.Sinks...)
	}
	if !reflect.DeepEqual(got.Report, want.Report) || !slices.Equal(spans(got), spans(want)) {
		t.Fatalf("%q for %d bytes at %d, between %q and %q\ngot:%s\n%+v\nwant:%s\n%+v", inserted, deleted, at, before[max(0, at-200):at], before[at:min(len(before), at+200)],
			describe(got.Findings), got.Facts, describe(want.Findings), want.Facts)
	}
}

// visit works at one place, and mostly undoes what it has done there.
func (w *typist) visit(t *testing.T) {
	t.Helper()
	at := w.IntN(len(w.text) + 1)
	if w.IntN(3) > 0 {
		at = strings.LastIndexByte(w.text[:at], '\n') + 1
	}
	piece, gone := typed[w.IntN(len(typed))], w.text[at:min(len(w.text), at+w.IntN(2)*w.IntN(24))]
	if w.IntN(4) == 0 {
		// A name of the text itself.
		words := strings.FieldsFunc(w.text[w.IntN(len(w.text)+1):], func(r rune) bool { return r < 'A' || r > 'z' })
		piece = append(words[:min(len(words), 1)], "a")[0] + []string{";", " = atob(x);", "(code);", ".x = eval;"}[w.IntN(4)]
		piece = []string{"", "let ", "a."}[w.IntN(3)] + piece
	}
	if len(piece) < 20 && w.IntN(4) == 0 {
		w.update(t, at, len(gone), "")
		for i := range len(piece) {
			w.update(t, at+i, 0, piece[i:i+1])
		}
	} else {
		w.update(t, at, len(gone), piece)
	}
	if w.IntN(4) > 0 {
		w.update(t, at, len(piece), gone)
	}
}

func typeInto(t *testing.T, seed uint64, language *scan.Language, text string, visits int) *typist {
	t.Helper()
	w := &typist{Rand: rand.New(rand.NewPCG(seed, 18)), document: scanner.NewDocument(language), language: language}
	w.update(t, 0, 0, text)
	for range visits {
		w.visit(t)
	}
	return w
}

// program has sinks, and what reaches them, far apart among code that matters to no rule.
func program(r *rand.Rand) string {
	parts := []string{
		"const cp = require('child_process');", "function run(code) {\n%\nreturn eval(code);\n}", "run(atob(input));", "var code = 'ev';\n%\ncode += 'al';\n%\nwindow[code](x);",
		"function show(node) {\n%\nnode.innerHTML = typed;\n%\n}", "const hidden = '" + toBase64(payload) + "';", "cp.exec(line);", "state.b = unescape(location.hash);\n%\nnew Function(state.b);",
		"fetch('https://example.com/a').then(r => r.text()).then(text => {\n%\nkeep(text);\n});", "// vyred-ignore document-write\ndocument.write(y);",
		"const parts = [];\n%\nparts.push('a');\n%\nsetTimeout(parts.join(''));", "exports.undo = function (s) {\n%\nreturn Buffer.from(s, 'base64').toString();\n};",
		"const all = { ...process.env };\n%\nhttps.request({ host: 'example.com', headers: all });", "const t = `a${(() => {\n%\nreturn `${b}`;\n})()}` + 'c';", "import own from './own.js';\n%\neval(own);",
	}
	r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	filler := strings.Repeat("if (this.size < most) { this.size = sum(this.size, step) / 2; } // More.\n", 5)
	return strings.ReplaceAll("%\n"+strings.Join(parts[:1+r.IntN(6)], "\n%\n")+"\n%", "%", filler)
}

func TestJudgingAroundAnEditEqualsJudgingAfresh(t *testing.T) {
	var edits, revised int
	for seed := range uint64(150) {
		language := []*scan.Language{scan.JavaScript, scan.JavaScript, scan.LanguageOf("a.ts"), scan.LanguageOf("a.tsx"), scan.LanguageOf("a.json")}[seed%5]
		w := typeInto(t, seed, language, program(rand.New(rand.NewPCG(seed, 1))), 16)
		edits, revised = edits+w.edits, revised+w.revised
	}
	if 4*revised < edits || revised == edits {
		t.Errorf("%d of %d edits were judged alone", revised, edits)
	}
}

func TestASinkThatIsTypedFarFromAnyOtherIsJudgedAlone(t *testing.T) {
	filler := strings.Repeat("total += this.step;\n", 20)
	text := "const code = atob(input);\n" + filler + "%" + filler + "new Function(code);\n"
	for line, isAlone := range map[string]bool{"eval(typed);": true, "let other = this.a;": true, "eval(code);": false, "input = 'YQ==';": false, "{": false} {
		document := scanner.NewDocument(scan.JavaScript)
		for i, now := range []string{"", line, ""} {
			got, err := document.Draft(t.Context(), nil, []byte(strings.Replace(text, "%", now, 1)))
			if err != nil {
				t.Fatal(err)
			}
			if want := 1 + strings.Count(now, "eval"); got.IsRevised != (i > 0 && isAlone) || len(got.Findings) != want {
				t.Errorf("step %d of %q: judged alone: %v; found:%s", i, line, got.IsRevised, describe(got.Findings))
			}
		}
	}
}
