package scan_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vyred/scan"
)

func TestDirectivesAreNamedAsTheyAreWritten(t *testing.T) {
	for _, c := range []struct{ file, source, written, name, evidence string }{
		{"a.vue", `<p v-html="a &amp;&amp; b" />`, "v-html", "v-html", `v-html="a&amp;&amp;b"`},
		{"a.vue", `<p :inner-html.prop="bio" />`, ":inner-html.prop", ":inner-html.prop", `:inner-html.prop="bio"`},
		{"a.vue", "<template lang=pug>\np About !{bio}</template>", "!{", "!{}", "!{bio"},
		{"a.svelte", "{ @html user.bio }", "@html", "{@html}", "@htmluser.bio"},
	} {
		found := findings(t, c.file, c.source)
		if len(found) != 1 {
			t.Fatalf("%s:%s", c.source, describe(found))
		}
		// Baselines hold fingerprints that are made of this.
		seed := sha256.Sum256([]byte(scan.RuleInnerHTML + "\x00" + c.evidence))
		if f := found[0]; c.source[f.Start:f.End] != c.written || f.Message != c.name+" parses text as HTML" || f.Fix != nil || f.Seed != [16]byte(seed[:]) {
			t.Errorf("%s: %+v", c.source, f)
		}
	}
}

func TestDirectivesHeedTheUsersSanitizers(t *testing.T) {
	s, err := scan.New(scan.Options{Sanitizers: []scan.Sanitizer{{Name: "clean"}}})
	if err != nil {
		t.Fatal(err)
	}
	for file, source := range map[string]string{"a.vue": `<p v-html="clean(bio)" />`, "a.svelte": "{@html clean(bio)}"} {
		if found := scanWith(t, s, file, source).Findings; labels(found) != "inner-html:hint" {
			t.Errorf("%s:%s", source, describe(found))
		}
	}
}

func TestPagesTakeAnySoup(t *testing.T) {
	pieces := append(strings.Fields(`<p <iframe </p> > /> = != " ' { } {{ }} {/if {@html ( ) [ ] #{ !{ #[ . : , | - + // /* \ \x65 &#101; &lt; %65
		v-html v-pre :srcdoc bind:innerHTML srcdoc onclick href javascript: eval(x) script when else if <template> </template> <script> <svg> <![CDATA[ <!--`),
		" ", " ", "\n", "\n  ", "`", "\r")
	r := rand.New(rand.NewPCG(1, 5))
	for i := range 20_000 {
		c := [][2]string{{"html", ""}, {"svelte", ""}, {"vue", "<template>"}, {"vue", "<template lang=pug>\n"}, {"vue", "<template lang=pug>\np("}}[i%5]
		text := c[1]
		for range 1 + r.IntN(16) {
			text += pieces[r.IntN(len(pieces))]
		}
		exercise(t, scan.LanguageByID(c[0]), text)
	}
}

// pageEndings has one for each reader of pages and templates.
var pageEndings = strings.Fields("html svg astro mdx pug ejs js.ejs erb jinja hbs gohtml shtml")

var pageSoup = slices.Concat(htmlSoup, htmlMarkers, xmlSoup, xmlMarkers, []string{"\n", "\n\n", "`", "```", " ", "\r"}, strings.Fields(
	`<!DOCTYPE [ ]> <!ENTITY <!ATTLIST % &NAME; " ' \ ( ) { } <> --- import export > - <% <%= <%# %> {{ }} {% %} {# #} {%raw%} {{! <!--#exec cmd= --> eval(x)`))

func pagesFromSoup(count int, visit func(text string, reader int)) {
	r := rand.New(rand.NewPCG(1, 6))
	for i := range count {
		text := ""
		for range 1 + r.IntN(16) {
			text += pageSoup[r.IntN(len(pageSoup))]
		}
		visit(strings.ReplaceAll(text, "MARK", "eval(x)"), i%len(pageEndings))
	}
}

func TestEveryReaderTakesAnySoup(t *testing.T) {
	pagesFromSoup(6000, func(text string, reader int) { exercise(t, scan.LanguageOf("a."+pageEndings[reader]), text) })
}

