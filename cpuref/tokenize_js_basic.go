package cpuref

import (
	"slices"
	"strings"

	"vyred/ops"
)

// jsWordsBeforeRegex are the reserved words that are not values.
var jsWordsBeforeRegex = strings.Fields(`await break case catch class const continue debugger default delete do
	else enum export extends finally for function if import in instanceof new return switch throw try typeof
	var void while with yield`)

// tokenizeBasicJS is string.tokenize: the token before a slash alone says whether it divides.
func tokenizeBasicJS(text []byte) []ops.Class {
	const (
		other = iota
		value
		dot // The next word is a property, even if it is spelled as a keyword.
	)
	c := newJSCursor(text, false)
	previous := other
	var braces []string // Each is "{" or "${".
	template := func() int {
		c.take(1, ops.String)
		if c.templateText() {
			braces = append(braces, "${")
			return other
		}
		return value
	}
	for c.rest != "" {
		switch {
		case c.acceptOne(" \t\v\f\r\n", ops.Whitespace):
		case c.at("//"):
			c.lineComment()
		case c.at("/*"):
			c.blockComment()
		case c.has(0, jsLetters):
			word := c.rest
			c.takeWhile(jsLetters+jsDigits, ops.Identifier)
			if previous != dot && slices.Contains(jsWordsBeforeRegex, word[:len(word)-len(c.rest)]) {
				previous = other
			} else {
				previous = value
			}
		case c.number(), c.quoted(), c.acceptOne(")]", ops.Operator):
			previous = value
		case c.at("`"):
			previous = template()
		case c.at("/") && previous != value:
			c.regex()
			previous = value
		case c.accept("{", ops.Operator):
			braces, previous = append(braces, "{"), other
		case c.at("}") && len(braces) > 0:
			opener := braces[len(braces)-1]
			braces, previous = braces[:len(braces)-1], other
			if opener == "${" {
				previous = template()
			} else {
				c.take(1, ops.Operator)
			}
		case c.accept("...", ops.Operator):
			previous = other
		case c.accept(".", ops.Operator), c.accept("#", ops.Unknown):
			previous = dot
		case c.acceptOne(jsPunctuators, ops.Operator):
			previous = other
		case c.rest[0] >= 0x80:
			c.take(1, ops.Unknown)
			previous = value
		default:
			c.take(1, ops.Unknown)
			previous = other
		}
	}
	return c.classes
}
