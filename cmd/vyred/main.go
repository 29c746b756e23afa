// Vyred finds dangerous calls in source code, also where encodings hide them.
// It runs as a language server, as a watcher in a terminal, or once over a tree.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"vyred/internal/report"
)

// An exitStatus ends a command that has already said why. Any other error is printed, and is trouble.
type exitStatus int

const (
	// negative is a command's answer "no": findings, an invalid input, a failed check.
	negative exitStatus = 1
	// trouble means that the work could not be done, or not all of it.
	trouble exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func (s exitStatus) orNil() error {
	if s == 0 {
		return nil
	}
	return s
}

// A usageError is printed with a pointer to the command's help.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// console is where a command reads and writes.
type console struct {
	in       io.Reader
	out, err io.Writer
	progress *report.Progress
}

// notify tells the user something beside the result. It is safe for concurrent use.
func (c *console) notify(message string) {
	c.progress.Above(func() { fmt.Fprintln(c.err, "vyred:", report.Escape(message)) })
}

func main() {
	paceCollector()
	c := &console{os.Stdin, os.Stdout, os.Stderr, report.NewProgress(os.Stderr, report.Detect(os.Stderr))}
	command, err := newRoot(c).ExecuteC()
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		status = trouble
		c.notify(err.Error())
		if errors.As(err, new(usageError)) {
			fmt.Fprintf(c.err, "Run '%s --help' for usage.\n", command.CommandPath())
		}
	}
	os.Exit(int(status))
}

func newRoot(c *console) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "vyred",
		Short: "Find dangerous calls in source code, also where encodings hide them",
		Long: `vyred finds dangerous calls in source code, also where encodings hide them.
It never runs what it scans, and never uses the network.`,
		Example: `  vyred scan                          scan the current folder
  vyred scan --untrusted package/     scan something that you just downloaded
  vyred decode ZXZhbCh4KQ==           see what a blob holds`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("vyred {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.AddCommand(
		scanCommand(c), packagesCommand(c), diffCommand(c), acceptCommand(c), searchCommand(c), watchCommand(c), lspCommand(c), decodeCommand(c), tokensCommand(c), opCommand(c),
		rulesCommand(c), doctorCommand(c), conformCommand(c), indexCommand(c), versionCommand(c), workerCommand(),
	)
	root.InitDefaultCompletionCmd()
	for _, command := range append(slices.Clone(root.Commands()), root) {
		if command.HasSubCommands() {
			command.Args, command.RunE = cobra.ArbitraryArgs, noSuchCommand
		}
	}
	return root
}

// noSuchCommand runs when no subcommand matched. Cobra would print help and succeed, even for a typo.
func noSuchCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return parent.Help()
	}
	hint := ""
	parent.SuggestionsMinimumDistance = 2
	if similar := parent.SuggestionsFor(args[0]); len(similar) > 0 {
		hint = fmt.Sprintf("; did you mean '%s %s'?", parent.CommandPath(), similar[0])
	} else if _, err := os.Lstat(args[0]); err == nil && !parent.HasParent() {
		hint = fmt.Sprintf("; did you mean 'vyred scan %s'?", args[0])
	}
	return usagef("unknown command %q%s", args[0], hint)
}

// atMost rejects more than n arguments.
func atMost(n int) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) > n {
			return usagef("unexpected argument %q", args[n])
		}
		return nil
	}
}

// A choice is a flag with a fixed set of values.
type choice struct {
	value   string
	allowed []string
}

// addChoice adds a flag whose default is the first value allowed.
func addChoice(command *cobra.Command, name, usage string, allowed ...string) *string {
	c := &choice{allowed[0], allowed}
	c.addTo(command, name, usage)
	return &c.value
}

func (c *choice) addTo(command *cobra.Command, name, usage string) {
	command.Flags().Var(c, name, usage+": "+c.list())
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "NAME" }

func (c *choice) Set(value string) error {
	if c.value = strings.ToLower(value); !slices.Contains(c.allowed, c.value) {
		return errors.New("choose " + c.list())
	}
	return nil
}

func (c *choice) list() string {
	last := len(c.allowed) - 1
	return strings.Join(c.allowed[:last], ", ") + " or " + c.allowed[last]
}
