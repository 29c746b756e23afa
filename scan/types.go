package scan

import (
	"vyred/internal/engine"
	"vyred/internal/rules"
)

// Input is a file to scan.
//
//	Language *Language // Never nil.
//	Data     []byte    // The file as stored, at most MaxFileSize bytes. It is neither changed nor kept.
//	Into     []byte    // Optional storage for the Result's Map.
type Input = engine.Input

// Language is a kind of file that can be scanned. All of them are in [Languages]. They are compared by pointer, and must
// not be changed.
//
//	Name                  string   // Such as "javascript". It is unique and stable.
//	Extensions, FileNames []string // In lower case: ".js", "package.json".
//	Interpreters          []string // The programs that a hashbang line may name.
//	EditorIDs             []string // The language IDs of LSP clients.
type Language = engine.Language

// Result is what a scan finds in one [Input].
//
//	Report                 // Embedded: the findings.
//	Map       ops.TokenMap // The class of each byte of Text(Data).
//	HostBytes int          // How many bytes the CPU tokenized. A device did the rest.
type Result = engine.Result

// Report is all that a scan learns from a file but its token map. It depends only on the file's bytes, its language and
// the scanner's Recipe.
//
//	Findings     []Finding     // The MaxFindings gravest, sorted by start and rule. No comment has been heeded.
//	Omitted      []Omitted     // Counts of the rest.
//	Suppressions []Suppression // The vyred-ignore comments.
//	Targets      []Target      // The files that it loads or starts, though their names do not say so.
//	Facts        *Facts        // What linking needs, or nil.
//
// Its methods:
//
//	Unsuppressed() (kept []Finding, suppressed int) // Heeds the comments, and adds a hint for each that is of no use.
//	Empty() bool                                    // Whether there is nothing to store.
//	AppendBinary(dst []byte) ([]byte, error)        // The stored form.
//	UnmarshalBinary(data []byte) error              // Its inverse, or ErrBadReport.
type Report = engine.Report

// Finding is one thing to tell the user. Message and Decoded may quote scanned text, which is hostile: both are valid
// UTF-8, but may hold control characters.
//
//	Rule      string   // The ID of a Rule, or of a Sink's.
//	Severity  Severity
//	Span               // Embedded: offsets into the file as it was given. It is never empty.
//	From, To  Position // Those of Start and End.
//	Lines     Lines    // Those of the whole call or tag.
//	Message   string
//	Chain     []ops.ID // The steps that revealed a hidden finding, outermost first.
//	Decoded   string   // The text that they lead to, cut to MaxDecodedText bytes around the sink.
//	DecodedAt int      // The offset of the sink in Decoded, or 0.
//	Seed      [16]byte // A digest of the rule and the code, which survives moved lines. Equal code gives equal seeds.
//	Evidence  Evidence // A digest of all that the finding rests on.
//	SeedIsWhole bool   // Seed takes in all of that.
//	Fix       *Fix     // Nil unless an edit removes the finding.
//	Hosts     []string // The constant addresses that a behaviour involves.
//	Related   []Place  // The other places on its path, in order.
//	Package   string   // From linking: the package URL of the file's package, if it has one.
//	AtInstall bool     // From linking: the file runs at install.
type Finding = engine.Finding

// Evidence is a SHA-256 digest of a finding's rule, its whole call, and every definition and literal that may reach that.
// Layout, comments, the style of quotes and the file's place do not count. Its String method gives it in hex.
type Evidence = engine.Evidence

// Span is the bytes from Start up to End.
type Span = engine.Span

// Position is a Line and a Column. Both start at 1, and Column counts code points.
type Position = engine.Position

// Lines is the lines from First to Last, both included.
type Lines = engine.Lines

// Fix is an edit with a Title. It replaces its embedded [Span] with NewText.
type Fix = engine.Fix

// Omitted is the Count of the findings of one Rule and Severity that a [Report] leaves out.
type Omitted = engine.Omitted

// Suppression is the name of one rule in a vyred-ignore comment. It covers the rule's findings from the line above their
// Lines, or from any of them.
//
//	Rule    string
//	Span             // Embedded: the name.
//	From    Position // Where that starts.
//	Unknown bool     // No rule has that name.
type Suppression = engine.Suppression

// Rule describes one kind of finding.
//
//	ID, Summary, Remedy string
//	Severity            Severity // That of a plain use. Concealment raises it to Error, and a harmless use lowers it to Hint.
type Rule = rules.Rule

// Severity ranks findings. Its String method gives the name that [ParseSeverity] takes.
type Severity = rules.Severity

// Document scans the successive texts of one open buffer. It is not safe for concurrent use; its snapshots are.
//
//	Update(ctx context.Context, backend ops.Backend, text []byte) (*Snapshot, error)
//	Draft(ctx context.Context, backend ops.Backend, text []byte) (*Snapshot, error)
//	Prepare()
//
// Update takes the whole new text, which is UTF-8 and must not be changed afterwards. With a nil backend only what the
// edit can have changed is done again: use that for keystrokes. Draft is faster, and may leave the findings' Evidence to
// the snapshot's Attested. Prepare takes the memory for the next keystroke ahead of it.
type Document = engine.Document

// Snapshot is one version of a [Document], and never changes. Its findings include unclosed tokens.
//
//	Result             // Embedded.
//	Language *Language
//	Text     []byte
//	Sinks    []Span    // The names of the sinks in use, in order.
//
// Its methods:
//
//	Attested() *Report                             // The report, with the Evidence of each finding.
//	Regions(within Span) []Region                  // The encoded literals that overlap a span, decoded down to the layer to show.
//	RegionAt(offset int) (Region, bool)            // The literal or the finding's data at an offset, with all its layers.
//	Suppress(f Finding, reason string) (Fix, bool) // The edit that has a vyred-ignore comment cover a finding, if one can.
type Snapshot = engine.Snapshot

// Region is a place that holds or is given something encoded.
//
//	Span               // Embedded.
//	Peeled             // Embedded. It has at least one layer.
//	Language *Language // What text is read as there.
//	Runs     bool      // A sink is seen to run it, or it is a piece of what a finding is about.
type Region = engine.Region

// Peeled is a blob with its encodings taken off. Its method Payloads splits it into a [Payload] for each outermost layer.
//
//	Layers []Layer // Each layer, followed by those inside it. There are none if the blob is not encoded.
//	Limit  string  // Unless empty, why the layers are not all that there is.
type Peeled = engine.Peeled

// Payload is an outermost [Layer], followed by all those inside it. Its method Shown gives the index of the outermost
// one that holds more than another blob, which is the one to read first.
type Payload = engine.Payload

// Layer is the outcome of one decoding step.
//
//	Op               ops.ID // The step.
//	Bytes            []byte
//	Kind             string // What the bytes are: KindText, KindBinary, or a format such as "PNG image".
//	Depth            int    // How many layers lie around it.
//	Wraps            bool   // The bytes are nothing but the next layer, encoded.
//	Line, EncodedLen int    // Those of its literal in the text around it, or 0 if it was taken from all of that.
type Layer = engine.Layer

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
	RuleRemoteCode          = rules.RuleRemoteCode
	RuleHiddenAddress       = rules.RuleHiddenAddress
	RuleExfiltration        = rules.RuleExfiltration
	RuleDroppedFile         = rules.RuleDroppedFile
	RuleRemoteDependency    = rules.RuleRemoteDependency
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
