package scan

import "vyred/internal/scan/core"

// The types that the scanner shares with its languages, which cannot import this package. Each is
// documented where it is declared.
type (
	Document    = core.Document
	Finding     = core.Finding
	Fix         = core.Fix
	Input       = core.Input
	Language    = core.Language
	Layer       = core.Layer
	Peeled      = core.Peeled
	Position    = core.Position
	Region      = core.Region
	Report      = core.Report
	Result      = core.Result
	Rule        = core.Rule
	Severity    = core.Severity
	Snapshot    = core.Snapshot
	Span        = core.Span
	Suppression = core.Suppression
)

// The severities, in rising order.
const (
	Off     = core.Off
	Hint    = core.Hint
	Info    = core.Info
	Warning = core.Warning
	Error   = core.Error
)

// IDs of the built-in rules.
const (
	RuleEval                = core.RuleEval
	RuleFunctionConstructor = core.RuleFunctionConstructor
	RuleStringTimer         = core.RuleStringTimer
	RuleDocumentWrite       = core.RuleDocumentWrite
	RuleInnerHTML           = core.RuleInnerHTML
	RuleShellExec           = core.RuleShellExec
	RuleUnsafeDeserialize   = core.RuleUnsafeDeserialize
	RuleHiddenImport        = core.RuleHiddenImport
	RuleInstallScript       = core.RuleInstallScript
	RuleInvisibleUnicode    = core.RuleInvisibleUnicode
	RuleBidiControl         = core.RuleBidiControl
	RuleObfuscated          = core.RuleObfuscated
	RuleDecodeLimit         = core.RuleDecodeLimit
	RuleUnclosedToken       = core.RuleUnclosedToken
)

// Kinds of layer that are no particular format.
const (
	KindText   = core.KindText
	KindBinary = core.KindBinary
)

// Rules lists the built-in rules. It must not be changed.
var Rules = core.Rules

// ErrBadReport means that stored bytes are damaged or come from another version.
var ErrBadReport = core.ErrBadReport

// RuleByID returns a built-in rule.
func RuleByID(id string) (Rule, bool) { return core.RuleByID(id) }

// ParseSeverity is the inverse of Severity.String.
func ParseSeverity(name string) (Severity, error) { return core.ParseSeverity(name) }

// Text returns the bytes that are tokenized for a file: data itself, or its UTF-8 form, less the BOM, if it
// starts with a UTF-16 BOM. A finding's From and To hold for both.
func Text(data []byte) []byte { return core.Text(data) }
