// Package lex reads tokens, forwards and backwards, off a text and its token map. Rules use it to look at
// the neighbourhood of a candidate, so it does nothing until asked and nothing far from where it is asked.
package lex

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"vyred/ops"
)

// Span is a range of bytes.
type Span struct{ Start, End int }

// Empty reports whether the span holds no byte.
func (s Span) Empty() bool { return s.End <= s.Start }

// Holds reports whether another span lies within this one.
func (s Span) Holds(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// Union returns the least span that holds both. An empty span adds nothing.
func (s Span) Union(other Span) Span {
	switch {
	case s.Empty():
		return other
	case other.Empty():
		return s
	}
	return Span{min(s.Start, other.Start), max(s.End, other.End)}
}

// Token is anything but space and comments. Past either end of the text there is a token of no length.
// It takes four words, the most that the compiler keeps in registers.
type Token struct {
	// Text shares the source's memory: clone it to keep it. It is empty for markup, which may spell anything.
	Text  string
	Start int
	size  int32
	Class ops.Class
}

// End is the offset past the token.
func (t Token) End() int { return t.Start + int(t.size) }

// NewToken returns a token that need not be spelled so in any text.
func NewToken(text string, class ops.Class, start, end int) Token {
	return Token{text, start, int32(end - start), class}
}

func spelled(text string, class ops.Class, start int) Token {
	return Token{text, start, int32(len(text)), class}
}

// None reports whether the token lies past an end of the text.
func (t Token) None() bool { return t.size == 0 }

// IsName reports whether the token is an identifier or a keyword.
func (t Token) IsName() bool { return t.Class == ops.Identifier }

// IsString reports whether the token is a string literal or a piece of a template.
func (t Token) IsString() bool { return t.Class == ops.String }

// Syntax tells apart the tokens that share a run of one class.
type Syntax struct {
	// Operators holds those of several characters. It may be nil.
	Operators *Operators
	// LiteralLen returns the length, at least 1, of the first literal in a run of class String. If it is nil,
	// the run is one literal.
	LiteralLen func(run string) int
}

// Source is a tokenized text. It caches what it learns, so it is not safe for concurrent use.
type Source struct {
	// Text is Bytes, without a copy.
	Text  string
	Bytes []byte
	Map   ops.TokenMap
	// Work counts steps of about one token each, so that callers can bound their time.
	Work int
	// Trail, unless nil, is told what is read.
	Trail *Trail

	syntax   *Syntax
	memory   *Memory
	built    *indexes
	brackets [len(openers)]brackets
	// split is nil until a long run has been split into tokens.
	split *splitRuns
}

// New returns the source of a text, which must not change while the source or its tokens are in use.
func New(text []byte, tokens ops.TokenMap, syntax *Syntax) Source {
	return Source{Text: View(text), Bytes: text, Map: tokens, syntax: syntax}
}

// View returns bytes as a string without copying them.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns a string as bytes without copying it. They must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

const trivia, code = ops.ClassSet(1<<ops.Whitespace | 1<<ops.Comment), ops.ClassSet(1<<ops.Identifier | 1<<ops.Operator)

// Next returns the first token that starts at or after pos, which must not lie inside a token.
func (s *Source) Next(pos int) Token {
	if s.Trail != nil {
		return s.notedToken((*Source).next, pos)
	}
	// Most are a short name or an operator, after few blanks. Those take two words of the map, and no loop.
	if pos+2*wordOfMap+2 < len(s.Text) {
		start := pos + bits.TrailingZeros64(s.classesFrom(pos)^blanks|1<<60)/4
		switch classes := s.classesFrom(start); ops.Class(classes & 15) {
		case ops.Operator:
			s.Work++
			return spelled(s.Text[start:start+s.operatorLen(start)], ops.Operator, start)
		case ops.Identifier:
			if other := (classes ^ names) << 4; other != 0 {
				s.Work++
				return spelled(s.Text[start:start+bits.TrailingZeros64(other)/4-1], ops.Identifier, start)
			}
		}
	}
	return s.next(pos)
}

// NextRun is Next for a reader that takes strings apart itself, and counts its own work. Of a string it gives only the first byte.
func (s *Source) NextRun(pos int) (start int, class ops.Class, end int) {
	for start = pos; start < len(s.Text); start = s.Map.RunEnd(start) {
		switch class = s.Map.At(start); class {
		case ops.Whitespace, ops.Comment:
		case ops.Operator:
			return start, class, start + s.operatorLen(start)
		case ops.String:
			return start, class, start + 1
		default:
			return start, class, s.Map.RunEnd(start)
		}
	}
	return start, ops.Unknown, start
}

// wordOfMap is how many classes, of the sixteen in a word, can be read from any offset.
const wordOfMap = 15

const (
	everyNibble   = 0x1111111111111111
	blanks, names = uint64(ops.Whitespace) * everyNibble, uint64(ops.Identifier) * everyNibble
)

// classesFrom returns the classes from an offset on, the first lowest.
func (s *Source) classesFrom(pos int) uint64 {
	return binary.LittleEndian.Uint64(s.Map.Packed()[uint(pos)/2:]) >> (uint(pos) % 2 * 4)
}

// classesBefore returns the classes before an offset, the last highest.
func (s *Source) classesBefore(pos int) uint64 {
	return binary.LittleEndian.Uint64(s.Map.Packed()[uint(pos-wordOfMap)/2:]) << (uint(pos) % 2 * 4)
}

func (s *Source) next(pos int) Token {
	from := pos
	for pos < len(s.Text) && trivia.Has(s.Map.At(pos)) {
		pos = s.Map.RunEnd(pos)
	}
	if pos >= len(s.Text) {
		return Token{Class: ops.Unknown, Start: len(s.Text)}
	}
	var end int
	class := s.Map.At(pos)
	switch class {
	case ops.Operator:
		end = pos + s.operatorLen(pos)
	case ops.String:
		_, end = s.Literal(pos)
	default:
		end = s.Map.RunEnd(pos)
	}
	s.Work += 1 + (end-from)>>6
	return s.token(class, pos, end)
}

// Prev returns the last token that ends at or before pos, which must not lie inside a token.
func (s *Source) Prev(pos int) Token {
	if s.Trail != nil {
		return s.notedToken((*Source).prev, pos)
	}
	if pos > 2*wordOfMap {
		end := pos - bits.LeadingZeros64(s.classesBefore(pos)^blanks|1<<3)/4
		switch classes := s.classesBefore(end); ops.Class(classes >> 60) {
		case ops.Operator:
			start := end - 1
			if joins[s.Text[start]] && joins[s.Text[start-1]] {
				start = s.operatorStart(end)
			}
			s.Work += 1 + (pos-start)>>6
			return spelled(s.Text[start:end], ops.Operator, start)
		case ops.Identifier:
			if other := (classes ^ names) >> 4; other != 0 {
				start := end + 1 - bits.LeadingZeros64(other)/4
				s.Work++
				return spelled(s.Text[start:end], ops.Identifier, start)
			}
		}
	}
	return s.prev(pos)
}

func (s *Source) prev(pos int) Token {
	from := pos
	for pos > 0 && trivia.Has(s.Map.At(pos-1)) {
		pos = s.Map.RunStart(pos - 1)
	}
	if pos <= 0 {
		return Token{Class: ops.Unknown}
	}
	var start int
	class := s.Map.At(pos - 1)
	switch class {
	case ops.Operator:
		start = s.operatorStart(pos)
	case ops.String:
		start, _ = s.Literal(pos - 1)
	default:
		start = s.Map.RunStart(pos - 1)
	}
	s.Work += 1 + (from-start)>>6
	return s.token(class, start, pos)
}

// At returns the token that holds byte i, which is neither space nor comment.
func (s *Source) At(i int) Token {
	switch s.Map.At(i) {
	case ops.Operator:
		return s.Next(s.operatorStart(i + 1))
	case ops.String:
		start, end := s.Literal(i)
		return s.token(ops.String, start, end)
	default:
		return s.Next(s.Map.RunStart(i))
	}
}

func (s *Source) token(class ops.Class, start, end int) Token {
	if class == ops.Text {
		return NewToken("", class, start, end)
	}
	return NewToken(s.Text[start:end], class, start, end)
}

// LineBreakBetween reports whether a line ends between two offsets.
func (s *Source) LineBreakBetween(from, to int) bool {
	s.Note(from, to)
	for i := from; i < to; i++ {
		if c := s.Text[i]; c == '\n' || c == '\r' || c == 0xE2 && (strings.HasPrefix(s.Text[i:], "\u2028") || strings.HasPrefix(s.Text[i:], "\u2029")) {
			return true
		}
	}
	return false
}

// Literal returns the bounds, quotes included, of the literal that holds byte i, whose class is String.
func (s *Source) Literal(i int) (start, end int) {
	run := s.split.literalsAt(i)
	if run == nil {
		start, end = s.Map.RunStart(i), s.Map.RunEnd(i)
		for s.Note(start, end); end-start < longLiterals; {
			next := s.literalEnd(start, end)
			if next > i {
				return start, next
			}
			start = next
		}
		run = s.splitLiterals(start, end)
	}
	s.Note(i, i)
	after, _ := slices.BinarySearch(run, int32(i+1))
	return int(run[after-1]), int(run[after])
}

func (s *Source) literalEnd(start, runEnd int) int {
	if s.syntax.LiteralLen == nil {
		return runEnd
	}
	return min(start+s.syntax.LiteralLen(s.Text[start:runEnd]), runEnd)
}
