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

func reread(u *engine.Unit, there spot) {
	u.Reread(span(there.at, there.at+len(there.rewrite)), func(text []byte) { copy(text[there.at:], there.rewrite) })
}

// ambiguous follows a spot whose readings differ over a stretch of text. If that holds nothing which opens
// or closes a token, the readings rejoin after it, and all such spots can share one copy.
func (s *search) ambiguous(there spot, stretch string, rejoins bool) {
	balanced := strings.Count(stretch, "(") == strings.Count(stretch, ")")
	switch {
	case there.at < s.Settled():
	case rejoins && balanced && !strings.ContainsAny(stretch, "\"'`/{}<"):
		s.harmlessSpots = append(s.harmlessSpots, there)
	default:
		reread(s.Unit, there)
	}
}

func (s *search) rereadHarmlessSpots() {
	if len(s.harmlessSpots) == 0 {
		return
	}
	first := s.harmlessSpots[0].at
	s.Reread(span(first, first+1), func(text []byte) {
		for _, there := range s.harmlessSpots {
			copy(text[there.at:], there.rewrite)
		}
	})
}

// atAwait handles await and yield where they may be plain names, and what follows depends on it.
func (s *search) atAwait(at int) {
	word, ok := s.nameAt(at)
	if !ok {
		return
	}
	next := s.after(word)
	matters := next.Class == ops.Regex || s.LineBreakBetween(word.End(), next.Start)
	switch next.Text {
	case "<", "++", "--", "{", "of":
		matters = true
	}
	if word.Text == "yield" && !isDot(s.before(word)) && (matters || startsDifferently(next)) && s.isDeepInGenerator(word) {
		s.ambiguous(spot{at, "await"}, "", false)
	}
	if !matters || isDot(s.before(word)) || s.isKeywordHere(word) {
		return
	}
	there := spot{at, "_"}
	if slash := strings.LastIndexByte(next.Text, '/'); next.Class == ops.Regex && slash > 0 {
		after := s.after(next).Text
		s.ambiguous(there, next.Text[1:slash], after == "." || after == ";" || after == ")" || after == ",")
	} else {
		s.ambiguous(there, "", false)
	}
}

// startsDifferently reports whether a token reads one way after a value and another as an operand.
func startsDifferently(t token) bool {
	return t.Text == "/" || t.Text == "/=" || t.Text == "!" || t.Text == "function" || t.Text == "class" || t.Text == "async"
}

// isDeepInGenerator reports whether a yield may lie too deep for the tokenizer to have seen its generator.
// It counts the tokens that may still be open, each of which accounts for a few of the tokenizer'there frames.
func (s *search) isDeepInGenerator(word token) bool {
	const deep = 64
	f := s.enclosingFunction(word.Start)
	if f == nil || !f.generator {
		return false
	}
	open := 0
	for t := s.before(word); t.Start > f.body && open < deep && !s.Exhausted(); t = s.before(s.groupStart(t)) {
		if t.Text == ";" {
			t = s.Next(max(0, s.Enclosing('{', t.Start)))
		}
		if isOpener(t) || opensSubstitution(t) || t.Text == "?" || t.Text == "<" || t.Text == "class" {
			open++
		}
	}
	return open == deep
}

// atLet handles a let that ends its line where it cannot start a declaration, and so is a name.
func (s *search) atLet(at int) {
	if end := at + len("let "); s.Language != JavaScript || end < len(s.Text) && s.Text[end-1] == ' ' && blob.IsWord(s.Text[end]) {
		return
	}
	word, ok := s.nameAt(at)
	if !ok {
		return
	}
	prev, next := s.before(word), s.after(word)
	if isDot(prev) || !s.LineBreakBetween(word.End(), next.Start) {
		return
	}
	isBody := prev.Text == "else" || prev.Text == "do" || prev.Text == ":" || prev.Text == ")" && !s.endsOperand(prev)
	if isBody || next.IsName() && JavaScript.Keywords[next.Text] {
		s.ambiguous(spot{at, "_"}, "", false)
	}
}

// maxLookBack bounds the search for the function that a word is in. Past it both readings are checked, so it loses nothing.
const maxLookBack = 256

// isKeywordHere reports whether await stands directly in an async function, or yield in a generator.
func (s *search) isKeywordHere(word token) bool {
	f := s.enclosingFunction(word.Start)
	t := word
	for range maxLookBack {
		if t = s.before(s.groupStart(t)); t.Text == ";" {
			t = s.Next(max(0, s.Enclosing('{', t.Start)))
		}
		if t.Text == "=>" {
			f = s.functionOfArrow(t)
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

func (s *search) atHTMLComment(at int) {
	if at > 0 && s.Map.At(at-1) == ops.Comment && !strings.HasSuffix(s.Text[:at], "*/") {
		return
	}
	there := spot{at, "<! -"}
	if s.Text[at] == '-' {
		there.rewrite = "- >"
	}
	line := s.Read(at+len(there.rewrite), max(at+len(there.rewrite), s.Map.RunEnd(at)))
	s.Work += len(line) >> 4
	s.ambiguous(there, line, true)
}
