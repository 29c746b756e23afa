package js

import (
	"strings"

	"vyred/internal/scan/core"
	"vyred/ops"
)

// Some text reads differently in a script and in a module. The token map has one reading. For the other, a
// copy is tokenized in which the spot is rewritten to what can only be read that way.

type spot struct {
	at      int
	rewrite string
}

func reread(u *core.Unit, s spot) {
	u.Reread(span(s.at, s.at+len(s.rewrite)), func(text []byte) { copy(text[s.at:], s.rewrite) })
}

// ambiguous follows a spot whose readings differ over a stretch of text. If that holds nothing which opens
// or closes a token, the readings rejoin after it, and all such spots can share one copy.
func (a *analysis) ambiguous(s spot, stretch string, rejoins bool) {
	balanced := strings.Count(stretch, "(") == strings.Count(stretch, ")")
	switch {
	case s.at < a.Settled():
	case rejoins && balanced && !strings.ContainsAny(stretch, "\"'`/{}<"):
		a.harmlessSpots = append(a.harmlessSpots, s)
	default:
		reread(a.Unit, s)
	}
}

func (a *analysis) rereadHarmlessSpots() {
	if len(a.harmlessSpots) == 0 {
		return
	}
	first := a.harmlessSpots[0].at
	a.Reread(span(first, first+1), func(text []byte) {
		for _, s := range a.harmlessSpots {
			copy(text[s.at:], s.rewrite)
		}
	})
}

// atAwait handles await and yield where they may be plain names, and what follows depends on it.
func (a *analysis) atAwait(at int) {
	word, ok := a.word(at)
	if !ok {
		return
	}
	next := a.after(word)
	if next.Text == "++" || next.Text == "--" {
		next = a.after(next)
	}
	opensBlock := next.Text == "{" || next.Text == "function" || next.Text == "class" || next.Text == "async"
	if next.Class != ops.Regex && next.Text != "<" && (!opensBlock || !a.LineBreakBetween(word.End, next.Start)) || isDot(a.before(word)) || a.isKeywordHere(word) {
		return
	}
	s := spot{at, "_"}
	if slash := strings.LastIndexByte(next.Text, '/'); next.Class == ops.Regex && slash > 0 {
		after := a.after(next).Text
		a.ambiguous(s, next.Text[1:slash], after == "." || after == ";" || after == ")" || after == ",")
	} else {
		a.ambiguous(s, "", false)
	}
}

// isKeywordHere reports whether await stands directly in an async function, or yield in a generator.
func (a *analysis) isKeywordHere(word token) bool {
	f := a.enclosingFunction(word.Start)
	t := word
	for range 256 {
		if t = a.before(a.groupStart(t)); t.Text == ";" {
			t = a.Next(max(0, a.Enclosing('{', t.Start)))
		}
		if t.Text == "=>" {
			f = a.functionOfArrow(t)
		}
		switch {
		case f == nil && (t.None() || t.Start == 0) || t.Text == "class" || t.Text == "function":
			return false
		case f != nil && (t.Start <= f.body || t.Text == "=>"):
			return word.Start < f.end && (word.Text == "await" && f.async || word.Text == "yield" && f.generator)
		}
	}
	return false
}

func (a *analysis) atHTMLComment(at int) {
	if at > 0 && a.Map.At(at-1) == ops.Comment && !strings.HasSuffix(a.Text[:at], "*/") {
		return
	}
	s := spot{at, "<! -"}
	if a.Text[at] == '-' {
		s.rewrite = "- >"
	}
	line := a.Text[at+len(s.rewrite) : max(at+len(s.rewrite), a.Map.RunEnd(at))]
	a.Work += len(line) >> 4
	a.ambiguous(s, line, true)
}

// checkTypeArguments handles a < b > /c/, which is a division if b is a type and has a regex if not.
func checkTypeArguments(u *core.Unit) {
	for at := u.Settled(); ; at++ {
		i := strings.IndexByte(u.Text[at:], '>')
		if i < 0 || at+i+1 == len(u.Text) {
			return
		}
		if at += i; u.Text[at+1] > ' ' && u.Text[at+1] != '/' || at == 0 || u.Text[at-1] == '=' || u.Map.At(at) != ops.Operator {
			continue
		}
		if slash := u.Next(at + 1); slash.Text != "/" && slash.Text != "/=" || u.Text[at-1] == '/' {
			continue
		}
		open := at
		for depth := 1; depth > 0 && open > max(0, at-512); {
			if open--; u.Map.At(open) == ops.Operator && u.Text[open] == '<' {
				depth--
			} else if u.Map.At(open) == ops.Operator && u.Text[open] == '>' {
				depth++
			}
		}
		// A closing tag is followed by a division only in code that makes no sense.
		if u.Text[open] == '<' && u.Text[open+1] != '/' {
			u.Reread(span(open, at+1), func(text []byte) { text[open], text[at] = '%', '%' })
		}
	}
}
