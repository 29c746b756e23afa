package flow

import (
	"slices"

	"vyred/internal/lang/shell"
	"vyred/internal/lex"
	"vyred/internal/rules"
)

// command is a process that a builder sets up. It is reported once, when it has all its words.
type command struct {
	Call
	row *rules.Row
	// added holds, for each word, the call that added it.
	added []lex.Span
	// waiting says that the command is yet to be reported, and kept that it outlives its statement.
	waiting, kept bool
}

func (r *Reader) newCommand(row *rules.Row, c *Call) Value {
	v := Value{Kind: Command, Span: c.Span, Data: c.Hidden}
	v.list = &list{command: &command{row: row, Call: Call{Span: c.Span, Whole: c.Whole, Name: c.Name, Hidden: c.Hidden}}}
	r.Hold(2 * functionSize)
	r.sensed++
	return r.addWords(v, c.Args, c.Whole)
}

// AddWords is the action of a method that adds to a command.
func AddWords(r *Reader, c *Call) Value {
	if r.sensed++; c.Arg(0).Kind != Command {
		r.want(c.Arg(0))
		return Value{}
	}
	return r.addWords(c.Arg(0), c.Args[1:], c.Whole)
}

// SetWords is the action of a method that replaces the words of a command, or returns them if it is given none.
func SetWords(r *Reader, c *Call) Value {
	v := c.Arg(0)
	if v.Kind != Command || len(c.Args) == 1 {
		return Same(r, c)
	}
	old := v.list.command
	return r.newCommand(old.row, &Call{Span: c.Span, Whole: c.Whole, Name: old.Name, Hidden: old.Hidden, Args: c.Args[1:]})
}

func (r *Reader) addWords(v Value, arguments []Value, call lex.Span) Value {
	cmd := v.list.command
	for _, argument := range arguments {
		words := []Value{argument}
		if argument.Kind == List {
			words = r.words(argument)
		}
		for _, word := range words {
			if r.addItem(v.list, word); v.list.rest == nil {
				cmd.added = append(cmd.added, call)
			}
		}
	}
	// A comment may stand above the chain of calls that names the program.
	if call.Start == cmd.Whole.Start {
		cmd.Whole = call
	}
	if cmd.kept {
		r.kept++
	}
	if !cmd.waiting {
		cmd.waiting, r.commands = true, append(r.commands, v)
	}
	v.Var = ""
	return v
}

// reportCommands reports those that wait from a place on: all of them, or the ones that no variable holds.
func (r *Reader) reportCommands(from int, all bool) {
	waiting := r.commands[:from]
	for _, v := range r.commands[from:] {
		cmd := v.list.command
		if cmd.kept && !all {
			waiting = append(waiting, v)
			continue
		}
		if cmd.waiting, cmd.Args = false, r.words(v); len(cmd.added) > 0 {
			r.report(cmd.row, &cmd.Call, r.evidence(cmd))
		}
	}
	r.commands = waiting
}

// evidence returns the call that identifies a command's finding: the one that hands a shell its flag, or its
// line if that is decoded. The calls after it may change without changing the fingerprint.
func (r *Reader) evidence(cmd *command) lex.Span {
	last := cmd.added[len(cmd.added)-1]
	if cmd.added[0] == last {
		return last
	}
	words := make([]shell.Word, len(cmd.added))
	for i := range words {
		if words[i].Text = r.Word(cmd.Args[i]); words[i].Text == "" {
			words[i] = shell.Word{Text: r.code(cmd.Args[i]), Unknown: true}
		}
	}
	line := min(shell.Command(words).Line, len(words))
	if i := slices.IndexFunc(cmd.Args[line:len(words)], Value.Decoded); i >= 0 {
		return cmd.added[line+i]
	}
	if line > 0 {
		return cmd.added[line-1]
	}
	return last
}
