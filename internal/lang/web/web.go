// Package web finds the code in HTML, Vue and Svelte files: scripts, event handlers, javascript: URLs and
// template expressions. It has no sinks to speak of, and hands the code to the JavaScript rules.
package web

import (
	"regexp"
	"sort"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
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
	HTML   = &engine.Language{Name: "html", Extensions: []string{".html", ".htm", ".xhtml", ".svg"}, EditorIDs: []string{"html"}}
	Vue    = &engine.Language{Name: "vue", Extensions: []string{".vue"}, EditorIDs: []string{"vue"}}
	Svelte = &engine.Language{Name: "svelte", Extensions: []string{".svelte"}, EditorIDs: []string{"svelte"}}
)

func init() {
	for d, l := range map[dialect]*engine.Language{html: HTML, vue: Vue, svelte: Svelte} {
		l.CommentOpen, l.CommentClose, l.Comment = "<!--", "-->", d.comment
		l.Keywords, l.Syntax, l.Payloads = js.JavaScript.Keywords, js.JavaScript.Syntax, js.JavaScript
		l.Lex, l.Content, l.Compile = d.lex, content, func([]*rules.Row) engine.Checker { return d }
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
	classes := make([]ops.Class, len(text))
	fill := func(start, end int, class ops.Class) {
		for i := range classes[start:end] {
			classes[start+i] = class
		}
	}
	fill(0, len(text), ops.Text)
	read(lex.View(text), d, func(p part) {
		switch p.kind {
		case comment:
			fill(p.start, p.end, ops.Comment)
		case punctuation:
			fill(p.start, p.end, ops.Operator)
		case name:
			fill(p.start, p.end, ops.Identifier)
		case attributeValue:
			if p.quoted {
				p.start, p.end = p.start-1, min(p.end+1, len(text))
			}
			fill(p.start, p.end, ops.String)
		case script, expression:
			language := scriptLanguage(p.language)
			if language == nil {
				return
			}
			if lexer, err := cpu.LexerFor(language.Op); err == nil {
				for run := range lexer.Tokenize(nil, text[p.start:p.end]).Runs() {
					fill(p.start+run.Start, p.start+run.End, run.Class)
				}
			}
		}
	})
	return ops.Pack(classes)
}

// comment gives a script's own syntax inside one, and none inside a tag or another comment.
func (d dialect) comment(s *lex.Source, line int) (open, close string) {
	open, close = "<!--", "-->"
	inTag := false
	read(s.Text, d, func(p part) {
		switch {
		case p.start >= line:
		case p.kind == script && line <= p.end && s.Map.At(line-1) == ops.Whitespace:
			open, close = "//", ""
		case line < p.end:
			open = ""
		case p.kind == punctuation && (s.Text[p.start] == '<' || s.Text[p.start] == '>'):
			inTag = s.Text[p.start] == '<'
		}
	})
	if inTag {
		return "", ""
	}
	return open, close
}

func (dialect) Patterns() []ops.Pattern { return nil }

// svelteBlock matches what comes before the code in {#if code} and its kin.
var svelteBlock = regexp.MustCompile(`^\s*(?:[#:@]\w+(?:\s+if\b)?|\.\.\.)`)

func (d dialect) Check(u *engine.Unit, _ []ops.Match) {
	read(u.Text, d, func(p part) {
		at := lex.Span{Start: p.start, End: p.end}
		switch code := u.Text[p.start:p.end]; p.kind {
		case script:
			if language := scriptLanguage(p.language); language != nil && p.foreign {
				embedEscaped(u, language, at, false)
			} else if language != nil {
				embed(u, language, at)
			}
		case expression:
			block := svelteBlock.FindString(code)
			if strings.HasSuffix(block, "@html") {
				reportMarkupSink(u, "{@html}", lex.Span{Start: p.start + len(block) - len("@html"), End: p.start + len(block)}, at)
			}
			at.Start += len(block)
			embed(u, js.TypeScript, at)
		case name:
			if d == vue && strings.EqualFold(code, "v-html") {
				reportMarkupSink(u, "v-html", at, lex.Span{Start: p.start, End: u.Next(u.Next(p.end).End).End})
			}
		case attributeValue:
			d.checkAttribute(u, p.attribute, at)
		}
	})
}

func reportMarkupSink(u *engine.Unit, sink string, at, evidence lex.Span) {
	u.Report(rules.Fact{Row: rules.Expand("", rules.Row{Use: rules.ParsesMarkup, Path: sink})[0], Span: at, Evidence: evidence, Args: []rules.Arg{{Kind: rules.Anything}}})
}

func (d dialect) checkAttribute(u *engine.Unit, attribute string, at lex.Span) {
	switch {
	case strings.HasPrefix(attribute, "on"):
		embedEscaped(u, js.JavaScript, at, false)
	case d == vue && (strings.HasPrefix(attribute, "v-") || attribute[0] == '@' || attribute[0] == ':'):
		embedEscaped(u, js.TypeScript, at, false)
	case attribute == "srcdoc":
		u.Run(u.Decode(datum(u, at), ops.DecodeHTMLEntity), HTML, at)
	case urlAttributes[attribute] && at.End > at.Start && (u.Text[at.Start] <= ' ' || strings.IndexByte("jJ&", u.Text[at.Start]) >= 0):
		url, _ := cpu.Transform(ops.DecodeHTMLEntity, nil, u.Bytes[at.Start:at.End])
		// The scheme stays in front of the code, where it reads as a label.
		if javascriptURL.Match(url) {
			embedEscaped(u, js.JavaScript, at, true)
		}
	}
}

var (
	urlAttributes = engine.WordSet("href xlink:href src action formaction data to from values")
	javascriptURL = regexp.MustCompile(`(?i)^[\x00- ]*` + strings.Join(strings.Split("javascript:", ""), `[\t\r\n]*`))
	reference     = regexp.MustCompile(`&#?\w+;?|\]\]>|<!\[CDATA\[`)
	referenceURL  = regexp.MustCompile(`&#?\w+;?|(?:%[0-9a-fA-F]{2})+|[\t\r\n]`)
)

func datum(u *engine.Unit, at lex.Span) *value.Datum {
	return value.New(u.Bytes[at.Start:at.End], &value.Trail{At: at})
}

func embed(u *engine.Unit, language *engine.Language, at lex.Span) {
	if at.End > at.Start {
		u.Embed(language, u.Bytes[at.Start:at.End], lex.Span{}, func(s lex.Span) lex.Span {
			return lex.Span{Start: at.Start + s.Start, End: at.Start + s.End}
		})
	}
}

// embedEscaped has code checked once its character references, and in a URL its percent escapes, are decoded.
// Findings keep their own positions, unless an escape is needless: then the code is a hidden layer.
func embedEscaped(u *engine.Unit, language *engine.Language, at lex.Span, isURL bool) {
	raw, escapes := u.Bytes[at.Start:at.End], reference
	if isURL {
		escapes = referenceURL
	}
	// From each mark on, offsets into the code and into the file advance together.
	type mark struct{ code, file int }
	marks, code, pos := []mark{{0, at.Start}}, []byte{}, 0
	for _, match := range escapes.FindAllIndex(raw, -1) {
		var plain []byte
		switch escape := raw[match[0]:match[1]]; escape[0] {
		case '&':
			plain, _ = cpu.Transform(ops.DecodeHTMLEntity, nil, escape)
			if len(plain) < len(escape) && (blob.IsWord(plain[0]) || plain[0] == '.' || plain[0] == '(' || plain[0] == '%') {
				runEscaped(u, language, at, isURL)
				return
			}
			if isURL && len(plain) == 1 && plain[0] < ' ' {
				plain = nil
			}
		case '%':
			if plain, _ = cpu.Transform(ops.DecodeURL, nil, escape); strings.ContainsFunc(string(plain), func(r rune) bool { return r < 0x80 && blob.IsWord(byte(r)) }) {
				runEscaped(u, language, at, isURL)
				return
			}
		}
		code, pos = append(append(code, raw[pos:match[0]]...), plain...), match[1]
		marks = append(marks, mark{len(code), at.Start + pos})
	}
	if code = append(code, raw[pos:]...); len(code) == 0 {
		return
	}
	inFile := func(offset int) int {
		m := marks[sort.Search(len(marks), func(i int) bool { return marks[i].code > offset })-1]
		return min(m.file+offset-m.code, at.End)
	}
	u.Embed(language, code, lex.Span{}, func(s lex.Span) lex.Span {
		return lex.Span{Start: inFile(s.Start), End: inFile(max(s.Start, s.End-1)) + 1}
	})
}

func runEscaped(u *engine.Unit, language *engine.Language, at lex.Span, isURL bool) {
	d := datum(u, at)
	if strings.Contains(u.Text[at.Start:at.End], "&") {
		d = u.Decode(d, ops.DecodeHTMLEntity)
	}
	if isURL && strings.Contains(lex.View(u.Value(d)), "%") {
		d = u.Decode(d, ops.DecodeURL)
	}
	u.Run(d, language, at)
}
