package web

import (
	"regexp"
	"strings"

	"vyred/internal/lex"
)

// document is the state of a reader of XML. It goes on past errors, at which a browser stops.
type document struct {
	open []xmlElement
	// inert holds the prefixes of the namespaces that have no scripts. The default namespace has the empty one.
	inert map[string]bool
	// shadowed holds what the open elements have changed in inert.
	shadowed []binding
	// defaultsNamespaces says that the doctype gives elements some, so that any may be another than it seems.
	defaultsNamespaces bool
	// hasNames says that the doctype is one for which browsers know HTML's character references.
	hasNames bool
}

type xmlElement struct {
	name     string
	shadowed int
	script   *part
}

type binding struct {
	prefix string
	inert  bool
}

func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }

// bind notes an attribute of the element that is about to open.
func (d *document) bind(attribute, value string) {
	if attribute != "xmlns" && !strings.HasPrefix(attribute, "xmlns:") {
		return
	}
	prefix := strings.TrimPrefix(attribute[len("xmlns"):], ":")
	d.shadowed = append(d.shadowed, binding{prefix, d.inert[prefix]})
	value = strings.Trim(unescapedValue(value), space)
	// SVG with no namespace is meant to be put into a page.
	d.inert[prefix] = value != "" && value != "http://www.w3.org/2000/svg" && value != "http://www.w3.org/1999/xhtml" && !strings.Contains(value, "&")
}

func (d *document) unbind(count int) {
	for ; len(d.shadowed) > count; d.shadowed = d.shadowed[:len(d.shadowed)-1] {
		last := d.shadowed[len(d.shadowed)-1]
		d.inert[last.prefix] = last.inert
	}
}

func (d *document) isScript(name string) bool {
	prefix, ok := strings.CutSuffix(":"+name, ":script")
	return ok && (d.defaultsNamespaces || !d.inert[strings.TrimPrefix(prefix, ":")])
}

func startsName(c byte) bool { return isLetter(c) || c == '_' || c == ':' || c >= 0x80 }

func (r *reader) xml() {
	d := &document{open: make([]xmlElement, 1, 16), inert: map[string]bool{}}
	r.document = d
	for r.pos < len(r.text) {
		script := d.open[len(d.open)-1].script
		text := lex.Span{Start: r.pos, End: r.next(r.pos, "<")}
		switch {
		case r.follows(sectionOpen):
			if content := r.section(); script != nil {
				script.gather(content.Start, content.End, false)
			}
		case r.xmlAside():
		case r.follows("<!DOCTYPE"):
			r.doctype()
		case text.Empty() && r.pos+1 < len(r.text) && (startsName(r.text[r.pos+1]) || r.text[r.pos+1] == '/'):
			r.xmlElement()
		case text.Empty():
			r.others, text.End = asHTML, text.End+1
			fallthrough
		default:
			if r.emit(characters, text.End); script != nil {
				script.gather(text.Start, text.End, true)
			}
		}
	}
	for len(d.open) > 1 {
		r.others = asHTML
		r.closeXML()
	}
}

// xmlAside reads a comment or a processing instruction, if one comes next.
func (r *reader) xmlAside() bool {
	for _, marks := range [...][2]string{{"<!--", "-->"}, {"<?", "?>"}} {
		if r.follows(marks[0]) {
			end := r.until(r.pos+len(marks[0]), marks[1])
			if end == len(r.text) {
				r.others = asHTML
			}
			r.emit(comment, min(end+len(marks[1]), len(r.text)))
			return true
		}
	}
	return false
}

func (r *reader) xmlElement() {
	d := r.document
	e := xmlElement{shadowed: len(d.shadowed)}
	whole := r.element()
	switch e.name = r.head.name; {
	case whole && r.head.selfClosing:
		d.unbind(e.shadowed)
	case whole && r.head.closing && len(d.open) > 1:
		if e.name != d.open[len(d.open)-1].name {
			r.others = asHTML
		}
		r.closeXML()
	// Browsers give up far sooner.
	case !whole, r.head.closing, len(d.open) > maxOpen:
		r.others = asHTML
	default:
		if d.isScript(e.name) {
			e.script = &part{kind: script, start: r.pos, end: r.pos, language: r.head.language}
		}
		d.open = append(d.open, e)
	}
}

func (r *reader) closeXML() {
	d := r.document
	e := d.open[len(d.open)-1]
	d.open = d.open[:len(d.open)-1]
	if d.unbind(e.shadowed); e.script != nil {
		r.yield(*e.script)
	}
}

