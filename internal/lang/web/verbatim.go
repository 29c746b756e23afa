package web

import "vyred/internal/engine"

// verbatim follows Vue's v-pre, which makes text of an element's directives and braces.
type verbatim struct {
	// mayBeVerbatim says that the text has the directive somewhere, and verbatimTag that the tag at hand has it.
	mayBeVerbatim, verbatimTag bool
	// verbatimBlock is set inside such an element of Pug.
	verbatimBlock bool
	// verbatimName is that of such an element of HTML. open counts the elements that are open from it on, and namesakes
	// those of them with its name. It ends when either says so.
	verbatimName    string
	open, namesakes int
}

func (v *verbatim) isVerbatim() bool { return v.verbatimTag || v.verbatimBlock || v.verbatimName != "" }

var voidElements = engine.WordSet("area base br col embed hr img input link meta param source track wbr")

// pass notes a tag that has been read.
func (v *verbatim) pass(tag string, closing, empty bool) {
	step := 1
	switch {
	case closing:
		step = -1
	case empty || !v.mayBeVerbatim || voidElements[tag]:
		step = 0
	case v.verbatimTag && v.verbatimName == "":
		v.verbatimName, v.open, v.namesakes = tag, 0, 0
	}
	if v.open += step; tag == v.verbatimName {
		v.namesakes += step
	}
	if v.verbatimTag = false; v.open <= 0 || v.namesakes <= 0 {
		v.verbatimName = ""
	}
}
