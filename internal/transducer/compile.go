package transducer

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// maxStates leaves room for a runner to scale a state by the size of an entry within 16 bits.
const maxStates = 1 << 14

// Compile builds the table of the modes that the first one reaches. It panics if a mode leaves a byte
// uncovered, or if a rule could pop Bottom: these are mistakes in vyred, never in its input.
func (g *Grammar) Compile() *Table {
	if len(g.frames) > maxFrames {
		panic("transducer: too many frames")
	}
	c := compiler{
		Grammar: g, choices: map[*Mode][]*choice{}, resolved: map[*Mode][]Entry{}, modeStates: map[*Mode]int{},
		tails: map[tail]int{}, probes: map[string]int{}, rowIDs: map[string]int{}, families: map[family]uint16{{}: 0},
	}
	c.prepareRules()
	c.splitBytes()
	c.modeState(g.modes[0])
	table := &Table{RowLen: uint32(len(g.frames)), frames: g.frames, label: g.label}
	if g.nibbles != nil {
		table.firstNibble = g.nibbles[0]
	}
	for _, m := range g.seeds {
		table.Seeds = append(table.Seeds, State(c.modeState(m)))
	}
	var cells []Entry
	for s := 0; s < len(c.states); s++ {
		for column := range c.samples {
			cells = append(cells, c.states[s](column))
		}
	}
	if len(c.states) > maxStates || len(c.rowIDs) > maxStates {
		panic("transducer: too many states")
	}
	table.Family = c.stateFamilies
	table.RowBase = uint32(len(cells))
	table.Entries = append(make([]Entry, len(cells), len(cells)+len(c.rows)), c.rows...)
	for i, e := range cells {
		table.Entries[i%len(c.samples)*len(c.states)+i/len(c.samples)] = e
	}
	for b, column := range c.columns {
		table.Column[b] = uint32(column * len(c.states))
	}
	return table
}

type compiler struct {
	*Grammar
	choices map[*Mode][]*choice
	columns [EndOfText + 1]int
	samples []int // One byte of each column.

	states        []func(column int) Entry
	stateFamilies []uint16
	families      map[family]uint16
	modeStates    map[*Mode]int
	resolved      map[*Mode][]Entry
	tails         map[tail]int
	probes        map[string]int
	rows          []Entry
	rowIDs        map[string]int
}

// choice is a rule with its patterns compiled.
type choice struct {
	*Rule
	id     uint32
	length int
	whole  *pattern // The text, then the lookahead.
	first  byteSet  // The bytes at which the rule may apply.
}

// candidate is a rule that may still win.
type candidate struct {
	*choice
	// alive is where its pattern stands, or nil once that has matched.
	alive []uint16
}

// known is what the entries on the way to this one have read.
type known struct {
	column   int  // The column of the byte at hand, or -1 once a probe has moved past it.
	read     int  // Bytes read, counted no further than the longest text of a rule.
	frame    int  // The top frame, or -1.
	recalled bool // Whether the label was compared.
	outward  bool // Whether frame may be one below the top.
	hops     int
}

// tail is the state that consumes the last bytes of a rule's text.
type tail struct {
	left  int
	class Class
	next  *Mode
}

type family struct {
	literal string
	left    int
	class   Class
}

const longestText = 16

func (c *compiler) prepareRules() {
	alike := map[Rule]*choice{} // Equal rules of different modes share their probes.
	for _, m := range c.modes {
		for _, r := range m.rules {
			if ch := alike[*r]; ch != nil {
				c.choices[m] = append(c.choices[m], ch)
				continue
			}
			ch := &choice{Rule: r, id: uint32(len(alike)), length: len(c.pattern(r.text).fixed()), whole: c.pattern(r.text)}
			if r.ahead != "" {
				ch.whole = c.pattern("(?:" + r.text + ")(?:" + r.ahead + ")")
			}
			if ch.length > longestText || (r.action == Pop || r.action == Swap) && (r.in == 0 || r.in.has(Bottom)) {
				panic(fmt.Sprintf("transducer: mode %q: rule %q is too long, or may remove Bottom", m.name, r.text))
			}
			for _, n := range ch.whole.start {
				for i := range ch.first {
					ch.first[i] |= ch.whole.nodes[n].set[i]
					if n == 0 || r.negated && ch.length == 0 {
						ch.first[i] = ^uint64(0)
					}
				}
			}
			c.choices[m], alike[*r] = append(c.choices[m], ch), ch
		}
	}
}

