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
		Grammar: g, rules: make([]compiledMode, len(g.modes)),
		tails: map[tail]int{}, probes: map[string]int{}, rowIDs: map[string]int{}, families: map[family]uint16{{}: CodeFamily},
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
	var cells [][]Entry // By state, then column. Filling a state may add more.
	for s := 0; s < len(c.states); s++ {
		cells = append(cells, make([]Entry, len(c.samples)))
		c.states[s](cells[s])
	}
	if len(c.states) > maxStates || len(c.rowIDs) > maxStates {
		panic("transducer: too many states")
	}
	table.Family = c.stateFamilies
	table.RowBase = uint32(len(cells) * len(c.samples))
	table.Entries = append(make([]Entry, table.RowBase, int(table.RowBase)+len(c.rows)), c.rows...)
	for s := range cells {
		for column, e := range cells[s] {
			table.Entries[column*len(cells)+s] = e
		}
	}
	for b, column := range c.columns {
		table.Column[b] = uint32(column * len(c.states))
	}
	return table
}

type compiler struct {
	*Grammar
	rules   []compiledMode
	scratch []candidate // A stack of the lists being chosen from.
	columns [EndOfText + 1]int
	samples []int // One byte of each column.

	states        []func(cells []Entry)
	stateFamilies []uint16
	families      map[family]uint16
	tails         map[tail]int
	probes        map[string]int
	rows          []Entry
	rowIDs        map[string]int
}

type compiledMode struct {
	choices  []*choice
	resolved []Entry // By column, where nothing is known of the stack.
	reached  bool
	state    int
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
				c.rules[m.index].choices = append(c.rules[m.index].choices, ch)
				continue
			}
			ch := &choice{Rule: r, id: uint32(len(alike)), length: c.pattern(r.text).length(), whole: c.pattern(r.text)}
			if r.ahead != "" {
				ch.whole = c.pattern("(?:" + r.text + ")(?:" + r.ahead + ")")
			}
			if ch.length > longestText || (r.action == Pop || r.action == Swap) && (r.in == 0 || r.in.has(Bottom)) {
				panic(fmt.Sprintf("transducer: mode %q: rule %q is too long, or may remove Bottom", m.name, r.text))
			}
			for _, n := range ch.whole.start {
				if ch.first.merge(&ch.whole.nodes[n].set); n == 0 || r.negated && ch.length == 0 {
					ch.first = everyByte
				}
			}
			c.rules[m.index].choices, alike[*r] = append(c.rules[m.index].choices, ch), ch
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

func (c *compiler) addState(f family, fill func(cells []Entry)) int {
	if _, ok := c.families[f]; !ok {
		c.families[f] = uint16(len(c.families))
	}
	c.states, c.stateFamilies = append(c.states, fill), append(c.stateFamilies, c.families[f])
	return len(c.states) - 1
}

func familyOf(m *Mode) family {
	if m.literal {
		return family{literal: m.name}
	}
	return family{}
}

func (c *compiler) modeState(m *Mode) int {
	compiled := &c.rules[m.index]
	if !compiled.reached {
		compiled.reached = true
		compiled.state = c.addState(familyOf(m), func(cells []Entry) {
			// The last column is the end of the text, which only probes read.
			for column := range len(cells) - 1 {
				cells[column] = c.enter(m, known{column: column, read: 1, frame: -1})
			}
		})
	}
	return compiled.state
}

