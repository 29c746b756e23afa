package cpu

import (
	"encoding/binary"
	"slices"
	"strings"

	"vyred/internal/transducer"
)

// explorer finds what a symbol does, by running the byte table on every text that the symbol stands for.
// Unless all of them agree, the symbol is left to that table. So symbols know nothing of any language,
// and cannot change a result.
type explorer struct {
	table    *transducer.Table
	alphabet *alphabet

	// The question at hand: a symbol, the one after it or endSymbol, and the top frame.
	symbol, next byte
	top          transducer.Frame
	// peeked lists the rows that the answer read for that frame.
	peeked []transducer.State
	// last is how advance read the last byte of its text.
	last  reading
	found [64]outcome

	loops      [len(runBytes)][]int8 // By state: 0 if not yet known, -1 if it leaves on the run, else 1 + its class.
	wordRests  map[wordRest]outcome
	afterWords map[transducer.State]transducer.State
	alike      map[string]transducer.State
}

type verdict uint8

const (
	noText     verdict = iota
	consumed           // The symbol leads to the next state.
	again              // The stack changes, and the symbol is left to the next state.
	needsNext          // It depends on the next symbol.
	needsBytes         // It depends on more than symbols tell.
)

// outcome is what one text does, or all that were tried.
type outcome struct {
	verdict verdict
	state   transducer.State
	// classes are the token's and the blanks'.
	classes [2]transducer.Class
	action  transducer.Action
	frame   transducer.Frame
}

func (o outcome) and(other outcome) outcome {
	switch {
	case o == other || other.verdict == noText:
		return o
	case o.verdict == noText:
		return other
	case max(o.verdict, other.verdict) == needsNext:
		return outcome{verdict: needsNext}
	}
	return outcome{verdict: needsBytes}
}

// walk is an outcome so far. The machine has consumed done bytes, and may be waiting for lookahead.
type walk struct {
	outcome
	done int
	// blind makes any use of the stack end in needsBytes, so that what is found holds for every stack.
	blind bool
}

// reading is the states in which a byte was looked up. Most other bytes fare the same, and need no try.
type reading struct {
	states [4]transducer.State
	count  int
	b      byte
}

func (r *reading) covers(t *transducer.Table, other byte) bool {
	if r.count == 0 || r.count > len(r.states) {
		return false
	}
	for _, s := range r.states[:r.count] {
		if t.At(s, other) != t.At(s, r.b) {
			return false
		}
	}
	return true
}

// wordRest is a place in a word that is no keyword.
type wordRest struct {
	state        transducer.State
	class        transducer.Class
	symbol, next byte
	prefix       string
}

// A text that is still undecided at these lengths is left to the byte table.
const longestToken, longestBlanks = 12, 3

func newExplorer(table *transducer.Table, a *alphabet) *explorer {
	x := &explorer{
		table: table, alphabet: a, wordRests: map[wordRest]outcome{},
		afterWords: map[transducer.State]transducer.State{}, alike: map[string]transducer.State{},
	}
	for run := range x.loops {
		x.loops[run] = make([]int8, len(table.Family))
	}
	return x
}

// outcomes returns what a symbol does in a state: by top frame, or once for all. The next call reuses the slice.
func (x *explorer) outcomes(state transducer.State, symbol, next byte) []outcome {
	x.symbol, x.next = symbol, next
	all := x.found[:x.table.RowLen]
	clear(all)
	for f := range transducer.Frame(len(all)) {
		if all[f].verdict != noText {
			continue
		}
		x.top, x.peeked = f, x.peeked[:0]
		var text [longestToken + longestBlanks + 1]byte
		found := x.branch(walk{outcome: outcome{verdict: consumed, state: state}}, text[:0], x.spelling().first)
		if len(x.peeked) == 0 {
			return append(all[:0], found)
		}
		for other := f; int(other) < len(all); other++ {
			if !slices.ContainsFunc(x.peeked, func(row transducer.State) bool { return x.table.Row(row, f) != x.table.Row(row, other) }) {
				all[other] = found
			}
		}
	}
	return all
}

