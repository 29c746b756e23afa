package main

import (
	"bufio"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"vyred/internal/report"
	"vyred/ops"
	"vyred/scan"
)

func tokensCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "tokens PATH...",
		Short: "Show how files are tokenized",
		Long: `Show files coloured by token class; - is standard input. With --format json, write
a line per file: {"path": ..., "op": ..., "runs": [[class, length], ...]}.

Classes: 0 string, 1 identifier, 2 number, 3 comment, 4 regex, 5 operator,
6 whitespace, 7 unknown, 8 markup text.`,
	}
	backendName := addBackendFlag(command)
	format := addChoice(command, "format", "what to write", "text", "json")
	op := command.Flags().String("op", "", "the `ID` of the tokenizer, in place of the choice by file name")
	completeOps(command, ops.BytesToClasses)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return usagef("name at least one file, or - for standard input")
		}
		if command.Flags().Changed("op") {
			if err := ops.BytesToClasses.Check(ops.ID(*op)); err != nil {
				return fmt.Errorf("--op: %w", err)
			}
		}
		backend, err := c.openBackend(*backendName)
		if err != nil {
			return err
		}
		defer backend.Close()
		batch := tokenBatch{
			backend: backend, out: bufio.NewWriterSize(c.out, 256<<10), terminal: report.Detect(c.out),
			json: *format == "json", headings: len(paths) > 1,
		}
		var status error
		for _, path := range paths {
			source, err := c.readSource(path, ops.ID(*op))
			if err != nil {
				c.notify(err.Error())
				status = trouble
				continue
			}
			if batch.add(path, source); batch.bytes >= backend.BatchBytes() {
				if err := batch.flush(command.Context()); err != nil {
					return err
				}
			}
		}
		if err := batch.flush(command.Context()); err != nil {
			return err
		}
		return status
	}
	return command
}

// readSource reads a file, and chooses its tokenizer unless op names one.
func (c *console) readSource(path string, op ops.ID) (ops.Source, error) {
	data, err := c.read(path)
	if err != nil {
		return ops.Source{}, err
	}
	if op == "" {
		switch language := scan.Detect(path, data); {
		case language != nil && language.Op == "":
			return ops.Source{}, fmt.Errorf("%s: %s has no tokenizer op of its own; choose one with --op", path, language)
		case language != nil:
			op = language.Op
		case path == standardInput:
			op = scan.JavaScript.Op
		default:
			return ops.Source{}, fmt.Errorf("%s: neither its name nor a hashbang gives a known language; choose a tokenizer with --op", path)
		}
	}
	return ops.Source{Op: op, Text: scan.Text(data)}, nil
}

// tokenBatch gathers files, so that a GPU gets many at once.
type tokenBatch struct {
	backend        ops.Backend
	out            *bufio.Writer
	terminal       report.Terminal
	json, headings bool

	paths   []string
	sources []ops.Source
	bytes   int
}

func (b *tokenBatch) add(path string, source ops.Source) {
	b.paths, b.sources, b.bytes = append(b.paths, path), append(b.sources, source), b.bytes+len(source.Text)
}

func (b *tokenBatch) flush(ctx context.Context) error {
	if len(b.sources) == 0 {
		return nil
	}
	results, err := b.backend.Tokenize(ctx, b.sources)
	if err != nil {
		return err
	}
	for i, result := range results {
		if err := b.write(b.paths[i], b.sources[i], result.Map); err != nil {
			return err
		}
	}
	b.paths, b.sources, b.bytes = nil, nil, 0
	return b.out.Flush()
}

func (b *tokenBatch) write(path string, source ops.Source, tokens ops.TokenMap) error {
	if b.json {
		return report.TokensJSON(b.out, path, source.Op, tokens)
	}
	if b.headings {
		fmt.Fprintln(b.out, b.terminal.Paint(report.Bold, "==> "+report.Escape(path)+" <=="))
	}
	language := scan.JavaScript
	if i := slices.IndexFunc(scan.Languages, func(l *scan.Language) bool { return l.Op == source.Op }); i >= 0 {
		language = scan.Languages[i]
	}
	return b.terminal.Source(b.out, source.Text, tokens, language.IsKeyword)
}
