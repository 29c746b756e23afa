// Package web finds the code in HTML, Vue and Svelte files: scripts, event handlers, javascript: URLs and
// template expressions. It hands the code to the JavaScript rules, and so too what a directive that is a sink is given.
package web

import (
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

type dialect uint8

const (
	html dialect = iota
	vue
	svelte
)

// The languages of web pages.
var (
	HTML   = &engine.Language{Name: rules.HTML, Extensions: []string{".html", ".htm", ".xhtml", ".svg"}, EditorIDs: []string{"html"}}
	Vue    = &engine.Language{Name: rules.Vue, Extensions: []string{".vue"}, EditorIDs: []string{"vue"}}
	Svelte = &engine.Language{Name: rules.Svelte, Extensions: []string{".svelte"}, EditorIDs: []string{"svelte"}}
)

func init() {
	for d, l := range map[dialect]*engine.Language{html: HTML, vue: Vue, svelte: Svelte} {
		l.CommentOpen, l.CommentClose, l.Comment = "<!--", "-->", d.comment
		l.Keywords, l.Syntax, l.Payloads = js.JavaScript.Keywords, js.JavaScript.Syntax, js.JavaScript
		l.Lex, l.Content, l.Compile = d.lex, content, func(rows []*rules.Row) engine.Checker { return compile(d, l.Name, rows) }
	}
}

// content leaves a literal's escapes alone: those of scripts are read by their own language.
func content(literal string) (start, end int, op ops.ID) {
	if n := len(literal); n >= 2 && literal[0] == literal[n-1] && strings.IndexByte("\"'`", literal[0]) >= 0 {
		return 1, n - 1, ""
	}
	return 0, len(literal), ""
}

// scriptLanguage returns nil for a type that is data to a browser.
func scriptLanguage(kind string) *engine.Language {
	switch {
	case kind == "ts" || strings.HasSuffix(kind, "typescript"):
		return js.TypeScript
	case kind == "tsx":
		return js.TSX
	case strings.HasSuffix(kind, "json") || kind == "importmap":
		return js.JSON
	case kind == "" || kind == "module" || kind == "js" || strings.Contains(kind, "script") || strings.Contains(kind, "&") ||
		strings.HasSuffix(kind, "babel") || strings.HasSuffix(kind, "jsx"):
		return js.JavaScript
	}
	return nil
}

func (d dialect) lex(text []byte) ops.TokenMap {
	packed := make([]byte, ops.PackedLen(len(text)))
	fill := func(start, end int, class ops.Class) {
		if start < end && start%2 == 1 {
			packed[start/2] = packed[start/2]&0x0F | byte(class)<<4
			start++
		}
		for ; start+1 < end; start += 2 {
			packed[start/2] = byte(class) * 0x11
		}
		if start < end {
			packed[start/2] = packed[start/2]&0xF0 | byte(class)
		}
	}
	fill(0, len(text), ops.Text)
	var spare []byte
	newReader(lex.View(text), d, func(p part) {
		switch p.kind {
		case comment:
			fill(p.start, p.end, ops.Comment)
		case punctuation:
			fill(p.start, p.end, ops.Operator)
		case name:
			fill(p.start, p.end, ops.Identifier)
		case attributeValue:
			switch p.form {
			case bare:
				fill(p.start, p.end, ops.String)
			case quoted, pugString:
				fill(p.start-1, min(p.end+1, len(text)), ops.String)
			}
		case script, expression, unescaped:
			language := scriptLanguage(p.language)
			if language == nil {
				return
			}
			if lexer, err := cpu.LexerFor(language.Op); err == nil {
				tokens := lexer.Tokenize(spare, text[p.start:p.end])
				for run := range tokens.Runs() {
					fill(p.start+run.Start, p.start+run.End, run.Class)
				}
				spare = tokens.Packed()
			}
		}
	}).read()
	return ops.NewTokenMap(packed, len(text))
}
