package web

import (
	"strings"

	"vyred/internal/lex"
	"vyred/internal/position"
)

type partKind uint8

const (
	comment partKind = iota
	punctuation
	name
	attributeValue // An attribute's value, less any quotes or braces. Each attribute has one, after any other parts in it.
	script         // The content of a script element.
	expression     // Code in a template's braces.
	unescaped      // Code in Pug whose value is markup. Its name is the operator.
	tagRead        // A tag, after its attributes.
	pugTemplate    // All of a template in Pug, before its parts.
	pugLine        // The place where a statement of Pug starts.
	noscript       // The content of such an element, which is markup in another reading.
	section        // CDATA with its marks.
	characters     // Text in XML, outside CDATA.
	doctype        // All of that of XML, after its parts.
	declaration    // The value of an entity in XML. Its name starts with a percent sign if it is a parameter.
	parameter      // A reference to such an entity.
	tooDeep        // A spot where the reader lost track of what is open.
)

// form is how the value of an attribute is written.
type form uint8

const (
	bare form = iota
	quoted
	// pugString is quoted, and has backslash escapes.
	pugString
	absent
	// oneExpression is all of a value in Svelte, and computed any other value that holds code.
	oneExpression
	computed
)

// part is a piece of a page other than its text.
type part struct {
	kind       partKind
	form       form
	start, end int
	// name is that of the attribute that a value belongs to.
	name lex.Span
	// language is a script's lang or type, in lower case.
	language string
	// pieces, unless nil, are the stretches of a script or an expression that are code. Markup lies between them.
	pieces []piece
}

type piece struct {
	start, end int32
	// escaped says that it may have character references.
	escaped bool
}

func (p piece) span() lex.Span { return lex.Span{Start: int(p.start), End: int(p.end)} }

// gather adds a piece.
func (p *part) gather(start, end int, escaped bool) {
	if start < end {
		p.pieces, p.end = append(p.pieces, piece{int32(start), int32(end), escaped}), end
	}
}

func (p part) span() lex.Span { return lex.Span{Start: p.start, End: p.end} }

// reader splits a page into parts. It is no tokenizer op, because whether a tag is a tag depends on the names of those
// before it.
type reader struct {
	text    string
	pos     int
	dialect dialect
	yield   func(part)
	// skipsPlain leaves out the comments, punctuation and names, which are most parts.
	skipsPlain bool
	// reading is the one to follow. When all is read, others holds those that may find other code.
	reading, others reading
	// tag is the one that is being read, and readTag what reads it. Its end is 0 until it is asked for.
	tag     lex.Span
	readTag func(*reader)
	// head is what is known of the last tag.
	head tag
	// tree is set for HTML, and document for XML.
	tree     *tree
	document *document
	component
}

func newReader(text string, d dialect, yield func(part)) *reader {
	r := &reader{text: text, dialect: d, yield: yield}
	r.mayBeVerbatim = d == vue && strings.Contains(text, "v-pre")
	return r
}

func (r *reader) read() {
	if r.follows(position.BOM) {
		r.pos += len(position.BOM)
	}
	switch r.dialect {
	case html:
		r.html()
	case xml:
		r.xml()
	case pug:
		r.pug(len(r.text))
	case mdx:
		r.mdx()
	case astro:
		r.frontMatter()
		fallthrough
	default:
		for r.skipTo("<{") {
			r.markup()
		}
	}
}

// closesItself reports whether a slash at the end of the tag that is being read leaves its element empty.
func (r *reader) closesItself() bool { return r.tree == nil || r.tree.inForeignContent() }

// markup reads what starts with an angle bracket or a brace.
func (r *reader) markup() {
	switch rest := r.text[r.pos:]; {
	case rest[0] == '{' && r.dialect.nestsMarkup():
		r.emit(punctuation, r.pos+1)
		r.codeWithMarkup()
	case rest[0] == '{':
		r.braces()
	case strings.HasPrefix(rest, "<!--"):
		r.emit(comment, r.pos+commentLen(rest))
	case len(rest) > 1 && isLetter(rest[1]) || len(rest) > 2 && rest[1] == '/' && isLetter(rest[2]):
		if r.tree != nil {
			r.htmlElement()
		} else {
			r.componentElement()
		}
	case r.dialect.nestsMarkup() && (strings.HasPrefix(rest, "<>") || strings.HasPrefix(rest, "</>")):
		r.nest(r.emit(punctuation, r.pos+through(rest, ">")) == "</>")
	case len(rest) > 1 && (rest[1] == '!' || rest[1] == '?' || rest[1] == '/'):
		r.emit(comment, r.pos+through(rest, ">"))
	default:
		r.pos++
	}
}

