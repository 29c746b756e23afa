package grammar

// Types hold no regex, division or JSX, so all that matters is where one ends. At its outer level the
// modes follow a type's grammar. Inside its brackets they only match brackets.

// parameterList tells the `(` of a function type from one that groups, as TypeScript does.
const parameterList = `\s*(?:[)/]|\.\.\.|[\w$]+\s*[:,?)]|(?:\{[^{}]*\}|\[[^\[\]]*\])\s*[:,?])`

func (j *js) typeBrackets() []frame {
	return append([]frame{j.typeParen, j.typeParameters, j.typeSquare, j.typeBrace, j.interfaceBrace,
		j.specifierBrace, j.typeTemplateHole}, j.angles...)
}

func (j *js) types() {
	start, after := j.typeStart, j.afterType

	// end leaves the type at a token that cannot belong to it.
	end := position{j.Mode("end of a type"), j.Mode("end of a type, on a new line")}
	leave := func(m, declarator, value *mode) {
		m.Else().In(j.typeBrackets()...).To(j.inType)
		m.Else().In(j.typeCondition).Pop()
		m.Else().In(j.annotation, j.returnType, j.supertype).Pop().To(declarator)
		m.Else().In(j.cast).Pop().To(value)
		m.Else().To(value)
	}
	leave(end.sameLine, j.afterDeclarator.sameLine, j.afterValue.sameLine)
	leave(end.newLine, j.afterDeclarator.newLine, j.afterValue.newLine)

	// Only a name takes arguments, and not that of a primitive: `x as number < 1` compares.
	named, qualified := j.Mode("after a type's name"), j.anyLine("after a type's dot")
	j.trivia(named, after.newLine)
	named.At(`<=`).To(end.sameLine)
	named.At(`[<(]`).To(j.inType)
	named.Else().To(after.sameLine)
	j.names(qualified, named)
	qualified.Else().To(after.sameLine)

	// These are keywords before a name on their line, and otherwise name a type.
	modifier := j.Mode("after a type's modifier")
	j.trivia(modifier, after.newLine)
	modifier.At(nameStart).To(start)
	modifier.Else().To(named)

	j.words(start, keywords{
		"keyof new readonly typeof":                    start,
		"abstract asserts infer unique":                modifier,
		"any bigint const never number string unknown": after.sameLine,
	}, named)
	j.strings(start, after.sameLine)
	j.numbers(start, after.sameLine)
	start.On(`[-+|&?]`, operator)
	start.On(`\*`, operator).To(after.sameLine)
	start.On(`<`, operator).Push(j.angleThenType).To(j.inType)
	start.On(`\(`, operator).In(j.returnType).Before(parameterList).Push(j.typeParameters).To(j.inType)
	start.At("[(\\[{`]").To(j.inType)
	start.Else().To(end.sameLine)

	condition := j.Mode("after a type's extends")
	condition.Else().In(j.typeBrackets()...).To(j.inType)
	condition.Else().Push(j.typeCondition).To(start)
	j.keyword(after.sameLine, "extends", condition)
	j.keyword(after.sameLine, "is", start)
	after.sameLine.At(`\[`).To(j.inType)
	after.sameLine.On(`\?\.`, operator).Before(`\[`)
	after.each(func(m *mode) {
		m.On(`[|&]`, operator).NotBefore(`[|&=]`).To(start)
		m.On(`\.`, operator).NotBefore(`\d`).To(qualified)
		m.On(`=>`, operator).In(j.returnType).Pop().To(j.arrowBody)
		m.On(`=>`, operator).To(start)
		m.On(`=`, operator).In(j.supertype).To(start)
		m.On(`\?`, operator).In(j.typeCondition).To(start)
		m.On(`:`, operator).In(j.typeCondition).Pop().To(start)
	})
	after.otherwise(end)

	j.afterTypeParams.each(func(m *mode) { m.On(`=>`, operator).To(start) })
	j.afterTypeParams.otherwise(after)
	j.insideTypes()
}

func (j *js) insideTypes() {
	m := j.inType
	j.names(m, m)
	j.strings(m, m)
	j.numbers(m, m)
	m.On("`", str).To(j.typeTemplate)
	m.On(`\(`, operator).Push(j.typeParen)
	m.On(`\[`, operator).Push(j.typeSquare)
	m.On(`\{`, operator).Push(j.typeBrace)
	m.On(`<`, operator).Push(j.angleThenAfterType)
	m.At(`[)\]}]`).To(j.closer)
	m.On(`=>`, operator)
	closes := func(angle frame, next *mode) { m.On(`>`, operator).In(angle).Pop().To(next) }
	closes(j.angleThenType, j.typeStart)
	closes(j.angleThenAfterType, j.afterType.sameLine)
	closes(j.angleThenOperand, j.operand)
	closes(j.angleThenValue, j.afterValue.sameLine)
	closes(j.angleThenFunction, j.functionHead)
	closes(j.angleThenDeclaration, j.declarationHead)
	if j.jsx {
		closes(j.angleThenTag, j.tag)
	}
	// A semicolon outside braces, or a slash, shows that a bracket was left open and code has resumed.
	m.At(`;`).In(j.typeParen, j.typeParameters, j.typeSquare, j.specifierBrace).In(j.notes...).Pop()
	m.At(`;|/\s`).To(j.afterValue.sameLine)
	m.At(`/`).To(j.operand)
	j.wellKnownSymbols(m)
	m.On(jsPunctuation+`|@`, operator)
	m.On(`.`, unknown)
}

// wellKnownSymbols adds the start of Flow's names @@iterator and @@asyncIterator.
func (j *js) wellKnownSymbols(m *mode) { m.On(`@@`, ident) }

// blockDeclaration returns the mode after `enum`, `module` or `namespace`, where `as` is the declared name.
func (j *js) blockDeclaration() *mode {
	m := j.Mode("after enum, module or namespace")
	j.trivia(m, j.afterName.newLine)
	j.relationalWords(m)
	j.names(m, j.afterValue.sameLine)
	m.Else().To(j.afterName.sameLine)
	return m
}

// typeDeclaration returns the mode after `type` or `interface`, which are keywords before a name on their line.
func (j *js) typeDeclaration() *mode {
	head := j.declarationHead
	head.At(nextStatement).To(j.statement)
	j.names(head, head)
	head.On(`[,.]`, operator)
	head.On(`<`, operator).Push(j.angleThenDeclaration).To(j.inType)
	head.On(`=`, operator).Push(j.annotation).To(j.typeStart)
	head.On(`:`, operator).Push(j.supertype).To(j.typeStart) // Flow's `opaque type A: B = C`.
	head.On(`\{`, operator).Push(j.interfaceBrace).To(j.inType)
	head.Else().To(j.statement)

	m := j.Mode("after type or interface")
	j.trivia(m, j.afterName.newLine)
	m.At(`(?:as|satisfies)\s*(?:[={<]|extends\s)`).To(head)
	j.operatorWords(m)
	m.At(nameStart).To(head)
	m.Else().To(j.afterName.sameLine)
	return m
}
