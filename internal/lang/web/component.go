package web

import (
	"strings"

	"vyred/internal/lex"
)

// component is the state of a reader for the files that a compiler parses, and no browser.
type component struct {
	// foreign counts the open svg and math elements, inside which no element holds raw text, templates the open
	// template elements, and depth all of them.
	foreign, templates, depth int
	// nesting counts the expressions around the markup that is being read.
	nesting int
	verbatim
}

func (c *component) nest(closing bool) {
	if closing {
		c.depth--
	} else {
		c.depth++
	}
}

func (r *reader) componentElement() {
	if !r.element() {
		r.verbatimTag = false
		return
	}
	tag, language, closing := r.head.name, r.head.language, r.head.closing
	if r.pass(tag, closing, r.head.selfClosing); r.head.selfClosing || voidElements[tag] {
		return
	}
	switch r.nest(closing); {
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
		r.componentScript(language)
	case r.foreign == 0 && tag == "style" && r.dialect != mdx:
		r.pos = r.endTag(tag)
	}
}

func (r *reader) componentScript(language string) {
	p := part{kind: script, start: r.pos, end: r.scriptEnd(), language: language}
	switch r.pos = p.end; {
	case r.dialect == astro && language == "":
		p.language = "ts"
	case r.dialect == mdx:
		p.start, p.end = insideBracedString(r.text, p.start, p.end)
	case r.foreign > 0:
		p.gather(p.start, p.end, true)
	}
	r.yield(p)
}

// braces reads {{ code }} in Vue, and { code } in the others, and returns the code.
func (r *reader) braces() lex.Span {
	rest, start := r.text[r.pos:], r.pos
	switch {
	case r.dialect == svelte && strings.HasPrefix(rest, "{/") && len(rest) > 2 && isLetter(rest[2]):
		r.emit(punctuation, r.pos+through(rest, "}"))
		start = r.pos
	case r.dialect.hasBracedValues():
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
