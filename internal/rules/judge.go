package rules

import (
	"cmp"

	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// Host works out values for the judge, within the budget of their file.
type Host interface {
	Value(d *value.Datum) []byte
	Decode(d *value.Datum, step ops.ID) *value.Datum
	Concat(a, b *value.Datum) *value.Datum
	// Charge takes steps, of about one token each, from the budget.
	Charge(steps int)
}

// Verdict is what a fact comes to.
type Verdict struct {
	// Severity is Off if there is no finding.
	Severity      Severity
	Rule, Message string
	// Data is what was decoded to reveal the finding, if anything.
	Data *value.Datum
	// Runs lists the code that the sink is given, which is to be checked in turn.
	Runs []Code
	// Targets lists the files that it loads or starts.
	Targets []Target
	// Limit, unless empty, kept the judge from seeing what may have made the finding graver.
	Limit value.Limit

	Behaviours []Behaviour
	// Can and Hosts are what the fact shows of its package.
	Can   Capability
	Hosts []string
	// Gives is what the fact may hand to another file, and Takes what one could hand to it that would make it graver.
	Gives, Takes Cargo
	// Asks holds the imports whose values the sink is given.
	Asks []lex.Span
	// Drops lists the files that it writes decoded data or a download to, and Starts those that it runs or loads.
	Drops  []Drop
	Starts []string
	// Output has the sources of what a command prints.
	Output *value.Trail
}

// Code is a string that is run as a language, which is empty for that of the code around it.
type Code struct {
	Data     *value.Datum
	Language string
}

// danger ranks what a sink is given.
type danger uint8

const (
	// none is a call that is no sink as it stands, such as the start of git with a list of arguments.
	none danger = iota
	// harmless is a constant that does nothing of note, or a value straight from a sanitizer.
	harmless
	// plain is anything else that is in plain sight, or unknown.
	plain
	// concealed is decoded data.
	concealed
)

// assessment is what a sink's arguments come to. Its name, rule and does replace those of the fact and its row.
type assessment struct {
	danger           danger
	name, rule, does string
	// remark goes on with the message.
	remark string
	data   *value.Datum
}

// graver returns the graver of two assessments, or else the first.
func (a assessment) graver(b assessment) assessment {
	if b.danger > a.danger {
		return b
	}
	return a
}

// judge holds one fact while it is weighed.
type judge struct {
	*Fact
	host    Host
	verdict Verdict
}

// Judge weighs a fact.
func Judge(f *Fact, host Host) Verdict {
	j := judge{Fact: f, host: host}
	for _, arg := range f.Args {
		j.chargeFor(arg)
		for _, item := range arg.Items {
			j.chargeFor(item)
		}
	}
	a := assessment{danger: plain}
	switch row := f.Row; {
	case f.Quoted:
	case row.When != nil && !row.When(f):
		return Verdict{}
	case !row.IsFinding():
		j.observe()
		return j.verdict
	case f.Escapes && row.Use != StartsProgram && row.Use != Imports:
		j.verdict.Takes = row.Takes()
	default:
		a = j.assess()
	}
	v := j.verdict
	if !f.Quoted {
		v.Can |= capabilities(f, a)
	}
	if v.Severity = severity(f, a.danger); v.Severity == Error {
		v.Limit = ""
	}
	if v.Severity != Off {
		v.Rule, v.Message, v.Data = cmp.Or(a.rule, f.Row.Rule), j.message(a), cmp.Or(a.data, f.Concealed)
	}
	return v
}

// observe weighs a call that is no finding in itself.
func (j *judge) observe() {
	switch j.verdict.Can = j.Row.Can; j.Row.Use {
	case IsSource:
		j.reads(j.Row.Origin)
	case Loads:
		j.load(j.Subject())
	case Requests:
		if j.request(); j.Row.Origin.Has(value.Network) {
			j.verdict.Gives |= Fetched
		}
	case ReadsFile:
		if j.NamesCredential() {
			j.reads(value.Credential)
		}
	case WritesFile:
		j.write()
	case DependsOn:
		j.dependency()
	}
}

// capabilities returns what a sink shows of its package.
func capabilities(f *Fact, a assessment) Capability {
	can := f.Row.Implies()
	switch use := f.Row.Use; {
	case a.danger < plain:
		can &^= CanDynamicCode
	case use == IsSeen && (f.Row.Rule == RuleObfuscated || f.Row.Rule == RuleInvisibleUnicode):
		can |= CanConcealment
	}
	if f.Row.Use != IsSeen && severity(f, a.danger) == Error && (a.danger == concealed || f.Concealed != nil || f.Exposure == Hidden) {
		can |= CanConcealment
	}
	return can
}

// chargeFor pays for going through an argument, since many sinks can be given one long value.
func (j *judge) chargeFor(arg Arg) {
	const block = 16
	stepsPerBlock := 1
	if j.Row.Use == ParsesMarkup {
		stepsPerBlock = 32 // A regular expression takes each byte.
	}
	for _, d := range arg.Datum().Choices() {
		bytes, _ := d.Stored()
		j.host.Charge(1 + len(bytes)/block*stepsPerBlock)
	}
}

// severity is the one place where a finding gets its severity.
func severity(f *Fact, d danger) Severity {
	usual := f.Row.Severity
	if usual == Off {
		rule, _ := RuleByID(f.Row.Rule)
		usual = cmp.Or(rule.Severity, Warning)
	}
	// To load a module or to have an install script is no finding, however it is written.
	everyday := f.Row.Use == Imports || f.Row.Use == RunsAtInstall
	switch {
	case f.Quoted:
		return Hint
	case f.Row.Use == IsSeen:
		if usual < Error && f.Exposure == InStoredString {
			return Hint
		}
		return usual
	case d == concealed, f.Concealed != nil, f.Exposure == Hidden && !everyday && (d > none || f.Row.Use == StartsProgram):
		return Error
	case d == none:
		return Off
	case d == harmless, f.Exposure == InStoredString && usual < Error:
		return Hint
	}
	return usual
}

func (j *judge) message(a assessment) string {
	name := cmp.Or(a.name, j.Name)
	if name == "" {
		name = j.Row.Name()
	}
	message := name
	switch {
	case j.Row.Use == IsSeen:
	case j.Quoted:
		message += " is spelled out in a string that nothing is seen to run"
	case j.Concealed != nil:
		message = cmp.Or(j.Row.Message, name+" "+cmp.Or(a.does, j.Row.Does)) + ", and its name is concealed"
	default:
		message = cmp.Or(j.Row.Message, name+" "+cmp.Or(a.does, j.Row.Does)) + a.remark
	}
	return j.Exposure.Prefix() + message
}

// assess weighs the arguments of a sink.
func (j *judge) assess() assessment {
	subject := j.Subject()
	switch j.Row.Use {
	case RunsCode:
		return j.code(subject)
	case CompilesCode:
		a := assessment{danger: harmless, remark: onlyConstant}
		for _, arg := range j.Args {
			a = a.graver(j.code(arg))
		}
		return a
	case RunsIfString:
		// What the file does not show to be a string is taken to be a function.
		if subject.Kind != String && !subject.Datum().Trail.Decoded() {
			if subject.Datum().Trail.Origins().Has(value.Imported) {
				j.verdict.Takes |= Decoded
			}
			return assessment{}
		}
		return j.code(subject)
	case RunsCommand, StartsProgram:
		return j.command(subject)
	case ParsesMarkup:
		if j.Row.Arg != All || len(j.Args) == 0 {
			return j.markup(subject)
		}
		var a assessment
		for _, arg := range j.Args {
			a = a.graver(j.markup(arg))
		}
		return a
	case Deserializes:
		return j.each(subject, j.serialized)
	case Imports:
		if j.Row.Language == PHP {
			j.load(subject)
		} else {
			j.loadsModule(subject)
		}
		return j.each(subject, j.moduleName)
	case RunsAtInstall:
		return j.installScript(subject.Datum())
	case IsCalled:
		if subject.Datum().ClearedFor(j.Row.Rule) {
			return sanitized
		}
	}
	return assessment{danger: plain}
}

// each returns the gravest assessment of the strings that an argument may be.
func (j *judge) each(arg Arg, assess func(*value.Datum) assessment) (a assessment) {
	for _, d := range arg.Datum().Choices() {
		if j.verdict.Limit = cmp.Or(j.verdict.Limit, d.Trail.Limit()); !d.Constant() {
			// A line that names its program runs no download, whatever its arguments are.
			if j.verdict.Takes |= j.Row.Takes() &^ Fetched; j.Row.Use != RunsCommand || d.Unknown() {
				j.verdict.Takes |= j.Row.Takes()
			}
			j.ask(d.Trail)
		}
		a = a.graver(assess(d))
	}
	return a
}

func (j *judge) run(d *value.Datum, language string) {
	if !d.Unknown() && language != Foreign {
		j.verdict.Runs = append(j.verdict.Runs, Code{d, language})
	}
}

const onlyConstant = ", though here only a harmless constant"

var sanitized = assessment{danger: harmless, remark: ", though here only sanitized data"}

// byOrigin weighs a string by where it came from, whatever it holds.
func (j *judge) byOrigin(d *value.Datum) assessment {
	cleared := d.ClearedFor(j.Row.Rule)
	switch origins := d.Trail.Origins(); {
	case d.Trail.Decoded() && (!cleared || !d.Unknown()):
		return assessment{danger: concealed, remark: ", and is given decoded data", data: d}
	case cleared:
		return sanitized
	case origins.Has(value.Network):
		return assessment{danger: plain, remark: ", and is given data from the network"}
	case origins.Has(value.Request):
		return assessment{danger: plain, remark: ", and is given data from the request"}
	case origins.Has(value.Environment):
		return assessment{danger: plain, remark: ", and is given data from the environment"}
	}
	return assessment{danger: plain}
}
