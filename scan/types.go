package scan

import (
	"vyred/internal/engine"
	"vyred/internal/rules"
)

// The types that the scanner shares with its languages, which cannot import this package. Each is
// documented where it is declared.
type (
	Document    = engine.Document
	Finding     = engine.Finding
	Fix         = engine.Fix
	Input       = engine.Input
	Language    = engine.Language
	Layer       = engine.Layer
	Peeled      = engine.Peeled
	Lines       = engine.Lines
	Omitted     = engine.Omitted
	Position    = engine.Position
	Region      = engine.Region
	Report      = engine.Report
	Result      = engine.Result
	Rule        = rules.Rule
	Severity    = rules.Severity
	Snapshot    = engine.Snapshot
	Span        = engine.Span
	Suppression = engine.Suppression
)

// The severities, in rising order.
const (
	Off     = rules.Off
	Hint    = rules.Hint
	Info    = rules.Info
	Warning = rules.Warning
	Error   = rules.Error
)

// IDs of the built-in rules.
const (
	RuleEval                = rules.RuleEval
	RuleFunctionConstructor = rules.RuleFunctionConstructor
	RuleStringTimer         = rules.RuleStringTimer
	RuleDocumentWrite       = rules.RuleDocumentWrite
	RuleInnerHTML           = rules.RuleInnerHTML
	RuleShellExec           = rules.RuleShellExec
	RuleUnsafeDeserialize   = rules.RuleUnsafeDeserialize
	RuleHiddenImport        = rules.RuleHiddenImport
	RuleInstallScript       = rules.RuleInstallScript
	RuleInvisibleUnicode    = rules.RuleInvisibleUnicode
	RuleBidiControl         = rules.RuleBidiControl
	RuleObfuscated          = rules.RuleObfuscated
	RuleDecodeLimit         = rules.RuleDecodeLimit
	RuleUnclosedToken       = rules.RuleUnclosedToken
	RuleUnusedSuppression   = rules.RuleUnusedSuppression
)

// Kinds of layer that are no particular format.
const (
	KindText   = engine.KindText
	KindBinary = engine.KindBinary
)

// Rules lists the built-in rules. It must not be changed.
var Rules = rules.Rules

// ErrBadReport means that stored bytes are damaged or come from another version.
var ErrBadReport = engine.ErrBadReport

// RuleByID returns a built-in rule.
func RuleByID(id string) (Rule, bool) { return rules.RuleByID(id) }

// ParseSeverity is the inverse of Severity.String.
func ParseSeverity(name string) (Severity, error) { return rules.ParseSeverity(name) }

// Text returns the bytes that are tokenized for a file: data itself, or its UTF-8 form, less the BOM, if it
// starts with a UTF-16 BOM. A finding's From and To hold for both.
func Text(data []byte) []byte { return engine.Text(data) }
