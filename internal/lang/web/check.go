package web

import (
	"regexp"
	"slices"
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// checker holds the rows of a dialect's directives, by their paths in lower case, and the modules that have sanitizers.
type checker struct {
	dialect    dialect
	rows       map[string]*rules.Row
	sanitizers map[string]bool
}

func compile(d dialect, language string, rows []*rules.Row) *checker {
	c := &checker{d, map[string]*rules.Row{}, map[string]bool{}}
	for _, row := range rows {
		if row.Language == language && !row.Own {
			c.rows[strings.ToLower(row.Path)] = row
		} else if row.Use == rules.Sanitizes {
			c.sanitizers[row.Module] = true
		}
	}
	return c
}

func (*checker) Patterns() []ops.Pattern { return nil }

// page is the state of the rules for one unit.
type page struct {
	*engine.Unit
	*checker
	reader *reader
	// grouped is the last tag that was asked for.
	grouped lex.Span
	// imports is nil until sanitizerImports is asked.
	imports []byte
}

func (c *checker) Check(u *engine.Unit, _ []ops.Match) {
	p := page{Unit: u, checker: c}
	p.reader = newReader(u.Text, c.dialect, p.check)
	p.reader.read()
}

func (p *page) check(at part) {
	if p.Exhausted() {
		return
	}
	switch at.kind {
	case script:
		if language := scriptLanguage(at.language); language != nil && at.foreign {
			p.embedEscaped(language, at.span(), escapes{sections: true})
		} else if language != nil {
			p.embed(language, p.written(at.span()), lex.Span{})
		}
	case expression:
		p.checkExpression(at.span())
	case unescaped:
		name := map[byte]string{'=': "!=", '{': "!{}"}[p.Text[at.name.End-1]]
		p.reportGiven(rules.Fact{Row: p.rows[rules.UnescapedPug], Name: name, Span: at.name, Evidence: at.name.Union(at.span())}, p.written(at.span()))
	case attributeValue:
		p.checkAttribute(at)
	case tagRead:
		p.Group(at.span())
	}
}

// tag returns the tag that is being read, if any, and has a comment above it cover what is found in it.
func (p *page) tag() lex.Span {
	if tag := p.reader.wholeTag(); tag != p.grouped {
		p.grouped = tag
		p.Group(tag)
	}
	return p.grouped
}

// svelteBlock matches what comes before the code in {#if code} and its kin.
var svelteBlock = regexp.MustCompile(`^\s*(?:[#:@]\w+(?:\s+if\b)?|\.\.\.)`)

func (p *page) checkExpression(whole lex.Span) {
	block := svelteBlock.FindString(p.Text[whole.Start:whole.End])
	code, keyword := lex.Span{Start: whole.Start + len(block), End: whole.End}, strings.TrimSpace(block)
	if row := p.rows[keyword]; row != nil && p.dialect == svelte {
		name := lex.Span{Start: code.Start - len(keyword), End: code.Start}
		p.reportGiven(rules.Fact{Row: row, Name: "{" + keyword + "}", Span: name, Evidence: whole}, p.written(code))
		return
	}
	p.embed(js.TypeScript, p.written(code), p.tag().Union(whole))
}

func (p *page) checkAttribute(at part) {
	attribute := strings.ToLower(p.Text[at.name.Start:at.name.End])
	value, written := at.span(), escapes{backslashes: at.form == pugString}
	if row := p.sinkOf(attribute, at.form); row != nil {
		p.checkDirective(row, at, written)
		return
	}
	switch {
	case at.form > pugString || value.Empty():
	case strings.HasPrefix(attribute, "on"):
		p.embedEscaped(js.JavaScript, value, written)
	case p.dialect == vue && !p.reader.isVerbatim() && (strings.HasPrefix(attribute, "v-") || strings.IndexByte("@:.#", attribute[0]) >= 0):
		p.embedEscaped(js.TypeScript, value, written)
	case attribute == "srcdoc":
		p.tag()
		p.Run(p.Decode(p.datum(value, written), ops.DecodeHTMLEntity), HTML, value)
	case urlAttributes[attribute] && p.isScriptAddress(value):
		// The scheme stays in front of the code, where it reads as a label.
		written.percents = true
		p.embedEscaped(js.JavaScript, value, written)
	}
}

var (
	urlAttributes = engine.WordSet("href xlink:href src action formaction data to from values")
	scriptScheme  = regexp.MustCompile(`(?i)^[\x00- ]*` + strings.Join(strings.Split("javascript:", ""), `[\t\r\n]*`))
)

func (p *page) isScriptAddress(value lex.Span) bool {
	if first := p.Text[value.Start]; first > ' ' && strings.IndexByte("jJ&", first) < 0 {
		return false
	}
	url, _ := cpu.Transform(ops.DecodeHTMLEntity, nil, p.Bytes[value.Start:value.End])
	return scriptScheme.Match(url)
}

// sinkOf returns the row of an attribute, whose name is in lower case, or nil.
func (p *page) sinkOf(attribute string, value form) *rules.Row {
	switch {
	case p.dialect == html || p.reader.isVerbatim():
		return nil
	case p.dialect == svelte:
		// A plain value is no code, and bind:innerHTML alone binds the variable of that name.
		if value > absent && !strings.HasPrefix(attribute, "@") || value == absent && strings.HasPrefix(attribute, "bind:") {
			return p.rows[attribute]
		}
		return nil
	}
	// v-bind:innerHTML, :inner-html.prop, .innerHTML
	for _, prefix := range [...]string{"v-bind:", ":", "."} {
		if bound, ok := strings.CutPrefix(attribute, prefix); ok {
			name, modifiers, _ := strings.Cut(bound, ".")
			if prefix == "." || strings.Contains(modifiers, "prop") || strings.Contains(modifiers, "camel") {
				name = strings.ReplaceAll(name, "-", "")
			}
			if strings.HasPrefix(name, "on") && rules.IsHandler(name) {
				return p.rows[rules.BoundHandler]
			}
			return p.rows[":"+name]
		}
	}
	if name, _, _ := strings.Cut(attribute, "."); strings.HasPrefix(name, "v-") {
		return p.rows[name]
	}
	return nil
}

func (p *page) checkDirective(row *rules.Row, at part, written escapes) {
	// maxName is how much of a directive's name a message shows.
	const maxName = 64
	fact := rules.Fact{Row: row, Name: p.Text[at.name.Start:min(at.name.End, at.name.Start+maxName)], Span: at.name, Evidence: at.name.Union(at.span())}
	switch at.form {
	case oneExpression:
		p.reportGiven(fact, p.written(at.span()))
		return
	case bare, quoted, absent:
		// The name, the equals sign and the value with its quotes.
		fact.Evidence.End = p.Next(p.Next(at.name.End).End).End
	}
	var given code
	if at.form < absent {
		given = p.unescape(js.TypeScript, at.span(), written)
	}
	p.reportGiven(fact, given)
}

// reportGiven reports a sink with the value of some code, which is unknown if there is none.
func (p *page) reportGiven(fact rules.Fact, given code) {
	fact.Whole = p.tag()
	if len(given.text) == 0 {
		fact.Args = []rules.Arg{{Kind: rules.Anything}}
		p.Report(fact)
		return
	}
	// The line break ends a comment.
	const object, property, before, after = "_.", "innerHTML", "=(", "\n);"
	const lead = len(object + property + before)
	// Each directive gets a copy of the imports to read.
	imports := p.sanitizerImports()
	p.Work += len(imports)
	p.ReportWith(fact, engine.Argument{
		Language: js.TypeScript, Text: slices.Concat([]byte(object+property+before), given.text, []byte(after), imports),
		StandIn: lex.Span{Start: len(object), End: len(object + property)},
		Place: func(s lex.Span) lex.Span {
			return given.place(lex.Span{Start: min(max(0, s.Start-lead), len(given.text)-1), End: min(max(1, s.End-lead), len(given.text))})
		},
	})
}
