// Package web finds the code in pages, components and templates: scripts, event handlers, addresses that hold code, and
// expressions. It hands the code to the JavaScript rules, and so too what a directive that is a sink is given.
package web

import (
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/rules"
	"vyred/ops"
)

type dialect uint8

const (
	html dialect = iota
	xml
	vue
	svelte
	astro
	mdx
	pug
)

// hasBracedValues reports whether an attribute may be given {code}.
func (d dialect) hasBracedValues() bool { return d == svelte || d.nestsMarkup() }

// nestsMarkup reports whether code may hold elements.
func (d dialect) nestsMarkup() bool { return d == astro || d == mdx }

// fold returns a name as it is compared.
func (d dialect) fold(name string) string {
	if d == xml {
		return name
	}
	return lower(name)
}

// The languages of pages and components.
var (
	HTML   = named(rules.HTML, ".html .htm .hta .cshtml .razor .ftlh", "html razor")
	XML    = named("xml", ".svg .xhtml .xht", "svg xhtml")
	Vue    = named(rules.Vue, ".vue", "vue")
	Svelte = named(rules.Svelte, ".svelte", "svelte")
	Astro  = named(rules.Astro, ".astro", "astro")
	MDX    = named(rules.MDX, ".mdx", "mdx markdown.mdx")
	Pug    = named(rules.Pug, ".pug .jade", "pug jade")

	// expandedXML has had its entities replaced.
	expandedXML = named("xml-expanded", "", "")
	// renderedHTML is what a template gives, with holeName for each value.
	renderedHTML = named("html-rendered", "", "")
)

func named(name, extensions, editorIDs string) *engine.Language {
	return &engine.Language{Name: name, Extensions: strings.Fields(extensions), EditorIDs: strings.Fields(editorIDs)}
}

// Languages lists those of pages, components and templates.
var Languages = append([]*engine.Language{HTML, XML, Vue, Svelte, Astro, MDX, Pug}, templates...)

func init() {
	for l, d := range map[*engine.Language]dialect{
		HTML: html, renderedHTML: html, XML: xml, expandedXML: xml, Vue: vue, Svelte: svelte, Astro: astro, MDX: mdx, Pug: pug,
	} {
		hostsJavaScript(l)
		l.CommentOpen, l.CommentClose, l.Comment = "<!--", "-->", d.comment
		l.Lex, l.Compile = d.lex, func(rows []*rules.Row) engine.Checker { return compile(d, l.Name, rows) }
	}
	MDX.CommentOpen, MDX.CommentClose = "{/*", "*/}"
	Pug.CommentOpen, Pug.CommentClose = "//-", ""
}

func hostsJavaScript(l *engine.Language) {
	l.Keywords, l.Syntax, l.Payloads, l.Content = js.JavaScript.Keywords, js.JavaScript.Syntax, js.JavaScript, content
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
	case strings.Contains(kind, "&") || strings.Contains(kind, holeName):
		return js.JavaScript
	case kind == "tsx":
		return js.TSX
	case strings.HasSuffix(kind, "json") || kind == "importmap":
		return js.JSON
	case kind == "" || kind == "module" || kind == "js" || strings.Contains(kind, "script") ||
		strings.HasSuffix(kind, "babel") || strings.HasSuffix(kind, "jsx"):
		return js.JavaScript
	}
	return nil
}
