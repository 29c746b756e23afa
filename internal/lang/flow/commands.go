package flow

import (
	"cmp"
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/shell"
	"vyred/internal/rules"
	"vyred/ops"
)

var (
	shells = engine.WordSet("sh bash zsh dash ash ksh csh tcsh fish cmd powershell pwsh")
	// wrappers run the program that follows them.
	wrappers = engine.WordSet("env sudo doas nohup setsid busybox nice")
)

// CommandFlags are signs of a command line that holds code.
var CommandFlags = []ops.Pattern{
	{Text: "-c", Fold: true, Word: true, Classes: ops.Classes(ops.String)},
	{Text: "/c", Fold: true, Word: true, Classes: ops.Classes(ops.String)},
}

// maxWords is how much of a command line is looked at.
const maxWords = 16

// Spawn is the action of a function that starts a program, whose arguments are the words of the command
// line or lists of them. It is a sink if the program is a shell or an interpreter, and is handed code.
func Spawn(r *Reader, c *Call) Value {
	v := Value{Kind: Command, list: &list{}, Span: c.Span, Data: c.Hidden}
	return r.addWords(c, v, c.Args)
}

// AddWords is the action of a method that adds to a command line.
func AddWords(r *Reader, c *Call) Value {
	if c.Arg(0).Kind != Command {
		return Value{}
	}
	return r.addWords(c, c.Arg(0), c.Args[1:])
}

func (r *Reader) addWords(c *Call, command Value, arguments []Value) Value {
	words := command.list.items
	for _, argument := range arguments {
		switch {
		case argument.Kind == List && (argument.Key == "" || argument.Key == "args"):
			words = append(words, r.Items(argument)...)
		case argument.Key == "" || argument.Key == "args":
			words = append(words, argument)
		}
		words = words[:min(len(words), maxWords)]
	}
	command.list.items = words
	r.command(&Call{Span: command.Span, Whole: c.Whole, Hidden: command.Data}, words)
	return command
}

// program returns the name of the program that a word stands for. A variable that is named for a shell is one.
func (r *Reader) program(v Value) string {
	name := strings.ToLower(r.Word(v))
	if v.Kind != Text && v.End > v.Start {
		switch written := strings.ToLower(r.Text[max(v.Start, v.End-64):v.End]); {
		case strings.Contains(written, "shell"), strings.Contains(written, "comspec"), shells[strings.TrimPrefix(written, "$")]:
			return "sh"
		case strings.HasSuffix(written, "executable"):
			return r.own().Name
		}
	}
	return strings.TrimSuffix(name[strings.LastIndexAny(name, `/\`)+1:], ".exe")
}

// command reports a command line that hands code to a shell, or decoded code to an interpreter.
func (r *Reader) command(c *Call, words []Value) {
	words = words[:min(len(words), maxWords)]
	for len(words) > 0 && wrappers[r.program(words[0])] {
		words = words[1:]
	}
	if len(words) < 2 {
		return
	}
	program := r.program(words[0])
	for i, word := range words[1:] {
		flag := strings.ToLower(r.Word(word))
		var code Value
		if i+2 < len(words) {
			code = words[i+2]
		}
		switch language := r.own(); {
		case shells[program] && takesCommand(program, flag):
			if strings.HasPrefix(flag, "-e") && strings.HasPrefix(program, "p") {
				code = Decode(ops.DecodeBase64JS)(r, &Call{Args: []Value{code}})
			}
			sh := *c
			if words[0].Kind == Text {
				sh.Hidden = cmp.Or(c.Hidden, r.concealing(words[0], program))
			}
			r.Found(&sh, Finding{Rule: rules.RuleShellExec, Name: program + " " + flag, Does: "runs a command", Code: code})
			return
		case shell.IsInterpreter(program) && slices.Contains([]string{"-c", "-e", "-r", "-p", "--eval"}, flag):
			if code.Decoded() {
				r.Found(c, Finding{Rule: rules.RuleEval, Name: program + " " + flag, Does: "runs text as code", Code: code})
			}
			r.RunAs(code, cmp.Or(language.Payloads, language), c.Span)
			return
		case strings.Contains(flag, ".") && flag[0] != '-' && r.program(word) != program:
			return // The flags after a script are its own.
		}
	}
}

// takesCommand reports whether a flag, in lower case, makes a shell run the next word.
func takesCommand(shell, flag string) bool {
	switch {
	case len(flag) < 2:
		return false
	case shell == "powershell" || shell == "pwsh":
		return strings.Contains("-/", flag[:1]) && (strings.HasPrefix("command", flag[1:]) || strings.HasPrefix("encodedcommand", flag[1:]))
	case flag[0] == '/':
		return flag == "/c" || flag == "/k"
	}
	return flag[0] == '-' && flag[1] != '-' && len(flag) <= 6 && strings.Contains(flag, "c")
}