func (x *explorer) spelling() *spelling { return &x.alphabet.spellings[x.symbol&^blanksFollow] }

// branch tries the tokens that go on from text with each of some bytes.
func (x *explorer) branch(w walk, text []byte, options string) (all outcome) {
	var settled reading
	for i := 0; i < len(options) && all.verdict != needsBytes; i++ {
		if settled.covers(x.table, options[i]) {
			continue
		}
		longer := append(text, options[i]) //nolint:gocritic // Siblings take turns in the spare capacity.
		switch next := x.advance(w, longer, len(longer), len(longer)); {
		case next.verdict != consumed:
			settled, all = x.last, all.and(next.outcome)
		case len(longer) > len(x.spelling().fixed) && x.stays(next, longer, x.spelling().run, 0):
			settled = x.last
			all = all.and(x.afterToken(next, longer))
		default:
			all = all.and(x.token(next, longer))
		}
	}
	return all
}

// token tries the tokens that start with text.
func (x *explorer) token(w walk, text []byte) outcome {
	s, isWord := x.spelling(), x.symbol&^blanksFollow == wordSymbol
	switch {
	case len(text) <= len(s.fixed):
		return x.branch(w, text, s.fixed[len(text)-1:][:1])
	case s.run == noRun:
		return x.afterToken(w, text)
	case isWord && len(text) > keyLen && x.alphabet.isKeyword(text):
		return outcome{}
	case len(text) == longestToken:
		return outcome{verdict: needsBytes}
	case isWord && w.done == len(text) && !w.blind:
		return x.restOfWord(w, text)
	}
	all := x.branch(w, text, runBytes[s.run])
	if isWord && x.alphabet.isKeyword(text) || s.fixed != "" && len(text) == keyLen || all.verdict == needsBytes {
		return all
	}
	return all.and(x.afterToken(w, text))
}

// restOfWord is token with a memory: many states lead into the same few keyword tries.
func (x *explorer) restOfWord(w walk, text []byte) outcome {
	key := wordRest{w.state, w.classes[0], x.symbol, x.next, string(text)}
	rest, ok := x.wordRests[key]
	if !ok {
		rest = x.token(walk{outcome{verdict: consumed, state: w.state, classes: w.classes}, w.done, true}, text)
		x.wordRests[key] = rest
	}
	if rest.verdict == consumed {
		rest.action, rest.frame = w.action, w.frame
	}
	return rest
}

func (x *explorer) afterToken(w walk, text []byte) outcome {
	if x.symbol&blanksFollow != 0 {
		return x.blanks(w, text, len(text))
	}
	return x.afterSymbol(w, text, len(text))
}

// blanks tries one blank more than text has after its token, and any number after that.
func (x *explorer) blanks(w walk, text []byte, tokenLen int) (all outcome) {
	if len(text)-tokenLen == longestBlanks {
		return outcome{verdict: needsBytes}
	}
	for _, b := range []byte(runBytes[blankRun]) {
		longer := append(text, b) //nolint:gocritic // As in branch.
		next := x.advance(w, longer, tokenLen, len(longer))
		all = all.and(x.afterSymbol(next, longer, tokenLen))
		if next.verdict == consumed && !x.stays(next, longer, blankRun, 1) {
			all = all.and(x.blanks(next, longer, tokenLen))
		}
	}
	return all
}

