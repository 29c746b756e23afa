package grammar

// operands adds what may start an expression, beside the words that statements adds.
func (j *js) operands() {
	m, value := j.operand, j.afterValue.sameLine
	j.numbers(m, value)
	j.strings(m, value)
	m.On(`/`, regex).To(j.regexBody(value))
	m.On(`\{`, operator).Push(j.object).To(j.member)
	m.On(`[-+!~]`, operator)
	m.On(`@`, operator).Push(j.decorators)
	// In valid code, only the label `await` leads here.
	m.On(`:`, operator).In(j.statementLists()...).To(j.statement)
	if j.jsx {
		m.At(`<`).To(j.element)
	} else {
		m.On(`<`, operator).Push(j.angleThenOperand).To(j.inType)
	}
	m.Else().To(value)

	j.names(j.property, value)
	j.property.On(`\.\.`, operator).To(m)
	j.property.Else().To(value)

	j.arrowBody.On(`\{`, operator).Push(j.arrowBlock).To(j.statement)
	j.arrowBody.Else().To(m)
}

func (j *js) relationalWords(m *mode) {
	j.keyword(m, "in", j.operand)
	j.keyword(m, "instanceof", j.operand)
}

func (j *js) heritageWords(m *mode) {
	j.keyword(m, "extends", j.operand, j.classDeclarationHead, j.classExpressionHead)
	j.keyword(m, "implements", j.operand, j.classDeclarationHead, j.classExpressionHead)
}

// continuingWords adds the words that carry an expression on, even over a line break.
func (j *js) continuingWords(m *mode) {
	j.relationalWords(m)
	j.heritageWords(m)
	j.keyword(m, "of", j.operand, j.controlParen)
}

func (j *js) operatorWords(m *mode) {
	j.continuingWords(m)
	cast := j.pushing(j.cast, j.typeStart)
	j.keyword(m, "as", cast)
	j.keyword(m, "satisfies", cast)
}

// instantiation is the rest of `f<T> / 2`, which TypeScript reads as type arguments and a division,
// or of an `f<T>` that ends its line. Type arguments before anything else read well enough as comparisons.
const (
	simpleType    = `[\w\s$.,'"\[\]]|[|&][\w\s$'"]|\{[^{}/]*\}|\([^()/<>]*\)\s*=>`
	instantiation = `(?:` + simpleType + `|<(?:` + simpleType + `)+>)+>[ \t]*[\r\n/]`
)

// operators adds what may follow a value.
func (j *js) operators() {
	m, newLine := j.afterValue.sameLine, j.afterValue.newLine
	// second returns the mode between the bytes of an operator that may have two.
	second := func(text string, next, otherwise *mode) *mode {
		between := j.Mode("before " + text)
		between.On(text, operator).To(next)
		between.Else().To(otherwise)
		return between
	}

	j.operatorWords(m)
	for kind := range j.plain {
		for _, f := range []function{j.plain[kind], j.generator[kind]} {
			m.On(`\{`, operator).In(f.head).Swap(f.body).To(j.statement)
		}
	}
	m.On(`\{`, operator).In(j.classDeclarationHead).Swap(j.classDeclaration).To(j.member)
	m.On(`\{`, operator).In(j.classExpressionHead).Swap(j.classExpression).To(j.member)
	// Words stand side by side in a type, as in `a ? f<keyof T>(b) : c`.
	m.At(nameStart).In(j.condition, j.alternative, j.caseTest).To(j.operand)
	m.At(nameStart + `|[\d'"{~@]`).To(j.endStatement)

	m.On(`\(`, operator).Push(j.paren).To(j.operand)
	m.On(`\[`, operator).Push(j.square).To(j.operand)
	m.On("`", str).To(j.template)
	m.At(`[)\]}]`).To(j.closer)
	m.On(`\.`, operator).To(j.property)
	j.separators(m)
	j.conditionals(m)

	m.On(`=`, operator).To(second(`>`, j.arrowBody, j.operand))
	postfix := j.position("after ++ or --")
	postfix.newLine.At("[(\\[`]").To(j.endStatement)
	postfix.otherwise(j.afterValue)
	m.On(`\+`, operator).To(second(`\+`, postfix.sameLine, j.operand))
	m.On(`-`, operator).To(second(`-`, postfix.sameLine, j.operand))
	m.On(`!`, operator).To(second(`=`, j.operand, m))
	m.On(`<`, operator).In(j.classDeclarationHead, j.classExpressionHead).Push(j.angleThenValue).To(j.inType)
	if j.typescript {
		m.On(`<`, operator).Before(instantiation).Push(j.angleThenValue).To(j.inType)
	}
	m.On(`<`, operator).To(second(`<`, j.operand, j.operand))
	m.On(jsPunctuation, operator).To(j.operand)
	m.On(`.`, unknown).To(j.operand)

	j.continuingWords(newLine)
	newLine.At(`!=`).To(m)
	newLine.At(nameStart + `|\+\+|--|!|\.\d`).To(j.endStatement)
	newLine.Else().To(m)

	j.afterDeclarator.newLine.At("[-+*/<(\\[`]").To(j.endStatement)
	j.afterDeclarator.otherwise(j.afterValue)
}

