package scan

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/golang"
	"vyred/internal/lang/java"
	"vyred/internal/lang/js"
	"vyred/internal/lang/php"
	"vyred/internal/lang/python"
	"vyred/internal/lang/rust"
	"vyred/internal/lang/web"
)

// The languages of the JavaScript family. [LanguageByID] gives any other.
var (
	JavaScript  = js.JavaScript
	TypeScript  = js.TypeScript
	TSX         = js.TSX
	JSON        = js.JSON
	PackageJSON = js.PackageJSON
)

// Languages lists all that can be scanned. It must not be changed.
var Languages = []*Language{
	JavaScript, TypeScript, TSX, JSON, PackageJSON,
	python.Python, python.PathFile, golang.Go, rust.Rust, java.Java, php.PHP,
	web.HTML, web.Vue, web.Svelte,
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
	head = bytes.TrimPrefix(Text(head[:min(len(head), HeadLen)]), engine.BOM)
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
