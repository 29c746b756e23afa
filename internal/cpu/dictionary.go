package cpu

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"runtime"
	"sync"
	"weak"

	"vyred/internal/kernel"
	"vyred/ops"
)

// Dictionary is the compiled form of the patterns of ops.MatchLiterals. Its sieves, on any backend, mark the offsets at
// which a literal may start, and it looks those up. It is safe for concurrent use.
type Dictionary struct {
	// Sieves makes them on its first call.
	Sieves func() []*kernel.Sieve
	// strider, unless nil, takes their place on the CPU.
	strider *strider
	// folded holds, in lower case, the literals that match in either.
	exact, folded lexicon
}

// dictionaries maps a weak pointer to patterns to a function that compiles them once. A long list is not kept past its use.
var dictionaries sync.Map

var noLiterals = sync.OnceValues(func() (*Dictionary, error) { return newDictionary(nil) })

// DictionaryFor returns the dictionary of some patterns, which may be nil, or says which limit they are past.
func DictionaryFor(patterns *ops.Patterns) (*Dictionary, error) {
	if patterns == nil {
		return noLiterals()
	}
	key := weak.Make(patterns)
	compile, known := dictionaries.Load(key)
	if !known {
		literals := patterns.Literals
		if compile, known = dictionaries.LoadOrStore(key, sync.OnceValues(func() (*Dictionary, error) { return newDictionary(literals) })); !known {
			runtime.AddCleanup(patterns, dictionaries.Delete, any(key))
		}
	}
	return compile.(func() (*Dictionary, error))()
}

func newDictionary(literals []ops.Pattern) (*Dictionary, error) {
	texts := make([]string, len(literals))
	var exact, folded []lexeme
	for i, p := range literals {
		if texts[i] = p.Text; p.Text == "" || len(p.Text) > ops.MaxLiteralLen {
			return nil, fmt.Errorf("pattern %d has %d bytes, and must have 1 to %d", i+1, len(p.Text), ops.MaxLiteralLen)
		}
		if l := (lexeme{text: p.Text, index: int32(i), word: p.Word}); p.Fold {
			l.text = string(appendLower(nil, []byte(p.Text)))
			folded = append(folded, l)
		} else {
			exact = append(exact, l)
		}
	}
	sieves := sync.OnceValue(func() []*kernel.Sieve { return kernel.NewSieves(texts) })
	return &Dictionary{sieves, newStrider(texts), newLexicon(exact), newLexicon(folded)}, nil
}

func appendLower(dst, text []byte) []byte {
	dst = append(dst, text...)
	for i := len(dst) - len(text); i < len(dst); i++ {
		if dst[i]-'A' < 26 {
			dst[i] |= 0x20
		}
	}
	return dst
}

// find returns the matches of a source.
func (d *Dictionary) find(source ops.Source, vector bool) []ops.Match {
	scratch := siftScratches.Get().(*siftScratch)
	defer siftScratches.Put(scratch)
	l := d.newLookup(source)
	for base := 0; base < len(source.Text) && len(l.matches) < l.enough; base += siftBlock {
		l.confirm(scratch.sift(d, source.Text[base:], vector), base)
	}
	return l.matches
}

// Confirm returns the matches of a source, given a bit for each of its offsets that passed the sieves, in whole groups of 64.
func (d *Dictionary) Confirm(source ops.Source, marks []byte) []ops.Match {
	l := d.newLookup(source)
	l.confirm(marks, 0)
	return l.matches
}

// lookup is a dictionary at work on one text.
type lookup struct {
	*Dictionary
	text    []byte
	matches []ops.Match
	enough  int
	// lowered is a stretch of the text in lower case, which ends at loweredEnd.
	lowered    []byte
	loweredEnd int
}

func (d *Dictionary) newLookup(source ops.Source) lookup {
	return lookup{Dictionary: d, text: source.Text, enough: cmp.Or(source.EnoughMatches, math.MaxInt)}
}

func (l *lookup) confirm(marks []byte, base int) {
	for i := 0; i < len(marks); i += 8 {
		for group := binary.LittleEndian.Uint64(marks[i:]); group != 0; group &= group - 1 {
			start, before := base+8*i+bits.TrailingZeros64(group), len(l.matches)
			if start >= len(l.text) || before >= l.enough {
				return
			}
			if l.exact.longest > 0 {
				l.collect(&l.exact, start, l.text[start:])
			}
			if l.folded.longest > 0 {
				l.collect(&l.folded, start, l.lowerFrom(start))
			}
			sortByPattern(l.matches[before:])
		}
	}
}

// lowerFrom returns, in lower case, as much of the text as a literal at an offset can cover. Offsets must not fall.
func (l *lookup) lowerFrom(start int) []byte {
	kept, end := max(l.loweredEnd-start, 0), min(start+l.folded.longest, len(l.text))
	l.lowered = appendLower(append(l.lowered[:0], l.lowered[len(l.lowered)-kept:]...), l.text[start+kept:end])
	l.loweredEnd = end
	return l.lowered
}

func (l *lookup) collect(x *lexicon, start int, rest []byte) {
	for i := x.longestAt(rest); i != 0; i = x.all[i].parent {
		if found := &x.all[i]; !found.word || standsAlone(l.text, start, start+len(found.text)) {
			l.matches = append(l.matches, ops.Match{Start: int32(start), Pattern: found.index})
		}
	}
}