// splitBytes gives one column to the bytes that every pattern treats alike.
func (c *compiler) splitBytes() {
	sets := map[byteSet]bool{}
	for _, p := range c.patterns {
		for _, n := range p.nodes {
			sets[n.set] = true
		}
	}
	c.columns[EndOfText] = 1
	for set := range sets {
		var renumbered [2 * (EndOfText + 1)]int
		count := 0
		for b := range c.columns {
			key := 2 * c.columns[b]
			if set.has(b) {
				key++
			}
			if renumbered[key] == 0 {
				count++
				renumbered[key] = count
			}
			c.columns[b] = renumbered[key] - 1
		}
	}
	for b, column := range c.columns {
		if column == len(c.samples) {
			c.samples = append(c.samples, b)
		}
	}
}

func (c *compiler) addState(f family, cell func(column int) Entry) int {
	if _, ok := c.families[f]; !ok {
		c.families[f] = uint16(len(c.families))
	}
	c.states, c.stateFamilies = append(c.states, cell), append(c.stateFamilies, c.families[f])
	return len(c.states) - 1
}

func familyOf(m *Mode) family {
	if m.literal {
		return family{literal: m.name}
	}
	return family{}
}

func (c *compiler) modeState(m *Mode) int {
	s, ok := c.modeStates[m]
	if !ok {
		s = c.addState(familyOf(m), func(column int) Entry {
			if c.samples[column] == EndOfText {
				return 0 // Only probes read past the end.
			}
			return c.enter(m, known{column: column, read: 1, frame: -1})
		})
		c.modeStates[m] = s
	}
	return s
}

// tailState returns the state that consumes left more bytes and then is in mode next.
func (c *compiler) tailState(t tail) int {
	if t.left == 0 {
		return c.modeState(t.next)
	}
	s, ok := c.tails[t]
	if !ok {
		s = c.addState(family{familyOf(t.next).literal, t.left, t.class}, func(int) Entry {
			return Entry(t.class)<<ClassShift | entry(Step, c.tailState(tail{t.left - 1, t.class, t.next}))
		})
		c.tails[t] = s
	}
	return s
}

// enter returns the entry of a mode for the byte at hand.
func (c *compiler) enter(m *Mode, k known) Entry {
	if k.hops++; k.hops > 64 {
		panic(fmt.Sprintf("transducer: mode %q loops at %q without consuming it", m.name, rune(c.samples[k.column])))
	}
	// The keyword tries fall back on a few large modes, thousands of times.
	const unresolved = ^Entry(0)
	reusable := k.frame < 0 && !k.recalled
	memo := c.resolved[m]
	if memo == nil {
		memo = slices.Repeat([]Entry{unresolved}, len(c.samples))
		c.resolved[m] = memo
	}
	if reusable && memo[k.column] != unresolved {
		return memo[k.column]
	}
	b := c.samples[k.column]
	var room [8]candidate
	candidates := room[:0]
	for _, ch := range c.choices[m] {
		if !ch.first.has(b) || k.frame >= 0 && ch.in != 0 && !ch.in.has(Frame(k.frame)) {
			continue
		}
		if cand, ok := (candidate{ch, ch.whole.start}).after(b, 1); ok {
			if candidates = append(candidates, cand); cand.alive == nil && ch.in == 0 && !ch.recalled {
				break
			}
		}
	}
	k.recalled = false
	e := c.choose(m, candidates, k)
	if reusable {
		memo[k.column] = e
	}
	return e
}

// after returns the candidate once it has seen b, its read'th byte, and whether it can still win.
func (cand candidate) after(b, read int) (candidate, bool) {
	if cand.alive == nil || accepts(cand.alive) {
		return candidate{choice: cand.choice}, true
	}
	alive := cand.whole.step(cand.alive, b)
	switch {
	case accepts(alive):
		return candidate{choice: cand.choice}, !cand.negated
	case len(alive) == 0:
		return candidate{choice: cand.choice}, cand.negated && read > cand.length
	}
	return candidate{cand.choice, alive}, true
}

// choose returns the entry that settles which of the candidates wins.
func (c *compiler) choose(m *Mode, candidates []candidate, k known) Entry {
	if len(candidates) == 0 {
		panic(fmt.Sprintf("transducer: mode %q has no rule for some byte (column %d, frame %d)", m.name, k.column, k.frame))
	}
	switch first := candidates[0]; {
	case first.in != 0 && k.frame < 0:
		return c.peek(m, candidates, k)
	case first.alive != nil:
		return c.probe(m, candidates, k)
	case first.recalled && !k.recalled:
		k.recalled = true
		row := make([]Entry, len(c.frames))
		row[0] = c.choose(m, slices.DeleteFunc(slices.Clone(candidates), func(cand candidate) bool { return cand.recalled }), k)
		row[1] = c.choose(m, candidates, k)
		return entry(Recall, c.addRow(row))
	default:
		return c.apply(first.choice, k)
	}
}

