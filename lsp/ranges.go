package lsp

import (
	"bytes"

	"go.lsp.dev/protocol"

	"vyred/internal/position"
	"vyred/scan"
)

// protocolText speaks of a text in the protocol's terms: lines from 0, and columns in UTF-16 units.
type protocolText struct{ *position.Mapper }

func newProtocolText(text string) protocolText { return protocolText{position.ForBuffer([]byte(text))} }

// textOf returns a buffer's text in the lines that the client has. Neovim, against the protocol, keeps a lone CR in its
// line. It sends a file whose lines all end in CR alike whether it shows one line or many: that is read by the protocol.
func (c client) textOf(text []byte) protocolText {
	if c.keepsCRs && (!bytes.HasSuffix(text, []byte("\r")) || bytes.Contains(text, []byte("\n"))) {
		return protocolText{position.ForBufferWithCRs(text)}
	}
	return protocolText{position.ForBuffer(text)}
}

// agreesOnLines reports whether the client is sure to count a text's lines as the server does.
func (c client) agreesOnLines(t protocolText) bool {
	return !c.keepsCRs || t.KeepsCRs() && (bytes.Contains(t.Text(), []byte("\n")) || !bytes.Contains(t.Text(), []byte("\r")))
}

func protocolPosition(line, units int) protocol.Position {
	return protocol.Position{Line: uint32(line - 1), Character: uint32(units)}
}

// position gives an offset inside a character or a CRLF the position of its start.
func (t protocolText) position(offset int) protocol.Position {
	at := t.At(t.Floor(offset))
	return protocolPosition(at.Line, at.Units)
}

func (t protocolText) rangeOf(span scan.Span) protocol.Range {
	start := t.At(t.Floor(span.Start))
	end := t.Seek(start, t.Floor(span.End))
	return protocol.Range{Start: protocolPosition(start.Line, start.Units), End: protocolPosition(end.Line, end.Units)}
}

func (t protocolText) offset(at protocol.Position) int {
	return t.Offset(int(at.Line)+1, int(at.Character))
}

func checkRange(r protocol.Range) error {
	if r.End.Line < r.Start.Line || r.End.Line == r.Start.Line && r.End.Character < r.Start.Character {
		return invalidParams("the range ends before it starts")
	}
	return nil
}

func (t protocolText) span(r protocol.Range) (scan.Span, error) {
	if err := checkRange(r); err != nil {
		return scan.Span{}, err
	}
	return scan.Span{Start: t.offset(r.Start), End: t.offset(r.End)}, nil
}
