package grammar

import "vyred/internal/transducer"

const (
	javaNameStart = `[A-Za-z_$\x80-\xFF]`
	// The control characters here are ignored within a name.
	javaNamePart = `[\w$\x00-\x08\x0E-\x1B\x7F-\xFF]`
)

// java is the grammar of string.tokenize_java. Its rules are over characters, each of which may be written
// as a Unicode escape, so they take one character at a time. It needs no stack.
func java() *transducer.Grammar {
	l, first := newLexicon()
	j := &javaChars{lexicon: l}
	code := j.state(l.Mode("code"))
	inCode := func(name string) *javaState { return j.state(l.Mode(name)).otherwise(code) }
	inLiteral := func(name string) *javaState { return j.state(l.Literal(name)) }
	first.Else().To(code.mode)

	name, slash := inCode("name"), inCode("/")
	zero, decimal, hex := j.state(l.Mode("0")), inCode("decimal"), inCode("hexadecimal")
	line, block, star := inLiteral("line comment"), inLiteral("block comment"), inLiteral("block comment star")
	opened, empty := inLiteral(`opening "`), inCode(`""`)
	double, single, textBlock := inLiteral(`"`), inLiteral(`'`), inLiteral(`"""`)

	code.on(`[ \t\f\r\n]`, space, code)
	code.on(javaNameStart, ident, name)
	code.on(`0`, number, zero)
	code.on(`\d`, number, decimal)
	code.onBefore(`\.`, `\d`, number, code)
	code.onBefore(`/`, `[/*]`, comment, slash)
	code.on(`/`, operator, slash)
	code.on(`"`, str, opened)
	code.on(`'`, str, single)
	code.on(`[-+*%&|^~!<>=:;,.(){}\[\]?@]`, operator, code)
	code.backslash(unknown, inCode(`\`))
	code.on(`.`, unknown, code)
	name.on(javaNamePart, ident, name)

	// No valid program has a name or a second point right after a number.
	zero.otherwise(decimal).on(`[xX]`, number, hex)
	for i, digits := range []*javaState{decimal, hex} {
		exponent := j.state(l.Mode("exponent")).otherwise(digits)
		digits.on([]string{`[eE]`, `[pP]`}[i], number, exponent)
		digits.on(`[\w.]`, number, digits)
		exponent.on(`[-+]`, number, digits)
	}

	slash.on(`/`, comment, line)
	slash.on(`\*`, comment, block)
	line.on(asciiBreak, space, code)
	line.backslash(comment, inLiteral(`line comment \`).otherwise(line))
	line.on(`.`, comment, line)
	block.on(`\*`, comment, star)
	block.backslash(comment, inLiteral(`block comment \`).otherwise(block))
	block.on(`.`, comment, block)
	star.otherwise(block).on(`/`, comment, code)

	for i, body := range []*javaState{double, single} {
		quote := []string{`"`, `'`}[i]
		escape := inLiteral(quote + " escape")
		body.on(quote, str, code)
		body.backslash(str, escape)
		for _, s := range []*javaState{body, escape} {
			s.on(asciiBreak, space, code)
			s.on(`.`, str, body)
		}
	}

	opened.otherwise(double).on(`"`, str, empty)
	empty.on(`"`, str, textBlock)
	one, two, escape := inLiteral(`""" at "`), inLiteral(`""" at ""`), inLiteral(`""" escape`)
	textBlock.on(`"`, str, one)
	textBlock.backslash(str, escape)
	textBlock.on(`.`, str, textBlock)
	escape.on(`.`, str, textBlock)
	one.otherwise(textBlock).on(`"`, str, two)
	two.otherwise(textBlock).on(`"`, str, code)

	j.spell()
	l.Seeds(code.mode, block.mode, line.mode, double.mode, textBlock.mode)
	return l.Grammar
}
