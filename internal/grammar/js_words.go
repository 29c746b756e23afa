package grammar

// Every character outside ASCII is taken as part of a name unless it is a space: any other use of one
// is a syntax error.
const (
	nameStart     = `[A-Za-z_$#\\\x80-\xFF]`
	namePart      = `[\w$\\\x80-\xFF]`
	lineSeparator = `\xE2\x80[\xA8\xA9]`
	unicodeBreak  = asciiBreak + `|` + lineSeparator
	noBreakSpace  = `\xC2\xA0`
	wideSpace     = `\xE1\x9A\x80|\xE2\x80[\x80-\x8A\xAF]|\xE2\x81\x9F|\xE3\x80\x80|\xEF\xBB\xBF`
	unicodeSpace  = noBreakSpace + `|` + wideSpace + `|` + lineSeparator
)

// anyLine declares a mode that skips spaces and comments, line breaks among them.
func (j *js) anyLine(name string) *mode {
	m := j.Mode(name)
	j.trivia(m, m)
	return m
}

// inTag is anyLine for a mode inside a JSX tag, where `-->` may end a name and the tag.
func (j *js) inTag(name string) *mode {
	m := j.Literal(name)
	j.spacesAndComments(m, m)
	return m
}

func (j *js) position(name string) position {
	p := position{j.Mode(name), j.anyLine(name + ", on a new line")}
	j.trivia(p.sameLine, p.newLine)
	return p
}

func (j *js) spacesAndComments(m, newLine *mode) {
	j.blockComments[m] = j.blockComment(m, j.blockComments[newLine])
	m.On(asciiSpace, space)
	m.On(asciiBreak, space).To(newLine)
	m.On(lineSeparator, space).To(newLine)
	m.On(noBreakSpace, space)
	m.On(wideSpace, space)
	m.On(`//`, comment).To(j.lineComment(newLine))
	m.On(`/\*`, comment).To(j.blockComments[m])
}

// trivia adds the rules that every mode in code starts with. A line break leads to mode newLine.
func (j *js) trivia(m, newLine *mode) {
	j.spacesAndComments(m, newLine)
	if !j.typescript {
		m.On(`<!--`, comment).To(j.lineComment(newLine))
		// After a value on its line, `-->` is two operators. Anywhere else only a comment is valid.
		if m == newLine {
			m.On(`-->`, comment).To(j.lineComment(m))
		}
	}
}

// each adds the same rules to both modes of a position.
func (p position) each(rules func(m *mode)) {
	rules(p.sameLine)
	rules(p.newLine)
}

// otherwise makes p behave as another position wherever its own rules do not apply.
func (p position) otherwise(other position) {
	p.sameLine.Else().To(other.sameLine)
	p.newLine.Else().To(other.newLine)
}

// names adds rules to m for any name, which mode next follows.
func (j *js) names(m, next *mode) {
	m.At(`\\`).To(j.nameTail(next))
	m.On(nameStart, ident).To(j.nameTail(next))
}

// words is names with keywords.
func (j *js) words(m *mode, special keywords, next *mode) {
	special.trie(j.Grammar, m, next, func(node, after *mode) {
		if after == next {
			node.Else().To(j.nameTail(next))
			return
		}
		node.At(unicodeSpace).To(after)
		node.At(namePart).To(j.nameTail(next))
		node.Else().To(after)
	})
	j.names(m, next)
}

func (j *js) restOfName(next *mode) *mode {
	name, codePoint := j.Mode("name"), j.Mode(`\u{`)
	name.At(unicodeSpace).To(next)
	name.On(`\\u\{`, ident).To(codePoint)
	name.On(namePart, ident)
	name.Else().To(next)
	codePoint.On(`[\da-fA-F]`, ident)
	codePoint.On(`\}`, ident).To(name)
	codePoint.Else().To(name)
	return name
}

// keyword adds rules to m for one word, under the given frames or any. Unlike words it looks ahead, so
// that the rules after it still see any other name from its start.
func (j *js) keyword(m *mode, word string, next *mode, under ...frame) {
	j.Words(word)
	m.On(word, ident).Before(unicodeSpace).In(under...).To(next)
	m.On(word, ident).NotBefore(namePart).In(under...).To(next)
}
