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

// Layers writes each layer of a blob. Outer layers are clipped. The last is the payload, and is shown
// whole if it is text.
func (t Terminal) Layers(w io.Writer, peeled scan.Peeled) error {
	out := bufio.NewWriter(w)
	const margin = "  │ "
	line := func(text string) { fmt.Fprintln(out, t.Paint(Dim, margin)+text) }
	for i, layer := range peeled.Layers {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, t.Paint(Bold, fmt.Sprintf("Layer %d:", i+1)), t.Paint(Cyan, string(layer.Op)),
			t.Paint(Dim, fmt.Sprintf("(%s, %s)", layer.Kind, Size(int64(len(layer.Bytes))))))
		switch {
		case layer.Kind != scan.KindText:
			for _, dumped := range lines(strings.TrimSpace(hex.Dump(layer.Bytes[:min(len(layer.Bytes), dumpedBytes)]))) {
				line(dumped)
			}
			if more := len(layer.Bytes) - dumpedBytes; more > 0 {
				line(t.Paint(Dim, "… "+Count(more, "more byte")))
			}
		case i < len(peeled.Layers)-1:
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

// LayersJSON writes each layer of a blob: as text if it is text, else in base64.
func LayersJSON(w io.Writer, peeled scan.Peeled) error {
	type jsonLayer struct {
		Op     string `json:"op"`
		Kind   string `json:"kind"`
		Size   int    `json:"size"`
		Text   string `json:"text,omitempty"`
		Base64 []byte `json:"base64,omitempty"`
	}
	layers := make([]jsonLayer, len(peeled.Layers))
	for i, layer := range peeled.Layers {
		layers[i] = jsonLayer{Op: string(layer.Op), Kind: layer.Kind, Size: len(layer.Bytes)}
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
