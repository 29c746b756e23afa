package grammar

import (
	"fmt"
	"regexp"
	"strings"

	"vyred/internal/transducer"
)

const (
	fourDigits = `[\da-fA-F]{4}`
	// digitsPastASCII are those of an escape for U+0080 or above.
	digitsPastASCII = `00[89a-fA-F][\da-fA-F]|0[1-9a-fA-F][\da-fA-F]{2}|[1-9a-fA-F][\da-fA-F]{3}`
)

// javaChars turns rules over characters into rules over bytes, where a character is itself or `\u0041`
// with any number of u's.
//
// Lookahead picks only the class of an escape. The next state comes from consuming its digits, so it is
// right however far away they are. An escape that is malformed, or too long to see the end of, is Unknown.
type javaChars struct {
	lexicon
	states  []*javaState
	readers map[javaReader]*mode
	digits  map[string]string
}

// javaState is a mode whose rules each take one character.
type javaState struct {
	mode  *mode
	moves []javaMove
	// rest takes the characters that no move does.
	rest *javaState
	// pair, if set, is the move for two backslashes, of which the second cannot start an escape.
	pair *javaMove
}

// javaMove takes a character of one set, if ahead is empty or holds the character after it.
type javaMove struct {
	set, ahead string
	class      transducer.Class
	next       *javaState
}

// javaReader names the mode that consumes an escape after its backslash.
type javaReader struct {
	*javaState
	class transducer.Class
}

func (j *javaChars) state(m *mode) *javaState {
	s := &javaState{mode: m}
	j.states = append(j.states, s)
	return s
}

func (s *javaState) on(set string, class transducer.Class, next *javaState) {
	s.onBefore(set, "", class, next)
}

func (s *javaState) onBefore(set, ahead string, class transducer.Class, next *javaState) {
	s.moves = append(s.moves, javaMove{set, ahead, class, next})
}

func (s *javaState) otherwise(rest *javaState) *javaState {
	s.rest = rest
	return s
}

// backslash adds the moves of a state that an even number of backslashes leads back to. An odd number
// leads to state odd.
func (s *javaState) backslash(class transducer.Class, odd *javaState) {
	s.on(`\\`, class, odd)
	s.pair = &javaMove{class: class, next: s}
	odd.on(`\\`, class, s)
}

// spell writes every state's rules.
func (j *javaChars) spell() {
	j.readers, j.digits = map[javaReader]*mode{}, map[string]string{}
	for _, s := range j.states {
		m := s.mode
		if s.pair != nil {
			m.On(`\\\\`, s.pair.class).To(s.pair.next.mode)
		}
		for _, move := range s.moves {
			m.On(`\\`, move.class).Before(`u+` + j.digitsOf(move.set) + j.either(move.ahead)).To(j.reader(s, move.class))
		}
		if s.rest != nil {
			m.At(`\\u+` + fourDigits).To(s.rest.mode)
		}
		m.On(`\\`, unknown).Before(`u`).To(j.reader(s, unknown))
		for _, move := range s.moves {
			m.On(move.set, move.class).Before(j.either(move.ahead)).To(move.next.mode)
		}
		if s.rest != nil {
			m.Else().To(s.rest.mode)
		}
	}
}

// reader returns the mode that gives the rest of an escape a class, and moves on from s by its value.
func (j *javaChars) reader(s *javaState, class transducer.Class) *mode {
	if m := j.readers[javaReader{s, class}]; m != nil {
		return m
	}
	m := j.Mode("Unicode escape")
	j.readers[javaReader{s, class}] = m
	m.On(`u`, class)
	for _, move := range s.moves {
		if class == unknown || class == move.class {
			m.On(j.digitsOf(move.set), class).To(move.next.mode)
		}
	}
	if s.rest != nil && class == unknown {
		m.At(fourDigits).To(j.reader(s.rest, class))
	}
	m.Else().To(s.mode)
	return m
}

// either returns a pattern for a character of a set, written either way.
func (j *javaChars) either(set string) string {
	if set == "" {
		return ""
	}
	return `(?:` + set + `|\\u+` + j.digitsOf(set) + `)`
}

// digitsOf returns a pattern for the four digits that spell a character of a set. A set holds all of the
// characters past ASCII or none.
func (j *javaChars) digitsOf(set string) string {
	if set == `.` {
		return fourDigits
	}
	if digits, ok := j.digits[set]; ok {
		return digits
	}
	member := regexp.MustCompile(set)
	var spellings []string
	for high := range rune(8) {
		lows := ""
		for low := range rune(16) {
			if member.MatchString(string(high<<4 | low)) {
				lows += fmt.Sprintf("%x%X", low, low)
			}
		}
		if lows != "" {
			spellings = append(spellings, fmt.Sprintf("00%d[%s]", high, lows))
		}
	}
	if member.MatchString("\u0080") {
		spellings = append(spellings, digitsPastASCII)
	}
	j.digits[set] = `(?:` + strings.Join(spellings, "|") + `)`
	return j.digits[set]
}
