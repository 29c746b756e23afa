package cpuref

import (
	"regexp"
	"strings"

	"vyred/ops"
)

// jsArrowHead matches from the `<` of `<T>(x) => y` to a `=>` that comes outside braces, before any tag ends.
const jsArrowHead = `^<\s*[A-Z_$][\w$]*((\s+extends\s+|:)[\w$]+)?\s*>\s*\(` +
	`([^<{}/=]|<[^/{}]|/[^>{}]|=[^>"'{]|="[^"]*"|='[^']*'|[</=]?\{([^{}]|\{([^{}]|\{[^{}]*\})*\})*\})*=>`

var (
	jsGenericArrow = regexp.MustCompile(jsArrowHead)
	jsArrowAsText  = regexp.MustCompile(jsArrowHead + `([^<{}]|\{[^{}]*\})*</[A-Z_$]`)

	jsConstParameter = regexp.MustCompile(`^const\s+[\w$]+\s*([,>]|extends\s)`)
	jsConstraint     = regexp.MustCompile(`^extends(\s+[^\s=>/]|[-({['"\x60])`)
	jsTwoAttributes  = regexp.MustCompile(`^extends\s+[\w$-]+\s*(/[\s>]|>\s*[^\s(/])`)
	jsNamespacedName = regexp.MustCompile(`^:([\w$-]+>|\s*[\w$-]+(\s*(/|\{|>[^(])|\s+[A-Za-z_$]))`)
)

func (l *jsLexer) atGenericArrow() bool { return l.sees(jsGenericArrow) && !l.sees(jsArrowAsText) }

// asTypeParameters revises what the last `<` opened.
func (l *jsLexer) asTypeParameters() {
	*l.top() = jsFrame{kind: jsAngle, then: jsAtOperand}
	l.place = jsInsideType
}

// rootTag follows a `<` that stands for an operand.
func (l *jsLexer) rootTag() {
	switch {
	case l.typescript && l.sees(jsConstParameter):
		l.asTypeParameters()
	case !l.name(jsAtRootTagName):
		l.place = jsAtAttribute
	}
}

func (l *jsLexer) rootTagName() {
	bounded := l.at(":") && !l.sees(jsNamespacedName)
	if l.typescript {
		bounded = l.sees(jsConstraint) && !l.sees(jsTwoAttributes)
	}
	if l.place = jsAtAttribute; bounded || l.has(0, ",=") {
		l.asTypeParameters()
	}
}

// childTag follows a `<` in an element's text.
func (l *jsLexer) childTag() {
	if !l.sign(jsAtTagEnd, "/") {
		l.push(jsElement, jsAtChildTag)
		l.place = jsAtAttribute
	}
}

// children takes an element's text and the `<` or `{` after it.
func (l *jsLexer) children() {
	n := strings.IndexAny(l.rest, "<{")
	if n < 0 {
		n = len(l.rest)
	}
	l.take(n, ops.Text)
	if !l.sign(jsAtChildTag, "<") && l.sign(jsAtOperand, "{") {
		l.push(jsChildHole, 0)
	}
}

// tagName takes a piece of a name such as `svg:font-face` or `A.B`.
func (l *jsLexer) tagName() bool {
	return l.name(l.place) || l.acceptOne(jsDigits+"-", ops.Identifier) || l.sign(l.place, ".", ":")
}

func (l *jsLexer) attribute() {
	switch {
	case l.tagName(), l.sign(jsAtAttributeValue, "="), l.sign(jsAtTagEnd, "/"):
	case l.sign(jsAtOperand, "{"):
		l.push(jsAttributeHole, jsAtAttribute)
	case l.at("<"):
		l.openAngle(jsAtAttribute)
	case l.accept(">", ops.Operator):
		l.children()
	default:
		l.abandonTag()
	}
}

func (l *jsLexer) attributeValue() {
	l.place = jsAtAttribute
	if l.has(0, `'"`) {
		quote := l.rest[:1]
		value, _, _ := strings.Cut(l.rest[1:], quote)
		l.take(len(value)+2, ops.String)
	} else if l.accept("<", ops.Operator) {
		l.push(jsElement, jsAtAttribute)
	}
}

// tagEnd follows the slash of a closing or self-closing tag.
func (l *jsLexer) tagEnd() {
	if l.tagName() {
		return
	}
	if l.at(">") {
		l.dropNotes()
	}
	if !l.in(jsElement) || !l.sign(l.top().then, ">") {
		l.abandonTag()
		return
	}
	if l.pop(); l.place == jsAtChildTag {
		l.children()
	}
}

// abandonTag reads on as code, at a token that no tag can hold.
func (l *jsLexer) abandonTag() {
	if l.in(jsElement) {
		l.pop()
	}
	l.place = jsAtOperand
}
