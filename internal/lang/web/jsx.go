package web

import (
	"regexp"
	"strings"

	"vyred/internal/blob"
)

// These read Astro and MDX, in which code and markup hold one another.

// maxNesting is how many expressions deep markup is followed.
const maxNesting = 200

// commentOrOpaqueLen is opaqueLen, and also knows line comments.
func commentOrOpaqueLen(code string) int {
	if strings.HasPrefix(code, "//") {
		if end := strings.IndexAny(code, lineBreaks); end >= 0 {
			return end
		}
		return len(code)
	}
	if code[0] == '\\' {
		return min(len(`\/`), len(code))
	}
	return opaqueLen(code)
}

// codeWithMarkup reads code up to the first brace that it does not open, and the elements in it.
func (r *reader) codeWithMarkup() {
	if r.nesting++; r.nesting > maxNesting {
		r.yield(part{kind: tooDeep, start: r.pos - 1, end: r.pos})
		r.emit(expression, r.pos+balancedLen(r.text[r.pos:]))
		r.nesting--
		return
	}
	p := part{kind: expression, start: r.pos}
	start, depth, atOperand := r.pos, 0, true
	for r.skip(space) && (depth > 0 || r.text[r.pos] != '}') {
		switch rest := r.text[r.pos:]; {
		// items.map((item) => <li>{item}</li>)
		case atOperand && len(rest) > 1 && rest[0] == '<' && (isLetter(rest[1]) || rest[1] == '>' || rest[1] == '!'):
			p.pieces = append(p.pieces, piece{start: int32(start), end: int32(r.pos)})
			outside := r.depth
			for r.markup(); r.depth > outside && r.skipTo("<{"); {
				r.markup()
			}
			start = r.pos
		case blob.IsWord(rest[0]):
			length := len(rest) - len(strings.TrimLeftFunc(rest, func(c rune) bool { return c < 0x80 && blob.IsWord(byte(c)) }))
			r.pos, atOperand = r.pos+length, rest[:length] == "return"
		default:
			length := commentOrOpaqueLen(rest)
			switch rest[0] {
			case '{':
				depth++
			case '}':
				depth--
			}
			if r.pos += length; rest[0] != '/' || length == 1 {
				atOperand = strings.IndexByte("([{,;:?=>&|", rest[0]) >= 0
			}
		}
	}
	if p.end = r.pos; p.pieces != nil {
		p.pieces = append(p.pieces, piece{start: int32(start), end: int32(r.pos)})
	}
	r.yield(p)
	r.nesting--
}

const fence = "---"

// frontMatter reads the script at the top of an Astro component, before which only comments and text may stand.
func (r *reader) frontMatter() {
	for r.skipTo("<{-") && !r.follows(fence) {
		switch {
		case r.follows("<!"):
			r.markup()
		case r.follows("-"):
			r.pos++
		default:
			return
		}
	}
	if r.pos == len(r.text) {
		return
	}
	r.emit(punctuation, r.pos+len(fence))
	p := part{kind: script, start: r.pos, language: "ts"}
	for r.skipTo("-/\\\"'`") && (!r.follows(fence) || !r.endsLine(r.pos+len(fence)) && !strings.Contains(lineBreaks, r.text[r.pos-1:r.pos])) {
		r.pos += commentOrOpaqueLen(r.text[r.pos:])
	}
	p.end = r.pos
	r.yield(p)
	r.emit(punctuation, min(r.pos+len(fence), len(r.text)))
}

// bracedString matches the content of <script>{`code`}</script>.
var bracedString = regexp.MustCompile("(?s)^\\s*\\{\\s*[`\"'](.*)[`\"']\\s*\\}\\s*$")

func insideBracedString(text string, start, end int) (int, int) {
	if found := bracedString.FindStringSubmatchIndex(text[start:end]); found != nil {
		return start + found[2], start + found[3]
	}
	return start, end
}
