package web

import (
	"strings"

	"vyred/internal/lex"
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
	kind partKind
	form form
	// foreign says that a script lies in SVG, where it has character references.
	foreign    bool
	start, end int
	// name is that of the attribute that a value belongs to.
	name lex.Span
	// language is a script's lang or type, in lower case.
	language string
}

func (p part) span() lex.Span { return lex.Span{Start: p.start, End: p.end} }

// reader splits a page as browsers do, as far as that decides what is code. It is no tokenizer op, because
// whether a tag is a tag depends on the names of those before it.
type reader struct {
	text    string
	pos     int
	dialect dialect
	yield   func(part)
	// foreign counts the open svg and math elements, inside which no element holds raw text, and templates the open
	// template elements.
	foreign, templates int
	// tag is the one that is being read, and readTag what reads it. Its end is 0 until it is asked for.
	tag     lex.Span
	readTag func(*reader)
	verbatim
}

func newReader(text string, d dialect, yield func(part)) *reader {
	return &reader{text: text, dialect: d, yield: yield, verbatim: verbatim{mayBeVerbatim: d == vue && strings.Contains(text, "v-pre")}}
}

func (r *reader) read() {
	stops := "<"
	if r.dialect != html {
		stops = "<{"
	}
	for r.skipTo(stops) {
		r.markup()
	}
}

// markup reads what starts with an angle bracket or a brace.
func (r *reader) markup() {
	switch rest := r.text[r.pos:]; {
	case rest[0] == '{':
		r.braces()
	case strings.HasPrefix(rest, "<!--"):
		r.emit(comment, r.pos+commentLen(rest))
	case len(rest) > 1 && isLetter(rest[1]) || len(rest) > 2 && rest[1] == '/' && isLetter(rest[2]):
		r.element()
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

func (r *reader) skip(characters string) bool {
	r.pos = len(r.text) - len(strings.TrimLeft(r.text[r.pos:], characters))
	return r.pos < len(r.text)
}

func (r *reader) emit(kind partKind, end int) string {
	start := r.pos
	r.yield(part{kind: kind, start: start, end: end})
	r.pos = end
	return r.text[start:end]
}

// tagHead reads a tag up to its last bracket, and returns its name and its lang or type, in lower case.
func (r *reader) tagHead() (tag, language string) {
	if r.text[r.pos+1] == '/' {
		r.emit(punctuation, r.pos+len("</"))
	} else {
		r.emit(punctuation, r.pos+len("<"))
	}
	tag = strings.ToLower(r.emit(name, r.next(r.pos, space+"/>")))
	for typed := false; r.skip(space+"/") && r.text[r.pos] != '>'; {
		if r.dialect == svelte && r.text[r.pos] == '{' {
			// <iframe {srcdoc}>
			code := r.braces()
			r.yield(part{kind: attributeValue, form: oneExpression, start: code.Start, end: code.End, name: code})
		} else if attribute, text := r.attribute(); !typed && (strings.EqualFold(attribute, "type") || strings.EqualFold(attribute, "lang") && r.dialect != html) {
			// Browsers heed the first of two equal attributes, even if it is empty.
			language, _, _ = strings.Cut(strings.ToLower(strings.Trim(text, space)), ";")
			typed = true
		}
	}
	return tag, language
}

func (r *reader) element() {
	closing := r.text[r.pos+1] == '/'
	r.enter(func(r *reader) { r.tagHead() })
	tag, language := r.tagHead()
	if r.leave(); r.pos == len(r.text) {
		r.verbatimTag = false
		return
	}
	empty := r.text[r.pos-1] == '/' && (r.foreign > 0 || r.dialect != html || tag == "svg" || tag == "math")
	r.emit(punctuation, r.pos+1)
	r.pass(tag, closing, empty)
	switch {
	case empty:
	case tag == "template" && closing:
		r.templates = max(0, r.templates-1)
	case tag == "template":
		if r.templates++; r.templates == 1 && r.dialect == vue && (language == "pug" || language == "jade") {
			r.pug(r.endTag(tag))
		}
	case tag == "svg" || tag == "math":
		if r.foreign++; closing {
			r.foreign = max(0, r.foreign-2)
		}
	case closing:
	case tag == "script":
		end := r.scriptEnd()
		r.yield(part{kind: script, start: r.pos, end: end, language: language, foreign: r.foreign > 0})
		r.pos = end
	case r.foreign == 0 && (tag == "style" || r.dialect == html && (tag == "textarea" || tag == "title" || tag == "xmp")):
		r.pos = r.endTag(tag)
	}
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
	attribute = r.emit(name, r.next(r.pos+1, space+"/>="))
	p := part{kind: attributeValue, form: absent, start: r.pos, end: r.pos, name: lex.Span{Start: start, End: r.pos}}
	if r.skip(space) && r.text[r.pos] == '=' {
		if r.emit(punctuation, r.pos+1); r.skip(space) {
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
	if r.dialect != svelte {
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

// braces reads {{ code }} in Vue, and { code } in Svelte, and returns the code.
func (r *reader) braces() lex.Span {
	rest, start := r.text[r.pos:], r.pos
	switch {
	case r.dialect == svelte && strings.HasPrefix(rest, "{/") && len(rest) > 2 && isLetter(rest[2]):
		r.emit(punctuation, r.pos+through(rest, "}"))
		start = r.pos
	case r.dialect == svelte:
		start += len(r.emit(punctuation, r.pos+1))
		r.emit(expression, r.pos+balancedLen(rest[1:]))
	case strings.HasPrefix(rest, "{{") && !r.isVerbatim():
		start += len(r.emit(punctuation, r.pos+2))
		r.emit(expression, r.pos+len(strings.TrimSuffix(rest[2:2+through(rest[2:], "}}")], "}}")))
	default:
		r.pos++
	}
	return lex.Span{Start: start, End: r.pos}
}

// balancedLen returns the length of code up to the first brace that it does not open.
func balancedLen(code string) int {
	for i, depth := 0, 0; i < len(code); i++ {
		switch code[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		default:
			i += opaqueLen(code[i:]) - 1
		}
	}
	return len(code)
}

// opaqueLen returns the length of the string or block comment that code starts with, or else 1.
func opaqueLen(code string) int {
	switch quote := code[0]; {
	case strings.HasPrefix(code, "/*"):
		return through(code, "*/")
	case quote == '"' || quote == '\'' || quote == '`':
		i := 1
		for ; i < len(code) && code[i] != quote && (quote == '`' || code[i] != '\n'); i++ {
			if code[i] == '\\' {
				i++
			}
		}
		return min(i+1, len(code))
	}
	return 1
}
