package web

import (
	"cmp"
	"strings"
)

// reading names a way in which a page may be parsed other than Chromium's usual one. They make a set.
type reading uint8

const (
	// noScripting is how DOMParser reads, to which the content of noscript is markup.
	noScripting reading = 1 << iota
	// frames takes the first frameset to have come in time, so that all other elements are ignored.
	frames
	// oldSelect ignores most tags in a select, as all browsers did until 2025.
	oldSelect
	// noQuirks lets a table close a paragraph, which depends on the doctype.
	noQuirks
	// disputed takes the other side where browsers and the standard disagree, or once did.
	disputed
	// asHTML is for XML that is not well formed, and so can only be meant for an HTML parser.
	asHTML
)

// tag is what tree construction needs to know of one.
type tag struct {
	// name and language, which is a script's lang or type, are in lower case.
	name, language       string
	closing, selfClosing bool
	// typed and encoded say that such an attribute has come.
	typed, encoded bool
	// attributes is equal for formatting elements that have the same.
	attributes uint64
	// styled is for <font color>, encodesHTML for <annotation-xml encoding="text/html">.
	styled, encodesHTML bool
}

// tree is the tree construction of HTML's parsing algorithm, as far as it decides how the text after a tag is read.
type tree struct {
	stack
	// reading is the one that is followed, and others those that may differ for the tags so far.
	reading, others reading
	// hasForm stands for the form element pointer, and form for the element, while that is open.
	hasForm bool
	form    *formatter
	framed  bool
	// matters says that there was an element that makes the reading depend on what is open.
	matters bool
	// lostAt is the end of the first tag at which that was forgotten to keep the cost down, or 0.
	lostAt int
	// tags counts those that have been passed.
	tags int
}

const (
	maxOpen = 1 << 16
	// Searches may look at so many elements at first, and so many more for each tag.
	firstCredit, creditPerTag = 1 << 20, 32
)

func newTree(how reading, size int, closed func(part)) *tree {
	// A short text cannot use up the square of its length.
	credit := int(min(firstCredit, int64(size)*int64(size)))
	return &tree{reading: how, stack: stack{open: make([]element, 1, 16), credit: credit, closed: closed}}
}

// follows reports whether a reading is the one to follow, at a spot where that makes a difference.
func (t *tree) follows(other reading) bool {
	t.others |= other
	return t.reading&other != 0
}

// otherReadings returns those that may find other code.
func (t *tree) otherReadings() reading {
	if !t.matters {
		return t.others &^ (noQuirks | disputed)
	}
	return t.others
}

// inForeignContent reports whether text belongs to an element of SVG or MathML that has no HTML in it.
func (t *tree) inForeignContent() bool {
	e := t.top()
	return e.traits&isForeign != 0 && e.traits&(htmlPoint|textPoint) == 0
}

func (t *tree) allowsSection() bool {
	return t.inForeignContent() || t.top().traits&isForeign != 0 && !t.follows(disputed)
}

// text notes some characters.
func (t *tree) text(text string) {
	e := t.top()
	if t.inForeignContent() || e.mode == inSelect || len(t.active) == 0 && e.mode != inColumns {
		return
	}
	ignorable := "\x00"
	if e.setsMode && (e.mode == inTable || e.mode == inSection || e.mode == inRow || e.mode == inColumns) {
		ignorable, text = ignorable+space, unescapedValue(text)
	}
	if strings.TrimLeft(text, ignorable) != "" && (e.mode != inColumns || t.leaveColumns()) {
		t.reopen()
	}
}

// pass notes a tag, and reports whether it opens an element of HTML whose content is no markup.
func (t *tree) pass(tag *tag, end int) (holdsText bool) {
	t.tags++
	if t.credit += creditPerTag; t.credit < 0 || len(t.open) > maxOpen || len(t.active) > maxOpen {
		t.popFrom(min(1, len(t.open)-1))
		t.active, t.credit, t.lostAt = nil, 0, cmp.Or(t.lostAt, end)
	}
	switch {
	case t.framed:
		return !tag.closing && tag.name == "noframes"
	case tag.closing:
		t.end(tag.name)
		return false
	}
	traits := htmlTraits[tag.name]
	if tag.name == "search" && !t.follows(disputed) {
		traits &^= special
	}
	switch e := t.top(); {
	case e.traits&isForeign == 0, e.traits&htmlPoint != 0:
	case e.traits&textPoint != 0 && tag.name != "mglyph" && tag.name != "malignmark":
	case e.traits&inMathML != 0 && e.name == "annotation-xml" && tag.name == "svg":
	// <svg><p>
	case traits&breaksOut != 0 || tag.styled:
		t.breakOut()
	default:
		t.startForeign(e.traits&isForeign, tag)
		return false
	}
	return t.startInMode(tag, traits) && t.startInBody(tag, traits)
}

func (t *tree) breakOut() {
	for t.inForeignContent() {
		t.pop()
	}
}

func (t *tree) startForeign(namespace traits, tag *tag) {
	if t.matters = true; !tag.selfClosing {
		t.push(tag.name, foreignTraits(namespace, tag))
	}
}

