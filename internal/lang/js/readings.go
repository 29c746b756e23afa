package js

import (
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/ops"
)

// Some text reads differently in a script and in a module. The token map has one reading. For the other, a
// copy is tokenized in which the spot is rewritten to what can only be read that way.

type spot struct {
	at      int
	rewrite string
}

func reread(u *engine.Unit, s spot) {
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
	matters := next.Class == ops.Regex || a.LineBreakBetween(word.End, next.Start)
	switch next.Text {
	case "<", "++", "--", "{", "of":
		matters = true
	}
	if word.Text == "yield" && !isDot(a.before(word)) && (matters || startsDifferently(next)) && a.isDeepInGenerator(word) {
		a.ambiguous(spot{at, "await"}, "", false)
	}
	if !matters || isDot(a.before(word)) || a.isKeywordHere(word) {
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

// startsDifferently reports whether a token reads one way after a value and another as an operand.
func startsDifferently(t token) bool {
	return t.Text == "/" || t.Text == "/=" || t.Text == "!" || t.Text == "function" || t.Text == "class" || t.Text == "async"
}

// isDeepInGenerator reports whether a yield may lie too deep for the tokenizer to have seen its generator.
// It counts the tokens that may still be open, each of which accounts for a few of the tokenizer's frames.
func (a *analysis) isDeepInGenerator(word token) bool {
	const deep = 64
	f := a.enclosingFunction(word.Start)
	if f == nil || !f.generator {
		return false
	}
	open := 0
	for t := a.before(word); t.Start > f.body && open < deep && !a.Exhausted(); t = a.before(a.groupStart(t)) {
		if t.Text == ";" {
			t = a.Next(max(0, a.Enclosing('{', t.Start)))
		}
		if isOpener(t) || opensSubstitution(t) || t.Text == "?" || t.Text == "<" || t.Text == "class" {
			open++
		}
	}
	return open == deep
}

// atLet handles a let that ends its line where it cannot start a declaration, and so is a name.
func (a *analysis) atLet(at int) {
	if end := at + len("let "); a.Language != JavaScript || end < len(a.Text) && a.Text[end-1] == ' ' && blob.IsWord(a.Text[end]) {
		return
	}
	word, ok := a.word(at)
	if !ok {
		return
	}
	prev, next := a.before(word), a.after(word)
	if isDot(prev) || !a.LineBreakBetween(word.End, next.Start) {
		return
	}
	isBody := prev.Text == "else" || prev.Text == "do" || prev.Text == ":" || prev.Text == ")" && !a.endsOperand(prev)
	if isBody || next.IsName() && JavaScript.Keywords[next.Text] {
		a.ambiguous(spot{at, "_"}, "", false)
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
