package web

import (
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lex"
)

// These read a template in Pug. Its own code runs when the component is built, and what it gives is Vue's HTML.

const lineBreaks = "\r\n"

// pugControls are the keywords that code follows.
var pugControls = engine.WordSet("if unless each for while case when")

// within reads up to an offset as if the text ended there.
func (r *reader) within(end int, read func()) {
	text := r.text
	r.text = text[:end]
	read()
	r.text, r.pos = text, end
}

func (r *reader) pug(end int) {
	r.yield(part{kind: pugTemplate, start: r.pos, end: end})
	r.within(end, func() {
		verbatimIndent := 0
		for last := r.pos; r.skip(space); last = r.pos {
			indent := indentAfter(r.text[last:r.pos])
			if r.verbatimBlock = r.verbatimBlock && indent > verbatimIndent; !r.verbatimBlock {
				verbatimIndent = indent
			}
			r.emit(pugLine, r.pos)
			for r.pugStatement(indent) {
				r.skip(" \t")
			}
			r.pos = r.lineEnd()
		}
	})
	r.verbatim = verbatim{mayBeVerbatim: r.mayBeVerbatim}
}

// indentAfter returns the indentation of what follows some blanks and line breaks.
func indentAfter(gap string) int { return len(gap) - strings.LastIndexAny(gap, lineBreaks) - 1 }

func (r *reader) lineEnd() int { return r.next(r.pos, lineBreaks) }

// blockEnd returns the end of this line and of those after it that are indented more.
func (r *reader) blockEnd(indent int) int {
	for end := r.lineEnd(); ; {
		start := len(r.text) - len(strings.TrimLeft(r.text[end:], space))
		if start == len(r.text) || indentAfter(r.text[end:start]) <= indent {
			return end
		}
		end = r.next(start, lineBreaks)
	}
}

// follows reports whether some text comes next.
func (r *reader) follows(text string) bool { return strings.HasPrefix(r.text[r.pos:], text) }

// endsLine reports whether only blanks follow an offset on its line.
func (r *reader) endsLine(from int) bool {
	rest := strings.TrimLeft(r.text[from:], " \t")
	return rest == "" || rest[0] == '\r' || rest[0] == '\n'
}

// pugStatement reads one statement, and reports whether a colon puts another on its line.
func (r *reader) pugStatement(indent int) (more bool) {
	word := r.pos
	for word < len(r.text) && isLetter(r.text[word]) {
		word++
	}
	switch keyword := r.text[r.pos:word]; {
	case r.follows("//"):
		r.emit(comment, r.blockEnd(indent))
	// - const list = [1, 2]
	case r.follows("-"):
		if r.emit(punctuation, r.pos+1); r.endsLine(r.pos) {
			r.emit(expression, r.blockEnd(indent))
		} else {
			r.emit(expression, r.lineEnd())
		}
	// :markdown
	case r.follows(":"):
		r.pugText(r.blockEnd(indent))
	case keyword == "else":
		r.emit(name, word)
		return true
	// when "bio": p(v-html="bio")
	case keyword == "when" && strings.HasPrefix(r.text[word:], " "):
		r.emit(name, word)
		r.emit(expression, r.pos+codeLen(r.text[r.pos:], lineBreaks+":"))
		return r.expands()
	case pugControls[keyword] && word < len(r.text) && strings.IndexByte(" \t(", r.text[word]) >= 0:
		r.emit(name, word)
		r.emit(expression, r.lineEnd())
	default:
		return r.pugElement(indent)
	}
	return false
}

// expands reads the colon that puts a further statement on a line, if that comes next.
func (r *reader) expands() bool {
	return r.follows(":") && r.emit(punctuation, r.pos+1) != ""
}

func (r *reader) pugElement(indent int) (more bool) {
	tag := r.pugTag()
	r.verbatimBlock, r.verbatimTag = r.verbatimBlock || r.verbatimTag, false
	if r.expands() {
		return true
	}
	isBlock := r.follows(".") && r.endsLine(r.pos+1)
	end := r.lineEnd()
	if isBlock {
		r.emit(punctuation, r.pos+1)
		end = r.blockEnd(indent)
	}
	switch {
	case !isBlock && r.pugOutput(func() int { return end }):
	case tag == "script":
		r.emit(script, end)
	default:
		r.pugText(end)
	}
	return false
}

// pugOutput reads `= code` or `!= code` if that comes next. It asks for the end of the code once past the operator.
func (r *reader) pugOutput(end func() int) bool {
	switch {
	case r.follows("!="):
		r.unescaped(len("!="), end)
	case r.follows("="):
		r.emit(punctuation, r.pos+1)
		r.emit(expression, end())
	default:
		return false
	}
	return true
}

func (r *reader) unescaped(operatorLen int, end func() int) {
	operator := lex.Span{Start: r.pos, End: r.pos + operatorLen}
	r.emit(punctuation, operator.End)
	r.pos = end()
	r.yield(part{kind: unescaped, start: operator.End, end: r.pos, name: operator})
}

