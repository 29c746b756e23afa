package web

import (
	"bytes"
	"iter"
	"regexp"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/lang/splice"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// holeName stands for each value that a template prints. It reads as a name in a tag and in a script.
const holeName = "vyred_value"

type holeKind uint8

const (
	// A printing hole gives a value, and the other two nothing.
	printing holeKind = iota
	statement
	remark
	// literal is what only looks like the start of a hole.
	literal
)

// delimiter is the pair of marks around a kind of hole.
type delimiter struct {
	open, close string
	kind        holeKind
}

// template is a family of languages in which a server fills holes in a text.
type template struct {
	// delimiters all start with one byte, and are tried in order.
	delimiters []delimiter
	// code is the language in the holes, if that is read.
	code *engine.Language
	// quotes says that a closing mark does not count inside a string, and escapes that a backslash makes text of an opening one.
	quotes, escapes bool
	// rawOpen matches a hole after which there are no others, up to a match of rawClose.
	rawOpen, rawClose *regexp.Regexp
}

type hole struct {
	lex.Span
	content lex.Span
	kind    holeKind
}

// holeFinder is the state of a search for holes.
type holeFinder struct {
	*template
	text string
	// unclosed has a bit for each delimiter whose closing mark does not come again, and unquoted says that a string had no end.
	unclosed int
	unquoted bool
}

// holes yields those of a text. The start of one that has no end is text.
func (t *template) holes(text string) iter.Seq[hole] {
	return func(yield func(hole) bool) {
		f := holeFinder{template: t, text: text}
		for pos := 0; ; {
			next := strings.IndexByte(text[pos:], t.delimiters[0].open[0])
			if next < 0 {
				return
			}
			h := f.at(pos + next)
			if pos = h.End; h.kind != literal && !yield(h) {
				return
			}
			if t.opensRaw(text, h) {
				end := t.rawClose.FindStringIndex(text[pos:])
				if end == nil {
					return
				}
				pos += end[0]
			}
		}
	}
}

func (t *template) opensRaw(text string, h hole) bool {
	return h.kind == statement && t.rawOpen != nil && t.rawOpen.MatchString(text[h.Start:h.End])
}

// at returns the hole that starts at an offset, or else a literal.
func (f *holeFinder) at(start int) hole {
	before := f.text[:start]
	isEscaped := f.escapes && strings.HasSuffix(before, `\`) && !strings.HasSuffix(before, `\\`)
	for i, d := range f.delimiters {
		if isEscaped || f.unclosed>>i&1 != 0 || !strings.HasPrefix(f.text[start:], d.open) {
			continue
		}
		inside := start + len(d.open)
		if from, to := f.closer(f.text[inside:], d); from >= 0 {
			return hole{lex.Span{Start: start, End: inside + to}, lex.Span{Start: inside, End: inside + from}, d.kind}
		}
		f.unclosed |= 1 << i
	}
	return hole{Span: lex.Span{Start: start, End: start + 1}, kind: literal}
}

// trimmingClosers holds the closing marks of comments that may have a sign for trimming blanks in them.
var trimmingClosers = map[string]*regexp.Regexp{"--}}": regexp.MustCompile(`--~?\}\}`), "*/}}": regexp.MustCompile(`\*/(?:\s-)?\}\}`)}

// closer returns where the closing mark of a delimiter lies in what follows its opening one, or -1.
func (f *holeFinder) closer(rest string, d delimiter) (from, to int) {
	if mark := trimmingClosers[d.close]; mark != nil {
		if found := mark.FindStringIndex(rest); found != nil {
			return found[0], found[1]
		}
		return -1, -1
	}
	if f.quotes && !f.unquoted && d.kind != remark {
		if from = outsideStrings(rest, d.close); from >= 0 {
			return from, from + len(d.close)
		}
		f.unquoted = true
	}
	from = strings.Index(rest, d.close)
	return from, from + len(d.close)
}

// outsideStrings returns the offset of the first mark that lies in no string, or -1.
func outsideStrings(code, mark string) int {
	for i := 0; i < len(code); i++ {
		if code[i] == '"' || code[i] == '\'' {
			i += opaqueLen(code[i:]) - 1
		} else if code[i] == mark[0] && strings.HasPrefix(code[i:], mark) {
			return i
		}
	}
	return -1
}

// lex maps the text around the holes as a language, and paints them over it.
func (t *template) lex(host *engine.Language, text []byte) ops.TokenMap {
	around := bytes.Clone(text)
	for h := range t.holes(lex.View(text)) {
		for i := h.Start; i < h.End; i++ {
			around[i] = ' '
		}
		if h.kind == printing {
			around[h.Start] = holeName[0]
		}
	}
	p := newPainter(around)
	if host.Op != "" {
		p.code(host, lex.Span{End: len(text)})
	} else {
		newReader(lex.View(around), html, p.paint).read()
	}
	p.text = text
	for h := range t.holes(lex.View(text)) {
		if h.kind == remark {
			p.fill(h.Start, h.End, ops.Comment)
			continue
		}
		p.fill(h.Start, h.End, ops.Operator)
		p.fill(h.content.Start, h.content.End, ops.Text)
		p.code(t.code, h.content)
	}
	return p.tokens()
}

// templateChecker has what a template gives checked as its host language, and the code in its holes as theirs.
type templateChecker struct {
	*template
	host *engine.Language
	// exec is the row for the directive that runs a command, if there is one.
	exec *rules.Row
}

func (templateChecker) Patterns() []ops.Pattern { return nil }

func (t templateChecker) Check(u *engine.Unit, _ []ops.Match) {
	var rendered code
	var program splice.Text
	copied := 0
	for h := range t.holes(u.Text) {
		rendered.Copy(u.Bytes, lex.Span{Start: copied, End: h.Start})
		if copied = h.End; h.kind == printing {
			rendered.PutString(holeName, h.Span)
		}
		switch content := u.Bytes[h.content.Start:h.content.End]; {
		case h.kind == remark:
		case t.code != nil:
			addCode(&program, u.Bytes, h)
		case t.exec != nil && bytes.HasPrefix(bytes.TrimLeft(content, space), []byte("exec")):
			t.checkCommands(u, h)
		// {{ "<script>…</script>" | safe }}
		case blob.IsMarkup(content):
			inner := codeOf(u.Bytes, h.content).then(backslashes)
			u.Embed(HTML, inner.Bytes, lex.Span{}, inner.place)
		}
	}
	rendered.Copy(u.Bytes, lex.Span{Start: copied, End: len(u.Text)})
	if len(program.Bytes) > 0 {
		u.Embed(t.code, program.Bytes, lex.Span{}, program.Place)
	}
	if t.host.Op != "" {
		rendered = withUnknowns(t.host, rendered)
	}
	if len(rendered.Bytes) > 0 {
		u.Embed(t.host, rendered.Bytes, lex.Span{}, rendered.place)
	}
}

// addCode adds that of a hole to the one function that EJS makes of them all.
func addCode(program *splice.Text, text []byte, h hole) {
	content := h.content
	// <%_ trims _%>, and so does -%>
	if content.Start < content.End && (text[content.End-1] == '-' || text[content.End-1] == '_') {
		content.End--
	}
	before, after := ";", "\n"
	if h.kind == printing {
		before, after = ";(", "\n)"
	}
	program.PutString(before, lex.Span{Start: content.Start - len(before), End: content.Start})
	program.Copy(text, content)
	program.PutString(after, lex.Span{Start: content.End, End: h.End})
}

var execCommand = regexp.MustCompile("(?is)\\bcmd\\s*=\\s*(\"(?:[^\"\\\\]|\\\\.)*\"|'[^']*'|`[^`]*`|\\S+)")

