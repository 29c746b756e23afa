package js

import (
	"strings"

	"vyred/internal/blob"
	"vyred/ops"
)

// A parser tells types from expressions by backtracking, for which the tokenizers have only a bounded
// lookahead. Where that could have gone wrong, the other reading is checked too.

func (a *analysis) checkSlashes() {
	for at := a.Settled(); ; {
		i := strings.IndexByte(a.Text[at:], '/')
		if i < 0 {
			return
		}
		if class := a.Map.At(at + i); class == ops.Operator || class == ops.Regex {
			at = a.checkSlash(at + i)
		} else {
			at = a.Map.RunEnd(at + i)
		}
	}
}

// checkSlash handles a slash that follows a type in one reading and an expression in the other, as in
// a < b > /c/. It returns where to look for the next.
func (a *analysis) checkSlash(at int) (end int) {
	prev := a.Prev(at)
	afterOperand := a.endsOperand(prev)
	startsLine := afterOperand && a.LineBreakBetween(prev.End, at)
	if a.Map.At(at) == ops.Regex {
		if startsLine || prev.Text == "}" || prev.Class == ops.Operator && strings.HasPrefix(prev.Text, ">") {
			reread(a.Unit, spot{at, "%"})
		}
		return a.Map.RunEnd(at)
	}
	inTag := a.Language == TSX && (prev.Text == "<" || strings.HasPrefix(a.Text[at:], "/>") && !strings.HasPrefix(prev.Text, ">"))
	if inTag || afterOperand && !startsLine || a.Exhausted() {
		return at + 1
	}
	// A regex that reads as plain code hides nothing.
	n := regexLen(a.Text[at:])
	a.Work += max(n, -n) >> 4
	for i := at; i < at+n; i++ {
		if class := a.Map.At(i); class == ops.String || class == ops.Comment || class == ops.Regex || class == ops.Text || strings.IndexByte("{}", a.Text[i]) >= 0 {
			reread(a.Unit, spot{at, strings.Repeat("0", n)})
			break
		}
	}
	return at + 1
}

// regexLen returns the length of the regex that text starts with, less its flags. If that is not closed, it
// returns the length of the line, negated.
func regexLen(text string) int {
	inSet := false
	for i := 1; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\n' || b == '\r':
			return -i
		case b == '\\':
			i++
		case b == '[' || b == ']':
			inSet = b == '['
		case b == '/' && !inSet:
			return i + 1
		}
	}
	return -len(text)
}

// atAngle handles a < that may open a generic arrow or an element, as in <T>(a) => b.
func (a *analysis) atAngle(at int) {
	if at < a.Settled() || !a.mayBeTypeParameter(at+1) || a.endsOperand(a.Prev(at)) {
		return
	}
	name := a.Next(at + 1)
	last := name
	for i := 0; i < 3 && last.Text != ">" && (last.IsName() || last.Text == ":"); i++ {
		last = a.after(last)
	}
	if !name.IsName() || last.Text != ">" {
		return
	}
	paren := len(a.Text) - len(strings.TrimLeft(a.Text[last.End:], " \t\r\n"))
	if !strings.HasPrefix(a.Text[paren:], "(") || a.Exhausted() {
		return
	}
	blank := strings.Repeat(" ", paren-at)
	if a.Map.At(paren) == ops.Text {
		if a.hasArrowInText(paren, name.Text) {
			reread(a.Unit, spot{at, blank})
		}
		return
	}
	if _, known := a.lastClosers[name.Text]; !known {
		remember(&a.lastClosers, name.Text, a.lastCloser(name.Text))
	}
	if a.lastClosers[name.Text] > paren {
		reread(a.Unit, spot{at, "<a>" + blank[2:len(blank)-1] + "_"})
	}
}

// mayBeTypeParameter dismisses most comparisons and tags by the bytes after their <.
func (a *analysis) mayBeTypeParameter(at int) bool {
	for at < len(a.Text) && (blob.IsWord(a.Text[at]) || a.Text[at] <= ' ' || a.Text[at] == ':') {
		at++
	}
	return at < len(a.Text) && a.Text[at] == '>'
}

// hasArrowInText reports whether the text of the named element, which starts at an offset, holds a =>.
func (a *analysis) hasArrowInText(at int, name string) bool {
	children, _, _ := strings.Cut(a.Text[at:], "</"+name)
	a.Work += len(children) >> 4
	for i := range len(children) - 1 {
		if children[i:i+2] == "=>" && a.Map.At(at+i) == ops.Text {
			return true
		}
	}
	return false
}

// lastCloser returns the last offset at which a name could be that of a closing tag, or -1.
func (a *analysis) lastCloser(name string) int {
	a.Work += len(a.Text) >> 4
	for at := strings.LastIndex(a.Text, name); at >= 0; at = strings.LastIndex(a.Text[:at], name) {
		before, after := strings.TrimRight(a.Text[:at], " \t"), strings.TrimLeft(a.Text[at+len(name):], " \t\r\n")
		// A comment may stand on either side of the name.
		if before != "" && after != "" && strings.IndexByte(">/:", after[0]) >= 0 &&
			(strings.HasSuffix(before, "/") || strings.HasSuffix(before, "\n") && after[0] == '>') {
			return at
		}
	}
	return -1
}
