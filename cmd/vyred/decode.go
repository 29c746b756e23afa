package main

import (
	"bytes"

	"github.com/spf13/cobra"

	"vyred/internal/report"
	"vyred/scan"
)

func decodeCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "decode [TEXT]",
		Short: "Peel every layer of encoding off a blob",
		Long: `Peel every layer of encoding off TEXT or standard input, and show each. The blob
may be bare, quoted, a data URI, a JWT, or a JavaScript expression that decodes
constants. Nothing is run.

Exits 1 if no encoding is recognized, and 2 if a limit stopped the decoding.`,
		Example:           "  vyred decode ZXZhbCh4KQ==\n  vyred decode --format raw <blob.txt >payload",
		Args:              atMost(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	backendName := addBackendFlag(command)
	format := addChoice(command, "format", "what to write (raw is the last layer's bytes)", "text", "json", "raw")
	command.RunE = func(command *cobra.Command, args []string) error {
		backend, err := c.openBackend(*backendName)
		if err != nil {
			return err
		}
		defer backend.Close()
		var blob []byte
		if len(args) == 1 && args[0] != standardInput {
			blob = []byte(args[0])
		} else if blob, err = c.read(standardInput); err != nil {
			return err
		}
		if blob = bytes.TrimPrefix(scan.Text(blob), []byte("\ufeff")); len(bytes.TrimSpace(blob)) == 0 {
			return usagef("there is nothing to decode: the input is empty")
		}
		peeled, err := scan.Peel(command.Context(), backend, blob)
		if err != nil {
			return err
		}
		switch {
		case *format == "json":
			err = report.LayersJSON(c.out, peeled)
		case *format == "text":
			err = report.Detect(c.out).Layers(c.out, peeled)
		case len(peeled.Layers) > 0:
			err = c.writeBytes(peeled.Layers[len(peeled.Layers)-1].Bytes)
		}
		switch {
		case err != nil:
			return err
		case peeled.Limit != "":
			c.notify("decoding stopped: " + peeled.Limit)
			return trouble
		case len(peeled.Layers) == 0:
			c.notify("no encoding recognized; 'vyred op' runs a decoder of your choice")
			return negative
		}
		return nil
	}
	return command
}
