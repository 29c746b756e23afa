package engine

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"sort"
	"strings"

	"vyred/internal/rules"
	"vyred/ops"
)

// Suppression is a vyred-ignore comment for one rule. It covers a finding from the line above its Lines, or from any of them.
type Suppression struct {
	Rule string
	// Span is the name of the rule in the comment, and From is where that starts.
	Span
	From Position
	// Unknown says that no rule has that name.
	Unknown bool
}

// maxSuppressions is how many suppressions a report holds whatever they cover. Past them it holds those that may cover one
// of its findings, so the rest only go without the hint that they are of no use.
const maxSuppressions = 10 * MaxFindings

// comments collects the suppressions of a file. A comment in embedded code is seen in the text around it too.
type comments struct {
	// names holds, by rule, the start and end of each of its mentions.
	names   map[string]*[][2]int32
	unknown []Suppression
}

func (cs *comments) empty() bool { return len(cs.names) == 0 && len(cs.unknown) == 0 }

func (cs *comments) add(ruleIDs map[string]bool, rule string, at Span) {
	if !ruleIDs[rule] {
		if len(cs.unknown) < maxSuppressions {
			cs.unknown = append(cs.unknown, Suppression{Rule: strings.Clone(rule), Span: at, Unknown: true})
		}
		return
	}
	names := cs.names[rule]
	if names == nil {
		if names = new([][2]int32); cs.names == nil {
			cs.names = map[string]*[][2]int32{}
		}
		cs.names[strings.Clone(rule)] = names
	}
	*names = append(*names, [2]int32{int32(at.Start), int32(at.End)})
}

// settle returns the suppressions that a report holds beside some findings, in order.
func (cs *comments) settle(findings []finding) []Suppression {
	all := cs.unknown
	byStart := func(name [2]int32, start int) int { return int(name[0]) - start }
	hold := func(rule string, names [][2]int32) {
		for _, name := range names {
			all = append(all, Suppression{Rule: rule, Span: Span{Start: int(name[0]), End: int(name[1])}})
		}
	}
	inOrder := func() {
		slices.SortFunc(all, func(a, b Suppression) int { return cmp.Or(a.Start-b.Start, cmp.Compare(a.Rule, b.Rule)) })
		all = slices.Compact(all)
	}
	for rule, names := range cs.names {
		slices.SortFunc(*names, func(a, b [2]int32) int { return byStart(a, int(b[0])) })
		*names = slices.Compact(*names)
		hold(rule, (*names)[:min(len(*names), maxSuppressions)])
	}
	if inOrder(); len(all) < maxSuppressions {
		return all
	}
	all = all[:maxSuppressions]
	// If any comment covers a finding, then the last before it or the next one does.
	for _, f := range findings {
		if names := cs.names[f.Rule]; names != nil {
			next, _ := slices.BinarySearchFunc(*names, f.Start, byStart)
			hold(f.Rule, (*names)[max(0, next-1):min(len(*names), next+1)])
		}
	}
	inOrder()
	return all
}

// suppression reads "vyred-ignore RULE, RULE: reason" at the start of a comment or of one of its lines.
func (c *common) suppression(at int) {
	const keyword = "vyred-ignore"
	if at -= len(keyword) - len("d-ignore"); c.Hidden() || c.reread || at < 0 || !strings.HasPrefix(c.Text[at:], keyword) {
		return
	}
	// Blanks of any length may lie on either side.
	if c.Trail != nil {
		c.Trail.Keep(Span{Start: c.Map.RunStart(at), End: c.Map.RunEnd(at)})
	}
	for i := at - 1; i >= 0 && c.Map.At(i) == ops.Comment && c.Text[i] != '\n' && c.Text[i] != '\r'; i-- {
		if strings.IndexByte("/*#<!-%{ \t", c.Text[i]) < 0 {
			return
		}
	}
	for rest := c.Text[at+len(keyword):]; rest != "" && strings.IndexByte(" \t,", rest[0]) >= 0; {
		word := strings.TrimLeft(rest, " \t,")
		rest = strings.TrimLeft(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_")
		rule := strings.TrimRight(word[:len(word)-len(rest)], "-")
		if rule == "" {
			return
		}
		start := len(c.Text) - len(word)
		c.file.comments.add(c.batch.engine.ruleIDs, rule, c.inFile(Span{Start: start, End: start + len(rule)}))
		if rest = strings.TrimLeft(rest, " \t"); !strings.HasPrefix(rest, ",") {
			return
		}
	}
}

// Unsuppressed returns the findings that no comment covers, and how many were left out. It adds a finding for each
// comment that is of no use. The result may share storage with r.Findings.
func (r *Report) Unsuppressed() (kept []Finding, suppressed int) {
	if len(r.Suppressions) == 0 {
		return r.Findings, 0
	}
	byRule := map[string][]Suppression{}
	for _, s := range r.Suppressions {
		byRule[s.Rule] = append(byRule[s.Rule], s)
	}
	// Each comment that covers a finding is of use. reach holds, for the first of a series, the end of the series.
	reach := map[string][]int{}
	for rule, comments := range byRule {
		slices.SortStableFunc(comments, func(a, b Suppression) int { return a.Start - b.Start })
		reach[rule] = make([]int, len(comments))
	}
	for _, f := range r.Findings {
		comments := byRule[f.Rule]
		from := sort.Search(len(comments), func(i int) bool { return comments[i].From.Line >= f.Lines.First-1 })
		to := sort.Search(len(comments), func(i int) bool { return comments[i].From.Line > f.Lines.Last })
		if from >= to {
			kept = append(kept, f)
		} else {
			reach[f.Rule][from] = max(reach[f.Rule][from], to)
		}
	}
	suppressed = len(r.Findings) - len(kept)
	var idle []Suppression
	for rule, comments := range byRule {
		// What a comment covers may be among the omitted findings, or be found only in an editor.
		if rule == rules.RuleUnclosedToken || slices.ContainsFunc(r.Omitted, func(o Omitted) bool { return o.Rule == rule }) {
			continue
		}
		covering := 0
		for i, s := range comments {
			if covering = max(covering, reach[rule][i]); i >= covering {
				idle = append(idle, s)
			}
		}
	}
	slices.SortFunc(idle, func(a, b Suppression) int { return a.Start - b.Start })
	for _, s := range idle[:min(len(idle), max(0, MaxFindings-len(kept)))] {
		kept = append(kept, s.unused())
	}
	slices.SortStableFunc(kept, func(a, b Finding) int { return a.Start - b.Start })
	return kept, suppressed
}

func (s Suppression) unused() Finding {
	const maxShown = 64
	name := s.Rule[:min(len(s.Rule), maxShown)]
	fact := rules.Fact{Row: rules.Seen(rules.RuleUnusedSuppression), Name: "this comment covers no finding of " + name}
	if s.Unknown {
		fact.Name = "no rule is called " + name
	}
	verdict, digest := rules.Judge(&fact, nil), sha256.Sum256([]byte(rules.RuleUnusedSuppression+"\x00"+s.Rule))
	return Finding{
		Rule: verdict.Rule, Severity: verdict.Severity, Message: verdict.Message, Span: s.Span, Seed: [16]byte(digest[:]), SeedIsWhole: true, Evidence: digest,
		From: s.From, To: Position{Line: s.From.Line, Column: s.From.Column + len(s.Rule)}, Lines: Lines{s.From.Line, s.From.Line},
	}
}
