package cpuref

import (
	"regexp"

	"vyred/ops"
)

func (l *jsLexer) operand() {
	switch {
	case l.keyword(jsAtBinding, "const", "var"):
	case l.in(jsControlParen) && l.keyword(jsAfterLet, "let"):
		l.asName = jsAfterValue
	case l.functionOrClass(jsAfterValue, jsAfterValue):
	// `await` is taken as an operator, but it may have been a name or a label.
	case l.relationalWord(), l.in(jsTopLevel, jsBlock, jsFunctionBody) && l.sign(jsAtStatement, ":"):
	case l.sharedWord(jsAfterValue), l.literal(jsAfterValue), l.sign(jsAtOperand, "+", "-", "!", "~"):
	case l.sign(jsAtOperand, "@"):
		l.note(jsDecorators)
	case l.at("/"):
		l.regex()
		l.place = jsAfterValue
	case l.sign(jsAtMember, "{"):
		l.push(jsObject, jsAfterValue)
	case l.at("<") && l.jsx && !l.atGenericArrow():
		l.sign(jsAtRootTag, "<")
		l.push(jsElement, jsAfterValue)
	case l.at("<"):
		l.openAngle(jsAtOperand)
	default:
		l.place = jsAfterValue
	}
}

func (l *jsLexer) property() {
	if !l.name(jsAfterValue) && !l.sign(jsAtOperand, "..") {
		l.place = jsAfterValue
	}
}

func (l *jsLexer) arrowBody() {
	if l.place = jsAtOperand; l.sign(jsAtStatement, "{") {
		l.push(jsFunctionBody, jsAfterDeclarator)
	}
}

func (l *jsLexer) relationalWord() bool { return l.keyword(jsAtOperand, "in", "instanceof") }

func (l *jsLexer) heritageWord() bool {
	return l.in(jsClassHead) && l.keyword(jsAtOperand, "extends", "implements")
}

// operatorWord takes a word that carries an expression on.
func (l *jsLexer) operatorWord() bool {
	if !l.newLine && l.keyword(jsAtType, "as", "satisfies") {
		l.note(jsCast)
		return true
	}
	return l.relationalWord() || l.heritageWord() || l.in(jsControlParen) && l.keyword(jsAtOperand, "of")
}

const jsSimpleType = `([\w\s$.,'"[\]]|[|&][\w\s$'"]|\{[^{}/]*\}|\([^()/<>]*\)\s*=>)`

// jsInstantiation matches simple type arguments before a slash or a line break.
var jsInstantiation = regexp.MustCompile(`^<(` + jsSimpleType + `|<` + jsSimpleType + `+>)+>[ \t]*[\r\n/]`)

func (l *jsLexer) afterValue() {
	switch {
	case l.operatorWord():
	case l.in(jsFunctionHead) && l.sign(jsAtStatement, "{"):
		l.top().kind = jsFunctionBody
	case l.in(jsClassHead) && l.sign(jsAtMember, "{"):
		l.top().kind = jsClassBody
	case l.word != "" && !l.newLine && l.in(jsCondition, jsAlternative, jsCaseTest):
		l.place = jsAtOperand // The second word of a type, as in `a ? f<keyof T>(b) : c`.
	case l.word != "", l.has(0, jsDigits+`'"{~@`),
		l.newLine && (l.atNumber() || l.at("++") || l.at("--") || l.at("!") && !l.at("!=")):
		l.endStatement()

	case l.sign(jsAtOperand, "("):
		l.push(jsParen, jsAfterParen)
	case l.sign(jsAtOperand, "["):
		l.push(jsSquare, jsAfterValue)
	case l.at("`"):
		l.template(jsTemplateHole)
	case l.has(0, ")]}"):
		l.closeBracket()
	case l.at(";"):
		l.semicolon()
	case l.at(","):
		l.comma()
	case l.at(":"):
		l.colon(jsAnnotation)
	case l.at("<") && (l.in(jsClassHead) || l.typescript && l.sees(jsInstantiation)):
		l.openAngle(jsAfterValue)

	case l.sign(jsAtProperty, "."), !l.has(2, jsDigits) && l.sign(jsAtProperty, "?."):
	case l.sign(jsAtArrowBody, "=>"), l.sign(jsAtOperand, "??", "!=", "<<"),
		l.sign(jsAfterPostfix, "++", "--"), l.sign(jsAfterValue, "!"):
	case l.sign(jsAtBranch, "?"):
		l.note(jsCondition)
	case l.acceptOne(jsPunctuators, ops.Operator):
		l.place = jsAtOperand
	default:
		l.take(1, ops.Unknown)
		l.place = jsAtOperand
	}
}