// enter starts on a tag, which a function will read.
func (r *reader) enter(read func(*reader)) {
	r.tag, r.readTag = lex.Span{Start: r.pos}, read
	if r.mayBeVerbatim && r.templates > 0 {
		r.wholeTag()
	}
}

// wholeTag returns the tag that is being read, by reading ahead. It is empty outside a tag.
func (r *reader) wholeTag() lex.Span {
	if r.readTag != nil && r.tag.End == 0 {
		ahead := reader{text: r.text, pos: r.tag.Start, dialect: r.dialect}
		ahead.yield = func(p part) {
			if p.kind == attributeValue && r.mayBeVerbatim && r.templates > 0 && r.text[p.name.Start:p.name.End] == "v-pre" {
				r.verbatimTag = true
			}
		}
		r.readTag(&ahead)
		r.tag.End = min(ahead.pos+1, len(r.text))
	}
	return r.tag
}

func (r *reader) leave() {
	r.yield(part{kind: tagRead, start: r.tag.Start, end: min(r.pos+1, len(r.text))})
	r.tag, r.readTag = lex.Span{}, nil
}

const space = " \t\r\n\f"

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// through returns the length of text up to the end of a mark, or all of it.
func through(text, mark string) int {
	if i := strings.Index(text, mark); i >= 0 {
		return i + len(mark)
	}
	return len(text)
}

func commentLen(text string) int {
	for pos := len("<!"); pos < len(text); pos-- {
		pos += through(text[pos:], "--")
		switch {
		case strings.HasPrefix(text[pos:], ">"):
			return pos + 1
		case strings.HasPrefix(text[pos:], "!>") && pos >= len("<!----"):
			return pos + 2
		case pos == len(text):
			return pos
		}
	}
	return len(text)
}

// skipTo moves to the next of some characters, and reports whether there is one.
func (r *reader) skipTo(characters string) bool {
	r.pos = r.next(r.pos, characters)
	return r.pos < len(r.text)
}

func (r *reader) next(from int, characters string) int {
	if i := strings.IndexAny(r.text[from:], characters); i >= 0 {
		return from + i
	}
	return len(r.text)
}

// until returns where a mark next starts, or the end.
func (r *reader) until(from int, mark string) int {
	if i := strings.Index(r.text[from:], mark); i >= 0 {
		return from + i
	}
	return len(r.text)
}

// endsName is set for the bytes that end the name of a tag or of an attribute.
var endsName = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, '\f': true, '/': true, '>': true}

// nameEnd returns the end of a name, which one more byte may end too.
func (r *reader) nameEnd(pos int, other byte) int {
	for pos < len(r.text) && !endsName[r.text[pos]] && r.text[pos] != other {
		pos++
	}
	return pos
}

// skipBlanks is skip for blanks and one more byte. Most of a page's time goes into its tags.
func (r *reader) skipBlanks(other byte) bool {
	for ; r.pos < len(r.text); r.pos++ {
		if c := r.text[r.pos]; c != other && (c > ' ' || !endsName[c]) {
			return true
		}
	}
	return false
}

func (r *reader) skip(characters string) bool {
	r.pos = len(r.text) - len(strings.TrimLeft(r.text[r.pos:], characters))
	return r.pos < len(r.text)
}

func (r *reader) emit(kind partKind, end int) string {
	start := r.pos
	if !r.skipsPlain || kind != comment && kind != punctuation && kind != name {
		r.yield(part{kind: kind, start: start, end: end})
	}
	r.pos = end
	return r.text[start:end]
}

// tagHead reads a tag up to its last bracket, into head.
func (r *reader) tagHead() {
	head := &r.head
	if *head = (tag{closing: r.text[r.pos+1] == '/'}); head.closing {
		r.emit(punctuation, r.pos+len("</"))
	} else {
		r.emit(punctuation, r.pos+len("<"))
	}
	head.name = r.dialect.fold(r.emit(name, r.nameEnd(r.pos, '>')))
	last := r.pos
	for ; r.skipBlanks('/') && r.text[r.pos] != '>'; last = r.pos {
		if r.dialect.hasBracedValues() && r.text[r.pos] == '{' {
			// <iframe {srcdoc}>
			code := r.braces()
			r.yield(part{kind: attributeValue, form: oneExpression, start: code.Start, end: code.End, name: code})
		} else {
			r.note(r.attribute())
		}
	}
	// The slash of <a href=b/> belongs to the value, unless in a component.
	head.selfClosing = r.text[r.pos-1] == '/' && (r.pos > last || r.dialect != html)
}

