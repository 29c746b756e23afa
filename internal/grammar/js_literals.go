package grammar

import "vyred/internal/transducer"

const (
	asciiSpace    = `[ \t\v\f]`
	asciiBreak    = `[\n\r]`
	jsPunctuation = `[-+*/=%&|^~!<>?:;,.(){}\[\]]`
)

// jsLiterals is the part of JavaScript that needs no context, shared by all its tokenizers.
type jsLiterals struct {
	*transducer.Grammar
	// lineBreak ends a line comment or an unclosed regex.
	lineBreak string

	single, double, lineComment, regexBody, numeral, fraction func(next *mode) *mode
}

func newJSLiterals(g *transducer.Grammar, lineBreak string) *jsLiterals {
	l := &jsLiterals{Grammar: g, lineBreak: lineBreak}
	l.single = perMode(func(next *mode) *mode { return l.quoted(`'`, next) })
	l.double = perMode(func(next *mode) *mode { return l.quoted(`"`, next) })
	l.lineComment = perMode(l.restOfLine)
	l.regexBody = perMode(l.pattern)
	l.fraction = perMode(l.afterPoint)
	l.numeral = perMode(l.digits)
	return l
}

// strings adds rules to m for quoted strings, which mode next follows.
func (l *jsLiterals) strings(m, next *mode) {
	m.On(`'`, str).To(l.single(next))
	m.On(`"`, str).To(l.double(next))
}

func (l *jsLiterals) quoted(quote string, next *mode) *mode {
	body, escape := l.Literal(quote), l.Literal(quote+" escape")
	body.On(quote, str).To(next)
	body.On(`\\`, str).To(escape)
	body.At(asciiBreak).To(next)
	body.On(`.`, str)
	escape.On(`\r\n`, str).To(body)
	escape.On(`.`, str).To(body)
	return body
}

// template returns the mode inside backticks. Each `${` pushes hole and goes on in mode inside.
func (l *jsLiterals) template(hole frame, inside, next *mode) *mode {
	body, escape := l.Literal("template"), l.Literal("template escape")
	body.On("`", str).To(next)
	body.On(`\\`, str).To(escape)
	body.On(`\$\{`, str).Push(hole).To(inside)
	body.On(`.`, str)
	escape.On(`.`, str).To(body)
	return body
}

func (l *jsLiterals) restOfLine(next *mode) *mode {
	body := l.Literal("line comment")
	body.At(l.lineBreak).To(next)
	body.On(`.`, comment)
	return body
}

// blockComment returns the mode after `/*`. At a line break it goes on in broken, unless that is nil.
func (l *jsLiterals) blockComment(next, broken *mode) *mode {
	body, star := l.Literal("block comment"), l.Literal("block comment star")
	body.On(`\*`, comment).To(star)
	if broken != nil {
		body.At(l.lineBreak).To(broken)
	}
	body.On(`.`, comment)
	star.On(`/`, comment).To(next)
	star.Else().To(body)
	return body
}

// pattern returns the mode after a regex's first slash.
func (l *jsLiterals) pattern(next *mode) *mode {
	body, set, flags := l.Literal("regex"), l.Literal("regex set"), l.Mode("regex flags")
	body.On(`/`, regex).To(flags)
	body.On(`\[`, regex).To(set)
	set.On(`\]`, regex).To(body)
	for i, m := range []*mode{body, set} {
		escape := l.Literal([]string{"regex escape", "regex set escape"}[i])
		m.On(`\\`, regex).To(escape)
		for _, from := range []*mode{m, escape} {
			from.At(l.lineBreak).To(next)
			from.On(`.`, regex).To(m)
		}
	}
	flags.On(`[\w$]`, regex)
	flags.Else().To(next)
	return body
}

// numbers adds rules to m for numeric literals, which mode next follows.
func (l *jsLiterals) numbers(m, next *mode) {
	m.At(`\d`).To(l.numeral(next))
	m.On(`\.`, number).Before(`\d`).To(l.fraction(next))
}

func (l *jsLiterals) digits(next *mode) *mode {
	first, zero, radix, octal, integer := l.Mode("number"), l.Mode("0"), l.Mode("0x"), l.Mode("legacy octal"), l.Mode("integer")
	first.On(`0`, number).To(zero)
	first.Else().To(integer)

	zero.On(`[xXoObB]`, number).To(radix)
	zero.On(`[0-7]`, number).To(octal)
	zero.Else().To(integer)

	radix.On(`[\da-fA-F_]`, number)
	radix.On(`n`, number).To(next)
	radix.Else().To(next)

	// 010.toFixed() is a call, where 080.5 is a number.
	octal.On(`[0-7]`, number)
	octal.At(`[89]`).To(integer)
	octal.Else().To(next)

	integer.On(`[\d_]`, number)
	integer.On(`n`, number).To(next)
	integer.On(`\.`, number).To(l.fraction(next))
	integer.Else().To(l.fraction(next))
	return first
}

func (l *jsLiterals) afterPoint(next *mode) *mode {
	fraction, sign, exponent := l.Mode("fraction"), l.Mode("exponent sign"), l.Mode("exponent")
	fraction.On(`[\d_]`, number)
	fraction.On(`[eE]`, number).Before(`[-+]?\d`).To(sign)
	fraction.Else().To(next)
	sign.On(`.`, number).To(exponent)
	exponent.On(`[\d_]`, number)
	exponent.Else().To(next)
	return fraction
}
