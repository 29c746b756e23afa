package rules

import (
	"cmp"
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/lang/shell"
	"vyred/internal/value"
)

// These weigh commands, whether they are lines for a shell or programs with lists of arguments.

// LimitCommand is the limit on what the shell parser reads.
const LimitCommand value.Limit = "the command is too long or too deeply nested to be read to its end"

const inShell = "runs a command in a shell"

// Paid charges a host for the reading of a command, and returns its effects.
func Paid(host Host, effects shell.Effects) shell.Effects {
	const stepsPerCommand, stepsPerByte = 192, 8
	host.Charge(stepsPerCommand + stepsPerByte*effects.Read)
	return effects
}

func (j *judge) command(subject Arg) assessment {
	switch {
	case j.Effects != nil:
		return j.statement(subject.Datum())
	case j.Row.Use == RunsCommand && subject.Kind != List:
		j.verdict.Starts = j.filesNamed(subject)
		return j.each(subject, j.line)
	case j.Row.Use == StartsProgram && j.Option("shell").MayBeTrue():
		a := j.each(j.joined(j.words()), j.line)
		a.does = cmp.Or(a.does, inShell)
		return a
	}
	words := j.words()
	if len(words) == 0 {
		return assessment{}
	}
	// The program is often chosen by the platform.
	return j.each(words[0], func(program *value.Datum) assessment {
		words[0].Data = program
		return j.program(words)
	})
}

// words returns the program and its arguments.
func (j *judge) words() (words []Arg) {
	given := []Arg{j.Subject()}
	for i := j.Row.Arg + 1; j.Row.Use == StartsProgram && i < len(j.Args) && (j.Row.Words == 0 || i < j.Row.Arg+j.Row.Words); i++ {
		if j.Args[i].Keyword == "" {
			given = append(given, j.Args[i])
		}
	}
	for _, arg := range given {
		switch arg.Kind {
		case List:
			words = append(words, arg.Items...)
		case Anything, String, Scalar:
			words = append(words, arg)
		}
	}
	// On Windows the name may be left out: StartProcess(cmd, ["/c", line])
	if j.Row.RepeatsName && len(words) > 1 && !strings.EqualFold(words[1].Word(), "/c") && (len(words) > 2 || words[1].Kind == String) {
		return slices.Delete(words, 1, 2)
	}
	return words
}

// joined returns words with spaces between them.
func (j *judge) joined(words []Arg) Arg {
	line := value.New(nil, nil)
	for i, word := range words {
		text := word.Datum()
		if word.Kind == Scalar {
			text = value.New([]byte("0"), nil)
		}
		if i > 0 {
			text = j.host.Concat(j.host.Concat(line, value.New([]byte(" "), nil)), text)
		}
		line = text
	}
	return Arg{Kind: String, Data: line}
}

// line weighs a line for a shell.
func (j *judge) line(d *value.Datum) assessment {
	a := j.byOrigin(d)
	if j.remoteLine(d); d.Unknown() {
		return a
	}
	text := string(j.host.Value(d))
	effects := Paid(j.host, shell.Line(text))
	switch {
	case a.danger == concealed:
	case effects.RunsDownload:
		a = assessment{danger: plain, remark: ", which runs what it downloads"}
	case d.Constant():
		a = assessment{danger: harmless, remark: ", though here only a constant one"}
	case a.danger == harmless && (len(effects.Code) > 0 || slices.ContainsFunc(strings.Fields(text), shell.IsShell)):
		a = assessment{danger: plain} // Quoting does not help where the quoted word is run.
	}
	return a.graver(j.effects(effects, d))
}

// statement weighs a command of a shell script, where to run one is no finding.
func (j *judge) statement(d *value.Datum) assessment {
	a := j.effects(*j.Effects, d)
	a.does = "runs what it decodes"
	if a.danger == none && j.Effects.RunsDownload {
		a = assessment{danger: plain, does: "runs what it downloads"}
	}
	a.remark = ""
	return a
}

// effects has the code in a command checked, and weighs what the command decodes.
func (j *judge) effects(effects shell.Effects, d *value.Datum) assessment {
	if effects.TooLarge {
		j.verdict.Limit = LimitCommand
	}
	j.startAll(effects)
	j.commandBehaviours(effects, d.Trail)
	for _, code := range effects.Code {
		if code.Word < 0 {
			j.run(d.With([]byte(code.Text)), cmp.Or(code.Language, Foreign))
		}
	}
	// Honest code encodes a script for PowerShell itself, to spare the quoting.
	if !effects.RunsDecoded || d.Trail.Origins().Has(value.Encoded) {
		return assessment{}
	}
	a := assessment{danger: concealed, remark: ", which runs what it decodes"}
	if effects.Encoded != "" && (!d.Partial || !strings.Contains(effects.Encoded, value.Hole)) {
		a.data = value.New([]byte(effects.Encoded), d.Trail)
		for _, step := range effects.Steps {
			a.data = j.host.Decode(a.data, step)
		}
	}
	return a
}

