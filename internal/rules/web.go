package rules

// The languages of components and templates.
const (
	Vue    = "vue"
	Svelte = "svelte"
	Astro  = "astro"
	MDX    = "mdx"
	Pug    = "pug"
	// SSI is HTML with server-side includes.
	SSI = "ssi"
)

// Paths of rows that stand for more than one spelling.
const (
	// BoundHandler is any of Vue's bound attributes whose name is that of a handler.
	BoundHandler = ":onevent"
	// UnescapedPug is Pug's `!= code` and `!{code}`.
	UnescapedPug = "!="
)

// IsHandler reports whether an attribute's name is that of an event handler.
func IsHandler(attribute string) bool { return handlerName.MatchString(attribute) }

// A path is a directive, whose one argument is its expression. In Vue's, ":name" is every way to bind that name.
var (
	vue = []Row{
		{Use: ParsesMarkup, Path: "v-html :innerHTML :outerHTML :srcdoc " + UnescapedPug},
		{Use: RunsIfString, Path: BoundHandler, Rule: RuleEval, Does: "sets a handler, whose text is run as code"},
	}
	svelte = []Row{
		{Use: ParsesMarkup, Path: "@html bind:innerHTML srcdoc"},
	}
	astro = []Row{{Use: ParsesMarkup, Path: "set:html srcdoc"}}
	mdx   = []Row{{Use: ParsesMarkup, Path: "dangerouslySetInnerHTML srcDoc"}}
	pug   = []Row{{Use: ParsesMarkup, Path: UnescapedPug}}
	ssi   = []Row{{Use: RunsCommand, Path: "#exec"}}
)