// tailState returns the state that consumes left more bytes and then is in mode next.
func (c *compiler) tailState(t tail) int {
	if t.left == 0 {
		return c.modeState(t.next)
	}
	s, ok := c.tails[t]
	if !ok {
		s = c.addState(family{familyOf(t.next).literal, t.left, t.class}, func(cells []Entry) {
			e := Entry(t.class)<<ClassShift | entry(Step, c.tailState(tail{t.left - 1, t.class, t.next}))
			for column := range cells {
				cells[column] = e
			}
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
	rules := &c.rules[m.index]
	if rules.resolved == nil {
		rules.resolved = slices.Repeat([]Entry{unresolved}, len(c.samples))
	}
	memo := rules.resolved
	if reusable && memo[k.column] != unresolved {
		return memo[k.column]
	}
	b := c.samples[k.column]
	base := len(c.scratch)
	for _, ch := range rules.choices {
		if !ch.first.has(b) || k.frame >= 0 && ch.in != 0 && !ch.in.has(Frame(k.frame)) {
			continue
		}
		if cand, ok := (candidate{ch, ch.whole.start}).after(b, 1); ok {
			if c.scratch = append(c.scratch, cand); cand.alive == nil && ch.in == 0 && !ch.recalled {
				break
			}
		}
	}
	k.recalled = false
	e := c.chooseFrom(m, base, k)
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

// chooseFrom is choose for the candidates on the scratch stack from base up, which it then drops.
func (c *compiler) chooseFrom(m *Mode, base int, k known) Entry {
	e := c.choose(m, c.scratch[base:], k)
	c.scratch = c.scratch[:base]
	return e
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
	k = known{column: -1, read: min(k.read, longestText) + 1, frame: k.frame, recalled: k.recalled, outward: k.outward}
	key := make([]byte, 0, 64)
	needsFrame, longest := false, 0
	for _, cand := range candidates {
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
		kept, k := slices.Clone(candidates), k
		s = c.addState(family{}, func(cells []Entry) { c.fillProbe(cells, m, kept, k) })
		c.probes[string(key)] = s
	}
	return entry(Probe, s)
}

func (c *compiler) fillProbe(cells []Entry, m *Mode, candidates []candidate, k known) {
	var wanted byteSet
	for _, cand := range candidates {
		for _, n := range cand.alive {
			wanted.merge(&cand.whole.nodes[n].set)
		}
	}
	next := func(b int) Entry {
		base := len(c.scratch)
		for _, cand := range candidates {
			if cand, ok := cand.after(b, k.read); ok {
				c.scratch = append(c.scratch, cand)
			}
		}
		return c.chooseFrom(m, base, k)
	}
	unwanted := next(EndOfText)
	for column, b := range c.samples {
		if cells[column] = unwanted; wanted.has(b) {
			cells[column] = next(b)
		}
	}
}

func (c *compiler) peek(m *Mode, candidates []candidate, k known) Entry {
	k.outward = slices.ContainsFunc(candidates, func(cand candidate) bool { return cand.action == Outward })
	row := make([]Entry, len(c.frames))
	var named frameSet
	for _, cand := range candidates {
		named |= cand.in
	}
	for f := range Frame(len(row)) {
		if (f == UnseenBracket || f == UnseenNote) && !named.has(f) {
			continue
		}
		base := len(c.scratch)
		for _, cand := range candidates {
			if cand.in == 0 || cand.in.has(f) {
				c.scratch = append(c.scratch, cand)
			}
		}
		k.frame = int(f)
		row[f] = c.chooseFrom(m, base, k)
	}
	bracket, note := c.guess(row)
	if !named.has(UnseenBracket) {
		row[UnseenBracket] = bracket
	}
	if !named.has(UnseenNote) {
		row[UnseenNote] = note
	}
	return entry(Peek, c.addRow(row))
}

// guess picks the entries for the unseen frames: a closing bracket is taken to match.
func (c *compiler) guess(row []Entry) (bracket, note Entry) {
	bracket = row[Bottom]
	brackets := slices.DeleteFunc(slices.Clone(c.likely), func(f Frame) bool { return c.frames[f].Note })
	if i := slices.IndexFunc(brackets, func(f Frame) bool { return row[f].Action() == Pop && row[f]&Again == 0 }); i >= 0 {
		bracket = row[brackets[i]]
	} else if len(brackets) > 0 && row[brackets[0]].Action() != Outward {
		bracket = row[brackets[0]]
	}
	if i := slices.IndexFunc(c.likely, func(f Frame) bool { return c.frames[f].Note }); i >= 0 {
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
