package js

import (
	"slices"

	"vyred/internal/engine"
	"vyred/internal/rules"
	"vyred/ops"
)

// valueChecker is a checker that only works values out: those that are decoded or assembled anywhere, and those that are run or asked for
// over the network. It takes each spot in one way, and traces nothing.
type valueChecker struct{ *checker }

// ambiguous holds the patterns among the disguises that mark another reading.
var ambiguous = engine.WordSet("await yield let < <!-- -->")

// Folding implements engine.Folder.
func (c *checker) Folding(rows []*rules.Row) engine.Checker {
	f := valueChecker{&checker{world: c.world, words: map[string]int32{}}}
	for i, p := range c.patterns[:c.disguises] {
		for _, handle := range c.handlers[i] {
			if !ambiguous[p.Text] {
				f.add(p.Classes, handle, p.Text)
			}
		}
	}
	f.disguises = int32(len(f.patterns))
	f.addRows(slices.DeleteFunc(slices.Clone(rows), func(row *rules.Row) bool {
		return row.Language != rules.JavaScript || !slices.Contains([]rules.Use{rules.RunsCode, rules.RunsCommand, rules.StartsProgram, rules.Requests}, row.Use)
	}))
	clients := map[string]bool{}
	for _, row := range rows {
		if row.Language == rules.JavaScript && row.Use == rules.Requests && row.Module != "" && !clients[row.Module] {
			clients[row.Module] = true
			f.add(literals, (*search).atModule, row.Module)
		}
	}
	return f
}

func (f valueChecker) Check(u *engine.Unit, matches []ops.Match) {
	if len(matches) == 0 {
		return
	}
	s := f.newSearch(u, matches)
	// A value is worked out from its own file alone.
	s.importedNames = map[string]bool{}
	defer s.release()
	f.handle(s, matches, true)
	s.evaluated.clear()
	// What is decoded has been told where that happens.
	s.decodedConstants.leads, s.decodedData.leads = nil, nil
	if f.handle(s, matches, false); len(s.rotations) > 0 {
		s.visitKeys()
	}
}