func (t *tree) leaveColumns() bool { return t.top().is("colgroup") && t.popFrom(len(t.open)-1) }

// leaveOwner closes the element that set the mode, and reports whether there is one that is no template.
func (t *tree) leaveOwner() bool {
	i := t.owner()
	m := t.open[i].mode
	if t.open[i].name == "template" || !t.popFrom(i) {
		return false
	}
	if m == inCell || m == inCaption {
		t.clearToMarker()
	}
	return true
}

// enterPart opens a part of a table right in the element that set the mode.
func (t *tree) enterPart(name string, m mode) {
	t.popFrom(t.owner() + 1)
	if t.enter(name, m); m == inCell || m == inCaption {
		t.mark()
	}
}

// templateModes holds the mode that a template takes from its first tag, if that is not inBody.
var templateModes = map[string]mode{
	"caption": inTable, "colgroup": inTable, "tbody": inTable, "tfoot": inTable, "thead": inTable,
	"col": inColumns, "tr": inSection, "td": inRow, "th": inRow,
}

// startInMode takes a start tag through the modes of tables and their kin, and reports whether the body's rules are next.
func (t *tree) startInMode(tag *tag, traits traits) bool {
	for name := tag.name; ; {
		isCell := name == "td" || name == "th"
		switch m := t.top().mode; {
		case m == inBody, name == "template":
			return true
		case m == inTemplate && (name == "link" || name == "meta" || name == "script" || name == "style"):
			return true
		case m == inTemplate && traits&inHead != 0 && t.follows(disputed):
			return true
		case m == inTemplate:
			t.top().mode = templateModes[name]
		case m == inSelect:
			outer := t.open[max(0, t.owner()-1)].mode
			closes := name == "select" || name == "input" || name == "keygen" || name == "textarea" ||
				outer >= inTable && (name == "table" || traits&tablePart != 0 && !strings.HasPrefix(name, "col"))
			if !closes || !t.leaveOwner() || name == "select" {
				return name == "script"
			}
		case m == inColumns:
			if t.matters = t.matters || t.templates > 0; name == "col" || name == "html" || !t.leaveColumns() {
				return false
			}
		case traits&tablePart == 0 && (m == inCell || m == inCaption):
			return true
		case traits&tablePart == 0:
			if name != "table" {
				return t.startInTable(tag)
			} else if !t.popFrom(t.find(name, boundsTable)) {
				return false
			}
		case m == inRow && isCell:
			t.enterPart(name, inCell)
			return false
		case m == inSection && (isCell || name == "tr"):
			if t.enterPart("tr", inRow); !isCell {
				return false
			}
		case m != inTable:
			if !t.leaveOwner() {
				return false
			}
		case name == "caption":
			t.enterPart(name, inCaption)
			return false
		case name == "col" || name == "colgroup":
			t.enterPart("colgroup", inColumns)
			return false
		case isCell || name == "tr":
			t.enterPart("tbody", inSection)
		default:
			t.enterPart(name, inSection)
			return false
		}
	}
}

// startInTable is startInMode for a tag that has no place in a table.
func (t *tree) startInTable(tag *tag) bool {
	if tag.name == "form" {
		t.hasForm = t.hasForm || t.templates == 0
		return false
	}
	return tag.name != "input" || tag.language != "hidden"
}

func (t *tree) startInBody(tag *tag, traits traits) bool {
	name := tag.name
	switch {
	case name == "frameset":
		t.framed = t.templates == 0 && t.follows(frames)
	case traits&ignored != 0:
	case traits&holdsText != 0:
		if name == "xmp" {
			t.closeParagraph()
			t.reopen()
		}
		return true
	case name == "noscript" && !t.follows(noScripting):
		return true
	case name == "svg":
		t.reopen()
		t.startForeign(inSVG, tag)
	case name == "math":
		t.reopen()
		t.startForeign(inMathML, tag)
	case name == "template":
		t.enter(name, inTemplate)
		t.mark()
	case name == "table":
		if t.paragraphs > 0 && t.follows(noQuirks) {
			t.closeParagraph()
		}
		t.enter(name, inTable)
	case name == "form":
		t.startForm()
	case name == "hr":
		if t.closeParagraph(); t.closesInSelect() {
			t.closeImplied("")
		}
	case traits&(block|heading) != 0:
		if t.closeParagraph(); traits&t.top().traits&heading != 0 {
			t.pop()
		}
		t.push(name, traits)
	case name == "li" || name == "dd" || name == "dt":
		t.closeItem(name)
		t.closeParagraph()
		t.push(name, traits)
	case traits&formatting != 0:
		t.startFormatting(tag)
	default:
		t.startInline(name, traits)
	}
	return false
}

// closesInSelect reports whether the current element ends at the next option of a select.
func (t *tree) closesInSelect() bool {
	return t.top().traits&impliesEnd != 0 && t.find("select", boundsScope) > 0
}

func (t *tree) startForm() {
	if t.hasForm && t.templates == 0 {
		return
	}
	t.closeParagraph()
	if e := t.push("form", special); t.templates == 0 {
		t.hasForm, t.form = true, &formatter{open: true}
		e.active = t.form
	}
}