func (j *js) separators(m *mode) {
	semicolon := j.Mode("at a semicolon")
	semicolon.Else().In(j.notes...).Pop()
	semicolon.On(`.`, operator).In(j.object, j.classDeclaration, j.classExpression).To(j.member)
	semicolon.On(`.`, operator).In(j.controlParen).To(j.operand)
	// In valid code, only a chunk that was started in the wrong mode meets a type's separators here.
	semicolon.On(`.`, operator).In(j.typeBrace, j.interfaceBrace).To(j.inType)
	semicolon.On(`.`, operator).To(j.statement)
	m.At(`;`).To(semicolon)

	m.On(`,`, operator).In(unseen...).To(j.operand)
	m.At(`,`).In(j.alternative).In(j.functionHeads...).Pop()
	m.On(`,`, operator).In(j.declarators).To(j.binding)
	m.On(`,`, operator).In(j.object).To(j.member)
	m.On(`,`, operator).In(j.typeBrace, j.interfaceBrace, j.typeSquare, j.specifierBrace).To(j.inType)
}

// conditionals tells a conditional's `?` and `:` from those of optional parameters, cases and annotations.
// Labels and keys take their colons in modes of their own.
func (j *js) conditionals(m *mode) {
	question := j.anyLine("after ?")
	question.On(`:`, operator).In(j.condition).Swap(j.annotation).To(j.typeStart)
	question.At(`,`).In(j.condition).Pop().To(j.operand)
	question.Else().To(j.operand)
	m.On(`\?\?`, operator).To(j.operand)
	m.On(`\?\.`, operator).NotBefore(`\d`).To(j.property)
	m.On(`\?`, operator).Push(j.condition).To(question)

	// In `a ? (b): T => c : d` the first colon starts a return type, which shows only at the second.
	// The note alternative keeps that second colon from starting an annotation.
	awaited := j.Mode("at a colon that no annotation follows")
	awaited.Else().In(j.alternative).Pop()
	awaited.On(`.`, operator).In(j.condition).Pop().To(j.operand)
	awaited.On(`.`, operator).In(j.caseTest).Pop().To(j.statement)
	awaited.On(`.`, operator).To(j.operand)
	m.At(`:`).In(j.alternative, j.condition, j.caseTest).To(awaited)
	// JSON is lexed as JavaScript, where its outer object is a block. Its values are not types.
	m.On(`:`, operator).In(j.block).In(unseen...).To(j.operand)
	m.On(`:`, operator).Push(j.annotation).To(j.typeStart)

	j.afterParen.each(func(m *mode) {
		m.On(`:`, operator).In(j.condition).Swap(j.alternative).To(j.operand)
		m.At(`:`).In(j.alternative, j.condition, j.caseTest).To(awaited)
		m.On(`:`, operator).In(unseen...).To(j.operand)
		m.On(`:`, operator).Push(j.returnType).To(j.typeStart)
	})
	j.afterParen.otherwise(j.afterValue)
}

// members covers the keys of object literals and classes. Keywords are only names there, and a modifier
// such as `static` or `get` reads as one more key.
func (j *js) members() {
	m := j.member
	j.names(m, m)
	j.strings(m, m)
	j.numbers(m, m)
	m.On(`\[`, operator).Push(j.computedKey).To(j.operand)
	m.On(`:`, operator).In(j.object).To(j.operand)
	m.On(`[-+?!]`, operator)
	m.On(`\{`, operator).Push(j.plain[method].body).To(j.statement)
	m.At(`[(<]`).In(j.functionHeads...).To(j.functionHead)
	m.At(`[(<]`).Push(j.plain[method].head).To(j.functionHead)
	m.On(`\*`, operator).Push(j.generator[method].head)

	decorator, decorated := j.anyLine("decorator"), j.anyLine("after a decorator's name")
	j.wellKnownSymbols(m)
	m.On(`@`, operator).To(decorator)
	j.names(decorator, decorated)
	decorator.Else().To(decorated)
	decorated.On(`\.`, operator).To(decorator)
	decorated.On(`\(`, operator).Push(j.decoratorParen).To(j.operand)
	decorated.Else().To(m)
	m.Else().To(j.operand)

	head := j.functionHead
	j.names(head, head)
	for kind := range j.plain {
		head.On(`\*`, operator).In(j.plain[kind].head).Swap(j.generator[kind].head)
	}
	head.On(`<`, operator).Push(j.angleThenFunction).To(j.inType)
	head.On(`\(`, operator).Push(j.parameters).To(j.operand)
	head.Else().To(j.afterValue.sameLine)
}