// note keeps what an attribute says of its tag. Browsers heed the first of two equal ones, even if it is empty.
func (r *reader) note(attribute, value string) {
	head := &r.head
	switch attribute = r.dialect.fold(attribute); {
	case !head.typed && (attribute == "type" || attribute == "lang" && (r.dialect == vue || r.dialect == svelte)):
		head.language, _, _ = strings.Cut(lower(strings.Trim(value, space)), ";")
		head.typed = true
	case r.document != nil:
		r.document.bind(attribute, value)
	case r.tree != nil:
		head.note(attribute, value)
	}
}

// element reads a whole tag into head, and reports whether it has its end.
func (r *reader) element() bool {
	r.enter((*reader).tagHead)
	r.tagHead()
	if r.leave(); r.pos == len(r.text) {
		return false
	}
	r.emit(punctuation, r.pos+1)
	return true
}

// endTag returns where the end tag of an element that holds raw text starts.
func (r *reader) endTag(tag string) int {
	pos, end := r.next(r.pos, "<"), "/"+tag
	for pos < len(r.text) && !isTag(r.text[pos+1:], end) {
		pos = r.next(pos+1, "<")
	}
	return pos
}

// isTag reports whether text starts with a whole tag name, in any case.
func isTag(text, tag string) bool {
	return len(text) > len(tag) && strings.EqualFold(text[:len(tag)], tag) && strings.IndexByte(space+"/>", text[len(tag)]) >= 0
}

// scriptEnd finds the end tag. After <!-- and <script, the first one does not count.
func (r *reader) scriptEnd() int {
	commented, nested := false, false
	for pos := r.next(r.pos, "<>"); pos < len(r.text); pos = r.next(pos+1, "<>") {
		switch rest := r.text[pos+1:]; {
		case r.text[pos] == '>':
			if strings.HasSuffix(r.text[:pos], "--") {
				commented, nested = false, false
			}
		case strings.HasPrefix(rest, "!--"):
			commented = r.dialect == html
		case isTag(rest, "script"):
			nested = commented
		case isTag(rest, "/script"):
			if !nested {
				return pos
			}
			nested = false
		}
	}
	return len(r.text)
}

func (r *reader) attribute() (attribute, text string) {
	start := r.pos
	attribute = r.emit(name, r.nameEnd(r.pos+1, '='))
	p := part{kind: attributeValue, form: absent, start: r.pos, end: r.pos, name: lex.Span{Start: start, End: r.pos}}
	if r.skipBlanks(' ') && r.text[r.pos] == '=' {
		if r.emit(punctuation, r.pos+1); r.skipBlanks(' ') {
			r.value(&p)
		}
	}
	r.yield(p)
	return attribute, r.text[p.start:p.end]
}

func (r *reader) value(p *part) {
	p.start, p.form = r.pos, bare
	stops, quote := space+">{", r.text[r.pos]
	if quote == '"' || quote == '\'' {
		r.pos++
		if p.start, p.form, stops = r.pos, quoted, `"{`; quote == '\'' {
			stops = "'{"
		}
	}
	if quote == '`' && r.dialect == astro {
		r.emit(expression, r.pos+opaqueLen(r.text[r.pos:]))
		p.form, p.end = oneExpression, r.pos
		return
	}
	// Only Svelte has code inside quotes.
	if r.dialect != svelte && (p.form == quoted || !r.dialect.hasBracedValues()) {
		stops = strings.TrimSuffix(stops, "{")
	}
	var code lex.Span
	for r.skipTo(stops) && r.text[r.pos] == '{' {
		code = r.braces()
	}
	if p.end = r.pos; p.form == quoted && r.pos < len(r.text) {
		r.pos++
	}
	// A tag may close itself right after the brace.
	if after := r.text[max(code.End, p.start):p.end]; code.Start == p.start+len("{") && (after == "}" || after == "}/" && p.form == bare) {
		p.form, p.start, p.end = oneExpression, code.Start, code.End
	} else if code.Start > 0 {
		p.form = computed
	}
}
