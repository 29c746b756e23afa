package grammar

import (
	"strings"

	"vyred/internal/transducer"
)

const (
	rustSpace     = `[ \t-\r]`
	rustNextLine  = `\xC2\x85`
	rustWideSpace = `\xE2\x80[\x8E\x8F\xA8\xA9]`
	// rustAttribute is what makes `#!` the start of an inner attribute, and not of a hashbang.
	rustAttribute = `(?:` + rustSpace + `|//[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*\[`
	// rustPlainHashes is the most hashes of a raw string that have a mode of their own. More go on the stack.
	rustPlainHashes = 3
)

// rust is the grammar of string.tokenize_rust. Only nested comments and long raw delimiters use the stack.
func rust() *transducer.Grammar {
	l, first := newLexicon()
	code, name := l.Mode("code"), l.Mode("name")
	lineComment, blockComment := l.upTo(lineFeed, code), rustComment(l, code)
	first.On(`#`, operator).Before(`!` + rustAttribute).To(code)
	first.On(`#!`, comment).To(lineComment)
	first.Else().To(code)

	// A name right after a literal is its suffix, and never the prefix of another.
	suffix := name
	name.At(rustNextLine + `|` + rustWideSpace).To(code)
	name.On(wordPart, ident)
	name.Else().To(code)

	code.On(rustSpace, space)
	code.On(rustNextLine, space)
	code.On(rustWideSpace, space)
	code.On(`//`, comment).To(lineComment)
	code.On(`/\*`, comment).To(blockComment)

	double := l.quoted(quoting{closer: `"`}, suffix)
	l.Words("b", "c", "r", "br", "cr")
	code.On(`"`, str).To(double)
	code.On(`[bc]"`, str).To(double)
	var raws []*mode
	for n := range rustPlainHashes + 1 {
		hashes := strings.Repeat("#", n)
		raws = append(raws, l.raw(`"`+hashes, suffix))
		code.On(`r`+hashes+`"`, str).To(raws[n])
		code.On(`[bc]r`+hashes+`"`, str).To(raws[n])
	}
	manyHashes, long := strings.Repeat("#", rustPlainHashes+1), rustLongRaw(l, code, suffix)
	code.On(`r`, str).Before(manyHashes).To(long)
	code.On(`[bc]r`, str).Before(manyHashes).To(long)
	code.On(`r#`, ident).Before(wordStart).To(name)

	character := l.quoted(quoting{closer: `'`, cut: lineFeed}, suffix)
	code.On(`b'`, str).To(character)
	code.On(`'`, str).Before(`(?:\w|[\xC0-\xFF][\x80-\xBF]{1,3})'`).To(character)
	code.On(`'`, ident).Before(wordStart).To(name)
	code.On(`'`, str).To(character)

	code.On(wordStart, ident).To(name)
	l.numbers(code, numerals{notPoint: `\.|` + wordStart}, l.run(`\w`, number, code))
	code.On(`[-+*/%&|^~!<>=:;,.(){}\[\]#$?@]`, operator)
	code.On(`.`, unknown)

	l.Seeds(code, lineComment, blockComment, double, raws[0], raws[1])
	return l.Grammar
}

// rustComment returns the mode inside a block comment. Each comment within it is a frame.
func rustComment(l lexicon, next *mode) *mode {
	body, inner := l.Literal("block comment"), l.Hole()
	body.On(`/\*`, comment).Push(inner)
	body.On(`\*/`, comment).In(inner).Pop()
	body.On(`\*/`, comment).To(next)
	body.On(`.`, comment)
	return body
}

// rustLongRaw returns the mode at the hashes of a raw string, which are remembered as a label.
func rustLongRaw(l lexicon, code, suffix *mode) *mode {
	label := l.Label(`#`)
	start, opening := l.Mode("long raw string"), l.Mode("opening hashes")
	body, quote, surplus := l.Literal("long raw"), l.Literal("long raw quote"), l.Literal("long raw hashes")
	start.Else().Remember().To(opening)
	opening.On(`#`, str)
	opening.On(`"`, str).To(body)
	opening.Else().To(l.forget(label, code))

	body.On(`"`, str).To(quote)
	body.On(`.`, str)
	quote.At(`#`).Recalled().To(l.run(`#`, str, l.forget(label, suffix)))
	quote.Else().To(surplus)

	// Too many hashes close the string too: some tail of their run is the label. The compiler takes
	// 255 at most, so no longer tail is tried, which keeps the time linear.
	surplus.On(`#`, str).Before(`#{255}`)
	surplus.At(`#`).Recalled().To(l.run(`#`, str, l.forget(label, code)))
	surplus.On(`#`, str)
	surplus.Else().To(body)
	return start
}
