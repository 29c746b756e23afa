package cpuref

import (
	"regexp"

	"vyred/ops"
)

// jsParameterList matches the start of a function type's parameters, and not of a type in parentheses.
var jsParameterList = regexp.MustCompile(`^\(\s*([)/]|\.\.\.|[\w$]+\s*[:,?)]|(\{[^{}]*\}|\[[^[\]]*\])\s*[:,?])`)

// openAngle takes the `<` of type parameters or arguments, whose `>` the given place follows.
func (l *jsLexer) openAngle(then jsPlace) {
	l.sign(jsInsideType, "<")
	l.push(jsAngle, then)
}

func (l *jsLexer) inTypeBracket() bool {
	return l.in(jsTypeParen, jsTypeSquare, jsTypeBrace, jsSpecifiers, jsTypeTemplateHole, jsAngle)
}

func (l *jsLexer) typeStart() {
	switch {
	case l.keyword(jsAtType, "keyof", "new", "readonly", "typeof"):
	case l.keyword(jsAfterTypeModifier, "abstract", "asserts", "infer", "unique"):
	case l.keyword(jsAfterType, "any", "bigint", "const", "never", "number", "string", "unknown"):
	case l.name(jsAfterTypeName), l.literal(jsAfterType), l.sign(jsAfterType, "*"):
	case l.sign(jsAtType, "+", "-", "|", "&", "?"):
	case l.at("<"):
		l.openAngle(jsAtType)
	case l.at("(") && l.in(jsReturnType) && l.sees(jsParameterList):
		l.sign(jsInsideType, "(")
		l.push(jsTypeParen, jsAfterTypeParameters)
	case l.has(0, "([{`"):
		l.place = jsInsideType
	default:
		l.endType()
	}
}

// endType is called at a token that cannot belong to the type before it.
func (l *jsLexer) endType() {
	for l.in(jsTypeCondition) {
		l.pop()
	}
	switch l.place = jsAfterValue; {
	case l.inTypeBracket():
		l.place = jsInsideType
	case l.in(jsAnnotation, jsReturnType, jsSupertype):
		l.pop()
		l.place = jsAfterDeclarator
	case l.in(jsCast):
		l.pop()
	}
}

// afterTypeModifier follows a word that is a keyword before a name on its line, and otherwise names a type.
func (l *jsLexer) afterTypeModifier() {
	if l.place = jsAtType; l.newLine || l.word == "" {
		l.place = jsAfterTypeName
	}
}

func (l *jsLexer) qualifiedType() {
	if !l.name(jsAfterTypeName) {
		l.place = jsAfterType
	}
}

// afterTypeName follows a type that can take arguments. After any other, `<` compares.
func (l *jsLexer) afterTypeName() {
	if l.place = jsAfterType; !l.newLine && l.has(0, "<(") && !l.at("<=") {
		l.place = jsInsideType
	}
}

func (l *jsLexer) afterTypeParameters() {
	if !l.sign(jsAtType, "=>") {
		l.place = jsAfterType
	}
}

func (l *jsLexer) afterType() {
	switch {
	case !l.newLine && l.inTypeBracket() && l.keyword(jsInsideType, "extends"):
	case !l.newLine && l.keyword(jsAtType, "extends"):
		l.note(jsTypeCondition)
	case !l.newLine && l.keyword(jsAtType, "is"):
	case !l.newLine && l.at("?.[") && l.sign(jsAfterType, "?."):
	case !l.newLine && l.at("["):
		l.place = jsInsideType
	case !l.has(1, "|&=") && l.sign(jsAtType, "|", "&"), !l.atNumber() && l.sign(jsAtQualifiedType, "."):
	case l.in(jsReturnType) && l.sign(jsAtArrowBody, "=>"), l.in(jsTypeCondition) && l.sign(jsAtType, ":"):
		l.pop()
	case l.sign(jsAtType, "=>"), l.in(jsSupertype) && l.sign(jsAtType, "="), l.in(jsTypeCondition) && l.sign(jsAtType, "?"):
	default:
		l.endType()
	}
}

// insideType only matches brackets, since a type holds no regex, division or JSX.
func (l *jsLexer) insideType() {
	switch {
	case l.name(jsInsideType), l.accept("@@", ops.Identifier), l.literal(jsInsideType), l.sign(jsInsideType, "=>"):
	case l.at("`"):
		l.template(jsTypeTemplateHole)
	case l.sign(jsInsideType, "("):
		l.push(jsTypeParen, jsAfterType)
	case l.sign(jsInsideType, "["):
		l.push(jsTypeSquare, jsAfterType)
	case l.sign(jsInsideType, "{"):
		l.push(jsTypeBrace, jsAfterType)
	case l.at("<"):
		l.openAngle(jsAfterType)
	case l.has(0, ")]}"):
		l.closeBracket()
	case l.in(jsAngle) && l.sign(l.top().then, ">"):
		l.pop()

	// A semicolon outside braces, or a slash, shows that a bracket was left open and code has resumed.
	case l.at(";"):
		for l.dropNotes(); l.in(jsTypeParen, jsTypeSquare, jsSpecifiers); l.dropNotes() {
			l.pop()
		}
		l.semicolon()
	case l.at("/") && l.has(1, " \t\f\r\n"):
		l.place = jsAfterValue
	case l.at("/"):
		l.place = jsAtOperand
	case !l.acceptOne(jsPunctuators+"@", ops.Operator):
		l.take(1, ops.Unknown)
	}
}

// afterNamespaceWord follows `enum`, `module` or `namespace`.
func (l *jsLexer) afterNamespaceWord() {
	if l.newLine || !l.relationalWord() && !l.name(jsAfterValue) {
		l.place = jsAfterFirstName
	}
}

var jsTypeNamedAs = regexp.MustCompile(`^(as|satisfies)\s*([={<]|extends\s)`)

// afterTypeWord follows `type` or `interface`, which are keywords before a name on their line.
func (l *jsLexer) afterTypeWord() {
	switch {
	case l.newLine || l.word == "":
		l.place = jsAfterFirstName
	case l.sees(jsTypeNamedAs), !l.operatorWord():
		l.place = jsAtTypeDeclaration
	}
}

func (l *jsLexer) typeDeclaration() {
	switch {
	case l.atNextStatement():
		l.place = jsAtStatement
	case l.name(jsAtTypeDeclaration), l.sign(jsAtTypeDeclaration, ",", "."):
	case l.at("<"):
		l.openAngle(jsAtTypeDeclaration)
	case l.sign(jsAtType, "="):
		l.note(jsAnnotation)
	case l.sign(jsAtType, ":"):
		l.note(jsSupertype)
	case l.sign(jsInsideType, "{"):
		l.push(jsTypeBrace, jsAtStatement)
	default:
		l.place = jsAtStatement
	}
}
