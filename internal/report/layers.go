package report

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"vyred/scan"
)

const (
	outerLayerLines = 2
	dumpedBytes     = 128
)

// Layers writes each layer of each payload. Text is shown whole, unless it is only the next layer's encoding.
func (t Terminal) Layers(w io.Writer, peeled scan.Peeled) error {
	out := bufio.NewWriter(w)
	const margin = "  │ "
	line := func(text string) { fmt.Fprintln(out, t.Paint(Dim, margin)+text) }
	payloads, number := len(peeled.Payloads()), 0
	for i, layer := range peeled.Layers {
		if i > 0 {
			fmt.Fprintln(out)
		}
		about := DescribeLayer(layer)
		if layer.Depth > 0 && layer.Line > 0 {
			about += fmt.Sprintf(", from line %d of layer %d", layer.Line, layer.Depth)
		} else if layer.Depth == 0 && payloads > 1 {
			number++
			fmt.Fprintln(out, t.Paint(Bold, fmt.Sprintf("Payload %d of %d", number, payloads)), t.Paint(Dim, fmt.Sprintf("(line %d)", layer.Line)))
		}
		fmt.Fprintln(out, t.Paint(Bold, fmt.Sprintf("Layer %d:", layer.Depth+1)), t.Paint(Cyan, string(layer.Op)), t.Paint(Dim, "("+about+")"))
		switch {
		case layer.Kind != scan.KindText:
			for _, dumped := range lines(strings.TrimSpace(hex.Dump(layer.Bytes[:min(len(layer.Bytes), dumpedBytes)]))) {
				line(dumped)
			}
			if more := len(layer.Bytes) - dumpedBytes; more > 0 {
				line(t.Paint(Dim, "… "+Count(more, "more byte")))
			}
		case layer.Wraps:
			rows, more := preview(string(layer.Bytes), Plain, outerLayerLines, t.width()-len(margin))
			for _, cells := range rows {
				line(t.paintRow(cells))
			}
			if more > 0 {
				line(t.Paint(Dim, "… "+Count(more, "more line")))
			}
		default:
			for _, text := range lines(strings.TrimRight(EscapeLines(string(layer.Bytes)), "\n")) {
				line(t.Paint(Magenta, text))
			}
		}
	}
	return out.Flush()
}

// DescribeLayer gives the kind and size of a layer.
func DescribeLayer(layer scan.Layer) string { return layer.Kind + ", " + Size(int64(len(layer.Bytes))) }

// LayersJSON writes each layer of a blob: as text if it is text, else in base64.
func LayersJSON(w io.Writer, peeled scan.Peeled) error {
	type jsonLayer struct {
		Op     string `json:"op"`
		Kind   string `json:"kind"`
		Size   int    `json:"size"`
		Depth  int    `json:"depth"`
		Line   int    `json:"line,omitempty"`
		Text   string `json:"text,omitempty"`
		Base64 []byte `json:"base64,omitempty"`
	}
	layers := make([]jsonLayer, len(peeled.Layers))
	for i, layer := range peeled.Layers {
		layers[i] = jsonLayer{Op: string(layer.Op), Kind: layer.Kind, Size: len(layer.Bytes), Depth: layer.Depth, Line: layer.Line}
		if layer.Kind == scan.KindText {
			layers[i].Text = string(layer.Bytes)
		} else {
			layers[i].Base64 = layer.Bytes
		}
	}
	return WriteJSON(w, struct {
		Version int         `json:"version"`
		Layers  []jsonLayer `json:"layers"`
		Limit   string      `json:"limit,omitempty"`
	}{jsonVersion, layers, peeled.Limit})
}
