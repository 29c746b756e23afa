package grammar

import "vyred/internal/transducer"

// golang is the grammar of string.tokenize_go. It needs no stack.
func golang() *transducer.Grammar {
	l, first := newLexicon()
	code, decimal, hex := l.Mode("code"), l.Mode("decimal"), l.Mode("hexadecimal")
	first.Else().To(code)

	lineComment, blockComment := l.upTo(lineFeed, code), l.slashStar(code)
	double, raw := l.quoted(quoting{closer: `"`, cut: lineFeed}, code), l.raw("`", code)
	code.On(`[ \t\r\n]`, space)
	code.On(wordStart, ident).To(l.run(wordPart, ident, code))
	code.On(`0[xX]`, number).To(hex)
	code.On(`\d`, number).To(decimal)
	code.On(`\.`, number).Before(`\d`).To(decimal)
	code.On(`//`, comment).To(lineComment)
	code.On(`/\*`, comment).To(blockComment)
	code.On(`"`, str).To(double)
	code.On(`'`, str).To(l.quoted(quoting{closer: `'`, cut: lineFeed}, code))
	code.On("`", str).To(raw)
	code.On(`[-+*/%&|^~!<>=:;,.(){}\[\]]`, operator)
	code.On(`.`, unknown)

	// No valid program has a name or a second point right after a number.
	decimal.On(`[eE][-+]`, number)
	hex.On(`[pP][-+]`, number)
	for _, m := range []*mode{decimal, hex} {
		m.On(`[\w.]`, number)
		m.Else().To(code)
	}

	l.Seeds(code, lineComment, blockComment, double, raw)
	return l.Grammar
}
