package grammar

import "vyred/internal/transducer"

// reservedBeforeRegex are the reserved words, less those that are values.
const reservedBeforeRegex = `await break case catch class const continue debugger default delete do else enum
	export extends finally for function if import in instanceof new return switch throw try typeof var void
	while with yield`

// basicJS is the grammar of string.tokenize, where the token before a slash alone says what it is.
func basicJS() *transducer.Grammar {
	g := transducer.NewGrammar()
	l := newJSLiterals(g, asciiBreak)
	operand, afterValue, property := g.Mode("operand"), g.Mode("after a value"), g.Mode("property")
	name := g.Mode("name")
	brace, hole := g.Bracket(), g.Hole()
	template := l.template(hole, operand, afterValue)

	var blockComment *mode
	for _, m := range []*mode{afterValue, property, operand} {
		blockComment = l.blockComment(m, nil)
		m.On(asciiSpace+`|`+asciiBreak, space)
		m.On(`//`, comment).To(l.lineComment(m))
		m.On(`/\*`, comment).To(blockComment)
	}
	afterValue.On(`/`, operator).To(operand)
	afterValue.Else().To(operand)
	property.On(`[A-Za-z_$]`, ident).To(name)
	property.Else().To(operand)

	endOfName := func(m, next *mode) {
		m.On(`[\w$]`, ident).To(name)
		m.Else().To(next)
	}
	endOfName(name, afterValue)
	keywords{reservedBeforeRegex: operand}.trie(g, operand, afterValue, endOfName)
	operand.On(`[A-Za-z_$]`, ident).To(name)
	l.numbers(operand, afterValue)
	l.strings(operand, afterValue)
	operand.On("`", str).To(template)
	operand.On(`/`, regex).To(l.regexBody(afterValue))
	operand.On(`\.\.\.`, operator)
	operand.On(`\.`, operator).To(property)
	operand.On(`[)\]]`, operator).To(afterValue)
	operand.On(`\{`, operator).Push(brace)
	operand.On(`\}`, operator).In(brace).Pop()
	operand.On(`\}`, str).In(hole).Pop().To(template)
	operand.On(jsPunctuation, operator)
	operand.On(`#`, unknown).To(property)
	operand.On(`[\x80-\xFF]`, unknown).To(afterValue)
	operand.On(`.`, unknown)

	g.Seeds(afterValue, blockComment, template, l.double(afterValue), l.single(afterValue), l.lineComment(operand), l.regexBody(afterValue))
	g.Likely(brace)
	return g
}
