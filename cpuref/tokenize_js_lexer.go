package cpuref

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vyred/ops"
)

// The engine-exact JavaScript tokenizers. The lexer knows the place where it stands in a statement,
// expression, member or type, and keeps a stack of what it stands inside. Each place has a method that
// either takes the next token or hands it to another place. Nothing is rejected, so what these methods do
// with a token that cannot come next is part of the op.

// The limits on how far a decision can see, which are part of the op too.
const (
	jsLookahead   = 1024 // Bytes, from the token being decided.
	jsYieldFrames = 256  // Frames between a `yield` and its generator.
)

type jsPlace uint8

const (
	jsAtStatement jsPlace = iota
	jsAtControl           // After `if`, `for`, `while` or `with`.
	jsAtBinding
	jsAtClassName
	jsAtExport
	jsAtDefaultExport
	jsAtExportAll
	jsAtExportAs
	jsAtModuleClause
	jsAtModuleClauseEnd
	jsAtOperand
	jsAtProperty
	jsAtArrowBody
	jsAtBranch // After `?`.
	jsAtMember
	jsAtDecorator
	jsAtDecoratorEnd
	jsAtFunctionHead
	jsAtType
	jsAtQualifiedType
	jsAtTypeDeclaration
	jsInsideType

	// In a JSX tag there are no HTML comments.
	jsAtRootTag
	jsAtRootTagName
	jsAtChildTag
	jsAtAttribute
	jsAtAttributeValue
	jsAtTagEnd

	// From here on a statement could end, so a line break matters.
	jsAfterValue
	jsAfterParen
	jsAfterPostfix
	jsAfterDeclarator // After a binding, a signature or an arrow's block, which no operator continues.
	jsAfterFirstName  // After a name that starts a statement, and so may be a label.
	jsAfterReturn
	jsAfterJump
	jsAfterLet
	jsAfterAsync
	jsAfterTypeWord
	jsAfterNamespaceWord
	jsAfterTypeModifier
	jsAfterType
	jsAfterTypeName
	jsAfterTypeParameters
)

type jsKind uint8

const (
	jsTopLevel jsKind = iota
	jsBlock
	jsObject
	jsClassBody
	jsFunctionBody
	jsParen
	jsControlParen
	jsSquare
	jsTemplateHole
	jsElement
	jsChildHole
	jsAttributeHole
	jsTypeParen
	jsTypeSquare
	jsTypeBrace
	jsSpecifiers
	jsTypeTemplateHole

	// From here on no bracket closes the frame, and it lasts to the end of its statement at most.
	jsAngle
	jsCondition   // A `?` that awaits its `:`.
	jsAlternative // A `?` whose `:` may have been that of a return type.
	jsCaseTest
	jsDeclarators
	jsClassHead
	jsFunctionHead
	jsAnnotation
	jsReturnType
	jsCast
	jsSupertype // The B of Flow's `opaque type A: B = C`.
	jsTypeCondition
	jsDecorators // Those of a class expression.
)

type jsFrame struct {
	kind jsKind
	// then is the place after the closing bracket, or after the body that a head leads to.
	then      jsPlace
	generator bool
}

type jsLexer struct {
	jsCursor
	typescript, jsx bool

	place jsPlace
	stack []jsFrame
	// word is the name that comes next, if one does.
	word string
	// newLine says that a line break lies between the last token and the next.
	newLine bool
	// asName is where a `let` or `async` leaves the lexer if it proves to be only a name.
	asName jsPlace
}

func tokenizeJS(text []byte) []ops.Class  { return (&jsLexer{jsx: true}).run(text) }
func tokenizeTS(text []byte) []ops.Class  { return (&jsLexer{typescript: true}).run(text) }
func tokenizeTSX(text []byte) []ops.Class { return (&jsLexer{typescript: true, jsx: true}).run(text) }

