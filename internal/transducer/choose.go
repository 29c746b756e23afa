package transducer

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Choosing among a mode's rules becomes a chain of entries, each of which reads one more byte or frame.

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
