package web

import "strings"

type partKind uint8

const (
	comment partKind = iota
	punctuation
	name
	attributeValue // An attribute's value, less any quotes.
	script         // The content of a script element.
	expression     // Code in a template's braces.
)

// part is a piece of a page other than its text.
type part struct {
	kind       partKind
	start, end int
	// attribute names the one that a value belongs to, in lower case.
	attribute string
	quoted    bool
	// language is a script's lang or type, in lower case. foreign says that it lies in SVG, where it has
	// character references.
	language string
	foreign  bool
}

// reader splits a page as browsers do, as far as that decides what is code. It is no tokenizer op, because
// whether a tag is a tag depends on the names of those before it.
type reader struct {
	text    string
	pos     int
	dialect dialect
	yield   func(part)
	// foreign counts the open svg and math elements, inside which no element holds raw text.
	foreign int
}

func read(text string, d dialect, yield func(part)) {
	r := reader{text: text, dialect: d, yield: yield}
	stops := "<"
	if d != html {
		stops = "<{"
	}
	for r.skipTo(stops) {
		switch rest := text[r.pos:]; {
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

func (r *reader) element() {
	closing := r.text[r.pos+1] == '/'
	if closing {
		r.emit(punctuation, r.pos+2)
	} else {
		r.emit(punctuation, r.pos+1)
	}
	tag, language := strings.ToLower(r.emit(name, r.next(r.pos, space+"/>"))), ""
	for r.skip(space+"/") && r.text[r.pos] != '>' {
		if r.dialect == svelte && r.text[r.pos] == '{' {
			r.braces()
		} else if attribute, text := r.attribute(); language == "" && (attribute == "type" || attribute == "lang" && r.dialect != html) {
			// Browsers heed the first of two equal attributes, even if it is empty.
			language = strings.ToLower(strings.Trim(text, space)) + ";"
		}
	}
	if r.pos == len(r.text) {
		return
	}
	empty := r.text[r.pos-1] == '/' && (r.foreign > 0 || r.dialect != html || tag == "svg" || tag == "math")
	r.emit(punctuation, r.pos+1)
	switch {
	case empty:
	case tag == "svg" || tag == "math":
		if r.foreign++; closing {
			r.foreign = max(0, r.foreign-2)
		}
	case closing:
	case tag == "script":
		language, _, _ = strings.Cut(language, ";")
		end := r.scriptEnd()
		r.yield(part{kind: script, start: r.pos, end: end, language: language, foreign: r.foreign > 0})
		r.pos = end
	case r.foreign == 0 && (tag == "style" || r.dialect == html && (tag == "textarea" || tag == "title" || tag == "xmp")):
		for r.skipTo("<") && !isTag(r.text[r.pos+1:], "/"+tag) {
			r.pos++
		}
	}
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
	attribute = strings.ToLower(r.emit(name, r.next(r.pos+1, space+"/>=")))
	if !r.skip(space) || r.text[r.pos] != '=' {
		return attribute, ""
	}
	if r.emit(punctuation, r.pos+1); !r.skip(space) {
		return attribute, ""
	}
	p, stops := part{kind: attributeValue, start: r.pos, attribute: attribute}, space+">"
	if quote := r.text[r.pos : r.pos+1]; quote == `"` || quote == "'" {
		r.pos++
		p.start, p.quoted, stops = r.pos, true, quote
	}
	if r.dialect == svelte {
		stops += "{"
	}
	interpolated := false
	for r.skipTo(stops) && r.text[r.pos] == '{' {
		r.braces()
		interpolated = true
	}
	if p.end = r.pos; !interpolated {
		r.yield(p)
	}
	if p.quoted && r.pos < len(r.text) {
		r.pos++
	}
	return attribute, r.text[p.start:p.end]
}

// braces reads {{ code }} in Vue, and { code } in Svelte.
func (r *reader) braces() {
	rest := r.text[r.pos:]
	switch {
	case r.dialect == svelte && strings.HasPrefix(rest, "{/") && len(rest) > 2 && isLetter(rest[2]):
		r.emit(punctuation, r.pos+through(rest, "}"))
	case r.dialect == svelte:
		r.emit(punctuation, r.pos+1)
		r.emit(expression, r.pos+balancedLen(rest[1:]))
	case strings.HasPrefix(rest, "{{"):
		r.emit(punctuation, r.pos+2)
		r.emit(expression, r.pos+len(strings.TrimSuffix(rest[2:2+through(rest[2:], "}}")], "}}")))
	default:
		r.pos++
	}
}

// balancedLen returns the length of code up to the first brace that it does not open.
func balancedLen(code string) int {
	for i, depth := 0, 0; i < len(code); i++ {
		switch c := code[i]; c {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		case '/':
			if strings.HasPrefix(code[i:], "/*") {
				i += through(code[i:], "*/") - 1
			}
		case '"', '\'', '`':
			for i++; i < len(code) && code[i] != c && (c == '`' || code[i] != '\n'); i++ {
				if code[i] == '\\' {
					i++
				}
			}
		}
	}
	return len(code)
}
