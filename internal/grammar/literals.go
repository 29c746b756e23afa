package grammar

import "vyred/internal/transducer"

// As in JavaScript, every character outside ASCII is taken as part of a name, since any other use of one
// is a syntax error.
const (
	wordStart     = `[A-Za-z_\x80-\xFF]`
	wordPart      = `[\w\x80-\xFF]`
	byteOrderMark = `\xEF\xBB\xBF`
	// lineFeed is the line break of languages in which a lone carriage return is none.
	lineFeed = `\r?\n`
)

// lexicon builds the tokens that several languages share. Each method returns the mode inside the token.
type lexicon struct{ *transducer.Grammar }

// newLexicon returns a grammar and the mode that follows a text's byte order mark.
func newLexicon() (lexicon, *mode) {
	l := lexicon{transducer.NewGrammar()}
	start, first := l.Mode("start"), l.Mode("first line")
	start.On(byteOrderMark, space).To(first)
	start.Else().To(first)
	return l, first
}

// run goes on for as long as a one-byte pattern matches.
func (l lexicon) run(oneByte string, class transducer.Class, next *mode) *mode {
	m := l.Mode("run of " + oneByte)
	m.On(oneByte, class)
	m.Else().To(next)
	return m
}

// upTo is a comment that ends before a pattern.
func (l lexicon) upTo(end string, next *mode) *mode {
	body := l.Literal("line comment")
	body.At(end).To(next)
	body.On(`.`, comment)
	return body
}

// slashStar is a comment that ends with `*/`.
func (l lexicon) slashStar(next *mode) *mode {
	body, star := l.Literal("block comment"), l.Literal("block comment star")
	body.On(`\*`, comment).To(star)
	body.On(`.`, comment)
	star.On(`/`, comment).To(next)
	star.Else().To(body)
	return body
}

// raw is a string with no escapes.
func (l lexicon) raw(closer string, next *mode) *mode {
	body := l.Literal("raw " + closer)
	body.On(closer, str).To(next)
	body.On(`.`, str)
	return body
}

// quoting describes a string in which a backslash protects the next character.
type quoting struct {
	closer string
	// cut, if not empty, is what an unclosed string ends before.
	cut string
	// continues says that a backslash protects a line break too.
	continues bool
}

func (l lexicon) quoted(q quoting, next *mode) *mode {
	body, escape := l.Literal(q.closer), l.Literal(q.closer+" escape")
	body.On(q.closer, str).To(next)
	body.On(`\\`, str).To(escape)
	if q.cut != "" {
		body.At(q.cut).To(next)
		if q.continues {
			escape.On(`\r\n`, str).To(body)
		} else {
			escape.At(q.cut).To(next)
		}
	}
	body.On(`.`, str)
	escape.On(`.`, str).To(body)
	return body
}

// numerals describes numbers that a name may follow with no space between, as in `1or x`.
type numerals struct {
	// bareFraction allows `.5`.
	bareFraction bool
	// notPoint, if not empty, is what shows a `.` after digits to be an operator.
	notPoint string
}

func (l lexicon) numbers(m *mode, n numerals, next *mode) {
	exponent := l.run(`[\d_]`, number, next)
	integer, fraction := l.Mode("integer"), l.Mode("fraction")
	for _, radix := range [][2]string{{`0[xX]`, `[\da-fA-F_]`}, {`0[oO]`, `[0-7_]`}, {`0[bB]`, `[01_]`}} {
		m.On(radix[0], number).Before(radix[1]).To(l.run(radix[1], number, next))
	}
	m.On(`\d`, number).To(integer)
	if n.bareFraction {
		m.On(`\.`, number).Before(`\d`).To(fraction)
	}

	integer.On(`[\d_]`, number)
	if point := integer.On(`\.`, number).To(fraction); n.notPoint != "" {
		point.NotBefore(n.notPoint)
	}
	integer.Else().To(fraction)

	fraction.On(`[\d_]`, number)
	fraction.On(`[eE]`, number).Before(`\d`).To(exponent)
	fraction.On(`[eE][-+]`, number).Before(`\d`).To(exponent)
	fraction.Else().To(next)
}

// forget returns a mode that pops a remembered label.
func (l lexicon) forget(label []frame, next *mode) *mode {
	m := l.Mode("after a label")
	m.Else().In(label...).Pop()
	m.Else().To(next)
	return m
}
