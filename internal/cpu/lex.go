package cpu

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"vyred/internal/grammar"
	"vyred/internal/transducer"
	"vyred/ops"
)

// Lexer runs one tokenizer's table. It is safe for concurrent use.
type Lexer struct {
	*transducer.Table
	vector *symbolTable // Nil where there is no vector code.
}

// lexers builds each lexer when it is first asked for.
var lexers = func() map[ops.ID]func() *Lexer {
	lexers := map[ops.ID]func() *Lexer{}
	for _, op := range ops.All() {
		if op.Signature == ops.BytesToClasses {
			lexers[op.ID] = sync.OnceValue(func() *Lexer { return newLexer(grammar.Table(string(op.ID))) })
		}
	}
	return lexers
}()

func newLexer(table *transducer.Table) *Lexer {
	l := &Lexer{Table: table}
	if canSymbols {
		l.vector = newSymbolTable(table)
	}
	return l
}

// LexerFor returns the lexer of a tokenizer op.
func LexerFor(op ops.ID) (*Lexer, error) {
	if lexer := lexers[op]; lexer != nil {
		return lexer(), nil
	}
	return nil, ops.BytesToClasses.Check(op)
}

// blockSize is the most that is lexed before packing. It keeps the classes in the L1 cache.
const blockSize = 4096

// packWidth is how many classes packVector takes at once.
const packWidth = 2 * vectorWidth

// lexScratch is what lexing one text needs. Vector code may write a little past a block.
type lexScratch struct {
	machine transducer.Machine
	matches []ops.Match
	classes [blockSize + packWidth]byte
	block   symbolBlock
}

// keptMatches is the most matches for which a lexScratch keeps room.
const keptMatches = 1 << 18

var scratches = sync.Pool{New: func() any { return new(lexScratch) }}

// Tokenize returns the map of a whole text, stored in into if that has the capacity.
func (l *Lexer) Tokenize(into, text []byte) ops.TokenMap {
	return l.scan(ops.Source{Text: text, Into: into}).Map
}

// stretch is how much text is matched at a time.
const stretch = 8 * matchBlock

// matchStretch appends the matches of a source that start in the stretch from an offset, unless it has enough.
func matchStretch(matches []ops.Match, source ops.Source, tokens ops.TokenMap, from int) []ops.Match {
	enough := cmp.Or(source.EnoughMatches, math.MaxInt)
	if source.Patterns == nil || len(matches) >= enough {
		return matches
	}
	if len(matches) > keptMatches && cap(matches)-len(matches) < stretch {
		// Text that is all matches must not be copied again and again, so room is made for the rest at this rate.
		rest := int64(len(matches)) * int64(len(source.Text)-from) / int64(from)
		matches = slices.Grow(matches, int(min(rest, int64(enough-len(matches))))+2*stretch)
	}
	return matcherFor(source.Patterns).matchFrom(matches, source.Text, tokens, from, min(from+stretch, len(source.Text)))
}

// MatchSource returns the matches of a source whose map was made elsewhere.
func MatchSource(source ops.Source, tokens ops.TokenMap) (matches []ops.Match) {
	for from := 0; from < len(source.Text); from += stretch {
		matches = matchStretch(matches, source, tokens, from)
	}
	return matches
}

// scan lexes and matches a stretch at a time, so that matching finds the text and its map in the cache.
func (l *Lexer) scan(source ops.Source) ops.Tokens {
	text, size := source.Text, ops.PackedLen(len(source.Text))
	packed := slices.Grow(source.Into[:0], size)[:size]
	tokens := ops.Tokens{Map: ops.NewTokenMap(packed, len(text)), HostBytes: len(text)}
	scratch := scratches.Get().(*lexScratch)
	defer scratches.Put(scratch)
	scratch.machine.Reset()
	matches := scratch.matches[:0]
	for from, lexed := 0, 0; from < len(text); from += stretch {
		ahead := min(from+stretch+ops.MaxPatternLen, len(text))
		if lexed < ahead {
			l.lex(&scratch.machine, text, lexed, ahead, packed[lexed/2:], scratch)
			lexed = ahead
		}
		matches = matchStretch(matches, source, tokens.Map, from)
	}
	if tokens.Matches = matches; len(matches) <= keptMatches {
		tokens.Matches, scratch.matches = append([]ops.Match(nil), matches...), matches
	}
	return tokens
}

// Lex moves a machine over text[from:to] and writes the classes of those bytes, packed, from packed[0].
func (l *Lexer) Lex(m *transducer.Machine, text []byte, from, to int, packed []byte) {
	scratch := scratches.Get().(*lexScratch)
	defer scratches.Put(scratch)
	l.lex(m, text, from, to, packed, scratch)
}

func (l *Lexer) lex(m *transducer.Machine, text []byte, from, to int, packed []byte, scratch *lexScratch) {
	// A class is left over where a block ends at an odd offset.
	for at, left := from, 0; at < to; {
		n, classes := min(blockSize, to-at), scratch.classes[left:]
		if l.vector != nil {
			n = l.runVector(m, text, at, at+n, classes, &scratch.block)
		} else {
			l.Run(m, text, at, at+n, classes)
		}
		size := left + n
		if at+n+packWidth <= to {
			size = (size + packWidth - 1) &^ (packWidth - 1) // The next block writes over the surplus.
		}
		pack(packed[(at-from)/2:], scratch.classes[:size])
		at, left, scratch.classes[0] = at+n, (left+n)%2, classes[n-1]
	}
}

// pack stores the low halves of classes two to a byte.
func pack(packed, classes []byte) {
	if canSymbols {
		n := packVector(packed[:len(classes)/2], classes)
		packed, classes = packed[n/2:], classes[n:]
	}
	for ; len(classes) >= 8; packed, classes = packed[4:], classes[8:] {
		w := binary.LittleEndian.Uint64(classes) & 0x0F0F0F0F0F0F0F0F
		w = (w | w>>4) & 0x00FF00FF00FF00FF
		w = (w | w>>8) & 0x0000FFFF0000FFFF
		binary.LittleEndian.PutUint32(packed, uint32(w|w>>16))
	}
	for i, class := range classes {
		if i%2 == 0 {
			packed[i/2] = class & 15
		} else {
			packed[i/2] |= class << 4
		}
	}
}
