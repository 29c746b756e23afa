package web

import (
	"regexp"
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

var (
	ejs = &template{code: js.JavaScript, delimiters: []delimiter{
		{"<%%", "", literal}, {"<%#", "%>", remark},
		{"<%=", "%>", printing}, {"<%-", "%>", printing}, {"<%~", "%>", printing}, {"<%_", "%>", statement}, {"<%", "%>", statement},
	}}
	erb = &template{delimiters: []delimiter{
		{"<%%", "", literal}, {"<%# ", "%>", remark}, {"<%--", "--%>", remark}, {"<%!--", "--%>", remark},
		{"<%=", "%>", printing}, {"<%:", "%>", printing}, {"<%#", "%>", printing}, {"<%", "%>", statement},
	}}
	jinja = &template{
		delimiters: []delimiter{{"{#", "#}", remark}, {"{{", "}}", printing}, {"{%", "%}", statement}},
		quotes:     true, rawOpen: rawBlock, rawClose: rawBlockEnd,
	}
	liquid = &template{delimiters: jinja.delimiters[1:], rawOpen: rawBlock, rawClose: rawBlockEnd}

	rawBlock    = regexp.MustCompile(`^\{%[-+~]?\s*(?:raw|verbatim)\s*[-+~]?%\}`)
	rawBlockEnd = regexp.MustCompile(`\{%[-+~]?\s*end(?:raw|verbatim)\s*[-+~]?%\}`)

	handlebars = &template{
		delimiters: []delimiter{
			{"{{!--", "--}}", remark}, {"{{~!--", "--}}", remark}, {"{{!", "}}", remark}, {"{{~!", "}}", remark},
			{"{{{{", "}}}}", statement}, {"{{{", "}}}", printing},
			{"{{#", "}}", statement}, {"{{/", "}}", statement}, {"{{^", "}}", statement}, {"{{else", "}}", statement},
			{"{{~#", "}}", statement}, {"{{~/", "}}", statement}, {"{{~else", "}}", statement}, {"{{", "}}", printing},
		},
		quotes: true, escapes: true, rawOpen: regexp.MustCompile(`^\{\{\{\{[^/]`), rawClose: regexp.MustCompile(`\{\{\{\{/`),
	}
	goTemplate = &template{quotes: true, delimiters: slices.Concat(
		[]delimiter{{"{{/*", "*/}}", remark}, {"{{- /*", "*/}}", remark}},
		statements("if ", "else", "end}", "end ", "range ", "with ", "define ", "block "),
		[]delimiter{{"{{", "}}", printing}},
	)}
	ssi = &template{delimiters: []delimiter{
		{"<!--#if", "-->", statement}, {"<!--#el", "-->", statement}, {"<!--#endif", "-->", statement}, {"<!--#", "-->", printing},
	}}
)

// statements returns the delimiters of the actions in Go's templates that start with some words.
func statements(words ...string) (all []delimiter) {
	for _, word := range words {
		for _, open := range []string{"{{", "{{ ", "{{- "} {
			all = append(all, delimiter{open + word, "}}", statement})
		}
	}
	return all
}

// templates lists the languages of server templates.
var templates = slices.Concat(
	ejs.languages(named("ejs", ".ejs .eta .jst", "ejs"), "<%#", "%>"),
	erb.languages(named("erb", ".erb .rhtml .eex .heex .leex .jsp .jspf .gsp .asp .aspx .ascx", "erb eruby eelixir heex jsp aspvbs"), "", ""),
	jinja.languages(named("jinja", ".jinja .jinja2 .j2 .twig .njk .nunjucks .swig .tera .peb .djhtml",
		"jinja jinja-html twig nunjucks django-html htmldjango"), "{#", "#}"),
	liquid.languages(named("liquid", ".liquid", "liquid"), "", ""),
	handlebars.languages(named("handlebars", ".hbs .handlebars .mustache", "handlebars mustache"), "{{!", "}}"),
	goTemplate.languages(named("gotemplate", ".gohtml .gotmpl .tmpl .tpl", "gotmpl gohtmltmpl"), "", ""),
	ssi.languages(named(rules.SSI, ".shtml .shtm .stm", ""), "", "")[:1],
)

// languages completes the language of a template that gives a page, and adds one for a name such as app.js.erb.
func (t *template) languages(page *engine.Language, commentOpen, commentClose string) []*engine.Language {
	script := &engine.Language{Name: page.Name + "-javascript"}
	for _, extension := range page.Extensions {
		script.Extensions = append(script.Extensions, ".js"+extension, ".mjs"+extension, ".cjs"+extension)
	}
	for l, host := range map[*engine.Language]*engine.Language{page: renderedHTML, script: js.JavaScript} {
		hostsJavaScript(l)
		l.CommentOpen, l.CommentClose = commentOpen, commentClose
		l.Lex = func(text []byte) ops.TokenMap { return t.lex(host, text) }
		l.Comment = func(s *lex.Source, line int) engine.Comment { return t.comment(l, host, s, line) }
		l.Compile = func(rows []*rules.Row) engine.Checker {
			c := templateChecker{template: t, host: host}
			for _, row := range rows {
				if row.Language == l.Name && !row.Own {
					c.exec = row
				}
			}
			return c
		}
	}
	return []*engine.Language{page, script}
}

// comment gives the template's own kind, which leaves no trace in what it gives, or else that of the text around the holes.
func (t *template) comment(l, host *engine.Language, s *lex.Source, line int) engine.Comment {
	around := []byte(s.Text)
	for h := range t.holes(s.Text) {
		switch {
		case h.Start < line && line < h.End && t.code != nil && h.kind != remark && engine.StartsInCode(s, line):
			return engine.Comment{Open: "/*", Close: "*/", At: line}
		case h.Start < line && (line < h.End || t.opensRaw(s.Text, h)):
			return engine.Comment{}
		}
		for i := h.Start; i < h.End; i++ {
			around[i] = holeName[0]
		}
	}
	if l.CommentOpen != "" {
		// A comment would close one that was text for lack of an end.
		if strings.Contains(lex.View(around[:line]), l.CommentOpen) {
			return engine.Comment{}
		}
		return engine.Comment{Open: l.CommentOpen, Close: l.CommentClose, At: line, Inline: true}
	}
	source := lex.New(around, s.Map, &l.Syntax)
	defer source.Release()
	return host.Comment(&source, line)
}
