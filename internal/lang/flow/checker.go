package flow

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"sync"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// checker is a dialect with its rows. Its patterns are the triggers, the leads, the words of credential files, and then
// the quoted sinks.
type checker struct {
	*Dialect
	root *Name
	// modules holds those of the rows, as they are imported.
	modules map[string]bool
	// bySpelling holds, by their last name, the rows that count whatever the file declares.
	bySpelling map[string][]*rules.Row
	// guarded holds the members that lead to a sink.
	guarded map[string]bool
	// keywords are those of the language, which the first unit tells.
	keywords *keywords
	learn    sync.Once

	patterns []ops.Pattern
	triggers map[string]bool
	// The patterns of each kind end at these indexes.
	spots, leads, credentials int
	quoted                    map[string]*rules.Row
}

// Compile returns the traversal of the dialect for some rows.
func (d *Dialect) Compile(rows []*rules.Row) engine.Checker {
	c := &checker{
		Dialect: d, root: &Name{members: map[string]*Name{}}, modules: map[string]bool{}, bySpelling: map[string][]*rules.Row{},
		guarded: map[string]bool{}, triggers: engine.WordSet(d.Clues), quoted: map[string]*rules.Row{},
	}
	for _, row := range rows {
		c.add(row)
	}
	d.Folds(c.root)
	for _, row := range rows {
		if row.Use == rules.IsModule {
			c.link(row)
		}
	}
	c.root.walk(map[*Name]bool{}, func(string) bool { return false }, func(n *Name) {
		n.spelled = n.isSpelled(c.triggers)
		for key, member := range n.members {
			c.guarded[key] = c.guarded[key] || member.guards
		}
	})
	for _, word := range slices.Sorted(maps.Keys(c.triggers)) {
		c.patterns = append(c.patterns, ops.Pattern{Text: word, Word: true, Fold: d.FoldCase, Classes: ops.Classes(ops.Identifier)})
	}
	if c.patterns = append(c.patterns, d.Signs...); d.Import != "" {
		c.patterns = append(c.patterns, ops.Pattern{Text: d.Import, Word: true, Classes: ops.Classes(ops.Identifier)})
	}
	c.spots = len(c.patterns)
	for _, word := range c.leadWords() {
		c.patterns = append(c.patterns, ops.Pattern{Text: word, Word: true, Fold: d.FoldCase, Classes: ops.Classes(ops.Identifier)})
	}
	c.leads = len(c.patterns)
	for _, word := range append([]string{"Login Data"}, value.CredentialWords...) {
		c.patterns = append(c.patterns, ops.Pattern{Text: word, Classes: ops.Classes(ops.String)})
	}
	c.credentials = len(c.patterns)
	for _, spelling := range slices.Sorted(maps.Keys(c.quoted)) {
		c.patterns = append(c.patterns, ops.Pattern{Text: spelling, Fold: d.FoldCase, Classes: ops.Classes(ops.String)})
	}
	return c
}

// leadWords lists the names that start the routes to the rows which are no findings.
func (c *checker) leadWords() (words []string) {
	for word, name := range c.root.members {
		if name.leads() && name != c.root {
			words = append(words, word)
		}
	}
	for word, rows := range c.bySpelling {
		if urgent, shows := leadOf(rows[0]); urgent || shows != 0 {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return c.triggers[word] })
}

func (c *checker) add(row *rules.Row) {
	switch {
	case row.Use == rules.IsModule:
		return
	case row.BySpelling || strings.HasPrefix(row.Path, "*."):
		last := c.fold(row.LastName())
		c.bySpelling[last] = append(c.bySpelling[last], row)
	default:
		c.root.add(strings.Trim(c.place(row.Module)+"."+c.fold(row.Path), "."), row)
	}
	if row.IsFinding() && row.Use != rules.Imports && blob.IsWord(row.Trigger[0]) {
		c.triggers[c.fold(row.Trigger)] = true
	}
	for spelling := range strings.FieldsSeq(row.Quoted) {
		c.quoted[spelling+"("] = row
	}
}

// place returns the path of a module among the names.
func (c *checker) place(module string) string {
	if c.modules[module] = true; c.Place == nil || module == "" {
		return module
	}
	return c.Place(c.root, module)
}

func (c *checker) link(row *rules.Row) {
	target := c.place(row.Module)
	if c.root.Link(c.place(row.Path), target); c.root.make(target, false).guards && !c.root.make(target, false).isSpelled(c.triggers) {
		c.triggers[c.fold(row.Trigger)] = true
	}
}

func (c *checker) Patterns() []ops.Pattern { return c.patterns }

func (c *checker) Check(u *engine.Unit, matches []ops.Match) {
	var s spots
	for _, m := range matches {
		switch text, at := c.patterns[m.Pattern].Text, int(m.Start); {
		case int(m.Pattern) >= c.credentials:
			c.reportQuoted(u, at, text)
		case text == c.Import:
			if c.ListImports(u, at) {
				s.named = append(s.named, m.Start)
			}
		case int(m.Pattern) < c.spots:
			if name := c.root.Member(text); c.Idle == nil || !name.HoldsSinks() || !name.guards || !c.Idle(u, name, u.Next(at)) {
				s.sure = append(s.sure, m.Start)
			}
		// No behaviour is found in what nothing is seen to run.
		case u.Stored(), u.Exhausted():
		case int(m.Pattern) >= c.leads:
			s.credential(u, at)
		case c.root.Member(text).Matters():
			s.mention(u, c.Dialect, c.root.Member(text), u.Next(at))
		default:
			if urgent, shows := leadOf(c.bySpelling[text][0]); urgent {
				s.sure = append(s.sure, m.Start)
			} else {
				s.addFaint(shows, m.Start)
			}
		}
	}
	if c.Spots != nil {
		s.sure = c.Spots(u, s.sure)
		slices.Sort(s.sure)
	}
	if len(s.sure)+len(s.faint)+len(s.named) > 0 {
		c.learn.Do(func() { c.keywords = newKeywords(u.Language.Keywords) })
		r := &Reader{Unit: u, checker: c, spots: s}
		// Modules are read together because one may hand another a constant.
		if u.IsJoined() {
			r.cargo = rules.Payload
		}
		r.readFile()
	}
}

// reportQuoted notes a sink that a string spells out. If the string is run, that finding takes this one's place.
func (c *checker) reportQuoted(u *engine.Unit, at int, spelling string) {
	if before := u.Text[max(at-1, 0):at]; before != "" && (blob.IsWord(before[0]) || strings.Contains(".>:", before)) {
		return
	}
	name := strings.TrimSuffix(spelling, "(")
	u.Report(rules.Fact{Row: c.quoted[spelling], Name: name, Span: lex.Span{Start: at, End: at + len(name)}, Quoted: true, OwnCargo: true})
}

// WideNames is a Dialect.Spots that finds the names with a character outside ASCII.
func WideNames(u *engine.Unit, spots []int32) []int32 {
	for i := 0; i < len(u.Bytes); {
		switch {
		case i+8 <= len(u.Bytes) && binary.LittleEndian.Uint64(u.Bytes[i:])&0x8080808080808080 == 0:
			i += 8
		case u.Bytes[i] < 0x80:
			i++
		default:
			if u.Map.At(i) == ops.Identifier {
				spots = append(spots, int32(i))
			}
			i = u.Map.RunEnd(i)
		}
	}
	return spots
}