// afterSymbol settles a walk that has the whole symbol, by the byte that follows if it has to.
func (x *explorer) afterSymbol(w walk, text []byte, tokenLen int) (all outcome) {
	endsInWord := len(text) == tokenLen && strings.IndexByte(letters, text[0]) >= 0
	settle := func(w walk) outcome {
		if w.verdict == consumed && w.done < len(text) {
			return outcome{verdict: needsBytes}
		} else if w.verdict == consumed && endsInWord {
			w.state = x.afterWord(w.state)
		}
		return w.outcome
	}
	if w.verdict != consumed || w.done == len(text) {
		return settle(w)
	}
	options := anyByte
	if x.next != endSymbol {
		options = x.alphabet.spellings[x.next&^blanksFollow].first
	}
	var tried reading
	for _, b := range []byte(options) {
		if runOf[b] == blankRun || runOf[b] == wordRun && endsInWord || tried.covers(x.table, b) {
			continue
		}
		if all = all.and(settle(x.advance(w, append(text, b), tokenLen, len(text)))); all.verdict == needsBytes && x.next == endSymbol {
			return outcome{verdict: needsNext}
		}
		tried = x.last
	}
	return all
}

var anyByte = byteRange(0, 0xFF)

// advance consumes text up to end, or as far as it can without seeing more than text.
func (x *explorer) advance(w walk, text []byte, tokenLen, end int) walk {
	failed := walk{outcome: outcome{verdict: needsBytes}}
	x.last = reading{b: text[len(text)-1]}
	at := func(state transducer.State, i int) transducer.Entry {
		if i == len(text)-1 {
			x.last.states[min(x.last.count, len(x.last.states)-1)] = state
			x.last.count++
		}
		return x.table.At(state, text[i])
	}
	for w.done < end {
		e := at(w.state, w.done)
		for ahead := w.done; e.Action() >= transducer.Remember; {
			switch action := e.Action(); {
			case action == transducer.Probe:
				if ahead++; ahead == len(text) {
					return w
				}
				e = at(e.Next(), ahead)
			case action != transducer.Peek || w.blind || w.action == transducer.Pop:
				return failed
			case w.action != transducer.Step:
				e = x.table.Row(e.Next(), w.frame)
			default:
				if !slices.Contains(x.peeked, e.Next()) {
					x.peeked = append(x.peeked, e.Next())
				}
				e = x.table.Row(e.Next(), x.top)
			}
		}
		w.state = e.Next()
		if e.Action() != transducer.Step {
			if w.blind || w.action != transducer.Step {
				return failed
			}
			if w.action, w.frame = e.Action(), e.Frame(); w.done == 0 && e&transducer.Again != 0 {
				w.verdict = again
				return w
			}
		}
		if e&transducer.Again != 0 {
			continue
		}
		class := &w.classes[min(w.done/tokenLen, 1)]
		if w.done != 0 && w.done != tokenLen && *class != e.Class() {
			return failed
		}
		*class, w.done = e.Class(), w.done+1
	}
	return w
}

// stays reports whether more bytes of a run would change nothing about a walk, nor about one of its classes.
func (x *explorer) stays(w walk, text []byte, run byteRun, part int) bool {
	if w.done < len(text) || run == noRun {
		return false
	}
	loop := &x.loops[run][w.state]
	if *loop == 0 {
		stay := x.table.At(w.state, runBytes[run][0])
		*loop = 1 + int8(stay.Class())
		for _, b := range []byte(runBytes[run]) {
			if !stay.Plain() || stay.Next() != w.state || x.table.At(w.state, b) != stay {
				*loop = -1
				break
			}
		}
	}
	return *loop == 1+int8(w.classes[part])
}

// afterWord returns the same state for all that act alike on every byte that can follow a word. A word
// that ends inside a keyword trie then agrees with one that left it.
func (x *explorer) afterWord(state transducer.State) transducer.State {
	first, ok := x.afterWords[state]
	if ok {
		return first
	}
	var entries []byte
	column := ^uint32(0)
	for b, run := range runOf {
		if run != wordRun && x.table.Column[b] != column {
			column = x.table.Column[b]
			entries = binary.LittleEndian.AppendUint32(entries, uint32(x.table.At(state, byte(b))))
		}
	}
	if first, ok = x.alike[string(entries)]; !ok {
		first, x.alike[string(entries)] = state, state
	}
	x.afterWords[state] = first
	return first
}
