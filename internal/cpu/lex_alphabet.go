package cpu

import (
	"slices"
	"strings"
)

// The vector lexer takes one step for a symbol where the table takes one for a byte. A symbol is a token
// and the blanks (spaces and tabs) after it. Tokens are cut the same way in code, strings and comments,
// so that cutting needs no state: a word, a run of bytes outside ASCII, or any other byte alone.
//
// A symbol's code is its byte, unless it is one of these or a keyword.
const (
	endSymbol     = 0    // Follows the last symbol of a block.
	controlSymbol = 8    // A byte of 8 or less.
	wordSymbol    = 'z'  // A letter and all the letters, digits and underscores after it, less the keywords.
	highSymbol    = 0x7F // Bytes of 0x7F or more.
	blanksFollow  = 0x80 // Added to any code.
)

const (
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	// keywordCodes are the codes that no token has as its byte.
	keywordCodes = "abcdefghijklmnopqrstuvwxyABCDEFGHIJKLMNOPQRSTUVWXYZ\t \x01\x02\x03\x04\x05\x06\x07"
	// keyLen is how much of a word is compared. A longer keyword stands for all longer words that start as it does.
	keyLen = 8
)

// A byteRun is a set of bytes of which a symbol takes any number.
type byteRun int

const (
	noRun byteRun = iota
	wordRun
	highRun
	blankRun
)

var runBytes = [...]string{wordRun: base64Alphanumerics + "_", highRun: byteRange(highSymbol, 0xFF), blankRun: " \t"}

func byteRange(first, last int) string {
	var all []byte
	for b := first; b <= last; b++ {
		all = append(all, byte(b))
	}
	return string(all)
}

var runOf = func() (runs [256]byteRun) {
	for run, all := range runBytes {
		for _, b := range []byte(all) {
			runs[b] = byteRun(run)
		}
	}
	return runs
}()

// spelling says which texts a token stands for: one byte of first, then fixed, then bytes of run. After
// a fixed part, the run is not empty.
type spelling struct {
	first, fixed string
	run          byteRun
}

// alphabet is the symbols of one grammar.
type alphabet struct {
	// filter has, by the low nibble of each of a word's first four bytes, a bit for each group of keywords
	// that it could be in.
	filter [4][16]byte
	// A word's key, times multiplier, has its slot in the top byte. If keys has the key there, changes has
	// what turns wordSymbol into its code.
	multiplier uint64
	keys       [256]uint64
	changes    [256]byte

	spellings [blanksFollow]spelling
}

// keyOf returns a word's first bytes, with the top bit set in the word's last.
func keyOf(word []byte) uint64 {
	if len(word) > keyLen {
		return firstEight(word)
	}
	return firstEight(word) | 0x80<<(8*(len(word)-1))
}

func (a *alphabet) slot(key uint64) uint64 { return key * a.multiplier >> 56 }

func (a *alphabet) isKeyword(word []byte) bool {
	key := keyOf(word)
	return a.keys[a.slot(key)] == key
}

// newAlphabet takes keywords in sorted order. Those that find no code stay words, which only costs time.
func newAlphabet(keywords []string) *alphabet {
	a := &alphabet{multiplier: wordMultiplier}
	for b := range a.spellings {
		a.spellings[b].first = byteRange(b, b)
	}
	a.spellings[controlSymbol].first = byteRange(0, controlSymbol)
	a.spellings[wordSymbol] = spelling{first: letters, run: wordRun}
	a.spellings[highSymbol] = spelling{first: runBytes[highRun], run: highRun}

	// A short keyword lets any byte pass after it, so it spoils a group of longer ones.
	keywords = slices.SortedStableFunc(slices.Values(keywords), func(x, y string) int { return min(len(x), len(a.filter)) - min(len(y), len(a.filter)) })
	var keys []uint64
	for _, word := range keywords {
		key := keyOf([]byte(word))
		if len(keys) == len(keywordCodes) || len(keys) > 0 && keys[len(keys)-1] == key || !strings.Contains(letters, word[:1]) {
			continue
		}
		s := spelling{first: word[:1], fixed: word[1:min(len(word), keyLen)]}
		if len(word) > keyLen {
			s.run = wordRun
		}
		a.spellings[keywordCodes[len(keys)]], keys = s, append(keys, key)
		a.admit(word, byte(1)<<(8*(len(keys)-1)/len(keywords)))
	}
	for !a.place(keys) {
		a.multiplier = a.multiplier*wordMultiplier + 2
	}
	return a
}

// admit lets a keyword through the filter.
func (a *alphabet) admit(word string, group byte) {
	for i := range a.filter {
		for nibble := range a.filter[i] {
			if i >= len(word) || int(word[i]&15) == nibble {
				a.filter[i][nibble] |= group
			}
		}
	}
}

// place reports whether each key got a slot of its own.
func (a *alphabet) place(keys []uint64) bool {
	clear(a.keys[:])
	for i, key := range keys {
		slot := a.slot(key)
		if a.keys[slot] != 0 {
			return false
		}
		a.keys[slot], a.changes[slot] = key, keywordCodes[i]^wordSymbol
	}
	return true
}
