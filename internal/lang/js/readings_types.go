package js

import (
	"strings"

	"vyred/internal/blob"
	"vyred/internal/lex"
	"vyred/ops"
)

// A parser tells types from expressions by backtracking, for which the tokenizers have only a bounded
// lookahead. Where that could have gone wrong, the other reading is checked too.

func (s *search) checkSlashes(within lex.Span) {
	for at := max(s.Settled(), within.Start); at < within.End; {
		i := strings.IndexByte(s.Text[at:within.End], '/')
		if i < 0 {
			return
		}
		if at += i; s.Map.At(at) == ops.Operator || s.Map.At(at) == ops.Regex && s.Map.RunStart(at) == at {
			s.consider(at, 1, func(s *search, slash int) { at = s.checkSlash(slash) })
		} else {
			at = s.Map.RunEnd(at)
		}
	}
}

// checkSlash handles a slash that follows a type in one reading and an expression in the other, as in
// a < b > /c/. It returns where to look for the next.
func (s *search) checkSlash(at int) (end int) {
	prev := s.Prev(at)
	afterOperand := s.endsOperand(prev)
	startsLine := afterOperand && s.LineBreakBetween(prev.End(), at)
	if s.Map.At(at) == ops.Regex {
		if startsLine || prev.Text == "}" || prev.Class == ops.Operator && strings.HasPrefix(prev.Text, ">") {
			reread(s.Unit, spot{at, "%"})
		}
		return s.Map.RunEnd(at)
	}
	inTag := s.Language == TSX && (prev.Text == "<" || strings.HasPrefix(s.Text[at:], "/>") && !strings.HasPrefix(prev.Text, ">"))
	if inTag || afterOperand && !startsLine || s.Exhausted() {
		return at + 1
	}
	// A regex that reads as plain code hides nothing.
	n := regexLen(s.Text[at:])
	s.Work += len(s.Read(at, at+max(n, -n))) >> 4
	for i := at; i < at+n; i++ {
		if class := s.Map.At(i); class == ops.String || class == ops.Comment || class == ops.Regex || class == ops.Text || strings.IndexByte("{}", s.Text[i]) >= 0 {
			reread(s.Unit, spot{at, strings.Repeat("0", n)})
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
func (s *search) atAngle(at int) {
	if at < s.Settled() || !s.mayBeTypeParameter(at+1) || s.endsOperand(s.Prev(at)) {
		return
	}
	name := s.Next(at + 1)
	last := name
	for i := 0; i < 3 && last.Text != ">" && (last.IsName() || last.Text == ":"); i++ {
		last = s.after(last)
	}
	if !name.IsName() || last.Text != ">" {
		return
	}
	paren := len(s.Text) - len(strings.TrimLeft(s.Text[last.End():], " \t\r\n"))
	if s.Note(at, paren); !strings.HasPrefix(s.Text[paren:], "(") || s.Exhausted() {
		return
	}
	blank := strings.Repeat(" ", paren-at)
	if s.Map.At(paren) == ops.Text {
		if s.hasArrowInText(paren, name.Text) {
			reread(s.Unit, spot{at, blank})
		}
		return
	}
	if _, known := s.lastClosers[name.Text]; !known {
		remember(&s.lastClosers, name.Text, s.lastCloser(name.Text))
	}
	if s.lastClosers[name.Text] > paren {
		reread(s.Unit, spot{at, "<a>" + blank[2:len(blank)-1] + "_"})
	}
}

// mayBeTypeParameter dismisses most comparisons and tags by the bytes after their <.
func (s *search) mayBeTypeParameter(start int) bool {
	at := start
	for at < len(s.Text) && (blob.IsWord(s.Text[at]) || s.Text[at] <= ' ' || s.Text[at] == ':') {
		at++
	}
	s.Note(start, at)
	return at < len(s.Text) && s.Text[at] == '>'
}

// hasArrowInText reports whether the text of the named element, which starts at an offset, holds a =>.
func (s *search) hasArrowInText(at int, name string) bool {
	s.Trail.KeepAll()
	children, _, _ := strings.Cut(s.Text[at:], "</"+name)
	s.Work += len(children) >> 4
	for i := range len(children) - 1 {
		if children[i:i+2] == "=>" && s.Map.At(at+i) == ops.Text {
			return true
		}
	}
	return false
}

// lastCloser returns the last offset at which a name could be that of a closing tag, or -1.
func (s *search) lastCloser(name string) int {
	s.Work += len(s.Read(0, len(s.Text))) >> 4
	for at := strings.LastIndex(s.Text, name); at >= 0; at = strings.LastIndex(s.Text[:at], name) {
		before, after := strings.TrimRight(s.Text[:at], " \t"), strings.TrimLeft(s.Text[at+len(name):], " \t\r\n")
		// A comment may stand on either side of the name.
		if before != "" && after != "" && strings.IndexByte(">/:", after[0]) >= 0 &&
			(strings.HasSuffix(before, "/") || strings.HasSuffix(before, "\n") && after[0] == '>') {
			return at
		}
	}
	return -1
}