// closeItem closes the item of a list that a new one follows.
func (t *tree) closeItem(name string) {
	isSibling := func(e *element) bool { return e.is(name) || name != "li" && (e.is("dd") || e.is("dt")) }
	i := t.search(0, func(e *element) bool {
		return e.traits&special != 0 && !e.is("address") && !e.is("div") && !e.is("p")
	})
	if isSibling(&t.open[i]) {
		t.popFrom(i)
	}
}

func (t *tree) startFormatting(tag *tag) {
	switch tag.name {
	case "a":
		if f := t.lastActive("a"); f != nil {
			t.adopt("a")
			if t.deactivate(f); f.open {
				t.remove(t.search(0, func(e *element) bool { return e.active == f }))
			}
		}
	case "nobr":
		if t.reopen(); t.find("nobr", boundsScope) > 0 {
			t.adopt("nobr")
		}
	}
	t.reopen()
	t.activate(tag)
}

// groupOf holds the element that a start tag leaves open, though it implies the end of others.
var groupOf = map[string]string{"option": "optgroup", "rp": "rtc", "rt": "rtc"}

func (t *tree) startInline(name string, traits traits) {
	switch name {
	case "button":
		t.popFrom(t.find(name, boundsScope))
	case "select", "input":
		if hadSelect := t.others&oldSelect != 0; hadSelect && t.popFrom(t.find("select", boundsScope)) && name == "select" {
			return
		}
	case "option", "optgroup":
		if t.closesInSelect() {
			t.closeImplied(groupOf[name])
		} else if t.top().is("option") {
			t.pop()
		}
	case "rb", "rtc", "rp", "rt":
		if t.find("ruby", boundsScope) > 0 {
			t.closeImplied(groupOf[name])
		}
		t.push(name, traits)
		return
	}
	switch t.reopen(); {
	case traits&void != 0:
	case name == "select" && t.follows(oldSelect):
		t.enter(name, inSelect)
	case name == "applet" || name == "marquee" || name == "object":
		t.mark()
		fallthrough
	default:
		t.push(name, traits)
	}
}

// end notes an end tag.
func (t *tree) end(name string) {
	if e := t.top(); e.traits&isForeign != 0 {
		// Chromium gives the name SVG's capitals if the current element is of SVG, and then minds them.
		sensitive, capitals := mixedCase[name], e.traits&inSVG
		isNamed := func(e *element) bool {
			return e.name == name && (!sensitive || e.traits&inSVG == capitals || t.follows(disputed))
		}
		i := t.search(0, func(e *element) bool { return e.traits&isForeign == 0 || isNamed(e) })
		switch {
		case name == "p" || name == "br":
			t.breakOut()
		case t.open[i].traits&isForeign != 0:
			t.popFrom(i)
			return
		case sensitive && capitals != 0 && t.find(name, special) > 0 && !t.follows(disputed):
			return
		}
	}
	if traits := htmlTraits[name]; t.endInMode(name, traits) {
		t.endInBody(name, traits)
	}
}

// endInMode is startInMode for an end tag.
func (t *tree) endInMode(name string, traits traits) bool {
	ofTable := name == "table" || traits&tablePart != 0
	switch m := t.top().mode; {
	case name == "template":
		if t.templates > 0 && t.popFrom(t.find(name, 0)) {
			t.clearToMarker()
		}
	case m == inBody:
		return true
	case m == inTemplate, name == "col":
	case m == inSelect:
		if name == "select" || ofTable && t.find(name, boundsTable) > 0 {
			return t.leaveOwner() && ofTable && t.endInMode(name, traits)
		}
	case m == inColumns:
		return t.leaveColumns() && name != "colgroup" && t.endInMode(name, traits)
	case !ofTable:
		return true
	default:
		// In a template, </table> closes a row though there is no table.
		i := t.find(name, boundsTable)
		for (i > 0 && len(t.open) > i || i == 0 && name == "table" && m != inCell) && t.leaveOwner() {
			t.credit--
		}
	}
	return false
}

func (t *tree) endInBody(name string, traits traits) {
	switch {
	case name == "p":
		t.closeParagraph()
	case name == "br":
		t.reopen()
	case name == "li":
		t.popFrom(t.find(name, boundsScope|boundsList))
	case name == "form" && t.templates > 0 && !t.follows(disputed):
		t.closeOther(name)
	case traits&block != 0, name == "button", name == "select", name == "dd", name == "dt", name == "form" && t.templates > 0:
		t.popFrom(t.find(name, boundsScope))
	case name == "form":
		form := t.form
		t.hasForm, t.form = false, nil
		if i := t.search(boundsScope, func(e *element) bool { return form != nil && e.active == form }); i > 0 {
			t.closeImplied("")
			t.remove(i)
		}
	case traits&heading != 0:
		t.popFrom(t.search(boundsScope, func(e *element) bool { return e.traits&heading != 0 }))
	case traits&formatting != 0:
		t.adopt(name)
	case name == "applet", name == "marquee", name == "object":
		if t.popFrom(t.find(name, boundsScope)) {
			t.clearToMarker()
		}
	default:
		t.closeOther(name)
	}
}