func (c *compiler) apply(ch *choice, k known) Entry {
	e := entry(ch.action, 0) | Entry(ch.frame)<<FrameShift
	switch {
	case ch.action == Outward:
		return e
	case ch.length > 0:
		return e | Entry(ch.class)<<ClassShift | Entry(c.tailState(tail{ch.length - 1, ch.class, ch.next}))
	case ch.action == Step && k.column >= 0 && !k.outward && (k.frame < 0 || !ch.next.looksOutward()):
		return c.enter(ch.next, k)
	}
	return e | Again | Entry(c.modeState(ch.next))
}

func (c *compiler) probe(m *Mode, candidates []candidate, k known) Entry {
	kept := slices.Clone(candidates)
	k = known{column: -1, read: min(k.read, longestText) + 1, frame: k.frame, recalled: k.recalled, outward: k.outward}
	key := make([]byte, 0, 64)
	needsFrame, longest := false, 0
	for _, cand := range kept {
		key = binary.LittleEndian.AppendUint32(key, cand.id)
		key = binary.LittleEndian.AppendUint16(key, uint16(len(cand.alive)))
		for _, n := range cand.alive {
			key = binary.LittleEndian.AppendUint16(key, n)
		}
		needsFrame, longest = needsFrame || cand.in != 0, max(longest, cand.length)
	}
	// Candidates that a frame has already ruled out are gone, so only the fact of the peek still matters.
	k.read, k.frame = min(k.read, longest+1), min(k.frame, 0)
	key = append(key, byte(k.read))
	if needsFrame && k.frame == 0 {
		key = append(key, 'f')
	}
	if k.recalled {
		key = append(key, 'r')
	}
	s, ok := c.probes[string(key)]
	if !ok {
		s = c.addState(family{}, func(column int) Entry {
			var room [8]candidate
			left := room[:0]
			for _, cand := range kept {
				if cand, ok := cand.after(c.samples[column], k.read); ok {
					left = append(left, cand)
				}
			}
			return c.choose(m, left, k)
		})
		c.probes[string(key)] = s
	}
	return entry(Probe, s)
}

func (c *compiler) peek(m *Mode, candidates []candidate, k known) Entry {
	k.outward = slices.ContainsFunc(candidates, func(cand candidate) bool { return cand.action == Outward })
	row := make([]Entry, len(c.frames))
	var left []candidate
	for f := range Frame(len(row)) {
		if f == UnseenBracket || f == UnseenNote {
			continue
		}
		left, k.frame = left[:0], int(f)
		for _, cand := range candidates {
			if cand.in == 0 || cand.in.has(f) {
				left = append(left, cand)
			}
		}
		row[f] = c.choose(m, left, k)
	}
	row[UnseenBracket], row[UnseenNote] = c.guess(row)
	return entry(Peek, c.addRow(row))
}

// guess picks the entries for the unseen frames: a closing bracket is taken to match.
func (c *compiler) guess(row []Entry) (bracket, note Entry) {
	bracket = row[Bottom]
	brackets := slices.DeleteFunc(slices.Clone(c.likely), func(f Frame) bool { return c.frames[f].note })
	if i := slices.IndexFunc(brackets, func(f Frame) bool { return row[f].Action() == Pop && row[f]&Again == 0 }); i >= 0 {
		bracket = row[brackets[i]]
	} else if len(brackets) > 0 && row[brackets[0]].Action() != Outward {
		bracket = row[brackets[0]]
	}
	if i := slices.IndexFunc(c.likely, func(f Frame) bool { return c.frames[f].note }); i >= 0 {
		return bracket, row[c.likely[i]]
	}
	return bracket, bracket
}

func (c *compiler) addRow(row []Entry) int {
	key := make([]byte, 0, 4*maxFrames)
	for _, e := range row {
		key = binary.LittleEndian.AppendUint32(key, uint32(e))
	}
	id, ok := c.rowIDs[string(key)]
	if !ok {
		id = len(c.rowIDs)
		c.rowIDs[string(key)] = id
		for _, e := range row {
			if e.Action() == Outward {
				e |= Entry(id)
			}
			c.rows = append(c.rows, e)
		}
	}
	return id
}
