package cpuref

import (
	"regexp"

	"vyred/ops"
)

func (l *jsLexer) statement() {
	switch {
	case l.keyword(jsAtStatement, "do", "else", "debugger"):
	case l.keyword(jsAfterJump, "break", "continue"):
	case l.keyword(jsAtOperand, "case"):
		l.note(jsCaseTest)
	case l.keyword(jsAtBinding, "const", "var"):
		l.note(jsDeclarators)
	case l.keyword(jsAfterLet, "let"):
		l.asName = jsAfterFirstName
	case l.keyword(jsAtModuleClause, "import"):
	case l.keyword(jsAtExport, "export"):
	case l.keyword(jsAfterTypeWord, "type", "interface"):
	case l.typescript && l.keyword(jsAfterNamespaceWord, "enum", "module", "namespace"):
	case l.declaration():
	case l.sharedWord(jsAfterFirstName), l.sign(jsAtOperand, "@"):
	case l.sign(jsAtStatement, "{"):
		l.push(jsBlock, jsAtStatement)
	default:
		l.place = jsAtOperand
	}
}

// declaration takes the first word of a function or class that is a statement.
func (l *jsLexer) declaration() bool { return l.functionOrClass(jsAtStatement, jsAfterFirstName) }

// functionOrClass takes the first word of one, whose body the place then follows.
func (l *jsLexer) functionOrClass(then, asName jsPlace) bool {
	switch {
	case l.keyword(jsAtFunctionHead, "function"):
		l.push(jsFunctionHead, then)
	case l.keyword(jsAtClassName, "class"):
		l.push(jsClassHead, then)
	case l.keyword(jsAfterAsync, "async"):
		l.asName = asName
	default:
		return false
	}
	return true
}

// sharedWord takes a word that reads the same at the start of a statement and of an operand. Some are here
// so that the statement after a half-typed expression reads right.
func (l *jsLexer) sharedWord(asName jsPlace) bool {
	return l.keyword(jsAtOperand, "await", "delete", "new", "throw", "typeof", "void") ||
		l.keyword(jsAtControl, "if", "for", "while", "with") ||
		l.keyword(jsAfterReturn, "return") ||
		l.word == "yield" && l.inGenerator() && l.name(jsAfterReturn) ||
		l.name(asName)
}

func (l *jsLexer) inGenerator() bool {
	for i := len(l.stack) - 1; i >= max(0, len(l.stack)-jsYieldFrames); i-- {
		// A generator's head holds its computed name, which belongs to the function around it.
		if f := l.stack[i]; f.kind == jsFunctionBody || f.kind == jsFunctionHead && !f.generator {
			return f.generator
		}
	}
	return false
}

// endStatement is called at a token that cannot continue what came before.
func (l *jsLexer) endStatement() {
	for l.top().kind >= jsAngle && !l.in(jsDecorators) {
		l.pop()
	}
	switch l.top().kind {
	case jsDecorators:
		l.pop()
		l.place = jsAtOperand
	case jsObject, jsClassBody:
		l.place = jsAtMember
	case jsParen, jsControlParen, jsSquare, jsTemplateHole, jsChildHole, jsAttributeHole:
		l.place = jsAtOperand
	default:
		l.place = jsAtStatement
	}
}

func (l *jsLexer) semicolon() {
	l.dropNotes()
	switch l.top().kind {
	case jsObject, jsClassBody:
		l.sign(jsAtMember, ";")
	case jsControlParen:
		l.sign(jsAtOperand, ";")
	case jsTypeBrace:
		l.sign(jsInsideType, ";")
	default:
		l.sign(jsAtStatement, ";")
	}
}

func (l *jsLexer) control() {
	switch {
	case l.keyword(jsAtControl, "await"):
	case l.sign(jsAtOperand, "("):
		l.push(jsControlParen, jsAtStatement)
	default:
		l.place = jsAtStatement
	}
}

func (l *jsLexer) binding() {
	switch {
	case l.typescript && l.keyword(jsAtBinding, "enum"), l.name(jsAfterDeclarator):
	default:
		l.place = jsAtOperand
	}
}

func (l *jsLexer) className() {
	if !l.heritageWord() && !l.name(jsAfterValue) {
		l.place = jsAfterValue
	}
}

func (l *jsLexer) afterFirstName() {
	l.place = jsAfterValue
	if l.accept(":", ops.Operator) || !l.newLine && l.quoted() { // A label, or `declare module "m"`.
		l.place = jsAtStatement
	}
}

// afterReturn follows `return` and `yield`, whose value must start on their line.
func (l *jsLexer) afterReturn() {
	if l.place = jsAtOperand; l.newLine {
		l.place = jsAfterDeclarator
	}
}

func (l *jsLexer) afterJump() {
	if l.newLine || !l.name(jsAtStatement) {
		l.place = jsAtStatement
	}
}

func (l *jsLexer) afterLet() {
	switch {
	case l.relationalWord():
	case l.word == "" && !l.has(0, "[{"):
		l.place = l.asName
	default:
		if l.place = jsAtBinding; l.asName == jsAfterFirstName {
			l.note(jsDeclarators)
		}
	}
}

func (l *jsLexer) afterAsync() {
	switch {
	case l.newLine || l.word == "":
		l.place = l.asName
	case l.word == "function" && l.asName == jsAfterFirstName:
		l.declaration()
	case l.word == "function":
		l.place = jsAtOperand
	case l.operatorWord():
	default:
		l.name(jsAfterValue) // An arrow's parameter.
	}
}

var jsTypeExport = regexp.MustCompile(`^type\s*[{*]`)

func (l *jsLexer) export() {
	switch {
	case l.keyword(jsAtDefaultExport, "default"):
	case l.word == "type" && l.sees(jsTypeExport):
		l.name(jsAtExport)
	case l.sign(jsAtExportAll, "*"), l.typescript && l.keyword(jsAtExportAs, "as"):
	case l.at("{"):
		l.place = jsAtModuleClause
	default:
		l.place = jsAtStatement
	}
}

func (l *jsLexer) defaultExport() {
	if !l.declaration() && !l.keyword(jsAtTypeDeclaration, "interface") && !l.sign(jsAtOperand, "@") {
		l.place = jsAtOperand
	}
}

func (l *jsLexer) exportAll() {
	if !l.keyword(jsAtModuleClause, "from") && !l.name(jsAtExportAll) && !l.quoted() {
		l.place = jsAtStatement
	}
}

func (l *jsLexer) exportAs() {
	if !l.name(jsAtBinding) {
		l.place = jsAtStatement
	}
}

// atNextStatement reports whether a word comes next that no declaration's list of names can hold.
func (l *jsLexer) atNextStatement() bool {
	switch l.word {
	case "class", "const", "export", "function", "if", "import", "return", "var":
		return l.has(len(l.word), " ")
	}
	return false
}

func (l *jsLexer) moduleClause() {
	switch {
	case l.atNextStatement():
		l.place = jsAtStatement
	case l.name(jsAtModuleClause), l.sign(jsAtModuleClause, "*", ","):
	case l.quoted():
		l.place = jsAtStatement
	case l.sign(jsAtType, "="):
		l.note(jsAnnotation)
	case l.sign(jsInsideType, "{"):
		l.push(jsSpecifiers, jsAtModuleClauseEnd)
	default:
		l.place = jsAfterValue
	}
}

func (l *jsLexer) moduleClauseEnd() {
	if !l.keyword(jsAtModuleClause, "from") {
		l.place = jsAtStatement
	}
}
