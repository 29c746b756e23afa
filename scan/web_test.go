package scan_test

import (
	"crypto/sha256"
	"math/rand/v2"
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
