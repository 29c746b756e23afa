package web

import (
	"bytes"
	"regexp"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/lex"
	"vyred/ops"
)

var (
	addressAttributes = engine.WordSet("href src action formaction data to from values")
	// pageLoaders are the elements whose address may be opened as a page.
	pageLoaders = engine.WordSet("iframe frame embed object a area form button input")

	scriptScheme = regexp.MustCompile(`(?i)^[\x00- ]*javascript:`)
	// The values of an animation are a list.
	listedScheme = regexp.MustCompile(`(?i)(?:^|;)[\x00- ]*javascript:`)
	dataScheme   = regexp.MustCompile(`(?i)^[\x00- ]*data:\s*([^,;\s]*)[^,]*?(;\s*base64\s*)?,`)
	jsonData     = regexp.MustCompile(`(?i)"\s*(?:d|\\u)(?:[^"\\]|\\.)*"`)
)

// checkAddress checks an attribute whose value may be an address that holds code.
func (p *page) checkAddress(attribute string, at part) {
	if first := p.Text[at.start]; !addressAttributes[attribute] || attribute != "values" && first > ' ' && strings.IndexByte(`jJdD&\`, first) < 0 {
		return
	}
	element := localName(p.reader.head.name)
	loadsCode := element == "script" || pageLoaders[element]
	// Images are long, and not worth decoding.
	if text := p.Text[at.start:at.end]; !loadsCode && strings.HasPrefix(text, "data:") && attribute != "values" {
		return
	}
	address, scheme := p.valueOf(at).then(addressBreaks), scriptScheme
	if attribute == "values" {
		scheme = listedScheme
	}
	if found := scheme.FindIndex(address.Bytes); found != nil {
		p.checkScriptAddress(address.slice(found[0], len(address.Bytes)), found[1]-found[0])
	} else if loadsCode {
		p.checkData(address, element == "script")
	}
}

func (p *page) checkScriptAddress(address code, schemeLen int) {
	// The scheme stays in front of the code, where it reads as a label.
	address = address.then(percents)
	p.embed(js.JavaScript, address, p.tag())
	// A string that the code gives is shown as a page: javascript:'<script>…</script>'
	result := bytes.TrimLeft(address.Bytes[schemeLen:], space+"(")
	if len(result) > 0 && strings.IndexByte("\"'`", result[0]) >= 0 && blob.IsMarkup(result[1:]) {
		p.run(HTML, address.slice(len(address.Bytes)-len(result)+1, len(address.Bytes)).then(backslashes))
	}
}

// checkData checks what a data: URL holds. A script is run whatever its type says.
func (p *page) checkData(address code, isScript bool) {
	found := dataScheme.FindSubmatchIndex(address.Bytes)
	if found == nil || found[1] == len(address.Bytes) {
		return
	}
	language := js.JavaScript
	switch kind := lower(string(address.Bytes[found[2]:found[3]])); {
	case isScript:
	case kind == "text/html":
		language = HTML
	case strings.HasSuffix(kind, "xml") || kind == "text/xsl":
		language = XML
	default:
		return
	}
	content := address.slice(found[1], len(address.Bytes)).then(percents)
	if isBase64 := found[4] >= 0; !isBase64 {
		p.run(language, content)
		return
	}
	p.tag()
	d := p.Decode(p.datum(content), ops.DecodeBase64JS)
	p.Run(d, language, d.Trail.At)
}

// checkImportMap checks the modules that an import map holds itself.
func (p *page) checkImportMap(at lex.Span) {
	for at.Start < at.End && !p.Exhausted() {
		found := jsonData.FindStringIndex(p.Text[at.Start:at.End])
		if found == nil {
			return
		}
		p.checkData(p.written(lex.Span{Start: at.Start + found[0] + 1, End: at.Start + found[1] - 1}).then(backslashes).then(addressBreaks), true)
		at.Start += found[1]
	}
}
