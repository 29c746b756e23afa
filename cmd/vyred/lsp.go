package main

import (
	"errors"

	"github.com/spf13/cobra"

	"vyred/internal/report"
	"vyred/lsp"
)

func lspCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:               "lsp",
		Short:             "Serve an editor over standard input and output",
		Args:              atMost(0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	options := lsp.Options{Version: version()}
	backendName := addBackendFlag(command)
	addTrustFlags(command, &options.NoIndex, &options.Untrusted)
	command.Flags().Bool("stdio", false, "accepted for clients that pass it; there is no other transport")
	command.Flags().IntVar(&options.ClientPID, "clientProcessId", 0, "exit when the process with this `PID` does")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if report.IsTerminal(c.in) {
			c.notify("waiting for an editor to speak LSP; in a terminal, you may want 'vyred watch'")
		}
		options.Backend = *backendName
		ctx, stop := untilInterrupted(command.Context())
		defer stop()
		switch err := lsp.Serve(ctx, c.in, c.out, options); {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, lsp.ErrNoShutdown):
			return negative
		default:
			return err
		}
	}
	return command
}
