package cpuref

import (
	"strings"

	"vyred/ops"
)

const (
	jsDigits      = "0123456789"
	jsLetters     = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$"
	jsPunctuators = "+-*/%=&|^~!<>?:;,.(){}[]"
)

// jsCursor reads the JavaScript tokens whose end depends on no context, and records their classes.
type jsCursor struct {
	// rest is the text that has no class yet.
	rest    string
	classes []ops.Class
	// unicodeBreaks makes U+2028 and U+2029 end a line.
	unicodeBreaks bool
}

func newJSCursor(text []byte, unicodeBreaks bool) jsCursor {
	return jsCursor{string(text), make([]ops.Class, 0, len(text)), unicodeBreaks}
}

// take gives a class to the next n bytes, or to as many as are left.
func (c *jsCursor) take(n int, class ops.Class) {
	n = min(n, len(c.rest))
	for range n {
		c.classes = append(c.classes, class)
	}
	c.rest = c.rest[n:]
}

func (c *jsCursor) at(prefix string) bool { return strings.HasPrefix(c.rest, prefix) }

// has reports whether the byte i places ahead is in the set.
func (c *jsCursor) has(i int, set string) bool {
	return i < len(c.rest) && strings.IndexByte(set, c.rest[i]) >= 0
}

// accept takes the given text if it comes next.
func (c *jsCursor) accept(text string, class ops.Class) bool {
	if !c.at(text) {
		return false
	}
	c.take(len(text), class)
	return true
}

// acceptOne takes one byte if it is in the set.
func (c *jsCursor) acceptOne(set string, class ops.Class) bool {
	if !c.has(0, set) {
		return false
	}
	c.take(1, class)
	return true
}

func (c *jsCursor) takeWhile(set string, class ops.Class) {
	for c.has(0, set) {
		c.take(1, class)
	}
}

// atLineEnd reports whether a line break or the end of the text comes next.
func (c *jsCursor) atLineEnd() bool {
	return c.rest == "" || c.has(0, "\n\r") || c.unicodeBreaks && (c.at("\u2028") || c.at("\u2029"))
}

func (c *jsCursor) lineComment() {
	for !c.atLineEnd() {
		c.take(1, ops.Comment)
	}
}

// blockComment takes a comment from its `/*`, and reports whether it spans lines.
func (c *jsCursor) blockComment() (spansLines bool) {
	c.take(2, ops.Comment)
	for c.rest != "" && !c.accept("*/", ops.Comment) {
		spansLines = spansLines || c.atLineEnd()
		c.take(1, ops.Comment)
	}
	return spansLines
}

// quoted takes a string if one comes next. U+2028 and U+2029 may stand inside it.
func (c *jsCursor) quoted() bool {
	if !c.has(0, `'"`) {
		return false
	}
	quote := c.rest[:1]
	c.take(1, ops.String)
	for c.rest != "" && !c.has(0, "\n\r") && !c.accept(quote, ops.String) {
		switch {
		case c.at("\\\r\n"):
			c.take(3, ops.String)
		case c.at(`\`):
			c.take(2, ops.String)
		default:
			c.take(1, ops.String)
		}
	}
	return true
}

// templateText takes a template's text up to and including a backtick or a `${`, and reports which.
func (c *jsCursor) templateText() (hole bool) {
	for c.rest != "" && !c.accept("`", ops.String) {
		if c.accept("${", ops.String) {
			return true
		}
		c.accept(`\`, ops.String)
		c.take(1, ops.String)
	}
	return false
}

// regex takes a regular expression from its first slash.
func (c *jsCursor) regex() {
	c.take(1, ops.Regex)
	for inSet := false; !c.atLineEnd(); {
		b := c.rest[0]
		c.take(1, ops.Regex)
		switch {
		case b == '\\' && !c.atLineEnd():
			c.take(1, ops.Regex)
		case b == '[' || b == ']':
			inSet = b == '['
		case b == '/' && !inSet:
			c.takeWhile(jsLetters+jsDigits, ops.Regex)
			return
		}
	}
}

func (c *jsCursor) atNumber() bool { return c.has(0, jsDigits) || c.at(".") && c.has(1, jsDigits) }

// number takes a numeric literal if one comes next.
func (c *jsCursor) number() bool {
	if !c.atNumber() {
		return false
	}
	if c.at("0") && c.has(1, "xXoObB") {
		c.take(2, ops.Number)
		c.takeWhile(jsDigits+"abcdefABCDEF_", ops.Number)
		c.accept("n", ops.Number)
		return true
	}
	if c.at("0") && c.has(1, "01234567") {
		c.takeWhile("01234567", ops.Number)
		if !c.has(0, "89") {
			return true // A legacy octal has no fraction.
		}
	}
	c.takeWhile(jsDigits+"_", ops.Number)
	if c.accept("n", ops.Number) {
		return true
	}
	c.accept(".", ops.Number)
	c.takeWhile(jsDigits+"_", ops.Number)
	if c.has(0, "eE") && (c.has(1, jsDigits) || c.has(1, "+-") && c.has(2, jsDigits)) {
		c.take(2, ops.Number)
		c.takeWhile(jsDigits+"_", ops.Number)
	}
	return true
}