func (l *jsLexer) run(text []byte) []ops.Class {
	l.jsCursor, l.stack = newJSCursor(text, true), []jsFrame{{kind: jsTopLevel}}
	for l.at("\uFEFF") {
		l.accept("\uFEFF", ops.Whitespace)
	}
	if l.at("#!") {
		l.lineComment()
	}
	for l.skipTrivia(); l.rest != ""; l.skipTrivia() {
		before := len(l.rest)
		l.word = jsNameAt(l.rest)
		l.newLine = l.newLine && l.place >= jsAfterValue
		jsPlaces[l.place](l)
		l.newLine = l.newLine && len(l.rest) == before
	}
	return l.classes
}

var jsPlaces = [...]func(*jsLexer){
	jsAtStatement:         (*jsLexer).statement,
	jsAtControl:           (*jsLexer).control,
	jsAtBinding:           (*jsLexer).binding,
	jsAtClassName:         (*jsLexer).className,
	jsAtExport:            (*jsLexer).export,
	jsAtDefaultExport:     (*jsLexer).defaultExport,
	jsAtExportAll:         (*jsLexer).exportAll,
	jsAtExportAs:          (*jsLexer).exportAs,
	jsAtModuleClause:      (*jsLexer).moduleClause,
	jsAtModuleClauseEnd:   (*jsLexer).moduleClauseEnd,
	jsAtOperand:           (*jsLexer).operand,
	jsAtProperty:          (*jsLexer).property,
	jsAtArrowBody:         (*jsLexer).arrowBody,
	jsAtBranch:            (*jsLexer).branch,
	jsAtMember:            (*jsLexer).member,
	jsAtDecorator:         (*jsLexer).decorator,
	jsAtDecoratorEnd:      (*jsLexer).decoratorEnd,
	jsAtFunctionHead:      (*jsLexer).functionHead,
	jsAtType:              (*jsLexer).typeStart,
	jsAtQualifiedType:     (*jsLexer).qualifiedType,
	jsAtTypeDeclaration:   (*jsLexer).typeDeclaration,
	jsInsideType:          (*jsLexer).insideType,
	jsAtRootTag:           (*jsLexer).rootTag,
	jsAtRootTagName:       (*jsLexer).rootTagName,
	jsAtChildTag:          (*jsLexer).childTag,
	jsAtAttribute:         (*jsLexer).attribute,
	jsAtAttributeValue:    (*jsLexer).attributeValue,
	jsAtTagEnd:            (*jsLexer).tagEnd,
	jsAfterValue:          (*jsLexer).afterValue,
	jsAfterParen:          (*jsLexer).afterParen,
	jsAfterPostfix:        (*jsLexer).afterPostfix,
	jsAfterDeclarator:     (*jsLexer).afterDeclarator,
	jsAfterFirstName:      (*jsLexer).afterFirstName,
	jsAfterReturn:         (*jsLexer).afterReturn,
	jsAfterJump:           (*jsLexer).afterJump,
	jsAfterLet:            (*jsLexer).afterLet,
	jsAfterAsync:          (*jsLexer).afterAsync,
	jsAfterNamespaceWord:  (*jsLexer).afterNamespaceWord,
	jsAfterTypeModifier:   (*jsLexer).afterTypeModifier,
	jsAfterTypeWord:       (*jsLexer).afterTypeWord,
	jsAfterType:           (*jsLexer).afterType,
	jsAfterTypeName:       (*jsLexer).afterTypeName,
	jsAfterTypeParameters: (*jsLexer).afterTypeParameters,
}

func (l *jsLexer) skipTrivia() {
	inTag := jsAtRootTag <= l.place && l.place <= jsAtTagEnd
	html := !l.typescript && !inTag
	for {
		switch n := jsSpaceAt(l.rest); {
		case n > 0:
			l.newLine = l.newLine || l.atLineEnd()
			l.take(n, ops.Whitespace)
		case l.at("/*"):
			l.newLine = l.blockComment() || l.newLine
		// Only after a value on its line can `-->` be two operators.
		case l.at("//"), html && l.at("<!--"), html && l.at("-->") && (l.newLine || l.place < jsAfterValue):
			l.lineComment()
		default:
			return
		}
	}
}

// jsSpaceAt returns the length of the space or line break that text starts with, or 0.
func jsSpaceAt(text string) int {
	r, n := utf8.DecodeRuneInString(text)
	if strings.ContainsRune(" \t\v\f\r\n\u2028\u2029\uFEFF", r) || unicode.Is(unicode.Zs, r) {
		return n
	}
	return 0
}

