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
may be bare, quoted, a data URI or a JWT. Give several on a line each, or give
JavaScript, to see every payload in it. Nothing is run.

Exits 1 if no encoding is recognized, and 2 if a limit stopped the decoding.`,
		Example:           "  vyred decode ZXZhbCh4KQ==\n  vyred decode --format raw <blob.txt >payload",
		Args:              atMost(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	backendName := addBackendFlag(command)
	format := addChoice(command, "format", "what to write (raw is the bytes of each payload's last layer)", "text", "json", "raw")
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
			err = c.writeLastLayers(peeled)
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

// writeLastLayers writes the last layer of each payload, with a line break between two, and says if that leaves something out.
func (c *console) writeLastLayers(peeled scan.Peeled) error {
	var written [][]byte
	leftOut := 0
	for _, payload := range peeled.Payloads() {
		last := lastLayer(payload)
		written = append(written, payload[last].Bytes)
		for i, layer := range payload {
			if i != last && !layer.Wraps {
				leftOut++
			}
		}
	}
	if leftOut > 0 {
		c.notify("not written: " + report.Count(leftOut, "other layer") + " with something to read; --format text shows all")
	}
	return c.writeBytes(bytes.Join(written, []byte("\n")))
}

// lastLayer follows the longest literal of each layer, unless that is only a small part of it.
func lastLayer(payload scan.Payload) int {
	const smallPart = 4
	for at := 0; ; {
		next := at
		for i := at + 1; i < len(payload) && payload[i].Depth > payload[at].Depth; i++ {
			l := payload[i]
			isLarge := l.EncodedLen == 0 || payload[at].Kind == scan.KindText && smallPart*l.EncodedLen >= len(payload[at].Bytes)
			if l.Depth == payload[at].Depth+1 && isLarge && (next == at || l.EncodedLen > payload[next].EncodedLen) {
				next = i
			}
		}
		if next == at {
			return at
		}
		at = next
	}
}