func FuzzPages(f *testing.F) {
	pagesFromSoup(10*len(pageEndings), func(text string, reader int) { f.Add(text, uint8(reader)) })
	f.Fuzz(func(t *testing.T, text string, reader uint8) {
		exercise(t, scan.LanguageOf("a."+pageEndings[int(reader)%len(pageEndings)]), text)
	})
}

func TestOldScriptsMeetNoLimit(t *testing.T) {
	page := strings.Repeat("<script><!--\nvar a = 1; <!-- it's old\n//--></script>\n", 500)
	if found := findings(t, "a.html", page+"<script><!--\neval(x)\n--></script>"); labels(found) != "eval:warning" {
		t.Error(describe(found))
	}
}

func TestShiftsOfISO2022JP(t *testing.T) {
	for _, source := range []string{"<scr\x1B(Bipt>ev\x1B(Jal(x)</script>", "<script>'\x1B$B'!\x1B(B'; eval(x)</script>", "<script>'\x1B(J\\'; eval(x)</script>"} {
		if found := findings(t, "a.html", source); labels(found) != "eval:warning" {
			t.Errorf("%q:%s", source, describe(found))
		}
	}
}

func TestCommentsOfTemplatesAndCellsSuppress(t *testing.T) {
	for file, source := range map[string]string{
		"a.twig":  "{# vyred-ignore eval: ours #}\n<script>eval(x)</script>",
		"a.ejs":   "<%# vyred-ignore eval: ours %>\n<%= eval(x) %>",
		"a.mdx":   "{/* vyred-ignore eval: ours */}\n{eval(x)}",
		"a.ipynb": notebookText(t, jsonObject{"cells": codeCells("# vyred-ignore eval: ours\neval(x)")}),
	} {
		result := scanWith(t, scanner, file, source)
		if kept, suppressed := result.Unsuppressed(); len(kept) != 0 || suppressed != 1 {
			t.Errorf("%s:%s", file, describe(kept))
		}
	}
}

func TestLimitsOfPages(t *testing.T) {
	entities := func(levels, copies int, first string) string {
		text := `<!DOCTYPE svg [<!ENTITY a0 "` + first + `">`
		for i := range levels {
			text += fmt.Sprintf(`<!ENTITY a%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&a%d;", i), copies))
		}
		return text + fmt.Sprintf("]><svg>&a%d;", levels)
	}
	const both, deep = "decode-limit:error eval:warning", 70_000
	for i, c := range []struct{ file, start, want string }{
		{"a.svg", entities(4, 10, "laugh"), "eval:warning"},
		{"a.svg", entities(30, 10, "laugh"), both},
		{"a.svg", entities(30, 10, ""), both},
		{"a.svg", entities(100, 1, "a"), both},
		{"a.html", strings.Repeat("<div><font>", 20_000) + "<svg></svg>", "eval:warning"},
		{"a.html", strings.Repeat("<div>", deep), "eval:warning"},
		{"a.html", strings.Repeat("<div>", deep) + "<svg></svg>", both},
		{"a.astro", strings.Repeat("{<p>", 300) + strings.Repeat("</p>}", 300), both},
	} {
		if found := findings(t, c.file, c.start+"<script>eval(x)</script>"); labels(found) != c.want {
			t.Errorf("%d: want %s, got:%s", i, c.want, describe(found))
		}
	}
}

func TestFindingsInPagesKeepTheirPlace(t *testing.T) {
	for file, source := range map[string]string{
		"a.html":  `<a href="javascript:a%20&amp;&amp;&#10;eval(x)">`,
		"a.svg":   `<!DOCTYPE svg [<!ENTITY a "1 + 2 + 3">]><svg><script>&a; &lt; <!-- a --><![CDATA[eval(x)]]></script></svg>`,
		"a.ejs":   `<%= a %><% b %><script>f("<%= c %>", <%= d %>, eval(x))</script>`,
		"a.astro": `{[<p>{a}</p>, <br />, eval(x)]}`,
	} {
		if found := findings(t, file, source); len(found) != 1 || found[0].Span != (scan.Span{Start: strings.Index(source, "eval"), End: strings.Index(source, "(x)")}) {
			t.Errorf("%s:%s", source, describe(found))
		}
	}
}
