package scan

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"vyred/ops"
)

// Language is a kind of file that can be scanned. Languages are compared by pointer and never change.
type Language struct {
	// Name is unique and stable, so it can be part of an index key.
	Name string
	// Op tokenizes the language.
	Op ops.ID
	// Extensions are in lower case, with their dot. FileNames are whole base names, and win over extensions.
	Extensions, FileNames []string
	// Interpreters are the programs that a hashbang line may name, without a version number.
	Interpreters []string
	// EditorIDs are the language IDs of LSP clients.
	EditorIDs []string
	// CommentOpen and CommentClose surround a one-line comment. CommentOpen is empty if there are no comments.
	CommentOpen, CommentClose string

	keywords map[string]bool
}

// IsKeyword reports whether a name is a keyword wherever it is not a property.
func (l *Language) IsKeyword(name []byte) bool { return l.keywords[string(name)] }

func (l *Language) String() string { return l.Name }

// The languages of the JavaScript family.
var (
	JavaScript = &Language{
		Name: "javascript", Op: ops.TokenizeJS, CommentOpen: "//", keywords: jsKeywords,
		Extensions:   []string{".js", ".mjs", ".cjs", ".jsx", ".es6", ".jsm"},
		Interpreters: []string{"node", "nodejs", "bun", "deno", "zx", "qjs"},
		EditorIDs:    []string{"javascript", "javascriptreact", "javascript.jsx", "jsx"},
	}
	TypeScript = &Language{
		Name: "typescript", Op: ops.TokenizeTS, CommentOpen: "//", keywords: tsKeywords,
		Extensions:   []string{".ts", ".mts", ".cts"},
		Interpreters: []string{"ts-node", "tsx"},
		EditorIDs:    []string{"typescript"},
	}
	TSX = &Language{
		Name: "tsx", Op: ops.TokenizeTSX, CommentOpen: "//", keywords: tsKeywords,
		Extensions: []string{".tsx"},
		EditorIDs:  []string{"typescriptreact", "typescript.tsx", "tsx"},
	}
	JSON = &Language{
		Name: "json", Op: ops.TokenizeJS, keywords: wordSet("true false null"),
		Extensions: []string{".json", ".jsonc", ".json5"},
		EditorIDs:  []string{"json", "jsonc", "json5"},
	}
	PackageJSON = &Language{
		Name: "package.json", Op: ops.TokenizeJS, keywords: JSON.keywords,
		FileNames: []string{"package.json"},
	}
)

// Languages is the registry. It must not be changed.
var Languages = []*Language{JavaScript, TypeScript, TSX, JSON, PackageJSON}

const jsKeywordList = `async await break case catch class const continue debugger default delete do else export extends false
	finally for function if import in instanceof let new null of return static super switch this throw true try typeof var
	void while with yield`

var (
	jsKeywords = wordSet(jsKeywordList)
	tsKeywords = wordSet(jsKeywordList + ` abstract as declare enum implements infer interface keyof namespace private
		protected public readonly satisfies`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// LanguageOf returns the language that a file's name gives it, in any letter case, or nil.
func LanguageOf(path string) *Language {
	name := strings.ToLower(filepath.Base(path))
	extension := filepath.Ext(name)
	var found *Language
	for _, l := range Languages {
		if slices.Contains(l.FileNames, name) {
			return l
		}
		if found == nil && slices.Contains(l.Extensions, extension) {
			found = l
		}
	}
	return found
}

// HeadLen is how much of a file LanguageOfHead looks at.
const HeadLen = 256

// NeedsHead reports whether only the start of a file can tell its language. A hashbang makes a file
// runnable under any name, so that is every name that gives no language.
func NeedsHead(path string) bool { return LanguageOf(path) == nil }

// LanguageOfHead returns the language that a hashbang line names, or nil.
func LanguageOfHead(head []byte) *Language {
	head = bytes.TrimPrefix(Text(head[:min(len(head), HeadLen)]), utf8BOM)
	line, ok := bytes.CutPrefix(head, []byte("#!"))
	if !ok {
		return nil
	}
	if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	// Any word may be the interpreter: env, npx and their options come before it.
	for word := range strings.FieldsSeq(string(line)) {
		program := strings.TrimPrefix(word[strings.LastIndexAny(word, `/\`)+1:], "-S")
		program = strings.TrimRight(strings.TrimSuffix(strings.Trim(program, `"'`), ".exe"), "0123456789.")
		for _, l := range Languages {
			if slices.Contains(l.Interpreters, program) {
				return l
			}
		}
	}
	return nil
}

// Detect returns the language of a file by its name, or else by its first bytes, or nil.
func Detect(path string, head []byte) *Language {
	if l := LanguageOf(path); l != nil {
		return l
	}
	return LanguageOfHead(head)
}

// LanguageByID returns the language with a Name or an LSP language ID, or nil.
func LanguageByID(id string) *Language {
	for _, l := range Languages {
		if l.Name == id || slices.Contains(l.EditorIDs, id) {
			return l
		}
	}
	return nil
}
