package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"vyred/scan"
)

// Rules writes a table of rules.
func (t Terminal) Rules(w io.Writer, rules []scan.Rule) error {
	longest := 0
	for _, rule := range rules {
		longest = max(longest, len(rule.ID))
	}
	indent := longest + len("  warning  ")
	out := bufio.NewWriter(w)
	for _, rule := range rules {
		fmt.Fprintf(out, "%s  %s  %s\n", t.Paint(Bold, fmt.Sprintf("%-*s", longest, rule.ID)),
			t.Paint(severityStyle(rule.Severity), fmt.Sprintf("%-7s", rule.Severity)), rule.Summary)
		for _, line := range wrap(strings.Fields(rule.Remedy), " ", t.width()-indent) {
			fmt.Fprintf(out, "%*s%s\n", indent, "", t.Paint(Dim, line))
		}
	}
	return out.Flush()
}

// RulesJSON writes a list of rules.
func RulesJSON(w io.Writer, rules []scan.Rule) error {
	type jsonRule struct {
		ID       string `json:"id"`
		Severity string `json:"severity"`
		Summary  string `json:"summary"`
		Remedy   string `json:"remedy"`
	}
	list := make([]jsonRule, len(rules))
	for i, rule := range rules {
		list[i] = jsonRule{rule.ID, rule.Severity.String(), rule.Summary, rule.Remedy}
	}
	return WriteJSON(w, struct {
		Version int        `json:"version"`
		Rules   []jsonRule `json:"rules"`
	}{jsonVersion, list})
}
