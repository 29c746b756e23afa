package engine

import (
	"golang.org/x/text/encoding/unicode"

	"vyred/internal/position"
)

// BOM is the byte order mark in UTF-8.
var BOM = []byte(position.BOM)

// Text returns the bytes that are tokenized for a file: data itself, or its UTF-8 form, less the BOM, if it
// starts with a UTF-16 BOM and makes sense that way. A finding's From and To hold for both.
func Text(data []byte) []byte {
	if !position.IsUTF16(data) {
		return data
	}
	// The decoder replaces what is malformed, so it cannot fail.
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	return text
}
