package web

import "strings"

// traits are the classes of elements in HTML's parsing algorithm.
type traits uint32

const (
	special traits = 1 << iota
	// A search for an open element ends at one that bounds its scope.
	boundsScope
	boundsList
	boundsButton
	boundsTable
	formatting
	// A block closes a paragraph, and its end tag closes all that is open in it.
	block
	heading
	// impliesEnd is for the elements whose end tag may be left out.
	impliesEnd
	// breaksOut is for the tags that close all open SVG and MathML.
	breaksOut
	tablePart
	// holdsText is for the elements whose content is no markup.
	holdsText
	// inHead is for the tags that leave the content of a template undecided. In Chromium only some do.
	inHead
	void
	// ignored is for the start tags that do nothing to the open elements of a body.
	ignored

	// HTML's rules hold again in an htmlPoint, and in a textPoint for all but two tags.
	htmlPoint
	textPoint
	inSVG
	inMathML

	isForeign = inSVG | inMathML
)

var htmlTraits = func() map[string]traits {
	const (
		headings = " h1 h2 h3 h4 h5 h6"
		blocks   = ` address article aside blockquote center details dir div dl fieldset figcaption figure footer header hgroup listing
			main menu nav ol p pre search section summary ul`
		parts = " caption col colgroup tbody td tfoot th thead tr"
	)
	all := map[string]traits{}
	for t, names := range map[traits]string{
		special:      "applet button dd dt form li marquee noscript object select table template" + headings + blocks + parts,
		boundsScope:  "applet caption marquee object select table td template th",
		boundsList:   "ol ul",
		boundsButton: "button",
		boundsTable:  "table template",
		formatting:   "a b big code em font i nobr s small strike strong tt u",
		block:        "dialog" + blocks,
		heading:      headings,
		impliesEnd:   "dd dt li optgroup option p rb rp rt rtc",
		breaksOut: `b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu meta nobr ol p pre ruby s
			small span strong strike sub sup table tt u ul var` + headings,
		tablePart: parts,
		holdsText: "iframe noembed noframes plaintext script style textarea title xmp",
		inHead:    "base basefont bgsound link meta noframes script style template title",
		void:      "area br embed image img input keygen wbr",
		ignored:   "base basefont bgsound body frame frameset head html link meta param source track" + parts,
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] |= t
		}
	}
	return all
}()

// foreignTraits returns those of an element of SVG or MathML.
func foreignTraits(namespace traits, t *tag) traits {
	const bounds = special | boundsScope
	switch {
	case namespace == inSVG && (t.name == "foreignobject" || t.name == "desc" || t.name == "title"):
		return namespace | bounds | htmlPoint
	case namespace == inSVG:
	case t.name == "annotation-xml" && t.encodesHTML:
		return namespace | bounds | htmlPoint
	case t.name == "annotation-xml":
		return namespace | bounds
	case t.name == "mi" || t.name == "mo" || t.name == "mn" || t.name == "ms" || t.name == "mtext":
		return namespace | bounds | textPoint
	}
	return namespace
}

// mixedCase holds, in lower case, the names of SVG that have capitals.
var mixedCase = func() map[string]bool {
	all := map[string]bool{}
	for name := range strings.FieldsSeq(`altGlyph altGlyphDef altGlyphItem animateColor animateMotion animateTransform clipPath feBlend
		feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap feDistantLight feDropShadow
		feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology feOffset fePointLight
		feSpecularLighting feSpotLight feTile feTurbulence foreignObject glyphRef linearGradient radialGradient textPath`) {
		all[lower(name)] = true
	}
	return all
}()

// lower changes ASCII letters alone, as browsers do: <tİtle> is no title.
func lower(text string) string {
	var changed []byte
	for i := range len(text) {
		if c := text[i]; 'A' <= c && c <= 'Z' {
			if changed == nil {
				changed = []byte(text)
			}
			changed[i] = c - 'A' + 'a'
		}
	}
	if changed == nil {
		return text
	}
	return string(changed)
}
