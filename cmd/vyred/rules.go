package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"vyred/internal/report"
	"vyred/scan"
)

func rulesCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "rules [RULE...]",
		Short: "List the rules, each with its severity and remedy",
		Long: `List the rules, each with its severity and remedy. The severity is that of a plain
occurrence: concealment raises it to error, and a harmless use lowers it to hint.`,
	}
	for _, rule := range scan.Rules {
		command.ValidArgs = append(command.ValidArgs, cobra.CompletionWithDesc(rule.ID, rule.Summary))
	}
	format := addChoice(command, "format", "what to write", "text", "json")
	command.RunE = func(_ *cobra.Command, ids []string) error {
		var rules []scan.Rule
		for _, id := range ids {
			rule, ok := scan.RuleByID(id)
			if !ok {
				return fmt.Errorf("unknown rule %q; 'vyred rules' lists them", id)
			}
			rules = append(rules, rule)
		}
		if rules == nil {
			rules = scan.Rules
		}
		if *format == "json" {
			return report.RulesJSON(c.out, rules)
		}
		return report.Detect(c.out).Rules(c.out, rules)
	}
	return command
}