// namedDoctype matches the public identifiers that the HTML standard lists for XML.
var namedDoctype = regexp.MustCompile(`^-//(?:W3C//DTD (?:XHTML (?:1\.0 (?:Transitional|Strict|Frameset)|Basic 1\.0|` +
	`1\.1(?: plus MathML 2\.0(?: plus SVG 1\.1)?)?)|MathML 2\.0)|WAPFORUM//DTD XHTML Mobile 1\.[012])//EN$`)

// word reads the next word, literal or list in brackets of a declaration. At its end the word is empty.
func (r *reader) word() (word lex.Span, isLiteral bool) {
	if !r.skip(space) || r.follows(">") || r.follows("[") {
		return lex.Span{}, false
	}
	switch start := r.pos; r.text[start] {
	case '"', '\'':
		end := r.next(start+1, r.text[start:start+1])
		r.pos = min(end+1, len(r.text))
		return lex.Span{Start: start + 1, End: end}, true
	case '(':
		r.pos = r.next(start, ")>")
		r.skip(")")
		return lex.Span{Start: start, End: r.pos}, false
	default:
		r.emit(name, r.next(start+1, space+`>["'`))
		return lex.Span{Start: start, End: r.pos}, false
	}
}

// words reads the rest of a declaration.
func (r *reader) words(visit func(at lex.Span, word string, isLiteral bool)) {
	for at, isLiteral := r.word(); at.End > 0; at, isLiteral = r.word() {
		visit(at, r.text[at.Start:at.End], isLiteral)
	}
}

func (r *reader) doctype() {
	start := r.pos
	r.emit(punctuation, r.pos+len("<!"))
	public := false
	r.words(func(_ lex.Span, word string, isLiteral bool) {
		r.document.hasNames = r.document.hasNames || public && isLiteral && namedDoctype.MatchString(word)
		public = word == "PUBLIC"
	})
	if r.follows("[") {
		r.declarations()
	}
	r.yield(part{kind: doctype, start: start, end: min(r.next(r.pos, ">")+1, len(r.text))})
}

// declarations reads those of a doctype, or of a parameter entity.
func (r *reader) declarations() {
	for r.skipTo("<%]") && !r.follows("]") {
		switch {
		case r.xmlAside():
		case r.follows("%"):
			r.emit(parameter, r.pos+max(1, referenceLen(r.text[r.pos:])))
		case r.follows("<!ENTITY"):
			r.emit(punctuation, r.pos+len("<!ENTITY"))
			r.entity()
		case r.follows("<!ATTLIST"):
			r.emit(punctuation, r.pos+len("<!ATTLIST"))
			r.attributeDefaults()
		default:
			r.emit(punctuation, r.pos+1)
			r.words(func(lex.Span, string, bool) {})
		}
	}
}

// entity reads `name "value"` or `% name "value"`. One that is external has no value.
func (r *reader) entity() {
	p, words := part{kind: declaration, form: absent}, 0
	r.words(func(at lex.Span, word string, isLiteral bool) {
		switch {
		case words == 0:
			if p.name = p.name.Union(at); word == "%" {
				return
			}
		case words == 1 && isLiteral:
			p.form, p.start, p.end = quoted, at.Start, at.End
		}
		words++
	})
	r.yield(p)
}

// attributeDefaults reads `element name type "default"...`, and yields each default as if an element had it.
func (r *reader) attributeDefaults() {
	element, _ := r.word()
	r.head = tag{name: r.text[element.Start:element.End]}
	var attribute lex.Span
	r.words(func(at lex.Span, word string, isLiteral bool) {
		switch {
		case isLiteral && !attribute.Empty():
			r.document.defaultsNamespaces = r.document.defaultsNamespaces || strings.HasPrefix(r.text[attribute.Start:], "xmlns")
			r.yield(part{kind: attributeValue, form: quoted, start: at.Start, end: at.End, name: attribute})
			fallthrough
		case word == "#REQUIRED", word == "#IMPLIED":
			attribute = lex.Span{}
		case attribute.Empty():
			attribute = at
		}
	})
}

// referenceLen returns the length of the &name; or %name; that text starts with, or 0.
func referenceLen(text string) int {
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == ';' && i > 1:
			return i + 1
		case !startsName(c) && (i == 1 || c != '-' && c != '.' && (c < '0' || c > '9')):
			return 0
		}
	}
	return 0
}
