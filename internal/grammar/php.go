package grammar

import "vyred/internal/transducer"

const phpSpace = `[ \t\r\n]`

// phpCode is one of PHP's two modes of code, with what leads back to it.
type phpCode struct {
	lexicon
	code *mode
	// hole is the mode of code inside an interpolation.
	hole  *mode
	label []frame
}

// php is the grammar of string.tokenize_php, with short open tags on, as they are by default. Code has two
// modes, so that braces touch the stack only inside an interpolation.
func php() *transducer.Grammar {
	l, first := newLexicon()
	code, hole := l.Mode("code"), l.Mode("interpolated code")
	label, brace := l.Label(wordPart), l.Bracket()
	outer, inner := phpCode{l, code, hole, label}, phpCode{l, hole, hole, label}

	halting, data := l.Mode("__halt_compiler"), l.Literal("data")
	code.On(`(?i:__halt_compiler)`, ident).NotBefore(wordPart).To(halting)
	halting.On(phpSpace, space)
	halting.On(`[()]`, operator)
	halting.On(`;`, operator).To(data)
	halting.On(`\?>`, operator).To(data)
	halting.Else().To(code)
	data.On(`.`, text)

	hole.On(`\{`, operator).Push(brace)
	hole.On(`\}`, operator).In(brace).Pop()
	page, literals := outer.tokens()
	inner.tokens()
	for _, m := range []*mode{code, hole} {
		m.On(`[-+*/%&|^~!<>=:;,.(){}\[\]?@$]`, operator)
		m.On(`.`, unknown)
	}

	first.Else().To(page)
	l.Seeds(append([]*mode{code, page}, literals...)...)
	return l.Grammar
}

// tokens adds all but punctuation to the mode. It returns the modes outside the tags and inside literals.
func (p phpCode) tokens() (page *mode, literals []*mode) {
	m, name := p.code, p.run(wordPart, ident, p.code)
	page = p.Literal("page")
	page.On(`<\?(?i:php)`, operator).NotBefore(`[^ \t\r\n]`).To(m)
	page.On(`<\?=`, operator).To(m)
	page.On(`<\?`, operator).To(m)
	page.On(`.`, text)
	m.On(`\?>`, operator).To(page)

	// No keyword and no attribute starts where a member's name is due.
	member := p.Mode("member")
	m.On(`#\[`, operator)
	var lineComment, blockComment *mode
	for _, from := range []*mode{member, m} {
		lineComment, blockComment = p.upTo(asciiBreak+`|\?>`, from), p.slashStar(from)
		from.On(phpSpace, space)
		from.On(`#`, comment).To(lineComment)
		from.On(`//`, comment).To(lineComment)
		from.On(`/\*`, comment).To(blockComment)
	}
	member.On(wordStart, ident).To(name)
	member.Else().To(m)
	m.On(`--`, operator)
	m.On(`->|::`, operator).To(member)
	m.On(`\\`, operator).To(member)

	single, double, heredoc := p.quoted(quoting{closer: `'`}, m), p.interpolated(`"`), p.heredoc()
	p.Words("b", "B")
	for _, prefix := range []string{``, `[bB]`} {
		m.On(prefix+`'`, str).To(single)
		m.On(prefix+`"`, str).To(double)
		m.On(prefix+`<<<`, str).To(heredoc)
	}
	m.On("`", str).To(p.interpolated("`"))
	m.On(`\$`, ident).Before(wordStart).To(name)
	m.On(wordStart, ident).To(name)
	p.numbers(m, numerals{bareFraction: true}, m)
	return page, []*mode{lineComment, blockComment, single, double}
}

func (p phpCode) interpolated(quote string) *mode {
	body := p.Literal(quote)
	body.On(quote, str).To(p.code)
	p.interpolate(body, quote)
	return body
}

// interpolate completes the body of a string with escapes, variables and braced code.
func (p phpCode) interpolate(body *mode, kind string) {
	escape, variable, offset := p.Literal(kind+" escape"), p.Literal(kind+" variable"), p.Literal(kind+" offset")
	frame := p.Hole()
	body.On(`\\`, str).To(escape)
	body.On(`\{`, str).Before(`\$`).Push(frame).To(p.hole)
	body.On(`\$\{`, str).Push(frame).To(p.hole)
	p.hole.On(`\}`, str).In(frame).Pop().To(body)
	body.On(`\$`, ident).Before(wordStart).To(variable)
	body.On(`.`, str)
	escape.At(asciiBreak).To(body)
	escape.On(`.`, str).To(body)

	property := p.run(wordPart, ident, body)
	variable.On(wordPart, ident)
	variable.On(`\[`, operator).To(offset)
	variable.On(`->`, operator).Before(wordStart).To(property)
	variable.On(`\?->`, operator).Before(wordStart).To(property)
	variable.Else().To(body)

	offset.On(`\]`, operator).To(body)
	offset.On(`-`, operator)
	offset.On(`\d`, number).To(p.run(`\w`, number, offset))
	offset.On(`\$|`+wordStart, ident).To(p.run(wordPart, ident, offset))
	offset.Else().To(body)
}

// heredoc returns the mode after `<<<`, which nothing but a heredoc or a nowdoc can follow.
func (p phpCode) heredoc() *mode {
	start, end := p.Mode("<<<"), p.run(wordPart, str, p.forget(p.label, p.code))
	lines := func(kind string) *mode {
		body, margin := p.Literal(kind), p.Literal(kind+" margin")
		body.On(asciiBreak, str).To(margin)
		margin.On(`[ \t]`, str)
		margin.At(wordStart).Recalled().To(end)
		margin.Else().To(body)
		return body
	}
	named := func(body *mode) *mode {
		m := p.Mode("label")
		m.At(wordStart).Remember().To(body)
		m.Else().To(p.code)
		return m
	}
	nowdoc, heredoc := lines("nowdoc"), lines("heredoc")
	nowdoc.On(`.`, str)
	p.interpolate(heredoc, "heredoc")

	start.On(`[ \t]`, str)
	start.On(`'`, str).To(named(nowdoc))
	start.On(`"`, str).To(named(heredoc))
	start.Else().To(named(heredoc))
	return start
}
