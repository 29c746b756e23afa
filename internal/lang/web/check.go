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
	// checked has a bit for the start of each tag, and for the byte before each script, that some reading has come to.
	checked []byte
}

func (c *checker) Check(u *engine.Unit, _ []ops.Match) {
	p := page{Unit: u, checker: c}
	if c.dialect == html || c.dialect == xml {
		p.embedUnshifted()
	}
	if c.dialect == xml && u.Language != expandedXML && p.embedExpanded() {
		return
	}
	if others := p.readAs(c.dialect, 0); others&asHTML != 0 {
		p.readHTML(p.readAs(html, 0))
	} else {
		p.readHTML(others)
	}
}

// readAs checks one reading, and returns the others that there are.
func (p *page) readAs(d dialect, how reading) reading {
	if p.reader = newReader(p.Text, d, p.check); d == html && p.checked == nil {
		p.checked = make([]byte, len(p.Text)/8+1)
	}
	p.reader.reading, p.reader.skipsPlain = how, true
	p.reader.read()
	return p.reader.others
}

// readHTML checks each of some readings.
func (p *page) readHTML(readings reading) {
	// A reading takes about a step for so many bytes, and so many more for a tag.
	const bytesPerStep, tagWork = 2, 5
	for how := noScripting; how < asHTML && !p.Exhausted(); how <<= 1 {
		if readings&how != 0 {
			p.Work += len(p.Text) / bytesPerStep
			readings |= p.readAs(html, how)
			p.Work += tagWork * p.reader.tree.tags
		}
	}
}

func (p *page) isChecked(offset int) bool {
	return p.checked != nil && p.checked[offset/8]>>(offset%8)&1 != 0
}

func (p *page) setChecked(offset int) {
	if p.checked != nil {
		p.checked[offset/8] |= 1 << (offset % 8)
	}
}

func (p *page) check(at part) {
	if p.Exhausted() {
		return
	}
	switch at.kind {
	case script:
		p.checkScript(at)
	case tooDeep:
		p.Stop(at.span(), engine.LimitNesting)
	case expression:
		p.checkExpression(at)
	case unescaped:
		name := map[byte]string{'=': "!=", '{': "!{}"}[p.Text[at.name.End-1]]
		p.reportGiven(rules.Fact{Row: p.rows[rules.UnescapedPug], Name: name, Span: at.name, Evidence: at.name.Union(at.span())}, p.written(at.span()))
	case attributeValue:
		if !p.isChecked(p.reader.tag.Start) {
			p.checkAttribute(at)
		}
	case tagRead:
		p.setChecked(at.start)
		p.Group(at.span())
	}
}

func (p *page) checkScript(at part) {
	language := scriptLanguage(at.language)
	switch {
	case language == nil || at.start == at.end:
	case at.pieces != nil:
		p.embed(language, p.joined(at), lex.Span{})
	case !p.isChecked(max(0, at.start-1)):
		p.setChecked(max(0, at.start-1))
		if p.embed(language, p.written(at.span()), lex.Span{}); at.language == "importmap" {
			p.checkImportMap(at.span())
		}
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

func (p *page) checkExpression(at part) {
	whole := at.span()
	if p.dialect.nestsMarkup() {
		p.embed(js.TSX, p.withoutMarkup(at), p.tag().Union(whole))
		return
	}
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
	attribute := lower(p.Text[at.name.Start:at.name.End])
	if row := p.sinkOf(attribute, at.form); row != nil {
		p.checkDirective(row, at)
		return
	}
	switch {
	case at.form > pugString || at.start == at.end:
	case strings.HasPrefix(attribute, "on"):
		p.embed(js.JavaScript, p.valueOf(at), p.tag())
	case p.dialect == vue && !p.reader.isVerbatim() && (strings.HasPrefix(attribute, "v-") || strings.IndexByte("@:.#", attribute[0]) >= 0):
		p.embed(js.TypeScript, p.valueOf(at), p.tag())
	case attribute == "srcdoc", attribute == "set:html" && p.dialect == astro:
		p.run(HTML, p.valueOf(at))
	default:
		p.checkAddress(localName(attribute), at)
	}
}

// sinkOf returns the row of an attribute, whose name is in lower case, or nil.
func (p *page) sinkOf(attribute string, value form) *rules.Row {
	switch {
	case p.reader.isVerbatim(), p.dialect != vue && !p.dialect.hasBracedValues():
		return nil
	case p.dialect != vue:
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

// htmlKey matches the object that React's dangerouslySetInnerHTML takes.
var htmlKey = regexp.MustCompile(`(?s)^\s*\{\s*__html\s*:(.*?),?\s*\}\s*$`)

func (p *page) checkDirective(row *rules.Row, at part) {
	// maxName is how much of a directive's name a message shows.
	const maxName = 64
	fact := rules.Fact{Row: row, Name: p.Text[at.name.Start:min(at.name.End, at.name.Start+maxName)], Span: at.name, Evidence: at.name.Union(at.span())}
	switch at.form {
	case oneExpression:
		given := at.span()
		if key := htmlKey.FindStringSubmatchIndex(p.Text[given.Start:given.End]); key != nil {
			given = lex.Span{Start: at.start + key[2], End: at.start + key[3]}
		}
		p.reportGiven(fact, p.written(given))
		return
	case bare, quoted, absent:
		// The name, the equals sign and the value with its quotes.
		fact.Evidence.End = p.Next(p.Next(at.name.End).End()).End()
	}
	var given code
	if at.form < absent {
		if given = p.valueOf(at); given.hides {
			p.run(js.TypeScript, given)
			given = code{}
		}
	}
	p.reportGiven(fact, given)
}

// reportGiven reports a sink with the value of some code, which is unknown if there is none.
func (p *page) reportGiven(fact rules.Fact, given code) {
	fact.Whole = p.tag()
	if len(given.Bytes) == 0 {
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
		Language: js.TypeScript, Text: slices.Concat([]byte(object+property+before), given.Bytes, []byte(after), imports),
		StandIn: lex.Span{Start: len(object), End: len(object + property)},
		Place: func(s lex.Span) lex.Span {
			return given.place(lex.Span{Start: min(max(0, s.Start-lead), len(given.Bytes)-1), End: min(max(1, s.End-lead), len(given.Bytes))})
		},
	})
}
