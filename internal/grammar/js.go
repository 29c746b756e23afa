package grammar

import "vyred/internal/transducer"

// The engine-exact JavaScript grammars. A byte's class turns on context in three ways only: whether a
// slash divides, whether `<` opens JSX, and what a `}` closes. To settle those as a parser does, the
// modes follow where in a statement, expression, member or type the lexer stands, and the frames follow
// what it stands inside. Nothing is validated: a token that cannot come next starts a new statement.

// dialect selects among the grammars. Type annotations are read in all, since Flow puts them in .js files.
type dialect struct{ typescript, jsx bool }

// position is a place where a line break changes what may follow, as a semicolon can be inserted there.
type position struct{ sameLine, newLine *mode }

// functionKind is how a function is written, which decides what follows its body.
type functionKind int

const (
	declared functionKind = iota
	expressed
	method
)

// function holds a function's note, which lasts from its keyword to its body, and the frame of that body.
type function struct{ head, body frame }

type js struct {
	*jsLiterals
	dialect
	jsFrames

	statement, endStatement, operand, member, closer *mode
	functionHead, binding, property, arrowBody       *mode
	typeStart, inType, template, typeTemplate        *mode
	moduleClause, afterSpecifiers, declarationHead   *mode
	element, tag, jsxText                            *mode

	// afterValue follows an operand. afterDeclarator follows a binding, a signature or an arrow's block,
	// which no binary operator can continue. afterName follows a name that starts a statement.
	afterValue, afterParen, afterDeclarator, afterName, afterType, afterTypeParams position

	nameTail      func(next *mode) *mode
	blockComments map[*mode]*mode
}

type jsFrames struct {
	// Brackets.
	block, object, classDeclaration, classExpression, arrowBlock frame
	paren, controlParen, parameters, decoratorParen              frame
	square, computedKey                                          frame
	typeParen, typeParameters, typeSquare, typeBrace             frame
	interfaceBrace, specifierBrace                               frame
	templateHole, typeTemplateHole                               frame
	rootElement, childElement, valueElement, textHole, tagHole   frame

	// Notes.
	condition, alternative, caseTest, declarators frame
	decorators, supertype                         frame
	classDeclarationHead, classExpressionHead     frame
	annotation, returnType, cast, typeCondition   frame
	// Angle brackets are notes, since a `<` may turn out to have been an operator. They are named for
	// what follows their `>`.
	angleThenType, angleThenAfterType, angleThenOperand, angleThenValue frame
	angleThenFunction, angleThenDeclaration, angleThenTag               frame

	plain, generator [method + 1]function

	notes, angles, functionHeads []frame
}

func (d dialect) grammar() *transducer.Grammar {
	g := transducer.NewGrammar()
	start := g.Mode("start")
	j := &js{jsLiterals: newJSLiterals(g, unicodeBreak), dialect: d, blockComments: map[*mode]*mode{}}
	j.declareFrames()
	j.nameTail = perMode(j.restOfName)
	j.endStatement, j.closer, j.element, j.jsxText = g.Mode("end of statement"), g.Mode("closer"), g.Mode("element"), g.Literal("JSX text")
	j.statement, j.operand, j.member = j.anyLine("statement"), j.anyLine("operand"), j.anyLine("member")
	j.functionHead, j.binding, j.property = j.anyLine("function head"), j.anyLine("binding"), j.anyLine("property")
	j.arrowBody, j.typeStart, j.inType = j.anyLine("arrow body"), j.anyLine("type"), j.anyLine("inside a type")
	j.moduleClause, j.afterSpecifiers = j.anyLine("module clause"), j.anyLine("after specifiers")
	j.declarationHead, j.tag = j.anyLine("type declaration"), j.inTag("tag")
	j.afterValue, j.afterParen = j.position("after a value"), j.position("after parentheses")
	j.afterDeclarator, j.afterName = j.position("after a declarator"), j.position("after a statement's first name")
	j.afterType, j.afterTypeParams = j.position("after a type"), j.position("after a function type's parameters")
	j.template = j.jsLiterals.template(j.templateHole, j.operand, j.afterValue.sameLine)
	j.typeTemplate = j.jsLiterals.template(j.typeTemplateHole, j.inType, j.afterType.sameLine)

	start.On(`\xEF\xBB\xBF`, space)
	start.On(`#!`, comment).To(j.lineComment(j.statement))
	start.Else().To(j.statement)
	j.statements()
	j.operands()
	j.operators()
	j.members()
	j.types()
	j.closers()

	value := j.afterValue.sameLine
	g.Seeds(value, j.blockComments[j.statement], j.template, j.double(value), j.single(value), j.lineComment(j.statement), j.regexBody(value))
	if d.jsx {
		j.elements()
	}
	g.Likely(j.block, j.paren, j.square, j.childElement, j.declarators)
	return g
}

