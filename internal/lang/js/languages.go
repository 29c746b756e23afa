// Package js holds the rules for JavaScript, TypeScript and JSON.
//
// No file is parsed whole. Four types build on one another. The parser reads the syntax around any spot. The resolver
// finds the declaration and the writes of a name, backwards and on demand. The evaluator works out an expression: to a
// constant, to a known object such as document, or to an unknown that remembers its origins, and states a fact when it
// comes upon a use of a sink. The search goes through the matches of the patterns, dismisses nearly all by their
// neighbours, and follows a value that matters forwards to its uses.
package js

import (
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/evidence"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

const keywords = `async await break case catch class const continue debugger default delete do else export extends false
	finally for function if import in instanceof let new null of return static super switch this throw true try typeof var
	void while with yield`

const typeKeywords = ` abstract as declare enum implements infer interface keyof namespace private protected public
	readonly satisfies`

// The languages of the family.
var (
	JavaScript = &engine.Language{
		Name: "javascript", Op: ops.TokenizeJS, Keywords: engine.WordSet(keywords),
		Extensions:   []string{".js", ".mjs", ".cjs", ".jsx", ".es6", ".jsm"},
		Interpreters: []string{"node", "nodejs", "bun", "deno", "zx", "qjs"},
		EditorIDs:    []string{"javascript", "javascriptreact", "javascript.jsx", "jsx"},
	}
	TypeScript = &engine.Language{
		Name: "typescript", Op: ops.TokenizeTS, Keywords: engine.WordSet(keywords + typeKeywords),
		Extensions:   []string{".ts", ".mts", ".cts"},
		Interpreters: []string{"ts-node", "tsx"},
		EditorIDs:    []string{"typescript"},
	}
	TSX = &engine.Language{
		Name: "tsx", Op: ops.TokenizeTSX, Keywords: TypeScript.Keywords,
		Extensions: []string{".tsx"},
		EditorIDs:  []string{"typescriptreact", "typescript.tsx", "tsx"},
	}
	JSON = &engine.Language{
		Name: "json", Op: ops.TokenizeJS, Keywords: engine.WordSet("true false null"),
		Extensions: []string{".json", ".jsonc", ".json5"},
		EditorIDs:  []string{"json", "jsonc", "json5"},
	}
)

// The hooks refer to the languages, so they cannot be part of their initializers.
func init() {
	syntax := lex.Syntax{
		Operators:  lex.OperatorsOf(`>>>= === !== **= <<= >>= >>> ... &&= ||= ??= => == != <= >= && || ?? ?. ++ -- += -= *= /= %= &= |= ^= << >> **`),
		LiteralLen: literalLen,
	}
	for _, l := range []*engine.Language{JavaScript, TypeScript, TSX, JSON} {
		l.Syntax, l.Content, l.Unclosed, l.Payloads = syntax, content, unclosed, JavaScript
		l.Traces = true
		l.Joined, l.ModuleOpen, l.ModuleClose = func(other *engine.Language) *engine.Language { return joined(l, other) }, ";{\n", "\n}"
	}
	for _, l := range []*engine.Language{JavaScript, TypeScript, TSX} {
		l.CommentOpen, l.Comment, l.Evidence, l.Scopes = "//", comment, scriptEvidence, newScopes
		l.Compile = func(rows []*rules.Row) engine.Checker { return compile(l, rows) }
	}
	JSON.Evidence.Reach = evidence.Nothing
	JSON.Compile = func([]*rules.Row) engine.Checker { return dataChecker{} }
}

// joined returns the language that takes in two of the family, as far as one does.
func joined(a, b *engine.Language) *engine.Language {
	widening := []*engine.Language{JSON, JavaScript, TypeScript, TSX}
	if i := slices.Index(widening, b); i >= 0 {
		return widening[max(i, slices.Index(widening, a))]
	}
	return nil
}

// dataChecker checks a file that has no code, and so no candidates.
type dataChecker struct{}

func (dataChecker) Patterns() []ops.Pattern { return nil }

func (dataChecker) Check(*engine.Unit, []ops.Match) {}

// literalLen takes a quoted string, or a piece of a template: from ` or } to ` or ${.
func literalLen(run string) int {
	if run[0] == '"' || run[0] == '\'' {
		return blob.QuotedLen(lex.Bytes(run))
	}
	for i := 1; i < len(run); i++ {
		switch run[i] {
		case '\\':
			i++
		case '`':
			return i + 1
		case '$':
			if i+1 < len(run) && run[i+1] == '{' {
				return i + 2
			}
		}
	}
	return len(run)
}

func content(literal string) (start, end int, op ops.ID) {
	return 1, len(literal) - closerLen(literal), ops.DecodeJSString
}

// closerLen returns the length of the delimiter that ends a literal, or 0 if it is unclosed.
func closerLen(literal string) int {
	closer := literal[:1]
	if closer == "`" || closer == "}" {
		if closer = "`"; strings.HasSuffix(literal, "${") {
			closer = "${"
		}
	}
	body, ok := strings.CutSuffix(literal[1:], closer)
	if !ok || (len(body)-len(strings.TrimRight(body, `\`)))%2 == 1 {
		return 0
	}
	return len(closer)
}

// opensSubstitution reports whether a token is a piece of a template that ends with ${.
func opensSubstitution(t lex.Token) bool { return t.IsString() && closerLen(t.Text) == 2 }

// closesSubstitution reports whether a token is a piece of a template that starts with }.
func closesSubstitution(t lex.Token) bool { return t.IsString() && t.Text[0] == '}' }
