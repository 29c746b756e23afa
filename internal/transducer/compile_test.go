package transducer

import (
	"fmt"
	"strings"
	"testing"
)

// classes returns a digit for the class of each byte.
func classes(g *Grammar, text string) string {
	var m Machine
	m.Reset()
	out := make([]byte, len(text))
	g.Compile().Run(&m, []byte(text), 0, len(text), out)
	for i := range out {
		out[i] += '0'
	}
	return string(out)
}

func TestRules(t *testing.T) {
	far := strings.Repeat(" ", MaxLookahead-2)
	for _, c := range []struct {
		name       string
		rules      func(g *Grammar, m *Mode)
		text, want string
	}{
		{"the first rule wins", func(_ *Grammar, m *Mode) { m.On(`ab`, 1); m.On(`abc`, 2); m.On(`a`, 3) }, "abc a", "11773"},
		{"lookahead", func(_ *Grammar, m *Mode) { m.On(`a`, 1).Before(`(?:b|cd)*!`) }, "abcd! ac!", "177777777"},
		{"negative lookahead holds at the end", func(_ *Grammar, m *Mode) { m.On(`in`, 1).NotBefore(`\w`) }, "int in i in", "77771177711"},
		{"lookahead at its limit", func(_ *Grammar, m *Mode) { m.On(`a`, 1).Before(` *!`) }, "a" + far + "!", "1" + strings.Repeat("7", len(far)+1)},
		{"lookahead past its limit", func(_ *Grammar, m *Mode) { m.On(`a`, 1).Before(` *!`) }, "a " + far + "!", strings.Repeat("7", len(far)+3)},
		{"bytes that fold to each other", func(_ *Grammar, m *Mode) { m.On(`[\xC2\xE2]`, 1) }, "\xC2\xE2\xC3", "117"},
		{"the stack", func(g *Grammar, m *Mode) {
			a, b := g.Bracket(), g.Bracket()
			m.On(`\(`, 5).Push(a)
			m.On(`!`, 5).In(a).Swap(b)
			m.On(`\)`, 1).In(a).Pop()
			m.On(`\)`, 2).In(b).Pop()
		}, "((!!)))", "5557217"},
		{"outward", func(g *Grammar, m *Mode) {
			wanted, other := g.Bracket(), g.Bracket()
			search, found, missing := g.Mode("search"), g.Mode("found"), g.Mode("missing")
			m.On(`w`, 5).Push(wanted)
			m.On(`o`, 5).Push(other)
			m.At(`\?`).To(search)
			search.Else().In(wanted).To(found)
			search.Else().In(Bottom).To(missing)
			search.Else().Outward()
			found.On(`.`, 1).To(m)
			missing.On(`.`, 2).To(m)
		}, "o?woo?", "525551"},
		{"labels", func(g *Grammar, m *Mode) {
			label := g.Label(`[A-Z]`)
			inside, closing := g.Mode("inside"), g.Mode("closing")
			m.At(`[A-Z]+:`).Remember().To(inside)
			inside.On(`\n`, 0).To(closing)
			inside.On(`.`, 0)
			drop := g.Mode("drop")
			closing.Else().Recalled().To(drop)
			closing.Else().To(inside)
			drop.Else().In(label...).Pop()
			drop.Else().To(m)
		}, "AB:\nA\nABC\nAB;", "0000000000777"},
	} {
		g := NewGrammar()
		m := g.Mode("start")
		c.rules(g, m)
		m.On(`.`, Unknown)
		if got := classes(g, c.text); got != c.want {
			t.Errorf("%s: %.40q gives %.40s, want %.40s", c.name, c.text, got, c.want)
		}
	}
}

func TestMistakesInAGrammarAreNamed(t *testing.T) {
	for want, rules := range map[string]func(m *Mode){
		"has no rule":       func(m *Mode) { m.On(`a`, 1) },
		"loops":             func(m *Mode) { m.Else() },
		"may remove Bottom": func(m *Mode) { m.On(`.`, 1).Pop() },
		"fixed length":      func(m *Mode) { m.On(`a+`, 1) },
		"missing closing":   func(m *Mode) { m.On(`(`, 1) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want it to say %q", got, want)
				}
			}()
			g := NewGrammar()
			rules(g.Mode("start"))
			g.Compile()
		}()
	}
}