func (j *js) declareFrames() {
	declare := func(kind func() frame, frames ...*frame) (declared []frame) {
		for _, f := range frames {
			*f = kind()
			declared = append(declared, *f)
		}
		return declared
	}
	declare(j.Bracket, &j.block, &j.object, &j.classDeclaration, &j.classExpression, &j.arrowBlock,
		&j.paren, &j.controlParen, &j.parameters, &j.decoratorParen, &j.square, &j.computedKey,
		&j.typeParen, &j.typeParameters, &j.typeSquare, &j.typeBrace, &j.interfaceBrace, &j.specifierBrace, &j.childElement)
	declare(j.Hole, &j.templateHole, &j.typeTemplateHole, &j.rootElement, &j.valueElement, &j.textHole, &j.tagHole)
	for kind := range j.plain {
		declare(j.Bracket, &j.plain[kind].body, &j.generator[kind].body)
		j.functionHeads = append(j.functionHeads, declare(j.Note, &j.plain[kind].head, &j.generator[kind].head)...)
	}
	j.angles = declare(j.Note, &j.angleThenType, &j.angleThenAfterType, &j.angleThenOperand, &j.angleThenValue,
		&j.angleThenFunction, &j.angleThenDeclaration, &j.angleThenTag)
	j.notes = declare(j.Note, &j.condition, &j.alternative, &j.caseTest, &j.declarators, &j.classDeclarationHead,
		&j.classExpressionHead, &j.annotation, &j.returnType, &j.cast, &j.supertype, &j.typeCondition, &j.decorators)
	j.notes = append(append(j.notes, j.angles...), j.functionHeads...)
}

// pushing returns a mode that pushes a note and goes on in next. It lets a keyword change the stack.
func (j *js) pushing(note frame, next *mode) *mode {
	m := j.Mode("push a note")
	m.Else().Push(note).To(next)
	return m
}

// closers drops the notes inside a bracket, and goes on with what its opening promised.
func (j *js) closers() {
	m, value := j.closer, j.afterValue.sameLine
	closes := func(bracket string, next *mode, frames ...frame) {
		m.On(bracket, operator).In(frames...).Pop().To(next)
	}
	m.Else().In(j.notes...).Pop()

	closes(`\)`, j.afterParen.sameLine, j.paren)
	closes(`\)`, j.statement, j.controlParen)
	closes(`\)`, j.afterDeclarator.sameLine, j.parameters)
	closes(`\)`, j.member, j.decoratorParen)
	closes(`\)`, j.afterType.sameLine, j.typeParen)
	closes(`\)`, j.afterTypeParams.sameLine, j.typeParameters)
	closes(`\]`, value, j.square)
	closes(`\]`, j.member, j.computedKey)
	closes(`\]`, j.afterType.sameLine, j.typeSquare)
	m.On(`[)\]]`, operator).To(value)

	closes(`\}`, j.statement, j.block, j.classDeclaration, j.interfaceBrace, j.plain[declared].body, j.generator[declared].body)
	closes(`\}`, value, j.object, j.classExpression, j.plain[expressed].body, j.generator[expressed].body)
	closes(`\}`, j.member, j.plain[method].body, j.generator[method].body)
	closes(`\}`, j.afterDeclarator.sameLine, j.arrowBlock)
	closes(`\}`, j.afterType.sameLine, j.typeBrace)
	closes(`\}`, j.afterSpecifiers, j.specifierBrace)
	if j.jsx {
		closes(`\}`, j.jsxText, j.textHole)
		closes(`\}`, j.tag, j.tagHole)
	}
	m.On(`\}`, str).In(j.templateHole).Pop().To(j.template)
	m.On(`\}`, str).In(j.typeTemplateHole).Pop().To(j.typeTemplate)
	// A brace outranks the other brackets, so that one left open does not outlive its block.
	m.Else().In(j.Frames(transducer.Bottom)...).Pop()
	m.On(`.`, operator).To(j.statement)
}