// program weighs a program that is started with a list of arguments.
func (j *judge) program(words []Arg) assessment {
	spelled := make([]shell.Word, len(words))
	for i, word := range words {
		if d := word.Datum(); d.Unknown() {
			spelled[i] = shell.Word{Text: word.Code, Unknown: word.Kind != Scalar}
		} else {
			spelled[i].Text = string(j.host.Value(d))
		}
	}
	effects, program := Paid(j.host, shell.Command(spelled)), words[0].Datum()
	j.startAll(effects)
	j.startsProgram(words, spelled)
	// Another file may name an interpreter, and a third decode its code.
	if program.Trail.Origins().Has(value.Imported) || len(effects.Code) > 0 && everyTrail(words).Origins().Has(value.Imported) {
		j.verdict.Takes |= Decoded
	}
	if effects.Shell == "" {
		j.commandBehaviours(effects, everyTrail(words))
	}
	if len(words) == 1 && !spelled[0].Unknown && strings.Contains(spelled[0].Text, " ") && j.startsInterpreter(spelled[0].Text) {
		// Popen("cmd /c " + line): Windows and Java split the string themselves.
		a := j.line(program)
		a.does = inShell
		return a
	}
	var a assessment
	if byName := j.byOrigin(program); byName.danger == concealed {
		a = byName
	}
	if effects.Shell != "" || !spelled[0].Unknown && shell.IsShell(spelled[0].Text) {
		return a.graver(j.shell(effects, words))
	}
	for _, code := range effects.Code {
		a = a.graver(j.inlineCode(code, words))
	}
	if effects.TooLarge {
		j.verdict.Limit = LimitCommand
	}
	return a
}

func (j *judge) startsInterpreter(line string) bool {
	var words []shell.Word
	for word := range strings.FieldsSeq(line[:min(len(line), shell.MaxLine)]) {
		words = append(words, shell.Word{Text: word})
	}
	effects := Paid(j.host, shell.Command(words))
	return effects.Shell != "" || len(effects.Code) > 0
}

// shell weighs a list of words that starts a shell.
func (j *judge) shell(effects shell.Effects, words []Arg) (a assessment) {
	all := j.joined(words).Data
	switch program := words[0].Datum(); {
	case j.splitsName(program):
		// "ba" + "sh"
		a = assessment{danger: concealed, remark: ", and the name of the shell is concealed", data: program}
	case effects.Line > 0 && effects.Line < len(words):
		// sh -c LINE. The words after it are its parameters, or on Windows the rest of it.
		a = j.each(j.joined(words[effects.Line:]), j.line)
		if effects.RunsDecoded {
			a = a.graver(j.effects(effects, all))
		}
	case len(words) > 1 && effects.Line == 0 && all.Constant() && !strings.HasPrefix(words[len(words)-1].Word(), "-"):
		// bash build.sh
		a = assessment{danger: harmless, remark: ", though here only a constant one"}
	default:
		// The shell reads its input, or its arguments are not known.
		a = j.byOrigin(all).graver(assessment{danger: plain})
	}
	a.name, a.does = effects.Shell, inShell
	return a
}

// splitsName reports whether a constant is put together in the middle of a word.
func (j *judge) splitsName(d *value.Datum) bool {
	text := j.host.Value(d)
	return !d.Partial && slices.ContainsFunc(d.Seams(), func(at int32) bool {
		return at > 0 && int(at) < len(text) && blob.IsLetter(text[at-1]) && blob.IsLetter(text[at])
	})
}

// inlineCode weighs what an interpreter is handed on its command line.
func (j *judge) inlineCode(code shell.Code, words []Arg) assessment {
	arg := j.joined(words)
	if code.Word >= 0 && code.Word < len(words) {
		arg = words[code.Word]
	} else {
		arg.Data = arg.Data.With([]byte(code.Text))
	}
	a := j.each(arg, func(d *value.Datum) assessment {
		j.run(d, cmp.Or(code.Language, Foreign))
		j.remoteCode(d, code.Language == j.Row.Language)
		if a := j.byOrigin(d); a.danger == concealed || !d.Constant() {
			return a
		}
		return assessment{danger: harmless, remark: ", though here only a constant"}
	})
	a.name, a.rule, a.does = code.Name, RuleEval, implied[RunsCode].does
	return a
}

func (j *judge) installScript(script *value.Datum) assessment {
	effects := Paid(j.host, shell.Line(string(j.host.Value(script))))
	j.effects(effects, script)
	downloads, decodes := effects.RunsDownload, effects.RunsDecoded
	if effects.MakesProgram && !decodes {
		downloads = true
	}
	switch {
	case downloads:
		return assessment{danger: plain, does: "downloads code and runs it on installation", data: script}
	case decodes:
		return assessment{danger: plain, does: "decodes code and runs it on installation", data: script}
	}
	return assessment{}
}
