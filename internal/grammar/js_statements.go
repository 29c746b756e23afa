package grammar

import "vyred/internal/transducer"

// nextStatement stops a half-typed declaration, which would otherwise take any run of names as its own.
const nextStatement = `(?:class|const|export|function|if|import|return|var) `

func (j *js) statements() {
	end := j.endStatement
	end.Else().In(j.decorators).Pop().To(j.operand)
	end.Else().In(j.notes...).Pop()
	end.Else().In(j.object, j.classDeclaration, j.classExpression).To(j.member)
	end.Else().In(j.paren, j.controlParen, j.parameters, j.decoratorParen, j.square, j.computedKey,
		j.templateHole, j.textHole, j.tagHole).To(j.operand)
	end.Else().To(j.statement)

	control := j.anyLine("before a control's parentheses")
	j.keyword(control, "await", control)
	control.On(`\(`, operator).Push(j.controlParen).To(j.operand)
	control.Else().To(j.statement)

	// No line break may come between `return` or `yield` and its value.
	argument := j.position("before an argument")
	argument.otherwise(position{j.operand, j.afterDeclarator.newLine})

	jump := j.position("after break or continue")
	j.names(jump.sameLine, j.statement)
	jump.otherwise(position{j.statement, j.statement})

	j.afterName.each(func(m *mode) { m.On(`:`, operator).To(j.statement) })
	j.strings(j.afterName.sameLine, j.statement) // As in `declare module "m"`.
	j.afterName.otherwise(j.afterValue)

	declarators := j.pushing(j.declarators, j.binding)
	if j.typescript {
		j.keyword(j.binding, "enum", j.binding)
	}
	j.names(j.binding, j.afterDeclarator.sameLine)
	j.binding.Else().To(j.operand)

	function := j.pushing(j.plain[declared].head, j.functionHead)
	className := j.className()
	class := j.pushing(j.classDeclarationHead, className)
	async := j.async(function, j.afterName)
	first := keywords{
		"if for while with":                  control,
		"do else debugger":                   j.statement,
		"break continue":                     jump.sameLine,
		"return":                             argument.sameLine,
		"yield":                              j.yield(argument, j.afterName),
		"case":                               j.pushing(j.caseTest, j.operand),
		"await delete new throw typeof void": j.operand,
		"const var":                          declarators,
		"let":                                j.let(declarators, j.afterName),
		"function":                           function,
		"class":                              class,
		"async":                              async,
		"import":                             j.moduleClause,
		"export":                             j.export(function, class, async),
		"type interface":                     j.typeDeclaration(),
	}
	if j.typescript {
		first["enum module namespace"] = j.blockDeclaration()
	}
	j.words(j.statement, first, j.afterName.sameLine)
	j.statement.On(`\{`, operator).Push(j.block)
	j.statement.On(`@`, operator).To(j.operand)
	j.statement.Else().To(j.operand)

	// The head of a `for` is the one place where a declaration stands for an operand.
	let := j.Mode("let as an operand")
	let.Else().In(j.controlParen).To(j.let(j.binding, j.afterValue))
	let.Else().To(j.afterValue.sameLine)
	function = j.pushing(j.plain[expressed].head, j.functionHead)
	j.words(j.operand, keywords{
		"await delete new throw typeof void": j.operand,
		"in instanceof":                      j.operand, // After the name `await`.
		"yield":                              j.yield(argument, j.afterValue),
		"function":                           function,
		"class":                              j.pushing(j.classExpressionHead, className),
		"async":                              j.async(function, j.afterValue),
		"const var":                          j.binding,
		"let":                                let,
		// These are here so that the statement after a half-typed expression reads right.
		"if for while with": control,
		"return":            argument.sameLine,
	}, j.afterValue.sameLine)
}

// statementLists returns the frames that hold statements.
func (j *js) statementLists() []frame {
	frames := []frame{transducer.Bottom, j.block, j.arrowBlock}
	for kind := range j.plain {
		frames = append(frames, j.plain[kind].body, j.generator[kind].body)
	}
	return frames
}

// yield is a keyword in a generator, and otherwise a name.
func (j *js) yield(argument, asName position) *mode {
	m := j.Mode("after yield")
	for kind := range j.plain {
		m.Else().In(j.generator[kind].body).To(argument.sameLine)
		m.Else().In(j.plain[kind].head, j.plain[kind].body).To(asName.sameLine)
	}
	m.Else().In(j.arrowBlock, transducer.Bottom).To(asName.sameLine)
	m.Else().Outward()
	return m
}

// let starts a declaration before a name or a pattern, and is otherwise a name.
func (j *js) let(declaration *mode, asName position) *mode {
	p := j.position("after let")
	p.each(func(m *mode) {
		j.relationalWords(m)
		m.At(nameStart + `|[\[{]`).To(declaration)
	})
	p.otherwise(asName)
	return p.sameLine
}

// async starts a function or an arrow's parameter on its own line, and is otherwise a name.
func (j *js) async(function *mode, asName position) *mode {
	m := j.Mode("after async")
	j.trivia(m, asName.newLine)
	j.keyword(m, "function", function)
	j.operatorWords(m)
	j.names(m, j.afterValue.sameLine)
	m.Else().To(asName.sameLine)
	return m
}

func (j *js) className() *mode {
	m := j.anyLine("after class")
	j.heritageWords(m)
	j.names(m, j.afterValue.sameLine)
	m.Else().To(j.afterValue.sameLine)
	return m
}

// export returns the mode after that keyword, and fills in the modes that it shares with import.
// A module's name ends its statement, so that a slash after it starts a regex.
func (j *js) export(function, class, async *mode) *mode {
	clause := j.moduleClause
	clause.At(nextStatement).To(j.statement)
	j.names(clause, clause)
	j.strings(clause, j.statement)
	clause.On(`=`, operator).Push(j.annotation).To(j.typeStart) // `import a = require("b")` ends as a type does.
	clause.On(`[*,]`, operator)
	clause.On(`\{`, operator).Push(j.specifierBrace).To(j.inType)
	clause.Else().To(j.afterValue.sameLine)
	j.keyword(j.afterSpecifiers, "from", clause)
	j.afterSpecifiers.Else().To(j.statement)

	byDefault := j.anyLine("after export default")
	j.keyword(byDefault, "function", function)
	j.keyword(byDefault, "class", class)
	j.keyword(byDefault, "async", async)
	j.keyword(byDefault, "interface", j.declarationHead)
	byDefault.At(`@`).To(j.statement)
	byDefault.Else().To(j.operand)

	all := j.anyLine("after export *")
	j.keyword(all, "from", clause)
	j.names(all, all)
	j.strings(all, all)
	all.Else().To(j.statement)

	m := j.anyLine("after export")
	j.keyword(m, "default", byDefault)
	m.On(`type`, ident).Before(`\s*[{*]`)
	m.On(`\*`, operator).To(all)
	m.At(`\{`).To(clause)
	if j.typescript {
		namespace := j.anyLine("after export as")
		j.keyword(m, "as", namespace)
		j.names(namespace, j.binding)
		namespace.Else().To(j.statement)
	}
	m.Else().To(j.statement)
	return m
}