func (l *jsLexer) afterParen() {
	switch {
	case !l.at(":"):
		l.place = jsAfterValue
	// In `a ? (b): T => c : d` only the second colon shows that the first began a return type.
	case l.in(jsCondition):
		l.sign(jsAtOperand, ":")
		l.top().kind = jsAlternative
	default:
		l.colon(jsReturnType)
	}
}

func (l *jsLexer) afterPostfix() {
	if l.place = jsAfterValue; l.newLine && l.has(0, "([`") {
		l.endStatement()
	}
}

func (l *jsLexer) afterDeclarator() {
	if l.place = jsAfterValue; l.newLine && l.has(0, "+-*/<([`") {
		l.endStatement()
	}
}

func (l *jsLexer) comma() {
	for l.in(jsAlternative, jsFunctionHead) {
		l.pop()
	}
	switch l.top().kind {
	case jsDeclarators:
		l.sign(jsAtBinding, ",")
	case jsObject:
		l.sign(jsAtMember, ",")
	case jsTypeBrace, jsTypeSquare, jsSpecifiers:
		l.sign(jsInsideType, ",")
	default:
		l.sign(jsAtOperand, ",")
	}
}

// colon takes the colon that a conditional or a case awaits. Any other starts a type of the given kind.
func (l *jsLexer) colon(typeKind jsKind) {
	if typeKind == jsAnnotation && l.in(jsBlock) {
		l.sign(jsAtOperand, ":") // The outer object of a JSON text.
		return
	}
	if !l.in(jsCondition, jsAlternative, jsCaseTest) {
		l.sign(jsAtType, ":")
		l.note(typeKind)
		return
	}
	for l.in(jsAlternative) {
		l.pop()
	}
	if l.sign(jsAtOperand, ":"); l.in(jsCaseTest) {
		l.place = jsAtStatement
	}
	if l.in(jsCondition, jsCaseTest) {
		l.pop()
	}
}

// branch follows a `?`, which before a colon or a comma marks an optional parameter.
func (l *jsLexer) branch() {
	if l.place = jsAtOperand; l.sign(jsAtType, ":") {
		l.top().kind = jsAnnotation
	} else if l.at(",") {
		l.pop()
	}
}

// member reads the keys of objects and classes, where a modifier is one more key.
func (l *jsLexer) member() {
	switch {
	case l.name(jsAtMember), l.accept("@@", ops.Identifier), l.literal(jsAtMember), l.sign(jsAtMember, "+", "-", "?", "!"):
	case l.in(jsObject) && l.sign(jsAtOperand, ":"), l.sign(jsAtDecorator, "@"):
	case l.sign(jsAtOperand, "["):
		l.push(jsSquare, jsAtMember)
	case l.sign(jsAtStatement, "{"):
		l.push(jsFunctionBody, jsAtMember)
	case l.sign(jsAtMember, "*"):
		l.push(jsFunctionHead, jsAtMember)
		l.top().generator = true
	case l.has(0, "(<"):
		if l.place = jsAtFunctionHead; !l.in(jsFunctionHead) {
			l.push(jsFunctionHead, jsAtMember)
		}
	default:
		l.place = jsAtOperand
	}
}

func (l *jsLexer) decorator() {
	if !l.name(jsAtDecoratorEnd) {
		l.place = jsAtDecoratorEnd
	}
}

func (l *jsLexer) decoratorEnd() {
	switch {
	case l.sign(jsAtDecorator, "."):
	case l.sign(jsAtOperand, "("):
		l.push(jsParen, jsAtMember)
	default:
		l.place = jsAtMember
	}
}

func (l *jsLexer) functionHead() {
	switch {
	case l.name(jsAtFunctionHead):
	case l.in(jsFunctionHead) && !l.top().generator && l.sign(jsAtFunctionHead, "*"):
		l.top().generator = true
	case l.at("<"):
		l.openAngle(jsAtFunctionHead)
	case l.sign(jsAtOperand, "("):
		l.push(jsParen, jsAfterDeclarator)
	default:
		l.place = jsAfterValue
	}
}
