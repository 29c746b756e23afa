package main

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"vyred/internal/report"
	"vyred/ops"
)

func opCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "op ID",
		Short: "Run one op from standard input to standard output",
		Long: `Run one op from standard input to standard output. A tokenizer writes one
little-endian u32 per byte. Exits 1 if a strict decoder rejects the input.`,
		Example: "  printf Zm9v | vyred op decode.base64\n  vyred op --list",
		Args:    atMost(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return opCompletions(ops.BytesToBytes, ops.BytesToClasses), cobra.ShellCompDirectiveNoFileComp
		},
	}
	backendName := addBackendFlag(command)
	list := command.Flags().Bool("list", false, "list the ops")
	command.RunE = func(command *cobra.Command, args []string) error {
		if *list {
			for _, op := range ops.All() {
				fmt.Fprintf(c.out, "%-24s %s\n", op.ID, op.Summary)
			}
			return nil
		}
		if len(args) == 0 {
			return usagef("name an op; 'vyred op --list' lists them")
		}
		op, err := ops.Lookup(ops.ID(args[0]))
		if err != nil {
			return err
		}
		return c.runOp(command.Context(), op, *backendName)
	}
	return command
}

// completeOps completes a command's --op flag.
func completeOps(command *cobra.Command, signatures ...ops.Signature) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc("op", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return opCompletions(signatures...), cobra.ShellCompDirectiveNoFileComp
	}))
}

func opCompletions(signatures ...ops.Signature) []string {
	var completions []string
	for _, signature := range signatures {
		for _, op := range ops.All() {
			if op.Signature == signature {
				completions = append(completions, cobra.CompletionWithDesc(string(op.ID), op.Summary))
			}
		}
	}
	return completions
}

func (c *console) runOp(ctx context.Context, op ops.Op, backendName string) error {
	backend, err := c.openBackend(backendName)
	if err != nil {
		return err
	}
	defer backend.Close()
	input, err := c.read(standardInput)
	if err != nil {
		return err
	}
	if op.Signature == ops.BytesToClasses {
		tokens, err := backend.Tokenize(ctx, []ops.Source{{Op: op.ID, Text: input}})
		if err != nil {
			return err
		}
		return c.writeClasses(tokens[0].Map)
	}
	outputs, err := backend.Transform(ctx, op.ID, [][]byte{input})
	if err != nil {
		return err
	}
	if outputs[0].Invalid {
		c.notify(fmt.Sprintf("the input is not valid for %s (a final newline counts too)", op.ID))
		return negative
	}
	return c.writeBytes(outputs[0].Bytes)
}

// writeClasses widens the map a piece at a time, since the whole would be four times the input.
func (c *console) writeClasses(tokens ops.TokenMap) error {
	if report.IsTerminal(c.out) {
		return c.writeBytes(tokens.AppendU32(nil))
	}
	const piece = 64 << 10
	var wide []byte
	for start := 0; start < tokens.Len(); start += piece {
		n := min(piece, tokens.Len()-start)
		wide = ops.NewTokenMap(tokens.Packed()[start/2:][:ops.PackedLen(n)], n).AppendU32(wide[:0])
		if _, err := c.out.Write(wide); err != nil {
			return err
		}
	}
	return nil
}

// writeBytes gives a file or pipe the exact bytes, and a terminal a form that cannot control it.
func (c *console) writeBytes(data []byte) error {
	if !report.IsTerminal(c.out) {
		_, err := c.out.Write(data)
		return err
	}
	text := string(data)
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		text = hex.Dump(data)
	}
	_, err := io.WriteString(c.out, strings.TrimSuffix(report.EscapeLines(text), "\n")+"\n")
	return err
}
