package scan

import (
	"cmp"
	"fmt"
	"regexp"

	"vyred/internal/rules"
	"vyred/ops"
)

// Sink is a function of the user's own whose calls are to be reported.
type Sink struct {
	// Name is a function, "runScript", a member of a named object, "db.raw", or a method of any, "*.unsafeHTML".
	Name string
	// Rule is the ID of its findings: a built-in one, or a new one in lower case with dashes.
	Rule string
	// Message may be empty.
	Message string
	// Severity is that of a plain call. Off stands for Warning.
	Severity Severity
	// Languages holds Language names. Empty means all; "javascript" takes in TypeScript.
	Languages []string
	// RunsCode says that the first argument is run as code.
	RunsCode bool
}

// Sanitizer is a function of the user's own whose result is safe. A sink that is given it gets at most a hint.
type Sanitizer struct {
	// Name is spelled as a Sink's.
	Name string
	// Rules holds the IDs of the rules for which the result is safe. Empty means all.
	Rules []string
	// Languages is as for a Sink.
	Languages []string
}

var (
	functionName = regexp.MustCompile(`^(\*\.)?([A-Za-z_$][\w$]*\.)*[A-Za-z_$][\w$]{0,31}$`)
	ruleName     = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
)

// Validate says what is wrong with a sink, if anything.
func (s Sink) Validate() error { return validate("sink", s.Name, []string{s.Rule}, s.Languages) }

// Validate says what is wrong with a sanitizer, if anything.
func (s Sanitizer) Validate() error { return validate("sanitizer", s.Name, s.Rules, s.Languages) }

func validate(what, name string, ruleIDs, languages []string) error {
	if !functionName.MatchString(name) {
		return fmt.Errorf("%s name %q is not like run, db.raw or *.unsafeHTML, with at most %d characters in its last part", what, name, ops.MaxPatternLen)
	}
	for _, id := range ruleIDs {
		if !ruleName.MatchString(id) {
			return fmt.Errorf("rule ID %q is not lower-case words joined by dashes", id)
		}
	}
	for _, id := range languages {
		if LanguageByID(id) == nil {
			return fmt.Errorf("unknown language %q", id)
		}
	}
	return nil
}

func (s Sink) rows() []*rules.Row {
	row := rules.Row{Use: rules.IsCalled, Path: s.Name, Rule: s.Rule, Severity: cmp.Or(s.Severity, Warning), Message: s.Message}
	if s.RunsCode {
		row.Use, row.EvenConstant = rules.RunsCode, true
	}
	return ownRows(row, s.Languages)
}

func (s Sanitizer) rows() []*rules.Row {
	return ownRows(rules.Row{Use: rules.Sanitizes, Path: s.Name, Clears: s.Rules}, s.Languages)
}

// ownRows returns a row of the user's for each of some languages. It goes by spelling, since the file is likely to
// import or define the name.
func ownRows(row rules.Row, languages []string) (rows []*rules.Row) {
	row.Own, row.BySpelling = true, true
	if len(languages) == 0 {
		return rules.Expand("", row)
	}
	for _, id := range languages {
		rows = append(rows, rules.Expand(LanguageByID(id).Name, row)...)
	}
	return rows
}