// checkCommands reports those of <!--#exec cmd="…" -->.
func (t templateChecker) checkCommands(u *engine.Unit, h hole) {
	for pos := h.content.Start; !u.Exhausted(); {
		found := execCommand.FindStringSubmatchIndex(u.Text[pos:h.content.End])
		if found == nil {
			return
		}
		start, end, _ := content(u.Text[pos+found[2] : pos+found[3]])
		at := lex.Span{Start: pos + found[2] + start, End: pos + found[2] + end}
		line := bytes.ReplaceAll(u.Bytes[at.Start:at.End], []byte(`\"`), []byte(`"`))
		u.Report(rules.Fact{
			Row: t.exec, Span: lex.Span{Start: pos + found[0], End: pos + found[0] + len("cmd")}, Evidence: h.Span,
			Args: []rules.Arg{{Kind: rules.String, Data: value.New(line, &value.Trail{At: at})}},
		})
		pos += found[1]
	}
}

// withUnknowns returns code in which each string that has a hole is joined with an unknown value at the first.
func withUnknowns(language *engine.Language, c code) code {
	lexer, err := cpu.LexerFor(language.Op)
	if err != nil || language == js.JSON {
		return c
	}
	source := lex.New(c.Bytes, lexer.Tokenize(nil, c.Bytes), &language.Syntax)
	defer source.Release()
	out, copied := code{outer: &c}, 0
	var start, end int
	for pos := 0; ; pos += len(holeName) {
		next := strings.Index(source.Text[pos:], holeName)
		if next < 0 {
			break
		}
		if pos += next; pos < end || source.Map.At(pos) != ops.String || pos == 0 || c.Bytes[pos-1] == '\\' {
			continue
		}
		start, end = source.Literal(pos)
		unknown := "${" + value.Hole + "}"
		if quote := source.Text[start : start+1]; quote == `"` || quote == "'" {
			unknown = quote + "+" + value.Hole + "+" + quote
		}
		out.Copy(c.Bytes, lex.Span{Start: copied, End: pos})
		copied = pos + len(holeName)
		out.PutString(unknown, lex.Span{Start: pos, End: copied})
	}
	if copied == 0 {
		return c
	}
	out.Copy(c.Bytes, lex.Span{Start: copied, End: len(c.Bytes)})
	return out
}