// jsNameAt returns the name that text starts with, or "". Outside ASCII, all but spaces count as letters.
func jsNameAt(text string) string {
	if text == "" || strings.IndexByte(jsDigits, text[0]) >= 0 {
		return ""
	}
	rest := strings.TrimPrefix(text, "#")
	for rest != "" {
		if digits, ok := strings.CutPrefix(rest, `\u{`); ok {
			rest = strings.TrimPrefix(strings.TrimLeft(digits, jsDigits+"abcdefABCDEF"), "}")
		} else if strings.IndexByte(jsLetters+jsDigits+`\`, rest[0]) >= 0 || rest[0] >= 0x80 && jsSpaceAt(rest) == 0 {
			rest = rest[1:]
		} else {
			break
		}
	}
	return text[:len(text)-len(rest)]
}

// name takes the next token if it is a name, and goes on at the given place.
func (l *jsLexer) name(next jsPlace) bool {
	if l.word == "" {
		return false
	}
	l.take(len(l.word), ops.Identifier)
	l.place = next
	return true
}

// keyword is name for one of the given words.
func (l *jsLexer) keyword(next jsPlace, words ...string) bool {
	return slices.Contains(words, l.word) && l.name(next)
}

// sign is name for one of the given punctuators.
func (l *jsLexer) sign(next jsPlace, signs ...string) bool {
	for _, sign := range signs {
		if l.accept(sign, ops.Operator) {
			l.place = next
			return true
		}
	}
	return false
}

// literal is name for a string or a number.
func (l *jsLexer) literal(next jsPlace) bool {
	if !l.quoted() && !l.number() {
		return false
	}
	l.place = next
	return true
}

// sees reports whether an anchored pattern matches here, within the lookahead.
func (l *jsLexer) sees(pattern *regexp.Regexp) bool {
	return pattern.MatchString(l.rest[:min(len(l.rest), jsLookahead)])
}

func (l *jsLexer) top() *jsFrame           { return &l.stack[len(l.stack)-1] }
func (l *jsLexer) in(kinds ...jsKind) bool { return slices.Contains(kinds, l.top().kind) }
func (l *jsLexer) note(kind jsKind)        { l.push(kind, 0) }
func (l *jsLexer) pop()                    { l.stack = l.stack[:len(l.stack)-1] }

func (l *jsLexer) push(kind jsKind, then jsPlace) {
	l.stack = append(l.stack, jsFrame{kind: kind, then: then})
}

// dropNotes pops the frames that no bracket closes.
func (l *jsLexer) dropNotes() {
	for l.top().kind >= jsAngle {
		l.pop()
	}
}

// template takes a backtick or the `}` of a hole, and the text after it.
func (l *jsLexer) template(hole jsKind) {
	inside, after := jsAtOperand, jsAfterValue
	if hole == jsTypeTemplateHole {
		inside, after = jsInsideType, jsAfterType
	}
	l.take(1, ops.String)
	if l.place = after; l.templateText() {
		l.push(hole, after)
		l.place = inside
	}
}

// closeBracket takes a `)`, `]` or `}`. A brace also closes whatever was left open inside it.
func (l *jsLexer) closeBracket() {
	l.dropNotes()
	if !l.at("}") {
		l.place = jsAfterValue
		if l.at(")") && l.in(jsParen, jsControlParen, jsTypeParen) || l.at("]") && l.in(jsSquare, jsTypeSquare) {
			l.place = l.top().then
			l.pop()
		}
		l.take(1, ops.Operator)
		return
	}
	for l.in(jsParen, jsControlParen, jsTypeParen, jsSquare, jsTypeSquare, jsElement) {
		l.pop()
		l.dropNotes()
	}
	closed := *l.top()
	if closed.kind != jsTopLevel {
		l.pop()
	}
	switch closed.kind {
	case jsTemplateHole, jsTypeTemplateHole:
		l.template(closed.kind)
	case jsChildHole:
		l.take(1, ops.Operator)
		l.children()
	default:
		l.sign(closed.then, "}")
	}
}
