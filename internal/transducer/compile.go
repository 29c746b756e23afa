package transducer

import (
	"fmt"
	"slices"
)

// maxStates keeps the numbers of states and rows, even both together, within the 16 bits of a State.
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
	table.Words = slices.Compact(slices.Sorted(slices.Values(g.words)))
	if g.nibbles != nil {
		table.firstNibble = g.nibbles[0]
	}
	for _, m := range g.seeds {
		table.Seeds = append(table.Seeds, State(c.modeState(m)))
	}
	var cells [][]Entry // By state, then column. Filling a state may add more.
	for len(cells) < len(c.states) {
		filled := make([]Entry, len(c.samples))
		c.states[len(cells)](filled)
		cells = append(cells, filled)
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
