package web

import (
	"hash/fnv"
	"regexp"

	"vyred/internal/lex"
)

const sectionOpen, sectionClose = "<![CDATA[", "]]>"

// html reads a page by HTML's parsing algorithm.
func (r *reader) html() {
	t := newTree(r.reading, len(r.text)-r.pos, r.yield)
	r.tree = t
	for start := r.pos; r.pos < len(r.text); {
		isMarkup := r.skipTo("<") && r.pos+1 < len(r.text)
		if isMarkup {
			c := r.text[r.pos+1]
			isMarkup = isLetter(c) || c == '/' || c == '!' || c == '?'
		}
		if !isMarkup {
			if r.pos = min(r.pos+1, len(r.text)); r.pos < len(r.text) {
				continue
			}
		}
		r.htmlText(start, r.pos, true)
		switch {
		case !isMarkup:
		case r.follows(sectionOpen) && t.allowsSection():
			content := r.section()
			r.htmlText(content.Start, content.End, false)
		default:
			r.markup()
		}
		start = r.pos
	}
	if t.popFrom(min(1, len(t.open)-1)); t.lostAt > 0 && t.matters {
		r.yield(part{kind: tooDeep, start: t.lostAt - 1, end: t.lostAt})
	}
	r.others = t.otherReadings()
}

// section reads CDATA, and returns its content.
func (r *reader) section() lex.Span {
	content := lex.Span{Start: r.pos + len(sectionOpen), End: r.until(r.pos+len(sectionOpen), sectionClose)}
	r.emit(section, min(content.End+len(sectionClose), len(r.text)))
	return content
}

func (r *reader) htmlText(start, end int, escaped bool) {
	if script := r.tree.top().script; script != nil {
		script.gather(start, end, escaped)
	} else if start < end {
		r.tree.text(r.text[start:end])
	}
}

// firstBreak matches the line break that does not count at the start of a pre.
var firstBreak = regexp.MustCompile(`^(?:\r\n?|\n|&NewLine;|&#0*10;|&#[xX]0*[aA];)`)

func (r *reader) htmlElement() {
	if !r.element() {
		return
	}
	t, head := r.tree, r.head
	if !t.pass(&head, r.pos) {
		// Its text is that of its own children, which may have comments and elements between them.
		if e := t.top(); e.name == "script" && e.traits&inSVG != 0 && e.script == nil {
			e.script = &part{kind: script, start: r.pos, end: r.pos, language: head.language}
		} else if !head.closing && (head.name == "pre" || head.name == "listing") {
			r.pos += len(firstBreak.FindString(r.text[r.pos:]))
		}
		return
	}
	content := part{start: r.pos}
	switch head.name {
	case "plaintext":
		r.pos = len(r.text)
	case "script":
		r.pos = r.scriptEnd()
		content.kind, content.end, content.language = script, r.pos, head.language
		r.yield(content)
	case "noscript":
		r.pos = r.endTag(head.name)
		content.kind, content.end = noscript, r.pos
		r.yield(content)
	default:
		r.pos = r.endTag(head.name)
	}
	// The end tag closes this element, whatever else has its name.
	if r.pos < len(r.text) {
		r.element()
	}
}

// note keeps what tree construction asks of an attribute.
func (t *tag) note(attribute, value string) {
	switch {
	case t.name == "annotation-xml" && attribute == "encoding" && !t.encoded:
		value = lower(unescapedValue(value))
		t.encoded, t.encodesHTML = true, value == "text/html" || value == "application/xhtml+xml"
	// A link closes the one before it, so no two are ever compared.
	case t.name != "a" && htmlTraits[t.name]&formatting != 0:
		t.styled = t.styled || t.name == "font" && (attribute == "color" || attribute == "face" || attribute == "size")
		hash := fnv.New64()
		hash.Write(lex.Bytes(attribute))
		hash.Write([]byte{'='})
		hash.Write(lex.Bytes(unescapedValue(value)))
		t.attributes += hash.Sum64()
	}
}