// pugText reads text up to an offset. It may hold HTML, Vue's braces, and Pug's own #{code}, !{code} and #[tag].
func (r *reader) pugText(end int) {
	codeEnd := func() int { return r.pos + codeLen(r.text[r.pos:], "") }
	r.within(end, func() {
		for r.skipTo(`<{#!\`) {
			switch {
			case r.follows(`\#{`) || r.follows(`\!{`) || r.follows(`\#[`):
				r.pos += len(`\#`)
			case r.follows("#{"):
				r.emit(punctuation, r.pos+len("#{"))
				r.emit(expression, codeEnd())
			case r.follows("!{"):
				r.unescaped(len("!{"), codeEnd)
			case r.follows("#["):
				r.emit(punctuation, r.pos+len("#["))
				r.pugTag()
				r.verbatimTag = false
				r.pugOutput(codeEnd)
			case r.follows("<") || r.follows("{"):
				r.markup()
			default:
				r.pos++
			}
		}
	})
}

// pugTag reads the name of an element, its classes and its attributes, of which there may be none, and returns the name.
func (r *reader) pugTag() string {
	r.head = tag{}
	r.enter(func(r *reader) { r.pugHead() })
	defer r.leave()
	return r.pugHead()
}

func (r *reader) pugHead() (tag string) {
	isName := func(i int) bool { return i < len(r.text) && (blob.IsWord(r.text[i]) || r.text[i] == '-') }
	// The first brackets of +card(title) and of &attributes(all) hold code.
	for start, takesCode := r.pos, false; r.pos < len(r.text); {
		switch c := r.text[r.pos]; {
		case r.follows("#{") && r.pos == start:
			r.emit(punctuation, r.pos+len("#{"))
			r.emit(expression, r.pos+codeLen(r.text[r.pos:], ""))
			r.emit(punctuation, min(r.pos+len("}"), len(r.text)))
		case isName(r.pos) || strings.IndexByte(".#:+&", c) >= 0 && isName(r.pos+1):
			first, end := r.pos == start, r.pos+1
			for isName(end) {
				end++
			}
			if word := r.emit(name, end); first {
				tag, r.head.name = word, word
			}
			takesCode = c == '+' || c == '&'
		case c == '(':
			if r.emit(punctuation, r.pos+1); takesCode {
				r.emit(expression, r.pos+codeLen(r.text[r.pos:], ""))
			}
			for takesCode = false; r.skip(space+",") && r.text[r.pos] != ')'; {
				r.pugAttribute()
			}
			r.emit(punctuation, min(r.pos+len(")"), len(r.text)))
		default:
			return tag
		}
	}
	return tag
}

func (r *reader) pugAttribute() {
	p := part{kind: attributeValue, form: absent}
	// p(":innerHTML"="bio")
	if r.follows(`"`) || r.follows("'") {
		end := r.pos + opaqueLen(r.text[r.pos:])
		if p.name = (lex.Span{Start: r.pos + 1, End: end - 1}); p.name.Empty() {
			p.name = lex.Span{Start: r.pos, End: end}
		}
		r.emit(name, end)
	} else {
		p.name = lex.Span{Start: r.pos, End: r.next(r.pos+1, space+",!=)")}
		r.emit(name, p.name.End)
	}
	p.start, p.end = r.pos, r.pos
	if r.skip(space); r.follows("=") || r.follows("!=") {
		r.emit(punctuation, r.pos+through(r.text[r.pos:], "="))
		r.skip(space)
		p.start, p.end, p.form = r.pos, r.pos+pugValueLen(r.text[r.pos:]), computed
		if code := r.text[p.start:p.end]; isOneString(code) {
			r.pos, p.start, p.end, p.form = p.end, p.start+1, p.end-1, pugString
		} else {
			r.emit(expression, p.end)
		}
	}
	r.yield(p)
}

func isOneString(code string) bool {
	return len(code) >= len(`""`) && code[0] != '/' && opaqueLen(code) == len(code) && code[len(code)-1] == code[0] &&
		(code[0] != '`' || !strings.Contains(code, "${"))
}

// pugValueLen returns the length of an attribute's value. Blanks end it unless an operator stands beside them.
func pugValueLen(code string) int {
	const operators = "+-*/%?&|=<>"
	for start := 0; ; {
		end := start + codeLen(code[start:], space+",")
		next := strings.TrimLeft(code[end:], space)
		if start = len(code) - len(next); end == 0 || start == end || next == "" {
			return end
		}
		if strings.IndexByte(operators+":", code[end-1]) < 0 && strings.IndexByte(operators, next[0]) < 0 && !strings.HasPrefix(next, ": ") {
			return end
		}
	}
}

// codeLen returns the length of code up to the first bracket that it does not open, or the first of some characters outside its own.
func codeLen(code, stops string) int {
	for i, depth := 0, 0; i < len(code); i++ {
		switch c := code[i]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			if depth--; depth < 0 {
				return i
			}
		case depth == 0 && strings.IndexByte(stops, c) >= 0:
			return i
		default:
			i += opaqueLen(code[i:]) - 1
		}
	}
	return len(code)
}
