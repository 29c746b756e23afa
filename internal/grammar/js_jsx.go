package grammar

// `<T>(x) => y` is an element with text in it for as long as a parser can read it so, and a generic
// arrow after that. Lookahead stands in for the backtracking: it is an arrow if `=>` comes, outside
// braces, before any tag ends.
const (
	braced       = `\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}`
	beforeArrow  = `[^<{}/=]|<[^/{}]|/[^>{}]|=[^>"'{]|="[^"]*"|='[^']*'|[</=]?` + braced
	genericArrow = `\s*[A-Z_$][\w$]*(?:(?:\s+extends\s+|:)[\w$]+)?\s*>\s*\((?:` + beforeArrow + `)*=>`
	// arrowAsText is the same with a closing tag as the next tag, as in <Code>(x) => y</Code>.
	arrowAsText = genericArrow + `(?:[^<{}]|\{[^{}]*\})*</[A-Z_$]`
	// namespaced is what follows the colon in <a : b c>, and not the bound in Flow's <T: Bound>(.
	namespaced = `[\w$-]+>|\s*[\w$-]+(?:\s*(?:/|\{|>[^(])|\s+[A-Za-z_$])`
)

// elements adds JSX. An element's frame lasts from its `<` to the `>` of its closing tag.
func (j *js) elements() {
	tag, value, closing, child := j.tag, j.inTag("attribute value"), j.inTag("closing tag"), j.inTag("after < in JSX text")
	root, rootName := j.inTag("after < as an operand"), j.inTag("after the first name in <")

	j.element.On(`<`, operator).Before(arrowAsText).Push(j.rootElement).To(root)
	j.element.On(`<`, operator).Before(genericArrow).Push(j.angleThenOperand).To(j.inType)
	j.element.On(`.`, operator).Push(j.rootElement).To(root)

	// Up to here type parameters have the classes of a tag, so the frame can still be swapped.
	parameters := func(r *rule) { r.In(j.rootElement).Swap(j.angleThenOperand).To(j.inType) }
	if j.typescript {
		parameters(root.At(`const\s+[\w$]+\s*(?:[,>]|extends\s)`))
		rootName.At(`extends\s+[\w$-]+\s*(?:/[\s>]|>\s*[^\s(/])`).To(tag)
		parameters(rootName.At(`extends(?:\s+[^\s=>/]|[-({\['"\x60])`))
	} else {
		rootName.On(`:`, operator).Before(namespaced).To(tag)
		parameters(rootName.At(`:`))
	}
	parameters(rootName.At(`[,=]`))
	j.names(root, rootName)
	root.Else().To(tag)
	rootName.Else().To(tag)

	// A tag that meets something else was left open: drop its element and read on as code.
	elements := []frame{j.rootElement, j.childElement, j.valueElement}
	broken := func(m *mode) {
		m.Else().In(elements...).Pop().To(j.operand)
		m.Else().To(j.operand)
	}
	for _, m := range []*mode{tag, closing} {
		j.names(m, m)
		m.On(`[-\d]`, ident)
		m.On(`[.:]`, operator)
	}
	tag.On(`=`, operator).To(value)
	tag.On(`\{`, operator).Push(j.tagHole).To(j.operand)
	tag.On(`<`, operator).Push(j.angleThenTag).To(j.inType)
	tag.On(`/`, operator).To(closing)
	tag.On(`>`, operator).To(j.jsxText)
	broken(tag)

	for _, quote := range []string{`'`, `"`} {
		body := j.Literal("attribute " + quote)
		value.On(quote, str).To(body)
		body.On(quote, str).To(tag)
		body.On(`.`, str)
	}
	value.On(`<`, operator).Push(j.valueElement).To(tag)
	value.Else().To(tag)

	closing.At(`>`).In(j.notes...).Pop()
	closing.On(`>`, operator).In(j.rootElement).Pop().To(j.afterValue.sameLine)
	closing.On(`>`, operator).In(j.childElement).Pop().To(j.jsxText)
	closing.On(`>`, operator).In(j.valueElement).Pop().To(tag)
	broken(closing)

	j.jsxText.On(`<`, operator).To(child)
	j.jsxText.On(`\{`, operator).Push(j.textHole).To(j.operand)
	j.jsxText.On(`.`, text)
	child.On(`/`, operator).To(closing)
	child.Else().Push(j.childElement).To(tag)
}
