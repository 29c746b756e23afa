package engine

import (
	"bytes"
	"slices"
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// Comment says how a comment can be added for a line without changing what the code means. The zero value says that none can.
type Comment struct {
	Open, Close string
	// At is where it goes: the start of the line, unless it is Inline.
	At int
	// Inline says that it goes into the line, and Flush that it gets a line of its own with no indentation.
	Inline, Flush bool
}

// StartsInCode reports whether a line starts outside any literal, comment or markup text.
func StartsInCode(s *lex.Source, line int) bool {
	return StartsText(s, line) || s.Map.At(line-1) == ops.Whitespace
}

// StartsText reports whether a line is the first.
func StartsText(s *lex.Source, line int) bool { return line == 0 || s.Text[:line] == string(BOM) }

// Suppress returns the edit that has a vyred-ignore comment cover a finding, and changes nothing else about the code. The
// comment goes above the whole call or tag, or above the finding, or else at the end of one of their lines. Where a
// comment for another rule is in the way, the rule is added to that one, and the reason is not used. It reports false
// where no comment can go.
func (s *Snapshot) Suppress(f Finding, reason string) (Fix, bool) {
	if strings.ContainsAny(reason, "\r\n\u2028\u2029") || slices.ContainsFunc([]string{"*/", "--", "?>", "</"}, func(mark string) bool { return strings.Contains(reason, mark) }) {
		return Fix{}, false
	}
	source := lex.New(s.Text, s.Map, &s.Language.Syntax)
	defer source.Release()
	e := suppressor{Snapshot: s, source: &source, rule: f.Rule, reason: reason}
	own := textLine{e.lineStart(f.Start), f.From.Line}
	first, last := own, own
	for first.number > f.Lines.First && f.Lines.First > 0 && !StartsText(e.source, first.start) {
		first = e.above(first)
	}
	for last.number < f.Lines.Last && e.lineEnd(last.start) < len(s.Text) {
		last = textLine{e.pastBreak(e.lineEnd(last.start)), last.number + 1}
	}
	for _, line := range slices.Compact([]textLine{first, own}) {
		if fix, ok := e.before(line); ok {
			return fix, true
		}
	}
	for _, line := range slices.Compact([]textLine{own, last}) {
		if fix, ok := e.after(line); ok {
			return fix, true
		}
	}
	return e.joining(func(other Suppression) bool {
		return other.From.Line >= first.number-1 && other.From.Line <= last.number
	})
}

type textLine struct{ start, number int }

// suppressor looks for the place of one comment.
type suppressor struct {
	*Snapshot
	source       *lex.Source
	rule, reason string
}

func (e *suppressor) hasClass(offset int, class ops.Class) bool {
	return offset >= 0 && offset < len(e.Text) && e.Map.At(offset) == class
}

func (e *suppressor) lineStart(offset int) int {
	start := bytes.LastIndexAny(e.Text[:offset], "\r\n") + 1
	if start == 0 && bytes.HasPrefix(e.Text, BOM) {
		return len(BOM)
	}
	return start
}

func (e *suppressor) lineEnd(offset int) int {
	if i := bytes.IndexAny(e.Text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(e.Text)
}

func (e *suppressor) pastBreak(end int) int {
	if bytes.HasPrefix(e.Text[end:], []byte("\r\n")) {
		return end + len("\r\n")
	}
	return end + 1
}

func (e *suppressor) above(line textLine) textLine {
	end := len(bytes.TrimSuffix(bytes.TrimSuffix(e.Text[:line.start], []byte("\n")), []byte("\r")))
	return textLine{e.lineStart(end), line.number - 1}
}

func (l *Language) commentFor(source *lex.Source, line int) Comment {
	switch {
	// A hashbang counts only as the very first bytes.
	case StartsText(source, line) && strings.HasPrefix(source.Text[line:], "#!") && !strings.HasPrefix(source.Text[line:], "#!["):
		return Comment{}
	case l.Comment != nil:
		return l.Comment(source, line)
	case StartsInCode(source, line):
		return Comment{Open: l.CommentOpen, Close: l.CommentClose, At: line}
	}
	return Comment{}
}

func (e *suppressor) inserting(at int, before string, c Comment, after string) (Fix, bool) {
	text := strings.TrimSpace(c.Open + " vyred-ignore " + e.rule + ": " + e.reason + " " + c.Close)
	return Fix{Title: "Suppress " + e.rule + " here", Span: Span{Start: at, End: at}, NewText: before + text + after}, true
}

// before puts the comment above a line, or in it.
func (e *suppressor) before(line textLine) (Fix, bool) {
	c := e.Language.commentFor(e.source, line.start)
	switch {
	// Two comments that touch read as one.
	case c.Open == "", c.Inline && (e.hasClass(c.At-1, ops.Comment) || e.hasClass(c.At, ops.Comment)):
		return Fix{}, false
	case c.Inline && e.hasClass(c.At-1, ops.Whitespace):
		return e.inserting(c.At, "", c, " ")
	case c.Inline:
		return e.inserting(c.At, "", c, "")
	}
	// A new line would part a comment above from the line that it is about.
	if fix, ok := e.joining(func(other Suppression) bool {
		return other.From.Line == line.number-1 &&
			slices.ContainsFunc(e.Findings, func(f Finding) bool { return f.Rule == other.Rule && f.Lines.First == line.number })
	}); ok {
		return fix, true
	}
	// eslint-disable-next-line, @phpstan-ignore-next-line
	if !StartsText(e.source, line.start) && bytes.Contains(e.Text[e.above(line).start:line.start], []byte("-next-line")) {
		return Fix{}, false
	}
	rest, indent := e.source.Text[line.start:], ""
	if !c.Flush {
		indent = rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
	}
	// A lone CR would not end the comment in every language.
	if i := bytes.IndexByte(e.Text, '\n'); i > 0 && e.Text[i-1] == '\r' {
		return e.inserting(line.start, indent, c, "\r\n")
	}
	return e.inserting(line.start, indent, c, "\n")
}

// after puts a line comment at the end of a line, which is code if the next line starts in code.
func (e *suppressor) after(line textLine) (Fix, bool) {
	source, end := e.source, e.lineEnd(line.start)
	next := e.pastBreak(end)
	if end == len(e.Text) {
		lexer, err := cpu.LexerFor(e.Language.Op)
		if err != nil {
			return Fix{}, false // A page does not end in code.
		}
		text := append(slices.Clip(e.Text), '\n')
		source = new(lex.New(text, lexer.Tokenize(nil, text), &e.Language.Syntax))
		defer source.Release()
	}
	code := len(bytes.TrimRight(e.Text[:end], " \t"))
	if source.Text[next-1] != '\n' || code <= line.start || !StartsInCode(source, next) || e.Map.At(code-1) == ops.Comment {
		return Fix{}, false
	}
	if slices.ContainsFunc(e.Findings, func(f Finding) bool { return f.Rule == rules.RuleUnclosedToken && f.From.Line == line.number }) {
		return Fix{}, false
	}
	if c := e.Language.commentFor(source, next); c.Open != "" && c.Close == "" {
		return e.inserting(end, " ", c, "")
	}
	return Fix{}, false
}

// joining adds the rule to the first comment that suits.
func (e *suppressor) joining(suits func(Suppression) bool) (Fix, bool) {
	for _, other := range e.Suppressions {
		if !other.Unknown && suits(other) {
			return Fix{Title: "Suppress " + e.rule + " along with " + other.Rule, Span: Span{Start: other.End, End: other.End}, NewText: ", " + e.rule}, true
		}
	}
	return Fix{}, false
}
